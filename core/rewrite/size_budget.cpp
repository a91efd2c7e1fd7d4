// Bytes are counted in doubles, since a type may promise more of them than an integer holds.
#include "core/rewrite/size_budget.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

constexpr double spareShare = 0.04;
constexpr double spareBytes = 48'000;
/// A short list, such as a shape, is always worth a node.
constexpr double freeBytes = 64;

/// A result of unknown size needs some room, and the pass limits it once it is computed.
double bytesOf(const Type& type) {
  const auto bytes = type.byteSize();
  return bytes ? static_cast<double>(*bytes) : 2 * freeBytes;
}

double bytesOf(const Model& model, std::vector<ValueId> values) {
  sortUnique(values);
  double total = 0;
  for (const ValueId id : values) total += id ? bytesOf(model[id].facts.type) : 0;
  return total;
}

/// About what a node takes in a file, without its attributes.
double bytesOf(const Model& model, const Node& node) {
  size_t bytes = node.name.size() + node.op.type().size() + node.madeBy.text().size() + node.extra.text().size();
  for (const auto* values : {&node.inputs, &node.outputs}) {
    for (const ValueId id : *values) bytes += id ? model[id].name.size() : 0;
  }
  return static_cast<double>(bytes);
}

/// The constants that only these nodes read. `nodes` is sorted.
std::vector<ValueId> freedBy(const Model& model, const std::vector<NodeId>& nodes) {
  const auto isAmong = [&](const Use& use) { return std::ranges::binary_search(nodes, use.node); };
  std::vector<ValueId> freed;
  for (const NodeId node : nodes) {
    for (const ValueId id : model[node].inputs) {
      if (id && model[id].constant && model[id].outputCount == 0 && std::ranges::all_of(model[id].uses, isAmong))
        freed.push_back(id);
    }
  }
  return freed;
}

double growthByFolding(const Model& model, const std::vector<NodeId>& nodes) {
  std::vector<ValueId> results;
  for (const NodeId node : nodes) append(results, model[node].outputs);
  std::erase_if(results, [&](ValueId id) { return !id || !model[id].isUsed(); });
  return bytesOf(model, std::move(results)) - bytesOf(model, freedBy(model, nodes));
}

bool canBeFolded(const Model& model, NodeId node) {
  return std::ranges::all_of(model[node].inputs, [&](ValueId id) { return !id || model[id].constant; }) &&
         mayBeComputed(Call(model, node));
}

}  // namespace

SizeBudget::SizeBudget(const Model& model)
    : model_(model), limit_(static_cast<double>(model.weightBytes()) * (1 + spareShare) + spareBytes) {}

void SizeBudget::record(const Edit& edit) {
  for (const NodeId id : edit.removed) limit_ += bytesOf(model_, model_[id]);
  for (const NodeId id : edit.added) limit_ -= bytesOf(model_, model_[id]);
}

bool SizeBudget::hasRoomFor(double bytes) const {
  return bytes <= freeBytes || static_cast<double>(model_.weightBytes()) + bytes <= limit_;
}

bool SizeBudget::allowsFolding(NodeId node) const {
  // Most results fit without a look at what they free.
  if (hasRoomFor(bytesOf(model_, model_[node].outputs)) || hasRoomFor(growthByFolding(model_, {node}))) return true;
  // Nodes that take a weight apart free it together.
  constexpr size_t mostParts = 1024;
  return std::ranges::any_of(model_[node].inputs, [&](ValueId input) {
    if (!input || model_[input].uses.size() > mostParts || bytesOf(model_[input].facts.type) <= freeBytes) return false;
    std::vector<NodeId> readers = mapped(model_[input].uses, &Use::node);
    sortUnique(readers);
    return std::ranges::all_of(readers, [&](NodeId reader) { return canBeFolded(model_, reader); }) &&
           hasRoomFor(growthByFolding(model_, readers));
  });
}

bool SizeBudget::allows(const Attempt& match) const {
  const Plan& plan = *match.plan;
  const std::vector<int> results = mapped(match.results, &Substitution::value);
  std::vector<int> stored = results;
  for (const int index : plan.nodesFor(results)) {
    for (const Input& input : plan.node(index).call.inputs) {
      if (input && !plan.node(index).computed) stored.push_back(static_cast<int>(input.handle));
    }
  }
  sortUnique(stored);
  const std::vector<ValueId> stillRead = mapped(stored, [&](int index) { return plan.value(index).existing; });
  std::erase_if(stored, [&](int index) { return plan.value(index).existing || !plan.value(index).isConstant; });
  double added = 0;
  for (const int index : stored) added += bytesOf(plan.value(index).facts.type);
  if (added <= freeBytes) return true;

  // A shared node goes too, if the match was all that read it.
  std::vector<NodeId> gone = match.removed;
  for (const NodeId id : match.nodeIds(model_) | std::views::reverse) {
    const auto isLeftUnread = [&](ValueId output) {
      return !output || (model_[output].outputCount == 0 && !contains(stillRead, output) &&
                         std::ranges::all_of(model_[output].uses, [&](Use use) { return contains(gone, use.node); }));
    };
    if (std::ranges::all_of(model_[id].outputs, isLeftUnread)) gone.push_back(id);
  }
  sortUnique(gone);
  std::vector<ValueId> freed = freedBy(model_, gone);
  std::erase_if(freed, [&](ValueId id) { return contains(stillRead, id); });
  std::vector<ValueId> copied = plan.leavesOf(stored);
  std::erase_if(copied, [&](ValueId id) { return contains(freed, id); });
  const double growth = added - bytesOf(model_, freed);
  // No built-in rule may do what folding was refused.
  const bool folds =
      match.rule->span.source->builtIn && std::ranges::any_of(gone, [&](NodeId id) { return canBeFolded(model_, id); });
  return hasRoomFor(folds ? growth : std::min(growth, bytesOf(model_, copied)));
}

}  // namespace graft
