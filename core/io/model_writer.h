#pragma once

#include <optional>

#include "core/graph/model.h"
#include "core/io/wire.h"

namespace graft {

struct ExternalPlace {
  std::string file;
  uint64_t offset = 0;
};

/// A node that is written besides those of the model.
struct AddedNode {
  Op op;
  std::vector<std::string> inputs, outputs;
  std::vector<Attribute> attributes;
};

/// The names that a node is written with, and the nodes to write around it.
struct Instrumented {
  std::vector<std::string> inputs, outputs;
  std::vector<AddedNode> before, after;
};
/// Is shown each node of a graph with its own names, and may change them, add to them, and add nodes.
using Instrument = std::function<void(NodeId, Instrumented&)>;

/// What is written at the end of a graph.
struct GraphAppendix {
  std::vector<AddedNode> nodes;
  std::vector<std::string> outputs;
};

struct EncodeOptions {
  /// Stores a tensor's data elsewhere and says where, or leaves it to the model file.
  std::function<std::optional<ExternalPlace>(const TensorPtr&)> placeData;
  /// Values of the main graph to add to its outputs.
  std::vector<ValueId> extraOutputs;
  /// A runtime refuses two nodes of one name, and needs none.
  bool omitNodeNames = false;
  Instrument instrument;
  std::function<GraphAppendix(GraphId)> appendix;
  /// If set, large constants outside functions become inputs of the main graph, and it is told of each.
  std::function<void(const std::string& input, const TensorPtr&)> feedWeight;
};

/// The model as a ModelProto. Equal models give equal bytes.
wire::Writer encodeModel(const Model& model, const EncodeOptions& options = {});

/// Some nodes of one graph, to be run on their own.
struct Fragment {
  GraphId graph;
  /// Producers first.
  std::vector<NodeId> nodes;
  /// What the nodes read besides constants and each other.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
};

/// The fragment as a ModelProto, with the constants that it reads and the model's functions.
wire::Writer encodeFragment(const Model& model, const Fragment& fragment, const EncodeOptions& options = {});

}  // namespace graft
