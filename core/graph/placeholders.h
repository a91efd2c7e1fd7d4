#pragma once

#include "core/graph/tensor.h"

namespace graft {

/// While one lives, its thread computes no large constant, and takes a tensor of the right type and shape in its place.
/// Reading that throws FileError. It is for trials, which are undone, and mostly need no more.
class Placeholders {
 public:
  Placeholders();
  Placeholders(const Placeholders&) = delete;
  Placeholders& operator=(const Placeholders&) = delete;
  ~Placeholders();

  static bool areWanted();
  /// Null where none is wanted, or the type is small or not fully known.
  static TensorPtr forType(const Type& type);

 private:
  bool outer_;
};

}  // namespace graft
