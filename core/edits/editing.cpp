#include "core/edits/editing.h"

#include <absl/cleanup/cleanup.h>

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/ops/composite.h"
#include "core/ops/infer_model.h"

namespace graft {
namespace {

bool areSame(const Facts& a, const Facts& b) {
  const auto same = [](const auto& x, const auto& y) { return x && y ? *x == *y : x == y; };
  return a.type.element == b.type.element && a.type.shape == b.type.shape && same(a.type.composite, b.type.composite) &&
         same(a.elements, b.elements) && same(a.contents, b.contents);
}

/// As it is read back from a file: a formula is only a name there.
Dim asDeclared(Dim size) { return size.isKnown() ? size : size.isAnonymous() ? Dim() : Dim::named(size.text()); }

/// Whether `type` can be declared, and says something else than `declared`.
bool isNews(const Type& type, const Type& declared) {
  if (type.composite) return *type.composite != *declared.composite;
  return type.element != DataType::Unknown && typeText(type) != typeText(declared);
}

/// By value: whether it is one of `pending`, or is computed from one.
std::vector<bool> valuesBelow(const Model& model, std::vector<ValueId> pending) {
  std::vector<bool> isBelow(model.valueCapacity());
  const auto addInputsOf = [&](GraphId graph) { append(pending, mapped(model[graph].inputs, &Declaration::value)); };
  const auto addResultsOf = [&](NodeId id) {
    append(pending, model[id].outputs);
    std::ranges::for_each(model[id].bodies(), addInputsOf);
    if (const GraphId callee = model.calleeOf(model[id])) addInputsOf(callee);
  };
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (!id || isBelow[id.index]) continue;
    isBelow[id.index] = true;
    for (const Use& use : model[id].uses) addResultsOf(use.node);
    if (const NodeId owner = model[model[id].graph].owner; owner && model[id].outputCount > 0) addResultsOf(owner);
  }
  return isBelow;
}

}  // namespace

std::map<ValueId, std::string> Editing::takeValueInfo(const std::vector<ValueId>& values) {
  std::map<ValueId, std::string> taken;
  std::vector<Declaration> left;
  for (const Declaration& info : model_[Model::mainGraph].valueInfo) {
    if (contains(values, info.value)) {
      taken[info.value] = info.extra;
    } else {
      left.push_back(info);
    }
  }
  if (!taken.empty()) transaction_.setDeclarations(Model::mainGraph, List::ValueInfo, std::move(left));
  return taken;
}

void Editing::declareInputs(const std::vector<std::pair<ValueId, Type>>& inputs) {
  if (inputs.empty()) return;
  std::map<ValueId, std::string> known = takeValueInfo(mapped(inputs, [](const auto& input) { return input.first; }));
  std::vector<Declaration> listed = model_[Model::mainGraph].inputs;
  std::vector<Declaration> outputs = model_[Model::mainGraph].outputs;
  for (const auto& [id, type] : inputs) {
    auto entry = std::ranges::find(listed, id, &Declaration::value);
    if (entry == listed.end()) entry = listed.insert(entry, {id, known[id]});
    entry->extra = redeclared(entry->extra, type);
    for (Declaration& output : outputs) {
      if (output.value == id) output.extra = redeclared(output.extra, type);
    }
    transaction_.declare(id, true, std::make_shared<Type>(type));
  }
  transaction_.setDeclarations(Model::mainGraph, List::Inputs, std::move(listed));
  transaction_.setDeclarations(Model::mainGraph, List::Outputs, std::move(outputs));
}

void Editing::removeInputs(const std::vector<ValueId>& inputs) {
  if (inputs.empty()) return;
  for (const ValueId id : inputs) transaction_.declare(id, false, model_[id].declared);
  const std::unordered_set<ValueId> gone(inputs.begin(), inputs.end());
  std::vector<Declaration> listed = model_[Model::mainGraph].inputs;
  std::erase_if(listed, [&](const Declaration& input) { return gone.contains(input.value); });
  transaction_.setDeclarations(Model::mainGraph, List::Inputs, std::move(listed));
}

void Editing::setOutputs(const std::vector<ValueId>& outputs) {
  const std::vector<Declaration> old = model_[Model::mainGraph].outputs;
  if (std::ranges::equal(old, outputs, {}, &Declaration::value)) return;
  std::map<ValueId, std::string> known = takeValueInfo(outputs);
  std::vector<Declaration> listed;
  for (const ValueId id : outputs) {
    if (const auto found = std::ranges::find(old, id, &Declaration::value); found != old.end()) {
      listed.push_back(*found);
      continue;
    }
    const auto type = std::make_shared<Type>(portType(id));
    listed.push_back({id, redeclared(known[id], *type)});
    if (!model_[id].isInput) transaction_.declare(id, false, type);
  }
  transaction_.setDeclarations(Model::mainGraph, List::Outputs, std::move(listed));
}

Type Editing::portType(ValueId id) {
  const Value& value = model_[id];
  Type type = value.facts.type;
  if (type.composite) return type;
  if (type.element == DataType::Unknown)
    fail("the type of `{}` is not known, and an input or output must have one", value.name);
  // Declared numbers are often those of a single run, so only the rank and the names are taken from there.
  const Type declared = value.declared ? *value.declared : Type();
  if (!type.shape && declared.rank() > 0) type.shape = Shape(declared.shape->size());
  if (!type.shape)
    addOnce(effect.warnings,
            fmt::format("the rank of `{}` is not known, so it is declared without a shape", value.name));
  for (int64_t axis = 0; axis < type.rank(); ++axis) {
    Dim& size = (*type.shape)[axis];
    size = asDeclared(size);
    if (size.isUnknown() && declared.rank() == type.rank() && (*declared.shape)[axis].isSymbolic())
      size = (*declared.shape)[axis];
  }
  return type;
}

void Editing::infer(const std::function<void(NodeId)>& prepare) {
  std::vector<Facts> found;
  found.reserve(model_.valueCapacity());
  for (uint32_t i = 0; i < model_.valueCapacity(); ++i) found.push_back(model_[ValueId{i}].facts);
  {
    // Inference writes into the model, behind the transaction's back.
    const absl::Cleanup restore = [&] {
      for (uint32_t i = 0; i < found.size(); ++i) std::swap(model_.mutate(ValueId{i}).facts, found[i]);
    };
    inferModel(model_, prepare);
  }
  for (uint32_t i = 0; i < found.size(); ++i) {
    const Facts& old = model_[ValueId{i}].facts;
    Type& type = found[i].type;
    // A rewrite knew the type of what it replaced, even with an operator that inference does not know.
    if (type.element == DataType::Unknown && !type.composite) type.element = old.type.element;
    if (!areSame(old, found[i])) changed_.push_back({i});
    const auto readsAlike = [](Dim a, Dim b) { return a == b || (a.isAnonymous() && b.isAnonymous()); };
    if (type.element != old.type.element || type.rank() != old.type.rank() ||
        (type.shape && !std::ranges::equal(*type.shape, *old.type.shape, readsAlike)))
      retyped_.push_back({i});
    // Also where nothing has changed: an operator that is declared later gives the model before the edit new facts,
    // which must not outlast it.
    if (model_[ValueId{i}].isDefined()) transaction_.setFacts({i}, std::move(found[i]));
  }
}

void Editing::redeclare(const Retype& retype) {
  std::vector<bool> isRetyped(model_.valueCapacity());
  for (uint32_t i = 0; i < isRetyped.size(); ++i) {
    const Value& value = model_[ValueId{i}];
    const bool isModelInput = value.isInput && value.graph == Model::mainGraph;
    if (!value.declared || !value.isDefined() || value.isOpaque || isModelInput) continue;
    const std::optional<Type> type = retype({i});
    if (!type || !isNews(*type, *value.declared)) continue;
    transaction_.declare({i}, value.isInput, std::make_shared<Type>(*type));
    isRetyped[i] = true;
  }
  const auto isStale = [&](const Declaration& item) { return isRetyped[item.value.index] && !item.extra.empty(); };
  for (const GraphId graph : model_.graphs()) {
    for (const List list : {List::Inputs, List::Outputs, List::ValueInfo}) {
      const std::vector<Declaration>& listed = model_[graph].*change::Declarations::memberOf(list);
      if (std::ranges::none_of(listed, isStale)) continue;
      std::vector<Declaration> items = listed;
      for (Declaration& item : items) {
        if (isStale(item)) item.extra = redeclared(item.extra, *model_[item.value].declared);
      }
      transaction_.setDeclarations(graph, list, std::move(items));
    }
  }
}

// A declared name is no proof that two sizes are equal, and a runtime would fold a false number into the model.
void Editing::narrowDeclarations() {
  redeclare([&](ValueId id) -> std::optional<Type> {
    const Value& value = model_[id];
    if (value.graph != Model::mainGraph || value.declared->composite) return std::nullopt;
    Type type = *value.declared;
    const Type& found = value.facts.type;
    if (found.shape && found.rank() != type.rank()) type.shape = mapped(*found.shape, asDeclared);
    for (int64_t axis = 0; axis < found.rank(); ++axis) {
      if (const Dim size = (*found.shape)[axis]; size.isKnown()) (*type.shape)[axis] = size;
    }
    return type;
  });
}

void Editing::renewDeclarations() {
  const std::vector<bool> isBelow = valuesBelow(model_, retyped_);
  redeclare([&](ValueId id) -> std::optional<Type> {
    if (!isBelow[id.index]) return std::nullopt;
    const Value& value = model_[id];
    Type type = *value.declared;
    if (type.composite) return Type{.composite = withoutShapes(type.composite)};
    const Type& found = value.facts.type;
    if (found.element != DataType::Unknown) type.element = found.element;
    if (found.shape && (type.shape || value.graph == Model::mainGraph)) {
      type.shape = mapped(*found.shape, asDeclared);
    } else if (type.shape) {
      type.shape = Shape(type.shape->size());
    }
    return type;
  });
}

std::vector<NodeId> Editing::touchedNodes() {
  std::vector<NodeId> nodes = transaction_.edit().added;
  for (const ValueId id : changed_) append(nodes, mapped(model_[id].uses, &Use::node));
  for (const Change& item : transaction_.edit().changes) {
    if (const auto* input = std::get_if<change::Input>(&item)) nodes.push_back(input->node);
    if (const auto* set = std::get_if<change::Initializer>(&item))
      append(nodes, mapped(model_[set->value].uses, &Use::node));
  }
  sortUnique(nodes);
  std::erase_if(nodes, [&](NodeId id) { return !model_[id].alive; });
  model_.sortNodes(nodes);
  return nodes;
}

std::optional<Edit> Editing::commit() {
  if (transaction_.edit().changes.empty()) return std::nullopt;
  Edit edit = transaction_.commit();
  edit.kind = Edit::Kind::ByHand;
  edit.rule = title;
  edit.effect = std::make_shared<EditEffect>(std::move(effect));
  return edit;
}

std::string nodeText(const Model& model, NodeId node) {
  const std::string scope = scopeOf(model, model[node].graph);
  return fmt::format("the {} `{}`{}{}", model[node].op.name(), labelOf(model, node), scope.empty() ? "" : " in ",
                     scope);
}

std::string listedOrCounted(const std::vector<std::string>& items, std::string_view noun) {
  constexpr size_t mostListed = 3;
  return items.size() <= mostListed ? joinWords(items, "and") : counted(items.size(), noun);
}

}  // namespace graft
