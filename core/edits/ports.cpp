// The edits that choose and name a model's inputs and outputs: cut, expose and rename.
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/editing.h"
#include "core/edits/named_inputs.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

/// Of all graphs. A name that only value_info has is none.
std::vector<ValueId> liveValuesOf(const Model& model) {
  std::vector<ValueId> values;
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (value.isDefined() && model[value.graph].alive && (!value.isOpaque || value.sparse)) values.push_back({i});
  }
  return values;
}

/// A value of the main graph, by its name or else by that of its node.
ValueId requireValue(const Model& model, const std::vector<ValueId>& live, const std::string& name) {
  ValueId inner;
  for (const ValueId id : live) {
    if (!isNamed(model[id].name, name)) continue;
    if (model[id].graph == Model::mainGraph) return id;
    inner = id;
  }
  std::vector<std::string> names;
  for (const ValueId id : live) {
    const Value& value = model[id];
    if (value.graph != Model::mainGraph) continue;
    if (value.producer && !name.empty() && model[value.producer].name == name)
      return firstOutput(model[value.producer]);
    names.push_back(value.name);
  }
  if (inner)
    fail("`{}` is inside {}, and only a value of the main graph can be an input or output", name,
         scopeOf(model, model[inner].graph));
  fail("the model has no value `{}`{}", name, suggestion(name, names));
}

std::vector<ValueId> requireValues(const Model& model, const std::vector<std::string>& names) {
  const std::vector<ValueId> live = liveValuesOf(model);
  std::vector<ValueId> values;
  for (const std::string& name : names) addOnce(values, requireValue(model, live, name));
  return values;
}

std::string quotedNamesOf(const Model& model, const std::vector<ValueId>& values) {
  return listedOrCounted(mapped(values, [&](ValueId id) { return model[id].name; }), "value");
}

/// The inputs without a default from which `values` are computed.
std::vector<ValueId> inputsAbove(const Model& model, const std::vector<ValueId>& values) {
  std::vector<ValueId> pending = values;
  std::unordered_set<ValueId> seen;
  while (!pending.empty()) {
    const ValueId id = pending.back();
    pending.pop_back();
    if (seen.insert(id).second && model[id].producer) append(pending, readBy(model, model[id].producer));
  }
  std::vector<ValueId> inputs = inputsOf(model);
  std::erase_if(inputs,
                [&](ValueId id) { return !seen.contains(id) || model[id].initializer || contains(values, id); });
  return inputs;
}

void removeWhatNoOutputNeeds(Editing& editing) {
  const Model& model = editing.model();
  std::vector<ValueId> values = liveValuesOf(model);
  std::erase_if(values, [&](ValueId id) { return model[id].graph != Model::mainGraph; });
  editing.transaction().removeUnused(values);
  std::vector<ValueId> unused = inputsOf(model);
  std::erase_if(unused, [&](ValueId id) { return model[id].isUsed(); });
  editing.removeInputs(unused);
  editing.transaction().removeUnused(unused);
}

/// A new input may have the name of a size only from its declaration. On an input a name is a fact, so it loses one
/// that another size has too. The facts must still be those from before the cut.
void partUnprovenNames(Editing& editing, std::vector<std::pair<ValueId, Type>> inputs) {
  const Model& model = editing.model();
  std::map<std::string, Dim> meanings;
  for (const ValueId id : inputsOf(model)) {
    for (const Dim size : model[id].facts.type.shape.value_or(Shape())) {
      if (size.isSymbolic() && !size.isAnonymous()) meanings.emplace(size.text(), size);
    }
  }
  for (auto& [id, type] : inputs) {
    const std::optional<Shape>& found = model[id].facts.type.shape;
    for (int64_t axis = 0; axis < type.rank(); ++axis) {
      Dim& size = (*type.shape)[axis];
      if (!size.isSymbolic()) continue;
      const Dim meant = found ? (*found)[axis] : Dim();
      const auto [known, isNew] = meanings.emplace(size.text(), meant);
      if (!isNew && (meant.isUnknown() || known->second != meant)) size = {};
    }
  }
  editing.declareInputs(inputs);
}

}  // namespace

void perform(Editing& editing, const CutModel& edit) {
  const Model& model = editing.model();
  Transaction& transaction = editing.transaction();
  const std::vector<ValueId> from = requireValues(model, edit.from);
  const std::vector<ValueId> to = requireValues(model, edit.to);
  if (from.empty() && to.empty()) return;
  const std::vector<ValueId> above = inputsAbove(model, from);
  if (!to.empty()) editing.setOutputs(to);
  std::vector<std::pair<ValueId, Type>> inputs;
  for (const ValueId id : from) {
    const Value& value = model[id];
    if (value.isInput && !value.initializer) continue;
    if (value.isOpaque || (value.isPinned && value.initializer)) fail("`{}` cannot become an input", value.name);
    inputs.emplace_back(id, editing.portType(id));
    if (value.producer) transaction.detach(id);
    if (value.initializer) transaction.removeInitializer(id);
  }
  editing.declareInputs(inputs);
  removeWhatNoOutputNeeds(editing);
  for (const ValueId id : from) {
    if (!model[id].isUsed()) fail("after the cut no output needs `{}`", model[id].name);
  }
  partUnprovenNames(editing, inputs);
  for (const ValueId id : above) {
    if (!model[id].isInput) continue;
    const std::vector<NodeId> users = usersOf(model, id);
    editing.effect.warnings.push_back(fmt::format("the input `{}` stays, since {} still needs it", model[id].name,
                                                  users.empty() ? "an output" : nodeText(model, users[0])));
  }
  editing.title = "Cut" + (from.empty() ? "" : " from " + quotedNamesOf(model, from)) +
                  (to.empty() ? "" : " to " + quotedNamesOf(model, to));
  if (!inputs.empty()) editing.infer();
}

void perform(Editing& editing, const ExposeValues& edit) {
  const Model& model = editing.model();
  std::vector<ValueId> outputs = mapped(model[Model::mainGraph].outputs, &Declaration::value);
  std::vector<ValueId> added = requireValues(model, edit.values);
  std::erase_if(added, [&](ValueId id) { return contains(outputs, id); });
  append(outputs, added);
  editing.setOutputs(outputs);
  editing.title = "Expose " + quotedNamesOf(model, added);
}

void perform(Editing& editing, const RenamePorts& edit) {
  const Model& model = editing.model();
  const std::vector<ValueId> live = liveValuesOf(model);
  // All are looked up first, so that two can change names.
  std::vector<ValueId> ports;
  std::vector<std::string> names;
  for (const auto& [before, after] : edit.names) {
    const ValueId id = requireValue(model, live, before);
    const Value& port = model[id];
    if (!port.isInput && !port.isOutput()) fail("`{}` is neither an input nor an output", before);
    if (after.empty()) fail("`{}` needs a new name", before);
    if (contains(ports, id)) fail("`{}` is renamed twice", before);
    if (contains(names, after)) fail("two values cannot both be named `{}`", after);
    if (port.name == after) continue;
    if (port.isPinned || port.isOpaque)
      fail("`{}` must keep its name: a part of the file that Graft only carries through has it", before);
    ports.push_back(id);
    names.push_back(after);
  }
  for (const ValueId id : live) {
    if (model[id].graph == Model::mainGraph && contains(names, model[id].name) && !contains(ports, id))
      fail("the model already has a value `{}`", model[id].name);
  }
  std::vector<Declaration> infos = model[Model::mainGraph].valueInfo;
  const auto isLeftOver = [&](const Declaration& info) {
    return model[info.value].isOpaque && contains(names, model[info.value].name);
  };
  if (std::erase_if(infos, isLeftOver) > 0)
    editing.transaction().setDeclarations(Model::mainGraph, change::Declarations::List::ValueInfo, std::move(infos));
  std::vector<std::string> parts;
  for (size_t i = 0; i < ports.size(); ++i) {
    const Value& port = model[ports[i]];
    parts.push_back(fmt::format("{} to {}", port.name, names[i]));
    editing.effect.changes.push_back(
        fmt::format("the {} `{}` is now `{}`", port.isInput ? "input" : "output", port.name, names[i]));
    editing.transaction().rename(ports[i], names[i]);
  }
  editing.title = "Rename " + listedOrCounted(parts, "value");
}

}  // namespace graft
