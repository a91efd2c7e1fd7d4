#include "core/ops/form.h"

#include <absl/container/inlined_vector.h>

#include <mutex>

#include "core/base/algorithm.h"

namespace graft {
namespace {

/// The attribute that an input used to be.
std::string_view formerName(Op op, std::string_view input) {
  if (op.is("Pad") && input == "constant_value") return "value";
  if (op.is("TopK") && input == "K") return "k";
  return input;
}

int formerSlot(const Schema& own, int position) {
  if (own.op.is("Resize") && own.since < 11) return position == 0 ? 0 : position == 2 ? 1 : -1;
  return position < std::ssize(own.inputs) ? position : -1;
}

Attribute::Content impliedValue(const Schema& own, std::string_view name) {
  const Op op = own.op;
  if (op.is("Resize") && own.since < 11) {
    if (name == "coordinate_transformation_mode") return "asymmetric";
    if (name == "nearest_mode") return "floor";
  }
  if (op.is("RoiAlign") && own.since < 16 && name == "coordinate_transformation_mode") return "output_half_pixel";
  if (op.isOneOf({"Softmax", "LogSoftmax", "Hardmax"}) && own.since < 13) return int64_t{1};
  if (op.is("DFT") && own.since < 20 && name == "axis") return int64_t{1};
  return {};
}

bool isAxis(Op op, std::string_view name) {
  if (op.is("Shape")) return true;
  return oneOf(name, {"axis", "axes"}) && !op.isOneOf({"OneHot", "ConcatFromSequence"}) && op.domain().empty();
}

Form makeForm(const Schema& own, const Schema& newest) {
  Form form{&own, &newest};
  for (const Parameter& input : newest.inputs) {
    const auto position = static_cast<int>(form.operands.size());
    Operand& operand = form.operands.emplace_back(input.name, position, &input);
    operand.slot = formerSlot(own, position);
    if (operand.slot < 0) operand.attribute = findNamed(own.attributes, formerName(own.op, input.name));
  }
  for (const AttributeSpec& spec : newest.attributes) {
    form.operands.push_back({.name = spec.name, .spec = &spec, .attribute = findNamed(own.attributes, spec.name)});
  }
  for (Operand& operand : form.operands) {
    operand.isAxis = isAxis(own.op, operand.name) && operand.position != 0;
    if (operand.position != 0) operand.implied = impliedValue(own, operand.name);
  }
  for (const AttributeSpec& spec : own.attributes) {
    if (!form.forAttribute(spec.name)) form.operands.push_back({.name = spec.name, .spec = &spec, .attribute = &spec});
  }
  return form;
}

const Form* sharedForm(Op op, int opset) {
  const Schema* own = schemaAt(op, opset);
  if (!own) return nullptr;
  const Schema* newest = schemaAt(op, INT32_MAX);
  // Scan 8 batches its inputs, and shares little but its name with later ones.
  if (op.is("Scan") && own->since < 9) return nullptr;
  static std::mutex mutex;
  static auto& forms = *new std::unordered_map<const Schema*, Form>;
  const std::scoped_lock lock(mutex);
  auto found = forms.find(own);
  if (found == forms.end()) found = forms.emplace(own, makeForm(*own, *newest)).first;
  return &found->second;
}

}  // namespace

const Operand* Form::find(std::string_view name) const { return findNamed(operands, name); }

const Operand* Form::atSlot(size_t slot) const {
  if (isVariadic()) slot = std::min(slot, own->inputs.size() - 1);
  const auto found = std::ranges::find(operands, static_cast<int>(slot), &Operand::slot);
  return found == operands.end() ? nullptr : &*found;
}

const Operand* Form::forAttribute(std::string_view name) const {
  const auto found = std::ranges::find_if(
      operands, [&](const Operand& operand) { return operand.attribute && operand.attribute->name == name; });
  return found == operands.end() ? nullptr : &*found;
}

const Form* formOf(Op op, int opset) {
  if (op.definition()) return sharedForm(op, opset);
  struct Known {
    int opset;
    const Form* form;
  };
  // By operator. Each is asked for at the model's opset and the newest, and seldom at more.
  thread_local std::vector<absl::InlinedVector<Known, 2>> cache;
  if (op.index() >= cache.size()) cache.resize(op.index() + 1);
  for (const Known& known : cache[op.index()]) {
    if (known.opset == opset) return known.form;
  }
  const Form* form = sharedForm(op, opset);
  cache[op.index()].push_back({opset, form});
  return form;
}

const Form* newestForm(Op op) { return formOf(op, INT32_MAX); }

bool mayHaveMovedInputs(std::span<const Op> ops) {
  static const Op resize("Resize");
  return admits(ops, resize);
}

}  // namespace graft
