// The user's own operators in the window.
#include "core/worker/operator_libraries.h"
#include "tests/ui/author.h"

namespace graft::test {
namespace {

class OperatorsWindowTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path model() const { return folder_.path() / "m.onnxtxt"; }

  static std::string verdictOf(Author& user) {
    return ui::briefOf(*user.window.document().status().verification()).toStdString();
  }

 private Q_SLOTS:
  void initTestCase() {
    writeFile(model(), modelText("g (float[n, 8] x) => (float[n, 8] y) { s = Sigmoid(x)  m = Mul(x, s)  y = Neg(m) }"));
  }
  void cleanup() { useOperatorLibraries({}); }

  void aSelectionBecomesAnOperatorAndAFunction() {
    Author user{model(), {.rules = {"none"}}};
    user.clickNode("s");
    user.clickNode("m", Qt::ControlModifier);
    user.run("Operator from selection");
    user.settle();
    VERIFY_HAS(user.edit().text(), "operator custom.SigmoidMul(x) {");
    user.run("Apply all");
    QCOMPARE(user.nodes(), 2U);
    VERIFY_HAS(verdictOf(user), "✓");
    user.run("Add my operators as functions");
    QCOMPARE(user.nodes(), 4U);
    VERIFY_HAS(verdictOf(user), "✓");
    user.window.document().undo();
    user.wait();
    QCOMPARE(user.nodes(), 2U);
  }

  void aLibraryTurnsTrustIntoACheck() {
    const Path rules = folder_.path() / "bare.graft";
    writeFile(rules,
              "rule silu { match { y = Mul(x, Sigmoid(x)) }\n rewrite { y = acme.Silu(x) }\n"
              " example (x: float[8]) { y = Mul(x, Sigmoid(x)) } }\n");
    Author user{model(), {.rules = {rules}}};
    user.run("Apply all");
    QCOMPARE(verdictOf(user), "? partly on trust");
    user.willChoose(siblingProgram("acme_operators.so"));
    user.run("Check with a library of operators");
    VERIFY_HAS(verdictOf(user), "✓");
    user.run("Check without libraries");
    QCOMPARE(verdictOf(user), "? partly on trust");
    user.open(rules);
    QTRY_VERIFY_WITH_TIMEOUT(user.notes().ends_with("3:?"), 60'000);
  }
};

GRAFT_TEST(OperatorsWindowTest);

}  // namespace
}  // namespace graft::test

#include "operators_window_test.moc"
