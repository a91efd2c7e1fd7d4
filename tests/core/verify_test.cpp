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
    QCOMPARE(resultOf(afterRule(graph, rule, false)), "same");
    QCOMPARE(resultOf(afterRule(graph, rule, true)), "different");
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

  /// For each trap, the rule that someone would write without thinking of it.
  void naiveRulesAreCaughtOrRefused_data() {
    QTest::addColumn<std::string>("match");
    QTest::addColumn<std::string>("rewrite");
    QTest::addColumn<std::string>("outcome");
    const auto row = [](const char* trap, const std::string& match, const std::string& rewrite,
                        const std::string& outcome = "different") {
      QTest::newRow(trap) << match << rewrite << outcome;
    };
    const std::string factor = "f = Div(g, Sqrt(Add(v, 1e-5)))\n";
    const std::string swish = "y = Div(Mul(x, Clip(Add(x, 3), 0, 6)), 6)";
    const auto normalised = [](const std::string& call) { return "y = BatchNormalization(" + call + ", g, b, m, v)"; };
    const std::string foldIntoConv =
        factor + "y = Conv(x, Mul(w, Reshape(f, [-1, 1, 1, 1])), Add(Mul(Sub(c, m), f), b))";
    row("add_through_split_other_axis", "*ys = Split(Add(x, c: const), s, axis = a)",
        "*ys = [Add(p, q) for p, q in zip(Split(x, s, axis = a), Split(c, s))]", "shape");
    row("add_zero_broadcasts", "y = Add(x, [0, 0, 0, 0])", "y = x", "shape");
    row("affine_before_padded_conv", "y = Conv(Add(x, t: const), w, b, **attrs)",
        "y = Conv(x, w, Add(b, ReduceSum(Mul(w, t), [1, 2, 3], keepdims = 0)), **attrs)");
    row("cast_through_int", "y = Cast(Cast(x, to = _), to = t)", "y = Cast(x, to = t)");
    row("clips_with_disjoint_ranges", "y = Clip(Clip(x, a, b), c, d)", "y = Clip(x, Max(a, c), Min(b, d))");
    row("conv_output_is_graph_output", normalised("Conv(x, w, c)"), foldIntoConv, "other_use");
    row("conv_scale_on_width_axis", "y = Mul(Conv(x, w, b), s: const)",
        "y = Conv(x, Mul(w, Reshape(s, [-1, 1, 1, 1])), Mul(b, s))");
    row("cse_of_random_ops", "a = RandomUniformLike(x)\nb = RandomUniformLike(x)", "b = a");
    row("double_qdq_different_scales", "y = QuantizeLinear(DequantizeLinear(QuantizeLinear(x, _, _), _, _), s, z)",
        "y = QuantizeLinear(x, s, z)");
    row("dropout_training_mode", "y = Dropout(x, ...)", "y = x");
    row("equal_perms_do_not_cancel", "y = Transpose(Transpose(x, perm = p), perm = p)", "y = x");
    row("function_constant_from_attribute", "y = Mul(x, 1)", "y = x", "not_constant");
    row("gemm_beta_batchnorm", normalised("Gemm(x, w, c, **attrs)"),
        factor + "y = Gemm(x, Mul(w, Reshape(f, [-1, 1])), Add(Mul(Sub(c, m), f), b), **attrs)");
    row("grouped_convtranspose_batchnorm", normalised("ConvTranspose(x, w, **attrs)"),
        factor + "y = ConvTranspose(x, Mul(w, Reshape(f, [-1, 1, 1, 1])), Sub(b, Mul(m, f)), **attrs)");
    row("hardswish_opset13", swish, "y = HardSwish(x)", "opset");
    row("integer_hardswish", swish, "y = HardSwish(x)", "type");
    row("layernorm_on_middle_axis",
        "d = Sub(x, ReduceMean(x, ...))\ny = Add(Mul(Div(d, Sqrt(Add(ReduceMean(Pow(d, 2), ...), e))), g), b)",
        "y = LayerNormalization(x, g, b)");
    row("matmul_add_wider_bias", "y = Add(MatMul(a, b), c)", "y = Gemm(a, b, c)", "shape");
    row("negative_pad_before_conv", "y = Conv(Pad(x, p), w, pads = q)",
        "y = Conv(x, w, pads = [a + b for a, b in zip(q, p[2:4] + p[6:])])");
    row("odd_slices_are_not_even_split", "a = Slice(x, [0], h, axes)\nb = Slice(x, h, _, axes)",
        "a, b = Split(x, axis = axes[0])", "shape");
    row("overridable_scale_of_one", "y = Mul(x, 1)", "y = x", "not_constant");
    row("reflect_pad_before_conv", "y = Conv(Pad(x, p, ...), w)", "y = Conv(x, w, pads = p[2:4] + p[6:])");
    row("relu_clip_attribute_bounds", "y = Clip(Relu(x), ...)", "y = Clip(x, 0)");
    row("reshape_zero_copies_dim", "y = Reshape(Reshape(x, _), s)", "y = Reshape(x, s)", "shape");
    row("tiny_epsilon_is_not_zero", "y = Add(x, const)", "y = x");
    row("two_convs_share_weights",
        "p = BatchNormalization(Conv(x, w, c), g, b, m, v)\nq = BatchNormalization(Conv(z, w, c), ...)",
        factor +
            "w = Mul(w, Reshape(f, [-1, 1, 1, 1]))\nc = Add(Mul(Sub(c, m), f), b)\np = Conv(x, w, c)\nq = Conv(z, w, "
            "c)");
    row("values_captured_by_if", "y = Transpose(Transpose(x, ...), ...)", "y = x", "other_use");
    row("zero_pad_before_maxpool", "y = MaxPool(Pad(x, p), **attrs)", "y = MaxPool(x, pads = p[2:4] + p[6:], **attrs)");
  }
  void naiveRulesAreCaughtOrRefused() {
    NEEDS_REAL_MODELS();
    QFETCH(const std::string, match);
    QFETCH(const std::string, rewrite);
    QFETCH(const std::string, outcome);
    Workspace workspace(loadModel(sharedFile(fmt::format("cases/trap_{}.onnxtxt", QTest::currentDataTag()))));
    const RuleText naive = RuleText::probe("match {\n" + match + "\n}\nrewrite {\n" + rewrite + "\n}");
    const Findings found = naive.findIn(workspace.borrowModel());
    if (!workspace.applyRules(naive.rules())) {
      QVERIFY(!found.nearMisses.empty());
      QCOMPARE(std::string(nameOf(found.nearMisses[0].differences[0].kind)), outcome);
      return;
    }
    const Verification verdict = verified(workspace, false);
    QCOMPARE(resultOf(verdict), outcome);
    QCOMPARE(verdict.rule, "probe");
  }
};

GRAFT_TEST(VerifyTest);

}  // namespace
}  // namespace graft::test

#include "verify_test.moc"
