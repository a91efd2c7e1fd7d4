// How the window of a Conv or a pool meets the end of each axis, which is where opsets and runtimes differ.
#pragma once

#include "core/ops/call.h"

namespace graft {

struct WindowAxis {
  Dim size;
  /// The kernel's size with its dilation.
  int64_t reach = 1;
  int64_t stride = 1;
  /// The padding.
  int64_t front = 0, back = 0;

  /// How far the window can move. It is negative where the window does not fit.
  Dim travel() const { return size + front + back - reach; }
  /// With `ceil_mode`, whether the last window may reach past the padding.
  bool mayOverhang() const;
  /// With `ceil_mode`, whether the last window may start past the input.
  bool mayStartInPadding() const;
};

/// One for each spatial axis. Nothing where an operand is not known, or is invalid. Needs slidesWindow().
std::optional<std::vector<WindowAxis>> windowAxes(const Call& call);

}  // namespace graft
