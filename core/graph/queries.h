// Questions about a model that need more than one look-up.
#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// A node's first output that is not omitted.
inline ValueId firstOutput(const Node& node) {
  for (const ValueId output : node.outputs) {
    if (output) return output;
  }
  return {};
}

/// What identifies a node to users: the name of its first output.
const std::string& labelOf(const Model& model, NodeId node);

/// Where a graph lies: "" for the main graph, "out/then_branch" for a body of the node `out`, "domain.name" for a
/// function.
std::string scopeOf(const Model& model, GraphId graph);

/// The graph in an attribute such as "then_branch", if there is one.
GraphId branchNamed(const Node& node, std::string_view attribute);

/// As Node::bodies(), but in a model of one graph it leaves the node's attributes unread.
inline std::vector<GraphId> bodiesOf(const Model& model, NodeId node) {
  return model.graphCapacity() == 1 ? std::vector<GraphId>() : model[node].bodies();
}

/// The values of enclosing graphs that the bodies of `node` read.
std::vector<ValueId> capturedBy(const Model& model, NodeId node);

/// The inputs of `node` that are not omitted, and what its bodies capture.
std::vector<ValueId> readBy(const Model& model, NodeId node);

/// The live nodes in the bodies of `node`, at any depth.
std::vector<NodeId> nodesInside(const Model& model, NodeId node);

/// The nodes that read `value`, each once, in the model's order.
std::vector<NodeId> usersOf(const Model& model, ValueId value);

/// One value, or two constants of equal type, shape and bits.
bool sameValue(const Model& model, ValueId a, ValueId b);

/// Whether computing `value` needs any of `sources`, which stand in the same graph.
bool dependsOn(const Model& model, ValueId value, std::span<const ValueId> sources);

/// The node that makes the value of this name, or else has the name, or else first reads that value. The name may
/// start with its scope and `/` or `:`. Throws where there is none, or one in each of several scopes.
NodeId findNode(const Model& model, const std::string& name, const std::string& scope = {});

/// Throws the model's first fault, if it has one.
void requireWhole(const Model& model);

/// The bytes of all initializers and Constant nodes.
uint64_t weightBytes(const Model& model);

}  // namespace graft
