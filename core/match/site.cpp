#include "core/match/site.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/closeness.h"
#include "core/match/condition_words.h"

namespace graft {
namespace {

void collectOperators(const Pattern& pattern, std::vector<std::string>& names) {
  for (const Op op : pattern.ops) addOnce(names, op.name());
  if (pattern.kind == Pattern::Kind::Call) return;
  for (const Pattern& item : pattern.items) collectOperators(item, names);
}

class Describer {
 public:
  Describer(const Model& model, const Rule& rule, const Fault& fault, const std::vector<Datum>& slots, Plan* plan)
      : model_(model),
        rule_(rule),
        fault_(fault),
        slots_(slots),
        context_{model, model[fault.node].graph, plan},
        op_(model[fault.node].op.name()),
        operand_(fault.operand.empty() ? "an input of " + op_ : fmt::format("{}'s {}", op_, fault.operand)),
        out_{fault.kind,  fault.node,    labelOf(model, fault.node), fault.span, oneLine(fault.span.text()), {}, {}, {},
             fault.other, fault.pattern, fault.neededOpset} {}

  Difference run() && {
    if (!fault_.message.empty()) {
      say(fault_.message, fault_.kind == DifferenceKind::Opset || fault_.pattern ? "" : causeOfRefusal());
      out_.expected = fault_.expectedText;
      out_.found = fault_.foundText;
      out_.traceback = fault_.traceback;
      return std::move(out_);
    }
    out_.found = valueText(fault_.found);
    switch (fault_.kind) {
      case DifferenceKind::Op:
      case DifferenceKind::ExtraNode:
      case DifferenceKind::MissingNode: structure(); break;
      case DifferenceKind::NotConstant: notConstant(); break;
      case DifferenceKind::Binding: binding(); break;
      case DifferenceKind::Type:
      case DifferenceKind::Shape: type(); break;
      case DifferenceKind::OtherUse: otherUse(); break;
      case DifferenceKind::Condition: condition(); break;
      case DifferenceKind::Unproven: unproven(); break;
      default: operand();
    }
    // The built-in rules allow for the Casts of a float16 model. What a float model needs is to lose its own.
    if (rule_.span.source->builtIn && isAboutIdleCast()) say("a Cast that changes nothing is in the way");
    return std::move(out_);
  }

 private:
  void say(const std::string& message, const std::string& cause = {}) {
    out_.message = message;
    out_.cause = cause.empty() ? message : cause;
  }

  bool isAboutIdleCast() const {
    const Node& node = model_[fault_.node];
    if (!node.op.is("Cast") || (fault_.kind != DifferenceKind::Attribute && fault_.kind != DifferenceKind::Type) ||
        !node.input(0) || !firstOutput(node))
      return false;
    const DataType from = model_[node.input(0)].facts.type.element;
    return from != DataType::Unknown && from == model_[firstOutput(node)].facts.type.element;
  }

  std::string causeOfRefusal() const {
    if (fault_.kind == DifferenceKind::Unproven) return "the rewrite may drop a broadcast";
    if (fault_.kind == DifferenceKind::Condition) return "the rewrite would make a cycle";
    return fmt::format("the replacement's {} does not fit", nameOf(fault_.kind));
  }

  std::string valueText(const Datum& value) const {
    if (value.is<Planned>()) return "a new value";
    const TensorPtr constant = context_.constantOf(value);
    constexpr int64_t mostShown = 8;
    if (constant && constant->count() > mostShown) return "a " + shapeText(constant->type().shape) + " tensor";
    if (constant) return constant->count() == 1 ? constant->reshaped({})->text() : constant->text(mostShown);
    const auto number = asInteger(value);
    return number && fault_.operand == "to" ? nameOf(static_cast<DataType>(*number)) : context_.describe(value);
  }

  void structure() {
    std::vector<std::string> names;
    collectOperators(*fault_.pattern, names);
    if (!names.empty()) out_.expected = joinWords(names, "or");
    if (fault_.kind == DifferenceKind::Op) {
      out_.found = op_;
      say(fmt::format("{} stands where the rule needs {}", op_, out_.expected));
    } else if (fault_.kind == DifferenceKind::ExtraNode) {
      out_.found = op_;
      say(withArticle(op_) + " is in the way");
    } else {
      const std::string cause = "the rule's " + out_.expected + " is missing";
      const auto* value = fault_.found.get<ValueId>();
      say(value && contains(model_[fault_.node].inputs, *value) ? cause + " before this " + op_ : cause, cause);
    }
  }

  void operand() {
    if (fault_.found.is<None>()) {
      out_.found = "nothing";
      say(fmt::format("{} has no {}; the rule needs `{}`", op_, fault_.operand.empty() ? "such input" : fault_.operand,
                      out_.expected));
    } else if (fault_.pattern->kind == Pattern::Kind::Call || fault_.pattern->kind == Pattern::Kind::Absent) {
      out_.expected = "the default";
      say(fmt::format("{} is {}, which the rule does not allow", operand_, out_.found),
          fmt::format("{} is set, which the rule does not allow", operand_));
    } else {
      say(fmt::format("{} is {}; the rule needs {}", operand_, out_.found, out_.expected),
          fmt::format("{} is not {}", operand_, out_.expected));
    }
  }

  void notConstant() {
    const Value& value = model_[*fault_.found.get<ValueId>()];
    const std::string why = value.producer && model_[value.producer].isConstant() ? "comes from the function's caller"
                            : value.producer    ? "is computed by " + withArticle(model_[value.producer].op.name())
                            : value.initializer ? "is also a graph input, so a caller can override it"
                                                : "is an input of the graph";
    out_.isOverridable = !value.producer && value.initializer;
    out_.expected = fault_.pattern->kind == Pattern::Kind::Const ? "a constant" : out_.expected;
    say(fmt::format("{} {}; the rule needs a constant", operand_, why), operand_ + " is not a constant");
  }

  void binding() {
    const std::string name = fault_.expectedText.empty() ? out_.expected : fault_.expectedText;
    out_.expected = valueText(fault_.earlier);
    say(fmt::format("`{}` is {} at this {}, but {} elsewhere", name, out_.found, op_, out_.expected),
        fmt::format("`{}` would mean two things", name));
  }

  void type() {
    out_.found = typeText(context_.factsOf(fault_.found)->type);
    say(fmt::format("{} is {}; the rule needs {}", operand_, out_.found, out_.expected),
        fmt::format("{} is not {}", operand_, out_.expected));
  }

  void otherUse() {
    const ValueId value = *fault_.found.get<ValueId>();
    std::string name = fmt::format("{}'s output", op_);
    for (size_t slot = 0; slot < rule_.matchSlotCount; ++slot) {
      const auto* bound = slots_[slot].get<ValueId>();
      if (bound && *bound == value && !rule_.slots[slot].name.empty()) name = "`" + rule_.slots[slot].name + "`";
    }
    out_.expected = "no other user";
    out_.found = fault_.other ? labelOf(model_, fault_.other) : "graph output";
    if (!fault_.other) {
      say(name + " is also a graph output");
      return;
    }
    const bool inBody = model_[fault_.other].graph != model_[value].graph;
    say(fmt::format("{} is also read by {}{}", name, withArticle(model_[fault_.other].op.name()),
                    inBody ? " in a subgraph" : ""),
        name + " has another user");
  }

  void condition() {
    Plan spare(model_, context_.graph);
    ConditionWords words = wordsForFailure(context_.planner ? context_ : spare.context(), *fault_.statement, slots_);
    out_.found = fmt::format("`{}` failed", words.term);
    for (const ConditionPart& part : words.parts) out_.found += fmt::format(", `{}` is {}", part.text, part.value);
    out_.parts = std::move(words.parts);
    say(words.sentence, words.cause);
  }

  void unproven() {
    out_.found = *fault_.found.get<Unproven>()->why;
    const std::string cause = !fault_.statement             ? fmt::format("{} cannot be told", operand_)
                              : fault_.statement->isRequire ? fmt::format("`{}` cannot be decided", out_.expected)
                                                            : "the rewrite cannot be worked out";
    say(cause + ": " + out_.found, cause);
  }

  const Model& model_;
  const Rule& rule_;
  const Fault& fault_;
  const std::vector<Datum>& slots_;
  Context context_;
  std::string op_, operand_;
  Difference out_;
};

/// Adds to each sentence that a site has more than once where it holds: at a name of the rule, or else at a node.
void tellApart(const Model& model, Site& site) {
  const auto placeOf = [&](const Difference& difference) {
    for (const Binding& binding : site.bindings) {
      if (binding.value && model[binding.value].producer == difference.node) return "`" + binding.name + "`";
    }
    return difference.nodeName;
  };
  const std::vector<std::string> messages = mapped(site.differences, &Difference::message);
  for (size_t i = 0; i < messages.size(); ++i) {
    Difference& difference = site.differences[i];
    std::vector<size_t> atNode;
    bool isElsewhere = false;
    for (size_t other = 0; other < messages.size(); ++other) {
      if (messages[other] != messages[i]) continue;
      if (site.differences[other].node == difference.node) atNode.push_back(other);
      isElsewhere |= site.differences[other].node != difference.node;
    }
    if (isElsewhere) difference.message += fmt::format(" (at {})", placeOf(difference));
    if (atNode.size() > 1)
      difference.message +=
          fmt::format(" ({} of {})", std::ranges::find(atNode, i) - atNode.begin() + 1, atNode.size());
  }
}

}  // namespace

std::string Remedy::text() const {
  if (kind == Kind::Steps) return join(mapped(steps, &Remedy::text), ", then ");
  if (kind == Kind::Set) return fmt::format("`{}`", name);
  if (kind == Kind::Opset) return fmt::format("converting to opset {}", opset);
  return kind == Kind::Rule ? fmt::format("`{}`", name) : fmt::format("marking {} `shared`", name);
}

Difference describe(const Model& model, const Rule& rule, const Fault& fault, const std::vector<Datum>& slots,
                    Plan* plan) {
  return Describer(model, rule, fault, slots, plan).run();
}

std::vector<Binding> describeBindings(const Model& model, const Rule& rule, const std::vector<Datum>& slots) {
  const Context context{model};
  std::vector<Binding> bindings;
  for (size_t slot = 0; slot < rule.matchSlotCount; ++slot) {
    const Datum& value = slots[slot];
    if (rule.slots[slot].name.empty() || !value.isBound() || value.is<None>() || value.is<Unproven>()) continue;
    Binding& binding = bindings.emplace_back(rule.slots[slot].name, context.describe(value));
    if (const auto* id = value.get<ValueId>()) {
      constexpr int64_t mostShown = 4;
      const TensorPtr& constant = model[*id].constant;
      binding.value = *id;
      binding.detail = constant && constant->count() <= mostShown && constant->sizes().size() <= 1
                           ? nameOf(constant->element()) + " " + constant->text()
                           : briefTypeText(model[*id].facts.type);
    }
    const auto* list = value.get<List>();
    if (list && !list->items->empty() &&
        std::ranges::all_of(*list->items, [](const Datum& item) { return item.is<ValueId>(); })) {
      binding.names = mapped(*list->items, [&](const Datum& item) { return context.describe(item); });
    }
  }
  return bindings;
}

Site siteOf(const Model& model, std::vector<NodeId> nodes) {
  Site site{nodes.back(), labelOf(model, nodes.back()), scopeOf(model, model[nodes.back()].graph), std::move(nodes)};
  site.nodeNames = mapped(site.nodes, [&](NodeId node) { return labelOf(model, node); });
  return site;
}

Site describe(const Model& model, const Attempt& attempt) {
  Site site = siteOf(model, attempt.nodeIds(model));
  site.root = attempt.root;
  site.name = labelOf(model, attempt.root);
  site.bindings = describeBindings(model, *attempt.rule, attempt.slots);
  site.removed = attempt.removed;
  const Closeness closeness = closenessOf(model, *attempt.rule, attempt.nodes, attempt.faults, attempt.agreements);
  site.resemblance = closeness.support - closeness.penalty;
  for (const MatchedNode& matched : attempt.nodes) {
    if (matched.role == MatchedNode::Role::Exact) addOnce(site.matchedCalls, matched.call->head);
  }
  site.differences = mapped(attempt.faults, [&](const Fault& fault) {
    return describe(model, *attempt.rule, fault, attempt.slots, attempt.plan.get());
  });
  std::ranges::stable_sort(site.differences, {}, [](const Difference& difference) { return difference.span.begin; });
  if (site.differences.size() > 1) tellApart(model, site);
  return site;
}

}  // namespace graft
