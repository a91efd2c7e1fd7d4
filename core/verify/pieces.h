// The time that ONNX Runtime takes to load a graph grows much faster than the graph. So a huge model is cut into
// stretches of its nodes, which run one after the other, each fed with what the earlier ones computed.
#pragma once

#include "core/io/model_writer.h"
#include "core/verify/gaps.h"
#include "core/verify/verification.h"

namespace graft {

/// A model with more nodes is run in pieces if it can be cut.
constexpr size_t largestQuickRun = 3'000;
/// The most nodes that are run as one graph.
constexpr size_t largestModelRun = 20'000;

/// Gives what running the whole model would, with the `extraOutputs` and `instrument` of `options`. A model can be cut
/// only where all live values are tensors of a known type; where that leaves too large a piece, the runs fail.
/// The nodes of `gaps` are not run.
std::vector<RunResult> runInPieces(const Model& model, const EncodeOptions& options,
                                   std::span<const NamedTensors> feeds, const Checker& checker,
                                   const std::string& activity = {}, const Gaps& gaps = {});

}  // namespace graft
