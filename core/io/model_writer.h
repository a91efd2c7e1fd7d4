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

struct EncodeOptions {
  /// Stores a tensor's data elsewhere and says where, or leaves it to the model file.
  std::function<std::optional<ExternalPlace>(const TensorPtr&)> placeData;
  /// Values of the main graph to add to its outputs.
  std::vector<ValueId> extraOutputs;
  /// A runtime refuses two nodes of one name, and needs none.
  bool omitNodeNames = false;
  /// Is shown each node of a graph with its own names, and may change them and add nodes.
  std::function<void(NodeId, Instrumented&)> instrument;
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
