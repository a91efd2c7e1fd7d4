// Where the sites of a snapshot lie in a scene.
#pragma once

#include "core/session/snapshot.h"
#include "ui/widgets/scene_painter.h"

namespace graft::ui {

/// Frames for the sites of one rule, or else for the matches of all. A site that a box hides has none, and `except`
/// has none either.
std::vector<Region> regionsOf(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only,
                              const Site* except);

/// The sites of one rule, or else of all, that each closed group holds.
std::unordered_map<uint32_t, Tally> talliesOfGroups(const Scene& scene, const Snapshot& snapshot,
                                                    const LiveFindings* only);
/// The same for each of so many equal bands of the scene, from the top down.
std::vector<Tally> talliesOfBands(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only, size_t bands);
/// The same for each module, by its id.
std::vector<Tally> talliesOfModules(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only);

}  // namespace graft::ui
