#include "core/history/rule_groups.h"

#include <map>
#include <ranges>

#include "core/base/algorithm.h"

namespace graft {
namespace {

using Hunk = ModelDiff::Hunk;

/// What the edits did to the nodes of one side.
class Traces {
 public:
  /// `gone` are the nodes of an edit that this side may have, and `others` those that stand for them on the far side.
  template <class Order>
  Traces(const std::vector<const Edit*>& edits, Order order, std::vector<NodeId> Edit::* gone,
         std::vector<NodeId> Edit::* others)
      : nearest_(edits.size()) {
    std::unordered_map<NodeId, NodeId> standsFor;
    for (const size_t index : order) {
      const Edit& edit = *edits[index];
      for (const NodeId node : edit.*gone) {
        const auto known = standsFor.find(node);
        if (known == standsFor.end() && edit.kind == Edit::Kind::Rewrite) edits_[node] = index;
        nearest_[index].push_back(known == standsFor.end() ? node : known->second);
      }
      // A conversion replaces nodes all over the model at once.
      const bool isLocal = edit.kind == Edit::Kind::Rewrite && !nearest_[index].empty();
      for (const NodeId node : edit.*others) standsFor[node] = isLocal ? nearest_[index].back() : NodeId();
    }
  }

  std::optional<size_t> editOf(NodeId node) const {
    const auto found = edits_.find(node);
    return found == edits_.end() ? std::nullopt : std::optional(found->second);
  }
  /// The nodes of this side that an edit's nodes are, or came from, or went into.
  const std::vector<NodeId>& nearestTo(size_t edit) const { return nearest_[edit]; }

 private:
  std::unordered_map<NodeId, size_t> edits_;
  std::vector<std::vector<NodeId>> nearest_;
};

class Regrouper {
 public:
  Regrouper(std::vector<const Edit*> edits, DiffSide earlier)
      : edits_(std::move(edits)),
        old_(edits_, std::views::iota(size_t{0}, edits_.size()), &Edit::removed, &Edit::added),
        new_(edits_, std::views::iota(size_t{0}, edits_.size()) | std::views::reverse, &Edit::added, &Edit::removed),
        before_(earlier == DiffSide::Before ? old_ : new_),
        after_(earlier == DiffSide::Before ? new_ : old_),
        hunks_(edits_.size()) {}

  void run(ModelDiff& diff) {
    for (ModelDiff::Group& group : diff.groups) {
      for (Hunk& hunk : group.hunks) shareOut(hunk);
      std::erase_if(group.hunks, isEmpty);
    }
    std::erase_if(diff.groups, [](const ModelDiff::Group& group) { return group.hunks.empty(); });
    for (const auto& [before, after] : diff.pairs) pairs_[before] = pairs_[after] = {before, after};
    std::map<std::string_view, size_t> groupOf;
    for (size_t i = 0; i < edits_.size(); ++i) {
      if (edits_[i]->kind != Edit::Kind::Rewrite) continue;
      complete(i);
      const auto [entry, isNew] = groupOf.try_emplace(edits_[i]->rule, diff.groups.size());
      if (isNew) diff.groups.emplace_back(edits_[i]->rule);
      diff.groups[entry->second].hunks.push_back(std::move(hunks_[i]));
    }
    for (ModelDiff::Group& group : diff.groups) std::ranges::stable_sort(group.hunks, {}, &Hunk::rank);
    std::ranges::stable_sort(diff.groups, std::greater(),
                             [](const ModelDiff::Group& group) { return group.hunks.size(); });
  }

 private:
  static bool isEmpty(const Hunk& hunk) { return hunk.removed.empty() && hunk.added.empty() && hunk.changed.empty(); }

  void shareOut(Hunk& hunk) {
    std::optional<size_t> last;
    const auto move = [&]<class Node>(std::vector<Node> Hunk::* list, auto editOf) {
      std::erase_if(hunk.*list, [&](const Node& node) {
        const std::optional<size_t> edit = editOf(node);
        if (!edit) return false;
        Hunk& own = hunks_[*(last = edit)];
        if (isEmpty(own)) std::tie(own.rank, own.context) = std::tie(hunk.rank, hunk.context);
        (own.*list).push_back(node);
        return true;
      });
    };
    const auto on = [&](const Traces& side, size_t index) {
      return [&, index](const ModelDiff::NodeRef& node) {
        places_[index][node.id] = {hunk.rank, node.scope};
        return side.editOf(node.id);
      };
    };
    move(&Hunk::removed, on(before_, 0));
    move(&Hunk::added, on(after_, 1));
    // A node that only reads another value now belongs to the rewrite next to it.
    move(&Hunk::changed, [&](const ModelDiff::Changed& node) {
      const std::optional<size_t> removing = on(before_, 0)(node.before);
      const std::optional<size_t> adding = on(after_, 1)(node.after);
      return adding ? adding : removing ? removing : last;
    });
  }

  /// A rewrite of what another one made, or one whose result another went on with, has nodes on neither side, or on
  /// one. It is shown at those that it came from or went into.
  void complete(size_t edit) {
    Hunk& hunk = hunks_[edit];
    hunk.site.name = edits_[edit]->site.empty() && isEmpty(hunk) ? "constants" : edits_[edit]->site;
    if (!isEmpty(hunk))
      hunk.site.scope = !hunk.removed.empty() ? hunk.removed[0].scope
                        : !hunk.added.empty() ? hunk.added[0].scope
                                              : hunk.changed[0].after.scope;
    std::array<NodeId, 2> nearest;
    for (size_t side = 0; side < 2; ++side) {
      for (const NodeId node : (side == 0 ? before_ : after_).nearestTo(edit)) {
        const auto place = places_[side].find(node);
        if (place == places_[side].end()) continue;
        nearest[side] = node;
        if (isEmpty(hunk)) std::tie(hunk.rank, hunk.site.scope) = place->second;
      }
    }
    if (isEmpty(hunk) && !nearest[0] && !nearest[1]) nearest = placeAtRoot(hunk, edits_[edit]->root);
    if ((nearest[0] && nearest[1]) || hunk.context.empty()) hunk.context = {{nearest[0], nearest[1]}};
  }

  /// A rewrite of constants alone is shown at the node that reads them. Where that is no change, it comes last.
  std::array<NodeId, 2> placeAtRoot(Hunk& hunk, NodeId root) const {
    const auto pair = pairs_.find(root);
    std::array<NodeId, 2> nodes = pair == pairs_.end() ? std::array<NodeId, 2>() : pair->second;
    hunk.rank = SIZE_MAX;
    for (size_t side = 0; side < 2; ++side) {
      const auto place = places_[side].find(root);
      if (place == places_[side].end()) continue;
      nodes[side] = root;
      std::tie(hunk.rank, hunk.site.scope) = place->second;
    }
    return nodes;
  }

  std::vector<const Edit*> edits_;
  Traces old_, new_;
  const Traces& before_;
  const Traces& after_;
  /// By edit.
  std::vector<Hunk> hunks_;
  /// For each side, the rank and the scope of each node that the diff has.
  std::array<std::unordered_map<NodeId, std::pair<size_t, std::string>>, 2> places_;
  /// By either of them, the nodes that the diff pairs.
  std::unordered_map<NodeId, std::array<NodeId, 2>> pairs_;
};

}  // namespace

void groupByRule(ModelDiff& diff, std::span<const Step> steps, DiffSide earlier) {
  std::vector<const Edit*> edits;
  for (const Step& step : steps) {
    for (const Edit& edit : step.edits) edits.push_back(&edit);
  }
  Regrouper(std::move(edits), earlier).run(diff);
}

}  // namespace graft
