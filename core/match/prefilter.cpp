#include "core/match/prefilter.h"

#include <span>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/match/call_pattern.h"
#include "core/ops/form.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Kind = Pattern::Kind;

/// It says yes to whatever it cannot tell at once.
class Prefilter {
 public:
  Prefilter(const Model& model, const Rule& rule, HubReads& hubReads, std::span<const int> constantSlots = {})
      : model_(model), rule_(rule), hubReads_(hubReads), constantSlots_(constantSlots) {}

  bool allows(const Pattern& pattern, ValueId value) {
    if (!value || --looksLeft_ < 0) return true;
    const auto allowsItem = [&](const Pattern& item) { return allows(item, value); };
    switch (pattern.kind) {
      case Kind::Call: return allowsCall(pattern, value) || (pattern.optionalNode && allowsItem(pattern.items[0]));
      case Kind::Either: return std::ranges::any_of(pattern.items, allowsItem);
      case Kind::Both:
      case Kind::Optional: return std::ranges::all_of(pattern.items, allowsItem);
      case Kind::Const:
      case Kind::Number:
      case Kind::List: return model_[value].constant != nullptr;
      case Kind::Name:
        if (contains(constantSlots_, pattern.slot) && !model_[value].constant) return false;
        // A name that is used twice may stand for two equal constants, and only the first meets its equation.
        return std::ranges::all_of(rule_.slots[pattern.slot].definitions, [&](int index) {
          const Equation& definition = rule_.equations[index];
          return model_[value].constant || definition.namesSeveralOutputs() || allowsItem(definition.pattern);
        });
      default: return true;
    }
  }

 private:
  bool allowsCall(const Pattern& pattern, ValueId value) {
    if (!model_[value].producer) return false;
    hubReads_.read(model_, model_[value]);
    const Node& node = model_[model_[value].producer];
    if (!admits(pattern.ops, node.op)) return false;
    const std::span<const Pattern> items = positionalOf(pattern);
    if (starsIn(items) > 0) return true;
    if (isCommutative(node.op)) {
      if (items.size() != 2 || node.inputs.size() != 2) return true;
      return (allows(items[0], node.inputs[0]) && allows(items[1], node.inputs[1])) ||
             (allows(items[0], node.inputs[1]) && allows(items[1], node.inputs[0]));
    }
    const size_t count = std::min(items.size(), mayHaveMovedInputs({&node.op, 1}) ? 1 : node.inputs.size());
    for (size_t slot = 0; slot < count; ++slot) {
      if (!allows(items[slot], node.input(slot))) return false;
    }
    return true;
  }

  const Model& model_;
  const Rule& rule_;
  HubReads& hubReads_;
  std::span<const int> constantSlots_;
  int looksLeft_ = 100;
};

}  // namespace

bool mayMatchAt(const Model& model, const Rule& rule, NodeId root, std::span<const int> constantSlots) {
  HubReads hubReads(root);
  return Prefilter(model, rule, hubReads, constantSlots).allows(rule.root().pattern, firstOutput(model[root]));
}

bool mayMatchAt(const Model& model, const Rule& rule, const Pattern& pattern, ValueId value, HubReads& hubReads) {
  return Prefilter(model, rule, hubReads).allows(pattern, value);
}

}  // namespace graft
