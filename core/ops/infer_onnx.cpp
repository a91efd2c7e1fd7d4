// Runs ONNX's inference function on one call. Graft's symbolic sizes pass through it as numbered parameters.
#include <onnx/defs/schema.h>

#include <list>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/contents.h"
#include "core/ops/infer.h"
#include "core/ops/isolated_inference.h"
#include "core/ops/onnx_schemas.h"
#include "core/ops/protos.h"

namespace graft {
namespace {

class Context : public onnx::InferenceContext {
 public:
  explicit Context(const Call& call) : call_(call), inputs_(call.inputs.size()), outputs_(call.outputCount) {
    for (const Attribute& attribute : call.attributes) attributes_.push_back(convert(attribute));
    for (size_t i = 0; i < inputs_.size(); ++i) write(call.type(i), inputs_[i]);
  }

  Type output(size_t index) const {
    const onnx::TypeProto& proto = outputs_[index];
    if (proto.value_case() == onnx::TypeProto::VALUE_NOT_SET) return {};
    if (!proto.has_tensor_type()) return {.composite = std::make_shared<std::string>(withoutSymbols(proto))};
    Type type{static_cast<DataType>(proto.tensor_type().elem_type())};
    if (!proto.tensor_type().has_shape()) return type;
    Shape& shape = type.shape.emplace();
    for (const auto& dim : proto.tensor_type().shape().dim()) {
      if (dim.has_dim_value()) {
        shape.push_back(dim.dim_value() < 0 ? Dim() : Dim(dim.dim_value()));
      } else {
        shape.push_back(dim.dim_param().starts_with(marker) ? symbols_[std::stoul(dim.dim_param().substr(1))] : Dim());
      }
    }
    return type;
  }

  /// The call as isolated_inference.h has it.
  std::string question() const {
    onnx::GraphProto graph;
    onnx::NodeProto& node = *graph.add_node();
    node.set_op_type(call_.op.type());
    node.set_domain(call_.op.domain());
    node.set_doc_string(std::to_string(call_.form->own->since));
    node.mutable_attribute()->Add(attributes_.begin(), attributes_.end());
    for (size_t i = 0; i < outputs_.size(); ++i) node.add_output("output");
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const std::string name = call_.input(i) ? std::to_string(i) : "";
      node.add_input(name);
      const auto declare = [&](onnx::ValueInfoProto* value) {
        value->set_name(name);
        return value->mutable_type();
      };
      if (call_.input(i)) *declare(graph.add_input()) = inputs_[i];
      if (const onnx::TensorShapeProto* elements = getSymbolicInput(i))
        *declare(graph.add_value_info())->mutable_tensor_type()->mutable_shape() = *elements;
      if (const onnx::TensorProto* data = getInputData(i)) (*graph.add_initializer() = *data).set_name(name);
    }
    return graph.SerializeAsString();
  }

  /// Returns what ONNX objected to, if anything.
  std::optional<std::string> takeAnswer(const std::string& answer) {
    onnx::GraphProto graph;
    if (!graph.ParseFromString(answer)) fail("the answer of ONNX's shape inference cannot be read");
    if (graph.has_doc_string()) return graph.doc_string();
    for (int i = 0; i < graph.output_size(); ++i) outputs_.at(i) = graph.output(i).type();
    return std::nullopt;
  }

  const onnx::AttributeProto* getAttribute(const std::string& name) const override {
    const auto found = std::ranges::find(attributes_, name, &onnx::AttributeProto::name);
    return found == attributes_.end() ? nullptr : &*found;
  }
  size_t getNumInputs() const override { return inputs_.size(); }
  size_t getNumOutputs() const override { return outputs_.size(); }
  const onnx::TypeProto* getInputType(size_t index) const override {
    return call_.input(index) ? &inputs_[index] : nullptr;
  }
  onnx::TypeProto* getOutputType(size_t index) override { return &outputs_.at(index); }
  onnx::GraphInferencer* getGraphAttributeInferencer(const std::string& /*name*/) override { return nullptr; }
  const onnx::SparseTensorProto* getInputSparseData(size_t /*index*/) const override { return nullptr; }

  const onnx::TensorProto* getInputData(size_t index) const override {
    constexpr uint64_t largestRead = 64U << 10U;
    const TensorPtr& constant = call_.input(index).constant;
    if (!constant || constant->byteSize() > largestRead || !isPlain(constant->element())) return nullptr;
    convert(*constant, data_.emplace_back());
    return &data_.back();
  }

  const onnx::TensorShapeProto* getSymbolicInput(size_t index) const override {
    if (!call_.input(index) || !call_.input(index).facts->elements) return nullptr;
    write(*call_.input(index).facts->elements, shapes_.emplace_back());
    return &shapes_.back();
  }

 private:
  static constexpr char marker = '\x01';

  void write(const Shape& shape, onnx::TensorShapeProto& proto) const {
    for (const Dim size : shape) {
      auto* dim = proto.add_dim();
      if (size.isKnown()) dim->set_dim_value(size.value());
      if (!size.isSymbolic()) continue;
      addOnce(symbols_, size);
      dim->set_dim_param(marker + std::to_string(std::ranges::find(symbols_, size) - symbols_.begin()));
    }
  }

  void write(const Type& type, onnx::TypeProto& proto) const {
    if (type.composite) {
      if (proto.ParseFromString(*type.composite)) clearSymbols(proto);
      return;
    }
    proto.mutable_tensor_type()->set_elem_type(static_cast<int>(type.element));
    if (type.shape) write(*type.shape, *proto.mutable_tensor_type()->mutable_shape());
  }

  /// The numbers of symbols mean nothing outside this call.
  static void clearSymbols(onnx::TypeProto& proto) {
    if (proto.has_sequence_type()) clearSymbols(*proto.mutable_sequence_type()->mutable_elem_type());
    if (proto.has_optional_type()) clearSymbols(*proto.mutable_optional_type()->mutable_elem_type());
    if (proto.has_map_type()) clearSymbols(*proto.mutable_map_type()->mutable_value_type());
    if (!proto.has_tensor_type() || !proto.tensor_type().has_shape()) return;
    for (auto& dim : *proto.mutable_tensor_type()->mutable_shape()->mutable_dim()) dim.clear_dim_param();
  }

  static std::string withoutSymbols(onnx::TypeProto proto) {
    clearSymbols(proto);
    return proto.SerializeAsString();
  }

  const Call& call_;
  std::vector<onnx::AttributeProto> attributes_;
  std::vector<onnx::TypeProto> inputs_, outputs_;
  mutable std::vector<Dim> symbols_;
  mutable std::list<onnx::TensorProto> data_;
  mutable std::list<onnx::TensorShapeProto> shapes_;
};

/// Throws for invalid operands that ONNX's inference would divide by or index with.
void checkOperands(const Call& call) {
  const Op op = call.op;
  const auto within = [&](std::string_view name, int64_t low, int64_t high) {
    const Attribute* given = call.attribute(name);
    const int64_t* value = given ? given->get<int64_t>() : nullptr;
    if (value && (*value < low || *value > high)) fail("{}'s {} cannot be {}", op.name(), name, *value);
  };
  const auto rank = call.type(0).rank();
  const auto outputs = static_cast<int64_t>(call.outputCount);
  const TensorPtr& second = call.input(1).constant;
  if (op.isOneOf({"DepthToSpace", "SpaceToDepth"})) within("blocksize", 1, INT32_MAX);
  if (op.is("Split")) within("num_outputs", outputs, outputs);
  if (op.is("GatherND") && rank) within("batch_dims", 0, *rank);
  if (op.is("LayerNormalization") && rank) within("axis", -*rank, *rank);
  if (op.is("Attention") && rank == 3) {
    within("q_num_heads", 1, INT32_MAX);
    within("kv_num_heads", 1, INT32_MAX);
  }
  if (op.isOneOf({"Reshape", "Expand", "ConstantOfShape", "Resize"})) {
    // It makes an axis for each element of the shape, even where it knows only how many there are.
    constexpr int64_t largestRank = 1 << 16;
    const size_t slot = op.is("ConstantOfShape") ? 0 : op.is("Resize") ? 3 : 1;
    for (const Dim size : call.type(slot).shape.value_or(Shape())) {
      if (size.isKnown() && size.value() > largestRank)
        fail("{}'s shape cannot have {} elements", op.name(), size.value());
    }
  }
  if (op.is("OneHot") && second && second->count() == 0) fail("OneHot's depth is empty");
  if (op.is("SplitToSequence") && second && second->sizes().empty() && isPlain(second->element()) &&
      second->number(0) < 1) {
    fail("SplitToSequence's parts need a size above 0");
  }
}

/// Whether the `...` of an Einsum stands for more axes in one input than in another, which may crash ONNX's inference.
bool hasUnevenEllipses(const Call& call) {
  const std::string equation = call.text("equation");
  const std::string_view terms = std::string_view(equation).substr(0, equation.find("->"));
  Sizes lengths;
  size_t slot = 0;
  for (const auto term : std::views::split(terms, ',')) {
    const auto rank = call.type(slot++).rank();
    const auto letters = std::ranges::count_if(term, [](char c) { return c != '.' && c != ' '; });
    if (rank && std::ranges::count(term, '.') > 0) lengths.push_back(*rank - letters);
  }
  sortUnique(lengths);
  return lengths.size() > 1;
}

/// The call, with a constant for each input whose elements are all known.
Call withKnownInputs(Call call) {
  for (Input& input : call.inputs) {
    // ONNX objects to a list of one as a bound of a Range if it sees the data, and runtimes take it.
    if (input && (!call.op.is("Range") || input.facts->type.rank() == 0)) input.constant = knownTensorOf(input);
  }
  return call;
}

void inferFromKnownInputs(const Call& call, std::vector<Facts>& outputs) {
  checkOperands(call);
  if (call.op.is("Einsum") && hasUnevenEllipses(call)) return;
  const onnx::OpSchema* schema = onnxSchema(call.op.type(), call.form->own->since, call.op.domain());
  if (!schema || !schema->has_type_and_shape_inference_function()) return;
  Context context(call);
  std::optional<std::string> objection;
  if (isInferredInProcess(call.op)) {
    try {
      schema->GetTypeAndShapeInferenceFunction()(context);
    } catch (const std::exception& error) {
      objection = error.what();
    }
  } else {
    objection = context.takeAnswer(inferInIsolation(context.question()));
  }
  if (objection) {
    // It also objects to inputs of which too little is known, and that proves nothing.
    const auto isKnown = [](const Input& in) {
      return !in || (in.facts->type.element != DataType::Unknown && in.facts->type.shape);
    };
    if (std::ranges::all_of(call.inputs, isKnown)) throw Error(*objection);
    return;
  }
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].type = context.output(i);
  forgetDisputedSizes(call, outputs);
}

}  // namespace

void inferWithOnnx(const Call& call, std::vector<Facts>& outputs) {
  inferFromKnownInputs(withKnownInputs(call), outputs);
}

}  // namespace graft
