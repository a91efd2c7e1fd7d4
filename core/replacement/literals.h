// Turns what expressions compute into tensors and attributes.
#pragma once

#include "core/ops/schema.h"
#include "core/rules/context.h"

namespace graft {

/// A number, or nested lists of them, as a TensorPtr of type `element`; or Unproven.
/// With Unknown, whole numbers become int64 and others float.
Datum tensorLiteral(const Context& context, const Datum& literal, DataType element);

/// An AttributePtr, or Unproven. Without a spec, the type is the one that the value looks like.
Datum attributeLiteral(const Context& context, const std::string& name, const Datum& value, const AttributeSpec* spec);

}  // namespace graft
