// Users' onnxscript rules in the editor and the debugger. It needs onnxscript in GRAFT_PYTHON, as ./dev test sets it.
#include <fstream>

#include "core/io/model_file.h"
#include "core/python/origin.h"
#include "tests/ui/author.h"

namespace graft::test {
namespace {

constexpr const char* script = R"(from onnxscript.rewriter import pattern

def target(op, x, y):
    negated = op.Neg(x)
    return op.Add(negated, y)

def check(context, x, y):
    if len(x.shape) != 2:
        return pattern.MatchResult().fail("x is no matrix")
    return True

minus = pattern.RewriteRule(target, lambda op, x, y: op.Sub(y, x), check)
)";

class PythonWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path model() const { return folder_.path() / "m.onnx"; }
  std::string rules() const { return folder_.path() / "rules.py"; }

  void write(const std::string& nodes) const {
    saveModel(modelOf("g (float[4] p, float[4] q) => (float[4] r) { n = Neg(p) " + nodes + " }"), model());
    std::ofstream(rules()) << script;
    python::trust(rules());
  }

  /// Each step's token and sentence.
  static std::string stepThrough(Author& user) {
    user.clickRow("rules", "minus");
    user.run("Next site");
    user.press("Step through");
    auto* slider = user.find<QSlider>("stepSlider");
    slider->setValue(0);
    std::string steps;
    for (int step = 0; step <= slider->maximum(); ++step) {
      if (step > 0) user.press("Step into");
      steps += user.token() + ": " + user.label("stepSentence") + "\n";
    }
    return steps;
  }

 private Q_SLOTS:
  void theDebuggerStepsToSwappedOperands() {
    write("r = Add(q, n)");
    Author user(model(), {{rules()}});
    QCOMPARE(user.counts("minus"), "/1/");
    const std::string steps = stepThrough(user);
    QCOMPARE(user.find<ui::CodeView>("tracedText")->text(), script);
    VERIFY_HAS(steps, "op.Neg: ");
    VERIFY_HAS(steps, "op.Add: ✗ The inputs of this Add are swapped: onnxscript needs `commute=True` here");
  }

  void theDebuggerStepsToAFailedCheckAndTheEditorFollowsTheFile() {
    write("r = Add(n, q)");
    Author user(model(), {{rules()}});
    VERIFY_HAS(stepThrough(user), "return pattern.MatchResult().fail(\"x is no matrix\"): ✗ The check fails: x is no");
    user.run("Edit this rule");
    QCOMPARE(user.edit().text(), script);
    QCOMPARE(user.notes(), "4:1 5:1 7:0 12:0");

    std::ofstream(rules()) << QString(script).replace("!= 2", "!= 1 ").toStdString();
    QVERIFY(QTest::qWaitFor([&] { return user.counts("minus") == "1//"; }, 600'000));
    user.wait();
    VERIFY_HAS(user.edit().text(), "!= 1");
    user.run("Apply all");
    QCOMPARE(user.nodes(), 1);
    QCOMPARE(user.window.document().status().verification()->result, Verification::Result::Same);
  }

  void aRuleIsCopiedAsAGraftRule() {
    write("r = Add(n, q)");
    Author user(model(), {{rules()}});
    user.clickRow("rules", "minus");
    user.run("Edit this rule");
    user.press("Copy as a Graft rule");
    VERIFY_HAS(user.edit().text(), "negated = Neg(x");
    VERIFY_HAS(user.edit().text(), "NOT TRANSLATED: the check at rules.py:7");
  }
};

GRAFT_TEST(PythonWindowTest);

}  // namespace
}  // namespace graft::test

#include "python_window_test.moc"
