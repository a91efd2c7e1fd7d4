// The large models and rule files of the benchmarks. All are generated, and the same on every platform.
#pragma once

#include "core/base/file.h"

namespace graft::bench {

/// The file of "llama_10k", "llama_100k", "unlike_30k", "experts", "lstm" or "functions". It is kept in the build's
/// folder `bench-models`, and written again once this program is newer.
Path modelNamed(const std::string& name);

/// The text of rules that each fuse a short random chain of common operators into a custom one.
std::string userRules(int count);

}  // namespace graft::bench
