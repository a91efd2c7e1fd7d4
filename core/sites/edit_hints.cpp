#include "core/sites/edit_hints.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/rewrite/static_values.h"

namespace graft {
namespace {

void addFix(EditHint& hint, const Model& model, const std::vector<Dependence::Axis>& axes) {
  FixSizes fix;
  for (const auto& [input, axis] : axes) {
    const std::string& name = model[input].name;
    const Shape& shape = *model[input].facts.type.shape;
    if (shape[axis].isAnonymous()) {
      fix.shapes.push_back({name, Sizes(shape.size(), FixSizes::open)});
      fix.shapes.back().sizes[axis] = 1;
      hint.options.push_back(fmt::format("--fix {}:{}=N", name, axis));
    } else {
      fix.sizes.push_back({shape[axis].text(), 1});
      hint.options.push_back(fmt::format("--fix {}=N", shape[axis].text()));
    }
  }
  // 1 is a fair guess for a batch, and for nothing else.
  const bool isBatch = axes.size() == 1 && axes[0].axis == 0 && model[axes[0].input].facts.type.rank() > 1;
  const std::string size = fix.sizes.empty() ? "the first axis" : fix.sizes[0].name;
  hint.offers.push_back({std::move(fix), isBatch ? fmt::format("Fix {} to 1", size) : "Fix sizes", isBatch});
}

/// The hint that makes constants of these values, if they need nothing but an edit. `effect` follows the options.
std::optional<EditHint> hintToFold(const Model& model, std::vector<ValueId> values, std::string_view effect) {
  const Dependence dependence = dependenceOf(model, std::move(values));
  if (dependence.onData) return std::nullopt;
  EditHint hint;
  if (!dependence.weights.empty()) {
    hint.offers.push_back({FreezeWeights{}, "Freeze the weights"});
    hint.options.emplace_back("--freeze");
  }
  BindInputs bind;
  for (const ValueId input : dependence.options) {
    bind.bindings.push_back({model[input].name});
    hint.options.push_back(fmt::format("--bind {}=VALUE", model[input].name));
  }
  if (!bind.bindings.empty()) hint.offers.push_back({std::move(bind), "Bind an input", false});
  if (!dependence.sizes.empty()) addFix(hint, model, dependence.sizes);
  if (hint.offers.empty()) return std::nullopt;
  hint.text = fmt::format("with `{}` {}", join(hint.options, " "), effect);
  return hint;
}

/// A part at one end of the main graph.
struct Cut {
  absl::flat_hash_set<NodeId> nodes;
  /// The values at which the rest would start or end.
  std::vector<ValueId> values;
};

/// Nothing if the part would be much of the model.
template <class Neighbours>
std::optional<Cut> spreadFrom(const Model& model, NodeId node, Neighbours neighboursOf) {
  const size_t most = std::clamp<size_t>(model.nodeCount() / 3, 1, 150);
  Cut cut{{node}};
  for (std::vector pending{node}; !pending.empty();) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId other : neighboursOf(id)) {
      if (cut.nodes.insert(other).second) pending.push_back(other);
    }
    if (cut.nodes.size() > most) return std::nullopt;
  }
  return cut;
}

std::vector<NodeId> readersOf(const Model& model, ValueId value) {
  if (!value) return {};
  return mapped(model[value].uses, [&](const Use& use) { return model.ancestorIn(Model::mainGraph, use.node); });
}

std::vector<ValueId> computedInputsOf(const Model& model, NodeId node) {
  std::vector<ValueId> values = readBy(model, node);
  std::erase_if(values, [&](ValueId value) { return !model[value].producer || model[value].constant; });
  return values;
}

std::optional<Cut> partAbove(const Model& model, NodeId node) {
  return spreadFrom(model, node, [&](NodeId id) {
    return mapped(computedInputsOf(model, id), [&](ValueId value) { return model[value].producer; });
  });
}

bool comesOfWeightsAlone(const Model& model, NodeId node) {
  const auto isData = [&](ValueId value) { return model[value].isInput && !model[value].initializer; };
  const auto readsData = [&](NodeId id) { return std::ranges::any_of(readBy(model, id), isData); };
  const std::optional<Cut> above = partAbove(model, node);
  return above && std::ranges::none_of(above->nodes, readsData);
}

std::optional<Cut> cutAtStart(const Model& model, NodeId node) {
  std::optional<Cut> cut = partAbove(model, node);
  if (!cut) return cut;
  // What the nodes above it make for others can still be computed.
  for (const ValueId output : model[node].outputs) {
    if (output && model[output].isOutput()) return std::nullopt;
    if (output && model[output].isUsed()) cut->values.push_back(output);
  }
  return cut;
}

std::optional<Cut> cutAtEnd(const Model& model, NodeId node) {
  std::optional<Cut> cut = spreadFrom(model, node, [&](NodeId id) {
    std::vector<NodeId> readers;
    for (const ValueId output : model[id].outputs) append(readers, readersOf(model, output));
    return readers;
  });
  if (!cut) return cut;
  std::vector<ValueId> values = mapped(model[Model::mainGraph].outputs, &Declaration::value);
  for (const NodeId id : cut->nodes) append(values, computedInputsOf(model, id));
  std::erase_if(values, [&](ValueId value) { return cut->nodes.contains(model[value].producer); });
  sortUnique(values);
  cut->values = std::move(values);
  return cut;
}

std::optional<EditHint> hintToCut(const Model& model, NodeId node) {
  constexpr size_t mostValues = 6;
  // The caller does not have those.
  if (comesOfWeightsAlone(model, node)) return std::nullopt;
  std::optional<Cut> start = cutAtStart(model, node);
  std::optional<Cut> end = cutAtEnd(model, node);
  const auto mayBePort = [&](ValueId value) {
    const Type& type = model[value].facts.type;
    return type.composite || type.element != DataType::Unknown;
  };
  for (std::optional<Cut>* cut : {&start, &end}) {
    if (!*cut) continue;
    const std::vector<ValueId>& values = (*cut)->values;
    if (values.empty() || values.size() > mostValues || !std::ranges::all_of(values, mayBePort)) cut->reset();
  }
  if (!start && !end) return std::nullopt;
  const bool atStart = start && (!end || start->nodes.size() <= end->nodes.size());
  const Cut& cut = atStart ? *start : *end;
  const std::vector<std::string> names = mapped(cut.values, [&](ValueId value) { return model[value].name; });
  EditHint hint;
  hint.offers.push_back(atStart ? EditOffer{CutModel{.from = names}, "Cut off the start"}
                                : EditOffer{CutModel{.to = names}, "Cut off the end"});
  hint.options = mapped(names, [&](const std::string& name) { return (atStart ? "--from " : "--to ") + name; });
  const size_t others = cut.nodes.size() - 1;
  hint.text = fmt::format("it lies at the model's {}: `{}` leaves it{} to the caller", atStart ? "start" : "end",
                          join(hint.options, " "), others == 0 ? "" : " and " + counted(others, "other node"));
  return hint;
}

}  // namespace

std::optional<EditHint> editHintFor(const Model& model, NodeId node, bool isListed) {
  const Node& own = model[node];
  std::optional<EditHint> fold = hintToFold(model, own.outputs, "it folds away");
  if (!fold && own.op.is("If")) fold = hintToFold(model, own.inputs, "only one branch is left");
  if (!fold && isListed && !own.inputs.empty())
    fold = hintToFold(model, {own.inputs.begin() + 1, own.inputs.end()}, "its operands are constant, which may do");
  const NodeId outermost = model.ancestorIn(Model::mainGraph, node);
  return fold || !outermost ? fold : hintToCut(model, outermost);
}

}  // namespace graft
