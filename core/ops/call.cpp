#include "core/ops/call.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/ops/defaults.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

const std::vector<Dim>* trackedElementsOf(const Call& call, const Operand& operand) {
  return operand.slot >= 0 && call.input(operand.slot) ? call.input(operand.slot).facts->elements.get() : nullptr;
}

/// Those of an attribute, a default or a constant.
std::optional<Sizes> storedIntegersOf(const Call& call, const Operand& operand) {
  Reading reading = call.read(operand);
  if (auto* list = std::get_if<Sizes>(&reading.content)) return std::move(*list);
  if (reading.source != Reading::Source::Input) return integersOf(reading.content);
  constexpr int64_t longestRead = 1 << 20;
  const TensorPtr& constant = call.inputs[reading.slot].constant;
  if (!constant || !tracksElements(constant->element()) || constant->count() > longestRead) return std::nullopt;
  return constant->integers();
}

}  // namespace

Input Input::of(TensorPtr tensor) {
  const Facts* facts = &tensor->facts();
  return {facts, std::move(tensor)};
}

Call::Call(const Model& model, NodeId node)
    : op(model[node].op),
      opset(model.opset(model[node].graph, op.domain())),
      form(formOf(op, opset)),
      attributes(model[node].attributes),
      outputCount(model[node].outputs.size()) {
  inputs.reserve(model[node].inputs.size());
  for (const ValueId id : model[node].inputs) {
    inputs.push_back(id ? Input{&model[id].facts, model[id].constant, id.index} : Input{});
  }
}

Call::Call(Op op, int opset, std::vector<Input> inputs, std::vector<Attribute> attributes, size_t outputCount)
    : op(op),
      opset(opset),
      form(formOf(op, opset)),
      inputs(std::move(inputs)),
      outputCount(outputCount),
      owned_(std::make_shared<std::vector<Attribute>>(std::move(attributes))) {
  this->attributes = *owned_;
}

constinit const Input Call::omitted;
constinit const Type Call::unknown;

const Attribute* Call::attribute(std::string_view name) const { return findNamed(attributes, name); }

bool Call::hasReference() const {
  return std::ranges::any_of(attributes, [](const Attribute& item) { return !item.reference.empty(); });
}

bool Call::isGiven(const Operand& operand) const {
  if (operand.slot >= 0) return static_cast<bool>(input(operand.slot));
  return operand.attribute && attribute(operand.attribute->name);
}

bool Call::isGiven(std::string_view name) const {
  const Operand* operand = form->find(name);
  return operand && isGiven(*operand);
}

Reading Call::read(const Operand& operand) const {
  using enum Reading::Source;
  if (operand.slot >= 0 && input(operand.slot)) return {.source = Input, .slot = operand.slot};
  if (operand.name == "pads" && slidesWindow(op)) {
    if (auto automatic = automaticPads(*this)) return std::move(*automatic);
  }
  if (const graft::Attribute* given = operand.attribute ? attribute(operand.attribute->name) : nullptr) {
    if (!given->reference.empty()) return {.source = Unproven, .why = "it comes from the function's caller"};
    const auto* text = given->get<std::string>();
    if (text && op.is("GridSample") && oneOf(*text, {"bilinear", "bicubic"})) {
      return {.source = Attribute, .content = text->substr(2)};
    }
    return {.source = Attribute, .content = given->content};
  }
  if (operand.implied.index() != 0) return {.source = Default, .content = operand.implied};
  return documentedDefault(*this, operand);
}

bool Call::isDefault(const Operand& operand) const {
  using enum Reading::Source;
  if (!isGiven(operand) && operand.implied.index() == 0) return true;
  const Reading given = read(operand);
  if (given.source == Unproven) return false;
  if (operand.name == "consumed_inputs") return true;  // A hint for memory planners, dropped at opset 6.
  if (operand.name == "auto_pad") {
    const auto pads = integers("pads");
    return text("auto_pad") == "NOTSET" || (pads && std::ranges::count(*pads, 0) == std::ssize(*pads));
  }
  const TensorPtr tensor = given.source == Input ? inputs[given.slot].constant : nullptr;
  // Resize 11 has no way to omit `roi` and `scales` but to pass an empty tensor.
  if (op.is("Resize") && tensor && tensor->count() == 0) return true;
  if (op.is("Clip") && given.source == Attribute) return given.content == operand.attribute->fallback;

  const Reading fallback = documentedDefault(*this, operand);
  if (fallback.source != Default) return false;
  if (auto wanted = integersOf(fallback.content); wanted && !(tensor && isFloat(tensor->element()))) {
    if (operand.isAxis) wanted = normalisedAxes(*wanted);
    if (const auto found = integers(operand.name)) return found == wanted;
  }
  const TensorPtr found = given.source == Input ? tensor : constantOf(graft::Attribute::of({}, given.content));
  const TensorPtr wanted = constantOf(graft::Attribute::of({}, fallback.content));
  if (!found || !wanted || found->count() != wanted->count()) return false;
  return isPlain(found->element()) && isPlain(wanted->element()) ? found->numbers() == wanted->numbers()
                                                                 : found->sameAs(*wanted);
}

std::optional<Sizes> integersOf(const Attribute::Content& content) {
  if (const auto* one = std::get_if<int64_t>(&content)) return Sizes{*one};
  if (const auto* list = std::get_if<Sizes>(&content)) return *list;
  return std::nullopt;
}

std::optional<std::vector<Dim>> Call::dims(std::string_view name) const {
  const Operand* operand = form->find(name);
  if (!operand) return std::nullopt;
  if (const std::vector<Dim>* elements = trackedElementsOf(*this, *operand)) return *elements;
  const std::optional<Sizes> numbers = storedIntegersOf(*this, *operand);
  return numbers ? std::optional(std::vector<Dim>(numbers->begin(), numbers->end())) : std::nullopt;
}

std::optional<Sizes> Call::integers(std::string_view name) const {
  const Operand* operand = form->find(name);
  if (!operand) return std::nullopt;
  const std::vector<Dim>* elements = trackedElementsOf(*this, *operand);
  std::optional<Sizes> numbers = elements ? knownSizes(*elements) : storedIntegersOf(*this, *operand);
  if (numbers && operand->isAxis) return normalisedAxes(std::move(*numbers));
  return numbers;
}

std::optional<int64_t> Call::integer(std::string_view name) const {
  const auto numbers = integers(name);
  return numbers && numbers->size() == 1 ? std::optional(numbers->front()) : std::nullopt;
}

std::string Call::text(std::string_view name) const {
  const Operand* operand = form->find(name);
  if (!operand) return {};
  const Reading reading = read(*operand);
  const auto* value = std::get_if<std::string>(&reading.content);
  return value ? *value : "";
}

Sizes Call::normalisedAxes(Sizes axes) const {
  std::optional<int64_t> rank = type(0).rank();
  for (size_t slot = 1; !rank && op.is("Concat") && slot < inputs.size(); ++slot) rank = type(slot).rank();
  if (rank && op.is("Unsqueeze")) *rank += std::ssize(axes);
  for (int64_t& axis : axes) {
    if (rank && axis < 0 && axis >= -*rank) axis += *rank;
  }
  if (isReduction(op) || op.isOneOf({"Squeeze", "Unsqueeze"})) std::ranges::sort(axes);
  return axes;
}

TensorPtr Call::tensorFor(const Operand& operand, const Attribute::Content& content) const {
  TensorPtr tensor = constantOf(Attribute::of({}, content));
  if (!tensor || !isPlain(tensor->element())) return tensor;
  const Parameter& parameter = *operand.parameter;
  DataType element = parameter.types.size() == 1 ? parameter.types[0] : tensor->element();
  if (parameter.typeVariable == form->newest->inputs[0].typeVariable && isPlain(type(0).element)) {
    element = type(0).element;
  }
  if (op.is("TopK")) tensor = tensor->reshaped({1});
  return element == tensor->element() ? tensor : Tensor::ofNumbers(element, tensor->sizes(), tensor->numbers());
}

std::string Call::changedMeaning() const {
  if (op.is("GroupNormalization") && opset < 21) return "before opset 21 its scale and bias are per group";
  if (op.is("PRelu") && opset < 7) {
    const std::optional<Shape>& slope = type(1).shape;
    const bool isAlike =
        slope && (productOf(slope->begin(), slope->end()) == 1 || slope == type(0).shape || type(0).rank() == 2);
    return isAlike ? "" : "before opset 7 its slope runs along the channels";
  }
  if (opset >= 13 || !op.isOneOf({"Softmax", "LogSoftmax", "Hardmax"})) return {};
  const auto axis = integer("axis");
  const std::optional<Shape>& shape = type(0).shape;
  if (axis == -1) return {};
  if (axis && shape && *axis >= 0 && *axis < std::ssize(*shape) &&
      productOf(shape->begin() + *axis + 1, shape->end()) == 1) {
    return {};
  }
  return "before opset 13 it runs over its axis and all later ones together";
}

}  // namespace graft
