// The first frame of a model, the room that it has, and what can be taken away from it.
#include <QClipboard>
#include <QDockWidget>
#include <QScrollArea>
#include <QStatusBar>

#include "tests/support/drawing_flaws.h"
#include "tests/ui/user.h"
#include "ui/style/theme.h"

namespace graft::test {
namespace {

void resize(User& user, QSize size) {
  user.window.resize(size);
  QCoreApplication::processEvents();
  user.wait();
}

class OverviewTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

 private Q_SLOTS:
  void exportsOpenAtAGlance() {
    for (const Path& path : exportsToDraw()) {
      User user(path);
      const ui::Canvas& canvas = user.canvas();
      for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
        resize(user, size);
        const std::string name = fmt::format("{} at {}: ", path.filename().string(), size.width());
        const ui::Scene& scene = canvas.scene();
        const Viewport viewport{ui::plain(canvas.visibleArea()), static_cast<float>(canvas.zoom())};
        QCOMPARE(name + flawIn(scene, canvas.highlights(), viewport), name);
        QVERIFY2(textSizesIn(scene, canvas.highlights(), viewport).at(0) >= 8.7, name.c_str());
        const Rect& bounds = scene.drawing().bounds;
        QVERIFY2(viewport.area.left <= bounds.left && bounds.right <= viewport.area.right, name.c_str());
        if (scene.picture().modules.empty()) continue;
        QVERIFY2(viewport.area.contains(bounds) && scene.picture().boxes.size() <= 32, name.c_str());
        QVERIFY2(bounds.height() > viewport.area.height() / 2 || bounds.width() > viewport.area.width() / 2,
                 name.c_str());
      }
    }
  }

  void theCanvasGetsTheRoom() {
    User user({});
    resize(user, {1920, 1080});
    QVERIFY(user.canvas().width() * user.canvas().height() > 1920 * 1080 / 2);
    const auto* history = user.find<QDockWidget>("dock History");
    QVERIFY(history->height() < 8);
    user.run("Apply all");
    QVERIFY(history->height() > 50 && history->height() < 70);
    ui::Shell::raise(user.find<QDockWidget>("dock Editor")->widget());
    QTRY_VERIFY(user.find<QDockWidget>("dock Editor")->height() > 300);
    ui::Shell::raise(history->widget());
    QTRY_VERIFY(history->height() < 70);

    resize(user, {1366, 728});
    user.run("Reset the layout");
    user.run("Undo");
    user.clickRow("rules", "hardswish");
    const auto* why = user.find<QScrollArea>("why");
    QCOMPARE(why->widget()->width(), why->viewport()->width());
    user.run("Step through here");
    const auto* rules = user.find<QTreeView>("rules");
    QVERIFY(rules->viewport()->height() >= 2 * rules->sizeHintForRow(0));
    QCOMPARE(user.window.size(), QSize(1366, 728));
    QVERIFY(user.window.rect().contains(user.window.statusBar()->geometry()));
    QVERIFY(user.find<QWidget>("tracedText")->width() > 450);
  }

  void countsAndNamesAreNotCut() {
    std::string body;
    for (int i = 0; i < 1001; ++i) {
      body += fmt::format("\"/model/encoder/layer.{}/attention/self/Identity_output_0\" = Identity({})\n", i,
                          i == 0 ? "x" : fmt::format("v{}", i - 1));
      body += fmt::format("v{0} = Sin(\"/model/encoder/layer.{0}/attention/self/Identity_output_0\")\n", i);
    }
    const Path path = folder_.path() / "long.onnxtxt";
    writeFile(path, modelText(fmt::format("g (float[4] x) => (float[] v1000) {{ {} }}", body)));
    User user(path, {{"identity"}});
    const auto* rules = user.find<QTreeView>("rules");
    QCOMPARE(user.counts("identity"), "1001//");
    QVERIFY(rules->columnWidth(1) > QFontMetrics(ui::textFont(13, true)).horizontalAdvance("1001") + 8);
    user.run("Apply all");
    user.press("Compare");
    QVERIFY(user.row("changes", "…/layer.7/attention/self/Identity").isValid());
  }

  void aChipOpensAndASelectionIsCopied() {
    const Path path = folder_.path() / "chip.onnxtxt";
    writeFile(path, modelText(R"(g (float[n, 4] x) => (float[] y) <int64[1] rest = {-1}> {
      s = Shape <end = 1> (x)  target = Concat <axis = 0> (s, rest)  a = Relu(x)  b = Reshape(a, target)  y = Neg(b) })"));
    User user(path);
    ui::Canvas& canvas = user.canvas();
    const auto clickChip = [&] {
      const uint32_t box = *canvas.scene().boxAt(canvas.toScene(user.placeOf("b")));
      QTest::mouseClick(&canvas, Qt::LeftButton, {},
                        canvas.toWidget(ui::qt(canvas.scene().drawing().chipOf(box)).center()).toPoint());
      user.wait();
    };
    QVERIFY(user.placeOf("target").isNull());
    clickChip();
    QVERIFY(!user.placeOf("target").isNull());
    clickChip();
    QVERIFY(user.placeOf("target").isNull());

    QTest::keyClick(&canvas, Qt::Key_C, Qt::ControlModifier);
    user.wait();
    VERIFY_HAS(QGuiApplication::clipboard()->text().toStdString(), "b = Reshape (a, target)");

    for (QLabel* label : user.find<QWidget>("inspector")->findChildren<QLabel*>())
      QVERIFY(label->textInteractionFlags().testFlag(Qt::TextSelectableByMouse));
  }

  void aShortenedLabelIsCopiedWhole() {
    const QString name = "/model/layers.0/self_attn/q_proj/MatMul_output_0";
    ui::ElidedLabel label(name);
    label.resize(80, 20);
    label.show();
    QTest::mouseClick(&label, Qt::LeftButton);
    QTest::keyClick(&label, Qt::Key_C, Qt::ControlModifier);
    QCOMPARE(QGuiApplication::clipboard()->text(), name);
  }

  void aSecondModelOpensInANewWindow() {
    const Path first = folder_.path() / "first.onnxtxt";
    const Path second = folder_.path() / "second.onnxtxt";
    for (const Path& path : {first, second}) writeFile(path, modelText("g (float[4] x) => (float[] y) { y = Neg(x) }"));
    User user(first, {{"relu_relu"}});
    user.drop(second);
    QCOMPARE(user.window.document().status().path, first);
    std::unique_ptr<ui::MainWindow> other;
    for (QWidget* widget : QApplication::topLevelWidgets()) {
      if (auto* window = dynamic_cast<ui::MainWindow*>(widget); window && window != &user.window) other.reset(window);
    }
    QVERIFY(other && other->isVisible());
    QTRY_VERIFY_WITH_TIMEOUT(other->document().snapshot() && other->document().isIdle(), 60'000);
    QCOMPARE(other->document().status().path, second);
    QVERIFY(other->document().snapshot()->findingsOf("relu_relu"));
  }
};

GRAFT_TEST(OverviewTest);

}  // namespace
}  // namespace graft::test

#include "overview_test.moc"
