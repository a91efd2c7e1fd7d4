// A profile, summed over groups of nodes.
#pragma once

#include "core/run/profile.h"

namespace graft {

struct Cost {
  double seconds = 0, flops = 0;
  /// Of outputs and weights.
  double bytes = 0;

  void add(const Cost& other);
};

/// Some nodes of a model under a name, such as a module or the sites of a rule.
struct CostGroup {
  std::string name;
  std::vector<NodeId> nodes;
  Cost cost;
  /// What tells it from others of that name, or how many it stands for.
  std::string detail;
};

/// That of a call, an If or a Loop includes what runs inside it.
using NodeCosts = std::unordered_map<NodeId, Cost>;
NodeCosts costsOf(const Profile& profile);

/// Each of the nodes counts once.
CostGroup groupOf(std::string name, std::vector<NodeId> nodes, const NodeCosts& costs);
/// In these two, what runs inside a node counts apart from it.
std::vector<CostGroup> costsByNode(const Profile& profile);
std::vector<CostGroup> costsByOperator(const Profile& profile);

/// "1.2 G".
std::string flopsText(double flops);

}  // namespace graft
