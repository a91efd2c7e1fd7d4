// Brings a model to an opset or a target: rewrites the nodes that it lacks, and only those, and then converts.
#pragma once

#include <unordered_map>

#include "core/ops/target.h"
#include "core/rewrite/convert_opset.h"
#include "core/rewrite/driver.h"

namespace graft {

/// Never in a function: the device runs that as one operator, or else its call is unlisted.
bool isUnlisted(const Model& model, const Target& target, NodeId node);

/// Those of the nodes that are unlisted, or cannot be converted to the target's opset.
std::vector<Obstacle> lackedBy(Model& model, const Target& target, const std::vector<NodeId>& nodes);

/// Which of the nodes that a target lacks are to be rewritten.
struct LoweringScope {
  enum class Kind : uint8_t {
    /// All, with the conversion.
    All,
    /// Those that keep the model from the opset, with the conversion.
    Opset,
    /// Those of `op`, or without one all, and no conversion.
    Nodes,
  };
  Kind kind = Kind::All;
  std::optional<Op> op;
};

struct Lowering {
  Rewrites rewrites;
  /// For a node that is left although a rule fits it: "`lower_gelu` would need Erf".
  std::unordered_map<NodeId, std::string> deadEnds;
};

/// Each node is rewritten by the first rule whose result can in turn be lowered, or else left as it is. The model is
/// converted only if no node then stands in the way. `rules` is called if they are needed.
/// Whatever it throws, the model is then as it was.
Lowering lower(Model& model, const Target& target, LoweringScope scope, const std::function<Rules()>& rules,
               const std::stop_token& stop = {});

/// Whether it is a built-in rule that exists only for lowering.
bool isLoweringRule(const Rule& rule);

}  // namespace graft
