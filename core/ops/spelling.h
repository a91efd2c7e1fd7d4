// Turns a call into the form that another opset needs.
#pragma once

#include "core/ops/call.h"

namespace graft {

/// The same operation in the newest opset. Needs a form, and see Call::changedMeaning.
/// Throws where an attribute that has become an input comes from a function's caller.
Call inNewestForm(const Call& call);

struct Respelled {
  /// Nothing where the opset cannot express the call.
  std::optional<Call> call;
  /// What it lacks: "HardSwish", "Clip on int32", "Reshape's allowzero".
  std::string missing;
  /// Whether that is an element type.
  bool lacksType = false;
};

/// `newest` as `opset` spells it. `outputs` are its results, as far as they are known.
Respelled respell(const Call& newest, int opset, std::span<const Facts> outputs = {});

/// The lowest opset above `opset` that can express `newest`, or 0.
int firstOpsetFor(const Call& newest, int opset, std::span<const Facts> outputs = {});

/// The types among these that `schema` does not take, as in "Clip on int32"; or else empty.
std::string missingType(const Schema& schema, std::span<const Input> inputs, std::span<const Facts> outputs);

}  // namespace graft
