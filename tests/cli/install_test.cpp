// Installs the build in a folder of its own, and uses it from there.
#include <QRegularExpression>

#include "core/io/model_file.h"
#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

#define VERIFY_SUCCEEDS(command)                                          \
  do {                                                                    \
    const Outcome outcome = command;                                      \
    QVERIFY2(outcome.status == 0, (outcome.out + outcome.error).c_str()); \
  } while (false)

namespace graft::test {
namespace {

namespace fs = std::filesystem;

class InstallTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path prefix_ = folder_.path() / "my programs";
  Path build_ = siblingProgram("").parent_path().parent_path();

  Outcome run(const Path& program, const QStringList& arguments) const {
    return runIn(folder_.path(), program, arguments);
  }
  QString installed(const char* name) const { return (prefix_ / name).c_str(); }

  /// What Bash offers for the last of `words`.
  std::string offered(const QString& words) const {
    const QString script = R"(source "$0"; COMP_WORDS=("$1" %1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _graft "$1"
                              echo -n "${COMPREPLY[*]}")";
    return run("bash",
               {"-c", script.arg(words), installed("share/bash-completion/completions/graft"), installed("bin/graft")})
        .out;
  }

 private Q_SLOTS:
  void initTestCase() {
    VERIFY_SUCCEEDS(run(GRAFT_CMAKE, {"--install", build_.c_str(), "--prefix", prefix_.c_str()}));
    // `./dev install` puts the dependencies there.
    fs::create_directories(prefix_ / "lib/graft/runtime");
    fs::create_directory_symlink(GRAFT_DEPENDENCIES, prefix_ / "lib/graft/runtime/lib");
    fs::copy(prefix_ / "share/graft/samples/tour.onnxtxt", folder_.path());
  }

  void theProgramsRun() {
    const Path graft = prefix_ / "bin/graft";
    QCOMPARE(run(graft, {"--version"}).out, "graft " GRAFT_VERSION "\n");
    const Outcome applied = run(
        graft, {"apply", "tour.onnxtxt", "-o", "out.onnx", "--json", "-r", installed("share/graft/rules/conv.graft")});
    QCOMPARE(applied.json()["verification"]["result"].toString(), "same");
    VERIFY_SUCCEEDS(run(graft, {"view", "out.onnx", "--screenshot", "window.png"}));
  }

  void nothingLooksForLibrariesInTheBuildsEnvironment() {
    for (const char* file : {"bin/graft", "bin/graft-gui", "bin/graft-worker", "lib/libgraft.so"}) {
      const std::string bytes = readFile(prefix_ / file);
      for (const char end : {':', '\0'})
        QVERIFY2(bytes.find(std::string(GRAFT_DEPENDENCIES) + end) == std::string::npos, file);
    }
  }

  void theDesktopEntryNamesWhatIsThere() {
    const std::string entry = readFile(prefix_ / "share/applications/graft.desktop");
    VERIFY_HAS(entry, fmt::format("\nExec=\"{}\" %f\nIcon=graft\n", (prefix_ / "bin/graft-gui").string()));
    QVERIFY(fs::exists(prefix_ / "share/icons/hicolor/scalable/apps/graft.svg"));
    VERIFY_HAS(readFile(prefix_ / "share/doc/graft/LICENSE"), "Apache License");
  }

  void bashCompletes() {
    QCOMPARE(offered("re"), "render replay");
    QCOMPARE(offered("apply --ver"), "--verify");
    QCOMPARE(offered("apply m.onnx --verify ''"), "each model none");
    QCOMPARE(offered("match m.onnx -r hardsw"), "hardswish hardswish_before_14");
    QCOMPARE(offered("match --json tou"), "tour.onnxtxt");
    QCOMPARE(offered("apply -o tou"), "tour.onnxtxt");
    QCOMPARE(offered("match --opset tou"), "");
  }

  void theExampleBuildsAgainstThePackage() {
    VERIFY_SUCCEEDS(
        run(GRAFT_CMAKE, {"-S", installed("share/doc/graft/docs/example"), "-B", "example", "-G", "Ninja", "-C",
                          (build_ / "tests/tools.cmake").c_str(), "-DCMAKE_PREFIX_PATH=" + installed("")}));
    VERIFY_SUCCEEDS(run(GRAFT_CMAKE, {"--build", "example"}));
    const Outcome shrunk = run(folder_.path() / "example/shrink", {"tour.onnxtxt", "shrunk.onnx"});
    QVERIFY2(shrunk.status == 0, shrunk.error.c_str());
    VERIFY_HAS(shrunk.out, "1 x hardswish\n");
    QCOMPARE(countOf(loadModel(folder_.path() / "shrunk.onnx"), "HardSwish"), 1);
  }

  void thePackagesRecipeHasTheVersionsOfTheEnvironment() {
    const std::string recipe = readFile(sourceFile(".ci/package/recipe.yaml"));
    const QString environment = QString::fromStdString(readFile(sourceFile("environment.yml")));
    int shared = 0;
    for (const QRegularExpressionMatch& pin : QRegularExpression(R"(- ([\w-]+)=([\d.]+))").globalMatch(environment)) {
      const std::string start = "- " + pin.captured(1).toStdString() + " =";
      if (recipe.find(start) == std::string::npos) continue;
      VERIFY_HAS(recipe, start + pin.captured(2).toStdString());
      ++shared;
    }
    QVERIFY(shared >= 10);
  }
};

GRAFT_TEST(InstallTest);

}  // namespace
}  // namespace graft::test

#include "install_test.moc"
