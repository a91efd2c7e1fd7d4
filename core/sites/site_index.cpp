#include "core/sites/site_index.h"

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/sites/twin_rules.h"

namespace graft {
namespace {

bool isMatch(const SiteIndex::Entry& entry) { return entry.site->differences.empty(); }

bool differsInStructure(const Site& site) {
  return std::ranges::any_of(site.differences,
                             [](const Difference& d) { return d.kind <= DifferenceKind::MissingNode; });
}

/// The nodes of a site, and its root in the rare case that it is not among them.
template <class Action>
void forEachNode(const Site& site, Action action) {
  std::ranges::for_each(site.nodes, action);
  if (site.nodes.back() != site.root && !contains(site.nodes, site.root)) action(site.root);
}

template <class List>
void eraseOne(List& list, SiteIndex::Entry* entry) {
  const auto found = std::ranges::find(list, entry);
  GRAFT_ASSERT(found != list.end());
  *found = list.back();
  list.pop_back();
}

}  // namespace

void SiteIndex::markStale(Entry& entry) {
  if (!std::exchange(entry.stale, true)) entry.sites->stale.push_back(&entry);
}

ListedSite& SiteIndex::editable(Entry& entry) {
  if (std::exchange(entry.frozen, false)) entry.site = std::make_shared<ListedSite>(*entry.site);
  return *entry.site;
}

std::span<SiteIndex::Entry* const> SiteIndex::missesAt(NodeId node) const {
  const auto found = misses_.find(node);
  return found == misses_.end() ? std::span<Entry* const>() : found->second;
}

void SiteIndex::fileUnder(Entry& miss, std::vector<NodeId> nodes) {
  sortUnique(nodes);
  for (const NodeId node : miss.concerned) {
    if (!std::ranges::binary_search(nodes, node)) eraseOne(misses_[node], &miss);
  }
  for (const NodeId node : nodes) {
    if (!std::ranges::binary_search(miss.concerned, node)) misses_[node].push_back(&miss);
  }
  miss.concerned = std::move(nodes);
}

void SiteIndex::alertNeighbours(const Entry& entry) {
  if (!hasSettled_) return;
  for (const NodeId node : entry.site->nodes) {
    for (Entry* other : matches_[node.index].removers) markStale(*other);
    for (Entry* miss : entry.sites->rule->hasRewrite ? missesAt(node) : std::span<Entry* const>()) {
      if (miss->site->root == node) markStale(*miss);
    }
  }
  for (const NodeId node : isMatch(entry) ? entry.site->removed : std::span<const NodeId>()) {
    for (Entry* other : matches_[node.index].holders) markStale(*other);
    for (Entry* miss : missesAt(node)) {
      miss->needsTrial = true;
      markStale(*miss);
    }
  }
}

void SiteIndex::file(Entry& entry) {
  alertNeighbours(entry);
  markStale(entry);
  const Site& site = *entry.site;
  if (isMatch(entry)) {
    forEachNode(site, [&](NodeId node) { matches_[node.index].holders.push_back(&entry); });
    for (const NodeId node : site.removed) matches_[node.index].removers.push_back(&entry);
    return;
  }
  entry.needsTrial = true;
  std::vector<NodeId> nodes = site.nodes;
  nodes.push_back(site.root);
  fileUnder(entry, std::move(nodes));
}

void SiteIndex::withdraw(Entry& entry) {
  if (isMatch(entry)) {
    forEachNode(*entry.site, [&](NodeId node) { eraseOne(matches_[node.index].holders, &entry); });
    for (const NodeId node : entry.site->removed) eraseOne(matches_[node.index].removers, &entry);
  } else {
    fileUnder(entry, {});
  }
  alertNeighbours(entry);
  entry.withdrawn = true;
  RuleSites& sites = *entry.sites;
  std::swap(sites.entries[entry.index], sites.entries.back());
  sites.entries[entry.index]->index = entry.index;
  sites.withdrawn.push_back(std::move(sites.entries.back()));
  sites.entries.pop_back();
}

void SiteIndex::update(RuleSites& sites, SiteChanges changes) {
  matches_.resize(model_.nodeCapacity());
  for (const SiteKey& key : changes.gone) {
    const std::span<Entry* const> near =
        key.distance[0] == 0 ? matches_[key.root.node.index].holders : missesAt(key.root.node);
    const auto found = std::ranges::find_if(
        near, [&](const Entry* entry) { return entry->sites == &sites && entry->site->key == key; });
    GRAFT_ASSERT(found != near.end());
    withdraw(**found);
  }
  for (std::shared_ptr<ListedSite>& site : changes.come) {
    Entry& entry = *sites.entries.emplace_back(std::make_unique<Entry>(&sites, std::move(site)));
    entry.index = static_cast<uint32_t>(sites.entries.size() - 1);
    file(entry);
  }
}

void SiteIndex::close(RuleSites& sites) {
  while (!sites.entries.empty()) withdraw(*sites.entries.back());
}

void SiteIndex::clear() {
  matches_.clear();
  misses_.clear();
  obstacles_.forget();
  hasSettled_ = false;
}

void SiteIndex::translate(RuleSites& sites, const TwinRules& twins) {
  for (const std::unique_ptr<Entry>& entry : sites.entries) {
    twins.translate(editable(*entry));
    markStale(*entry);
  }
}

void SiteIndex::follow(const Impact& impact) {
  if (obstacles_.follow(impact)) retryAllRemedies();
  std::vector<Impact::Reached> reached = impact.belowChanges(RemedyFinder::margin);
  append(reached, impact.within(RemedyFinder::margin));
  for (const auto& [node, distance] : reached) {
    for (Entry* miss : missesAt(node)) {
      miss->needsTrial = true;
      markStale(*miss);
    }
  }
}

void SiteIndex::retryAllRemedies() {
  for (const auto& [node, misses] : misses_) {
    for (Entry* miss : misses) {
      miss->needsTrial = true;
      markStale(*miss);
    }
  }
}

// Add, Clip, Mul, Div is a HardSwish, and not a HardSigmoid with a Mul in the way. Nor is the second half of a layer
// normalisation an RMS normalisation, whatever keeps either from matching.
bool SiteIndex::belongsElsewhere(const Entry& miss) const {
  const Site& site = *miss.site;
  if (!miss.sites->rule->span.source->builtIn) return false;
  const auto explains = [&](const Entry* entry) {
    const Site& other = *entry->site;
    const Rule& rule = *entry->sites->rule;
    const auto blamesToo = [&](const Difference& ours) {
      return ours.kind == DifferenceKind::Opset ||
             std::ranges::any_of(other.differences, [&](const Difference& theirs) {
               return theirs.node == ours.node || theirs.kind == ours.kind;
             });
    };
    const bool saysMore = differsInStructure(site) ? other.differences.size() <= site.differences.size()
                                                   : !rule.quiet && other.nodes.size() > site.nodes.size() &&
                                                         std::ranges::all_of(site.differences, blamesToo);
    return saysMore && rule.hasRewrite && !differsInStructure(other) && contains(other.nodes, site.root) &&
           std::ranges::all_of(site.nodes, [&](NodeId node) { return contains(other.nodes, node); });
  };
  return std::ranges::any_of(matches_[site.root.index].holders, explains) ||
         std::ranges::any_of(missesAt(site.root), explains);
}

std::vector<std::string> SiteIndex::rivalsOf(const Entry& match) const {
  if (match.site->removed.empty()) return {};
  absl::InlinedVector<const Rule*, 4> rules;
  const auto note = [&](const Entry* other) {
    if (other != &match && !contains(rules, other->sites->rule) && !other->site->removed.empty())
      rules.push_back(other->sites->rule);
  };
  for (const NodeId node : match.site->nodes) std::ranges::for_each(matches_[node.index].removers, note);
  for (const NodeId node : match.site->removed) std::ranges::for_each(matches_[node.index].holders, note);
  std::vector<std::string> names = mapped(rules, &Rule::name);
  sortUnique(names);
  return names;
}

RemedyFinder SiteIndex::remedyFinder(const Rules& helpers, const ContextClasses* classes) {
  matches_.resize(model_.nodeCapacity());
  const auto removersOf = [this](NodeId node) {
    return mapped(matches_[node.index].removers,
                  [](const Entry* entry) { return RemedyFinder::Match{entry->sites->rule, entry->site.get()}; });
  };
  return {model_, helpers, removersOf, obstacles_, classes};
}

void SiteIndex::settle(std::span<RuleSites* const> rules, const Rules& helpers, const LazyContextClasses* classes,
                       const std::stop_token& stop) {
  hasSettled_ = true;
  matches_.resize(model_.nodeCapacity());
  forEachInParallel(rules.size(), [&](size_t i) {
    for (Entry* entry : rules[i]->stale) {
      if (entry->withdrawn) continue;
      if (isMatch(*entry)) entry->rivals = rivalsOf(*entry);
      entry->hidden = !isMatch(*entry) && belongsElsewhere(*entry);
    }
  });

  std::vector<Entry*> untried;
  for (const RuleSites* sites : rules) {
    std::ranges::copy_if(sites->stale, std::back_inserter(untried),
                         [](const Entry* entry) { return entry->needsTrial && !entry->withdrawn && !entry->hidden; });
  }
  constexpr size_t searchesPerSite = 30;
  RemedyFinder finder =
      remedyFinder(helpers, classes ? classes->forSearches(untried.size() * searchesPerSite) : nullptr);
  for (Entry* miss : untried) {
    throwIfStopped(stop);
    RemedyFinder::Result found = finder.find(*miss->sites->rule, *miss->site);
    if (found.remedies != miss->site->remedies) editable(*miss).remedies = std::move(found.remedies);
    fileUnder(*miss, std::move(found.concerned));
    miss->needsTrial = false;
  }
}

bool SiteIndex::publish(RuleSites& sites, IncrementalMatcher::Update* changes) {
  bool changed = false;
  const auto show = [&](Entry& entry, const SitePtr& site) {
    if (entry.shown == site) return;
    changed = true;
    if (entry.shown) sites.groups.remove(*entry.shown);
    if (entry.shown && changes) changes->gone.push_back({sites.rule, entry.shown});
    if (site) sites.groups.add(site);
    if (site && changes) changes->come.push_back({sites.rule, site});
    entry.shown = site;
    entry.frozen |= site != nullptr;
  };
  for (const std::unique_ptr<Entry>& entry : sites.withdrawn) show(*entry, nullptr);
  for (Entry* entry : std::exchange(sites.stale, {})) {
    if (entry->withdrawn) continue;
    entry->stale = false;
    if (entry->rivals != entry->site->rivals) editable(*entry).rivals = std::move(entry->rivals);
    entry->rivals = {};
    show(*entry, entry->hidden ? nullptr : entry->site);
  }
  sites.withdrawn.clear();
  return changed;
}

}  // namespace graft
