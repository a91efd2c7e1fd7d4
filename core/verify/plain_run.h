#pragma once

#include "core/io/model_writer.h"
#include "core/verify/gaps.h"
#include "core/verify/verification.h"

namespace graft {

/// Runs the whole model on each feed, in pieces if it is huge or has gaps, and keeps the results.
std::vector<RunResult> runPlainly(const Model& model, std::span<const NamedTensors> feeds, const Checker& checker,
                                  const std::string& activity, EncodeOptions options = {}, const Gaps& gaps = {});

}  // namespace graft
