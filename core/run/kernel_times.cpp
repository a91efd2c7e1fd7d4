#include "core/run/kernel_times.h"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/error.h"

namespace graft {
namespace {

/// An event is written when it ends, so those of a body come before that of its node.
class EventReader {
 public:
  void add(const nlohmann::json& event) {
    constexpr std::string_view suffix = "_kernel_time";
    std::string name = event.at("name");
    if (name == "model_run") endRun();
    if (!name.ends_with(suffix)) return;
    name.resize(name.size() - suffix.size());
    const auto [entry, isNew] = indices_.try_emplace(name, kernels_.size());
    const size_t index = entry->second;
    if (isNew) {
      kernels_.push_back({name, event.at("args").at("op_name")});
      times_.emplace_back();
      innerCalls_.push_back(0);
    }
    const Event own{index, event.at("ts"), event.at("dur")};
    double time = own.length;
    if (const double gap = ended_.empty() ? -1 : own.start - ended_.back().start - ended_.back().length; gap >= 0)
      gaps_.push_back(gap);
    const bool hasBodies = oneOf(kernels_[index].op, {"If", "Loop", "Scan", "BeamSearch", "GreedySearch", "Sampling"});
    for (; hasBodies && !ended_.empty() && ended_.back().start > own.start; ended_.pop_back()) {
      time -= ended_.back().length;
      if (runs_ == 0) ++innerCalls_[index];
      if (ended_.back().kernel != index) kernels_[ended_.back().kernel].outer = index;
    }
    ended_.push_back(own);
    times_[index].resize(runs_ + 1);
    times_[index][runs_] += std::max(time, 0.0);
    if (runs_ == 0) ++kernels_[index].calls;
  }

  std::vector<KernelTime> finish() && {
    if (runs_ == 0) fail("ONNX Runtime's profile holds no whole run; the model makes too many calls of kernels");
    if (runs_ > 1) gaps_.erase(gaps_.begin(), gaps_.begin() + gapsOfFirstRun_);
    std::ranges::sort(gaps_);
    const double gap = gaps_.empty() ? 0 : gaps_[(gaps_.size() - 1) / 2];
    for (size_t i = 0; i < kernels_.size(); ++i) {
      std::vector<double>& times = times_[i];
      times.resize(runs_);
      if (runs_ > 1) times.erase(times.begin());
      std::ranges::sort(times);
      const auto middle = std::span(times).subspan(times.size() / 3, times.size() - 2 * (times.size() / 3));
      const double usual = std::reduce(middle.begin(), middle.end()) / static_cast<double>(middle.size());
      kernels_[i].seconds = 1e-6 * std::max(usual - gap * innerCalls_[i], 0.0);
    }
    return std::move(kernels_);
  }

 private:
  /// In microseconds.
  struct Event {
    size_t kernel;
    double start, length;
  };

  void endRun() {
    if (++runs_ == 1) gapsOfFirstRun_ = std::ssize(gaps_);
    ended_.clear();
  }

  std::vector<KernelTime> kernels_;
  std::unordered_map<std::string, size_t> indices_;
  /// By kernel and run.
  std::vector<std::vector<double>> times_;
  /// Those that no node around them has claimed.
  std::vector<Event> ended_;
  /// Between two kernels the profiler writes its event, and in a body that is no time of the node around it.
  std::vector<double> gaps_;
  ptrdiff_t gapsOfFirstRun_ = 0;
  /// By kernel: the calls in its bodies.
  std::vector<double> innerCalls_;
  size_t runs_ = 0;
};

}  // namespace

std::vector<KernelTime> readKernelTimes(const Path& profile, const std::stop_token& stop) {
  using Json = nlohmann::json;
  EventReader reader;
  // Each event is dropped once it is read: a Loop makes very many.
  const auto take = [&](int depth, Json::parse_event_t kind, const Json& item) {
    const bool isEvent = depth == 1 && kind == Json::parse_event_t::object_end;
    if (!isEvent) return true;
    throwIfStopped(stop);
    reader.add(item);
    return false;
  };
  try {
    std::ignore = Json::parse(std::ifstream(profile), take);
  } catch (const Json::exception& error) {
    fail("cannot read ONNX Runtime's profile: {}", error.what());
  }
  return std::move(reader).finish();
}

void discountProfiler(std::vector<KernelTime>& kernels, double seconds) {
  double total = 0;
  double calls = 0;
  double shortest = INFINITY;
  for (const KernelTime& kernel : kernels) {
    total += kernel.seconds;
    calls += kernel.calls;
    if (kernel.seconds > 0) shortest = std::min(shortest, kernel.seconds / kernel.calls);
  }
  // Beyond that, the machine was only busier. The shortest kernel keeps something.
  constexpr double mostOfShortest = 0.9;
  constexpr double mostForCall = 3e-6;
  const double overhead =
      total > seconds ? std::min({(total - seconds) / calls, mostOfShortest * shortest, mostForCall}) : 0;
  for (KernelTime& kernel : kernels) kernel.seconds = std::max(kernel.seconds - overhead * kernel.calls, 0.0);
}

}  // namespace graft
