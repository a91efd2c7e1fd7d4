#include "core/sites/unsupported.h"

#include <map>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/lazy_constants.h"
#include "core/graph/queries.h"
#include "core/rewrite/lowering.h"
#include "core/sites/lineage.h"

namespace graft {
namespace {

/// Gives `step` to the nodes without one that these edits of the copy do away with.
void credit(std::vector<Unsupported>& nodes, Unsupported::Step step, Model& copy, std::span<const Edit> edits,
            size_t oldNodes) {
  const Lineage lineage(copy, edits, oldNodes);
  for (Unsupported& item : nodes) {
    if (item.step != Unsupported::Step::None) continue;
    const NodeId survivor = lineage.survivorOf(item.node);
    if (survivor && copy[survivor].op == item.op && !lackedBy(copy, *copy.target, {survivor}).empty()) continue;
    std::vector<const Edit*> removals = lineage.removalsOf(item.node);
    std::erase_if(removals, [](const Edit* edit) { return edit->kind != Edit::Kind::Rewrite; });
    const Edit* taker = step == Unsupported::Step::ApplyAll ? lineage.takerOf(item.node) : nullptr;
    item.step = step;
    item.rule = taker ? taker->rule : removals.empty() ? "fold_constants" : removals[0]->rule;
    item.remedy = fmt::format("{} {} with `{}`", step == Unsupported::Step::ApplyAll ? "Apply all" : "lowering",
                              removals.empty() ? "makes its operands constant" : "removes it", item.rule);
  }
}

}  // namespace

std::vector<Unsupported> findUnsupported(Model& model, const Rules& rules, const std::function<Rules()>& lowering,
                                         const std::stop_token& stop) {
  const TargetPtr target = model.target;
  if (!target) return {};
  std::vector<Unsupported> nodes = mapped(lackedBy(model, *target, model.nodes()), [&](const Obstacle& obstacle) {
    const Node& node = model[obstacle.node];
    return Unsupported{obstacle.node, labelOf(model, obstacle.node), scopeOf(model, node.graph), node.op,
                       isUnlisted(model, *target, obstacle.node)
                           ? obstacle.reason
                           : fmt::format("it cannot be converted to opset {}: {}", target->opset, obstacle.reason)};
  });
  if (nodes.empty() || !model.faults.empty()) return nodes;

  Model copy = model.copy();
  const LazyConstants lazy;
  // Rules that never settle, or fail, remove nothing.
  failureOf([&] {
    std::vector<Edit> edits = applyRules(copy, rules, stop).edits;
    const Trial trial(copy, edits);
    credit(nodes, Unsupported::Step::ApplyAll, copy, edits, model.nodeCapacity());
  });
  Lowering lowered;
  failureOf([&] {
    lowered = lower(copy, *target, {LoweringScope::Kind::Nodes}, lowering, stop);
    credit(nodes, Unsupported::Step::Lower, copy, lowered.rewrites.edits, model.nodeCapacity());
  });
  for (Unsupported& item : nodes) {
    if (item.step != Unsupported::Step::None) continue;
    if (const auto found = lowered.deadEnds.find(item.node); found != lowered.deadEnds.end())
      item.remedy = found->second;
    item.edit = editHintFor(model, item.node, !isUnlisted(model, *target, item.node));
  }
  return nodes;
}

std::vector<std::vector<size_t>> groupUnsupported(const std::vector<Unsupported>& nodes) {
  std::map<std::tuple<Unsupported::Step, std::string, std::string, std::string>, std::vector<size_t>> groups;
  for (size_t i = 0; i < nodes.size(); ++i)
    groups[{nodes[i].step, nodes[i].op.name(), nodes[i].reason, nodes[i].remedy}].push_back(i);
  return mapped(groups, [](const auto& entry) { return entry.second; });
}

std::vector<std::string> describeUnsupported(const std::vector<Unsupported>& nodes) {
  constexpr size_t mostNames = 3;
  return mapped(groupUnsupported(nodes), [&](const std::vector<size_t>& group) {
    std::vector<std::string> names;
    for (const size_t i : group | std::views::take(mostNames))
      names.push_back(fmt::format("`{}`{}{}", nodes[i].name, nodes[i].scope.empty() ? "" : " in ", nodes[i].scope));
    if (group.size() > mostNames) names.push_back(fmt::format("{} more", group.size() - mostNames));
    const Unsupported& first = nodes[group[0]];
    std::string line =
        fmt::format("{} × {} at {}: {}", group.size(), first.op.name(), joinWords(names, "and"), first.reason);
    if (!first.remedy.empty()) line += "; " + first.remedy;
    const auto hinted = std::ranges::find_if(group, [&](size_t i) { return nodes[i].edit.has_value(); });
    if (hinted == group.end()) return line;
    return fmt::format("{}; {}{}", line, group.size() == 1 ? "" : fmt::format("as for `{}`, ", nodes[*hinted].name),
                       nodes[*hinted].edit->text);
  });
}

}  // namespace graft
