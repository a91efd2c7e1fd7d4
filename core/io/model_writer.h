#pragma once

#include <map>
#include <optional>

#include "core/graph/added_node.h"
#include "core/graph/model.h"
#include "core/io/wire.h"

namespace graft {

struct ExternalPlace {
  std::string file;
  uint64_t offset = 0;
};

/// The names that a node is written with, and the nodes to write around it.
struct Instrumented {
  std::vector<std::string> inputs, outputs;
  std::vector<AddedNode> before, after;
  /// The added nodes make its outputs, and it is left out.
  bool isReplaced = false;
  /// Its inputs in half precision have been cast to float.
  bool isInFloat = false;
  /// It stays a node even with EncodeOptions::expandsBodies.
  bool usesKernel = false;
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
  /// A declared operator is written as the nodes of its body, where the opset can express them.
  bool expandsBodies = false;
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
  /// For the inputs whose element type inference does not know.
  std::map<ValueId, DataType> elementTypes;
  /// If set, it stands in for the graph's own.
  int opset = 0;
  /// It is for people: its inputs and outputs carry their shapes. A constant among the inputs is only declared.
  bool isExcerpt = false;
};

/// The fragment as a ModelProto, with the constants that it reads and the model's functions.
wire::Writer encodeFragment(const Model& model, const Fragment& fragment, const EncodeOptions& options = {});

}  // namespace graft
