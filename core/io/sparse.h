// Sparse initializers. Rules know their types but not their elements.
#pragma once

#include "core/graph/tensor.h"

namespace graft {

struct SparseTensor {
  /// Of the dense tensor that it stands for.
  Sizes sizes;
  /// `values` has the name.
  TensorPtr values, indices;

  /// Reads a SparseTensorProto without external data. Throws where it has no values.
  static SparseTensor decode(const std::string& encoded);

  Type type() const { return {values->element(), Shape(sizes.begin(), sizes.end())}; }
  /// A tensor that is the same for equal ones: the dense form, or where that would be huge or cannot be made, the bytes
  /// of its parts.
  TensorPtr comparable() const;
};

}  // namespace graft
