// How many sites of a snapshot are open in each part of a scene: those of one rule, or else of all.
#pragma once

#include "core/layout/marks.h"
#include "core/session/snapshot.h"
#include "ui/document/scene.h"

namespace graft::ui {

/// For each of so many equal bands of the scene, from the top down.
std::vector<Tally> talliesOfBands(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only, size_t bands);
/// For each module, by its id.
std::vector<Tally> talliesOfModules(const Scene& scene, const Snapshot& snapshot, const LiveFindings* only);

}  // namespace graft::ui
