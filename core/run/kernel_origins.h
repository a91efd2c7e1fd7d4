// Which of a model's nodes each node of ONNX Runtime's optimised graph stands for. The runtime keeps no record of that,
// but it builds its names from the old ones. So the model is given names that hold its ids.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// A copy whose nodes and values have such names.
Model withTraceableNames(const Model& model);

struct KernelOrigins {
  /// For the optimised graph's nodes: the model's node that their time counts for.
  std::unordered_map<NodeId, NodeId> ofKernel;
  /// For the model's nodes that are part of a kernel: the main node of that kernel, which may be themselves.
  std::unordered_map<NodeId, NodeId> mainNode;
};

/// `optimised` is what the runtime made of withTraceableNames(model). Of the nodes in one kernel, the main one has its
/// operator, or else the most `work` and is no quantiser.
KernelOrigins traceKernels(const Model& model, const Model& optimised, const std::function<double(NodeId)>& work);

}  // namespace graft
