// A tensor as pictures: a photograph, a mask, a feature map, a spectrogram.
#pragma once

#include "core/graph/tensor.h"

namespace graft {

struct TensorImage {
  int width = 0, height = 0;
  /// Red, green and blue, row by row. The lowest number is black, the highest white, and what is not finite magenta.
  std::vector<uint8_t> pixels;
};

/// How many pictures it has: none unless it has numbers and two long axes. Three channels, before or after those axes,
/// are colours.
int64_t imageCount(const Tensor& tensor);

/// A large one is thinned out to about 512 pixels a side.
TensorImage imageOf(const Tensor& tensor, int64_t index);

}  // namespace graft
