// Reads a declared operator's schema from its parameters and its body.
#include <set>

#include "core/base/algorithm.h"
#include "core/rules/declared_operator.h"
#include "core/rules/evaluator.h"

namespace graft {
namespace {

using Kind = Expr::Kind;

void addSlotsIn(const Expr& expr, std::set<int>& slots) {
  if (expr.kind == Kind::Slot) slots.insert(expr.slot);
  for (const Expr& item : expr.items) addSlotsIn(item, slots);
}

bool callsAnything(const Expr& expr) {
  return expr.kind == Kind::Call || expr.kind == Kind::Comprehension || std::ranges::any_of(expr.items, callsAnything);
}

/// Empty for what no attribute can hold.
Attribute::Content contentOf(const Datum& value) {
  const auto isText = [](const Datum& item) { return item.is<Text>(); };
  const auto text = [](const Datum& item) { return **item.get<Text>(); };
  const auto isWhole = [](const Datum& item) { return asInteger(item).has_value(); };
  const auto isReal = [](const Datum& item) { return asReal(item).has_value(); };
  const auto real = [](const Datum& item) { return static_cast<float>(*asReal(item)); };
  if (isText(value)) return text(value);
  if (isWhole(value)) return *asInteger(value);
  if (isReal(value)) return real(value);
  if (!value.is<List>()) return {};
  const std::vector<Datum>& items = *value.get<List>()->items;
  if (std::ranges::all_of(items, isWhole)) return mapped(items, [](const Datum& item) { return *asInteger(item); });
  if (std::ranges::all_of(items, isReal)) return mapped(items, real);
  if (std::ranges::all_of(items, isText)) return mapped(items, text);
  return {};
}

AttributeSpec specOf(const OperatorParameter& parameter, Diagnostics& diagnostics) {
  const Model nothing;
  const Context context{nothing};
  std::vector<Datum> slots;
  const Expr& written = *parameter.fallback;
  const Attribute fallback =
      Attribute::of({}, contentOf(callsAnything(written) ? Datum() : Evaluator(context, slots).evaluate(written)));
  if (fallback.content.index() == 0) {
    diagnostics.error(
        written.span,
        "a default is a number, a type, a text or a list of one of these; an optional input is written `{}?`",
        parameter.name);
  }
  return {.name = parameter.name, .type = fallback.type, .fallback = fallback.content};
}

/// Which values of a body must have one element type, and which they may have. It follows only the calls that are made
/// whatever the arguments are.
class TypeVariables {
 public:
  explicit TypeVariables(const OperatorSyntax& syntax) : ofSlot_(syntax.slots.size(), none) {
    for (size_t slot = 0; slot < syntax.parameters.size(); ++slot) {
      if (!syntax.parameters[slot].fallback) ofSlot_[slot] = fresh();
    }
    for (const Statement& statement : syntax.body) {
      const std::vector<int> results = resultsOf(statement.value);
      const std::span<const Expr> targets =
          statement.target.kind == Kind::List ? std::span(statement.target.items) : std::span(&statement.target, 1);
      for (size_t i = 0; i < std::min(targets.size(), results.size()) && targets[i].kind != Kind::Star; ++i) {
        if (targets[i].kind == Kind::Slot) ofSlot_[targets[i].slot] = results[i];
      }
    }
  }

  Parameter parameterFor(int slot, const std::string& name) {
    const int root = rootOf(ofSlot_[slot] == none ? fresh() : ofSlot_[slot]);
    return {.name = name, .typeVariable = fmt::format("T{}", root), .types = variables_[root].types};
  }

 private:
  static constexpr int none = -1;

  struct Variable {
    int parent;
    std::vector<DataType> types;
  };

  int fresh() {
    std::vector<DataType> all = mapped(dataTypeNames(), [](const std::string& name) { return *dataTypeNamed(name); });
    sortUnique(all);
    variables_.push_back({static_cast<int>(variables_.size()), std::move(all)});
    return variables_.back().parent;
  }

  int rootOf(int variable) const {
    while (variables_[variable].parent != variable) variable = variables_[variable].parent;
    return variable;
  }

  void narrow(int variable, const std::vector<DataType>& types) {
    std::erase_if(variables_[rootOf(variable)].types, [&](DataType type) { return !contains(types, type); });
  }

  void unify(int a, int b) {
    const int first = std::min(rootOf(a), rootOf(b));
    const int second = std::max(rootOf(a), rootOf(b));
    if (first == second) return;
    narrow(first, variables_[second].types);
    variables_[second].parent = first;
  }

  std::vector<int> resultsOf(const Expr& expr) {
    if (expr.kind == Kind::Slot) return {ofSlot_[expr.slot]};
    if (expr.kind == Kind::Keep) return resultsOf(expr.items[0]);
    const Form* form = expr.kind == Kind::Call ? newestForm(expr.items[0].op) : nullptr;
    if (!form) return {none};

    std::map<std::string, int> bound;
    const auto variableOf = [&](const Parameter& parameter) {
      if (!parameter.homogeneous) return fresh();
      const auto [entry, isNew] = bound.try_emplace(parameter.typeVariable);
      if (isNew) narrow(entry->second = fresh(), parameter.types);
      return entry->second;
    };
    const std::vector<Parameter>& inputs = form->newest->inputs;
    size_t position = 0;
    for (const Expr& argument : std::span(expr.items).subspan(1)) {
      const Parameter* parameter = nullptr;
      const bool isWrapped = argument.kind == Kind::Keyword || argument.kind == Kind::Star;
      if (argument.kind == Kind::Keyword) {
        if (const Operand* operand = form->find(argument.text)) parameter = operand->parameter;
      } else if (form->isVariadic() && position + 1 >= inputs.size()) {
        parameter = &inputs.back();
      } else if (argument.kind == Kind::Star) {
        break;
      } else if (position < inputs.size()) {
        parameter = &inputs[position++];
      }
      const int given = resultsOf(isWrapped ? argument.items[0] : argument)[0];
      if (parameter && given != none) unify(variableOf(*parameter), given);
    }
    return mapped(form->newest->outputs, variableOf);
  }

  std::vector<Variable> variables_;
  std::vector<int> ofSlot_;
};

}  // namespace

std::vector<int> outputSlotsOf(const OperatorSyntax& syntax, Diagnostics& diagnostics) {
  std::set<int> read;
  for (const Statement& statement : syntax.body) addSlotsIn(statement.value, read);
  std::vector<int> outputs;
  const std::function<void(const Expr&, bool)> visit = [&](const Expr& target, bool isList) {
    for (const Expr& item : target.items) visit(item, isList || target.kind == Kind::Star);
    if (target.kind != Kind::Slot || read.contains(target.slot)) return;
    if (isList) diagnostics.error(target.span, "an operator has a fixed number of outputs, so name each of them");
    outputs.push_back(target.slot);
  };
  for (const Statement& statement : syntax.body) visit(statement.target, false);
  if (outputs.empty())
    diagnostics.error(syntax.nameSpan, "`{}` has no output: that is a name which its body assigns and does not read",
                      syntax.op.name());
  return outputs;
}

Schema schemaOf(const OperatorSyntax& syntax, const std::vector<int>& outputSlots, Diagnostics& diagnostics) {
  Schema schema{.op = syntax.op, .since = 1, .doc = syntax.doc};
  TypeVariables variables(syntax);
  for (int slot = 0; slot < std::ssize(syntax.parameters); ++slot) {
    const OperatorParameter& parameter = syntax.parameters[slot];
    if (parameter.fallback) {
      schema.attributes.push_back(specOf(parameter, diagnostics));
      continue;
    }
    Parameter& input = schema.inputs.emplace_back(variables.parameterFor(slot, parameter.name));
    input.optional = parameter.optional || parameter.variadic;
    input.variadic = parameter.variadic;
    // Only a body that joins them says that they have one type.
    input.homogeneous = !parameter.variadic || input.types.size() < dataTypeNames().size();
  }
  for (const int slot : outputSlots) schema.outputs.push_back(variables.parameterFor(slot, syntax.slots[slot]));
  std::ranges::sort(schema.attributes, {}, &AttributeSpec::name);
  return schema;
}

}  // namespace graft
