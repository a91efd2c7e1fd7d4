// A rule's names during a search, and the patterns that need no search: literals, lists and shapes.
#pragma once

#include <utility>

#include "core/rules/context.h"
#include "core/rules/syntax.h"

namespace graft {

/// Slots with a trail, so that backtracking can unbind them.
class Bindings {
 public:
  explicit Bindings(size_t count) : slots_(count) {}

  const Datum& operator[](int slot) const { return slots_[slot]; }
  const std::vector<Datum>& all() const { return slots_; }
  void set(int slot, Datum value) { trail_.emplace_back(slot, std::exchange(slots_[slot], std::move(value))); }

  size_t mark() const { return trail_.size(); }
  void undoTo(size_t mark) {
    for (; trail_.size() > mark; trail_.pop_back()) slots_[trail_.back().first] = std::move(trail_.back().second);
  }

 private:
  std::vector<Datum> slots_;
  std::vector<std::pair<int, Datum>> trail_;
};

/// Whether a number in a pattern stands for `found`, an element of a tensor or attribute of type `element`.
bool literalMatches(const Pattern& literal, const Datum& found, DataType element);

/// Matches a number, text or list against a literal pattern, and binds the names in it. True, false or Unproven.
Datum matchPlain(const Context& context, const Pattern& pattern, const Datum& found, DataType element,
                 Bindings& bindings);

}  // namespace graft
