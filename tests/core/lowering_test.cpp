// Conversion downwards, where it needs more than another spelling.
#include "core/base/algorithm.h"
#include "core/eval/runtime.h"
#include "core/history/actions/convert.h"
#include "core/history/recipe.h"
#include "core/history/replay.h"
#include "core/history/rule_cache.h"
#include "core/io/model_file.h"
#include "core/ops/problems.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto same = Verification::Result::Same;

void convertWith(Workspace& workspace, int opset, const RuleText& own) {
  RuleCache cache;
  ActionContext context{[&](const RuleList& list) { return cache.compile(list); }};
  workspace.perform(std::make_shared<ConvertAction>(opset, loweringRules(own.rules())), context);
}

class LoweringTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theResultsStay_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<int>("from");
    QTest::addColumn<int>("to");
    QTest::addColumn<std::string>("operators");
    const auto row = [](const char* name, const std::string& graph, int from, int to, const std::string& operators) {
      QTest::newRow(name) << graph << from << to << operators;
    };
    const std::string plain = "g (float[n, 3, 4] x) => (float[] y) ";
    row("only what is in the way", plain + "{ a = HardSwish(x)  y = Relu(a) }", 14, 13, "HardSigmoid Mul Relu");
    row("computed axes", plain + "<int64 a = {2}, int64[1] s = {-1}> { t = Reshape(a, s)  y = ReduceMean(x, t) }", 18,
        17, "ReduceMean");
    row("a schema's body", plain + "{ y = Mish(x) }", 18, 13, "Softplus Tanh Mul");
    row("a body's attribute", plain + "{ y = Celu <alpha = 2.0> (x) }", 12, 11, "Div Elu Mul");
    row("an inner axis", plain + "{ y = Softmax <axis = 1> (x) }", 13, 11, "Transpose Softmax Transpose");
    row("unknown rank", plain + "{ a = Squeeze(x)  s = Shape <start = -1> (a)  y = Expand(x, s) }", 18, 13,
        "Squeeze Shape Slice Expand");
    row("crossed bounds", plain + "<float a = {2}, float b = {1}> { c = Clip(x, a, b)  y = Mul(c, x) }", 13, 10,
        "Max Min Mul");
    row("statistics of float16",
        "g (float16[n, 3] x) => (float16[] y) <float16[3] s = {15360, 16384, 14336}> { y = LayerNormalization(x, s) }",
        17, 13, "Cast ReduceMean Sub Mul ReduceMean Add Sqrt Div Cast Mul");
    row("in a body", R"(g (float[2, 3] x, bool c) => (float[] y) { y = If(c) <
          then_branch = t () => (float[2, 3] a) { a = HardSwish(x) },
          else_branch = e () => (float[2, 3] b) { b = Neg(x) }> })",
        14, 13, "If HardSigmoid Mul Neg");
    row("in a function", plain + R"({ y = local.f(x) }
          <domain: "local", opset_import: ["" : 14]> f (v) => (r) { r = HardSwish(v) })",
        14, 13, "f HardSigmoid Mul");
    row("operands from the caller",
        plain + R"(<int64[1] a = {1}, int64[1] b = {2}> { t = local.f(x, a)  y = local.f(t, b) }
          <domain: "local", opset_import: ["" : 18, "local" : 1]> f (v, k) => (r) { r = local.h(v, k) }
          <domain: "local", opset_import: ["" : 18]> h (v, k) => (r) { r = ReduceMean(v, k) })",
        18, 13, "ReduceMean ReduceMean");
    row("statistics for each element",
        R"(g (float[n, 2, 2] x) => (float[] y) <float[2, 2] s = {1, 2, 3, 4}> {
          y = BatchNormalization <spatial = 0> (x, s, s, s, s) })",
        8, 13, "Flatten Reshape Reshape Reshape Reshape BatchNormalization Shape Reshape");
  }
  void theResultsStay() {
    QFETCH(const std::string, graph);
    QFETCH(const int, from);
    QFETCH(const int, to);
    QFETCH(const std::string, operators);
    Workspace workspace(modelOf(graph, from));
    const std::string original = bytesOf(workspace.model());
    QVERIFY(workspace.convertOpset(to));
    QCOMPARE(workspace.steps().size(), 1);
    QCOMPARE(workspace.model().opset(), to);
    QCOMPARE(operatorsOf(workspace.model()), operators);
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == same, verdict.summary().c_str());
    workspace.goTo(0);
    QCOMPARE(bytesOf(workspace.model()), original);
  }

  void aSizeOfZeroStaysZero() {
    Workspace workspace(modelOf(R"(g (float[n, m] x) => (float[] y) <int64[2] swap = {1, 0}> {
      s = Shape(x)  t = Gather(s, swap)  y = Reshape <allowzero = 1> (x, t) })"));
    workspace.convertOpset(13);
    for (const Sizes& sizes : {Sizes{0, 3}, Sizes{3, 0}, Sizes{0, 0}, Sizes{2, 3}}) {
      const TensorPtr x = Tensor::ofNumbers(DataType::Float, sizes, std::vector<double>(sizes[0] * sizes[1], 1));
      const RunResult result = LocalRuntime::runEncoded(bytesOf(workspace.model()), {{"x", x}});
      QCOMPARE(result.error, "");
      QCOMPARE(result.outputs[0].tensor->sizes(), (Sizes{sizes[1], sizes[0]}));
    }
  }

  void aRefusalNamesEveryKindOfNodeAndChangesNothing() {
    Workspace workspace(modelOf(R"(g (int32[4] i, float[2, 3] x, int64[1] axes) => (int32[] j, float[] y) {
      a = BitwiseNot(i)  j = BitwiseNot(a)  h = HardSwish(x)  y = ReduceMean(h, axes) })"));
    const std::string original = bytesOf(workspace.model());
    const std::string error = errorOf([&] { workspace.convertOpset(13); });
    VERIFY_HAS(error, "the BitwiseNot `a` and 1 more to opset 13: that opset lacks BitwiseNot");
    VERIFY_HAS(error, "the ReduceMean `y` to opset 13: that opset lacks ReduceMean's axes; with `--bind axes=VALUE`");
    QCOMPARE(bytesOf(workspace.model()), original);
    QVERIFY(workspace.steps().empty());
  }

  void theUsersRuleComesFirstAndIsKeptInRecipes() {
    const std::string graph = "g (int32[4] x) => (int32[] y) { a = BitwiseNot(x)  y = Neg(a) }";
    const RuleText own(R"(
      rule not_needed { match { y = Neg(x) }  rewrite { y = Mul(x, -1) } }
      rule circle { match { y = BitwiseNot(x) }  rewrite { y = BitwiseXor(x, -1) } }
      rule back { match { y = BitwiseXor(x, -1) }  rewrite { y = BitwiseNot(x) } }
      rule complement { match { y = BitwiseNot(x) }  rewrite { y = Sub(-1, x) } })");
    Workspace workspace(modelOf(graph));
    convertWith(workspace, 13, own);
    QCOMPARE(operatorsOf(workspace.model()), "Sub Neg");
    QVERIFY(verified(workspace).result == same);

    Workspace again(modelOf(graph));
    replay(again, parseRecipe(recipeText({.steps = recordSteps(workspace)}, "r.json"), "r.json"), {});
    QCOMPARE(bytesOf(again.model()), bytesOf(workspace.model()));
  }

  void aConversionThatIsSplitCanBeRepeated() {
    const std::string graph = "g (float[4] x) => (float[] y) { a = HardSwish(x)  y = Mish(a) }";
    Workspace workspace(modelOf(graph));
    workspace.convertOpset(13);
    const std::string whole = bytesOf(workspace.model());
    workspace.goToEdit(1);
    workspace.goTo(2);
    Workspace again(modelOf(graph));
    QVERIFY(replay(again, {.steps = recordSteps(workspace)}, {}).gone.empty());
    QCOMPARE(bytesOf(again.model()), whole);
  }

  void theIrVersionIsTheLowestThatHoldsTheModel() {
    const auto versionAt = [](int opset, const std::string& graph) {
      Workspace workspace(parseModel(R"(<ir_version: 10, opset_import: ["" : 18, "local" : 1]> )" + graph));
      workspace.convertOpset(opset);
      return workspace.model().irVersion;
    };
    const std::string plain = "g (float[4] x) => (float[] y) { y = Neg(x) }";
    QCOMPARE(versionAt(18, plain), 8);
    QCOMPARE(versionAt(13, plain), 7);
    QCOMPARE(versionAt(7, plain), 4);
    QCOMPARE(versionAt(19, plain), 10);
    const std::string call =
        R"(g (float[4] x) => (float[] y) { y = local.f(x) } <domain: "local", opset_import: ["" : 18]> )";
    QCOMPARE(versionAt(13, call + "f (v) => (r) { r = Neg(v) }"), 8);
    QCOMPARE(versionAt(13, call + "f <a: float = 2.0> (v) => (r) { r = Elu <alpha: float = @a> (v) }"), 9);
    QCOMPARE(versionAt(13, "g (float[4] x, optional(float[4]) unused) => (float[] y) { y = Neg(x) }"), 8);
    QCOMPARE(versionAt(13, "g (float[4] x, seq(float8e5m2[4]) unused) => (float[] y) { y = Neg(x) }"), 9);
  }

  void exportsReachOpset13() {
    for (const Path& path : exports()) {
      Workspace workspace(loadModel(path));
      if (workspace.model().opset() <= 13) continue;
      workspace.convertOpset(13);
      const Verification verdict = verified(workspace, false);
      QVERIFY2(verdict.result == same, fmt::format("{}: {}", path.string(), verdict.summary()).c_str());
      QVERIFY(workspace.model().irVersion <= 8 && problemsOf(workspace.model()).empty());
    }
  }

  // The Reshape's size is `n` by its target, and `min(9, n)` by its input once that target is constant.
  void rulesLeaveNothingThatReadingAgainWouldFind() {
    const RuleText own(R"(rule probe {
      match { y = Add(a, b) }
      require shape(a) == shape(b)
      rewrite { y = Sum(a, b) }
    })");
    Model model =
        modelOf(R"(g (float[n] x) => (float[] y) <int64[1] zero = {0}, int64[1] nine = {9}, int64[1] one = {1}> {
      a = Slice(x, zero, nine)  s = Shape(x)  t = Concat <axis = 0> (s, one)
      b = Reshape(a, t)  c = Unsqueeze(a, one)  y = Add(b, c) })");
    Rules rules = builtIn({"reshape_target"});
    append(rules, own.rules());
    const std::string original = bytesOf(model);
    Rewrites rewrites = applyRules(model, rules);
    QCOMPARE(operatorsOf(model), "Slice Reshape Unsqueeze Sum");
    QCOMPARE(rewrites.edits.size(), 2);
    undoAll(model, rewrites.edits);
    QCOMPARE(bytesOf(model), original);
    QVERIFY(applyRules(model, own.rules()).edits.empty());
  }
};

GRAFT_TEST(LoweringTest);

}  // namespace
}  // namespace graft::test

#include "lowering_test.moc"
