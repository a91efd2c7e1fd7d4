// First a flood from the Transpose gives each node that it can reach a permutation. Then every value at which a
// Transpose would come or go is priced, and a minimum cut picks the nodes.
#include "core/rewrite/passes/transposed_region.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "core/base/algorithm.h"
#include "core/base/min_cut.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"

namespace graft {
namespace {

/// A longer chain is moved in several rewrites.
constexpr size_t mostNodes = 256;
/// A constant up to this size takes about the room of the Transpose that its copy saves.
constexpr uint64_t smallConstantBytes = 128;

/// A Gather of a list of sizes costs less than a Transpose, but is a node too.
constexpr int64_t listCost = 1, transposeCost = 2, forbidden = 1 << 20;

double estimatedElements(const Value& value) {
  constexpr int64_t typicalSize = 32;
  double count = 1;
  for (const Dim size : value.facts.type.shape.value_or(Shape()))
    count *= static_cast<double>(size.evaluate([](const std::string&) { return typicalSize; }).value_or(typicalSize));
  return count;
}

/// Such a value, as a table that all layers share, ends the region. Going through its readers would take quadratic
/// time.
bool isCrowded(const Value& value) { return value.uses.size() > ReadSet::hubUsers; }

class RegionFinder {
 public:
  RegionFinder(const Model& model, GraphId graph) : model_(model), graph_(graph) {}

  TransposedRegion run(ValueId start, const Sizes& perm) && {
    reach(start, perm);
    // NOLINTNEXTLINE(modernize-loop-convert): it grows.
    for (size_t next = 0; next < values_.size() && !(next > 0 && nodes_.empty()); ++next) spreadFrom(values_[next]);
    TransposedRegion region{.examined = std::move(examined_)};
    if (nodes_.empty()) return region;

    MinCut cut(nodes_.size());
    for (const ValueId value : values_) price(value);
    for (size_t i = 0; i < nodes_.size(); ++i) priceOperands(i);
    for (const Charge& charge : charges_) {
      if (charge.when != When::AnyLeft) cut.chargeIfAnyChosen(charge.group, charge.cost);
      if (charge.when != When::AnyChosen) cut.chargeIfAnyLeft(charge.group, charge.cost);
    }
    const std::vector<bool> chosen = std::move(cut).solve();
    const auto isChosen = [&](size_t item) { return item != MinCut::never && chosen[item]; };
    if (std::ranges::none_of(readersOf(start), isChosen) || movesMore(isChosen)) return region;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (chosen[i]) region.nodes.push_back(std::move(nodes_[i]));
    }
    std::ranges::sort(region.nodes, [&](const auto& a, const auto& b) { return model_.before(a.id, b.id); });
    return region;
  }

 private:
  enum class When : uint8_t { AnyChosen, AnyLeft, Divided };

  /// A node that the model has if so many of a group are permuted.
  struct Charge {
    When when;
    std::vector<size_t> group;
    int64_t cost;
    /// The value whose elements it moves, if any.
    ValueId moved;
  };

  std::optional<Sizes> transposing(NodeId id) const {
    if (!id || model_[id].graph != graph_ || !model_[id].op.is("Transpose")) return std::nullopt;
    return permutationOf(Call(model_, id));
  }

  size_t itemOf(NodeId id) const {
    const auto found = items_.find(id);
    return found == items_.end() ? MinCut::never : found->second;
  }

  /// Whether all permuted nodes have to agree on this value's permutation. The others are adapted for each reader.
  static bool isTracked(const Value& value, const Sizes& perm) {
    if (ignoresPermutation(value, perm)) return false;
    return value.constant ? value.constant->byteSize() > smallConstantBytes
                          : value.facts.type.rank() == std::ssize(perm);
  }

  void reach(ValueId value, const Sizes& perm) {
    if (perms_.try_emplace(value, perm).second) values_.push_back(value);
  }

  void spreadFrom(ValueId id) {
    const Value& value = model_[id];
    const Sizes perm = perms_.at(id);
    if (isCrowded(value)) return;
    if (value.producer && !value.constant) admit(value.producer, perm, std::nullopt);
    // The order of the uses depends on the model's history, and the result must not.
    std::vector<Use> uses = value.uses;
    std::ranges::sort(uses,
                      [&](Use a, Use b) { return a.node == b.node ? a.slot < b.slot : model_.before(a.node, b.node); });
    for (const Use use : uses) admit(use.node, perm, use.slot);
  }

  /// Tries a node whose input at `slot`, or else whose output, has this permutation.
  void admit(NodeId id, const Sizes& perm, std::optional<size_t> slot) {
    const Node& node = model_[id];
    if (node.graph != graph_ || items_.contains(id) || nodes_.size() >= mostNodes) return;
    // Each Transpose above a wide Concat would go through all of its inputs.
    if (node.inputs.size() > mostNodes) return;
    examined_.push_back(id);
    // Rebuilding would compute it, which is for fold_constants and the size budget to decide.
    const auto isConstant = [&](ValueId input) { return !input || model_[input].constant; };
    const Call call(model_, id);
    if (std::ranges::all_of(node.inputs, isConstant) && mayBeComputed(call)) return;
    std::optional<AxisUse> use = axisUseOf(call);
    if (!use || slot.value_or(0) >= use->dataInputs || node.outputs.empty() || contains(node.outputs, ValueId()))
      return;
    const int64_t outputRank = use->rank - std::ssize(use->dropped) + std::ssize(use->added);
    if (std::ssize(perm) != (slot ? use->rank : outputRank)) return;

    PermutedNode permuted{id, std::move(*use), perm, perm};
    const AxisUse& own = permuted.use;
    if (const bool keepsAxes = own.added.empty() && own.dropped.empty(); slot && !keepsAxes) {
      permuted.out = own.added.empty() ? withoutAxes(perm, own.dropped) : widened(perm, own.added, node.outputs[0]);
    } else if (!keepsAxes) {
      permuted.in = own.dropped.empty() ? withoutAxes(perm, own.added) : widened(perm, own.dropped, node.inputs[0]);
    }
    if (!own.allows(permuted.in)) return;

    absl::InlinedVector<std::pair<ValueId, const Sizes*>, 4> linked;
    for (size_t i = 0; i < own.dataInputs; ++i) linked.emplace_back(node.inputs[i], &permuted.in);
    for (const ValueId output : node.outputs) {
      if (!isIdentity(permuted.out) && model_[output].facts.type.rank() != outputRank) return;
      linked.emplace_back(output, &permuted.out);
    }
    for (const auto& [value, wanted] : linked) {
      if (const auto found = perms_.find(value); found != perms_.end() && found->second != *wanted) return;
    }
    for (const auto& [value, wanted] : linked) {
      if (isTracked(model_[value], *wanted)) reach(value, *wanted);
    }
    items_[id] = nodes_.size();
    nodes_.push_back(std::move(permuted));
  }

  /// A permutation for a value that has more axes: if possible, one that a Transpose beside it makes or undoes.
  Sizes widened(const Sizes& perm, const Sizes& axes, ValueId id) const {
    const Value& value = model_[id];
    const auto fits = [&](const Sizes& wide) {
      return wide.size() == perm.size() + axes.size() && withoutAxes(wide, axes) == perm;
    };
    if (const auto found = perms_.find(id); found != perms_.end() && fits(found->second)) return found->second;
    if (const auto made = transposing(value.producer); made && fits(*made)) return *made;
    const auto undone = value.uses.size() == 1 ? transposing(value.uses[0].node) : std::nullopt;
    return undone && fits(inverseOf(*undone)) ? inverseOf(*undone) : withAxes(perm, axes);
  }

  /// The item for a node that would read the permuted value there.
  size_t itemOf(Use use, ValueId value) const {
    const size_t item = itemOf(use.node);
    const bool isData = item != MinCut::never && use.slot < nodes_[item].use.dataInputs;
    return isData && nodes_[item].in == perms_.at(value) ? item : MinCut::never;
  }

  std::vector<size_t> readersOf(ValueId value) const {
    if (isCrowded(model_[value])) {
      std::vector readers{MinCut::never};
      for (size_t item = 0; item < nodes_.size(); ++item) {
        if (contains(model_[nodes_[item].id].inputs, value)) readers.push_back(item);
      }
      return readers;
    }
    std::vector<size_t> readers = mapped(model_[value].uses, [&](Use use) { return itemOf(use, value); });
    if (model_[value].outputCount > 0) readers.push_back(MinCut::never);
    return readers;
  }

  /// Runtimes find a quantised operator only directly between its quantisers.
  int64_t costOfTransposing(const Value& value) const {
    const auto quantizes = [&](Use use) { return model_[use.node].op.is("QuantizeLinear"); };
    const bool isQuantised = (value.producer && model_[value.producer].op.is("DequantizeLinear")) ||
                             (!isCrowded(value) && std::ranges::any_of(value.uses, quantizes));
    return isQuantised ? forbidden : transposeCost;
  }

  void price(ValueId id) {
    const Value& value = model_[id];
    const Sizes& perm = perms_.at(id);
    const size_t maker = itemOf(value.producer);
    if (value.constant) {
      charges_.push_back({When::Divided, readersOf(id), forbidden});
    } else if (const auto made = transposing(value.producer)) {
      charges_.push_back({When::AnyLeft, readersOf(id), transposeCost, id});
      if (*made != perm) charges_.push_back({When::AnyChosen, readersOf(id), transposeCost, id});
    } else if (isCrowded(value)) {
      std::vector<size_t> group = readersOf(id);
      group.push_back(maker);
      charges_.push_back({When::Divided, std::move(group), costOfTransposing(value), id});
    } else {
      std::vector group{maker};
      if (value.outputCount > 0) group.push_back(MinCut::never);
      for (const Use use : value.uses) {
        // A Transpose that leads back into the region is priced at its output.
        const bool merges = maker != MinCut::never && !perms_.contains(firstOutput(model_[use.node]));
        const auto next = merges ? transposing(use.node) : std::nullopt;
        if (!next) group.push_back(itemOf(use, id));
        if (next && isIdentity(composed(perm, *next))) charges_.push_back({When::AnyLeft, {maker}, transposeCost, id});
      }
      charges_.push_back({When::Divided, std::move(group), costOfTransposing(value), id});
    }
  }

  /// What a node needs besides the values that it shares with the region.
  void priceOperands(size_t item) {
    const PermutedNode& permuted = nodes_[item];
    const Node& node = model_[permuted.id];
    for (size_t slot = 0; slot < permuted.use.dataInputs; ++slot) {
      const Value& value = model_[node.inputs[slot]];
      if (value.constant || ignoresPermutation(value, permuted.in) || isTracked(value, permuted.in)) continue;
      charges_.push_back({When::AnyChosen, {item}, transposeCost + costOfTransposing(value), node.inputs[slot]});
    }
    const std::string_view listing = permuted.use.listing;
    const int slot = listing.empty() ? -1 : Call(model_, permuted.id).form->find(listing)->slot;
    if (node.op.is("Shape") || (slot >= 0 && !model_[node.inputs[slot]].constant))
      charges_.push_back({When::AnyChosen, {item}, listCost});
  }

  template <class Test>
  bool movesMore(Test isChosen) const {
    double growth = 0;
    for (const Charge& charge : charges_) {
      const bool anyChosen = std::ranges::any_of(charge.group, isChosen);
      const bool anyLeft = !std::ranges::all_of(charge.group, isChosen);
      const double elements = charge.moved ? estimatedElements(model_[charge.moved]) : 0;
      if (charge.when == When::AnyLeft) {
        growth -= anyLeft ? 0 : elements;
      } else if (anyChosen && (anyLeft || charge.when == When::AnyChosen)) {
        growth += elements;
      }
    }
    return growth > 0;
  }

  const Model& model_;
  GraphId graph_;
  std::vector<PermutedNode> nodes_;
  absl::flat_hash_map<NodeId, size_t> items_;
  /// The tracked values in the order in which they were reached, and their permutations.
  std::vector<ValueId> values_;
  absl::flat_hash_map<ValueId, Sizes> perms_;
  std::vector<NodeId> examined_;
  std::vector<Charge> charges_;
};

}  // namespace

bool ignoresPermutation(const Value& value, const Sizes& perm) {
  const std::optional<Shape>& shape = value.facts.type.shape;
  return isIdentity(perm) || (shape && std::ranges::all_of(*shape, [](Dim size) { return size == 1; }));
}

TransposedRegion regionAfter(const Model& model, NodeId transpose) {
  const Node& node = model[transpose];
  const auto perm = permutationOf(Call(model, transpose));
  if (!perm || !node.outputs[0] || ignoresPermutation(model[node.outputs[0]], *perm)) return {};
  return RegionFinder(model, node.graph).run(node.outputs[0], *perm);
}

}  // namespace graft
