// One graph as it is drawn: plain boxes and links that outlive the model's state.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// The family of an operator, for its colour.
enum class Family : uint8_t { Other, Layer, Activation, Normalisation, Pooling, Shape, Quantisation, Control };

struct Box {
  /// A Stub stands for a value that comes from too far away for a line.
  enum class Kind : uint8_t { Node, Input, Output, Stub };
  Kind kind = Kind::Node;
  /// For an Output or a Stub: the node that makes the value, if there is one.
  NodeId node;
  /// A node's first output. A rewrite keeps it, so it tells which boxes of two pictures correspond.
  ValueId value;
  /// Printable text. Constants are in the detail of the node that reads them.
  std::string title, detail;
  Family family = Family::Other;
  /// The graph to enter from here: a body, or a function.
  GraphId inner;
  bool madeByRule = false;
  /// In pixels.
  int width = 0, height = 0;
  /// The names of a node and of its output, for searching.
  std::string names;
};

struct Link {
  /// Indices of boxes; `from` is the lower one.
  uint32_t from = 0, to = 0;
  ValueId value;
  /// Its shape, on one link of each value.
  std::string label;
};

struct Picture {
  GraphId graph;
  /// Producers first.
  std::vector<Box> boxes;
  /// By `to`.
  std::vector<Link> links;
};

Picture pictureOf(const Model& model, GraphId graph);

}  // namespace graft
