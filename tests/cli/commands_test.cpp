// The command line as scripts see it: exit statuses, JSON fields and files.
#include <QImage>
#include <QJsonArray>
#include <QJsonObject>
#include <QRegularExpression>

#include "core/io/model_file.h"
#include "tests/cli/programs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class CommandsTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  Outcome graft(const QString& line) const {
    return runIn(folder_.path(), siblingProgram("graft"), QProcess::splitCommand(line));
  }

 private Q_SLOTS:
  void initTestCase() {
    std::filesystem::copy(sourceFile("resources/samples/tour.onnxtxt"), file("tour.onnxtxt"));
    writeFile(file("wrong.graft"),
              "rule wrong {\n match { y = Clip(x, 0, 5) }\n rewrite { y = Relu(x) }\n example (x: float[99]) { y = "
              "Clip(x, 0, 5) }\n}\n");
  }

  void matchGivesSitesAndDifferences() {
    const QJsonDocument json = graft("match -r hardswish -r gelu tour.onnxtxt --opset 14 --json").json();
    QCOMPARE(json["format_version"].toInt(), 1);
    QCOMPARE(json["rules"][1]["name"].toString(), "gelu");
    QCOMPARE(json["rules"][0]["matches"][0]["nodes"].toArray(),
             (QJsonArray{"first_sum", "first_gate", "first_product", "first"}));
    QCOMPARE(json["rules"][0]["matches"][0]["bindings"]["x"].toString(), "stem_shifted");
    const QJsonValue difference = json["rules"][0]["near_misses"][1]["differences"][1];
    QCOMPARE(difference.toObject().keys().join(' '), "column expected file found kind line message node");
    QCOMPARE(difference["message"].toString(), "Clip's max is 5; the rule needs 6");
  }

  void editsComeBeforeTheRulesAndStayInRecipes() {
    const QJsonDocument json =
        graft("apply tour.onnxtxt --fix batch=2 --to first --opset 14 -o cut.onnx --recipe cut.json --json").json();
    QCOMPARE(json["verification"]["result"].toString(), "same");
    QCOMPARE(json["edits"][1]["title"].toString(), "Fix batch to 2");
    QCOMPARE(json["applied"]["hardswish"].toInt(), 1);
    QCOMPARE(graft("replay cut.json -o again.onnx").status, 0);
    QVERIFY(readFile(file("again.onnx")) == readFile(file("cut.onnx")));
    VERIFY_HAS(graft("apply tour.onnxtxt --opset 14 -o cut.onnx --recipe cut.json").error, "holds an edit");
    QCOMPARE(graft("info tour.onnxtxt --to first --rename first=out --json").json()["outputs"][0]["name"].toString(),
             "out");
    QCOMPARE(graft("match tour.onnxtxt --fix nothing=1").status, 2);
  }

  void aTargetIsAGate() {
    const std::string start = R"({"format_version": 1, "opset": 11, "operators": ["Conv", "Add", "Mul", "Clip", )";
    writeFile(file("big.json"), start + R"("Transpose", "ReduceMean", "Gemm", "ReduceMax"]})");
    writeFile(file("small.json"), start + R"("Transpose", "ReduceMean", "Gemm"]})");
    for (int run = 0; run < 2; ++run)
      QCOMPARE(graft("apply tour.onnxtxt --target big.json -o fit.onnx --recipe fit.json").status, 0);
    QCOMPARE(graft("replay fit.json -o fit2.onnx --strict --json").json()["unsupported"], QJsonValue(QJsonArray()));
    QCOMPARE(readFile(file("fit2.onnx")), readFile(file("fit.onnx")));
    VERIFY_HAS(graft("apply tour.onnxtxt -o fit.onnx --recipe fit.json").error, "holds a target");

    const Outcome refused = graft("apply tour.onnxtxt --target small.json -o unfit.onnx --json");
    QCOMPARE(refused.status, 1);
    QCOMPARE(refused.json()["unsupported"][0]["node"].toString(), "peak");
    QVERIFY(!std::filesystem::exists(file("unfit.onnx")));
    VERIFY_HAS(graft("info tour.onnxtxt --target small.json").out, "1 × ReduceMax at `peak`");
    QCOMPARE(graft("match tour.onnxtxt --target small.json --opset 13").status, 2);
  }

  void theIrVersionFollowsWhatTheRulesLeave() {
    writeFile(file("call.onnxtxt"), modelText(R"(g (float[4] x) => (float[] y) { y = local.f(x) }
      <domain: "local", opset_import: ["" : 18]> f (v) => (r) { r = Neg(v) })"));
    for (int run = 0; run < 2; ++run)
      QCOMPARE(
          graft("apply call.onnxtxt --opset 13 -r inline_functions -r cleanup -o flat.onnx --recipe flat.json").status,
          0);
    VERIFY_HAS(graft("info flat.onnx").out, "IR 7");
  }

  void matchOffersFixesAndClosestAttempts() {
    writeFile(file("slip.graft"),
              "rule slip {\n match {\n  sum = Add(x, 3)\n  gate = Clip(sum, 0, 6)\n  y = Div(Mul(x, sum), 6)\n }\n}\n"
              "rule far {\n match { y = Celu(x) }\n}\n");
    const std::string text = graft("match tour.onnxtxt -r slip.graft").out;
    VERIFY_HAS(text, "✗ line 5 reads `sum`; the model reads `gate`");
    VERIFY_HAS(text,
               "  slip.graft:5:18: fix: read `gate` instead of `sum`\n"
               "      5 -   y = Div(Mul(x, sum), 6)\n"
               "      5 +   y = Div(Mul(x, gate), 6)\n"
               "    → 1 more site then matches\n");
    VERIFY_HAS(text, "far: no match and no near miss\n  the closest attempt is at ");

    const QJsonValue rules = graft("match tour.onnxtxt -r slip.graft --json").json()["rules"];
    QCOMPARE(rules[0]["near_misses"][0]["differences"][0]["kind"].toString(), "operand");
    QCOMPARE(rules[0]["near_misses"][0]["remedies"].toArray().last().toObject(),
             (QJsonObject{{"kind", "fix"}, {"fix", 0}, {"then_matches", true}}));
    QCOMPARE(rules[0]["fixes"][0]["edits"][0].toObject(),
             (QJsonObject{{"line", 5}, {"column", 18}, {"old", "sum"}, {"new", "gate"}}));
    QCOMPARE(rules[1]["closest"]["absent_operators"].toArray(), QJsonArray{"Celu"});
    VERIFY_HAS(graft("match tour.onnxtxt -e \"Clip(Add(x, 4), 0, 6)\"").out, "+ Clip(Add(x, 3), 0, 6)");
  }

  void matchLeadsWithTheForecast() {
    const int nodes = graft("apply tour.onnxtxt -o a.onnx --verify none --json").json()["nodes_after"].toInt();
    const std::string headline = fmt::format("Apply all: 24 → {} nodes", nodes);
    const std::string text = graft("match tour.onnxtxt --report m.md").out;
    QVERIFY2(text.starts_with(headline), text.c_str());
    VERIFY_HAS(text, "1 × a Mul is in the way: `conv_shift` takes it once other rules have run");
    VERIFY_HAS(readFile(file("m.md")), headline);
    VERIFY_HAS(readFile(file("m.md")), "1 near miss is settled by Apply all");

    const QJsonDocument json = graft("match tour.onnxtxt -r conv_shift -r conv_scale -r shift_conv --json").json();
    QCOMPARE(json["forecast"]["applied"]["conv_shift"].toInt(), 2);
    QCOMPARE(json["forecast"]["staying"][2]["name"].toString(), "shift_conv");
    QVERIFY(json["rules"][0]["near_misses"][1]["settled"].toBool());
    QCOMPARE(json["rules"][2]["near_misses"][0]["differences"][0]["parts"][0]["text"].toString(), "pads");
    // A HardSwish has the Add that this remedy is for.
    writeFile(file("swish.onnxtxt"), modelText(R"(g (float[1, 1, 4] x) => (float[] y)
      <float[1, 1, 1] w = {2}, float three = {3}, float zero = {0}, float six = {6}> {
        c = Conv(x, w)  a = Add(c, three)  g = Clip(a, zero, six)  m = Mul(c, g)  y = Div(m, six) })",
                                               13));
    const QJsonValue idle =
        graft("match swish.onnxtxt -r hardswish_before_14 -r conv_shift --json").json()["rules"][1]["advice"][0];
    QCOMPARE(idle["op"].toString() + QString::number(idle["sites"].toInt(-1)), "Conv0");
    VERIFY_HAS(graft("explain tour.onnxtxt --at stem_shifted").out, "conv_shift: matches after `conv_scale`");
  }

  void explainTracesAnAttempt() {
    const QJsonValue rule =
        graft("explain tour.onnxtxt -r hardswish --at second_gate --trace --json").json()["rules"][0];
    QCOMPARE(rule["near_misses"][0]["nodes"].toArray().size(), 4);
    QCOMPARE(rule["trace"].toArray().last()["kind"].toString(), "verdict");
    VERIFY_HAS(graft("explain tour.onnxtxt --at second_gat").error, "did you mean `second_gate`?");
  }

  void applyChecksSavesAndRepeats() {
    const QJsonDocument json = graft("apply tour.onnxtxt --opset 14 -o a.onnx --verify each --json").json();
    QCOMPARE(json["verification"]["result"].toString(), "same");
    QCOMPARE(json["applied"]["hardswish"].toInt(), 1);
    QCOMPARE(json["nodes_after"].toInteger(), loadModel(file("a.onnx")).nodeCount());
    QCOMPARE(graft("apply tour.onnxtxt --opset 14 -o b.onnx --verify none").status, 0);
    QCOMPARE(readFile(file("a.onnx")), readFile(file("b.onnx")));
    QCOMPARE(graft("verify tour.onnxtxt a.onnx --dim batch=3").status, 0);
    QCOMPARE(graft("info a.onnx --json").json()["operators"]["HardSwish"].toInt(), 1);
  }

  void aRecipeReplaysToTheSameBytes() {
    std::filesystem::create_directory(file("kept"));
    QCOMPARE(graft("apply tour.onnxtxt --opset 14 -o a.onnx --recipe kept/steps.json").status, 0);
    VERIFY_HAS(readFile(file("kept/steps.json")), "\"../tour.onnxtxt\"");
    const Outcome outcome = graft("replay kept/steps.json -o b.onnx --json --strict --report b.md");
    QCOMPARE(outcome.json()["verification"]["result"].toString(), "same");
    QVERIFY(outcome.json()["same_model"].toBool());
    QCOMPARE(readFile(file("a.onnx")), readFile(file("b.onnx")));
    VERIFY_HAS(readFile(file("b.md")), "graft replay kept/steps.json -o b.onnx");
  }

  void aRecipeKeepsWhatChangedNothing() {
    writeFile(file("done.onnxtxt"), modelText("g (float[4] x) => (float[] y) { y = Relu(x) }", 14));
    QCOMPARE(graft("apply done.onnxtxt --opset 14 -o a.onnx --recipe idle.json").status, 0);
    QCOMPARE(graft("replay idle.json --model tour.onnxtxt -o b.onnx --json").json()["applied"]["hardswish"].toInt(), 1);
  }

  void theManualsRecipeRunsAndNamesWhatIsGone() {
    const QString manual = QString::fromStdString(readFile(sourceFile("docs/history.md")));
    writeFile(file("manual.json"), manual.section("```json", 1).section("```", 0, 0).toStdString());
    const QJsonDocument json = graft("replay manual.json -o a.onnx --json").json();
    QCOMPARE(json["applied"]["hardswish"].toInt() + json["applied"]["clip_five"].toInt(), 2);
    const Outcome again = graft("replay manual.json --model a.onnx -o b.onnx --json");
    QCOMPARE(again.status, 0);
    QCOMPARE(again.json()["gone"][0]["node"].toString(), "first");
    VERIFY_HAS(again.error, "`hardswish` at first is left out");
    QCOMPARE(graft("replay manual.json --model a.onnx -o never.onnx --strict").status, 1);
    QVERIFY(!std::filesystem::exists(file("never.onnx")));
  }

  void diffGroupsItsChanges() {
    QCOMPARE(graft("apply tour.onnxtxt --opset 14 -r hardswish -o a.onnx").status, 0);
    const Outcome outcome = graft("diff tour.onnxtxt a.onnx --verify model --report d.html");
    QCOMPARE(outcome.status, 0);
    VERIFY_HAS(outcome.out, "1 × Add, Clip, Mul, Div → HardSwish");
    VERIFY_HAS(readFile(file("d.html")), "Same results");
    const QJsonDocument json = graft("diff tour.onnxtxt a.onnx --json").json();
    QCOMPARE(json["removed"].toInt(), 4);
    QCOMPARE(json["groups"][0]["changes"][0]["added"][0]["op"].toString(), "HardSwish");
    QCOMPARE(json["interface"][0]["after"].toString(), "14");
    QVERIFY(graft("diff a.onnx a.onnx --json").json()["identical"].toBool());
  }

  void aFailedCheckWritesNothing() {
    const Outcome outcome = graft("apply tour.onnxtxt -r wrong.graft -o never.onnx --json --report why.md");
    QCOMPARE(outcome.status, 1);
    VERIFY_HAS(readFile(file("why.md")), "Different results");
    QCOMPARE(outcome.json()["verification"]["node"].toString(), "second_gate");
    QVERIFY(!std::filesystem::exists(file("never.onnx")));
    QCOMPARE(graft("test wrong.graft").status, 1);
    QCOMPARE(graft("test hardswish").status, 0);
  }

  void theInputsThatShowADifferenceAreKept() {
    writeFile(file("abs.onnxtxt"), modelText("g (float[n, 2] x) => (float[] y) { y = Abs(x) }"));
    writeFile(file("drop.graft"), "rule drop {\n match { y = Abs(x) }\n rewrite { y = Relu(x) }\n}\n");
    QCOMPARE(graft("apply abs.onnxtxt -r drop.graft -o relu.onnx --keep-inputs shown").status, 1);
    QCOMPARE(graft("apply abs.onnxtxt -r drop.graft -o relu.onnx --verify none").status, 0);
    QCOMPARE(graft("verify abs.onnxtxt relu.onnx --input shown/x.npy").status, 1);
  }

  void anUndecidedCheckIsNotPassed() {
    writeFile(file("flat.onnxtxt"), modelText("g (float[4] x) => (float[] y) { a = Identity(x)  y = Sub(a, a) }"));
    QCOMPARE(graft("apply flat.onnxtxt -o flat.onnx --require-same").status, 1);
    const Outcome outcome = graft("apply flat.onnxtxt -o flat.onnx");
    QCOMPARE(outcome.status, 0);
    VERIFY_HAS(outcome.error, "inconclusive");
    QCOMPARE(graft("verify flat.onnx flat.onnx").status, 3);
  }

  void badUsageExitsWith2() {
    for (const char* line :
         {"", "match", "nonesuch", "match missing.onnx", "match tour.onnxtxt -r nonesuch",
          "match tour.onnxtxt -e Relue(x)", "apply tour.onnxtxt -o out.txt",
          "apply tour.onnxtxt -o out.onnx --shape image=1,2", "match tour.onnxtxt --opset 99",
          "view missing.onnx --screenshot a.png", "match tour.onnxtxt --report r.txt", "diff tour.onnxtxt missing.onnx",
          "replay wrong.graft -o a.onnx", "apply tour.onnxtxt -o a.onnx --recipe tour.onnxtxt",
          "apply tour.onnxtxt -o a.onnx --recipe r.json --report ./r.json",
          "match tour.onnxtxt --report nowhere/r.md"}) {
      const Outcome outcome = graft(line);
      QVERIFY2(outcome.status == 2 && !outcome.error.empty(), line);
    }
  }

  void namesCannotSteerTheTerminal() {
    writeFile(file("odd.onnxtxt"), modelText("g (float[4] x) => (float[] \"a\x1b[31m\") { \"a\x1b[31m\" = Relu(x) }"));
    VERIFY_HAS(graft("match odd.onnxtxt -e Relu(x)").out, "a\\x1b[31m");
  }

  void viewTakesAScreenshot() {
    QCOMPARE(graft("view tour.onnxtxt --screenshot shot.png").status, 0);
    const QImage shot(file("shot.png").c_str());
    const std::span pixels(reinterpret_cast<const QRgb*>(shot.constBits()), shot.sizeInBytes() / sizeof(QRgb));
    const auto isGreenish = [](QRgb pixel) { return qGreen(pixel) > qRed(pixel) + 8 && qGreen(pixel) > qBlue(pixel); };
    QVERIFY2(std::ranges::count_if(pixels, isGreenish) > 20000, "no match is highlighted");
  }

  /// Runs the tutorial from top to bottom: its rule files are written, and each command must print what it shows.
  void theReadmesCommandsRun() {
    static const QRegularExpression command("\n    graft ([^#\n]*)#");
    int commands = 0;
    for (const QRegularExpressionMatch& line :
         command.globalMatch(QString::fromStdString(readFile(sourceFile("README.md"))))) {
      const Outcome outcome = graft(line.captured(1).replace('\'', '"'));
      QVERIFY2(outcome.status == 0, outcome.error.c_str());
      ++commands;
    }
    QVERIFY(commands >= 5);
  }

  void theTutorialIsTrue() {
    static const QRegularExpression fence("```(graft|console)\n(.*?)```",
                                          QRegularExpression::DotMatchesEverythingOption);
    int commands = 0;
    for (const QRegularExpressionMatch& block :
         fence.globalMatch(QString::fromStdString(readFile(sourceFile("docs/tutorial.md"))))) {
      if (block.captured(1) == "graft") writeFile(file("mine.graft"), block.captured(2).toStdString());
      Outcome outcome{};
      for (const QString& line :
           block.captured(1) == "console" ? block.captured(2).split('\n', Qt::SkipEmptyParts) : QStringList()) {
        if (line.startsWith("$ graft ")) {
          outcome = graft(line.mid(8).replace('\'', '"'));
          ++commands;
          continue;
        }
        for (const QString& part : line.split("…")) VERIFY_HAS(outcome.out + outcome.error, part.toStdString());
      }
    }
    QVERIFY(commands >= 5);
  }
};

GRAFT_TEST(CommandsTest);

}  // namespace
}  // namespace graft::test

#include "commands_test.moc"
