#include "core/refute/example_text.h"

#include <cmath>
#include <ranges>

#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft::refute {
namespace {

using Kind = Sketch::Value::Kind;

std::vector<std::string> elementTexts(const Tensor& tensor) {
  const DataType type = tensor.element();
  if (type == DataType::String) return mapped(tensor.strings(), authoring::spellText);
  if (!isPlain(type)) fail("{} has no literals", nameOf(type));
  if (!isFloat(type)) {
    return mapped(tensor.integers(), [&](int64_t number) {
      if (number == INT64_MIN) return fmt::format("{} - 1", number + 1);
      return type == DataType::Bool ? fmt::to_string(number != 0) : fmt::to_string(number);
    });
  }
  return mapped(tensor.numbers(), [&](double number) -> std::string {
    if (std::isnan(number)) fail("NaN has no literal");
    if (std::isinf(number)) return number < 0 ? "-inf" : "inf";
    const std::string text = numberText(number, type == DataType::Double ? type : DataType::Float);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
  });
}

std::string literalText(const Tensor& tensor) {
  if (tensor.count() == 0 && tensor.sizes().size() > 1) fail("an empty tensor has no literal");
  if (tensor.count() == 0) return "[]";
  std::vector<std::string> items = elementTexts(tensor);
  for (const int64_t size : std::views::reverse(tensor.sizes())) {
    std::vector<std::string> lists;
    for (auto first = items.begin(); first != items.end(); first += size)
      lists.push_back("[" + join({first, first + size}) + "]");
    items = std::move(lists);
  }
  return items[0];
}

/// Whether a literal gets its type where nothing else decides it.
bool showsItsType(const Tensor& tensor) {
  using enum DataType;
  return contains(std::array{Float, Int64, Bool, String}, tensor.element()) && tensor.count() > 0;
}

std::string castText(const Tensor& tensor) {
  return fmt::format("Cast({}, to = {})", literalText(tensor), nameOf(tensor.element()));
}

std::string declaredType(const Sketch::Value& value) {
  const std::optional<Shape>& shape = value.facts.type.shape;
  const auto sizeText = [](const Dim& size) { return size.isAnonymous() ? "_" : size.text(); };
  return fmt::format("{}{}[{}]", value.kind == Kind::Weight ? "const " : "", nameOf(value.type()),
                     shape ? join(mapped(*shape, sizeText)) : "...");
}

class Writer {
 public:
  explicit Writer(const Sketch& sketch) : sketch_(sketch), texts_(sketch.values.size()) {}

  std::string run() && {
    std::vector<std::string> inputs;
    for (const int leaf : sketch_.leaves()) {
      const Sketch::Value& value = sketch_.values[leaf];
      if (value.literal) continue;
      texts_[leaf] = newName(value.kind == Kind::Input ? 'x' : 'w');
      inputs.push_back(texts_[leaf] + ": " + declaredType(value));
    }
    std::vector<std::string> lines;
    for (const Sketch::Node& node : sketch_.nodes) {
      constexpr size_t longestNested = 60;
      std::string call = callText(node);
      const bool hasLabels = !node.name.empty() || !node.metadata.empty();
      if (!hasLabels && node.outputs.size() == 1 && sketch_.readerCount(node.outputs[0]) == 1 &&
          call.size() <= longestNested) {
        texts_[node.outputs[0]] = std::move(call);
        continue;
      }
      const auto target = [&](int output) {
        return output == absent ? "_" : texts_[output] = newName(sketch_.readerCount(output) > 0 ? 't' : 'y');
      };
      lines.push_back(join(mapped(node.outputs, target)) + " = " + call);
      if (hasLabels && node.outputs[0] != absent)
        append(lines, authoring::labelLines(texts_[node.outputs[0]], node.name, node.metadata));
    }
    return fmt::format("example ({}) {{\n  {}\n}}", join(inputs), join(lines, "\n  "));
  }

 private:
  std::string newName(char letter) {
    const int count = ++counts_[letter];
    return count == 1 ? std::string{letter} : fmt::format("{}{}", letter, count);
  }

  /// Whether a bare literal in this place gets the type that it has in the sketch.
  bool placeGivesType(const Sketch::Node& node, size_t position) const {
    const Tensor& literal = *sketch_.values[node.inputs[position]].literal;
    const Parameter* own = parameterAt(node.op, position);
    if (!own) return showsItsType(literal);
    if (own->types.size() == 1) return true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] == absent || sketch_.values[node.inputs[i]].literal) continue;
      if (node.op.is("Pow")) return sketch_.values[node.inputs[i]].type() == literal.element();
      if (parameterAt(node.op, i)->typeVariable == own->typeVariable) return true;
    }
    return showsItsType(literal);
  }

  std::string callText(const Sketch::Node& node) const {
    std::vector<std::string> arguments;
    bool readsOnlyConstants = true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] == absent) {
        arguments.emplace_back("none");
        continue;
      }
      const Sketch::Value& value = sketch_.values[node.inputs[i]];
      readsOnlyConstants &= value.kind == Kind::Weight || value.kind == Kind::Literal;
      arguments.push_back(!value.literal            ? texts_[node.inputs[i]]
                          : placeGivesType(node, i) ? literalText(*value.literal)
                                                    : castText(*value.literal));
    }
    for (const auto& [name, tensor] : node.attributes) {
      std::string text = showsItsType(*tensor) || tensor->count() == 0 ? literalText(*tensor) : castText(*tensor);
      if (oneOf(name, {"to", "dtype"}) && tensor->element() == DataType::Int64 && tensor->count() == 1) {
        const std::string type = nameOf(static_cast<DataType>(tensor->integers()[0]));
        if (dataTypeNamed(type)) text = type;
      }
      arguments.push_back(fmt::format("{} = {}", name, text));
    }
    const bool givesListOfOne = node.op.is("Split") && node.outputs.size() == 1;
    if (givesListOfOne) arguments.emplace_back("_outputs = 1");
    return fmt::format("{}{}({}){}", readsOnlyConstants ? "keep " : "", authoring::spell(node.op), join(arguments),
                       givesListOfOne ? "[0]" : "");
  }

  const Sketch& sketch_;
  /// For each value: its name, or the call that makes it.
  std::vector<std::string> texts_;
  std::map<char, int> counts_;
};

}  // namespace

std::string exampleText(const Sketch& sketch) { return Writer(sketch).run(); }

}  // namespace graft::refute
