// Values and time in the window. Nothing here depends on how long anything took.
#include <QComboBox>
#include <QDialog>
#include <QHeaderView>
#include <QPlainTextEdit>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/arrays.h"
#include "core/io/model_file.h"
#include "core/session/session.h"
#include "tests/ui/user.h"
#include "ui/shell/tall_panel.h"

namespace graft::test {
namespace {

constexpr const char* hardswish = R"(g (float[n, 16, 16] x) => (float[n, 16, 16] y)
    <float three = {3}, float zero = {0}, float six = {6}> {
  p = MatMul(x, x)  a = Add(p, three)  b = Clip(a, zero, six)  c = Mul(p, b)  d = Div(c, six)  y = Exp(d)
})";

class RunningWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

  Path written(const std::string& graph, const std::string& name = "m.onnx") const {
    saveModel(modelOf(graph), folder_.path() / name);
    return folder_.path() / name;
  }

  static size_t shadedBoxes(const ui::GraphView& view) {
    const std::shared_ptr<const Gauge>& gauge = view.highlights().marks.gauge;
    return gauge ? gauge->amounts.size() : 0;
  }

  static QString cell(const User& user, const QString& name, int column) {
    const QAbstractItemModel* model = user.find<QTreeView>("costs")->model();
    const QModelIndex row = model->match(model->index(0, 0), Qt::DisplayRole, name).value(0);
    return row.siblingAtColumn(column).data().toString();
  }

  static void pick(User& user, const std::string& value) {
    QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, user.placeOf(value));
    user.wait();
  }

  static size_t shadedSides(const User& user) {
    return std::ranges::count_if(user.window.findChildren<ui::GraphView*>(),
                                 [](const ui::GraphView* view) { return shadedBoxes(*view) > 0; });
  }

  static std::string details(const User& user) {
    return user.find<QPlainTextEdit>("change")->toPlainText().toStdString();
  }

  static void useSize(User& user, const QString& size) {
    user.run("Sizes and data");
    user.find<QDialog>("inputs")->findChild<QLineEdit*>()->setText(size);
    user.press("Use these");
  }

 private Q_SLOTS:
  void profileApplyAndReadTheChange() {
    User user(written(hardswish), {{"hardswish"}});
    user.run("Profile");
    VERIFY_HAS(user.reads("time"), " a run");
    VERIFY_HAS(user.reads("time"), "ONNX Runtime 1.");
    QCOMPARE(shadedBoxes(user.canvas()), 6);
    user.find<QComboBox>("grouping")->setCurrentText("By operator");
    QCOMPARE(cell(user, "MatMul", 2), "8.2 k");
    user.find<QComboBox>("grouping")->setCurrentText("By the matches of each rule");
    QCOMPARE(cell(user, "hardswish × 1", 2), "1.0 k");

    user.run("Apply all");
    QCOMPARE(shadedBoxes(user.canvas()), 3);
    QCOMPARE(user.find<QTreeView>("costs")->model()->rowCount(), 0);
    const StepCost cost = user.window.document().status().steps.at(0).cost.value();
    QVERIFY(cost.latency && cost.latency->secondsBefore > 0 && cost.latency->secondsAfter > 0);
    const auto cards = mapped(user.find<QWidget>("history")->findChildren<QWidget*>(), &QWidget::accessibleDescription);
    QVERIFY(std::ranges::any_of(cards, [&](const QString& card) {
      return card.contains(ui::qt(durationText(cost.latency->secondsAfter))) &&
             card.contains(ui::qt(byteSize(cost.bytes.after)));
    }));
  }

  void shadesAreOfTheModelAsItIs() {
    User user(written(hardswish), {{"hardswish"}});
    user.window.document().applyAll();
    user.wait();
    user.run("Profile");
    std::vector<size_t> onChange;
    const QObject listener;
    connect(&user.window.document(), &ui::Document::statusChanged, &listener,
            [&] { onChange.push_back(shadedBoxes(user.canvas())); });
    user.run("Undo");
    QCOMPARE(onChange.at(0), 0);
    QCOMPARE(shadedBoxes(user.canvas()), 6);

    user.window.document().open(written("g (float[8] x) => (float[8] y) { y = Exp(x) }", "other.onnx"));
    user.wait();
    QCOMPARE(shadedBoxes(user.canvas()), 0);
    VERIFY_HAS(user.reads("time"), "No profile");

    user.find<QAction>("Profile")->trigger();
    user.window.document().cancel();
    user.wait();
    VERIFY_HAS(user.reads("time"), "cancelled");
  }

  void theTableSortsPicksAndStaysInFront() {
    User user(written(hardswish), {{"none"}});
    user.run("Profile");
    auto* table = user.find<QTreeView>("costs");
    QTest::mouseClick(table->header()->viewport(), Qt::LeftButton, {}, {table->columnViewportPosition(2) + 30, 8});
    QCOMPARE(table->model()->index(0, 0).data().toString(), "MatMul p");
    QCOMPARE(user.canvas().highlights().marks.gauge->text(8192), "8.2 k");
    user.clickRow("costs", "Clip b");
    QVERIFY(user.window.selection().node());
    QVERIFY(ui::isInFront(*user.find<QWidget>("time")));
    pick(user, "d");
    QCOMPARE(table->currentIndex().data().toString(), "Div d");
  }

  void aLineShowsItsValuesAlsoAfterAStepBehindAnotherTab() {
    User user(written(hardswish), {{"hardswish"}});
    const QPoint line = (user.placeOf("d") + user.placeOf("y")) / 2;
    QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, line);
    user.wait();
    VERIFY_HAS(user.reads("run"), "After Div");
    ui::Shell::raise(user.find<QWidget>("inspector"));
    user.run("Apply all");
    ui::Shell::raise(user.find<QWidget>("run"));
    user.wait();
    VERIFY_HAS(user.reads("run"), "After HardSwish");
  }

  void aValueOfABodyIsNotTakenForItsNamesake() {
    User user(written(R"(g (float[8] x, bool c) => (float[8] y) {
      r = If(c) <then_branch = t () => (float[8] a) { a = Exp(x) }, else_branch = e () => (float[8] b) { b = Neg(x) }>
      a = Abs(r)  y = Tanh(a)
    })"),
              {{"none"}});
    user.window.document().task("Picking", [&](Session& session, auto&) {
      const Model& model = session.model();
      for (const NodeId id : model.nodes()) {
        if (!model[id].op.is("Exp")) continue;
        user.window.document().onWindowThread(
            [&, value = model[id].outputs[0]] { user.window.selection().pickValue(value); });
      }
    });
    user.wait();
    VERIFY_HAS(user.reads("run"), "only values of the main graph");
  }

  void theDialogKeepsDataThatWasChosenElsewhere() {
    User user(written("g (float[n] x) => (float[n] y) { y = Neg(x) }"), {{"none"}});
    saveArrays({{.name = "x", .tensor = Tensor::ofNumbers(DataType::Float, {2}, std::vector{3.0, 4.0})}},
               folder_.path() / "data");
    user.window.document().useData({.file = folder_.path() / "data/x.npy"});
    useSize(user, "");
    user.run("Run the model");
    VERIFY_HAS(user.reads("run"), "Data from x.npy");
    VERIFY_HAS(user.reads("run"), "[-3");
  }

  void aNodeShowsItsValuesOnTheChosenSizesAndSavesThem() {
    User user(written(hardswish), {{"none"}});
    pick(user, "b");
    user.run("Show this node's values");
    VERIFY_HAS(user.reads("run"), "After Clip");
    VERIFY_HAS(user.reads("run"), "1×16×16");
    QVERIFY(user.find<QWidget>("run")->findChild<QWidget*>("histogram"));
    QVERIFY(user.find<QWidget>("run")->findChild<QWidget*>("image"));

    user.run("Sizes and data");
    user.find<QDialog>("inputs")->findChild<QLineEdit*>()->setText("many");
    user.press("Use these");
    VERIFY_HAS(user.reads("inputs"), "many");
    user.find<QDialog>("inputs")->findChild<QLineEdit*>()->setText("5");
    user.press("Use these");
    VERIFY_HAS(user.reads("run"), "5×16×16");

    user.willChoose(folder_.path() / "b.npy");
    user.press("Save as .npy…");
    QCOMPARE(loadArrays(folder_.path() / "b.npy").at(0).tensor->sizes(), (Sizes{5, 16, 16}));
  }

  void aRunLeadsToTheFirstNan() {
    User user(written("g (float[8] x) => (float[8] y) { a = Exp(x)  b = Neg(a)  c = Sqrt(b)  y = Tanh(c) }"),
              {{"none"}});
    user.run("Run the model");
    VERIFY_HAS(user.reads("run"), "The first that is not finite");
    user.press("Go to the node");
    VERIFY_HAS(user.reads("run"), "After Sqrt");
  }

  void aSiteShowsItsValuesBeforeAndAfter() {
    User user(written(hardswish), {{"hardswish"}});
    user.clickRow("rules", "hardswish");
    user.run("Next site");
    user.press("Values");
    VERIFY_HAS(user.reads("run"), "hardswish at d");
    VERIFY_HAS(user.reads("run"), ", before");
    VERIFY_HAS(user.reads("run"), ", after");
    QCOMPARE(user.nodes(), 6);
    useSize(user, "3");
    VERIFY_HAS(user.reads("run"), "hardswish at d");
    VERIFY_HAS(user.reads("run"), "3×16×16");
  }

  void aComparisonGoesToWhereTwoModelsPart() {
    const Path other = written(QString(hardswish).replace("{3}", "{2}").toStdString(), "other.onnx");
    User user(written(hardswish), {{"none"}});
    user.willChoose(other);
    user.run("Compare with a file");
    user.press("Where they part");
    QCOMPARE(shadedSides(user), 2);
    VERIFY_HAS(details(user), "first part at the Add");
    for (const auto* view : user.window.findChildren<ui::GraphView*>()) {
      if (shadedBoxes(*view) == 0) continue;
      const auto& amounts = view->highlights().marks.gauge->amounts;
      QCOMPARE(std::ranges::count_if(amounts, [](const auto& entry) { return entry.second > 0; }), 5);
    }
    user.press("Where they part");
    QCOMPARE(shadedSides(user), 0);
  }

  void aComparisonFollowsTheSizes() {
    const Path other = written("g (float[n] x) => (float[n] y) { a = Abs(x)  y = Hardmax(a) }", "other.onnx");
    User user(written("g (float[n] x) => (float[n] y) { a = Abs(x)  y = Softmax(a) }"), {{"none"}});
    useSize(user, "1");
    user.willChoose(other);
    user.run("Compare with a file");
    user.press("Where they part");
    VERIFY_HAS(details(user), "none differs");
    useSize(user, "4");
    VERIFY_HAS(details(user), "first part at the Softmax");
    VERIFY_HAS(user.reads("diff"), "results differ");
  }
};

GRAFT_TEST(RunningWindowTest);

}  // namespace
}  // namespace graft::test

#include "running_window_test.moc"
