// Running and timing together with the other options. Nothing here depends on how long anything took.
#include <QJsonArray>
#include <csignal>

#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class TimingTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  Outcome graft(const QString& line) const {
    return runIn(folder_.path(), siblingProgram("graft"), QProcess::splitCommand(line));
  }

  QString timedInputs(const QString& arguments) const {
    const QJsonValue latency = graft("apply -o out.onnx --measure --verify none --json " + arguments).json()["latency"];
    return latency["inputs"].toString() + (latency["guessed_sizes"].toBool() ? ", guessed" : "");
  }

 private Q_SLOTS:
  void initTestCase() {
    writeFile(file("m.onnxtxt"), modelText(R"(g (float[n, 8] x) => (float[n, 8] y) {
      a = Exp(x)  s = Sigmoid(a)  m = Mul(a, s)  y = Neg(m) })"));
    writeFile(file("own.graft"),
              "operator acme.Silu(x) { y = Mul(x, Sigmoid(x)) }\n"
              "rule silu { match { y = Mul(x, Sigmoid(x)) }\n rewrite { y = acme.Silu(x) } }\n");
  }

  void sizesFollowARenaming() {
    QCOMPARE(timedInputs("m.onnxtxt --rename x=u --shape u=90,8"), "x: float 90×8; the second model on u: float 90×8");
  }

  void aCutModelIsTimedAgainstItself() { QCOMPARE(timedInputs("m.onnxtxt --from a --shape a=90,8"), "a: float 90×8"); }

  void theOriginalGetsWhatWasBound() {
    // It runs on no other size than this.
    writeFile(file("bound.onnxtxt"),
              modelText("g (float[77] x, int64[1] size) => (float[77] y) { y = Reshape(x, size) }"));
    QCOMPARE(timedInputs("bound.onnxtxt --bind size=77"),
             "x: float 77, size: int64 1; the second model on x: float 77");
  }

  void declaredOperatorsAreTunedAndRun() {
    QVERIFY(graft("apply m.onnxtxt -r own.graft --functions --tune --recipe r.json -o a.onnx --json")
                .json()["left_out"]
                .isArray());
    QCOMPARE(graft("replay r.json --strict -o b.onnx").status, 0);
    QCOMPARE(readFile(file("b.onnx")), readFile(file("a.onnx")));

    QCOMPARE(graft("apply m.onnxtxt -r own.graft -o bare.onnx").status, 0);
    VERIFY_HAS(graft("run bare.onnx").error, "the acme.Silu `m` fails");
    QCOMPARE(graft("run bare.onnx -r own.graft").out, graft("run m.onnxtxt").out);
  }

  void tuningKeepsARuleThatTheTargetNeeds() {
    writeFile(file("sin.onnxtxt"), modelText("g (float[64, 64] x) => (float[64, 64] y) { y = Sin(x) }"));
    writeFile(file("slow.graft"),
              "lossy rule slow { match { y = Sin(x) }\n rewrite { y = Cos(Cos(Cos(Cos(Cos(Cos(x)))))) } }\n");
    writeFile(file("cos.json"), R"({"format_version": 1, "opset": 18, "operators": ["Cos"]})");
    const Outcome run =
        graft("apply sin.onnxtxt -r slow.graft --target cos.json --tune --verify none -o a.onnx --json");
    QCOMPARE(run.status, 0);
    QCOMPARE(run.json()["left_out"], QJsonValue(QJsonArray()));
  }

  void theWindowIsGivenTheRuntime() {
    const Outcome run = graft("view m.onnxtxt --runtime own.graft --screenshot window.png");
    QCOMPARE(run.status, 2);
    VERIFY_HAS(run.error, "cannot load ONNX Runtime");
  }

  void anInterruptLeavesNoFile() {
    const Path scratch = file("scratch");
    std::filesystem::create_directory(scratch);
    writeFile(file("endless.onnxtxt"), modelText(R"(g (float[8] x) => (float[8] y) <bool go = {1}> {
      y = Loop("", go, x) <body = b (int64 i, bool c, float[8] s) => (bool d, float[8] t) {
        d = Identity(c) t = Neg(s) }> })"));
    QProcess process;
    process.start("env", {"--default-signal", QString("TMPDIR=") + scratch.c_str(), siblingProgram("graft").c_str(),
                          "profile", file("endless.onnxtxt").c_str()});
    const auto holdsTheModel = [&] {
      return std::ranges::any_of(std::filesystem::directory_iterator(scratch),
                                 [](const Path& path) { return std::filesystem::exists(path / "weights"); });
    };
    QTRY_VERIFY_WITH_TIMEOUT(holdsTheModel(), 60'000);
    ::kill(static_cast<pid_t>(process.processId()), SIGINT);
    QVERIFY(process.waitForFinished());
    QVERIFY(std::filesystem::is_empty(scratch));
  }
};

GRAFT_TEST(TimingTest);

}  // namespace
}  // namespace graft::test

#include "timing_test.moc"
