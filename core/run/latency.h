// The time that models take. docs/running.md gives the method.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace graft {

/// What a time was measured with. No figure is shown without it.
struct TimingSetup {
  /// ONNX Runtime's version, and describeFeed().
  std::string runtime, inputs;
  int threads = 1;
  bool guessedSizes = false;
  /// See Deployment.
  bool packsWeights = true;

  /// "ONNX Runtime 1.24.2, 1 thread".
  std::string text() const;
};

/// The seconds of the runs of one model, for each time that it was loaded.
using Samples = std::vector<std::vector<double>>;
double medianOf(const Samples& samples);

/// Two models that took turns.
struct Latency {
  enum class Result : uint8_t { NoDifference, Faster, Slower };

  TimingSetup setup;
  double secondsBefore = 0, secondsAfter = 0;
  /// The median over the turns of the second model's time over the first's.
  double ratio = 1;
  /// The share by which that may be off.
  double noise = 0;

  /// The samples correspond one to one.
  static Latency of(const Samples& before, const Samples& after, TimingSetup setup);
  Result result() const;
  /// "1.6 times as fast", "no difference beyond the noise of 3%".
  std::string change() const;
  /// "5.1 ms → 3.2 ms, 1.6 times as fast (ONNX Runtime 1.24.2, 1 thread)".
  std::string summary() const;
};

/// As the JSON output has it: "no_difference".
std::string_view nameOf(Latency::Result result);

/// A rule that tuning has left out.
struct SlowRule {
  std::string name;
  /// The model's time with it, over that without.
  double ratio = 1;

  /// One sentence for people.
  std::string summary() const;
};

/// "1.25 ms", "40 µs".
std::string durationText(double seconds);

}  // namespace graft
