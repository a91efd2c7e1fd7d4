// What a pass finds at a node depends on the node's own values, and on what earlier nodes left in its memory. So after
// an edit it looks again at the nodes that changed, and at the later ones that recalled what those left.
#include "core/sites/pass_source.h"

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/prefetch.h"
#include "core/graph/read_set.h"
#include "core/match/dependents.h"
#include "core/match/impact.h"
#include "core/rewrite/pass.h"

namespace graft {
namespace {

std::vector<NodeId> witnessesOf(const Model& model, const PassSite& found) {
  std::vector<NodeId> witnesses = found.witnesses;
  sortUnique(witnesses);
  if (witnesses.size() > 1) model.sortNodes(witnesses);
  return witnesses;
}

Site siteOf(const Model& model, PassSite found) {
  Site site = siteOf(model, std::move(found.nodes));
  if (found.removesNode) site.removed = {site.root};
  site.witnesses = witnessesOf(model, found);
  return site;
}

/// Shows a node only what it and earlier nodes left, whichever order they are visited in.
class OrderedMemory : public PassMemory {
 public:
  using Left = absl::InlinedVector<std::pair<size_t, ValueId>, 1>;

  explicit OrderedMemory(const Model& model) : model_(model) {}

  void visit(NodeId node) { current_ = node; }

  std::span<const Occurrence> recall(size_t key) override {
    Topic& topic = topics_[key];
    if (topic.askers.empty() || topic.askers.back() != current_) topic.askers.push_back(current_);
    return {topic.occurrences.begin(), endOfEarlier(topic)};
  }

  void remember(size_t key, Occurrence occurrence) override {
    Topic& topic = topics_[key];
    topic.occurrences.insert(endOfEarlier(topic), occurrence);
    left_[current_].emplace_back(key, occurrence.value);
  }

  Left leftBy(NodeId node) const {
    const auto found = left_.find(node);
    return found == left_.end() ? Left() : found->second;
  }

  /// Returns what the node had left.
  Left forget(NodeId node) {
    auto entry = left_.extract(node);
    if (!entry) return {};
    for (const auto& [key, value] : entry.mapped()) {
      auto& occurrences = topics_[key].occurrences;
      occurrences.erase(std::ranges::find(occurrences, Occurrence{node, value}));
    }
    return std::move(entry.mapped());
  }

  /// Forgets and returns the live nodes that have asked for this key and for which `wanted` holds.
  template <class Test>
  std::vector<NodeId> takeAskers(size_t key, Test wanted) {
    auto& askers = topics_[key].askers;
    const auto taken = std::ranges::partition(askers, [&](NodeId id) { return model_[id].alive && !wanted(id); });
    std::vector<NodeId> result(taken.begin(), taken.end());
    askers.erase(taken.begin(), taken.end());
    return result;
  }

 private:
  struct Topic {
    absl::InlinedVector<Occurrence, 2> occurrences;
    absl::InlinedVector<NodeId, 4> askers;
  };

  Occurrence* endOfEarlier(Topic& topic) const {
    return std::ranges::partition_point(topic.occurrences,
                                        [&](Occurrence old) { return !model_.before(current_, old.node); });
  }

  const Model& model_;
  NodeId current_;
  absl::flat_hash_map<size_t, Topic> topics_;
  absl::flat_hash_map<NodeId, Left> left_;
};

class PassSource : public SiteSource {
 public:
  PassSource(const Model& model, bool followsEdits) : model_(model), followsEdits_(followsEdits), memory_(model) {}

  SiteChanges findAll(const Rule& rule, const LazyContextClasses* /*classes*/, const std::stop_token& stop) override {
    pass_ = makePass(rule.name, model_);
    if (followsEdits_) pass_->useMemory(memory_);
    SiteChanges changes;
    ReadSet reads;
    for (const std::vector<NodeId> nodes = pass_->roots(); const NodeId& node : nodes) {
      prefetchAhead(model_, nodes, node);
      throwIfStopped(stop);
      if (std::optional<PassSite> found = find(node, reads)) list(std::move(*found), changes);
    }
    return changes;
  }

  SiteChanges follow(const Rule& /*rule*/, const Impact& impact, const LazyContextClasses& /*classes*/) override {
    absl::btree_set<Position> pending;
    const auto enqueue = [&](NodeId node) { pending.insert(Position::of(model_, node)); };
    std::vector<NodeId> readers;
    dependents_.collect(impact.seeds(), impact.values(), readers);
    dependents_.forget(impact.seeds(), impact.values());
    std::ranges::for_each(readers, enqueue);
    // A node that changed may have moved, so all that recalled what it left are concerned, and not only later ones.
    for (const NodeId node : impact.seeds()) {
      enqueue(node);
      if (!impact.hasChanged(node)) continue;
      for (const auto& [key, value] : memory_.forget(node))
        std::ranges::for_each(memory_.takeAskers(key, [](NodeId) { return true; }), enqueue);
    }

    SiteChanges changes;
    ReadSet reads;
    while (!pending.empty()) {
      const NodeId node = pending.extract(pending.begin()).value().node;
      OrderedMemory::Left before = memory_.forget(node);
      update(node, model_[node].alive ? find(node, reads) : std::nullopt, impact, changes);
      const OrderedMemory::Left after = memory_.leftBy(node);
      if (before == after) continue;
      before.insert(before.end(), after.begin(), after.end());
      for (const auto& [key, value] : before)
        std::ranges::for_each(memory_.takeAskers(key, [&](NodeId id) { return model_.before(node, id); }), enqueue);
    }
    return changes;
  }

 private:
  struct Listed {
    Position root;
    absl::InlinedVector<NodeId, 2> nodes, witnesses;
    bool removesNode;
  };

  std::optional<PassSite> find(NodeId node, ReadSet& reads) {
    memory_.visit(node);
    reads.clear();
    std::optional<PassSite> found = pass_->find(node);
    if (followsEdits_) dependents_.add(node, reads);
    return found;
  }

  void list(PassSite found, SiteChanges& changes) {
    const Position root = Position::of(model_, found.nodes.back());
    const ListedSite& site = *changes.come.emplace_back(
        std::make_shared<ListedSite>(siteOf(model_, std::move(found)), SiteKey{.root = root}));
    if (followsEdits_)
      listed_[root.node] = {root,
                            {site.nodes.begin(), site.nodes.end()},
                            {site.witnesses.begin(), site.witnesses.end()},
                            !site.removed.empty()};
  }

  void update(NodeId node, std::optional<PassSite> found, const Impact& impact, SiteChanges& changes) {
    if (const auto old = listed_.find(node); old != listed_.end()) {
      if (found && found->removesNode == old->second.removesNode &&
          std::ranges::equal(found->nodes, old->second.nodes) &&
          std::ranges::equal(witnessesOf(model_, *found), old->second.witnesses) &&
          std::ranges::none_of(found->nodes, [&](NodeId id) { return impact.hasChanged(id); }))
        return;
      changes.gone.push_back({.root = old->second.root});
      listed_.erase(old);
    }
    if (found) list(std::move(*found), changes);
  }

  const Model& model_;
  bool followsEdits_;
  OrderedMemory memory_;
  std::unique_ptr<Pass> pass_;
  absl::flat_hash_map<NodeId, Listed> listed_;
  Dependents dependents_;
};

}  // namespace

std::unique_ptr<SiteSource> makePassSource(const Model& model, bool followsEdits) {
  return std::make_unique<PassSource>(model, followsEdits);
}

std::optional<Site> siteOfPassAt(const Model& model, const Rule& pass, NodeId node) {
  const std::unique_ptr<Pass> finder = makePass(pass.name, model);
  for (const NodeId id : model.nodes()) {
    std::optional<PassSite> found = finder->find(id);
    if (found && contains(found->nodes, node)) return siteOf(model, std::move(*found));
  }
  return std::nullopt;
}

}  // namespace graft
