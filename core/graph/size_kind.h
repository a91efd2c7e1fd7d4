// Which sizes can be 0.
#pragma once

#include <span>

#include "core/graph/dim.h"

namespace graft {

enum class SizeKind : uint8_t {
  /// A size of the model's inputs, or one that is 0 only where one of those is. Every named symbol is one.
  Length,
  /// Any other, such as a number of detections. Dim::fresh() makes these.
  Count,
};

/// A symbol that is equal to nothing but its copies. Dim::shownText() writes it as `place`, if there is one.
Dim freshSize(SizeKind kind, const std::string& place = {});
/// `size`, noting that a tensor has it as a size of this kind, so that it is not negative.
Dim asSize(Dim size, SizeKind kind);
/// Of two equal Dims of which only one may exist, the one that claims less.
Dim weakerOf(Dim a, Dim b);

/// Whether a size is provably above 0 wherever all of `given` are.
bool isPositive(Dim size, std::span<const Dim> given = {});
/// The same, if no input of the model is empty.
bool isLength(Dim size, std::span<const Dim> given = {});

}  // namespace graft
