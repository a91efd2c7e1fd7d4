#include "core/sites/forecast.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/project/project.h"
#include "core/rewrite/driver.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// x * clip(x + 3, 0, 6) / 6, with `six` made by these nodes and the Clip reading `summed`.
std::string swish(const std::string& nodes) {
  return "g (float[4] x) => (float[] y) <float k0 = {0}, float k3 = {3}, float k6 = {6}, int32 whole = {6}> {"
         " a = Add(x, k3) " +
         nodes + " c = Clip(summed, k0, k6)  m = Mul(x, c)  y = Div(m, six) }";
}
constexpr const char* twoObstacles = "summed = Identity(a)  six = Cast <to = 1> (whole)";

class ForecastTest : public QObject {
  Q_OBJECT
  Library library_;

  Rules rulesOf(const std::vector<std::string>& names) { return library_.choose({names}); }
  Outlook outlook(Model& model, const std::vector<std::string>& names) {
    return outlookOf(model, rulesOf(names), library_);
  }
  Outlook outlookOfText(Model& model, const std::string& text) {
    return outlookOf(model, library_.addText(fmt::format("{}.graft", ++texts_), text), library_);
  }
  static const Findings& of(const Outlook& outlook, const std::string& rule) {
    return *std::ranges::find(outlook.findings, rule, [](const Findings& found) { return found.rule->name; });
  }
  static std::string stayingOf(const Forecast& forecast) {
    std::vector<std::string> lines;
    for (const FindingsPtr& left : forecast.staying) {
      for (const LiveCause& cause : left->causes)
        lines.push_back(fmt::format("{} × {}: {}", cause.sites.size(), left->rule->name, cause.text));
    }
    return join(lines, "\n");
  }
  static std::string adviceOf(const Findings& findings) { return join(mapped(findings.advice, &Advice::text)); }
  int texts_ = 0;

 private Q_SLOTS:
  void aRuleOfTheUsersThatNeverAppliesStaysOpen() {
    Model model = modelOf(swish("summed = Identity(a)  six = Identity(k6)"));
    Rules rules = library_.addText("slip.graft",
                                   "rule mine {\n match { y = Div(Mul(x, Clip(Identity(Add(x, 4)), 0, 6)), _) }\n "
                                   "rewrite { y = HardSwish(x) }\n}\n");
    append(rules, rulesOf({"default"}));
    const Outlook found = outlookOf(model, rules, library_);
    QCOMPARE(found.forecast.nodesAfter, 1U);
    QCOMPARE(of(found, "mine").openCount(), 1U);
  }

  void itIsWhatApplyAllDoesToExports() {
    for (const Path& path : exports()) {
      for (const char* set : {"default", "ort"}) {
        Workspace workspace(loadModel(path));
        const std::string bytes = bytesOf(workspace.model());
        const Forecast forecast = outlook(workspace.borrowModel(), {set}).forecast;
        QVERIFY(bytesOf(workspace.model()) == bytes);
        for (const FindingsPtr& left : forecast.staying) {
          for (const Site& site : left->nearMisses) {
            std::vector<NodeId> nodes = site.nodes;
            append(nodes, mapped(site.differences, &Difference::node));
            QVERIFY(std::ranges::all_of(nodes, [&](NodeId id) {
              return id.index < workspace.model().nodeCapacity() && workspace.model()[id].alive;
            }));
          }
        }
        workspace.applyRules(rulesOf({set}));
        QCOMPARE(forecast.nodesAfter, workspace.model().nodeCount());
        QVERIFY2(forecast.applied == workspace.applied(), path.c_str());
      }
    }
  }

  void aCopyIsRewrittenOnItsOwn() {
    const Model model = loadModel(exportNamed("branches"));
    const std::string bytes = bytesOf(model);
    Model copy = model.copy();
    QVERIFY(bytesOf(copy) == bytes);
    QVERIFY(!applyRules(copy, rulesOf({"default"})).edits.empty());
    Model again = loadModel(exportNamed("branches"));
    applyRules(again, rulesOf({"default"}));
    QVERIFY(bytesOf(copy) == bytesOf(again) && bytesOf(model) == bytes);
  }

  void transformerExportsHaveFewOpenNearMisses() {
    for (const Path& path : exportsOf({"bert", "gpt", "llama", "llama_fp16"},
                                      {"bert_opset14", "gpt2_opset14", "llama_gqa_kv_torchscript", "vit_dynamo"})) {
      Model model = loadModel(path);
      for (const Findings& found : outlook(model, {"ort"}).findings)
        QVERIFY2(found.openCount() == 0, (path.string() + " " + found.rule->name).c_str());
    }
  }

  void aNearMissThatItsRuleTakesLaterIsSettled() {
    Model model = loadModelOrSample({});
    const Outlook found = outlook(model, {"default"});
    QCOMPARE(join(mapped(of(found, "conv_shift").nearMisses, &Site::settledBy)), ", conv_shift");
    QCOMPARE(adviceOf(of(found, "conv_shift")),
             "1 more site matches after marking Conv `shared`, 1 more site matches after `conv_scale`");
    // It becomes a HardSigmoid and a Mul, which the opset still keeps apart.
    QCOMPARE(of(found, "hardswish").openCount(), 2U);
    VERIFY_HAS(stayingOf(found.forecast), "1 × hardsigmoid_times_x: HardSwish needs opset 14; the model has 13");
    QCOMPARE(found.forecast.stayingCount(), 4U);
    VERIFY_HAS(stayingOf(found.forecast), "1 × shift_conv: the Conv pads its input");
  }

  void aNearMissThatAnotherRuleTakesGivesNoAdvice() {
    const std::string graph =
        "g (float[4] x) => (float[] y) <float r = {1.4142135}, float one = {1}, float half = {0.5}> {"
        " d = Div(x, r)  e = Erf(d)  s = Add(e, one)  m = Mul(x, s)  y = Mul(m, half) }";
    Model model = modelOf(graph, 17);
    const Outlook alone = outlook(model, {"gelu"});
    QCOMPARE(adviceOf(alone.findings[0]), "1 more site matches after converting to opset 20");
    QCOMPARE(alone.forecast.headline() + "; " + alone.forecast.remainder(),
             "Apply all has nothing to rewrite; 1 site stays unfused");
    const Outlook both = outlook(model, {"gelu", "ort_gelu"});
    QCOMPARE(both.findings[0].causes.at(0).settledBy, "ort_gelu");
    QCOMPARE(adviceOf(both.findings[0]) + stayingOf(both.forecast), "");
    QCOMPARE(both.forecast.headline(), "Apply all: 5 → 1 node");
  }

  void aFaultThatOutlastsTheRewritesStaysOpen() {
    Model model =
        modelOf("g (float[4] x) => (float[] y) { a = Sin(x)  b = Cos(a)  t = Tanh(b)  c = Abs(t)  y = Neg(c) }");
    const Outlook found = outlookOfText(model,
                                        "rule all {\n match { y = Neg(Abs(Cos(Sin(x)))) }\n rewrite { y = Exp(x) }\n}\n"
                                        "quiet rule front {\n match { y = Cos(Sin(x)) }\n rewrite { y = Erf(x) }\n}\n"
                                        "quiet rule back {\n match { y = Neg(Abs(x)) }\n rewrite { y = Relu(x) }\n}\n");
    QCOMPARE(found.findings[0].openCount(), 1U);
    QCOMPARE(stayingOf(found.forecast), "1 × all: a Tanh is in the way");
  }

  void aNearMissThatOnlyAppearsLaterIsShownAtItsOrigin() {
    Model model = modelOf("g (float[4] x) => (float[] y) { a = Sin(x)  b = Cos(a)  y = Neg(b) }");
    const Outlook found =
        outlookOfText(model,
                      "rule first {\n match { y = Cos(Sin(x)) }\n rewrite { y = Erf(x) }\n}\n"
                      "rule second {\n match { y = Neg(Erf(x)) }\n require rank(x) == 2\n rewrite { y = Exp(x) }\n}\n");
    QCOMPARE(stayingOf(found.forecast), "1 × second: `rank(x)` is 1; the rule needs 2");
    const Site& site = found.forecast.staying[0]->nearMisses.front();
    QVERIFY(site.isForecast);
    QCOMPARE(site.nodes, model.nodes());
  }

  void adviceCountsOnlyOneOfTwoRivals() {
    Model model = modelOf("g (float[4] x) => (float[] y) { a = Sin(x)  y = Cos(a) }", 13);
    const std::string body = " {\n match { y = Cos(Sin(x)) }\n rewrite { y = HardSwish(x) }\n}\n";
    const Outlook found = outlookOfText(model, "rule first" + body + "rule second" + body);
    QCOMPARE(adviceOf(found.findings[0]), "1 more site matches after converting to opset 14");
    QCOMPARE(adviceOf(found.findings[1]), "");
  }

  void remediesMayBeASetOrSeveralSteps() {
    const auto advice = [&](const std::string& nodes, int opset) {
      Model model = modelOf(swish(nodes), opset);
      return adviceOf(outlook(model, {"hardswish"}).findings[0]);
    };
    QCOMPARE(advice(twoObstacles, 18), "1 more site matches after `cleanup`");
    QCOMPARE(advice(twoObstacles, 13), "1 more site matches after `cleanup`, then converting to opset 14");
    // Folding gives 3, not 6.
    QCOMPARE(advice("summed = Identity(a)  six = Abs(k3)", 18), "");

    Model model = modelOf("g (float[4] x) => (float[] y, float[] a) { a = Sin(x)  y = Cos(a) }", 13);
    QCOMPARE(adviceOf(RuleText::probe("match { y = Cos(Sin(x)) }\n rewrite { y = HardSwish(x) }").findIn(model)),
             "1 more site matches after marking Sin `shared`, then converting to opset 14");
  }

  void whyNotHereSaysWhatWillHappenInExports() {
    Project project(exportOf("llama", "llama_gqa_kv_torchscript"));
    const auto library = std::make_shared<Library>();
    project.setRules({library, library->choose({{"ort"}})});
    const Prospects prospects = project.lookAhead(project.model().everWith(Op("Neg")).at(0));
    QCOMPARE(prospects.takenBy.at(0), "ort_rotary");
    const Closest& first = prospects.attempts.at(0);
    QCOMPARE(first.rule->name, "ort_rotary");
    QVERIFY(first.site.differences.empty() || promiseOf(*first.rule, first.site).starts_with("matches after `"));
    QVERIFY(project.history().steps().empty());
  }

  void sitesThatAreNoBusinessOfARuleAreNoNearMisses_data() {
    QTest::addColumn<std::string>("rule");
    QTest::addColumn<std::string>("graph");
    const auto row = [](const char* rule, const std::string& inputs, const std::string& body) {
      QTest::newRow(rule) << std::string(rule) << "g (" + inputs + ") => (float[] y) " + body;
    };
    const std::string image = "float[1, 2, 4, 4] x";
    const std::string conv = "<float[2, 2, 1, 1] w = {1, 2, 3, 4}>";
    row("matmul_add", "float[2, 3, 4] x, float[4, 4] w, float[4] b", "{ p = MatMul(x, w)  y = Add(p, b) }");
    row("pad_max_pool", image, "{ r = Relu(x)  y = MaxPool <kernel_shape = [2, 2]> (r) }");
    row("ort_attention", "float[1, 3, 2] x",
        "<float[2, 2] w = {1, 2, 3, 4}, float[2] b = {1, 2}> { p = MatMul(x, w)  a = Add(p, b)  r = Relu(a)  y = "
        "MatMul(r, w) }");
    row("hardsigmoid_times_x", image,
        "{ p = GlobalAveragePool(x)  h = HardSigmoid <alpha = 0.16666667> (p)  y = Mul(x, h) }");
    row("scale_conv", image, conv + "{ p = GlobalAveragePool(x)  h = Sigmoid(p)  m = Mul(x, h)  y = Conv(m, w) }");
    row("transpose_transpose", "float[2, 6] x",
        "<int64[2] s = {3, 4}> { t = Transpose <perm = [1, 0]> (x)  r = Reshape(t, s)  y = Transpose <perm = [1, 0]> "
        "(r) }");
    row("rms_norm", "float[2, 4] x, float[4] s",
        "<float two = {2}, float e = {0.001}> { m = ReduceMean <axes = [-1]> (x)  c = Sub(x, m)  p = Pow(c, two)"
        " v = ReduceMean <axes = [-1]> (p)  a = Add(v, e)  r = Sqrt(a)  n = Div(c, r)  y = Mul(n, s) }");
  }
  void sitesThatAreNoBusinessOfARuleAreNoNearMisses() {
    QFETCH(const std::string, rule);
    QFETCH(const std::string, graph);
    Model model = modelOf(graph, 14);
    const Findings found = findSites(model, rulesOf({rule, "layer_norm"}), {})[0];
    QCOMPARE(join(mapped(found.causes, &Cause::text)), "");
  }

  void aConditionFailsInOneSentence() {
    Model model = modelOf("g (float[2, 3] x) => (float[] y) { a = Neg(x)  y = Relu(a) }");
    const auto wordsFor = [&](const std::string& condition) {
      const Difference difference = RuleText::probe("match { y = Relu(Neg(x)) }\n require " + condition)
                                        .findIn(model)
                                        .nearMisses.at(0)
                                        .differences.at(0);
      return difference.message + " |" +
             join(mapped(difference.parts,
                         [](const ConditionPart& part) { return " " + part.text + ": " + part.value; }),
                  ";");
    };
    QCOMPARE(wordsFor("rank(x) == 2 and dim(x, 0) > 4"), "`dim(x, 0)` is 2; the rule needs more than 4 | dim(x, 0): 2");
    QCOMPARE(wordsFor("dim(x, 0) == dim(y, 1)"),
             "`dim(x, 0)` is 2; the rule needs `dim(y, 1)`, which is 3 | dim(x, 0): 2; dim(y, 1): 3");
    QCOMPARE(wordsFor("dtype(x) in [int32, int64] else \"it takes integers\""), "it takes integers | dtype(x): float");
    QCOMPARE(wordsFor("proven(dim(x, 0) == 1) or proven(dim(y, 1) == 1) or rank(x) == 1"),
             "the condition on `x` and `y` is false | dim(x, 0): 2; dim(y, 1): 3; rank(x): 2");
  }

  void equalSentencesAreToldApart() {
    Model model = modelOf(
        "g (float[4] x) => (float[] y) { a = Sin(x)  p = Tanh(a)  b = Cos(p)  q = Tanh(b)  c = Abs(q)  y = Neg(c) }");
    const Findings found = RuleText::probe("match { y = Neg(Abs(Cos(Sin(x)))) }").findIn(model);
    QCOMPARE(join(mapped(found.nearMisses.at(0).differences, &Difference::message)),
             "a Tanh is in the way (at q), a Tanh is in the way (at p)");
    QCOMPARE(found.causes.at(0).text, "a Tanh is in the way (twice)");
  }

  void weightsThatAreInputsAreSaidOnce() {
    Model model = modelOf(
        "g (float[1, 2, 4, 4] x, float[2, 2, 1, 1] w) => (float[] y)"
        " <float[2, 2, 1, 1] w = {1, 2, 3, 4}, float s = {2}> { c = Conv(x, w)  y = Mul(c, s) }");
    const Outlook found = outlook(model, {"default"});
    VERIFY_HAS(found.forecast.notice(), "1 weight is also a graph input");
    QCOMPARE(of(found, "conv_scale").openCount(), 1U);
    QCOMPARE(stayingOf(found.forecast), "");
    Model option = modelOf("g (float[4] x, float limit) => (float[] y) <float limit = {2}> { y = Min(x, limit) }");
    QCOMPARE(outlook(option, {"default"}).forecast.notice(), "");
  }

  void rulesThatNeverSettleStillHaveTheirSites() {
    Model model = modelOf("g (float[4] x) => (float[] y) { y = Neg(x) }");
    const Outlook found = outlookOfText(model, "rule grow {\n match { y = Neg(x) }\n rewrite { y = Neg(Abs(x)) }\n}\n");
    VERIFY_HAS(found.forecast.headline(), "Apply all has no forecast: the rules never settle");
    QCOMPARE(found.findings[0].matches.size(), 1U);
  }

  void itCanBeStopped() {
    Model model = loadModelOrSample({});
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, outlookOf(model, rulesOf({"default"}), library_, stop.get_token()));
  }
};

GRAFT_TEST(ForecastTest);

}  // namespace
}  // namespace graft::test

#include "forecast_test.moc"
