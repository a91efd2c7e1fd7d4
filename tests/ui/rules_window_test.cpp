#include <QSignalSpy>
#include <QTreeWidget>

#include "core/base/text.h"
#include "tests/ui/user.h"

namespace graft::test {
namespace {

constexpr const char* laterRules =
    "rule first {\n match { y = Cos(Sin(x)) }\n rewrite { y = Erf(x) }\n}\n"
    "rule second {\n match { y = Neg(Erf(x)) }\n require rank(x) == 2 else \"it takes matrices\"\n"
    " rewrite { y = Exp(x) }\n}\n";

class RulesWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

  Path written(const std::string& name, const std::string& text) const {
    writeFile(folder_.path() / name, text);
    return folder_.path() / name;
  }
  static std::string chosenIn(User& user) { return join(user.window.document().snapshot()->choice.rules); }
  static void toggle(User& user, const char* list, const QString& text) {
    auto* view = user.find<QTreeView>(list);
    QVERIFY2(user.row(list, text).isValid(), qPrintable(text));
    view->setCurrentIndex(user.row(list, text));
    user.wait();
    QTest::keyClick(view, Qt::Key_Space);
    user.wait();
  }

 private Q_SLOTS:
  void theForecastLeadsAndComesTrue() {
    User user(exportNamed("bert"), {{"ort"}});
    const Forecast forecast = *user.window.document().snapshot()->forecast;
    QVERIFY(user.reads("why").starts_with(fmt::format("Apply all: {} → {} nodes", user.nodes(), forecast.nodesAfter)));
    QVERIFY(user.window.document().status().steps.empty() && !user.window.document().status().unsaved);
    user.press("Apply all");
    QCOMPARE(user.nodes(), forecast.nodesAfter);
    VERIFY_HAS(user.reads("why"), "Apply all has nothing to rewrite");
    user.press("Undo");
    QCOMPARE(user.find<QLabel>("forecast")->text().toStdString(), forecast.headline());
  }

  void settledNearMissesAreFoldedAway() {
    User user({});
    QCOMPARE(user.counts("conv_shift"), "1/1/");
    user.clickRow("rules", "conv_shift");
    const QString settled = "1 settled: `conv_shift` takes it once other rules have run";
    QVERIFY(!user.find<QTreeView>("sites")->isExpanded(user.row("sites", settled)));
    user.clickRow("sites", settled);
    VERIFY_HAS(user.reads("why"), "conv_shift matches after `conv_scale`");
    VERIFY_HAS(user.reads("why"), "It needs no attention");
    QTest::mouseClick(user.find<QLabel>("forecast"), Qt::LeftButton);
    VERIFY_HAS(user.reads("why"), "will stay unfused");
  }

  void nextSiteGoesThroughAllRulesWithNonePicked() {
    User user(written("m.onnxtxt", modelText("g (float[4] x) => (float[] y) { a = Sin(x)  b = Cos(a)  y = Neg(b) }")),
              {{written("later.graft", laterRules).string()}});
    VERIFY_HAS(user.reads("why"), "1 × second\nIt takes matrices.");
    QCOMPARE(user.counts("second"), "/→1/");
    user.run("Next site");
    VERIFY_HAS(user.reads("why"), "second will not match at y");
    VERIFY_HAS(user.reads("why"), "It takes matrices\nrank(x)\n1\n");
    QVERIFY(user.canvas().pickedRegion());
    user.run("Next site");
    VERIFY_HAS(user.reads("why"), "first matches at b");

    user.press("Apply all");
    user.window.selection().pickRule({});
    user.run("Next site");
    VERIFY_HAS(user.reads("why"), "second does not match at y");
  }

  void aRemedyOfSeveralStepsIsOneButton() {
    User user(written("swish.onnxtxt",
                      modelText("g (float[4] x) => (float[] y) <float k0 = {0}, float k3 = {3}, float k6 = {6}, int32 "
                                "whole = {6}> { a = Add(x, k3)  i = Identity(a)  six = Cast <to = 1> (whole)"
                                " c = Clip(i, k0, k6)  m = Mul(x, c)  y = Div(m, six) }",
                                13)),
              {{"hardswish"}});
    VERIFY_HAS(user.reads("why"), "after `cleanup`, then converting to opset 14");
    user.press("Take both steps");
    QCOMPARE(user.counts("hardswish"), "1//");
    QCOMPARE(user.window.document().status().steps.size(), 2U);
  }

  void setsAreChosenAboveTheList() {
    User user({});
    VERIFY_HAS(user.reads("chosen"), "default: All that keeps the results");
    user.press("ort");
    QCOMPARE(chosenIn(user), "ort");
    VERIFY_HAS(user.reads("chosen"), "ort: The default set, then ONNX Runtime's");
    user.press("quantized");
    QCOMPARE(chosenIn(user), "ort, quantized");
    user.press("ort");
    user.press("quantized");
    QCOMPARE(chosenIn(user), "default");
    user.press("default");
    QVERIFY(user.window.document().snapshot()->findings.empty());

    user.run("Choose rules");
    QSet<QString> names;
    for (QTreeWidgetItemIterator next(user.find<QTreeWidget>("chooser")); *next; ++next) {
      QVERIFY2(!names.contains((*next)->text(0)), qPrintable((*next)->text(0)));
      QVERIFY(!(*next)->parent() || !(*next)->text(1).isEmpty());
      names << (*next)->text(0);
    }
    toggle(user, "chooser", "conv");
    toggle(user, "chooser", "inline_functions");
    QCOMPARE(chosenIn(user), "inline_functions, conv");
  }

  void theFirstForecastFollowsRulesThatChangeWhileItRuns() {
    User user({}, {.skip = {"conv"}});
    ui::Document& document = user.window.document();
    const size_t without = document.snapshot()->forecast->nodesAfter;
    for (const bool cancels : {false, true}) {
      QSignalSpy drawn(&document, &ui::Document::viewChanged);
      document.open({});
      QVERIFY(drawn.wait());
      if (cancels) document.cancel();
      document.switchRule("conv_scale", !cancels);
      user.wait();
      QCOMPARE(document.snapshot()->forecast->nodesAfter, cancels ? without : without - 1);
    }
  }

  void eachRuleHasASwitch() {
    User user({}, {.skip = {"conv"}});
    const auto isInForce = [&](const char* rule) { return user.window.document().snapshot()->findingsOf(rule); };
    const size_t without = user.window.document().snapshot()->forecast->nodesAfter;
    toggle(user, "rules", "conv_scale");
    QVERIFY(isInForce("conv_scale") && !isInForce("conv_shift"));
    QCOMPARE(user.window.document().snapshot()->forecast->nodesAfter, without - 1);
    toggle(user, "rules", "conv_scale");
    QVERIFY(!isInForce("conv_scale"));
    QCOMPARE(user.row("rules", "conv_scale").data(Qt::CheckStateRole).toInt(), static_cast<int>(Qt::Unchecked));
  }

  void aRuleThatIsSwitchedOffMayBeDeleted() {
    const Path rules = written("gone.graft", laterRules);
    User user({}, {{rules.string()}});
    toggle(user, "rules", "second");
    writeFile(rules, "rule other {\n match { y = Cos(x) }\n}\n");
    user.run("Search again");
    QVERIFY(user.window.document().snapshot()->findingsOf("other") && !user.row("rules", "second").isValid());
  }

  void weightsThatAreInputsAreSaidFirst() {
    const User user(
        written("inputs.onnxtxt", modelText("g (float[2] x, float[2] w) => (float[] y) <float[2] w = {1, 2}>"
                                            " { n = Neg(w)  y = Mul(x, n) }")));
    QVERIFY(user.reads("why").starts_with("△ Weights are inputs\n1 weight is also a graph input"));
  }

  void aBrokenModelOffersNoRewriting() {
    User user(written("broken.onnxtxt",
                      modelText("g (float[4] x) => (float[] y) { a = Relu(x)  b = Relu(a)  y = Add(b, nowhere) }")));
    VERIFY_HAS(user.reads("why"), "the model is broken");
    user.clickRow("rules", "relu_relu");
    for (const char* command :
         {"Apply all", "Apply here", "Apply this rule", "Convert the opset", "Step through Apply all"})
      QVERIFY2(!user.find<QAction>(command)->isEnabled(), command);
    for (const QPushButton* button : user.find<QWidget>("why")->findChildren<QPushButton*>())
      QVERIFY(!button->text().startsWith("Apply"));
  }
};

GRAFT_TEST(RulesWindowTest);

}  // namespace
}  // namespace graft::test

#include "rules_window_test.moc"
