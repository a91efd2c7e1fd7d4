#include "core/view/site_marks.h"

#include "core/base/text.h"

namespace graft {

std::vector<FramedSite> sitesToFrame(const std::vector<FindingsPtr>& all, const LiveFindings* only) {
  std::vector<FramedSite> framed;
  if (only) {
    for (const Site& site : only->matches) framed.push_back({only->rule, &site});
    for (const Site& site : only->nearMisses) {
      if (!site.isSettled()) framed.push_back({only->rule, &site});
    }
    return framed;
  }
  std::vector<bool> taken;
  const auto isTaken = [&](NodeId node) { return node.index < taken.size() && taken[node.index]; };
  for (const FindingsPtr& shared : all) {
    const LiveFindings& findings = *shared;
    if (findings.rule->isPass) continue;
    for (const Site& site : findings.matches) {
      if (std::ranges::any_of(site.nodes, isTaken)) continue;
      for (const NodeId node : site.nodes) {
        if (node.index >= taken.size()) taken.resize(2 * node.index + 1);
        taken[node.index] = true;
      }
      framed.push_back({findings.rule, &site});
    }
  }
  return framed;
}

std::string tagOf(const Rule& rule, const Site& site) {
  return site.differences.empty() ? "✓ " + rule.name
                                  : fmt::format("△ {} · {}", rule.name, counted(site.differences.size(), "difference"));
}

Marks marksOf(const Site& site) {
  Marks marks;
  for (const NodeId node : site.nodes) marks.nodes[node].tint = Tint::Good;
  for (size_t i = 0; i < site.differences.size(); ++i) {
    const Difference& difference = site.differences[i];
    marks.nodes[difference.node].tint = Tint::Bad;
    Mark& blamed = marks.nodes[difference.other ? difference.other : difference.node];
    blamed = {Tint::Bad, blamed.label + (blamed.label.empty() ? "" : " ") + std::to_string(i + 1)};
    if (difference.kind == DifferenceKind::OtherUse)
      marks.lines.push_back({difference.node, difference.other, Tint::Bad});
  }
  for (const Binding& binding : site.bindings) {
    if (binding.value) marks.values.try_emplace(binding.value, Tint::None, binding.name);
  }
  return marks;
}

void addSites(Overlay& overlay, const DrawingIndex& index, const std::vector<FindingsPtr>& all,
              const LiveFindings* only, const Site* except) {
  for (const auto& [rule, site] : sitesToFrame(all, only)) {
    if (!index.shows(site->root) || (except && except->nodes == site->nodes)) continue;
    Region& region = overlay.sites.emplace_back(regionAround(index, site->nodes));
    region.tint = tintOf(*site);
    region.rule = rule;
    region.site = site;
    // Among the sites of all rules, tags on shape arithmetic would outshout the model.
    if (only || !index.box(*index.boxOf(site->root)).face->isMinor) region.label = tagOf(*rule, *site);
  }
  std::erase_if(overlay.sites, [](const Region& region) { return region.boxes.empty(); });
  forEachOpenSite(all, only, [&](NodeId root, Tally tally) { overlay.count(index, root, tally); });
}

std::vector<Bundle> bundlesOf(const std::vector<FindingsPtr>& all, const std::set<std::string>& rules) {
  std::vector<Bundle> bundles;
  for (const FindingsPtr& shared : all) {
    const LiveFindings& findings = *shared;
    if (!rules.contains(findings.rule->name)) continue;
    for (const Site& site : findings.matches) bundles.push_back({findings.rule->name, site.nodes});
  }
  return bundles;
}

}  // namespace graft
