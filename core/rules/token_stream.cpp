#include "core/rules/token_stream.h"

#include <charconv>
#include <cmath>

#include "core/base/text.h"

namespace graft {
namespace {

bool isCapitalised(const Token& token) {
  return token.kind == Token::Kind::Name && token.text[0] >= 'A' && token.text[0] <= 'Z';
}

}  // namespace

TokenStream::TokenStream(Span part, Diagnostics& diagnostics, RuleBodies bodies)
    : diagnostics_(diagnostics), tokens_(tokenize(part, diagnostics, bodies)) {}

const Token& TokenStream::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::End) ++next_;
  return token;
}

void TokenStream::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("`{}`", text));
}

Mention TokenStream::expectName(std::string_view what) {
  if (!at(Token::Kind::Name)) expected(what);
  if (isCapitalised(peek())) {
    fail(peek().span, fmt::format("capitalised names are operators; write `{}`", lowerCase(peek().text)));
  }
  const Token& token = take();
  return {std::string(token.text), token.span};
}

void TokenStream::skipLineEnds() {
  while (at(Token::Kind::LineEnd)) take();
}

Span TokenStream::since(Span start) const { return start.through(tokens_[next_ == 0 ? 0 : next_ - 1].span); }

bool TokenStream::atOperator() const {
  return isCapitalised(peek()) || (at(Token::Kind::Name) && at(".", 1)) ||
         (at(Token::Kind::String) && (at("(", 1) || at(".", 1) || (at("?", 1) && at("(", 2))));
}

Op TokenStream::takeOperator() {
  std::vector<std::string> parts;
  do {
    if (!at(Token::Kind::Name) && !at(Token::Kind::String)) expected("an operator's name");
    const Token& token = take();
    parts.push_back(token.kind == Token::Kind::String ? unquoted(token.text) : std::string(token.text));
  } while (accept("."));
  const std::string type = parts.back();
  parts.pop_back();
  return Op(type, join(parts, "."));
}

Number TokenStream::takeNumber() {
  if (!at(Token::Kind::Number)) expected("a number");
  const Token& token = take();
  const char* first = token.text.data();
  const char* last = first + token.text.size();
  Number number;
  if (const auto [end, error] = std::from_chars(first, last, number.real); error != std::errc() || end != last) {
    fail(token.span, fmt::format("`{}` is not a number", token.text));
  }
  int64_t whole = 0;
  if (const auto [end, error] = std::from_chars(first, last, whole); error == std::errc() && end == last) {
    number.whole = whole;
  }
  return number;
}

void TokenStream::expected(std::string_view what) {
  const Token& found = peek();
  const std::string name = found.kind == Token::Kind::End       ? "the end of the file"
                           : found.kind == Token::Kind::LineEnd ? "the end of the line"
                                                                : fmt::format("`{}`", found.text);
  fail(found.span, fmt::format("expected {}, not {}", what, name));
}

void TokenStream::fail(Span span, const std::string& message) {
  diagnostics_.error(span, "{}", message);
  throw SyntaxError();
}

void TokenStream::Nesting::deepen() {
  constexpr int deepest = 200;
  if (++stream_.depth_ > deepest) {
    stream_.fail(stream_.peek().span, fmt::format("this is nested more than {} deep", deepest));
  }
}

}  // namespace graft
