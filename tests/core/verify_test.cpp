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
