// The rules are applied to the copy, and what is left is searched for near misses. Those of the model itself are then
// settled against that. Last, the copy is taken back to where `cleanup` would leave it, to try that set as a remedy.
#include "core/sites/forecast.h"

#include <absl/container/flat_hash_set.h>

#include <deque>
#include <future>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/cancel.h"
#include "core/graph/lazy_constants.h"
#include "core/graph/queries.h"
#include "core/rewrite/driver.h"
#include "core/sites/cleanup_remedies.h"
#include "core/sites/settlement.h"
#include "core/sites/site_groups.h"

namespace graft {
namespace {

using OwnedSite = std::shared_ptr<ListedSite>;

/// Up to here a forecast computes every weight, as Apply all does. Beyond it, it computes none that no rule reads.
constexpr uint64_t mostComputedWeightBytes = 32 << 20;

/// One number with a default is an option of the model, and no weight.
size_t countOverridableWeights(const Model& model) {
  size_t count = 0;
  bool hasTensor = false;
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    const Value& value = model[input.value];
    if (!value.isInput || !value.initializer) continue;
    ++count;
    hasTensor |= value.initializer->count() > 1 && !value.uses.empty();
  }
  return hasTensor ? count : 0;
}

FindingsPtr regrouped(const LiveFindings& like, const std::vector<OwnedSite>& nearMisses, const SiteList& matches) {
  SiteGroups groups;
  for (const OwnedSite& site : nearMisses) groups.add(site);
  auto findings =
      std::make_shared<LiveFindings>(LiveFindings{.rule = like.rule, .gaveUp = like.gaveUp, .owner = like.owner});
  groups.writeTo(*findings);
  findings->matches = matches;
  return findings;
}

OwnedSite copyOf(const ListedSite& site) { return std::make_shared<ListedSite>(site); }

}  // namespace

class Forecaster::State {
 public:
  State(const Model& model, Rules rules, const Library& library)
      : model_(model.copy()),
        rules_(std::move(rules)),
        library_(library),
        oldNodes_(model.nodeCapacity()),
        oldValues_(model.valueCapacity()),
        isLazy_(model.weightBytes() > mostComputedWeightBytes),
        forecast_{.hasRewrites = std::ranges::any_of(rules_, &Rule::changesModel),
                  .nodesBefore = model.nodeCount(),
                  .nodesAfter = model.nodeCount(),
                  .overridableWeights = countOverridableWeights(model)} {}

  void run(const std::stop_token& stop) {
    try {
      if (!model_.faults.empty()) fail("the model is broken");
      Rewrites rewrites = apply(rules_, stop);
      edits_ = std::move(rewrites.edits);
      if (!edits_.empty()) left_ = findNearMisses(stop);
      forecast_.warnings = std::move(rewrites.warnings);
      forecast_.nodesAfter = model_.nodeCount();
      for (const Edit& edit : edits_) ++forecast_.applied[edit.rule];
    } catch (const Error& error) {
      forecast_.failure = error.what();
    }
  }

  Forecast settle(std::vector<FindingsPtr>& findings, const std::stop_token& stop) {
    if (!forecast_.failure.empty()) return forecast_;
    std::vector<std::vector<OwnedSite>> present;
    std::vector<std::pair<const Rule*, Site*>> all;
    for (const FindingsPtr& found : findings) {
      for (const OwnedSite& site : present.emplace_back(mapped(found->nearMisses, copyOf)))
        all.emplace_back(found->rule, site.get());
    }
    std::vector<std::vector<OwnedSite>> staying = settleAll(findings, present);
    std::vector<StayingSite> open;
    for (size_t i = 0; i < findings.size(); ++i) {
      for (const OwnedSite& site : staying[i]) open.push_back({findings[i]->rule, site.get()});
    }
    forecast_.edits = editRemediesFor(std::move(open), stop);
    addCleanupRemedies(mapped(all, [](const auto& miss) { return NearMissRef{miss.first, miss.second}; }), stop);
    markOutranked(all);

    for (size_t i = 0; i < findings.size(); ++i) {
      // The notice speaks for these.
      std::erase_if(staying[i], [&](const OwnedSite& site) {
        return forecast_.overridableWeights > 0 && std::ranges::any_of(site->differences, &Difference::isOverridable);
      });
      if (!staying[i].empty())
        forecast_.staying.push_back(
            regrouped(*findings[i], mapped(staying[i], [](const OwnedSite& site) { return copyOf(*site); }), {}));
      if (!present[i].empty()) findings[i] = regrouped(*findings[i], present[i], findings[i]->matches);
    }
    return std::move(forecast_);
  }

  Prospects settle(NodeId node, std::vector<Closest> attempts, const std::stop_token& stop) {
    Prospects prospects{std::move(attempts)};
    if (!forecast_.failure.empty() || prospects.attempts.empty()) return prospects;
    const Lineage lineage(model_, edits_, oldNodes_);
    const Settlement settlement(lineage, left_);
    for (const Edit* edit : lineage.removalsOf(node)) addOnce(prospects.takenBy, edit->rule);
    for (const FindingsPtr& findings : left_) {
      for (const Site& site : findings->nearMisses) {
        if (Site left = asForecast(site, lineage); contains(left.nodes, node))
          prospects.staying.push_back({findings->rule, std::move(left)});
      }
    }
    std::vector<StayingSite> open =
        mapped(prospects.staying, [](const Closest& left) { return StayingSite{left.rule, &left.site}; });
    // Each weight that is an input counts as a difference, so these are often too far off for near misses.
    for (const auto& [rule, site] : prospects.attempts) {
      if (!site.differences.empty() && std::ranges::all_of(site.differences, &Difference::isOverridable))
        open.push_back({rule, &site});
    }
    prospects.edits = editRemediesFor(std::move(open), stop);
    std::erase_if(prospects.edits, [](const EditAdvice& advice) { return advice.cured.empty(); });
    std::vector<NearMissRef> misses;
    for (auto& [rule, site] : prospects.attempts) {
      if (site.differences.empty() || rule->isPass) continue;
      if (rule->hasRewrite && !settlement.successorOf(*rule, site).site)
        site.settledBy = settlement.takerOf(*rule, site);
      reopenIfIdle(*rule, site);
      misses.push_back({rule, &site, node});
    }
    addCleanupRemedies(std::move(misses), stop);
    std::ranges::stable_sort(prospects.attempts, {}, [&](const Closest& closest) {
      const bool needsSet = std::ranges::any_of(closest.site.remedies, startsWithSet);
      const size_t turn = std::ranges::find(prospects.takenBy, closest.rule->name) - prospects.takenBy.begin();
      return closest.site.differences.empty() ? std::pair<size_t, bool>(0, false) : std::pair(turn + 1, !needsSet);
    });
    return prospects;
  }

 private:
  Rewrites apply(const Rules& rules, const std::stop_token& stop) {
    // Rules that never settle would take much longer to say so.
    constexpr size_t spareRewrites = 50'000;
    const size_t most = spareRewrites + 2 * oldNodes_;
    std::optional<LazyConstants> lazy;
    if (isLazy_) lazy.emplace();
    Rewrites rewrites = applyRules(model_, rules, stop, most);
    if (rewrites.edits.size() >= most) fail("the rules have not settled after {} rewrites", most);
    return rewrites;
  }

  std::vector<FindingsPtr> findNearMisses(const std::stop_token& stop) {
    Rules rules = rules_;
    std::erase_if(rules, [](const Rule* rule) { return !rule->hasRewrite || rule->quiet; });
    return IncrementalMatcher::once(model_, rules, library_.foldingPasses(), stop);
  }

  /// Settles `present`, which has the near misses of `findings`. Returns those that stay, in the same way.
  std::vector<std::vector<OwnedSite>> settleAll(const std::vector<FindingsPtr>& findings,
                                                const std::vector<std::vector<OwnedSite>>& present) const {
    const Lineage lineage(model_, edits_, oldNodes_);
    const Settlement settlement(lineage, left_);
    std::vector<std::vector<OwnedSite>> staying(findings.size());
    absl::flat_hash_set<const Site*> unchanged;
    // The nodes of open sites that the rewrites break up. What looks like a part of them afterwards says nothing new.
    absl::flat_hash_set<NodeId> broken;
    const auto causesOf = [](const Site& site) { return mapped(site.differences, &Difference::cause); };
    for (size_t i = 0; i < findings.size(); ++i) {
      const Rule& rule = *findings[i]->rule;
      // A search is about the model as it is.
      if (!rule.hasRewrite) continue;
      for (const OwnedSite& site : present[i]) {
        const auto [itsRule, successor] = settlement.successorOf(rule, *site);
        if (!successor) site->settledBy = settlement.takerOf(rule, *site);
        const bool staysAsItIs = successor ? itsRule->name == rule.name && causesOf(*successor) == causesOf(*site) &&
                                                 unchanged.insert(successor.get()).second
                                           : !site->isSettled();
        if (staysAsItIs) staying[i].push_back(site);
        if (staysAsItIs && !successor) broken.insert(site->nodes.begin(), site->nodes.end());
        reopenIfIdle(rule, *site);
      }
    }
    std::vector<std::pair<const Rule*, Site*>> changed;
    // They compete by the nodes of the copy, since many of those may come from one of the model.
    std::deque<Site> inCopy;
    std::vector<Site*> listed;
    for (const FindingsPtr& left : left_) {
      const size_t i = std::ranges::find(findings, left->rule, &LiveFindings::rule) - findings.begin();
      GRAFT_ASSERT(i < findings.size());
      for (const ListedSite& site : left->nearMisses) {
        if (unchanged.contains(&site) || (left->rule->span.source->builtIn && !isClose(site))) continue;
        Site forecast = asForecast(site, lineage);
        const bool isPart = std::ranges::all_of(forecast.nodes, [&](NodeId node) { return broken.contains(node); });
        if (isPart && site.differences.size() > 1) continue;
        SiteKey key = site.key;
        key.ordinal = 1;  // No near miss of the model as it is has that.
        staying[i].push_back(std::make_shared<ListedSite>(std::move(forecast), key));
        listed.push_back(staying[i].back().get());
        changed.emplace_back(left->rule, &inCopy.emplace_back(site));
      }
    }
    markOutranked(changed);
    for (size_t i = 0; i < listed.size(); ++i) listed[i]->isOutranked = inCopy[i].isOutranked;
    return staying;
  }

  std::vector<EditAdvice> editRemediesFor(std::vector<StayingSite> staying, const std::stop_token& stop) {
    const bool mayFreeze = forecast_.overridableWeights > 0;
    if (!forecast_.hasRewrites || (staying.empty() && !mayFreeze)) return {};
    {
      const Lineage lineage(model_, edits_, oldNodes_);
      std::multimap<std::pair<const Rule*, NodeId>, NodeId> rootsLeft;
      for (const FindingsPtr& left : left_) {
        for (const Site& site : left->nearMisses)
          rootsLeft.insert({{left->rule, lineage.originOf(site.root)}, site.root});
      }
      for (StayingSite& miss : staying) {
        const auto left = rootsLeft.find({miss.rule, miss.site->root});
        miss.root = left == rootsLeft.end() ? lineage.survivorOf(miss.site->root) : rootsLeft.extract(left).mapped();
      }
    }
    std::erase_if(staying, [](const StayingSite& miss) { return !miss.root || !miss.rule->hasRewrite; });
    return findEditRemedies(model_, rules_, staying, mayFreeze, stop);
  }

  /// That another rule takes the nodes is no comfort to the author of one that never applies.
  void reopenIfIdle(const Rule& rule, Site& site) const {
    if (!rule.span.source->builtIn && !forecast_.applied.contains(rule.name)) site.settledBy.clear();
  }

  /// A site of the copy, with the ids of the model.
  Site asForecast(Site site, const Lineage& lineage) const {
    site.isForecast = true;
    site.root = lineage.originOf(site.root);
    const auto originsOf = [&](const std::vector<NodeId>& nodes) {
      std::vector<NodeId> origins;
      for (const NodeId node : nodes) lineage.addOrigins(node, origins);
      std::erase_if(origins, [&](NodeId node) { return model_[node].graph != model_[site.root].graph; });
      sortUnique(origins);
      model_.sortNodes(origins);
      return origins;
    };
    site.nodes = originsOf(site.nodes);
    addOnce(site.nodes, site.root);
    site.removed = originsOf(site.removed);
    const auto nameOf = [&](NodeId node) { return labelOf(model_, node); };
    site.name = nameOf(site.root);
    site.nodeNames = mapped(site.nodes, nameOf);
    for (Difference& difference : site.differences) {
      difference.node = lineage.originOf(difference.node);
      difference.nodeName = nameOf(difference.node);
      difference.other = lineage.originOf(difference.other);
    }
    for (Binding& binding : site.bindings) {
      if (binding.value && binding.value.index >= oldValues_) binding.value = {};
    }
    return site;
  }

  /// It leaves the copy in another state, so it comes last.
  void addCleanupRemedies(std::vector<NearMissRef> misses, const std::stop_token& stop) {
    std::erase_if(misses, [](const NearMissRef& miss) { return !mayNeedSet(*miss.site); });
    if (misses.empty()) return;
    const RuleSet& cleanup = library_.builtInSet("cleanup");
    const std::vector<std::string> names = mapped(cleanup.rules, &Rule::name);
    // Where the set comes first, the run has passed through the state that it alone leads to.
    const bool comesFirst = rules_.size() >= names.size() &&
                            std::ranges::equal(std::span(rules_).first(names.size()), names, {}, &Rule::name);
    const auto foreign = std::ranges::find_if(
        edits_, [&](const Edit& edit) { return !edit.byBuiltInRule || !contains(names, edit.rule); });
    undoAll(model_, {foreign, edits_.end()});
    edits_.erase(foreign, edits_.end());
    // Without these remedies the forecast still holds.
    failureOf([&] {
      if (!comesFirst) std::ranges::move(apply(cleanup.rules, stop).edits, std::back_inserter(edits_));
      addSetRemedies(model_, cleanup, edits_, oldNodes_, misses, stop);
    });
  }

  Model model_;
  Rules rules_;
  const Library& library_;
  size_t oldNodes_, oldValues_;
  bool isLazy_;
  Forecast forecast_;
  std::vector<Edit> edits_;
  /// The near misses of the copy, if anything was rewritten.
  std::vector<FindingsPtr> left_;
};

Forecaster::Forecaster(const Model& model, Rules rules, const Library& library)
    : state_(std::make_unique<State>(model, std::move(rules), library)) {}
Forecaster::~Forecaster() = default;

void Forecaster::run(const std::stop_token& stop) { state_->run(stop); }

Forecast Forecaster::settle(std::vector<FindingsPtr>& findings, const std::stop_token& stop) {
  return state_->settle(findings, stop);
}

Prospects Forecaster::settle(NodeId node, std::vector<Closest> attempts, const std::stop_token& stop) {
  return state_->settle(node, std::move(attempts), stop);
}

Outlook outlookOf(Model& model, const Rules& rules, const Library& library, const std::stop_token& stop) {
  auto forecaster = std::make_shared<Forecaster>(model, rules, library);
  // Rewriting keeps one core busy, and searching the others.
  std::future<void> running = std::async(std::launch::async, [&] { forecaster->run(stop); });
  std::vector<FindingsPtr> findings = IncrementalMatcher::once(model, rules, library.foldingPasses(), stop);
  running.get();
  Forecast forecast = forecaster->settle(findings, stop);
  return {takeFindings(findings), std::move(forecast), std::move(forecaster)};
}

}  // namespace graft
