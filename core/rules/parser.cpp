// Parses the statements of a rule file.
#include "core/rules/parser.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/rules/token_stream.h"

namespace graft {
namespace {

class Parser {
 public:
  Parser(Span part, Diagnostics& diagnostics, RuleBodies bodies = RuleBodies::Read)
      : source_(*part.source), diagnostics_(diagnostics), tokens_(part, diagnostics, bodies), bodies_(bodies) {}

  FileSyntax file() && {
    for (tokens_.skipLineEnds(); !tokens_.at(Token::Kind::End) && !newerVersion_; tokens_.skipLineEnds()) {
      statement([&] { topLevel(); });
      if (tokens_.at("}")) diagnostics_.error(tokens_.take().span, "this `}}` closes nothing");
    }
    return std::move(file_);
  }

  FileSyntax query() && {
    const size_t errorsBefore = diagnostics_.errorCount();
    const Span whole = Span::allOf(source_);
    RuleSyntax rule{.name = "query", .doc = source_.text, .span = whole, .nameSpan = whole};
    do {
      statement([&] {
        if (tokens_.at("require") && tokens_.at(Token::Kind::Name, 1)) {
          rule.conditions.push_back(requirement());
        } else if (tokens_.at("=", 1) || tokens_.at(",", 1) || tokens_.at("*") || tokens_.at("for")) {
          rule.match.push_back(matchStatement());
        } else {
          Pattern pattern = parsePattern(tokens_);
          rule.match.push_back({pattern.span, {Pattern{Pattern::Kind::Any, pattern.span}}, std::move(pattern)});
        }
      });
      if (tokens_.at("}")) diagnostics_.error(tokens_.take().span, "this `}}` closes nothing");
      tokens_.skipLineEnds();
    } while (!tokens_.at(Token::Kind::End));
    if (rule.match.empty() && diagnostics_.errorCount() == errorsBefore)
      diagnostics_.error(whole, "this search has nothing to match");
    file_.rules.push_back(std::move(rule));
    return std::move(file_);
  }

 private:
  Span here() const { return tokens_.peek().span; }

  template <class Parse>
  void statement(Parse parse) {
    try {
      parse();
      if (!atStatementEnd() && !afterBlock_) tokens_.expected("the end of the line");
    } catch (const SyntaxError&) {
      for (int depth = 0; !tokens_.at(Token::Kind::End) && (depth > 0 || !atStatementEnd()); tokens_.take()) {
        depth += tokens_.at("{") ? 1 : tokens_.at("}") ? -1 : 0;
      }
    }
    afterBlock_ = false;
  }

  bool atStatementEnd() const {
    return tokens_.at(Token::Kind::LineEnd) || tokens_.at(Token::Kind::End) || tokens_.at("}");
  }

  template <class Parse>
  void block(Parse parse) {
    TokenStream::Nesting nesting(tokens_);
    nesting.deepen();
    if (tokens_.at(Token::Kind::LineEnd) && tokens_.at("{", 1)) tokens_.take();
    const Span open = here();
    tokens_.expect("{");
    for (tokens_.skipLineEnds(); !tokens_.accept("}"); tokens_.skipLineEnds()) {
      const bool atNextRule = tokens_.at("rule") && tokens_.at(Token::Kind::Name, 1);
      if (tokens_.at(Token::Kind::End) || atNextRule) {
        diagnostics_.error(open, "this `{{` is never closed");
        break;
      }
      statement(parse);
    }
    afterBlock_ = true;
  }

  [[noreturn]] void unknownWord(const std::vector<std::string>& words) {
    const std::string hint = tokens_.at(Token::Kind::Name) ? suggestion(tokens_.peek().text, words) : "";
    if (hint.empty())
      tokens_.expected(joinWords(mapped(words, [](const std::string& word) { return "`" + word + "`"; }), "or"));
    tokens_.fail(here(), fmt::format("unknown word `{}`{}", tokens_.peek().text, hint));
  }

  std::string optionalText() { return tokens_.at(Token::Kind::String) ? unquoted(tokens_.take().text) : ""; }

  void topLevel() {
    const Span start = here();
    if (tokens_.accept("graft")) {
      if (const Number version = tokens_.takeNumber(); version.whole != languageVersion) {
        newerVersion_ = true;
        tokens_.fail(
            tokens_.since(start),
            fmt::format("this Graft reads version {} of the rule language; the file needs another", languageVersion));
      }
    } else if (tokens_.accept("import")) {
      const Span path = here();
      if (!tokens_.at(Token::Kind::String)) tokens_.expected("a file name in quotes");
      file_.imports.push_back({optionalText(), path});
    } else if (tokens_.accept("def")) {
      const Mention name = tokens_.expectName("the helper's name");
      std::vector<std::string> names = parameters();
      tokens_.expect("=");
      file_.functions.push_back({name.name, name.span, std::move(names), parseExpression(tokens_)});
    } else if (tokens_.at("pattern") || tokens_.at("ops")) {
      const bool isSet = tokens_.take().text == "ops";
      const Mention name = tokens_.expectName("a name");
      std::vector<std::string> names = isSet || !tokens_.at("(") ? std::vector<std::string>() : parameters();
      tokens_.expect("=");
      file_.patterns.push_back({name.name, name.span, isSet, std::move(names), parsePattern(tokens_)});
    } else if (tokens_.accept("set")) {
      const Mention name = tokens_.expectName("the set's name");
      SetSyntax set{name.name, optionalText(), name.span};
      tokens_.expect("=");
      tokens_.expect("[");
      tokens_.commaSeparated("]", [&] { set.members.push_back(tokens_.expectName("a rule or set")); });
      file_.sets.push_back(std::move(set));
    } else if (tokens_.accept("operator")) {
      declaration(start);
    } else {
      rule();
    }
  }

  void declaration(Span start) {
    const size_t errorsBefore = diagnostics_.errorCount();
    const Span name = here();
    if (!tokens_.atOperator()) tokens_.expected("a domain and a name, such as `acme.Silu`");
    OperatorSyntax result{.op = tokens_.takeOperator(), .nameSpan = tokens_.since(name)};
    tokens_.expect("(");
    tokens_.commaSeparated(")", [&] { result.parameters.push_back(operatorParameter(result.parameters)); });
    if (tokens_.at(Token::Kind::LineEnd) && tokens_.at(Token::Kind::String, 1)) tokens_.take();
    result.doc = optionalText();
    if (atStatementEnd() && !tokens_.at("{", 1))
      tokens_.fail(result.nameSpan, "an operator is declared with a body; one that has none needs no declaration");
    block([&] { result.body.push_back(assignment()); });
    result.span = tokens_.since(start);
    if (diagnostics_.errorCount() == errorsBefore) file_.operators.push_back(std::move(result));
  }

  OperatorParameter operatorParameter(const std::vector<OperatorParameter>& earlier) {
    const bool variadic = tokens_.accept("*");
    const Mention name = tokens_.expectName("a parameter's name");
    OperatorParameter result{name.name, name.span, !variadic && tokens_.accept("?"), variadic};
    if (!variadic && !result.optional && tokens_.accept("=")) result.fallback = parseExpression(tokens_);
    if (tokens_.at(":")) tokens_.fail(here(), "an operator's parameters have no types: its body says which it takes");
    if (findNamed(earlier, name.name)) tokens_.fail(name.span, fmt::format("there are two parameters `{}`", name.name));
    if (!result.fallback && !earlier.empty() && (earlier.back().fallback || earlier.back().variadic))
      tokens_.fail(name.span, "inputs come first, and the starred one is the last of them");
    return result;
  }

  std::vector<std::string> parameters() {
    std::vector<std::string> names;
    tokens_.expect("(");
    tokens_.commaSeparated(")", [&] {
      const Mention name = tokens_.expectName("a parameter's name");
      if (contains(names, name.name)) tokens_.fail(name.span, fmt::format("there are two parameters `{}`", name.name));
      names.push_back(name.name);
    });
    return names;
  }

  void rule() {
    const size_t errorsBefore = diagnostics_.errorCount();
    const Span start = here();
    RuleSyntax rule;
    while (tokens_.at("lossy") || tokens_.at("quiet"))
      (tokens_.take().text == "lossy" ? rule.lossy : rule.quiet) = true;
    rule.isPass = source_.builtIn && tokens_.accept("pass");
    if (!rule.isPass && !tokens_.accept("rule"))
      unknownWord({"rule", "pattern", "ops", "def", "set", "import", "operator"});
    const Mention name = tokens_.expectName("the rule's name");
    rule.name = name.name;
    rule.nameSpan = name.span;
    rule.doc = optionalText();
    if (!rule.isPass) block([&] { rulePart(rule); });
    rule.span = tokens_.since(start);
    if (diagnostics_.errorCount() > errorsBefore) return;
    if (!rule.isPass && bodies_ == RuleBodies::Read && rule.match.empty())
      diagnostics_.error(name.span, "the rule `{}` has nothing to match", name.name);
    file_.rules.push_back(std::move(rule));
  }

  void rulePart(RuleSyntax& rule) {
    const Span start = here();
    const bool isQuiet = tokens_.at("quiet") && tokens_.at("require", 1);
    const bool isCondition = isQuiet || tokens_.at("require") || tokens_.at("let") || tokens_.at("within");
    if (rule.hasRewrite && (isCondition || tokens_.at("rewrite") || tokens_.at("match"))) {
      tokens_.fail(start, fmt::format("`{}` cannot come after the rewrite", start.text()));
    }
    if (tokens_.accept("match")) {
      block([&] { rule.match.push_back(matchStatement()); });
    } else if (tokens_.at("within")) {
      rule.conditions.push_back(tolerance(rule));
    } else if (isCondition) {
      rule.conditions.push_back(tokens_.at("let") ? assignment() : requirement());
    } else if (tokens_.accept("rewrite")) {
      rule.hasRewrite = true;
      rule.rewriteSpan = start;
      block([&] { rule.rewrite.push_back(labelOrAssignment()); });
    } else if (tokens_.at("example") || tokens_.at("counterexample")) {
      rule.examples.push_back(example());
    } else {
      unknownWord({"match", "require", "let", "within", "rewrite", "example", "counterexample"});
    }
  }

  MatchStatement matchStatement() {
    const Span start = here();
    MatchStatement result;
    const auto name = [&] {
      const Mention reference = tokens_.expectName("a name, as in `y = Relu(x)`");
      return Pattern{.kind = Pattern::Kind::Name, .span = reference.span, .text = reference.name};
    };
    if (tokens_.at("for") && tokens_.at("in", 2)) {
      tokens_.take();
      result.isLoop = true;
      result.targets.push_back(name());
      tokens_.take();
      result.pattern = name();
      block([&] { result.body.push_back(matchStatement()); });
    } else {
      if (tokens_.atOperator() && tokens_.at("(", 1))
        tokens_.fail(start, "a pattern needs a name, as in `y = Relu(x)`");
      do {
        const Span first = here();
        if (!tokens_.accept("*")) {
          result.targets.push_back(name());
          continue;
        }
        std::vector<Pattern> inner{name()};
        result.targets.push_back({Pattern::Kind::Star, tokens_.since(first), std::move(inner)});
      } while (tokens_.accept(","));
      tokens_.expect("=");
      result.pattern = parsePattern(tokens_);
    }
    result.span = tokens_.since(start);
    return result;
  }

  Statement requirement() {
    const Span start = here();
    tokens_.accept("quiet");  // It stays in the span, where the ranking of near misses looks for it.
    tokens_.take();
    Statement result{.isRequire = true, .value = parseExpression(tokens_)};
    if (tokens_.at(Token::Kind::LineEnd) && tokens_.at("else", 1)) tokens_.take();
    if (tokens_.accept("else")) {
      if (!tokens_.at(Token::Kind::String)) tokens_.expected("the reason, in quotes");
      result.reason = optionalText();
    }
    result.span = tokens_.since(start);
    return result;
  }

  Statement tolerance(const RuleSyntax& rule) {
    const Span start = here();
    if (!rule.lossy) tokens_.fail(start, "only a `lossy` rule can have `within`; others must keep the results");
    if (std::ranges::any_of(rule.conditions, &Statement::isTolerance)) tokens_.fail(start, "a rule has one `within`");
    tokens_.take();
    Statement result{.isTolerance = true, .target = {Expr::Kind::Ignore, start}, .value = parseExpression(tokens_)};
    result.span = tokens_.since(start);
    return result;
  }

  Statement assignment() {
    const Span start = here();
    if (tokens_.at("let") && !tokens_.at("=", 1) && !tokens_.at(",", 1)) tokens_.take();
    Statement result{.target = parseTargets(tokens_)};
    tokens_.expect("=");
    result.value = parseExpression(tokens_);
    if (tokens_.at(",")) {
      Expr list{Expr::Kind::List, result.value.span, {result.value}};
      while (tokens_.accept(",")) list.items.push_back(parseExpression(tokens_));
      list.span = tokens_.since(list.span);
      result.value = std::move(list);
    }
    result.span = tokens_.since(start);
    return result;
  }

  Statement labelOrAssignment() {
    if (!oneOf(tokens_.peek().text, {"name", "metadata"}) || !tokens_.at("(", 1)) return assignment();
    const Span start = here();
    const size_t wanted = tokens_.at("name") ? 2 : 3;
    Statement result{.target = parseExpression(tokens_)};
    if (!result.isLabel() || result.target.items.size() != wanted || result.target.items[0].kind != Expr::Kind::Name)
      tokens_.fail(result.target.span, R"(write `name(y) = "text"` or `metadata(y, "key") = "text"`)");
    tokens_.expect("=");
    result.value = parseExpression(tokens_);
    result.span = tokens_.since(start);
    return result;
  }

  Example example() {
    const Token& word = tokens_.take();
    Example result{word.text == "example", optionalText(), word.span};
    tokens_.expect("(");
    tokens_.commaSeparated(")", [&] { result.inputs.push_back(exampleInput()); });
    block([&] { result.body.push_back(labelOrAssignment()); });
    return result;
  }

  ExampleInput exampleInput() {
    const Mention name = tokens_.expectName("an input's name");
    tokens_.expect(":");
    ExampleInput input{name.name, name.span, tokens_.accept("const")};
    const Mention type = tokens_.expectName("a type, such as `float[2, 3]`");
    const auto element = dataTypeNamed(type.name);
    if (!element)
      tokens_.fail(type.span, fmt::format("unknown type `{}`{}", type.name, suggestion(type.name, dataTypeNames())));
    input.type = *element;
    auto& shape = input.shape.emplace();
    if (!tokens_.accept("[")) return input;
    if (!input.constant && tokens_.accept("...")) {
      tokens_.expect("]");
      input.shape.reset();
      return input;
    }
    tokens_.commaSeparated("]", [&] {
      const Pattern& size = shape.emplace_back(parsePattern(tokens_));
      const bool isNumber = size.kind == Pattern::Kind::Number && size.number.whole >= 0;
      if (!isNumber && (input.constant || size.kind != Pattern::Kind::Name)) {
        tokens_.fail(size.span, input.constant ? "a constant's size is a number" : "a size is a number or a name");
      }
    });
    return input;
  }

  const Source& source_;
  Diagnostics& diagnostics_;
  TokenStream tokens_;
  RuleBodies bodies_;
  FileSyntax file_;
  /// A statement that ends with a block needs no line end.
  bool afterBlock_ = false;
  bool newerVersion_ = false;
};

}  // namespace

FileSyntax parseFile(const Source& source, Diagnostics& diagnostics) {
  return Parser(Span::allOf(source), diagnostics).file();
}

FileSyntax parseOutline(const Source& source, Diagnostics& diagnostics) {
  return Parser(Span::allOf(source), diagnostics, RuleBodies::Skipped).file();
}

RuleSyntax parseRule(Span span, Diagnostics& diagnostics) {
  std::vector<RuleSyntax> rules = Parser(span, diagnostics).file().rules;
  return rules.empty() ? RuleSyntax{.span = span} : std::move(rules[0]);
}

FileSyntax parseQuery(const Source& source, Diagnostics& diagnostics) {
  return Parser(Span::allOf(source), diagnostics).query();
}

}  // namespace graft
