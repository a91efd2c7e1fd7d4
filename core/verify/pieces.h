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

/// Gives what running the whole model would, with the `extraOutputs`, `instrument` and `appendix` of `options`. A model
/// can be cut only where all live values are tensors of a known type; where that leaves too large a piece, the runs
/// fail. The nodes of `gaps` are not run.
std::vector<RunResult> runInPieces(const Model& model, const EncodeOptions& options,
                                   std::span<const NamedTensors> feeds, const Checker& checker,
                                   const std::string& activity = {}, const Gaps& gaps = {});

/// The nodes of the main graph that these values are computed with, producers first and without Constant.
std::vector<NodeId> nodesNeededFor(const Model& model, const std::vector<ValueId>& values);

/// One run that hands over more values than would fit in memory together. It computes only what they need, a few tens
/// of megabytes at a time, so they should be taken in about the model's order.
class PiecewiseRun {
 public:
  /// `wanted` are values of the main graph. The model and the checker must outlive it.
  PiecewiseRun(const Model& model, const std::vector<ValueId>& wanted, const NamedTensors& feed, const Checker& checker,
               std::string activity);
  PiecewiseRun(const PiecewiseRun&) = delete;
  PiecewiseRun& operator=(const PiecewiseRun&) = delete;
  ~PiecewiseRun();

  /// Each can be taken once. It is one tensor, or the parts of a sequence. Throws an Error that names the node where
  /// the model fails.
  NamedTensors take(ValueId value);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace graft
