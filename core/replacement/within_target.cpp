#include "core/replacement/within_target.h"

#include "core/graph/transaction.h"
#include "core/ops/target.h"

namespace graft {

std::optional<Objection> checkTarget(const Plan& plan, const Substitution& result, std::span<const NodeId> removed) {
  const Model& model = plan.context().model;
  if (!model.target) return std::nullopt;
  std::string missing;
  const auto check = [&](const Call& call) {
    if (missing.empty()) missing = newlyMissingIn(*model.target, call, model, removed);
  };
  for (const int index : plan.nodesFor({result.value})) {
    if (!plan.node(index).computed) check(plan.node(index).call);
  }
  if (const ValueId source = plan.value(result.value).existing; source && needsIdentity(model, result.replaced, source))
    check({Op("Identity"), model.target->opset, {}, {}, 1});
  if (missing.empty()) return std::nullopt;
  return Objection{Objection::Kind::Condition, "an operator of the target", missing, "the target lacks " + missing};
}

}  // namespace graft
