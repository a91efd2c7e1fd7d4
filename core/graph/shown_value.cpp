#include "core/graph/shown_value.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

/// ONNX's own inference writes "unk__7" for a size that it does not know.
bool saysSomething(Dim declared) { return !declared.isUnknown() && !declared.text().starts_with("unk__"); }

std::optional<Shape> declaredSizesOf(const Value& value) {
  const std::optional<Shape>& found = value.facts.type.shape;
  // Some exporters write an empty shape for one that they do not know.
  if (!value.declared || value.declared->rank().value_or(0) == 0 || value.facts.type.composite) return std::nullopt;
  if (found && knownSizes(*found)) return std::nullopt;
  Shape shape = *value.declared->shape;
  if (found && found->size() != shape.size()) return std::nullopt;
  for (size_t i = 0; i < shape.size(); ++i) {
    const Dim own = found ? (*found)[i] : Dim();
    if (own.isKnown() && shape[i].isKnown() && own != shape[i]) return std::nullopt;
    if (!saysSomething(shape[i]) || own.shownText() != "?") shape[i] = {};
  }
  return found && std::ranges::all_of(shape, &Dim::isUnknown) ? std::nullopt : std::optional(shape);
}

std::string textOf(const ShownValue& value, bool isBrief) {
  const std::optional<Shape>& shape = value.type.shape ? value.type.shape : value.declared;
  if (!shape || shape->empty()) return shapeText(shape);
  std::vector<std::string> texts;
  for (size_t i = 0; i < shape->size(); ++i) {
    const bool isDeclared = value.declared && (!value.type.shape || !(*value.declared)[i].isUnknown());
    const std::string text = (isDeclared ? *value.declared : *shape)[i].shownText();
    texts.push_back(std::string(isDeclared ? declaredMark : "") + (isBrief ? briefSizeText(text) : text));
  }
  return join(texts, "×");
}

}  // namespace

ShownValue::ShownValue(const Value& value)
    : name(value.name), type(value.facts.type), declared(declaredSizesOf(value)) {}

std::string ShownValue::shapeText() const { return textOf(*this, false); }

std::string ShownValue::briefShapeText() const { return textOf(*this, true); }

std::string ShownValue::typeText() const {
  return type.shape || declared ? nameOf(type.element) + " " + shapeText() : graft::typeText(type);
}

std::string ShownValue::briefTypeText() const {
  return type.shape || declared ? nameOf(type.element) + " " + briefShapeText() : graft::typeText(type);
}

std::vector<ShownValue> shownValuesOf(const Model& model) {
  std::vector<ShownValue> values;
  std::vector<bool> isListed(model.valueCapacity());
  const auto add = [&](ValueId id) {
    if (!id || isListed[id.index]) return;
    isListed[id.index] = true;
    values.emplace_back(model[id]);
  };
  for (const Declaration& input : model[Model::mainGraph].inputs) add(input.value);
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (value.graph == Model::mainGraph && (value.initializer || value.sparse)) add(ValueId{i});
  }
  for (const NodeId id : model.nodesOf(Model::mainGraph)) std::ranges::for_each(model[id].outputs, add);
  return values;
}

}  // namespace graft
