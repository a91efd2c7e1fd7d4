// Where a model's time goes.
#pragma once

#include "core/graph/model.h"
#include "core/run/latency.h"
#include "core/verify/verification.h"

namespace graft {

struct NodeProfile {
  /// A function's nodes count once for each call, under the names that `inline_functions` gives them.
  std::string name, scope;
  Op op;
  /// In the model as it was given: the node, or the call that it stems from; and then the nodes around that.
  std::vector<NodeId> owners;
  /// Of the time of all kernels. A fused kernel's counts for its main node, and a body's for the nodes in it.
  double share = 0;
  /// See flopsOf(). In a body, it is that of all its turns.
  std::optional<double> flops;
  std::optional<uint64_t> outputBytes;
  /// Of the constants that it reads.
  uint64_t weightBytes = 0;
  /// The operators of the kernels that count for it. None if it is fused into another, was computed at loading, or
  /// never ran.
  std::vector<std::string> kernels;
  /// The main node of its kernel, if that is another.
  std::string fusedInto;
};

/// All kernels of one operator.
struct KernelProfile {
  std::string op;
  size_t count = 0;
  double share = 0;
};

struct Profile {
  /// Of one run, without the profiler.
  double seconds = 0;
  /// Both have the largest share first.
  std::vector<NodeProfile> nodes;
  std::vector<KernelProfile> kernels;
  /// The share of the kernels that lead to no node.
  double untraced = 0;
};

struct Profiles {
  TimingSetup setup;
  std::vector<Profile> models;
  /// Where there are two.
  std::optional<Latency> latency;
};

/// Of one model or two. Throws an Error where one cannot be run.
Profiles profileModels(const std::vector<const Model*>& models, const Checker& checker);

}  // namespace graft
