#include "core/verify/half_precision.h"

#include <fmt/format.h>

#include <utility>

namespace graft {
namespace {

AddedNode castToFloat(const std::string& from, const std::string& to) {
  return {Op("Cast"), {from}, {to}, {Attribute::of("to", static_cast<int64_t>(DataType::Float))}};
}

AddedNode constant(const std::string& name, double number) {
  return {Op("Constant"), {}, {name}, {Attribute::of("value", Tensor::ofNumbers(DataType::Float, {}, {&number, 1}))}};
}

void widenOutput(const std::string& result, const std::string& own, DataType type, std::vector<AddedNode>& nodes) {
  if (type != DataType::Float16) {
    nodes.push_back(castToFloat(own, result));
    return;
  }
  // There and back is exact, but for the numbers from 2^16 on, which are past the end of float16 and become infinite.
  nodes.insert(nodes.end(), {castToFloat(own, own + "/float"),
                             constant(own + "/up", 0x1p112),
                             constant(own + "/down", 0x1p-112),
                             {Op("Mul"), {own + "/float", own + "/up"}, {own + "/large"}},
                             {Op("Mul"), {own + "/large", own + "/down"}, {result}}});
}

}  // namespace

bool isHalf(DataType type) { return type == DataType::Float16 || type == DataType::BFloat16; }

bool runsInFloat(const Model& model, NodeId node) {
  return model[node].bodies().empty() && !model.calleeOf(model[node]);
}

Instrument inFloat(const Model& model) {
  return [&model](NodeId id, Instrumented& written) {
    const Node& node = model[id];
    const auto typeOf = [&](ValueId value) { return value ? model[value].facts.type.element : DataType::Unknown; };
    const auto nameFor = [&](const char* side, size_t slot) {
      return fmt::format("graft-float/{}/{}{}", id.index, side, slot);
    };
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
      if (!isHalf(typeOf(node.inputs[slot]))) continue;
      const std::string given = std::exchange(written.inputs[slot], nameFor("in", slot));
      written.before.push_back(castToFloat(given, written.inputs[slot]));
    }
    for (size_t slot = 0; slot < node.outputs.size(); ++slot) {
      if (!isHalf(typeOf(node.outputs[slot]))) continue;
      const std::string result = std::exchange(written.outputs[slot], nameFor("out", slot));
      widenOutput(result, written.outputs[slot], typeOf(node.outputs[slot]), written.after);
    }
  };
}

TensorPtr inFloat(const TensorPtr& tensor) {
  return tensor && isHalf(tensor->element()) ? Tensor::ofNumbers(DataType::Float, tensor->sizes(), tensor->numbers())
                                             : tensor;
}

}  // namespace graft
