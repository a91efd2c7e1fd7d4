// The built-in rules: on their examples, on random graphs, on real models; and the rules in the manual.
#include <QRegularExpression>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/verify/examples.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// Graphs in which every value is 2×2×2×2, so that any step can follow any other.
class RandomGraph {
 public:
  explicit RandomGraph(uint64_t seed) : random_(seed) {}

  std::string text() {
    for (int64_t steps = random_.between(3, 12); steps > 0; --steps)
      values_.push_back(step(random_.uniform() < 0.85 ? values_.back() : pick(values_)));
    const std::string last = node("Neg", {values_.back()});
    const std::string inner = pick(values_);
    return fmt::format("g (float[2, 2, 2, 2] x) => (float[] {}{}) <{}> {{\n{}}}", last,
                       inner == "x" || random_.uniform() < 0.7 ? "" : ", float[] " + inner, join(constants_), body_);
  }

 private:
  std::string pick(const std::vector<std::string>& items) { return items[random_.between(0, std::ssize(items) - 1)]; }

  std::string constant(const std::string& type, const std::string& values) {
    const std::string name = fmt::format("k{}", constants_.size());
    constants_.push_back(fmt::format("{} {} = {{{}}}", type, name, values));
    return name;
  }
  std::string integers(const std::string& values) {
    return constant(fmt::format("int64[{}]", std::ranges::count(values, ',') + 1), values);
  }
  std::string weight(const Sizes& sizes, bool positive = false) {
    std::vector<std::string> numbers(elementCount(sizes).value_or(0));
    const std::string uniform = !positive && random_.uniform() < 0.15 ? "1" : "";
    for (std::string& number : numbers)
      number = uniform.empty()
                   ? fmt::format("{:.2f}", (0.5 + random_.uniform()) * (positive || random_.uniform() < 0.5 ? 1 : -1))
                   : uniform;
    return constant(
        sizes.empty() ? "float" : "float[" + join(mapped(sizes, [](int64_t n) { return std::to_string(n); })) + "]",
        join(numbers));
  }
  std::string broadcastable() {
    return weight(
        std::vector<Sizes>{{}, {1}, {2}, {2, 1, 1}, {1, 2, 1, 1}, {2, 1, 1, 1}, {2, 2}}[random_.between(0, 6)]);
  }

  std::string node(const std::string& op, const std::vector<std::string>& inputs) {
    const std::string name = fmt::format("v{}", ++count_);
    body_ += fmt::format("{} = {} ({})\n", name, op, join(inputs));
    return name;
  }
  std::string commuted(const std::string& op, const std::string& a, const std::string& b) {
    return random_.uniform() < 0.5 ? node(op, {a, b}) : node(op, {b, a});
  }

  std::string convolution(const std::string& x) {
    const int64_t group = random_.between(1, 2);
    const int64_t kind = random_.between(0, 3);
    const int64_t side = kind < 2 ? 1 : 3;
    std::vector inputs{kind == 3 ? node("Pad", {x, integers("0, 0, 1, 2, 0, 0, 1, 0")}) : x,
                       weight({2, 2 / group, side, side})};
    if (random_.uniform() < 0.5) inputs.push_back(weight({2}));
    return node(fmt::format("{} <group = {}{}>", kind == 1 ? "ConvTranspose" : "Conv", group,
                            kind == 2 ? ", pads = [1, 1, 1, 1]" : ""),
                inputs);
  }

  std::string splitAndJoin(const std::string& x) {
    const std::string axis = pick({"0", "1", "-1"});
    std::vector parts{fmt::format("p{}", ++count_), fmt::format("p{}", ++count_)};
    if (random_.uniform() < 0.5) {
      body_ += fmt::format("{} = Split <axis = {}, num_outputs = 2> ({})\n", join(parts), axis, x);
    } else {
      parts = {node("Slice", {x, integers("0"), integers("1"), integers(axis)}),
               node("Slice", {x, integers("1"), integers("9"), integers(axis)})};
    }
    if (random_.uniform() < 0.3) std::swap(parts[0], parts[1]);
    return node("Concat <axis = " + axis + ">", parts);
  }

  std::string step(const std::string& x) {
    const auto number = [&](const std::string& value) { return constant("float", value); };
    switch (random_.between(0, 15)) {
      case 0: return node(pick({"Relu", "Identity", "Neg", "Tanh", "Dropout"}), {x});
      case 1: return node("Clip", {x, number(pick({"-1", "0", "0.5"})), number(pick({"0.75", "6"}))});
      case 2: return commuted(pick({"Add", "Mul", "Sub", "Min", "Max"}), x, broadcastable());
      case 3: return commuted(pick({"Add", "Mul"}), x, broadcastable());
      case 4: return node(pick({"Div", "Sub"}), {x, broadcastable()});
      case 5: return commuted(pick({"Add", "Sub", "Max"}), x, pick(values_));
      case 6:
      case 7:
        return node("Transpose" + pick({"", " <perm = [0, 2, 3, 1]>", " <perm = [0, 3, 1, 2]>",
                                        " <perm = [0, 1, 3, 2]>", " <perm = [0, 1, 2, 3]>"}),
                    {x});
      case 8:
      case 9: return convolution(x);
      case 10: return node("BatchNormalization", {x, weight({2}), weight({2}), weight({2}), weight({2}, true)});
      case 11: return splitAndJoin(x);
      case 12:
        return node(
            "Div",
            {commuted("Mul", x,
                      node("Clip", {commuted("Add", x, number("3")), number("0"), number(pick({"6", "6", "5"}))})),
             number("6")});
      case 13:
        return node("Reshape", {node(pick({"Flatten", "Flatten <axis = 3>"}),
                                     {node("Cast <to = 1>", {node("Cast <to = 11>", {x})})}),
                                integers("2, -1, 2, 2")});
      case 14: return node("MatMul", {x, weight({2, 2})});
      default: {
        const std::string product = commuted(
            "Add", node("MatMul", {node("Reshape", {x, integers("-1, 2")}), node("Transpose", {weight({2, 2})})}),
            weight({2}));
        return node("Reshape",
                    {random_.uniform() < 0.5 ? product : commuted("Mul", product, weight({2})), node("Shape", {x})});
      }
    }
  }

  Random random_;
  std::vector<std::string> values_{"x"}, constants_{"float unused = {1}"};
  std::string body_;
  int count_ = 0;
};

std::string failuresOf(const Rules& rules) {
  LocalRuntime runtime;
  std::string failures;
  for (const Rule* rule : rules) {
    for (const Example& example : rule->examples) {
      const ExampleResult result = runExample(*rule, example, {runtime});
      // GroupNorm has no CPU kernel, and another test checks its numbers.
      const bool mustRun = example.shouldMatch && rule->name.starts_with("ort_") && rule->name != "ort_group_norm";
      const std::string failure =
          result.failure.empty() && mustRun && result.runAt.empty() ? "it never ran" : result.failure;
      if (!failure.empty()) failures += fmt::format("{}, line {}: {}\n", rule->name, example.span.line(), failure);
    }
  }
  return failures;
}

class LibraryTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void everyRuleHasExamplesThatPass() {
    const Library library;
    for (const Rule* rule : library.builtInRules()) {
      const auto kinds = mapped(rule->examples, &Example::shouldMatch);
      QVERIFY2(!rule->doc.empty() && (rule->isPass || (contains(kinds, true) && contains(kinds, false))),
               rule->name.c_str());
    }
    QCOMPARE(failuresOf(library.builtInRules()), "");
  }

  void aRuleIsWholeOnEveryWayOutOfTheLibrary() {
    const auto outlineOf = [](const Rules& rules) {
      return mapped(rules, [](const Rule* rule) {
        return fmt::format("{} {} {} {} {} {}", rule->name, rule->span.text(), rule->lossy, rule->slots.size(),
                           rule->conditions.size(), rule->examples.size());
      });
    };
    const std::string text = "import \"gemm.graft\"\nset mine = [hardswish, matmul_add]\n";
    const std::vector<std::function<Rules(Library&)>> ways{
        [](Library& library) { return library.builtInRules(); },
        [](Library& library) { return library.builtInSets().back()->rules; },
        [](Library& library) { return library.choose({.rules = {"ort"}, .skip = {"gemm"}}); },
        [&](Library& library) { return library.addText("mine.graft", text); },
        [&](Library& library) { return library.addStored({"mine.graft", text}).second; },
        [&](Library& library) {
          library.addText("mine.graft", text);
          return library.choose({.rules = {"mine"}});
        }};
    for (const auto& way : ways) {
      Library onDemand;
      Library atOnce(std::map<std::string, std::string>{});
      const std::vector<std::string> found = outlineOf(way(onDemand));
      QVERIFY(!found.empty());
      QCOMPARE(found, outlineOf(way(atOnce)));
    }
  }

  void everyRuleIsInASet() {
    const Library library;
    std::vector<std::string> outside;
    for (const Rule* rule : library.builtInRules()) {
      const auto holds = [&](const RuleSet* set) { return contains(set->rules, rule); };
      if (std::ranges::none_of(library.builtInSets(), holds)) outside.push_back(rule->name);
    }
    // The last adds nodes, and `sink_transposes` does the work of the others.
    QCOMPARE(join(outside),
             "transpose_through_elementwise, transpose_to_join, transpose_past_gate, "
             "elementwise_through_split");
  }

  void wrongExamplesFail() {
    const auto failure = [](const std::string& rewrite, const std::string& example) {
      return failuresOf(
          RuleText::probe("match { y = Neg(Relu(x)) }\nrewrite { y = " + rewrite + " }\n" + example).rules());
    };
    VERIFY_HAS(failure("Relu(Neg(x))", "example (x: float[8]) { y = Neg(Relu(x)) }"), "the results differ");
    VERIFY_HAS(failure("Min(Neg(x), 0)", "example (x: float[8]) { y = Neg(Abs(x)) }"), "it does not match");
    VERIFY_HAS(failure("Min(Neg(x), 0)", "counterexample (x: float[8]) { y = Neg(Relu(x)) }"), "it matches");
    VERIFY_HAS(failure("Min(Neg(x), 0)", "counterexample (x: bool[8]) { y = Neg(x) }"), "no opset can express it");
  }

  void randomGraphsKeepTheirOutputs() {
    const Rules rules = builtIn({"default"});
    std::map<std::string, size_t> applied;
    int decided = 0;
    for (uint64_t seed = 1; seed <= 400; ++seed) {
      const std::string graph = RandomGraph(seed).text();
      Workspace workspace(modelOf(graph));
      const std::string original = bytesOf(workspace.model());
      workspace.convertOpset(std::array{11, 14, 18, 23}[seed % 4]);
      workspace.applyRules(rules);
      const Verification verdict = verified(workspace, seed % 8 == 0);
      const std::string context = fmt::format("seed {}: {}\n{}", seed, verdict.summary(), graph);
      QVERIFY2(verdict.result == Verification::Result::Same || verdict.result == Verification::Result::Inconclusive,
               context.c_str());
      decided += verdict.result == Verification::Result::Same ? 1 : 0;
      applied.merge(workspace.applied());
      // The worklist must have left nothing that a search of the whole model finds.
      QVERIFY2(!workspace.applyRules(rules), (workspace.steps().back().title + ", " + context).c_str());
      workspace.goTo(0);
      QCOMPARE(bytesOf(workspace.model()), original);
    }
    QVERIFY(decided > 390);
    QVERIFY(applied.size() >= 30);
  }

  void exportsKeepTheirOutputs() {
    for (const Path& path : exports()) {
      for (const int opset : {0, 23}) {
        Workspace workspace(loadModel(path));
        if (opset != 0) workspace.convertOpset(opset);
        workspace.applyRules(builtIn({"default"}));
        const Verification verdict = verified(workspace, opset == 0);
        QVERIFY2(verdict.result == Verification::Result::Same,
                 fmt::format("{} at {}: {}", path.string(), opset, verdict.summary()).c_str());
        QVERIFY(workspace.model().nodeCount() <= workspace.originalNodeCount());
      }
    }
  }

  void exportsAreFused_data() {
    QTest::addColumn<std::string>("counts");
    const auto row = [](const char* model, const std::string& counts) { QTest::newRow(model) << counts; };
    if (!usesRealModels()) {
      row("bert", "5 2 0 0 2");
      row("gpt", "5 2 0 0 2");
      row("llama", "0 0 5 4 2");
      row("llama_fp16", "0 0 5 4 0");
      return;
    }
    row("bert_opset14", "5 2 0 0 2");
    row("bert_dynamo_external", "5 2 0 0 2");
    row("gpt2_opset14", "5 2 0 0 2");
    row("llama_gqa_kv_torchscript", "0 0 5 4 2");
    row("llama_gqa_kv_dynamo", "0 0 5 4 2");
    row("llama_gqa_kv_fp16", "0 0 5 4 0");
    row("vit_dynamo", "5 2 0 0 2");
    row("vit_functions", "3 1 0 0 1");
    row("whisper_encoder_dynamo", "5 4 0 0 2");
    row("ppocr_v4_rec", "5 0 0 0 2");
  }
  void exportsAreFused() {
    QFETCH(const std::string, counts);
    Workspace workspace(loadModel(exportNamed(QTest::currentDataTag())));
    workspace.convertOpset(23);
    workspace.applyRules(builtIn({"default"}));
    const std::array fused{"LayerNormalization", "Gelu", "RMSNormalization", "RotaryEmbedding", "Attention"};
    QCOMPARE(join(mapped(fused, [&](const char* op) { return std::to_string(countOf(workspace.model(), op)); }), " "),
             counts);
  }

  void theManualsRulesCompileAndPass() {
    static const QRegularExpression fence("```graft\n(.*?)```", QRegularExpression::DotMatchesEverythingOption);
    for (const char* page : {"README.md", "docs/tutorial.md", "docs/rule-language.md", "docs/devices.md"}) {
      size_t examples = 0;
      for (const QRegularExpressionMatch& block :
           fence.globalMatch(QString::fromStdString(readFile(sourceFile(page))))) {
        const RuleText text(block.captured(1).toStdString());
        QCOMPARE(failuresOf(text.rules()), "");
        for (const Rule* rule : text.rules()) examples += rule->examples.size();
      }
      QVERIFY2(examples > 0, page);
    }
  }
};

GRAFT_TEST(LibraryTest);

}  // namespace
}  // namespace graft::test

#include "library_test.moc"
