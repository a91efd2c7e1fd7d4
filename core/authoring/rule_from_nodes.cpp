#include "core/authoring/drafts.h"
#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/rules/compile.h"
#include "core/rules/parser.h"
#include "core/sites/scan.h"

namespace graft {
namespace {

using namespace authoring;

/// Nodes hang together through any value that is not a constant.
void checkConnected(const Model& model, const std::vector<NodeId>& nodes) {
  const auto valuesOf = [&](NodeId node) {
    std::vector<ValueId> values = model[node].inputs;
    append(values, model[node].outputs);
    std::erase_if(values, [&](ValueId value) { return !value || model[value].constant; });
    return values;
  };
  std::vector<ValueId> reached = valuesOf(nodes.back());
  std::vector<NodeId> left(nodes.begin(), nodes.end() - 1);
  const auto joins = [&](NodeId node) {
    const std::vector<ValueId> values = valuesOf(node);
    if (std::ranges::find_first_of(values, reached) == values.end()) return false;
    append(reached, values);
    return true;
  };
  for (auto next = left.begin(); (next = std::ranges::find_if(left, joins)) != left.end();) left.erase(next);
  if (!left.empty()) {
    fail("a pattern must be connected, but no selected node leads from the {} `{}` to the {} `{}`",
         model[left[0]].op.name(), labelOf(model, left[0]), model[nodes.back()].op.name(),
         labelOf(model, nodes.back()));
  }
}

/// Exporters put the layer's name in those of its nodes: "/encoder/LayerNorm/Sub".
std::string nameFor(const Model& model, const std::vector<NodeId>& nodes) {
  const auto layerOf = [&](NodeId node) {
    return Path(model[node].name.empty() ? labelOf(model, node) : model[node].name).parent_path().filename().string();
  };
  const std::string layer = layerOf(nodes[0]);
  if (nodes.size() > 1 && !snakeCase(layer).empty() &&
      std::ranges::all_of(nodes, [&](NodeId node) { return layerOf(node) == layer; }))
    return snakeCase("my_" + layer);
  return snakeCase("my_" + model[nodes[0]].op.type() + (nodes.size() > 1 ? "_" + model[nodes.back()].op.type() : ""));
}

class PatternWriter {
 public:
  /// Without `withOptions`, each call allows whatever attributes its node has.
  PatternWriter(const Model& model, const std::vector<NodeId>& nodes, bool withOptions)
      : model_(model), nodes_(nodes), withOptions_(withOptions) {}

  std::string rule(const std::string& name) {
    const std::vector<std::string> targets = nameOutputs(model_, nodes_, names_, named_);
    std::string text = fmt::format("rule {} {{\n  match {{\n", name);
    for (size_t i = 0; i < nodes_.size(); ++i) text += fmt::format("    {} = {}\n", targets[i], call(nodes_[i]));
    return text + fmt::format("  }}\n  # rewrite {{ {} = ... }}\n}}\n", targets.back());
  }

 private:
  std::string call(NodeId node) {
    std::vector<std::string> parts;
    bool hidesSome = !withOptions_;
    for (const Argument& argument : argumentsOf(model_, node)) {
      if (!argument.value && (!argument.literal || (!withOptions_ && !argument.keyword.empty()))) {
        hidesSome = true;
        continue;
      }
      parts.push_back((argument.keyword.empty() ? "" : argument.keyword + " = ") +
                      (argument.value ? input(argument) : *argument.literal));
    }
    if (hidesSome) parts.emplace_back("...");
    const auto servesOthersToo = [&](ValueId output) {
      const Readers readers = output ? readersOf(model_, output, nodes_) : Readers();
      return readers.inside && readers.outside;
    };
    return fmt::format("{}{}({})", std::ranges::any_of(model_[node].outputs, servesOthersToo) ? "shared " : "",
                       spell(model_[node].op), join(parts));
  }

  std::string input(const Argument& argument) {
    if (const auto found = named_.find(argument.value); found != named_.end()) return found->second;
    const Value& value = model_[argument.value];
    if (!value.constant) return named_[argument.value] = names_.take("x");
    // Lists of floats are weights, which differ from layer to layer. Lists of whole numbers are axes and shapes.
    constexpr int64_t longestList = 8;
    const Tensor& tensor = *value.constant;
    const TensorPtr flat = tensor.count() == 1 && tensor.sizes().size() > 1 ? tensor.reshaped({}) : value.constant;
    const auto literal = spellTensor(*flat, isFloat(tensor.element()) ? 1 : longestList);
    if (literal && flat->sizes().size() <= 1 && withOptions_) return *literal;
    return (named_[argument.value] = names_.takeFor(value, argument.operand)) + ": const";
  }

  const Model& model_;
  const std::vector<NodeId>& nodes_;
  bool withOptions_;
  Names names_;
  std::unordered_map<ValueId, std::string> named_;
};

/// Why the rule does not match these very nodes, or nothing.
std::string objectionTo(const Model& model, const std::vector<NodeId>& nodes, const std::string& text) {
  const Source source{"<selection>", text};
  Diagnostics diagnostics;
  const FileSyntax file = parseFile(source, diagnostics);
  const Rule rule = diagnostics.errorCount() == 0 ? compileRule(file.rules.at(0), {}, diagnostics) : Rule();
  if (diagnostics.errorCount() > 0) return diagnostics.sorted().front().message;
  Matcher matcher(model, rule);
  for (const NodeId root : nodes) {
    for (const Attempt& match : matcher.matches(root)) {
      if (match.nodeIds(model) == nodes) return {};
    }
  }
  const Site closest = explain(model, rule, nodes.back());
  return closest.differences.empty() ? "other nodes match in their place" : closest.differences[0].message;
}

}  // namespace

Draft ruleFromNodes(const Model& model, const std::vector<NodeId>& nodes, const std::vector<std::string>& takenNames) {
  constexpr size_t mostNodes = 200;
  const std::vector<NodeId> chosen = operatorsAmong(model, nodes);
  if (chosen.empty()) fail("select the nodes that the rule is to match");
  if (chosen.size() > mostNodes)
    fail("{} nodes are selected; a pattern is made from at most {}", chosen.size(), mostNodes);
  if (std::ranges::any_of(chosen, [&](NodeId node) { return model[node].graph != model[chosen[0]].graph; }))
    fail("a pattern lies in one graph, but the selected nodes stand in several");
  checkConnected(model, chosen);

  const std::string name = unusedName(nameFor(model, chosen), takenNames);
  std::string objection;
  for (const bool withOptions : {true, false}) {
    const std::string text = PatternWriter(model, chosen, withOptions).rule(name);
    objection = objectionTo(model, chosen, text);
    if (objection.empty()) return {name, text};
  }
  fail("no pattern matches these nodes: {}", objection);
}

}  // namespace graft
