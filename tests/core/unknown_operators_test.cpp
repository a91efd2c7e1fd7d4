// Checks around what cannot be run, with libraries of kernels, and beside random nodes.
#include <QFile>

#include "core/base/algorithm.h"
#include "core/edits/make_edit.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_model.h"
#include "core/verify/examples.h"
#include "core/worker/operator_libraries.h"
#include "core/worker/worker.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto gated =
    "g (float[n, 8] v) => (float[n, 8] y) { x = Neg(v)  s = Sigmoid(x)  m = Mul(x, s)  a = Abs(m)  y = Sin(a) }";

std::string rule(const std::string& name, const std::string& match, const std::string& rewrite) {
  return fmt::format("rule {} {{ match {{ {} }}\n rewrite {{ {} }} }}\n", name, match, rewrite);
}

std::string fuseInto(const std::string& op) { return rule("fuse", "y = Mul(x, Sigmoid(x))", "y = " + op + "(x)"); }

Verification verdictOf(const std::string& graph, const std::string& rules) {
  Workspace workspace(modelOf(graph));
  if (!workspace.applyRules(RuleText(rules).rules())) fail("nothing matches");
  return workspace.verify({defaultRuntime()});
}

/// "same 1/0" with the rewrites that are assumed and unchecked, or "different by RULE".
std::string briefOf(const Verification& verdict) {
  if (verdict.result == Verification::Result::Different) return "different by " + verdict.rule;
  return fmt::format("{} {}/{}", nameOf(verdict.result), verdict.rewritesAssumed, verdict.rewritesUnchecked);
}

class UnknownOperatorsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void cleanup() { useOperatorLibraries({}); }

  void verdicts_data() {
    QTest::addColumn<QString>("graph");
    QTest::addColumn<QString>("rules");
    QTest::addColumn<QString>("verdict");
    const auto row = [](const char* name, const std::string& graph, const std::string& rules, const char* verdict) {
      QTest::newRow(name) << QString::fromStdString(graph) << QString::fromStdString(rules) << verdict;
    };
    const std::string fuse = fuseInto("acme.Silu");
    const std::string right = rule("right", "y = Abs(x)", "y = Max(x, Neg(x))");
    const std::string wrong = rule("wrong", "y = Abs(x)", "y = Relu(x)");
    row("on trust", gated, fuse, "same 1/0");
    row("a right rule after it", gated, fuse + right, "same 1/0");
    row("a wrong rule after it", gated, fuse + wrong, "different by wrong");
    row("a wrong rule before it", gated, fuse + rule("wrong", "y = Neg(x)", "y = x"), "different by wrong");
    row("one upon another", gated, fuse + rule("more", "y = Abs(acme.Silu(x))", "y = acme.AbsSilu(x)"), "same 2/0");
    row("in the standard domain", gated, fuseInto("\"Plugin\""), "same 1/0");
    row("inside a body", gated, "operator acme.Outer(x) { y = acme.Inner(x) }\n" + fuseInto("acme.Outer"), "same 1/0");
    row("nothing else", "g (float[8] x) => (float[8] y) { s = Sigmoid(x)  y = Mul(x, s) }", fuse, "inconclusive 1/0");
    row("in a branch",
        "g (bool c, float[8] x) => (float[8] y) { r = If(c) <then_branch = t () => (float[8] a) { s = Sigmoid(x)  a = "
        "Mul(x, s) },"
        " else_branch = e () => (float[8] b) { b = Abs(x) }>  y = Sin(r) }",
        fuse + right, "same 1/0");

    const std::string arrives =
        "g (float[n, 8] x) => (float[n, 8] y) { a = Abs(x)  t = local.Foo(a)  b = Abs(t)  y = Sin(b) }";
    row("it comes with one", arrives, right, "same 0/0");
    row("wrong beside it", arrives, wrong, "different by wrong");
    row("a wildcard ends at it", arrives, rule("wrong", "y = Abs(t: _(x))", "y = Neg(t)"), "different by wrong");
    row("it is lowered", arrives, rule("lower", "y = local.Foo(x)", "y = Cos(x)"), "inconclusive 0/1");
    row("it is dropped", arrives, rule("drop", "y = local.Foo(x)", "y = x"), "inconclusive 0/1");
    row("its shape is declared",
        "g (float[n, 8] x) => (float[n, 2] y) <float[3, 2] w = {1, 2, 3, 4, 5, 6}, float[n, 3] t> { t = local.Foo(x)  "
        "b = Abs(t)  y = MatMul(b, w) }",
        right, "same 0/0");
    row("its shape is guessed wrong",
        "g (float[n, 8] x) => (float[n, 2] y) <float[3, 2] w = {1, 2, 3, 4, 5, 6}> { a = Abs(x)  t = local.Foo(a)  y = "
        "MatMul(t, w) }",
        wrong, "different by wrong");

    row("and the site lies behind it",
        "g (float[n, 8] x) => (float[n, 2] y) <float[3, 2] w = {1, 2, 3, 4, 5, 6}> { t = local.Foo(x)  a = Abs(t)  y = "
        "MatMul(a, w) }",
        wrong, "different by wrong");
    row("a truth that follows from its rank",
        "g (float[8] x) => (float[8] y) <int64 two = {2}> { t = local.Foo(x)  s = Shape(t)  n = Size(s)  e = Equal(n, "
        "two)  o = Not(e)  c = Cast<to = 9>(o)  y = Where(c, x, t) }",
        rule("right", "y = Cast(x: bool, to = bool)", "y = x"), "same 0/0");

    const std::string onlyFlat = rule("flat", "y = Softmax(x, axis = -1)", "y = Softmax(x, axis = 1)");
    row("right only for the rank that is guessed",
        "g (float[n, 8] x) => (float y) { t = local.Foo(x)  s = Softmax<axis = -1>(t)  y = ReduceMax<keepdims = 0>(s) "
        "}",
        onlyFlat, "inconclusive 0/1");
    row("a wrong second result", "g (float[8] x) => (float[8] y, float[8] z) { y = Sin(x)  z = Cos(x) }",
        rule("wrong", "s = Sin(x); c = Cos(x)", "s = acme.Sin(x); c = Abs(x)"), "different by wrong");
    row("a wrong result beside one that is lowered",
        "g (float[8] x) => (float[8] y, float[8] z) { y = local.Foo(x)  z = Cos(x) }",
        rule("wrong", "s = local.Foo(x); c = Cos(x)", "s = Sin(x); c = Abs(x)"), "different by wrong");

    const std::string noisy =
        "g (float[4, 8] x) => (float[4, 8] y) { r = RandomUniformLike(x)  a = Abs(r)  y = Add(x, a) }";
    const std::string drops =
        "g (float[4, 8] x) => (float[4, 8] y) <float p = {0.5}, bool t = {1}> { a = Abs(x)  y = Dropout(a, p, t) }";
    row("wrong beside a generator", noisy, rule("wrong", "y = Add(x, Abs(r: RandomUniformLike(x)))", "y = Mul(x, r)"),
        "different by wrong");
    row("wrong with a new generator", noisy,
        rule("wrong", "y = Add(x, Abs(RandomUniformLike(x)))", "y = Sub(x, RandomUniformLike(x))"),
        "different by wrong");
    row("a generator is lost", noisy, rule("wrong", "y = Add(x, Abs(RandomUniformLike(x)))", "y = x"),
        "different by wrong");
    row("right within its range", noisy, rule("right", "y = Abs(RandomUniformLike(x))", "y = RandomUniformLike(x)"),
        "inconclusive 0/0");
    row("another generator", noisy, rule("other", "y = Abs(RandomUniformLike(x))", "y = RandomNormalLike(x)"),
        "inconclusive 0/1");
    row("wrong before a Dropout", drops, rule("wrong", "y = Dropout(Abs(x), p, t)", "y = Dropout(Neg(x), p, t)"),
        "different by wrong");
    row("right across a Dropout", drops, rule("right", "y = Dropout(Abs(x), p, t)", "y = Abs(Dropout(x, p, t))"),
        "inconclusive 0/0");
    row("a Dropout is lost", drops, rule("wrong", "y = Dropout(x, _, _)", "y = Identity(x)"), "different by wrong");
    row("as if it kept all", drops, rule("other", "y = Dropout(x, _, _)", "y = Mul(x, 2)"), "inconclusive 0/1");
  }

  void verdicts() {
    const QFETCH(QString, graph);
    const QFETCH(QString, rules);
    const QFETCH(QString, verdict);
    const Verification found = verdictOf(graph.toStdString(), rules.toStdString());
    QVERIFY2(briefOf(found) == verdict.toStdString(), (briefOf(found) + ": " + found.summary()).c_str());
  }

  void nothingClaimsMoreThanWasRun() {
    const Verification verdict = verdictOf(gated, fuseInto("acme.Silu"));
    QVERIFY(verdict.isPartial());
    VERIFY_HAS(verdict.summary(), "acme.Silu did not run");
    VERIFY_HAS(verdict.summary(), "1 rewrite is taken on trust");
    const RuleText text = RuleText::probe(
        "match { y = Abs(x) }\nrewrite { y = acme.Abs(x) }\nexample (x: float[8]) { y = Sin(Abs(Neg(x))) }");
    const ExampleResult example = runExample(*text.rules()[0], text.rules()[0]->examples[0], {defaultRuntime()});
    QVERIFY(example.failure.empty() && example.runAt.empty());
  }

  void twoFilesAreComparedAroundWhatTheyShare() {
    const auto verdict = [](const std::string& nodes) {
      const auto with = [](const std::string& text) {
        return modelOf("g (float[8] x) => (float[8] y) { " + text + " }");
      };
      return nameOf(
          checkModels(with("a = Abs(x)  t = local.Foo<k = 1>(a)  y = Neg(t)"), with(nodes), {defaultRuntime()}).result);
    };
    QCOMPARE(verdict("n = Neg(x)  b = Max(x, n)  t = local.Foo<k = 1>(b)  y = Neg(t)"), "same");
    QCOMPARE(verdict("a = Abs(x)  t = local.Foo<k = 1>(x)  y = Neg(t)"), "different");
    QCOMPARE(verdict("a = Abs(x)  t = local.Foo<k = 1>(a)  y = Abs(t)"), "different");
    QCOMPARE(verdict("a = Abs(x)  t = local.Foo<k = 2>(a)  y = Neg(t)"), "not_checked");
  }

  void twoFilesThatDifferWhereNothingRunsAreNotSame_data() {
    QTest::addColumn<QString>("nodes");
    QTest::addColumn<QString>("alike");
    // The second file has Mul for the Add.
    QTest::newRow("in a branch that no input takes")
        << "u = local.Foo(x)  s = ReduceSum<keepdims = 0>(u)  c = Greater(s, k)  y = If(c) <then_branch = t () => "
           "(float[8] a) { a = Add(u, x) }, else_branch = e () => (float[8] b) { b = Abs(u) }>"
        << "same";
    QTest::newRow("in a random input") << "r = RandomUniformLike(x)  s = Add(x, r)  t = local.Foo(s)  y = Sub(t, x)"
                                       << "inconclusive";
    QTest::newRow("in a sequence") << "a = Add(x, x)  s = SequenceConstruct(a)  t = local.Foo(x, s)  y = Neg(t)"
                                   << "inconclusive";
    QTest::newRow("beside one that nothing reads") << "dead = local.Foo(x)  y = Add(x, x)" << "same";
  }

  void twoFilesThatDifferWhereNothingRunsAreNotSame() {
    QFETCH(QString, nodes);
    const QFETCH(QString, alike);
    const auto with = [](const QString& text) {
      return modelOf("g (float[8] x) => (float[8] y) <float k = {1e9}> { " + text.toStdString() + " }");
    };
    const Model first = with(nodes);
    QCOMPARE(nameOf(checkModels(first, with(nodes), {defaultRuntime()}).result), alike.toStdString());
    const Verification verdict = checkModels(first, with(nodes.replace("Add", "Mul")), {defaultRuntime()});
    QVERIFY2(verdict.result != Verification::Result::Same, verdict.summary().c_str());
  }

  void aLargeWeightInPlaceOfAComputedInputIsNotTakenOnTrust() {
    const auto with = [](const std::string& nodes) {
      return modelOf("g (float[8] x) => (float[8] y) <float[1] w = {1}> { " + nodes + "  y = Neg(t) }");
    };
    Model second = with("t = local.Foo(x, w)");
    const ValueId weight = second[second.nodes()[0]].inputs[1];
    constexpr int64_t count = 1'100'000;
    second.set(change::Initializer{weight, Tensor::ofNumbers(DataType::Float, {count}, std::vector<double>(count))});
    second.mutate(weight).facts = second[weight].constant->facts();
    QCOMPARE(nameOf(checkModels(with("n = Neg(w)  t = local.Foo(x, n)"), second, {defaultRuntime()}).result),
             "not_checked");
  }

  void aConversionIsUncheckedWhereOnlySitesRun() {
    Workspace workspace(
        modelOf("g (float[n, 8] x) => (float[n, 2] y) <float[3, 2] w = {1, 2, 3, 4, 5, 6}> { a = Abs(x)  "
                "u = Clip<min = 0.0, max = 1.0>(a)  t = local.Foo(u)  y = MatMul(t, w) }",
                10));
    QVERIFY(workspace.convertOpset(13));
    QVERIFY(workspace.applyRules(RuleText(rule("right", "y = Abs(x)", "y = Max(x, Neg(x))")).rules()));
    QCOMPARE(briefOf(workspace.verify({defaultRuntime()})), "same 0/1");
  }

  void trustIsStillCountedAfterAnEdit() {
    Model model = modelOf(gated);
    std::vector<Edit> edits = applyRules(model, RuleText(fuseInto("acme.Silu")).rules()).edits;
    edits.push_back(makeEdit(model, BypassNode{{"x"}}).value());
    edits.push_back(
        std::move(applyRules(model, RuleText(rule("right", "y = Abs(x)", "y = Max(x, Neg(x))")).rules()).edits.at(0)));
    QCOMPARE(briefOf(checkEdits(model, addressesOf(edits), {defaultRuntime()})), "same 1/0");
  }

  void aBodyThatCannotBeWrittenSaysWhy() {
    VERIFY_HAS(verdictOf("g (float[n, 2, 4] x) => (float[n, 8] y) { f = Flatten(x)  y = Neg(f) }",
                         "operator acme.F(x) { y = Reshape(x, [dim(x, 0), -1]) }\n" +
                             rule("r", "y = Flatten(x)", "y = acme.F(x)"))
                   .reason,
               "in the body of acme.F, the size n is not a known number");
  }

  void aLibraryGivesKernels() {
    useOperatorLibraries({siblingProgram("acme_operators.so")});
    const Verification right = verdictOf(gated, fuseInto("acme.Silu"));
    QCOMPARE(briefOf(right), "same 0/0");
    QVERIFY(!right.isPartial());
    QCOMPARE(briefOf(verdictOf(gated, fuseInto("acme.Swish"))), "different by fuse");
    QCOMPARE(briefOf(verdictOf(gated, fuseInto("acme.Crash"))), "different by fuse");
    QCOMPARE(briefOf(verdictOf(gated, fuseInto("acme.Other"))), "same 1/0");
    // With both, both must be right.
    VERIFY_HAS(verdictOf(gated, "operator acme.Swish(x) { y = Mul(x, Sigmoid(x)) }\n" + fuseInto("acme.Swish")).reason,
               "with the kernel of acme.Swish");
    QCOMPARE(briefOf(verdictOf(gated, "operator acme.Silu(x) { y = Relu(x) }\n" + fuseInto("acme.Silu"))),
             "different by fuse");

    QFile maps("/proc/self/maps");
    QVERIFY(maps.open(QIODevice::ReadOnly));
    QVERIFY(!maps.readAll().contains("acme_operators"));
    useOperatorLibraries({});
    QCOMPARE(briefOf(verdictOf(gated, fuseInto("acme.Silu"))), "same 1/0");
  }

  void aBadLibraryIsRefused() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "text.so", "no library");
    for (const Path& file :
         {folder.path() / "text.so", folder.path() / "missing.so", siblingProgram("crashing_operators.so")}) {
      VERIFY_HAS(errorOf([&] { useOperatorLibraries({file}); }), file.string());
      QVERIFY(operatorLibraries().empty());
    }
  }
};

GRAFT_TEST(UnknownOperatorsTest);

}  // namespace
}  // namespace graft::test

#include "unknown_operators_test.moc"
