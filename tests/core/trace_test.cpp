// The steps of a trace, the ways through them, and the watch line.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/debug/stepping.h"
#include "core/debug/watch.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/sites/scan.h"
#include "core/verify/examples.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using Kind = TraceEvent::Kind;

/// `b` and `a` stand in the other order than the rule has them.
constexpr auto swappedGraph = R"(g (float[2, 3] p, float[2, 3] q) => (float[] y) <float two = {2}> {
  sum = Add(p, q)
  product = Mul(q, two)
  y = Sub(sum, product) })";
constexpr auto swappedRule = "match { y = Sub(Add(a, b), Mul(a, c: const)) }\n";

std::string bindingsOf(const std::vector<Binding>& bindings) {
  return join(mapped(bindings, [](const Binding& binding) { return binding.name + "=" + binding.text; }), " ");
}

size_t firstOf(const Trace& trace, Kind kind, std::string_view token = {}) {
  const auto isIt = [&](const TraceStep& step) { return step.kind == kind && step.span.text().starts_with(token); };
  const auto found = std::ranges::find_if(trace, isIt);
  if (found == trace.end()) fail("no {} step at `{}`", nameOf(kind), token);
  return found - trace.begin();
}

struct Traced {
  Traced(const std::string& graph, const std::string& body, const std::string& root = "y")
      : model(modelOf(graph)), text(RuleText::probe(body)), steps(traceMatch(model, rule(), findNode(model, root))) {}
  const Rule& rule() const { return *text.rules()[0]; }
  std::string watched(size_t step, const std::string& expression) const {
    const Watched result = watch(model, rule(), {}, steps[0].node, {}, step, {expression}).at(0);
    return result.error.empty() ? result.value.text : "error: " + result.error;
  }

  Model model;
  RuleText text;
  Trace steps;
};

/// What is wrong with a trace, or with its verdict against that of a batch run.
std::string faultIn(const Model& model, const Rule& rule, NodeId root) {
  const Trace trace = traceMatch(model, rule, root);
  const std::optional<Attempt> match = Matcher(model, rule).match(root);
  if (trace.back().kind != Kind::Verdict || trace.back().holds != match.has_value()) return "the verdicts differ";
  if (match) {
    if (mapped(trace.back().matched, &MatchedNode::node) != mapped(match->nodes, &MatchedNode::node))
      return "the nodes differ";
    for (const Binding& binding : describe(model, *match).bindings) {
      const Binding* traced = findNamed(trace[trace.size() - 1].bindings, binding.name);
      if (!traced || (!rule.hasRewrite && traced->value != binding.value)) return "the bindings differ";
    }
  }
  for (size_t i = 1; i < trace.size(); ++i) {
    const TraceStep& step = trace[i];
    const bool goesBack = step.kind == Kind::Backtrack || (step.kind == Kind::Verdict && !step.holds);
    if (goesBack != isFailure(trace[i - 1])) return fmt::format("step {} does not follow from the one before", i);
    if (step.message.empty() || !step.span.source || std::cmp_greater_equal(step.parent, i))
      return fmt::format("step {} is amiss", i);
    if (step.kind == Kind::Backtrack && step.bindings.size() + step.undone.size() < trace[i - 1].bindings.size())
      return fmt::format("step {} loses a binding without a word", i);
  }
  return {};
}

class TraceTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aBacktrackUndoesBindings() {
    const Traced traced(swappedGraph, swappedRule);
    const Trace& steps = traced.steps;
    QVERIFY(steps.back().holds);
    QCOMPARE(bindingsOf(steps.back().bindings), "y=y a=q b=p c=two");
    const auto back = std::ranges::find_if(steps, [](const TraceStep& step) { return step.undone.size() == 2; });
    QVERIFY(back != steps.end());
    QCOMPARE(bindingsOf(back->undone), "a=p b=q");
    QCOMPARE(bindingsOf(back->bindings), "y=y");
    QCOMPARE(back->message, "go back to the last choice, at `Add`, and unbind `a` and `b`");

    // The two orders are siblings, and all that followed from the first is abandoned.
    const size_t first = firstOf(steps, Kind::Order);
    QCOMPARE(back[1].kind, Kind::Order);
    QCOMPARE(back[1].parent, steps[first].parent);
    QCOMPARE(steps[first + 1].parent, static_cast<int>(first));
    QCOMPARE(steps[first + 1].abandonedAt, back - steps.begin());
    QCOMPARE(back[2].abandonedAt, -1);
    QCOMPARE(findNamed(steps.back().bindings, "c")->detail, "float scalar = 2");
  }

  void stepsOverAndOut() {
    const Traced traced("g (float[2] x) => (float[] y) { a = Neg(x)\n b = Abs(a)\n c = Relu(x)\n y = Sub(b, c) }",
                        "match { y = Sub(Abs(Neg(x)), Relu(x)) }");
    const Trace& steps = traced.steps;
    const size_t abs = firstOf(steps, Kind::Node, "Abs");
    const size_t neg = firstOf(steps, Kind::Node, "Neg");
    const size_t relu = firstOf(steps, Kind::Node, "Relu");
    QCOMPARE(stepForwards(steps, abs, Stride::Into), neg);
    QCOMPARE(stepForwards(steps, abs, Stride::Over), relu);
    QCOMPARE(stepForwards(steps, neg, Stride::Out), relu);
    QCOMPARE(stepBackwards(steps, relu, Stride::Over), abs);
    QCOMPARE(stepBackwards(steps, neg + 1, Stride::Out), neg);
    QCOMPARE(stepBackwards(steps, 0, Stride::Into), 0U);
    QCOMPARE(stepForwards(steps, 0, Stride::Out), steps.size() - 1);
    QVERIFY(!furthestFailure(steps));
  }

  void theFurthestFailureIsNotTheLast() {
    const Traced traced(swappedGraph,
                        std::string(swappedRule) + "require item(c) > 2 and rank(a) == 2 else \"too small\"");
    const TraceStep& failure = traced.steps[*furthestFailure(traced.steps)];
    VERIFY_HAS(failure.message, "too small");
    QVERIFY(&failure < &traced.steps.back() - 1);
    const auto shown = [](const Part& part) {
      return fmt::format("{}:{}={}", part.depth, part.span.text(), part.value);
    };
    QCOMPARE(join(mapped(*failure.parts, shown), "; "),
             "0:item(c) > 2 and rank(a) == 2=false; 1:item(c) > 2=false; 2:item(c)=2");
  }

  void showsTheReplacementAsItIsBuilt() {
    const Traced traced(swappedGraph,
                        std::string(swappedRule) + "let less = Sub(1, c)\nrewrite { y = Add(b, Mul(a, less)) }");
    std::vector<std::string> lines;
    for (const TraceStep& step : traced.steps) {
      if (step.kind != Kind::Build) continue;
      lines.push_back(step.built->back().line());
      QCOMPARE(step.built->size(), lines.size());
      QCOMPARE(step.built->back().computed, lines.size() == 1);
      QCOMPARE(findNamed(step.bindings, "y")->text, "y");
    }
    QCOMPARE(join(lines, "; "), "new1 = Sub(1, c); new2 = Mul(a, new1); new3 = Add(b, new2)");
    QCOMPARE(findNamed(traced.steps.back().bindings, "less")->detail, "float scalar = -1");
    QCOMPARE(findNamed(traced.steps.back().bindings, "y")->text, "new3");
  }

  void explainsAConditionOnANewValue() {
    const Traced traced(swappedGraph, std::string(swappedRule) + "let t = Transpose(a)\nrequire dim(t, 0) == 2");
    VERIFY_HAS(traced.steps[*furthestFailure(traced.steps)].message, "`dim(t, 0)` is 3");
  }

  void watchesAnyStep() {
    const Traced traced(swappedGraph, std::string(swappedRule) + "let n = rank(a) * 5");
    const size_t bound = firstOf(traced.steps, Kind::Bind, "a");
    const size_t last = traced.steps.size() - 1;
    QCOMPARE(traced.watched(bound, "a"), "p");
    QCOMPARE(traced.watched(last, "a"), "q");
    QCOMPARE(traced.watched(bound, "shape(b)"), "unproven: `b` is not bound yet");
    QCOMPARE(traced.watched(last, "[n + k for k in shape(Transpose(b))]"), "[13, 12]");
    VERIFY_HAS(traced.watched(last, "rnak(a)"), "did you mean `rank`");
    VERIFY_HAS(traced.watched(last, "a b"), "error: expected the end");
    VERIFY_HAS(traced.watched(last, ""), "error: ");
  }

  void leadsToTheChosenOfSeveralMatches() {
    Model model =
        modelOf("g (float[2] x) => (float[] a, float[] b, float[] c) { a = Neg(x)\n b = Abs(x)\n c = Abs(x) }");
    const RuleText text = RuleText::probe("match { a = Neg(x)\n b = Abs(x) }");
    const Scan found = scan(model, *text.rules()[0]);
    QCOMPARE(found.matches.size(), 2U);
    for (const Site& site : found.matches) {
      const Trace trace =
          traceMatch(model, *text.rules()[0], site.root, traceOptionsFor(model, *text.rules()[0], site));
      QCOMPARE(findNamed(trace.back().bindings, "b")->text, findNamed(site.bindings, "b")->text);
    }
  }

  void cutsALongTraceShortAndKeepsItsVerdict() {
    const Traced traced(
        "g (float[2] a, float[2] b, float[2] c, float[2] d, float[2] e, float[2] f, float[2] g) => (float[] y) { y = "
        "Sum(a, b, c, d, e, f, g) }",
        "match { y = Sum(p, q, r, s, t, u, v) }\nrequire false");
    QVERIFY(traced.steps.size() < 10'100 && !traced.steps.back().holds);
    VERIFY_HAS(traced.steps.back().message, "steps are left out");
  }

  /// With choices of every kind, conditions that are true, false and unproven, and rewrites that the engine refuses.
  void theVerdictIsThatOfABatchRun() {
    Random random(6);
    const auto pick = [&](const std::vector<std::string_view>& items) {
      return std::string(items[random.between(0, std::ssize(items) - 1)]);
    };
    const std::function<std::string(int)> pattern = [&](int depth) -> std::string {
      if (depth == 0) return pick({"a", "a", "b", "_", "1", "c: const", "a: float[_, 3]"});
      const auto inner = [&] { return pattern(static_cast<int>(random.between(0, depth - 1))); };
      const std::string first = inner();
      const std::string second = inner();
      return fmt::format(
          fmt::runtime(pick({"Add({0}, {1})", "(Add | Sub)({0}, {1})", "Relu?({0})", "shared Neg({0})",
                             "(Relu({0}) | ({1}))", "Concat(*ls, {0}, *rs, ...)", "Max({0}, *(ms: Relu(_)))"})),
          first, second);
    };
    std::string text;
    for (int i = 0; i < 150; ++i) {
      const std::string body = pattern(2);
      const std::string further = pick({"", "", "", "\nz = Neg(a) | Relu(a)"});
      const std::string condition =
          pick({"", "", "require users(a) == 1", "require dim(a, 0) == 2", "let t = Neg(a)\nrequire rank(t) > 0"});
      text += fmt::format("rule r{} {{ match {{ y = (Add | Sub)(a, {}){} }}\n{}\n{} }}\n", i, body, further, condition,
                          pick({"", "rewrite { y = Abs(a) }", "rewrite { y = a }", "rewrite { y = Shape(a) }",
                                "rewrite { y = Gelu(a) }"}));
    }
    const RuleText rules(text);
    std::array<int, 2> verdicts{};
    for (int round = 0; round < 30; ++round) {
      std::vector<std::string> values{"x", "w", "one"};
      std::string body;
      for (int i = 0; i < 14; ++i) {
        const auto input = [&] {
          return random.uniform() < 0.5 ? values.back() : values[random.between(0, std::ssize(values) - 1)];
        };
        const std::array inputs{input(), input()};
        const std::string call = pick({"Add({0}, {1})", "Add({0}, {1})", "Sub({0}, {1})", "Relu({0})", "Neg({0})",
                                       "Max({0}, {1})", "Concat<axis = 0>({0}, {1}, {0})"});
        body += values.emplace_back(fmt::format("n{}", i)) + " = " +
                fmt::format(fmt::runtime(call), inputs[0], inputs[1]) + "\n";
      }
      const Model model =
          modelOf("g (float[n, 3] x, float[n, 3] w) => (float[] n13) <float[1, 1] one = {1}> {" + body + "}");
      for (const Rule* rule : rules.rules()) {
        for (const NodeId root : possibleRoots(model, *rule)) {
          const std::string fault = faultIn(model, *rule, root);
          QVERIFY2(fault.empty(),
                   fmt::format("{} at {}: {}\n{}", fault, labelOf(model, root), rule->span.text(), body).c_str());
          ++verdicts[Matcher(model, *rule).match(root) ? 1 : 0];
        }
      }
    }
    QVERIFY2(verdicts[0] > 5000 && verdicts[1] > 300, fmt::format("{} and {}", verdicts[0], verdicts[1]).c_str());
  }

  void theVerdictIsThatOfABatchRunOnAllExamples() {
    const Library library;
    size_t tried = 0;
    for (const Rule* rule : library.builtInRules()) {
      for (const Example& example : rule->examples) {
        std::optional<Model> model;
        if (errorOf([&] { model = buildExample(example, 21, true); }) != "no error") continue;
        for (const NodeId root : model->nodes()) {
          const std::string fault = faultIn(*model, *rule, root);
          QVERIFY2(fault.empty(), fmt::format("{}, line {}: {}", rule->name, example.span.line(), fault).c_str());
          ++tried;
        }
      }
    }
    QVERIFY(tried > 300);
  }
};

GRAFT_TEST(TraceTest);

}  // namespace
}  // namespace graft::test

#include "trace_test.moc"
