#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/sites/context_classes.h"
#include "core/sites/scan.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto swishRule =
    "match {\n gate = Clip(Add(x, 3), 0, 6)\n y = Div(Mul(x, gate), 6)\n}\nrequire is_float(x)\nrewrite { y = "
    "HardSwish(x) }";

/// A HardSwish, with each first text replaced by the second.
std::string swish(std::initializer_list<std::pair<std::string, std::string>> changes) {
  std::string text =
      "g (float[4] x, float other) => (float[] y) <float k3 = {3}, float k0 = {0}, float k6 = {6}, float k5 = {5}, "
      "int64 whole = {6}> "
      "{ a = Add(x, k3)  c = Clip(a, k0, k6)  m = Mul(x, c)  y = Div(m, k6) }";
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return text;
}

class NearMissTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void eachKindBlamesItsNode_data() {
    QTest::addColumn<std::string>("rule");
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("blame");
    QTest::addColumn<std::string>("message");
    const auto row = [](const char* blame, const std::string& message, const std::string& graph,
                        const std::string& rule = swishRule) {
      QTest::newRow((blame + (": " + message)).c_str()) << rule << graph << std::string(blame) << message;
    };
    const std::string head = "g (float[2, 3] x, float[] u) => (float[] y) ";
    row("op@a", "Sub stands where the rule needs Add", swish({{"Add", "Sub"}}));
    row("op@y", "Mul stands where the rule needs Div", swish({{"Div", "Mul"}}));
    row("extra_node@t", "a Tanh is in the way", swish({{"c = Clip(a", "t = Tanh(a)  c = Clip(t"}}));
    row("extra_node@t", "an Identity is in the way", swish({{"m = Mul(x", "t = Identity(x)  m = Mul(t"}}));
    row("missing_node@c", "the rule's Add is missing", swish({{"a = Add(x, k3)  c = Clip(a", "c = Clip(x"}}));
    row("missing_node@y", "the rule's Div is missing", swish({{"y = Div(m, k6)", ""}, {"m = Mul", "y = Mul"}}));
    row("constant@c", "Clip's max is 5; the rule needs 6", swish({{"k0, k6", "k0, k5"}}));
    row("not_constant@c", "Clip's min is an input of the graph", swish({{"a, k0", "a, other"}}));
    row("not_constant@y", "is computed by an Abs", head + "<int64[1] k = {1}> { a = Abs(k)  y = ReduceSum(x, a) }",
        "match { y = ReduceSum(x, axes: const) }\nlet same = axes\nrequire is_const(same)");
    row("arity@c", "Clip has no max", swish({{"k0, k6)", "k0)"}}));
    row("binding@a", "`x` is x at this Add, but other elsewhere", swish({{"Mul(x", "Mul(other"}}));
    row("other_use@c", "`gate` is also a graph output", swish({{"float[] y", "float[] y, float[] c"}}));
    row("constant@c other_use@m", "Mul's output is also read by a Neg",
        swish({{"k0, k6", "k0, k5"}, {"y = Div", "n = Neg(m)  y = Div"}}));
    row("op@a op@m", "Max stands where", swish({{"Add", "Sub"}, {"Mul", "Max"}}));
    row("attribute@y", "Softmax's axis is 0, which the rule does not allow", head + "{ y = Softmax <axis = 0> (x) }",
        "match { y = Softmax(x) }");
    row("type@y", "Relu's X is float 2×3; the rule needs int32[_, _]", head + "{ y = Relu(x) }",
        "match { y = Relu(int32[_, _]) }");
    row("shape@y", "the rule needs any[n, n]", head + "{ y = Relu(x) }", "match { y = Relu(any[n, n]) }");
    row("condition@y", "`rank(x)` is 2; the rule needs 0", head + "{ y = Relu(x) }",
        "match { y = Relu(x) }\nrequire true and rank(x) == 0");
    row("unproven@y", "the input `u` does not declare it", head + "{ n = Neg(u)  y = Relu(n) }",
        "match { y = Relu(x) }\nrequire rank(x) == 0\nrequire dim(x, 0) == 1");
    row("opset@y", "Gelu needs opset 20; the model has 18", head + "{ y = Relu(x) }",
        "match { y = Relu(x) }\nrewrite { y = Gelu(x) }");
    row("type@y", "from float to double", head + "{ y = Relu(x) }",
        "match { y = Relu(x) }\nrewrite { y = Cast(x, to = double) }");
    row("shape@y", "from 2×3 to 3×2", head + "{ y = Relu(x) }", "match { y = Relu(x) }\nrewrite { y = Transpose(x) }");
    row("unproven@y", "drops a broadcast", head + "<float[1] c = {0}> { y = Add(u, c) }",
        "match { y = Add(x, 0) }\nrewrite { y = x }");
    row("condition@a", "would make a cycle", head + "{ a = Relu(x)  n = Neg(a)  y = Add(x, n) }",
        "match {\n p = Relu(x)\n q = Add(x, z)\n}\nrewrite { p = Abs(z) }");
    row("other_use@a", "in a subgraph", R"(g (float[4] x, bool c) => (float[] y, float[] z) { a = Relu(x)  y = Neg(a)
      z = If(c) <then_branch = t () => (float[] p) { p = Abs(a) }, else_branch = e () => (float[] q) { q = Abs(x) }> })",
        "match { y = Neg(Relu(x)) }\nrewrite { y = Min(Neg(x), 0) }");
  }
  void eachKindBlamesItsNode() {
    QFETCH(const std::string, rule);
    QFETCH(const std::string, graph);
    QFETCH(const std::string, blame);
    QFETCH(const std::string, message);
    Model model = modelOf(graph);
    const RuleText text = RuleText::probe(rule);
    const Findings found = text.findIn(model);
    QVERIFY(found.matches.empty());
    QCOMPARE(join(mapped(found.nearMisses, blameOf), "; "), blame);
    VERIFY_HAS(join(mapped(found.nearMisses[0].differences, &Difference::message)), message);
  }

  void aDifferencePointsAtItsToken() {
    Model model = modelOf(swish({{"k0, k6", "k0, k5"}}));
    const RuleText text = RuleText::probe(swishRule);
    const Difference difference = text.findIn(model).nearMisses.at(0).differences.at(0);
    QCOMPARE(fmt::format("{}:{} {} {}", difference.span.line(), difference.span.column(), difference.expected,
                         difference.found),
             "3:28 6 5");
  }

  void remediesHaveBeenTried() {
    const RuleText text(std::string("rule probe {\n") + swishRule +
                        "\n}\nrule drop {\n match { y = Identity(x) }\n rewrite { y = x }\n}");
    const auto adviceFor = [&](const std::string& graph, int opset) {
      Model model = modelOf(graph, opset);
      const std::string before = bytesOf(model);
      const std::string advice = join(mapped(text.findIn(model).advice, &Advice::text));
      return bytesOf(model) == before ? advice : "the model changed";
    };
    QCOMPARE(adviceFor(swish({}), 11), "1 more site matches after converting to opset 14");
    QCOMPARE(adviceFor(swish({{"y = Div(m, k6", "six = Cast <to = 1> (whole)  y = Div(m, six"}}), 18),
             "1 more site matches after `fold_constants`");
    QCOMPARE(adviceFor(swish({{"c = Clip(a", "t = Identity(a)  c = Clip(t"}}), 18), "1 more site matches after `drop`");
    QCOMPARE(adviceFor(swish({{"float[] y", "float[] y, float[] c"}}), 18),
             "1 more site matches after marking Clip `shared`");
    // Folding would give 3, not 6.
    QCOMPARE(adviceFor(swish({{"y = Div(m, k6", "six = Abs(k3)  y = Div(m, six"}}), 18), "");
  }

  void matchesThatCompeteSaySo() {
    Model model = modelOf("g (float[4] x) => (float[] y) { a = Relu(x)  b = Neg(a)  y = Abs(b) }");
    const RuleText text(
        "rule first {\n match { y = Neg(Relu(x)) }\n rewrite { y = Min(Neg(x), 0) }\n}\n"
        "rule second {\n match { y = Abs(Neg(x)) }\n rewrite { y = Abs(x) }\n}");
    QCOMPARE(join(text.findIn(model).matches.at(0).rivals), "second");
  }

  void explainGivesAnAttemptHoweverFarOff() {
    Model model = modelOf(swish({{"Add(x, k3", "Sub(x, k5"}, {"k0, k6", "k3, k5"}, {"Div(m, k6", "Div(m, k3"}}));
    const RuleText text = RuleText::probe(swishRule);
    QVERIFY(text.findIn(model).nearMisses.empty());
    QCOMPARE(blameOf(explain(model, *text.rules()[0], findNode(model, "c"))),
             "constant@a constant@c constant@c constant@y op@a");
    const Model other = modelOf("g (float[4] x) => (float[] y) { y = Relu(x) }");
    QVERIFY(!explain(other, *text.rules()[0], findNode(other, "y")).differences.empty());
  }

  void rmsNormsOfExportsAreOneGroup() {
    Model model = loadModel(exportOf("llama", "llama_gqa_kv_torchscript"));
    const RuleText text = RuleText::probe(
        "match { y = Mul(scale, Cast?(Mul(x, Reciprocal(Sqrt(Add(ReduceMean(Pow(x, 2), [-1]), e: const)))), to = _)) "
        "}");
    const Findings found = text.findIn(model);
    QCOMPARE(found.causes.size(), 1U);
    QCOMPARE(fmt::format("{} × {}", found.causes[0].sites.size(), found.causes[0].text),
             "5 × Div stands where the rule needs Reciprocal");
  }

  void sharingSearchesBetweenLayersOfExportsChangesNothing() {
    std::vector<Path> paths = exports();
    if (usesRealModels()) paths.push_back(sharedFile("scale/llama_2k.onnx"));
    for (const Path& path : paths) {
      const Model model = loadModel(path);
      const LazyContextClasses classes(model);
      QVERIFY(classes.forSearches(1'000'000));
      for (const Rule* rule : builtIn({"activations", "transformer", "conv", "gemm"})) {
        QCOMPARE(join(mapped(scan(model, *rule, &classes).nearMisses, blameOf), "; "),
                 join(mapped(scan(model, *rule).nearMisses, blameOf), "; "));
      }
    }
  }

  void chanceResemblanceInExportsIsNoNearMiss() {
    for (const Path& path :
         exportsOf({"mobilenet", "nhwc", "resnet_qdq", "branches"},
                   {"ppocr_v4_det", "ppocr_v2_cls", "resnet18_bn", "mobilenet_v3_opset13", "silero_vad_v5"})) {
      Model model = loadModel(path);
      for (const Findings& found : findSites(model, builtIn({"transformer", "gelu", "gelu_tanh"}), {})) {
        QVERIFY2(found.nearMisses.empty(),
                 fmt::format("{} in {}: {}", found.rule->name, path.string(), join(mapped(found.causes, &Cause::text)))
                     .c_str());
      }
    }
  }
};

GRAFT_TEST(NearMissTest);

}  // namespace
}  // namespace graft::test

#include "near_miss_test.moc"
