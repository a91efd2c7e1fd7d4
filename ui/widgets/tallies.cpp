#include "ui/widgets/tallies.h"

#include "core/view/site_marks.h"

namespace graft::ui {

std::vector<Tally> talliesOfBands(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only,
                                  size_t bands) {
  std::vector<Tally> tallies(bands);
  const QRectF bounds = scene.bounds();
  forEachOpenSite(snapshot.findings, only, [&](NodeId node, Tally tally) {
    const auto box = scene.boxOf(node);
    if (!box) return;
    const double share = (scene.rectOf(*box).center().y() - bounds.top()) / bounds.height();
    tallies[std::min(static_cast<size_t>(share * static_cast<double>(bands)), bands - 1)].add(tally);
  });
  return tallies;
}

std::vector<Tally> talliesOfModules(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only) {
  const std::vector<Module>& modules = scene.picture().modules;
  std::vector<Tally> tallies(modules.size());
  forEachOpenSite(snapshot.findings, only, [&](NodeId node, Tally tally) {
    if (const ModuleId module = scene.moduleOf(node)) tallies[module.index].add(tally);
  });
  for (size_t i = modules.size(); i-- > 0;) {
    if (modules[i].parent) tallies[modules[i].parent.index].add(tallies[i]);
  }
  return tallies;
}

}  // namespace graft::ui
