#include "core/replacement/literals.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/error.h"

namespace graft {
namespace {

/// Collects the numbers of nested lists. Returns Unproven where they are ragged or not all known.
Datum flatten(const Context& context, const Datum& literal, size_t depth, Sizes& sizes, std::vector<Datum>& numbers) {
  const auto ragged = [] { return unproven("the lists of a literal differ in length"); };
  if (const auto* list = literal.get<List>()) {
    if (depth == sizes.size() && numbers.empty()) sizes.push_back(std::ssize(*list->items));
    if (depth >= sizes.size() || sizes[depth] != std::ssize(*list->items)) return ragged();
    for (const Datum& item : *list->items) {
      if (Datum problem = flatten(context, item, depth + 1, sizes, numbers); problem.isBound()) return problem;
    }
    return {};
  }
  Datum number = context.item(literal);
  if (number.is<Unproven>()) return number;
  if (!asReal(number)) return unproven(fmt::format("the size {} is not a known number", context.describe(number)));
  if (depth != sizes.size()) return ragged();
  if (std::ssize(numbers) >= longestList) return unproven("the literal would be too long");
  numbers.push_back(std::move(number));
  return {};
}

AttributeType guessType(const Datum& value) {
  if (value.isTensor()) return AttributeType::Tensor;
  if (const auto* list = value.get<List>()) {
    const auto any = [&](auto test) { return std::ranges::any_of(*list->items, test); };
    if (any([](const Datum& item) { return item.is<Text>(); })) return AttributeType::Strings;
    return any([](const Datum& item) { return item.is<double>(); }) ? AttributeType::Floats : AttributeType::Ints;
  }
  return value.is<Text>() ? AttributeType::String : value.is<double>() ? AttributeType::Float : AttributeType::Int;
}

Datum textAttribute(const Context& context, const std::string& name, const Datum& value, bool several) {
  std::vector<std::string> texts;
  for (const Datum& item : several&& value.is<List>() ? *value.get<List>()->items : std::vector{value}) {
    if (!item.is<Text>()) return unproven(fmt::format("{} needs text, not {}", name, context.describe(item)));
    texts.push_back(**item.get<Text>());
  }
  return std::make_shared<const Attribute>(several ? Attribute::of(name, texts) : Attribute::of(name, texts[0]));
}

}  // namespace

Datum tensorLiteral(const Context& context, const Datum& literal, DataType element) {
  if (literal.is<Text>()) return Tensor::ofStrings({}, {**literal.get<Text>()});
  Sizes sizes;
  std::vector<Datum> numbers;
  if (Datum problem = flatten(context, literal, 0, sizes, numbers); problem.isBound()) return problem;
  if (element == DataType::Unknown) {
    const bool real = std::ranges::any_of(numbers, [](const Datum& item) { return item.is<double>(); });
    element = real ? DataType::Float : !numbers.empty() && numbers[0].is<bool>() ? DataType::Bool : DataType::Int64;
  }
  if (!isPlain(element)) return unproven(fmt::format("a literal cannot have the type {}", nameOf(element)));
  std::string bytes(numbers.size() * bitsOf(element) / 8, '\0');
  for (size_t i = 0; i < numbers.size(); ++i) {
    const double real = asReal(numbers[i]).value_or(0);
    if (const auto whole = asInteger(numbers[i])) {
      storeInteger(element, bytes.data(), i, *whole);
    } else {
      storeNumber(element, bytes.data(), i, real);
    }
    const double stored = loadNumber(element, bytes.data(), i);
    if (isFloat(element) ? std::isfinite(real) && !std::isfinite(stored) : stored != real) {
      return unproven(fmt::format("{} does not fit {}", context.describe(numbers[i]), nameOf(element)));
    }
  }
  return Tensor::ofBytes(element, std::move(sizes), std::move(bytes));
}

Datum attributeLiteral(const Context& context, const std::string& name, const Datum& value, const AttributeSpec* spec) {
  using enum AttributeType;
  const auto made = [&](Attribute::Content content) {
    return std::make_shared<const Attribute>(Attribute::of(name, std::move(content)));
  };
  if (const auto* kept = value.get<AttributePtr>()) {
    if (!(*kept)->graphs().empty()) return unproven("a rewrite cannot copy the body " + name);
    auto copy = std::make_shared<Attribute>(**kept);
    copy->name = name;
    return AttributePtr(copy);
  }
  const AttributeType type = spec ? spec->type : guessType(value);
  if (type == String || type == Strings) return textAttribute(context, name, value, type == Strings);
  if (type == Tensor && value.isTensor()) {
    const TensorPtr tensor = context.constantOf(value);
    return tensor ? Datum(made(tensor)) : unproven(context.describe(value) + " is not a constant");
  }
  if (type != Tensor && type != Int && type != Float && type != Ints && type != Floats) {
    return unproven("a rewrite cannot set " + name);
  }
  const DataType element = type == Tensor                ? DataType::Unknown
                           : type == Int || type == Ints ? DataType::Int64
                                                         : DataType::Float;
  Datum literal =
      tensorLiteral(context, type == Int || type == Float ? context.item(value) : context.elements(value), element);
  if (!literal.is<TensorPtr>()) return literal;
  const TensorPtr& tensor = *literal.get<TensorPtr>();
  if ((type == Int || type == Float) && tensor->count() != 1) return unproven(name + " needs a single number");
  switch (type) {
    case Int: return made(tensor->integers()[0]);
    case Float: return made(static_cast<float>(tensor->number(0)));
    case Ints: return made(tensor->integers());
    case Floats: return made(mapped(tensor->numbers(), [](double number) { return static_cast<float>(number); }));
    default: return made(tensor);
  }
}

}  // namespace graft
