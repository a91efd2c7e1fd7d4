#include "core/rules/context.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"

namespace graft {
namespace {

bool isNumber(const Datum& value) { return asDim(value) || value.is<double>(); }

Datum integerArithmetic(std::string_view sign, Dim a, Dim b) {
  Dim result;
  if (sign == "+") result = a + b;
  if (sign == "-") result = a - b;
  if (sign == "*") result = a * b;
  if (sign == "//" || sign == "%") {
    if (b == 0) return unproven("it divides by zero");
    result = a.floorDividedBy(b);
    if (sign == "%") result = a - result * b;
  }
  if (sign == "/") result = a.exactlyDividedBy(b);
  if (sign == "**" && b.isKnown() && b.value() >= 0 && b.value() < 64) {
    result = 1;
    for (int64_t i = 0; i < b.value(); ++i) result = result * a;
  }
  return result.isUnknown() ? unproven(fmt::format("{} {} {} cannot be worked out", a.text(), sign, b.text()))
                            : makeSize(result);
}

Datum realArithmetic(std::string_view sign, double a, double b) {
  if (sign == "+") return a + b;
  if (sign == "-") return a - b;
  if (sign == "*") return a * b;
  if (sign == "**") return std::pow(a, b);
  if (b == 0) return unproven("it divides by zero");
  if (sign == "/") return a / b;
  return sign == "//" ? std::floor(a / b) : a - std::floor(a / b) * b;
}

Datum repeated(const std::vector<Datum>& items, int64_t times) {
  if (times > longestList || times * std::ssize(items) > longestList) return unproven("the list would be too long");
  std::vector<Datum> result;
  for (int64_t i = 0; i < times; ++i) append(result, items);
  return makeList(std::move(result));
}

Datum undecided(Dim a, std::string_view relation, Dim b) {
  return unproven(fmt::format("the size {} is not known to be {} {}", a.text(), relation, b.text()));
}

/// A number from a float tensor or attribute equals the literal that it was rounded from.
bool sameReal(double a, double b) { return a == b || a == static_cast<float>(b) || b == static_cast<float>(a); }

}  // namespace

std::optional<Dim> asDim(const Datum& value) {
  if (const auto* size = value.get<Dim>()) return *size;
  if (const auto integer = asInteger(value)) return *integer;
  return std::nullopt;
}

std::optional<int64_t> asInteger(const Datum& value) {
  if (const auto* integer = value.get<int64_t>()) return *integer;
  if (const auto* truth = value.get<bool>()) return *truth ? 1 : 0;
  if (const auto* type = value.get<DataType>()) return static_cast<int64_t>(*type);
  if (const auto* list = value.get<List>(); list && list->counts) return std::ssize(*list->items);
  return std::nullopt;
}

std::optional<double> asReal(const Datum& value) {
  if (const auto* real = value.get<double>()) return *real;
  if (const auto integer = asInteger(value)) return static_cast<double>(*integer);
  return std::nullopt;
}

bool isTrue(const Datum& value) { return value.is<bool>() && *value.get<bool>(); }
bool isFalse(const Datum& value) { return value.is<bool>() && !*value.get<bool>(); }
Datum negated(const Datum& truth) { return truth.is<bool>() ? Datum(!*truth.get<bool>()) : truth; }

bool Verdict::add(const Datum& truth) {
  const auto* known = truth.get<bool>();
  if (known && *known == decisive_) {
    result_ = decisive_;
    return true;
  }
  if (!known && result_.is<bool>()) result_ = truth;
  return false;
}

const Facts* Context::factsOf(const Datum& value) const {
  if (const auto* id = value.get<ValueId>()) return &model[*id].facts;
  if (const auto* tensor = value.get<TensorPtr>()) return &(*tensor)->facts();
  if (const auto* planned = value.get<Planned>()) return &planner->factsOf(*planned);
  return nullptr;
}

TensorPtr Context::constantOf(const Datum& value) const {
  if (const auto* id = value.get<ValueId>()) return model[*id].constant;
  if (const auto* tensor = value.get<TensorPtr>()) return *tensor;
  if (const auto* planned = value.get<Planned>()) return planner->constantOf(*planned);
  return nullptr;
}

Datum Context::elements(const Datum& value) const {
  if (value.is<List>() || value.is<Unproven>()) return value;
  if (isNumber(value)) return makeList(std::vector{value});
  const Facts* facts = factsOf(value);
  if (!facts) return unproven(describe(value) + " has no elements");
  if (facts->elements) return makeList(*facts->elements);
  const TensorPtr tensor = constantOf(value);
  if (!tensor) return unproven(describe(value) + " is not a constant");
  if (!tensor->hasData()) return unproven("the data of " + describe(value) + " is missing");
  if (tensor->count() > longestList) return unproven(describe(value) + " has too many elements for a list");
  if (tensor->element() == DataType::String) return makeList(mapped(tensor->strings(), makeText));
  if (!isPlain(tensor->element()))
    return unproven(fmt::format("Graft does not read {} elements", nameOf(tensor->element())));
  if (!isFloat(tensor->element())) {
    const Sizes integers = tensor->integers();
    // From 2^63 on, only a real number can stand for it.
    if (tensor->element() != DataType::UInt64 || std::ranges::all_of(integers, [](int64_t x) { return x >= 0; }))
      return makeList(integers);
  }
  return makeList(mapped(tensor->numbers(), [](double number) { return Datum(number); }));
}

Datum Context::item(const Datum& value) const {
  if (isNumber(value) || value.is<Unproven>()) return value;
  const Facts* facts = factsOf(value);
  const auto sizes = facts && facts->type.shape ? knownSizes(*facts->type.shape) : std::nullopt;
  if (!sizes || elementCount(*sizes) == 1) {
    Datum all = elements(value);
    const auto* list = all.get<List>();
    if (!list) return all;
    if (list->items->size() == 1) return list->items->front();
  }
  return unproven(describe(value) + " is not a single number");
}

Datum Context::shape(const Datum& value) const {
  if (value.is<Unproven>()) return value;
  if (const auto* list = value.get<List>()) return makeList(Sizes{std::ssize(*list->items)});
  if (isNumber(value)) return makeList(Sizes());
  const Facts* facts = factsOf(value);
  if (!facts) return unproven(describe(value) + " has no shape");
  return facts->type.shape ? makeList(*facts->type.shape) : unknown("rank", value);
}

Datum Context::truth(const Datum& value) const {
  if (value.is<bool>() || value.is<Unproven>()) return value;
  if (value.is<None>()) return false;
  if (const auto* list = value.get<List>()) return !list->items->empty();
  if (const auto* text = value.get<Text>()) return !(*text)->empty();
  if (isNumber(value) || value.isTensor()) return negated(equal(item(value), int64_t{0}));
  return unproven(describe(value) + " is neither true nor false");
}

Datum Context::equal(const Datum& a, const Datum& b) const {
  if (a.is<Unproven>() || b.is<Unproven>()) return a.is<Unproven>() ? a : b;
  if (a.is<None>() || b.is<None>()) return a.is<None>() && b.is<None>();
  if (a.isTensor() && b.isTensor()) {
    if (a.is<ValueId>() && b.is<ValueId>()) return sameValue(model, *a.get<ValueId>(), *b.get<ValueId>());
    if (a.is<Planned>() && b.is<Planned>() && a.get<Planned>()->index == b.get<Planned>()->index) return true;
    const TensorPtr left = constantOf(a);
    const TensorPtr right = constantOf(b);
    return left && right && left->sameAs(*right);
  }
  if (b.isTensor()) return equal(b, a);
  // Reading a weight would keep like layers from sharing their search.
  if (a.is<ValueId>() && b.is<List>()) {
    const TensorPtr& constant = model[*a.get<ValueId>()].constant;
    if (constant && constant->count() != std::ssize(*b.get<List>()->items)) return false;
  }
  if (a.isTensor()) return b.is<List>() ? equal(elements(a), b) : isNumber(b) ? equal(item(a), b) : Datum(false);
  if (a.is<List>() && b.is<List>()) {
    const std::vector<Datum>& left = *a.get<List>()->items;
    const std::vector<Datum>& right = *b.get<List>()->items;
    if (left.size() != right.size()) return false;
    Verdict all(false);
    for (size_t i = 0; i < left.size() && !all.add(equal(left[i], right[i]));) ++i;
    return all.result();
  }
  if (const auto left = asDim(a), right = asDim(b); left && right) {
    if (*left == *right || (left->isKnown() && right->isKnown())) return *left == *right;
    const bool apart = (*left - *right - 1).isNonNegative() || (*right - *left - 1).isNonNegative();
    return apart ? Datum(false) : undecided(*left, "equal to", *right);
  }
  if (const auto left = asReal(a), right = asReal(b); left && right) {
    return a.is<double>() && b.is<double>() ? sameReal(*left, *right) : *left == *right;
  }
  if (isNumber(a) && isNumber(b)) return unproven("a symbolic size is compared with a fraction");
  const auto name = [](const Datum& value) -> const std::string* {
    return value.is<Op>() ? &value.get<Op>()->name() : value.is<Text>() ? value.get<Text>()->get() : nullptr;
  };
  if (name(a) && name(b)) return *name(a) == *name(b);
  if (a.is<AttributePtr>() && b.is<AttributePtr>())
    return (*a.get<AttributePtr>())->sameValueAs(**b.get<AttributePtr>());
  if (!a.is<Keywords>() || !b.is<Keywords>()) return false;
  const auto within = [&](const Datum& part, const Datum& whole) {
    return std::ranges::all_of(*part.get<Keywords>()->entries, [&](const Keywords::Entry& entry) {
      const Keywords::Entry* other = findNamed(*whole.get<Keywords>()->entries, entry.name);
      return other ? isTrue(equal(entry.value, other->value)) : entry.isDefault;
    });
  };
  return within(a, b) && within(b, a);
}

Datum Context::less(const Datum& a, const Datum& b) const {
  if (a.is<Unproven>() || b.is<Unproven>()) return a.is<Unproven>() ? a : b;
  if (a.isTensor() || b.isTensor()) return less(item(a), item(b));
  if (const auto left = asDim(a), right = asDim(b); left && right) {
    if (left->isKnown() && right->isKnown()) return left->value() < right->value();
    if ((*right - *left - 1).isNonNegative()) return true;
    return (*left - *right).isNonNegative() ? Datum(false) : undecided(*left, "below", *right);
  }
  if (const auto left = asReal(a), right = asReal(b); left && right) return *left < *right;
  return unproven(fmt::format("{} and {} cannot be ordered", describe(a), describe(b)));
}

Datum Context::arithmetic(std::string_view sign, const Datum& a, const Datum& b) const {
  if (a.is<Unproven>() || b.is<Unproven>()) return a.is<Unproven>() ? a : b;
  if (sign == "+" && a.is<Text>() && b.is<Text>()) {
    std::string joined = **a.get<Text>() + **b.get<Text>();
    return std::ssize(joined) > longestList ? unproven("the text would be too long") : makeText(std::move(joined));
  }
  const auto plain = [&](const Datum& value, const Datum& other) {
    if (!value.isTensor()) return value;
    return sign == "+" && other.is<List>() ? elements(value) : item(value);
  };
  if (a.isTensor() || b.isTensor()) return arithmetic(sign, plain(a, b), plain(b, a));
  const auto list = [](const Datum& value) {
    return value.is<List>() && !value.get<List>()->counts ? value.get<List>()->items.get() : nullptr;
  };
  if (sign == "+" && list(a) && list(b)) {
    std::vector<Datum> items = *list(a);
    append(items, *list(b));
    return std::ssize(items) > longestList ? unproven("the list would be too long") : makeList(std::move(items));
  }
  if (const auto times = asInteger(list(a) ? b : a); sign == "*" && times && (list(a) || list(b))) {
    return repeated(list(a) ? *list(a) : *list(b), std::max<int64_t>(*times, 0));
  }
  const auto left = asReal(a);
  const auto right = asReal(b);
  const bool givesFraction = left && right && (sign == "/" || (sign == "**" && *right < 0));
  if (const auto x = asDim(a), y = asDim(b); x && y && !givesFraction) return integerArithmetic(sign, *x, *y);
  if (left && right) return realArithmetic(sign, *left, *right);
  return unproven(fmt::format("{} {} {} cannot be worked out", describe(a), sign, describe(b)));
}

std::string Context::describe(const Datum& value) const {
  using Variant = Datum::variant;
  return std::visit(
      Overloaded{
          [](bool truth) { return fmt::to_string(truth); },
          [](int64_t integer) { return std::to_string(integer); },
          [](double real) {
            return numberText(real, real == static_cast<float>(real) ? DataType::Float : DataType::Double);
          },
          [](const Text& text) { return '"' + *text + '"'; },
          [&](const List& list) {
            constexpr size_t mostShown = 12;
            const std::span shown(list.items->data(), std::min(list.items->size(), mostShown));
            return fmt::format("[{}{}]", join(mapped(shown, [&](const Datum& item) { return describe(item); })),
                               shown.size() < list.items->size() ? ", …" : "");
          },
          [&](ValueId id) { return model[id].name; },
          [](const TensorPtr& tensor) { return tensor->text(); },
          [](Planned) -> std::string { return "a new value"; },
          [](Dim size) { return size.text(); },
          [](DataType type) { return nameOf(type); },
          [](Op op) { return op.name(); },
          [&](const Keywords& keywords) {
            return join(mapped(*keywords.entries,
                               [&](const auto& entry) { return entry.name + " = " + describe(entry.value); }));
          },
          [](const AttributePtr& attribute) { return attribute->text(); },
          [](const Unproven&) -> std::string { return "unproven"; },
          [](std::monostate) -> std::string { return "none"; },
          [](None) -> std::string { return "none"; },
      },
      static_cast<const Variant&>(value));
}

Datum Context::unknown(std::string_view what, const Datum& value) const {
  std::string why = fmt::format("the {} of {} is not known", what, describe(value));
  if (!value.is<ValueId>()) return unproven(std::move(why));
  const auto lacks = [&](ValueId id) {
    return id && (what == "rank" ? !model[id].facts.type.shape : model[id].facts.type.element == DataType::Unknown);
  };
  ValueId origin = *value.get<ValueId>();
  constexpr int furthest = 200;
  for (int steps = 0; steps < furthest && model[origin].producer; ++steps) {
    ReadSet::noteForWords(model[origin].producer);
    const std::vector<ValueId>& inputs = model[model[origin].producer].inputs;
    const auto earlier = std::ranges::find_if(inputs, lacks);
    if (earlier == inputs.end()) break;
    origin = *earlier;
  }
  const Value& first = model[origin];
  if (first.producer)
    return unproven(fmt::format("{} (it is lost at the {} `{}`)", why, model[first.producer].op.name(), first.name));
  return unproven(fmt::format("{} (the input `{}` {})", why, first.name,
                              model[first.graph].isFunction ? "differs between calls" : "does not declare it"));
}

}  // namespace graft
