#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <vector>

namespace graft {

/// An index into one of a model's tables. It is never reused, so it stays valid across edits and undo.
template <class Tag>
struct Id {
  static constexpr uint32_t none = UINT32_MAX;
  uint32_t index = none;

  explicit operator bool() const { return index != none; }
  auto operator<=>(const Id&) const = default;

  template <class State>
  friend State AbslHashValue(State state, Id id) {  // NOLINT(readability-identifier-naming): Abseil's name.
    return State::combine(std::move(state), id.index);
  }
};

using NodeId = Id<struct NodeTag>;
using ValueId = Id<struct ValueTag>;
using GraphId = Id<struct GraphTag>;

/// As for any other list, but a long one takes linear time.
void sortUnique(std::vector<NodeId>& ids);
void sortUnique(std::vector<ValueId>& ids);

}  // namespace graft

template <class Tag>
struct std::hash<graft::Id<Tag>> {
  size_t operator()(graft::Id<Tag> id) const noexcept { return id.index; }
};
