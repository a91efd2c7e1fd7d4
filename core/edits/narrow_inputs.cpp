// The edits after which a model takes only some of the inputs that it took: fix, bind and freeze.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/editing.h"
#include "core/edits/literals.h"
#include "core/edits/named_inputs.h"

namespace graft {
namespace {

std::string textOf(const Sizes& sizes) {
  return shapeText(mapped(sizes, [](int64_t size) { return size == FixSizes::open ? Dim() : Dim(size); }));
}

/// Gathers sizes and shapes, and gives them to all inputs that share their names.
class Narrowing {
 public:
  explicit Narrowing(Editing& editing) : editing_(editing), model_(editing.model()) {}

  const NamedSizes& sizes() const { return sizes_; }

  void addSize(const std::string& name, int64_t size) {
    if (size < 0 || size > INT32_MAX) fail("`{}` cannot be {}", name, size);
    if (const int64_t known = sizes_.try_emplace(name, size).first->second; known != size)
      fail("`{}` cannot be both {} and {}", name, known, size);
  }

  void addShape(ValueId id, const Sizes& sizes) {
    const Value& input = model_[id];
    if (input.facts.type.composite) fail("the input `{}` is not a plain tensor", input.name);
    Shape& shape = shapes_.try_emplace(id, input.facts.type.shape.value_or(Shape(sizes.size()))).first->second;
    const auto refuse = [&](const std::string& advice) {
      fail("the input `{}` has the shape {}, which {} does not fit{}", input.name, shapeText(shape), textOf(sizes),
           advice);
    };
    if (shape.size() != sizes.size()) refuse("");
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (sizes[axis] == FixSizes::open) continue;
      if (sizes[axis] < 0) refuse("");
      if (shape[axis].isKnown() && shape[axis] != sizes[axis])
        refuse(fmt::format("; its axis {} would have to be made dynamic first", axis));
      if (!shape[axis].isKnown() && !shape[axis].isAnonymous()) addSize(shape[axis].text(), sizes[axis]);
    }
    for (size_t axis = 0; axis < sizes.size(); ++axis)
      shape[axis] = sizes[axis] == FixSizes::open ? shape[axis] : Dim(sizes[axis]);
  }

  void finish() {
    std::vector<std::pair<ValueId, Type>> narrowed;
    for (const ValueId id : inputsOf(model_)) {
      const Value& input = model_[id];
      Type type = input.facts.type;
      if (shapes_.contains(id)) type.shape = shapes_.at(id);
      if (!type.shape) continue;
      for (Dim& size : *type.shape) {
        if (size.isAnonymous()) size = {};
        if (size.isSymbolic() && sizes_.contains(size.text())) size = sizes_.at(size.text());
      }
      if (typeText(type) == typeText(input.facts.type)) continue;
      const auto fits = [](Dim size, int64_t own) { return !size.isKnown() || size == own; };
      if (input.initializer && !std::ranges::equal(*type.shape, input.initializer->sizes(), fits))
        fail("the default of `{}` has the shape {}, and not {}", input.name, textOf(input.initializer->sizes()),
             shapeText(type.shape));
      narrowed.emplace_back(id, std::move(type));
    }
    editing_.declareInputs(narrowed);
    if (editing_.transaction().edit().changes.empty()) return;
    editing_.effect.narrowsInputs = true;
    editing_.infer();
    editing_.narrowDeclarations();
  }

 private:
  Editing& editing_;
  const Model& model_;
  NamedSizes sizes_;
  std::map<ValueId, Shape> shapes_;
};

/// One number fills the input. Several give the size of its one dynamic axis, if it has one. Nested lists keep theirs.
TensorPtr shapedFor(const Value& input, const TensorPtr& list) {
  constexpr int64_t mostFilled = int64_t{1} << 28U;
  const std::optional<Shape>& shape = input.facts.type.shape;
  if (list->sizes().size() > 1) return list;
  if (!shape) return list->count() == 1 ? list->reshaped({}) : list;
  Sizes sizes = mapped(*shape, [](Dim size) { return size.isKnown() ? size.value() : 1; });
  const int64_t count = elementCount(sizes).value_or(INT64_MAX);
  const auto isOpen = [](Dim size) { return !size.isKnown(); };
  const auto open = std::ranges::count_if(*shape, isOpen);
  if (open == 0 && list->count() == count) return list->reshaped(sizes);
  if (open == 1 && count > 0 && list->count() % count == 0) {
    sizes[std::ranges::find_if(*shape, isOpen) - shape->begin()] = list->count() / count;
    return list->reshaped(sizes);
  }
  if (open > 0 || list->count() != 1 || count > mostFilled)
    fail("the input `{}` has the shape {}, which {} cannot fill{}", input.name, shapeText(shape),
         counted(list->count(), "value"), open > 0 ? "; fix its sizes, or give a file" : "");
  if (list->element() == DataType::String) return Tensor::ofStrings(sizes, std::vector(count, list->strings()[0]));
  const Bytes element = list->bytes();
  std::string bytes;
  for (int64_t i = 0; i < count; ++i) bytes += *element;
  return Tensor::ofBytes(list->element(), sizes, std::move(bytes));
}

TensorPtr constantFor(const Value& input, const BindInputs::Binding& binding) {
  const Type& type = input.facts.type;
  if (type.composite || input.isOpaque) fail("the input `{}` is not a plain tensor", input.name);
  if (input.isPinned && input.initializer) fail("the model's annotations or its training refer to `{}`", input.name);
  if (!binding.data) {
    if (type.element == DataType::String && type.rank() == 0) return Tensor::ofStrings({}, {parseText(binding.text)});
    TensorPtr list;
    if (const auto failure = failureOf([&] { list = parseElements(binding.text, type.element); }))
      fail("cannot bind `{}`: {}", input.name, *failure);
    return shapedFor(input, list);
  }
  const TensorPtr data = fittedTo(input, binding.data);
  if (data->element() != type.element)
    fail("the input `{}` is {}, but its data is {}", input.name, nameOf(type.element), nameOf(data->element()));
  // Few tools keep a scalar and a list of one apart.
  const bool isOneNumber = data->count() == 1 && type.rank() <= 1 && data->sizes().size() <= 1;
  return isOneNumber && type.shape ? data->reshaped(Sizes(type.shape->size(), 1)) : data;
}

}  // namespace

void perform(Editing& editing, const FixSizes& edit) {
  const Model& model = editing.model();
  const std::vector<std::string> names = sizeNamesOf(model);
  Narrowing narrowing(editing);
  std::vector<std::string> parts;
  for (const FixSizes::NamedSize& given : edit.sizes) {
    const auto name = std::ranges::find_if(names, [&](const std::string& own) { return isNamed(own, given.name); });
    if (name == names.end()) fail("no input has a size `{}`{}", given.name, suggestion(given.name, names));
    narrowing.addSize(*name, given.size);
    addOnce(parts, fmt::format("{} to {}", *name, given.size));
  }
  for (const FixSizes::InputShape& given : edit.shapes) {
    const ValueId input = requireInput(model, given.input);
    narrowing.addShape(input, given.sizes);
    addOnce(parts, fmt::format("{} to {}", model[input].name, textOf(given.sizes)));
  }
  editing.title = "Fix " + listedOrCounted(parts, "size");
  narrowing.finish();
}

void perform(Editing& editing, const BindInputs& edit) {
  const Model& model = editing.model();
  Narrowing narrowing(editing);
  std::vector<std::string> parts;
  std::vector<ValueId> bound;
  for (const BindInputs::Binding& binding : edit.bindings) {
    if (std::ranges::any_of(bound, [&](ValueId id) { return isNamed(model[id].name, binding.input); }))
      fail("`{}` is bound twice", binding.input);
    const ValueId id = bound.emplace_back(requireInput(model, binding.input));
    const TensorPtr data = constantFor(model[id], binding);
    narrowing.addShape(id, data->sizes());
    if (model[id].initializer) editing.transaction().removeInitializer(id);
    editing.removeInputs({id});
    editing.transaction().defineConstant(id, data, 0);
    const bool isShort = data->count() <= 4;
    parts.push_back(isShort ? fmt::format("{} to {}", model[id].name, data->text()) : model[id].name);
    editing.effect.changes.push_back(fmt::format("the input `{}` becomes a constant: {}", model[id].name,
                                                 isShort ? data->text() : typeText(data->type())));
  }
  for (const std::string& name : sizeNamesOf(model)) {
    if (narrowing.sizes().contains(name))
      editing.effect.warnings.push_back(
          fmt::format("the bound data fixes `{}` to {} for the other inputs too", name, narrowing.sizes().at(name)));
  }
  editing.title = "Bind " + listedOrCounted(parts, "input");
  narrowing.finish();
}

void perform(Editing& editing, const FreezeWeights& /*edit*/) {
  const Model& model = editing.model();
  std::vector<ValueId> weights = inputsOf(model);
  // Training may change what it names.
  std::erase_if(weights,
                [&](ValueId id) { return !(model[id].initializer || model[id].sparse) || model[id].isPinned; });
  editing.removeInputs(weights);
  editing.title = "Freeze " + counted(weights.size(), "weight");
  editing.effect.changes.push_back(
      counted(weights.size(), "input with a default becomes a constant", "inputs with a default become constants"));
  Narrowing(editing).finish();
}

}  // namespace graft
