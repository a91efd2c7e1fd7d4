#include "core/inspect/tensor_image.h"

#include <cmath>

#include "core/base/assert.h"

namespace graft {
namespace {

/// Strides are in elements.
struct Arrangement {
  int64_t height = 0, width = 0, channels = 1;
  int64_t columnStride = 1, channelStride = 0;

  int64_t size() const { return height * width * channels; }
};

Arrangement arrangementOf(const Tensor& tensor) {
  constexpr int64_t shortest = 8;
  const Sizes& sizes = tensor.sizes();
  const auto fromEnd = [&](size_t back) { return back <= sizes.size() ? sizes[sizes.size() - back] : 0; };
  if (!isPlain(tensor.element()) || tensor.count() == 0) return {};
  if ((fromEnd(1) == 3 || fromEnd(1) == 1) && std::min(fromEnd(2), fromEnd(3)) >= shortest)
    return {fromEnd(3), fromEnd(2), fromEnd(1), fromEnd(1), 1};
  if (std::min(fromEnd(1), fromEnd(2)) < shortest) return {};
  return {fromEnd(2), fromEnd(1), fromEnd(3) == 3 ? 3 : 1, 1, fromEnd(2) * fromEnd(1)};
}

}  // namespace

int64_t imageCount(const Tensor& tensor) {
  const int64_t size = arrangementOf(tensor).size();
  return size == 0 ? 0 : tensor.count() / size;
}

TensorImage imageOf(const Tensor& tensor, int64_t index) {
  constexpr int64_t longest = 512;
  GRAFT_ASSERT(index >= 0 && index < imageCount(tensor));
  const Arrangement shape = arrangementOf(tensor);
  const int64_t step = (std::max(shape.height, shape.width) + longest - 1) / longest;
  TensorImage image{static_cast<int>((shape.width + step - 1) / step),
                    static_cast<int>((shape.height + step - 1) / step)};

  const int64_t bytes = bitsOf(tensor.element()) / 8;
  std::string row(((shape.width - 1) * shape.columnStride + 1) * bytes, '\0');
  std::vector<double> numbers(static_cast<size_t>(image.width) * image.height * shape.channels);
  double lowest = INFINITY;
  double highest = -lowest;
  for (int64_t y = 0; y < image.height; ++y) {
    for (int64_t channel = 0; channel < shape.channels; ++channel) {
      const int64_t start =
          index * shape.size() + channel * shape.channelStride + y * step * shape.width * shape.columnStride;
      tensor.read(start * bytes, row.data(), row.size());
      for (int64_t x = 0; x < image.width; ++x) {
        const double number = loadNumber(tensor.element(), row.data(), x * step * shape.columnStride);
        numbers[(y * image.width + x) * shape.channels + channel] = number;
        if (!std::isfinite(number)) continue;
        lowest = std::min(lowest, number);
        highest = std::max(highest, number);
      }
    }
  }
  for (size_t first = 0; first < numbers.size(); first += shape.channels) {
    const std::span<const double> pixel = std::span(numbers).subspan(first, shape.channels);
    const bool isFinite = std::ranges::all_of(pixel, [](double number) { return std::isfinite(number); });
    for (size_t colour = 0; colour < 3; ++colour) {
      // Halved, the range of doubles cannot overflow.
      const double share =
          highest > lowest ? (pixel[colour % pixel.size()] / 2 - lowest / 2) / (highest / 2 - lowest / 2) : 0.5;
      image.pixels.push_back(isFinite ? static_cast<uint8_t>(std::lround(255 * share)) : colour == 1 ? 0 : 255);
    }
  }
  return image;
}

}  // namespace graft
