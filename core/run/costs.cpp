#include "core/run/costs.h"

#include <cmath>

#include "core/base/algorithm.h"

namespace graft {
namespace {

Cost costOf(const NodeProfile& node, const Profile& profile) {
  return {node.share * profile.seconds, node.flops.value_or(0),
          static_cast<double>(node.outputBytes.value_or(0) + node.weightBytes)};
}

}  // namespace

void Cost::add(const Cost& other) {
  seconds += other.seconds;
  flops += other.flops;
  bytes += other.bytes;
}

NodeCosts costsOf(const Profile& profile) {
  NodeCosts costs;
  for (const NodeProfile& node : profile.nodes) {
    for (const NodeId owner : node.owners) costs[owner].add(costOf(node, profile));
  }
  return costs;
}

CostGroup groupOf(std::string name, std::vector<NodeId> nodes, const NodeCosts& costs) {
  CostGroup group{std::move(name), std::move(nodes)};
  sortUnique(group.nodes);
  for (const NodeId node : group.nodes) {
    if (const auto found = costs.find(node); found != costs.end()) group.cost.add(found->second);
  }
  return group;
}

std::vector<CostGroup> costsByNode(const Profile& profile) {
  return mapped(profile.nodes, [&](const NodeProfile& node) {
    const std::string detail = node.name + (node.scope.empty() ? "" : " in " + node.scope) +
                               (node.fusedInto.empty() ? "" : ", part of " + node.fusedInto);
    return CostGroup{node.op.type(), {node.owners[0]}, costOf(node, profile), detail};
  });
}

std::vector<CostGroup> costsByOperator(const Profile& profile) {
  std::map<std::string, CostGroup> groups;
  for (const NodeProfile& node : profile.nodes) {
    CostGroup& group = groups[node.op.name()];
    group.nodes.push_back(node.owners[0]);
    group.cost.add(costOf(node, profile));
  }
  return mapped(groups, [](const auto& entry) {
    CostGroup group = entry.second;
    group.name = entry.first;
    group.detail = fmt::format("× {}", group.nodes.size());
    sortUnique(group.nodes);
    return group;
  });
}

std::string flopsText(double flops) {
  constexpr std::string_view prefixes = " kMGTP";
  const int step = flops < 1e3 ? 0 : std::min(static_cast<int>(std::log10(flops) / 3), 5);
  return step == 0 ? fmt::format("{:.0f}", flops)
                   : fmt::format("{:.1f} {}", flops / std::pow(1e3, step), prefixes[step]);
}

}  // namespace graft
