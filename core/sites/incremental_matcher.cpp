// Each rule has a source that finds its sites and follows edits. The SiteIndex relates the sites of all rules.
#include "core/sites/incremental_matcher.h"

#include <numeric>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/base/self_check.h"
#include "core/graph/queries.h"
#include "core/sites/findings_check.h"
#include "core/sites/pass_source.h"
#include "core/sites/scan.h"
#include "core/sites/site_index.h"
#include "core/sites/twin_rules.h"

namespace graft {
namespace {

Site closestAt(const Model& model, const Rule& rule, NodeId node) {
  if (!rule.isPass) return explain(model, rule, node);
  if (std::optional<Site> site = siteOfPassAt(model, rule, node)) return std::move(*site);
  Site site = siteOf(model, {node});
  const std::string message = "this built-in pass has nothing to do here";
  site.differences.push_back(
      {DifferenceKind::Condition, node, site.name, rule.nameSpan, rule.doc, model[node].op.name(), message, message});
  return site;
}

/// What a State keeps besides its findings.
enum class Caches : uint8_t {
  /// For the self-check to compare with.
  None,
  /// Like sites share their searches.
  Classes,
  /// It also keeps what each search read, and can follow edits.
  ClassesAndReads,
};

template <class Take>
Findings flattened(const LiveFindings& live, Take take) {
  Findings findings{.rule = live.rule, .advice = live.advice, .gaveUp = live.gaveUp};
  for (const LiveCause& cause : live.causes) {
    const auto indexOf = [&](const ListedSite& site) { return live.nearMisses.indexOf(site.key); };
    findings.causes.push_back({cause.text, mapped(cause.sites, indexOf), cause.settledBy});
  }
  findings.matches = mapped(live.matches, take);
  findings.nearMisses = mapped(live.nearMisses, take);
  return findings;
}

}  // namespace

size_t LiveFindings::openCount() const {
  size_t count = 0;
  for (const LiveCause& cause : causes) count += cause.settledBy.empty() ? cause.sites.size() : 0;
  return count;
}

Findings LiveFindings::copy() const {
  return flattened(*this, [](const Site& site) { return site; });
}

class IncrementalMatcher::State {
 public:
  State(Model& model, Caches caches) : model_(model), caches_(caches), index_(model), classes_(model) {}

  void setRules(const Rules& rules, const Rules& helpers, const std::shared_ptr<const void>& owner) {
    std::vector<std::unique_ptr<Tracked>> earlier = std::exchange(tracked_, {});
    for (const Rule* rule : rules) {
      std::unique_ptr<Tracked> tracked = takeTwin(earlier, *rule, owner);
      tracked_.push_back(tracked ? std::move(tracked) : std::make_unique<Tracked>(rule, owner));
    }
    for (const std::unique_ptr<Tracked>& dropped : earlier) {
      if (dropped) index_.close(dropped->sites);
    }
    if (!std::ranges::equal(helpers, helpers_, {}, &Rule::name, &Rule::name)) index_.retryAllRemedies();
    helpers_ = helpers;
    helpersOwner_ = owner;
    isIncremental_ = false;
  }

  void note(const ChangeSet& changeSet) { pending_.add(changeSet); }

  Update update(const std::stop_token& stop) {
    search(stop);
    index_.settle(mapped(tracked_, [](const auto& tracked) { return &tracked->sites; }), helpers_, classes(), stop);
    if (!isSelfChecking() || caches_ == Caches::None) return publish();
    State fresh(model_, Caches::None);
    fresh.setRules(mapped(tracked_, [](const auto& tracked) { return tracked->sites.rule; }), helpers_, nullptr);
    const Update expected = fresh.update(stop);
    Update update = publish();
    checkSameFindings(update.findings, expected.findings);
    return update;
  }

  std::vector<Closest> explainAt(const Rules& rules, NodeId node, const std::stop_token& stop) {
    search(stop);
    std::vector<Closest> all(rules.size());
    forEachInParallel(rules.size(), [&](size_t i) {
      throwIfStopped(stop);
      all[i] = {rules[i], closestAt(model_, *rules[i], node)};
    });
    RemedyFinder finder = index_.remedyFinder(helpers_, nullptr);
    for (auto& [rule, site] : all) {
      throwIfStopped(stop);
      // A pass has no pattern to try again.
      if (!rule->isPass && !site.differences.empty()) site.remedies = finder.find(*rule, site).remedies;
    }
    std::ranges::stable_sort(all, {}, [](const Closest& closest) {
      return std::pair(!closest.site.differences.empty(), -closest.site.resemblance);
    });
    return all;
  }

 private:
  bool followsEdits() const { return caches_ == Caches::ClassesAndReads; }
  const LazyContextClasses* classes() const { return caches_ == Caches::None ? nullptr : &classes_; }

  /// Brings each rule's own sites up to date.
  void search(const std::stop_token& stop) {
    classes_.note(pending_);
    // Past this share of the model, following an edit takes longer than searching afresh.
    constexpr size_t largeShare = 16;
    constexpr size_t fewNodes = 500;
    if (pending_.everything || pending_.nodes.size() > fewNodes + model_.nodeCount() / largeShare) {
      startOver();
    } else if (hubs_ && !pending_.empty()) {
      follow();
    }
    if (followsEdits() && !hubs_) hubs_.emplace(model_);
    pending_ = {};
    searchNewRules(stop);
  }

  struct Tracked {
    Tracked(const Rule* rule, std::shared_ptr<const void> owner) : owner(std::move(owner)), sites{rule} {}
    /// The longest searches go first, so that no core waits for another at the end.
    int effort() const { return sites.rule->isPass ? INT32_MAX : sites.rule->size; }

    std::shared_ptr<const void> owner;
    SiteIndex::RuleSites sites;
    /// Null until the rule has been searched for.
    std::unique_ptr<SiteSource> source;
    FindingsPtr published;
  };

  static std::unique_ptr<Tracked> takeTwin(std::vector<std::unique_ptr<Tracked>>& earlier, const Rule& rule,
                                           const std::shared_ptr<const void>& owner) {
    for (std::unique_ptr<Tracked>& old : earlier) {
      if (!old || old->sites.rule->name != rule.name) continue;
      const std::optional<TwinRules> twins = TwinRules::of(*old->sites.rule, rule);
      if (!twins) continue;
      if (!twins->areInterchangeable()) {
        SiteIndex::translate(old->sites, *twins);
        old->sites.rule = &rule;
        old->owner = owner;
      }
      return std::move(old);
    }
    return nullptr;
  }

  void startOver() {
    index_.clear();
    hubs_.reset();
    for (std::unique_ptr<Tracked>& tracked : tracked_)
      tracked = std::make_unique<Tracked>(tracked->sites.rule, tracked->owner);
    isIncremental_ = false;
  }

  void follow() {
    int radius = RemedyFinder::margin;
    for (const auto& tracked : tracked_) radius = std::max(radius, radiusOf(*tracked->sites.rule));
    hubs_->follow(model_, pending_);
    const Impact impact(model_, pending_, *hubs_, radius);
    std::vector<SiteChanges> changes(tracked_.size());
    std::vector<size_t> order(tracked_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return tracked_[i]->effort(); });
    try {
      forEachInParallel(order.size(), [&](size_t position) {
        const size_t i = order[position];
        if (tracked_[i]->source) changes[i] = tracked_[i]->source->follow(*tracked_[i]->sites.rule, impact, classes_);
      });
    } catch (...) {
      pending_ = {.everything = true};  // A weight could not be read, and some source is half way.
      throw;
    }
    for (size_t i = 0; i < tracked_.size(); ++i) index_.update(tracked_[i]->sites, std::move(changes[i]));
    index_.follow(impact);
  }

  void searchNewRules(const std::stop_token& stop) {
    std::vector<Tracked*> fresh;
    for (const auto& tracked : tracked_) {
      if (!tracked->source) fresh.push_back(tracked.get());
    }
    std::ranges::stable_sort(fresh, std::greater(), &Tracked::effort);
    std::mutex indexMutex;
    forEachInParallel(fresh.size(), [&](size_t i) {
      const Rule& rule = *fresh[i]->sites.rule;
      auto source = rule.isPass ? makePassSource(model_, followsEdits()) : makePatternSource(model_, followsEdits());
      SiteChanges found = source->findAll(rule, classes(), stop);
      const std::scoped_lock lock(indexMutex);
      index_.update(fresh[i]->sites, std::move(found));
      fresh[i]->source = std::move(source);
    });
  }

  Update publish() {
    std::vector<Update> parts(tracked_.size());
    forEachInParallel(tracked_.size(), [&](size_t i) {
      Tracked& tracked = *tracked_[i];
      const bool changed = SiteIndex::publish(tracked.sites, isIncremental_ ? &parts[i] : nullptr);
      const FindingsPtr& old = tracked.published;
      if (!changed && old && old->rule == tracked.sites.rule && old->gaveUp == tracked.source->gaveUp()) return;
      LiveFindings findings{.rule = tracked.sites.rule, .gaveUp = tracked.source->gaveUp(), .owner = tracked.owner};
      tracked.sites.groups.writeTo(findings);
      tracked.published = std::make_shared<const LiveFindings>(std::move(findings));
    });
    Update update{.findings = mapped(tracked_, [](const auto& tracked) { return tracked->published; }),
                  .isIncremental = std::exchange(isIncremental_, true)};
    for (const Update& part : parts) {
      append(update.gone, part.gone);
      append(update.come, part.come);
    }
    return update;
  }

  Model& model_;
  Caches caches_;
  std::vector<std::unique_ptr<Tracked>> tracked_;
  Rules helpers_;
  std::shared_ptr<const void> helpersOwner_;
  SiteIndex index_;
  ChangeSet pending_;
  /// Nothing until the first search.
  std::optional<Hubs> hubs_;
  LazyContextClasses classes_;
  bool isIncremental_ = false;
};

IncrementalMatcher::IncrementalMatcher(Model& model)
    : state_(std::make_unique<State>(model, Caches::ClassesAndReads)) {}
IncrementalMatcher::~IncrementalMatcher() = default;

void IncrementalMatcher::setRules(const Rules& rules, const Rules& helpers, const std::shared_ptr<const void>& owner) {
  state_->setRules(rules, helpers, owner);
}

void IncrementalMatcher::note(const ChangeSet& changeSet) { state_->note(changeSet); }

IncrementalMatcher::Update IncrementalMatcher::update(const std::stop_token& stop) { return state_->update(stop); }

std::vector<Closest> IncrementalMatcher::explainAt(const Rules& rules, NodeId node, const std::stop_token& stop) {
  return state_->explainAt(rules, node, stop);
}

std::vector<Closest> IncrementalMatcher::explainOnce(Model& model, const Rules& rules, const Rules& helpers,
                                                     NodeId node, const std::stop_token& stop) {
  State state(model, Caches::Classes);
  state.setRules(rules, helpers, nullptr);
  return state.explainAt(rules, node, stop);
}

std::vector<FindingsPtr> IncrementalMatcher::once(Model& model, const Rules& rules, const Rules& helpers,
                                                  const std::stop_token& stop) {
  State state(model, Caches::Classes);
  state.setRules(rules, helpers, nullptr);
  return state.update(stop).findings;
}

std::vector<Findings> takeFindings(const std::vector<FindingsPtr>& live) {
  std::vector<Findings> all(live.size());
  forEachInParallel(live.size(), [&](size_t i) {
    // No site was made const.
    all[i] = flattened(*live[i], [](const Site& site) { return Site(std::move(const_cast<Site&>(site))); });
  });
  return all;
}

}  // namespace graft
