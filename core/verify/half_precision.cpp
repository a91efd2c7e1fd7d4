#include "core/verify/half_precision.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.h"
#include "core/ops/definition.h"

namespace graft {
namespace {

void widenOutput(const std::string& result, const std::string& own, DataType type, NodeBuilder& nodes) {
  if (type != DataType::Float16) {
    nodes.cast(own, DataType::Float, result);
    return;
  }
  // There and back is exact, but for the numbers from 2^16 on, which are past the end of float16 and become infinite.
  const std::string large = nodes.add("Mul", {nodes.cast(own, DataType::Float), nodes.number(0x1p112)});
  nodes.add("Mul", {large, nodes.number(0x1p-112)}, {}, result);
}

}  // namespace

bool isHalf(DataType type) { return type == DataType::Float16 || type == DataType::BFloat16; }

bool runsInFloat(const Model& model, NodeId node) {
  const Node& own = model[node];
  if (!own.bodies().empty() || model.calleeOf(own)) return false;
  if (own.op.definition()) return !failureOf([&] { expandBody(model, node, opsetOfBody(model, node), true); });
  return newestOpset(own.op.domain()) > 0;
}

Instrument inFloat(const Model& model) {
  return [&model](NodeId id, Instrumented& written) {
    const Node& node = model[id];
    const auto typeOf = [&](ValueId value) { return value ? model[value].facts.type.element : DataType::Unknown; };
    const auto nameFor = [&](std::string_view part) { return fmt::format("graft-float/{}/{}", id.index, part); };
    NodeBuilder before(written.before, nameFor("before"), model.opset(node.graph));
    NodeBuilder after(written.after, nameFor("after"), model.opset(node.graph));
    written.isInFloat = true;
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      if (isHalf(typeOf(node.inputs[slot]))) written.inputs[slot] = before.cast(written.inputs[slot], DataType::Float);
    }
    for (size_t slot = 0; slot < node.outputs.size(); ++slot) {
      if (!isHalf(typeOf(node.outputs[slot]))) continue;
      const std::string result = std::exchange(written.outputs[slot], nameFor(std::to_string(slot)));
      widenOutput(result, written.outputs[slot], typeOf(node.outputs[slot]), after);
    }
  };
}

TensorPtr inFloat(const TensorPtr& tensor) {
  return tensor && isHalf(tensor->element()) ? Tensor::ofNumbers(DataType::Float, tensor->sizes(), tensor->numbers())
                                             : tensor;
}

}  // namespace graft
