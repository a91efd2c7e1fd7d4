// Any operator, the names and metadata of nodes, texts, rounding, and conditions on large weights.
#include "core/authoring/drafts.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/codec.h"
#include "core/refute/refute.h"
#include "core/verify/examples.h"
#include "core/worker/worker.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto graph = R"(g (float[2, 8] x) => (float[2, 8] y) {
  k = Constant<value_float = 2.0>()
  ["body/abs"] a = Abs(x)  ["body/relu"] r = Relu(a)  l = LeakyRelu<alpha = 0.5>(r)
  m = Mul(l, k)  f = local.Foo(m)  ["head/relu"] y = Relu(f) })";

std::string sitesOf(const std::string& body, Model model = modelOf(graph)) {
  return join(mapped(RuleText::probe(body).findIn(model).matches, &Site::name), " ");
}

/// Layers that differ only in their names, so that they would share one search.
Model layers(int count) {
  std::string nodes;
  for (int i = 0; i < count; ++i)
    nodes += fmt::format("[\"layers.{0}/neg\"] n{0} = Neg(v{0})  [\"layers.{0}/abs\"] v{1} = Abs(n{0})\n", i, i + 1);
  return modelOf(fmt::format("g (float[8] v0) => (float[8] v{}) {{ {} }}", count, nodes));
}

class WildcardsAndLabelsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void anyOperator() {
    QCOMPARE(sitesOf("match { y = Relu(_(x)) }"), "r y");
    QCOMPARE(sitesOf("match { y = _(x) }"), "a r f y");
    QCOMPARE(sitesOf("match { y = _(...) }"), "a r l m f y");
    QCOMPARE(sitesOf("match { y = _(x, 2) }"), "m");
    QCOMPARE(sitesOf("match { y = _(x, alpha = 0.5) }"), "l");
    QCOMPARE(sitesOf("match { y = (op: _)(Abs(x)) }\nrequire op == Relu"), "r");
    QCOMPARE(sitesOf("match { y = LeakyRelu(_?(Abs(x)), ...) }"), "l");
  }

  void aWildcardFollowsEdits() {
    Workspace workspace(layers(6));
    workspace.applyRules(RuleText("rule first { match { y = Neg(x) }\n rewrite { y = Sin(x) } }\n"
                                  "rule second { match { y = (op: _)(Sin(x)) }\n rewrite { y = Cos(op(x)) } }")
                             .rules());
    QCOMPARE(countOf(workspace.model(), "Sin"), 0U);
    const RuleText wrong = RuleText::probe("match { y = Neg((op: _)(x)) }\nrewrite { y = op(Neg(x)) }");
    QVERIFY(!searchForCounterexample(*wrong.rules()[0], {defaultRuntime()}, {30}).counterexample.empty());
  }

  void likeLayersAreToldApartByName() {
    QCOMPARE(sitesOf("match { y = Abs(n: Neg(x)) }\nrequire matches(name(n), \"layers.1[05]/*\")", layers(40)),
             "v11 v16");
    QCOMPARE(sitesOf("match { y = Abs(Neg(x)) }\nrequire value_name(x) == \"v20\"", layers(40)), "v21");
    Workspace workspace(layers(40));
    workspace.applyRules(RuleText::probe("match { y = Abs(Neg(x)) }\nrequire int(split(split(name(y), \"/\")[0], "
                                         "\".\")[1]) >= 30\nrewrite { y = Abs(x) }")
                             .rules());
    QCOMPARE(countOf(workspace.model(), "Neg"), 30U);
  }

  void aRewriteGivesNamesAndMetadata() {
    Workspace workspace(modelOf(graph));
    QVERIFY(workspace.applyRules(RuleText::probe(R"(match { y = Relu(a: Abs(x)) }
      rewrite {
        n = Neg(x); name(n) = name(y) + "/neg"
        y = Max(x, n); name(y) = name(a)
        metadata(y, "device") = "cpu"; metadata(y, "device") = "npu"; metadata(y, "was") = name(y)
      })")
                                     .rules()));
    const Model& model = workspace.model();
    const Node& made = model[valueNamed(model, "r").producer];
    QCOMPARE(made.name, "body/abs");
    QCOMPARE(model[model[made.inputs[1]].producer].name, "body/relu/neg");
    QCOMPARE(decodeNodeMetadata(made.extra.text()),
             (std::vector<std::pair<std::string, std::string>>{{"device", "npu"}, {"was", "body/relu"}}));
    QCOMPARE(sitesOf("match { y = _(...) }\nrequire metadata(y, \"device\") == \"npu\"", model.copy()), "r");
    QCOMPARE(sitesOf("match { y = Max(...) }\nrequire metadata(y, \"graft.rule\") == \"probe\" and metadata(y, \"no\", "
                     "\"\") == \"\"",
                     model.copy()),
             "r");
    QCOMPARE(sitesOf("match { y = Abs(x) }\nrewrite { y = Neg(x); name(x) = \"input\" }"), "");
  }

  void testsAndTheSearchBringNamesAlong() {
    const std::string rule = "match { y = Relu(x) }\nrequire starts_with(name(y), \"head/\")\nrewrite { y = Abs(x) }\n";
    const RuleText text = RuleText::probe(rule);
    const std::string found = searchForCounterexample(*text.rules()[0], {defaultRuntime()}, {30}).counterexample;
    VERIFY_HAS(found, "name(y) = \"head/");
    Model model = modelOf("g (float[8] x) => (float[8] y) { [\"head/relu\"] y = Relu(x) }");
    const RuleText kept =
        RuleText::probe(rule + exampleFromSite(model, text.findIn(model).matches.at(0), true, text.rules()[0]));
    VERIFY_HAS(runExample(*kept.rules()[0], kept.rules()[0]->examples[0], {defaultRuntime()}).failure,
               "the results differ");
  }

  void conditionsHold_data() {
    QTest::addColumn<QString>("condition");
    for (const char* condition :
         {R"("dy/a" in name(y) and "head" not in name(y))", R"(name(x) == "" and value_name(x) == "x")",
          R"(ends_with(name(y), "abs") and lower("AB") == "ab" and len("größe") == 5)",
          R"(replace(name(y), "body", "b" + str(1)) == "b1/abs" and str(dtype(x)) == "float")",
          R"(not known(1 in "a") and not known(int("a")) and metadata(y, "k") is none)",
          "[round(2.5), round(3.5), round(-1.6), round(1.26, 1), round(1250, -2)] == [2, 4, -2, 1.3, 1200]",
          "[floor(-0.5), ceil(0.5), mean([1, 2]), max_abs([1, -3]), count([0, 1, 0], 0)] == [-1, 1, 1.5, 3, 2]",
          "not all_finite([1, inf]) and not known(round(inf))"})
      QTest::newRow(condition) << condition;
  }

  void conditionsHold() {
    const QFETCH(QString, condition);
    QCOMPARE(sitesOf("match { y = Abs(x) }\nrequire " + condition.toStdString()), "a");
  }

  void aLargeWeightIsReadInPieces() {
    constexpr int64_t count = 1'100'000;
    std::vector<double> numbers(count, 0.5);
    numbers[0] = 0;
    numbers.back() = -7;
    Model model =
        modelOf(fmt::format("g (float[{0}] x) => (float[{0}] y) <float[1] w = {{1}}> {{ y = Mul(x, w) }}", count));
    const ValueId weight = model[model.nodes()[0]].inputs[1];
    model.set(change::Initializer{weight, Tensor::ofNumbers(DataType::Float, {count}, numbers)});
    model.mutate(weight).facts = model[weight].constant->facts();
    QCOMPARE(
        sitesOf(
            "match { y = Mul(x, w: const) }\n"
            "require [min(w), max(w), max_abs(w), count(w, 0), sum(w), len(w)] == [-7, 0.5, 7, 1, 549992, 1100000]\n"
            "require all_finite(w) and any(w) and not all(w) and mean(w) < 0.5",
            std::move(model)),
        "y");
  }

  void aBoundHoldsForEveryElementOrNotAtAll() {
    for (const int64_t count : {100, 1'100'000}) {
      for (const DataType type : {DataType::Float, DataType::UInt64}) {
        std::string bytes = *Tensor::ofNumbers(type, {count}, std::vector<double>(count, 1))->bytes();
        type == DataType::Float ? storeNumber(type, bytes.data(), 5, NAN)
                                : storeInteger(type, bytes.data(), 5, INT64_MIN);
        Model model = modelOf(
            fmt::format("g ({0}[{1}] x) => ({0}[{1}] y) <{0}[1] w = {{1}}> {{ y = Mul(x, w) }}", nameOf(type), count));
        const ValueId weight = model[model.nodes()[0]].inputs[1];
        model.set(change::Initializer{weight, Tensor::ofBytes(type, {count}, std::move(bytes))});
        model.mutate(weight).facts = model[weight].constant->facts();
        QCOMPARE(sitesOf("match { y = Mul(x, w: const) }\nrequire not max(w) < 2", std::move(model)), "y");
      }
    }
  }

  void olderFilesKeepTheirMeaning() {
    QCOMPARE(
        sitesOf("match { operator = Abs(name) }\nlet round = rank(name)\nlet metadata = round\nrequire metadata == 2\n"
                "rewrite { name = Neg(name); operator = Abs(name) }"),
        "a");
    Model model = modelOf(graph);
    const RuleText text(
        "pattern _(x) = Abs(x)\ndef name(x) = 1\nrule operator { match { y = Relu(_(x)) }\n require name(y) == 1 }");
    QCOMPARE(text.findIn(model).matches.size(), 1U);
  }
};

GRAFT_TEST(WildcardsAndLabelsTest);

}  // namespace
}  // namespace graft::test

#include "wildcards_and_labels_test.moc"
