#include "core/diff/diff.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/diff/hunks.h"

namespace graft {

std::string ModelDiff::Weight::text() const {
  if (isUndecided) return before + ", not compared since data is missing";
  if (!distance) return before == after ? before + ", with other values" : before + " → " + after;
  constexpr size_t longestList = 72;
  std::string both = before + " → " + after;
  const bool areValues = distance->elements <= diff::mostElementsShown;
  if (areValues && before != after && (both.size() <= longestList || distance->differing == 0)) return both;
  if (distance->differing == 0) return both + ", with the same values";
  const std::string types = areValues || before == after ? "" : both;
  const std::string share =
      std::isfinite(distance->relative) ? fmt::format(" ({:.3g}% of the largest)", distance->relative * 100) : "";
  return fmt::format("{}{}{} of {}, by up to {:.3g}{}", types, types.empty() ? "" : ": ", distance->differing,
                     counted(distance->elements, "value"), distance->largest, share);
}

const ModelDiff::NodeRef& ModelDiff::Hunk::place() const {
  if (!site.name.empty()) return site;
  return !added.empty() ? added.back() : !changed.empty() ? changed.back().after : removed.back();
}

std::vector<NodeId> ModelDiff::Hunk::nodes(DiffSide side) const {
  std::vector<NodeId> ids = mapped(side == DiffSide::Before ? removed : added, &NodeRef::id);
  for (const Changed& node : changed) ids.push_back((side == DiffSide::Before ? node.before : node.after).id);
  return ids;
}

std::vector<NodeId> ModelDiff::Hunk::contextOn(DiffSide side) const {
  auto nodes = mapped(context, [&](const auto& pair) { return side == DiffSide::Before ? pair.first : pair.second; });
  std::erase(nodes, NodeId());
  return nodes;
}

std::string ModelDiff::InterfaceChange::text() const {
  if (kind == "ir_version") return fmt::format("IR version {} → {}", before, after);
  const std::string subject = fmt::format("{} {}{}{}", kind, name, scope.empty() ? "" : " of ", scope);
  if (oneOf(change, {"added", "removed"}))
    return fmt::format("{} {}{}{}{}", subject, change, before.empty() && after.empty() ? "" : ": ", before, after);
  if (change == "renamed") return fmt::format("{} renamed to {}", subject, after);
  const std::string what = change == "moved" ? "position " : oneOf(change, {"type", "version"}) ? "" : change + " ";
  return fmt::format("{}: {}{} → {}", subject, what, before, after);
}

std::string ModelDiff::summary() const {
  std::vector<std::string> nodes;
  for (const auto& [count, verb] : {std::pair(removed, "removed"), {added, "added"}, {changed, "changed"}}) {
    if (count > 0)
      nodes.push_back(fmt::format("{} {}", nodes.empty() ? counted(count, "node") : std::to_string(count), verb));
  }
  std::vector<std::string> parts;
  if (!nodes.empty()) parts.push_back(join(nodes));
  const size_t undecided = std::ranges::count_if(weights, &Weight::isUndecided);
  if (weights.size() > undecided) parts.push_back(counted(weights.size() - undecided, "weight") + " changed");
  if (undecided > 0) parts.push_back(counted(undecided, "weight") + " not compared");
  if (unusedRemoved > 0) parts.push_back(counted(unusedRemoved, "unused constant") + " removed");
  if (unusedAdded > 0) parts.push_back(counted(unusedAdded, "unused constant") + " added");
  if (!interface.empty()) parts.push_back(counted(interface.size(), "change") + " of interface or version");
  if (parts.empty()) parts.emplace_back("no difference in structure or weights");
  if (reshaped > 0)
    parts.push_back(counted(reshaped, "more node has", "more nodes have") + " another shape as a result");
  if (respelled > 0) parts.push_back(counted(respelled, "node is", "nodes are") + " only written differently");
  return join(parts, "; ");
}

std::string ModelDiff::textOf(const Detail& detail) const {
  return detail.name + ": " +
         (detail.kind == Detail::Kind::Weight ? weights[detail.weight].text() : detail.before + " → " + detail.after);
}

std::string_view nameOf(ModelDiff::Detail::Kind kind) {
  static constexpr auto names = std::to_array<std::string_view>({"attribute", "input", "type", "scope", "weight"});
  return names[static_cast<size_t>(kind)];
}

ModelDiff diffModels(const ModelPair& models, const std::stop_token& stop) {
  using namespace diff;
  const Model& first = models(DiffSide::Before);
  const Outline before = outlineOf(first);
  const Model& second = models(DiffSide::After);
  const Outline after = outlineOf(second);
  const Pairing pairing = pairUp(before, after, &first == &second, stop);

  ModelDiff result{.nodesBefore = before.nodeCount, .nodesAfter = after.nodeCount};
  Weights weights(result.weights, stop);
  std::vector<Differences> differences(before.size());
  for (Index a = 0; a < before.size(); ++a) {
    if (!pairing.before.isPaired(a)) continue;
    Differences& found = differences[a];
    if (before[a].kind != Vertex::Kind::Input) found = differencesOf(pairing, a, weights);
    if (before[a].kind != Vertex::Kind::Node) continue;
    result.pairs.emplace_back(before[a].node, after[pairing.before.partner[a]].node);
    const auto isWeight = [](const ModelDiff::Detail& detail) {
      return detail.kind == ModelDiff::Detail::Kind::Weight;
    };
    if (!std::ranges::all_of(found.details, isWeight)) ++result.changed;
    if (found.details.empty() && found.respelled) ++result.respelled;
    if (found.reshaped) ++result.reshaped;
  }
  compareInterfaces(pairing, weights, result);
  result.groups = groupChanges(pairing, std::move(differences));
  for (const ModelDiff::Group& group : result.groups) {
    for (const ModelDiff::Hunk& hunk : group.hunks) {
      result.removed += hunk.removed.size();
      result.added += hunk.added.size();
    }
  }
  return result;
}

ModelDiff diffModels(const Model& before, const Model& after, const std::stop_token& stop) {
  return diffModels([&](DiffSide side) -> const Model& { return side == DiffSide::Before ? before : after; }, stop);
}

}  // namespace graft
