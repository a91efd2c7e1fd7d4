// The operators that merely name axes, and so can work on tensors whose axes are in another order.
// As for Transpose, a permutation `perm` says that axis i of the old tensor is axis perm[i] of the new one.
#pragma once

#include "core/ops/call.h"

namespace graft {

Sizes axesBetween(int64_t first, int64_t end);
bool isIdentity(const Sizes& perm);
Sizes inverseOf(const Sizes& perm);
/// One Transpose that does what `first` and then `second` do.
Sizes composed(const Sizes& first, const Sizes& second);
/// The order of the axes that remain when these are dropped.
Sizes withoutAxes(const Sizes& perm, const Sizes& axes);
/// The reverse, for rising `axes`. Each new axis goes before the one that follows it in the old tensor.
Sizes withAxes(Sizes perm, const Sizes& axes);
/// A Transpose's `perm`, if the call is a valid Transpose of a known rank.
std::optional<Sizes> permutationOf(const Call& call);

/// What an operator does with the axes of its data.
struct AxisUse {
  /// So many inputs, from the first on, are the data. Those of a lower rank are broadcast.
  size_t dataInputs = 1;
  int64_t rank = 0;
  /// The axes of the data that the outputs lack, and those of the outputs that the data lacks.
  Sizes dropped, added;
  /// The axes that have to stay in their place.
  Sizes pinned;
  /// The axes that may not become the first or the second.
  Sizes spatial;
  /// The operand that names axes, if there is one, and those axes.
  std::string_view naming;
  Sizes named;
  /// The input that has one or two elements for each axis, if there is one.
  std::string_view listing;

  bool allows(const Sizes& perm) const;
};

/// Nothing where the order of the axes matters to the call, or too little is known of it.
std::optional<AxisUse> axisUseOf(const Call& call);

}  // namespace graft
