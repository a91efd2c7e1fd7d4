#include "core/graph/added_node.h"

#include <fmt/format.h>

namespace graft {

std::string NodeBuilder::add(std::string_view op, std::vector<std::string> inputs, std::vector<Attribute> attributes,
                             std::string to) {
  if (to.empty()) to = fmt::format("{}/{}", prefix_, nodes_.size());
  nodes_.push_back({Op(op), std::move(inputs), {to}, std::move(attributes)});
  return to;
}

std::string NodeBuilder::nextOutput() {
  std::vector<std::string>& outputs = nodes_.back().outputs;
  return outputs.emplace_back(fmt::format("{}/{}.{}", prefix_, nodes_.size() - 1, outputs.size()));
}

std::string NodeBuilder::constant(TensorPtr value, std::string to) {
  return add("Constant", {}, {Attribute::of("value", std::move(value))}, std::move(to));
}

std::string NodeBuilder::number(double value, DataType type) {
  return constant(Tensor::ofNumbers(type, {}, {&value, 1}));
}

std::string NodeBuilder::cast(const std::string& value, DataType type, std::string to) {
  return add("Cast", {value}, {Attribute::of("to", static_cast<int64_t>(type))}, std::move(to));
}

std::string NodeBuilder::reduce(std::string_view op, const std::string& value, const Sizes& axes, bool keepsAxes,
                                std::string to) {
  constexpr int firstWithAxesAsInput = 18;
  const Attribute keep = Attribute::of("keepdims", int64_t{keepsAxes ? 1 : 0});
  return opset_ < firstWithAxesAsInput ? add(op, {value}, {keep, Attribute::of("axes", axes)}, std::move(to))
                                       : add(op, {value, list(axes)}, {keep}, std::move(to));
}

}  // namespace graft
