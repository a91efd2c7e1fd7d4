#include "core/ops/opset_cost.h"

#include <fmt/format.h>

namespace graft {
namespace {

/// Convolutions and pools have a new version here, which the optimiser of ONNX Runtime 1.24 does not know.
constexpr int firstSlowOpset = 22;

bool slowsDown(Op op, int from, int to) {
  return from < firstSlowOpset && to >= firstSlowOpset && op.isOneOf({"Conv", "MaxPool"});
}

}  // namespace

bool slowsDownAt(const Model& model, NodeId node, int opset) { return slowsDown(model[node].op, model.opset(), opset); }

std::optional<std::string> costOfConversion(const Model& model, int oldOpset) {
  const auto suffers = [&](NodeId id) { return slowsDown(model[id].op, oldOpset, model.opset()); };
  if (model.opset() == oldOpset || std::ranges::none_of(model.nodes(), suffers)) return std::nullopt;
  return fmt::format(
      "from opset {} on, ONNX Runtime 1.24 neither fuses convolutions and pools nor gives them its blocked layout, "
      "which can double their time; stay at opset {} or deploy with version 1.26, and see `apply --measure`",
      firstSlowOpset, firstSlowOpset - 1);
}

}  // namespace graft
