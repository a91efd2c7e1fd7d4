#include "core/authoring/rule_printer.h"

#include <cctype>
#include <cmath>
#include <ranges>

#include "core/authoring/vocabulary.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rules/helpers.h"
#include "core/rules/python_habits.h"

namespace graft::authoring {
namespace {

bool isUpper(char c) { return c >= 'A' && c <= 'Z'; }
bool isLower(char c) { return c >= 'a' && c <= 'z'; }
bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isWord(std::string_view text) {
  return !text.empty() && !isDigit(text[0]) &&
         std::ranges::all_of(text, [](char c) { return isUpper(c) || isLower(c) || isDigit(c) || c == '_'; });
}

/// A whole number in a pattern is exact, so it needs all its digits.
std::optional<std::string> spellReal(double number, DataType type) {
  if (!std::isfinite(number)) return std::nullopt;
  return numberText(number, number == std::trunc(number) && std::abs(number) < 0x1p63 ? DataType::Double : type);
}

std::optional<std::string> spellList(const std::vector<std::optional<std::string>>& items) {
  if (contains(items, std::nullopt)) return std::nullopt;
  return "[" + join(mapped(items, [](const auto& item) { return *item; })) + "]";
}

std::optional<std::string> spellContent(const Attribute::Content& content, std::string_view name) {
  using Spelt = std::optional<std::string>;
  const auto one = Overloaded{
      [](float number) { return spellReal(number, DataType::Float); },
      [&](int64_t number) -> Spelt {
        const bool isType = oneOf(name, {"to", "dtype"}) && dataTypeNamed(nameOf(static_cast<DataType>(number)));
        return isType ? nameOf(static_cast<DataType>(number)) : std::to_string(number);
      },
      [](const std::string& text) -> Spelt { return spellText(text); },
      [](const auto&) { return Spelt(); },
  };
  return std::visit(Overloaded{[&]<class T>(const std::vector<T>& items) { return spellList(mapped(items, one)); },
                               [&](const auto& item) { return one(item); }},
                    content);
}

}  // namespace

std::vector<Argument> argumentsOf(const Model& model, NodeId node) {
  const Call call(model, node);
  std::vector<Argument> arguments;
  const bool asList = !call.form || call.form->isVariadic();
  if (asList) {
    for (const ValueId input : model[node].inputs) arguments.push_back({.value = input, .literal = "none"});
    while (!arguments.empty() && !arguments.back().value) arguments.pop_back();
  }
  for (const Operand& operand : call.form ? std::span(call.form->operands) : std::span<const Operand>()) {
    // A computed input is a line of the graph, even where it is known to equal the default.
    const bool isComputed = operand.slot >= 0 && !call.input(operand.slot).constant;
    const bool isRequired = operand.isInput() && (!operand.parameter->optional || isComputed) && call.isGiven(operand);
    if ((asList && operand.isInput()) || (!isRequired && call.isDefault(operand))) continue;
    const Reading reading = call.read(operand);
    // A position is clear for data; `axes = [1]` and `max = 6` read better with their names.
    const bool byPosition = operand.position == std::ssize(arguments) && !operand.isAxis &&
                            (arguments.empty() || arguments.back().keyword.empty());
    const bool isInput = reading.source == Reading::Source::Input;
    arguments.push_back({byPosition ? "" : operand.name, isInput ? model[node].inputs[reading.slot] : ValueId(),
                         spellContent(reading.content, operand.name), &operand});
  }
  for (const Attribute& attribute : call.attributes) {
    if (call.form && call.form->forAttribute(attribute.name)) continue;
    arguments.push_back(
        {attribute.name, {}, isWord(attribute.name) ? spellContent(attribute.content, attribute.name) : std::nullopt});
  }
  return arguments;
}

std::string spell(Op op) {
  std::string type = isWord(op.type()) && isUpper(op.type()[0]) ? op.type() : spellText(op.type());
  if (op.domain().empty()) return type;
  std::string words = op.domain();
  std::ranges::replace(words, '.', '_');
  const bool isPlain = isWord(words) && words.find("__") == std::string::npos &&
                       std::ranges::adjacent_find(op.domain(), [](char a, char b) { return a == '.' && isDigit(b); }) ==
                           op.domain().end();
  return (isPlain && !isPythonModule(op.domain()) ? op.domain() : spellText(op.domain())) + "." + type;
}

std::string spellText(std::string_view text) {
  std::string spelt = "\"";
  for (const char c : text) spelt += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return spelt + '"';
}

std::optional<std::string> spellTensor(const Tensor& tensor, int64_t mostElements) {
  const DataType type = tensor.element();
  if (!isPlain(type) || tensor.count() > mostElements) return std::nullopt;
  if (tensor.count() == 0) return tensor.sizes().size() == 1 ? std::optional<std::string>("[]") : std::nullopt;
  std::vector<std::optional<std::string>> items;
  if (isFloat(type)) {
    items = mapped(tensor.numbers(), [&](double number) { return spellReal(number, type); });
  } else {
    items = mapped(tensor.integers(), [&](int64_t number) -> std::optional<std::string> {
      if (number == INT64_MIN) return std::nullopt;  // Its digits are more than a literal takes.
      return type == DataType::Bool ? fmt::to_string(number != 0) : std::to_string(number);
    });
  }
  for (const int64_t size : std::views::reverse(tensor.sizes())) {
    std::vector<std::optional<std::string>> lists;
    for (auto first = items.begin(); first != items.end(); first += size)
      lists.push_back(spellList({first, first + size}));
    items = std::move(lists);
  }
  return items[0];
}

std::vector<std::string> labelLines(const std::string& value, const std::string& name,
                                    const std::map<std::string, std::string>& metadata) {
  std::vector<std::string> lines;
  if (!name.empty()) lines.push_back(fmt::format("name({}) = {}", value, spellText(name)));
  for (const auto& [key, text] : metadata)
    lines.push_back(fmt::format("metadata({}, {}) = {}", value, spellText(key), spellText(text)));
  return lines;
}

std::string snakeCase(std::string_view text) {
  std::string name;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool fits = isUpper(c) || isLower(c) || (isDigit(c) && !name.empty());
    const bool breaks = !fits || (isUpper(c) && i > 0 && isLower(text[i - 1]));
    if (breaks && !name.empty() && !name.ends_with('_')) name += '_';
    if (fits) name += lowerCase({&c, 1});
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

std::string unusedName(const std::string& wanted, const std::vector<std::string>& taken) {
  std::string name = wanted;
  for (int number = 2; contains(taken, name); ++number) name = wanted + std::to_string(number);
  return name;
}

std::string Names::take(const std::string& wanted) {
  const std::string stem = wanted.empty() ? "t" : wanted;
  const auto isReserved = [](const std::string& name) {
    return helperNamed(name) || dataTypeNamed(name) || keywordNamed(name);
  };
  std::string name = stem;
  for (int number = isReserved(stem) ? 1 : 2; isReserved(name) || !taken_.insert(name).second; ++number)
    name = stem + std::to_string(number);
  return name;
}

std::string Names::takeFor(const Value& constant, const Operand* operand) {
  constexpr size_t longest = 12;
  const std::string last = constant.name.substr(constant.name.find_last_of("./_") + 1);
  const bool isTelling = last.size() > 1 && last.size() <= longest && std::ranges::all_of(last, isLower);
  return take(isTelling ? last : operand ? snakeCase(operand->name) : "c");
}

std::vector<NodeId> operatorsAmong(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId node) {
    return node.index >= model.nodeCapacity() || !model[node].alive || model[node].isConstant();
  });
  sortUnique(nodes);
  model.sortNodes(nodes);
  return nodes;
}

Readers readersOf(const Model& model, ValueId value, const std::vector<NodeId>& nodes) {
  Readers readers{.outside = model[value].outputCount > 0};
  for (const Use& use : model[value].uses) (contains(nodes, use.node) ? readers.inside : readers.outside) = true;
  return readers;
}

std::vector<std::string> nameOutputs(const Model& model, const std::vector<NodeId>& nodes, Names& names,
                                     std::unordered_map<ValueId, std::string>& named) {
  return mapped(nodes, [&](NodeId node) {
    std::vector<std::string> targets;
    for (const ValueId output : model[node].outputs) {
      const bool isInner = output && readersOf(model, output, nodes).inside;
      targets.push_back(!output ? "_" : named[output] = names.take(isInner ? snakeCase(model[node].op.type()) : "y"));
    }
    while (targets.size() > 1 && targets.back() == "_") targets.pop_back();
    return join(targets);
  });
}

}  // namespace graft::authoring
