#include <cmath>

#include "core/authoring/drafts.h"
#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/rules/context.h"
#include "core/rules/labels.h"

namespace graft {
namespace {

using namespace authoring;

class ExampleWriter {
 public:
  ExampleWriter(const Model& model, const Site& site)
      : model_(model), site_(site), nodes_(operatorsAmong(model, site.nodes)) {}

  std::string run(bool shouldMatch, const Rule* rule) && {
    if (nodes_.empty()) fail("this site has no operator");
    // The rule's own names make the example easy to read against the pattern.
    for (const Binding& binding : site_.bindings) {
      if (binding.value) preferred_.emplace(binding.value, binding.name);
    }
    const std::vector<std::string> targets = nameOutputs(model_, nodes_, names_, named_);
    // Data first, since shapes that are computed outside the site are computed from its sizes.
    for (const NodeId node : nodes_) {
      for (const ValueId id : model_[node].inputs) {
        if (id && !named_.contains(id) && !model_[id].constant && !isComputedShape(model_[id])) declare(id, nullptr);
      }
    }
    std::string body;
    for (size_t i = 0; i < nodes_.size(); ++i) body += fmt::format("    {} = {}\n", targets[i], call(nodes_[i]));
    if (rule) body += labels(LabelsRead(*rule));
    for (const NodeId node : nodes_) {
      for (const ValueId output : model_[node].outputs) {
        const Readers readers = output ? readersOf(model_, output, nodes_) : Readers();
        if (readers.inside && readers.outside)
          body += fmt::format("    {} = Identity({})\n", names_.take("other_use"), named_.at(output));
        // An Identity before a graph output means something else: it keeps the output's name.
        if (!readers.inside && model_[node].op.is("Identity") &&
            (model_[output].outputCount == 0 || site_.differences.empty())) {
          body += fmt::format("    {} = Cast({}, to = {})\n", names_.take("reader"), named_.at(output),
                              nameOf(model_[output].facts.type.element));
        }
      }
    }
    return fmt::format("  {} {} ({}) {{\n{}{}  }}\n", shouldMatch ? "example" : "counterexample",
                       spellText(printable(site_.name)), join(parameters_), preamble_, body);
  }

 private:
  std::string labels(const LabelsRead& read) const {
    std::string text;
    for (const NodeId id : nodes_) {
      const Node& node = model_[id];
      if (!firstOutput(node)) continue;
      std::map<std::string, std::string> metadata;
      for (auto& entry : decodeNodeMetadata(node.extra.text())) {
        if (contains(read.keys, entry.first)) metadata.insert(std::move(entry));
      }
      for (const std::string& line : labelLines(named_.at(firstOutput(node)), read.names ? node.name : "", metadata))
        text += "    " + line + "\n";
    }
    return text;
  }

  std::string call(NodeId node) {
    const std::vector<Argument> arguments = argumentsOf(model_, node);
    std::vector<std::string> parts;
    for (const Argument& argument : arguments) {
      const std::string keyword = argument.keyword.empty() ? "" : argument.keyword + " = ";
      parts.push_back(keyword + (argument.value ? input(argument, arguments) : option(node, argument)));
    }
    return fmt::format("{}({})", spell(model_[node].op), join(parts));
  }

  std::string option(NodeId node, const Argument& argument) const {
    if (argument.literal) return *argument.literal;
    const Attribute* attribute = model_[node].attribute(argument.keyword);
    const auto* tensor = attribute ? attribute->get<TensorPtr>() : nullptr;
    if (const auto literal = tensor ? spellTensor(**tensor, mostElements) : std::nullopt)
      return cast(*literal, **tensor);
    fail("an example cannot spell the {} of the {} `{}`", argument.keyword, model_[node].op.name(),
         labelOf(model_, node));
  }

  static std::string cast(const std::string& literal, const Tensor& tensor) {
    return fmt::format("Cast({}, to = {})", literal, nameOf(tensor.element()));
  }

  /// A literal takes the type of a tensor with the same type variable, and else is int64 if it looks like one.
  bool placeGivesType(const Argument& argument, const std::vector<Argument>& all) const {
    const DataType type = model_[argument.value].constant->element();
    const Parameter* own = argument.operand ? argument.operand->parameter : nullptr;
    return type == DataType::Int64 || (own && own->types.size() == 1) ||
           std::ranges::any_of(all, [&](const Argument& other) {
             if (!other.value || model_[other.value].constant || model_[other.value].facts.type.element != type)
               return false;
             const Parameter* its = other.operand ? other.operand->parameter : nullptr;
             return !own || !its || its->typeVariable == own->typeVariable || (own->name == "Y" && its->name == "X");
           });
  }

  std::string input(const Argument& argument, const std::vector<Argument>& all) {
    if (const auto found = named_.find(argument.value); found != named_.end()) return found->second;
    const Value& value = model_[argument.value];
    if (const TensorPtr& tensor = value.constant) {
      if (const auto literal = spellTensor(*tensor, mostElements))
        return placeGivesType(argument, all) ? *literal : cast(*literal, *tensor);
      if (const auto number = onlyNumberOf(*tensor))
        return fmt::format("Expand({}, {})", cast(*number, *tensor),
                           *spellTensor(*Tensor::ofIntegers(tensor->sizes()), INT32_MAX));
    }
    return isComputedShape(value) ? computeShape(argument.value) : declare(argument.value, argument.operand);
  }

  static bool isComputedShape(const Value& value) {
    return !value.constant && value.facts.type.element == DataType::Int64 && value.facts.elements &&
           !value.facts.elements->empty() && std::ranges::none_of(*value.facts.elements, &Dim::isUnknown);
  }

  /// What is known of its elements is often why a rule matches, and a plain input would lose that.
  std::string computeShape(ValueId id) {
    const Facts& facts = model_[id].facts;
    const std::string list = fmt::format(
        "Concat({}, axis = 0)", join(mapped(*facts.elements, [&](const Dim& size) { return computeSize(size); })));
    named_[id] = names_.take("sizes");
    preamble_ += fmt::format("    {} = {}\n", named_[id], facts.type.rank() == 0 ? "Squeeze(" + list + ")" : list);
    return named_[id];
  }

  /// As a list of one.
  std::string computeSize(const Dim& size) {
    if (size.isKnown()) return "[" + size.text() + "]";
    for (const auto& [axis, expression] : axes_) {
      if (axis == size) return expression;
    }
    for (const auto& [axis, expression] : std::vector(axes_)) {
      if (const Dim rest = size.exactlyDividedBy(axis); !rest.isUnknown())
        return fmt::format("Mul({}, {})", expression, computeSize(rest));
    }
    const std::string name = names_.take("sized");
    parameters_.push_back(fmt::format("{}: float[{}]", name, sizeOf(size)));
    return axes_.emplace_back(size, fmt::format("Shape({})", name)).second;
  }

  std::string declare(ValueId id, const Operand* operand) {
    const Value& value = model_[id];
    const Type& type = value.facts.type;
    if (!isPlain(type.element)) {
      fail("an example cannot have `{}` as an input: its type is {}", value.name,
           type.element == DataType::Unknown ? "not known, or no tensor" : nameOf(type.element));
    }
    const auto preferred = preferred_.find(id);
    const std::string name = preferred != preferred_.end() ? names_.take(preferred->second)
                             : value.constant              ? names_.takeFor(value, operand)
                                                           : names_.take("x");
    parameters_.push_back(
        fmt::format("{}: {}{}{}", name, value.constant ? "const " : "", nameOf(type.element), shapeOf(type)));
    for (int64_t axis = 0; axis < type.rank(); ++axis) {
      const Dim& size = (*type.shape)[axis];
      if (size.isSymbolic()) axes_.emplace_back(size, fmt::format("Gather(Shape({}), [{}])", name, axis));
    }
    // A variance or a scale must keep its sign and size, where seeded values lie around ±1, up to 1.25.
    const std::optional<double> largest = value.constant ? largestIfPositive(*value.constant) : std::nullopt;
    if (!largest) return named_[id] = name;
    named_[id] = names_.take(name + "_positive");
    preamble_ += fmt::format("    {} = Mul(Abs({}), {:.2g})\n", named_[id], name, *largest * 0.75);
    return named_[id];
  }

  static std::optional<double> largestIfPositive(const Tensor& tensor) {
    if (!isFloat(tensor.element()) || tensor.count() == 0 || tensor.count() > longestList) return std::nullopt;
    const auto [least, largest] = std::ranges::minmax(tensor.numbers());
    return least > 0 && std::isfinite(largest) ? std::optional(largest) : std::nullopt;
  }

  /// Where all elements are equal, that is likely to be what the rule is about.
  static std::optional<std::string> onlyNumberOf(const Tensor& tensor) {
    if (!isPlain(tensor.element()) || tensor.count() == 0 || tensor.count() > longestList) return std::nullopt;
    const std::vector<double> numbers = tensor.numbers();
    if (std::ranges::count(numbers, numbers[0]) != tensor.count()) return std::nullopt;
    return spellTensor(*Tensor::ofNumbers(tensor.element(), {}, std::span(numbers).first(1)), 1);
  }

  std::string shapeOf(const Type& type) {
    if (!type.shape) return "[...]";
    if (type.shape->empty()) return {};
    return "[" + join(mapped(*type.shape, [&](const Dim& size) { return sizeOf(size); })) + "]";
  }

  std::string sizeOf(const Dim& size) {
    if (size.isKnown()) return size.text();
    const auto found = std::ranges::find(sizes_, size, &std::pair<Dim, std::string>::first);
    if (found != sizes_.end()) return found->second;
    return sizes_.emplace_back(size, names_.take(snakeCase(size.text()) == size.text() ? size.text() : "n")).second;
  }

  static constexpr int64_t mostElements = 16;

  const Model& model_;
  const Site& site_;
  std::vector<NodeId> nodes_;
  Names names_;
  std::unordered_map<ValueId, std::string> named_, preferred_;
  /// For each symbolic size: its name, and how it is read from an input.
  std::vector<std::pair<Dim, std::string>> sizes_, axes_;
  std::vector<std::string> parameters_;
  /// The lines that prepare inputs.
  std::string preamble_;
};

}  // namespace

std::string exampleFromSite(const Model& model, const Site& site, bool shouldMatch, const Rule* rule) {
  return ExampleWriter(model, site).run(shouldMatch, rule);
}

}  // namespace graft
