// What operators make of single elements of contents.h. A result is unknown unless every runtime gives the same.
#pragma once

#include "core/graph/data_type.h"
#include "core/graph/dim.h"

namespace graft {

class Call;

Dim castElement(Dim element, DataType from, DataType to);
/// For an operator of one input, such as Neg or Floor.
Dim mapElement(const Call& call, Dim element);
/// For one step of a broadcasting operator or a reduction. The operands have the type of the call's first input.
Dim combineElements(const Call& call, Dim a, Dim b);

}  // namespace graft
