#include "core/ops/slices.h"

#include <algorithm>

#include "core/ops/infer.h"

namespace graft {
namespace {

/// Going backwards, ONNX Runtime takes the largest integer for the front, and the specification for the back.
bool isDisputedEnd(Dim end, Dim step) { return !step.isNonNegative() && (end == INT64_MAX || end == INT32_MAX); }

bool isNegative(Dim index) { return index.isKnown() ? index.value() < 0 : (Dim(-1) - index).isNonNegative(); }

/// Exporters write the limits of an integer type for the ends of an axis.
bool isFar(Dim index) { return index.isKnown() && (index.value() >= INT32_MAX || index.value() <= -INT32_MAX); }

/// How many elements lie before `index`, or up to and with it.
Dim countBefore(Dim size, Dim index, bool inclusive) {
  if (isFar(index)) return index.value() > 0 ? size : 0;
  const Dim bound = inclusive ? index + 1 : index;
  if (index.isNonNegative()) return Dim::min(size, bound);
  return isNegative(index) ? size - Dim::min(size, bound * -1) : Dim();
}

Dim forwardSpan(Dim size, Dim start, Dim end) {
  const Dim first = countBefore(size, start, false);
  const Dim last = countBefore(size, end, false);
  if (first == 0) return last;
  const bool areAlike = start.isNonNegative() == end.isNonNegative();
  if (last == size || (areAlike && (end - start).isNonNegative())) return last - first;
  if (start.isNonNegative() && isNegative(end) && !isFar(start) && !isFar(end)) return Dim::max(size + end - start, 0);
  return Dim::max(last - first, 0);
}

Dim backwardSpan(Dim size, Dim start, Dim end) {
  // A start before the front is moved to the first element.
  Dim last = countBefore(size, start, true);
  if (last != size && isNegative(start)) last = Dim::max(last, Dim::min(size, 1));
  const Dim first = countBefore(size, end, true);
  return first == 0 || last == size ? last - first : Dim::max(last - first, 0);
}

}  // namespace

std::pair<int64_t, int64_t> sliceBounds(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (size == 0) return {0, 0};
  const int64_t highest = step > 0 ? size : size - 1;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, highest);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, highest);
  const int64_t span = step > 0 ? end - start : start - end;
  return {start, span <= 0 ? 0 : 1 + std::abs((span - 1) / step)};
}

Dim stepsWithin(Dim distance, Dim step) {
  if (!step.isKnown() || step == 0) return {};
  const int sign = step.value() > 0 ? 1 : -1;
  return (Dim::max(distance * sign, 0) + (step * sign - 1)).floorDividedBy(step * sign);
}

Dim slicedSize(Dim size, Dim start, Dim end, Dim step) {
  if (!step.isKnown() || step == 0 || isDisputedEnd(end, step)) return {};
  if (size.isKnown() && start.isKnown() && end.isKnown())
    return sliceBounds(size.value(), start.value(), end.value(), step.value()).second;
  const bool goesForward = step.value() > 0;
  const Dim span = goesForward ? forwardSpan(size, start, end) : backwardSpan(size, start, end);
  return stepsWithin(asSize(span, SizeKind::Count), goesForward ? step : step * -1);
}

}  // namespace graft
