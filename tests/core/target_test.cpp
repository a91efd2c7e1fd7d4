// Target files, what rules may make with a target, and fitting a model to one.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/target_file.h"
#include "core/project/project.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

TargetPtr targetWith(int opset, const std::vector<std::string>& operators) {
  return std::make_shared<Target>("", opset, mapped(operators, [](const std::string& name) { return Op(name); }));
}

class TargetTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  std::shared_ptr<Library> library_ = std::make_shared<Library>();
  int files_ = 0;

  std::unique_ptr<Project> open(const std::string& graph, TargetPtr target, int opset = 18) {
    const Path path = folder_.path() / fmt::format("m{}.onnxtxt", ++files_);
    writeFile(path, modelText(graph, opset));
    auto project = std::make_unique<Project>(path);
    project->setRules({library_, library_->choose({})});
    project->chooseTarget(std::move(target));
    return project;
  }

  static constexpr const char* spelledHardSwish = R"(g (float[2, 4] x) => (float[] y) {
    gate = HardSigmoid <alpha = 0.16666667, beta = 0.5> (x)  y = Mul(x, gate) })";

 private Q_SLOTS:
  void aFileIsRead() {
    const TargetPtr target = parseTarget(
        "\xef\xbb\xbf"
        R"({"format_version": 1, "opset": 13, "operators": ["Conv", "ai.onnx.Odd", "a.b.Silu"]})",
        "npu.json");
    QVERIFY(*target == (Target{"npu", 13, {{Op("Conv"), Op("Odd"), Op("Silu", "a.b")}}}));
    QVERIFY(target->lists(Op("Constant")) && !target->lists(Op("Relu")));
    QVERIFY(parseTarget(R"({"format_version": 1, "opset": 13})", "t.json")->lists(Op("Relu")));
  }

  void aBadFileNamesTheCause() {
    const auto error = [](const std::string& fields) {
      return errorOf([&] { parseTarget("{" + fields + "}", "t.json"); });
    };
    const std::string start = R"("format_version": 1, "opset": 13, )";
    VERIFY_HAS(error(R"("opset": 13)"), "t.json: `format_version` is missing");
    VERIFY_HAS(error(R"("format_version": 2, "more": 1)"), "version 2 of the format");
    VERIFY_HAS(error(R"("format_version": 1, "opset": 99)"), "`opset` must be from 7 to");
    VERIFY_HAS(error(start), "not JSON");
    VERIFY_HAS(error(start + R"("operator": [])"), "did you mean `operators`?");
    VERIFY_HAS(error(start + R"("operators": ["conv"])"), "did you mean `Conv`?");
    VERIFY_HAS(error(start + R"("operators": ["Conv", "Add, Mul"])"), "`operators[1]` must be one operator");
    VERIFY_HAS(error(start + R"("operators": [], "operators": [])"), "`operators` is there twice");
  }

  void rulesMakeNothingThatItLacks() {
    const auto project = open(spelledHardSwish, targetWith(18, {"HardSigmoid", "Mul"}));
    QVERIFY(!project->apply(project->rules()));
    const RuleText own = RuleText::probe("match { y = Mul(x, HardSigmoid(x, ...)) }\nrewrite { y = HardSwish(x) }");
    project->setRules({library_, own.rules()});
    QCOMPARE(project->matchIncrementally()[0]->nearMisses[0].differences[0].message, "the target lacks HardSwish");
    project->undo();
    QCOMPARE(project->matchIncrementally()[0]->matches.size(), 1);
  }

  void adviceKeepsToItsOpset() {
    const auto project = open(spelledHardSwish, std::make_shared<Target>("", 13), 13);
    for (const Findings& findings : project->lookAhead().findings) {
      for (const Site& site : findings.nearMisses) QVERIFY(site.remedies.empty());
    }
    VERIFY_HAS(errorOf([&] { project->convertOpset(14); }), "the target has opset 13");
  }

  void fusingComesBeforeTakingApart() {
    const auto project = open(spelledHardSwish, targetWith(14, {"HardSwish", "Mul", "Add", "Clip"}), 13);
    QVERIFY(project->fitToTarget(project->rules()));
    QCOMPARE(operatorsOf(project->model()), "HardSwish");
  }

  void loweringGoesThroughWhatItLacks() {
    const std::string graph = "g (float[2, 4] x) => (float[] y) { y = HardSwish(x) }";
    const auto project = open(graph, targetWith(11, {"Mul", "Add", "Min", "Max"}));
    QCOMPARE(project->unsupported().at(0).rule, "lower_hardswish");
    QVERIFY(project->fitToTarget(project->rules()));
    QCOMPARE(operatorsOf(project->model()), "Mul Add Max Min Mul");
    QVERIFY(project->unsupported().empty() && project->verify().result == Verification::Result::Same);
    QVERIFY(!project->fitToTarget(project->rules()));

    Project again(project->path());
    again.replay(parseRecipe(recipeText(project->recipe(), "r.json"), "r.json"));
    QVERIFY(*again.model().target == *project->model().target);
    QCOMPARE(operatorsOf(again.model()), operatorsOf(project->model()));
  }

  void aNodeThatCannotBeHelpedStaysWhole() {
    const auto project =
        open("g (float[2, 4] x) => (float[] y) { y = Gelu(x) }", targetWith(20, {"Mul", "Add", "Div"}), 20);
    project->fitToTarget(project->rules());
    QCOMPARE(join(describeUnsupported(project->unsupported())),
             "1 × Gelu at `y`: the target lacks Gelu; `lower_gelu` would need Erf");
  }

  void anUnlistedCallIsInlined() {
    const std::string graph = R"(g (float[4] x) => (float[] y) { y = local.f(x) }
      <domain: "local", opset_import: ["" : 18]> f (v) => (r) { a = Neg(v)  r = Erf(a) })";
    const auto project = open(graph, targetWith(18, {"Mul"}));
    project->fitToTarget(project->rules());
    QCOMPARE(operatorsOf(project->model()), "Mul Erf");
    QVERIFY(open(graph, std::make_shared<Target>("", 18, std::vector{Op("f", "local")}))->unsupported().empty());
  }

  void editsAreNamed() {
    const auto project = open(R"(g (float[batch, 4] x, float[4] w) => (float[] y) <float[4] w = {1, 2, 3, 4}> {
      first = Sin(x)  v = Tan(w)  a = Add(first, v)  n = Size(x)  f = Cast <to = 1> (n)  b = Add(a, f)
      middle = Erf(b)  c = Add(middle, a)  d = Add(c, a)  e = Add(d, a)  y = Cos(e) })",
                              targetWith(18, {"Add", "Cast"}));
    const auto optionsOf = [](const Unsupported& node) { return node.edit ? join(node.edit->options, " ") : "none"; };
    QCOMPARE(join(mapped(project->unsupported(), optionsOf)), "--from first, --freeze, --fix batch=N, none, --to e");
  }

  void exportsSurviveATargetWithAlmostNothing() {
    for (const Path& path : exportsOf({"llama"}, {"vit_functions", "loop_if_scripted"})) {
      Project project(path);
      project.setRules({library_, library_->choose({})});
      project.chooseTarget(targetWith(13, {"Add", "Mul"}));
      project.fitToTarget(project.rules());
      QVERIFY(!project.unsupported().empty());
      QVERIFY2(project.verify().result == Verification::Result::Same, path.c_str());
    }
  }
};

GRAFT_TEST(TargetTest);

}  // namespace
}  // namespace graft::test

#include "target_test.moc"
