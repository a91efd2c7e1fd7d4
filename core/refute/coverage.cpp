#include "core/refute/coverage.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft::refute {
namespace {

/// All uses of a named pattern share their parts.
std::string keyOf(const RulePart& part) {
  return fmt::format("{}:{}:{}", part.span.source->name, part.span.begin, part.text);
}

std::string quoted(Span span) {
  constexpr size_t longest = 48;
  const std::string_view text = span.text();
  const size_t end = text.size() > longest ? text.find_last_of(" (", longest) : text.size();
  const size_t kept = std::min(end, text.find('\n'));
  return fmt::format("`{}{}`", text.substr(0, kept), kept < text.size() ? "…" : "");
}

/// Lists the parts of a rule, and says of each whether a specimen has it. Without a specimen, none has.
class Parts {
 public:
  /// Returns whether to go on to the parts inside this one.
  using Visit = std::function<bool(const RulePart& part, bool isTaken)>;

  Parts(const Specimen* specimen, Visit visit) : specimen_(specimen), visit_(std::move(visit)) {}

  void of(const Rule& rule) {
    for (const Equation& equation : rule.equations) {
      const bool isTaken = specimen_ && specimen_->equations.contains(&equation);
      if (visit_({equation.pattern.span, quoted(equation.pattern.span)}, isTaken)) of(equation.pattern);
    }
    for (const auto* statements : {&rule.conditions, &rule.rewrite}) {
      for (const Statement& statement : *statements) {
        if (!statement.isRequire && !statement.isTolerance) of(statement.value);
      }
    }
  }

 private:
  void of(const Pattern& pattern) {
    if (pattern.kind == Pattern::Kind::Call) ofCall(pattern);
    for (const Pattern& item : pattern.items) {
      const bool isTaken = specimen_ && specimen_->alternatives.contains(&item);
      if (pattern.kind != Pattern::Kind::Either || visit_({item.span, "the alternative " + quoted(item.span)}, isTaken))
        of(item);
    }
  }

  template <class Test>
  bool anyNode(const Pattern& call, Test test) const {
    return specimen_ && std::ranges::any_of(specimen_->calls, [&](const auto& pair) {
             return pair.first == &call && test(specimen_->sketch.nodes[pair.second]);
           });
  }

  void ofCall(const Pattern& call) {
    for (const Op op : call.ops) {
      if (call.ops.size() > 1 || call.optionalNode)
        visit_({call.head, op.name()}, anyNode(call, [&](const Sketch::Node& node) { return op.admits(node.op); }));
    }
    if (call.optionalNode) visit_({call.head, "no " + quoted(call.head)}, specimen_ && !specimen_->nodeOf(call));
    for (size_t i = 0; i < call.items.size(); ++i) {
      const Pattern& item = call.items[i];
      const bool isKeyword = item.kind == Pattern::Kind::Keyword;
      if ((isKeyword ? item.items[0] : item).kind != Pattern::Kind::Optional) continue;
      const auto isGiven = [&](const Sketch::Node& node) {
        const Form* form = newestForm(node.op);
        const Operand* operand = isKeyword && form ? form->find(item.text) : nullptr;
        if (operand && operand->isInput()) return node.input(operand->position) != absent;
        return isKeyword ? node.attributes.contains(item.text) : node.input(i) != absent;
      };
      visit_({item.span, quoted(item.span) + " given"}, anyNode(call, isGiven));
      visit_({item.span, quoted(item.span) + " left out"}, anyNode(call, std::not_fn(isGiven)));
    }
  }

  void of(const Expr& expr) {
    // The evaluator does not tell what happens inside a comprehension.
    if (expr.kind == Expr::Kind::Comprehension) return;
    if (expr.kind != Expr::Kind::Conditional) {
      for (const Expr& item : expr.items) of(item);
      return;
    }
    const Expr& condition = expr.items[1];
    for (const bool truth : {true, false}) {
      const bool isTaken = specimen_ && specimen_->branches.contains({&condition, truth});
      if (visit_({condition.span, fmt::format("{} being {}", quoted(condition.span), truth)}, isTaken))
        of(expr.items[truth ? 0 : 2]);
    }
  }

  const Specimen* specimen_;
  Visit visit_;
};

std::vector<std::string> partsOf(const Rule& rule, const Specimen& specimen) {
  std::vector<std::string> keys;
  Parts(&specimen, [&](const RulePart& part, bool isTaken) {
    if (isTaken) keys.push_back(keyOf(part));
    return isTaken;
  }).of(rule);
  return keys;
}

/// Alike for literals that a rule is unlikely to tell apart.
std::string classOf(const Tensor& literal) {
  if (!isPlain(literal.element())) return join(literal.strings());
  std::set<char> signs;
  for (const double number : literal.numbers())
    signs.insert(number < 0 ? '-' : number == 0 ? '0' : number == 1 ? '1' : '+');
  const bool isWhole = isInteger(literal.element());
  if (isWhole && literal.sizes().empty()) return literal.text();
  return std::string(signs.begin(), signs.end()) + (isWhole && std::ranges::is_sorted(literal.integers()) ? "<" : "");
}

std::string classOf(const std::optional<Shape>& shape) {
  std::string text = shape ? "" : "...";
  for (const Dim& size : shape.value_or(Shape())) text += !size.isKnown() ? 'n' : size.value() > 1 ? '+' : '1';
  return text;
}

std::vector<std::string> traitsOf(const Rule& rule, const Specimen& specimen) {
  std::vector<std::string> traits = partsOf(rule, specimen);
  traits.push_back(fmt::format("opset {}", specimen.sketch.opset));
  for (const auto& [call, index] : specimen.calls) {
    const Sketch::Node& node = specimen.sketch.nodes[index];
    const auto add = [&, at = call->span.begin](const auto& operand, const std::string& trait) {
      traits.push_back(fmt::format("{} {} {} {}", at, node.op.name(), operand, trait));
    };
    std::string names;
    for (const auto& [name, literal] : node.attributes) {
      add(name, classOf(*literal));
      names += name;
    }
    add("with", names);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (node.inputs[i] == absent) continue;
      const Sketch::Value& value = specimen.sketch.values[node.inputs[i]];
      add(i, nameOf(value.type()));
      if (value.kind != Sketch::Value::Kind::Result) add(i, "shape " + classOf(value.facts.type.shape));
      if (value.literal) add(i, classOf(*value.literal));
    }
  }
  return traits;
}

}  // namespace

bool Coverage::isNovel(const Specimen& specimen) const {
  return std::ranges::any_of(traitsOf(rule_, specimen),
                             [&](const std::string& trait) { return !traits_.contains(trait); });
}

bool Coverage::reachesMore(const Specimen& specimen) const {
  return std::ranges::any_of(partsOf(rule_, specimen), [&](const std::string& key) { return !reached_.contains(key); });
}

void Coverage::add(const Specimen& specimen, bool ran) {
  for (std::string& trait : traitsOf(rule_, specimen)) traits_.insert(std::move(trait));
  if (!ran) return;
  for (std::string& key : partsOf(rule_, specimen)) reached_.insert(std::move(key));
}

std::vector<RulePart> Coverage::unreached() const {
  std::vector<RulePart> parts;
  std::set<std::string> listed;
  Parts(nullptr, [&](const RulePart& part, bool) {
    const bool isReached = reached_.contains(keyOf(part));
    if (isReached || !listed.insert(keyOf(part)).second) return isReached;
    const auto sibling = std::ranges::find(parts, part.span, &RulePart::span);
    if (sibling == parts.end()) {
      parts.push_back(part);
    } else {
      sibling->text += ", " + part.text;
    }
    return false;
  }).of(rule_);
  // The arguments of a named pattern are equations of their own.
  const std::vector<RulePart> all = parts;
  std::erase_if(parts, [&](const RulePart& part) {
    return std::ranges::any_of(
        all, [&](const RulePart& other) { return other.span != part.span && other.span.contains(part.span); });
  });
  return parts;
}

}  // namespace graft::refute
