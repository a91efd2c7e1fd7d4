// Sequences, optionals and maps, whose types are encoded TypeProtos.
#pragma once

#include "core/graph/type.h"
#include "core/ops/schema.h"

namespace graft {

/// The same composite type, saying nothing of its tensors' shapes. Null for null.
std::shared_ptr<const std::string> withoutShapes(const std::shared_ptr<const std::string>& composite);

/// The type's name, as in "seq(tensor(float))", if `parameter` of `schema` provably does not take it; or else empty.
std::string refusedComposite(const Schema& schema, const Parameter& parameter, const std::string& composite);

}  // namespace graft
