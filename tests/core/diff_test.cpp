#include "core/diff/diff.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/project/project.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

template <class T>
const T& pick(const std::vector<T>& items, Random& random) {
  return items[random.between(0, std::ssize(items) - 1)];
}

/// Hands the inner names around, so that each misleads, and puts the nodes in another order that is still valid.
Model scrambled(Model model, Random& random) {
  std::vector<ValueId> inner;
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (value.graph != Model::mainGraph || !(value.isInput || value.outputCount > 0)) inner.push_back({i});
  }
  std::vector<std::string> names = mapped(inner, [&](ValueId id) { return model[id].name; });
  sortUnique(names);
  while (names.size() < inner.size()) names.push_back(fmt::format("spare {}", names.size()));
  for (const ValueId id : inner) {
    std::swap(names[random.between(0, std::ssize(names) - 1)], names.back());
    model.mutate(id).name = std::move(names.back());
    names.pop_back();
  }
  for (const NodeId id : model.nodes()) {
    int64_t order = 0;
    for (const ValueId input : readBy(model, id)) {
      const NodeId producer = model[input].producer;
      if (producer && model[producer].graph == model[id].graph) order = std::max(order, model[producer].order);
    }
    model.mutate(id).order = order + random.between(1, 1000);
    model.mutate(id).name.clear();
  }
  const TemporaryFolder folder;
  saveModel(model, folder.path() / "m.onnx");
  return loadModel(folder.path() / "m.onnx");
}

/// Returns the name of the attribute, or nothing if the model has none that can change without changing a shape.
std::string alterAnAttribute(Model& model, Random& random) {
  std::vector<Attribute*> found;
  for (const NodeId id : model.nodes()) {
    for (Attribute& attribute : model.mutate(id).attributes) {
      const bool fits =
          attribute.get<float>() || (attribute.get<int64_t>() && oneOf(attribute.name, {"group", "axis"}));
      if (fits && !model[id].isConstant()) found.push_back(&attribute);
    }
  }
  if (found.empty()) return {};
  Attribute& attribute = *pick(found, random);
  if (const auto* real = attribute.get<float>()) {
    attribute.content = *real + 0.5F;
  } else {
    attribute.content = *attribute.get<int64_t>() + 7;
  }
  return attribute.name;
}

/// Changes the last element only, which no fingerprint covers.
void alterAWeight(Model& model, Random& random) {
  std::vector<ValueId> found;
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (value.constant && isFloat(value.constant->element()) && value.constant->count() > 0 && value.isUsed())
      found.push_back({i});
  }
  Value& value = model.mutate(pick(found, random));
  std::vector<double> numbers = value.constant->numbers();
  numbers.back() = std::abs(numbers.back()) > 100 ? 0 : numbers.back() + 0.25;
  value.constant = Tensor::ofNumbers(value.constant->element(), value.constant->sizes(), numbers);
  if (value.producer) {
    model.mutate(value.producer).attributes = {Attribute::of("value", value.constant)};
  } else {
    value.initializer = value.constant;
  }
}

std::string groupsOf(const ModelDiff& diff) {
  return join(
      mapped(diff.groups,
             [](const ModelDiff::Group& group) { return fmt::format("{} × {}", group.hunks.size(), group.title); }),
      " | ");
}

/// All that a diff says, on one line.
std::string wordsOf(const ModelDiff& diff) {
  std::vector<std::string> parts = mapped(diff.interface, &ModelDiff::InterfaceChange::text);
  if (!diff.groups.empty()) parts.push_back(groupsOf(diff));
  for (const ModelDiff::Weight& weight : diff.weights) parts.push_back(weight.nameBefore + ": " + weight.text());
  return parts.empty() ? diff.summary() : join(parts, " | ");
}

class DiffTest : public QObject {
  Q_OBJECT

  static void addModels() {
    QTest::addColumn<std::string>("path");
    QTest::newRow("sample") << std::string();
    for (const Path& path : exports()) QTest::newRow(path.stem().c_str()) << path.string();
  }

 private Q_SLOTS:
  void stepsOfExportsAreComparedRuleByRule_data() { addModels(); }
  void stepsOfExportsAreComparedRuleByRule() {
    QFETCH(const std::string, path);
    Project project(path);
    if (!project.apply(builtIn({"ort"}))) return;
    for (const Versions& versions : {Versions{Version{0}, Version{1}}, Versions{Version{1}, Version{0}}}) {
      const ModelDiff diff = project.compare(versions).diff();
      std::map<std::string, size_t> listed;
      size_t nodes = 0;
      for (const ModelDiff::Group& group : diff.groups) {
        listed[group.title] = group.hunks.size();
        for (const ModelDiff::Hunk& hunk : group.hunks) nodes += hunk.removed.size() + hunk.added.size();
      }
      QCOMPARE(nodes, diff.removed + diff.added);
      for (const auto& [rule, count] : project.history().applied()) QCOMPARE(listed[rule], count);
    }
  }

  void aRewriteOfConstantsIsShownAtTheirReader() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "m.onnxtxt", modelText(R"(g (float[2] x) => (float[] y)
      <float[2] a = {3, 4}, float[2] b = {3, 4}> { p = Pow(x, a)  y = Pow(p, b) })"));
    Project project(folder.path() / "m.onnxtxt");
    QVERIFY(project.apply(builtIn({"equal_constants"})));
    const SideBySide sides = project.compare({Version{0}, Version{1}}).sideBySide({});
    for (const SideBySide::Spot& spot : sides.changes.at(0).spots) QCOMPARE(spot.nodes.size(), 1U);
  }

  void tellsEachKindOfChange_data() {
    QTest::addColumn<std::string>("before");
    QTest::addColumn<std::string>("after");
    QTest::addColumn<std::string>("words");
    const auto row = [](const char* name, const std::string& before, const std::string& after,
                        const std::string& words) {
      const auto whole = [](const std::string& graph) {
        return graph.starts_with("<ir")
                   ? graph
                   : modelText(graph.starts_with("g ") ? graph : "g (float[2, 4] x) => (float[] y) " + graph);
      };
      QTest::newRow(name) << whole(before) << whole(after) << words;
    };
    const std::string respelled = "no difference in structure or weights; 1 node is only written differently";
    row("removed", "{ a = Relu(x)  b = Identity(a)  y = Sin(b) }", "{ p = Relu(x)  y = Sin(p) }",
        "1 × Identity removed");
    row("added", "{ a = Relu(x)  y = Sin(a) }", "{ p = Relu(x)  q = Neg(p)  y = Sin(q) }", "1 × Neg added");
    row("replaced twice", "{ a = Sigmoid(x)  b = Mul(a, x)  c = Sin(b)  d = Sigmoid(c)  y = Mul(c, d) }",
        "{ p = Mish(x)  q = Sin(p)  y = Mish(q) }", "2 × Sigmoid, Mul → Mish");
    row("an attribute", "{ y = Elu <alpha = 2.0> (x) }", "{ y = Elu(x) }", "1 × Elu: alpha 2 → 1 (default)");
    row("operands swapped", "{ a = Sin(x)  y = Sub(a, x) }", "{ a = Sin(x)  y = Sub(x, a) }",
        "1 × Sub: another A; another B");
    row("another output of one node", "{ a, b = Split <axis = 1, num_outputs = 2> (x)  y = Sin(a) }",
        "{ a, b = Split <axis = 1, num_outputs = 2> (x)  y = Sin(b) }", "1 × Sin: another input");
    row("rewired past what was removed", "{ a = Sin(x)  b = Cos(x)  c = Neg(a)  d = Exp(c)  y = Sum(a, b, d) }",
        "{ a = Sin(x)  b = Cos(x)  d = Exp(b)  y = Sum(a, b, d) }", "1 × Neg, Exp → Exp");
    row("types", "{ a = Cast <to = 10> (x)  b = Relu(a)  y = Cast <to = 1> (b) }",
        "{ a = Cast <to = 11> (x)  b = Relu(a)  y = Cast <to = 1> (b) }",
        "1 × Cast: to float16 → double; type float16 → double | 1 × Relu: type float16 → double");
    row("a shared constant counts once", "<float c = {2}> { a = Mul(x, c)  y = Add(a, c) }",
        "<float k = {3}> { a = Mul(x, k)  y = Add(a, k) }", "1 × Mul, Add: other values for B | c: 2 → 3");
    row("a weight", "<float[4, 3] w = {1,2,3,4,5,6,7,8,9,10,11,20}> { y = MatMul(x, w) }",
        "<float[4, 3] w = {1,2,3,4,5,6,7,8,9,10,12,22}> { y = MatMul(x, w) }",
        "1 × MatMul: other values for B | w: 2 of 12 values, by up to 2 (10% of the largest)");
    row("the interface", "g (float[4] x, float[3] spare) => (float[] y) { y = Relu(x) }",
        "g (float[n] x) => (float[] z) { z = Relu(x) }",
        "input x: float 4 → float n | input spare removed: float 3 | output y renamed to z");
    row("outputs exchanged", "g (float[4] x) => (float[] y, float[] z) { y = Sin(x)  z = Cos(x) }",
        "g (float[4] x) => (float[] z, float[] y) { y = Sin(x)  z = Cos(x) }",
        "output y: position 0 → 1 | output z: position 1 → 0");
    row("a default written out", "{ y = Elu <alpha = 1.0> (x) }", "{ y = Elu(x) }", respelled);
    row("commuted", "{ a = Sin(x)  y = Add(a, x) }", "{ a = Sin(x)  y = Add(x, a) }", respelled);
    row("a constant stored otherwise", "<float c = {2}> { y = Mul(x, c) }",
        "{ k = Constant <value_float = 2.0> ()  y = Mul(x, k) }", "no difference in structure or weights");
    row("an attribute that became an input",
        modelText("g (float[1, 4] x) => (float[] y) { y = Squeeze <axes = [0]> (x) }", 11),
        "g (float[1, 4] x) => (float[] y) <int64[1] a = {0}> { y = Squeeze(x, a) }", "opset ai.onnx: 11 → 18");
    row("a default that the opset changed", modelText("g (float[2, 3, 4] x) => (float[] y) { y = Softmax(x) }", 11),
        "g (float[2, 3, 4] x) => (float[] y) { y = Softmax(x) }",
        "opset ai.onnx: 11 → 18 | 1 × Softmax: axis 1 → -1 (default)");
    const auto branches = [](const std::string& first, const std::string& second) {
      return fmt::format(
          "g (float[4] x, bool c) => (float[] y) {{ y = If(c) <then_branch = t () => (float[] p) {{ p = {}(x) }}, "
          "else_branch = e () => (float[] q) {{ q = {}(x) }}> }}",
          first, second);
    };
    row("in a body", branches("Sin", "Cos"), branches("Sin", "Exp"), "1 × Cos → Exp");
    const auto calling = [](const std::string& name, const std::string& op) {
      return fmt::format(
          R"({{ y = local.{0}(x) }} <domain: "local", opset_import: ["" : 18]> {0} (v) => (r) {{ r = {1}(v) }})", name,
          op);
    };
    row("a function renamed", calling("f", "Sin"), calling("h", "Sin"), "no difference in structure or weights");
    row("in a function", calling("f", "Sin"), calling("f", "Cos"), "1 × Sin → Cos");
    row("an unused constant", "<float c = {2}> { y = Sin(x) }", "{ y = Sin(x) }", "1 unused constant removed");
  }

  void tellsEachKindOfChange() {
    QFETCH(std::string, before);
    QFETCH(std::string, after);
    QFETCH(std::string, words);
    QCOMPARE(wordsOf(diffModels(parseModel(before), parseModel(after))), words);
  }

  void namesAndOrderMeanNothingInExports_data() { addModels(); }
  void namesAndOrderMeanNothingInExports() {
    QFETCH(std::string, path);
    const Model original = loadModelOrSample(path);
    Random random(1);
    const ModelDiff same = diffModels(original, scrambled(loadModelOrSample(path), random));
    QVERIFY2(same.isEmpty(), wordsOf(same).c_str());

    for (int round = 0; round < 3; ++round) {
      Model copy = loadModelOrSample(path);
      const std::string attribute = alterAnAttribute(copy, random);
      alterAWeight(copy, random);
      const ModelDiff diff = diffModels(original, scrambled(std::move(copy), random));
      const std::string words = wordsOf(diff);
      QVERIFY2(diff.removed + diff.added == 0 && diff.changed == (attribute.empty() ? 0U : 1U), words.c_str());
      QVERIFY2(diff.weights.size() == 1 && diff.weights[0].distance->differing == 1, words.c_str());
      VERIFY_HAS(words, attribute);
    }
  }

  /// The history knows which nodes were never touched. The diff has to find nearly all of them with no name to go by.
  void findsWhatARewriteLeftAloneInExports_data() { addModels(); }
  void findsWhatARewriteLeftAloneInExports() {
    QFETCH(std::string, path);
    Workspace workspace(loadModelOrSample(path));
    workspace.applyRules(builtIn({"default"}));
    const TemporaryFolder folder;
    saveModel(workspace.model(), folder.path() / "m.onnx");
    Random random(2);
    const ModelDiff blind = diffModels(loadModelOrSample(path), scrambled(loadModel(folder.path() / "m.onnx"), random));
    Excursion excursion(workspace);
    const ModelDiff told =
        diffModels([&](DiffSide side) -> const Model& { return excursion.at(side == DiffSide::Before ? 0 : 1); });
    const std::string words = blind.summary() + ", and with ids: " + told.summary();
    QVERIFY2(blind.nodesBefore - blind.removed == blind.nodesAfter - blind.added, words.c_str());
    // Without ids, a node that was rebuilt may pass for a new one.
    const size_t rebuilt = told.changed - std::min(told.changed, blind.changed);
    QVERIFY2(blind.added <= told.added + rebuilt + 1 + told.nodesAfter / 50, words.c_str());
    QVERIFY2(blind.changed <= told.changed + 1 + told.nodesAfter / 20, words.c_str());
  }

  /// Graphs of few operators and no weights are full of twins, which only their surroundings tell apart.
  void twinsArePairedConsistently() {
    for (int seed = 0; seed < 200; ++seed) {
      Random random(seed);
      std::string body;
      std::vector<std::string> values{"x"};
      const int64_t copies = random.between(1, 3);
      for (int i = 0; i < 12; ++i) {
        const std::string op = pick<std::string>({"Relu", "Add", "Sub"}, random);
        const std::string a = pick(values, random);
        const std::string b = op == "Relu" ? "" : ", " + pick(values, random);
        values.push_back(fmt::format("v{}_#", i));
        body += fmt::format("{} = {}({}{})\n", values.back(), op, a, b);
      }
      QString all;
      std::vector<std::string> ends;
      for (int copy = 0; copy < copies; ++copy) {
        all += QString::fromStdString(body).replace('#', QString::number(copy));
        ends.push_back(fmt::format("v11_{}", copy));
      }
      const std::string graph =
          fmt::format("g (float[4] x) => (float[] y) {{ {} y = Sum({}) }}", all.toStdString(), join(ends));
      const ModelDiff diff = diffModels(modelOf(graph), scrambled(modelOf(graph), random));
      QVERIFY2(diff.isEmpty(), (graph + wordsOf(diff)).c_str());
    }
  }

  void equalChangesOfExportsAreGrouped() {
    const Path path = exportOf("mobilenet", "ppocr_v4_det");
    Workspace workspace(loadModel(path));
    workspace.convertOpset(14);
    workspace.applyRules(builtIn({"default"}));
    const ModelDiff diff = diffModels(loadModel(path), workspace.model());
    VERIFY_HAS(groupsOf(diff), fmt::format("{} × Add, Clip, Mul, Div → HardSwish", usesRealModels() ? 24 : 6));
    const auto isConv = [&](const auto& pair) { return workspace.model()[pair.second].op.is("Conv"); };
    QCOMPARE(std::ranges::count_if(diff.pairs, isConv), usesRealModels() ? 62 : 12);
  }
};

GRAFT_TEST(DiffTest);

}  // namespace
}  // namespace graft::test

#include "diff_test.moc"
