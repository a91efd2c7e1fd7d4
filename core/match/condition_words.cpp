#include "core/match/condition_words.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rules/evaluator.h"

namespace graft {
namespace {

bool isLiteral(const Expr& expr) {
  if (expr.kind == Expr::Kind::List || expr.kind == Expr::Kind::Negate || expr.kind == Expr::Kind::Arithmetic)
    return std::ranges::all_of(expr.items, isLiteral);
  return expr.kind <= Expr::Kind::String || expr.kind == Expr::Kind::Type || expr.kind == Expr::Kind::Operator;
}

bool isLogical(const Expr& expr) {
  return expr.kind == Expr::Kind::Not || expr.kind == Expr::Kind::Or || expr.kind == Expr::Kind::And;
}

std::string quoted(const Expr& expr) { return "`" + oneLine(expr.span.text()) + "`"; }

void collectNames(const Expr& expr, std::vector<std::string>& names) {
  if (expr.kind == Expr::Kind::Slot) addOnce(names, quoted(expr));
  for (const Expr& item : expr.items) collectNames(item, names);
}

/// What a comparison asks of its left side, or nothing where there are no plain words for it.
std::string_view demandOf(const std::string& comparison) {
  static const std::map<std::string, std::string_view> demands{
      {"==", "needs"},          {"!=", "rules out"},      {"<", "needs less than"}, {"<=", "needs at most"},
      {">", "needs more than"}, {">=", "needs at least"}, {"in", "needs one of"},   {"not in", "rules out"}};
  const auto found = demands.find(comparison);
  return found == demands.end() ? std::string_view() : found->second;
}

class Explainer {
 public:
  Explainer(const Context& context, std::vector<Datum>& slots) : context_(context), evaluator_(context, slots) {}

  ConditionWords run(const Statement& require) && {
    const Expr& term = *failingTermOf(require.value);
    collectParts(term);
    constexpr size_t mostParts = 8;
    parts_.resize(std::min(parts_.size(), mostParts));
    const std::string cause = require.reason.empty() ? causeOf(term) : require.reason;
    const std::string plain = require.reason.empty() ? comparisonInWords(term) : "";
    return {plain.empty() ? cause : plain, cause, oneLine(term.span.text()), std::move(parts_)};
  }

 private:
  static constexpr size_t longestQuote = 48;

  const Expr* failingTermOf(const Expr& condition) {
    for (const Expr& item : condition.kind == Expr::Kind::And ? std::span(condition.items) : std::span<const Expr>()) {
      if (isFalse(context_.truth(evaluator_.evaluate(item)))) return failingTermOf(item);
    }
    return &condition;
  }

  static std::string causeOf(const Expr& term) {
    if (quoted(term).size() <= longestQuote) return quoted(term) + " is false";
    constexpr size_t mostNames = 3;
    std::vector<std::string> names;
    collectNames(term, names);
    names.resize(std::min(names.size(), mostNames));
    return names.empty() ? "a condition is false"
                         : fmt::format("the condition on {} is false", joinWords(names, "and"));
  }

  /// "`rank(a)` is 3; the rule needs 2".
  std::string comparisonInWords(const Expr& term) {
    if (term.kind != Expr::Kind::Compare || term.items.size() != 2 || demandOf(term.text).empty()) return {};
    const Expr& left = term.items[0];
    const Expr& right = term.items[1];
    if (isLiteral(left) || std::max(quoted(left).size(), quoted(right).size()) > longestQuote) return {};
    const std::string wanted = isLiteral(right) ? oneLine(right.span.text())
                                                : fmt::format("{}, which is {}", quoted(right), valueOf(right, true));
    return fmt::format("{} is {}; the rule {} {}", quoted(left), valueOf(left, true), demandOf(term.text), wanted);
  }

  std::string valueOf(const Expr& part, bool isCompared) {
    const Datum value = evaluator_.evaluate(part);
    if (value.is<Unproven>()) return "not known";
    const Facts* facts = context_.factsOf(value);
    if (!facts) return oneLine(context_.describe(value));
    const TensorPtr constant = value.is<Planned>() ? nullptr : context_.constantOf(value);
    constexpr int64_t mostShown = 8;
    return constant && constant->count() <= mostShown && isCompared ? constant->text() : typeText(facts->type);
  }

  void addPart(const Expr& part, bool isCompared) {
    if (isLiteral(part) || part.kind == Expr::Kind::Keyword || part.kind == Expr::Kind::Star) return;
    if (part.kind == Expr::Kind::List) {
      for (const Expr& item : part.items) addPart(item, isCompared);
      return;
    }
    const std::string text = oneLine(part.span.text());
    if (std::ranges::find(parts_, text, &ConditionPart::text) == parts_.end())
      parts_.push_back({text, valueOf(part, isCompared)});
  }

  void collectParts(const Expr& expr) {
    if (isLogical(expr)) {
      for (const Expr& item : expr.items) collectParts(item);
    } else if (expr.kind == Expr::Kind::Compare) {
      for (const Expr& item : expr.items) addPart(item, true);
    } else if (expr.kind != Expr::Kind::Call) {
      addPart(expr, false);
    } else {
      for (const Expr& argument : std::span(expr.items).subspan(1)) {
        if (argument.kind == Expr::Kind::Compare || isLogical(argument)) {
          collectParts(argument);
        } else {
          // For `all(p == 0 for p in pads)` the pads say more than a list of truths.
          addPart(argument.kind == Expr::Kind::Comprehension ? argument.items[1].items[1] : argument, false);
        }
      }
    }
  }

  const Context& context_;
  Evaluator evaluator_;
  std::vector<ConditionPart> parts_;
};

}  // namespace

ConditionWords wordsForFailure(const Context& context, const Statement& require, std::vector<Datum> slots) {
  return Explainer(context, slots).run(require);
}

std::string oneLine(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const bool blank = c == ' ' || c == '\n' || c == '\t';
    if (!blank || !result.ends_with(' ')) result += blank ? ' ' : c;
  }
  return result;
}

}  // namespace graft
