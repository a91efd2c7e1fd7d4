#pragma once

#include <map>

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Tells which nodes cannot be run for want of an operator. The runtime is asked once about each that Graft has no
/// schema for: it has some of its own, and may have been given a library.
class UnknownOperators {
 public:
  explicit UnknownOperators(const Checker& checker) : checker_(checker) {}

  /// Whether the runtime knows `op`, as the graph of `node` imports it.
  bool hasKernel(const Model& model, NodeId node, Op op);
  /// The node's operator, or one in its declared body, that has no body, no function and no kernel.
  std::optional<Op> lackedBy(const Model& model, NodeId node);
  /// That, or a declared operator whose body the model's opset cannot express.
  std::optional<Op> obstacleAt(const Model& model, NodeId node);
  /// Whether the node, or one that it runs, has an obstacle.
  bool isObstructed(const Model& model, NodeId node);

 private:
  const Checker& checker_;
  std::map<std::pair<uint32_t, int>, bool> kernels_;
};

/// False where no node that the model ever had can have an obstacle.
bool mayHaveUnknownOperators(const Model& model);

/// The node itself, and those in its bodies and in the functions that it calls, at any depth.
std::vector<NodeId> nodesRunBy(const Model& model, NodeId node);

}  // namespace graft
