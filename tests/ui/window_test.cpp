#include <QTreeWidget>

#include "core/base/algorithm.h"
#include "core/io/model_file.h"
#include "core/verify/check_model.h"
#include "tests/ui/user.h"

namespace graft::test {
namespace {

class WindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

 private Q_SLOTS:
  void exportsGoFromNearMissToSavedModel_data() {
    QTest::addColumn<QString>("model");
    QTest::addColumn<int>("opset");
    QTest::addColumn<QString>("before");
    QTest::addColumn<int>("sites");
    QTest::addColumn<int>("mostNodes");
    QTest::newRow("sample") << sourceFile("resources/samples/tour.onnxtxt").c_str() << 13 << "/2/" << 1 << 14;
    if (usesRealModels())
      QTest::newRow("PaddleOCR") << exportNamed("ppocr_v4_det").c_str() << 11 << "/24/" << 24 << 180;
    if (!usesRealModels()) QTest::newRow("mobilenet") << exportNamed("mobilenet").c_str() << 11 << "/6/" << 6 << 31;
  }
  void exportsGoFromNearMissToSavedModel() {
    QFETCH(const QString, model);
    QFETCH(const int, opset);
    QFETCH(const QString, before);
    QFETCH(const int, sites);
    QFETCH(const int, mostNodes);
    User user(model.toStdString());
    const size_t original = user.nodes();
    QCOMPARE(user.counts("hardswish"), before);

    user.clickRow("rules", "hardswish");
    const Region* picked = user.canvas().pickedRegion();
    QVERIFY(picked && user.canvas().visibleArea().contains(ui::qt(picked->rect)) && picked->tint == Tint::Near);
    VERIFY_HAS(user.reads("why"), fmt::format("HardSwish needs opset 14; the model has {}", opset));

    user.press("Convert to opset 14");
    QVERIFY(user.counts("hardswish").startsWith(QString::number(sites) + "/"));
    picked = user.canvas().pickedRegion();
    QVERIFY(picked && picked->tint == Tint::Good);
    VERIFY_HAS(user.reads("why"), "✓ Before and after agree");
    VERIFY_HAS(user.reads("why"), "+ y = HardSwish(x)");

    const std::vector<Binding> bindings = user.window.selection().site()->bindings;
    const std::string input = std::ranges::find(bindings, "x", &Binding::name)->text;
    const QPoint place = user.placeOf(input);
    user.press("Apply here");
    QCOMPARE(user.nodes(), original - 3);
    QCOMPARE(std::ranges::count(user.canvas().scene().drawing().picture.boxes, "HardSwish",
                                [](const Box& box) { return box.face->title; }),
             1);
    QVERIFY(!place.isNull() && (user.placeOf(input) - place).manhattanLength() <= 2);

    user.press("Undo");
    QCOMPARE(user.nodes(), original);
    user.press("Redo");
    QCOMPARE(user.nodes(), original - 3);
    user.press("Undo");
    user.press("Apply all");
    QVERIFY(std::cmp_less_equal(user.nodes(), mostNodes));
    QVERIFY(user.counts("hardswish").endsWith("/" + QString::number(sites)));
    QVERIFY(user.find<QLabel>("modelVerdict")->text().startsWith("✓ Outputs"));

    const Path out = file(std::string(QTest::currentDataTag()) + ".onnx");
    user.willChoose(out);
    user.press("Save");
    QVERIFY(!user.window.document().status().unsaved);
    const Model saved = loadModel(out);
    QCOMPARE(saved.nodeCount(), user.nodes());
    LocalRuntime runtime;
    QCOMPARE(nameOf(checkModels(loadModel(model.toStdString()), saved, {runtime}).result), "same");
  }

  void unsavedWorkIsNotLostWithoutAsking() {
    User user({});
    user.press("Apply all");
    const size_t rewritten = user.nodes();
    user.willAnswer(QMessageBox::Cancel);
    QVERIFY(!user.window.close());
    user.willAnswer(QMessageBox::Cancel);
    user.run("Open the sample");
    QCOMPARE(user.nodes(), rewritten);

    writeFile(file("page.onnx"), "<html>");
    user.drop(file("page.onnx"));
    QTRY_VERIFY_WITH_TIMEOUT(user.find<QMessageBox>("error"), 60'000);
    VERIFY_HAS(user.find<QMessageBox>("error")->text().toStdString(), "web page");
    user.find<QMessageBox>("error")->accept();
    QCOMPARE(user.nodes(), rewritten);

    user.willAnswer(QMessageBox::Save);
    user.willChoose(file("kept.onnx"));
    QVERIFY(!user.window.close());
    user.wait();
    QVERIFY(!user.window.isVisible());
    QCOMPARE(loadModel(file("kept.onnx")).nodeCount(), rewritten);
  }

  void aNodeIsInspectedAndQuestioned() {
    writeFile(file("marked.onnxtxt"),
              modelText(R"(g (float[n, 4] x) => (float[] y) { "<b>bold</b>" = Softmax(x)  y = Relu("<b>bold</b>") })"));
    User user({});
    user.willChoose(file("marked.onnxtxt"));
    user.press("Open");
    QTest::mouseClick(&user.canvas(), Qt::LeftButton, {}, user.placeOf("<b>bold</b>"));
    user.wait();
    VERIFY_HAS(user.reads("inspector"), "-1  (default)");
    VERIFY_HAS(user.reads("inspector"), "<b>bold</b>\nfloat n×4");
    for (const QLabel* label : user.window.findChildren<QLabel*>())
      QVERIFY(!label->text().contains("<b>") || label->textFormat() == Qt::PlainText);
    user.press("Why not here?");
    VERIFY_HAS(user.reads("why"), "△ attention");
  }

  void theCanvasPansAndZooms() {
    User user({});
    const QPoint before = user.placeOf("stem");
    QTest::mousePress(&user.canvas(), Qt::LeftButton, {}, {20, 300});
    QTest::mouseMove(&user.canvas(), {20, 200});
    QTest::mouseRelease(&user.canvas(), Qt::LeftButton, {}, {20, 200});
    const QPoint place = user.placeOf("stem");
    QCOMPARE(place, before - QPoint(0, 100));
    QWheelEvent wheel(place, place, {}, {0, 240}, {}, Qt::ControlModifier, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&user.canvas(), &wheel);
    QVERIFY(user.canvas().zoom() > 1.3 && (user.placeOf("stem") - place).manhattanLength() <= 2);
  }

  void remediesAreButtons() {
    User user({});
    user.clickRow("rules", "conv_shift");
    user.clickRow("sites", "1 settled: `conv_shift` takes it once other rules have run");
    user.press("Apply conv_scale first");
    VERIFY_HAS(user.reads("why"), "conv_shift matches at stem_shifted");

    writeFile(file("mine.graft"),
              "rule clipped {\n match { y = Mul(x, Clip(z, 0, 5)) }\n rewrite { y = Mul(x, Min(Relu(z), 5)) }\n}\n");
    user.drop(file("mine.graft"));
    user.clickRow("rules", "clipped");
    user.clickRow("sites", "△ 1 × Clip's output has another user");
    user.press("Mark Clip as shared");
    VERIFY_HAS(user.reads("why"), "clipped matches at second_product");
  }

  void aWrongRuleIsShownAndLedTo() {
    writeFile(file("other.graft"),
              "rule wrong {\n match { y = ReduceMax(x, **attrs) }\n rewrite { y = ReduceMin(x, **attrs) }\n}\n");
    User user({}, {{"conv", file("other.graft").string()}});
    user.clickRow("rules", "wrong");
    VERIFY_HAS(user.reads("why"), "✗ The results differ");
    user.press("Apply all");
    VERIFY_HAS(user.find<QLabel>("modelVerdict")->text().toStdString(), "first after `wrong` at peak");
    user.press("Go to that rewrite");
    VERIFY_HAS(user.reads("why"), "wrong matches at peak");
    QVERIFY(user.find<QTreeWidget>("mismatch")->topLevelItemCount() > 0);
    QVERIFY(user.find<QLabel>("modelVerdict")->text().startsWith("✓"));
  }

  void aSiteInASubgraphIsEntered() {
    writeFile(file("if.onnxtxt"), modelText(R"(g (float[4] x, bool c) => (float[] y) { y = If(c) <
      then_branch = t () => (float[] p) { r = Relu(x)  p = Relu(r) }, else_branch = e () => (float[] q) { q = Neg(x) }> })"));
    User user(file("if.onnxtxt"));
    user.clickRow("rules", "relu_relu");
    QCOMPARE(user.window.document().view()->trail.back().name, "If then_branch");
    QVERIFY(user.canvas().pickedRegion());
  }

  void theSearchBoxTakesNamesAndPatterns() {
    User user({});
    auto* search = user.find<QLineEdit>("search");
    QTest::keyClicks(search, "reducemax");
    QTest::keyClick(search, Qt::Key_Return);
    user.wait();
    VERIFY_HAS(user.reads("inspector"), "ReduceMax\n");
    search->setText("Clip(Add(x, 3), ...)");
    QTest::keyClick(search, Qt::Key_Return);
    user.wait();
    QVERIFY(user.counts("query").startsWith("3/"));
  }

  void aPhotographWaitsForTheLayout() {
    User user({});
    const auto placesOfLabels = [&] {
      return mapped(user.find<QWidget>("why")->findChildren<QLabel*>(), &QLabel::geometry);
    };
    QLabel* label = user.find<QWidget>("why")->findChildren<QLabel*>().last();
    label->setText(QString("a line\n").repeated(60));
    user.window.photograph();
    const std::vector<QRect> photographed = placesOfLabels();
    for (int round = 0; round < 20; ++round) user.wait();
    QCOMPARE(photographed, placesOfLabels());
    QCOMPARE_GE(label->height(), 60 * label->fontMetrics().height());
  }
};

GRAFT_TEST(WindowTest);

}  // namespace
}  // namespace graft::test

#include "window_test.moc"
