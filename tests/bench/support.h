// What the benchmarks share.
#pragma once

#include <benchmark/benchmark.h>

#include "core/base/file.h"

namespace graft::bench {

/// The file of a large model such as "llama_10k", in the folder `shared/scale` beside the checkout. Where it is
/// missing, marks the benchmark as skipped and returns an empty path.
Path scaleModel(benchmark::State& state, const std::string& name);

}  // namespace graft::bench
