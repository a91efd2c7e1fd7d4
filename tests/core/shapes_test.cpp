
#include "core/io/model_file.h"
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
