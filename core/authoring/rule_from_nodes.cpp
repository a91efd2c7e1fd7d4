#include <absl/strings/ascii.h>

#include "core/authoring/drafts.h"
#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/rules/library.h"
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

  /// The pattern is the operator's body too. Its inputs are the pattern's, and its outputs what is read elsewhere.
  std::string fusion(const std::string& name, Op op) {
    const std::vector<std::string> targets = nameOutputs(model_, nodes_, names_, named_);
    std::string pattern;
    std::string body;
    isFusion_ = true;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      pattern += fmt::format("    {} = {}\n", targets[i], call(nodes_[i]));
      body += fmt::format("  {} = {}\n", targets[i], call(nodes_[i]));
    }
    std::vector<std::string> results;
    std::vector<std::string> alsoRead;
    for (const NodeId node : nodes_) {
      for (const ValueId output : model_[node].outputs) {
        const Readers readers = output ? readersOf(model_, output, nodes_) : Readers{.inside = true};
        if (!readers.inside) results.push_back(named_.at(output));
        if (readers.inside && readers.outside) alsoRead.push_back(named_.at(output));
      }
    }
    for (const std::string& value : alsoRead) body += fmt::format("  {} = Identity({})\n", names_.take("y"), value);
    append(results, alsoRead);
    const std::string signature = fmt::format("{}({})", spell(op), join(inputs_));
    return fmt::format("operator {} {{\n{}}}\n\nrule {} {{\n  match {{\n{}  }}\n  rewrite {{ {} = {} }}\n}}\n",
                       signature, body, name, pattern, join(results), signature);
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
    if (hidesSome && isFusion_)
      fail("a body cannot spell all attributes of the {} `{}`", model_[node].op.name(), labelOf(model_, node));
    if (hidesSome) parts.emplace_back("...");
    const auto servesOthersToo = [&](ValueId output) {
      const Readers readers = output ? readersOf(model_, output, nodes_) : Readers();
      return readers.inside && readers.outside && !isFusion_;
    };
    return fmt::format("{}{}({})", std::ranges::any_of(model_[node].outputs, servesOthersToo) ? "shared " : "",
                       spell(model_[node].op), join(parts));
  }

  std::string input(const Argument& argument) {
    if (const auto found = named_.find(argument.value); found != named_.end()) return found->second;
    const Value& value = model_[argument.value];
    if (!value.constant) return named_[argument.value] = inputs_.emplace_back(names_.take("x"));
    // Lists of floats are weights, which differ from layer to layer. Lists of whole numbers are axes and shapes.
    constexpr int64_t longestList = 8;
    const Tensor& tensor = *value.constant;
    const TensorPtr flat = tensor.count() == 1 && tensor.sizes().size() > 1 ? tensor.reshaped({}) : value.constant;
    const auto literal = spellTensor(*flat, isFloat(tensor.element()) ? 1 : longestList);
    if (literal && flat->sizes().size() <= 1 && withOptions_) return *literal;
    return (named_[argument.value] = inputs_.emplace_back(names_.takeFor(value, argument.operand))) + ": const";
  }

  const Model& model_;
  const std::vector<NodeId>& nodes_;
  bool withOptions_, isFusion_ = false;
  /// The names that no line of the pattern defines.
  std::vector<std::string> inputs_;
  Names names_;
  std::unordered_map<ValueId, std::string> named_;
};

/// Why the rule does not match these very nodes, or nothing.
std::string objectionTo(const Model& model, const std::vector<NodeId>& nodes, const std::string& text) {
  Library library;
  const Rules rules = library.addText("<selection>", text);
  for (const Diagnostic& diagnostic : library.diagnostics().sorted()) {
    if (diagnostic.severity == Diagnostic::Severity::Error) return diagnostic.message;
  }
  const Rule& rule = *rules.at(0);
  Matcher matcher(model, rule);
  for (const NodeId root : nodes) {
    for (const Attempt& match : matcher.matches(root)) {
      if (match.nodeIds(model) == nodes) return {};
    }
  }
  const Site closest = explain(model, rule, nodes.back());
  return closest.differences.empty() ? "other nodes match in their place" : closest.differences[0].message;
}

std::vector<NodeId> patternNodes(const Model& model, const std::vector<NodeId>& nodes) {
  constexpr size_t mostNodes = 200;
  std::vector<NodeId> chosen = operatorsAmong(model, nodes);
  if (chosen.empty()) fail("select the nodes that the rule is to match");
  if (chosen.size() > mostNodes)
    fail("{} nodes are selected; a pattern is made from at most {}", chosen.size(), mostNodes);
  if (std::ranges::any_of(chosen, [&](NodeId node) { return model[node].graph != model[chosen[0]].graph; }))
    fail("a pattern lies in one graph, but the selected nodes stand in several");
  checkConnected(model, chosen);
  return chosen;
}

/// "my_layer_norm" as "LayerNorm". Rules of different names get different ones.
std::string operatorNameFor(std::string_view rule) {
  std::string name;
  bool startsWord = true;
  for (const char c : rule.substr(rule.find('_') + 1)) {
    if (c != '_') name += startsWord ? absl::ascii_toupper(c) : c;
    startsWord = c == '_';
  }
  return name;
}

}  // namespace

Draft ruleFromNodes(const Model& model, const std::vector<NodeId>& nodes, const std::vector<std::string>& takenNames) {
  const std::vector<NodeId> chosen = patternNodes(model, nodes);
  const std::string name = unusedName(nameFor(model, chosen), takenNames);
  std::string objection;
  for (const bool withOptions : {true, false}) {
    const std::string text = PatternWriter(model, chosen, withOptions).rule(name);
    objection = objectionTo(model, chosen, text);
    if (objection.empty()) return {name, text};
  }
  fail("no pattern matches these nodes: {}", objection);
}

Draft operatorFromNodes(const Model& model, const std::vector<NodeId>& nodes,
                        const std::vector<std::string>& takenNames) {
  const std::vector<NodeId> chosen = patternNodes(model, nodes);
  const std::string name = unusedName(nameFor(model, chosen), takenNames);
  std::string text = PatternWriter(model, chosen, true).fusion(name, Op(operatorNameFor(name), "custom"));
  if (const std::string objection = objectionTo(model, chosen, text); !objection.empty())
    fail("these nodes cannot become one operator: {}", objection);
  // The rule is of use without one.
  failureOf([&] {
    const Insertion example = insertionIntoRule(text, name, exampleFromSite(model, siteOf(model, chosen), true));
    text.insert(example.offset, example.text);
  });
  return {name, text};
}

}  // namespace graft
