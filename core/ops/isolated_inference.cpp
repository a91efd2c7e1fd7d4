#include "core/ops/isolated_inference.h"

#include <absl/strings/str_split.h>
#include <onnx/shape_inference/implementation.h>

#include <atomic>
#include <set>

#include "core/base/error.h"
#include "core/ops/onnx_schemas.h"

namespace graft {
namespace {

std::atomic<std::string (*)(const std::string&)> asker = answerInference;

}  // namespace

bool isInferredInProcess(Op op) {
  static const std::set<std::string_view> guarded = absl::StrSplit(
      "Abs Acos Acosh Add And ArgMax ArgMin Asin Asinh Atan Atanh Attention AveragePool BatchNormalization BitShift "
      "BitwiseAnd BitwiseNot BitwiseOr BitwiseXor Cast CastLike Ceil Celu Clip Concat Constant ConstantOfShape Conv "
      "ConvInteger ConvTranspose Cos Cosh CumSum DepthToSpace DequantizeLinear Div Dropout DynamicQuantizeLinear "
      "Elu Equal Erf Exp Expand Flatten Floor Gather GatherElements GatherND Gelu Gemm GlobalAveragePool "
      "GlobalMaxPool Greater GreaterOrEqual GroupNormalization HardSigmoid HardSwish Identity InstanceNormalization "
      "IsInf IsNaN LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax MatMul MatMulInteger Max MaxPool "
      "Mean Min Mish Mod Mul Neg NonZero Not Or PRelu Pad Pow QLinearConv QLinearMatMul QuantizeLinear "
      "RMSNormalization Range Reciprocal ReduceL1 ReduceL2 ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
      "ReduceSumSquare Relu Reshape Resize RotaryEmbedding Round ScatterElements ScatterND Selu Shape Sigmoid Sign "
      "Sin Sinh Size Slice Softmax Softplus Softsign SpaceToDepth Split Sqrt Squeeze Sub Sum Tan Tanh Tile "
      "Transpose Trilu Unsqueeze Where Xor ",
      ' ', absl::SkipEmpty());
  return op.domain().empty() && guarded.contains(op.type());
}

std::string inferInIsolation(const std::string& question) {
  // Every layer of a model asks the same.
  constexpr size_t mostKeptBytes = 16U << 20U;
  struct Outcome {
    std::string answer;
    std::optional<std::string> failure;
  };
  thread_local std::unordered_map<std::string, Outcome> known;
  thread_local size_t keptBytes = 0;
  auto found = known.find(question);
  if (found == known.end()) {
    Outcome outcome;
    try {
      outcome.answer = asker.load()(question);
    } catch (const Crash& crash) {
      outcome.failure = crash.what();
    } catch (const Error& error) {
      // A busy machine may make it late, and that says nothing of the next time.
      throw FileError(error.what());
    }
    keptBytes += question.size();
    if (keptBytes > mostKeptBytes) {
      known.clear();
      keptBytes = question.size();
    }
    found = known.emplace(question, std::move(outcome)).first;
  }
  if (found->second.failure) throw Error(*found->second.failure);
  return found->second.answer;
}

void inferInIsolationWith(std::string (*ask)(const std::string& question)) { asker = ask; }

std::string answerInference(const std::string& question) {
  onnx::GraphProto graph;
  if (!graph.ParseFromString(question) || graph.node_size() != 1) fail("the question cannot be read");
  onnx::NodeProto& node = *graph.mutable_node(0);
  std::unordered_map<std::string, onnx::TypeProto*> types;
  for (onnx::ValueInfoProto& input : *graph.mutable_input()) types[input.name()] = input.mutable_type();
  std::unordered_map<std::string, const onnx::TensorProto*> constants;
  for (const onnx::TensorProto& tensor : graph.initializer()) constants[tensor.name()] = &tensor;
  onnx::shape_inference::DataValueMap elements;
  for (const onnx::ValueInfoProto& value : graph.value_info())
    elements[value.name()] = value.type().tensor_type().shape();
  const onnx::ShapeInferenceOptions options;
  onnx::shape_inference::InferenceContextImpl context(node, types, constants, {}, options, &elements);

  onnx::GraphProto answer;
  try {
    onnxSchema(node.op_type(), std::stoi(node.doc_string()), node.domain())
        ->GetTypeAndShapeInferenceFunction()(context);
    for (int i = 0; i < node.output_size(); ++i) *answer.add_output()->mutable_type() = *context.getOutputType(i);
  } catch (const std::exception& error) {
    answer.set_doc_string(error.what());
  }
  return answer.SerializeAsString();
}

}  // namespace graft
