#include "core/edits/make_edit.h"

#include <absl/cleanup/cleanup.h>

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/editing.h"
#include "core/edits/named_inputs.h"
#include "core/graph/queries.h"
#include "core/ops/problems.h"

namespace graft {
namespace {

struct Port {
  ValueId value;
  std::string type;
};

std::vector<Port> portsOf(const Model& model, const std::vector<ValueId>& values) {
  return mapped(values, [&](ValueId id) {
    return Port{id, typeText(model[id].declared ? *model[id].declared : model[id].facts.type)};
  });
}

/// Weights that are also inputs are left out: there may be hundreds.
std::vector<Port> inputPortsOf(const Model& model) {
  std::vector<ValueId> inputs = inputsOf(model);
  std::erase_if(inputs, [&](ValueId id) { return model[id].initializer != nullptr; });
  return portsOf(model, inputs);
}

std::vector<Port> outputPortsOf(const Model& model) {
  return portsOf(model, mapped(model[Model::mainGraph].outputs, &Declaration::value));
}

void addChanges(std::vector<std::string>& changes, const Model& model, std::string_view kind,
                const std::vector<Port>& before, const std::vector<Port>& after) {
  for (const Port& port : before) {
    const Value& value = model[port.value];
    const auto now = std::ranges::find(after, port.value, &Port::value);
    if (now == after.end() && !(value.constant && kind == "input")) {
      changes.push_back(fmt::format("the {} `{}` goes", kind, value.name));
    } else if (now != after.end() && now->type != port.type) {
      changes.push_back(fmt::format("the {} `{}`: {} → {}", kind, value.name, port.type, now->type));
    }
  }
  for (const Port& port : after) {
    if (std::ranges::find(before, port.value, &Port::value) == before.end())
      changes.push_back(fmt::format("a new {} `{}`: {}", kind, model[port.value].name, port.type));
  }
}

struct Made {
  std::optional<Edit> edit;
  std::vector<NodeId> touched;
};

Made make(Model& model, const ModelEdit& request) {
  requireWhole(model);
  const std::vector<Port> inputs = inputPortsOf(model);
  const std::vector<Port> outputs = outputPortsOf(model);
  Editing editing(model);
  std::visit([&](const auto& edit) { perform(editing, edit); }, request);
  if (!std::holds_alternative<RenamePorts>(request)) {
    addChanges(editing.effect.changes, model, "input", inputs, inputPortsOf(model));
    addChanges(editing.effect.changes, model, "output", outputs, outputPortsOf(model));
  }
  std::vector<NodeId> touched = editing.touchedNodes();
  return {editing.commit(), std::move(touched)};
}

/// It may be meant for other shapes than it has now.
bool isInBranch(const Model& model, GraphId graph) {
  for (; model[graph].owner; graph = model.parentOf(graph)) {
    if (model[model[graph].owner].op.is("If")) return true;
  }
  return false;
}

/// The words of ONNX's own inference tell a user less than the shapes do.
std::string explained(const Model& model, NodeId node, const std::string& problem) {
  std::vector<ValueId> inputs = model[node].inputs;
  std::erase(inputs, ValueId());
  const std::string types =
      joinWords(briefly(mapped(inputs, [&](ValueId id) { return typeText(model[id].facts.type); })), "and");
  return problem.find("Can't merge shape info") != std::string::npos
             ? fmt::format("its inputs {} do not fit together", types)
             : fmt::format("{} (it reads {})",
                           problem.starts_with('[') ? problem.substr(problem.find(' ') + 1) : problem, types);
}

struct BrokenNode {
  std::string node, why;
};

/// The first of `nodes` that has a problem with `edits` in effect, as they are, and none without them.
std::optional<BrokenNode> firstBroken(Model& model, const std::vector<Edit*>& edits, const std::vector<NodeId>& nodes) {
  const NodeId edited = edits[0]->root;
  std::vector<std::pair<NodeId, std::string>> problems;
  for (const NodeId id : nodes) {
    if (isInBranch(model, model[id].graph) && !(edited && model[edited].graph == model[id].graph)) continue;
    if (const std::optional<std::string> why = problemAt(model, id))
      problems.emplace_back(id, explained(model, id, *why));
  }
  if (problems.empty()) return std::nullopt;
  for (Edit* edit : std::views::reverse(edits)) model.undo(*edit);
  const absl::Cleanup redo = [&] {
    for (Edit* edit : edits) model.redo(*edit);
  };
  for (const auto& [id, why] : problems) {
    if (!model[id].alive || !problemAt(model, id)) return BrokenNode{nodeText(model, id), why};
  }
  return std::nullopt;
}

std::optional<BrokenNode> brokenAt(Model& model, Edit& freeing, const NamedSizes& sizes) {
  FixSizes fix;
  for (const auto& [name, size] : sizes) fix.sizes.push_back({name, size});
  Made trial = make(model, fix);
  if (!trial.edit) return std::nullopt;
  const absl::Cleanup undo = [&] { model.undo(*trial.edit); };
  return firstBroken(model, {&freeing, &*trial.edit}, trial.touched);
}

/// Each size must be able to take some other value: on its own, or together with the others.
void requireUnpinned(Model& model, Edit& edit) {
  NamedSizes old;
  NamedSizes doubled;
  for (const FreedSize& freed : edit.effect->freed) {
    old[freed.name] = freed.oldSize;
    doubled[freed.name] = std::max<int64_t>(2 * freed.oldSize, 2);
  }
  for (const FreedSize& freed : edit.effect->freed) {
    const auto with = [&](int64_t size) {
      NamedSizes sizes = old;
      sizes[freed.name] = size;
      return sizes;
    };
    const int64_t size = doubled[freed.name];
    const std::optional<BrokenNode> broken = brokenAt(model, edit, with(size));
    if (!broken || (old.size() > 1 && !brokenAt(model, edit, doubled))) continue;
    // A table may limit it from above. Of 1 nothing follows, since it broadcasts.
    if (freed.oldSize >= 4 && !brokenAt(model, edit, with(freed.oldSize / 2))) continue;
    fail("{} pins `{}` to {}: at {}, {}", broken->node, freed.name, freed.oldSize, size, broken->why);
  }
}

}  // namespace

std::optional<Edit> tryEdit(Model& model, const ModelEdit& edit) { return make(model, edit).edit; }

std::optional<Edit> makeEdit(Model& model, const ModelEdit& edit) {
  Made made = make(model, edit);
  if (!made.edit) return std::nullopt;
  absl::Cleanup undo = [&] { model.undo(*made.edit); };
  requireUnpinned(model, *made.edit);
  if (const std::optional<BrokenNode> broken = firstBroken(model, {&*made.edit}, made.touched))
    fail("`{}` would break {}: {}", made.edit->rule, broken->node, broken->why);
  std::move(undo).Cancel();
  return std::move(made.edit);
}

EditPreview previewOf(Model& model, const ModelEdit& edit) {
  const size_t nodesBefore = model.nodeCount();
  std::optional<Edit> made;
  if (std::optional<std::string> failure = failureOf([&] { made = makeEdit(model, edit); })) return {*failure};
  if (!made) return {};
  const size_t nodesAfter = model.nodeCount();
  model.undo(*made);
  const EditEffect& effect = *made->effect;
  return {{}, made->rule, briefly(effect.changes), effect.warnings, nodesBefore, nodesAfter, effect.changesResults};
}

std::vector<std::string> briefly(std::vector<std::string> changes) {
  constexpr size_t mostListed = 8;
  if (const size_t count = changes.size(); count > mostListed) {
    changes.resize(mostListed);
    changes.back() = fmt::format("and {} more", count - mostListed + 1);
  }
  return changes;
}

}  // namespace graft
