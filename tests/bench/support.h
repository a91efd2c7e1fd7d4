// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <vector>

#include "core/base/file.h"
#include "core/base/output_file.h"

namespace graft::bench {

/// The file of a large model such as "llama_10k", in the folder `shared/scale` beside the checkout. Where it is
/// missing, marks the benchmark as skipped and returns an empty path.
Path scaleModel(benchmark::State& state, const std::string& name);

template <class Work>
double secondsFor(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double medianOf(std::vector<double> numbers);

struct ProcessRun {
  double seconds = 0, peakMegabytes = 0;
  std::string output;
};

/// Runs the program `graft`, and throws if it fails.
ProcessRun runGraft(const std::vector<std::string>& arguments);

/// A child's peak memory counts that of its parent too. So runGraft() starts this program afresh with this argument
/// first, and main() then passes the others to measureChild().
constexpr std::string_view measureFlag = "--measure-child";
/// `command` is followed by a null pointer, as main()'s arguments are.
int measureChild(char** command);

}  // namespace graft::bench
