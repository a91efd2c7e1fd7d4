// Moves pieces of rule text between files.
#include "core/authoring/drafts.h"
#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/rules/lexer.h"
#include "core/rules/parser.h"
#include "core/rules/python_rule.h"

namespace graft {
namespace {

uint32_t lineStart(std::string_view text, size_t offset) { return offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1; }

/// Gathers the definitions that some text uses, each after those that it uses itself.
class Needs {
 public:
  Needs(const Definitions& definitions, const FileSyntax& present) : definitions_(definitions) {
    for (const Function& function : present.functions) seen_.insert(function.name);
    for (const NamedPattern& pattern : present.patterns) seen_.insert(pattern.name);
  }

  void addUsedBy(Span span) {
    for (const Token& token : tokensOf(*span.source)) {
      if (token.kind != Token::Kind::Name || !span.contains(token.span)) continue;
      const auto function = definitions_.functions.find(token.text);
      const auto pattern = definitions_.patterns.find(token.text);
      const Span* name = function != definitions_.functions.end() ? &function->second->span
                         : pattern != definitions_.patterns.end() ? &pattern->second->span
                                                                  : nullptr;
      if (!name || !seen_.emplace(token.text).second) continue;
      const Span whole = statementAt(*name);
      addUsedBy(whole);
      text_ += std::string(whole.text()) + "\n";
    }
  }

  const std::string& text() const { return text_; }

 private:
  const std::vector<Token>& tokensOf(const Source& source) {
    const auto [entry, isNew] = tokens_.try_emplace(&source);
    if (Diagnostics ignored; isNew) entry->second = tokenize(Span::allOf(source), ignored);
    return entry->second;
  }

  Span statementAt(Span name) {
    const std::vector<Token>& tokens = tokensOf(*name.source);
    const auto first = std::ranges::find(tokens, name, &Token::span) - 1;
    const auto end = std::find_if(first, tokens.end(), [](const Token& token) {
      return token.kind == Token::Kind::LineEnd || token.kind == Token::Kind::End;
    });
    return first->span.through((end - 1)->span);
  }

  const Definitions& definitions_;
  std::set<std::string, std::less<>> seen_;
  std::map<const Source*, std::vector<Token>> tokens_;
  std::string text_;
};

}  // namespace

Insertion insertionIntoRule(const std::string& fileText, const std::string& rule, const std::string& lines) {
  const Source source{"", fileText};
  Diagnostics ignored;
  const FileSyntax file = parseFile(source, ignored);
  const RuleSyntax* found = findNamed(file.rules, rule);
  if (!found) fail("the rule `{}` has errors, or is no longer in its file; mend it first", rule);
  const size_t brace = found->span.end - 1;
  const size_t start = lineStart(fileText, brace);
  const std::string gap = found->examples.empty() ? "\n" : "";
  if (fileText.find_first_not_of(" \t", start) == brace) return {start, gap + lines};
  return {brace, "\n" + gap + lines};
}

Draft copyOfRule(const Rule& rule, const Definitions& definitions, const std::string& fileText,
                 const std::vector<std::string>& takenNames) {
  if (rule.isPass) fail("`{}` is a built-in pass: it has no text to copy", rule.name);
  const std::string name =
      authoring::unusedName(rule.name.starts_with("my_") ? rule.name : "my_" + rule.name, takenNames);
  if (rule.python) return {name, rule.python->module->draft(rule.python->index, name)};
  const Source source{"", fileText};
  Diagnostics ignored;
  Needs needs(definitions, parseFile(source, ignored));
  needs.addUsedBy(rule.span);
  std::string text(rule.span.text());
  text.replace(rule.nameSpan.begin - rule.span.begin, rule.name.size(), name);
  return {name, needs.text() + (needs.text().empty() ? "" : "\n") + text + "\n"};
}

}  // namespace graft
