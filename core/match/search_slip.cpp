// Supposes that the rule is wrong rather than the model: a line reads the wrong name, or has two inputs in the wrong
// order. Taken at its word, such a line lays whole equations on the wrong nodes, and other lines get the blame.
//
// A name that is supposed wrong stays unbound where it stands. The rest of the pattern has to bind it, and may also
// bind a name to the value that the model reads there: that is the name that was meant.
#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/match/search.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Kind = Pattern::Kind;

bool isMisreading(const Fault& fault) { return fault.kind == DifferenceKind::Operand; }

bool isBoundTo(const Datum& bound, ValueId value) { return bound.is<ValueId>() && *bound.get<ValueId>() == value; }

/// An input of a call, short enough for a sentence.
std::string briefOf(const Pattern& input) {
  if (input.kind == Kind::Call) return std::string(input.head.text()) + "(…)";
  if (input.kind == Kind::Both && input.items[0].kind == Kind::Name) return briefOf(input.items[0]);
  constexpr size_t longest = 24;
  const std::string_view text = input.span.text();
  if (text.size() <= longest && !contains(text, '\n')) return std::string(text);
  return input.items.empty() ? "…" : briefOf(input.items[0]) + " …";
}

}  // namespace

bool Search::read(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  if (goal.way > 0) {
    Fault fault = faultAt(DifferenceKind::Operand, goal);
    fault.span = pattern.head;
    return record(std::move(fault));
  }
  // A sub-pattern may read one wrong argument several times.
  for (const Fault& fault : faults_) {
    if (isMisreading(fault) && fault.span == pattern.head) return isBoundTo(goal.subject, *fault.found.get<ValueId>());
  }
  if (mayMisread(goal)) orElse(goal, 1);
  return name(pattern.slot, goal);
}

bool Search::hasSlip() const {
  return std::ranges::any_of(
      faults_, [](const Fault& fault) { return isMisreading(fault) || fault.kind == DifferenceKind::Order; });
}

// With other wires and other operators at once, any pattern fits anywhere, and the search takes several times as long.
bool Search::maySlip() const {
  const auto changesOperator = [](const Fault& fault) {
    return fault.kind == DifferenceKind::Op || fault.kind == DifferenceKind::MissingNode;
  };
  return mayDiffer() && (options_.anyDistance || (!hasSlip() && std::ranges::none_of(faults_, changesOperator)));
}

bool Search::mayMisread(const Goal& goal) const {
  const Pattern& pattern = *goal.pattern;
  const auto* value = goal.subject.get<ValueId>();
  return value && goal.place.reader && pattern.head.source && mayHaveSlips(pattern.head) &&
         rule_.slots[pattern.slot].reads > 1 && !rule_.slots[pattern.slot].name.empty() &&
         !isBoundTo(bindings_[pattern.slot], *value) && maySlip();
}

bool Search::resolveMisreadings() {
  for (Fault& fault : faults_) {
    if (!isMisreading(fault)) continue;
    const ValueId found = *fault.found.get<ValueId>();
    const Datum& written = bindings_[fault.pattern->slot];
    if (!written.is<ValueId>() || isTrue(context_.equal(written, found))) return false;
    fault.meantSlot = -1;
    // Whether two equal constants are one value is up to the exporter.
    for (int slot = 0; !model_[found].constant && std::cmp_less(slot, rule_.matchSlotCount); ++slot) {
      if (fault.meantSlot < 0 && !rule_.slots[slot].name.empty() && isBoundTo(bindings_[slot], found))
        fault.meantSlot = slot;
    }
  }
  return true;
}

void Search::addCandidatesForSlips(const Equation& wanted, std::vector<NodeId>& candidates) {
  // The line that should have been read looks like a further root.
  for (const Fault& fault : faults_) {
    const NodeId producer = isMisreading(fault) ? producerOf(fault.found) : NodeId();
    if (!producer) continue;
    ReadSet::noteNode(producer);
    candidates.push_back(producer);
  }
  if (!faults_.empty() || !mayDiffer()) return;

  // Or the wrong name is in this equation, which in truth reads some other value that is bound.
  std::vector<ValueId> level;
  for (const Datum& bound : bindings_.all()) {
    if (bound.is<ValueId>() && !model_[*bound.get<ValueId>()].constant) level.push_back(*bound.get<ValueId>());
  }
  int depth = 0;
  for (const Anchor& anchor : wanted.anchors) depth = std::max(depth, anchor.depth);
  for (; depth > 0 && !level.empty(); --depth) {
    sortUnique(level);
    std::vector<ValueId> below;
    for (const ValueId value : level) {
      if (!value) continue;
      ReadSet::noteUsers(value);
      if (model_[value].uses.size() > ReadSet::hubUsers) continue;
      --stepsLeft_;
      for (const Use& use : model_[value].uses) {
        const Node& user = model_[use.node];
        if (user.graph != context_.graph || !admits(rule_.ops, user.op) || findMatched(use.node)) continue;
        if (admits(wanted.rootOps, user.op)) candidates.push_back(use.node);
        append(below, user.outputs);
      }
    }
    level = std::move(below);
  }
}

bool Search::maySwap(const Pattern& call, NodeId node, Swap swap) const {
  const auto fitsAnything = [&](const Pattern& input) {
    return input.kind == Kind::Any || (input.kind == Kind::Name && rule_.slots[input.slot].reads <= 1 &&
                                       rule_.slots[input.slot].definitions.empty());
  };
  const ValueId first = model_[node].input(swap.first);
  const ValueId second = model_[node].input(swap.second);
  return mayHaveSlips(call.span) && maySlip() && first && second && first != second &&
         !isCommutative(model_[node].op) &&
         !(fitsAnything(call.items[swap.first]) && fitsAnything(call.items[swap.second]));
}

bool Search::otherOrder(const Goal& goal, NodeId node, Swap swap) {
  Fault fault = faultAt(DifferenceKind::Order, goal);
  fault.node = node;
  fault.swap = swap;
  return record(std::move(fault)) && enter(goal, node) && outputs(goal, node) && operands(*goal.pattern, node, swap);
}

void Search::describeSlips(std::span<Fault> faults) const {
  for (Fault& fault : faults) {
    if (!fault.message.empty()) continue;
    if (fault.kind == DifferenceKind::Order) {
      const std::string first = briefOf(fault.pattern->items[fault.swap.first]);
      const std::string second = briefOf(fault.pattern->items[fault.swap.second]);
      fault.expectedText = fmt::format("{}, {}", first, second);
      fault.foundText = fmt::format("{}, {}", second, first);
    } else if (isMisreading(fault)) {
      fault.expectedText = fault.span.text();
      fault.foundText = fault.meantSlot >= 0 ? rule_.slots[fault.meantSlot].name : context_.describe(fault.found);
    } else {
      continue;
    }
    const bool isNamed = !isMisreading(fault) || fault.meantSlot >= 0;
    const NodeId producer = isNamed ? NodeId() : producerOf(fault.found);
    const std::string found = isNamed                             ? "`" + fault.foundText + "`"
                              : context_.constantOf(fault.found)  ? "a constant"
                              : producer && findMatched(producer) ? "the output of the " + model_[producer].op.name()
                                                                  : "a value from outside the pattern";
    fault.message = fmt::format("line {} reads `{}`; the model reads {}", fault.span.line(), fault.expectedText, found);
  }
}

}  // namespace graft
