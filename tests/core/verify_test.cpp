#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/verify/check_model.h"
#include "core/verify/inputs.h"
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
    const Verification verdict = afterRule("g (float[8] x) => (float[] y) { a = local.Mystery(x)  y = Neg(a) }",
                                           "match { y = Neg(x) }\nrewrite { y = Abs(x) }");
    QCOMPARE(resultOf(verdict), "not_checked");
    VERIFY_HAS(verdict.reason, "Mystery");
    QCOMPARE(resultOf(afterRule("g (float[8] x) => (float[] y) { y = Neg(x) }",
                                "match { y = Neg(x) }\nrewrite { y = local.Mystery(x) }")),
             "different");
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
