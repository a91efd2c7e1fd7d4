#include "ui/widgets/site_regions.h"

#include "core/view/site_marks.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

/// `tallyOf` gives null for a node that does not count.
template <class TallyOf>
void countSites(const Snapshot& snapshot, const LiveFindings* only, TallyOf tallyOf) {
  for (const FindingsPtr& shared : snapshot.findings) {
    const LiveFindings& findings = *shared;
    if (only && &findings != only) continue;
    for (const Site& site : findings.matches) {
      if (Tally* tally = tallyOf(site.root)) ++tally->matches;
    }
    for (const Site& site : findings.nearMisses) {
      if (Tally* tally = site.isSettled() ? nullptr : tallyOf(site.root)) ++tally->nearMisses;
    }
  }
}

}  // namespace

std::vector<Region> regionsOf(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only,
                              const Site* except) {
  std::vector<Region> regions;
  std::map<std::pair<const Rule*, size_t>, QString> labels;
  for (const auto& [rule, site] : sitesToFrame(snapshot.findings, only)) {
    if (!scene.shows(site->root) || (except && except->nodes == site->nodes)) continue;
    const Rect rect = scene.rectAround(site->nodes);
    // In the overall view, tags on shape arithmetic would outshout the model.
    if (!only && scene.box(*scene.boxOf(site->root)).face->isMinor) {
      regions.push_back({qt(rect.grown(5, 5)), tintOf(*site), {}, false, rule, site});
      continue;
    }
    QString& label = labels[{rule, site->differences.size()}];
    if (label.isEmpty()) label = qt(tagOf(*rule, *site));
    regions.push_back({qt(frameAround(rect)), tintOf(*site), label, false, rule, site});
  }
  return regions;
}

std::unordered_map<uint32_t, Tally> talliesOfGroups(const Scene& scene, const Snapshot& snapshot,
                                                    const LiveFindings* only) {
  std::unordered_map<uint32_t, Tally> tallies;
  if (scene.picture().hidden.empty()) return tallies;
  countSites(snapshot, only, [&](NodeId node) {
    const auto box = scene.boxOf(node);
    return box && scene.box(*box).kind == Box::Kind::Group ? &tallies[*box] : nullptr;
  });
  return tallies;
}

std::vector<Tally> talliesOfBands(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only,
                                  size_t bands) {
  std::vector<Tally> tallies(bands);
  const QRectF bounds = scene.bounds();
  countSites(snapshot, only, [&](NodeId node) -> Tally* {
    const auto box = scene.boxOf(node);
    if (!box) return nullptr;
    const double share = (scene.rectOf(*box).center().y() - bounds.top()) / bounds.height();
    return &tallies[std::min(static_cast<size_t>(share * static_cast<double>(bands)), bands - 1)];
  });
  return tallies;
}

std::vector<Tally> talliesOfModules(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only) {
  const std::vector<Module>& modules = scene.picture().modules;
  std::vector<Tally> tallies(modules.size());
  countSites(snapshot, only, [&](NodeId node) {
    const ModuleId module = scene.moduleOf(node);
    return module ? &tallies[module.index] : nullptr;
  });
  for (size_t i = modules.size(); i-- > 0;) {
    if (!modules[i].parent) continue;
    tallies[modules[i].parent.index].matches += tallies[i].matches;
    tallies[modules[i].parent.index].nearMisses += tallies[i].nearMisses;
  }
  return tallies;
}

}  // namespace graft::ui
