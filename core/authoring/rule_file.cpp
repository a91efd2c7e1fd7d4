#include "core/authoring/rule_file.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/definition.h"

namespace graft {

RuleFile::RuleFile(Source source, std::map<std::string, std::string> texts)
    : given_(std::move(source)), library_((texts.erase(given_.name), std::move(texts))) {
  rules_ = given_.builtIn ? library_.builtInRules() : library_.addText(given_.name, given_.text);
  std::erase_if(rules_, [&](const Rule* rule) { return !has(rule->span); });
  std::ranges::sort(rules_, {}, [](const Rule* rule) { return rule->span.begin; });

  // A half-typed rule is left out of the rules, but it has an error.
  static const Definitions none;
  std::vector<Span> spans = mapped(rules_, &Rule::span);
  append(spans, mapped(diagnostics(), &Diagnostic::span));
  const auto own = std::ranges::find_if(spans, [&](Span span) { return has(span); });
  definitions_ = own == spans.end() ? &none : &library_.definitionsOf(*own->source);
}

const Rule* RuleFile::ruleAt(size_t offset) const {
  const auto found = std::ranges::find_if(
      rules_, [&](const Rule* rule) { return rule->span.begin <= offset && offset <= rule->span.end; });
  return found == rules_.end() ? nullptr : *found;
}

std::string RuleFile::fingerprintOf(const Rule& rule, const Example& example) const {
  const auto textOf = [&](size_t begin, size_t end) { return given_.text.substr(begin, end - begin) + '\0'; };
  // The lines of a rule may also stand after its examples.
  std::string text = textOf(rule.span.begin, rule.examples[0].span.begin);
  text += textOf(example.span.begin, example.body.empty() ? example.span.end : example.body.back().span.end);
  const auto add = [&](const auto& lines) {
    for (const auto& line : lines) text += std::string(line.span.text()) + '\0';
  };
  add(rule.equations);
  add(rule.conditions);
  add(rule.rewrite);
  return text + fingerprintOfDefinitions();
}

std::string RuleFile::fingerprintOfDefinitions() const {
  std::string text;
  for (const auto& [name, function] : definitions_->functions)
    text += fmt::format("{}({}){}\n", name, join(function->parameters), function->body.span.text());
  for (const auto& [name, pattern] : definitions_->patterns)
    text += fmt::format("{}({}){}\n", name, join(pattern->parameters), pattern->body.span.text());
  for (const Op op : definitions_->operators) text += fmt::format("{} {}\n", op.name(), op.definition()->meaning);
  return text;
}

std::string identityOf(const Source& source) {
  if (source.builtIn) return source.name;
  std::error_code error;
  const Path path = std::filesystem::weakly_canonical(std::filesystem::absolute(source.name, error), error);
  return error ? source.name : path.string();
}

std::string readRuleText(const Path& path) {
  constexpr uint64_t largestFile = 16U << 20U;
  if (InputFile(path).size() > largestFile)
    fail("{} is larger than {}, the limit for a rule file", path.string(), byteSize(largestFile));
  std::string text = decodeText(readFile(path));
  if (contains(text, '\0')) fail("{} is not a rule file: it is not text", path.string());
  return text;
}

}  // namespace graft
