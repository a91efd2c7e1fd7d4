#include "core/ops/target.h"

#include "core/base/error.h"
#include "core/ops/spelling.h"

namespace graft {

bool Target::lists(Op op) const {
  if (!operators || op.is("Constant")) return true;
  if (op.isOneOf({"Resize", "Upsample"})) op = Op(opset < 10 ? "Upsample" : "Resize");
  if (op.is("Scatter") && opset >= 11) op = Op("ScatterElements");
  // A type may have a dot too, as in an exporter's "Linear.1", so a file cannot say where the domain ends.
  return std::ranges::find(*operators, op.name(), &Op::name) != operators->end();
}

std::string missingIn(const Target& target, const Call& call) {
  if (!target.lists(call.op)) return call.op.name();
  if (!call.form || !call.op.domain().empty() || call.form == formOf(call.op, target.opset)) return {};
  // A later opset can say nearly all that an earlier one can, though perhaps in several nodes.
  if (call.opset < target.opset) return {};
  std::string missing;
  if (failureOf([&] { missing = respell(inNewestForm(call), target.opset).missing; })) missing = call.op.name();
  return missing.empty() ? missing : fmt::format("{} at its opset {}", missing, target.opset);
}

std::string newlyMissingIn(const Target& target, const Call& call, const Model& model,
                           std::span<const NodeId> removed) {
  std::string missing = missingIn(target, call);
  const auto wasMissing = [&](NodeId id) {
    return model[id].op == call.op && !missingIn(target, Call(model, id)).empty();
  };
  if (!missing.empty() && std::ranges::any_of(removed, wasMissing)) missing.clear();
  return missing;
}

}  // namespace graft
