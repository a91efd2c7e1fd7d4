#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/diff/diff.h"
#include "core/diff/outline.h"

namespace graft::diff {

/// Compares constants, each pair once, and lists those that differ.
class Weights {
 public:
  Weights(std::vector<ModelDiff::Weight>& list, std::stop_token stop) : list_(list), stop_(std::move(stop)) {}

  bool areSame(const Port& before, const Port& after);
  /// The index of the entry for two constants that differ.
  size_t note(const Port& before, const Port& after);

 private:
  std::vector<ModelDiff::Weight>& list_;
  std::stop_token stop_;
  absl::flat_hash_map<std::pair<const Tensor*, const Tensor*>, bool> same_;
  absl::flat_hash_map<std::pair<ValueId, ValueId>, size_t> noted_;
};

constexpr int64_t mostElementsShown = 8;
/// The elements of a small tensor, or else its type and shape.
std::string constantText(const Tensor& tensor);

}  // namespace graft::diff
