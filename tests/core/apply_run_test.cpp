// Stepping through "apply all", and the pictures that go with the debugger.
#include "core/debug/apply_run.h"

#include "core/authoring/before_and_after.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/debug/pictures.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/verify/examples.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

Model tour() { return loadModel(sourceFile("resources/samples/tour.onnxtxt")); }

class ApplyRunTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void anyWayThroughEndsWhereApplyAllDoes() {
    const Rules rules = builtIn({"default"});
    Workspace atOnce(tour());
    atOnce.applyRules(rules);
    Workspace workspace(tour());
    const std::string original = bytesOf(workspace.model());
    const ApplyRun run(workspace, rules);
    QCOMPARE(run.rewrites().size(), atOnce.edits().size());
    std::vector<std::string> states;
    for (size_t position = 0; position <= run.rewrites().size(); ++position) {
      run.goTo(workspace, position);
      states.push_back(bytesOf(workspace.model()));
    }
    QVERIFY(states.front() == original && states.back() == bytesOf(atOnce.model()));
    Random random(4);
    for (int round = 0; round < 40; ++round) {
      const auto position = static_cast<size_t>(random.between(0, std::ssize(run.rewrites())));
      run.goTo(workspace, position);
      QCOMPARE(run.positionIn(workspace), position);
      QVERIFY(bytesOf(workspace.model()) == states[position] && workspace.steps().size() <= 2);
      const Site next = run.siteAt(workspace.model(), position);
      const auto rule = next.root ? std::ranges::find(rules, run.rewrites()[position].rule, &Rule::name) : rules.end();
      QVERIFY(rule == rules.end() || (*rule)->isPass || traceMatch(workspace.model(), **rule, next.root).back().holds);
    }
    run.goTo(workspace, 2);
    workspace.convertOpset(14);
    QVERIFY(!run.positionIn(workspace));
    VERIFY_HAS(errorOf([&] { run.goTo(workspace, 0); }), "has changed");
  }

  void stopsAtARuleAndAtALineOfASubPattern() {
    const Rules rules = builtIn({"default"});
    Workspace workspace(tour());
    const ApplyRun run(workspace, rules);
    LocalRuntime runtime;
    const ApplyRun::Pause atRule = run.resume(workspace, rules, {}, true, {.rules = {"hardsigmoid"}}, {runtime});
    QCOMPARE(run.rewrites().at(atRule.position).site, "third");
    QCOMPARE(run.positionIn(workspace), atRule.position);

    const Source& source = *builtIn({"hardswish"})[0]->span.source;
    const auto offset = static_cast<uint32_t>(source.text.find("pattern sixth_of"));
    const Breakpoints breakpoints{.lines = {{source.name, Span{&source, offset, offset}.line()}}};
    const ApplyRun::Pause end = run.resume(workspace, rules, atRule, true, {.onFailedCheck = true}, {runtime});
    QVERIFY(end.position == run.rewrites().size() && end.reason.empty());
    const ApplyRun::Pause atLine = run.resume(workspace, rules, end, false, breakpoints, {runtime});
    QCOMPARE(run.rewrites().at(atLine.position).site, "first");
  }

  void stopsOnceAtAFailedCheck() {
    const RuleText text("rule wrong { match { y = Relu(x) }\n rewrite { y = Abs(x) } }");
    Workspace workspace(modelOf("g (float[8] x) => (float[8] y) { y = Relu(x) }"));
    const ApplyRun run(workspace, text.rules());
    LocalRuntime runtime;
    const ApplyRun::Pause pause = run.resume(workspace, text.rules(), {}, true, {.onFailedCheck = true}, {runtime});
    QVERIFY(pause.failedCheck && operatorsOf(workspace.model()) == "Relu");
    QCOMPARE(run.resume(workspace, text.rules(), pause, true, {.onFailedCheck = true}, {runtime}).position, 1U);
  }

  void stepsThroughRulesThatNeverSettle() {
    const RuleText text(
        "rule there { match { y = Relu(x) }\n rewrite { y = Max(x, 0) } }\n"
        "rule back { match { y = Max(x, 0) }\n rewrite { y = Relu(x) } }");
    Workspace workspace(modelOf("g (float[8] x) => (float[8] y) { y = Relu(x) }"));
    const ApplyRun run(workspace, text.rules());
    VERIFY_HAS(run.warning(), "never settle");
    run.goTo(workspace, 3);
    QCOMPARE(operatorsOf(workspace.model()), "Max");
    QCOMPARE(run.rewrites()[3].rule, "back");
  }

  void aPreviewLeavesTheModelAsItWas() {
    Model model = tour();
    const std::string original = bytesOf(model);
    const RuleText text = RuleText::probe("match { y = Div(Clip(Add(x, 3), 0, 6), 6) }\nrewrite { y = Sigmoid(x) }");
    LocalRuntime runtime;
    const BeforeAndAfter sides = beforeAndAfter(model, *text.rules()[0], text.findIn(model).matches[0], {runtime});
    QVERIFY(sides.before.changed == 3 && sides.after.changed == 1 && bytesOf(model) == original);
    QCOMPARE(sides.verification.result, Verification::Result::Different);
  }

  void drawsAPattern() {
    const RuleText text =
        RuleText::probe("match { gate = Clip(Add(x, 3), 0, top: const)\n y = Div(Mul(x, gate), top) | gate }");
    const Picture picture = pictureOfPattern(*text.rules()[0]).picture;
    const auto boxText = [](const Box& box) { return box.face->title + "(" + box.face->detail + ")"; };
    const auto linkText = [](const Link& link) { return fmt::format("{}{}", link.from, link.to); };
    QCOMPARE(join(mapped(picture.boxes, boxText), " "), "x() Add(3) Clip(0, top: const) Mul() Div(top) one of()");
    QCOMPARE(join(mapped(picture.links, linkText), " "), "01 12 03 23 34 45 25");
  }

  void everyStepOfEveryRuleHasItsBox() {
    const Library library;
    for (const Rule* rule : library.builtInRules()) {
      if (rule->isPass) continue;
      const PatternPicture pattern = pictureOfPattern(*rule);
      QVERIFY(std::ranges::is_sorted(pattern.picture.links, {}, &Link::to));
      for (const Example& example : rule->examples) {
        std::optional<Model> model;
        if (errorOf([&] { model = buildExample(example, 21, true); }) != "no error") continue;
        for (const TraceStep& step : traceMatch(*model, *rule, model->nodes().back())) {
          QVERIFY2(!step.pattern || pattern.boxes.contains(step.pattern), (rule->name + ": " + step.message).c_str());
          QVERIFY(!step.built || pictureOfReplacement(*model, *step.built).boxes.size() >= step.built->size());
        }
      }
    }
  }
};

GRAFT_TEST(ApplyRunTest);

}  // namespace
}  // namespace graft::test

#include "apply_run_test.moc"
