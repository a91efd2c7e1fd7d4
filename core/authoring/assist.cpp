#include "core/authoring/assist.h"

#include "core/authoring/vocabulary.h"
#include "core/base/algorithm.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/ops/definition.h"
#include "core/ops/documentation.h"
#include "core/ops/schema.h"
#include "core/rules/helpers.h"
#include "core/rules/lexer.h"

namespace graft {
namespace {

using Place = Keyword::Place;

/// The start of a text, on one line, up to the end of a sentence where there is one in reach.
std::string briefly(std::string_view text, size_t longest) {
  std::string brief;
  for (const char c : text.substr(std::min(text.find_first_not_of(" \n"), text.size()))) {
    const bool blank = c == ' ' || c == '\n';
    if (!blank || !brief.ends_with(' ')) brief += blank ? ' ' : c;
  }
  if (brief.size() <= longest) return brief;
  const size_t stop = brief.rfind(". ", longest);
  return stop != std::string::npos ? brief.substr(0, stop + 1) : brief.substr(0, brief.rfind(' ', longest)) + "…";
}

/// Rules spell operators as the newest opset does.
std::optional<OperatorDoc> newestDoc(Op op) { return documentationOf(op, newestOpset(op.domain())); }

std::string typeAndDefault(const OperatorDoc::Item& item) {
  constexpr size_t longest = 40;
  return briefly(item.type, longest) + (item.defaultValue.empty() ? "" : ", by default " + item.defaultValue);
}

std::string usageOf(std::string_view name, const std::vector<std::string>& parameters) {
  return fmt::format("{}({})", name, join(parameters));
}

const std::string& summaryOf(const OperatorDefinition& definition) {
  return definition.schema.doc.empty() ? definition.text : definition.schema.doc;
}

/// What stands around one token.
class Surrounding {
 public:
  Surrounding(std::span<const Token> tokens, size_t index, const Definitions& definitions)
      : tokens_(tokens), index_(index), definitions_(definitions) {
    std::vector<size_t> brackets;
    std::vector<std::string_view> blocks;
    size_t statement = 0;
    for (size_t i = 0; i < index; ++i) {
      const std::string_view text = tokens[i].text;
      if (text == "(" || text == "[") brackets.push_back(i);
      if ((text == ")" || text == "]") && !brackets.empty()) brackets.pop_back();
      if (text == "rule" && tokens[i + 1].kind == Token::Kind::Name) blocks.clear();
      if (text == "{") blocks.push_back(tokens[statement].text);
      if (text == "}" && !blocks.empty()) blocks.pop_back();
      if (text == "{" || text == "}" || tokens[i].kind == Token::Kind::LineEnd) {
        brackets.clear();
        statement = i + 1;
        if (blocks.empty()) outermost_ = statement;
      }
    }
    startsStatement_ = statement == index || oneOf(before(1), {"lossy", "quiet"});
    // An operator's body is no rule, and holds statements at once.
    if (!blocks.empty() && blocks[0] == "operator") blocks.push_back(blocks[0]);
    isInHeading_ = blocks.empty() && statement < index && tokens[statement].text == "operator";
    const std::string_view opener = blocks.size() > 1 ? blocks[1] : tokens[statement].text;
    place_ = startsStatement_ && blocks.size() < 2        ? (blocks.empty() ? Place::File : Place::Rule)
             : oneOf(opener, {"match", "pattern", "ops"}) ? Place::Pattern
                                                          : Place::Expression;
    if (!brackets.empty() && tokens[brackets.back()].text == "(" && brackets.back() > 0 && oneOf(before(1), {"(", ","}))
      callee_ = brackets.back() - (tokens[brackets.back() - 1].text == "?" && brackets.back() > 1 ? 2 : 1);
  }

  Place place() const { return place_; }
  /// Whether a name is being made up here.
  bool declares() const {
    return isInHeading_ || (startsStatement_ && place_ > Place::Rule) ||
           oneOf(before(1), {"rule", "def", "pattern", "ops", "set", "let", "for", "**"});
  }
  /// Where an argument starts here: the token that names what is called.
  std::optional<size_t> callee() const { return callee_; }

  /// "com.microsoft" for a token after "com.microsoft.".
  std::string domainBefore(size_t index) const {
    std::vector<std::string> parts;
    for (; index > 1 && tokens_[index - 1].text == "."; index -= 2)
      parts.emplace(parts.begin(), tokens_[index - 2].text);
    return join(parts, ".");
  }
  Op operatorAt(size_t index) const { return definitions_.declared(Op(tokens_[index].text, domainBefore(index))); }

  /// The names that the rule or definition has used so far.
  std::vector<std::string> ownNames() const {
    std::vector<std::string> names;
    int depth = 0;
    for (size_t i = outermost_ + 2; i < index_; ++i) {
      const std::string_view name = tokens_[i].text;
      const std::string_view next = tokens_[i + 1].text;
      depth += name == "(" ? 1 : name == ")" ? -1 : 0;
      if (oneOf(name, {"example", "counterexample"})) names.clear();
      const bool isOwn = tokens_[i].kind == Token::Kind::Name && name[0] >= 'a' && !oneOf(next, {"(", "."}) &&
                         (next != "=" || depth == 0) && !keywordNamed(name) && !dataTypeNamed(name);
      if (isOwn) addOnce(names, std::string(name));
    }
    return names;
  }

 private:
  std::string_view before(size_t distance) const { return index_ < distance ? "" : tokens_[index_ - distance].text; }

  std::span<const Token> tokens_;
  size_t index_;
  const Definitions& definitions_;
  size_t outermost_ = 0;
  bool startsStatement_ = false, isInHeading_ = false;
  Place place_ = Place::File;
  std::optional<size_t> callee_;
};

class Completer {
 public:
  Completer(std::string_view begun, const Definitions& definitions)
      : begun_(lowerCase(begun)), definitions_(definitions) {}

  std::vector<Completion> run(const Surrounding& around, size_t index, std::span<const Token> tokens) && {
    if (const std::string domain = around.domainBefore(index); !domain.empty()) {
      operators(domain);
      if (domain == "com") offer("microsoft.", "ONNX Runtime's own operators");
    } else if (around.place() <= Place::Rule) {
      keywordsOf(around.place());
    } else if (!around.declares()) {
      if (const auto callee = around.callee()) arguments(around.operatorAt(*callee), tokens[*callee].text);
      for (const std::string& name : around.ownNames()) offer(name, "a name of this rule");
      definitionsFor(around.place());
      keywordsOf(around.place());
      for (const std::string& type : dataTypeNames()) offer(type, "an element type");
      operators({});
      offer("com.microsoft.", "ONNX Runtime's own operators");
    }
    return std::move(items_);
  }

 private:
  bool fits(std::string_view text) const { return lowerCase(text).starts_with(begun_); }
  void offer(std::string_view text, std::string_view detail) {
    constexpr size_t longest = 70;
    if (fits(text) && std::ranges::find(items_, text, &Completion::text) == items_.end())
      items_.push_back({std::string(text), briefly(detail, longest)});
  }

  void keywordsOf(Place place) {
    for (const Keyword& keyword : keywords()) {
      if (keyword.place == place || (place == Place::Pattern && keyword.name == "none"))
        offer(keyword.name, keyword.doc);
    }
  }

  void operators(const std::string& domain) {
    const std::string start = domain.empty() ? "" : domain + ".";
    for (const Op op : definitions_.operators) {
      if (op.name().starts_with(start)) offer(op.name().substr(start.size()), summaryOf(*op.definition()));
    }
    std::vector<std::string> names = operatorNames(domain);
    std::ranges::sort(names);
    for (const std::string& name : names) {
      if (!fits(name)) continue;
      if (const auto doc = newestDoc(Op(name, domain))) offer(name, doc->text);
    }
  }

  void arguments(Op op, std::string_view name) {
    if (const auto doc = newestDoc(op)) {
      for (const OperatorDoc::Item& item : doc->attributes) offer(item.name + " = ", typeAndDefault(item));
      for (const OperatorDoc::Item& item : std::span(doc->inputs).subspan(std::min<size_t>(doc->inputs.size(), 1))) {
        if (item.optional || item.name[0] >= 'a') offer(item.name + " = ", item.text);
      }
    } else if (const Helper* helper = helperNamed(name); helper && helper->parameters.size() > 2) {
      offer(helper->parameters.back() + " = ", usageOf(name, helper->parameters));
    }
  }

  void definitionsFor(Place place) {
    for (const auto& [name, pattern] : definitions_.patterns) {
      if (place == Place::Pattern || pattern->isOperatorSet) offer(name, pattern->body.span.text());
    }
    if (place == Place::Pattern) return;
    for (const auto& [name, function] : definitions_.functions) offer(name, usageOf(name, function->parameters));
    for (const Helper& helper : helpers()) offer(helper.name, helper.doc);
  }

  std::string begun_;
  const Definitions& definitions_;
  std::vector<Completion> items_;
};

Help helpFor(Op op, const OperatorDoc& doc) {
  constexpr size_t longestText = 420;
  constexpr size_t longestRow = 110;
  const auto inputs = mapped(doc.inputs, [](const auto& item) { return item.name + (item.optional ? "?" : ""); });
  Help help{fmt::format("{}  ·  as of opset {}", usageOf(op.name(), inputs), doc.sinceVersion),
            briefly(doc.text, longestText)};
  if (const OperatorDefinition* own = op.definition()) {
    help = {fmt::format("{}  ·  declared in {}", usageOf(op.name(), inputs), Path(own->file).filename().string()),
            briefly(summaryOf(*own), longestText)};
  }
  for (const OperatorDoc::Item& item : doc.inputs)
    help.rows.push_back({item.name, briefly(op.definition() ? item.type : item.text, longestRow)});
  for (const OperatorDoc::Item& item : doc.attributes)
    help.rows.push_back({item.name, typeAndDefault(item) + ". " + briefly(item.text, longestRow)});
  return help;
}

std::optional<Help> helpForArgument(Op op, std::string_view name) {
  constexpr size_t longest = 600;
  const auto doc = newestDoc(op);
  const OperatorDoc::Item* item = doc ? findNamed(doc->attributes, name) : nullptr;
  if (doc && !item) item = findNamed(doc->inputs, name);
  if (!item) return std::nullopt;
  return Help{fmt::format("{}'s {}: {}", op.name(), name, typeAndDefault(*item)), briefly(item->text, longest)};
}

}  // namespace

Completions completionsAt(const std::string& text, size_t offset, const Definitions& definitions) {
  const Source source{"", text.substr(0, offset)};
  const size_t line = source.text.rfind('\n') + 1;
  const std::vector<Coloured> colours = colourLine(std::string_view(source.text).substr(line));
  if (!colours.empty() && line + colours.back().end == source.text.size() &&
      contains(std::array{Coloured::Kind::Comment, Coloured::Kind::Text, Coloured::Kind::Number}, colours.back().kind))
    return {offset};

  Diagnostics ignored;
  const std::vector<Token> tokens = tokenize(Span::allOf(source), ignored);
  size_t index = tokens.size() - 1;
  if (index > 0 && tokens[index - 1].kind == Token::Kind::Name && tokens[index - 1].span.end == source.text.size())
    --index;
  return {tokens[index].span.begin,
          Completer(tokens[index].text, definitions).run(Surrounding(tokens, index, definitions), index, tokens)};
}

std::optional<Help> helpAt(const std::string& text, size_t offset, const Definitions& definitions) {
  const Source source{"", text};
  Diagnostics ignored;
  const std::vector<Token> tokens = tokenize(Span::allOf(source), ignored);
  const auto token = std::ranges::find_if(tokens, [&](const Token& item) { return item.span.end > offset; });
  if (token == tokens.end() || token->span.begin > offset || token->kind != Token::Kind::Name) return std::nullopt;
  const auto index = static_cast<size_t>(token - tokens.begin());
  const std::string_view name = token->text;
  const Surrounding around(tokens, index, definitions);

  const bool isArgument = token[1].text == "=" || (token[1].text == "?" && token[2].text == "=");
  if (isArgument && around.callee()) return helpForArgument(around.operatorAt(*around.callee()), name);
  if (const auto doc = newestDoc(around.operatorAt(index))) return helpFor(around.operatorAt(index), *doc);
  if (const auto found = definitions.patterns.find(name); found != definitions.patterns.end()) {
    const NamedPattern& pattern = *found->second;
    return Help{pattern.isOperatorSet ? "ops " + pattern.name : "pattern " + usageOf(name, pattern.parameters),
                std::string(pattern.body.span.text())};
  }
  if (token[1].text == "(") {
    if (name == "_")
      return Help{"_(x)", "A node of any operator. `(op: _)(x, ...)` names it, and allows other operands."};
    if (const auto found = definitions.functions.find(name); found != definitions.functions.end())
      return Help{"def " + usageOf(name, found->second->parameters), std::string(found->second->body.span.text())};
    if (const Helper* helper = helperNamed(name))
      return Help{usageOf(name, helper->parameters), std::string(helper->doc)};
  }
  const Keyword* keyword = isArgument ? nullptr : keywordNamed(name);
  return keyword ? std::optional(Help{std::string(keyword->usage), std::string(keyword->doc)}) : std::nullopt;
}

}  // namespace graft
