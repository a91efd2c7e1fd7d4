// Models that are broken, untidy, or that bring down ONNX Runtime, as the command line takes them.
#include <QJsonArray>
#include <QJsonObject>

#include "core/io/model_file.h"
#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// A model whose weight `w` of 300 floats is in external data with these entries.
std::string withExternalData(const std::string& entries) {
  return modelText("g (float[300] x) => (float[300] y) <float[300] w = [" + entries + "]> { y = Add(x, w) }");
}

class BadInputTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }
  Outcome graft(const QString& line) const {
    return runIn(folder_.path(), siblingProgram("graft"), QProcess::splitCommand(line));
  }
  static void addRows(const std::vector<std::pair<const char*, std::string>>& rows) {
    QTest::addColumn<std::string>("words");
    QTest::addColumn<std::string>("model");
    for (const auto& [words, model] : rows) QTest::newRow(words) << std::string(words) << model;
  }

 private Q_SLOTS:
  void cleanup() { std::filesystem::remove(file("out.onnx")); }

  void aLackOfScratchSpaceOrMemoryIsNamed() {
    const auto applyAfter = [&](const QString& setUp, const QString& options) {
      return runIn(
          folder_.path(), "/bin/sh",
          {"-c", setUp + "; exec \"$0\" apply m.onnx -o out.onnx " + options, siblingProgram("graft").c_str()});
    };
    writeFile(file("m.onnx"), bytesOf(withWeight(100'000, "1")));
    const Outcome scratch = applyAfter("export TMPDIR=/proc", "");
    QCOMPARE(scratch.status, 2);
    VERIFY_HAS(scratch.error, "no scratch space in /proc");
#ifndef NDEBUG_SANITIZER  // A sanitizer reserves more addresses than any limit allows.
    writeFile(file("m.onnx"), bytesOf(modelOf("g (double[n] x) => (double[n] y) { a = Identity(x)  y = Neg(a) }")));
    const Outcome memory = applyAfter("ulimit -v 1500000", "--dim n=250000000");
    QCOMPARE(memory.status, 2);
    VERIFY_HAS(memory.error, "not enough memory");
#endif
  }

  void theInputsThatShowADifferenceReplaceNoneOfTheUsers() {
    writeFile(file("a.onnxtxt"), modelText("g (float[8] x) => (float[8] y) { y = Relu(x) }"));
    writeFile(file("b.onnxtxt"), modelText("g (float[8] x) => (float[8] y) { y = Abs(x) }"));
    QCOMPARE(graft("verify a.onnxtxt b.onnxtxt --keep-inputs kept").status, 1);
    QCOMPARE(graft("verify a.onnxtxt b.onnxtxt --input kept").status, 1);
    VERIFY_HAS(graft("verify a.onnxtxt b.onnxtxt --input x=kept/x.npy --keep-inputs kept").error, "could write over");
  }

  void aBrokenModelIsRefusedWithAWayOut_data() {
    const std::string head = "g (float[2] x) => (float[2] y) ";
    std::string mislaid = bytesOf(modelOf(head + "<float[2] w = {0, 0}> { y = Add(x, w) }"));
    const std::string rawData("\x4a\x08\0\0\0\0\0\0\0\0", 10);
    mislaid.at(mislaid.find(rawData)) = '\x52';  // double_data
    addRows({{"empty; download or export it again", ""},
             {"cycle through `y`; mend it", modelText(head + "{ a = Add(x, y)  y = Relu(a) }")},
             {"in the field of another type; mend it", mislaid},
             {"missing; put that file beside the model", withExternalData(R"("location": "gone.bin")")},
             {"from byte 8 on; download", withExternalData(R"("location": "w.bin", "offset": "8")")},
             {R"(`w` has the offset "-4")", withExternalData(R"("location": "w.bin", "offset": "-4")")},
             {"../w.bin, which is outside", withExternalData(R"("location": "../w.bin")")},
             {"/w.bin, which is outside the model's folder; Graft follows no such name",
              withExternalData(fmt::format(R"("location": "{}")", file("w.bin").string()))}});
  }
  void aBrokenModelIsRefusedWithAWayOut() {
    QFETCH(const std::string, words);
    QFETCH(const std::string, model);
    writeFile(file("m.onnx"), model);
    writeFile(file("w.bin"), std::string(1200, '\0'));
    writeFile(file("out.onnx"), "kept");
    const Outcome outcome = graft("apply m.onnx -o out.onnx");
    QCOMPARE(outcome.status, 2);
    VERIFY_HAS(outcome.error, words);
    QCOMPARE(readFile(file("out.onnx")), "kept");
  }

  void anInvalidModelOpensWithItsProblems_data() {
    const std::string head = "g (float[2] x, int64[2] i) => (float[2] y) ";
    addRows({{"'axis' must be in", modelText(head + "{ y = Softmax <axis = 9> (x) }")},
             {"Relu has no attribute slope", modelText(head + "{ y = Relu <slope = 1> (x) }")},
             {"Add mixes float and int64", modelText(head + "{ y = Add(x, i) }")},
             {"Sqrt's X cannot be int64", modelText(head + "{ r = Sqrt(i)  y = Relu(x) }")},
             {"y: it is declared as float 2, but is float 4", modelText(head + "{ y = Concat <axis = 0> (x, x) }")},
             {"y: it is declared as float 2, but is int64 2", modelText(head + "{ y = Neg(i) }")},
             {"opset 99 is newer", modelText(head + "{ y = Relu(x) }", 99)},
             {"IR version 99 is newer", R"(<ir_version: 99, opset_import: ["" : 18]>)" + head + "{ y = Relu(x) }"},
             {"Mystery is not an operator", modelText(head + "{ y = local.Mystery(x) }")},
             {"calls of local.f never end", modelText(head + R"({ y = local.f(x) }
                <domain: "local", opset_import: ["" : 18, "local" : 1]> f (a) => (b) { b = local.f(a) })")},
             {"strides", modelText("g (float[1, 1, 4] x) => (float[1, 1, 4] y) "
                                   "{ y = MaxPool <kernel_shape = [1], strides = [0]> (x) }")}});
  }
  void anInvalidModelOpensWithItsProblems() {
    QFETCH(const std::string, words);
    QFETCH(const std::string, model);
    writeFile(file("m.onnxtxt"), model);
    VERIFY_HAS(graft("info m.onnxtxt --json").json()["problems"][0].toString().toStdString(), words);
    QCOMPARE(graft("explain m.onnxtxt --at y").status, 0);
    QCOMPARE(graft("apply m.onnxtxt -o out.onnx").status, 0);
  }

  void aCrashOfTheRuntimeLeavesTheCheckUndecided() {
    writeFile(file("m.onnxtxt"), modelText("g (int64[4] x) => (int64[4] y) <int64 low = {-9223372036854775808}, int64 "
                                           "one = {1}> { z = Sub(x, x)  m = Sub(z, one)  y = Div(low, m) }"));
    const Outcome outcome = graft("verify m.onnxtxt m.onnxtxt --json");
    QCOMPARE(outcome.status, 3);
    VERIFY_HAS(outcome.json()["verification"]["reason"].toString().toStdString(), "ONNX Runtime crashed");
  }

  void anAwkwardValidModelIsRewrittenAndChecked_data() {
    addRows({{"whole numbers that divide", modelText("g (int64[99] a, int64[99] b) => (int64[99] y) "
                                                     "{ q = Div(a, b)  y = Identity(q) }")},
             {"an integer constant as an output, before opset 9",
              modelText("g (float[2, 3] x) => (int64[2] y) { y = Shape(x) }", 8)},
             {"repeated names of nodes, and names that are not UTF-8",
              modelText("g (float[2] x) => (float[2] y) { [n] \"\xff\" = Neg(x)  [\"\xfe\"] b = Relu(\"\xff\")  "
                        "[\"\xfe\"] y = Identity(b) }")}});
  }
  void anAwkwardValidModelIsRewrittenAndChecked() {
    QFETCH(const std::string, model);
    writeFile(file("é m.ONNXTXT"), model);
    QCOMPARE(graft(R"(explain "é m.ONNXTXT" --at y --json)").json()["node"].toString(), "y");
    QCOMPARE(graft(R"(apply "é m.ONNXTXT" -o out.onnx --json)").json()["verification"]["result"].toString(), "same");
  }

  void aResultThatCannotBePrintedIsAnError() {
    const Outcome outcome =
        runIn(folder_.path(), "sh", {"-c", R"("$0" rules --json > /dev/full)", siblingProgram("graft").c_str()});
    QCOMPARE(outcome.status, 2);
    VERIFY_HAS(outcome.error, "cannot write to standard output");
  }

  void everyCommandsHelpHasAnExample() {
    for (const QString& command : QString::fromStdString(graft(R"(--complete "")").out).split('\n', Qt::SkipEmptyParts))
      VERIFY_HAS(graft(command + " --help").out, "Example: graft " + command.toStdString());
    VERIFY_HAS(graft("verify a b --atol nan").error, "`nan` is not a number of 0 or more");
  }
};

GRAFT_TEST(BadInputTest);

}  // namespace
}  // namespace graft::test

#include "bad_input_test.moc"
