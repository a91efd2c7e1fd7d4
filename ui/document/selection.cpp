#include "ui/document/selection.h"

#include "core/base/algorithm.h"
#include "core/view/site_marks.h"
#include "ui/document/scene.h"

namespace graft::ui {
namespace {

/// The near misses that need attention, and then the framed matches.
std::vector<FramedSite> sitesOfAllRules(const Snapshot& snapshot) {
  std::vector<FramedSite> sites;
  for (const FindingsPtr& findings : snapshot.forecast ? snapshot.forecast->staying : snapshot.findings) {
    for (const Site& site : findings->nearMisses) sites.push_back({findings->rule, &site});
  }
  append(sites, sitesToFrame(snapshot.findings, nullptr));
  return sites;
}

/// Its framed sites, and those that it will nearly match only after Apply all.
std::vector<FramedSite> sitesOfRule(const Snapshot& snapshot, const LiveFindings& findings) {
  std::vector<FramedSite> sites = sitesToFrame(snapshot.findings, &findings);
  const LiveFindings* staying = snapshot.stayingOf(findings.rule->name);
  if (!staying || findings.openCount() > 0) return sites;
  for (const Site& site : staying->nearMisses) sites.push_back({findings.rule, &site});
  return sites;
}

}  // namespace

Selection::Selection(Document& document) : document_(document) {
  connect(&document, &Document::snapshotChanged, this, &Selection::follow);
  connect(&document, &Document::forecastChanged, this, &Selection::followForecast);
  const auto noteView = [this] {
    hasNewView_ = true;
    followView();
  };
  connect(&document, &Document::viewChanged, this, noteView, Qt::QueuedConnection);
  connect(&document, &Document::failed, this, [this] { awaited_.reset(); });
  connect(&document, &Document::activityChanged, this, &Selection::followView);
}

/// A site is recognised by its name: after a conversion, a near miss is the same place as the match that it became.
void Selection::follow() {
  const bool sameModel = snapshot_ && snapshot_->opening == document_.snapshot()->opening;
  const std::optional<Site> old = std::exchange(site_, std::nullopt);
  snapshot_ = document_.snapshot();
  const auto awaited = snapshot_->isPending ? std::nullopt : std::exchange(awaited_, std::nullopt);
  if (awaited) rule_ = awaited->first;
  stepsThroughAll_ &= !awaited;
  if (!findings() || (!sameModel && !awaited)) rule_.clear();
  if (findings() && (awaited || old)) {
    const std::vector<FramedSite> sites = sitesToFrame(snapshot_->findings, findings());
    const auto found = std::ranges::find_if(sites, [&](const FramedSite& item) {
      return awaited ? awaited->second.empty() || item.site->name == awaited->second
                     : item.site->name == old->name && item.site->scope == old->scope;
    });
    if (found != sites.end()) site_ = *found->site;
  }
  if (!sameModel) {
    nodes_.clear();
    module_ = {};
    marks_.clear();
  }
  Q_EMIT changed();
  Q_EMIT nodeChanged();
  if (!awaited || !site_) return;
  Q_EMIT sitePicked();
  reveal(site_->nodes);
}

void Selection::followForecast() {
  snapshot_ = document_.snapshot();
  if (findings() && site_ && !site_->differences.empty()) {
    const auto found = std::ranges::find(findings()->nearMisses, site_->nodes, &Site::nodes);
    if (found != findings()->nearMisses.end()) site_ = *found;
  }
  Q_EMIT changed();
}

void Selection::followView() {
  // A node that was picked from a list is missing only until its graph has been drawn.
  if (!document_.isIdle() || !std::exchange(hasNewView_, false)) return;
  if (std::erase_if(nodes_, [&](NodeId node) { return !document_.scene()->boxOf(node); }) > 0) Q_EMIT nodeChanged();
}

void Selection::pickRule(const std::string& rule) {
  stepsThroughAll_ = false;
  rule_ = rule;
  site_.reset();
  Q_EMIT changed();
}

void Selection::pickSite(const std::string& rule, const Site& site) {
  stepsThroughAll_ = false;
  pick(rule, site);
}

void Selection::pick(const std::string& rule, const Site& site) {
  site_ = Site(site);  // It may be a part of the old one.
  rule_ = rule;
  Q_EMIT changed();
  Q_EMIT sitePicked();
  if (site_) reveal(site_->nodes);
}

void Selection::pickSiteLater(const std::string& rule, const std::string& name) { awaited_.emplace(rule, name); }

void Selection::stepThroughSites(bool forwards) {
  if (!snapshot_) return;
  stepsThroughAll_ |= !findings();
  const std::vector<FramedSite> sites =
      stepsThroughAll_ ? sitesOfAllRules(*snapshot_) : sitesOfRule(*snapshot_, *findings());
  if (sites.empty()) {
    Q_EMIT document_.remarked("There is no site to go to.");
    return;
  }
  const auto current = std::ranges::find_if(sites, [&](const FramedSite& item) {
    return site_ && item.site->nodes == site_->nodes && item.rule->name == rule_;
  });
  const size_t index = current == sites.end()
                           ? (forwards ? 0 : sites.size() - 1)
                           : (current - sites.begin() + (forwards ? 1 : sites.size() - 1)) % sites.size();
  pick(sites[index].rule->name, *sites[index].site);
}

void Selection::pickNode(NodeId node) { pickNodes(node ? std::vector{node} : std::vector<NodeId>()); }

void Selection::pickNodes(std::vector<NodeId> nodes) {
  nodes_ = std::move(nodes);
  module_ = {};
  Q_EMIT nodeChanged();
  if (!nodes_.empty()) Q_EMIT nodePicked();
}

void Selection::pickModule(ModuleId module) {
  nodes_.clear();
  module_ = module;
  Q_EMIT nodeChanged();
  if (module) Q_EMIT nodePicked();
}

void Selection::mark(const std::string& layer, Marks marks) {
  marks_[layer] = std::move(marks);
  Q_EMIT marksChanged();
}

}  // namespace graft::ui
