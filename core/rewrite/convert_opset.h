#pragma once

#include "core/graph/model.h"

namespace graft {

constexpr int oldestOpset = 7;

/// Throws where Graft or the model's target rules out that opset, whatever the nodes.
void checkOpsets(const Model& model, int opset);

/// Converts all graphs and functions to another version of the standard domain, up or down.
/// Throws, naming the node, and changes nothing where that opset has no spelling for one; see lowering.h.
Edit convertOpset(Model& model, int opset);

/// Changes the model's opset, but converts only these nodes. That serves for a trial, and must be undone.
Edit convertPart(Model& model, int opset, const std::vector<NodeId>& nodes);

/// Those of the nodes that cannot be converted. The model is as it was afterwards.
std::vector<NodeId> obstaclesToOpset(Model& model, int opset, const std::vector<NodeId>& nodes);

struct Obstacle {
  NodeId node;
  /// "that opset lacks HardSwish".
  std::string reason;
};
std::vector<Obstacle> explainObstacles(Model& model, int opset, const std::vector<NodeId>& nodes);

}  // namespace graft
