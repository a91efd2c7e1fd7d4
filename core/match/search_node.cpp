// Matches operator calls against nodes, and tries the ways in which a graph's structure can differ: inputs in another
// order, another operator, a node missing, a node in the way.
#include <array>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/match/call_pattern.h"
#include "core/match/search.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Kind = Pattern::Kind;
using Role = MatchedNode::Role;

constexpr std::array<Swap, 3> swaps{{{0, 1}, {0, 2}, {1, 2}}};

/// The ways of a call, in the order in which they are tried. The last two have one way for each input.
enum Way : uint8_t {
  AsWritten,
  WithoutOptional,
  Swapped,
  OtherOperator = Swapped + swaps.size(),
  OtherOperatorSwapped,
  Missing,
  InTheWay = Missing + mostBypassedInputs,
  End = InTheWay + mostBypassedInputs
};

/// Whether every way to match it takes a node that is not matched yet.
bool needsNodes(const Pattern& pattern, const Rule& rule, const Bindings& bindings) {
  const auto needs = [&](const Pattern& item) { return needsNodes(item, rule, bindings); };
  switch (pattern.kind) {
    case Kind::Call: return !pattern.optionalNode || needs(pattern.items[0]);
    case Kind::Either: return std::ranges::all_of(pattern.items, needs);
    case Kind::Both: return std::ranges::any_of(pattern.items, needs);
    case Kind::Name:
      return !bindings[pattern.slot].isBound() &&
             std::ranges::any_of(rule.slots[pattern.slot].definitions,
                                 [&](int index) { return needs(rule.equations[index].pattern); });
    default: return false;
  }
}

Datum subjectOf(ValueId value) { return value ? Datum(value) : Datum(None{}); }

bool namesKeyword(const Pattern& call, std::string_view name) {
  return std::ranges::any_of(call.items,
                             [&](const Pattern& item) { return item.kind == Kind::Keyword && item.text == name; });
}

/// An operand as patterns and expressions see it.
Datum subjectOf(const Node& node, const Call& view, const Operand& operand, const Reading& reading) {
  if (reading.source == Reading::Source::Absent) return None{};
  if (reading.source == Reading::Source::Unproven) return unproven(reading.why);
  const bool isInput = reading.source == Reading::Source::Input;
  if (operand.isAxis && (!isInput || view.inputs[reading.slot].constant)) {
    const bool single =
        isInput ? view.type(reading.slot).rank() == 0 : std::holds_alternative<int64_t>(reading.content);
    if (const auto axes = view.integers(operand.name)) return single ? Datum(axes->front()) : makeList(*axes);
  }
  if (isInput) return node.inputs[reading.slot];
  if (TensorPtr tensor = operand.isInput() ? view.tensorFor(operand, reading.content) : nullptr) return tensor;
  const Attribute* given = operand.attribute ? node.attribute(operand.attribute->name) : nullptr;
  const Datum plain = fromContent(reading.content);
  return plain.is<None>() && given ? Datum(std::make_shared<const Attribute>(*given)) : plain;
}

}  // namespace

NodeId Search::producerOf(const Datum& subject) const {
  const auto* value = subject.get<ValueId>();
  if (!value) return {};
  hubReads_.read(model_, model_[*value]);
  const NodeId producer = model_[*value].producer;
  return producer && model_[producer].graph == context_.graph ? producer : NodeId();
}

const MatchedNode* Search::findMatched(NodeId node) const {
  const auto found = std::ranges::find(nodes_, node, &MatchedNode::node);
  return found == nodes_.end() ? nullptr : &*found;
}

bool Search::mayStartAt(const Pattern& pattern, const Datum& subject) const {
  if (pattern.kind != Kind::Call || pattern.optionalNode) return true;
  const NodeId node = producerOf(subject);
  return node && admits(pattern.ops, model_[node].op);
}

bool Search::call(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  const NodeId node = producerOf(goal.subject);
  const bool sameOp = node && admits(pattern.ops, model_[node].op);
  if (goal.way == AsWritten && sameOp) {
    if (pattern.optionalNode || mayDiffer()) orElse(goal, WithoutOptional);
    if (pattern.optionalNode) trace(TraceEvent::Kind::Take, goal);
    return enter(goal, node) && outputs(goal, node) && operands(pattern, node);
  }
  if (goal.way <= WithoutOptional && pattern.optionalNode) {
    trace(TraceEvent::Kind::Skip, goal);
    push({Goal::Kind::Value, pattern.items.data(), goal.subject, goal.place});
    return true;
  }
  if (mayDiffer()) return goal.subject.is<ValueId>() && callDiffers(goal, node);
  return differ([&] {
    Fault fault = faultAt(node ? DifferenceKind::Op : DifferenceKind::MissingNode, goal);
    if (node) fault.node = node;
    return fault;
  });
}

bool Search::callDiffers(const Goal& goal, NodeId node) {
  const Pattern& pattern = *goal.pattern;
  const std::span<const Pattern> inputs = positionalOf(pattern);
  const bool isFree = node && !model_[node].isConstant() && !findMatched(node);
  const bool isOther = isFree && !admits(pattern.ops, model_[node].op);
  const bool mayChange = mayChangeOperator();
  const auto isOpen = [&](int way) {
    if (way < OtherOperator) {
      const Swap swap = swaps[way - Swapped];
      return isFree && !isOther && swap.second < inputs.size() && starsIn(inputs) == 0 && maySwap(pattern, node, swap);
    }
    if (way == OtherOperator) return mayChange && isOther;
    if (way == OtherOperatorSwapped) {
      return mayChange && isOther && inputs.size() == 2 &&
             (isCommutative(model_[node].op) || isCommutative(pattern.ops[0]));
    }
    if (way < InTheWay) {
      const size_t index = way - Missing;
      // The node's other inputs vanish with it, so they must be no more than names and constants.
      const auto isLeaf = [&](const Pattern& input) {
        return &input == &inputs[index] || (input.kind != Kind::Call && !needsNodes(input, rule_, bindings_));
      };
      return mayChange && !goal.equation && index < inputs.size() && !isParameter(inputs[index]) &&
             std::ranges::all_of(inputs, isLeaf);
    }
    const ValueId through =
        isFree && goal.place.reader && !goal.equation ? model_[node].input(way - InTheWay) : ValueId();
    return through && !model_[through].constant && (std::ssize(faults_) + 1 < budget_ || mayStartAt(pattern, through));
  };
  const auto openFrom = [&](int way) {
    while (way < End && !isOpen(way)) ++way;
    return way;
  };
  const int way = openFrom(std::max<int>(goal.way, Swapped));
  if (way == End) return false;
  if (const int next = openFrom(way + 1); next < End) orElse(goal, next);
  if (way < OtherOperator) return otherOrder(goal, node, swaps[way - Swapped]);
  if (way < Missing) return otherOperator(goal, node, way == OtherOperatorSwapped);

  Fault fault = faultAt(way < InTheWay ? DifferenceKind::MissingNode : DifferenceKind::ExtraNode, goal);
  if (way < InTheWay) {
    // A missing root is blamed on the first node that would read it.
    for (const Use& use : fault.node ? std::span<const Use>() : model_[*goal.subject.get<ValueId>()].uses) {
      if (!fault.node || model_.before(use.node, fault.node)) fault.node = use.node;
    }
    if (!goal.place.reader && model_[*goal.subject.get<ValueId>()].uses.size() > ReadSet::hubUsers)
      ReadSet::noteUsers(*goal.subject.get<ValueId>());
    push({Goal::Kind::Value, &inputs[way - Missing], goal.subject, goal.place});
  } else {
    fault.node = node;
    nodes_.push_back({node, &pattern, Role::InTheWay});
    push({Goal::Kind::Value, &pattern, model_[node].inputs[way - InTheWay], {node}});
  }
  return record(std::move(fault));
}

bool Search::otherOperator(const Goal& goal, NodeId node, bool swapped) {
  const Pattern& pattern = *goal.pattern;
  std::vector<const Pattern*> wanted = mapped(positionalOf(pattern), [](const Pattern& item) { return &item; });
  const std::span<const ValueId> given = withoutOmitted(model_[node].inputs);
  std::vector<size_t> slots(given.size());
  std::iota(slots.begin(), slots.end(), 0);
  if (starsIn(positionalOf(pattern)) > 0) return false;
  if (wanted.size() != slots.size()) {
    // Reciprocal(x) against Div(1, x): only the data has to correspond.
    std::erase_if(wanted, [](const Pattern* item) { return isParameter(*item); });
    std::erase_if(slots, [&](size_t slot) { return !given[slot] || model_[given[slot]].constant; });
    if (wanted.size() != slots.size() || swapped) return false;
  }
  if (swapped) std::ranges::reverse(slots);

  Fault fault = faultAt(DifferenceKind::Op, goal);
  fault.node = node;
  if (!record(std::move(fault))) return false;
  nodes_.push_back({node, &pattern, Role::OtherOp});
  if (goal.equation && !outputs(goal, node)) return false;
  const Form* form = Call(model_, node).form;
  for (size_t i = wanted.size(); i-- > 0;) {
    push({Goal::Kind::Value, wanted[i], subjectOf(given[slots[i]]), {node, form ? form->atSlot(slots[i]) : nullptr}});
  }
  return true;
}

bool Search::enter(const Goal& goal, NodeId node) {
  const Pattern& pattern = *goal.pattern;
  for (const MatchedNode& earlier : nodes_) {
    if (earlier.node != node || earlier.call == &pattern || (earlier.call->shared && pattern.shared)) continue;
    // One node cannot play two parts, and no small change to the graph would let it.
    return !mayDiffer() && differ([&] {
      return Fault{.kind = DifferenceKind::Binding,
                   .node = node,
                   .span = pattern.head,
                   .pattern = &pattern,
                   .message = fmt::format("this {} has been matched by another call; mark both `shared` to allow that",
                                          model_[node].op.name())};
    });
  }
  nodes_.push_back({node, &pattern, Role::Exact});
  if (isObserved()) trace(TraceEvent::Kind::Node, {Goal::Kind::Value, &pattern, goal.subject, {node}});
  ++level_;
  return pattern.slot < 0 || name(pattern.slot, {Goal::Kind::Value, &pattern, model_[node].op, {node}});
}

bool Search::outputs(const Goal& goal, NodeId node) {
  const Pattern& pattern = *goal.pattern;
  const std::span<const ValueId> all = withoutOmitted(model_[node].outputs);
  if (!goal.equation && all.size() == 1) return true;
  const std::span<const Pattern> targets =
      goal.equation ? std::span(goal.equation->targets) : std::span<const Pattern>();
  const size_t stars = starsIn(targets);
  const size_t named = goal.equation ? targets.size() - stars : 1;
  bool fits = all.size() >= named;
  if (fits && stars == 0 && all.size() > named) {
    // Further outputs are harmless where they are optional and nothing reads them. Split's and a training
    // BatchNormalization's change what the others mean.
    const Form* form = Call(model_, node).form;
    const bool changeMeaning =
        (form && form->newest->outputs.back().variadic) || model_[node].op.is("BatchNormalization");
    const auto isUsed = [&](ValueId output) { return output && model_[output].isUsed(); };
    fits = (pattern.allowsRest && !goal.equation && (!rule_.hasRewrite || !changeMeaning)) ||
           (!changeMeaning && std::ranges::none_of(all.subspan(named), isUsed));
  }
  const uint32_t slot = model_[*goal.subject.get<ValueId>()].slot;
  const bool rightOutput = goal.equation || slot == 0 || (pattern.allowsRest && !rule_.hasRewrite);
  if (!fits || !rightOutput) {
    const bool allowed = differ([&] {
      const std::string& op = model_[node].op.name();
      return Fault{
          .kind = DifferenceKind::Arity,
          .node = node,
          .span = pattern.head,
          .pattern = &pattern,
          .expectedText = counted(named, "output"),
          .foundText = counted(all.size(), "output"),
          .message = rightOutput ? fmt::format("{} has {}; the rule needs {}", op, counted(all.size(), "output"), named)
                                 : fmt::format("this is output {} of {}; the rule needs the first", slot + 1, op)};
    });
    if (!allowed) return false;
  }
  if (goal.equation) {
    push({.kind = Goal::Kind::Sequence,
          .subject = makeList(mapped(all, [](ValueId output) { return subjectOf(output); })),
          .place = {node},
          .patterns = targets.first(fits ? targets.size() : std::min(targets.size(), all.size()))});
  }
  return true;
}

void Search::pushOperand(const Pattern& pattern, NodeId node, const Call& view, const Operand& operand) {
  const Reading reading = view.read(operand);
  push({Goal::Kind::Value,
        &pattern,
        subjectOf(model_[node], view, operand, reading),
        {node, &operand, nullptr, operand.slot < 0 && (operand.attribute || !operand.isInput()),
         reading.source == Reading::Source::Default}});
}

bool Search::operands(const Pattern& pattern, NodeId node, Swap swap) {
  const Node& found = model_[node];
  const std::span<const Pattern> positional = positionalOf(pattern);
  const bool hasKeywords = positional.size() < pattern.items.size();
  // Most calls are of this kind, and need no look at the schema.
  if (isCommutative(found.op) && found.attributes.empty() && !hasKeywords && pattern.restSlot < 0)
    return listedInputs(pattern, node);

  const Call view(model_, node);
  if (const std::string change = view.form ? view.changedMeaning() : ""; !change.empty()) {
    const bool allowed = differ([&] {
      return Fault{.kind = DifferenceKind::Attribute,
                   .node = node,
                   .span = pattern.head,
                   .pattern = &pattern,
                   .expectedText = "the newest meaning",
                   .foundText = fmt::format("opset {}", view.opset),
                   .message = fmt::format("this {} means something else: {}", found.op.name(), change)};
    });
    if (!allowed) return false;
  }
  const bool asList = !view.form || view.form->isVariadic() || starsIn(positional) > 0 ||
                      (isCommutative(found.op) && !positional.empty()) ||
                      positional.size() > view.form->newest->inputs.size();
  const bool listsInputs = asList && (!positional.empty() || !hasKeywords || !view.form || view.form->isVariadic());
  if (!unnamedOperands(pattern, node, view, listsInputs ? SIZE_MAX : positional.size())) return false;

  for (size_t i = pattern.items.size(); i-- > positional.size();) {
    const Pattern& keyword = pattern.items[i];
    if (const Operand* operand = view.form ? view.form->find(keyword.text) : nullptr) {
      pushOperand(keyword.items[0], node, view, *operand);
      continue;
    }
    const Attribute* given = found.attribute(keyword.text);
    const Datum subject = !given                     ? None{}
                          : given->reference.empty() ? fromContent(given->content)
                                                     : unproven("it comes from the function's caller");
    push({Goal::Kind::Value, keyword.items.data(), subject, {node, nullptr, &keyword.text, true}});
  }
  if (listsInputs) return listedInputs(pattern, node, swap);
  for (size_t i = positional.size(); i-- > 0;) pushOperand(positional[i], node, view, view.form->operands[swap(i)]);
  return true;
}

/// `byPosition` inputs are named by their position; SIZE_MAX where listedInputs() deals with them all.
bool Search::unnamedOperands(const Pattern& pattern, NodeId node, const Call& view, size_t byPosition) {
  if (pattern.allowsRest && pattern.restSlot < 0) return true;
  const Node& found = model_[node];
  std::vector<Keywords::Entry> rest;
  const auto refuse = [&](std::string_view operand, bool isInput, const Datum& subject) {
    return differ([&] {
      const DifferenceKind kind = subject.is<Unproven>() ? DifferenceKind::Unproven
                                  : isInput              ? DifferenceKind::Arity
                                                         : DifferenceKind::Attribute;
      return Fault{kind, node, pattern.head, &pattern, operand, subject};
    });
  };
  for (const Operand& operand : view.form ? std::span(view.form->operands) : std::span<const Operand>()) {
    if (!view.isGiven(operand) && operand.implied.index() == 0) continue;
    const bool positional =
        operand.isInput() && (byPosition == SIZE_MAX ? operand.slot >= 0 : std::cmp_less(operand.position, byPosition));
    if (positional || namesKeyword(pattern, operand.name) ||
        (operand.name == "auto_pad" && namesKeyword(pattern, "pads")))
      continue;
    const bool isDefault = view.isDefault(operand);
    if (pattern.allowsRest) {
      const Attribute* given =
          operand.isInput() || !operand.attribute ? nullptr : found.attribute(operand.attribute->name);
      if (operand.name == "num_outputs") continue;
      const Datum kept = given               ? Datum(std::make_shared<const Attribute>(*given))
                         : operand.slot >= 0 ? Datum(found.inputs[operand.slot])
                                             : subjectOf(found, view, operand, view.read(operand));
      rest.push_back({operand.name, kept, isDefault});
    } else if (!isDefault && !refuse(operand.name, operand.slot >= 0 && !operand.isAxis,
                                     subjectOf(found, view, operand, view.read(operand)))) {
      return false;
    }
  }
  for (const Attribute& attribute : found.attributes) {
    if ((view.form && view.form->forAttribute(attribute.name)) || namesKeyword(pattern, attribute.name)) continue;
    const Datum subject = std::make_shared<const Attribute>(attribute);
    if (pattern.allowsRest) rest.push_back({attribute.name, subject});
    if (!pattern.allowsRest && !refuse(attribute.name, false, subject)) return false;
  }
  if (!pattern.allowsRest) {
    return byPosition == SIZE_MAX || withoutOmitted(found.inputs).size() <= view.form->own->inputs.size() ||
           deadEnd(pattern.head, node, "this node has more inputs than its operator takes");
  }
  const std::span<const Pattern> positional = positionalOf(pattern);
  for (size_t i = positional.size(); byPosition == SIZE_MAX && starsIn(positional) == 0 && i < found.inputs.size();
       ++i) {
    rest.push_back({fmt::format("#{}", i), subjectOf(found.inputs[i])});
  }
  return name(
      pattern.restSlot,
      {Goal::Kind::Value, &pattern, Keywords{std::make_shared<std::vector<Keywords::Entry>>(std::move(rest))}, {node}});
}

bool Search::listedInputs(const Pattern& pattern, NodeId node, Swap swap) {
  const Node& found = model_[node];
  std::span<const Pattern> wanted = positionalOf(pattern);
  const std::span<const ValueId> given = withoutOmitted(found.inputs);
  const size_t stars = starsIn(wanted);
  size_t required = wanted.size() - stars;
  while (stars == 0 && required > 0 && wanted[required - 1].kind == Kind::Optional) --required;
  const bool fits = given.size() >= required && (stars > 0 || pattern.allowsRest || given.size() <= wanted.size());
  if (!fits) {
    const bool allowed = differ([&] {
      return Fault{.kind = DifferenceKind::Arity,
                   .node = node,
                   .span = pattern.head,
                   .pattern = &pattern,
                   .expectedText = counted(required, "input"),
                   .foundText = counted(given.size(), "input"),
                   .message = fmt::format("{} has {}; the rule needs {}{}", found.op.name(),
                                          counted(given.size(), "input"), stars > 0 ? "at least " : "", required)};
    });
    if (!allowed) return false;
    wanted = wanted.first(std::min(wanted.size(), given.size()));
  }
  // `**rest` has taken the later inputs by their position, so these cannot move.
  const bool restTookInputs = pattern.restSlot >= 0 && stars == 0 && given.size() > wanted.size();
  if (isCommutative(found.op) && stars <= 1 && wanted.size() - stars <= given.size() && wanted.size() > stars &&
      !restTookInputs && !found.attribute("broadcast")) {
    push({.kind = Goal::Kind::Unordered, .pattern = &pattern, .place = {node}, .patterns = wanted});
  } else {
    std::vector<Datum> inputs = mapped(given, [](ValueId input) { return subjectOf(input); });
    if (swap.first != swap.second) std::swap(inputs[swap.first], inputs[swap.second]);
    push({.kind = Goal::Kind::Sequence, .subject = makeList(std::move(inputs)), .place = {node}, .patterns = wanted});
  }
  return true;
}

bool Search::unordered(const Goal& goal) {
  const NodeId node = goal.place.reader;
  const std::span<const ValueId> given = withoutOmitted(model_[node].inputs);
  // The inputs that are taken: in the mask, and past its 64 bits in the subject.
  constexpr int maskBits = 64;
  const List* more = goal.subject.get<List>();
  const auto isTaken = [&](int slot) {
    if (slot < maskBits) return (goal.taken >> static_cast<unsigned>(slot) & 1U) != 0;
    return more && std::ranges::any_of(*more->items, [&](const Datum& item) { return asInteger(item) == slot; });
  };
  int index = goal.index;
  if (index < std::ssize(goal.patterns) && goal.patterns[index].kind == Kind::Star) ++index;
  if (index == std::ssize(goal.patterns)) {
    const auto star = std::ranges::find(goal.patterns, Kind::Star, &Pattern::kind);
    if (star == goal.patterns.end()) return true;
    std::vector<Datum> left;
    for (int slot = 0; slot < std::ssize(given); ++slot) {
      if (!isTaken(slot)) left.push_back(subjectOf(given[slot]));
    }
    push({Goal::Kind::Each, &*star, makeList(std::move(left)), {node}});
    return true;
  }

  const Pattern& wanted = goal.patterns[index];
  const auto isHopeless = [&](int slot) { return !mayDiffer() && !mayStartAt(wanted, subjectOf(given[slot])); };
  const auto openFrom = [&](int slot) {
    while (slot < std::ssize(given) && (isTaken(slot) || isHopeless(slot))) ++slot;
    return slot;
  };
  const auto traceSlot = [&](TraceEvent::Kind kind, int slot) {
    trace(kind, {Goal::Kind::Value, &wanted, subjectOf(given[slot]), {node}}, slot, static_cast<int>(given.size()));
  };
  const int slot = openFrom(goal.way);
  int left = 0;
  for (int other = 0; isObserved() && goal.way == 0 && other < std::ssize(given); ++other) {
    if (isTaken(other)) continue;
    ++left;
    if (isHopeless(other)) traceSlot(TraceEvent::Kind::InputRuledOut, other);
  }
  if (slot == std::ssize(given)) {
    if (isObserved())
      send({.kind = TraceEvent::Kind::DeadEnd,
            .span = wanted.head,
            .node = node,
            .pattern = &wanted,
            .text = "no input that is left comes from this operator"});
    return false;
  }
  int next = openFrom(slot + 1);
  while (next < std::ssize(given) && given[next] == given[slot]) next = openFrom(next + 1);
  if (next < std::ssize(given)) orElse(goal, next);
  if (isObserved() && (goal.way > 0 || left > 1)) traceSlot(TraceEvent::Kind::Order, slot);

  Goal after = goal;
  after.index = index + 1;
  after.way = 0;
  if (slot < maskBits) {
    after.taken |= uint64_t{1} << static_cast<unsigned>(slot);
  } else {
    after.subject = context_.arithmetic("+", more ? goal.subject : makeList(Sizes()), makeList(Sizes{slot}));
  }
  push(std::move(after));
  const Form* form = newestForm(model_[node].op);
  push({Goal::Kind::Value, &wanted, subjectOf(given[slot]), {node, form->atSlot(slot)}});
  return true;
}

}  // namespace graft
