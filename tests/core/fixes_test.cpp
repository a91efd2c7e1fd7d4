// Slips in a rule: their blame, their fixes, and the closest attempt of a rule without a site.
#include "core/authoring/drafts.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/project/project.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto norm = R"(g (float[2, 8] x, float[8] w) => (float[] y) <float two = {2}, float eps = {0.5}> {
  m = ReduceMean <axes = [-1]> (x)  d = Sub(x, m)  p = Pow(d, two)  v = ReduceMean <axes = [-1]> (p)
  e = Add(v, eps)  s = Sqrt(e)  n = Div(d, s)  y = Mul(n, w) })";

constexpr auto normRule = R"(rule probe {
  match {
    mean = ReduceMean(x, axes = [-1])
    centred = Sub(x, mean)
    square = Pow(centred, 2)
    variance = ReduceMean(square, axes = [-1])
    deviation = Sqrt(Add(variance, 0.5))
    normal = Div(centred, deviation)
    y = Mul(normal, scale)
  }
}
)";

std::string replaced(std::string text, const std::string& old, const std::string& now) {
  return text.replace(text.find(old), old.size(), now);
}

/// A model, and what `graft match` would say of the last rule of a text.
class Bench {
 public:
  explicit Bench(const std::string& graph, int opset = 17) {
    writeFile(folder_.path() / "m.onnxtxt", modelText(graph, opset));
    project_.emplace(folder_.path() / "m.onnxtxt");
  }
  explicit Bench(const Path& model) : project_(std::in_place, model) {}

  const Model& model() const { return project_->model(); }

  Findings find(const std::string& text) {
    auto library = std::make_shared<Library>();
    const Rules rules = library->addText("mine.graft", text);
    if (library->diagnostics().errorCount() > 0) fail("{}", library->diagnostics().render());
    return find(std::move(library), {rules.back()});
  }

  Findings find(std::shared_ptr<const Library> library, Rules rules, const std::vector<std::string>& named = {}) {
    return findAll(std::move(library), std::move(rules), named).at(0);
  }

  std::vector<Findings> findAll(std::shared_ptr<const Library> library, Rules rules,
                                const std::vector<std::string>& named) {
    project_->setRules({std::move(library), std::move(rules)});
    Outlook outlook{project_->match()};
    project_->suggest(outlook, named);
    return outlook.findings;
  }

 private:
  TemporaryFolder folder_;
  std::optional<Project> project_;
};

std::string messagesOf(const Site& site) { return join(mapped(site.differences, &Difference::message), "; "); }

std::string probe(const std::string& body) { return "rule probe {\n" + body + "\n}\n"; }

class FixesTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aFixHarmsNothingElse() {
    Bench bench(
        "g (float[4] x) => (float[] y, float[] z) <float a = {0}, float b = {5}, float c = {6}> {"
        " p = Relu(x)  q = Clip(p, a, b)  y = Neg(q)  r = Clip(p, a, c)  z = Abs(r) }",
        17);
    const auto fixesFor = [&](const std::string& text) {
      return std::ranges::count(bench.find(text).suggestions->fixes, "write `5` instead of `6`", &Fix::title);
    };
    const std::string gate = "pattern gate(v) = Clip(shared Relu(v), 0, 6)\n";
    const std::string probe = "rule probe {\n match { y = Neg(gate(x)) }\n}\n";
    QCOMPARE(fixesFor(gate + probe), 1);
    QCOMPARE(fixesFor(gate + "rule other {\n match { y = Abs(gate(x)) }\n}\n" + probe), 0);

    Bench leaky("g (float[4] x) => (float[] y) { a = Abs(x)  b = Sin(a)  c = LeakyRelu <alpha = 0.2> (b)  y = Neg(c) }",
                17);
    const Findings found = leaky.find("rule probe {\n match { y = Neg(Clip(Sin(Abs(x)), # keep\n 0, 6)) }\n}\n");
    for (const Fix& fix : found.suggestions->fixes) VERIFY_HAS(edited(fix.text, fix.edits), "# keep");
  }

  void aSlipIsOneDifferenceAndItsFixUndoesIt_data() {
    QTest::addColumn<std::string>("right");
    QTest::addColumn<std::string>("wrong");
    QTest::addColumn<std::string>("message");
    const auto row = [](const std::string& right, const std::string& wrong, const std::string& message) {
      QTest::newRow(wrong.c_str()) << right << wrong << message;
    };
    row("Div(centred", "Div(mean", "line 8 reads `mean`; the model reads `centred`");
    row("Pow(centred", "Pow(mean", "line 5 reads `mean`; the model reads `centred`");
    row("Pow(centred", "Pow(x", "line 5 reads `x`; the model reads `centred`");
    // The right line is then read by no other, and looks like a further root, or like the first.
    row("ReduceMean(square", "ReduceMean(centred", "line 6 reads `centred`; the model reads `square`");
    row("Add(variance", "Add(mean", "line 7 reads `mean`; the model reads `variance`");
    row("Mul(normal", "Mul(x", "line 9 reads `x`; the model reads `normal`");
    row("centred, 2", "centred, mean", "`mean` is 2 at this Pow, but m elsewhere");
    row("Sub(x, mean)", "Sub(mean, x)", "line 4 reads `mean, x`; the model reads `x, mean`");
    row("(centred, deviation)", "(deviation, centred)",
        "line 8 reads `deviation, centred`; the model reads `centred, deviation`");
    row("(centred, 2)", "(2, centred)", "line 5 reads `2, centred`; the model reads `centred, 2`");
    row("Sub(", "Add(", "Sub stands where the rule needs Add");
    row("Sqrt(", "Abs(", "Sqrt stands where the rule needs Abs");
    row("0.5", "0.25", "Add's B is 0.5; the rule needs 0.25");
    row("square, axes = [-1]", "square, axes = [0]", "ReduceMean's axes is [1]; the rule needs [0]");
    row("square, axes = [-1]", "square", "ReduceMean's axes is [1], which the rule does not allow");
  }
  void aSlipIsOneDifferenceAndItsFixUndoesIt() {
    QFETCH(const std::string, right);
    QFETCH(const std::string, wrong);
    QFETCH(const std::string, message);
    Bench bench{std::string(norm)};
    const Findings found = bench.find(replaced(normRule, right, wrong));
    QCOMPARE(join(mapped(found.nearMisses, messagesOf), " | "), message);
    const Fix& fix = found.suggestions->fixes.at(0);
    QCOMPARE(edited(fix.text, fix.edits), normRule);
    QVERIFY(fix.completes(found.nearMisses[0]));
    QCOMPARE(fix.outcome(), "1 more site then matches");
  }

  void aFixKeepsWhatIsWrittenAroundIt_data() {
    QTest::addColumn<std::string>("nodes");
    QTest::addColumn<std::string>("rule");
    QTest::addColumn<std::string>("mended");
    const auto row = [](const std::string& nodes, const std::string& rule, const std::string& mended) {
      QTest::newRow(mended.c_str()) << nodes << rule << mended;
    };
    row("a = Relu(x)  t = Tanh(a)  y = Neg(t)", "y = Neg(shared Relu(x))", "y = Neg(Tanh?(shared Relu(x)))");
    row("a = Relu(x)  t = Cast <to = 1> (a)  y = Add(a, t)", "r = Relu(x); y = Add(r, r)",
        "r = Relu(x); y = Add(Cast?(r, to = float), r)");
    row("a = Relu(x)  t = Mul(k, a)  y = Neg(t)", "y = Neg(Relu(x))", "y = Neg(Mul?(Relu(x), 1))");
    row("a = Relu(x)  t = Div(k, a)  y = Neg(t)", "r = Relu(x); y = Neg(r)", "r = Relu(x); y = Neg(Div(1, r) | r)");
    row("a = Relu(x)  b = Abs(a)  y = Neg(b)", "y = Neg(Tanh(Abs(Relu(x))))", "y = Neg(Tanh?(Abs(Relu(x))))");
    row("a = Relu(x)  b = Div(k, a)  y = Neg(b)", "y = Neg(Reciprocal(Relu(x)))", "y = Neg(Div(1, Relu(x)))");
    row("a = Relu(x)  b = Abs(a)  y = Neg(b)", "y = Neg((Exp | Log)(Relu(x)))", "y = Neg((Exp | Log | Abs)(Relu(x)))");
    row("a = Relu(x)  b = Neg(x)  y = Concat <axis = 0> (a, b)", "y = Concat(Neg(x), # a, (b\n Relu(x), axis = 0)",
        "y = Concat(Relu(x), # a, (b\n Neg(x), axis = 0)");
    row("a = Relu(x)  y = Cast <to = 7> (a)", "y = Cast(Relu(x), to = int32)", "y = Cast(Relu(x), to = int64)");
    row("a = Relu(x)  y = LeakyRelu <alpha = 0.3> (a)", "y = LeakyRelu(Relu(x),)",
        "y = LeakyRelu(Relu(x), alpha = 0.3,)");
    row("a = Relu(x)  y = Clip(a, k)", "y = Clip(Relu(x), 1, 6)", "y = Clip(Relu(x), 1, 6?)");
    row("a = Relu(x)  b = Sub(a, k)  c = Abs(b)  y = Neg(c)", "y = Neg(Abs(Sub(2, Relu(x))))",
        "y = Neg(Abs(Sub(Relu(x), 1)))");
    row("a = Relu(x)  b = Abs(a)  y = Sub(b, a)", "r = Relu(x); y = Add(r, Abs(r))", "r = Relu(x); y = Sub(Abs(r), r)");
    // Too small a pattern for a near miss with another operator: this is the closest attempt's fix.
    row("a = Relu(x)  y = Neg(a)", "y = Neg(Tanh(x))", "y = Neg(Relu(x))");
  }
  void aFixKeepsWhatIsWrittenAroundIt() {
    QFETCH(const std::string, nodes);
    QFETCH(const std::string, rule);
    QFETCH(const std::string, mended);
    Bench bench("g (float[4] x) => (y) <float k = {1}> { " + nodes + " }");
    const Findings found = bench.find(probe("match { " + rule + " }"));
    QVERIFY(!found.suggestions->fixes.empty());
    const Fix& fix = found.suggestions->fixes[0];
    QCOMPARE(edited(fix.text, fix.edits), probe("match { " + mended + " }"));
    QCOMPARE(bench.find(edited(fix.text, fix.edits)).matches.size(), 1U);
  }

  void aWrongArgumentOfASubPatternIsMendedWhereItIsGiven() {
    Bench bench(std::string("g (float[4] x) => (y) { a = Relu(x)  b = Neg(a)  c = Mul(b, b)  y = Sub(c, a) }"));
    const std::string right =
        "pattern squared(v) = Mul(v, v)\n" + probe("match {\n a = Relu(x)\n b = Neg(a)\n y = Sub(squared(b), a)\n}");
    const Findings found = bench.find(replaced(right, "squared(b)", "squared(a)"));
    QCOMPARE(messagesOf(found.nearMisses.at(0)), "line 6 reads `a`; the model reads `b`");
    QCOMPARE(edited(found.suggestions->fixes.at(0).text, found.suggestions->fixes[0].edits), right);
    const Findings swapped = bench.find(replaced(right, "squared(b), a", "a, squared(b)"));
    QCOMPARE(edited(swapped.suggestions->fixes.at(0).text, swapped.suggestions->fixes[0].edits), right);
  }

  void aRuleThatWorksIsNotBentToAnOddSite() {
    Bench bench(std::string(R"(g (float[4] x) => (y, z, u) <float six = {6}, float five = {5}> {
      a = Relu(x)  y = Min(a, six)  b = Relu(y)  z = Min(b, five)  c = Relu(z)  t = Tanh(c)  u = Min(t, six) })"));
    const Findings found = bench.find(probe("match { y = Min(Relu(x), 6) }\nrewrite { y = Clip(x, 0, 6) }"));
    QCOMPARE(found.matches.size(), 1U);
    QCOMPARE(found.nearMisses.size(), 2U);
    QCOMPARE(join(mapped(found.suggestions->fixes, &Fix::title)), "");
  }

  void aFixSaysWhatBecomesOfTheRewrite() {
    Bench bench(std::string("g (float[4] x) => (y) <float six = {6}> { a = Relu(x)  y = Min(a, six) }"));
    const std::string before = bytesOf(bench.model());
    const auto fixWith = [&](const std::string& result) {
      return bench.find(probe("match { y = Min(Relu(x), 1) }\nrewrite { y = " + result + " }"))
          .suggestions->fixes.at(0);
    };
    QCOMPARE(fixWith("Clip(x, 0, 6)").warning(), "");
    VERIFY_HAS(fixWith("Clip(x, 0, 1)").warning(), "would then change the results");
    QCOMPARE(fixWith("Gelu(x)").outcome(),
             "1 more site then fits the pattern, but Gelu needs opset 20; the model has 17");
    VERIFY_HAS(fixWith("Gelu(x)").warning(), "could not be checked");
    QVERIFY(bytesOf(bench.model()) == before);
  }

  void ofManyRulesTheFirstAndTheNamedHaveSuggestions() {
    std::string text;
    for (int i = 0; i < 60; ++i) text += fmt::format("rule r{0} {{ match {{ y = acme.Op{0}(x) }} }}\n", i);
    const auto library = std::make_shared<Library>();
    const std::vector<Findings> all =
        Bench(std::string(norm)).findAll(library, library->addText("m.graft", text), {"r59"});
    QVERIFY(all.at(49).suggestions->closest);
    QVERIFY(!all.at(50).suggestions);
    QVERIFY(all.at(59).suggestions->closest);
  }

  void aRuleWithoutASiteHasAClosestAttempt() {
    Bench bench{std::string(norm)};
    const auto closestOf = [&](const std::string& pattern) {
      const Findings found = bench.find(probe("match { y = " + pattern + " }"));
      const ClosestAttempt& closest = found.suggestions->closest.value();
      return fmt::format("{}: {} ({}) {}", closest.site.name, messagesOf(closest.site), closest.note(),
                         found.suggestions->fixes.size());
    };
    QCOMPARE(closestOf("Sqrt(Mul(a, b))"), "s: Add stands where the rule needs Mul () 1");
    VERIFY_HAS(closestOf("Erf(x)"), "stands where the rule needs Erf (the model has no Erf) 0");
    QCOMPARE(
        closestOf("Sqrt(Add(Tanh(Tanh(Tanh(Tanh(Tanh(Tanh(Tanh(Tanh(x)))))))), 0.5))"),
        "s: the rule's Tanh is missing; the rest of the pattern is too far off to compare (the model has no Tanh) 0");
    QVERIFY(!bench.find(normRule).suggestions->closest);

    const auto library = std::make_shared<Library>();
    const Rules gelu = library->choose({{"gelu"}});
    QVERIFY(!bench.find(library, gelu).suggestions);
    const Findings named = bench.find(library, gelu, {"gelu"});
    QVERIFY(named.suggestions->closest && named.suggestions->fixes.empty());
  }

  void aMisspeltNameIsPointedOut() {
    const auto diagnosticsOf = [](const std::string& text) {
      Library library;
      library.addText("mine.graft", text);
      return library.diagnostics().render();
    };
    VERIFY_HAS(diagnosticsOf(replaced(normRule, "x, mean", "x, meen")),
               "4:22: warning: `meen` occurs only here, so it stands for any value; did you mean `mean`?");
    VERIFY_HAS(diagnosticsOf(replaced(normRule, "(square", "(sqare")), "did you mean `square`?");
    QCOMPARE(diagnosticsOf(normRule), "");
    QCOMPARE(diagnosticsOf(probe("match {\n query = MatMul(x, query_w)\n part1 = Add(x, b)\n key = Mul(x, part2)\n}")),
             "");
  }

  void editsAreWholeWords() {
    const auto editsOf = [](const std::string& before, const std::string& after) {
      const std::vector<TextEdit> edits = editsBetween(before, after);
      const auto words = [&](const TextEdit& edit) {
        return before.substr(edit.begin, edit.end - edit.begin) + ">" + edit.text;
      };
      return edited(before, edits) == after ? join(mapped(edits, words), " ") : "wrong";
    };
    QCOMPARE(editsOf("f(v1)\nsame\ng(0.5)", "f(v12)\nsame\ng(0.25)"), "v1>v12 0.5>0.25");
    QCOMPARE(editsOf("f(a,\n b)", "f(b)"), "a,\n >");
    QCOMPARE(editsOf("\"é\"", "\"è\""), "é>è");
  }

  /// Rules from the nodes of a model, with one name changed for another.
  void wrongNamesInExportsAreMended() {
    Bench bench(exportOf("bert", "bert_opset14"));
    std::vector<NodeId> nodes;
    for (const char* node : {"ReduceMean", "Sub", "Pow", "ReduceMean_1", "Add", "Sqrt", "Div", "Mul", "Add_1"})
      nodes.push_back(findNode(bench.model(), fmt::format("/model/embeddings/LayerNorm/{}_output_0", node)));
    const std::string right = ruleFromNodes(bench.model(), nodes, {}).text;
    const size_t matches = bench.find(right).matches.size();
    const std::vector<std::string> names{"x",   "reduce_mean", "sub", "pow", "reduce_mean2",
                                         "add", "sqrt1",       "div", "mul"};
    for (size_t i = 2; i < names.size(); ++i) {
      const size_t read = right.find(names[i], right.find('\n', right.find(names[i] + " = ")));
      for (size_t other = 0; other < i; ++other) {
        const std::string wrong = std::string(right).replace(read, names[i].size(), names[other]);
        const Findings found = bench.find(wrong);
        QVERIFY2(!found.suggestions->fixes.empty(), wrong.c_str());
        QCOMPARE(edited(wrong, found.suggestions->fixes[0].edits), right);
        QCOMPARE(found.suggestions->fixes[0].gained.size(), matches);
        QCOMPARE(found.nearMisses.at(0).differences.size(), 1U);
      }
    }
  }
};

GRAFT_TEST(FixesTest);

}  // namespace
}  // namespace graft::test

#include "fixes_test.moc"
