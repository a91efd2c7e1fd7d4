// Values and time in the window. Nothing here depends on how long anything took.
#include <QComboBox>
#include <QDialog>
#include <QTableView>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/arrays.h"
#include "core/io/model_file.h"
#include "tests/ui/user.h"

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
  }

  void aComparisonGoesToWhereTwoModelsPart() {
    const Path other = written(QString(hardswish).replace("{3}", "{2}").toStdString(), "other.onnx");
    User user(written(hardswish), {{"none"}});
    user.willChoose(other);
    user.run("Compare with a file");
    user.press("Where they part");
    size_t shadedSides = 0;
    for (const auto* view : user.window.findChildren<ui::GraphView*>()) {
      if (shadedBoxes(*view) == 0) continue;
      ++shadedSides;
      const auto& amounts = view->highlights().marks.gauge->amounts;
      QCOMPARE(std::ranges::count_if(amounts, [](const auto& entry) { return entry.second > 0; }), 5);
    }
    QCOMPARE(shadedSides, 2);
  }
};

GRAFT_TEST(RunningWindowTest);

}  // namespace
}  // namespace graft::test

#include "running_window_test.moc"
