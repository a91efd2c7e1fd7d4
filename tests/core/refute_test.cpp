#include "core/refute/refute.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/refute/validity.h"
#include "core/verify/examples.h"
#include "core/worker/worker.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

SearchResult searchIn(const std::string& body, size_t graphs = 200) {
  return searchForCounterexample(*RuleText::probe(body).rules()[0], {defaultRuntime()}, {graphs});
}

std::string failureOfExample(const std::string& body) {
  const RuleText text = RuleText::probe(body);
  return runExample(*text.rules()[0], text.rules()[0]->examples.back(), {defaultRuntime()}).failure;
}

class RefuteTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aCounterexampleFailsWhenPasted_data() {
    QTest::addColumn<QString>("rule");
    QTest::addColumn<QString>("shown");
    const auto row = [](const char* name, const char* match, const char* rest, const char* shown) {
      QTest::newRow(name) << QString("match { %1 }\n%2\n").arg(match, rest) << shown;
    };
    row("a constant", "y = Abs(Mul(x, c: const))", "rewrite { y = Mul(Abs(x), c) }", "Mul(");
    row("a rank", "y = Transpose(Transpose(x, perm = p), perm = p)", "rewrite { y = x }", "perm = ");
    row("a type", "y = Mul(Div(x, 2), 2)", "rewrite { y = x }", "int");
    row("under _", "y = LeakyRelu(x, alpha = _)", "rewrite { y = Max(x, Mul(x, 0.01)) }", "alpha = ");
    row("under **", "y = Neg(Gemm(a, b, **rest))", "rewrite { y = Gemm(Neg(a), b, **rest) }", "Gemm(");
    row("an optional operand", "y = Clip(x, 0, high?)", "rewrite { y = Relu(x) }", "Clip(");
    row("an alternative", "y = Neg(Neg(x)) | Neg(Abs(x))", "rewrite { y = x }", "Abs(");
    row("an operator", "y = (op: Neg | Sin | Cos)(Neg(x))", "rewrite { y = Neg(op(x)) }", "Cos(");
    row("a list", "y = Sum(a, *rest)", "require len(rest) > 0\nrewrite { y = Add(a, rest[0]) }", "Sum(");
    row("a loop", "*ps = Split(x, axis = a); for p in ps { r = Softmax(p, axis = a) }",
        "rewrite { r = Split(Softmax(x, axis = a), axis = a, _outputs = len(ps)) }", "Split(");
    row("an opset", "y = Relu(x)", "rewrite { y = Abs(x) if opset() == 12 else Max(x, 0) }", "Relu(");
  }

  void aCounterexampleFailsWhenPasted() {
    const QFETCH(QString, rule);
    const QFETCH(QString, shown);
    const SearchResult result = searchIn(rule.toStdString());
    VERIFY_HAS(result.counterexample, shown.toStdString());
    VERIFY_HAS(failureOfExample(rule.toStdString() + result.counterexample), "the results differ");
  }

  void graphsOnWhichTheRuntimeMisbehavesAreNotRun() {
    const auto isRefused = [](const std::string& inputs, const std::string& node) {
      const Model model = modelOf("g (" + inputs + ") => (float[] y) { y = " + node + " }", 23);
      return refute::breaksContract(model, model.nodes().back());
    };
    const std::string image = "float[1, 1, 4] x, float[1, 1, 2] w";
    QVERIFY(isRefused(image, R"(ConvTranspose <auto_pad = "SAME_UPPER", output_padding = [1]> (x, w))"));
    QVERIFY(!isRefused(image, "ConvTranspose <strides = [2], output_padding = [1]> (x, w)"));
    QVERIFY(isRefused("float[1, 0, 4] x, float[1, 0, 2] w", "Conv(x, w)"));
    const std::string integers = "uint8[1, 1, 4] x, uint8[3, 1, 2] w, float s, uint8 z, ";
    QVERIFY(isRefused(integers + "int32 b", "QLinearConv(x, s, z, w, s, z, s, z, b)"));
    QVERIFY(!isRefused(integers + "int32[3] b", "QLinearConv(x, s, z, w, s, z, s, z, b)"));
    QVERIFY(isRefused("float[1, 1, 2, 5] x, float[1, 2, 2] c", "RotaryEmbedding(x, c, c)"));
    QVERIFY(!isRefused("float[1, 1, 2, 4] x, float[1, 2, 2] c", "RotaryEmbedding(x, c, c)"));
  }

  void itShrinksAndRepeats() {
    const std::string rule =
        "match { y = Relu(Neg(x)) }\nrewrite { y = Neg(Relu(x)) }\n"
        "example (x: double[n, 6, 7]) { y = Tanh(Relu(Neg(Sin(x)))) }";
    const SearchResult result = searchIn(rule);
    VERIFY_HAS(result.counterexample, "{\n  y = Relu(Neg(x))\n}");
    QVERIFY2(result.counterexample.find(',') == std::string::npos, result.counterexample.c_str());
    QCOMPARE(searchIn(rule).failure, result.failure);
  }

  void itNamesWhatItDidNotReach() {
    const SearchResult result = searchIn(
        "match { y = Abs((op: Neg | Abs | Sign)(x)) | Abs(Mul(x, c: const)) }\n"
        "require op in [Neg, Abs] and is_float(x)\nrewrite { y = x if rank(x) > 9 else Abs(x) }",
        40);
    QCOMPARE(result.failure, "");
    QVERIFY(result.built > result.matched && result.matched >= result.ran && result.ran > 10);
    QCOMPARE(join(mapped(result.unreached, &RulePart::text), "; "),
             "Sign; the alternative `Abs(Mul(x, c: const))`; `rank(x) > 9` being true");
  }

  void anExampleThatNeverRanFails() {
    VERIFY_HAS(failureOfExample("match { y = Abs(x) }\nrewrite { y = Tan(Sinh(x)) }\n"
                                "example (x: double[4]) { y = Abs(x) }"),
               "it never ran");
  }

  void builtInRulesWithstandAShortSearch() {
    Library library;
    for (const Rule* rule : library.choose({{"hardswish", "conv_scale", "pad_average_pool", "gemm_add", "slice_slice",
                                             "transpose_transpose", "split_concat", "layer_norm"}})) {
      const SearchResult result = searchForCounterexample(*rule, {defaultRuntime()}, {30});
      QCOMPARE(result.failure + result.counterexample, "");
      QVERIFY2(result.ran >= 10, rule->name.c_str());
    }
  }
};

GRAFT_TEST(RefuteTest);

}  // namespace
}  // namespace graft::test

#include "refute_test.moc"
