// A look inside a constant. Only what is asked for is read.
#pragma once

#include <stop_token>

#include "core/graph/tensor.h"

namespace graft {

struct WeightStatistics {
  uint64_t zeros = 0, notFinite = 0;
  /// Of the finite elements.
  double lowest = 0, highest = 0, mean = 0, deviation = 0;
  /// Equal steps from the lowest to the highest. Empty where no element is finite.
  std::vector<uint64_t> histogram;
};

/// Whether its elements can be read as numbers: all types but strings and complex numbers.
bool hasNumbers(const Tensor& tensor);

/// Streams the data twice, in bounded memory. Needs hasNumbers().
WeightStatistics statisticsOf(const Tensor& tensor, const std::stop_token& stop = {});

/// The same numbers in float, where NumPy lacks their type: bfloat16, and the narrow ones. Else `tensor` itself.
TensorPtr widened(const TensorPtr& tensor);

/// One element, by its position in row-major order, as printable text.
std::string elementText(const Tensor& tensor, int64_t index);

}  // namespace graft
