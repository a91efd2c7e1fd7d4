// Matches patterns other than calls against values.
#include "core/base/algorithm.h"
#include "core/graph/read_set.h"
#include "core/match/search.h"

namespace graft {

using Kind = Pattern::Kind;

bool Search::value(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  if (const auto* read = goal.subject.get<ValueId>(); read && !model_[*read].constant) {
    hubReads_.read(model_, model_[*read]);
    if (followsUsers_) ReadSet::noteNode(model_[*read].producer);
  }
  if (goal.subject.is<Unproven>()) return differ([&] { return faultAt(DifferenceKind::Unproven, goal); });
  if (pattern.kind == Kind::Either) return either(goal);
  if (goal.subject.is<None>()) return absent(goal);
  const auto pushItem = [&](size_t index) {
    push({Goal::Kind::Value, &pattern.items[index], goal.subject, goal.place});
  };
  switch (pattern.kind) {
    case Kind::Name: return budget_ > 0 || goal.way > 0 ? read(goal) : name(pattern.slot, goal);
    case Kind::Call: return call(goal);
    case Kind::Typed: return typed(goal);
    case Kind::Number:
    case Kind::String:
    case Kind::List: return literal(goal);
    case Kind::Const:
      if (!goal.subject.is<ValueId>() || context_.constantOf(goal.subject)) return agree(goal);
      return differ([&] { return faultAt(DifferenceKind::NotConstant, goal); });
    case Kind::Absent:
      if (goal.place.isDefault) return agree(goal);
      return differ(
          [&] { return faultAt(goal.place.isAttribute ? DifferenceKind::Attribute : DifferenceKind::Arity, goal); });
    case Kind::Both: pushItem(1); [[fallthrough]];
    case Kind::Optional: pushItem(0); return true;
    default: return true;
  }
}

bool Search::absent(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  if (pattern.kind == Kind::Absent) return agree(goal);
  if (pattern.kind == Kind::Optional) {
    // The name is bound, so that a second use of it must be absent too.
    const Pattern& inner = pattern.items[0].kind == Kind::Both ? pattern.items[0].items[0] : pattern.items[0];
    return inner.kind != Kind::Name || name(inner.slot, goal);
  }
  // A sub-pattern's parameter stands for its argument, which may be optional.
  if (pattern.kind == Kind::Name && rule_.slots[pattern.slot].name.empty() &&
      !rule_.slots[pattern.slot].definitions.empty()) {
    return name(pattern.slot, goal);
  }
  if (pattern.kind == Kind::Any && !goal.place.operand) return true;  // An output that the node omits.
  return differ(
      [&] { return faultAt(goal.place.isAttribute ? DifferenceKind::Attribute : DifferenceKind::Arity, goal); });
}

bool Search::either(const Goal& goal) {
  // Alternatives that start with another operator are never entered, and leave no choice behind.
  const std::vector<Pattern>& options = goal.pattern->items;
  const auto viableFrom = [&](int index) {
    while (index < std::ssize(options) && !mayDiffer() && !mayStartAt(options[index], goal.subject)) ++index;
    return index;
  };
  const int chosen = viableFrom(goal.way);
  if (chosen == std::ssize(options)) {
    return differ([&] {
      Fault fault = faultAt(DifferenceKind::Op, goal);
      if (const NodeId producer = producerOf(goal.subject)) fault.node = producer;
      return fault;
    });
  }
  const auto traceOption = [&](TraceEvent::Kind kind, int index) {
    trace(kind, {Goal::Kind::Value, &options[index], goal.subject, goal.place}, index,
          static_cast<int>(options.size()));
  };
  for (int index = 0; isObserved() && goal.way == 0 && index < std::ssize(options); ++index) {
    if (viableFrom(index) != index) traceOption(TraceEvent::Kind::RuledOut, index);
  }
  if (const int next = viableFrom(chosen + 1); next < std::ssize(options)) orElse(goal, next);
  if (isObserved()) traceOption(TraceEvent::Kind::Alternative, chosen);
  ++level_;
  push({Goal::Kind::Value, &options[chosen], goal.subject, goal.place, goal.equation});
  return true;
}

bool Search::name(int slot, const Goal& goal) {
  if (bindings_[slot].isBound()) return sameAgain(slot, goal);
  bindings_.set(slot, goal.subject);
  if (isObserved() && !rule_.slots[slot].name.empty()) {
    TraceEvent event = goal.pattern
                           ? eventAt(TraceEvent::Kind::Bind, goal)
                           : TraceEvent{TraceEvent::Kind::Bind, rule_.nameSpan, goal.place.reader, goal.subject};
    event.slot = slot;
    send(std::move(event));
    if (!rule_.slots[slot].definitions.empty()) ++level_;
  }
  // An optional operand that is absent has no producer for its equation to match.
  if (goal.subject.is<None>() && goal.pattern && goal.pattern->kind == Kind::Optional) return true;
  const auto* list = goal.subject.get<List>();
  for (const int index : rule_.slots[slot].definitions) {
    const Equation& definition = rule_.equations[index];
    if (bindings_[definition.doneSlot].isBound()) continue;
    const auto isStarred = [&](const Pattern& target) {
      return target.kind == Kind::Star && target.items[0].slot == slot;
    };
    if (std::ranges::any_of(definition.targets, isStarred)) {
      if (!list) continue;  // This is one element; the list follows.
      if (list->items->empty())
        return deadEnd(definition.span, goal.place.reader, "an empty list is the outputs of no node");
      push({Goal::Kind::Equation, nullptr, list->items->front(), goal.place, &definition});
    } else if (!list || goal.place.operand || goal.place.keyword) {
      push({Goal::Kind::Equation, nullptr, goal.subject, goal.place, &definition});
    }
  }
  return true;
}

bool Search::sameAgain(int slot, const Goal& goal) {
  const Datum& earlier = bindings_[slot];
  const Datum same = context_.equal(earlier, goal.subject);
  if (isTrue(same)) {
    ++agreements_;
    return agree(goal);
  }
  if (!mayDiffer() && !options_.observer) return false;

  // Where one of the two values is made from the other, that node is in the way.
  for (const auto& [made, source] : {std::pair(&goal.subject, &earlier), std::pair(&earlier, &goal.subject)}) {
    const NodeId between = producerOf(*made);
    if (!between || !source->is<ValueId>() || !goal.pattern) continue;
    const ValueId from = *source->get<ValueId>();
    const auto isSourceOrConstant = [&](ValueId input) { return !input || input == from || model_[input].constant; };
    const std::vector<ValueId>& inputs = model_[between].inputs;
    if (!contains(inputs, from) || !std::ranges::all_of(inputs, isSourceOrConstant)) continue;
    if (const MatchedNode* matched = findMatched(between)) {
      if (matched->role == MatchedNode::Role::InTheWay) return true;
      continue;
    }
    Fault fault = faultAt(DifferenceKind::ExtraNode, goal);
    fault.node = between;
    nodes_.push_back({between, goal.pattern, MatchedNode::Role::InTheWay});
    return record(std::move(fault));
  }
  const bool constants = context_.constantOf(earlier) && context_.constantOf(goal.subject);
  Fault fault = faultAt(same.is<Unproven>() && !constants ? DifferenceKind::Unproven : DifferenceKind::Binding, goal);
  if (!fault.span.source) fault.span = rule_.nameSpan;
  if (fault.kind == DifferenceKind::Unproven) fault.found = same;
  fault.earlier = earlier;
  fault.expectedText = rule_.slots[slot].name;
  return record(std::move(fault));
}

bool Search::literal(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  const TensorPtr tensor = context_.constantOf(goal.subject);
  if (goal.subject.is<ValueId>() && !tensor) return differ([&] { return faultAt(DifferenceKind::NotConstant, goal); });

  Datum found = goal.subject;
  if (tensor) {
    const bool isList = pattern.kind == Kind::List;
    const bool fits = isList ? tensor->sizes().size() <= 1 && tensor->count() <= longestList : tensor->count() == 1;
    found = fits ? context_.elements(tensor) : Datum(None{});
  }
  if (const auto* list = found.get<List>(); list && pattern.kind != Kind::List && list->items->size() == 1) {
    found = Datum(list->items->front());
  }
  // The subject of an axis is in its positive form; the literal has to be too.
  const Pattern* wanted = &pattern;
  Pattern normalised;
  const auto isWhole = [](const Pattern& item) { return item.kind == Kind::Number && item.number.whole; };
  if (goal.place.operand && goal.place.operand->isAxis) {
    normalised = pattern;
    const std::span<Pattern> axes =
        pattern.kind == Kind::List ? std::span(normalised.items) : std::span(&normalised, 1);
    const Call view(model_, goal.place.reader);
    if (std::ranges::all_of(axes, isWhole)) {
      const Sizes positive =
          view.normalisedAxes(mapped(axes, [](const Pattern& axis) { return axis.number.whole.value_or(0); }));
      for (size_t i = 0; i < axes.size(); ++i) axes[i].number = {static_cast<double>(positive[i]), positive[i]};
      wanted = &normalised;
    }
  }
  const Datum verdict = matchPlain(context_, *wanted, found, tensor ? tensor->element() : DataType::Float, bindings_);
  if (isTrue(verdict)) {
    if (!goal.place.isDefault) ++agreements_;
    return agree(goal);
  }
  return differ([&] {
    // Without the rank, an axis counted from the front may well be the one counted from the back.
    if (wanted == &normalised && !Call(model_, goal.place.reader).type(0).shape && model_[goal.place.reader].input(0)) {
      const auto first =
          asInteger(found.is<List>() && !found.get<List>()->items->empty() ? found.get<List>()->items->front() : found);
      const Pattern& axis = normalised.items.empty() ? normalised : normalised.items[0];
      if (first && (*first < 0) != (axis.number.real < 0)) {
        Fault fault = faultAt(DifferenceKind::Unproven, goal);
        fault.found = context_.unknown("rank", model_[goal.place.reader].input(0));
        return fault;
      }
    }
    return faultAt(goal.place.isAttribute ? DifferenceKind::Attribute : DifferenceKind::Constant, goal);
  });
}

bool Search::typed(const Goal& goal) {
  const Pattern& pattern = *goal.pattern;
  const Facts* facts = context_.factsOf(goal.subject);
  if (!facts) return literal(goal);  // `to = float`
  const auto objection = [&](DifferenceKind kind, const Datum& verdict) {
    return differ([&] {
      Fault fault = faultAt(verdict.is<Unproven>() ? DifferenceKind::Unproven : kind, goal);
      if (verdict.is<Unproven>()) fault.found = verdict;
      return fault;
    });
  };
  const DataType element = facts->type.element;
  if (pattern.type != DataType::Unknown && pattern.type != element) {
    if (element == DataType::Unknown) return objection(DifferenceKind::Type, context_.unknown("type", goal.subject));
    if (!objection(DifferenceKind::Type, false)) return false;
  }
  if (pattern.items.empty()) return agree(goal);
  const Datum shape = context_.shape(goal.subject);
  const Datum verdict =
      shape.is<List>() ? matchPlain(context_, pattern.items[0], shape, DataType::Int64, bindings_) : shape;
  return isTrue(verdict) ? agree(goal) : objection(DifferenceKind::Shape, verdict);
}

}  // namespace graft
