// Edits by hand: what they make of a model, what they refuse, and how they are checked, kept and advised.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/edits/node_edits.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/io/npy.h"
#include "core/ops/composite.h"
#include "core/ops/problems.h"
#include "core/project/project.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

using Result = Verification::Result;

constexpr auto chain = "g (float[n, 4] x) => (float[n, 4] y) { a = Exp(x)  b = Sin(a)  c = Abs(b)  y = Neg(c) }";
constexpr auto pair =
    "g (float[n, 4] x, float[n, m] z, int64 k) => (float[n, 4] y, float[n, m] w) { a = Exp(x)  f = Cast <to = 1> (k)  "
    "y = Mul(a, f)  w = Sin(z) }";

constexpr auto custom =
    "<ir_version: 8, opset_import: [\"\" : 18, \"acme\" : 1]> g (float[n, 4] x) => (float[n, 4] y) <float[n, 4] b> { a "
    "= Exp(x)  b = acme.Foo(a)  i = Identity(b)  y = Neg(i) }";

/// From "fix n=1; freeze; to c".
EditOptions optionsOf(const std::string& line) {
  EditOptions options;
  for (const QString& item : QString::fromStdString(line).split("; ")) {
    const std::string name = item.section(' ', 0, 0).toStdString();
    options.freeze |= name == "freeze";
    for (const EditFlag& flag : editFlags) {
      if (name == flag.name) (options.*flag.texts).push_back(item.section(' ', 1).toStdString());
    }
  }
  return options;
}

/// As a saved file declares them: "x 1×4 → y 1×4".
std::string portsOf(const Model& model) {
  const auto textOf = [&](const std::vector<Declaration>& list) {
    return join(mapped(list, [&](const Declaration& port) {
      return model[port.value].name + " " + shapeText(model[port.value].declared->shape);
    }));
  };
  return textOf(model[Model::mainGraph].inputs) + " → " + textOf(model[Model::mainGraph].outputs);
}

class EditsTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  std::unique_ptr<Project> open(const std::string& graph, const std::string& edits = {},
                                const std::vector<std::string>& rules = {"default"}) const {
    saveModel(graph.starts_with('<') ? parseModel(graph) : modelOf(graph), file("in.onnx"));
    auto project = std::make_unique<Project>(file("in.onnx"));
    const auto library = std::make_shared<Library>();
    project->setRules({library, library->choose({rules})});
    if (!edits.empty()) project->edit(optionsOf(edits));
    return project;
  }

  Model reloaded(const Project& project) const {
    saveModel(project.model(), file("out.onnx"));
    return loadModel(file("out.onnx"));
  }

 private Q_SLOTS:
  void anEditGivesItsInterface_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("edits");
    QTest::addColumn<std::string>("ports");
    const auto row = [](const char* title, const std::string& graph, const std::string& edits,
                        const std::string& ports) { QTest::newRow(title) << graph << edits << ports; };
    row("a named size", pair, "fix n=2", "x 2×4, z 2×m, k scalar → y 2×4, w 2×m");
    row("a shape fixes the names in it", pair, "fix x=3,4", "x 3×4, z 3×m, k scalar → y 3×4, w 3×m");
    row("several, and one axis", pair, "fix n=1, z:1=5", "x 1×4, z 1×5, k scalar → y 1×4, w 1×5");
    row("a part of a shape", pair, "fix z=?,7", "x n×4, z n×7, k scalar → y n×4, w n×7");
    row("a scalar", pair, "bind k=3", "x n×4, z n×m → y n×4, w n×m");
    row("one number fills", pair, "bind z=0.5; fix n=2,m=3", "x 2×4, k scalar → y 2×4, w 2×3");
    row("a list gives a size", pair, "bind x=[[1,2,3,4],[5,6,7,8]]", "z 2×m, k scalar → y 2×4, w 2×m");
    row("nested lists give a shape", pair, "bind z=[[1,2,3],[4,5,6]]", "x 2×4, k scalar → y 2×4, w 2×3");
    row("a cut", chain, "from a; to c; expose b; rename a=start", "start n×4 → c n×4, b n×4");
    row("exposed beyond the cut", chain, "to a; expose c", "x n×4 → a n×4, c n×4");
    row("exposed above the cut", chain, "from b; expose a", "x n×4, b n×4 → y n×4, a n×4");
    row("a fix before the cut", chain, "from b; fix x=2,4", "b 2×4 → y 2×4");
    row("a fix after it", chain, "from b; fix b=2,4", "b 2×4 → y 2×4");
    row("unused inputs go", pair, "to a", "x n×4 → a n×4");
    row("names change places", chain, "rename x=y; rename y=x", "y n×4 → x n×4");
    row("an output that is an input", "g (float[n] x) => (float[n] x, float[n] y) { y = Neg(x) }",
        "fix n=3; rename x=v", "v 3 → v 3, y 3");
    row("which is bound", "g (float[2] x, float[2] z) => (float[2] x, float[2] y) { y = Add(x, z) }", "bind x=1,2",
        "z 2 → x 2, y 2");
    row("signs in names",
        R"(g (float[1, n] "a:0", float[n] "b=c,d") => (float[1, n] "y:0") { "y:0" = Add("a:0", "b=c,d") })",
        "fix b=c,d=3; free a:0:0=batch; rename y:0=p=q", "a:0 batch×3, b=c,d 3 → p=q batch×3");
    row("a weight", "g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Mul(x, w) }", "freeze",
        "x 2 → y 2");
    row("a weight becomes an input", "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { y = Mul(x, w) }", "from w",
        "x 2, w 2 → y 2");
    row("one of two results", "g (float[4] x) => (float[2] y) { a, b = Split <num_outputs = 2> (x)  y = Add(a, b) }",
        "from a", "x 4, a 2 → y 2");
    const std::string branches =
        "g (float[1, 4] x, bool c) => (float[1, 4] y) { a = Exp(x)  y = If <then_branch = t () => (float[1, 4] p) { s "
        "= Constant <value = int64[2] {1, 4}> ()  inner = Reshape(a, s)  p = Sin(inner) }, else_branch = e () => "
        "(float[1, 4] q) { q = Cos(a) }> (c) }";
    row("bodies read the cut", branches, "from a; rename a=inner", "c scalar, inner 1×4 → y 1×4");
    row("bodies are freed", branches, "free x:0=batch", "x batch×4, c scalar → y batch×4");
    row("a function is freed",
        R"(<ir_version: 8, opset_import: ["" : 18, "f" : 1]> g (float[2, 6] x) => (float[2, 3, 2] y) { y = f.Fold(x) }
        <domain: "f", opset_import: ["" : 18]> Fold (a) => (b) { s = Constant <value = int64[3] {2, 3, 2}> ()  b = Reshape(a, s) })",
        "free x:0=batch", "x batch×6 → y batch×3×2");
    const auto reshaped = [](const std::string& input, const std::string& body) {
      return fmt::format("g (float[{}] x) => (float[] y) {{ {} }}", input, body);
    };
    const auto to = [](const std::string& result, const std::string& data, const Sizes& target) {
      return fmt::format("{0}_s = Constant <value = int64[{2}] {{{3}}}> ()  {0} = Reshape({1}, {0}_s) ", result, data,
                         target.size(), join(mapped(target, [](int64_t n) { return std::to_string(n); })));
    };
    row("a -1 must not take the batch", reshaped("1, 6, 4", to("y", "x", {1, -1, 3})), "free x:0=batch",
        "x batch×6×4 → y batch×8×3");
    row("merged and parted again",
        reshaped("2, 2, 4", to("a", "x", {4, 4}) + "b = Softmax(a) " + to("y", "b", {2, 2, 2, 2})), "free x:0=batch",
        "x batch×2×4 → y batch×2×2×2");
    row("behind the time",
        reshaped("1, 5, 4", "t = Transpose <perm = [1, 0, 2]> (x) " + to("a", "t", {5, 4}) + to("b", "a", {5, 1, 4}) +
                                "y = Transpose <perm = [1, 0, 2]> (b)"),
        "free x:0=batch", "x batch×5×4 → y batch×5×4");
    row("two sizes", reshaped("2, 3, 4", to("a", "x", {6, 4}) + to("y", "a", {2, 3, 2, 2})),
        "free x:0=batch; free x:1=seq", "x batch×seq×4 → y batch×seq×2×2");
    row("two sizes of 1 keep their order",
        reshaped("1, 1, 4", to("a", "x", {1, 4}) + "z = Constant <value = int64[1] {0}> ()  b = Unsqueeze(a, z) " +
                                to("y", "b", {1, 1, 4})),
        "free x:0=batch; free x:1=seq", "x batch×seq×4 → y batch×seq×4");
    // The file gives one name to lengths that differ.
    const std::string kept =
        "g (float[n] x, float[n] z) => (float[n] y) <float[n] a, float[n] b, float o = {0}> { p = Greater(x, o)  q = "
        "Greater(z, o)  a = Compress(x, p)  b = Compress(z, q)  y = Concat <axis = 0> (a, b) }";
    row("a declared name gives no number", kept, "fix n=6", "x 6, z 6 → y n");
    row("nor makes two new inputs equal", kept, "from a; from b", "a n, b ? → y n");
    row("nor a new and an old one", kept, "from a", "z n, a ? → y n");
    row("beside a dynamic size",
        reshaped("1, n, 4",
                 "s = Shape <start = 1, end = 2> (x)  one = Constant <value = int64[1] {1}> ()  rest = Constant <value "
                 "= int64[2] {2, 2}> ()  t = Concat <axis = 0> (one, s, rest)  y = Reshape(x, t)"),
        "free x:0=batch", "x batch×n×4 → y batch×n×2×2");
    row("a Resize", reshaped("1, 2, 4, 4", "s = Constant <value = int64[4] {1, 2, 8, 8}> ()  y = Resize(x, , , s)"),
        "free x:0=batch", "x batch×2×4×4 → y batch×2×8×8");
    row("to another number", reshaped("1, 6", to("y", "x", {1, 2, 3})), "free x:0=batch; fix batch=4",
        "x 4×6 → y 4×2×3");
  }

  void anEditGivesItsInterface() {
    QFETCH(std::string, graph);
    QFETCH(std::string, edits);
    QFETCH(std::string, ports);
    const auto project = open(graph, edits);
    const Model saved = reloaded(*project);
    QCOMPARE(portsOf(saved), ports);
    QCOMPARE(join(problemsOf(saved)), "");
    project->apply(project->rules());
    const Verification verdict = project->verify();
    QVERIFY2(verdict.result == Result::Same, verdict.summary().c_str());

    const std::string bytes = bytesOf(project->model());
    Project again(file("in.onnx"));
    const std::string original = bytesOf(again.model());
    again.replay(parseRecipe(recipeText(project->recipe(), file("r.json")), file("r.json")));
    QVERIFY(bytesOf(again.model()) == bytes);
    project->goTo(0);
    QVERIFY(bytesOf(project->model()) == original);
  }

  void aBadEditIsRefused_data() {
    QTest::addColumn<std::string>("graph");
    QTest::addColumn<std::string>("edits");
    QTest::addColumn<std::string>("message");
    const auto row = [](const std::string& graph, const std::string& edits, const std::string& message) {
      QTest::newRow(edits.c_str()) << graph << edits << message;
    };
    row(pair, "fix batch=1", "no size or input `batch`; its sizes are n and m");
    row(pair, "fix x=2,4; fix z=3,1", "`n` cannot be both 2 and 3");
    row(pair, "fix x=2,5", "axis 1 would have to be made dynamic first");
    row(pair, "fix n=1,k2=2", "no size or input `k2`");
    row("g (float[8] x) => (float[] y) <int64[1] a = {0}, int64[1] b = {8}> { y = Slice(x, a, b) }", "free x:0=time",
        "the Slice `y` pins the size time to 8");
    row(pair, "fix n=-2", "is not a size");
    row(pair, "bind k=1.5", "`1.5` is not a value of the type int64");
    row(pair, "bind z=1", "fix its sizes, or give a file");
    row(pair, "bind x=[[1,2],[3,4],[5,6],[7,8]]", "which 4×2 does not fit");
    row(pair, "bind x=[[1,2,3],[4]]", "give no shape");
    row(pair, "bind x=[1,2,3,4", "give no shape");
    row(pair, "free x:2=d", "has no axis 2");
    row(pair, "free x=d", "INPUT:AXIS=NAME");
    row(pair, "from a; to w", "no output needs `a`");
    row(pair, "rename x=a", "already has a value `a`");
    row(pair, "rename a=b", "no input or output `a`");
    row(pair, "expose nothing", "no value `nothing`");
    row("g (uint8[1] u) => (uint8[1] y) { y = Identity(u) }", "bind u=300", "`300` is not a value of the type uint8");
    row("g (float[n] x) => (float[3] y) <float[3] w = {1, 2, 3}> { y = Add(x, w) }", "fix n=2",
        "would break the Add `y`");
    row("g (float[1, 2] x) => (float[] y) <float[1, 1] w = {1}> { y = Concat <axis = 1> (x, w) }", "free x:0=batch",
        "the Concat `y` pins `batch` to 1");
    row("g (float[1, 6] x) => (float[] y) <int64[3] s = {1, 2, 3}> { y = Reshape(x, s) }", "free x:1=width",
        "the Reshape `y` pins the size width to 6");
  }

  void aBadEditIsRefused() {
    QFETCH(std::string, graph);
    QFETCH(std::string, edits);
    QFETCH(std::string, message);
    const auto project = open(graph);
    const std::string original = bytesOf(project->model());
    const std::string error = errorOf([&] { project->edit(optionsOf(edits)); });
    VERIFY_HAS(error, message);
    QVERIFY(bytesOf(project->model()) == original);
  }

  void aFreedSizeIsCheckedAtAnother() {
    const std::string first =
        "g (float[1, 4] x) => (float[1, 4] y) <int64[1] a = {0}> { s = Gather(x, a)  y = Neg(s) "
        "}";
    const Verification pinned = open(first, "free x:0=n")->verify();
    QCOMPARE(pinned.result, Result::Different);
    VERIFY_HAS(pinned.summary(), "`n` is lost at the Gather `s`");
    const std::string mixing = "g (float[2, 4] x) => (float[2, 4] y) { y = Softmax <axis = 0> (x) }";
    QCOMPARE(open(mixing, "free x:0=batch")->verify().result, Result::Different);
    const auto project = open(mixing, "free x:0=time");
    QCOMPARE(project->verify().result, Result::Inconclusive);
    VERIFY_HAS(project->verify().summary(), "at time = 6 the model only runs");
  }

  void freedSizesAreCheckedTogether() {
    // Flatten hides from the mending that the batch is the inner size.
    const auto project = open(
        "g (float[1, 1, 4] x) => (float[] y) <int64[3] s = {1, 1, 4}> { t = Transpose <perm = [1, 0, 2]> (x)  f = "
        "Flatten <axis = 2> (t)  y = Reshape(f, s) }",
        "free x:0=batch; free x:1=seq");
    QCOMPARE(project->verify().result, Result::Different);
    VERIFY_HAS(project->verify().summary(), "with the other sizes doubled");
  }

  void aFreedSequenceLosesItsDeclaredShape() {
    const auto project = open("g (float[1, 4] x) => (seq(float[1, 4]) y) { y = SequenceConstruct(x, x) }");
    const auto declared = [&] {
      const Model saved = reloaded(*project);
      return valueNamed(saved, "y").declared->composite;
    };
    const auto before = declared();
    project->edit(optionsOf("free x:0=batch"));
    QVERIFY(*declared() != *before && *declared() == *withoutShapes(before));
  }

  void editsAreCheckedAroundUnknownOperators() {
    for (const char* edits : {"fix n=1", "rename x=v", "rename y=v", "expose b", "from b"}) {
      const auto project = open(custom, edits);
      project->apply(project->rules());
      const Verification verdict = project->verify();
      QVERIFY2(verdict.result == Result::Same, verdict.summary().c_str());
      QCOMPARE(verdict.isPartial(), edits != std::string("from b"));
    }
    const Verification cut = open(custom, "to a")->verify();
    QVERIFY2(cut.result == Result::Same && !cut.isPartial(), cut.summary().c_str());
    const Verification freed = open(custom, "free x:1=width")->verify();
    QCOMPARE(freed.result, Result::Inconclusive);
    VERIFY_HAS(freed.summary(), "acme.Foo cannot be run, so no other size was tried");
  }

  void whatWasTakenOnTrustOutlastsACut() {
    writeFile(file("trust.graft"), "rule trust {\n match { y = Exp(x) }\n rewrite { y = acme.Foo(x) }\n}\n");
    const auto project = open(custom, {}, {file("trust.graft").string()});
    QVERIFY(project->apply(project->rules()));
    project->edit(optionsOf("from b"));
    QVERIFY(project->apply(builtIn({"default"})));
    QCOMPARE(project->verify().rewritesAssumed, 1U);
  }

  void anOperatorThatIsDeclaredLaterBringsNoOldSizeBack() {
    const auto project = open(
        "<ir_version: 8, opset_import: [\"\" : 18, \"acme\" : 1]> g (float[1, 4] x) => (float[] y) { a = acme.Foo(x)  "
        "y = Neg(a) }",
        "free x:0=batch");
    writeFile(file("foo.graft"), "operator acme.Foo(x) { y = Sin(x) }\n");
    const auto library = std::make_shared<Library>();
    project->setRules({library, library->choose({{file("foo.graft").string(), "default"}})});
    QVERIFY(shapeText(valueNamed(project->model(), "a").facts.type.shape) != "1×4");
  }

  void aDriftIsNotHiddenByAnotherStep() {
    writeFile(file("rough.graft"),
              "lossy rule rough {\n match { y = Sin(x) }\n rewrite { y = Cos(Sub(x, 1.56)) }\n}\n");
    const auto project = open(chain, {}, {file("rough.graft").string()});
    QVERIFY(project->apply(project->rules()));
    QCOMPARE(project->verify().result, Result::Drift);
    project->edit(BypassNode{{"c"}});
    QCOMPARE(project->verify().result, Result::Drift);
  }

  void textsKeepTheirSigns() {
    const auto project = open("g (string[2] a, string b) => (string[2] a, string b) { }");
    project->edit(BindInputs{{{"a", "[\"p, q]\", r s]"}, {"b", "[CLS]"}}});
    QCOMPARE(join(valueNamed(project->model(), "a").constant->strings(), "|"), "p, q]|r s");
    QCOMPARE(valueNamed(project->model(), "b").constant->strings().at(0), "[CLS]");
  }

  void aRecipeIsWrittenOnlyIfItCanBeRead() {
    const auto project = open("g (bfloat16[2] h, string[1] s) => (float[2] y, string[1] s) { y = Cast <to = 1> (h) }");
    project->edit(BindInputs{{{"h", {}, Tensor::ofNumbers(DataType::BFloat16, {2}, std::vector{1.5, -3.0})}}});
    Project again(file("in.onnx"));
    again.replay(parseRecipe(recipeText(project->recipe(), file("r.json")), file("r.json")));
    QVERIFY(bytesOf(again.model()) == bytesOf(project->model()));
    project->edit(BindInputs{{{"s", {}, Tensor::ofStrings({1}, {"a"})}}});
    VERIFY_HAS(errorOf([&] { recipeText(project->recipe(), file("r.json")); }), "cannot hold the string data");
  }

  void aWrongRuleAfterAnEditIsBlamed() {
    const auto project = open(chain, "fix n=2; from a");
    const RuleText wrong = RuleText::probe("match { y = Abs(x) }\n rewrite { y = Neg(x) }");
    project->apply(wrong.rules());
    const Verification verdict = project->verify();
    QCOMPARE(verdict.result, Result::Different);
    QCOMPARE(verdict.rule, "probe");
    QCOMPARE(verdict.edit, 2U);
  }

  void aCutIsFedWhatTheModelComputed() {
    const auto project = open(
        "g (float[n, 6] x) => (float[] y) { s = Shape(x)  e = Exp(x)  r = Reshape(e, s)  i = Identity(r)  y = Neg(i) }",
        "from s");
    VERIFY_HAS(join(project->warnings()), "the input `x` stays");
    QVERIFY(project->apply(project->rules()));
    QVERIFY2(project->verify().result == Result::Same, project->verify().summary().c_str());
  }

  void dataMayBeNamedAsBeforeAnEdit() {
    writeFile(file("x.npy"), encodeNpy(*Tensor::ofNumbers(DataType::Float, {7, 4}, std::vector<double>(28, 1))));
    for (const char* edits : {"rename x=v", "from a"}) {
      const auto project = open(chain, edits);
      project->useData({"x", file("x.npy")});
      VERIFY_HAS(project->verify().runs.at(0), "float 7×4");
    }
    VERIFY_HAS(errorOf([&] { open(chain, "fix n=2")->useData({"x", file("x.npy")}); }), "does not fit");
    VERIFY_HAS(errorOf([&] { open(pair, "bind k=" + file("x.npy").string()); }), "is int64, but its data is float");

    const auto bound = open(pair, "bind x=" + file("x.npy").string());
    VERIFY_HAS(join(bound->warnings()), "fixes `n` to 7");
    const std::string recipe = recipeText(bound->recipe(), file("r.json"));
    VERIFY_HAS(recipe, R"("format_version": 2)");
    Project again(file("in.onnx"));
    again.replay(parseRecipe(recipe, file("r.json")));
    QVERIFY(bytesOf(again.model()) == bytesOf(bound->model()));
  }

  void laterStepsAreHeldAgainstTheEditedModel() {
    const std::string graph =
        "g (float[2, 4] x) => (float[2, 4] y) <float c = {2}> { a = LeakyRelu(x)  b = Mul(a, c)  d = Identity(b)  e = "
        "Sin(d)  y = Add(e, c) }";
    for (const ModelEdit& edit : std::vector<ModelEdit>{SetAttribute{{"a"}, "alpha", "0.5"}, SetConstant{{"b"}, 1, "3"},
                                                        BypassNode{{"e"}}, BypassNode{{"y"}}}) {
      const auto project = open(graph);
      const std::string original = bytesOf(project->model());
      QVERIFY(project->preview(edit).changesResults);
      QVERIFY(bytesOf(project->model()) == original);
      QVERIFY(project->edit(edit));
      QCOMPARE(project->verify().result, Result::NotChecked);
      VERIFY_HAS(project->verify().summary(),
                 "changes the results on purpose; the model still runs, and its outputs move");
      QVERIFY(project->apply(project->rules()));
      QCOMPARE(project->verify().result, Result::Same);
      QCOMPARE(project->verify().baseline, project->history().steps()[0].title);
      Project again(file("in.onnx"));
      again.replay(parseRecipe(recipeText(project->recipe(), file("r.json")), file("r.json")));
      QVERIFY(bytesOf(again.model()) == bytesOf(project->model()));
      project->dropStep(0);
      QCOMPARE(project->verify().baseline, "");
    }
    const auto project = open(graph);
    project->edit(SetConstant{{"b"}, 1, "3"});
    QCOMPARE(valueNamed(project->model(), "c").constant->text(), "2");
  }

  void aNodeEditFollowsThroughShapes() {
    const auto project = open(
        "g (float[2, 3] x) => (float[3, 2] y, float[2, 2] p) <float[3, 2] t> { t = Transpose <perm = [1, 0]> (x)  y = "
        "Neg(t)  u = Transpose(x)  p = MatMul(x, u) }");
    project->edit(SetAttribute{{"t"}, "perm", "0, 1"});
    QCOMPARE(portsOf(reloaded(*project)), "x 2×3 → y 2×3, p 2×2");
    QCOMPARE(join(problemsOf(reloaded(*project))), "");
    VERIFY_HAS(project->preview(BypassNode{{"u"}}).failure, "would break the MatMul `p`");
    VERIFY_HAS(project->preview(SetAttribute{{"t"}, "perm", "0, 0"}).failure, "perm does not fit");
    VERIFY_HAS(project->preview(SetAttribute{{"t"}, "axis", "0"}).failure, "has no attribute `axis`");
    const auto scaled = open("g (float[2] x) => (float[2] y) { k = Constant <value_float = 2.0> ()  y = Mul(x, k) }");
    VERIFY_HAS(scaled->preview(SetAttribute{{"k"}, "value_int", "3"}).failure, "exactly one attribute");
  }

  void aSelectionTakesItsWeightsAlong() {
    const Model model = modelOf(
        "g (float[2] x) => (float[2] y) <float[2] w = {1, 2}> { a = Exp(x)  v = Neg(w)  b = Mul(a, v)  c = Sin(b)  y = "
        "Add(c, b) }");
    const CutModel cut = cutAround(model, {findNode(model, "c"), findNode(model, "b")});
    QCOMPARE(join(cut.from) + " → " + join(cut.to), "a → b, c");
  }

  void editsAreAdvisedWhereTheyHelp() {
    const auto frozen = open(
        "g (float[1, 2, 4, 4] x, float[2, 2, 1, 1] w) => (float[] y) <float[2, 2, 1, 1] w = {1, 2, 3, 4}, float s = "
        "{2}> { c = Conv(x, w)  y = Mul(c, s) }");
    const Forecast forecast = frozen->lookAhead().forecast;
    VERIFY_HAS(forecast.notice(), "`--freeze`");
    QCOMPARE(join(mapped(forecast.edits, &EditAdvice::text)), "Freeze 1 weight: 1 more site matches");
    const auto normed = open(
        "g (float[1, 1, 4] x, float[2, 1, 1] w, float[2] s) => (float[] y) <float[2, 1, 1] w = {2, 3}, float[2] s = "
        "{4, 5}> { c = Conv(x, w)  y = BatchNormalization(c, s, s, s, s) }");
    QCOMPARE(join(mapped(normed->lookAhead(findNode(normed->model(), "y")).edits, &EditAdvice::option)), "--freeze");

    writeFile(file("one.graft"),
              "rule one {\n match { y = Sin(Exp(x)) }\n require proven(dim(x, 0) == 1)\n rewrite { y = Cos(x) }\n}\n");
    const auto fixed = open(chain, {}, {file("one.graft").string()});
    const std::vector<EditAdvice> advice = fixed->lookAhead().forecast.edits;
    QCOMPARE(join(mapped(advice, &EditAdvice::text)), "Fix n to 1: 1 more site matches");
    fixed->edit(advice[0].edit);
    QCOMPARE(fixed->match().at(0).matches.size(), 1U);
    QVERIFY(open(chain)->lookAhead().forecast.edits.empty());
  }
};

GRAFT_TEST(EditsTest);

}  // namespace
}  // namespace graft::test

#include "edits_test.moc"
