// What the three parsers (files, patterns, expressions) share.
#pragma once

#include "core/rules/lexer.h"
#include "core/rules/syntax.h"

namespace graft {

/// Thrown once the error is in the diagnostics; the parser resumes at the next statement.
struct SyntaxError : std::exception {};

class TokenStream {
 public:
  TokenStream(Span part, Diagnostics& diagnostics, RuleBodies bodies = RuleBodies::Read);

  const Token& peek(size_t ahead = 0) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }
  const Token& take();
  /// Whether that token is this symbol or word.
  // These are inline because every start parses the built-in rules, and then each literal is compared in place.
  bool at(std::string_view text, size_t ahead = 0) const { return peek(ahead).text == text; }
  bool at(Token::Kind kind, size_t ahead = 0) const { return peek(ahead).kind == kind; }
  bool accept(std::string_view text) {
    if (!at(text)) return false;
    take();
    return true;
  }
  void expect(std::string_view text);
  /// A name of the rule's own, which is lower case.
  Mention expectName(std::string_view what);
  void skipLineEnds();
  size_t position() const { return next_; }
  /// From `start` to the last token taken.
  Span since(Span start) const;

  /// Whether an operator's name comes next: capitalised, dotted, or quoted and called.
  bool atOperator() const;
  Op takeOperator();
  Number takeNumber();

  /// Calls `item` for each element up to `close`, and takes that.
  template <class Item>
  void commaSeparated(std::string_view close, Item item) {
    while (!accept(close)) {
      item();
      if (!at(close) && !accept(",")) expected(fmt::format("`,` or `{}`", close));
    }
  }

  [[noreturn]] void expected(std::string_view what);
  [[noreturn]] void fail(Span span, const std::string& message);

  /// Counts levels of the syntax tree while it lives, and refuses too many: all later stages recurse over the tree.
  class Nesting {
   public:
    explicit Nesting(TokenStream& stream) : stream_(stream), outer_(stream.depth_) {}
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { stream_.depth_ = outer_; }
    void deepen();

   private:
    TokenStream& stream_;
    int outer_;
  };

 private:
  Diagnostics& diagnostics_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
};

Pattern parsePattern(TokenStream& tokens);
Expr parseExpression(TokenStream& tokens);
/// One target, or a List of several.
Expr parseTargets(TokenStream& tokens);

}  // namespace graft
