#include "core/history/provenance.h"

#include <ranges>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/diff/wording.h"
#include "core/edits/make_edit.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

std::vector<NodeId> inOrderWithoutConstants(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant(); });
  sortUnique(nodes);
  model.sortNodes(nodes);
  return nodes;
}

std::vector<Op> opsOf(const Model& model, const std::vector<NodeId>& nodes) {
  return mapped(inOrderWithoutConstants(model, nodes), [&](NodeId id) { return model[id].op; });
}

/// Walks a history backwards, and replaces each node that an edit made by those that it was made from.
class Ancestry {
 public:
  Ancestry(const Model& model, NodeId node) : model_(model) { add(node); }

  /// Returns whether the edit had a hand in any of the nodes.
  bool stepBack(const Edit& edit) {
    if (edit.kind == Edit::Kind::Conversion) return stepBackConversion(edit);
    const bool made = std::ranges::count_if(edit.added, [&](NodeId id) { return nodes_.erase(id) > 0; }) > 0;
    if (!made && !computedAnInput(edit)) return false;
    for (const NodeId id : edit.removed) add(id);
    return true;
  }

  std::vector<NodeId> nodes() const { return inOrderWithoutConstants(model_, {nodes_.begin(), nodes_.end()}); }

 private:
  void add(NodeId id) {
    if (model_[id].isConstant()) return;
    nodes_.insert(id);
    read_.insert(model_[id].inputs.begin(), model_[id].inputs.end());
  }

  /// A value that keeps its id, although only constants were added, has become a constant.
  bool computedAnInput(const Edit& edit) const {
    const auto isRead = [&](const Replaced& pair) { return pair.before == pair.after && read_.contains(pair.after); };
    return std::ranges::any_of(edit.replaced, isRead) &&
           std::ranges::all_of(edit.added, [&](NodeId id) { return model_[id].isConstant(); });
  }

  /// A conversion is one edit for the whole model, in which each node goes just before its successors come.
  bool stepBackConversion(const Edit& edit) {
    const std::unordered_set<NodeId> removed(edit.removed.begin(), edit.removed.end());
    std::vector<NodeId> predecessors;
    NodeId latest;
    for (const Change& item : edit.changes) {
      const auto* change = std::get_if<change::NodeAlive>(&item);
      if (!change) continue;
      if (removed.contains(change->node)) {
        latest = change->node;
      } else if (latest && nodes_.erase(change->node) > 0) {
        predecessors.push_back(latest);
      }
    }
    for (const NodeId id : predecessors) add(id);
    return !predecessors.empty();
  }

  const Model& model_;
  std::unordered_set<NodeId> nodes_;
  std::unordered_set<ValueId> read_;
};

}  // namespace

RewriteNote describeRewrite(const Workspace& workspace, size_t step, size_t index) {
  const Model& model = workspace.model();
  const Edit& edit = workspace.steps()[step].edits[index];
  const std::vector<Op> removed = opsOf(model, edit.removed);
  const std::vector<Op> added = opsOf(model, edit.added);
  const std::string_view otherwise = edit.kind == Edit::Kind::Conversion ? "no node changes" : "constants only";
  const std::string scope = edit.root ? scopeOf(model, model[edit.root].graph) : "";
  if (edit.effect) return {step, index, edit.rule, edit.site, scope, join(briefly(edit.effect->changes), "; ")};
  return {step,      index,
          edit.rule, edit.site,
          scope,     removed.empty() && added.empty() ? std::string(otherwise) : replacementText(removed, added)};
}

std::vector<RewriteNote> rewritesOf(const Workspace& workspace, size_t step) {
  std::vector<RewriteNote> rewrites;
  for (size_t i = 0; step < workspace.steps().size() && i < workspace.steps()[step].edits.size(); ++i)
    rewrites.push_back(describeRewrite(workspace, step, i));
  return rewrites;
}

std::vector<NodeId> nodesLeftBy(const Model& model, const Edit& edit) {
  constexpr size_t mostNeighbours = 4;
  std::vector<NodeId> nodes = inOrderWithoutConstants(model, edit.added);
  if (!nodes.empty()) return nodes;
  for (const Replaced& pair : edit.replaced) {
    const Value& value = model[pair.after];
    if (value.producer) nodes.push_back(value.producer);
    append(nodes, usersOf(model, pair.after) | std::views::take(mostNeighbours));
  }
  for (const NodeId id : edit.matched) {
    if (model[id].alive) nodes.push_back(id);
  }
  return inOrderWithoutConstants(model, std::move(nodes));
}

std::vector<NodeId> successorsOf(std::span<Edit* const> later, const Model& model, const std::vector<NodeId>& nodes) {
  std::unordered_set<NodeId> current(nodes.begin(), nodes.end());
  for (const Edit* edit : later) {
    if (std::ranges::count_if(edit->removed, [&](NodeId id) { return current.erase(id) > 0; }) > 0)
      current.insert(edit->added.begin(), edit->added.end());
  }
  return inOrderWithoutConstants(model, {current.begin(), current.end()});
}

Provenance provenanceOf(const Workspace& workspace, NodeId node) {
  const Model& model = workspace.model();
  Provenance provenance;
  if (node.index >= model.nodeCapacity()) return provenance;
  Ancestry ancestry(model, node);
  for (size_t step = workspace.position(); step-- > 0;) {
    const std::vector<Edit>& edits = workspace.steps()[step].edits;
    for (size_t index = edits.size(); index-- > 0;) {
      if (!ancestry.stepBack(edits[index])) continue;
      provenance.rewrites.push_back(describeRewrite(workspace, step, index));
      if (edits[index].kind == Edit::Kind::Conversion)
        provenance.rewrites.back().change = workspace.steps()[step].title;
    }
  }
  if (provenance.rewrites.empty()) return provenance;
  std::ranges::reverse(provenance.rewrites);
  for (const NodeId id : ancestry.nodes())
    provenance.originals.emplace_back(id, model[id].op.name(), labelOf(model, id));
  return provenance;
}

}  // namespace graft
