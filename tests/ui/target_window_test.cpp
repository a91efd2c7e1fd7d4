// A target, through the real widgets.
#include "core/base/output_file.h"
#include "tests/ui/user.h"

namespace graft::test {
namespace {

class TargetWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

 private Q_SLOTS:
  void theSampleIsFittedStepByStep() {
    const Path file = folder_.path() / "npu.json";
    writeFile(file, R"({"format_version": 1, "opset": 11, "operators":
      ["Conv", "Add", "Mul", "Div", "Min", "Max", "Transpose", "ReduceMean", "Gemm"]})");
    User user({});
    const auto marked = [&] { return user.window.selection().marks().at("device").nodes.size(); };
    user.willChoose(file);
    user.run("Choose a target");
    QCOMPARE(marked(), 5);
    VERIFY_HAS(user.reads("target"), "It lacks 5 nodes. Rules can remove 4.");
    VERIFY_HAS(user.reads("target"), "Lowering removes it with `lower_clip`.");
    VERIFY_HAS(user.reads("target"), "Apply all removes it with `matmul_add`.");
    VERIFY_HAS(user.reads("target"), "--to second_gate");

    user.press("Lower Clip");
    QCOMPARE(marked(), 2);
    user.press("Fit to the target");
    QCOMPARE(marked(), 1);
    QCOMPARE(user.window.document().status().opset, 11);
    QVERIFY(user.window.document().status().verification()->result == Verification::Result::Same);

    user.run("Forget the target");
    QCOMPARE(marked(), 0);
    user.run("Undo");
    QCOMPARE(marked(), 1);

    user.press("Cut off the end");
    QCOMPARE(marked(), 0);
    VERIFY_HAS(user.reads("target"), "The target has every node.");
  }

  void anEditThatNeedsANumberAsksForIt() {
    const Path model = folder_.path() / "m.onnxtxt";
    const Path file = folder_.path() / "mul.json";
    writeFile(model, modelText("g (float[2] x, float gain) => (float[] y) { e = Exp(gain)  y = Mul(x, e) }", 18));
    writeFile(file, R"({"format_version": 1, "opset": 18, "operators": ["Mul"]})");
    User user(model);
    user.willChoose(file);
    user.run("Choose a target");
    user.press("Bind an input…");
    QVERIFY(user.find<QLineEdit>("Value"));
    QTest::keyClicks(user.find<QLineEdit>("Value"), "2");
    user.wait();
    user.press("Bind");
    VERIFY_HAS(user.reads("target"), "Apply all removes it with `fold_constants`.");
  }
};

GRAFT_TEST(TargetWindowTest);

}  // namespace
}  // namespace graft::test

#include "target_window_test.moc"
