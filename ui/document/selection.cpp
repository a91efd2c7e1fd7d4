#include "ui/document/selection.h"

#include "core/base/algorithm.h"

namespace graft::ui {
namespace {

std::vector<const Site*> sitesOf(const Findings* findings) {
  std::vector<const Site*> sites;
  if (!findings) return sites;
  for (const auto* list : {&findings->matches, &findings->nearMisses})
    append(sites, mapped(*list, [](const Site& site) { return &site; }));
  return sites;
}

}  // namespace

Selection::Selection(Document& document) : document_(document) {
  connect(&document, &Document::snapshotChanged, this, &Selection::follow);
}

/// A site is recognised by its name: after a conversion, a near miss is the same place as the match that it became.
void Selection::follow() {
  const bool sameModel = std::exchange(opening_, document_.status().opening) == document_.status().opening;
  const std::optional<Site> old = std::exchange(site_, std::nullopt);
  const auto awaited = std::exchange(awaited_, std::nullopt);
  snapshot_ = document_.snapshot();
  if (awaited) rule_ = awaited->first;
  if (!findings() || (!sameModel && !awaited)) rule_.clear();
  for (const Site* site : sitesOf(findings())) {
    if (!site_ && (awaited ? awaited->second.empty() || site->name == awaited->second
                           : old && site->name == old->name && site->scope == old->scope))
      site_ = *site;
  }
  if (!sameModel || !contains(mapped(snapshot_->view->drawing.picture.boxes, &Box::node), node_)) node_ = {};
  Q_EMIT changed();
  Q_EMIT nodeChanged();
  if (awaited && site_) reveal(site_->nodes);
}

void Selection::pickRule(const std::string& rule) {
  rule_ = rule;
  site_.reset();
  Q_EMIT changed();
}

void Selection::pickSite(const std::string& rule, const Site& site) {
  site_ = Site(site);  // It may be a part of the old one.
  rule_ = rule;
  Q_EMIT changed();
  if (site_) reveal(site_->nodes);
}

void Selection::pickSiteLater(const std::string& rule, const std::string& name) { awaited_.emplace(rule, name); }

void Selection::stepThroughSites(bool forwards) {
  const std::vector<const Site*> sites = sitesOf(findings());
  if (sites.empty()) return;
  const auto current =
      std::ranges::find_if(sites, [&](const Site* site) { return site_ && site->nodes == site_->nodes; });
  const size_t index = current == sites.end()
                           ? (forwards ? 0 : sites.size() - 1)
                           : (current - sites.begin() + (forwards ? 1 : sites.size() - 1)) % sites.size();
  pickSite(rule_, *sites[index]);
}

void Selection::pickNode(NodeId node) {
  node_ = node;
  Q_EMIT nodeChanged();
}

}  // namespace graft::ui
