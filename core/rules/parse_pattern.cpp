// Parses patterns. `:` binds loosest, then `|`, then `shared`.
#include <cmath>

#include "core/rules/token_stream.h"

namespace graft {
namespace {

Pattern wrap(Pattern::Kind kind, Span span, Pattern inner) {
  Pattern pattern{kind, span};
  pattern.items.push_back(std::move(inner));
  return pattern;
}

class PatternParser {
 public:
  explicit PatternParser(TokenStream& tokens) : tokens_(tokens) {}

  Pattern pattern() {
    TokenStream::Nesting nesting(tokens_);
    nesting.deepen();
    const Span start = tokens_.peek().span;
    Pattern left = alternatives();
    if (!tokens_.accept(":")) return left;
    // In `b?: const` the whole of it is optional.
    const bool optional = left.kind == Pattern::Kind::Optional;
    Pattern both = wrap(Pattern::Kind::Both, start, optional ? std::move(left.items[0]) : std::move(left));
    both.items.push_back(pattern());
    both.span = tokens_.since(start);
    if (optional) both = wrap(Pattern::Kind::Optional, tokens_.since(start), std::move(both));
    return both;
  }

 private:
  Pattern alternatives() {
    const Span start = tokens_.peek().span;
    Pattern first = marked();
    if (!tokens_.at("|")) return first;
    Pattern either = wrap(Pattern::Kind::Either, start, std::move(first));
    while (tokens_.accept("|")) {
      tokens_.skipLineEnds();
      either.items.push_back(marked());
    }
    either.span = tokens_.since(start);
    return either;
  }

  Pattern marked() {
    const Span start = tokens_.peek().span;
    const bool shared = tokens_.at("shared") &&
                        (tokens_.at(Token::Kind::Name, 1) || tokens_.at(Token::Kind::String, 1) || tokens_.at("(", 1));
    if (shared) tokens_.take();
    Pattern result = primary();
    if (shared) {
      if (result.kind != Pattern::Kind::Call && result.kind != Pattern::Kind::Use &&
          result.kind != Pattern::Kind::Either) {
        tokens_.fail(tokens_.since(start), "`shared` goes before an operator call");
      }
      result.shared = true;
    }
    if (tokens_.accept("?")) result = wrap(Pattern::Kind::Optional, tokens_.since(start), std::move(result));
    return result;
  }

  bool atArguments() const { return tokens_.at("(") || (tokens_.at("?") && tokens_.at("(", 1)); }

  Pattern primary() {
    const Span start = tokens_.peek().span;
    Pattern result;
    if (tokens_.atOperator()) {
      result = {.kind = Pattern::Kind::Operators, .ops = {tokens_.takeOperator()}};
      if (atArguments()) arguments(result, Pattern::Kind::Call, start);
    } else if (tokens_.accept("(")) {
      Pattern inner = pattern();
      tokens_.expect(")");
      if (!atArguments()) return inner;
      result.callee.push_back(std::move(inner));
      arguments(result, Pattern::Kind::Call, start);
    } else if (tokens_.at("[")) {
      result = list();
    } else if (tokens_.at(Token::Kind::String)) {
      result = {.kind = Pattern::Kind::String, .text = unquoted(tokens_.take().text)};
    } else if (tokens_.at(Token::Kind::Number) || tokens_.at("-") || tokens_.at("~")) {
      result = number();
    } else if (tokens_.at(Token::Kind::Name)) {
      result = word();
    } else {
      tokens_.expected("a pattern");
    }
    result.span = tokens_.since(start);
    return result;
  }

  Pattern word() {
    const Token& token = tokens_.take();
    Pattern result{.kind = Pattern::Kind::Name, .span = token.span, .text = std::string(token.text)};
    const auto type = token.text == "any" ? DataType::Unknown : dataTypeNamed(token.text);
    if (atArguments()) {
      arguments(result, Pattern::Kind::Use, token.span);
    } else if (type && tokens_.at("[")) {
      result = wrap(Pattern::Kind::Typed, token.span, list());
      result.type = *type;
    } else if (token.text == "const" && tokens_.at(Token::Kind::Name)) {
      TokenStream::Nesting nesting(tokens_);
      nesting.deepen();
      result = wrap(Pattern::Kind::Both, token.span, {Pattern::Kind::Const, token.span});
      result.items.push_back(primary());
    }
    return result;
  }

  Pattern list() {
    const Span start = tokens_.take().span;
    Pattern result{Pattern::Kind::List};
    tokens_.commaSeparated("]", [&] { result.items.push_back(element()); });
    result.span = tokens_.since(start);
    return result;
  }

  Pattern element() {
    const Span start = tokens_.peek().span;
    if (!tokens_.accept("*")) return pattern();
    Pattern inner = pattern();
    return wrap(Pattern::Kind::Star, tokens_.since(start), std::move(inner));
  }

  Pattern number() {
    Pattern result{.kind = Pattern::Kind::Number, .approximate = tokens_.accept("~")};
    const bool negative = tokens_.accept("-");
    Number& value = result.number = tokens_.takeNumber();
    if (tokens_.accept("/")) {
      const Span divisor = tokens_.peek().span;
      value = {value.real / tokens_.takeNumber().real};
      if (!std::isfinite(value.real)) tokens_.fail(divisor, "this divides by zero");
    }
    if (!value.whole && value.real == std::trunc(value.real) && value.real < 0x1p63) {
      value.whole = static_cast<int64_t>(value.real);
    }
    if (negative) value = {-value.real, value.whole ? std::optional(-*value.whole) : std::nullopt};
    return result;
  }

  void arguments(Pattern& call, Pattern::Kind kind, Span start) {
    call.kind = kind;
    call.head = tokens_.since(start);
    call.optionalNode = tokens_.accept("?");
    tokens_.expect("(");
    tokens_.commaSeparated(")", [&] {
      const Span first = tokens_.peek().span;
      if (tokens_.at("...") || tokens_.at("**")) {
        if (call.allowsRest) tokens_.fail(first, "a call takes one `...` or `**name`");
        call.allowsRest = true;
        call.rest = tokens_.take().text == "..." ? first : tokens_.expectName("a name").span;
      } else if (tokens_.at(Token::Kind::Name) && (tokens_.at("=", 1) || (tokens_.at("?", 1) && tokens_.at("=", 2)))) {
        const std::string name(tokens_.take().text);
        const bool optional = tokens_.accept("?");
        tokens_.take();
        Pattern value = pattern();
        if (optional) value = wrap(Pattern::Kind::Optional, tokens_.since(first), std::move(value));
        call.items.push_back(wrap(Pattern::Kind::Keyword, tokens_.since(first), std::move(value)));
        call.items.back().text = name;
      } else {
        const bool late = call.allowsRest || (!call.items.empty() && call.items.back().kind == Pattern::Kind::Keyword);
        if (late) tokens_.fail(first, "inputs without a keyword come first");
        call.items.push_back(element());
      }
    });
  }

  TokenStream& tokens_;
};

}  // namespace

Pattern parsePattern(TokenStream& tokens) { return PatternParser(tokens).pattern(); }

}  // namespace graft
