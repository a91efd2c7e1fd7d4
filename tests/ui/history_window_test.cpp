// History, comparisons, recipes, reports and recovery, through the real widgets.
#include <QComboBox>
#include <QPlainTextEdit>

#include "core/history/journal.h"
#include "core/io/model_file.h"
#include "tests/ui/user.h"
#include "ui/diff/diff_panes.h"

namespace graft::test {
namespace {

QString stepsOf(User& user) {
  QStringList titles;
  for (const StepSummary& step : user.window.document().status().steps) titles << ui::qt(step.title);
  return titles.join("; ");
}

/// On the sample: a conversion, a HardSwish that needs it, and two Transposes.
void makeThreeSteps(User& user) {
  user.window.document().convertOpset(14);
  user.window.document().applyRule("hardswish");
  user.window.document().applyRule("transpose_transpose");
  user.wait();
}

constexpr const char* threeSteps = "Opset 13 → 14; hardswish × 1; transpose_transpose × 1";

class HistoryWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

 private Q_SLOTS:
  void initTestCase() { saveModel(loadModelOrSample({}), file("tour.onnx")); }

  void aStepIsDroppedAndBroughtBack() {
    User user({});
    makeThreeSteps(user);
    user.press("hardswish × 1");
    QCOMPARE(user.window.document().status().position, 2);
    user.run("Drop this step");
    QCOMPARE(stepsOf(user), "Opset 13 → 14; transpose_transpose × 1");
    VERIFY_HAS(user.reads("history"), "Dropped step 2, hardswish × 1.");
    user.press("Bring it back");
    QCOMPARE(stepsOf(user), threeSteps);
    QVERIFY(user.reads("history").find("Dropped") == std::string::npos);
  }

  void aStepOpensToItsRewrites() {
    User user({});
    user.run("Apply all");
    const size_t nodes = user.nodes();
    user.run("Show this step's rewrites");
    user.find<QTreeView>("rewrites")->expandAll();
    user.clickRow("rewrites", "planes");
    VERIFY_HAS(user.reads("step"), "Transpose, Transpose → Transpose");
    QCOMPARE(user.window.selection().nodes().size(), 1);
    user.press("Leave out");
    QCOMPARE(user.nodes(), nodes + 1);
    QCOMPARE(user.counts("transpose_transpose"), "1//");
  }

  void twoStepsAreComparedSideBySide() {
    User user({});
    makeThreeSteps(user);
    user.run("Compare with the original");
    QVERIFY(!user.find<QTreeView>("rules")->isVisible());
    VERIFY_HAS(user.reads("diff"), "Change 1 of 2");
    user.run("Next change");
    VERIFY_HAS(user.find<QPlainTextEdit>("change")->toPlainText().toStdString(), "+ HardSwish  first");

    // The head is in both, at other heights.
    const auto* panes = user.find<ui::DiffPanes>();
    const auto headIn = [&](DiffSide side) {
      const ui::Scene& scene = panes->view(side).scene();
      const auto isHead = [](const Box& box) { return box.face->names.starts_with("pooled\n"); };
      return scene.rectOf(std::ranges::find_if(scene.picture().boxes, isHead) - scene.picture().boxes.begin()).center();
    };
    QVERIFY(headIn(DiffSide::Before).y() - headIn(DiffSide::After).y() > 200);
    panes->view(DiffSide::Before).lookAt(headIn(DiffSide::Before), 0.8);
    QCOMPARE(panes->view(DiffSide::After).zoom(), 0.8);
    QVERIFY(std::abs(panes->view(DiffSide::After).centre().y() - headIn(DiffSide::After).y()) < 20);

    QTest::keyClick(user.find<QComboBox>("after"), Qt::Key_Up);
    user.wait();
    VERIFY_HAS(user.reads("diff"), "Change 1 of 1");
    user.willChoose(file("diff.md"));
    user.run("Write a report of this comparison");
    VERIFY_HAS(readFile(file("diff.md")), "1 × hardswish");
    user.run("Close the comparison");
    QVERIFY(user.find<QTreeView>("rules")->isVisible());
    QCOMPARE(user.window.document().status().position, 3);

    user.willChoose(file("tour.onnx"));
    user.run("Compare with a file");
    QVERIFY(user.row("changes", "HardSwish → Add, Clip, Mul, Div").isValid());
  }

  void aRecipeRestoresTheHistoryAndTheRules() {
    writeFile(file("mine.graft"), "rule mine {\n match { y = Clip(x, 0, 5) }\n rewrite { y = Min(Relu(x), 5) }\n}\n");
    {
      User user(file("tour.onnx"), {{file("mine.graft"), "default"}});
      makeThreeSteps(user);
      user.window.document().applyRule("mine");
      user.wait();
      user.run("Undo");
      user.willChoose(file("steps.json"));
      user.run("Save the steps as a recipe");
      user.willChoose(file("report.html"));
      user.run("Write a report");
    }
    for (const char* part : {"Same results", "graft replay steps.json", "graft-recipe", "<svg"})
      VERIFY_HAS(readFile(file("report.html")), part);
    std::filesystem::remove(file("mine.graft"));
    User user({});
    user.drop(file("steps.json"));
    QCOMPARE(stepsOf(user), QString(threeSteps) + "; mine × 1");
    QCOMPARE(user.window.document().status().position, 3);
    QCOMPARE(user.window.document().status().path.filename(), "tour.onnx");
    QCOMPARE(user.counts("mine").section('/', 0, 0), "1");
  }

  void workOutlivesACrash_data() {
    QTest::addColumn<bool>("savedOverTheOriginal");
    QTest::newRow("never saved") << false;
    QTest::newRow("saved over the original on the way") << true;
  }

  void workOutlivesACrash() {
    QFETCH(bool, savedOverTheOriginal);
    const TemporaryFolder home;
    const Path model = home.path() / "m.onnx";
    std::filesystem::copy(file("tour.onnx"), model);
    size_t nodes = 0;
    {
      User user(model, {}, home.path() / "running");
      makeThreeSteps(user);
      if (savedOverTheOriginal) user.window.document().save(model);
      user.wait();
      user.window.document().applyRule("conv_scale");
      user.wait();
      nodes = user.nodes();
      std::filesystem::copy(home.path() / "running", home.path() / "killed", std::filesystem::copy_options::recursive);
    }
    QVERIFY(Journal::abandoned(home.path() / "running" / "unsaved").empty());

    User user({}, {}, home.path() / "killed");
    QTRY_VERIFY(user.find<QMessageBox>());
    VERIFY_HAS(user.find<QMessageBox>()->text().toStdString(),
               savedOverTheOriginal ? "m.onnx was saved: 1 step" : "m.onnx was saved: 4 steps");
    user.find<QMessageBox>()->button(QMessageBox::Open)->click();
    QTRY_COMPARE_WITH_TIMEOUT(user.nodes(), nodes, 60'000);
    user.wait();
    QVERIFY(user.window.document().status().unsaved);
    QVERIFY(Journal::abandoned(home.path() / "killed" / "unsaved").empty());
  }
};

GRAFT_TEST(HistoryWindowTest);

}  // namespace
}  // namespace graft::test

#include "history_window_test.moc"
