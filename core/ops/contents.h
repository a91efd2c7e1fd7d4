// The elements of small values, as inference carries them in Facts::elements and Facts::contents. They are in row-major
// order, and a float stands as the bits of a double.
#pragma once

#include "core/ops/call.h"

namespace graft {

using Contents = std::vector<Dim>;

/// The sizes of a value that is small enough, and of a type, to have its elements followed.
std::optional<Sizes> trackedSizesOf(const Type& type);

/// Nothing where no element is known, and for a weight: what inference finds never depends on the elements of one.
std::optional<Contents> contentsOf(const Input& input);
/// Needs trackedSizesOf() the type, and an element for each place.
void setContents(Facts& facts, Contents contents);

/// The element of a float type that is nearest to `number`. Unknown where that is not finite.
Dim floatElement(DataType type, double number);
/// Needs a known element.
double numberOf(DataType type, Dim element);

/// The input's constant, or one that is made of its elements if all are numbers, or else null.
TensorPtr knownTensorOf(const Input& input);

}  // namespace graft
