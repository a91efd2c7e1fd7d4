#pragma once

#include <optional>

#include "core/run/latency.h"

namespace graft {

/// Of a model with its external data.
struct FileSizes {
  uint64_t before = 0, after = 0;
};

/// What one step did to a model's size and time.
struct StepCost {
  FileSizes bytes;
  /// Or else why there is none.
  std::optional<Latency> latency;
  std::string failure;
  /// Where it is slower: the rules that do it, as far as that can be told.
  std::vector<std::string> slowRules;

  bool isSlower() const { return latency && latency->result() == Latency::Result::Slower; }
};

/// What was measured of a model before and after its rewrites.
struct Measurements {
  std::optional<FileSizes> bytes;
  std::optional<Latency> latency;
  /// A sentence for each step that is known to make the model slower.
  std::vector<std::string> slowSteps;
  /// Where the rules were tuned.
  std::optional<std::vector<SlowRule>> leftOut;
};

}  // namespace graft
