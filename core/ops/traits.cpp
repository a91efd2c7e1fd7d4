#include "core/ops/traits.h"

#include <vector>

#include "core/ops/definition.h"

namespace graft {
namespace {

class OpSet {
 public:
  OpSet(std::initializer_list<std::string_view> types) {
    for (const std::string_view type : types) {
      const uint32_t index = Op(type).index();
      if (index >= members_.size()) members_.resize(index + 1);
      members_[index] = true;
    }
  }
  bool contains(Op op) const { return op.index() < members_.size() && members_[op.index()]; }

 private:
  std::vector<bool> members_;
};

}  // namespace

bool isCommutative(Op op) {
  static const OpSet set{"Add", "Mul", "And",  "Or",         "Xor",       "Equal",     "Max",
                         "Min", "Sum", "Mean", "BitwiseAnd", "BitwiseOr", "BitwiseXor"};
  return set.contains(op);
}

bool isBroadcasting(Op op) {
  static const OpSet set{"Sub",   "Div",     "Pow", "Mod", "Less", "LessOrEqual", "Greater", "GreaterOrEqual",
                         "Where", "BitShift"};
  return isCommutative(op) || set.contains(op);
}

bool keepsTypeAndShape(Op op) {
  static const OpSet set{"Abs",
                         "Acos",
                         "Acosh",
                         "Asin",
                         "Asinh",
                         "Atan",
                         "Atanh",
                         "Ceil",
                         "Celu",
                         "Clip",
                         "Cos",
                         "Cosh",
                         "CumSum",
                         "Elu",
                         "Erf",
                         "Exp",
                         "Floor",
                         "Gelu",
                         "GroupNormalization",
                         "HardSigmoid",
                         "HardSwish",
                         "Hardmax",
                         "InstanceNormalization",
                         "LeakyRelu",
                         "Log",
                         "LogSoftmax",
                         "MeanVarianceNormalization",
                         "Mish",
                         "Neg",
                         "Not",
                         "PRelu",
                         "Reciprocal",
                         "Relu",
                         "RotaryEmbedding",
                         "Round",
                         "Selu",
                         "Sigmoid",
                         "Sign",
                         "Sin",
                         "Sinh",
                         "Softmax",
                         "Softplus",
                         "Softsign",
                         "Sqrt",
                         "Swish",
                         "Tan",
                         "Tanh",
                         "Trilu"};
  return set.contains(op);
}

bool isReduction(Op op) { return op.domain().empty() && op.type().starts_with("Reduce"); }

bool slidesWindow(Op op) {
  static const OpSet set{"Conv", "ConvTranspose", "ConvInteger", "QLinearConv", "MaxPool", "AveragePool", "LpPool"};
  return set.contains(op);
}

bool isRandom(Op op) {
  static const OpSet set{"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike",
                         "Bernoulli",    "Multinomial",      "Dropout"};
  return std::ranges::any_of(operatorsWithin(op), [](Op inner) { return set.contains(inner); });
}

}  // namespace graft
