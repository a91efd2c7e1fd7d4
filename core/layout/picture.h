// One graph as it is drawn: plain boxes, links and frames that outlive the model's state.
#pragma once

#include "core/graph/model.h"
#include "core/layout/dag.h"

namespace graft {

/// The family of an operator or a module, for its colour.
enum class Family : uint8_t {
  Other,
  Layer,
  Activation,
  Normalisation,
  Pooling,
  Shape,
  Quantisation,
  Control,
  Attention
};

/// What a box shows, in printable text. Pictures of one model share the faces that have not changed.
struct Face {
  /// Constants are in the detail of the node that reads them. It may have several lines.
  std::string title, detail;
  /// Of what it makes.
  std::string shape;
  /// The names of a node's output and of the node, on two lines.
  std::string names;
  /// After the title: an operator's domain, the module that a node is, or what a module does.
  std::string caption;
  /// At the end of the detail's last line.
  std::string aside;
  /// The results of the shape arithmetic that is folded into the node.
  std::string chip;
  Family family = Family::Other;
  /// The graph to enter from here: a body, or a function.
  GraphId inner;
  /// For a stack: how many modules it has.
  uint32_t repeats = 0;
  bool madeByRule = false;
  /// Shape arithmetic. It takes one low line.
  bool isMinor = false;
  /// The closed rest of an open stack, or an input or output beside a group. It takes one low line too.
  bool isSlim = false;
  /// The chip's nodes are drawn.
  bool isUnfolded = false;
  /// Something is wrong here that keeps the model from running. The detail says what.
  bool isFaulty = false;
  /// In pixels.
  float width = 0, height = 0, shapeWidth = 0;
};
using FacePtr = std::shared_ptr<const Face>;

using ModuleId = Id<struct ModuleTag>;

struct Box {
  /// A Stub stands for a value that comes from too far away for a line, a Group for closed modules, and a Match for
  /// the nodes of one match.
  enum class Kind : uint8_t { Node, Input, Output, Stub, Group, Match };
  Kind kind = Kind::Node;
  /// For an Input, an Output or a Stub: the node that makes the value, if there is one. For a Group or a Match: its
  /// last node.
  NodeId node;
  /// A node's first output. A rewrite keeps it, so it tells which boxes of two pictures correspond.
  ValueId value;
  FacePtr face;
  /// The module that a node lies in, or that a Group is; of several, the first.
  ModuleId module;
  /// The innermost frame around it.
  uint32_t frame = noIndex;
  /// The main path is the one with the largest sum of these.
  float importance = 1;

  bool standsForNodes() const { return kind == Kind::Node || kind == Kind::Group || kind == Kind::Match; }
};

struct Link {
  /// Indices of boxes; `from` is the lower one.
  uint32_t from = 0, to = 0;
  ValueId value;
};

/// A part of a graph, such as `layers.3`.
struct Module {
  /// Named by the exporter; found from the graph's structure; or a row of modules with the same operators.
  enum class Kind : uint8_t { Named, Found, Stack };

  /// Printable, and without the names of the modules around it.
  std::string name;
  /// It has a lower id.
  ModuleId parent;
  Kind kind = Kind::Named;
  /// What its operators suggest that it does: "attention". May be empty.
  std::string role;
  Family family = Family::Other;
  /// The modules inside it have the ids after its own, up to this one.
  uint32_t end = 0;

  // The members below count what is in this picture's graph now, inner modules included. Each may be 0.
  uint32_t nodes = 0;
  /// Those that are not folded into a chip.
  uint32_t mainNodes = 0;
  /// The modules directly inside it.
  uint32_t parts = 0;
};

/// `module`, and those around it.
std::vector<ModuleId> outwardsFrom(const std::vector<Module>& modules, ModuleId module);
/// Those directly inside it that have nodes.
std::vector<ModuleId> partsOf(const std::vector<Module>& modules, ModuleId module);
/// "encoder › layer.0".
std::string pathOf(const std::vector<Module>& modules, ModuleId module);
/// Whether it is drawn as a box or a frame. One of a single node is only that node's caption.
bool isGroup(const std::vector<Module>& modules, ModuleId module);

struct Picture {
  GraphId graph;
  /// Producers first.
  std::vector<Box> boxes;
  /// By `to`.
  std::vector<Link> links;

  /// An open module. No path leaves a frame and enters it again.
  struct Frame {
    ModuleId module;
    /// It has a lower index.
    uint32_t parent = noIndex;
    FacePtr face;
  };
  std::vector<Frame> frames;

  struct Hidden {
    NodeId node;
    uint32_t box = 0;
    ModuleId module;
  };
  /// The nodes inside each Group and Match, and in the chip of each Node.
  std::vector<Hidden> hidden;
  /// By id.
  std::vector<Module> modules;
};

/// Every node as a box of its own, and no frames.
Picture pictureOf(const Model& model, GraphId graph);
/// The same for only these nodes, which stand in one graph, with what they read and hand on as inputs and outputs.
Picture pictureOf(const Model& model, const std::vector<NodeId>& nodes);

}  // namespace graft
