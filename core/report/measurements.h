#pragma once

#include <optional>

#include "core/run/latency.h"

namespace graft {

/// Of a model with its external data.
struct FileSizes {
  uint64_t before = 0, after = 0;
};

/// What was measured of a model before and after its rewrites.
struct Measurements {
  std::optional<FileSizes> bytes;
  std::optional<Latency> latency;
  /// Where the rules were tuned.
  std::optional<std::vector<SlowRule>> leftOut;
};

}  // namespace graft
