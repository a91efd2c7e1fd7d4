#include "core/rules/evaluator.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/codec.h"
#include "core/rules/helpers.h"

namespace graft {
namespace {

using Kind = Expr::Kind;

/// Takes the items of a list, and of the lists in it, from `room`. Returns whether they fit, in `levels` of nesting.
bool fits(const List& list, int levels, int64_t& room) {
  room -= std::ssize(*list.items);
  if (room < 0 || levels == 0) return false;
  for (const Datum& item : *list.items) {
    if (const auto* inner = item.get<List>(); inner && !fits(*inner, levels - 1, room)) return false;
  }
  return true;
}

/// A new list costs a step for each item, so that the limit on steps also bounds memory. Inner lists count each time
/// that they appear: they are shared, but whatever reads the list walks them all.
Datum charged(Datum value, int64_t& stepsLeft) {
  constexpr int deepestList = 200;
  if (const auto* text = value.get<Text>()) stepsLeft -= std::ssize(**text);
  const auto* made = value.get<List>();
  if (!made) return value;
  int64_t room = longestList;
  const bool allowed = fits(*made, deepestList, room);
  stepsLeft -= longestList - room;
  if (!allowed) return unproven(room < 0 ? "the list would be too long" : "the list would be nested too deep");
  return value;
}

}  // namespace

Datum Evaluator::watched(const Expr& expr) {
  ++depth_;
  Datum value = compute(expr);
  (*watcher_)(expr, value, --depth_, calls_);
  return value;
}

Datum Evaluator::compute(const Expr& expr) {
  if (--stepsLeft_ < 0) return unproven("it takes too many steps to work out");
  switch (expr.kind) {
    case Kind::None: return None{};
    case Kind::Bool: return expr.number.whole == 1;
    case Kind::Integer: return expr.number.whole.value_or(0);
    case Kind::Real: return expr.number.real;
    case Kind::String: return makeText(expr.text);
    case Kind::Slot: return (*slots_)[expr.slot].isBound() ? (*slots_)[expr.slot] : None{};
    case Kind::Type: return expr.type;
    case Kind::Operator: return expr.op;
    case Kind::List: return charged(list(expr), stepsLeft_);
    case Kind::Negate: return context_.arithmetic("*", context_.item(evaluate(expr.items[0])), int64_t{-1});
    case Kind::Not: return negated(context_.truth(evaluate(expr.items[0])));
    case Kind::Arithmetic: {
      const Datum left = evaluate(expr.items[0]);
      return charged(context_.arithmetic(expr.text, left, evaluate(expr.items[1])), stepsLeft_);
    }
    case Kind::Compare: return compare(expr);
    case Kind::And:
    case Kind::Or: return logic(expr);
    case Kind::Conditional: {
      const Datum condition = context_.truth(evaluate(expr.items[1]));
      return condition.is<bool>() ? evaluate(expr.items[isTrue(condition) ? 0 : 2]) : condition;
    }
    case Kind::Index: return index(expr);
    case Kind::Slice: return charged(slice(expr), stepsLeft_);
    case Kind::Call: return call(expr, {}, false);
    case Kind::Keep: return call(expr.items[0], {}, true);
    case Kind::Comprehension: {
      std::vector<Datum> items;
      const Watcher* watcher = watcher_;
      const Datum failure = comprehend(expr, 1, items);
      watcher_ = watcher;
      return failure.isBound() ? failure : charged(makeList(std::move(items)), stepsLeft_);
    }
    default: return unproven(fmt::format("`{}` has no value here", expr.span.text()));
  }
}

Datum Evaluator::list(const Expr& expr) {
  std::vector<Datum> items;
  items.reserve(expr.items.size());
  for (const Expr& item : expr.items) {
    if (item.kind != Kind::Star) {
      items.push_back(evaluate(item));
      continue;
    }
    Datum more = context_.elements(evaluate(item.items[0]));
    if (!more.is<List>()) return more;
    append(items, *more.get<List>()->items);
    if (std::ssize(items) > longestList) return unproven("the list would be too long");
  }
  return makeList(std::move(items));
}

Datum Evaluator::compare(const Expr& expr) {
  const Datum a = charged(evaluate(expr.items[0]), stepsLeft_);
  const Datum b = evaluate(expr.items[1]);
  const std::string_view sign = expr.text;
  if (sign == "==" || sign == "is") return context_.equal(a, b);
  if (sign == "!=" || sign == "is not") return negated(context_.equal(a, b));
  if (sign == "<") return context_.less(a, b);
  if (sign == ">") return context_.less(b, a);
  if (sign == "<=" || sign == ">=") {
    const Datum beyond = sign == "<=" ? context_.less(b, a) : context_.less(a, b);
    const auto isNan = [&](const Datum& value) { return std::isnan(asReal(context_.item(value)).value_or(0)); };
    return isFalse(beyond) && (isNan(a) || isNan(b)) ? Datum(false) : negated(beyond);
  }
  if (b.is<Text>()) {
    if (!a.is<Text>()) return a.is<Unproven>() ? a : unproven(context_.describe(a) + " is no text");
    return ((*b.get<Text>())->find(**a.get<Text>()) != std::string::npos) == (sign == "in");
  }
  Datum items = context_.elements(b);
  if (!items.is<List>()) return items;
  Verdict found(true);
  for (const Datum& item : *items.get<List>()->items) {
    --stepsLeft_;
    if (found.add(context_.equal(a, item))) break;
  }
  return sign == "in" ? found.result() : negated(found.result());
}

Datum Evaluator::logic(const Expr& expr) {
  Verdict verdict(expr.kind == Kind::Or);
  for (const Expr& item : expr.items) {
    if (verdict.add(context_.truth(evaluate(item)))) break;
  }
  return verdict.result();
}

Datum Evaluator::index(const Expr& expr) {
  Datum items = context_.elements(evaluate(expr.items[0]));
  Datum position = context_.item(evaluate(expr.items[1]));
  if (!items.is<List>()) return items;
  if (position.is<Unproven>()) return position;
  const int64_t size = std::ssize(*items.get<List>()->items);
  const auto at = asInteger(position);
  if (at && *at >= -size && *at < size) return (*items.get<List>()->items)[(*at + size) % size];
  return unproven(fmt::format("`{}` has no item {}", expr.items[0].span.text(), context_.describe(position)));
}

Datum Evaluator::slice(const Expr& expr) {
  Datum whole = context_.elements(evaluate(expr.items[0]));
  if (!whole.is<List>()) return whole;
  std::array<std::optional<int64_t>, 3> bounds;
  for (size_t i = 0; i < bounds.size(); ++i) {
    Datum bound = evaluate(expr.items[i + 1]);
    if (bound.is<Unproven>()) return bound;
    if (bound.is<None>()) continue;
    bounds[i] = asInteger(context_.item(bound));
    if (!bounds[i]) return unproven("a slice needs known whole numbers");
  }
  const std::vector<Datum>& items = *whole.get<List>()->items;
  const int64_t size = std::ssize(items);
  const int64_t step = std::clamp(bounds[2].value_or(1), -longestList, longestList);
  if (step == 0) return unproven("a slice's step cannot be 0");
  const int64_t low = step > 0 ? 0 : -1;
  const int64_t high = size + low;
  const auto clamped = [&](int64_t bound) { return std::clamp(bound < 0 ? bound + size : bound, low, high); };
  const int64_t stop = bounds[1] ? clamped(*bounds[1]) : step > 0 ? high : low;
  std::vector<Datum> part;
  for (int64_t i = bounds[0] ? clamped(*bounds[0]) : step > 0 ? low : high; step > 0 ? i < stop : i > stop; i += step) {
    part.push_back(items[i]);
  }
  return makeList(std::move(part));
}

Datum Evaluator::comprehend(const Expr& expr, size_t clause, std::vector<Datum>& items) {
  if (stepsLeft_ < 0 || std::ssize(items) > longestList) return unproven("the list would be too long");
  if (clause == expr.items.size()) {
    items.push_back(evaluate(expr.items[0]));
    return {};
  }
  const Expr& step = expr.items[clause];
  if (step.kind != Kind::For) {
    const Datum condition = context_.truth(evaluate(step));
    return !condition.is<bool>() ? condition : isTrue(condition) ? comprehend(expr, clause + 1, items) : Datum();
  }
  Datum source = context_.elements(evaluate(step.items[1]));
  if (!source.is<List>()) return source;
  if (items.empty()) items.reserve(source.get<List>()->items->size());
  watcher_ = nullptr;  // Until the comprehension ends.
  for (const Datum& item : *source.get<List>()->items) {
    Datum failure = unpack(step.items[0], item);
    if (!failure.isBound()) failure = comprehend(expr, clause + 1, items);
    if (failure.isBound()) return failure;
  }
  return {};
}

Datum Evaluator::unpack(const Expr& target, const Datum& value) {
  if (target.kind == Kind::Slot) (*slots_)[target.slot] = value;
  if (target.kind == Kind::Star) return unpack(target.items[0], value);
  if (target.kind != Kind::List) return {};
  Datum all = value.is<Planned>() ? makeList(std::vector{value}) : context_.elements(value);
  const auto star = std::ranges::find(target.items, Kind::Star, &Expr::kind);
  const size_t wanted = target.items.size() - (star == target.items.end() ? 0 : 1);
  if (all.is<List>()) {
    const size_t count = all.get<List>()->items->size();
    if (star == target.items.end() ? count != wanted : count < wanted) {
      all = unproven(fmt::format("`{}` cannot take {}", target.span.text(), counted(count, "value")));
    }
  }
  if (!all.is<List>()) {
    for (const Expr& item : target.items) unpack(item, all);
    return all;
  }
  const std::vector<Datum>& items = *all.get<List>()->items;
  auto next = items.begin();
  for (const Expr& item : target.items) {
    const auto end = next + (item.kind == Kind::Star ? static_cast<ptrdiff_t>(items.size() - wanted) : 1);
    Datum failure = unpack(item, item.kind == Kind::Star ? makeList(std::vector(next, end)) : *next);
    if (failure.isBound()) return failure;
    next = end;
  }
  return {};
}

/// A call assigned to several targets gets an output for each. A starred one keeps the length that it has.
Datum Evaluator::withOutputs(const Expr& value, const Expr& targets) {
  if (value.kind == Kind::Conditional) {
    const Datum condition = context_.truth(evaluate(value.items[1]));
    return condition.is<bool>() ? withOutputs(value.items[isTrue(condition) ? 0 : 2], targets) : condition;
  }
  if (value.kind != Kind::Call && value.kind != Kind::Keep) return evaluate(value);
  std::vector<bool> outputs;
  for (const Expr& target : targets.items) {
    const List* held =
        target.kind == Kind::Star && target.items[0].slot >= 0 ? (*slots_)[target.items[0].slot].get<List>() : nullptr;
    const size_t count = held ? held->items->size() : target.kind == Kind::Star ? 0 : 1;
    outputs.insert(outputs.end(), count, target.kind != Kind::Ignore);
  }
  return call(value.kind == Kind::Keep ? value.items[0] : value, std::move(outputs), value.kind == Kind::Keep);
}

Datum Evaluator::label(const Statement& statement) {
  const std::vector<Expr>& arguments = statement.target.items;
  const Datum subject = evaluate(arguments[1]);
  const Datum key = arguments.size() > 2 ? evaluate(arguments[2]) : makeText({});
  Datum text = evaluate(statement.value);
  for (const Datum& part : {subject, key, text}) {
    if (part.is<Unproven>()) return part;
  }
  if (!subject.is<Planned>())
    return unproven(fmt::format("`{}` needs a node that an earlier line makes", statement.target.span.text()));
  if (text.is<None>()) return text;
  if (!key.is<Text>() || !text.is<Text>())
    return unproven(fmt::format("{} is no text", context_.describe(key.is<Text>() ? text : key)));
  if (**key.get<Text>() == madeByKey) return unproven(fmt::format("Graft writes `{}` itself", madeByKey));
  context_.planner->label(*subject.get<Planned>(),
                          arguments.size() > 2 ? std::optional(**key.get<Text>()) : std::nullopt, **text.get<Text>());
  return text;
}

Datum Evaluator::assign(const Statement& statement) {
  if (statement.isLabel()) return label(statement);
  const bool several = statement.target.kind == Kind::List;
  const Datum value = several ? withOutputs(statement.value, statement.target) : evaluate(statement.value);
  const Datum failure = unpack(statement.target, value);
  return failure.isBound() ? failure : value;
}

Datum Evaluator::gatherArguments(const Expr& expr, OperatorCall& call) {
  for (const Expr& argument : std::span(expr.items).subspan(1)) {
    if (argument.kind == Kind::Keyword) {
      std::erase_if(call.keywords, [&](const Keywords::Entry& entry) { return entry.name == argument.text; });
      call.keywords.push_back({argument.text, evaluate(argument.items[0])});
    } else if (argument.kind == Kind::Star) {
      Datum more = context_.elements(evaluate(argument.items[0]));
      if (!more.is<List>()) return more;
      append(call.inputs, *more.get<List>()->items);
    } else if (argument.kind == Kind::DoubleStar) {
      Datum more = evaluate(argument.items[0]);
      if (more.is<None>()) continue;
      if (!more.is<Keywords>())
        return more.is<Unproven>() ? more : unproven("`**` needs what a pattern bound with `**`");
      for (const Keywords::Entry& entry : *more.get<Keywords>()->entries) {
        if (!findNamed(call.keywords, entry.name)) call.keywords.push_back(entry);
      }
    } else {
      call.inputs.push_back(evaluate(argument));
    }
  }
  return {};
}

Datum Evaluator::call(const Expr& expr, std::vector<bool> outputs, bool keep) {
  const Expr& callee = expr.items[0];
  OperatorCall arguments{.span = callee.span, .outputs = std::move(outputs), .keep = keep};
  arguments.inputs.reserve(callee.function ? callee.function->slotCount : expr.items.size() - 1);
  if (Datum failure = gatherArguments(expr, arguments); failure.isBound()) return failure;
  if (callee.function || callee.helper) return callFunction(callee, std::move(arguments));
  Datum target = evaluate(callee);
  if (target.is<Unproven>()) return target;
  if (target.is<DataType>() && arguments.inputs.size() == 1) return context_.arithmetic("*", arguments.inputs[0], 1.0);
  if (!target.is<Op>()) return unproven(fmt::format("`{}` cannot be called", callee.span.text()));
  arguments.op = *target.get<Op>();
  if (arguments.op == Op::any()) return unproven("`_` stands for no operator here");
  return context_.planner->plan(std::move(arguments));
}

Datum Evaluator::callFunction(const Expr& callee, OperatorCall arguments) {
  const std::vector<std::string>& parameters =
      callee.function ? callee.function->parameters : callee.helper->parameters;
  std::vector<Datum>& values = arguments.inputs;
  const bool variadic = callee.helper && callee.helper->variadic;
  const auto misfit = [&] { return unproven(fmt::format("`{}` takes ({})", callee.text, join(parameters))); };
  if (variadic ? values.empty() : values.size() > parameters.size()) return misfit();
  if (!variadic) values.resize(parameters.size(), None{});
  for (Keywords::Entry& keyword : arguments.keywords) {
    const auto position = std::ranges::find(parameters, keyword.name);
    if (position == parameters.end()) return misfit();
    values[position - parameters.begin()] = std::move(keyword.value);
  }
  if (callee.helper) {
    const auto gap = std::ranges::find_if(values, [](const Datum& value) { return value.is<Unproven>(); });
    if (gap != values.end() && !callee.helper->takesUnproven) return *gap;
    return charged(callee.helper->run(context_, values), stepsLeft_);
  }
  // Each body may be nested as deep as the parser allows, and all of them share one stack.
  constexpr int deepestCall = 16;
  if (calls_ == deepestCall) return unproven(fmt::format("helpers call each other more than {} deep", deepestCall));
  values.resize(callee.function->slotCount);
  std::vector<Datum>* outer = std::exchange(slots_, &values);
  ++calls_;
  Datum result = evaluate(callee.function->body);
  --calls_;
  slots_ = outer;
  return result;
}

}  // namespace graft
