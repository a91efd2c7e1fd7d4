// The words on a box, and the room that they need.
#pragma once

#include <span>

#include "core/layout/picture.h"

namespace graft {

/// Where the words stand in a box.
namespace metrics {
constexpr float inset = 13, endInset = 8;
constexpr float titleHeight = 23, lineHeight = 14, chipHeight = 19, footHeight = 4, lowHeight = 22;
constexpr float wordGap = 7;
/// For a group's count of sites, and for the sign of a body or of a rule's work.
constexpr float tallyWidth = 78, signWidth = 12;
/// The band at the top of a frame, and the line for a shape below a box.
constexpr float frameTitleHeight = 22, shapeHeight = 13, shapeInset = 6;
}  // namespace metrics

/// Makes the text printable, and sets the size.
FacePtr measured(Face face, Box::Kind kind = Box::Kind::Node);
/// The same for the title of a frame.
FacePtr measuredTitle(Face face);
/// "× 32", or nothing for a face that is no stack's.
std::string repeatsOf(const Face& face);

FacePtr faceOf(const Model& model, NodeId id);
/// For an Input, an Output or a Stub.
FacePtr faceOf(const Model& model, ValueId id, Box::Kind kind);
/// The same for one that stands for several values.
FacePtr faceOf(const Model& model, std::span<const ValueId> values, Box::Kind kind);
/// What a chip says of one value: "[batch, 64]", or else the operator that makes it.
std::string resultOf(const Model& model, ValueId id);

Family familyOf(Op op);
bool isShapeArithmetic(const Model& model, const Node& node);
/// Whether it is drawn inside its readers. That holds for a weight that old exporters also list as an input.
inline bool isWeight(const Value& value) { return value.isStored() || value.initializer; }

}  // namespace graft
