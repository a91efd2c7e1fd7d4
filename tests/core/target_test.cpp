// Target files, what rules may make with a target, and fitting a model to one.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/eval/runtime.h"
#include "core/history/target_file.h"
#include "core/project/project.h"
#include "tests/fuzz/targets.h"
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

  void oddNamesSurviveARecipe() {
    const std::string text = R"({"format_version": 1, "name": "a\u001b", "opset": 7, "operators": ["nn.Linear.1"]})";
    QCOMPARE(parseTarget(text, "t.json")->name, "a\\x1b");
    QVERIFY(parseTarget(text, "t.json")->lists(Op("Linear.1", "nn")));
    QCOMPARE(fuzz::targets().at("target")(text), "");

    const auto project = open(R"(g (float[4] x) => (float[] y) { y = local.f(x) }
      <domain: "local", opset_import: ["" : 18]> f (v) => (r) { r = Neg(v) })",
                              targetWith(18, {"Neg"}));
    project->lower({LoweringScope::Kind::Nodes, Op("a b:c", "local")});
    VERIFY_HAS(recipeText(parseRecipe(recipeText(project->recipe(), "r.json"), "r.json"), "r.json"), "local.a b:c");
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

  void aDeadEndNamesWhatWouldHelp() {
    const auto project = open("g (float[1, 2, h, w] x) => (float[] y) { a = GlobalAveragePool(x)  y = HardSwish(a) }",
                              targetWith(18, {"Mul", "Add"}));
    QCOMPARE(join(mapped(project->unsupported(), &Unsupported::remedy), "; "),
             "`lower_global_pool` would need ReduceMean; `lower_hardswish` would need HardSigmoid, Clip or Min");
  }

  void aWholeQuotientStaysWhole() {
    const auto fitted = [&](int divisor) {
      const auto project = open(fmt::format("g (float[1] x) => (float[] y) <float c = {{{}}}> "
                                            "{{ d = Div(x, c)  e = Add(d, d)  y = Floor(e) }}",
                                            divisor),
                                targetWith(18, {"Mul", "Add", "Floor"}));
      project->fitToTarget(project->rules());
      const TensorPtr x = Tensor::ofNumbers(DataType::Float, {1}, std::vector<double>(1, divisor));
      const RunResult result = LocalRuntime::runEncoded(bytesOf(project->model()), {{"x", x}});
      return fmt::format("{}: {}", operatorsOf(project->model()), result.outputs.at(0).tensor->number(0));
    };
    QCOMPARE(fitted(41), "Div Add Floor: 2");
    QCOMPARE(fitted(4), "Mul Add Floor: 2");
  }

  void aDeclaredOperatorThatItLacksBecomesItsBody() {
    const Path file = folder_.path() / "own.graft";
    writeFile(file, R"(operator local.Gate(x, slope = 0.5) { y = Mish(Mul(x, slope)) }
      rule gate { match { y = Mish(Mul(x, 2)) }  rewrite { y = local.Gate(x, slope = 2.0) } })");
    const auto project = open("g (float[4] x) => (float[] y) { y = local.Gate <slope = 2.0> (x) }", nullptr);
    const auto library = std::make_shared<Library>();
    project->setRules({library, library->choose({{file.string()}})});
    project->chooseTarget(targetWith(13, {"Mul", "Softplus", "Tanh"}));
    QCOMPARE(project->unsupported().at(0).rule, "inline_definition");
    project->fitToTarget(project->rules());
    QCOMPARE(operatorsOf(project->model()), "Mul Softplus Tanh Mul");
    QVERIFY(project->verify().result == Verification::Result::Same);
  }

  void aCappedAttentionWithAMaskStays() {
    const auto ruleFor = [&](const std::string& attributes) {
      const std::string graph =
          "g (float[1, 2, 3, 4] x) => (float[] y) { y = Attention <" + attributes + "> (x, x, x) }";
      return open(graph, std::make_shared<Target>("", 18), 23)->unsupported().at(0).rule;
    };
    QCOMPARE(ruleFor("softcap = 2.0"), "inline_definition");
    QCOMPARE(ruleFor("is_causal = 1"), "inline_definition");
    QCOMPARE(ruleFor("softcap = 2.0, is_causal = 1"), "");
  }

  void aLookIsAtTheModelThatTheRulesGet() {
    const Path path = open("g (float[4] x) => (float[] y) { a = Mish(x)  y = Neg(a) }", nullptr)->path();
    Project project(path, {.target = targetWith(13, {"Softplus", "Tanh", "Mul"})});
    QCOMPARE(operatorsOf(project.model()), "Softplus Tanh Mul Neg");
    QCOMPARE(project.unsupported().at(0).rule, "lower_neg");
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

    for (const Unsupported& node : project->unsupported()) {
      if (!node.edit) continue;
      const size_t start = project->history().position();
      QVERIFY(node.edit->offers.at(0).isComplete && project->edit(node.edit->offers[0].edit));
      project->fitToTarget(project->rules());
      QVERIFY(!contains(mapped(project->unsupported(), &Unsupported::name), node.name));
      project->goTo(start);
    }
  }

  void anEditAsksForNoMoreThanItNeeds() {
    const auto hintIn = [&](const std::string& graph, const std::vector<std::string>& operators) {
      const std::optional<EditHint> hint = open(graph, targetWith(18, operators))->unsupported().at(0).edit;
      return hint ? fmt::format("{}: {}", join(hint->options, " "), hint->offers.at(0).isComplete) : "none";
    };
    const std::string width =
        " x) => (float[] y) <int64 i = {1}> "
        "{ s = Shape(x)  w = Gather(s, i)  f = Cast <to = 1> (w)  y = Mul(x, f) }";
    QCOMPARE(hintIn("g (float[n, m]" + width, {"Shape", "Gather", "Mul"}), "--fix m=N: false");
    QCOMPARE(hintIn("g (float[n, ?]" + width, {"Shape", "Gather", "Mul"}), "--fix x:1=N: false");
    QCOMPARE(hintIn(R"(g (float[2] x) => (float[] y) <int8[2] q = {1, 2}, float s = {0.5}> {
      w = DequantizeLinear(q, s)  a = Mul(x, w)  y = Mul(a, a) })",
                    {"Mul"}),
             "none");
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
