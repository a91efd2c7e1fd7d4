// One graph as it is drawn: plain boxes and links that outlive the model's state.
#pragma once

#include "core/graph/model.h"

namespace graft {

/// The family of an operator, for its colour.
enum class Family : uint8_t { Other, Layer, Activation, Normalisation, Pooling, Shape, Quantisation, Control };

/// What a box shows, in printable text. Pictures of one model share the faces that have not changed.
struct Face {
  /// Constants are in the detail of the node that reads them.
  std::string title, detail;
  /// Of what it makes.
  std::string shape;
  /// The names of a node's output and of the node, on two lines.
  std::string names;
  Family family = Family::Other;
  /// The graph to enter from here: a body, or a function.
  GraphId inner;
  bool madeByRule = false;
  /// Shape arithmetic, which is drawn small.
  bool isMinor = false;
  /// Something is wrong here that keeps the model from running. The detail says what.
  bool isFaulty = false;
  /// In pixels.
  int width = 0, height = 0;
};
using FacePtr = std::shared_ptr<const Face>;

using ModuleId = Id<struct ModuleTag>;

struct Box {
  /// A Stub stands for a value that comes from too far away for a line, a Group for a closed module, and a Match for
  /// the nodes of one match.
  enum class Kind : uint8_t { Node, Input, Output, Stub, Group, Match };
  Kind kind = Kind::Node;
  /// For an Input, an Output or a Stub: the node that makes the value, if there is one. For a Group or a Match: its
  /// last node.
  NodeId node;
  /// A node's first output. A rewrite keeps it, so it tells which boxes of two pictures correspond.
  ValueId value;
  FacePtr face;
  /// The module that a node lies in, or that a Group is.
  ModuleId module;

  bool standsForNodes() const { return kind == Kind::Node || kind == Kind::Group || kind == Kind::Match; }
};

struct Link {
  /// Indices of boxes; `from` is the lower one.
  uint32_t from = 0, to = 0;
  ValueId value;
};

/// A part of the program that a model was exported from, such as `layers.3`.
struct Module {
  /// Printable, and without the names of the modules around it.
  std::string name;
  /// It has a lower id.
  ModuleId parent;
  /// In this graph, those of inner modules included. May be 0.
  uint32_t nodes = 0;
  /// How many of its siblings have the same operators, itself included; and the first of them.
  uint32_t alike = 1;
  ModuleId firstAlike;
};

/// `module`, and those around it.
std::vector<ModuleId> outwardsFrom(const std::vector<Module>& modules, ModuleId module);
/// "encoder › layer.0".
std::string pathOf(const std::vector<Module>& modules, ModuleId module);

struct Picture {
  GraphId graph;
  /// Producers first.
  std::vector<Box> boxes;
  /// By `to`.
  std::vector<Link> links;

  struct Hidden {
    NodeId node;
    uint32_t box = 0;
    ModuleId module;
  };
  /// The nodes inside each Group and Match.
  std::vector<Hidden> hidden;
  /// By id.
  std::vector<Module> modules;
};

Picture pictureOf(const Model& model, GraphId graph);
/// Only these nodes, which stand in one graph, with what they read and hand on as inputs and outputs.
Picture pictureOf(const Model& model, const std::vector<NodeId>& nodes);

}  // namespace graft
