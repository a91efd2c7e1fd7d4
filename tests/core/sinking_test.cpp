// The passes that move Transposes and unroll Loops, and the minimum cut behind the first.
#include "core/base/min_cut.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// `body` reads `t`, the input with its channels last, and makes `u`, which is transposed back.
std::string between(const std::string& body, const std::string& constants = "int64[1] one = {1}") {
  return fmt::format(R"(g (float[2, 3, 4, 5] x, float[2, 3, 4, 5] z) => (float[] y) <{}> {{
    t = Transpose <perm = [0, 2, 3, 1]> (x)  {}  y = Transpose <perm = [0, 3, 1, 2]> (u) }})",
                     constants, body);
}

std::string loopOf(int turns, const std::string& body, const std::string& outputs = "y") {
  const bool scans = outputs != "y";
  return fmt::format(R"(g (float[3] x) => (float[] y{}) <int64 n = {{{}}}, bool go = {{1}}> {{
    {} = Loop(n, go, x) <body = b (int64 i, bool c, float[3] v) => (bool d, float[3] w{}) {{ {} }}> }})",
                     scans ? ", float[] all" : "", turns, outputs, scans ? ", float[3] each" : "", body);
}

class SinkingTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void rewrites_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("operators");
    QTest::addColumn<int>("opset");
    const auto row = [](const char* title, const std::string& graph, const std::string& operators, int opset = 18) {
      QTest::newRow(title) << graph << operators << opset;
    };
    const std::string other = "s = Transpose <perm = [0, 2, 3, 1]> (z)  ";
    row("two inputs", between(other + "r = Relu(s)  u = Concat <axis = -1> (t, r)"), "Relu Concat");
    row("two outputs", between("a, b = Split <axis = 1, num_outputs = 2> (t)  u = Mul(a, b)"), "Split Mul");
    row("a list for each axis", between(R"(u = Pad <mode = "edge"> (t, p))", "int64[8] p = {0, 1, 2, 0, 0, 0, 1, 3}"),
        "Pad");
    row("an old attribute", between("u = Pad <pads = [0, 1, 2, 0, 0, 0, 1, 3]> (t)"), "Pad", 9);
    row("default axes", between("u = Slice(t, a, b)", "int32[2] a = {0, 1}, int32[2] b = {1, 3}"), "Slice");
    row("a slope", between("u = PRelu(t, k)", "float[3] k = {0.1, 0.2, 0.3}"), "PRelu");
    row("a norm",
        between("m = ReduceMean(t, a)  d = Sub(t, m)  n = ReduceL2(d, a)  u = Div(d, n)", "int64[2] a = {1, 2}"),
        "ReduceMean Sub ReduceL2 Div");
    row("an axis that goes and comes", between("r = ReduceMax <keepdims = 0> (t, one)  u = Unsqueeze(r, one)"),
        "ReduceMax Unsqueeze");
    row("interpolation", between(R"(u = Resize <mode = "linear"> (t, , k))", "float[4] k = {1, 2, 2, 1}"), "Resize");
    row("interpolation of channels stays",
        between(R"(u = Resize <mode = "linear"> (t, , k))", "float[4] k = {1, 1, 2, 2}"), "Transpose Resize Transpose");
    row("an old Softmax stays", between("u = Softmax <axis = 3> (t)"), "Transpose Softmax Transpose", 11);
    row("a branch that would need more Transposes stays",
        between("a, b = Split <axis = 1, num_outputs = 2> (t)  p = MatMul(a, k)  q = MatMul(b, k)  r = Add(p, q)  "
                "m = ReduceMax <keepdims = 0> (r)  u = Mul(t, m)",
                "float[3] k = {1, 2, 3}"),
        "Transpose Split MatMul MatMul Add ReduceMax Mul");
    row("nothing to gain", "g (float[2, 3] x) => (float[] y) { t = Transpose(x)  y = Relu(t) }", "Transpose Relu");
    row("a value that meets its own Transpose stays",
        "g (float[3, 3] x) => (float[] y) { t = Transpose(x)  r = Relu(t)  s = Transpose(r)  y = Sub(r, s) }",
        "Transpose Relu Transpose Sub");

    const std::string goOn = "d = Identity(c)  ";
    row("two turns", loopOf(2, goOn + "w = Add(v, x)"), "Add Add");
    row("the turn, and a scan output",
        loopOf(2, goOn + "f = Cast <to = 1> (i)  w = Add(v, f)  each = Neg(w)", "y, all"),
        "Add Add Cast Cast Concat Neg Neg Unsqueeze Unsqueeze");
    row("no turn", loopOf(0, goOn + "w = Add(v, x)"), "Identity");
    row("many turns stay", loopOf(100, goOn + "w = Add(v, x)"), "Add Identity Loop");
    row("a Loop that may stop early stays", loopOf(3, "d = Not(c)  w = Add(v, x)"), "Add Loop Not");
  }
  void rewrites() {
    QFETCH(const std::string, graph);
    QFETCH(const std::string, operators);
    QFETCH(const int, opset);
    const auto sorted = [](const std::string& words) {
      QStringList list = QString::fromStdString(words).split(' ');
      list.sort();
      return list.join(' ');
    };
    Workspace workspace(modelOf(graph, opset));
    const std::string original = bytesOf(workspace.model());
    const bool changed = workspace.applyRules(builtIn({"sink_transposes", "unroll_loop"}));
    QCOMPARE(sorted(operatorsOf(workspace.model())), sorted(operators));
    if (!changed) return;
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Verification::Result::Same, verdict.summary().c_str());
    workspace.goTo(0);
    QCOMPARE(bytesOf(workspace.model()), original);
  }

  void aSharedWeightIsNotCopied() {
    std::string numbers = "0";
    for (int i = 1; i < 60; ++i) numbers += fmt::format(", {}", i);
    const std::string weight = "float[4, 5, 3] k = {" + numbers + "}";
    Workspace own(modelOf(between("a = Add(t, k)  u = Mul(a, k)", weight)));
    own.applyRules(builtIn({"sink_transposes"}));
    QCOMPARE(operatorsOf(own.model()), "Add Mul");
    QCOMPARE(own.model().weightBytes(), 240U);

    Workspace shared(
        modelOf(between("f = Flatten(k)  s = ReduceMax <keepdims = 0> (f)  a = Add(t, k)  u = Mul(a, s)", weight)));
    shared.applyRules(builtIn({"sink_transposes"}));
    QCOMPARE(shared.model().weightBytes(), 240U);
    QCOMPARE(countOf(shared.model(), "Transpose"), 2U);
  }

  void aChangeFarFromTheTransposesIsSeen() {
    Workspace workspace(
        modelOf(between("a = Relu(t)  b = Tanh(a)  f = Flatten(b)  r = Reshape(f, s)  c = Neg(r)  u = Exp(c)",
                        "int64[4] s = {2, 4, 5, 3}")));
    workspace.applyRules(builtIn({"sink_transposes", "reshape_reshape"}));
    QCOMPARE(operatorsOf(workspace.model()), "Relu Tanh Neg Exp");
  }

  void turnsShareTheirConstants() {
    Workspace workspace(
        modelOf(loopOf(3, "d = Identity(c)  k = Constant <value = float[3] {1, 2, 3}> ()  w = Mul(v, k)")));
    workspace.applyRules(builtIn({"unroll_loop"}));
    QCOMPARE(operatorsOf(workspace.model()), "Mul Mul Mul");
    QCOMPARE(workspace.model().weightBytes(), 12U);
  }

  void branchesThatAgreeNeedNoIf() {
    const auto graph = [](const char* other) {
      return modelOf(fmt::format(R"(g (float[3] x, float[3] z, bool c) => (float[] y) {{
        i = If(c) <then_branch = t () => (float[] p) {{ p = Identity(x) }},
                   else_branch = e () => (float[] q) {{ q = Identity({}) }}>  y = Neg(i) }})",
                                 other));
    };
    Workspace same(graph("x"));
    same.applyRules(builtIn({"cleanup"}));
    QCOMPARE(operatorsOf(same.model()), "Neg");
    QVERIFY(!Workspace(graph("z")).applyRules(builtIn({"cleanup"})));
  }

  void aLoopThatHidesAWrongShapeStays() {
    std::string graph = loopOf(2, "d = Identity(c)  w = Add(v, x)");
    graph.replace(graph.find("float[] y"), 7, "float[4]");
    Workspace workspace(modelOf(graph));
    workspace.applyRules(builtIn({"unroll_loop"}));
    QCOMPARE(countOf(workspace.model(), "Loop"), 1U);
  }

  void seededRandomTurnsStay() {
    Workspace workspace(modelOf(loopOf(2, "d = Identity(c)  r = RandomUniformLike <seed = 1.0> (v)  w = Add(v, r)")));
    QVERIFY(!workspace.applyRules(builtIn({"unroll_loop"})));
  }

  void theCutIsTheSmallestOfTheCheapest() {
    constexpr size_t items = 6;
    for (uint64_t seed = 1; seed <= 200; ++seed) {
      Random random(seed);
      MinCut cut(items);
      std::vector<int64_t> costs(1U << items);
      for (int charges = 0; charges < 8; ++charges) {
        const auto mask = static_cast<size_t>(random.between(1, 63)) & static_cast<size_t>(random.between(1, 63));
        const int64_t cost = random.between(1, 3);
        std::vector<size_t> group;
        for (size_t item = 0; item < items; ++item) {
          if ((mask >> item & 1U) != 0) group.push_back(item);
        }
        if (charges % 2 == 0) cut.chargeIfAnyChosen(group, cost);
        if (charges % 2 == 1) cut.chargeIfAnyLeft(group, cost);
        for (size_t choice = 0; choice < costs.size(); ++choice)
          costs[choice] += (mask & (charges % 2 == 0 ? choice : ~choice)) != 0 ? cost : 0;
      }
      const std::vector<bool> chosen = std::move(cut).solve();
      size_t choice = 0;
      for (size_t item = 0; item < items; ++item) choice |= chosen[item] ? size_t{1} << item : 0;
      // The smallest of the cheapest is part of all others, so it comes first.
      QCOMPARE(choice, static_cast<size_t>(std::ranges::min_element(costs) - costs.begin()));
    }
  }
};

GRAFT_TEST(SinkingTest);

}  // namespace
}  // namespace graft::test

#include "sinking_test.moc"
