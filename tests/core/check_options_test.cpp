// Shapes and data as other tools spell them.
#include "core/verify/check_options.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/wire.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto oneInput = "g (float[n, m] x, float k) => (float[n, m] y) <float k = {1}> { y = Mul(x, k) }";
constexpr auto twoInputs = R"(g (float[n, m] "in:0", int32[k] ids) => (float[n, m] y) { y = Relu("in:0") })";

std::string shapesFrom(const std::string& graph, const std::string& text) {
  CheckSettings settings;
  if (std::string error = errorOf([&] { addShapes(settings, modelOf(graph), text); }); error != "no error")
    return error;
  return join(mapped(settings.shapes, [](const auto& entry) {
    return entry.first + " " + shapeText(Shape(entry.second.begin(), entry.second.end()));
  }));
}

std::string tensorProto(const std::string& name, const TensorPtr& tensor) {
  wire::Writer out;
  for (const int64_t size : tensor->sizes()) out.integer(1, size);
  out.integer(2, static_cast<int64_t>(tensor->element()));
  out.stringIfAny(8, name);
  out.tensorData(9, tensor);
  return out.toString();
}

class CheckOptionsTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

  static std::string dataFrom(const std::string& graph, const std::string& text) {
    const Model model = modelOf(graph);
    CheckSettings settings;
    if (std::string error = errorOf([&] { addData(settings, model, parseDataOption(model, text)); });
        error != "no error")
      return error;
    return join(mapped(settings.inputs, [](const auto& entry) {
      return fmt::format("{} {} {}", entry.first, nameOf(entry.second->element()), entry.second->text());
    }));
  }

 private Q_SLOTS:
  void shapesHaveManySpellings() {
    for (const char* text :
         {"x=3,4", "x:3,4", "x=[3, 4]", "x=(3,4)", "x:3x4", "x=3×4", "3x4", "3,4", "[3,4]", " x=3, 4 "})
      QCOMPARE(shapesFrom(oneInput, text), "x 3×4");
    for (const char* text : {"in:0:1x2,ids:5", "'in:0':1x2,ids:5", "ids=[5] in:0=[1,2]", "in:0=1,2,ids=(5,)"})
      QCOMPARE(shapesFrom(twoInputs, text), "ids 5, in:0 1×2");
  }

  void aDoubtfulShapeIsRefused() {
    for (const char* text : {"x=3,,4", "x=3,4.5", "x=3,-1", "x=3x4,5", "x=[3,4", "x=3 4", "x=1e3,4"})
      VERIFY_HAS(shapesFrom(oneInput, text), "is not a size");
    VERIFY_HAS(shapesFrom(oneInput, "z=3,4"), "no input `z`");
    VERIFY_HAS(shapesFrom(twoInputs, "3,4"), "say which input");
  }

  void numbersAreReadWhole() {
    for (const char* text : {"0,001", "1_0", "1e", "0.1x", "", " 1", "0x10", "+-1"}) QVERIFY2(!parseReal(text), text);
    QCOMPARE(parseReal("+1e-3"), 0.001);
    QCOMPARE(parseInteger("014"), 14);
    QVERIFY(!parseInteger("99999999999999999999"));
  }

  void dataFindsItsInputAndType() {
    const TensorPtr wide = Tensor::ofNumbers(DataType::Double, {1, 2}, std::vector{0.5, -2.0});
    std::filesystem::create_directory(file("set"));
    writeFile(file("set/input_0.pb"), tensorProto("", wide));
    writeFile(file("set/input_1.pb"), tensorProto("ids", Tensor::ofIntegers(Sizes{7})));
    QCOMPARE(dataFrom(oneInput, file("set/input_0.pb")), "x float [0.5, -2]");
    QCOMPARE(dataFrom(twoInputs, "in:0=" + file("set/input_0.pb").string()), "in:0 float [0.5, -2]");
    QCOMPARE(dataFrom(twoInputs, file("set")), "ids int32 [7], in:0 float [0.5, -2]");
    for (const char* name : {"arrays.npz", "arrays_compressed.npz"})
      QCOMPARE(dataFrom(twoInputs, sourceFile("tests/data") / name), "ids int32 [7], in:0 float [0.5, -2]");
    QCOMPARE(dataFrom(twoInputs, "ids:" + sourceFile("tests/data/arrays.npz").string()), "ids int32 [7]");
  }

  void dataThatWouldChangeIsRefused() {
    writeFile(file("big.pb"), tensorProto("ids", Tensor::ofIntegers(Sizes{int64_t{1} << 40U})));
    VERIFY_HAS(dataFrom(twoInputs, file("big.pb")), "cannot hold the 1099511627776");
    writeFile(file("huge.pb"), tensorProto("", Tensor::ofNumbers(DataType::Double, {1, 1}, std::vector{1e300})));
    VERIFY_HAS(dataFrom(oneInput, file("huge.pb")), "cannot hold");
    VERIFY_HAS(dataFrom(twoInputs, file("huge.pb")), "say which input");
    VERIFY_HAS(dataFrom(oneInput, sourceFile("tests/data/arrays.npz")), "no array");
    writeFile(file("cut.npz"), readFile(sourceFile("tests/data/arrays.npz")).substr(0, 200));
    VERIFY_HAS(dataFrom(twoInputs, file("cut.npz")), "not a whole .npz");
    writeFile(file("words.csv"), "1,2\n");
    VERIFY_HAS(dataFrom(oneInput, file("words.csv")), "not a .npy file");
  }
};

GRAFT_TEST(CheckOptionsTest);

}  // namespace
}  // namespace graft::test

#include "check_options_test.moc"
