#include "core/match/attempt.h"

#include <array>

#include "core/base/algorithm.h"

namespace graft {

std::string_view nameOf(DifferenceKind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"op", "extra_node", "missing_node", "constant", "not_constant", "attribute", "arity", "binding", "operand",
       "order", "type", "shape", "other_use", "condition", "unproven", "opset"});
  return names[static_cast<size_t>(kind)];
}

std::vector<NodeId> Attempt::nodeIds(const Model& model) const {
  std::vector<NodeId> ids = mapped(nodes, &MatchedNode::node);
  sortUnique(ids);
  model.sortNodes(ids);
  return ids;
}

}  // namespace graft
