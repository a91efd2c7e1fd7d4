#pragma once

#include "core/layout/units.h"

namespace graft {

/// The face of any unit: a node with its module and its chip, a closed module, or a match. `nodes` counts the shape
/// arithmetic in it too.
FacePtr faceOfUnit(const Picture& picture, const PictureSource& subject, const Units& units, uint32_t unit,
                   size_t nodes);

}  // namespace graft
