#include "core/layout/cluster.h"

#include <algorithm>

namespace graft {

Rect clusterOf(std::span<Rect> rects) {
  constexpr float widestGap = 12 * rankGap;
  if (rects.empty()) return {};
  const float anchor = rects.back().top;
  std::ranges::sort(rects, {}, &Rect::top);
  Rect cluster;
  for (const Rect& rect : rects) {
    const bool isApart = !cluster.isEmpty() && rect.top - cluster.bottom > widestGap;
    if (isApart && rect.top > anchor) break;
    cluster = isApart ? rect : cluster.united(rect);
  }
  return cluster;
}

}  // namespace graft
