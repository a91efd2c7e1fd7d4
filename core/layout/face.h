// The words on a box, and the room that they need.
#pragma once

#include "core/layout/picture.h"

namespace graft {

/// Makes the text printable, and sets the size.
FacePtr measured(Face face, Box::Kind kind = Box::Kind::Node);

FacePtr faceOf(const Model& model, NodeId id);
/// For an Input, an Output or a Stub.
FacePtr faceOf(const Model& model, ValueId id, Box::Kind kind);

Family familyOf(Op op);

}  // namespace graft
