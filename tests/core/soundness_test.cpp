// What the engine refuses of any rule: failing on empty tensors, losing digits, resting on stale declarations, leaving
// the opset, recursion, and growth.
#include <cmath>

#include "core/base/text.h"
#include "core/graph/size_kind.h"
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "tests/core/examples.h"

namespace graft::test {
namespace {

std::string shapeOf(const Model& model, std::string_view name) {
  return shapeText(valueNamed(model, name).facts.type.shape);
}

/// Why the rule does not match, or "it matches".
std::string objectionTo(const std::string& rule, Model model) {
  const RuleText text = RuleText::probe(rule);
  const Findings found = text.findIn(model);
  if (!found.matches.empty()) return "it matches";
  return found.nearMisses.empty() ? "no site" : found.nearMisses[0].differences[0].message;
}

std::string operatorsAfter(const std::string& set, Model model) {
  applyRules(model, builtIn({set}));
  return operatorsOf(model);
}

std::string conversionError(const std::string& graph, int from, int to) {
  Workspace workspace(modelOf(graph, from));
  return errorOf([&] { workspace.convertOpset(to); });
}

/// The first output of a model of one float input, which is fed ones.
TensorPtr resultOn(const Model& model, const Sizes& sizes) {
  const std::vector<double> ones(*elementCount(sizes), 1);
  const RunResult result =
      LocalRuntime::runEncoded(bytesOf(model), {{"x", Tensor::ofNumbers(DataType::Float, sizes, ones)}});
  if (!result.error.empty()) fail("{}", result.error);
  return result.outputs[0].tensor;
}

class SoundnessTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void noRuleFoldsWhatTheBudgetRefused_data() {
    QTest::addColumn<std::string>("graph");
    QTest::newRow("sinking") << std::string(
        R"(g (float[512, 256] x) => (float[] y) <float[1, 1] w = {2}, int64[2] r = {256, 512}> {
        k = Tile(w, r)  t = Transpose <perm = [1, 0]> (x)  a = Add(t, k)  y = Transpose <perm = [1, 0]> (a) })");
    QTest::newRow("pads") << std::string(R"(g (float[1] x) => (float[] y) <float[1] w = {2}, int64[2] p = {0, 500000}> {
        a = Pad(w, p)  b = Pad(a, p)  y = Add(x, b) })");
  }
  void noRuleFoldsWhatTheBudgetRefused() {
    QFETCH(const std::string, graph);
    Model model = modelOf(graph);
    applyRules(model, builtIn({"default"}));
    QVERIFY(model.weightBytes() < 50'000);
  }

  void aTopKGetsNoEmptyAxisBeforeItsOwn() {
    Model model = modelOf(R"(g (float[m, 3] x) => (float[] y) <int64[1] k = {1}> {
        t = Transpose <perm = [1, 0]> (x)  v, i = TopK <axis = 0> (t, k)  y = Transpose <perm = [1, 0]> (v) })");
    applyRules(model, builtIn({"sink_transposes"}));
    QCOMPARE(operatorsOf(model), "Transpose TopK Transpose");
  }

  void lengthsAreToldFromCounts() {
    const Dim n = Dim::named("n");
    const Dim count = Dim::fresh();
    QVERIFY(isLength(n * 2) && isLength(n + count) && isLength(Dim::min(n, 4)) &&
            isLength(freshSize(SizeKind::Length)));
    QVERIFY(!isLength(count) && !isLength(n * count) && !isLength(n - 1) && !isLength(0) && !isLength(Dim()));
    QVERIFY(isPositive(count + 1) && !isPositive(n) && !isPositive(n.dividedBy(2), std::array{n}));
    QVERIFY(isPositive(n * 3, std::array{n * count}) && !isPositive(n, std::array{n + count}));
  }

  void noOpenSizeStandsBesideOneThatMayBeZero() {
    const std::string rule = "match { y = Flatten(x) }\nrewrite { y = Reshape(x, [0, -1]) }";
    VERIFY_HAS(objectionTo(rule, exampleModel("(x: float[n, m, 2]) { y = Flatten(x) }")), "beside the size n");
    QCOMPARE(objectionTo(rule, exampleModel("(x: float[3, m, 2]) { y = Flatten(x) }")), "it matches");

    Model model = exampleModel("(x: float[n, 3, 2]) { y = Flatten(x) }");
    applyRules(model, RuleText::probe(rule).rules());
    QCOMPARE(operatorsOf(model), "Reshape");
    QCOMPARE(resultOn(model, {0, 3, 2})->sizes(), (Sizes{0, 6}));
  }

  void aReshapeMayFailWhereTheOldOneDid() {
    const std::string rule = "match { y = Reshape(Relu(x), t) }\nrewrite { y = Relu(Reshape(x, t)) }";
    for (const std::string shape : {"n, m, 2", "..."})
      QCOMPARE(objectionTo(rule, exampleModel("(x: float[" + shape + "]) { y = Reshape(Relu(x), [0, -1]) }")),
               "it matches");
  }

  void attentionTakesLengthsAndNoCounts_data() {
    QTest::addColumn<std::string>("selection");
    QTest::addColumn<bool>("isFused");
    const auto row = [](const char* selection, bool isFused) {
      QTest::newRow(selection) << std::string(selection) << isFused;
    };
    row("Relu(x)", true);
    row("Conv(x, w, strides = [2, 1])", true);
    row("Concat(x, Compress(x, flags, axis = 2), axis = 2)", true);
    row("Compress(x, flags, axis = 0)", false);
    row("Conv(Compress(x, flags, axis = 0), w)", false);
    row("Gather(x, Squeeze(NonZero(flags), [0]), axis = 2)", false);
    row("Slice(x, [1], [9223372036854775807], [2])", false);
  }
  void attentionTakesLengthsAndNoCounts() {
    QFETCH(const std::string, selection);
    QFETCH(const bool, isFused);
    const std::string graph = "(x: float[b, 2, n, 4], flags: bool[3], w: const float[2, 2, 1, 1]) {\nq = Reshape(" +
                              selection +
                              ", [0, 2, 0, 4])\ny = MatMul(Softmax(MatMul(q, Transpose(q, perm = [0, 1, 3, 2]))), q) }";
    QCOMPARE(operatorsAfter("default", exampleModel(graph, 23)).find("Attention") != std::string::npos, isFused);
    QCOMPARE(operatorsAfter("ort", exampleModel(graph, 18)).find("Attention") != std::string::npos, isFused);
  }

  void weightsKeepTheirMeaning_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("warning");
    const auto row = [](const char* name, const std::string& type, const std::string& body,
                        const std::string& warning) {
      QTest::newRow(name) << fmt::format("(x: {0}[1, 2, 5], w: const {0}[2, 2, 3], b: const {0}[2]) {{ y = {1} }}",
                                         type, body)
                          << warning;
    };
    row("an ordinary scale", "float16", "Div(Conv(x, w, b), 255)", "");
    row("underflow", "float16", "Conv(Div(x, 30000), Mul(w, 0.01))", "too small for float16");
    row("in one channel", "float16", "Mul(Conv(x, Mul(w, 0.01)), [[1], [0.0001]])", "too small for float16");
    row("in float", "float", "Mul(Conv(x, Mul(w, 1e-30)), 1e-20)", "too small for float");
    row("a factor of 0", "float16", "Mul(Conv(x, w), [[1], [0]])", "");
    row("an infinite factor", "float", "Mul(Conv(x, w), inf)", "not a finite float");
    row("an infinite shift", "float", "Add(Conv(x, w, b), [[0], [-inf]])", "");
    row("a large shift", "float16", "Sub(Conv(x, w, b), 900)", "too large for weights that are rounded to float16");
    row("in bfloat16", "bfloat16", "Sub(Conv(x, w, b), 900)", "too large for weights that are rounded to bfloat16");
    row("that stays exact", "float16", "Sub(Conv(x, w), 900)", "");
    row("a large bias", "float16", "Conv(Mul(x, 0.7), w, [-512, 512])", "too large");
    row("a large mean", "float16", "BatchNormalization(Conv(x, w), b, b, Add(b, 700), Abs(b))", "too large");
  }
  void weightsKeepTheirMeaning() {
    QFETCH(const std::string, graph);
    QFETCH(const std::string, warning);
    Model model = exampleModel(graph, 22);
    VERIFY_HAS(join(applyRules(model, builtIn({"conv"})).warnings), warning);
    QCOMPARE(model.nodeCount(), warning.empty() ? 1U : 2U);
  }

  void aUsersRuleDoesNotUnderflowEither() {
    Model model = exampleModel("(x: float16[4]) { y = Mul(Mul(x, 0.0001), 0.0002) }");
    const RuleText text =
        RuleText::probe("match { y = Mul(Mul(x, a: const), b: const) }\nrewrite { y = Mul(x, Mul(a, b)) }");
    VERIFY_HAS(join(applyRules(model, text.rules()).warnings), "too small for float16");
    QCOMPARE(operatorsOf(model), "Mul Mul");
  }

  void infinitiesPassWhereTheyPassed() {
    for (const std::string bounds :
         {"Min(Min(v, 5), 2)", "Max(Relu(v), 2)", "Clip(Relu(v), 2)", "Min(Clip(v, none, 5), 2)"}) {
      for (const int opset : {10, 18}) {
        Model model = exampleModel("(x: float[2]) {\nv = Mul(x, [-inf, inf])\ny = " + bounds + " }", opset);
        const std::vector<double> before = resultOn(model, {2})->numbers();
        applyRules(model, builtIn({"clip_clip"}));
        QCOMPARE(operatorsOf(model), "Mul Clip");
        QCOMPARE(resultOn(model, {2})->numbers(), before);
      }
    }
  }

  void anInfiniteBoundOfADoubleIsWrittenOut() {
    Model model = exampleModel("(x: double[2]) { y = Min(Min(x, 5), 2) }");
    applyRules(model, builtIn({"clip_clip"}));
    const ValueId low = model[valueNamed(model, "y").producer].input(1);
    QVERIFY(low && std::isinf(model[low].constant->number(0)));
  }

  void aDeclaredSizeIsNoFact() {
    QCOMPARE(shapeOf(modelOf("g (float[n, 3] x) => (float[] y) <float[1, 3] a> { a = local.Odd(x)  y = Neg(a) }"), "y"),
             "?×?");
    QCOMPARE(shapeOf(modelOf("g (float[n, 3] x) => (float[] y) <float[3] a> { a = Squeeze(x)  y = Neg(a) }"), "y"), "");
    const Model listed = modelOf(R"(g (float[n, 3] x) => (float[] y) <int64 i = {0}, seq(float[1, 3]) q> {
      q = local.Odd(x)  y = SequenceAt(q, i) })");
    QCOMPARE(typeText(valueNamed(listed, "y").facts.type), "float of unknown rank");
  }

  void aLoopKeepsTheSizesThatNoTurnChanges() {
    const Model model = modelOf(R"(g (float[b, 3] x, int64 n) => (float[1, 3] y, float[1, 9] z) {
      y, z = Loop(n, , x, x) <body = turn (int64 i, bool c, float[1, 3] u, float[1, 3] v) => (bool c, float[] s, float[] t) {
        s = Neg(u)  t = Concat <axis = 1> (v, u) }> })");
    QCOMPARE(shapeOf(model, "y"), "b×3");
    QCOMPARE(shapeOf(model, "z"), "b×?");
  }

  void aResultsTypeMustExistAtTheOpset() {
    const std::string rule =
        "match { y = Cast(ConstantOfShape(s), to = t) }\nrewrite { y = ConstantOfShape(s, value = Cast([0.0], to = t)) "
        "}";
    const std::string graph = "(s: int64[2]) { y = Cast(ConstantOfShape(s), to = bfloat16) }";
    VERIFY_HAS(objectionTo(rule, exampleModel(graph, 18)), "ConstantOfShape that gives bfloat16 needs opset 20");
    QCOMPARE(objectionTo(rule, exampleModel(graph, 20)), "it matches");
  }

  void aConversionKeepsBehaviourOrRefuses_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<int>("from");
    QTest::addColumn<int>("to");
    QTest::addColumn<std::string>("error");
    const auto row = [](const std::string& body, int from, int to, const std::string& error = "no error") {
      QTest::newRow(body.c_str()) << "g (float[1, 2, n] x, bool c) => (float[] y) " + body << from << to << error;
    };
    row("{ y, z = Split <axis = 2, num_outputs = 2> (x) }", 18, 11, "last part may be shorter");
    row("{ y, z = Split <axis = 1, num_outputs = 2> (x) }", 18, 11);
    row("{ y = AveragePool <kernel_shape = [3], strides = [2], ceil_mode = 1, count_include_pad = 1> (x) }", 18, 19,
        "overhangs");
    row("{ y = AveragePool <kernel_shape = [3], strides = [2], ceil_mode = 1> (x) }", 18, 22);
    row("{ y = MaxPool <kernel_shape = [1], strides = [2], ceil_mode = 1> (x) }", 21, 22, "starts in the padding");
    row("<float[2] s = {1, 2}> { y = PRelu(x, s) }", 6, 9, "along the channels");
    row("<float[1] s = {2}> { y = PRelu(x, s) }", 6, 9);
    row("{ y = Dropout(x) }", 6, 9, "it trains");
    row("{ y = Squeeze <axes = [-3]> (x) }", 11, 10);
    row("<int64 e = {16777217}> { y = Pow(x, e) }", 15, 11, "Pow on int64");
    row("<double e = {0.1}> { y = Pow(x, e) }", 15, 11, "both float and double");
    row("{ b = Cast <to = 16> (x)  y = Cast <to = 1> (b) }", 13, 12, "Cast that gives bfloat16");
    row("{ q = SequenceConstruct(x)  r = Identity(q)  y = ConcatFromSequence <axis = 0> (r) }", 14, 13, "no error");
    row("<float[2] s = {1, 2}> { q = QuantizeLinear(x, s)  y = Cast <to = 1> (q) }", 13, 12, "for each channel");
    row("{ s = Constant <value = int64[1] {-1}> ()  y = Reshape(x, s) }", 13, 8);
    row("{ q = If(c) <then_branch = t () => (seq(float[]) a) { a = SequenceConstruct(x) }, else_branch = e () => "
        "(seq(float[]) b) { b = SequenceConstruct(x) }>  y = ConcatFromSequence <axis = 0> (q) }",
        13, 12, "If that gives seq");
  }
  void aConversionKeepsBehaviourOrRefuses() {
    QFETCH(const std::string, graph);
    QFETCH(const int, from);
    QFETCH(const int, to);
    QFETCH(const std::string, error);
    VERIFY_HAS(conversionError(graph, from, to), error);
  }

  void aSplitOfADynamicAxisComputesItsSizes() {
    Workspace down(modelOf("g (float[n] x) => (float[?] y) { a, b, y = Split <num_outputs = 3> (x) }", 18));
    down.convertOpset(17);
    QCOMPARE(resultOn(down.model(), {8})->count(), 2);
    Workspace up(modelOf("g (float[n] x) => (float[?] y) { a, y = Split(x) }", 17));
    up.convertOpset(18);
    QCOMPARE(resultOn(up.model(), {8})->count(), 4);
    QCOMPARE(resultOn(up.model(), {0})->count(), 0);
  }

  void noFunctionComesToCallItself() {
    Model model = modelOf(R"(g (float[4] x) => (float[] y) { a = Abs(x)  b = local.outer(a)  y = local.other(b) }
      <domain: "local", opset_import: ["" : 18, "local" : 1]> outer (v) => (r) { t = local.inner(v)  r = Abs(t) }
      <domain: "local", opset_import: ["" : 18]> inner (v) => (r) { r = Abs(v) }
      <domain: "local", opset_import: ["" : 18]> other (v) => (r) { r = Abs(v) })");
    applyRules(model, RuleText::probe("match { y = Abs(x) }\nrewrite { y = local.outer(x) }").rules());
    QCOMPARE(operatorsOf(model), "outer outer other inner Abs Abs outer");
  }

  void foldingDoesNotGrowTheModel_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<std::string>("operators");
    const auto row = [](const char* name, const std::string& body, const std::string& operators) {
      QTest::newRow(name) << body << operators;
    };
    row("a weight with one reader", "y = MatMul(x, keep Transpose(w))", "MatMul");
    row("a tied weight", "y = Add(MatMul(x, keep Transpose(w)), Gather(w, i))", "Transpose MatMul Gather Add");
    row("two equal Transposes", "y = MatMul(MatMul(x, keep Transpose(w)), keep Transpose(w))", "MatMul MatMul");
    row("a shared weight with two scales", "y = Sub(Mul(MatMul(x, w), 2), Mul(MatMul(Neg(x), w), 3))",
        "MatMul Mul Neg MatMul Mul Sub");
    row("a weight that is taken apart", "y = Sum(*[MatMul(x, keep Slice(w, [k], [300], [1], [3])) for k in range(3)])",
        "MatMul MatMul MatMul Sum");
    row("fills share one budget", "y = Sum(Gather(w, i), *[keep Expand(k + 0.5, [25, 1, 1, 300]) for k in range(3)])",
        "Gather Expand Sum");
  }
  void foldingDoesNotGrowTheModel() {
    QFETCH(const std::string, body);
    QFETCH(const std::string, operators);
    Model model = exampleModel("(x: float[2, 1, 300], i: int64[1], w: const float[300, 300]) { " + body + " }");
    const uint64_t before = model.weightBytes();
    applyRules(model, builtIn({"default"}));
    QCOMPARE(operatorsOf(model), operators);
    QVERIFY(model.weightBytes() < before + before / 20 + 64'000);
  }

  void aConstantMaskIsNotStoredForEachQuery() {
    Model model = exampleModel(R"((q: float[1, 2, 400, 4], k: float[1, 2, 4, 400], mask: const float[400]) {
      y = MatMul(Softmax(Add(MatMul(q, k), mask)), q) })");
    applyRules(model, builtIn({"ort"}));
    QCOMPARE(countLike(model, "Attention"), 1U);
    QVERIFY(model.weightBytes() < 10'000);
  }

  void aRuleMayWidenAWeightThatItReplaces() {
    Model model =
        exampleModel("(x: float[2, 300], w: const float16[300, 300]) { y = MatMul(x, keep Cast(w, to = float)) }");
    applyRules(model, RuleText::probe("match { y = Cast(w: const, to = t) }\nrewrite { y = Cast(w, to = t) }").rules());
    QCOMPARE(operatorsOf(model), "MatMul");
  }
};

GRAFT_TEST(SoundnessTest);

}  // namespace
}  // namespace graft::test

#include "soundness_test.moc"
