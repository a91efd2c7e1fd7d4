// The corners of the format, and models that break its rules.
#include <QScopeGuard>
#include <clocale>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/diff/diff.h"
#include "core/eval/compute.h"
#include "core/io/model_file.h"
#include "core/io/proto_text.h"
#include "core/io/sparse.h"
#include "core/layout/picture.h"
#include "core/ops/problems.h"
#include "core/verify/check_model.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// In protobuf's text format: x goes in, y comes out, and both are two floats.
std::string protoText(const std::string& graph, const std::string& more = {}) {
  return fmt::format(R"(ir_version: 8 opset_import {{ version: 18 }} opset_import {{ domain: "local" version: 1 }}
      graph {{ name: "g" input {{ name: "x" {0} }} output {{ name: "y" {0} }} {1} }} {2})",
                     "type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } } } }", graph, more);
}

std::string withSparse(const std::string& data) {
  return protoText(R"(node { op_type: "Add" input: ["x", "s"] output: "y" }
      sparse_initializer { dims: 2 indices { dims: 1 data_type: 7 int64_data: 1 } values { name: "s" dims: 1 data_type: 1 )" +
                   data + "} }");
}

constexpr auto external = R"(data_location: EXTERNAL external_data { key: "location" value: "seven.bin" })";

/// The file LC_NUMERIC of a locale with a decimal comma, as glibc stores it: few machines have one installed.
std::string commaLocale() {
  const std::vector<uint32_t> head{0x20031114, 6, 32, 34, 35, 36, 40, 44};
  return std::string(reinterpret_cast<const char*>(head.data()), 32) + std::string(",\0\0\0,\0\0\0\0\0\0\0UTF-8\0", 18);
}

std::string faultsDrawn(const Model& model) {
  std::vector<std::string> marks;
  for (const Box& box : pictureOf(model, Model::mainGraph).boxes) {
    if (box.face->isFaulty) marks.push_back(box.face->title + " " + box.face->detail);
  }
  return join(marks, "; ");
}

class ModelReadingTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }
  Model open(const std::string& content) const {
    writeFile(file("model"), content);
    return loadModel(file("model"));
  }

 private Q_SLOTS:
  void initTestCase() { writeFile(file("seven.bin"), std::string("\0\0\xE0\x40", 4)); }

  void noNumberDependsOnTheLocale() {
    std::filesystem::create_directory(file("comma"));
    writeFile(file("comma/LC_NUMERIC"), commaLocale());
    qputenv("LOCPATH", folder_.path().c_str());
    const QScopeGuard restore([] {
      qunsetenv("LOCPATH");
      std::setlocale(LC_NUMERIC, "C");
    });
    QVERIFY(std::setlocale(LC_NUMERIC, "comma"));
    QCOMPARE(std::strtod("1.75", nullptr), 1);
    const Model model =
        modelOf("g (float[2] x) => (float[2] y) <float a = {1.75}> { m = Mul(x, a)  y = Elu <alpha = 0.5> (m) }");
    QCOMPARE(valueNamed(model, "a").constant->number(0), 1.75);
    QCOMPARE(*model[model.nodes()[1]].attribute("alpha")->get<float>(), 0.5F);
    saveModel(model, file("comma.onnxtxt"));
    QCOMPARE(bytesOf(loadModel(file("comma.onnxtxt"))), bytesOf(model));
    Model again = loadModel(file("comma.onnxtxt"));
    QCOMPARE(RuleText::probe("match { y = Mul(x, 1.75) }").findIn(again).matches.size(), 1);
    QCOMPARE(valueNamed(open(protoText(R"(initializer { name: "y" data_type: 1 float_data: 1.75 })")), "y")
                 .constant->number(0),
             1.75);
  }

  void jsonIsRead() {
    const Model model =
        open(R"({"irVersion": "8", "opsetImport": [{"version": "18"}], "graph": {"output": [{"name": "y"}],
        "initializer": [{"name": "y", "dataType": 1, "rawData": "AADgQA=="}]}})");
    QCOMPARE(valueNamed(model, "y").constant->number(0), 7);
  }

  void externalDataIsCarriedFromAnywhere_data() {
    QTest::addColumn<std::string>("text");
    const std::string tensor = fmt::format("{{ name: \"t\" data_type: 1 {} }}", external);
    const std::string relu = R"(node { op_type: "Relu" input: "x" output: "y" })";
    QTest::newRow("a sparse initializer") << withSparse(external);
    QTest::newRow("a list of tensors") << protoText(
        R"(node { op_type: "M" domain: "local" output: "y" attribute { name: "a" type: TENSORS tensors )" + tensor +
        "} }");
    QTest::newRow("a function's default")
        << protoText(relu, R"(functions { name: "f" attribute_proto { name: "a" type: TENSOR t )" + tensor + "} }");
    QTest::newRow("training") << protoText(relu, "training_info { algorithm { initializer " + tensor + "} }");
  }
  void externalDataIsCarriedFromAnywhere() {
    QFETCH(const std::string, text);
    const TemporaryFolder elsewhere;
    saveModel(open(text), elsewhere.path() / "m.onnx");
    const std::string saved = readFile(elsewhere.path() / "m.onnx");
    QVERIFY(saved.find(readFile(file("seven.bin"))) != std::string::npos);
    QVERIFY(saved.find("seven.bin") == std::string::npos);
    loadModel(elsewhere.path() / "m.onnx");
  }

  void aSparseWeightIsAWeight() {
    const Model model = open(withSparse("float_data: 7"));
    QCOMPARE(SparseTensor::decode(*valueNamed(model, "s").sparse).comparable()->numbers(), (std::vector<double>{0, 7}));
    QCOMPARE(pictureOf(model, Model::mainGraph).boxes.size(), 3);
    QVERIFY(diffModels(model, open(withSparse(external))).isEmpty());
    QCOMPARE(diffModels(model, open(withSparse("float_data: 8"))).weights.at(0).text(), "[0, 7] → [0, 8]");
    VERIFY_HAS(errorOf([&] { saveModel(model, file("sparse.onnxtxt")); }), "`sparse_initializer` would be lost");
  }

  void whatAnnotationsAndTrainingNameStays() {
    Workspace workspace(open(protoText(
        R"(node { op_type: "Neg" input: "w" output: "n" } node { op_type: "Identity" input: "x" output: "seen" }
           node { op_type: "Add" input: ["seen", "n"] output: "y" }
           initializer { name: "w" data_type: 1 float_data: 2 } initializer { name: "step" data_type: 1 float_data: 1 }
           initializer { name: "idle" data_type: 1 float_data: 1 }
           quantization_annotation { tensor_name: "seen" quant_parameter_tensor_names { key: "SCALE_TENSOR" value: "step" } })",
        R"(training_info { update_binding { key: "w" value: "next" } })")));
    QVERIFY(workspace.applyRules(builtIn({"default"})));
    const Model saved = open(bytesOf(workspace.model()));
    QCOMPARE(valueNamed(saved, "w").initializer->number(0), 2);
    QCOMPARE(valueNamed(saved, "step").initializer->number(0), 1);
    QVERIFY(valueNamed(saved, "seen").producer);
    QVERIFY(valueNamed(saved, "w").isUsed() && !valueNamed(saved, "w").uses.empty());
    VERIFY_HAS(errorOf([&] { valueNamed(saved, "idle"); }), "no value");
  }

  void aMessageInPartsIsOne() {
    const std::string node = R"(node { op_type: "Add" input: ["x", "w"] output: "y" })";
    const std::string weight = R"(initializer { name: "w" data_type: 1 float_data: 2 })";
    QCOMPARE(bytesOf(open(encodeTextProto(protoText(node)) + encodeTextProto("graph {" + weight + "}"))),
             bytesOf(open(protoText(node + weight))));
  }

  void anAttributeIsWhatItsTypeSays() {
    const Model model = open(protoText(
        R"(node { op_type: "Elu" input: "x" output: "y" attribute { name: "alpha" f: 0.5 i: 0 s: "" type: FLOAT } })"));
    QCOMPARE(model[model.nodes()[0]].attribute("alpha")->text(), "0.5");
  }

  void namesThatNeedQuotesAreSavedAsText() {
    const Model model = open(
        protoText(R"(input { name: "z" type { tensor_type { elem_type: 1 shape { dim { dim_param: "p2o.Size.0" } } } } }
        node { op_type: "Constant" output: "y" attribute { name: "value" type: TENSOR t { name: "conv.w_0" dims: 2 data_type: 1 float_data: [1, 2] } } })"));
    saveModel(model, file("quoted.onnxtxt"));
    QVERIFY(diffModels(model, loadModel(file("quoted.onnxtxt"))).isEmpty());
  }

  void aBrokenModelIsShownAndNotChanged_data() {
    QTest::addColumn<std::string>("body");
    QTest::addColumn<std::string>("cause");
    QTest::addColumn<std::string>("marks");
    const auto row = [](const char* name, const std::string& body, const std::string& cause, const std::string& marks) {
      QTest::newRow(name) << body << cause << marks;
    };
    row("a dangling edge", "{ a = Identity(x)  y = Add(a, ghost) }", "`ghost`, which nothing defines",
        "ghost ✗ nothing defines it");
    row("no output", "{ a = Neg(x) }", "output `y`", "y ✗ nothing defines it; y ✗ nothing defines it");
    row("a cycle", "{ a = Add(x, y)  b = Identity(a)  y = Relu(b) }", "cycle through `y`", "y ✗ closes a cycle");
    row("a cycle entered from its end", "{ y = Neg(c)  a = Add(x, c)  b = Abs(a)  c = Relu(b) }", "cycle through `c`",
        "c ✗ closes a cycle");
    row("a cycle through a body",
        "<bool c = {1}> { y = If(c) <then_branch = t () => (float[300] y) {}, else_branch = e () => (float[300] r) { r "
        "= Neg(y) }> }",
        "cycle through `y`", "y ✗ closes a cycle");
    row("two definitions", "{ y = Neg(x)  y = Abs(x) }", "defined twice",
        "Neg ✗ y is defined twice; Abs ✗ y is defined twice");
    row("no data file",
        R"(<float[300] w = ["location": "gone"], float s = ["location": "gone"]> { a = Mul(x, w)  y = Add(a, s) })",
        "gone, which is missing", "Mul ✗ no data for w; Add ✗ no data for s");
    row("no data for a number of a pattern",
        R"(<float s = ["location": "gone"]> { d = Div(x, s)  e = Erf(d)  a = Add(e, s)  m = Mul(x, a)  y = Mul(m, s) })",
        "gone, which is missing", "Div ✗ no data for s; Add ✗ no data for s; Mul ✗ no data for s");
    std::string parts = "p";
    for (int i = 1; i < 100; ++i) parts += ", p" + std::to_string(i);
    row("no data for a long list of sizes",
        R"(<int64[100] sizes = ["location": "gone"]> { )" + parts + " = Split(x, sizes)  y = Concat<axis = 0>(" +
            parts + ") }",
        "gone, which is missing", "Split ✗ no data for sizes");
    row("short data", "<float[300] w = {1, 2}> { y = Add(x, w) }", "wrong length", "Add ✗ no data for w");
  }
  void aBrokenModelIsShownAndNotChanged() {
    QFETCH(const std::string, body);
    QFETCH(const std::string, cause);
    QFETCH(const std::string, marks);
    writeFile(file("broken.onnxtxt"), modelText("g (float[300] x) => (float[300] y) " + body));
    Model model = inspectModel(file("broken.onnxtxt"));
    QCOMPARE(model.faults.size(), 1);
    VERIFY_HAS(problemsOf(model).at(0), cause);
    QCOMPARE(faultsDrawn(model), marks);
    findSites(model, builtIn({"default", "ort"}), Library().foldingPasses());
    QCOMPARE(diffModels(model, inspectModel(file("broken.onnxtxt"))).changed, 0);
    VERIFY_HAS(errorOf([&] { loadModel(file("broken.onnxtxt")); }), cause);
    VERIFY_HAS(errorOf([&] { saveModel(model, file("never.onnx")); }), cause);
    Workspace workspace(std::move(model));
    VERIFY_HAS(errorOf([&] { workspace.applyRules(builtIn({"default"})); }), cause);
  }

  void aFoldedStringKeepsItsZeroBytes() {
    const std::string text("a\0b", 3);
    const Call call(Op("Tile"), 18,
                    {Input::of(Tensor::ofStrings({2}, {text, ""})), Input::of(Tensor::ofIntegers(Sizes{2}))}, {}, 1);
    QVERIFY((compute(call)[0]->strings() == std::vector<std::string>{text, "", text, ""}));
  }

  void aSavedBodyCapturesNoOuterName_data() {
    QTest::addColumn<std::string>("body");
    QTest::newRow("an input hides what is now read") << std::string(R"(<int64 n = {3}> { t = Identity(x)  s = Neg(x)
        y = Loop(n, "", s) <body = b (int64 i, bool go, float[2] x) => (bool on, float[2] r) { on = Identity(go)  r = Sub(x, t) }> })");
    QTest::newRow("an output's name moves above a body") << std::string(R"({ a = Exp(x)
        b = If(c) <then_branch = t () => (float[2] y) { y = Neg(a) }, else_branch = e () => (float[2] z) { z = Abs(a) }>
        k = Sub(b, b)  y = Identity(a) })");
  }
  void aSavedBodyCapturesNoOuterName() {
    QFETCH(const std::string, body);
    const std::string outputs = body.starts_with('<') ? "float[2] y" : "float[2] y, float[2] b";
    const Model original = modelOf(fmt::format("g (float[2] x, bool c) => ({}) {}", outputs, body));
    Workspace workspace(open(bytesOf(original)));
    QVERIFY(workspace.applyRules(builtIn({"identity"})));
    LocalRuntime runtime;
    QCOMPARE(nameOf(checkModels(original, open(bytesOf(workspace.model())), {runtime}).result), "same");
  }
};

GRAFT_TEST(ModelReadingTest);

}  // namespace
}  // namespace graft::test

#include "model_reading_test.moc"
