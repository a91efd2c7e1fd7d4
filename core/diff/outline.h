// A model at one moment as one flat graph, with the differences of mere spelling taken out: a constant belongs to the
// node that reads it, however it is stored, and an operand stands where the newest opset has it.
#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {
struct Form;
}

namespace graft::diff {

using Index = uint32_t;
constexpr Index nobody = UINT32_MAX;

/// Something that a vertex reads.
struct Port {
  /// Which operand it is. The inputs of a commutative operator all have the same role.
  uint32_t role = 0;
  /// The vertex that makes it, and which of its results it is. Nobody for a constant.
  Index from = nobody;
  uint32_t slot = 0;
  /// Nothing where an older opset has the operand as an attribute.
  ValueId value;
  TensorPtr constant;
  /// Of the value, and of the operand where the operator is known.
  std::string_view name, operand;
  /// Leaving it out would mean the same.
  bool isDefault = false;
};

struct Setting {
  const Attribute* attribute;
  bool isDefault = false;
};

struct Result {
  /// Empty for an omitted output.
  std::string_view name;
  Type type;
};

struct Reader {
  Index vertex;
  uint32_t role, slot;
};

/// A node, or an input or output of a graph. A node with bodies has a port for each of their inputs and outputs.
struct Vertex {
  enum class Kind : uint8_t { Node, Input, Output };
  Kind kind = Kind::Node;
  NodeId node;
  GraphId graph;
  Op op;
  const Form* form = nullptr;
  /// As users know it, and a node's own name.
  std::string_view name, nodeName;
  /// By role. An input's default value is its port.
  std::vector<Port> ports;
  /// By name.
  std::vector<Setting> settings;
  std::vector<Result> results;
  std::vector<Reader> readers;
  /// The function that it calls.
  GraphId callee;
};

struct Scope {
  /// As scopeOf() gives it.
  std::string name;
  /// The main graph, or the function, that it is or lies in.
  GraphId root;
  Index owner = nobody;
  std::string_view ownerAttribute;
  std::vector<Index> inputs, outputs;
  std::span<const Attribute> attributeDefaults;
};

/// It refers to the model's names and attributes, which edits leave alone, and must not outlive the model.
struct Outline {
  /// Producers first, and a body before its node.
  std::vector<Vertex> vertices;
  std::unordered_map<GraphId, Scope> scopes;
  std::vector<GraphId> functions;
  /// The constants that nothing reads.
  std::vector<Port> unused;
  std::vector<OpsetImport> opsets;
  int64_t irVersion = 0;
  size_t nodeCount = 0;

  const Vertex& operator[](Index index) const { return vertices[index]; }
  Index size() const { return static_cast<Index>(vertices.size()); }
  const Scope& scopeOf(Index index) const { return scopes.at(vertices[index].graph); }
};

Outline outlineOf(const Model& model);

}  // namespace graft::diff
