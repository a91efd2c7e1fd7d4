#pragma once

#include <unordered_set>

#include "core/io/model_writer.h"
#include "core/verify/site_feeds.h"

namespace graft {

/// One side of a rewrite, cut out of the model so that it runs on its own.
struct SiteFragment {
  Fragment fragment;
  /// For each replaced value: its name, and its tensor if it is a constant.
  NamedTensors results;
  std::vector<TensorPtr> constants;

  /// Null where the run did not give it.
  TensorPtr result(size_t index, const RunResult& run, const NamedTensors& feed) const;
};

/// Adds the nodes that compute the region's inputs from sizes.
/// A small value that follows from sizes can be nothing else, though inference may not follow it. And ONNX Runtime's
/// own kernels trust their positions and lengths, and read out of bounds on made-up ones.
void includeCounting(const Model& model, std::unordered_set<NodeId>& region);

/// The nodes of `region` that compute `results`, in the model as it is now. It may add to the region.
SiteFragment cutOut(const Model& model, std::unordered_set<NodeId>& region, const std::vector<ValueId>& results);

void addTraits(SiteTraits& traits, const Model& model, const SiteFragment& side);

}  // namespace graft
