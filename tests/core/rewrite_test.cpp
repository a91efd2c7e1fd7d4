#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class RewriteTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  /// Each result must also agree numerically, load again, and undo to the original.
  void rewrites_data() {
    QTest::addColumn<std::string>("rule");
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<int>("opset");
    QTest::addColumn<std::string>("operators");
    const auto row = [](const char* name, const std::string& rule, const std::string& graph,
                        const std::string& operators, int opset = 18) {
      QTest::newRow(name) << rule << (graph.starts_with("g ") ? graph : "g (float[2, 4] x) => (float[] y) " + graph)
                          << opset << operators;
    };
    const std::string twice = "match { y = Neg(shared Neg(x)) }\nrewrite { y = x }";
    const std::string branches =
        "<then_branch = t () => (float[] p) <float k = {2}> { p = Mul(x, k) }, else_branch = e () => (float[] q) { q = "
        "Neg(x) }>";
    const std::string function =
        R"(<domain: "local", opset_import: ["" : 18]> f <alpha> (v) => (r) { r = LeakyRelu <alpha: float = @alpha> (v) })";
    row("an output's name survives through an Identity", twice, "{ a = Neg(x)  y = Neg(a) }", "Identity");
    row("or moves to the producer", twice, "{ r = Relu(x)  a = Neg(r)  y = Neg(a) }", "Relu");
    row("a shared node stays", twice, "{ a = Neg(x)  b = Neg(a)  y = Sub(a, b) }", "Neg Sub");
    row("a node that the rewrite reads stays", "match { y = Abs(r: Relu(x)) }\nrewrite { y = r }",
        "{ r = Relu(x)  a = Abs(r)  y = Add(a, r) }", "Relu Add");
    row("bounds go into attributes", "match { y = Relu(x) }\nrewrite { y = Clip(x, 0) }", "{ y = Relu(x) }", "Clip",
        10);
    row("keep is not computed", "match { y = Sub(x, c: const) }\nrewrite { y = Add(x, keep Neg(c)) }",
        "<float c = {2}> { y = Sub(x, c) }", "Neg Add");
    row("the runtime computes the rest", "match { y = Mul(x, Exp(c: const)) }\nrewrite { y = Div(x, Exp(Neg(c))) }",
        "<float c = {2}> { e = Exp(c)  y = Mul(x, e) }", "Div");
    row("omitted outputs", "match { y = Neg(Neg(x)) }\nrewrite { y, _ = Dropout(x) }", "{ a = Neg(x)  y = Neg(a) }",
        "Dropout");
    row("a list for a list",
        "match { *ys = Split(Neg(x), **attrs) }\nrewrite { *ys = [Neg(p) for p in Split(x, _outputs = len(ys), "
        "**attrs)] }",
        "{ n = Neg(x)  a, b = Split <axis = 1> (n)  y = Sub(a, b) }", "Split Neg Neg Sub", 11);
    row("later nodes move when results merge",
        "match {\n a = Relu(x)\n b = Add(x, z)\n}\nrewrite { a, b = Split(Concat(Max(x, 0), Sum(x, z), axis = 0)) }",
        "{ a = Relu(x)  s = Sin(a)  c = Cos(x)  b = Add(x, c)  y = Mul(s, b) }", "Max Cos Sum Concat Split Sin Mul");
    row("constants in a function", "match { y = Neg(x) }\nrewrite { y = Mul(x, -1) }",
        R"({ y = local.f(x) } <domain: "local", opset_import: ["" : 18]> f (v) => (r) { r = Neg(v) })", "f Mul");
    row("folding", "fold_constants", "<float c = {2}> { a = Sqrt(c)  b = Exp(a)  y = Mul(x, b) }", "Mul");
    row("no folding that grows", "fold_constants",
        "<int64[3] s = {99999, 1, 4}> { a = ConstantOfShape(s)  b = ReduceSum(a)  y = Add(x, b) }",
        "ConstantOfShape ReduceSum Add");
    row("no folding of DequantizeLinear", "fold_constants",
        "<int8 q = {3}, float s = {2}> { a = DequantizeLinear(q, s)  y = Mul(x, a) }", "DequantizeLinear Mul");
    row("no folding of what can be overridden", "default",
        "g (float[4] x, float c) => (float[] y) <float c = {1}> { a = Sqrt(c)  y = Mul(x, a) }", "Sqrt Mul");
    row("shapes", "default",
        "g (float[n, 4] x) => (float[] y) <int64 i = {1}> { s = Shape(x)  d = Gather(s, i)  f = Cast <to = 1> (d)  y = "
        "Div(x, f) }",
        "Div");
    row("dead code", "dead_code", "{ a = Neg(x)  b = Abs(a)  y = Relu(x) }", "Relu");
    row("common subexpressions", "common_subexpressions",
        "{ a = Softmax(x)  b = Softmax <axis = 1> (x)  c = Softmax <axis = 0> (x)  y = Sum(a, b, c) }",
        "Softmax Softmax Sum");
    row("a known branch", "default", "<bool c = {1}> { y = If(c) " + branches + " }", "Mul");
    row("the only branch that can run", "known_branch", R"(g (float[2, n] x, bool c) => (float[] y) <int64[1] a = {0}> {
      i = If(c) <then_branch = t () => (float[] p) { p = Unsqueeze(x, a) }, else_branch = e () => (float[] q) { q = Neg(x) }>
      y = Transpose <perm = [1, 0]> (i) })",
        "Neg Transpose");
    row("inlining", "inline_functions dead_code", "{ a = local.f <alpha = 0.5> (x)  y = local.f(a) }" + function,
        "LeakyRelu LeakyRelu");
    row("inlining a body with bodies", "inline_functions dead_code",
        "g (float[4] v, bool b) => (float[] y) { a = local.f(v, b)  y = local.f(a, b) }"
        R"(<domain: "local", opset_import: ["" : 18]> f (x, c) => (r) { r = If(c) )" +
            branches + " }",
        "If If Mul Neg Mul Neg");
    row("inlining from another opset", "inline_functions dead_code",
        R"({ y = local.f(x) } <domain: "local", opset_import: ["" : 17]> f (v) => (r) { r = Neg(v) })", "Neg");
  }
  void rewrites() {
    QFETCH(const std::string, rule);
    QFETCH(const std::string, graph);
    QFETCH(const int, opset);
    QFETCH(const std::string, operators);
    const bool isText = rule.starts_with("match");
    const RuleText text(isText ? "rule probe {\n" + rule + "\n}" : "");
    Workspace workspace(modelOf(graph, opset));
    const std::string original = bytesOf(workspace.model());
    std::vector<std::string> names;
    for (const QString& name : QString::fromStdString(rule).split(' ')) names.push_back(name.toStdString());
    workspace.applyRules(isText ? text.rules() : builtIn(names));
    QCOMPARE(operatorsOf(workspace.model()), operators);
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Verification::Result::Same, verdict.summary().c_str());

    const TemporaryFolder folder;
    saveModel(workspace.model(), folder.path() / "out.onnx");
    QCOMPARE(operatorsOf(loadModel(folder.path() / "out.onnx")), operators);
    const std::string rewritten = bytesOf(workspace.model());
    workspace.goTo(0);
    QCOMPARE(bytesOf(workspace.model()), original);
    workspace.goTo(1);
    QCOMPARE(bytesOf(workspace.model()), rewritten);
  }

  void aFunctionWhoseOperatorsChangedIsNotInlined() {
    Workspace workspace(modelOf(R"(g (float[2, 3, 4] x) => (float[] y) { y = local.f(x) }
      <domain: "local", opset_import: ["" : 11]> f (v) => (r) { r = Softmax(v) })"));
    QVERIFY(!workspace.applyRules(builtIn({"inline_functions"})));
    VERIFY_HAS(join(workspace.warnings()), "Softmax is of opset 11");
  }

  void newNodesKeepNamesAndRecordTheirRule() {
    Model model = modelOf("g (float[4] x) => (float[] y) { [first] a = Neg(x)  y = Abs(a) }");
    applyRules(model, RuleText::probe("match { y = Neg(x) }\nrewrite { y = local.Flip(Relu(x)) }").rules());
    const Node& made = model[valueNamed(model, "a").producer];
    QCOMPARE(made.name + " " + made.madeBy.text() + " " + made.op.name(), "first probe local.Flip");
    applyRules(model, RuleText::probe("match { y = Abs(x) }\nrewrite { y = com.microsoft.Gelu(x) }").rules());
    QCOMPARE(model.opset(Model::mainGraph, "com.microsoft"), 1);
  }

  void aNewShapeServesALaterOne() {
    Model model = modelOf("g (float[n, 4] x) => (float[] y) { a = Relu(x)  s = Shape(x)  y = Reshape(a, s) }");
    const RuleText text("rule probe {\n match { y = Relu(x) }\n rewrite { y = Expand(x, Shape(Abs(x))) }\n}");
    Rules rules = builtIn({"fold_shapes"});
    rules.push_back(text.rules()[0]);
    applyRules(model, rules);
    QCOMPARE(countOf(model, "Shape"), 1U);
  }

  void anOperatorThatTheOpsetLacksStopsOnlyWhatNeedsItsNode_data() {
    QTest::addColumn<QString>("rewrite");
    QTest::addColumn<size_t>("matches");
    QTest::newRow("of data") << "y = Gelu(x)" << size_t{0};
    QTest::newRow("inside") << "g = Gelu(x)\n y = Neg(g) if rank(x) == 1 else g" << size_t{0};
    QTest::newRow("of a constant") << "y = Mul(x, Gelu(c))" << size_t{1};
    QTest::newRow("of either") << "y = Mul(x, Gelu(x if rank(x) == 2 else c))" << size_t{1};
    QTest::newRow("in the other branch") << "y = Gelu(x) if rank(x) == 2 else Relu(x)" << size_t{1};
    QTest::newRow("unused") << "g = Gelu(x)\n y = Relu(x)" << size_t{1};
    QTest::newRow("overwritten") << "y = Gelu(x)\n y = Relu(x)" << size_t{1};
    QTest::newRow("of a name that has changed") << "old = x\n x = c\n y = Mul(old, Gelu(x))" << size_t{1};
  }
  void anOperatorThatTheOpsetLacksStopsOnlyWhatNeedsItsNode() {
    QFETCH(QString, rewrite);
    QFETCH(size_t, matches);
    const RuleText text = RuleText::probe("match { y = Sub(x, c) }\n rewrite {\n" + rewrite.toStdString() + "\n}");
    const std::string graph = "g (float[2] x) => (float[2] y) <float[2] c = {1, 2}> { y = Sub(x, c) }";
    Model model = modelOf(graph, 18);
    const Findings found = text.findIn(model);
    QCOMPARE(found.matches.size(), matches);
    QCOMPARE(found.nearMisses.size(), 1 - matches);
    QCOMPARE(applyRules(model, text.rules()).edits.size(), matches);
    Model newer = modelOf(graph, 20);
    QCOMPARE(applyRules(newer, text.rules()).edits.size(), size_t{1});
  }

  void theLaterOfTwoNamesForOneValueDecidesWhichOpsetIsNeeded() {
    const RuleText text =
        RuleText::probe("match {\n y = Cast?(t, ...)\n t = Relu(x)\n}\n rewrite {\n y = Gelu(x)\n t = Max(x, 0)\n}");
    Model model = modelOf("g (float[2] x) => (float[2] y) { y = Relu(x) }");
    applyRules(model, text.rules());
    QCOMPARE(operatorsOf(model), "Max");
  }

  void foldingFollowsARuleThatChangesAValue() {
    const RuleText text = RuleText::probe("match { y = Add(a: const, b: const) }\n rewrite { y = Mul(a, b) }");
    Rules rules = text.rules();
    append(rules, builtIn({"fold_constants"}));
    Model model = modelOf(
        "g (int64[1] x) => (int64[1] w) <int64[1] a = {2}, int64[1] b = {10}> { y = Add(a, b)  z = Neg(y)  w = Sub(x, "
        "z) }");
    applyRules(model, rules);
    QCOMPARE(valueNamed(model, "z").constant->integers(), Sizes{-20});
  }

  void anOutputLosesItsIdentityOnceAnEqualConstantHasANode() {
    Model model = modelOf(
        "g (float[2] x) => (float[2] t, float[2] y) <float[2] w = {1, 2}> {\n"
        " c = Constant<value = float[2] {1, 2}>()  t = Mul(x, c)  y = Identity(w) }");
    applyRules(model, builtIn({"identity", "equal_constants"}));
    QCOMPARE(operatorsOf(model), "Mul");
  }

  void anAttributeMayHaveAnyName() {
    Model model = modelOf("g (float[4] x) => (float[] y) { y = local.Old <k = 1> (x) }");
    model.mutate(valueNamed(model, "y").producer).attributes[0].name = "#k";
    applyRules(model,
               RuleText::probe("match { y = local.Old(x, **rest) }\nrewrite { y = local.New(x, **rest) }").rules());
    QCOMPARE(operatorsOf(model), "New");
    QVERIFY(model[valueNamed(model, "y").producer].attribute("#k"));
  }

  void aWeightOfAnySizeIsTransposed() {
    constexpr int rows = 300;
    constexpr int columns = 700;
    std::vector<std::string> numbers(size_t{rows} * columns);
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::to_string(i);
    Model model = modelOf(fmt::format(
        "g (float[1, {1}] x) => (float[] y) <float[{0}, {1}] w = {{{2}}}> {{ t = Transpose(w)  y = MatMul(x, t) }}",
        rows, columns, join(numbers)));
    applyRules(model, builtIn({"transpose_constant"}));
    const std::vector<double> moved = valueNamed(model, "t").constant->numbers();
    for (size_t i = 0; i < moved.size(); ++i) QCOMPARE(static_cast<size_t>(moved[i]), i % rows * columns + i / rows);
  }

  void aWeightThatWouldOverflowIsLeft() {
    // 30000 and 8, as float16.
    Model model = modelOf(
        "g (float16[1, 1, 2] x) => (float16[] y) <float16[1, 1, 1] w = {30547}, float16 s = {18432}> { c = Conv(x, w)  "
        "y = Mul(c, s) }");
    VERIFY_HAS(join(applyRules(model, builtIn({"conv_scale"})).warnings), "not a finite float16");
    QCOMPARE(operatorsOf(model), "Conv Mul");
  }

  void anUndefinedDivisionIsLeft() {
    const auto warnings = [](const std::string& body) {
      Model model = modelOf("g () => (int32[] y) " + body);
      return join(applyRules(model, builtIn({"fold_constants"})).warnings);
    };
    VERIFY_HAS(warnings("<int32 a = {4}, int32 b = {0}> { y = Mod(a, b) }"), "divides by zero");
    VERIFY_HAS(warnings("<int32 a = {-2147483648}, int32 b = {-1}> { y = Div(a, b) }"), "overflows");
  }

  void rulesThatNeverSettleAreNamedAndUndone() {
    Model model = modelOf("g (float[4] x) => (float[] y) { y = Relu(x) }");
    const std::string before = bytesOf(model);
    const RuleText text(
        "rule there {\n match { y = Relu(x) }\n rewrite { y = Max(x, 0) }\n}\nrule back {\n match { y = Max(x, 0) }\n "
        "rewrite { y = Relu(x) }\n}");
    const std::string message = errorOf([&] { applyRules(model, text.rules()); });
    VERIFY_HAS(message, "`there`");
    VERIFY_HAS(message, "`back`");
    QCOMPARE(bytesOf(model), before);
  }

  void conversionKeepsResults_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<int>("from");
    QTest::addColumn<int>("to");
    const auto row = [](const char* body, int from, int to) { QTest::newRow(body) << std::string(body) << from << to; };
    row("{ y = Softmax <axis = 2> (x) }", 11, 13);
    row("{ y = Softmax(x) }", 13, 11);
    row("{ y = Clip <min = -0.5> (x) }", 9, 21);
    row("{ y = Pad <pads = [0, 0, 1, 0, 0, 0, 0, 2], value = 1.5> (x) }", 9, 18);
    row("{ a = Slice <starts = [1], ends = [3], axes = [2]> (x)  y = ReduceSum <axes = [1]> (a) }", 9, 18);
    row("{ a, y = Split <axis = 3> (x) }", 11, 18);
    row("{ a, y = Split <axis = 1, num_outputs = 2> (x) }", 18, 11);
    row("<float[4] s = {1, 1, 2, 1.5}> { y = Upsample <mode = \"linear\"> (x, s) }", 9, 14);
    row("<float[4] s = {1, 1, 2, 3}> { y = Resize(x, s) }", 10, 11);
    row("<float[4] s = {1, 1, 1.7, 0.6}> { y = Resize(x, s) }", 10, 13);
    row("<float[4] s = {1, 1, 0.8, 2.5}> { t = Abs(s)  y = Resize(x, t) }", 10, 11);
    row("<float[4] s = {1, 1, 2, 3}> { y = Resize(x, s) }", 10, 9);
    row("{ y = local.f(x) } <domain: \"local\", opset_import: [\"\" : 11]> f (v) => (r) { r = Unsqueeze <axes = [0]> "
        "(v) }",
        11, 14);
  }
  void conversionKeepsResults() {
    QFETCH(const std::string, body);
    QFETCH(const int, from);
    QFETCH(const int, to);
    Workspace workspace(modelOf("g (float[2, 3, 4, 4] x) => (float[] y) " + body, from));
    const std::string original = bytesOf(workspace.model());
    QVERIFY(workspace.convertOpset(to));
    QCOMPARE(workspace.model().opset(), to);
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Verification::Result::Same, verdict.summary().c_str());
    workspace.goTo(0);
    QCOMPARE(bytesOf(workspace.model()), original);
  }

  void aConversionThatWouldChangeResultsIsRefused() {
    const auto refusal = [](const std::string& body, int from, int to) {
      Workspace workspace(modelOf("g (float[2, 5] x) => (float[] y) " + body, from));
      return errorOf([&] { workspace.convertOpset(to); });
    };
    const std::string shrinks = R"(<float[2] s = {1, 0.6}> {
      y = Resize <coordinate_transformation_mode = "asymmetric", nearest_mode = "floor"> (x, , s) })";
    VERIFY_HAS(refusal(shrinks, 13, 10), "an axis that shrinks");
    VERIFY_HAS(refusal(shrinks, 13, 9), "an axis that shrinks");
    QCOMPARE(refusal("<float[2] s = {1, 2}> { y = Resize(x, s) }", 10, 13), "no error");
    VERIFY_HAS(refusal("{ a, y = Dropout(x) }", 9, 13), "its mask");
    QCOMPARE(refusal("{ y, mask = Dropout(x) }", 9, 13), "no error");
  }

  void aDoubleIsNotRoundedIntoAnAttribute() {
    const auto converted = [](const std::string& low) {
      Workspace workspace(
          modelOf("g (double[4] x) => (double[] y) <double low = {" + low + "}> { y = Clip(x, low) }", 13));
      workspace.convertOpset(10);
      return operatorsOf(workspace.model());
    };
    QCOMPARE(converted("0.1"), "Max");
    QCOMPARE(converted("0.5"), "Clip");
  }

  void anImpossibleConversionNamesTheNode() {
    Workspace workspace(modelOf("g (int32[4] x) => (int32[] y) { y = BitwiseNot(x) }"));
    QCOMPARE(errorOf([&] { workspace.convertOpset(13); }),
             "cannot convert the BitwiseNot `y` to opset 13: that opset lacks BitwiseNot");
    QCOMPARE(workspace.model().opset(), 18);
  }
};

GRAFT_TEST(RewriteTest);

}  // namespace
}  // namespace graft::test

#include "rewrite_test.moc"
