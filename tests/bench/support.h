// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <vector>

#include "core/base/file.h"
#include "core/base/output_file.h"

namespace graft::bench {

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
/// `graft apply --verify none`, which writes out.onnx into the folder.
ProcessRun applyUnchecked(const Path& model, const TemporaryFolder& folder,
                          const std::vector<std::string>& options = {});

/// A child's peak memory counts that of its parent too. So runGraft() starts this program afresh with this argument
/// first, and main() then passes the others to measureChild().
constexpr std::string_view measureFlag = "--measure-child";
/// `command` is followed by a null pointer, as main()'s arguments are.
int measureChild(char** command);

}  // namespace graft::bench
