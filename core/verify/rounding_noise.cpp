#include "core/verify/rounding_noise.h"

#include <fmt/format.h>

#include <limits>

#include "core/base/algorithm.h"
#include "core/ops/definition.h"
#include "core/ops/runtime_schemas.h"
#include "core/ops/traits.h"
#include "core/verify/half_precision.h"

namespace graft {
namespace {

/// Its result is a rounded sum or product of its first inputs.
bool combines(Op op) {
  if (op.definition()) return std::ranges::any_of(operatorsWithin(op), combines);
  return op.domain() == runtimeDomain || (isReduction(op) && !op.isOneOf({"ReduceMax", "ReduceMin"})) ||
         op.isOneOf({"Add",
                     "Sub",
                     "Sum",
                     "Mean",
                     "MatMul",
                     "Gemm",
                     "Einsum",
                     "Conv",
                     "ConvTranspose",
                     "AveragePool",
                     "GlobalAveragePool",
                     "CumSum",
                     "BatchNormalization",
                     "InstanceNormalization",
                     "LayerNormalization",
                     "RMSNormalization",
                     "GroupNormalization",
                     "Softmax",
                     "LogSoftmax",
                     "Attention",
                     "RotaryEmbedding",
                     "LSTM",
                     "GRU",
                     "RNN",
                     "DFT",
                     "STFT"});
}

/// What only selects, moves or compares is exact, so ties stay ties.
bool rounds(Op op) {
  if (op.definition()) return std::ranges::any_of(operatorsWithin(op), rounds);
  return combines(op) || isApproximated(op) ||
         op.isOneOf(
             {"Mul", "Div", "Pow", "Sqrt", "Reciprocal", "Exp", "Log", "HardSigmoid", "HardSwish", "DequantizeLinear"});
}

/// The largest relative noise. It is many units in the last place, since a sum of many terms rounds many times.
float noiseOf(DataType type) {
  switch (type) {
    case DataType::Float: return 1e-5F;
    case DataType::Double: return 2e-7F;  // Attributes such as epsilon are floats.
    case DataType::Float16: return 1e-3F;
    case DataType::BFloat16: return 8e-3F;
    default: return 0;
  }
}

struct Noise {
  /// Add or Mul.
  Op op;
  float low, high;
  size_t seed;
};

/// Floats of the shape of `like`.
std::string addRandom(NodeBuilder& nodes, const std::string& like, const Noise& noise) {
  constexpr int firstWithoutKernel = 22;
  if (nodes.opset() < firstWithoutKernel) {
    return nodes.add("RandomUniformLike", {like},
                     {Attribute::of("dtype", static_cast<int64_t>(DataType::Float)), Attribute::of("low", noise.low),
                      Attribute::of("high", noise.high), Attribute::of("seed", static_cast<float>(noise.seed))});
  }
  // ONNX Runtime has no random operator there but Dropout, whose mask picks one of the two ends. Its first draw is
  // nearly the same for seeds that lie close.
  const size_t spread = (noise.seed + 1) * 2654435761U % INT32_MAX;
  nodes.add("Dropout", {nodes.cast(like, DataType::Float), nodes.number(0.5), nodes.number(1, DataType::Bool)},
            {Attribute::of("seed", static_cast<int64_t>(spread))});
  const std::string mask = nodes.nextOutput();
  return nodes.add("Where", {mask, nodes.number(noise.low), nodes.number(noise.high)});
}

/// Adds nodes that define `to` as `from` with noise.
void addNoise(std::vector<AddedNode>& list, const std::string& from, const std::string& to, DataType type,
              const Noise& noise, int opset) {
  NodeBuilder nodes(list, "graft-random/" + to, opset);
  nodes.add(noise.op.type(), {from, nodes.cast(addRandom(nodes, from, noise), type)}, {}, to);
}

void instrument(const Model& model, NodeId id, Instrumented& written, bool isInFloat) {
  const Node& node = model[id];
  if (!rounds(node.op)) return;
  const auto typeOf = [&](ValueId value) { return value ? model[value].facts.type.element : DataType::Unknown; };
  const auto nameFor = [&](std::string_view part) { return fmt::format("graft-noise/{}/{}", id.index, part); };
  const auto runType = [&](DataType type) { return isInFloat && isHalf(type) ? DataType::Float : type; };
  // Run in float, only the constants of a half-precision node are rounded.
  const auto levelOf = [&](DataType type) { return runType(type) == type ? noiseOf(type) : noiseOf(type) / 4; };
  const int opset = model.opset(node.graph);
  const size_t seed = 4 * static_cast<size_t>(id.index);
  // The terms of a sum may cancel, and a sine of a huge number hangs on its last digit. So inputs get noise too.
  const bool magnifies = combines(node.op) || isApproximated(node.op) || node.op.isOneOf({"Exp", "Log"});
  for (size_t slot = 0; magnifies && slot < std::min<size_t>(node.inputs.size(), 2); ++slot) {
    const DataType type = typeOf(node.inputs[slot]);
    if (noiseOf(type) == 0 || (slot > 0 && model[node.inputs[slot]].constant)) continue;
    const std::string exact = std::exchange(written.inputs[slot], nameFor(std::to_string(slot)));
    addNoise(written.before, exact, written.inputs[slot], runType(type),
             {Op("Mul"), 1 - levelOf(type), 1 + levelOf(type), seed + slot}, opset);
  }
  const DataType type = node.outputs.empty() ? DataType::Unknown : typeOf(node.outputs[0]);
  if (noiseOf(type) == 0) return;
  const float smallest = runType(type) == DataType::Float16 ? 6e-8F : std::numeric_limits<float>::min();
  const float absolute = isApproximated(node.op)               ? noiseOf(runType(type)) / 50
                         : node.op.isOneOf({"Exp", "Softmax"}) ? 2 * smallest
                                                               : 0;
  const std::string result = std::exchange(written.outputs[0], nameFor("exact"));
  const std::string scaled = absolute > 0 ? nameFor("scaled") : result;
  addNoise(written.after, written.outputs[0], scaled, runType(type),
           {Op("Mul"), 1 - levelOf(type), 1 + levelOf(type), seed + 2}, opset);
  if (absolute > 0)
    addNoise(written.after, scaled, result, runType(type), {Op("Add"), -absolute, absolute, seed + 3}, opset);
}

}  // namespace

bool isApproximated(Op op) {
  if (op.definition()) return std::ranges::any_of(operatorsWithin(op), isApproximated);
  return op.isOneOf({"Sigmoid", "Tanh", "Erf", "Softplus", "Mish", "Swish", "Elu", "Selu", "Celu", "Sin", "Cos"}) ||
         op.type().ends_with("Gelu");
}

Instrument roundingNoise(const Model& model, bool isInFloat) {
  return [&model, isInFloat](NodeId id, Instrumented& written) { instrument(model, id, written, isInFloat); };
}

Instrument approximationNoise(const Model& model, bool isInFloat) {
  return [&model, isInFloat](NodeId id, Instrumented& written) {
    constexpr float error = 5e-7F;
    const Node& node = model[id];
    if (!isApproximated(node.op) || node.outputs.empty() || !node.outputs[0]) return;
    const DataType type = model[node.outputs[0]].facts.type.element;
    if (type != DataType::Float && !(isInFloat && isHalf(type))) return;
    const std::string result = std::exchange(written.outputs[0], fmt::format("graft-noise/{}/exact", id.index));
    addNoise(written.after, written.outputs[0], result, DataType::Float, {Op("Add"), -error, error, id.index},
             model.opset(node.graph));
  };
}

Instrument replacingInexact(const Model& model, std::vector<ValueId> values, double substitute, Inexact inexact,
                            bool isInFloat) {
  return [=, &model, values = std::move(values)](NodeId id, Instrumented& written) {
    for (size_t slot = 0; slot < model[id].outputs.size(); ++slot) {
      const ValueId output = model[id].outputs[slot];
      if (!contains(values, output)) continue;
      const DataType own = model[output].facts.type.element;
      const DataType type = isInFloat && isHalf(own) ? DataType::Float : own;
      const bool isDouble = type == DataType::Double;
      const double smallest = isDouble ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
      const double largest = isDouble                   ? std::numeric_limits<double>::max()
                             : own == DataType::Float16 ? 65'535
                                                        : std::numeric_limits<float>::max();
      const std::string exact = fmt::format("graft-inexact/{}", output.index);
      const std::string result = std::exchange(written.outputs[slot], exact);
      NodeBuilder nodes(written.after, exact, model.opset(model[id].graph));
      const std::string size = nodes.add("Abs", {exact});
      const auto isAbove = [&](double x) { return nodes.add("Greater", {size, nodes.number(x, type)}); };
      std::string isInexact = nodes.add("And", {isAbove(0), nodes.add("Less", {size, nodes.number(smallest, type)})});
      if (inexact.infinities) isInexact = nodes.add("Or", {isInexact, isAbove(largest)});
      if (inexact.notNumbers) isInexact = nodes.add("Or", {isInexact, nodes.add("Not", {isAbove(-1)})});
      nodes.add("Where", {isInexact, nodes.number(substitute, type), exact}, {}, result);
    }
  };
}

}  // namespace graft
