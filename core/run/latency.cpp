#include "core/run/latency.h"

#include <array>
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::vector<double> sorted(const Samples& samples) {
  std::vector<double> all;
  for (const std::vector<double>& some : samples) append(all, some);
  std::ranges::sort(all);
  return all;
}

/// How far the median may be off, with a confidence of about 95%, whatever the distribution.
double uncertaintyOf(const Samples& samples) {
  const std::vector<double> all = sorted(samples);
  const auto count = static_cast<double>(all.size());
  const auto outside = static_cast<size_t>(std::max(count / 2 - std::sqrt(count), 0.0));
  const double median = medianOf(samples);
  double reach = std::max(median - all[outside], all[all.size() - 1 - outside] - median);
  // Where a model comes to lie in memory moves all the runs of one load alike.
  for (const std::vector<double>& load : samples) reach = std::max(reach, std::abs(medianOf({load}) - median));
  return reach;
}

}  // namespace

std::string TimingSetup::text() const {
  return fmt::format("ONNX Runtime {}, {}{}", runtime, counted(threads, "thread"),
                     packsWeights ? "" : ", weights not prepacked");
}

double medianOf(const Samples& samples) {
  const std::vector<double> all = sorted(samples);
  return (all.at((all.size() - 1) / 2) + all[all.size() / 2]) / 2;
}

Latency Latency::of(const Samples& before, const Samples& after, TimingSetup setup) {
  // Two loads of one model differ by so much, however steady each is.
  constexpr double leastShare = 0.03;
  constexpr double leastSeconds = 1e-6;
  Samples logarithms = after;
  for (size_t load = 0; load < after.size(); ++load) {
    for (size_t i = 0; i < after[load].size(); ++i) logarithms[load][i] = std::log(after[load][i] / before[load][i]);
  }
  return {.setup = std::move(setup),
          .secondsBefore = medianOf(before),
          .secondsAfter = medianOf(after),
          .ratio = std::exp(medianOf(logarithms)),
          .noise = std::max({std::expm1(uncertaintyOf(logarithms)), leastShare, leastSeconds / medianOf(before)})};
}

Latency::Result Latency::result() const {
  if (std::max(ratio, 1 / ratio) <= 1 + noise) return Result::NoDifference;
  return ratio < 1 ? Result::Faster : Result::Slower;
}

std::string Latency::change() const {
  if (result() == Result::NoDifference) return fmt::format("no difference beyond the noise of {:.0f}%", noise * 100);
  return fmt::format("{:.2f} times as {}", std::max(ratio, 1 / ratio), ratio < 1 ? "fast" : "slow");
}

std::string Latency::summary() const {
  return fmt::format("{} → {}, {} ({})", durationText(secondsBefore), durationText(secondsAfter), change(),
                     setup.text());
}

std::string_view nameOf(Latency::Result result) {
  static constexpr auto names = std::to_array<std::string_view>({"no_difference", "faster", "slower"});
  return names[static_cast<size_t>(result)];
}

std::string SlowRule::summary() const {
  return fmt::format("`{}` was left out: it made the model {:.2f} times as slow", name, ratio);
}

std::string durationText(double seconds) {
  const auto [factor, unit] = seconds >= 1      ? std::pair(1.0, "s")
                              : seconds >= 1e-3 ? std::pair(1e3, "ms")
                                                : std::pair(1e6, "µs");
  const double number = seconds * factor;
  return fmt::format("{:.{}f} {}", number, number >= 100 ? 0 : number >= 10 || seconds < 1e-3 ? 1 : 2, unit);
}

}  // namespace graft
