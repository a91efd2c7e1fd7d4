// The quantized set on whole graphs, and the check that holds a lossy rule to its bound.
#include <fmt/ranges.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/ops/target.h"
#include "core/rewrite/driver.h"
#include "core/verify/inputs.h"
#include "tests/core/examples.h"

namespace graft::test {
namespace {

using Result = Verification::Result;

/// Layers between quantisers, as training and calibration leave them. Every value is 2×4×4×4.
class RandomNetwork {
 public:
  explicit RandomNetwork(uint64_t seed) : random_(seed), type_(chance(0.5) ? "uint8" : "int8") {}

  std::string text() {
    for (int64_t layers = random_.between(1, 3); layers > 0; --layers) {
      requantise();
      if (chance(0.4)) move();
      chance(0.5) ? convolve() : multiply();
      if (chance(0.5)) line(chance(0.5) ? "x = Relu(x)" : "x = Clip(x, 0, 2)");
      if (chance(0.3)) move();
    }
    if (chance(0.7)) requantise();
    return "(x: float[2, 4, 4, 4], kernel: const float[4, 4, 3, 3], matrix: const float[4, 4], b: const float[4]) {\n" +
           body_ + "}";
  }

 private:
  bool chance(double share) { return random_.uniform() < share; }
  void line(const std::string& text) { body_ += text + "\n"; }

  void requantise() {
    const int64_t zero = (chance(0.3) ? 0 : random_.between(100, 150)) - (type_ == "int8" ? 128 : 0);
    const std::string grid = fmt::format("{:.3f}, Cast({}, to = {})", 0.02 + 0.05 * random_.uniform(), zero, type_);
    for (int times = chance(0.2) ? 2 : 1; times > 0; --times)
      line(fmt::format("x = DequantizeLinear(QuantizeLinear(x, {0}), {0})", grid));
  }

  void move() {
    constexpr std::array moves{"x = Transpose(x, perm = [0, 2, 3, 1])",
                               "x = MaxPool(x, kernel_shape = [3, 3], pads = [1, 1, 1, 1])",
                               "front, back = Split(x, [1, 3], axis = 1)\nx = Concat(back, front, axis = 1)"};
    line(moves[random_.between(0, moves.size() - 1)]);
  }

  /// Its integers span the whole range, so that a kernel that saturates would show.
  void weight(const char* name, double gain, int axis) {
    const std::string steps =
        chance(0.5) ? fmt::format("Mul([1, 1.5, 2, 1], {}), Cast([0, 0, 0, 0], to = int8), axis = {}", gain / 100, axis)
                    : fmt::format("{}, Cast(0, to = int8)", gain / 100);
    line(fmt::format("w = DequantizeLinear(QuantizeLinear(Mul({0}, {1}), {2}), {2})", name, gain, steps));
  }

  void convolve() {
    weight("kernel", 0.2, 0);
    line(fmt::format("x = Conv(x, w, {}, pads = [1, 1, 1, 1])", chance(0.7) ? "b" : "none"));
    if (chance(0.3)) line("x = BatchNormalization(Div(x, Reshape(b, [4, 1, 1])), b, b, Neg(b), Abs(b))");
  }

  void multiply() {
    const int64_t kind = random_.between(0, 2);
    weight("matrix", 0.5, kind == 0 ? 1 : 0);
    const char* bias = chance(0.5) ? "b" : "none";
    if (kind == 2) {
      line(fmt::format("x = Reshape(Gemm(Flatten(x, axis = 3), w, {}, transB = 1), [2, 4, 4, 4])", bias));
      return;
    }
    line(kind == 0 ? "x = MatMul(x, w)" : "x = MatMul(x, Transpose(w))");
    if (*bias == 'b') line("x = Add(b, x)");
  }

  Random random_;
  std::string type_, body_;
};

size_t floatProducts(const Model& model) {
  return countOf(model, "Conv") + countOf(model, "Gemm") + countOf(model, "MatMul");
}

/// Mixed types saturate on AVX2, and int8 is slow there.
bool multipliesOnlyUnsigned(const Model& model) {
  return std::ranges::all_of(model.nodes(), [&](NodeId id) {
    const Node& node = model[id];
    const bool isLinear = node.op.isOneOf({"QLinearConv", "QLinearMatMul"});
    if (!isLinear && !node.op.isOneOf({"ConvInteger", "MatMulInteger"})) return true;
    const auto isUnsigned = [&](size_t slot) { return model[node.inputs[slot]].facts.type.element == DataType::UInt8; };
    return isUnsigned(0) && isUnsigned(isLinear ? 3 : 1);
  });
}

Verification afterShifting(const std::string& bound, const std::string& steps) {
  const RuleText text("lossy rule shift { match { y = QuantizeLinear(Relu(x), s) }\n" + bound +
                      "\nrewrite { y = QuantizeLinear(Add(Max(x, 0), Mul(s, " + steps + ")), s) } }");
  Workspace workspace(exampleModel("(x: float[256]) { y = QuantizeLinear(Relu(x), 0.02) }"));
  workspace.applyRules(text.rules());
  return verified(workspace, false);
}

class QuantizedTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void randomNetworksBecomeIntegerOnes() {
    const Rules rules = builtIn({"quantized"});
    std::map<std::string, size_t> applied;
    for (uint64_t seed = 1; seed <= 80; ++seed) {
      const std::string text = RandomNetwork(seed).text();
      Workspace workspace(exampleModel(text, std::array{13, 18, 21}[seed % 3]));
      workspace.applyRules(rules);
      const Verification verdict = verified(workspace);
      const std::string context =
          fmt::format("seed {}: {}\n{}\n{}", seed, verdict.summary(), operatorsOf(workspace.model()), text);
      QVERIFY2(verdict.result == Result::Same || verdict.result == Result::Drift, context.c_str());
      QVERIFY2(floatProducts(workspace.model()) == 0, context.c_str());
      QVERIFY2(multipliesOnlyUnsigned(workspace.model()), context.c_str());
      applied.merge(workspace.applied());
      QVERIFY2(!workspace.applyRules(rules), context.c_str());
    }
    for (const char* rule : {"qlinear_conv", "qlinear_matmul", "conv_integer", "matmul_integer", "quantize_relu",
                             "quantize_earlier", "dequantize_split", "dequantize_concat", "quantized_conv_batchnorm"})
      QVERIFY2(applied.contains(rule), rule);
  }

  void weightsBecomeUnsigned() {
    Workspace workspace(exampleModel(R"((a: uint8[2, 8], w: const int8[8, 3]) {
      y = MatMul(DequantizeLinear(a, 0.1), DequantizeLinear(w, 0.1)) })"));
    workspace.applyRules(builtIn({"quantized"}));
    const Model& model = workspace.model();
    QCOMPARE(operatorsOf(model), "MatMulInteger Cast Mul");
    const std::vector<ValueId>& inputs = model[model.everWith(Op("MatMulInteger"))[0]].inputs;
    QCOMPARE(typeText(model[inputs[1]].constant->type()), "uint8 8×3");
    QCOMPARE(model[inputs[3]].constant->text(), "128");
  }

  void aLossyRuleIsHeldToItsBound() {
    const Verification kept = afterShifting("within 1", "0.9");
    QVERIFY(kept.result == Result::Drift);
    QCOMPARE(kept.rewritesSame, 1U);
    const Verification broken = afterShifting("within 1", "1.5");
    QVERIFY(broken.result == Result::Different);
    QCOMPARE(broken.rule, "shift");
    VERIFY_HAS(broken.reason, "the rule allows 1");
    QVERIFY(afterShifting("", "1.5").result == Result::Drift);
  }

  void aConvHasSpareChannelsWhereTheyCanBeCutOff() {
    // The operators, and the channels that the product has.
    const auto resultFor = [](int channels, int groups, const std::vector<Op>& listed = {}, bool isConstant = true) {
      const std::string weight = fmt::format("uint8[{}, 1, 1, 1] w", channels);
      const std::string data = fmt::format(", {} = {{{}}}", weight, join(std::vector<std::string>(channels, "3")));
      Model model = modelOf(fmt::format(
          "g (uint8[1, {0}, 8, 8] x{1}) => (uint8[] y) <float s = {{0.1}}{2}> {{ a = DequantizeLinear(x, s)\n"
          "  b = DequantizeLinear(w, s)  c = Conv<group = {0}>(a, b)  y = QuantizeLinear(c, s) }}",
          groups, isConstant ? "" : ", " + weight, isConstant ? data : ""));
      if (!listed.empty()) model.target = std::make_shared<Target>("", 18, listed);
      applyRules(model, builtIn({"qlinear_conv"}));
      std::string result = operatorsOf(model);
      for (const NodeId id : model.nodes()) {
        if (model[id].op.is("QLinearConv")) result += " " + typeText(model[model[id].inputs[3]].facts.type);
      }
      return result;
    };
    const Op conv("QLinearConv");
    QCOMPARE(resultFor(32, 1), "QLinearConv uint8 32×1×1×1");
    QCOMPARE(resultFor(48, 1), "QLinearConv uint8 48×1×1×1");
    QCOMPARE(resultFor(49, 1), "QLinearConv Slice uint8 64×1×1×1");
    QCOMPARE(resultFor(32, 2), "QLinearConv uint8 32×1×1×1");
    QCOMPARE(resultFor(34, 2), "QLinearConv Gather uint8 64×1×1×1");
    QCOMPARE(resultFor(34, 2, {conv, Op("Slice")}), "QLinearConv uint8 34×1×1×1");
    QCOMPARE(resultFor(24, 1, {conv}), "QLinearConv uint8 24×1×1×1");
    QCOMPARE(resultFor(24, 1, {conv, Op("Slice")}), "QLinearConv Slice uint8 32×1×1×1");
    QCOMPARE(resultFor(24, 1, {}, false), "Gather QLinearConv Slice uint8 32×1×1×1");
    QCOMPARE(resultFor(24, 1, {conv, Op("Slice")}, false), "QLinearConv uint8 24×1×1×1");
  }

  void spareChannelsStayUntilAConvMixesThem() {
    const auto weight = [](const char* name, int outputs, int inputs) {
      std::vector<std::string> numbers(static_cast<size_t>(outputs) * inputs);
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::to_string(i * 37 % 256);
      return fmt::format("uint8[{}, {}, 1, 1] {} = {{{}}}", outputs, inputs, name, join(numbers));
    };
    Workspace workspace(modelOf(
        fmt::format("g (uint8[1, 2, 6, 6] x) => (uint8[] y) <float s = {{0.01}}, uint8 z = {{128}}, {}, {}, {},\n"
                    "  int64[1] first = {{0}}, int64[1] last = {{24}}, int64[1] axis = {{1}}> {{\n"
                    "  a = QLinearConv(x, s, z, u, s, z, s, z)  b = Slice(a, first, last, axis)\n"
                    "  c = MaxPool<kernel_shape = [2, 2]>(b)  d = QLinearConv<group = 24>(c, s, z, v, s, z, s, z)\n"
                    "  y = QLinearConv(d, s, z, w, s, z, s, z) }}",
                    weight("u", 32, 2), weight("v", 24, 1), weight("w", 4, 24))));
    workspace.applyRules(builtIn({"quantized"}));
    QCOMPARE(operatorsOf(workspace.model()), "QLinearConv MaxPool QLinearConv QLinearConv");
    const Verification verdict = verified(workspace);
    QVERIFY2(verdict.result == Result::Same && verdict.maxError == 0, verdict.summary().c_str());
  }

  void pairedColumnsGiveTheSameBits() {
    Random random(5);
    size_t paired = 0;
    for (int round = 0; round < 24; ++round) {
      const int64_t kernel = random.between(2, 5);
      const int64_t step = random.between(1, 3);
      const std::array pads{random.between(0, 2), random.between(0, 2), random.between(0, 2), random.between(0, 2)};
      const int64_t columns = random.between(32, 35);
      // Some inputs have columns that no window reaches.
      const int64_t width = (columns - 1) * step + kernel - pads[1] - pads[3] + random.between(0, step - 1);
      const int64_t outputs = std::array{2, 8, 12, 24}[random.between(0, 3)];
      std::vector<int64_t> weights(outputs * 2 * 2 * kernel);
      for (int64_t& weight : weights) weight = random.between(0, 255);
      Workspace workspace(modelOf(fmt::format(
          "g (uint8[n, 2, 5, {0}] x) => (uint8[] y) <float s = {{0.01}}, float t = {{0.05}}, uint8 z = {{120}},\n"
          "  uint8[{1}, 2, 2, {2}] w = {{{3}}}> {{\n"
          "  y = QLinearConv<strides = [{4}, {4}], pads = [{5}]>(x, s, z, w, s, z, t, z) }}",
          width, outputs, kernel, fmt::join(weights, ", "), step, fmt::join(pads, ", "))));
      workspace.applyRules(builtIn({"quantized"}));
      // Twice 12 channels are a width that processors with AMX get wrong.
      const bool pairs = columns % 2 == 0 && outputs != 12;
      QCOMPARE(operatorsOf(workspace.model()), pairs ? "QLinearConv Transpose Reshape Transpose" : "QLinearConv");
      if (!pairs) continue;
      ++paired;
      const Verification verdict = verified(workspace);
      QVERIFY2(verdict.result == Result::Same && verdict.maxError == 0, verdict.summary().c_str());
    }
    QCOMPARE_GT(paired, 4U);
  }

  void aSoftmaxOverChannelsTransposesItsIntegers() {
    const auto resultFor = [](const char* shape) {
      Model model =
          modelOf(fmt::format("g (uint8[{}] x) => (uint8[] y) <float s = {{0.02}}, float t = {{0.004}}> {{\n"
                              "  a = DequantizeLinear(x, s)  b = Softmax<axis = 1>(a)  y = QuantizeLinear(b, t) }}",
                              shape));
      applyRules(model, builtIn({"quantized"}));
      return operatorsOf(model);
    };
    QCOMPARE(resultFor("n, 5, 4, 6"), "Transpose Reshape Cast Mul Softmax QuantizeLinear Reshape Transpose");
    for (const char* shape : {"n, 5, 1, 1", "n, 5, h, 6", "n, c, 4, 6", "0, 5, 4, 6", "64, 5"})
      QCOMPARE(resultFor(shape), "Cast Mul Softmax QuantizeLinear");
  }

  void onlyQuantizedIsLossy() {
    QVERIFY(std::ranges::none_of(builtIn({"default", "ort", "ort_gpu"}), &Rule::lossy));
    for (const Rule* rule : builtIn({"quantized"}))
      QCOMPARE(std::ranges::any_of(rule->conditions, &Statement::isTolerance), rule->lossy);
  }

  void exportsStayClose() {
    for (const Path& path : exportsOf({"resnet_qdq"}, {"resnet18_qdq", "qat_fake_quant"})) {
      Workspace workspace(loadModel(path));
      workspace.applyRules(builtIn({"quantized"}));
      QCOMPARE(floatProducts(workspace.model()), 0U);
      const Verification verdict = verified(workspace);
      QVERIFY2(verdict.result == Result::Drift && verdict.maxError < 0.1, verdict.summary().c_str());
      QCOMPARE(verdict.rewritesUndecided, 0U);
    }
  }
};

GRAFT_TEST(QuantizedTest);

}  // namespace
}  // namespace graft::test

#include "quantized_test.moc"
