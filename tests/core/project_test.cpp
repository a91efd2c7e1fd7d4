// One facade gives one answer, whoever asks.
#include "core/project/project.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto zeroRule = "rule zero {\n match { y = Sub(x, x) }\n rewrite { y = ConstantOfShape([4]) }\n}\n";
constexpr auto twoOutputs = "g (float[4] x) => (float[4] y, float[4] z) ";

class ProjectTest : public QObject {
  Q_OBJECT
  std::optional<TemporaryFolder> folder_;
  std::optional<Project> project_;
  Path file(const std::string& name) const { return folder_->path() / name; }

  Project& open(const std::string& graph, const std::string& rules) {
    writeFile(file("m.onnxtxt"), modelText(graph));
    const auto library = std::make_shared<Library>();
    project_.emplace(file("m.onnxtxt")).setRules({library, library->addText("r.graft", rules)});
    if (library->diagnostics().errorCount() > 0) fail("{}", library->diagnostics().render());
    return *project_;
  }

 private Q_SLOTS:
  void init() { folder_.emplace(); }

  void applyingGoesOnUntilNothingMatches_data() {
    QTest::addColumn<std::string>("condition");
    QTest::addColumn<std::string>("nodes");
    QTest::newRow("the users of an input") << std::string("users(x) == 1") << std::string("y = Abs(x)  z = Sub(x, x)");
    QTest::newRow("the users of a result")
        << std::string("users(x) == 1") << std::string("a = Exp(x)  y = Abs(a)  z = Sub(a, a)");
    QTest::newRow("the producer") << std::string("producer(x) != Sub") << std::string("z = Sub(x, x)  y = Abs(z)");
  }
  void applyingGoesOnUntilNothingMatches() {
    QFETCH(const std::string, condition);
    QFETCH(const std::string, nodes);
    Project& project =
        open(fmt::format("{}{{ {} }}", twoOutputs, nodes), "rule lone {\n match { y = Abs(x) }\n require " + condition +
                                                               "\n rewrite { y = Max(x, Neg(x)) }\n}\n" + zeroRule);
    QVERIFY(project.apply(project.rules()));
    QCOMPARE(project.history().applied()["lone"], 1U);
  }

  void theSampleHasTheSizeOfItsFile() {
    QCOMPARE(Project(Path()).checkForSaving(SaveCheck::None).bytes.before,
             std::filesystem::file_size(sourceFile("resources/samples/tour.onnxtxt")));
  }

  void explainingGivesTheRemediesOfMatching() {
    Project& project =
        open(std::string(twoOutputs) + "{ a = Neg(x)  y = Neg(a)  z = Sub(a, a) }",
             std::string("rule twice {\n match { y = Neg(Neg(x)) }\n rewrite { y = x }\n}\n") + zeroRule);
    const auto remediesOf = [](const Site& site) { return join(mapped(site.remedies, &Remedy::text)); };
    const Site site = project.match()[0].nearMisses.at(0);
    QCOMPARE(remediesOf(site), "marking Neg `shared`, `zero`");
    QCOMPARE(remediesOf(project.explain(site.root).at(0).site), remediesOf(site));
    project.matchIncrementally();
    QCOMPARE(remediesOf(project.explain(site.root).at(0).site), remediesOf(site));
  }

  void sitesThatOnlyLookAlikeShareNoMatch() {
    std::string nodes;
    for (int i = 0; i < 40; ++i) {
      nodes += fmt::format(
          "u{0} = Unique(x)  v{0} = Unique(x)  a{0} = Relu(u{0})  b{0} = Relu({1}{0})\n"
          "c{0} = Neg(a{0})  d{0} = Neg(b{0})  y{0} = Concat<axis = 0>(c{0}, d{0})\n",
          i, i % 2 == 0 ? 'u' : 'v');
    }
    Project& project = open("g (float[8] x) => (float[?] y0) {" + nodes + "}",
                            "rule r {\n match { y = Concat(a, b, axis = 0) }\n require shape(a) == shape(b)\n}\n");
    QCOMPARE(project.match()[0].matches.size(), 20U);
  }

  void aRuleMayHaveTheNameOfAConversion() {
    Project& project = open(std::string(twoOutputs) + "{ y = Abs(x)  z = Sub(x, x) }",
                            "rule convert_opset {\n match { y = Abs(x) }\n rewrite { y = Max(x, Neg(x)) }\n}\n");
    QVERIFY(project.convertOpset(19));
    QVERIFY(project.apply(project.rules()));
    QVERIFY((project.history().applied() == std::map<std::string, size_t>{{"convert_opset", 1}}));
  }

  void aRecipeKeepsWhatFoundNothingToDo() {
    Project& project = open("g (float[4] x) => (float[4] y) { y = Abs(x) }", zeroRule);
    QVERIFY(!project.convertOpset(18));
    QVERIFY(!project.apply(project.rules()));
    QVERIFY(!project.apply(project.rules()));
    const Recipe recipe = parseRecipe(recipeText(project.recipe(), file("r.json")), file("r.json"));
    QCOMPARE(recipe.steps.size(), 2U);
    writeFile(file("next.onnxtxt"), modelText("g (float[4] x) => (float[4] y) { y = Sub(x, x) }", 17));
    Project next(file("next.onnxtxt"));
    next.replay(recipe);
    QCOMPARE(next.history().applied()["zero"], 1U);
    QCOMPARE(next.model().opset(), 18);
  }

  void aDropThatIsTakenBackLeavesTheRecipeAsItWas() {
    Project& project = open("g (float[4] x) => (float[4] y) { a = Relu(x)  b = Identity(a)  y = Relu(b) }", zeroRule);
    project.apply(builtIn({"identity"}));
    project.setRules({std::make_shared<Library>(), builtIn({"relu_relu"})});
    QVERIFY(project.apply(*project.rules()[0], project.match()[0].matches.at(0)));
    const std::string before = recipeText(project.recipe(), file("r.json"));
    QCOMPARE(project.dropStep(0).gone.size(), 1U);
    project.restoreDropped();
    QCOMPARE(recipeText(project.recipe(), file("r.json")), before);
  }

  void aWrongModelIsSavedOnlyUnchecked() {
    Project& project = open("g (float[4] x) => (float[4] y) { y = Abs(x) }",
                            "rule wrong {\n match { y = Abs(x) }\n rewrite { y = Neg(x) }\n}\n");
    project.apply(project.rules());
    const Destination destination = project.modelDestination(file("out.onnx"));
    QVERIFY(!project.save(destination).saved);
    QVERIFY(!stampOf(file("out.onnx")) && project.hasUnsavedSteps());
    QVERIFY(project.save(destination, SaveCheck::None).saved);
    QVERIFY(!project.hasUnsavedSteps());
  }

  void otherSettingsDiscardAVerdict() {
    Project& project = open("g (float[4] x) => (float[4] y) { y = Abs(x) }",
                            "rule wrong {\n match { y = Abs(x) }\n rewrite { y = Neg(x) }\n}\n");
    project.apply(project.rules());
    project.setCheckSettings({.absolute = 1e9});
    QVERIFY(project.verify().result != Verification::Result::Different);
    project.setCheckSettings({});
    QVERIFY(!project.save(project.modelDestination(file("out.onnx"))).saved);
  }

  void pythonsHabitsAreErrors_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<std::string>("message");
    const auto row = [](const char* body, const std::string& message) {
      QTest::newRow(body) << std::string(body) << message;
    };
    row("match { y = op.Relu(x) }", "no module `op`; write `Relu`");
    row("match { y = Relu(x) }\n rewrite { y = opset18.Abs(x) }", "write `Abs`");
    row("match { y = Relu(x) }\n rewrite { y = np.tanh(x) }", "write `Tanh`");
    row("match { y = Relu(x) }\n require np.all(shape(x))", "write `all`");
    row("match { y = Relu(x) }\n require dtype(x) != TensorProto.FLOAT", "write `float`");
    row("match { y = torch.nn.functional.relu(x) }", "write `Relu`");
    row("match { y = Relu(x) }\n require x.ndim == 1", "write `rank(x)`");
    row("match { y = Pad(x, p, mode = m) }\n require m.lower() != \"edge\"", "write `lower(m)`");
    row("match { y = Relu(x) }\n require utils.is_static(x)", "no methods or members");
    row("match { y = \"op\".Relu(x) }", "no error");
    row("match { y = local.f(x) }\n require producer(x) != local.f\n rewrite { y = local.g(x) }", "no error");
  }
  void pythonsHabitsAreErrors() {
    QFETCH(const std::string, body);
    QFETCH(const std::string, message);
    VERIFY_HAS(errorOf([&] { RuleText::probe(body); }), message);
  }
};

GRAFT_TEST(ProjectTest);

}  // namespace
}  // namespace graft::test

#include "project_test.moc"
