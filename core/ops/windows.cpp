#include "core/ops/windows.h"

namespace graft {

bool WindowAxis::mayOverhang() const { return travel().exactlyDividedBy(stride).isUnknown(); }

bool WindowAxis::mayStartInPadding() const {
  const Dim lastStart = size.isKnown() ? (travel() + stride - 1).dividedBy(stride) * stride : travel() + stride - 1;
  return !(size + front - lastStart - 1).isNonNegative();
}

std::optional<std::vector<WindowAxis>> windowAxes(const Call& call) {
  const auto kernel = call.integers("kernel_shape");
  const auto strides = call.integers("strides");
  const auto dilations = call.integers("dilations");
  const auto pads = call.integers("pads");
  if (!kernel || !strides || !dilations || !pads) return std::nullopt;
  const size_t rank = kernel->size();
  if (strides->size() != rank || dilations->size() != rank || pads->size() != 2 * rank) return std::nullopt;
  const std::optional<Shape>& shape = call.type(0).shape;
  std::vector<WindowAxis> axes;
  for (size_t i = 0; i < rank; ++i) {
    const Dim reach = (Dim((*kernel)[i]) - 1) * (*dilations)[i] + 1;
    if (!reach.isKnown() || (*strides)[i] < 1) return std::nullopt;
    // Any symbol will do for a size that is not known.
    static const Dim anySize = Dim::fresh();
    const Dim size = shape && shape->size() == rank + 2 ? (*shape)[i + 2] : Dim();
    axes.push_back({size.isUnknown() ? anySize : size, reach.value(), (*strides)[i], (*pads)[i], (*pads)[i + rank]});
  }
  return axes;
}

}  // namespace graft
