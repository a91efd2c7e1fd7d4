// Seeded inputs for numeric checks. The same model and settings give the same inputs on every machine.
#pragma once

#include "core/graph/model.h"
#include "core/verify/verification.h"

namespace graft {

/// Numbers that do not depend on the standard library's distributions, which differ between its makers.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  /// From 0 up to, but not including, 1.
  double uniform();
  double normal();
  /// Both ends included.
  int64_t between(int64_t low, int64_t high);

 private:
  uint64_t state_;
};

/// Throws where the settings name an input that the model lacks, or give data that does not fit.
void checkSettings(const Model& model, const CheckSettings& settings);

/// Valid sizes are a guess, so there are several rounds of feeds, to be tried until the model runs.
constexpr int feedRounds = 5;

/// Feeds for the main graph. Throws where an input's type or rank is unknown.
std::vector<NamedTensors> modelFeeds(const Model& model, const CheckSettings& settings, int round);

/// Feeds for inner values, with the numbers in `landmarks` and those around them among the floats.
std::vector<NamedTensors> siteFeeds(const Model& model, const std::vector<ValueId>& values,
                                    const std::vector<double>& landmarks, const CheckSettings& settings, int round);

/// "x: float 2×3, mask: int64 2×7".
std::string describeFeed(const NamedTensors& feed);

}  // namespace graft
