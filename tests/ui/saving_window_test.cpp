// The window shows no verdict that is about something else, and loses no work.
#include <QListWidget>

#include "core/io/model_file.h"
#include "tests/ui/author.h"

namespace graft::test {
namespace {

namespace fs = std::filesystem;

constexpr auto wrongRule = "rule wrong {\n match { y = Abs(x) }\n rewrite { y = Neg(x) }\n}\n";

class SavingWindowTest : public QObject {
  Q_OBJECT
  std::optional<TemporaryFolder> folder_;
  Path file(const std::string& name) const { return folder_->path() / name; }

 private Q_SLOTS:
  void init() {
    folder_.emplace();
    saveModel(modelOf("g (float[8] x) => (float[8] y) { a = Identity(x)  y = Abs(a) }"), file("m.onnx"));
  }

  void aComparisonHasItsOwnVerdict() {
    saveModel(modelOf("g (float[8] x) => (float[8] y) { y = Neg(x) }"), file("other.onnx"));
    Author user(file("m.onnx"));
    user.run("Apply all");
    VERIFY_HAS(user.label("modelVerdict"), "✓");
    user.willChoose(file("other.onnx"));
    user.run("Compare with a file");
    QCOMPARE(user.label("modelVerdict"), "");
    QCOMPARE(user.label("diffVerdict"), "✗ results differ");
    user.run("Compare with the original");
    QCOMPARE(user.label("diffVerdict"), "✓ same outputs");
    user.run("Close the comparison");
    VERIFY_HAS(user.label("modelVerdict"), "✓");
  }

  void twoLaterStepsAreCheckedAgainstEachOther() {
    writeFile(file("r.graft"), wrongRule);
    Author user(file("m.onnx"), {{file("r.graft"), "identity"}});
    user.window.document().applyRule("wrong");
    user.window.document().applyRule("identity");
    user.wait();
    VERIFY_HAS(user.label("modelVerdict"), "✗");
    user.run("Compare with the step before");
    QCOMPARE(user.label("diffVerdict"), "✓ same outputs");
  }

  void savingWaitsForTheCheck() {
    writeFile(file("r.graft"), wrongRule);
    User user(file("m.onnx"), {{file("r.graft")}});
    std::string question;
    user.onDialog<QMessageBox>([&](QMessageBox& box) {
      question = box.text().toStdString();
      box.button(QMessageBox::Cancel)->click();
    });
    user.window.document().applyAll();
    user.window.document().save(file("out.onnx"));
    QTRY_VERIFY_WITH_TIMEOUT(!question.empty(), 60'000);
    VERIFY_HAS(question, "results differ");
    user.wait();
    QVERIFY(!fs::exists(file("out.onnx")));
  }

  void aCheckThatTakesLongIsSkipped() {
    saveModel(modelOf(R"(g (float x) => (float y) <int64 n = {4000000000000}> { a = Identity(x)
        y = Loop(n, "", a) <body = b (int64 i, bool go, float v) => (bool go, float w) { w = Neg(v) }> })"),
              file("slow.onnx"));
    User user(file("slow.onnx"));
    user.window.document().applyRule("identity");
    QTRY_COMPARE_WITH_TIMEOUT(user.window.document().status().position, 1, 60'000);
    user.willChoose(file("out.onnx"));
    user.find<QAction>("Save")->trigger();
    QTRY_VERIFY_WITH_TIMEOUT(user.find<QDialog>("saveWaits") && user.find<QDialog>("saveWaits")->isVisible(), 60'000);
    QVERIFY(!fs::exists(file("out.onnx")));
    user.press("Save without checking");
    QCOMPARE(operatorsOf(loadModel(file("out.onnx"))), "Loop Neg");
  }

  void aRuleFileThatComesBackIsReadAgain() {
    fs::create_directory(file("rules"));
    writeFile(file("rules/r.graft"), "rule mine { match { y = Relu(x) } }\n");
    Author user(file("m.onnx"), {{file("rules/r.graft")}});
    fs::remove_all(file("rules"));
    QTRY_COMPARE_WITH_TIMEOUT(user.find<QListWidget>("problems")->count(), 1, 60'000);
    user.window.document().applyRule("identity");
    user.wait();
    fs::create_directory(file("rules"));
    writeFile(file("rules/r.graft"), "rule mine { match { y = Abs(x) } }\n");
    QTRY_COMPARE_WITH_TIMEOUT(user.matches("mine"), 1, 60'000);
    QCOMPARE(user.find<QListWidget>("problems")->count(), 0);
  }

  void aRuleFileThatIsGoneHoldsUpNoOther() {
    writeFile(file("a.graft"), "import \"b.graft\"\nrule mine { match { y = Relu(x) } }\n");
    writeFile(file("b.graft"), "rule theirs { match { y = Neg(x) } }\n");
    Author user(file("m.onnx"), {{file("a.graft")}});
    fs::remove(file("b.graft"));
    QTRY_COMPARE_WITH_TIMEOUT(user.find<QListWidget>("problems")->count(), 1, 60'000);
    writeFile(file("a.graft"), "rule mine { match { y = Abs(x) } }\n");
    QTRY_COMPARE_WITH_TIMEOUT(user.matches("mine"), 1, 60'000);
    QCOMPARE(user.find<QListWidget>("problems")->count(), 0);
  }

  void aNameThatIsNotUtf8IsOpenedAndRemembered() {
    const Path path = file("caf\xE9.onnx");
    fs::copy(file("m.onnx"), path);
    User user({});
    user.drop(path);
    QCOMPARE(user.window.document().status().path, path);
    QCOMPARE(user.window.shell().settings().recentFiles().at(0), path);
    const uint64_t opening = user.window.document().status().opening;
    user.run("Reload");
    QCOMPARE(user.window.document().status().opening, opening + 1);
  }

  void logoutAsksAboutUnsavedWork() {
    User user(file("m.onnx"), {}, file("settings"));
    user.run("Apply all");
    user.willAnswer(QMessageBox::Cancel);
    QVERIFY(!user.window.mayEndSession(true));
    QVERIFY(user.window.mayEndSession(false));
    user.wait();
    VERIFY_HAS(filesIn(file("settings/unsaved")), ".json");
  }

  void aBrokenModelIsShownAndNotSaved() {
    writeFile(file("broken.onnxtxt"), modelText("g (float[8] x) => (float[8] y) { y = Add(x, ghost) }"));
    Author user(file("broken.onnxtxt"));
    VERIFY_HAS(user.label("modelVerdict"), "✗ The model is broken");
    auto* problems = user.find<QListWidget>("problems");
    Q_EMIT problems->itemClicked(problems->item(0));
    QCOMPARE(user.window.selection().nodes().size(), 1);
    user.run("Save");
    VERIFY_HAS(user.find<QMessageBox>("error")->text().toStdString(), "`ghost`, which nothing defines");
  }

  void noOutputReplacesTheModel() {
    const std::string before = readFile(file("m.onnx"));
    User user(file("m.onnx"));
    user.run("Apply all");
    for (const char* command : {"Save the steps as a recipe", "Export the view as a picture"}) {
      user.onDialog<QFileDialog>([&](QFileDialog& dialog) {
        dialog.setOption(QFileDialog::DontConfirmOverwrite);
        dialog.findChild<QLineEdit*>()->setText(file("m.onnx").c_str());
        static_cast<QDialog&>(dialog).accept();
      });
      user.run(command);
      VERIFY_HAS(user.find<QMessageBox>("error")->text().toStdString(), "in use as a model");
      user.find<QMessageBox>("error")->accept();
    }
    QCOMPARE(readFile(file("m.onnx")), before);
  }
};

GRAFT_TEST(SavingWindowTest);

}  // namespace
}  // namespace graft::test

#include "saving_window_test.moc"
