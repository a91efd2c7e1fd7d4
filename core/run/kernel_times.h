#pragma once

#include <stop_token>
#include <vector>

#include "core/base/file.h"

namespace graft {

/// A node of the graph that ONNX Runtime ran.
struct KernelTime {
  /// The runtime makes one up for a node that has none.
  std::string name, op;
  /// The kernel in whose body it ran, as an index.
  std::optional<size_t> outer;
  /// In one run of the model, without the time of its bodies.
  double seconds = 0;
  /// How often that runs it.
  double calls = 0;
};

/// Reads one of ONNX Runtime's profiles. The kernels are in the order in which they first ended. The first run counts
/// only if it is alone, and each kernel's slowest and fastest others do not.
std::vector<KernelTime> readKernelTimes(const Path& profile, const std::stop_token& stop = {});

/// Takes from each call what the profiler has added to it, given the `seconds` of a run without the profiler.
void discountProfiler(std::vector<KernelTime>& kernels, double seconds);

}  // namespace graft
