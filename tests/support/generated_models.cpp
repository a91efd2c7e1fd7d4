#include "tests/support/generated_models.h"

#include "tests/support/generated_text.h"

namespace graft::test {
namespace generated {
namespace {

/// Pads so that a stride of 1 keeps the size.
std::string convCall(int64_t kernel, int64_t stride = 1, int64_t groups = 1) {
  return fmt::format("Conv <kernel_shape = [{0}, {0}], pads = [{1}, {1}, {1}, {1}], strides = [{2}, {2}], group = {3}>",
                     kernel, kernel / 2, stride, groups);
}

Name conv(GraphText& g, const std::string& module, const Name& x, int64_t from, int64_t to, int64_t kernel) {
  g.enter(module);
  return g.op(convCall(kernel),
              {x, g.weight("weight", {to, from, kernel, kernel}, 0.25), g.weight("bias", {to}, 0.25)});
}

std::string mobilenet() {
  GraphText g;
  const auto convNorm = [&](const std::string& module, const std::string& call, const Name& x, const Ints& kernel) {
    g.enter(module);
    const Ints channels{kernel[0]};
    return g.op("BatchNormalization",
                {g.op(call, {x, g.weight("weight", kernel, 0.5)}), g.weight("scale", channels, 0.25, 1),
                 g.weight("bias", channels, 0.25), g.weight("running_mean", channels, 0.25),
                 g.weight("running_var", channels, 0.5, 1)});
  };
  const auto hardSwish = [&](const Name& x) {
    const Name gate = g.op("Clip", {g.op("Add", {x, g.real(3)}), g.real(0), g.real(6)});
    return g.op("Div", {g.op("Mul", {x, gate}), g.real(6)});
  };
  Name x = g.input("float", "batch, 3, 16, 16", "image");
  x = g.op("Pad", {x, g.ints({0, 0, 0, 0, 0, 0, 1, 1})});
  x = hardSwish(convNorm("stem", "Conv <kernel_shape = [3, 3], strides = [2, 2]>", x, {8, 3, 3, 3}));
  const auto addBlock = [&](const std::string& block) {
    Name h = hardSwish(convNorm(block + "/expand", convCall(1), x, {16, 8, 1, 1}));
    h = hardSwish(convNorm(block + "/depthwise", convCall(3, 1, 16), h, {16, 1, 3, 3}));
    g.enter(block + "/se");
    Name gate = conv(g, block + "/se/fc1", g.op("GlobalAveragePool", {h}), 16, 4, 1);
    gate = conv(g, block + "/se/fc2", g.op("Relu", {gate}), 4, 16, 1);
    g.enter(block + "/se");
    h = convNorm(block + "/project", convCall(1), g.op("Mul", {h, g.op("HardSigmoid", {gate})}), {8, 16, 1, 1});
    g.enter(block);
    x = g.op("Add", {x, h});
  };
  addBlock("blocks.0");
  addBlock("blocks.1");
  x = hardSwish(convNorm("head", convCall(1), x, {16, 8, 1, 1}));
  g.enter("classifier");
  x = g.op("MatMul", {g.op("Flatten", {g.op("GlobalAveragePool", {x})}), g.weight("weight", {16, 10}, 0.25)});
  g.output(g.op("Add", {x, g.weight("bias", {10}, 0.25)}), "batch, 10", "logits");
  return g.text(11);
}

std::string nhwc() {
  GraphText g;
  const auto channelsLast = [&](const std::string& module, const Name& x, int64_t from) {
    g.enter(module);
    const Name y = conv(g, module, g.op("Transpose <perm = [0, 3, 1, 2]>", {x}), from, 8, 3);
    return g.op("Transpose <perm = [0, 2, 3, 1]>", {y});
  };
  const Name first = g.op("Relu", {channelsLast("conv1", g.input("float", "batch, 8, 12, 3", "image"), 3)});
  Name x = g.op("Mul", {channelsLast("conv2", first, 8), g.weight("gain", {8}, 0.25, 1)});
  x = g.op("Add", {g.op("Tanh", {x}), first});
  g.output(g.op("Sigmoid", {channelsLast("conv3", x, 8)}), "batch, 8, 12, 8", "features");
  return g.text(17);
}

std::string resnetQdq() {
  // One step for all activations, which stay within 4 of 0.
  constexpr double step = 1.0 / 31, weightStep = 1.0 / 700;
  GraphText g;
  const auto rounded = [&](const Name& x) {
    const Name scale = g.real(step), zero = g.constant("uint8", Ints{128});
    return g.op("DequantizeLinear", {g.op("QuantizeLinear", {x, scale, zero}), scale, zero});
  };
  const auto product = [&](const std::string& module, const std::string& call, const Name& x, const Ints& shape) {
    g.enter(module);
    const auto stored = [&](const char* type, const char* role, const Ints& sizes, double scale) {
      return g.op("DequantizeLinear",
                  {g.integerWeight(type, role, sizes, 127), g.real(scale), g.constant(type, Ints{0})});
    };
    return g.op(
        call, {x, stored("int8", "weight", shape, weightStep), stored("int32", "bias", {shape[0]}, step * weightStep)});
  };
  Name x = rounded(g.input("float", "batch, 3, 8, 8", "image"));
  x = rounded(g.op("Relu", {product("conv1", convCall(3), x, {8, 3, 3, 3})}));
  Name h = rounded(g.op("Relu", {product("layer1/conv1", convCall(3), x, {8, 8, 3, 3})}));
  h = rounded(product("layer1/conv2", convCall(3), h, {8, 8, 3, 3}));
  g.enter("layer1");
  x = rounded(g.op("Relu", {g.op("Add", {h, x})}));
  g.enter("pool");
  x = rounded(g.op("MaxPool <kernel_shape = [2, 2], strides = [2, 2]>", {x}));
  x = rounded(g.op("Flatten", {x}));
  g.output(rounded(product("fc", "Gemm <transB = 1>", x, {10, 128})), "batch, 10", "logits");
  return g.text(13);
}

// The function and the subgraphs each hold something for the default rules to rewrite.
constexpr const char* branches = R"(<ir_version: 8, opset_import: ["" : 17, "local" : 1]>
main_graph (float[batch, 4] x) => (float[batch, 4] y) <
  float[4, 4] w = {0.5, -0.25, 0.125, 0.75, -0.5, 0.25, 0.625, -0.125,
                   0.375, 0.5, -0.75, 0.25, 0.125, -0.625, 0.25, 0.5},
  float[4] b = {0.25, -0.5, 0.125, 0.375}, float zero = {0}, int64 rounds = {3}, bool always = {1}
> {
  gated = local.Gate(x)
  sum = ReduceSum <keepdims = 0> (x)
  positive = Greater(sum, zero)
  chosen = If (positive) <
    then_branch = projected () => (float[batch, 4] shifted) {
      product = MatMul(gated, w)
      shifted = Add(product, b)
    },
    else_branch = negated () => (float[batch, 4] opposite) {
      copy = Identity(gated)
      opposite = Neg(copy)
    }>
  last = Loop (rounds, always, chosen) <
    body = step (int64 i, bool running, float[batch, 4] state) => (bool again, float[batch, 4] next) {
      again = Identity(running)
      mixed = MatMul(state, w)
      biased = Add(mixed, b)
      next = Tanh(biased)
    }>
  y = local.Gate(last)
}
<domain: "local", opset_import: ["" : 17]>
Gate (value) => (result) {
  same = Identity(value)
  gate = Sigmoid(same)
  result = Mul(value, gate)
}
)";

}  // namespace
}  // namespace generated

const std::vector<GeneratedModel>& generatedModels() {
  using namespace generated;
  static const std::vector<GeneratedModel> models{
      {"bert", bert()},           {"gpt", gpt()},   {"llama", llama(false)},     {"llama_fp16", llama(true)},
      {"mobilenet", mobilenet()}, {"nhwc", nhwc()}, {"resnet_qdq", resnetQdq()}, {"branches", branches}};
  return models;
}

}  // namespace graft::test
