#include "core/graph/name_table.h"

#include <absl/container/flat_hash_map.h>

namespace graft {

struct NameTable::Counts : absl::flat_hash_map<size_t, uint32_t> {};

NameTable::NameTable() : counts_(std::make_unique<Counts>()) {}
NameTable::NameTable(NameTable&&) noexcept = default;
NameTable& NameTable::operator=(NameTable&&) noexcept = default;
NameTable::~NameTable() = default;

NameTable NameTable::copy() const {
  NameTable result;
  *result.counts_ = *counts_;
  return result;
}

void NameTable::reserve(size_t count) { counts_->reserve(count); }

void NameTable::add(size_t hash) { ++(*counts_)[hash]; }

void NameTable::remove(size_t hash) {
  if (--(*counts_)[hash] == 0) counts_->erase(hash);
}

uint32_t NameTable::count(size_t hash) const {
  const auto found = counts_->find(hash);
  return found == counts_->end() ? 0 : found->second;
}

size_t NameTable::size() const { return counts_->size(); }

}  // namespace graft
