// The stories of docs/writing-rules.md, through the real widgets. With GRAFT_PICTURES set to a folder, as by
// docs/take-pictures, they leave its screenshots there.
#include <QPainter>

#include "tests/ui/author.h"

namespace graft::test {
namespace {

constexpr auto backtrackingModel = R"(<ir_version: 8, opset_import: ["" : 18]>
g (float[2, 3] p, float[2, 3] q) => (float[2, 3] y) <float two = {2}> {
  sum = Add(p, q)
  product = Mul(q, two)
  y = Sub(sum, product)
})";

constexpr auto backtrackingRule = R"(rule cancel {
  match {
    total = Add(a, b)
    y = Sub(total, Mul(a, c: const))
  }
  require rank(c) == 0 and item(c) > 1
  rewrite { y = Add(b, Mul(a, Sub(1, c))) }
}
)";

void photograph(Author& user, const char* name) {
  const QString folder = qEnvironmentVariable("GRAFT_PICTURES");
  if (folder.isEmpty()) return;
  QTest::qWait(400);  // For the canvas to come to rest.
  user.wait();
  QPixmap picture = user.window.grab();
  if (QWidget* popup = QApplication::activePopupWidget())
    QPainter(&picture).drawPixmap(user.window.mapFromGlobal(popup->pos()), popup->grab());
  QVERIFY(picture.save(folder + "/" + name + ".png"));
}

class WalkthroughTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void aSlipInARuleFromExportsIsMendedWithOneClick() {
    Author user(exportOf("bert", "bert_opset14"), {.rules = {"none"}});

    for (const char* node : {"ReduceMean", "Sub", "Pow", "ReduceMean_1", "Add", "Sqrt", "Mul", "Add_1", "Div"})
      user.clickNode(fmt::format("/model/embeddings/LayerNorm/{}_output_0", node), Qt::ControlModifier);
    user.run("Rule from selection");
    user.settle();
    const std::string right = user.edit().text();
    QVERIFY(!user.find<QWidget>("fixBar")->isVisible());

    user.retype("Div(sub,", "Div(reduce_mean,");
    const std::string wrong = user.edit().text();
    VERIFY_HAS(wrong, "div = Div(reduce_mean, sqrt1)\n");
    QCOMPARE(user.counts("my_layer_norm"), "/5/");
    QCOMPARE(user.reads("fixBar"), "Line 11: read `sub` instead of `reduce_mean`. 5 more sites then match.\n");
    user.run("Next site");
    VERIFY_HAS(user.reads("why"), "Line 11 reads `reduce_mean`; the model reads `sub`");
    photograph(user, "rule-fix");

    user.press("Fix");
    user.settle();
    QCOMPARE(user.edit().text(), right);
    QCOMPARE(user.counts("my_layer_norm"), "5//");
    QCOMPARE(user.reads("fixBar"), "✓ Fixed: 5 more sites match now.\n");

    // One step of undo brings the slip back, and the offer. The Why panel has it too.
    QTest::keyClick(&user.edit(), Qt::Key_Z, Qt::ControlModifier);
    user.settle();
    QCOMPARE(user.edit().text(), wrong);
    VERIFY_HAS(user.reads("fixBar"), "Line 11: read `sub`");
    user.press("Fix the rule");
    user.settle();
    QCOMPARE(user.edit().text(), right);
    user.press("Undo the fix");
    user.settle();
    QCOMPARE(user.edit().text(), wrong);

    // The words follow their line.
    user.edit().goTo(wrong.find("rule my_"));
    user.type("\n");
    user.settle();
    user.run("Next site");
    VERIFY_HAS(user.reads("why"), "Line 12 reads `reduce_mean`");
    user.run("Fix this rule");
    user.settle();
    QCOMPARE(user.counts("my_layer_norm"), "5//");
  }

  void selectedNodesOfExportsBecomeAVerifiedRewrite() {
    Author user(exportOf("bert", "bert_opset14"), {.rules = {"none"}});
    const size_t nodesBefore = user.nodes();
    for (const char* node : {"ReduceMean", "Sub", "Pow", "ReduceMean_1", "Add", "Sqrt", "Mul", "Add_1", "Div"})
      user.clickNode(fmt::format("/model/embeddings/LayerNorm/{}_output_0", node), Qt::ControlModifier);
    user.run("Rule from selection");
    user.settle();
    VERIFY_HAS(user.edit().text(), "    add = Add(reduce_mean2, 1e-12)\n");
    VERIFY_HAS(user.edit().text(), "    y = Add(mul, bias: const)\n");
    QCOMPARE(user.counts("my_layer_norm"), "5//");
    QCOMPARE(user.notes(), "5:10 6:5 7:5 8:5 9:5 10:5 11:5 12:5 13:5");
    photograph(user, "rule-from-selection");

    // Half typed, the rule keeps its matches.
    user.retype("# rewrite { y = ... }", "rewrite { y = La");
    VERIFY_HAS(user.status(), "✗ Line ");
    QCOMPARE(user.counts("my_layer_norm"), "5//");
    photograph(user, "rule-half-typed");
    user.type("\n(x, weight, bias, epsilon = 1e-12) }");
    user.settle();
    VERIFY_HAS(user.edit().text(), "rewrite { y = LayerNormalization(x, weight, bias, epsilon = 1e-12) }\n}");
    QCOMPARE(user.counts("my_layer_norm"), "/5/");
    VERIFY_HAS(user.notes(), "13:5 15:0");
    VERIFY_HAS(user.label("previewVerdict"), "needs opset 17");

    user.press("Convert to opset 17");
    QCOMPARE(user.counts("my_layer_norm"), "5//");
    VERIFY_HAS(user.notes(), "13:5 15:5");
    VERIFY_HAS(user.label("previewVerdict"), "✓ Before and after agree");
    QCOMPARE(user.marked(*user.find<ui::GraphView>("before"), Tint::Bad),
             "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add");
    QCOMPARE(user.marked(*user.find<ui::GraphView>("after"), Tint::Good), "LayerNormalization");
    QCOMPARE(user.nodes(), nodesBefore);
    user.press("Next site");
    photograph(user, "rule-preview");

    user.press("Keep as example");
    user.settle();
    QTRY_VERIFY_WITH_TIMEOUT(user.notes().ends_with("17:✓"), 120'000);

    user.press("Apply at all 5");
    QCOMPARE(user.nodes(), nodesBefore - 5 * 8);
    user.press("Verify");
    QCOMPARE(user.window.document().status().verification()->result, Verification::Result::Same);
  }

  void throughABacktrackAndBack() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "sums.onnxtxt", backtrackingModel);
    writeFile(folder.path() / "cancel.graft", backtrackingRule);
    Author user(folder.path() / "sums.onnxtxt", {.rules = {(folder.path() / "cancel.graft").string()}});
    user.clickRow("rules", "cancel");
    user.press("Next site");
    user.press("Step through");

    struct Expected {
      std::string token, sentence, bindings, undone;
    };
    const std::vector<Expected> steps{
        {"y = Sub(total, Mul(a, c: const))", "Start at the Sub `y`", ""},
        {"y", "`y` is bound to `y`", "y=y"},
        {"Sub", "`Sub` matches the Sub `y`", "y=y"},
        {"total", "`total` is bound to `sum`", "total=sum y=y"},
        {"Add", "`Add` matches the Add `sum`", "total=sum y=y"},
        {"a", "Try `a` as input 1 of the Add", "total=sum y=y"},
        {"a", "`a` is bound to `p`", "total=sum y=y a=p"},
        {"b", "`b` is bound to `q`", "total=sum y=y a=p b=q"},
        {"Mul", "`Mul` matches the Mul `product`", "total=sum y=y a=p b=q"},
        {"a", "Try `a` as input 1 of the Mul", "total=sum y=y a=p b=q"},
        {"a", "✗ `a` is q at this Mul, but p elsewhere", "total=sum y=y a=p b=q"},
        {"Mul", "↩ Go back to the last choice, at `Mul`", "total=sum y=y a=p b=q"},
        {"a", "Try `a` as input 2 of the Mul", "total=sum y=y a=p b=q"},
        {"a", "✗ `a` is 2 at this Mul, but p elsewhere", "total=sum y=y a=p b=q"},
        {"Add", "↩ Go back to the last choice, at `Add`, and unbind `a` and `b`", "total=sum y=y", "a=p b=q"},
        {"a", "Try `a` as input 2 of the Add", "total=sum y=y"},
        {"a", "`a` is bound to `q`", "total=sum y=y a=q"},
        {"b", "`b` is bound to `p`", "total=sum y=y a=q b=p"},
        {"Mul", "`Mul` matches the Mul `product`", "total=sum y=y a=q b=p"},
        {"a", "Try `a` as input 1 of the Mul", "total=sum y=y a=q b=p"},
        {"a", "Mul's A is `q` again, as `a` needs", "total=sum y=y a=q b=p"},
        {"c", "`c` is bound to 2", "total=sum y=y a=q b=p c=two"},
        {"const", "Mul's B is a constant, as the rule needs", "total=sum y=y a=q b=p c=two"},
    };
    const auto check = [&](size_t index) {
      QCOMPARE(user.find<QSlider>("stepSlider")->value(), index);
      QCOMPARE(user.label("stepSentence"), steps[index].sentence);
      QCOMPARE(user.token(), steps[index].token);
      QCOMPARE(user.state("Bindings"), steps[index].bindings);
      QCOMPARE(user.state("Undone"), steps[index].undone);
    };
    for (size_t index = 0; index < steps.size(); ++index) {
      check(index);
      if (index == 14) photograph(user, "debugger-backtrack");
      user.press("Step into");
    }
    for (size_t index = steps.size(); index-- > 0;) {
      user.press("Step back");
      check(index);
    }

    // The failure is lit in the rule, in the pattern and in the model.
    user.press("Furthest failure");
    check(10);
    QCOMPARE(user.marked(*user.find<ui::GraphView>("pattern"), Tint::Bad), "a");
    QCOMPARE(user.marked(*user.find<ui::GraphView>("pattern"), Tint::Good), "Add Mul Sub");
    QCOMPARE(user.marked(user.canvas(), Tint::Bad), "Mul");
    QTest::keyClicks(user.find<QLineEdit>("watch"), "[a, b]");
    QTest::keyClick(user.find<QLineEdit>("watch"), Qt::Key_Return);
    user.wait();
    VERIFY_HAS(user.state("Watch"), "[p, q]");

    user.find<QSlider>("stepSlider")->setValue(18);
    user.press("Step over");
    QCOMPARE(user.label("stepSentence"), "The whole pattern is in place, on 3 nodes");
    VERIFY_HAS(user.state("Watch"), "[q, p]");
    user.press("Step over");
    QCOMPARE(user.state("Parts"), "rank(c) == 0 and item(c) > 1  →  true");
    user.press("Step over");
    user.press("Step into");
    user.press("Step into");
    QCOMPARE(user.state("Replacement"), "new1 = Sub(1, c) new2 = Mul(a, new1)");
    QCOMPARE(user.marked(*user.find<ui::GraphView>("pattern"), Tint::Accent), "Mul");
    photograph(user, "debugger-replacement");
    user.press("Step out");
    VERIFY_HAS(user.label("stepSentence"), "`y` becomes `new3`");
    user.press("Last step");
    VERIFY_HAS(user.label("stepSentence"), "✓ The rule matches");
  }

  void throughApplyAllToAGuiltyRewrite() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "wrong.graft",
              "rule wrong_gate {\n  match { y = Div(Clip(Add(x, 3), 0, 6), 6) }\n  rewrite { y = Sigmoid(x) }\n}\n");
    Author user({},
                {.rules = {"transpose_transpose", "conv_scale", (folder.path() / "wrong.graft").string(), "default"}});
    user.run("Step through Apply all");
    VERIFY_HAS(user.label("rewriteSentence"), "Next is rewrite 1 of");
    user.run("Stop when a check fails");
    user.press("Continue");
    VERIFY_HAS(user.label("rewriteSentence"), "a failed check");
    VERIFY_HAS(user.label("rewriteSentence"), "wrong_gate at third");
    user.press("Last step");
    photograph(user, "debugger-apply-all");
  }
};

GRAFT_TEST(WalkthroughTest);

}  // namespace
}  // namespace graft::test

#include "walkthrough_test.moc"
