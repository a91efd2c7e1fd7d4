// What patterns match, what expressions give, and what the compiler says.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

std::string square(const std::string& body) { return "g (float[4, 4] x, float[4, 4] z) => (float[] y) " + body; }

class LanguageTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void patterns_data() {
    QTest::addColumn<std::string>("block");
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<int>("opset");
    QTest::addColumn<std::string>("sites");
    const auto row = [](const char* name, const std::string& block, const std::string& graph, const std::string& sites,
                        int opset = 18) {
      QTest::newRow(name) << block << (graph.starts_with("g ") ? graph : square(graph)) << opset << sites;
    };
    const std::string chain =
        "{ a = Relu(z)  b = Neg(a)  c = Abs(b)  s = Sin(c)  d = Relu(s)  e = Abs(d)  y = Add(x, e) }";
    const std::string image = "g (float[1, 2, 6, 6] x, float[3, 2, 3, 3] w) => (float[] y) ";
    const auto adding = [](const std::string& constant) { return "<" + constant + "> { y = Add(x, c) }"; };
    row("backtracking unbinds", "y = Div(Exp(Abs(e)) | Exp(e), e)", "{ m = Abs(z)  p = Exp(m)  y = Div(p, m) }", "p y");
    row("the leftmost alternative wins", "y = Abs(Neg(a)) | Abs(a)", chain, "b c; e");
    row("an optional node", "y = Abs(Neg?(Relu(a)))", chain, "a b c; d e");
    row("a match hides smaller ones", "y = Neg?(Relu(a))", chain, "a b; d");
    row("equations in any order", "y = Abs(t)\n u = Relu(a)\n t = Neg(u)", chain, "a b c");
    row("a continued line", "y = Neg(a)\n | Add(a, b)", chain, "b; y");
    row("towards consumers", "p = Relu(a)\n q = Abs(Neg(a))", "{ n = Neg(x)  m = Abs(n)  r = Relu(x)  y = Add(m, r) }",
        "n m r");
    row("each consumer is a site", "p = Relu(a)\n q = Neg(a)",
        "{ n = Neg(x)  m = Neg(x)  r = Relu(x)  y = Sum(n, m, r) }", "n r; m r");
    row("two calls, one node", "y = Add(Relu(a), Relu(b))", "{ r = Relu(x)  y = Add(r, r) }", "");
    row("two shared calls, one node", "y = Add(shared Relu(a), shared Relu(b))", "{ r = Relu(x)  y = Add(r, r) }",
        "r y");
    row("three operands in any order", "y = Sum(Neg(a), Relu(a), b)", "{ n = Neg(x)  r = Relu(x)  y = Sum(z, r, n) }",
        "n r y");
    row("a star among commuting operands", "y = Sum(Neg(a), *rest)", "{ n = Neg(x)  y = Sum(z, x, n) }", "n y");
    row("a name bound outside a star", "y = Concat(a, *(Add(a, bs)), axis = 0)",
        "{ p = Add(z, x)  q = Add(x, x)  y = Concat <axis = 0> (x, p, q) }", "p q y");
    row("which must agree", "y = Concat(a, *(Neg(a)), axis = 0)",
        "{ p = Neg(x)  q = Neg(z)  y = Concat <axis = 0> (x, p, q) }", "");
    const std::string halves = "{ a, b = Split <num_outputs = 2> (x)  c = Relu(a)  d = Relu(b)  y = Add(c, d) }";
    row("a loop", "*ys = Split(t)\n for v in ys { r = Relu(v) }", halves, "a c d");
    row("a loop that fails once", "*ys = Split(t)\n for v in ys { r = Relu(v) }",
        "{ a, b = Split <num_outputs = 2> (x)  c = Relu(a)  y = Add(c, b) }", "");
    row("a loop's list is read on", "*ys = Split(t)\n for v in ys { r = Relu(v) }\n s = Add(*r)", halves, "a c d y");
    row("a list made through a pattern", "*ys = Split(t)\n s = Add(*(Relu(ys)))", halves, "a c d y");
    row("too few outputs", "a, b, c = Split(t)", halves, "");
    row("too many outputs", "a = Split(t)", halves, "");
    row("the first of any outputs", "a, *_ = Split(t)", halves, "a");
    row("a second output", "_, i = TopK(t, 2)\n y = Neg(i)", "<int64[1] k = {2}> { v, i = TopK(x, k)  y = Neg(i) }",
        "v y");
    row("k as an attribute", "v, i = TopK(t, K = 2)", "{ y, i = TopK <k = 2> (x) }", "y", 9);
    row("whole numbers are exact", "y = Add(a, 1)", adding("float c = {1.0000001}"), "");
    row("a fraction within 4 units", "y = Add(a, 1/6)", adding("float c = {0.1666667}"), "y");
    row("a fraction further off", "y = Add(a, 1/6)", adding("float c = {0.16667}"), "");
    row("about", "y = Add(a, ~0.1667)", adding("float c = {0.16667}"), "y");
    row("float16 rounding", "y = Add(a, 1/6)", adding("float16 c = {12629}"), "y");
    row("no fraction is an integer", "y = Add(a, 0.4)", adding("int32 c = {0}"), "");
    row("an overridable initializer", "y = Add(a, const)",
        "g (float[4] x, float c) => (float[] y) " + adding("float c = {1}"), "");
    row("equal constants are one value", "y = Add(Mul(a, k), k)",
        "<float p = {2}, float q = {2}> { m = Mul(x, p)  y = Add(m, q) }", "m y");
    row("bounds as attributes", "y = Clip(a, 0, 6)", "{ y = Clip <min = 0.0, max = 6.0> (x) }", "y", 10);
    row("a skipped input", "y = Clip(a, max = 6)", "<float c = {6}> { y = Clip(x, \"\", c) }", "y");
    row("an input that is not named", "y = Clip(a)", "<float c = {6}> { y = Clip(x, c) }", "");
    row("an input that is absent", "y = Clip(a, low)", "{ y = Clip(x) }", "");
    row("an input that may be absent", "y = Clip(a, low?)", "{ y = Clip(x) }", "y");
    row("the default perm", "y = Transpose(a, perm = [1, 0])", "{ y = Transpose(x) }", "y");
    row("the default steps", "y = Slice(a, [0], [2], [1], [1])",
        "{ y = Slice <starts = [0], ends = [2], axes = [-1]> (x) }", "y", 9);
    row("defaults written out", "y = Conv(a, w)",
        image + "{ y = Conv <kernel_shape = [3, 3], strides = [1, 1], auto_pad = \"VALID\"> (x, w) }", "y");
    row("the padding in effect", "y = Conv(a, w, pads = [0, 0, 1, 1], strides = _)",
        image + "{ y = Conv <auto_pad = \"SAME_UPPER\", strides = [2, 2]> (x, w) }", "y");
    row("an old Softmax that agrees", "y = Softmax(a)", "{ y = Softmax(x) }", "y", 11);
    row("an old Softmax that does not", "y = Softmax(a, ...)", image + "{ y = Softmax(x) }", "", 11);
    row("a type as an attribute", "y = Cast(a, to = float16)", "{ c = Cast <to = 6> (x)  y = Cast <to = 10> (c) }",
        "y");
    row("dimension names are shared", "y = MatMul(a: float[n, _], b: any[*_, n])", "{ y = MatMul(x, z) }", "y");
    row("a rest of dimensions", "y = Conv(a: float[1, *rest], w: any[_, *rest])", image + "{ y = Conv(x, w) }", "");
    row("another domain", R"(y = my.domain."fused_op"(a, mode = "fast"))",
        "{ y = my.domain.fused_op <mode = \"fast\"> (x) }", "y");
    row("a constant of the enclosing graph", "y = Add(a, 3)", R"(g (float[4] x, bool c) => (float[] y) <float k = {3}> {
      y = If(c) <then_branch = t () => (float[] p) { p = Add(x, k) }, else_branch = e () => (float[] q) { q = Neg(x) }> })",
        "p");
    row("a function body and its call", "y = Relu(a: float[4, 4]) | local.f(a)", R"({ y = local.f(x) }
      <domain: "local", opset_import: ["" : 18]> f (v) => (r) { r = Relu(v) })",
        "y; r");
  }
  void patterns() {
    QFETCH(const std::string, block);
    QFETCH(const std::string, graph);
    QFETCH(const int, opset);
    QFETCH(const std::string, sites);
    Model model = modelOf(graph, opset);
    const Findings found = RuleText::probe("match {\n" + block + "\n}").findIn(model);
    QCOMPARE(join(mapped(found.matches, [](const Site& site) { return join(site.nodeNames, " "); }), "; "), sites);
  }

  void conditions_data() {
    QTest::addColumn<std::string>("condition");
    QTest::addColumn<std::string>("verdict");
    const auto rows = [](const std::string& verdict, std::initializer_list<const char*> conditions) {
      for (const char* condition : conditions) QTest::newRow(condition) << std::string(condition) << verdict;
    };
    rows("true", {"-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5 and 2 ** 3 == 8", "1 < 2 <= 2",
                  "[1, 2, 3, 4][::-2] == [4, 2]", "[a * b for a, b in zip([1, 2], range(3, 9)) if a != 1] == [8]",
                  "sum(v for v in c) == 6 and product(values(c)) == 6",
                  "rank(x) == 2 and dim(x, -1) == 3 and dtype(x) == float and is_float(x)", "dim(x, 0) + 1 > dim(x, 0)",
                  "rank(u) == 2 or true", "users(x) == 1 and len(users(x)) == 1 and Add in users(x)",
                  "opset() == 18 and opset >= 18", "varies_only_along(c, x, axis = 1)", "twice(twice(1)) == 4",
                  "(1 if none is none else 2) == 1", "min(c) == 1 and max(4, 5) == 5",
                  "shape(Transpose(x)) == [3, dim(x, 0)] and values(Neg(c)) == [-1, -2, -3]",
                  "not known(shape(x)) and not proven(rank(u) == 1)", "len(range(2 ** 62, 2 ** 62 + 3)) == 3",
                  "range(-(2 ** 62), 2 ** 62 + 1, 2 ** 62)[2] == 2 ** 62"});
    rows("condition", {"rank(u) == 2 and false", "varies_only_along(c, x, axis = 0)", "2 not in c",
                       "all(v > 1 for v in c)", "inf - inf >= 0", "inf - inf <= 0"});
    rows("unproven",
         {"rank(u) == 2", "not rank(u) == 2", "dim(x, 0) == 4", "[1][3] == 1", "1 // 0 == 1", "item(x) == 1",
          "len(range(10 ** 12)) > 0", "len([[0] * 2000] * 2000) > 0", "rank(Softmax(x, axis = [[]])) == 2"});
  }
  void conditions() {
    QFETCH(const std::string, condition);
    QFETCH(const std::string, verdict);
    Model model = modelOf(
        "g (float[n, 3] x, float[] u) => (float[] y) <float[3] c = {1, 2, 3}> { s = Add(x, c)  y = Mul(s, u) }");
    const RuleText rule("def twice(v) = 2 * v\nrule r {\n match { y = Mul(Add(x, c: const), u) }\n require " +
                        condition + "\n}");
    const Findings found = rule.findIn(model);
    QCOMPARE(found.matches.size() + found.nearMisses.size(), 1U);
    QCOMPARE(found.matches.empty() ? std::string(nameOf(found.nearMisses[0].differences.at(0).kind)) : "true", verdict);
  }

  void diagnostics_data() {
    QTest::addColumn<std::string>("text");
    QTest::addColumn<std::string>("message");
    const auto row = [](const std::string& text, const char* message) {
      QTest::newRow(message) << text << std::string(message);
    };
    const auto rule = [](const std::string& body) { return "rule r {\n  " + body + "\n}\n"; };
    row(rule("match { y = Relue(x) }"),
        "test.graft:2:15: error: unknown operator `Relue`; did you mean `Relu`?\n    match { y = Relue(x) }\n          "
        "      ^~~~~");
    row(rule("match { y = Softmax(x, axsi = 1) }"), "did you mean `axis`?");
    row(rule("match { y = Relu(x, z) }"), "Relu takes at most 1 input");
    row(rule("match { y = Relu(x) }\n require rnak(x) == 1"), "unknown name `rnak`; did you mean `rank`?");
    row(rule("match { y = Relu(x) }\n require dim(x) == 1"), "`dim` is called as `dim(x, axis)`");
    row(rule("match { y = Relu(x) }\n rewrite { t = Neg(x) }"), "assigns no name of the match");
    row(rule("match {\n y = Relu(x)\n t = Neg(z)\n }"), "not connected");
    row(rule("match {\n y = Relu(t)\n t = Neg(y)\n }"), "depends on itself");
    row(rule("match { y = Relu(x }"), "expected `,` or `)`");
    row(rule("mtach { y = Relu(x) }"), "did you mean `match`?");
    row(rule("match { y = " + std::string(5000, '(') + "x }"), "nested more than");
    row(rule("match { y = Relu(x) }\n require 1" + join(std::vector<std::string>(5000, " + 1"), "")),
        "nested more than 200");
    row("def f(a) = " + join(std::vector<std::string>(40, "(0 < "), "") + "a" +
            join(std::vector<std::string>(40, " < 2)"), ""),
        "between two comparisons");
    row("def f(a) = g(a)\ndef g(a) = f(a)", "calls itself");
    const auto chain = [](const char* line, int count) {
      std::string text;
      for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(line), i, i + 1);
      return text;
    };
    row(chain("def f{}(a) = f{}(a)\n", 40) + "def f40(a) = a", "`f32` is in a chain of more than 32 helpers");
    row("def f0(a) = a\n" + chain("def f{1}(a) = f{0}(a)\n", 40), "chain of more than 32 helpers");
    row(chain("set s{} = [s{}]\n", 150) + "set s150 = [dead_code]", "sets are nested more than 100 deep");
    row(chain("ops o{} = o{}\n", 5001), "more than 5000 definitions");
    row("pattern p(a) = Neg(p(a))\n" + rule("match { y = p(x) }"), "contains itself");
    row("graft 2\n", "reads version 1");
    row("set s = [hardswsh]", "did you mean `hardswish`?");
    row("import \"nowhere.graft\"", "cannot open nowhere.graft");
    row(rule("match { y = Add(x, c: const: Relu(z)) }"), "warning: the rule `r` can never match");
    row(rule("match { y = Add(x) }"), "every Add has `B`");
    row(rule("match { y = Softmax(x, ...) }\n rewrite { y = Softmax(x) }"), "drops whatever `...` hides");
    row(rule("match {\n t = Softmax(x, ...)\n y = Neg(t)\n }\n rewrite { y = x }"), "removes this node");
    row(rule("match { y = Relu(x) }\n within 1"), "only a `lossy` rule can have `within`");
    row("lossy " + rule("match { y = Relu(x) }\n within 1\n within 2"), "a rule has one `within`");
  }
  void diagnostics() {
    QFETCH(const std::string, text);
    QFETCH(const std::string, message);
    Library library;
    library.addText("test.graft", text);
    VERIFY_HAS(library.diagnostics().render(), message);
  }

  void aLongChainOfHelpersIsUnproven() {
    std::string text = "def f0(a) = a\n";
    for (int i = 1; i <= 20; ++i) text += fmt::format("def f{}(a) = f{}(a)\n", i, i - 1);
    Model model = modelOf(square("{ y = Relu(x) }"));
    const auto matches = [&](const std::string& condition) {
      return RuleText(text + "rule r {\n match { y = Relu(x) }\n require " + condition + "\n}")
          .findIn(model)
          .matches.size();
    };
    QCOMPARE(matches("f10(true)"), 1U);
    QCOMPARE(matches("f20(true)"), 0U);
  }

  void aDefaultThatDependsOnTheCallerIsUnproven() {
    Model model = modelOf(R"(g (float[2, 3] x) => (float[] y) { y = local.f <noop = 0> (x) }
      <domain: "local", opset_import: ["" : 18]>
      f <noop> (v) => (r) { r = ReduceSum <noop_with_empty_axes: int = @noop> (v) })");
    const RuleText rule = RuleText::probe("match { y = ReduceSum(x, axes = a, ...) }\n require len(a) == 0");
    QVERIFY(rule.findIn(model).matches.empty());
  }

  void aListThatKeepsDoublingIsUnproven() {
    std::string text = "match { y = Relu(x) }\n let a0 = [1]\n";
    for (int i = 1; i <= 50; ++i) text += fmt::format(" let a{0} = [a{1}, a{1}]\n", i, i - 1);
    Model model = modelOf(square("{ y = Relu(x) }"));
    const RuleText rule = RuleText::probe(text + " require a50 == a50 or known(a50)");
    QVERIFY(rule.findIn(model).matches.empty());
  }

  void aSearchNeedsAPattern() {
    Library library;
    VERIFY_HAS(errorOf([&] { library.choose({.queries = {"require true"}}); }), "nothing to match");
  }

  void aLookAheadMayHideOperands() {
    Library library;
    library.addText("test.graft",
                    "rule r {\n match {\n y = Abs(Neg(x))\n end = Softmax(y, ...)\n }\n"
                    " rewrite { y = Abs(x) }\n}");
    QCOMPARE(library.diagnostics().render(), "");
  }

  void aQuietRequireRulesOutANearMiss() {
    Model model = modelOf(square("{ a = Abs(x)  b = Neg(a)  y = Relu(b) }"));
    const auto nearMisses = [&](const std::string& condition) {
      return RuleText::probe("match { y = Relu(Neg(a)) }\n" + condition).findIn(model).nearMisses.size();
    };
    QCOMPARE(nearMisses("require producer(a) == Sin"), 1U);
    QCOMPARE(nearMisses("quiet require producer(a) == Sin"), 0U);
    QCOMPARE(nearMisses("quiet require producer(a) == Abs\n require rank(a) == 1"), 1U);
  }

  void longListsNeedNoLongSearch() {
    std::vector<std::string> parts(3000);
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = fmt::format("p{}", i);
    const std::string names = join(parts);
    std::ranges::reverse(parts);
    Model model =
        modelOf(fmt::format("g (float[3000] x) => (float[] y) {{ {0} = Split <num_outputs = 3000> (x)  y = Concat "
                            "<axis = 0> ({1}, {0}, x) }}",
                            names, join(parts)));
    const Findings found = findSites(model, builtIn({"split_concat"}), {})[0];
    QCOMPARE(found.matches.size(), 1U);
    QVERIFY(!found.gaveUp);
  }

  void severalErrorsAreReportedInOneRun() {
    Library library;
    library.addText(
        "test.graft",
        "rule a {\n match { y = Relu(x,, }\n require 1 +\n}\nrule b {\n match { y = Nope(x) }\n require q\n}\n");
    QCOMPARE(mapped(library.diagnostics().sorted(), [](const Diagnostic& d) { return d.span.line(); }),
             (std::vector{2, 3, 6, 7}));
  }

  void aLongChainOfImportsIsRefused() {
    const TemporaryFolder folder;
    for (int i = 0; i < 110; ++i)
      writeFile(folder.path() / fmt::format("{}.graft", i), fmt::format("import \"{}.graft\"\n", i + 1));
    Library library;
    library.addFile(folder.path() / "0.graft");
    VERIFY_HAS(library.diagnostics().render(), "imports are nested more than 100 deep");
  }

  void importsSetsAndHiddenRules() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "base.graft",
              "ops signs = Neg | Abs\npattern both(a) = signs(signs(a))\ndef rank(a) = 7\n"
              "rule wide {\n match { y = Relu(a) }\n rewrite { y = Max(a, 0) }\n}\n");
    const std::string file = (folder.path() / "mine.graft").string();
    writeFile(file,
              "import \"base.graft\"\nset some = [twice, dead_code]\n"
              "rule twice {\n match { match = both(rule) }\n require rank(rule) == 7\n}\n"
              "rule narrow {\n match { y = Relu(Abs(a)) }\n rewrite { y = Abs(a) }\n}\n");
    Library library;
    const auto names = [&](const RuleChoice& choice) { return join(mapped(library.choose(choice), &Rule::name)); };
    QCOMPARE(names({{file}}), "wide, twice, narrow");
    VERIFY_HAS(library.diagnostics().render(), "`narrow` is hidden by the earlier `wide`");
    QCOMPARE(names({{file + ":some"}}), "twice, dead_code");
    QCOMPARE(names({{file}, {"some", "wide"}, {"Relu(_)"}}), "narrow, query");
    Model model = modelOf(square("{ a = Abs(x)  y = Neg(a) }"));
    QCOMPARE(findSites(model, library.choose({{"twice"}}), {})[0].matches.size(), 1U);
  }
};

GRAFT_TEST(LanguageTest);

}  // namespace
}  // namespace graft::test

#include "language_test.moc"
