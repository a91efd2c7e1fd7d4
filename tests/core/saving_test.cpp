// Saves in a child process that is stopped at each of its system calls in turn, to be killed or told of a full disk.
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QTemporaryDir>
#include <csignal>
#include <fstream>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/session/session.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

namespace fs = std::filesystem;

enum class Fault : uint8_t { None, Kill, NoSpace };
enum class Ending : uint8_t { Saved, Refused, Killed, Untraceable };

std::map<std::string, std::string> contentsOf(const Path& folder) {
  std::map<std::string, std::string> contents;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    contents[entry.path().filename()] = entry.is_directory() ? "" : readFile(entry.path());
  return contents;
}

/// Runs `work` in a child, and asks `faultAt` before each of its system calls.
Ending traced(const std::function<void()>& work, const std::function<Fault(int call)>& faultAt) {
  const pid_t child = ::fork();
  if (child == 0) {
    if (::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) ::_exit(static_cast<int>(Ending::Untraceable));
    ::raise(SIGSTOP);
    ::_exit(static_cast<int>(errorOf(work) == "no error" ? Ending::Saved : Ending::Refused));
  }
  int status = 0;
  Fault fault = Fault::None;
  // The first stop is the child's own. After it, each call has one as it begins and one as it ends.
  for (int stop = 0; ::waitpid(child, &status, 0) == child && WIFSTOPPED(status); ++stop) {
    user_regs_struct registers{};
    ::ptrace(PTRACE_GETREGS, child, nullptr, &registers);
    const bool begins = stop % 2 == 1;
    if (begins) fault = faultAt(static_cast<int>(registers.orig_rax));
    if (fault == Fault::NoSpace) {
      (begins ? registers.orig_rax : registers.rax) = begins ? -1 : -ENOSPC;
      ::ptrace(PTRACE_SETREGS, child, nullptr, &registers);
    }
    if (fault == Fault::Kill) ::kill(child, SIGKILL);
    ::ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
  }
  return WIFEXITED(status) ? static_cast<Ending>(WEXITSTATUS(status)) : Ending::Killed;
}

class SavingTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aFaultAtAnyMomentLeavesAWholeModel_data() {
    QTest::addColumn<bool>("external");
    QTest::addColumn<bool>("killed");
    QTest::newRow("a kill") << false << true;
    QTest::newRow("a kill, with a data file") << true << true;
    QTest::newRow("a full disk") << false << false;
    QTest::newRow("a full disk, with a data file") << true << false;
  }
  void aFaultAtAnyMomentLeavesAWholeModel() {
    QFETCH(const bool, external);
    QFETCH(const bool, killed);
    const Model older = withWeight(600, "1.5", external);
    const Model newer = withWeight(700, "2.5", external);
    const std::array writes{SYS_pwrite64, SYS_fdatasync};
    const std::array namings{SYS_openat, SYS_linkat, SYS_link, SYS_rename};
    int moment = 0;
    for (bool struck = true; struck; ++moment) {
      const TemporaryFolder folder;
      const Path path = folder.path() / "m.onnx";
      saveModel(older, path);
      const auto before = contentsOf(folder.path());
      int chances = 0;
      bool wasWriting = false;
      bool wasOpening = false;
      const Ending ending =
          traced([&] { saveModel(newer, path); },
                 [&](int call) {
                   if (!(killed || contains(writes, call) || contains(namings, call)) || chances++ != moment)
                     return Fault::None;
                   wasWriting = contains(writes, call);
                   wasOpening = call == SYS_openat;
                   return killed ? Fault::Kill : Fault::NoSpace;
                 });
      if (ending == Ending::Untraceable) GRAFT_SKIP("this system allows no tracing");
      struck = chances > moment;
      const std::string found = bytesOf(loadModel(path));
      QVERIFY2(found == bytesOf(newer) || (found == bytesOf(older) && ending != Ending::Saved),
               qPrintable(QString::number(moment)));
      if (!struck) QCOMPARE(ending, Ending::Saved);
      if (wasWriting && !killed) {
        QCOMPARE(ending, Ending::Refused);
        QVERIFY(contentsOf(folder.path()) == before);
      }
      saveModel(newer, path);
      // A model that cannot be opened may name any data file, so none is removed.
      if (wasOpening && !killed) continue;
      QVERIFY2(contentsOf(folder.path()).size() == before.size(), filesIn(folder.path()).c_str());
    }
    QVERIFY(moment > 4);
  }

  void whatIsReadOnlyIsLeftAlone_data() {
    QTest::addColumn<std::string>("locked");
    QTest::newRow("the folder") << std::string(".");
    QTest::newRow("the model") << std::string("m.onnx");
  }
  void whatIsReadOnlyIsLeftAlone() {
    QFETCH(const std::string, locked);
    const TemporaryFolder folder;
    saveModel(withWeight(600, "1.5", true), folder.path() / "m.onnx");
    const auto before = contentsOf(folder.path());
    const Model newer = withWeight(700, "2.5", true);
    for (const char* name : {".", "m.onnx", "m.onnx.data"}) fs::permissions(folder.path() / name, fs::perms::all);
    fs::permissions(folder.path() / locked, static_cast<fs::perms>(0555));
    const pid_t child = ::fork();
    if (child == 0) {
      constexpr uid_t nobody = 65534;
      if (::chdir(folder.path().c_str()) != 0 || (::geteuid() == 0 && ::setuid(nobody) != 0)) ::_exit(2);
      ::_exit(errorOf([&] { saveModel(newer, "m.onnx"); }).ends_with("denied; choose another place") ? 0 : 1);
    }
    int status = -1;
    ::waitpid(child, &status, 0);
    fs::permissions(folder.path(), fs::perms::owner_all);
    if (WEXITSTATUS(status) == 2) GRAFT_SKIP("nothing is read-only for this user");
    QCOMPARE(status, 0);
    QVERIFY(contentsOf(folder.path()) == before);
  }

  void twoSavesAtOnceLeaveOneOfTheTwo() {
    const TemporaryFolder folder;
    const Path path = folder.path() / "m.onnx";
    const std::array models{withWeight(600, "1.5", true), withWeight(700, "2.5", true)};
    for (int round = 0; round < 20; ++round) {
      const auto children = mapped(models, [&](const Model& model) {
        const pid_t child = ::fork();
        if (child == 0) ::_exit(errorOf([&] { saveModel(model, path); }) == "no error" ? 0 : 1);
        return child;
      });
      for (int status = -1; const pid_t child : children) QVERIFY(::waitpid(child, &status, 0) == child && status == 0);
      QVERIFY(contains(mapped(models, bytesOf), bytesOf(loadModel(path))));
      QCOMPARE(filesIn(folder.path()), "m.onnx m.onnx.data");
    }
  }

  void aSignalLeavesNothing_data() {
    QTest::addColumn<int>("signal");
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGKILL}) QTest::newRow(::sigabbrev_np(signal)) << signal;
  }
  void aSignalLeavesNothing() {
    QFETCH(const int, signal);
    // A child would take a TemporaryFolder for its own, and remove it.
    const QTemporaryDir outer;
    const Path folder = outer.path().toStdString();
    const auto inChild = [&](const std::function<void()>& work) {
      const pid_t child = ::fork();
      if (child == 0) {
        ::setenv("TMPDIR", folder.c_str(), 1);
        work();
        ::_exit(0);
      }
      int status = 0;
      ::waitpid(child, &status, 0);
      return status;
    };
    const int status = inChild([&] {
      std::signal(signal, SIG_DFL);
      cleanUpOnSignals();
      const TemporaryFolder scratch;
      writeFile(scratch.path() / "weights", "a copy");
      ::raise(signal);
      saveModel(withWeight(600, "1", true), folder / "late.onnx");
    });
    QCOMPARE(WTERMSIG(status), signal);
    QCOMPARE(filesIn(folder).empty(), signal != SIGKILL);
    QCOMPARE(inChild([&] { saveModel(withWeight(2, "1"), folder / "m.onnx"); }), 0);
    QCOMPARE(filesIn(folder), "m.onnx");
  }

  void whatAnotherSaveIsWorkingOnIsNoLeftover() {
    const TemporaryFolder folder;
    OutputFile file(folder.path() / "a");
    QVERIFY(file.prepareCommit());
    writeFile(folder.path() / "b", "");
    std::ofstream(folder.path() / ".graft-1-1.part") << "left";
    removeLeftovers(folder.path());
    file.commit();
    QCOMPARE(filesIn(folder.path()), "a b");
  }

  void aRenamedModelKeepsItsDataFile() {
    const TemporaryFolder folder;
    const Path path = folder.path() / "m.onnx";
    saveModel(withWeight(600, "1.5", true), path);
    fs::rename(path, folder.path() / "original.onnx");
    Workspace workspace(loadModel(folder.path() / "original.onnx"));
    QVERIFY(workspace.applyRules(builtIn({"fold_constants"})));
    saveModel(workspace.model(), path);
    QCOMPARE(valueNamed(loadModel(folder.path() / "original.onnx"), "w").constant->number(599), 1.5);
    QCOMPARE(valueNamed(loadModel(path), "n").constant->number(599), -1.5);
  }

  void linksOfACacheAreFollowedButNotWrittenThrough() {
    const TemporaryFolder folder;
    const Path blobs = folder.path() / "blobs";
    const Path snapshot = folder.path() / "snapshot";
    for (const Path& each : {blobs, snapshot}) fs::create_directory(each);
    saveModel(withWeight(600, "1.5", true), blobs / "m.onnx");
    for (const auto& [name, blob] : {std::pair("m.onnx", "0a"), {"m.onnx.data", "0b"}}) {
      fs::rename(blobs / name, blobs / blob);
      fs::create_symlink(Path("../blobs") / blob, snapshot / name);
    }
    const auto before = contentsOf(blobs);
    Workspace workspace(loadModel(snapshot / "m.onnx"));
    workspace.applyRules(builtIn({"fold_constants"}));
    saveModel(workspace.model(), snapshot / "m.onnx");
    QCOMPARE(valueNamed(loadModel(snapshot / "m.onnx"), "n").constant->number(0), -1.5);
    QVERIFY(contentsOf(blobs) == before);
  }

  void undoWorksAfterSavingOverTheOpenModel_data() {
    QTest::addColumn<bool>("external");
    QTest::newRow("one file") << false;
    QTest::newRow("with a data file") << true;
  }
  void undoWorksAfterSavingOverTheOpenModel() {
    QFETCH(const bool, external);
    const TemporaryFolder folder;
    const Path path = folder.path() / "m.onnx";
    saveModel(withWeight(600, "1.5", external), path);
    const auto before = contentsOf(folder.path());
    Session session;
    session.open(path);
    QVERIFY(session.project().apply(session.rules()));
    session.save(path, SaveCheck::Model, {});
    QCOMPARE(operatorsOf(loadModel(path)), "Add");
    QCOMPARE(session.status().files.firstChanged(), Path());
    session.project().goTo(0);
    session.save(path, SaveCheck::Model, {});
    QVERIFY(contentsOf(folder.path()) == before);
  }
};

GRAFT_TEST(SavingTest);

}  // namespace
}  // namespace graft::test

#include "saving_test.moc"
