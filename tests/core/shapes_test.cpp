#include <QJsonArray>
#include <QJsonDocument>

#include "core/base/text.h"
#include "core/graph/shown_value.h"
#include "core/io/model_file.h"
#include "core/ops/problems.h"
#include "core/report/json.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

std::string shapeOf(const Model& model, std::string_view name) {
  return shapeText(valueNamed(model, name).facts.type.shape);
}

class ShapesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void polynomialsAreCanonical() {
    const Dim a = Dim::named("a");
    const Dim b = Dim::named("b");
    QVERIFY((a + b) * (a + 1) == a * a + b * a + b + a);
    QVERIFY(((a + b) * a * 12).exactlyDividedBy((b + a) * 4) == a * 3);
    QVERIFY((a + 1).exactlyDividedBy(2).isUnknown());
    QVERIFY(Dim() != Dim());
    QVERIFY(Dim::fresh() != Dim::fresh());
    QVERIFY((Dim(INT64_MAX) + 1).isUnknown());
    QCOMPARE((b * 2 + a - 1).text(), "2*b+a-1");
    QCOMPARE(Dim::min(a, 5).evaluate([](const std::string&) { return 9; }), 5);
  }

  void valuesFollowShapeArithmetic() {
    const Model model = modelOf(R"(g (float[b, n, 64] x, float[b, p, 64] past) => (float[] y)
      <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[2] rest = {-1, 16}, int64 second = {1}> {
        all = Concat <axis = 1> (past, x)
        sizes = Shape(all)
        front = Slice(sizes, zero, two)
        target = Concat <axis = 0> (front, rest)
        y = Reshape(all, target)
        length = Gather(sizes, second)
        listed = Unsqueeze(length, zero)
        doubled = Mul(listed, two)
        filled = ConstantOfShape(doubled)
      })");
    QCOMPARE(shapeOf(model, "y"), "b×n+p×4×16");
    QCOMPARE(shapeOf(model, "filled"), "2*n+2*p");
  }

  void sizesFollowFromTheInputs_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<std::string>("shape");
    const auto row = [](const char* name, const std::string& body, const std::string& shape) {
      QTest::newRow(name) << body << shape;
    };
    const std::string halved = "Conv <strides = [2], pads = [1, 1]> ";
    row("strides", "a = " + halved + "(x, w)  y = " + halved + "(a, w)", "1×2×(h+3)/4");
    row("no padding", "y = Conv <strides = [2]> (x, w)", "1×2×(h-1)/2");
    row("SAME", R"(y = Conv <strides = [3], auto_pad = "SAME_UPPER"> (x, w))", "1×2×(h+2)/3");
    row("pool", "y = MaxPool <kernel_shape = [2], strides = [2]> (x)", "1×2×h/2");
    row("ceil_mode", "y = MaxPool <kernel_shape = [2], strides = [2], ceil_mode = 1> (x)", "1×2×(h+1)/2");
    row("ConvTranspose", "y = ConvTranspose <strides = [2]> (x, w)", "1×2×2*h+1");
    row("pyramid", "a = " + halved + "(x, w)  b = Resize(a, , twice)  y = Add(b, x)", "1×2×2*((h+1)/2)");
    row("steps", "y = Slice(x, zero, last, two, two)", "1×2×(h+1)/2");
    row("backwards", "y = Slice(x, back, first, two, back)", "1×2×h");
    row("CastLike", "n = Size(x)  a = CastLike(nought, n)  b = CastLike(unit, n)  y = Range(a, n, b)", "2*h");
    row("floats", "s = Shape(w)  f = Cast <to = 1> (s)  m = Mul(f, twice)  t = Cast <to = 7> (m)  y = Resize(x, , , t)",
        "2×2×6");
    row("pads", "t = Transpose(pairs)  p = Reshape(t, back)  y = Pad(x, p)", "1×2×h+7");
    const std::string shape = "s = Shape(x)  ";
    const std::string filled = "  y = ConstantOfShape(t)";
    row("CumSum", shape + "k = Squeeze(zero)  t = CumSum(s, k)" + filled, "1×3×h+3");
    row("Sum and Pow", "s = Shape(w)  p = Pow(s, two)  t = Sum(p, s, two)" + filled, "8×8×14");
    row("rows of a table", "k = Neg(back)  t = ReduceSum <keepdims = 0> (pairs, k)" + filled, "0×0×7");
    row("GatherElements", shape + "t = GatherElements(s, back)" + filled, "h");
    row("an assignment", shape + "i = Unsqueeze(zero, zero)  t = ScatterND(s, i, two)" + filled, "2×2×h");
    row("a padded shape", shape + "p = Concat <axis = 0> (two, back)  k = Squeeze(two)  t = Pad(s, p, k)" + filled,
        "2×2×1×2");
    row("a shortened size as a target", "a = Conv(x, w)  s = Shape(a)  y = ConstantOfShape(s)", "1×2×h-2");
  }
  void sizesFollowFromTheInputs() {
    QFETCH(const std::string, body);
    QFETCH(const std::string, shape);
    const Model model = modelOf(R"(g (float[1, 2, h] x, float[2, 2, 3] w) => (float[] y)
      <float[3] twice = {1, 1, 2}, int64[1] zero = {0}, int64[1] two = {2}, int64[1] back = {-1}, float nought = {0},
       float unit = {1}, int64[1] last = {9223372036854775807}, int64[1] first = {-9223372036854775807},
       int64[3, 2] pairs = {0, 0, 0, 0, 3, 4}> {)" +
                                body + "}");
    QCOMPARE(shapeOf(model, "y"), shape);
  }

  void whatMayWrapOrCopyIsNotBelieved() {
    const Model model = modelOf(R"(g (float[n, 3] x) => (float[] y, float[] z)
      <int64[1] two = {2}, int64[1] three = {3}, int32[1] prime = {1664525}, int32[1] seven = {7}> {
        s = Shape <end = 1> (x)  m = Mod(s, two)  t = Concat <axis = 0> (m, three)  y = Reshape(x, t)
        i = Cast <to = 6> (s)  h = Mul(i, prime)  r = Mod(h, seven)  l = Cast <to = 7> (r)  z = ConstantOfShape(l) })");
    QCOMPARE(shapeOf(model, "y"), "n×3");
    QCOMPARE(shapeOf(model, "z"), "?");
  }

  void aDeclaredSizeIsShownButNotBelieved() {
    const Model model = modelOf(R"(g (float[2, ?] x) => (float[] y)
      <float[2, 5] a, int64[2, 7] found, int64[3, 7] stale, float[2, 9] same> {
        a = local.Unknown(x)  found = NonZero(x)  stale = NonZero(x)  same = Neg(x)  y = Neg(a) })");
    const auto shown = [&](std::string_view name) { return ShownValue(valueNamed(model, name)).shapeText(); };
    QCOMPARE(shown("a"), "~2×~5");
    QCOMPARE(shown("found"), "2×~7");
    QCOMPARE(shown("stale"), "2×?");
    QCOMPARE(shown("same"), "2×x[1]");
    QCOMPARE(shapeOf(model, "a"), "?×?");
    QCOMPARE(shown("y"), "?×?");
  }

  void valuesAreListedWithDeclaredSizesApart() {
    const Model model =
        modelOf("g (float[n, 3] x) => (int64[2, 7] y) { a = Concat <axis = 0> (x, x)  y = NonZero(a) }");
    ModelSummary summary = summarise(model);
    summary.values = shownValuesOf(model);
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(summaryJson(summary)));
    QCOMPARE(json["values"].toArray(), QJsonDocument::fromJson(R"([
      {"name": "x", "type": "float", "shape": ["n", 3]}, {"name": "a", "type": "float", "shape": ["2*n", 3]},
      {"name": "y", "type": "int64", "shape": [2, null], "declared_shape": [null, 7]}])")
                                           .array());
  }

  void typeConflictsAreProblems_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<std::string>("problem");
    const auto row = [](const std::string& body, const std::string& problem) {
      QTest::newRow(problem.c_str()) << body << problem;
    };
    const auto choice = [](const std::string& type, const std::string& other) {
      return fmt::format(
          "y = If(c) <then_branch = a () => (float[2] t) {{ t = Neg(x) }}, "
          "else_branch = b () => ({}[2] e) {{ e = Neg({}) }}>",
          type, other);
    };
    row("y = Add(x, i)", "Add mixes float and int64");
    row("y = Neg(i)", "it is declared as float 2, but is int64 2");
    row(choice("int64", "i"), "If's branches give float and int64");
    row(choice("int64", "x"), "it is declared as int64 2, but is float 2");
    row("y = Loop(m, c, x) <body = b (int64 n, bool d, int64[2] u) => (bool e, float[2] v) "
        "{ e = Not(d)  v = Cast <to = 1> (u) }>",
        "Loop's body takes u as int64, but gets float");
    row("z = Loop(m, c, x) <body = b (int64 n, bool d, float[2] u) => (bool e, int64[2] v) "
        "{ e = Not(d)  v = Cast <to = 7> (u) }>  y = Neg(x)",
        "from float into int64");
    row("h = Cast <to = 10> (x)  y = com.microsoft.BiasGelu(x, h)", "mixes float and float16");
  }
  void typeConflictsAreProblems() {
    QFETCH(const std::string, body);
    QFETCH(const std::string, problem);
    const std::string problems =
        join(problemsOf(parseModel(R"(<ir_version: 8, opset_import: ["" : 18, "com.microsoft" : 1]> )"
                                   "g (float[2] x, int64[2] i, bool c, int64 m) => (float[2] y) {" +
                                   body + "}")));
    QVERIFY2(problems.find(problem) != std::string::npos, problems.c_str());
    QVERIFY2(problems.find("ONNX Runtime will not load") != std::string::npos, problems.c_str());
  }

  void aNameForAnUnknownSizeProvesNothing() {
    for (const std::string name : {"None", "?", "?7"}) {
      const Model model = modelOf(fmt::format(R"(g (float["{0}", "{0}"] x) => (float[] y) {{ y = Relu(x) }})", name));
      const Shape shape = valueNamed(model, "y").facts.type.shape.value_or(Shape());
      QCOMPARE(shape.size(), 2U);
      QVERIFY2(shape[0] != shape[1], name.c_str());
    }
  }

  void tilesMultiplySizes() {
    const Model model = modelOf("g (float[1, 3] x, float[b, n] z) => (float[] y) { s = Shape(z)  y = Tile(x, s) }");
    QCOMPARE(shapeOf(model, "y"), "b×3*n");
  }

  void aFunctionHasTheTypesThatAllCallsAgreeOn() {
    const Model model =
        modelOf(R"(g (float[2, 3] x, float[5, 3] z) => (float[] a, float[] b) { a = local.f(x)  b = local.f(z) }
      <domain: "local", opset_import: ["" : 18]> f (v) => (r) { r = Relu(v) })");
    QCOMPARE(shapeOf(model, "r"), "?×3");
    QCOMPARE(shapeOf(model, "a"), "2×3");
    QCOMPARE(shapeOf(model, "b"), "5×3");
  }

  void staleDeclarationsDoNotOverruleInference() {
    QCOMPARE(shapeOf(modelOf("g (float[n, 3] x) => (float[] y) <float[1, 3] a> { a = Relu(x)  y = Neg(a) }"), "y"),
             "n×3");
  }

  void invalidOperandsGiveNoShape_data() {
    QTest::addColumn<std::string>("call");
    for (const char* call :
         {"a = DepthToSpace <blocksize = 4294967296> (x)", "a = GatherND <batch_dims = -5> (x, zeros)",
          "a = SplitToSequence(x, zero)", "a = Split <num_outputs = 4294967296> (x)", "a = OneHot(x, empty, v)",
          "a, b = LayerNormalization <axis = 9223372036854775807> (x, v)",
          "a = Attention <q_num_heads = 0, kv_num_heads = 0> (t, t, t)",
          R"(a = Einsum <equation = "...a,...a->...a"> (v, t))"}) {
      QTest::newRow(call) << std::string(call);
    }
  }
  void invalidOperandsGiveNoShape() {
    QFETCH(const std::string, call);
    const Model model = modelOf(
        "g (float[1, 1, 4, 4] x, float[4, 4, 4] t, float[4] v) => (float[] y) "
        "<int64 zero = {0}, int64[1, 1] zeros = {0}, int64[0] empty = {}> { y = Neg(x) " +
            call + " }",
        23);
    QCOMPARE(shapeOf(model, "a"), "");
  }

  void noSizeIsNegative() {
    const Model model = modelOf(
        "g (float[1, 1, 4, 4] x, float[1, 2, 2, 2] w) => (float[] y) { y = ConvTranspose <group = -1> (x, w) }");
    QVERIFY(!valueNamed(model, "y").facts.type.shape.value_or(Shape(4)).at(1).isKnown());
  }

  void elementsAreKeptOnlyWhereTheShapeCountsThem() {
    const Model model =
        modelOf("g (float[2, 3] x, float[n] z) => (int64[] y) { s = Shape(x)  t = Shape(z)  y = Reshape(s, t) }");
    QVERIFY(!valueNamed(model, "y").facts.elements);
  }

  void bertExportsHaveFourHeads() {
    const Model model = loadModel(exportOf("bert", "bert_opset14"));
    QCOMPARE(model.everWith(Op("Softmax")).size(), 2U);
    for (const NodeId id : model.everWith(Op("Softmax"))) {
      const Shape scores = model[model[id].outputs[0]].facts.type.shape.value_or(Shape(4));
      QCOMPARE(scores[1].text(), "4");
    }
  }
};

GRAFT_TEST(ShapesTest);

}  // namespace
}  // namespace graft::test

#include "shapes_test.moc"
