// Parses expressions, with Python's precedence.
#include "core/base/algorithm.h"
#include "core/rules/token_stream.h"

namespace graft {
namespace {

using Kind = Expr::Kind;

size_t partsOf(const Expr& expr) {
  size_t parts = 1;
  for (const Expr& item : expr.items) parts += partsOf(item);
  return parts;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenStream& tokens) : tokens_(tokens) {}

  Expr expression() {
    TokenStream::Nesting nesting(tokens_);
    nesting.deepen();
    Expr value = disjunction();
    if (!tokens_.accept("if")) return value;
    Expr condition = disjunction();
    tokens_.expect("else");
    const Span start = value.span;
    Expr otherwise = expression();
    return make(Kind::Conditional, start, std::move(value), std::move(condition), std::move(otherwise));
  }

  Expr targets() {
    const Span start = here();
    Expr first = target();
    if (!tokens_.at(",") && first.kind != Kind::Star) return first;
    Expr list = make(Kind::List, start, std::move(first));
    while (tokens_.accept(",") && !tokens_.at("=")) list.items.push_back(target());
    list.span = tokens_.since(start);
    return list;
  }

 private:
  Span here() const { return tokens_.peek().span; }

  template <class... Items>
  Expr make(Kind kind, Span start, Items&&... items) {
    Expr result{kind, tokens_.since(start)};
    (result.items.push_back(std::forward<Items>(items)), ...);
    return result;
  }

  Expr target() {
    TokenStream::Nesting nesting(tokens_);
    nesting.deepen();
    const Span start = here();
    if (tokens_.accept("*")) return make(Kind::Star, start, target());
    if (tokens_.accept("(")) {
      Expr inner = targets();
      tokens_.expect(")");
      return inner;
    }
    const Mention name = tokens_.expectName("a name");
    return {.kind = name.name == "_" ? Kind::Ignore : Kind::Name, .span = name.span, .text = name.name};
  }

  Expr sequenceOf(Kind kind, std::string_view word, Expr (ExpressionParser::*operand)()) {
    const Span start = here();
    Expr result = (this->*operand)();
    if (tokens_.at(word)) {
      result = make(kind, start, std::move(result));
      while (tokens_.accept(word)) result.items.push_back((this->*operand)());
      result.span = tokens_.since(start);
    }
    return result;
  }

  Expr disjunction() { return sequenceOf(Kind::Or, "or", &ExpressionParser::conjunction); }
  Expr conjunction() { return sequenceOf(Kind::And, "and", &ExpressionParser::negation); }

  Expr negation() {
    const Span start = here();
    if (!tokens_.accept("not")) return comparison();
    TokenStream::Nesting nesting(tokens_);
    nesting.deepen();
    return make(Kind::Not, start, negation());
  }

  std::string comparator() {
    if (tokens_.accept("is")) return tokens_.accept("not") ? "is not" : "is";
    if (tokens_.at("not") && tokens_.at("in", 1)) {
      tokens_.take();
      tokens_.take();
      return "not in";
    }
    const auto atAny = [&](const auto&... signs) { return (tokens_.at(signs) || ...); };
    return atAny("==", "!=", "<", "<=", ">", ">=", "in") ? std::string(tokens_.take().text) : "";
  }

  /// `a < b < c` is `a < b and b < c`.
  Expr comparison() {
    const Span start = here();
    Expr left = sum();
    std::vector<Expr> links;
    for (std::string sign; !(sign = comparator()).empty();) {
      // A middle operand stands in two links, so chains inside it would double the tree at each level.
      constexpr size_t largestMiddle = 500;
      if (!links.empty() && partsOf(left) > largestMiddle)
        tokens_.fail(left.span, "this is too long to stand between two comparisons; name it with `let`");
      const Span from = left.span;
      Expr before = std::exchange(left, sum());
      links.push_back(make(Kind::Compare, from, std::move(before), Expr(left)));
      links.back().text = sign;
    }
    if (links.size() <= 1) return links.empty() ? std::move(left) : std::move(links[0]);
    return {Kind::And, tokens_.since(start), std::move(links)};
  }

  Expr leftAssociative(std::initializer_list<std::string_view> signs, Expr (ExpressionParser::*operand)()) {
    TokenStream::Nesting nesting(tokens_);
    const Span start = here();
    Expr left = (this->*operand)();
    while (oneOf(tokens_.peek().text, signs)) {
      nesting.deepen();
      const std::string sign(tokens_.take().text);
      Expr right = (this->*operand)();
      left = make(Kind::Arithmetic, start, std::move(left), std::move(right));
      left.text = sign;
    }
    return left;
  }

  Expr sum() { return leftAssociative({"+", "-"}, &ExpressionParser::product); }
  Expr product() { return leftAssociative({"*", "/", "//", "%"}, &ExpressionParser::signedPower); }

  Expr signedPower() {
    TokenStream::Nesting nesting(tokens_);
    const Span start = here();
    if (tokens_.accept("-")) {
      nesting.deepen();
      return make(Kind::Negate, start, signedPower());
    }
    Expr base = postfix();
    if (!tokens_.accept("**")) return base;
    nesting.deepen();
    Expr exponent = signedPower();
    Expr power = make(Kind::Arithmetic, start, std::move(base), std::move(exponent));
    power.text = "**";
    return power;
  }

  Expr postfix() {
    TokenStream::Nesting nesting(tokens_);
    const Span start = here();
    const bool keep = tokens_.at("keep") && tokens_.at(Token::Kind::Name, 1) &&
                      !oneOf(tokens_.peek(1).text, {"if", "else", "for", "and", "or", "in", "is", "not"});
    if (keep) tokens_.take();
    Expr result = atom();
    while (tokens_.at("(") || tokens_.at("[")) {
      nesting.deepen();
      result = tokens_.take().text == "(" ? call(std::move(result)) : subscript(std::move(result));
    }
    if (keep && result.kind != Kind::Call) tokens_.fail(tokens_.since(start), "`keep` goes before an operator call");
    if (keep) result = make(Kind::Keep, start, std::move(result));
    return result;
  }

  Expr call(Expr callee) {
    const Span start = callee.span;
    Expr result = make(Kind::Call, start);
    result.items.reserve(4);
    result.items.push_back(std::move(callee));
    tokens_.commaSeparated(")", [&] {
      const Span first = here();
      if (tokens_.accept("**")) {
        result.items.push_back(make(Kind::DoubleStar, first, expression()));
      } else if (tokens_.at(Token::Kind::Name) && tokens_.at("=", 1)) {
        const std::string name(tokens_.take().text);
        tokens_.take();
        result.items.push_back(make(Kind::Keyword, first, expression()));
        result.items.back().text = name;
      } else {
        result.items.push_back(comprehensionOr(element()));
      }
    });
    result.span = tokens_.since(start);
    return result;
  }

  Expr subscript(Expr object) {
    const Span start = object.span;
    const auto bound = [&] { return tokens_.at(":") || tokens_.at("]") ? Expr{Kind::None, here()} : expression(); };
    Expr result = make(Kind::Index, start, std::move(object), tokens_.at(":") ? bound() : expression());
    if (tokens_.accept(":")) {
      result.kind = Kind::Slice;
      result.items.push_back(bound());
      result.items.push_back(tokens_.accept(":") ? bound() : Expr{Kind::None, here()});
    }
    tokens_.expect("]");
    result.span = tokens_.since(start);
    return result;
  }

  Expr element() {
    const Span start = here();
    return tokens_.accept("*") ? make(Kind::Star, start, disjunction()) : expression();
  }

  Expr comprehensionOr(Expr first) {
    if (!tokens_.at("for")) return first;
    TokenStream::Nesting nesting(tokens_);
    const Span start = first.span;
    Expr result = make(Kind::Comprehension, start, std::move(first));
    while (tokens_.at("for") || tokens_.at("if")) {
      nesting.deepen();
      const Token& word = tokens_.take();
      if (word.text == "if") {
        result.items.push_back(disjunction());
        continue;
      }
      Expr names = targets();
      tokens_.expect("in");
      Expr source = disjunction();
      result.items.push_back(make(Kind::For, word.span, std::move(names), std::move(source)));
    }
    result.span = tokens_.since(start);
    return result;
  }

  Expr bracketed() {
    const Token& open = tokens_.take();
    const std::string_view close = open.text == "(" ? ")" : "]";
    Expr list{Kind::List};
    bool lone = false;
    tokens_.commaSeparated(close, [&] {
      const bool isFirst = list.items.empty();
      Expr item = element();
      lone = isFirst && (tokens_.at("for") || (open.text == "(" && tokens_.at(")")));
      list.items.push_back(isFirst ? comprehensionOr(std::move(item)) : std::move(item));
    });
    Expr result = lone ? std::move(list.items[0]) : std::move(list);
    result.span = tokens_.since(open.span);
    return result;
  }

  Expr atom() {
    const Span start = here();
    if (tokens_.at("(") || tokens_.at("[")) return bracketed();
    Expr result;
    if (tokens_.atOperator()) {
      result = {.kind = Kind::Operator, .op = tokens_.takeOperator()};
    } else if (tokens_.at(Token::Kind::Number)) {
      const Number number = tokens_.takeNumber();
      result = {.kind = number.whole ? Kind::Integer : Kind::Real, .number = number};
    } else if (tokens_.at(Token::Kind::String)) {
      result = {.kind = Kind::String, .text = unquoted(tokens_.take().text)};
    } else if (tokens_.at(Token::Kind::Name)) {
      result = {.kind = Kind::Name, .text = std::string(tokens_.take().text)};
    } else {
      tokens_.expected("an expression");
    }
    result.span = tokens_.since(start);
    return result;
  }

  TokenStream& tokens_;
};

}  // namespace

Expr parseExpression(TokenStream& tokens) { return ExpressionParser(tokens).expression(); }

Expr parseTargets(TokenStream& tokens) { return ExpressionParser(tokens).targets(); }

}  // namespace graft
