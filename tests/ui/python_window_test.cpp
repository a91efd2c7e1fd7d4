// Users' onnxscript rules in the editor and the debugger. It needs onnxscript in GRAFT_PYTHON, as ./dev test sets it.
#include <QListWidget>
#include <fstream>

#include "core/base/algorithm.h"
#include "core/io/model_file.h"
#include "core/project/project.h"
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
    const std::string steps = stepThrough(user);
    VERIFY_HAS(steps, "return pattern.MatchResult().fail(\"x is no matrix\"): ✗ The check fails: x is no");
    // onnxscript does not go on to swap the operands.
    QVERIFY2(steps.find("Go back") == std::string::npos, steps.c_str());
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

  void aBrokenFileIsAProblemUntilItIsMended() {
    write("r = Add(n, q)");
    Author user(model(), {{rules()}});
    const auto* problems = user.find<QListWidget>("problems");
    std::ofstream(rules()) << script << "def broken(:\n";
    QTRY_COMPARE_WITH_TIMEOUT(problems->count(), 1, 600'000);
    VERIFY_HAS(problems->item(0)->text().toStdString(), "SyntaxError");
    QVERIFY(!user.window.findChild<QMessageBox*>("error"));
    QCOMPARE(user.counts("minus"), "/1/");
    std::ofstream(rules()) << QString(script).replace("!= 2", "!= 1").toStdString();
    QTRY_COMPARE_WITH_TIMEOUT(user.counts("minus"), "1//", 600'000);
    QCOMPARE(problems->count(), 0);
  }

  void aRecipeRunsPythonOnlyAfterAYes() {
    write("r = Add(n, q)");
    const QString passing = QString(script).replace("!= 2", "!= 1");
    std::ofstream(rules()) << passing.toStdString();
    Library library;
    Project project(model());
    QVERIFY(project.apply(library.choose({{rules()}})));
    const Path recipe = folder_.path() / "steps.json";
    const Path trace = folder_.path() / "ran";
    QString steps = QString::fromStdString(recipeText(project.recipe({}), recipe));
    std::ofstream(recipe) << steps.replace("rules.py", "stranger.py").replace("sha256:", "sha256:0").toStdString();
    std::ofstream(folder_.path() / "stranger.py") << passing.toStdString() << "open(" << trace << ", 'w').close()\n";

    Author user(model());
    user.willAnswer(QMessageBox::No);
    user.drop(recipe);
    QVERIFY(!std::filesystem::exists(trace));
    user.willAnswer(QMessageBox::Yes);
    user.drop(recipe);
    QVERIFY(std::filesystem::exists(trace));
    QCOMPARE(user.nodes(), 1);
  }

  void pythonHasItsOwnColours() {
    ui::CodeView view;
    view.document()->setMetaInformation(QTextDocument::DocumentUrl, "rules.py");
    view.setText("\"\"\"It's\nfor Relu(x) # 1\"\"\"\nreturn 'a # b'");
    const auto lengths = [&](int line) {
      const auto formats = view.document()->findBlockByNumber(line).layout()->formats();
      return join(mapped(formats, [](const auto& range) { return std::to_string(range.length); }));
    };
    QTRY_COMPARE(lengths(1), "18");
    QCOMPARE(lengths(2), "6, 7");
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
