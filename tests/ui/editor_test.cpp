// The rule editor: its files, its keys, and how the window follows it.
#include <QListWidget>

#include "tests/ui/author.h"
#include "ui/shell/problems_panel.h"

namespace graft::test {
namespace {

/// In the sample it matches once, and misses once by the 5.
constexpr auto gateRule = "rule gate {\n  match {\n    g = Clip(Add(x, 3), 0, 6)\n    y = Mul(x, g)\n  }\n}\n";

struct Desk {
  explicit Desk(const std::string& text = gateRule) {
    writeFile(file, text);
    user.open(file);
  }
  std::string problems() const {
    std::string text;
    const auto* list = user.find<QListWidget>("problems");
    for (int row = 0; row < list->count(); ++row) text += list->item(row)->text().toStdString() + "\n";
    return text;
  }

  TemporaryFolder folder;
  Path file = folder.path() / "mine.graft";
  Author user{Path(), {.rules = {"none"}}};
};

class EditorTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void matchesFollowTheText() {
    Desk desk;
    Author& user = desk.user;
    QCOMPARE(user.matches("gate"), 1);
    QCOMPARE(user.notes(), "3:2 4:1");
    user.retype("6", "_");
    QCOMPARE(user.matches("gate"), 2);
    QCOMPARE(user.notes(), "3:3 4:2");
    VERIFY_HAS(user.status(), "gate: 2 matches, ");
    QCOMPARE(readFile(desk.file), gateRule);
    QTest::keyClick(&user.edit(), Qt::Key_S, Qt::ControlModifier);
    VERIFY_HAS(readFile(desk.file), "0, _)");
    QVERIFY(!user.tab().isModified());
  }

  void anErrorIsUnderlinedAndTheLastGoodResultStays() {
    Desk desk("# é → ✓ 😀\n" + std::string(gateRule));
    Author& user = desk.user;
    user.retype("Mul(", "Mull(");
    QCOMPARE(user.matches("gate"), 1);
    VERIFY_HAS(desk.problems(), "mine.graft:5:9: unknown operator `Mull`; did you mean `Mul`?");
    QCOMPARE(user.edit().extraSelections().last().cursor.selectedText(), "Mull");
    QVERIFY(!user.find<QMessageBox>("error"));

    user.edit().goTo(0);
    auto* list = user.find<QListWidget>("problems");
    Q_EMIT list->itemClicked(list->item(0));
    QCOMPARE(user.edit().textCursor().blockNumber(), 4);
    user.retype("Mull(", "Mul(");
    QCOMPARE(desk.problems(), "");
    QCOMPARE(user.edit().emphases("problems").size(), 0U);
  }

  void aRuleWithoutASiteShowsItsClosestAttempt() {
    Desk desk("rule far {\n  match { y = Clip(Erf(x), ...) }\n}\n");
    Author& user = desk.user;
    user.clickRow("rules", "far");
    QCOMPARE(user.counts("far"), "//");
    VERIFY_HAS(user.reads("fixBar"), "The closest attempt: ");
    VERIFY_HAS(user.reads("fixBar"), "the model has no Erf");
    VERIFY_HAS(user.reads("why"), "No match and no near miss");
    user.press("Show it");
    VERIFY_HAS(user.reads("why"), "far does not match at ");
    VERIFY_HAS(user.reads("why"), "stands where the rule needs Erf");
  }

  void completesIndentsAndComments() {
    Desk desk("");
    Author& user = desk.user;
    user.type("rule r {\nmatch {\ny = Transp\n(x, pe\np)\n}\n}");
    user.settle();
    QCOMPARE(user.edit().text(), "rule r {\n  match {\n    y = Transpose(x, perm = p)\n  }\n}");
    QCOMPARE(user.counts("r"), "3//");
    const size_t offset = user.edit().text().find("Transpose") + 2;
    VERIFY_HAS(user.edit().helpFor(user.edit().cursorAt(offset, offset)).toStdString(), "Transpose(data)");

    const std::string before = user.edit().text();
    user.edit().selectAll();
    QTest::keyClick(&user.edit(), Qt::Key_Slash, Qt::ControlModifier);
    VERIFY_HAS(user.edit().text(), "# rule r {\n  # match {\n");
    QTest::keyClick(&user.edit(), Qt::Key_Slash, Qt::ControlModifier);
    QTest::keyClick(&user.edit(), Qt::Key_Tab);
    VERIFY_HAS(user.edit().text(), "  rule r {\n    match {\n");
    QTest::keyClick(&user.edit(), Qt::Key_Backtab);
    QCOMPARE(user.edit().text(), before);
  }

  void findsAndReplaces() {
    Desk desk;
    Author& user = desk.user;
    QTest::keyClick(&user.edit(), Qt::Key_F, Qt::ControlModifier);
    auto* wanted = user.tab().findChild<QLineEdit*>("findText");
    QTest::keyClicks(wanted, "(X");
    QCOMPARE(user.label("findCount"), "2");
    for (const int line : {2, 3, 2}) {
      QCOMPARE(user.edit().textCursor().blockNumber(), line);
      QTest::keyClick(wanted, Qt::Key_Return);
    }
    QTest::keyClicks(user.tab().findChild<QLineEdit*>("replaceText"), "(xx");
    user.press("Replace all");
    VERIFY_HAS(user.edit().text(), "Add(xx, 3), 0, 6)\n    y = Mul(xx, g)");
  }

  void followsAnotherEditorAndLosesNothing() {
    Desk desk;
    Author& user = desk.user;
    const auto withBound = [](const char* bound) { return QString(gateRule).replace("6", bound).toStdString(); };
    writeFile(desk.file, withBound("_"));
    QTRY_COMPARE_WITH_TIMEOUT(user.matches("gate"), 2, 30'000);
    QVERIFY(!user.tab().isModified());

    user.retype("_", "7");
    writeFile(desk.file, withBound("5"));
    QTRY_VERIFY_WITH_TIMEOUT(user.reads("editor").find("and so have you") != std::string::npos, 30'000);
    QCOMPARE(user.edit().text(), withBound("7"));
    user.wait();
    user.press("Take theirs");
    QCOMPARE(user.edit().text(), withBound("5"));
    user.edit().undo();
    QCOMPARE(user.edit().text(), withBound("7"));

    user.edit().redo();
    std::filesystem::remove(desk.file);
    QTRY_VERIFY_WITH_TIMEOUT(user.tab().isModified(), 30'000);
    user.run("Save the rules");
    QCOMPARE(readFile(desk.file), withBound("5"));
  }

  void closingAsksAndGivesBackTheFile() {
    Desk desk;
    Author& user = desk.user;
    user.retype("6", "_");
    user.willAnswer(QMessageBox::Cancel);
    QVERIFY(!user.window.close());
    user.willAnswer(QMessageBox::Discard);
    QTest::keyClick(&user.edit(), Qt::Key_W, Qt::ControlModifier);
    user.wait();
    QCOMPARE(user.matches("gate"), 1);
    QCOMPARE(readFile(desk.file), gateRule);
  }

  void aNewFileIsInForceBeforeItIsSaved() {
    const TemporaryFolder folder;
    Author user({}, {.rules = {"none"}});
    user.run("New rule file");
    user.type("rule convs { match { y = Conv(...) } }");
    user.settle();
    QCOMPARE(user.counts("convs"), "3//");
    user.willChoose(folder.path() / "convs");
    user.run("Save the rules");
    user.settle();
    VERIFY_HAS(readFile(folder.path() / "convs.graft"), "graft 1\n\nrule convs");
    QTRY_VERIFY_WITH_TIMEOUT(user.window.document().snapshot()->findingsOf("convs"), 30'000);
    user.wait();
    QCOMPARE(user.window.document().snapshot()->findings.size(), 1U);
    QCOMPARE(user.window.document().snapshot()->findings[0]->rule->topic, "convs");
    QVERIFY(!user.find<QMessageBox>("error"));
  }

  void aBuiltInRuleIsCopiedToBeChanged() {
    const TemporaryFolder settings;
    Author user({}, {.rules = {"hardswish"}}, settings.path());
    user.clickRow("rules", "hardswish");
    user.run("Edit this rule");
    user.settle();
    const std::string builtIn = user.edit().text();
    user.type("x");
    QCOMPARE(user.edit().text(), builtIn);
    user.press("Copy to my rules");
    user.settle();
    QCOMPARE(user.counts("my_hardswish"), user.counts("hardswish"));
    VERIFY_HAS(user.edit().text(), "pattern sixth_of(x)");

    user.clickRow("sites", "second");
    user.press("Mark Clip as shared");
    VERIFY_HAS(user.edit().text(), "gate = shared Clip(");
    user.run("Save the rules");
    QCOMPARE(readFile(settings.path() / "my_rules.graft"), user.edit().text());
  }

  void sitesBecomeTestsWithVerdicts() {
    Desk desk;
    Author& user = desk.user;
    user.clickRow("rules", "gate");
    user.clickRow("sites", "second_product");
    user.press("Keep as counterexample");
    user.settle();
    VERIFY_HAS(user.edit().text(), "  counterexample \"second_product\" (x: float[batch, 2, 8, 8]) {\n");
    QTRY_COMPARE_WITH_TIMEOUT(user.notes(), "3:2 4:1 7:✓", 30'000);
    user.retype("6", "_");
    QTRY_COMPARE_WITH_TIMEOUT(user.notes(), "3:3 4:2 7:✗", 30'000);
    VERIFY_HAS(desk.problems(), "this counterexample fails");
  }

  void badInputGetsItsReason() {
    Desk desk;
    Author& user = desk.user;
    user.clickNode("first_sum");
    user.clickNode("third_sum", Qt::ControlModifier);
    user.run("Rule from selection");
    VERIFY_HAS(user.find<QMessageBox>("error")->text().toStdString(), "must be connected");
    writeFile(desk.folder.path() / "binary.graft", std::string("a\0b", 3));
    user.drop(desk.folder.path() / "binary.graft");
    VERIFY_HAS(user.find<QMessageBox>("error")->text().toStdString(), "is not a rule file");
    QCOMPARE(user.edit().text(), gateRule);
  }

  void aWarningOfTwoOriginsIsListedOnce() {
    Author user{Path()};
    ui::ProblemsPanel& problems = user.window.shell().problems();
    for (const char* origin : {"one", "another"}) problems.report(origin, ui::ProblemsPanel::warnings({"left out"}));
    QCOMPARE(problems.findItems("left out", Qt::MatchContains).size(), 1);
  }

  void theDebuggerFollowsTheText() {
    Desk desk;
    Author& user = desk.user;
    user.clickNode("second_gate");
    user.run("Step through here");
    user.press("Furthest failure");
    QCOMPARE(user.label("stepSentence"), "✗ Clip's max is 5; the rule needs 6");
    user.press("Last step");
    user.retype("6", "5");
    QCOMPARE(user.label("stepSentence"), "✓ The rule matches");
  }

  void theDebuggerUsesNoIdsOfAnotherModel() {
    Author user{Path()};
    user.run("Step through Apply all");
    user.find<QAction>("Next rewrite")->trigger();
    user.window.document().open({});
    user.wait();
    VERIFY_HAS(user.label("stepSentence"), "Pick a match");
    user.window.selection().pickNode(NodeId{1'000'000});
    user.run("Step through here");
    VERIFY_HAS(user.label("stepSentence"), "is not in this model");
  }

  void breakpointsStopApplyAll() {
    Desk desk(
        "rule halve {\n  match {\n    y = Div(x, 6)\n  }\n  rewrite { y = Mul(x, 1/6) }\n}\n"
        "rule unclip {\n  match {\n    y = Clip(x, 0, 6)\n      | Clip(x, 0, top: 5)\n  }\n"
        "  rewrite { y = Min(Relu(x), 6 if top is none else top) }\n}\n");
    Author& user = desk.user;
    const size_t nodes = user.nodes();
    // The breakpoint moves with its line.
    user.clickGutter(user.edit(), 10);
    user.retype("rule halve", "\nrule halve");
    user.clickNode("first");
    user.run("Break at this node");
    user.run("Step through Apply all");
    QCOMPARE(user.label("rewriteSentence"), "Next is rewrite 1 of 6: halve at third");
    user.press("Continue");
    QCOMPARE(user.label("rewriteSentence"), "Stopped at the node `first`; next is rewrite 3 of 6: halve at first");
    user.press("Continue");
    QCOMPARE(user.label("rewriteSentence"),
             "Stopped at line 11 of mine.graft; next is rewrite 5 of 6: unclip at second_gate");
    VERIFY_HAS(user.label("stepSentence"), "Try alternative 2 of 2");
    QCOMPARE(user.nodes(), nodes + 1);
    user.press("Previous rewrite");
    QCOMPARE(user.nodes(), nodes);
    user.press("Continue backwards");
    VERIFY_HAS(user.label("rewriteSentence"), "rewrite 3 of 6");
    user.run("Remove all breakpoints");
    QVERIFY(user.edit().breakpoints().empty());
    user.press("Continue");
    QCOMPARE(user.label("rewriteSentence"), "All 6 rewrites are made");
    QCOMPARE(user.window.document().status().steps.size(), 1U);
    QCOMPARE(user.nodes(), nodes + 3);
    user.run("Step through Apply all");
    QCOMPARE(user.label("stepSentence"), "No rule has anything to rewrite");
    QVERIFY(!user.find<QSlider>("rewriteSlider")->isVisible());
  }
};

GRAFT_TEST(EditorTest);

}  // namespace
}  // namespace graft::test

#include "editor_test.moc"
