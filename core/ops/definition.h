// What an operator means that a rule file declares. Its body is evaluated anew for each call, like a rewrite, so it may
// ask for the types, shapes and attributes of that call.
#pragma once

#include "core/graph/added_node.h"
#include "core/ops/call.h"

namespace graft {

/// Like a schema, it lives as long as the process. Equal declarations share one.
struct OperatorDefinition {
  Schema schema;
  /// The declaration as it is written, and the name of its file.
  std::string text, file;
  /// Equal for declarations that differ only in their documentation, their layout and the names inside them.
  size_t meaning = 0;
  /// All that its body names, with declared operators replaced by theirs.
  std::vector<Op> ops;
};

/// Where a body is to stand.
struct BodyPlace {
  int opset = 0;
  /// The names of the call's values. An omitted one is empty.
  std::vector<std::string> inputs, outputs;
  /// All other names start with it.
  std::string prefix;
  /// Inputs in half precision arrive as floats.
  bool inFloat = false;
};

/// The facts of all outputs of a declared operator; empty ones where too little is known of the inputs. Throws where
/// those do not suit the body.
std::vector<Facts> inferBody(const Call& call);

/// Nodes that compute what the call does, none of them of a declared operator. Throws where there are none at that
/// opset. An attribute of the call that has both a content and a reference is referred to wherever the body only passes
/// it on.
std::vector<AddedNode> expandBody(const Call& call, const BodyPlace& place);

/// The same for a node, under names of no use.
std::vector<AddedNode> expandBody(const Model& model, NodeId node, int opset, bool inFloat = false);

/// The first opset from the node's own on at which its body can be written. Throws where there is none.
int opsetOfBody(const Model& model, NodeId node);

/// Whether the node runs as its body: its operator is declared, and the model has no function of that name.
bool hasDeclaredBody(const Model& model, const Node& node);

/// Gives these nodes the definitions that their operators have among `declared`, or else none, and infers the model
/// anew. It must have no edit in effect. A call of one of its own functions stays that. Returns whether anything
/// changed.
bool declareOperators(Model& model, std::span<const NodeId> nodes, std::span<const Op> declared);
/// `op` with the definition that it has among them, or with none.
Op declaredAmong(std::span<const Op> declared, Op op);

/// The operators of its body if it is declared, and else itself.
std::span<const Op> operatorsWithin(const Op& op);

/// Evaluating a body takes the rule language and a Plan, which rest on inference in their turn.
struct BodyEvaluator {
  std::vector<Facts> (*infer)(const Call&);
  std::vector<AddedNode> (*expand)(const Call&, const BodyPlace&);
};
void evaluateBodiesWith(const BodyEvaluator& evaluator) noexcept;

}  // namespace graft
