// A model with nodes that cannot be run is run around them. In the original, the results of such a gap are made up. In
// a model that is held against it, they are what the original had. What goes into a gap is compared like an output.
#pragma once

#include <map>
#include <unordered_set>

#include "core/eval/runtime.h"
#include "core/graph/model.h"

namespace graft {

struct Gaps {
  /// Of the main graph.
  std::unordered_set<NodeId> nodes;
  /// Their results are made up. Otherwise they are in the feed.
  bool areMadeUp = false;
  /// The names that values had in the original, besides their own.
  std::multimap<ValueId, std::string> formerNames;

  bool makes(const Value& value) const { return nodes.contains(value.producer); }
};

/// Where a model that is run around gaps meets the original.
struct Borders {
  /// A constant with more elements is not compared.
  static constexpr int64_t largestConstant = 1 << 20;

  /// With the nodes that read a result which the original does not have.
  Gaps gaps;
  /// The original's values that stand for the gaps' results.
  std::vector<std::string> fed;
  /// Values that go into the gaps, each with the original's that it must equal.
  std::vector<std::pair<ValueId, std::string>> compared;

  /// `originalHas` is asked about the names of values.
  Borders(const Model& model, Gaps given, const std::function<bool(const std::string&)>& originalHas);
};

/// The values of the main graph that a run is fed or computes, by name.
std::unordered_map<std::string, ValueId> valuesOfARun(const Model& model);

/// Stands in for a run of `node` on `inputs`, where the model was given `feed`. What the file does not say of a
/// result's type and shape is taken from the node's first input. The same feed gives the same numbers.
RunResult madeUpResults(const Model& model, NodeId node, const NamedTensors& inputs, const NamedTensors& feed);

}  // namespace graft
