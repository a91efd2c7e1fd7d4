// What the window does when files are not what it expects.
#include <fstream>

#include "core/base/text.h"
#include "core/history/journal.h"
#include "core/io/model_file.h"
#include "tests/ui/author.h"

namespace graft::test {
namespace {

/// As one export of a model has it: `layers` Identities, and a weight large enough to stay on disk.
std::string exported(int layers) {
  std::string body = "v0 = Add(x, w)";
  for (int i = 0; i < layers; ++i) body += fmt::format("  v{} = Identity(v{})", i + 1, i);
  return bytesOf(
      modelOf(fmt::format("g (float[600] x) => (float[600] y) <float[600] w = {{{}}}> {{ {}  y = Abs(v{}) }}",
                          join(std::vector<std::string>(600, "1.5")), body, layers)));
}

class ChangedFilesTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path model_ = folder_.path() / "m.onnx";

  /// As exporters do it: into the same file.
  void overwrite(const std::string& bytes) const { std::ofstream(model_, std::ios::binary) << bytes; }
  static bool isOffered(const User& user) { return user.find<QWidget>("banner")->isVisible(); }
  static std::string takeError(const User& user) {
    auto* box = user.find<QMessageBox>("error");
    if (!box || !box->isVisible()) return "no error";
    box->accept();
    return box->text().toStdString();
  }

 private Q_SLOTS:
  void init() { writeFile(model_, exported(2)); }

  void aNewExportIsReloadedWithTheSteps_data() {
    QTest::addColumn<bool>("inPlace");
    QTest::newRow("written in place") << true;
    QTest::newRow("replaced") << false;
  }
  void aNewExportIsReloadedWithTheSteps() {
    QFETCH(const bool, inPlace);
    User user(model_);
    user.window.document().applyAll();
    user.wait();
    inPlace ? overwrite(exported(5)) : writeFile(model_, exported(5));
    QTRY_VERIFY_WITH_TIMEOUT(isOffered(user), 60'000);
    VERIFY_HAS(user.reads("banner"), "Another program has changed m.onnx");
    user.press("Reload and repeat my steps");
    const Status& status = user.window.document().status();
    QCOMPARE(status.originalNodes, 7);
    QCOMPARE(status.nodes, 2);
    QCOMPARE(status.verification()->result, Verification::Result::Same);
    QVERIFY(!isOffered(user));
  }

  void aTruncatedFileIsNeitherSavedNorLoaded() {
    User user(model_);
    user.window.document().applyAll();
    user.wait();
    overwrite(exported(2).substr(0, 900));
    const Path out = folder_.path() / "out.onnx";
    writeFile(out, exported(1));
    user.window.document().save(out);
    user.wait();
    VERIFY_HAS(takeError(user), "program has changed");
    QCOMPARE(readFile(out), exported(1));

    QTRY_VERIFY_WITH_TIMEOUT(isOffered(user), 60'000);
    user.press("Reload and repeat my steps");
    VERIFY_HAS(takeError(user), "truncated");
    QCOMPARE(user.window.document().status().steps.size(), 1);

    user.press("Ignore");
    QVERIFY(!isOffered(user));
    overwrite(exported(3));
    QTRY_VERIFY_WITH_TIMEOUT(isOffered(user), 60'000);
    user.willAnswer(QMessageBox::Discard);
    user.press("Reload");
    QCOMPARE(user.nodes(), 5);
  }

  void aBadFileLeavesTheOpenWork() {
    User user(model_);
    user.window.document().applyAll();
    user.wait();
    writeFile(folder_.path() / "pointer.onnx", "version https://git-lfs.github.com/spec/v1\n");
    user.drop(folder_.path() / "pointer.onnx");
    QTRY_VERIFY_WITH_TIMEOUT(user.find<QMessageBox>("error"), 60'000);
    VERIFY_HAS(takeError(user), "git lfs pull");
    QCOMPARE(user.window.document().status().path, model_);
    QCOMPARE(user.nodes(), 2);
    user.run("Undo");
    QCOMPARE(user.nodes(), 4);
  }

  void unsavedRulesOutliveACrash() {
    const TemporaryFolder home;
    const Path rules = home.path() / "mine.graft";
    const Path killed = home.path() / "killed" / "unsaved-rules";
    writeFile(rules, "rule mine { match { y = Relu(x) } }\n");
    {
      Author author(model_, {}, home.path() / "running");
      author.open(rules);
      author.retype("Relu", "Abs");
      const auto isKept = [&] {
        std::filesystem::remove_all(killed);
        std::filesystem::create_directories(killed);
        std::error_code notYet;
        std::filesystem::copy(home.path() / "running" / "unsaved-rules", killed, notYet);
        return !Journal::abandoned(killed).empty() &&
               readFile(Journal::abandoned(killed)[0]).find("Abs(x)") != std::string::npos;
      };
      QVERIFY(QTest::qWaitFor(isKept, 60'000));
    }
    QVERIFY(std::filesystem::is_empty(home.path() / "running" / "unsaved-rules"));

    Author author(model_, {}, killed.parent_path());
    QTRY_VERIFY(author.find<QMessageBox>());
    VERIFY_HAS(author.find<QMessageBox>()->text().toStdString(), "your changes to mine.graft");
    author.find<QMessageBox>()->button(QMessageBox::Open)->click();
    QTRY_COMPARE_WITH_TIMEOUT(author.matches("mine"), 1, 60'000);
    QVERIFY(author.tab().isModified());
    VERIFY_HAS(readFile(rules), "Relu");
    QVERIFY(Journal::abandoned(killed).empty());
  }

  void aSiteOfTheModelBeforeIsNotApplied() {
    writeFile(folder_.path() / "large.onnx", exported(40));
    User user(folder_.path() / "large.onnx");
    ui::Document& document = user.window.document();
    const Site site = document.snapshot()->findingsOf("identity")->copy().matches.back();
    document.open(model_);
    document.applySite("identity", site);
    user.wait();
    QCOMPARE(user.nodes(), 4);
    QCOMPARE(takeError(user), "no error");
  }
};

GRAFT_TEST(ChangedFilesTest);

}  // namespace
}  // namespace graft::test

#include "changed_files_test.moc"
