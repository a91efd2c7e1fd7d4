#include "core/verify/gaps.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/queries.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

/// The sizes that some symbols have in one run.
class SeenSizes {
 public:
  void learn(const Value& value, const NamedTensors& tensors) {
    const NamedTensor* found = findNamed(tensors, value.name);
    if (!found || value.facts.type.rank() != std::ssize(found->tensor->sizes())) return;
    for (size_t axis = 0; axis < found->tensor->sizes().size(); ++axis)
      seen_.emplace_back((*value.facts.type.shape)[axis], found->tensor->sizes()[axis]);
  }

  std::optional<int64_t> at(const std::optional<Shape>& shape, size_t axis) const {
    if (!shape || axis >= shape->size()) return std::nullopt;
    if ((*shape)[axis].isKnown()) return (*shape)[axis].value();
    const auto found = std::ranges::find_if(seen_, [&](const auto& entry) { return entry.first == (*shape)[axis]; });
    return found == seen_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::vector<std::pair<Dim, int64_t>> seen_;
};

Sizes guessedSizes(const Value& value, const SeenSizes& seen, const Tensor* like) {
  const std::optional<Shape>& shape = value.facts.type.shape;
  if (!shape && !like) fail("the shape of `{}` is not known", value.name);
  if (!shape) return like->sizes();
  Sizes sizes = like && like->sizes().size() == shape->size() ? like->sizes() : Sizes(shape->size(), 1);
  const std::optional<Shape> declared = value.declared ? value.declared->shape : std::nullopt;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = seen.at(shape, axis).value_or(seen.at(declared, axis).value_or(sizes[axis]));
  return sizes;
}

}  // namespace

Borders::Borders(const Model& model, Gaps given, const std::function<bool(const std::string&)>& originalHas)
    : gaps(std::move(given)) {
  if (gaps.nodes.empty()) return;
  std::unordered_set<ValueId> missing;
  std::vector<ValueId> read;
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    const std::vector<ValueId> inputs = readBy(model, id);
    if (std::ranges::any_of(inputs, [&](ValueId input) { return missing.contains(input); })) gaps.nodes.insert(id);
    if (!gaps.nodes.contains(id)) continue;
    append(read, inputs);
    for (const ValueId output : model[id].outputs) {
      if (!output || model[output].constant) continue;
      if (!originalHas(model[output].name)) {
        missing.insert(output);
      } else if (!model[output].uses.empty()) {
        fed.push_back(model[output].name);
      }
    }
  }

  std::unordered_set<ValueId> seen;
  while (!read.empty()) {
    const ValueId id = read.back();
    read.pop_back();
    const Value& value = model[id];
    if (missing.contains(id) || !seen.insert(id).second ||
        (value.constant && value.constant->count() > largestConstant))
      continue;
    const size_t before = compared.size();
    const bool isComputed = (value.producer || value.constant) && !gaps.makes(value);
    if (isComputed && originalHas(value.name)) compared.emplace_back(id, value.name);
    for (auto [next, end] = gaps.formerNames.equal_range(id); next != end; ++next) {
      if (next->second != value.name && originalHas(next->second)) compared.emplace_back(id, next->second);
    }
    if (isComputed && value.producer && compared.size() == before) append(read, readBy(model, value.producer));
  }
}

std::unordered_map<std::string, ValueId> valuesOfARun(const Model& model) {
  std::vector<ValueId> all = mapped(model[Model::mainGraph].inputs, &Declaration::value);
  for (const NodeId id : model.nodesOf(Model::mainGraph)) append(all, model[id].outputs);
  std::unordered_map<std::string, ValueId> values;
  for (const ValueId id : all) {
    if (id && !model[id].constant && !model[id].initializer && !model[id].facts.type.composite)
      values.emplace(model[id].name, id);
  }
  return values;
}

RunResult madeUpResults(const Model& model, NodeId node, const NamedTensors& inputs, const NamedTensors& feed) {
  SeenSizes seen;
  for (const Declaration& input : model[Model::mainGraph].inputs) seen.learn(model[input.value], feed);
  const Tensor* like = nullptr;
  for (const ValueId id : readBy(model, node)) {
    seen.learn(model[id], inputs);
    const NamedTensor* given = findNamed(inputs, model[id].name);
    // The first input of an If or a Loop is nothing like its results.
    const bool isControl = !model[node].bodies().empty() && id == model[node].input(0);
    if (!like && given && !isControl) like = given->tensor.get();
  }
  size_t seed = node.index;
  for (const NamedTensor& input : feed) seed = 31 * seed + input.tensor->fingerprint();
  constexpr size_t variants = 1U << 20U;
  Sizer sizer({}, {});
  Filler filler(static_cast<int>(seed % variants), {}, sizer);
  RunResult result;
  const auto failure = failureOf([&] {
    for (const ValueId id : model[node].outputs) {
      if (!id || !model[id].isUsed()) continue;
      Value value = model[id];
      DataType& type = value.facts.type.element;
      if (value.facts.type.composite) fail("`{}` is no plain tensor", value.name);
      if (type == DataType::Unknown) type = like ? like->element() : DataType::Float;
      InputHints hints;
      addHints(hints, model, id);
      result.outputs.push_back({value.name, filler.fill(value, hints, guessedSizes(value, seen, like))});
    }
  });
  if (!failure) return result;
  return {.error = fmt::format("the results of {} cannot be made up: {}", model[node].op.name(), *failure)};
}

}  // namespace graft
