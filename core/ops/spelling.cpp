#include "core/ops/spelling.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/composite.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

void place(std::vector<Input>& inputs, size_t slot, Input input) {
  if (inputs.size() <= slot) inputs.resize(slot + 1);
  inputs[slot] = std::move(input);
}

/// A constant input as the attribute that it used to be. Nothing where that would round it.
std::optional<Attribute::Content> asAttribute(const Input& input, AttributeType type) {
  const TensorPtr& tensor = input.constant;
  if (!tensor || !isPlain(tensor->element())) return std::nullopt;
  if (type == AttributeType::Ints) return tensor->integers();
  if (type != AttributeType::Floats && tensor->count() != 1) return std::nullopt;
  if (type == AttributeType::Int) return tensor->integers()[0];
  const std::vector<double> numbers = tensor->numbers();
  const auto fits = [](double x) { return std::isnan(x) || roundedTo(DataType::Float, x) == x; };
  if (!std::ranges::all_of(numbers, fits)) return std::nullopt;
  if (type == AttributeType::Floats) return mapped(numbers, [](double x) { return static_cast<float>(x); });
  return static_cast<float>(numbers[0]);
}

/// The opset that brought a value of a text attribute, where its schema does not show it.
int opsetOfValue(const Attribute& attribute) {
  const auto* text = attribute.get<std::string>();
  if (!text) return 0;
  if (oneOf(*text, {"wrap", "half_pixel_symmetric"})) return 19;
  if (attribute.name == "reduction" && oneOf(*text, {"min", "max"})) return 18;
  return attribute.name == "mode" && *text == "cubic" ? 11 : 0;
}

/// What a call does that an opset does not allow, where its schema does not show it.
std::string_view missingUse(const Call& call, int opset) {
  const Op op = call.op;
  if (op.is("GridSample") && opset < 20 && call.type(0).rank().value_or(4) != 4) return "input of this rank";
  if (op.isOneOf({"QuantizeLinear", "DequantizeLinear"}) && opset < 13 && call.type(1).rank() > 0 &&
      call.type(1).shape != Shape{1}) {
    return "scale for each channel";
  }
  if (op.is("Resize") && opset >= 13 && call.text("coordinate_transformation_mode") == "tf_half_pixel_for_nn")
    return "tf_half_pixel_for_nn";
  if (opset < 11 && op.isOneOf({"Flatten", "Squeeze", "Unsqueeze"})) {
    const Sizes axes = call.integers(op.is("Flatten") ? "axis" : "axes").value_or(Sizes());
    if (std::ranges::any_of(axes, [](int64_t axis) { return axis < 0; })) return "negative axis";
  }
  return {};
}

const Parameter& parameterAt(const std::vector<Parameter>& parameters, size_t slot) {
  return parameters[std::min(slot, parameters.size() - 1)];
}

/// The name of the type, if the parameter does not take it.
std::string refusedType(const Schema& schema, const Parameter& parameter, const Type& type) {
  if (type.composite) return refusedComposite(schema, parameter, *type.composite);
  return type.element == DataType::Unknown || contains(parameter.types, type.element) ? "" : nameOf(type.element);
}

class Speller {
 public:
  Speller(const Call& newest, const Form& target, int opset) : call_(newest), target_(target), opset_(opset) {}

  Respelled spell(std::span<const Facts> outputs) && {
    for (const Attribute& attribute : call_.attributes) {
      if (!target_.find(attribute.name)) return lacking(attribute.name);
    }
    for (const Operand& operand : target_.operands) {
      if (!(operand.isInput() ? spellInput(operand) : spellAttribute(operand))) return lacking(operand.name);
    }
    completeSplitAndResize();
    const Schema& own = *target_.own;
    for (size_t slot = 0; slot < own.inputs.size(); ++slot) {
      const Parameter& parameter = own.inputs[slot];
      if ((slot >= inputs_.size() || !inputs_[slot]) && !parameter.optional && !parameter.variadic)
        return {.missing = fmt::format("{} without {}", call_.op.name(), parameter.name)};
    }
    if (std::string missing = missingType(own, inputs_, outputs); !missing.empty())
      return {.missing = std::move(missing), .lacksType = true};
    if (const std::string_view use = missingUse(call_, opset_); !use.empty()) return lacking(use);
    if (call_.outputCount > own.outputs.size() && !own.outputs.back().variadic) return lacking("last output");
    Call result(call_.op, opset_, std::move(inputs_), std::move(attributes_), call_.outputCount);
    if (!result.changedMeaning().empty()) return {.missing = "this " + call_.op.name()};
    if (isBroadcasting(call_.op) || call_.op.is("Gemm")) {
      const int broadcastsSince = call_.op.isOneOf({"Min", "Max", "Sum", "Mean"}) ? 8 : 7;
      const auto likeFirst = [&](const Input& input) {
        return input && input.facts->type.shape == result.type(0).shape;
      };
      const bool alike = !call_.op.is("Gemm") && result.type(0).shape && std::ranges::all_of(result.inputs, likeFirst);
      if (opset_ < broadcastsSince && !alike) return lacking("broadcasting");
    }
    return {std::move(result)};
  }

 private:
  Respelled lacking(std::string_view what) const { return {.missing = fmt::format("{}'s {}", call_.op.name(), what)}; }

  /// Whether the operand may be left out, for want of a place for it.
  bool isImplied(const Operand& operand) const {
    const Operand* newest = call_.form->find(operand.name);
    if (!newest) return true;
    if (operand.implied.index() == 0) return call_.isDefault(*newest);
    return call_.read(*newest).content == operand.implied;
  }

  bool spellInput(const Operand& operand) {
    const Input& input = call_.input(operand.position);
    if (operand.slot >= 0) {
      const size_t end = operand.parameter->variadic ? call_.inputs.size() : operand.position + 1;
      for (size_t i = operand.position; i < end; ++i) {
        if (call_.input(i)) place(inputs_, operand.slot + (i - operand.position), call_.inputs[i]);
      }
      return true;
    }
    if (!operand.attribute) return isImplied(operand);
    if (!input) return operand.implied.index() == 0 || spellDefault(operand);
    auto content = asAttribute(input, operand.attribute->type);
    if (content) add(operand, Attribute::of({}, std::move(*content)));
    return content.has_value();
  }

  bool spellAttribute(const Operand& operand) {
    if (!operand.attribute) return isImplied(operand);
    const Attribute* given = call_.attribute(operand.name);
    if (!given) return operand.implied.index() == 0 || spellDefault(operand);
    add(operand, *given);
    return (call_.op.definition() || opsetOfValue(*given) <= opset_) && given->type == operand.attribute->type;
  }

  /// Writes out the newest opset's default, which is not this opset's.
  bool spellDefault(const Operand& operand) {
    add(operand, Attribute::of({}, call_.read(*call_.form->find(operand.name)).content));
    return true;
  }

  void add(const Operand& operand, Attribute attribute) {
    attribute.name = operand.attribute->name;
    constexpr int negativeAxesSince = 11;
    if (const auto axes = integersOf(attribute.content); axes && operand.isAxis && opset_ < negativeAxesSince) {
      const Sizes positive = call_.normalisedAxes(*axes);
      attribute.content = attribute.get<int64_t>() ? Attribute::Content(positive[0]) : positive;
    }
    const auto* text = attribute.get<std::string>();
    if (text && call_.op.is("GridSample") && opset_ < 20 && oneOf(*text, {"linear", "cubic"})) {
      attribute.content = "bi" + *text;
    }
    attributes_.push_back(std::move(attribute));
  }

  void completeSplitAndResize() {
    if (call_.op.is("Split") && opset_ >= 18) {
      std::erase_if(attributes_, [](const Attribute& item) { return item.name == "num_outputs"; });
      if (!call_.input(1)) attributes_.push_back(Attribute::of("num_outputs", static_cast<int64_t>(call_.outputCount)));
    }
    if (call_.op.is("Resize") && target_.own->since == 11) {
      for (const size_t slot : {1, 2}) {
        if (!call_.input(slot)) place(inputs_, slot, Input::of(Tensor::ofBytes(DataType::Float, {0}, {})));
      }
    }
  }

  const Call& call_;
  const Form& target_;
  int opset_;
  std::vector<Input> inputs_;
  std::vector<Attribute> attributes_;
};

}  // namespace

Call inNewestForm(const Call& call) {
  std::vector<Input> inputs;
  std::vector<Attribute> attributes;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    const Operand* operand = call.form->atSlot(slot);
    if (!operand) fail("it has more inputs than {} takes", call.op.name());
    if (call.inputs[slot]) place(inputs, operand->position + (slot - operand->slot), call.inputs[slot]);
  }
  for (const Operand& operand : call.form->operands) {
    if (operand.slot >= 0 || (!call.isGiven(operand) && operand.implied.index() == 0)) continue;
    const Attribute* given = operand.attribute ? call.attribute(operand.attribute->name) : nullptr;
    const bool dropped = !operand.isInput() && !findNamed(call.form->newest->attributes, operand.name);
    if ((dropped || (operand.isInput() && operand.parameter->optional && !operand.isAxis && !call.op.is("Split"))) &&
        call.isDefault(operand)) {
      continue;
    }
    if (operand.isInput()) {
      const TensorPtr tensor = call.tensorFor(operand, call.read(operand).content);
      if (!tensor) fail("its {} comes from the function's caller, and is no longer an attribute", operand.name);
      place(inputs, operand.position, Input::of(tensor));
    } else if (given && !(call.op.is("GridSample") && given->reference.empty())) {
      attributes.push_back(*given);
    } else {
      attributes.push_back(Attribute::of(operand.name, call.read(operand).content));
    }
  }
  for (const Attribute& attribute : call.attributes) {
    if (!call.form->forAttribute(attribute.name)) attributes.push_back(attribute);
  }
  return {call.op, INT32_MAX, std::move(inputs), std::move(attributes), call.outputCount};
}

std::string missingType(const Schema& schema, std::span<const Input> inputs, std::span<const Facts> outputs) {
  const std::string& name = schema.op.name();
  std::vector<std::pair<std::string_view, DataType>> bound;
  const auto check = [&](const Parameter& parameter, const Type& type, std::string_view relation) -> std::string {
    if (const std::string refused = refusedType(schema, parameter, type); !refused.empty())
      return fmt::format("{} {} {}", name, relation, refused);
    if (type.element == DataType::Unknown || !parameter.homogeneous) return {};
    const auto first = std::ranges::find(bound, parameter.typeVariable, &decltype(bound)::value_type::first);
    if (first == bound.end()) {
      bound.emplace_back(parameter.typeVariable, type.element);
    } else if (first->second != type.element) {
      return fmt::format("{} on both {} and {}", name, nameOf(first->second), nameOf(type.element));
    }
    return {};
  };
  std::string missing;
  for (size_t slot = 0; slot < inputs.size() && !schema.inputs.empty() && missing.empty(); ++slot) {
    if (inputs[slot]) missing = check(parameterAt(schema.inputs, slot), inputs[slot].facts->type, "on");
  }
  for (size_t slot = 0; slot < outputs.size() && missing.empty(); ++slot) {
    if (slot < schema.outputs.size() || schema.outputs.back().variadic)
      missing = check(parameterAt(schema.outputs, slot), outputs[slot].type, "that gives");
  }
  return missing;
}

Respelled respell(const Call& newest, int opset, std::span<const Facts> outputs) {
  const Form* target = formOf(newest.op, opset);
  if (!target || target->own->deprecated) return {.missing = newest.op.name()};
  return Speller(newest, *target, opset).spell(outputs);
}

int firstOpsetFor(const Call& newest, int opset, std::span<const Facts> outputs) {
  for (int next = opset + 1; next <= newestOpset(newest.op.domain()); ++next) {
    if (respell(newest, next, outputs).call) return next;
  }
  return 0;
}

}  // namespace graft
