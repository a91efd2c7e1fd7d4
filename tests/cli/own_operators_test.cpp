// The user's own operators on the command line.
#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class OwnOperatorsTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

  Outcome graft(const QString& line) const {
    return runIn(folder_.path(), siblingProgram("graft"), QProcess::splitCommand(line));
  }

 private Q_SLOTS:
  void initTestCase() {
    const std::string rule = "rule silu { match { y = Mul(x, Sigmoid(x)) }\n rewrite { y = acme.Silu(x) } }\n";
    const Path& folder = folder_.path();
    writeFile(folder / "m.onnxtxt",
              modelText("g (float[n, 8] x) => (float[n, 8] y) { s = Sigmoid(x)  m = Mul(x, s)  y = Neg(m) }"));
    writeFile(folder / "ops.graft", "operator acme.Silu(x) { y = Mul(x, Sigmoid(x)) }\n");
    writeFile(folder / "bare.graft", rule);
    writeFile(folder / "declared.graft", "import \"ops.graft\"\n" + rule);
    std::filesystem::copy(siblingProgram("acme_operators.so"), folder / "acme.so");
  }

  void trustIsCountedAndEarnsNoTick() {
    const Outcome run = graft("apply m.onnxtxt -r bare.graft -r ops.graft -o out.onnx");
    QCOMPARE(run.status, 0);
    VERIFY_HAS(run.out, "? acme.Silu did not run");
    VERIFY_HAS(run.error, "import ops.graft");
    const Outcome strict = graft("apply m.onnxtxt -r bare.graft -o out.onnx --require-same --json");
    QCOMPARE(strict.status, 1);
    QCOMPARE(strict.json()["verification"]["rewrites_assumed"].toInt(), 1);
    QCOMPARE(graft("verify m.onnxtxt out.onnx").status, 3);
    QCOMPARE(graft("verify m.onnxtxt out.onnx -r ops.graft").status, 0);
  }

  void aRecipeRepeatsTheFunctions() {
    for (int i = 0; i < 2; ++i)
      QCOMPARE(graft("apply m.onnxtxt -r declared.graft --functions --require-same --recipe r.json -o a.onnx").status,
               0);
    QCOMPARE(graft("replay r.json --strict --require-same -o b.onnx").status, 0);
    QCOMPARE(readFile(folder_.path() / "b.onnx"), readFile(folder_.path() / "a.onnx"));
    QCOMPARE(graft("info b.onnx --json").json()["functions"].toInt(), 1);
    QCOMPARE(graft("verify m.onnxtxt b.onnx").status, 0);
  }

  void theOtherCommandsTakeDeclarations() {
    QCOMPARE(graft("apply m.onnxtxt -r declared.graft -o fused.onnx").status, 0);
    for (const char* line : {"run fused.onnx", "profile fused.onnx"})
      VERIFY_HAS(graft(line).error, "the runtime lacks acme.Silu, which needs a library");
    QCOMPARE(graft("run fused.onnx -r ops.graft --json").json()["values"],
             graft("run m.onnxtxt --json").json()["values"]);
    writeFile(folder_.path() / "inner.onnxtxt",
              modelText("g (float[8] x) => (float[8] y) { a = local.Foo(x)  b = Sin(a)  y = Neg(b) }"));
    writeFile(folder_.path() / "foo.graft", "operator local.Foo(x) { y = Abs(x) }\n");
    VERIFY_HAS(graft("run inner.onnxtxt -r foo.graft --to b").out, "b  float 8");
    VERIFY_HAS(graft("diff m.onnxtxt fused.onnx --verify model -r ops.graft").out, "✓");

    VERIFY_HAS(graft("apply fused.onnx -r ops.graft --functions --recipe f.json -o c.onnx").error,
               "replay it with `-r ");
    QCOMPARE(graft("replay f.json -r ops.graft --strict --require-same -o d.onnx").status, 0);
    QCOMPARE(readFile(folder_.path() / "d.onnx"), readFile(folder_.path() / "c.onnx"));
  }

  void aModelIsLoweredOnOpeningWithItsDeclarations() {
    // Opening lowers only what the opset needs, and 13 has no Mish.
    writeFile(folder_.path() / "own.onnxtxt", modelText("g (float[8] x) => (float[8] y) { y = local.Gate(x) }"));
    writeFile(folder_.path() / "t.json",
              R"({"format_version": 1, "opset": 13, "operators": ["Softplus", "Tanh", "Mul"]})");
    writeFile(folder_.path() / "low.graft", "operator local.Gate(x) { y = Mish(x) }\n");
    VERIFY_HAS(graft("match own.onnxtxt -r low.graft --target t.json").out, "has every node");
  }

  void aLibraryIsLoadedOnlyOnRequest() {
    QCOMPARE(
        graft("apply m.onnxtxt -r bare.graft --ops-library acme.so --require-same --recipe l.json -o out.onnx").status,
        0);
    QVERIFY(readFile(folder_.path() / "l.json").find("acme.so") == std::string::npos);
    QCOMPARE(graft("replay l.json --require-same -o out.onnx").status, 1);
    QCOMPARE(graft("replay l.json --require-same --ops-library acme.so -o out.onnx").status, 0);
    const Outcome bad = graft("test bare.graft --ops-library ops.graft");
    QCOMPARE(bad.status, 2);
    VERIFY_HAS(bad.error, "ops.graft cannot be used as a library");
  }
};

GRAFT_TEST(OwnOperatorsTest);

}  // namespace
}  // namespace graft::test

#include "own_operators_test.moc"
