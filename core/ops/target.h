// What a device can run.
#pragma once

#include "core/ops/call.h"

namespace graft {

struct Target {
  /// For people. May be empty.
  std::string name;
  int opset = 0;
  /// Without a list, any that the opset has, and any of another domain.
  std::optional<std::vector<Op>> operators;

  /// Whether the list has it, under the name that it has at this opset. Constant needs no entry.
  bool lists(Op op) const;
  bool operator==(const Target&) const = default;
};
using TargetPtr = std::shared_ptr<const Target>;

/// What of a call the target lacks, as in "HardSwish" or "Reshape's allowzero". Empty if nothing.
std::string missingIn(const Target& target, const Call& call);

/// The same for a call that a rewrite would make in the place of `removed`. One that only takes over from a node of its
/// operator, which the target lacks too, makes nothing worse and so misses nothing.
std::string newlyMissingIn(const Target& target, const Call& call, const Model& model, std::span<const NodeId> removed);

}  // namespace graft
