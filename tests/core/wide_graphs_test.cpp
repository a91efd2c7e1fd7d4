// Graphs on which a careless rule or pass takes quadratic time. The work is counted, not timed.
#include <set>

#include "core/base/algorithm.h"
#include "core/graph/read_set.h"
#include "core/match/closeness.h"
#include "core/match/difference_bound.h"
#include "core/rewrite/passes/transposed_region.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// `line` for 0, 1, ..., with `{0}` as that number and `{1}` as the next.
std::string repeated(int count, const std::string& line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(line), i, i + 1);
  return text;
}

class WideGraphsTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void listsOfIdsAreSortedWhateverTheirLengthAndSpread() {
    Random random(1);
    for (int round = 0; round < 200; ++round) {
      const int64_t largest = int64_t{1} << random.between(0, 20);
      std::vector<NodeId> ids(random.between(0, 300));
      for (NodeId& id : ids) id.index = static_cast<uint32_t>(random.between(0, largest));
      if (round % 10 == 0) ids.emplace_back();
      const std::set<NodeId> expected(ids.begin(), ids.end());
      sortUnique(ids);
      QVERIFY(std::ranges::equal(ids, expected));
    }
  }

  void manyConcatsMergeInOneRewrite() {
    const std::string chain =
        repeated(40, "a{0} = LeakyRelu <alpha = {0}.5> (x)  c{1} = Concat <axis = -1> (a{0}, c{0})\n");
    const std::string wide = repeated(40, "u{0} = Concat <axis = 1> (x, a{0})\n");
    // The last three stay: for their axis, another user, and an output.
    Workspace workspace(modelOf(fmt::format(
        R"(g (float[2, 3] x, float[1, 3] h) => (float[2, n] y, float[2, 6] z, float[2, 6] out) {{
          c0 = Exp(x) {} {} rows = Concat <axis = 0> (h, h)  twice = Concat <axis = 1> (x, c0)  z = Neg(twice)
          out = Concat <axis = 1> (c0, x)  y = Concat <axis = 1> (c40, {} rows, twice, out) }})",
        chain, wide, repeated(40, "u{0}, "))));
    workspace.applyRules(builtIn({"merge_concats", "concat_concat"}));
    QCOMPARE(workspace.applied(), (std::map<std::string, size_t>{{"merge_concats", 1}}));
    QCOMPARE(countOf(workspace.model(), "Concat"), 4U);
    QCOMPARE(verified(workspace).result, Verification::Result::Same);
    workspace.goTo(0);
    QCOMPARE(countOf(workspace.model(), "Concat"), 84U);
  }

  void aTransposeDoesNotSpreadThroughAWideConcat() {
    const Model model =
        modelOf(fmt::format("g (float[2, 2] x) => (float[] y) {{ t = Transpose(x)  r = Relu(t) {} "
                            "y = Concat <axis = 0> ({} r) }}",
                            repeated(500, "a{0} = LeakyRelu <alpha = {0}.5> (x) "), repeated(500, "a{0}, ")));
    QVERIFY(regionAfter(model, valueNamed(model, "t").producer).examined.size() < 10);
  }

  void theBoundKeepsNearRootsAndRulesOutOthers() {
    const Model model = modelOf(R"(g (float[4] x) => (float[4] y) <float three = {3}, float six = {6}> {
      a = Add(x, three)  b = Relu(a)  c = Mul(x, b)  near = Div(c, six)
      d = Sin(near)  e = Cos(d)  f = Tanh(e)  far = Div(f, six)  y = Exp(far) })");
    const Rule& rule = *builtIn({"hardswish"})[0];
    DifferenceBound bound(model, rule);
    const auto allows = [&](const char* root) {
      return bound.at(valueNamed(model, root).producer, differenceBudget(rule), false).allows;
    };
    QVERIFY(allows("near"));
    QVERIFY(!allows("far"));
    QVERIFY(!allows("y"));
  }

  void theBoundFindsAndReadsTheSameWithWhatItRemembers() {
    Random random(5);
    std::string nodes;
    for (int64_t i = 1; i <= 400; ++i) {
      // v20 becomes a hub.
      const auto earlier = [&] {
        return fmt::format("v{}",
                           i > 20 && random.uniform() < 0.12 ? 20 : random.between(std::max<int64_t>(i - 3, 0), i - 1));
      };
      constexpr std::array unary{"Tanh", "Relu", "Erf"};
      constexpr std::array binary{"Add", "Mul", "Div"};
      const std::string first = earlier();
      const std::string second = random.uniform() < 0.5 ? "k" : earlier();
      const size_t kind = random.between(0, 8);
      nodes += kind < 3 ? fmt::format("v{} = {}({})\n", i, unary[kind], first)
                        : fmt::format("v{} = {}({}, {})\n", i, binary[kind % 3], first, second);
    }
    const Model model = modelOf("g (float[4] v0) => (float[4] v400) <float k = {3}> {" + nodes + "}");
    for (const Rule* rule : builtIn({"hardswish", "gelu", "gelu_tanh", "rms_norm"})) {
      DifferenceBound bound(model, *rule);
      for (const NodeId root : model.nodes()) {
        const auto outcome = [&](bool remembers) {
          ReadSet reads;
          const auto [allows, reach] = bound.at(root, differenceBudget(*rule), remembers);
          sortUnique(reads.aboveHub);
          return std::tuple(allows, reach, reads.aboveHub);
        };
        QVERIFY2(outcome(true) == outcome(false), rule->name.c_str());
      }
    }
  }

  void theBoundCountsAShortListOfInputsOnce() {
    Model model = modelOf(R"(g (float[4] x, float[4] k) => (float[4] y) {
      c = Concat <axis = 0> (x)  r = RandomUniform <shape = [4]> ()  m = Mul(c, k)  a = Abs(m)  y = Relu(a) })");
    const RuleText text = RuleText::probe("match { y = Relu(Abs(Mul(Concat(a, Sin(b), Sin(c), axis = 0), 2))) }");
    const Findings found = text.findIn(model);
    QCOMPARE(found.nearMisses.size(), 1U);
    QCOMPARE(blameOf(found.nearMisses[0]), "arity@c not_constant@m");
    const RuleText any = RuleText::probe("match { y = _(Sin(Sin(Sin(x))), ...) }");
    QVERIFY(DifferenceBound(model, *any.rules()[0]).at(valueNamed(model, "r").producer, 1, false).allows);
  }

  void theBoundKeepsTheRootOfManyResidualBlocks() {
    const Model model = modelOf(fmt::format("g (float[4] v0) => (float[4] y) {{ {} y = Tanh(v40) }}",
                                            repeated(40, "r{0} = Relu(v{0})  v{1} = Add(v{0}, r{0})\n")));
    for (int blocks = 28; blocks <= 40; ++blocks) {
      const RuleText text = RuleText::probe(
          fmt::format("match {{ {} y = Exp(v{}) }}", repeated(blocks, "v{1} = Add(v{0}, Relu(v{0}))\n"), blocks));
      QVERIFY(DifferenceBound(model, *text.rules()[0]).at(valueNamed(model, "y").producer, 3, false).allows);
    }
  }
};

GRAFT_TEST(WideGraphsTest);

}  // namespace
}  // namespace graft::test

#include "wide_graphs_test.moc"
