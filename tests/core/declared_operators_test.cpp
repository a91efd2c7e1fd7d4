// Operators that rule files declare: their schemas, their bodies in the checks, and their functions.
#include "core/authoring/assist.h"
#include "core/authoring/drafts.h"
#include "core/authoring/rule_file.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/replay.h"
#include "core/inspect/details.h"
#include "core/io/model_file.h"
#include "core/ops/definition.h"
#include "core/refute/refute.h"
#include "core/rewrite/add_functions.h"
#include "core/verify/check_model.h"
#include "core/verify/examples.h"
#include "core/worker/worker.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using enum Verification::Result;

constexpr auto gated = "g (float[n, 8] x) => (float[n, 8] y) { s = Sigmoid(x)  m = Mul(x, s)  y = Neg(m) }";
const char* const fuse =
    "rule silu { match { y = Mul(x, Sigmoid(x)) }\n rewrite { y = acme.Silu(x) }\n"
    " example (x: float[2, 4]) { y = Mul(x, Sigmoid(x)) } }\n";

std::string siluWith(const std::string& gate) {
  return fmt::format("operator acme.Silu(x) \"Gates itself.\" {{ y = Mul(x, {}(x)) }}\n{}", gate, fuse);
}

std::string errorsIn(const std::string& text) {
  return errorOf([&] { const RuleText rules(text); });
}

size_t functionsIn(const Model& model) {
  return std::ranges::count_if(model.graphs(), [&](GraphId id) { return model[id].isFunction; });
}

class DeclaredOperatorsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aRightBodyIsSameAndBecomesAFunction_data() {
    QTest::addColumn<QString>("rules");
    QTest::addColumn<QString>("graph");
    QTest::addColumn<int>("functions");
    const auto row = [](const char* name, const std::string& declaration, const char* match, const char* rewrite,
                        const char* graph, int functions = 1) {
      QTest::newRow(name) << QString::fromStdString(fmt::format("{}\nrule r {{ match {{ {} }}\n rewrite {{ {} }} }}",
                                                                declaration, match, rewrite))
                          << graph << functions;
    };
    const std::string silu = "operator acme.Silu(x) { y = Mul(x, Sigmoid(x)) }";
    const std::string leaky = "operator acme.Leaky(x, slope = 0.01) { y = Max(x, Mul(x, slope)) }";
    row("plain", silu, "y = Mul(x, Sigmoid(x))", "y = acme.Silu(x)", gated);
    row("two slopes share a function", leaky, "y = LeakyRelu(x, alpha = a)", "y = acme.Leaky(x, slope = a)",
        "g (float[8] x) => (float[8] y) { a = LeakyRelu<alpha = 0.2>(x)  y = LeakyRelu<alpha = 0.5>(a) }");
    row("two types get two functions", leaky, "y = LeakyRelu(x, alpha = a)", "y = acme.Leaky(x, slope = a)",
        "g (float[8] x, float16[8] h) => (float[8] y, float16[8] z) { y = LeakyRelu(x)  z = LeakyRelu<alpha = 0.5>(h) "
        "}",
        2);
    row("arithmetic on an attribute gives two functions",
        "operator acme.Leaky(x, cut = 0.5) { y = LeakyRelu(x, alpha = 1 - cut) }", "y = LeakyRelu(x, alpha = a)",
        "y = acme.Leaky(x, cut = 1 - a)",
        "g (float[8] x) => (float[8] y) { a = LeakyRelu<alpha = 0.25>(x)  y = LeakyRelu<alpha = 0.5>(a) }", 2);
    row("attributes of each kind",
        "operator acme.Mix(x, axis = 0, pads = [0, 0], mode = \"edge\", to = float, gains = [1.0], tags = [\"a\"]) {\n"
        " y = Cast(Mul(Softmax(Pad(x, pads, mode = mode), axis = axis), gains), to = to) }",
        "y = Cast(Mul(Softmax(Pad(x, p: const, mode = m), axis = a), g: const), to = t)",
        "y = acme.Mix(x, axis = a, pads = values(p), mode = m, to = t, gains = values(g))",
        "g (float[3, 2] x) => (double[5, 2] y) <int64[4] p = {1, 0, 1, 0}, float[2] k = {2, 3}> {"
        " a = Pad<mode = \"reflect\">(x, p)  b = Softmax<axis = 1>(a)  c = Mul(b, k)  y = Cast<to = 11>(c) }");
    row("several outputs", "operator acme.SinCos(x) { s = Sin(x); c = Cos(x) }", "s = Sin(x); c = Cos(x)",
        "s, c = acme.SinCos(x)", "g (float[8] x) => (float[8] y) { s = Sin(x)  c = Cos(x)  y = Sub(s, c) }");
    row("an output that is not named", "operator acme.SinCos(x) { s = Sin(x); c = Cos(x) }", "y = Sin(x)",
        "y = acme.SinCos(x)", "g (float[8] x) => (float[8] y) { y = Sin(x) }");
    row("optional and starred inputs",
        "operator acme.Total(x, bias?, *more) { y = Sum(x if bias is none else Add(x, bias), *more) }",
        "y = Sum(a, *rest)", "y = acme.Total(a, none, *rest)",
        "g (float[8] x, float[8] w) => (float[8] y) { y = Sum(x, w, w) }");
    row("nested, through a helper, before its declaration",
        "operator acme.Outer(x, k = 1.0) { y = Neg(gate(x)) }\ndef gate(v) = acme.Silu(v)\n" + silu,
        "y = Neg(Mul(x, Sigmoid(x)))", "y = acme.Outer(x)", gated);
    row("an attribute handed down", "operator acme.Outer(x, k = 1.0) { y = acme.Leaky(x, slope = k) }\n" + leaky,
        "y = LeakyRelu(x, alpha = a)", "y = acme.Outer(x, k = a)",
        "g (float[8] x) => (float[8] y) { a = LeakyRelu<alpha = 0.2>(x)  y = LeakyRelu<alpha = 0.5>(a) }");
    row("another domain in the body", "operator acme.Silu(x) { y = com.microsoft.QuickGelu(x, alpha = 1.0) }",
        "y = Mul(x, Sigmoid(x))", "y = acme.Silu(x)", gated);
    row("in a branch", silu, "y = Mul(x, Sigmoid(x))", "y = acme.Silu(x)",
        "g (bool c, float[8] x) => (float[8] y) { y = If(c) <then_branch = t () => (float[8] a) { s = Sigmoid(x)  a = "
        "Mul(x, s) },"
        " else_branch = e () => (float[8] b) { b = Neg(x) }> }");
    row("in a function", silu, "y = Mul(x, Sigmoid(x))", "y = acme.Silu(x)",
        "g (float[8] x) => (float[8] y) { y = local.f(x) }\n<domain: \"local\", opset_import: [\"\" : 18]> f (a) => "
        "(b) { s = Sigmoid(a)  b = Mul(a, s) }",
        2);
    row("a literal takes the type of its neighbour", "operator acme.Scale(x, k) { y = Mul(x, k) }", "y = Add(x, x)",
        "y = acme.Scale(x, 2)", "g (float16[8] x) => (float16[8] y) { y = Add(x, x) }");
  }

  void aRightBodyIsSameAndBecomesAFunction() {
    const QFETCH(QString, rules);
    const QFETCH(QString, graph);
    const QFETCH(int, functions);
    const Model original = modelOf(graph.toStdString());
    Workspace workspace(original.copy());
    // The nodes outlive their rules.
    QVERIFY(workspace.applyRules(RuleText(rules.toStdString()).rules()));
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Same && !verdict.isPartial() && verdict.rewritesUnchecked == 0,
             verdict.summary().c_str());

    Model& model = workspace.borrowModel();
    const std::string fused = bytesOf(model);
    Rewrites added = addFunctions(model);
    QCOMPARE(functionsIn(model), static_cast<size_t>(functions));
    QVERIFY(addFunctions(model).edits.empty());
    const TemporaryFolder folder;
    saveModel(model, folder.path() / "m.onnx");
    const Verification anywhere = checkModels(original, loadModel(folder.path() / "m.onnx"), {defaultRuntime()});
    QVERIFY2(anywhere.result == Same && !anywhere.isPartial(), anywhere.summary().c_str());
    model.undo(added.edits.at(0));
    QCOMPARE(bytesOf(model), fused);
  }

  void anAttributeStaysOneInAnOldOpset() {
    Workspace workspace(
        modelOf("g (float[8] x) => (float[8] y) { a = LeakyRelu<alpha = 0.2>(x)  y = LeakyRelu<alpha = 0.5>(a) }", 11));
    workspace.applyRules(
        RuleText("operator acme.Leaky(x, slope = 0.01) { y = Max(x, Mul(x, slope)) }\n"
                 "rule r { match { y = LeakyRelu(x, alpha = a) }\n rewrite { y = acme.Leaky(x, slope = a) } }")
            .rules());
    Rewrites added = addFunctions(workspace.borrowModel());
    QCOMPARE(functionsIn(workspace.model()), 1U);
    QCOMPARE(checkEdits(workspace.borrowModel(), addressesOf(added.edits), {defaultRuntime()}).result, Same);
  }

  void aWrongBodyIsCaughtEverywhere() {
    const RuleText wrong(siluWith("Tanh"));
    const RuleText right(siluWith("Sigmoid"));
    // Both are open at once, and each keeps its own meaning.
    for (const RuleText* text : {&wrong, &right}) {
      const Rule& rule = *text->rules()[0];
      Workspace workspace(modelOf(gated));
      workspace.applyRules(text->rules());
      QCOMPARE(verified(workspace, false).rule, text == &wrong ? "silu" : "");
      QCOMPARE(runExample(rule, rule.examples[0], {defaultRuntime()}).failure.empty(), text == &right);
      const SearchResult search = searchForCounterexample(rule, {defaultRuntime()}, {10});
      QVERIFY(search.ran > 0);
      QCOMPARE(search.counterexample.empty(), text == &right);
    }
  }

  void theSearchBuildsDeclaredOperators() {
    const RuleText text(
        "operator acme.Leaky(x, slope = 0.01) { y = LeakyRelu(x, alpha = slope) }\n"
        "rule r { match { y = acme.Leaky(x, slope = _) }\n rewrite { y = LeakyRelu(x) } }");
    VERIFY_HAS(searchForCounterexample(*text.rules()[0], {defaultRuntime()}, {50}).counterexample, "slope = ");
  }

  void aBodyGivesShapesAndRefusesWhatItCannotTake() {
    const std::string declared = "operator acme.Flip(x) { y = Transpose(Sigmoid(x)) }\n";
    Model model = modelOf("g (float[2, 8] x) => (float[2, 8] y) { y = Neg(x) }");
    const auto objection = [&](const std::string& value) {
      const RuleText text(declared + "rule r { match { y = Neg(x) }\n rewrite { y = " + value + " } }");
      return text.findIn(model).nearMisses.at(0).differences.at(0).message;
    };
    VERIFY_HAS(objection("acme.Flip(x)"), "from 2×8 to 8×2");
    VERIFY_HAS(objection("Cast(acme.Flip(Cast(x, to = int32)), to = float)"), "in the body of acme.Flip");
  }

  void theFilesOwnNodesTakeTheDeclaration() {
    Workspace workspace(modelOf("g (float[2, 8] x) => (float[8, 2] y) { t = local.Flip(x)  y = Abs(t) }"));
    Library library;
    const Rules rules =
        library.addText("a.graft",
                        "operator local.Flip(x, k = 2) \"Turns it.\" { y = Transpose(x) }\n"
                        "rule lower { match { y = local.Flip(x, k = 2) }\n rewrite { y = Transpose(x) } }");
    workspace.declareOperators(library.operators());
    const Value& flipped = valueNamed(workspace.model(), "t");
    QCOMPARE(typeText(flipped.facts.type), "float 8×2");
    const Details details = detailsOf(workspace.model(), flipped.producer);
    QCOMPARE(details.docTitle, "Declared in a.graft");
    VERIFY_HAS(details.doc, "Turns it.");
    QVERIFY(workspace.applyRules(rules));
    QVERIFY(verified(workspace).result == Same && !verified(workspace).isPartial());

    Workspace again(modelOf("g (float[2, 8] x) => (float[8, 2] y) { t = local.Flip(x)  y = Abs(t) }"));
    replay(again, {.steps = recordSteps(workspace)}, {}, {});
    QCOMPARE(operatorsOf(again.model()), "Transpose Abs");

    workspace.goTo(0);
    workspace.declareOperators({});
    QVERIFY(!flipped.facts.type.shape);
  }

  void aBodyMayBeNewerThanTheModel() {
    for (const auto& [body, result] : {std::pair("HardSwish(x)", Same), {"Gelu(x)", Different}}) {
      Workspace workspace(
          modelOf("g (float[8] v) => (float[8] y) { x = Neg(v)  h = HardSigmoid<alpha = 0.16666667>(x)  m = Mul(x, h)  "
                  "y = Neg(m) }",
                  13));
      QVERIFY(workspace.applyRules(
          RuleText(
              fmt::format(
                  "operator acme.Act(x) {{ y = {} }}\n"
                  "rule r {{ match {{ y = Mul(x, HardSigmoid(x, alpha = 1/6)) }}\n rewrite {{ y = acme.Act(x) }} }}",
                  body))
              .rules()));
      const Verification verdict = verified(workspace);
      QVERIFY2(verdict.result == result && verdict.rewritesAssumed == 0, verdict.summary().c_str());
      VERIFY_HAS(errorOf([&] { addFunctions(workspace.borrowModel()); }), "the model has 13");
    }
  }

  void aNameMeansOneThingInAModel() {
    Workspace workspace(modelOf("g (float[8] x) => (float[8] y) { a = Abs(x)  b = Sin(a)  y = Neg(b) }"));
    const auto fuses = [&](const std::string& op, const std::string& body) {
      return workspace.applyRules(
          RuleText(fmt::format("operator acme.F{}\nrule r {{ match {{ y = {}(x) }}\n rewrite {{ y = acme.F(x) }} }}",
                               body, op))
              .rules());
    };
    QVERIFY(fuses("Abs", "(x) { y = Abs(x) }"));
    QVERIFY(!fuses("Neg", "(x) { y = Neg(x) }"));
    VERIFY_HAS(workspace.warnings().at(0), "acme.F has another body in this model");
    QVERIFY(fuses("Sin", "(v) \"The same.\" {\n w = Abs(v)\n}"));
  }

  void theModelsOwnFunctionIsWhatRuns() {
    Workspace workspace(
        modelOf("g (float[8] x) => (float[8] y) { a = local.f(x)  y = Abs(a) }\n"
                "<domain: \"local\", opset_import: [\"\" : 18]> f (a) => (b) { b = Neg(a) }"));
    workspace.applyRules(
        RuleText("operator local.f(x) { y = Abs(x) }\nrule r { match { y = Abs(x) }\n rewrite { y = local.f(x) } }")
            .rules());
    QCOMPARE(verified(workspace).rule, "r");
  }

  void aFunctionThatABodyCallsStays() {
    Workspace workspace(
        modelOf("g (float[8] x) => (float[8] y) { a = local.f(x)  y = Abs(a) }\n"
                "<domain: \"local\", opset_import: [\"\" : 18]> f (a) => (b) { b = Sin(a) }"));
    QVERIFY(workspace.applyRules(RuleText("operator acme.A(x) { y = Abs(local.f(x)) }\n"
                                          "rule r { match { y = Abs(local.f(x)) }\n rewrite { y = acme.A(x) } }")
                                     .rules()));
    Library library;
    workspace.applyRules(library.choose({.rules = {"dead_code"}}));
    QCOMPARE(functionsIn(workspace.model()), 1U);
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Same && !verdict.isPartial(), verdict.summary().c_str());
  }

  void badDeclarationsAreNamed_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("message");
    const auto row = [](const QString& text, const char* message) {
      QTest::newRow(qPrintable(text.left(70))) << text << message;
    };
    row("operator acme.A(x) { y = acme.A(x) }", "is made of itself");
    row("operator acme.A(x) { y = f(x) }\ndef f(v) = acme.B(v)\noperator acme.B(x) { y = acme.A(x) }",
        "is made of itself");
    row("operator Relu(x) { y = Abs(x) }", "is an operator already");
    row("operator com.microsoft.Gelu(x) { y = Abs(x) }", "is an operator already");
    row("operator Silu(x) { y = Abs(x) }", "needs a domain");
    row("operator acme.A(x) { y = Abs(x) }\noperator acme.A(x) { y = Neg(x) }", "declared twice");
    row("operator acme.A(x)", "with a body");
    row("operator\u00a0acme.A(x) { y = Abs(x) }", "no-break space");
    row("operator acme.A(x) { }", "has no output");
    row("operator acme.A(x) { *ys = Split(x, _outputs = 2) }", "fixed number of outputs");
    row("operator acme.A(k = 1, x) { y = Abs(x) }", "inputs come first");
    row("operator acme.A(x, b = none) { y = Abs(x) }", "`b?`");
    row("operator acme.A(x: float) { y = Abs(x) }", "have no types");
    row("operator acme.A(x) { y = Abs(z) }", "unknown name `z`");
    row("operator acme.A(x, k = 1) { y = Abs(x) }\noperator acme.B(x) { y = acme.A(x, j = 1) }",
        "no attribute or input `j`");
    row("operator acme.A(x) { y = Abs(x) }\nrule r { match { y = acme.A(x, x) } }", "at most 1 input");
    QString chain;
    for (int i = 0; i < 2000; ++i) chain += QString("operator acme.A%1(x) { y = acme.A%2(x) }\n").arg(i).arg(i + 1);
    row(chain, "nested too deep");
  }

  void badDeclarationsAreNamed() {
    const QFETCH(QString, text);
    const QFETCH(QString, message);
    VERIFY_HAS(errorsIn(text.toStdString()), message.toStdString());
  }

  void aBodyThatGrowsWithoutBoundIsRefused() {
    std::string text = "operator acme.A0(x) { y = Neg(x) }\n";
    for (int i = 1; i < 5; ++i)
      text += fmt::format("operator acme.A{}(x) {{ y = Sum(*[acme.A{}(x) for i in range(1000)]) }}\n", i, i - 1);
    Model model = modelOf("g (float[8] x) => (float[8] y) { y = Abs(x) }");
    const RuleText rules(text + "rule r { match { y = Abs(x) }\n rewrite { y = acme.A4(x) } }");
    VERIFY_HAS(rules.findIn(model).nearMisses.at(0).differences.at(0).message, "too many nodes");
  }

  void theEditorKnowsThem() {
    const std::string start =
        "operator acme.Leaky(x, slope = 0.01) \"Leaks.\" { y = Max(x, Mul(x, slope)) }\nrule r { match { y = Abs(x) "
        "}\n rewrite { y = ";
    const RuleFile file({"a.graft", start + "acme.Leaky(x) } }"});
    const auto first = [&](const std::string& text) {
      return completionsAt(text, text.size(), file.definitions()).items.at(0).text;
    };
    QCOMPARE(first(start + "acm"), "acme.Leaky");
    QCOMPARE(first(start + "acme."), "Leaky");
    QCOMPARE(first(start + "acme.Leaky(x, sl"), "slope = ");
    QCOMPARE(first("oper"), "operator");
    QCOMPARE(first("operator acme.A(input) { y = Abs(inp"), "input");
    QCOMPARE(helpAt(file.text(), start.size() + 6, file.definitions())->text, "Leaks.");
    const RuleFile other({"a.graft", "operator acme.Leaky(x) { y = Abs(x) }\nrule r { match { y = Abs(x) } }"});
    QVERIFY(file.fingerprintOfDefinitions() != other.fingerprintOfDefinitions());
  }

  void aSelectionBecomesAnOperatorAndItsRule() {
    Workspace workspace(
        modelOf("g (float[n, 2] x) => (float[n, 2] y, float[n, 2] z) <float[2] w = {2, 3}, float k = {0.5}> {"
                " a = Mul(x, w)  s = Softmax<axis = 0>(a)  y = Add(s, k)  z = Neg(a) }"));
    const Model& model = workspace.model();
    const auto maker = [&](const char* name) { return valueNamed(model, name).producer; };
    const Draft draft = operatorFromNodes(model, {maker("a"), maker("s"), maker("y")}, {});
    const RuleText text(draft.text);
    QVERIFY2(workspace.applyRules(text.rules()), draft.text.c_str());
    QCOMPARE(operatorsOf(model), "MulAdd Neg");
    QCOMPARE(verified(workspace).result, Same);
    QVERIFY(!runExample(*text.rules()[0], text.rules()[0]->examples.at(0), {defaultRuntime()}).runAt.empty());
  }
};

GRAFT_TEST(DeclaredOperatorsTest);

}  // namespace
}  // namespace graft::test

#include "declared_operators_test.moc"
