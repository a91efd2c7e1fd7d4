#include "core/authoring/vocabulary.h"

#include <array>

#include "core/base/algorithm.h"
#include "core/graph/data_type.h"
#include "core/rules/lexer.h"

namespace graft {
namespace {

using enum Keyword::Place;

constexpr auto table = std::to_array<Keyword>({
    {"graft", File, "graft 1", "The version of the language that the file is written in."},
    {"import", File, "import \"other.graft\"", "Brings in another file's patterns, helpers and rules."},
    {"rule", File, "rule name \"what it does\" { ... }", "A pattern, with conditions and a rewrite if it has any."},
    {"lossy", File, "lossy rule name { ... }", "The rule changes results on purpose."},
    {"quiet", File, "quiet rule name { ... }", "The rule's near misses are not listed."},
    {"pattern", File, "pattern name(x) = Mul(x, x)", "Names a pattern that rules can use."},
    {"ops", File, "ops name = Add | Mul", "Names a set of operators."},
    {"operator", File, "operator acme.Leaky(x, slope = 0.01) \"doc\" { y = Max(x, Mul(x, slope)) }",
     "Declares an operator of your own. Its body gives it shapes, and a meaning for the checks."},
    {"def", File, "def name(a, b) = expression", "Names a helper for conditions and rewrites."},
    {"set", File, "set name = [a, b]", "Names a group of rules. Earlier ones win where matches overlap."},
    {"match", Rule, "match { y = Relu(x) }", "Connected equations, in any order."},
    {"require", Rule, "require condition else \"why\"", "The rule matches only where this is provably true."},
    {"let", Rule, "let name = expression", "Names a value. An operator call is made only if the rewrite uses it."},
    {"within", Rule, "within expression", "In a lossy rule: the largest error that its rewrite may make."},
    {"rewrite", Rule, "rewrite { y = HardSwish(x) }", "Gives matched names new values. Constants are computed."},
    {"example", Rule, "example (x: float[2, 8]) { y = Relu(x) }", "A graph that must match, and keep its results."},
    {"counterexample", Rule, "counterexample \"why\" (x: int32[8]) { y = Relu(x) }", "A graph that must not match."},
    {"const", Pattern, "w: const", "An initializer that no caller can override, or a Constant node."},
    {"shared", Pattern, "shared Relu(x)", "The node may have other users. It then stays in the graph."},
    {"for", Expression, "for y in ys { z = Relu(y) }",
     "A pattern, or in brackets a value, for each element of a list."},
    {"keep", Expression, "keep Cast(w, to = float)", "Makes a node even where its inputs are all constant."},
    {"none", Expression, "b is none", "An absent input or attribute, or a name of an alternative not taken."},
    {"true", Expression, "true", "The truth."},
    {"false", Expression, "false", "Its opposite."},
    {"inf", Expression, "inf", "Infinity."},
    {"and", Expression, "a and b", "False if either is false, even where the other is unproven."},
    {"or", Expression, "a or b", "True if either is true, even where the other is unproven."},
    {"not", Expression, "not a", "The opposite. That of unproven is unproven."},
    {"in", Expression, "dtype(x) in [float, float16]", "Whether a list has the item, or a text the part."},
    {"is", Expression, "b is none", "The same as ==."},
    {"if", Expression, "a if condition else b", "One of two values."},
    {"else", Expression, "a if condition else b", "The other value; after a require, the reason that users are given."},
});

std::optional<Coloured::Kind> colourOfName(std::span<const Token> tokens, size_t index, int depth) {
  using Kind = Coloured::Kind;
  const std::string_view name = tokens[index].text;
  const std::string_view next = tokens[index + 1].text;
  if ((name[0] >= 'A' && name[0] <= 'Z' && next != "=") || next == ".") return Kind::Operator;
  if (depth > 0 && (next == "=" || (next == "?" && tokens[index + 2].text == "="))) return Kind::Argument;
  // Keywords are contextual: `set` and `match` are free as names.
  const Keyword* keyword = keywordNamed(name);
  const bool startsStatement = index == 0 || oneOf(tokens[index - 1].text, {"lossy", "quiet", "{", "}", ";"});
  if (keyword && next != "=" && (keyword->place > Rule || startsStatement)) return Kind::Keyword;
  if (name == "_" && next == "(") return Kind::Operator;
  if (next == "(") return Kind::Helper;
  if (dataTypeNamed(name) || (name == "any" && next == "[")) return Kind::Type;
  return std::nullopt;
}

}  // namespace

std::span<const Keyword> keywords() { return table; }
const Keyword* keywordNamed(std::string_view name) { return findNamed(table, name); }

std::vector<Coloured> colourLine(std::string_view line) {
  const Source source{"", std::string(line)};
  Diagnostics ignored;
  const std::vector<Token> tokens = tokenize(Span::allOf(source), ignored);
  std::vector<Coloured> colours;
  // A line that closes more brackets than it opens continues a call.
  int depth = static_cast<int>(std::max<ptrdiff_t>(
      std::ranges::count(tokens, ")", &Token::text) - std::ranges::count(tokens, "(", &Token::text), 0));
  uint32_t end = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const Token& token = tokens[i];
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    end = token.span.end;
    const std::optional<Coloured::Kind> kind = token.kind == Token::Kind::Name     ? colourOfName(tokens, i, depth)
                                               : token.kind == Token::Kind::Number ? Coloured::Kind::Number
                                               : token.kind == Token::Kind::String ? std::optional(Coloured::Kind::Text)
                                                                                   : std::nullopt;
    if (kind) colours.push_back({*kind, token.span.begin, token.span.end});
  }
  if (const size_t comment = line.find('#', end); comment != std::string_view::npos)
    colours.push_back({Coloured::Kind::Comment, static_cast<uint32_t>(comment), static_cast<uint32_t>(line.size())});
  return colours;
}

}  // namespace graft
