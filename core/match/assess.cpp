#include "core/match/assess.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/python_match.h"
#include "core/replacement/within_target.h"
#include "core/rules/evaluator.h"

namespace graft {
namespace {

class Assessor {
 public:
  Assessor(const Model& model, Attempt& attempt, const AssessOptions& options)
      : model_(model),
        attempt_(attempt),
        rule_(*attempt.rule),
        options_(options),
        patternDiffers_(!attempt.faults.empty()) {}

  bool run() {
    if (rule_.conditions.empty() && !rule_.hasRewrite) return true;
    maskUnmatchedNames();
    attempt_.plan = std::make_shared<Plan>(model_, model_[attempt_.root].graph);
    if (!conditions()) return false;
    if (!rule_.hasRewrite) return true;
    noteNodes();
    return judgeResults(rewrite());
  }

  bool runOnResults() {
    noteNodes();
    for (const Substitution& result : attempt_.results) resultOf_.emplace(result.replaced, resultOf_.size());
    return judgeResults(true);
  }

 private:
  void noteNodes() {
    ids_ = mapped(attempt_.nodes, &MatchedNode::node);
    sortUnique(ids_);
  }

  bool judgeResults(bool complete) {
    if (complete)
      std::erase_if(attempt_.results, [&](const Substitution& result) { return changesNothing(plan(), result); });
    if (attempt_.results.empty() && attempt_.faults.empty()) return false;
    if (stopped()) return false;
    findRemoved();
    otherUses();
    if (!stopped()) refusals(complete);
    return !stopped();
  }

  Plan& plan() { return *attempt_.plan; }
  bool stopped() const { return options_.firstFaultOnly && !attempt_.faults.empty(); }
  bool isMatched(NodeId node) const { return std::ranges::binary_search(ids_, node); }
  bool isMatchedName(const Expr& expr) const {
    return expr.kind == Expr::Kind::Slot && std::cmp_less(expr.slot, rule_.matchSlotCount);
  }

  void trace(TraceEvent event) const {
    event.slots = &attempt_.slots;
    if (options_.observer) (*options_.observer)(event);
  }

  void add(Fault fault) {
    attempt_.faults.push_back(std::move(fault));
    trace({.kind = TraceEvent::Kind::Differ,
           .span = attempt_.faults.back().span,
           .node = attempt_.faults.back().node,
           .fault = &attempt_.faults.back()});
  }

  /// A name under a node that is missing or different is unbound for that reason, and does not mean `none`.
  void maskUnmatchedNames() {
    const auto hidesNames = [](const Fault& fault) {
      using enum DifferenceKind;
      return fault.kind == Op || fault.kind == MissingNode || fault.kind == Arity || fault.kind == Unproven ||
             fault.kind == Attribute;
    };
    if (std::ranges::none_of(attempt_.faults, hidesNames)) return;
    for (size_t slot = 0; slot < rule_.matchSlotCount; ++slot) {
      if (!attempt_.slots[slot].isBound())
        attempt_.slots[slot] = Unproven{std::make_shared<std::string>("it did not match"), true};
    }
  }

  /// The matched node that an expression is about: the one that makes, or else reads, the first value that it names.
  NodeId subjectOf(const Expr& expr) const {
    if (isMatchedName(expr)) {
      const auto* value = attempt_.slots[expr.slot].get<ValueId>();
      const auto binds = [&](const Pattern& item) {
        const Pattern* leaf = &item;
        while (leaf->kind != Pattern::Kind::Call && leaf->kind != Pattern::Kind::Name && !leaf->items.empty())
          leaf = leaf->items.data();
        return leaf->kind == Pattern::Kind::Name && leaf->slot == expr.slot;
      };
      NodeId reader;
      for (const MatchedNode& matched : attempt_.nodes) {
        if (value && model_[*value].producer == matched.node) return matched.node;
        if (!reader && (matched.call->slot == expr.slot || std::ranges::any_of(matched.call->items, binds)))
          reader = matched.node;
      }
      return reader;
    }
    for (const Expr& item : expr.items) {
      if (const NodeId node = subjectOf(item)) return node;
    }
    return {};
  }

  void addUnproven(const Statement& statement, const Datum& gap, NodeId node) {
    const auto* unknown = gap.get<Unproven>();
    if (patternDiffers_ || !unknown || unknown->knockOn) return;
    // One unknown that stops several conditions is one difference.
    const auto same = [&](const Fault& old) {
      return old.found.is<Unproven>() && *old.found.get<Unproven>()->why == *unknown->why;
    };
    if (std::ranges::any_of(attempt_.faults, same)) return;
    add({.kind = DifferenceKind::Unproven,
         .node = node,
         .span = statement.value.span,
         .found = gap,
         .statement = &statement});
  }

  /// The names of values that have been blamed already: a condition on one of them says nothing new.
  std::vector<int> blamedSlots() const {
    std::vector<int> slots;
    for (const Fault& fault : attempt_.faults) {
      const auto* blamed = fault.kind == DifferenceKind::NotConstant || fault.kind == DifferenceKind::Type ||
                                   fault.kind == DifferenceKind::Shape
                               ? fault.found.get<ValueId>()
                               : nullptr;
      for (int slot = 0; blamed && std::cmp_less(slot, rule_.matchSlotCount); ++slot) {
        if (attempt_.slots[slot].is<ValueId>() && *attempt_.slots[slot].get<ValueId>() == *blamed)
          slots.push_back(slot);
      }
    }
    return slots;
  }

  static bool mentions(const Expr& expr, const std::vector<int>& slots) {
    return !slots.empty() && (contains(slots, expr.slot) ||
                              std::ranges::any_of(expr.items, [&](const Expr& item) { return mentions(item, slots); }));
  }

  void setTolerance(const Statement& statement, const Datum& value) {
    const Datum number = plan().context().item(value);
    plan().tolerance = asReal(number);
    if (plan().tolerance >= 0 || !attempt_.faults.empty()) return;
    addUnproven(statement, number.is<Unproven>() ? number : unproven("`within` needs a number that is not negative"),
                attempt_.root);
  }

  bool conditions() {
    Evaluator evaluator(plan().context(), attempt_.slots);
    std::vector<int> blamed = blamedSlots();
    for (const Statement& statement : rule_.conditions) {
      if (!statement.isRequire) {
        const Datum value = evaluator.assign(statement);
        trace({.kind = TraceEvent::Kind::Assign, .span = statement.target.span, .value = value});
        if (statement.target.slot >= 0 && mentions(statement.value, blamed)) blamed.push_back(statement.target.slot);
        if (statement.isTolerance) setTolerance(statement, value);
        if (stopped()) return false;
        continue;
      }
      const Datum truth = plan().context().truth(evaluator.evaluate(statement.value));
      trace({.kind = TraceEvent::Kind::Condition, .span = statement.value.span, .value = truth});
      // What rules a site out does so whatever else is wrong with it.
      const bool rulesOut = isFalse(truth) && statement.span.text().starts_with("quiet");
      if (isTrue(truth) || (!rulesOut && mentions(statement.value, blamed))) continue;
      if (options_.firstFaultOnly && !options_.observer) return false;
      const NodeId subject = subjectOf(statement.value);
      const NodeId node = subject ? subject : attempt_.root;
      if (isFalse(truth)) {
        add({.kind = DifferenceKind::Condition, .node = node, .span = statement.value.span, .statement = &statement});
      } else if (!conditionFailed_) {
        addUnproven(statement, truth, node);
      }
      conditionFailed_ |= isFalse(truth);
      if (stopped()) return false;
    }
    return true;
  }

  /// Pairs what a matched name stood for with what the rewrite made of it. Returns what went wrong, if anything.
  Datum pair(const Datum& before, const Datum& after, Span span) {
    if (const auto* olds = before.get<List>()) {
      const auto* news = after.get<List>();
      Datum problem = after.is<Unproven>() ? after : Datum();
      if (!problem.isBound() && (!news || news->items->size() != olds->items->size())) {
        problem = unproven(fmt::format("`{}` needs a list of {}", span.text(), counted(olds->items->size(), "value")));
      }
      for (size_t i = 0; i < olds->items->size(); ++i) {
        Datum failure = pair((*olds->items)[i], problem.isBound() ? problem : (*news->items)[i], span);
        if (failure.isBound()) problem = std::move(failure);
      }
      return problem;
    }
    // A name for an input of the site only takes the new value for the lines that follow.
    const auto* replaced = before.get<ValueId>();
    if (!replaced || !isMatched(model_[*replaced].producer)) return {};
    Datum problem = after.is<Unproven>() ? after
                    : after.is<None>()   ? unproven(fmt::format("`{}` would be none", span.text()))
                                         : Datum();
    const int value = problem.isBound() ? -1 : plan().valueOf(after, model_[*replaced].facts.type.element, problem);
    if (value >= 0) plan().noteReplaces(value, *replaced);
    const auto [position, isNew] = resultOf_.try_emplace(*replaced, attempt_.results.size());
    if (isNew) attempt_.results.emplace_back();
    attempt_.results[position->second] = {*replaced, value, span};
    return problem;
  }

  Datum collect(const Expr& target, const std::vector<Datum>& after) {
    if (isMatchedName(target)) {
      return pair(attempt_.slots[target.slot], after[target.slot], target.span);
    }
    Datum problem;
    for (const Expr& item : target.items) {
      if (Datum failure = collect(item, after); failure.isBound()) problem = std::move(failure);
    }
    return problem;
  }

  /// False where some result could not be worked out.
  bool rewrite() {
    std::vector<Datum> slots = attempt_.slots;
    Evaluator evaluator(plan().context(), slots);
    bool complete = true;
    for (const Statement& statement : rule_.rewrite) {
      const Datum value = evaluator.assign(statement);
      trace({.kind = TraceEvent::Kind::Assign, .span = statement.target.span, .value = value});
      const Datum problem = !statement.isLabel()   ? collect(statement.target, slots)
                            : value.is<Unproven>() ? value
                                                   : Datum();
      if (!problem.isBound()) continue;
      if (attempt_.faults.empty()) addUnproven(statement, problem, attempt_.root);
      complete = false;
    }
    return complete;
  }

  std::vector<int> resultValues() const {
    std::vector<int> values = mapped(attempt_.results, &Substitution::value);
    std::erase(values, -1);
    return values;
  }

  /// The matched nodes at and above `pending`.
  std::unordered_set<NodeId> above(std::vector<NodeId> pending) const {
    std::unordered_set<NodeId> reached;
    while (!pending.empty()) {
      const NodeId node = pending.back();
      pending.pop_back();
      if (!isMatched(node) || !reached.insert(node).second) continue;
      for (const ValueId input : model_[node].inputs) {
        if (input) pending.push_back(model_[input].producer);
      }
    }
    return reached;
  }

  void findRemoved() {
    const auto producerOf = [&](ValueId value) { return model_[value].producer; };
    std::vector<NodeId> staying = mapped(plan().leavesOf(resultValues()), producerOf);
    for (const MatchedNode& matched : attempt_.nodes) {
      if (matched.role != MatchedNode::Role::InTheWay &&
          (matched.call->shared || matched.call == options_.asIfShared)) {
        staying.push_back(matched.node);
      }
    }
    const auto kept = above(std::move(staying));
    const auto feeding = above(mapped(mapped(attempt_.results, &Substitution::replaced), producerOf));
    for (const NodeId node : ids_) {
      if (feeding.contains(node) && !kept.contains(node)) attempt_.removed.push_back(node);
    }
  }

  void otherUses() {
    const auto isRemoved = [&](NodeId node) { return std::ranges::binary_search(attempt_.removed, node); };
    std::unordered_set<NodeId> blamed;
    for (const MatchedNode& matched : attempt_.nodes) {
      if (matched.role != MatchedNode::Role::Exact && matched.role != MatchedNode::Role::OtherOp) continue;
      if (!isRemoved(matched.node)) continue;
      for (const ValueId output : model_[matched.node].outputs) {
        if (!output || resultOf_.contains(output)) continue;
        NodeId other;
        for (const Use& use : model_[output].uses) {
          // In a pattern that differs, a matched user is outside the removed part only because of the difference.
          if (isRemoved(use.node) || (patternDiffers_ && isMatched(use.node))) continue;
          if (!other || model_.before(use.node, other)) other = use.node;
          if (options_.firstFaultOnly) break;
        }
        if ((!other && model_[output].outputCount == 0) || !blamed.insert(matched.node).second) continue;
        add({.kind = DifferenceKind::OtherUse,
             .node = matched.node,
             .span = matched.call->head,
             .pattern = matched.call,
             .found = output,
             .other = other});
        if (stopped()) return;
      }
    }
  }

  void refusals(bool complete) {
    if (attempt_.results.empty()) return;
    const bool soundSoFar = !patternDiffers_ && !conditionFailed_ && complete;
    const NodeId replaced = model_[attempt_.results[0].replaced].producer;
    const Refusal* worst = nullptr;
    for (const int index : plan().nodesFor(resultValues())) {
      const std::optional<Refusal>& refusal = plan().node(index).refusal;
      if (!refusal || (refusal->kind != Refusal::Kind::Opset && !soundSoFar)) continue;
      const bool bothOpsets = worst && worst->kind == Refusal::Kind::Opset && refusal->kind == Refusal::Kind::Opset;
      if (!worst || (bothOpsets && refusal->neededOpset > worst->neededOpset)) worst = &*refusal;
    }
    if (worst) {
      using enum Refusal::Kind;
      const bool isOpset = worst->neededOpset > 0;
      add({.kind = worst->kind == Opset  ? DifferenceKind::Opset
                   : worst->kind == Type ? DifferenceKind::Type
                                         : DifferenceKind::Shape,
           .node = replaced,
           .span = worst->span,
           .expectedText = isOpset ? std::to_string(worst->neededOpset) : std::string(worst->span.text()),
           .foundText = isOpset ? std::to_string(model_.opset(model_[replaced].graph)) : "",
           .message = worst->message,
           .neededOpset = worst->neededOpset});
    }
    if (soundSoFar && !stopped() && (!worst || worst->kind == Refusal::Kind::Opset)) objections();
  }

  std::optional<Objection> objectionTo(const Substitution& result) {
    // onnxscript's rules are refused only for what is certain. What may be wrong is left to the numeric check.
    if (auto found = checkResult(plan(), result, attempt_.removed);
        found && (!rule_.python || found->kind != Objection::Kind::Unproven))
      return found;
    if (auto found = rule_.python ? std::nullopt : checkEmptyTensors(plan(), result, ids_)) return found;
    if (auto found = checkRecursion(plan(), result)) return found;
    return checkTarget(plan(), result, attempt_.removed);
  }

  void objections() {
    for (const Substitution& result : attempt_.results) {
      std::optional<Objection> objection = objectionTo(result);
      if (!objection) continue;
      using enum Objection::Kind;
      add({.kind = objection->kind == Type        ? DifferenceKind::Type
                   : objection->kind == Shape     ? DifferenceKind::Shape
                   : objection->kind == Condition ? DifferenceKind::Condition
                                                  : DifferenceKind::Unproven,
           .node = model_[result.replaced].producer,
           .span = result.span,
           .expectedText = std::move(objection->expected),
           .foundText = std::move(objection->found),
           .message = std::move(objection->message)});
      return;
    }
    if (const Substitution* result = findCycle(plan(), attempt_.results)) {
      add({.kind = DifferenceKind::Condition,
           .node = model_[result->replaced].producer,
           .span = result->span,
           .expectedText = "no cycle",
           .foundText = "a cycle",
           .message = fmt::format("the rewrite would make a cycle: the new {} would depend on itself",
                                  model_[result->replaced].name)});
    }
  }

  const Model& model_;
  Attempt& attempt_;
  const Rule& rule_;
  const AssessOptions& options_;
  bool patternDiffers_;
  bool conditionFailed_ = false;
  /// The matched nodes, sorted by id.
  std::vector<NodeId> ids_;
  std::unordered_map<ValueId, size_t> resultOf_;
};

}  // namespace

bool assess(const Model& model, Attempt& attempt, const AssessOptions& options) {
  return attempt.rule->python ? assessInPython(model, attempt, options) : Assessor(model, attempt, options).run();
}

bool assessResults(const Model& model, Attempt& attempt) {
  const AssessOptions options{.firstFaultOnly = false};
  return Assessor(model, attempt, options).runOnResults();
}

}  // namespace graft
