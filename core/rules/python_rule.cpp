#include "core/rules/python_rule.h"

#include "core/rules/compile.h"
#include "core/rules/parser.h"

namespace graft {
namespace {

constexpr std::string_view opening = "rule translated {\n  match {\n";

/// Moves spans from a translation to the Python that it was made of.
class Relocation {
 public:
  Relocation(const PythonRule& origin, const python::RuleInfo& info) : origin_(origin), info_(info) {}

  /// By the smallest mark around it.
  Span of(Span span) const {
    const python::RuleInfo::Mark* best = nullptr;
    for (const python::RuleInfo::Mark& mark : info_.marks) {
      const bool isAround =
          span.source && mark.begin + opening.size() <= span.begin && span.end <= mark.end + opening.size();
      if (isAround && (!best || mark.end - mark.begin < best->end - best->begin)) best = &mark;
    }
    return origin_.spanOf(best ? best->place : info_.heading);
  }

  void move(Pattern& pattern) const {
    for (Span* span : {&pattern.span, &pattern.head, &pattern.rest}) *span = of(*span);
    for (Pattern& item : pattern.items) move(item);
  }

 private:
  const PythonRule& origin_;
  const python::RuleInfo& info_;
};

}  // namespace

Span PythonRule::spanOf(python::Place place) const {
  const Source* source = sources.at(place.file);
  const uint32_t end = std::min<size_t>(place.end, source->text.size());
  return {source, std::min(place.begin, end), end};
}

std::optional<Rule> compilePythonRule(PythonRule origin, Diagnostics& diagnostics) {
  const python::RuleInfo& info = origin.module->contents().rules.at(origin.index);
  const Relocation relocation(origin, info);
  const Span heading = origin.spanOf(info.heading);
  Rule rule{.name = info.name,
            .doc = info.doc,
            .topic = Path(origin.sources[0]->name).stem().string(),
            .span = origin.spanOf(info.place),
            .nameSpan = heading,
            .rewriteSpan = info.rewrite ? origin.spanOf(*info.rewrite) : heading,
            .hasRewrite = info.rewrites};

  const Source translation{"", fmt::format("{}{}  }}\n}}\n", opening, info.lines)};
  Diagnostics written;
  Diagnostics planned;
  const FileSyntax syntax = parseFile(translation, planned);
  if (planned.errorCount() == 0) {
    // What does not suit an operator's schema is only worth a warning, since onnxscript decides what matches.
    compileMatch(syntax.rules.at(0), {}, rule, written);
    planSearch(rule, planned);
  }
  for (const Diagnostic& problem : written.sorted()) {
    diagnostics.warning(relocation.of(problem.span), "{}", problem.message);
  }
  if (planned.errorCount() > 0) {
    diagnostics.warning(heading, "`{}` is left out, since Graft cannot follow its pattern: {}", rule.name,
                        planned.sorted()[0].message);
    return std::nullopt;
  }
  if (info.makesFunction)
    diagnostics.warning(heading, "`{}` is only searched for: Graft does not apply rules with `as_function=True`",
                        rule.name);

  for (Equation& equation : rule.equations) {
    equation.span = relocation.of(equation.span);
    for (Pattern& target : equation.targets) relocation.move(target);
    relocation.move(equation.pattern);
  }
  if (info.check) origin.check = origin.spanOf(*info.check);
  rule.python = std::make_shared<const PythonRule>(std::move(origin));
  return rule;
}

}  // namespace graft
