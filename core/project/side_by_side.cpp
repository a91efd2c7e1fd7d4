#include "core/project/side_by_side.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

SideBySide::Spot spotOf(const Model& model, const ModelDiff::Hunk& hunk, DiffSide side) {
  std::vector<NodeId> nodes = hunk.nodes(side);
  if (nodes.empty()) nodes = hunk.contextOn(side);
  if (nodes.empty()) return {};
  model.sortNodes(nodes);
  const GraphId graph = model[nodes[0]].graph;
  std::erase_if(nodes, [&](NodeId id) { return model[id].graph != graph; });
  return {graph, std::move(nodes)};
}

void listChanges(SideBySide& result) {
  const std::vector<ModelDiff::Group>& groups = result.diff.groups;
  for (size_t group = 0; group < groups.size(); ++group) {
    result.changesOfGroups.emplace_back();
    for (size_t hunk = 0; hunk < groups[group].hunks.size(); ++hunk) result.changes.emplace_back(group, hunk);
  }
  std::ranges::stable_sort(result.changes, {},
                           [&](const SideBySide::Change& change) { return result.hunkOf(change).rank; });
  for (size_t i = 0; i < result.changes.size(); ++i) result.changesOfGroups[result.changes[i].group].push_back(i);
}

void fillHalf(SideBySide& result, DiffSide side, const Model& model) {
  const auto index = static_cast<size_t>(side);
  SideBySide::Half& half = result.halves[index];
  half.drawings[Model::mainGraph] = nullptr;
  for (size_t i = 0; i < result.changes.size(); ++i) {
    SideBySide::Change& change = result.changes[i];
    const ModelDiff::Hunk& hunk = result.hunkOf(change);
    change.spots[index] = spotOf(model, hunk, side);
    half.drawings[change.spots[index].graph] = nullptr;
    addMarks(half.marks, hunk, side);
    for (const NodeId node : hunk.nodes(side)) half.changes[node] = i;
  }
  for (const auto& [before, after] : result.diff.pairs)
    side == DiffSide::Before ? half.partners.emplace(before, after) : half.partners.emplace(after, before);
  for (auto& [graph, drawing] : half.drawings) {
    drawing = std::make_shared<const Drawing>(layOut(pictureOf(model, graph)));
    half.scopes[graph] = scopeOf(model, graph);
  }
}

}  // namespace

SideBySide sideBySideOf(const ModelPair& models, ModelDiff diff) {
  SideBySide result{std::move(diff)};
  listChanges(result);
  for (const DiffSide side : {DiffSide::After, DiffSide::Before}) fillHalf(result, side, models(side));
  return result;
}

}  // namespace graft
