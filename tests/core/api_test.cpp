// The installed header, through the shared library.
#include <graft/graft.h>

#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

api::Model sample() { return api::Model(sourceFile("resources/samples/tour.onnxtxt")); }

class ApiTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void sitesAreThoseOfTheCommandLine() {
    api::Model model = sample();
    model.convertOpset(14);
    const api::Findings found = model.match(api::Rules({"hardswish"})).at(0);
    QCOMPARE(found.matches.at(0).nodes,
             (std::vector<std::string>{"first_sum", "first_gate", "first_product", "first"}));
    QCOMPARE(found.matches[0].bindings.at("x"), "stem_shifted");
    const api::Difference& difference = found.nearMisses.at(1).differences.at(1);
    QCOMPARE(difference.kind + " " + difference.expected + " " + difference.found, "constant 6 5");
    QCOMPARE(api::Rules::search("Clip(...)").names(), std::vector<std::string>{"query"});
  }

  void stepsAreUndoneAndRedone() {
    api::Model model = sample();
    const size_t before = model.nodeCount();
    QVERIFY(!model.undo());
    model.convertOpset(14);
    QCOMPARE(model.apply(api::Rules({"hardswish"})).rewrites, (std::map<std::string, size_t>{{"hardswish", 1}}));
    QCOMPARE(model.verify({.dims = {{"batch", 3}}, .eachRewrite = true}).result, api::Verdict::Result::Same);
    QVERIFY(model.undo());
    QCOMPARE(model.nodeCount(), before);
    QVERIFY(model.redo() && !model.redo());
    QCOMPARE(model.nodeCount(), before - 3);
  }

  void editsAreSteps() {
    api::Model model = sample();
    const size_t before = model.nodeCount();
    model.fixSize("batch", 2);
    model.cut({}, {"first"});
    model.rename("first", "out");
    QVERIFY(model.nodeCount() < before);
    QCOMPARE(model.verify().result, api::Verdict::Result::Same);
    QVERIFY_THROWS_EXCEPTION(api::Error, model.expose("missing"));
    QVERIFY(model.undo() && model.undo());
    QCOMPARE(model.nodeCount(), before);
  }

  void aWrongRuleIsBlamed() {
    api::Model model = sample();
    model.apply(api::Rules::fromText("rule wrong {\r\n match { y = Clip(x, 0, 5) }\r\n rewrite { y = Neg(x) }\r\n}"));
    const api::Verdict verdict = model.verify();
    QCOMPARE(verdict.result, api::Verdict::Result::Different);
    QCOMPARE(verdict.rule + " " + verdict.node, "wrong second_gate");
  }

  void badInputThrowsThePublicError() {
    QVERIFY_THROWS_EXCEPTION(api::Error, api::Model("missing.onnx"));
    QVERIFY_THROWS_EXCEPTION(api::Error, api::Rules({"missing"}));
    QVERIFY_THROWS_EXCEPTION(api::Error, api::Rules::fromText("rule {"));
    QVERIFY_THROWS_EXCEPTION(api::Error, sample().convertOpset(99));
    QVERIFY_THROWS_EXCEPTION(api::Error, sample().verify({.shapes = {{"missing", {1}}}}));
    QVERIFY_THROWS_EXCEPTION(api::Error, sample().save("model.txt"));
  }
};

GRAFT_TEST(ApiTest);

}  // namespace
}  // namespace graft::test

#include "api_test.moc"
