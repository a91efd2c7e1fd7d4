#include <set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/eval/runnable.h"
#include "core/io/model_file.h"
#include "core/verify/check_model.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/mismatch_table.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

Verification afterRule(const std::string& graph, const std::string& rule, bool alsoEach = false) {
  Workspace workspace(modelOf(graph));
  workspace.applyRules(RuleText::probe(rule).rules());
  return verified(workspace, alsoEach);
}

std::string resultOf(const Verification& verdict) { return std::string(nameOf(verdict.result)); }

class VerifyTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theFirstGuiltyRewriteIsFoundAndReached() {
    Workspace workspace(
        modelOf("g (float[8] x) => (float[] y) { a = Neg(x)  b = Neg(a)  c = Sin(b)  d = Relu(c)  y = Abs(d) }"));
    const RuleText text(
        "rule fine {\n match { y = Neg(Neg(x)) }\n rewrite { y = x }\n}\nrule wrong {\n match { y = Sin(x) }\n rewrite "
        "{ y = Cos(x) }\n}\n"
        "rule later {\n match { y = Abs(r: Relu(x)) }\n rewrite { y = r }\n}");
    workspace.applyRules(text.rules());
    const Verification verdict = verified(workspace, false);
    QCOMPARE(resultOf(verdict) + " " + verdict.rule + " " + verdict.node, "different wrong c");
    workspace.goToEdit(verdict.edit.value_or(0));
    QCOMPARE(operatorsOf(workspace.model()), "Sin Relu Abs");
    workspace.goTo(2);
    QCOMPARE(operatorsOf(workspace.model()), "Cos Relu");
  }

  void constantOutputsDecideNothing() {
    const std::string flat = "g (float[8] x) => (float[] y) { a = Sin(x)  y = Sub(a, a) }";
    QCOMPARE(resultOf(afterRule(flat, "match { y = Sin(x) }\nrewrite { y = Cos(x) }")), "different");
    QCOMPARE(resultOf(afterRule(flat, "match { y = Sin(x) }\nrewrite { y = Cos(Sub(x, 1.5707963)) }")), "same");
    LocalRuntime runtime;
    const Model zeros = modelOf("g (float[8] x) => (float[] y) { y = Sub(x, x) }");
    QCOMPARE(resultOf(checkModels(zeros, zeros, {runtime})), "inconclusive");
    const Model notNumbers = modelOf("g (float[8] x) => (float[] y) <float c = {-100}> { a = Add(x, c)  y = Sqrt(a) }");
    QCOMPARE(resultOf(checkModels(
                 notNumbers, modelOf("g (float[8] x) => (float[] y) <float c = {-200}> { b = Add(x, c)  y = Sqrt(b) }"),
                 {runtime})),
             "inconclusive");
  }

  void whatCannotRunSaysWhy() {
    const Verification verdict = afterRule("g (float[8] x) => (float[] y) { a = Reshape(x, x)  y = Neg(a) }",
                                           "match { y = Neg(x) }\nrewrite { y = Mul(x, -1) }");
    QCOMPARE(resultOf(verdict), "not_checked");
    VERIFY_HAS(verdict.reason, "Reshape");
  }

  void anOpsetBeyondTheRuntimeIsNoDifference() {
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { y = Neg(x) }"));
    workspace.convertOpset(runtimeOpset + 1);
    QCOMPARE(resultOf(verified(workspace)), "not_checked");
  }

  void earlierStepsGetTheirOwnVerdicts() {
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { y = Neg(x) }"));
    workspace.convertOpset(19);
    workspace.applyRules(RuleText::probe("match { y = Neg(x) }\nrewrite { y = Abs(x) }").rules());
    LocalRuntime runtime;
    workspace.verifyUnchecked({runtime});
    const auto verdictOf = [](const Step& step) { return resultOf(step.verification.value_or(Verification())); };
    QCOMPARE(join(mapped(workspace.steps(), verdictOf)), "same, different");
    QCOMPARE(operatorsOf(workspace.model()), "Abs");
  }

  void aPlausibleWrongRuleIsRefused_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("rule");
    QTest::addColumn<std::string>("result");
    const auto row = [](const char* name, const std::string& graph, const std::string& match,
                        const std::string& rewrite, const std::string& result = "different") {
      QTest::newRow(name) << "g " + graph << "match { " + match + " }\nrewrite { " + rewrite + " }" << result;
    };
    const std::string floats = "(float[n, 6] x) => (float[] y) ";
    row("tiny values", floats + "<float e = {1e-7}> { a = Abs(x)  b = Add(a, e)  y = Div(x, b) }",
        "y = Div(x, Add(Abs(x), _))", "y = Sign(x)");
    row("a tiny scale", floats + "<float k = {1e-9}> { a = Mul(x, k)  y = Relu(a) }", "y = Relu(Mul(x, k))",
        "y = Abs(Mul(x, k))");
    row("beside a mask",
        floats + "<float[6] m = {0, 0, -1e9, -1e9, -1e9, -1e9}, float k = {1.01}> { a = Mul(x, k)  y = Add(a, m) }",
        "y = Add(Mul(x, _: const), m)", "y = Add(x, m)");
    row("ties", "(float[n, 6] x) => (int64[] y) { y = ArgMin <axis = 1, select_last_index = 1> (x) }",
        "y = ArgMin(x, axis = 1, select_last_index = 1)", "y = ArgMin(x, axis = 1)");
    row("the end of a type", "(int32[n] x) => (int32[] y) { a = Cast <to = 5> (x)  y = Cast <to = 6> (a) }",
        "y = Cast(Cast(x, to = _), to = _)", "y = x");
    row("a negative input", floats + "{ a = Exp(x)  b = Log(a)  y = Relu(b) }", "y = Relu(x)", "y = x");
    row("what a Sigmoid gives", floats + "<float k = {6}> { a = Sigmoid(x)  y = Min(a, k) }", "y = Min(x, 6)", "y = x",
        "same");
    row("an overflow of the result", floats + "{ y = Tanh(x) }", "y = Tanh(x)", "y = Div(Sinh(x), Cosh(x))");
    row("what a norm gives", floats + "{ a = MeanVarianceNormalization <axes = [1]> (x)  y = Tanh(a) }", "y = Tanh(x)",
        "y = Div(Sinh(x), Cosh(x))", "same");
    row("an overflow behind an activation", floats + "{ a = LeakyRelu(x)  y = Tanh(a) }", "y = Tanh(x)",
        "y = Div(Sinh(x), Cosh(x))");
    row("an overflow behind scores", floats + "{ t = Transpose(x)  a = MatMul(x, t)  y = Tanh(a) }", "y = Tanh(x)",
        "y = Div(Sinh(x), Cosh(x))");
    row("an overflow behind large weights",
        floats + "<float[6] w = {4, -5, 3, 6, -4, 5}> { a = MatMul(x, w)  y = Tanh(a) }", "y = Tanh(x)",
        "y = Div(Sinh(x), Cosh(x))");
    row("what an Elu gives", floats + "<float k = {-2}> { a = Elu(x)  y = Max(a, k) }", "y = Max(x, -2)", "y = x",
        "same");
    const std::string halves = "(float16[n, 6] x) => (float16[] y) ";
    row("half a percent in float16", halves + "{ y = Neg(x) }", "y = Neg(x)", "y = Mul(x, -1.005)");
    row("a rounded constant in float16", halves + "{ y = Neg(x) }", "y = Neg(x)", "y = Mul(Mul(x, 0.1), -10)", "same");
    row("the smallest numbers of float16", halves + "{ a = Cast <to = 1> (x)  b = Softmax(a)  y = Cast <to = 10> (b) }",
        "y = Cast(Softmax(Cast(x, to = _)), to = _)", "y = Softmax(x)", "same");
    row("an overflow inside float16", halves + "{ y = Abs(x) }", "y = Abs(x)", "y = Sqrt(Mul(x, x))");
    row("bfloat16, which has no kernels", "(bfloat16[n, 6] x) => (bfloat16[] y) { y = Tanh(x) }", "y = Tanh(x)",
        "y = Erf(x)");
    const std::string norm =
        "<float k = {3000}, float e = {1e-5}, float[6] g = {1, 1, 1, 1, 1, 1}, int64[1] last = {-1}> { a = Add(x, k)  "
        "m = "
        "ReduceMean(a, last)  d = Sub(a, m)  s = Mul(d, d)  v = ReduceMean(s, last)  w = Add(v, e)  r = Sqrt(w)  q = "
        "Div(d, "
        "r)  y = Mul(q, g) }";
    const std::string pattern =
        "d = Sub(x, ReduceMean(x, axes = [-1]))\ny = Mul(Div(d, Sqrt(Add(ReduceMean(Mul(d, d), axes = [-1]), _))), g)";
    row("a fused kernel beside a large mean in a real run", floats + norm, pattern, "y = LayerNormalization(x, g)");
    std::string centred = norm;
    row("a fused kernel on hard values", floats + centred.replace(centred.find("3000"), 4, "1"), pattern,
        "y = LayerNormalization(x, g)", "same");
    row("a result that ignores the data", floats + "{ a = Tanh(x)  b = Sub(a, a)  y = Add(x, b) }", "y = Sub(x, x)",
        "y = Expand(0.0, Shape(x))", "same");
    row("a large site", "(float[1, 8, 512, 512] x) => (float[] y) <float k = {50}> { y = Min(x, k) }", "y = Min(x, 50)",
        "y = x");
    row("a site whose rank only a run shows",
        "(float[4] x, bool p) => (float[] y) <float k = {90}> { a = If(p) <then_branch = t () => (float[] b) { b = "
        "Neg(x) }, "
        "else_branch = e () => (float[] c) { c = Flatten(x) }>  y = Min(a, k) }",
        "y = Min(x, 90)", "y = x");
    row("a variance that cancels",
        "(float[64] x) => (float[] y) { m = ReduceMean(x)  d = Sub(x, m)  s = Mul(d, d)  y = ReduceMean(s) }",
        "d = Sub(x, m: ReduceMean(x))\ny = ReduceMean(Mul(d, d))", "y = Sub(ReduceMean(Mul(x, x)), Mul(m, m))");
    row("an index of what is no number", "(float[n, 6] x) => (int64[] y) { s = Softmax(x)  y = ArgMax <axis = 1> (s) }",
        "y = ArgMax(Softmax(x), axis = 1)", "y = ArgMax(x, axis = 1)", "same");
    row("a guard against overflow",
        floats +
            "<float k = {20}, float o = {1}> { c = Greater(x, k)  e = Exp(x)  a = Add(e, o)  l = Log(a)  y = Where(c, "
            "x, l) }",
        "y = Where(Greater(x, 20), x, l: Log(Add(Exp(x), 1)))", "y = l");
    row("a tiny scale behind a Sigmoid", floats + "<float k = {1e-8}> { a = Sigmoid(x)  y = Mul(a, k) }",
        "y = Mul(Sigmoid(x), k)", "y = Mul(Tanh(x), k)");
    row("a Sigmoid's own error",
        floats + "<float o = {1}> { a = Neg(x)  b = Exp(a)  c = Add(b, o)  y = Reciprocal(c) }",
        "y = Reciprocal(Add(Exp(Neg(x)), 1))", "y = Sigmoid(x)", "same");
    row("whole numbers past a double", "(int64[n] x) => (int64[] y) { a = Cast <to = 11> (x)  y = Cast <to = 7> (a) }",
        "y = Cast(Cast(x, to = _), to = _)", "y = x");
    row("a narrow type around a Reshape",
        "(int32[n, 2] x) => (int32[] y) <int64[1] s = {-1}> { a = Cast <to = 3> (x)  b = Reshape(a, s)  y = Cast <to = "
        "6> (b) }",
        "y = Cast(Reshape(Cast(x, to = _), s), to = _)", "y = Reshape(x, s)");
    row("a negative index of a symbolic axis",
        "(float[n] x, int64[9] i) => (float[] y) { a = Identity(i)  y = Gather(x, a) }", "y = Gather(x, Identity(i))",
        "y = Gather(x, Abs(i))");
    row("what a Split passes on",
        floats + "{ s = Sigmoid(x)  a, b = Split <axis = 1, num_outputs = 2> (s)  r = Relu(b)  y = Add(a, r) }",
        "y = Relu(x)", "y = x", "same");
    row("an open Clip", floats + "<float z = {0}> { y = Clip(x, z) }", "y = Clip(x, 0, none)", "y = Relu(x)", "same");
    row("three flags", "(bool p, bool q, bool r) => (bool y) { n = Not(r)  a = And(p, n)  y = Or(a, q) }",
        "y = Or(And(p, Not(r)), q)", "y = q");
    row("an overflow of the original", floats + "<float k = {1}> { a = Exp(x)  b = Add(a, k)  y = Log(b) }",
        "y = Log(Add(Exp(x), 1))", "y = Softplus(x)", "same");
    row("a cancellation", floats + "<float k = {1000}> { a = Add(x, k)  y = Sub(a, k) }", "y = Sub(Add(x, k), k)",
        "y = x", "same");
    row("a step after rounding",
        "(float[n, 600] x) => (int32[] y) <float k = {255}> { r = Round(x)  a = Div(r, k)  b = Mul(a, k)  y = Cast <to "
        "= 6> (b) }",
        "y = Mul(Div(x, k), k)", "y = x", "same");
  }
  void aPlausibleWrongRuleIsRefused() {
    QFETCH(const std::string, graph);
    QFETCH(const std::string, rule);
    QFETCH(const std::string, result);
    const Verification verdict = afterRule(graph, rule);
    QVERIFY2(resultOf(verdict) == result, verdict.summary().c_str());
    QCOMPARE(verdict.inputs.empty(), result == "same");
  }

  void roundingIsExcusedAtEveryOpset() {
    for (const int opset : {7, 21, 22, runtimeOpset}) {
      Workspace workspace(
          modelOf("g (float[8] x) => (float[] y) <float k = {1000}> { a = Add(x, k)  y = Sub(a, k) }", opset));
      workspace.applyRules(RuleText::probe("match { y = Sub(Add(x, k), k) }\nrewrite { y = x }").rules());
      QCOMPARE(resultOf(verified(workspace)), "same");
    }
  }

  void sameNeverRestsOnASiteThatGaveNoNumber() {
    const Verification verdict = afterRule(
        "g (float[8] x) => (float[] y, float[] z) <float k = {2}> { a = Tanh(x)  b = Sub(a, k)  y = Sqrt(b)  z = "
        "Neg(x) }",
        "match { y = Sqrt(x) }\nrewrite { y = Log(x) }");
    QCOMPARE(resultOf(verdict), "inconclusive");
    QCOMPARE(verdict.rewritesUnchecked, 1U);
  }

  void aSiteIsTriedAroundItsConstants() {
    const std::string graph =
        "g (float[8] x) => (float[] y) <float low = {-1}, float high = {90}> { y = Clip(x, low, high) }";
    const std::string rule = "match { y = Clip(x, low, high) }\nrewrite { y = Max(x, low) }";
    QCOMPARE(resultOf(afterRule(graph, rule)), "different");
  }

  void bothBranchesAreRun() {
    const std::string graph = R"(g (float[8] x, int64 mode) => (float[] y) <int64 k = {77}> { c = Equal(mode, k)
      y = If(c) <then_branch = t () => (float[] p) { p = Sin(x) }, else_branch = e () => (float[] q) { q = Tan(x) }> })";
    QCOMPARE(resultOf(afterRule(graph, "match { y = Sin(x) }\nrewrite { y = Cos(x) }")), "different");
    QCOMPARE(resultOf(afterRule(graph, "match { y = Tan(x) }\nrewrite { y = Cos(x) }")), "different");
  }

  void aBranchThatNeverRanIsNamedAndProvesNothing() {
    const auto modelWith = [](const char* op) {
      return modelOf(fmt::format(R"(g (float[8] x, bool p) => (float[] y) <float k = {{500}}> {{
        y = If(p) <else_branch = e () => (float[] a) {{ a = Neg(x) }}, then_branch = t () => (float[] b) {{
          top = ReduceMax <keepdims = 0> (x)  c = Greater(top, k)
          b = If(c) <then_branch = u () => (float[] r) {{ r = {}(x) }}, else_branch = v () => (float[] s) {{ s = Abs(x) }}> }}> }})",
                                 op));
    };
    LocalRuntime runtime;
    const Verification shared = checkModels(modelWith("Sin"), modelWith("Sin"), {runtime});
    QCOMPARE(resultOf(shared), "same");
    QCOMPARE(shared.branchesNotRun.size(), 1U);
    VERIFY_HAS(shared.summary(), "1 branch never ran");
    const Verification hidden = checkModels(modelWith("Sin"), modelWith("Cos"), {runtime});
    QCOMPARE(resultOf(hidden), "inconclusive");
    VERIFY_HAS(hidden.reason, "b/then_branch");
  }

  void whatAnUntakenBodyReadsCountsToo() {
    LocalRuntime runtime;
    const auto verdictOn = [&](const char* graph) {
      const auto modelWith = [&](const char* op) { return modelOf(fmt::format(fmt::runtime(graph), op)); };
      return resultOf(checkModels(modelWith("Sin"), modelWith("Sin"), {runtime})) + " " +
             resultOf(checkModels(modelWith("Sin"), modelWith("Cos"), {runtime}));
    };
    QCOMPARE(
        verdictOn(
            R"(g (float[8] x) => (float[] y) <float k = {{500}}> {{ m = {}(x)  top = ReduceMax <keepdims = 0> (x)  c = Greater(top, k)
      y = If(c) <then_branch = t () => (float[] r) {{ r = Neg(m) }}, else_branch = e () => (float[] s) {{ s = Abs(x) }}> }})"),
        "same inconclusive");
    QCOMPARE(
        verdictOn(
            R"(g (float[8] x) => (float[] y) <float k = {{500}}, int64 n = {{3}}> {{ top = ReduceMax <keepdims = 0> (x)  c = Greater(top, k)
      y = Loop(n, c, x) <body = b (int64 i, bool d, float[8] v) => (bool e, float[8] w) {{ e = Identity(d)  w = {}(v) }}> }})"),
        "same inconclusive");
  }

  void anUntakenBranchIsHeldAgainstThatOfItsOwnIf() {
    const auto modelWith = [](const char* first, const char* second) {
      return modelOf(fmt::format(R"(g (float[8] x) => (float[] y, float[] z) <float k = {{500}}> {{
        top = ReduceMax <keepdims = 0> (x)  c = Greater(top, k)
        y = If(c) <then_branch = t () => (float[] p) {{ p = {}(x) }}, else_branch = e () => (float[] q) {{ q = Sin(x) }}>
        z = If(c) <then_branch = u () => (float[] r) {{ r = {}(x) }}, else_branch = v () => (float[] s) {{ s = Sin(x) }}> }})",
                                 first, second));
    };
    LocalRuntime runtime;
    QCOMPARE(resultOf(checkModels(modelWith("Neg", "Abs"), modelWith("Abs", "Neg"), {runtime})), "inconclusive");
  }

  void largeNumbersHideNothing() {
    // Scores beside boxes in each row, and scores among masks.
    for (const auto& [period, large] : {std::pair(5, 600.0), {50, -1e9}, {50, -1e4}}) {
      std::vector<double> before(20'000, large);
      for (size_t i = period - 1; i < before.size(); i += period) before[i] = 0.1 + static_cast<double>(i % 7) / 10;
      std::vector<double> after = before;
      after.back() *= 1.05;
      const CheckSettings settings;
      Comparison comparison(settings, {.isStrict = large > 0});
      comparison.add("y", Tensor::ofNumbers(DataType::Float, {20'000}, before),
                     Tensor::ofNumbers(DataType::Float, {20'000}, after));
      QVERIFY(!comparison.agrees());
    }
  }

  void aCountThatNoiseMovesExcusesNoValue() {
    const auto runOf = [](const std::vector<double>& numbers) {
      return RunResult{{{"y", Tensor::ofNumbers(DataType::Float, {std::ssize(numbers)}, numbers)}}};
    };
    const RunResult wanted = runOf({1, 2, 3, 4, 5, 6});
    Scatter scatter;
    scatter.add(wanted, runOf({1, 2, 3, 4, 5}));
    const auto agrees = [&](const std::vector<double>& found) {
      const CheckSettings settings;
      Comparison comparison(settings, {});
      comparison.add("y", wanted, runOf(found), [&]() -> const Scatter& { return scatter; });
      return comparison.agrees();
    };
    QVERIFY(agrees({1, 2, 3, 4, 6}));
    QVERIFY(!agrees({1}));
    QVERIFY(!agrees({1, 2, 3, 4, 5, -6}));
  }

  void whatNoSiteCanShowIsUnchecked() {
    const Verification random =
        afterRule("g (float[8] x) => (float[] y, float[] z) { r = RandomNormalLike(x)  y = Add(x, r)  z = Neg(x) }",
                  "match { y = Add(x, RandomNormalLike(x)) }\nrewrite { y = Add(x, RandomUniformLike(x)) }");
    QCOMPARE(resultOf(random), "inconclusive");
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { y = Neg(x) }"));
    workspace.applyRules(RuleText("lossy rule r {\n match { y = Neg(x) }\n rewrite { y = Mul(x, -1) }\n}").rules());
    QCOMPARE(verified(workspace).rewritesUnchecked, 1U);
  }

  void aSiteGetsTheElementsThatInferenceKnows() {
    Workspace workspace(modelOf(R"(g (float[n, 8] x, float[1] v) => (float[] y) <int64[1] one = {1}, float two = {2}> {
      s = Shape(x)  f = Cast <to = 1> (s)  w = Gather(f, one)  d = Mul(w, two)  t = Cast <to = 7> (d)  y = Expand(v, t) })"));
    QVERIFY(workspace.applyRules(builtIn({"fold_shapes"})));
    QCOMPARE(resultOf(verified(workspace)), "same");
  }

  void flagsAndPositionsVary() {
    const Model model = modelOf("g (bool a, bool b, bool c, int64[1, 4] position_ids) => (bool y) { y = And(a, b) }");
    std::set<std::string> flags;
    std::set<double> starts;
    for (const NamedTensors& feed : modelFeeds(model, {}, 0)) {
      flags.insert(feed[0].tensor->text() + feed[1].tensor->text() + feed[2].tensor->text());
      starts.insert(feed[3].tensor->number(0));
    }
    QCOMPARE(flags.size(), 8U);
    QCOMPARE(starts, (std::set<double>{0, 3}));
  }

  void weightsOfBodiesAndOverridableOnesAreFed() {
    const std::string ones = join(std::vector<std::string>(2000, "1"));
    const std::string graph =
        fmt::format(R"(g (float[2000] x, bool p, float[2000] w) => (float[] y) <float[2000] w = {{{0}}}> {{
      k = Constant <value = float[2000] {{{0}}}> ()  a = Add(x, k)  b = Mul(a, w)
      y = If(p) <then_branch = t () => (float[] r) <float[2000] v = {{{0}}}> {{ r = Add(b, v) }},
                 else_branch = e () => (float[] s) <float[2000] v = {{{0}}}> {{ s = Sub(b, v) }}> }})",
                    ones);
    QCOMPARE(runnableOf(modelOf(graph)).weights.size(), 4U);
    QCOMPARE(resultOf(afterRule(graph, "match { y = Sub(a, b) }\nrewrite { y = Add(a, Neg(b)) }")), "same");
    // Only the run that overrides `w` can tell.
    QCOMPARE(resultOf(afterRule(graph, "match { y = Mul(Add(x, k), w) }\nrewrite { y = Add(x, k) }")), "different");
  }

  void aDifferenceComesWithBothResultsAtItsSite() {
    const Verification verdict = afterRule("g (float[2, 3] x) => (float[] y) { a = Relu(x)  y = ReduceSum(a) }",
                                           "match { y = Relu(x) }\nrewrite { y = Abs(x) }");
    const MismatchTable table = tableOf(verdict.mismatch.value());
    QCOMPARE(join(table.columns), "At, x, Before, After");
    QCOMPARE(table.rows.size(), 6U);
    const MismatchTable::Row& worst = table.rows.at(table.worstRow);
    QVERIFY(worst.differs);
    QCOMPARE(worst.cells[1] + " " + worst.cells[2], "-" + worst.cells[3] + " 0");
  }

  void aCheckTellsWhatItIsDoing() {
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { y = Neg(x) }"));
    workspace.applyRules(RuleText::probe("match { y = Neg(x) }\nrewrite { y = Mul(x, -1) }").rules());
    LocalRuntime runtime;
    std::string told;
    workspace.verify({.runtime = runtime, .progress = [&](const std::string& activity) { told += activity + "\n"; }});
    for (const char* part : {"the original, input 4 of 4", "the result, input 1 of 4", "at rewrite 1 of 1"})
      VERIFY_HAS(told, part);
  }

  void generatedInputsAreSensible() {
    const Model model = modelOf(
        "g (int64[batch, n] ids, int64[batch, n] mask) => (float[] y) <float[3] table = {1, 2, 3}> { y = Gather(table, "
        "ids) }");
    const std::vector<NamedTensors> feeds = modelFeeds(model, {.dims = {{"n", 6}}}, 0);
    QCOMPARE(feeds.at(1).at(1).tensor->integers(), (Sizes{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0}));
    for (const NamedTensors& feed : feeds)
      QVERIFY(std::ranges::all_of(feed[0].tensor->integers(), [](int64_t id) { return id >= 0 && id < 3; }));
    VERIFY_HAS(errorOf([&] { checkSettings(model, {.shapes = {{"ids", {2}}}}); }), "does not fit");
  }

  void aVeryLongNameIsNoSum() {
    Model model = modelOf("g (float[n] x) => (float[] y) { y = Neg(x) }");
    model.mutate(model[Model::mainGraph].inputs[0].value).facts.type.shape =
        Shape{Dim::named(std::string(100'000, '+'))};
    QCOMPARE(modelFeeds(model, {}, 0).at(0).at(0).tensor->count(), 5);
  }

  void tolerancesCanBeSetAndLossyRulesDrift() {
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { y = Neg(x) }"));
    workspace.applyRules(RuleText::probe("match { y = Neg(x) }\nrewrite { y = Mul(x, -1.01) }").rules());
    LocalRuntime runtime;
    QCOMPARE(resultOf(workspace.verify({runtime})), "different");
    QCOMPARE(resultOf(workspace.verify({runtime, {.relative = 0.02}})), "same");
    workspace.goTo(0);
    workspace.applyRules(RuleText("lossy rule r {\n match { y = Neg(x) }\n rewrite { y = Mul(x, -1.01) }\n}").rules());
    QCOMPARE(resultOf(workspace.verify({runtime})), "drift");
  }

  void aDriftOfInnerValuesNamesOne() {
    Workspace workspace(modelOf("g (float[8] x) => (float[] y) { a = Neg(x)  y = Sign(a) }"));
    workspace.applyRules(RuleText("lossy rule r {\n match { y = Neg(x) }\n rewrite { y = Mul(x, -1.01) }\n}").rules());
    VERIFY_HAS(verified(workspace, false).summary(), "lossy rules changed a value: the inner value a");
  }

  void anInputLeftUnusedIsReported() {
    Workspace workspace(modelOf("g (float[8] x, float[8] z) => (float[] y) { y = Add(x, z) }"));
    workspace.applyRules(RuleText::probe("match { y = Add(a, b) }\nrewrite { y = Abs(a) }").rules());
    QCOMPARE(join(workspace.warnings()), "the input `z` is no longer used");
  }
};

GRAFT_TEST(VerifyTest);

}  // namespace
}  // namespace graft::test

#include "verify_test.moc"
