// The rounding of 16-bit floats would hide a fault of a percent. So a site in half precision is judged in float.
#pragma once

#include "core/io/model_writer.h"

namespace graft {

/// float16 or bfloat16.
bool isHalf(DataType type);

/// Whether inFloat() can take this node: it has no subgraph, calls no function, and needs no kernel from a library.
bool runsInFloat(const Model& model, NodeId node);

/// Makes each node compute in float what it did in half precision. Inputs and constants keep their types, a Cast still
/// rounds, and what is too large for float16 still overflows.
Instrument inFloat(const Model& model);

/// The same numbers in float if they are in half precision, and else `tensor` itself, which may be null.
TensorPtr inFloat(const TensorPtr& tensor);

}  // namespace graft
