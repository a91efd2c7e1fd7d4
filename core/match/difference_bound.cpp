#include "core/match/difference_bound.h"

#include <absl/container/inlined_vector.h>
#include <absl/hash/hash.h>

#include "core/graph/queries.h"
#include "core/match/bindings.h"
#include "core/match/call_pattern.h"
#include "core/match/closeness.h"
#include "core/match/hub_reads.h"
#include "core/ops/form.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

/// For a part whose points have no limit.
constexpr int plentyOfPoints = 100;
constexpr size_t knownPlaces = 1024;

bool isUnseen(const Model& model, Op op) { return op != Op::any() && model.everWith(op).empty(); }

bool isOtherFloat(const Tensor& tensor, const Pattern& number) {
  return tensor.element() == DataType::Float && tensor.count() == 1 &&
         !literalMatches(number, tensor.number(0), DataType::Float);
}

/// How many inputs a node of this operator has at least, in any opset.
size_t sureInputsOf(Op op) {
  if (op.isOneOf({"Add", "Sub", "Mul", "Div", "Pow", "MatMul"})) return 2;
  const Form* form = op == Op::any() ? nullptr : newestForm(op);
  return form && !form->newest->inputs.empty() && !form->newest->inputs[0].optional ? 1 : 0;
}

}  // namespace

/// It goes through the pattern in the order of the search.
class DifferenceBound::Builder {
 public:
  Builder(const Model& model, const Rule& rule)
      : model_(model),
        rule_(rule),
        met_(rule.slots.size() + rule.equations.size()),
        pointsOfEquation_(rule.equations.size(), plentyOfPoints) {}

  Part root() {
    const Equation& equation = rule_.root();
    metOfEquation(&equation - rule_.equations.data()) = Met::Surely;
    Part all{Part::Kind::All};
    // The further equations of its name come first.
    all.ownPoints = partOf(equation.targets[0]).mostPoints;
    if (rule_.steps.size() > 1 || equation.namesSeveralOutputs()) all.ownPoints = plentyOfPoints;
    all.items.push_back(partOf(equation.pattern));
    return all;
  }

 private:
  enum class Met : uint8_t { Never, Perhaps, Surely };

  Met& metOfEquation(size_t index) { return met_[rule_.slots.size() + index]; }

  /// For where the search may also have gone another way.
  void join(const std::vector<Met>& other) {
    for (size_t i = 0; i < met_.size(); ++i) met_[i] = met_[i] == other[i] ? met_[i] : Met::Perhaps;
  }

  static int sumOf(std::span<const Part> parts) {
    int points = 0;
    for (const Part& part : parts) points += part.mostPoints;
    return points;
  }

  Part partOf(const Pattern& pattern) {
    Part part = pattern.kind == Pattern::Kind::Name     ? nameOf(pattern)
                : pattern.kind == Pattern::Kind::Call   ? callOf(pattern)
                : pattern.kind == Pattern::Kind::Either ? choiceOf(pattern)
                                                        : otherOf(pattern);
    part.isParameter = isParameter(pattern);
    if (part.needsNodes && !part.isParameter && part.kind != Part::Kind::Misreadable) countForced(part);
    return part;
  }

  void countForced(Part& part) const {
    if (part.kind == Part::Kind::Either) {
      part.forced = std::ranges::min(part.items, {}, &Part::forced).forced;
      return;
    }
    if (part.call && part.call->optionalNode) return;
    size_t sureInputs = SIZE_MAX;
    for (const Op op : part.call ? std::span<const Op>(part.call->ops) : std::span<const Op>())
      sureInputs = std::min(sureInputs, sureInputsOf(op));
    for (size_t i = part.items.size(); i-- > 0;) {
      part.items[i].forcedLater = part.forced;
      part.forced += part.items[i].forced;
      // A list of inputs that ends here is one difference, whatever the pattern has from here on.
      if (i >= sureInputs) part.forced = std::min(part.forced, 1);
    }
    if (part.call && std::ranges::all_of(part.call->ops, [&](Op op) { return isUnseen(model_, op); })) ++part.forced;
  }

  Part otherOf(const Pattern& pattern) {
    using enum Pattern::Kind;
    const std::vector<Met> before = met_;
    Part part;
    for (const Pattern& item : pattern.items) part.items.push_back(partOf(item));
    if (pattern.kind != Both) join(before);
    if (pattern.kind == Both || pattern.kind == Optional) part.kind = Part::Kind::All;
    if (pattern.kind == Const || pattern.kind == Number || pattern.kind == List) part.kind = Part::Kind::Constant;
    if (pattern.kind == Number) part.number = &pattern;
    const bool isLiteral =
        pattern.kind == Number || pattern.kind == String || pattern.kind == List || pattern.kind == Typed;
    part.ownPoints = pattern.kind == Star ? plentyOfPoints : isLiteral ? 1 : 0;
    part.mostPoints = part.ownPoints + (isLiteral ? 0 : sumOf(part.items));
    part.needsNodes = pattern.kind == Both && std::ranges::any_of(part.items, &Part::needsNodes);
    return part;
  }

  int pointsOfName(int slot) {
    if (slot < 0) return 0;
    ++names_;
    return std::exchange(met_[slot], Met::Surely) == Met::Never ? 0 : 1;
  }

  Part nameOf(const Pattern& name) {
    if (name.slot < 0) return {};
    const std::vector<Met> before = met_;
    const Slot& slot = rule_.slots[name.slot];
    const bool isFirst = met_[name.slot] == Met::Never;
    Part all{.kind = Part::Kind::All, .ownPoints = pointsOfName(name.slot)};
    for (const int index : slot.definitions) {
      const Equation& equation = rule_.equations[index];
      const Met met = metOfEquation(index);
      if (met == Met::Perhaps) all.ownPoints += pointsOfEquation_[index];
      if (met != Met::Never) continue;
      metOfEquation(index) = Met::Surely;
      const int namesBefore = names_;
      Part definition = partOf(equation.pattern);
      if (equation.namesSeveralOutputs()) {
        for (const Pattern& target : equation.targets) definition.mostPoints += partOf(target).mostPoints;
      }
      // They count again for each further reader, and so would double with each residual block. By then each of its
      // names may be one that is used again.
      pointsOfEquation_[index] = std::min(definition.mostPoints + names_ - namesBefore, plentyOfPoints);
      if (isFirst && !equation.namesSeveralOutputs()) {
        all.items.push_back(std::move(definition));
      } else {
        all.ownPoints += definition.mostPoints;
      }
    }
    all.mostPoints = all.ownPoints + sumOf(all.items);
    all.needsNodes = std::ranges::any_of(all.items, &Part::needsNodes);
    if (all.items.empty()) all.kind = Part::Kind::Anything;
    if (slot.reads <= 1 || !name.head.source || !mayHaveSlips(name.head)) return all;
    join(before);
    Part misreadable{.kind = Part::Kind::Misreadable, .mostPoints = all.mostPoints, .needsNodes = all.needsNodes};
    misreadable.items.push_back(std::move(all));
    return misreadable;
  }

  Part choiceOf(const Pattern& either) {
    Part part{Part::Kind::Either};
    const std::vector<Met> before = met_;
    for (const Pattern& option : either.items) {
      const std::vector<Met> afterOthers = std::exchange(met_, before);
      part.mostPoints = std::max(part.mostPoints, part.items.emplace_back(partOf(option)).mostPoints);
      if (part.items.size() > 1) join(afterOthers);
    }
    part.needsNodes = std::ranges::all_of(part.items, &Part::needsNodes);
    return part;
  }

  Part callOf(const Pattern& call) {
    const std::span<const Pattern> inputs = positionalOf(call);
    Part part{.kind = Part::Kind::Call,
              .call = &call,
              .ownPoints = nodePoints + pointsOfName(call.slot) + pointsOfName(call.restSlot),
              .hasStar = starsIn(inputs) > 0,
              .movesInputs = mayHaveMovedInputs(call.ops),
              .isCommutative = isCommutative(call.ops[0]),
              .mayHaveSlips = mayHaveSlips(call.span)};
    for (const Pattern& item : call.items) {
      const std::vector<Met> before = met_;
      const Part& input = part.items.emplace_back(partOf(item));
      // It may vanish with the node.
      if (!input.needsNodes || input.isParameter || call.optionalNode) join(before);
    }
    part.mostPoints = part.ownPoints + sumOf(part.items);
    part.ownPoints += sumOf(std::span(part.items).subspan(inputs.size()));
    part.items.resize(inputs.size());
    part.needsNodes = !call.optionalNode || part.items[0].needsNodes;
    for (size_t i = 0; i < inputs.size() && i < mostBypassedInputs; ++i) {
      const auto isLeaf = [&](const Part& other) { return &other == &part.items[i] || !other.needsNodes; };
      part.items[i].mayRemain = !part.items[i].isParameter && std::ranges::all_of(part.items, isLeaf);
    }
    return part;
  }

  const Model& model_;
  const Rule& rule_;
  /// For each slot, and then for each equation.
  std::vector<Met> met_;
  std::vector<int> pointsOfEquation_;
  int names_ = 0;
};

class DifferenceBound::Walk {
 public:
  /// The fewest differences and the most points, which need not come from one way.
  struct Best {
    static constexpr int tooMany = 100;
    int differences = tooMany, points = -plentyOfPoints;

    bool exists() const { return differences < tooMany; }
    Best operator+(Best other) const { return {differences + other.differences, points + other.points}; }
    void consider(Best way) {
      if (way.exists()) *this = {std::min(differences, way.differences), std::max(points, way.points)};
    }
  };

  /// It fits one register.
  struct Allowance {
    int16_t differences, changes;
    /// The nodes between here and the root, which counts too.
    int depth = 0;

    static Allowance of(int differences, int changes, int depth) {
      return {static_cast<int16_t>(differences), static_cast<int16_t>(changes), depth};
    }
    Allowance less(int used) const { return of(std::max(differences - used, -1), changes, depth); }
    Allowance changed() const { return of(differences - 1, changes - 1, depth); }
    Allowance above() const { return {differences, changes, depth + 1}; }
  };

  Walk(const Model& model, NodeId root, std::span<Known> known)
      : model_(model), graph_(model[root].graph), hubReads_(root), known_(known) {}

  int reach() const { return reach_; }

  /// Most calls end at its first lines, which each caller's own branches predict best.
  [[gnu::always_inline]] Best of(const Part& part, ValueId value, Allowance left) {
    using enum Part::Kind;
    if (!value || part.kind == Anything || --looksLeft_ < 0) return {0, part.mostPoints};
    if (part.forced > left.differences) return {};
    if (part.kind != Call) return ofOthers(part, value, left);
    // A walk that may not differ is over sooner than a look into the table.
    return left.differences > 0 ? ofKnownCall(part, value, left) : ofCall(part, value, left);
  }

 private:
  using Values = absl::InlinedVector<ValueId, 4>;

  [[gnu::noinline]] Best ofOthers(const Part& part, ValueId value, Allowance left) {
    using enum Part::Kind;
    if (part.kind == Constant) {
      const TensorPtr& constant = look(value, left).constant;
      if (constant && !(part.number && isOtherFloat(*constant, *part.number))) return {0, part.mostPoints};
      return left.differences > 0 ? Best{1, -slightPenalty} : Best();
    }
    Best best = part.kind == All                                   ? Best{0, part.ownPoints}
                : part.kind == Misreadable && left.differences > 0 ? Best{1, 0}
                                                                   : Best();
    for (const Part& item : part.items) {
      if (part.kind != All) {
        best.consider(of(item, value, left));
      } else if (best.exists()) {
        best = best + of(item, value, left.less(best.differences));
      }
    }
    return best;
  }

  const Value& look(ValueId value, Allowance left) {
    reach_ = std::max(reach_, left.depth);
    hubReads_.read(model_, model_[value]);
    return model_[value];
  }

  /// The root has ways of its own, and what is read above a hub has to be noted for each search.
  Best ofKnownCall(const Part& part, ValueId value, Allowance left) {
    if (known_.empty() || left.depth == 0 || hubReads_.hasMetHub() || model_[value].graph != graph_)
      return ofCall(part, value, left);
    Known& known = known_[absl::HashOf(&part, value.index, left.differences, left.changes) % knownPlaces];
    if (known.part == &part && known.value == value && known.differencesLeft == left.differences &&
        known.changesLeft == left.changes && known.looks <= looksLeft_) {
      looksLeft_ -= known.looks;
      reach_ = std::max(reach_, left.depth + known.reach);
      return {known.differences, known.points};
    }
    const int reachBefore = std::exchange(reach_, 0);
    const int looksBefore = looksLeft_;
    const Best best = ofCall(part, value, left);
    if (!hubReads_.hasMetHub() && looksLeft_ >= 0)
      known = {&part,
               value,
               left.differences,
               left.changes,
               best.differences,
               best.points,
               reach_ - left.depth,
               looksBefore - looksLeft_};
    reach_ = std::max(reach_, reachBefore);
    return best;
  }

  Best ofCall(const Part& part, ValueId value, Allowance left) {
    const NodeId maker = look(value, left).producer;
    const Node* node = maker && model_[maker].graph == graph_ ? &model_[maker] : nullptr;
    const bool isSame =
        node && (part.call->ops.size() == 1 ? part.call->ops[0].admits(node->op) : admits(part.call->ops, node->op));
    Best best = isSame ? ofSameOperator(part, *node, left.above()) : Best();
    if (part.call->optionalNode) best.consider(of(part.items[0], value, left));
    if (part.call->optionalNode || left.differences <= 0) return best;

    if (node && !isSame && left.changes > 0 && !part.hasStar) {
      best.consider(Best{1, part.mayHaveSlips ? -slightPenalty : -changePenalty} +
                    ofOtherOperator(part, *node, left.changed().above()));
    }
    for (const Part& input : part.items) {
      if (input.mayRemain && left.changes > 0)
        best.consider(Best{1, -changePenalty} + of(input, value, left.changed()));
    }
    const size_t ways = node && left.depth > 0 ? std::min<size_t>(node->inputs.size(), mostBypassedInputs) : 0;
    for (size_t slot = 0; slot < ways; ++slot) {
      if (const ValueId through = node->inputs[slot]; through && !look(through, left.above()).constant)
        best.consider(Best{1, -slightPenalty} + of(part, through, left.less(1).above()));
    }
    return best;
  }

  Best ofSameOperator(const Part& part, const Node& node, Allowance left) {
    const bool commutes = isCommutative(node.op);
    if (part.hasStar || part.movesInputs || (commutes && node.inputs.size() != 2)) return {0, part.mostPoints};
    Best best;
    best.consider(commutes ? inEitherOrder(part, node.inputs, left) : inOrder(part, node.inputs, left));
    const bool maySwap = part.mayHaveSlips && !commutes && left.differences > 0;
    for (size_t second = 1; maySwap && second < std::min({part.items.size(), node.inputs.size(), size_t{3}});
         ++second) {
      for (size_t first = 0; first < second; ++first) {
        Values swapped(node.inputs.begin(), node.inputs.end());
        std::swap(swapped[first], swapped[second]);
        best.consider(Best{1, -slightPenalty} + inOrder(part, swapped, left.less(1)));
      }
    }
    return best + Best{0, part.ownPoints};
  }

  Best ofOtherOperator(const Part& part, const Node& node, Allowance left) {
    const std::span<const ValueId> given = withoutOmitted(node.inputs);
    if (given.size() == part.items.size()) {
      const bool maySwap = given.size() == 2 && (part.isCommutative || isCommutative(node.op));
      return maySwap ? inEitherOrder(part, given, left) : inOrder(part, given, left);
    }
    // Only the data has to correspond.
    const auto isData = [](const Part& item) { return !item.isParameter; };
    auto next = std::ranges::find_if(part.items, isData);
    Best best{0, 0};
    for (const ValueId input : given) {
      if (!input || look(input, left).constant) continue;
      if (next == part.items.end() || !best.exists()) return {};
      best = best + of(*next, input, left.less(best.differences + next->forcedLater));
      next = std::find_if(next + 1, part.items.end(), isData);
    }
    return next == part.items.end() ? best : Best();
  }

  Best inOrder(const Part& part, std::span<const ValueId> values, Allowance left) {
    Best best{0, 0};
    for (size_t i = 0; i < part.items.size() && best.exists(); ++i)
      best = best + of(part.items[i], i < values.size() ? values[i] : ValueId(),
                       left.less(best.differences + part.items[i].forcedLater));
    return best;
  }

  Best inEitherOrder(const Part& part, std::span<const ValueId> pair, Allowance left) {
    Best best;
    best.consider(inOrder(part, pair, left));
    best.consider(inOrder(part, std::array{pair[1], pair[0]}, left));
    return best;
  }

  const Model& model_;
  GraphId graph_;
  HubReads hubReads_;
  std::span<Known> known_;
  int reach_ = 0;
  /// After these it allows all.
  int looksLeft_ = 5000;
};

DifferenceBound::DifferenceBound(const Model& model, const Rule& rule)
    : model_(model), root_(Builder(model, rule).root()), mostChanges_(operatorBudget(rule)) {}

DifferenceBound::Verdict DifferenceBound::at(NodeId root, int budget, bool modelIsFixed) {
  // The table pays for its making only where many roots are tried.
  constexpr size_t fewWalks = 64;
  if (modelIsFixed && ++walks_ > fewWalks) known_.resize(knownPlaces);
  Walk walk(model_, root, modelIsFixed ? known_ : std::span<Known>());
  const Walk::Best best = walk.of(root_, firstOutput(model_[root]), Walk::Allowance::of(budget, mostChanges_, 0));
  return {best.exists() && best.points >= 0, walk.reach()};
}

size_t countUnseenOperators(const Model& model, const Rule& rule) {
  return std::ranges::count_if(rule.ops, [&](Op op) { return isUnseen(model, op); });
}

}  // namespace graft
