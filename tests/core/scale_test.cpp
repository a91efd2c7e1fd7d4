// What the engine does differently for graphs that are very long or very wide.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_model.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// From `v{first}` to `v{last}`, with values that neither die out nor blow up.
std::string chainOf(size_t first, size_t last) {
  std::string nodes;
  for (size_t i = first; i < last; ++i)
    nodes += fmt::format("v{} = {}(v{}, k)\n", i + 1, i % 2 == 0 ? "Add" : "Sub", i);
  return nodes;
}

class ScaleTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void piecesGiveWhatTheWholeModelGives() {
    // A sequence is live where a cut would fall, a body reads from far back, and outputs are of every kind.
    const Model model = modelOf(
        "g (float[4] v0, bool flag, float[4] gain) => (float[] y, float[] v7, float[] v0, float[] k, seq(float[]) last)"
        " <float k = {0.25}, float[4] gain = {1, 2, 3, 4}> {\n" +
        chainOf(0, 450) + "list = SequenceConstruct(v3, v450)\n" + chainOf(450, 700) +
        "joined = ConcatFromSequence<axis = 0>(list)  top = ReduceMax(joined)\n" + chainOf(700, 1800) +
        "z = If(flag) <then_branch = t () => (float[4] a) { a = Mul(v9, gain) },"
        " else_branch = e () => (float[4] b) { b = Neg(v1001) }>\n"
        "y = Sum(v1800, z, top)  last = SequenceConstruct(y, v5) }");
    LocalRuntime runtime;
    const std::vector<NamedTensors> feeds = modelFeeds(model, {}, 0);
    const std::vector<RunResult> whole = runtime.run({bytesOf(model)}, feeds, {});
    const std::vector<RunResult> pieces = runInPieces(model, {}, feeds, {runtime});
    for (size_t i = 0; i < feeds.size(); ++i) {
      QCOMPARE(whole[i].error + pieces[i].error, "");
      QCOMPARE(whole[i].outputs.size(), 6U);
      QCOMPARE(pieces[i].outputs.size(), 6U);
      for (const auto& [name, tensor] : whole[i].outputs) {
        const NamedTensor* found = findNamed(pieces[i].outputs, name);
        QVERIFY2(found && found->tensor->sameAs(*tensor), name.c_str());
      }
    }
  }

  void aHugeModelIsCheckedInPiecesAndItsGuiltyRewriteFound() {
    constexpr size_t depth = largestModelRun + 100;
    Workspace workspace(modelOf(
        fmt::format("g (float[8] x) => (float[] y) <float k = {{0.25}}> {{ a = Neg(x)  v0 = Neg(a)\n{}y = Sin(v{}) }}",
                    chainOf(0, depth), depth)));
    workspace.applyRules(builtIn({"noop_twice"}));
    const Verification fine = verified(workspace, false);
    QCOMPARE(fine.result, Verification::Result::Same);
    QCOMPARE(fine.method, "pieces");
    VERIFY_HAS(fine.summary(), "in pieces");

    const RuleText wrong = RuleText::probe("match { y = Sin(x) }\nrewrite { y = Cos(x) }");
    workspace.applyRules(wrong.rules());
    const Verification broken = verified(workspace, false);
    QCOMPARE(broken.result, Verification::Result::Different);
    QCOMPARE(broken.rule + " " + broken.node, "probe y");
  }

  void aHugeModelThatCannotRunHasItsKindsOfRewritesChecked() {
    Workspace workspace(
        modelOf(fmt::format("g (float[8] x) => (float[] y) <float k = {{0.25}}, int64[1] past = {{9}}> {{ "
                            "a = Neg(x)  b = Neg(a)  v0 = Gather(b, past)\n{}y = Sin(v{}) }}",
                            chainOf(0, largestModelRun), largestModelRun)));
    workspace.applyRules(builtIn({"noop_twice"}));
    const Verification verdict = verified(workspace, false);
    QCOMPARE(verdict.method, "rewrite_kinds");
    QCOMPARE(verdict.rewritesSame, 1U);
  }

  void aPairIsFoundAmongThousandsOfLikeInputs() {
    std::string nodes;
    std::vector<std::string> inputs;
    for (int i = 0; i < 4000; ++i) {
      inputs.push_back(fmt::format("u{}", i));
      nodes += fmt::format("u{} = Neg({})\n", i, i == 3500 || i == 3501 ? "z" : i % 2 == 0 ? "x" : "w");
    }
    Model model = modelOf("g (float[1] x, float[1] w, float[1] z) => (float[] y) {" + nodes + "y = Concat<axis = 0>(" +
                          join(inputs) + ") }");
    const RuleText text("quiet rule pair { match { y = Concat(*before, Neg(a), Neg(a), *after, axis = 0) } }");
    const Findings found = text.findIn(model);
    QVERIFY(!found.gaveUp);
    QCOMPARE(found.matches.size(), 1U);
    QCOMPARE(findNamed(found.matches[0].bindings, "before")->names->size(), 3500U);
    QCOMPARE(findNamed(found.matches[0].bindings, "after")->names->front(), "u3502");
  }

  void aSearchThatExplodesStopsAndSaysSo() {
    // Each of the users would be paired with each other one.
    std::string nodes;
    for (int i = 0; i < 6000; ++i) nodes += fmt::format("u{} = Relu(x)\n", i);
    Model model = modelOf("g (float[1] x) => (float[] u0) {" + nodes + "}");
    const RuleText text("quiet rule pairs {\nmatch {\na = Relu(x)\nb = Relu(x: float[2])\n}\nrewrite { a = x }\n}");
    QVERIFY(text.findIn(model).gaveUp);
    const Rewrites rewrites = applyRules(model, text.rules());
    QCOMPARE(rewrites.warnings.size(), 1U);
    VERIFY_HAS(rewrites.warnings[0], "stopped at its limit");
  }

  void theFirstRewritesAreThoseOfAWholeRun() {
    const std::string graph =
        "g (float[4] x) => (float[] y) { a = Identity(x)  b = Relu(a)  c = Relu(b)  d = Neg(c)  e = Neg(d)  y = Sin(e) "
        "}";
    Model whole = modelOf(graph);
    const std::vector<std::string> all = mapped(applyRules(whole, builtIn({"default"})).edits, &Edit::rule);
    QCOMPARE(all.size(), 3U);
    for (size_t count = 0; count <= all.size(); ++count) {
      Model model = modelOf(graph);
      QCOMPARE(join(mapped(applyRules(model, builtIn({"default"}), {}, count).edits, &Edit::rule)),
               join(std::vector(all.begin(), all.begin() + static_cast<ptrdiff_t>(count))));
    }
  }

  void aRemedyReadsWeightsOnlyIfTheRuleDoes() {
    const TemporaryFolder folder;
    const Path path = folder.path() / "m.onnx";
    saveModel(modelOf(fmt::format("g (float[2, 160] x) => (float[2, 160] y) <float[160, 160] w = {{{}}}> "
                                  "{{ t = Transpose(w)  p = MatMul(x, t)  y = Relu(p) }}",
                                  join(std::vector<std::string>(25600, "0.5")))),
              path);
    Model model = loadModel(path);
    const std::string pattern = "match { y = Relu(MatMul(x, w: const)) }\n";
    const auto adviceOf = [&](const std::string& body) {
      return join(mapped(RuleText::probe(body).findIn(model).advice, &Advice::text));
    };
    QCOMPARE(adviceOf(pattern + "require uniform(w) == 0.5"), "1 more site matches after `fold_constants`");
    QCOMPARE(adviceOf(pattern + "require uniform(w) == 0"), "");
    // From now on, reading a weight throws.
    std::filesystem::resize_file(path, 1);
    QCOMPARE(adviceOf(pattern + "require rank(w) == 2"), "1 more site matches after `fold_constants`");
  }

  void theSizeOfTheWeightsFollowsEdits() {
    Model model = modelOf(
        "g (float[4] x) => (float[] y) <float[4] a = {1, 2, 3, 4}> {"
        " b = Constant<value = float[4] {5, 6, 7, 8}>()  c = Add(a, b)  y = Mul(x, c) }");
    QCOMPARE(model.weightBytes(), 32U);
    std::vector<Edit> edits = applyRules(model, builtIn({"fold_constants"})).edits;
    QCOMPARE(model.weightBytes(), 16U);
    undoAll(model, edits);
    QCOMPARE(model.weightBytes(), 32U);
  }
};

GRAFT_TEST(ScaleTest);

}  // namespace
}  // namespace graft::test

#include "scale_test.moc"
