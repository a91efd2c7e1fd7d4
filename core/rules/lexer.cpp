#include "core/rules/lexer.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isNameCharacter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || isDigit(c); }

class Lexer {
 public:
  Lexer(Span part, Diagnostics& diagnostics, RuleBodies bodies)
      : source_(*part.source),
        text_(source_.text.data(), part.end),
        diagnostics_(diagnostics),
        bodies_(bodies),
        next_(part.begin) {}

  std::vector<Token> run() && {
    if (bodies_ == RuleBodies::Read) tokens_.reserve((text_.size() - next_) / 2);
    while (next_ < text_.size()) {
      start_ = next_;
      scan(text_[next_++]);
    }
    start_ = next_;
    add(Token::Kind::End);
    return std::move(tokens_);
  }

 private:
  char peek(size_t ahead = 0) const { return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\0'; }
  Span span() const { return {&source_, start_, next_}; }
  void add(Token::Kind kind) { tokens_.push_back({kind, span(), text_.substr(start_, next_ - start_)}); }

  template <class Test>
  void skipWhile(Test test) {
    while (next_ < text_.size() && test(peek())) ++next_;
  }

  void scan(char c) {
    if (c == ' ' || c == '\t') return;
    if (c == '#') {
      skipComment();
    } else if (c == '\n' || c == ';') {
      if (depth_ == 0 && !tokens_.empty() && tokens_.back().kind != Token::Kind::LineEnd) add(Token::Kind::LineEnd);
    } else if (isDigit(c) || (c == '.' && isDigit(peek()))) {
      number();
    } else if (isNameCharacter(c)) {
      skipWhile(isNameCharacter);
      add(Token::Kind::Name);
    } else if (c == '"' || c == '\'') {
      string(c);
    } else {
      symbol(c);
    }
  }

  void number() {
    skipWhile([](char k) { return isDigit(k) || k == '.'; });
    if ((peek() == 'e' || peek() == 'E') &&
        (isDigit(peek(1)) || ((peek(1) == '-' || peek(1) == '+') && isDigit(peek(2))))) {
      next_ += 2;
    }
    skipWhile(isNameCharacter);
    add(Token::Kind::Number);
  }

  void skipComment() { next_ = std::min(text_.find('\n', next_), text_.size()); }

  void skipUpTo(char quote) {
    while (next_ < text_.size() && peek() != quote && peek() != '\n') {
      next_ += peek() == '\\' && peek(1) != '\0' && peek(1) != '\n' ? 2 : 1;
    }
  }

  /// Whether the last token is the brace of `rule name "doc" {`.
  bool opensRule() const {
    const auto isHead = [](const Token& token) {
      return token.kind == Token::Kind::String || token.kind == Token::Kind::LineEnd;
    };
    const auto name = std::find_if_not(tokens_.rbegin() + 1, tokens_.rend(), isHead);
    return tokens_.rend() - name >= 2 && name[1].text == "rule";
  }

  /// Stops before the brace that closes the open one.
  void skipBlock() {
    for (int open = 1; next_ < text_.size() && (open > 1 || peek() != '}');) {
      const char c = text_[next_++];
      if (c == '{') ++open;
      if (c == '}') --open;
      if (c == '#') skipComment();
      if (c != '"' && c != '\'') continue;
      skipUpTo(c);
      if (peek() == c) ++next_;
    }
  }

  void string(char quote) {
    skipUpTo(quote);
    if (peek() == quote) {
      ++next_;
    } else {
      diagnostics_.error(span(), "this text has no closing {}", quote);
    }
    add(Token::Kind::String);
  }

  void symbol(char c) {
    const std::string_view rest = text_.substr(start_);
    if (rest.starts_with("...")) {
      next_ += 2;
    } else if (peek() == '=' ? contains(std::string_view("=!<>"), c) : peek() == c && (c == '*' || c == '/')) {
      ++next_;
    } else if (!contains(std::string_view("()[]{},:=|?~*/%+-<>."), c)) {
      skipWhile([](char k) { return static_cast<uint8_t>(k) >= 0x80; });
      const bool curly = oneOf(span().text(), {"“", "”", "‘", "’"});
      const bool blank = span().text().starts_with("\u00a0");
      diagnostics_.error(span(), "unexpected character `{}`{}", span().text(),
                         curly   ? "; use plain quotes"
                         : blank ? "; it is a no-break space, so type a plain one"
                                 : "");
      return;
    }
    if (c == '(' || c == '[') ++depth_;
    if ((c == ')' || c == ']') && depth_ > 0) --depth_;
    // Braces never stand inside brackets, so an unclosed one spoils no more than its block.
    if (c == '{' || c == '}') depth_ = 0;
    if (c == '|' && !tokens_.empty() && tokens_.back().kind == Token::Kind::LineEnd) tokens_.pop_back();
    add(Token::Kind::Symbol);
    if (c == '{' && bodies_ == RuleBodies::Skipped && opensRule()) skipBlock();
  }

  const Source& source_;
  /// Up to the end of the part.
  std::string_view text_;
  Diagnostics& diagnostics_;
  RuleBodies bodies_;
  std::vector<Token> tokens_;
  uint32_t start_ = 0, next_;
  int depth_ = 0;
};

}  // namespace

std::vector<Token> tokenize(Span part, Diagnostics& diagnostics, RuleBodies bodies) {
  return Lexer(part, diagnostics, bodies).run();
}

std::string unquoted(std::string_view token) {
  std::string text;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    const bool escaped = token[i] == '\\';
    if (escaped) ++i;
    text += escaped && token[i] == 'n' ? '\n' : token[i];
  }
  return text;
}

}  // namespace graft
