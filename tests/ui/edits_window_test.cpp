// Edits by hand in the window: as remedies, and through their dialogs.
#include <QDialog>
#include <QRegularExpression>

#include "core/base/algorithm.h"
#include "core/io/model_file.h"
#include "tests/support/generated_models.h"
#include "tests/ui/user.h"

namespace graft::test {
namespace {

class EditsWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  Path written(const std::string& graph) const {
    saveModel(modelOf(graph), file("m.onnx"));
    return file("m.onnx");
  }

  static void type(User& user, const char* field, const QString& text) {
    auto* line = user.find<QDialog>("edit")->findChild<QLineEdit*>(field);
    line->selectAll();
    QTest::keyClicks(line, text);
    user.wait();
  }

  static void pick(User& user, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      QTest::mouseClick(&user.canvas(), Qt::LeftButton, value == values[0] ? Qt::NoModifier : Qt::ControlModifier,
                        user.placeOf(value));
      user.wait();
    }
  }

  static std::string stepsOf(User& user) {
    std::string text;
    for (const StepSummary& step : user.window.document().status().steps)
      text +=
          step.title + (step.verification ? " " + ui::briefOf(*step.verification).left(1).toStdString() : "") + "; ";
    return text;
  }

 private Q_SLOTS:
  void fromGroupedAttentionToASavedModel() {
    // As newer exports have it, the mask hides with -inf.
    const QString llama = QString::fromStdString(findNamed(generatedModels(), "llama")->text);
    saveModel(parseModel(QString(llama).replace(QRegularExpression(R"(-3\.40\d*e\+38)"), "-inf").toStdString()),
              file("llama.onnx"));
    User user(file("llama.onnx"), {{"ort_gpu"}});
    VERIFY_HAS(user.reads("why"), "2 × ort_attention_grouped");
    VERIFY_HAS(user.reads("why"), "2 more sites match");
    user.press("Fix batch to 1");
    QCOMPARE(stepsOf(user), "Fix batch to 1 ✓; ");
    user.run("Apply all");
    QCOMPARE(user.window.document().status().verification()->result, Verification::Result::Same);
    user.willChoose(file("fused.onnx"));
    user.run("Save as");
    const Model saved = loadModel(file("fused.onnx"));
    QCOMPARE(std::ranges::count(saved.nodes(), "GroupQueryAttention", [&](NodeId id) { return saved[id].op.type(); }),
             2);
    QCOMPARE(shapeText(valueNamed(saved, "input_ids").facts.type.shape), "1×sequence");
  }

  void aDialogShowsWhatItWillDo() {
    User user(
        written("g (float[n] x, float k) => (float[] y) <float[3] w = {1, 2, 3}> { a = Add(x, w)  y = Mul(a, k) }"));
    user.run("Fix sizes");
    type(user, "n", "2");
    VERIFY_HAS(user.reads("edit"), "would break the Add `a`");
    type(user, "n", "3");
    VERIFY_HAS(user.reads("edit"), "The input `x`: float n → float 3");
    QCOMPARE(stepsOf(user), "");
    user.press("Fix");
    user.run("Bind an input");
    type(user, "Value", "0.5");
    user.press("Bind");
    user.run("Rename inputs and outputs");
    type(user, "y", "<b>out");
    user.press("Rename");
    QCOMPARE(stepsOf(user), "Fix n to 3 ✓; Bind k to 0.5 ✓; Rename y to <b>out ✓; ");
    user.run("Make an axis dynamic");
    VERIFY_HAS(user.reads("edit"), "The Add `a` pins `batch` to 3");
    user.press("Cancel");
  }

  void nodesAreEditedAndExtracted() {
    User user(
        written("g (float[8] x) => (float[8] y) { a = Exp(x)  b = Sin(a)  c = LeakyRelu(b)  d = Cos(c)  y = Neg(d) }"));
    pick(user, {"b", "c", "d"});
    user.run("Extract the selection");
    VERIFY_HAS(user.reads("edit"), "5 → 3 nodes");
    user.press("Cut");
    pick(user, {"c"});
    user.run("Edit this node");
    type(user, "Value", "0.5");
    user.press("Set");
    pick(user, {"b"});
    user.run("Bypass this node");
    user.press("Bypass");
    QCOMPARE(stepsOf(user), "Cut from a to d ✓; Set alpha of c to 0.5 △; Bypass b △; ");
    for (int i = 0; i < 3; ++i) user.run("Undo");
    QCOMPARE(user.nodes(), 5U);
  }
};

GRAFT_TEST(EditsWindowTest);

}  // namespace
}  // namespace graft::test

#include "edits_window_test.moc"
