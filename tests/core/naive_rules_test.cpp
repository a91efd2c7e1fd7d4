// On the traps in `shared`, the checks catch what the matcher does not refuse.
#include "core/io/model_file.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class NaiveRulesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void initTestCase() {
    if (!stampOf(sharedFile("cases/trap_add_zero_broadcasts.onnxtxt"))) GRAFT_SKIP("the traps are not here");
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
    QCOMPARE(std::string(nameOf(verdict.result)), outcome);
    QCOMPARE(verdict.rule, "probe");
  }
};

GRAFT_TEST(NaiveRulesTest);

}  // namespace
}  // namespace graft::test

#include "naive_rules_test.moc"
