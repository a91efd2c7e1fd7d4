// The files that commands write besides their result, and the options that a slip could turn against the user.
#include <QJsonArray>

#include "core/io/model_file.h"
#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class SideFilesTest : public QObject {
  Q_OBJECT
  std::optional<TemporaryFolder> folder_;
  Path file(const std::string& name) const { return folder_->path() / name; }
  Outcome graft(const QString& line) const {
    return runIn(folder_->path(), siblingProgram("graft"), QProcess::splitCommand(line));
  }

 private Q_SLOTS:
  void init() {
    folder_.emplace();
    saveModel(withWeight(600, "1.5", true), file("m.onnx"));
    writeFile(file("r.graft"), "rule r {\n match { y = Neg(x) }\n rewrite { y = Mul(x, -1) }\n}\n");
  }

  void aSlipDestroysNothing_data() {
    QTest::addColumn<QString>("line");
    QTest::addColumn<std::string>("victim");
    const auto row = [](const char* line, const std::string& victim) { QTest::newRow(line) << line << victim; };
    row("view --screenshot m.onnx", "m.onnx");
    row("view m.onnx --screenshot weights", "weights");
    row("apply m.onnx -o o.onnx --recipe weights", "weights");
    row("apply m.onnx -o o.onnx --recipe config.json", "config.json");
    row("apply m.onnx -o o.onnx --recipe sites.json", "sites.json");
    row("apply m.onnx -o o.onnx --report sites.json", "sites.json");
    row("apply m.onnx -o notes.onnx", "notes.onnx");
    row("match m.onnx --report config.json", "config.json");
  }
  void aSlipDestroysNothing() {
    QFETCH(const QString, line);
    QFETCH(const std::string, victim);
    std::filesystem::create_symlink("m.onnx.data", file("weights"));
    writeFile(file("config.json"), R"({"hidden_size": 8})");
    writeFile(file("notes.onnx"), "my notes");
    writeFile(file("sites.json"), R"({"format": "graft-recipe", "format_version": 1,
        "steps": [{"do": "apply", "rules": ["identity"], "sites": [{"rule": "identity", "node": "a"}]}]})");
    const std::string before = readFile(file(victim));
    const Outcome outcome = graft(line);
    QCOMPARE(outcome.status, 2);
    VERIFY_HAS(outcome.error, line.contains("--recipe sites") ? "graft replay sites.json" : victim);
    QCOMPARE(readFile(file(victim)), before);
  }

  void aRunIsRepeatedButKeepsWhatItLacks() {
    for (const char* more : {"", "--opset 19"})
      QCOMPARE(graft(QString("apply m.onnx -r r.graft -o o.onnx --recipe s.json --report r.md ") + more).status, 0);
    VERIFY_HAS(graft("apply m.onnx -r r.graft -o o.onnx --recipe s.json").error, "holds a conversion");
    std::filesystem::create_directory(file("new"));
    writeFile(file("new/r.graft"), "rule other {\n match { y = Abs(x) }\n rewrite { y = x }\n}\n");
    for (const char* rules : {"default", "new/r.graft"})
      VERIFY_HAS(graft(QString("apply m.onnx --opset 19 -o o.onnx --recipe s.json -r ") + rules).error,
                 "the rules of r.graft");
  }

  void savesThroughALinkLeaveNoPile() {
    std::filesystem::create_symlink("m.onnx", file("latest.onnx"));
    for (int i = 0; i < 3; ++i) QCOMPARE(graft("apply latest.onnx -o m.onnx -r none --verify none").status, 0);
    QCOMPARE(std::ranges::count(filesIn(folder_->path()), ' '), 3);
  }

  void aShapeInBracketsIsOneValue() {
    writeFile(file("n.onnxtxt"), modelText("g (float[n, 32] x) => (float[n, 32] y) { y = Relu(x) }"));
    for (const char* shape : {"[5,32]", "x=[5,32]", "\"x=[5, 32], \""})
      VERIFY_HAS(graft(QString("verify n.onnxtxt n.onnxtxt --shape ") + shape).out, "5×32");
  }

  void reportsSayThatAModelIsBroken() {
    std::filesystem::remove(file("m.onnx.data"));
    for (const char* command : {"match m.onnx", "diff m.onnx m.onnx"}) {
      VERIFY_HAS(graft(QString(command) + " --json --report r.md").out, "\"faults\":[\"m.onnx is broken");
      VERIFY_HAS(readFile(file("r.md")), "is broken");
    }
  }

  void pathsAreRelativeToTheFileThatHoldsThem() {
    std::filesystem::create_directory(file("kept"));
    const QString here = folder_->path().c_str();
    QCOMPARE(
        graft(QString("apply %1/m.onnx --rules=%1/r.graft:r -o%1/o.onnx --recipe %1/kept/s.json --report kept/r.json")
                  .arg(here))
            .status,
        0);
    const QJsonDocument report = QJsonDocument::fromJson(readFile(file("kept/r.json")).c_str());
    QCOMPARE(report["command"].toString(),
             "graft apply ../m.onnx --rules=../r.graft:r -o../o.onnx --recipe s.json --report r.json");
    QCOMPARE(report["applied"][0]["file"].toString(), "../r.graft");
    VERIFY_HAS(readFile(file("kept/s.json")), R"("../r.graft:r")");
    QCOMPARE(graft(QString("replay %1/kept/s.json -o again.onnx --report again.html").arg(here)).status, 0);
    for (const char* name : {"kept/r.json", "kept/s.json", "again.html"})
      QVERIFY2(readFile(file(name)).find(folder_->path()) == std::string::npos, name);
  }

  void numbersInOptionsAreReadWhole() {
    for (const char* option : {"--rtol 0,001", "--atol 1_0", "--opset 1,8", "--opset 0x12", "--dim n=1,5"})
      QVERIFY2(graft(QString("apply m.onnx -o o.onnx ") + option).status == 2, option);
    QCOMPARE(graft("info m.onnx --opset 019 --json").json()["opsets"]["ai.onnx"].toInt(), 19);
    QCOMPARE(graft("render m.onnx -o m.svg --at y --reach 1,0").status, 2);
  }

  void applyGivesTheSizes() {
    const QJsonDocument json = graft("apply m.onnx -o o.onnx --json").json();
    const auto sizeOf = [&](const std::string& name) {
      return stampOf(file(name))->size + stampOf(file(name + ".data"))->size;
    };
    QCOMPARE(json["bytes_before"].toInteger(), sizeOf("m.onnx"));
    QCOMPARE(json["bytes_after"].toInteger(), sizeOf("o.onnx"));
  }

  void theWindowTakesQtsOptionsAndAnyName() {
    std::filesystem::copy(file("m.onnx"), file("caf\xE9.onnx"));
    const Outcome outcome =
        runIn(folder_->path(), "sh",
              {"-c", R"("$0" view -session 10d_1 -style fusion -reverse caf?.onnx --screenshot a.png)",
               siblingProgram("graft").c_str()});
    QVERIFY2(outcome.status == 0, outcome.error.c_str());
    QVERIFY(readFile(file("a.png")).starts_with("\x89PNG"));
  }

  void aModelWithoutItsDataIsOnlyLookedAt() {
    std::filesystem::remove(file("m.onnx.data"));
    for (const char* line :
         {"match m.onnx --report r.html", "render m.onnx -o m.svg", "diff m.onnx m.onnx", "explain m.onnx --at y"}) {
      const Outcome outcome = graft(line);
      QVERIFY2(outcome.status == 0, outcome.error.c_str());
      VERIFY_HAS(outcome.error, "m.onnx.data, which is missing");
    }
    VERIFY_HAS(readFile(file("m.svg")), "no data for w");
    for (const char* line : {"apply m.onnx -r none -o o.onnx", "verify m.onnx m.onnx"}) QCOMPARE(graft(line).status, 2);
  }
};

GRAFT_TEST(SideFilesTest);

}  // namespace
}  // namespace graft::test

#include "side_files_test.moc"
