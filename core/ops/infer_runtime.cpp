// Inference for ONNX Runtime's own operators. Where one is a standard operator with extras, that one's does the work.
#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/infer.h"

namespace graft {
namespace {

using Outputs = std::vector<Facts>;

void setOutput(Outputs& outputs, size_t index, Type type) {
  if (index < outputs.size()) outputs[index].type = std::move(type);
}

/// The shape that a standard operator gives for these shapes, with the attributes of `call` that it has too.
std::optional<Shape> shapeFrom(std::string_view type, const std::vector<std::optional<Shape>>& shapes, const Call& call,
                               const std::vector<Attribute>& more = {}) {
  const Op op(type);
  const auto facts = mapped(shapes, [](const std::optional<Shape>& shape) { return Facts{{DataType::Float, shape}}; });
  std::vector attributes(call.attributes.begin(), call.attributes.end());
  std::erase_if(attributes, [&](const Attribute& item) { return !newestForm(op)->find(item.name); });
  append(attributes, more);
  const Inferred inferred =
      infer({op, INT32_MAX, mapped(facts, [](const Facts& item) { return Input{&item}; }), std::move(attributes), 1});
  if (!inferred.error.empty()) throw Error(inferred.error);
  return inferred.outputs[0].type.shape;
}

/// An input's shape, of unknown sizes where its rank is not known.
Shape shapeOfRank(const Call& call, size_t slot, std::initializer_list<size_t> ranks) {
  const Shape shape = call.type(slot).shape.value_or(Shape(*ranks.begin()));
  if (!contains(ranks, shape.size()))
    fail("{}'s {} cannot have {} axes", call.op.type(), call.form->own->inputs[slot].name, shape.size());
  return shape;
}

Dim attributeSize(const Call& call, std::string_view name) {
  const auto number = call.integer(name);
  return number > 0 ? Dim(*number) : Dim();
}

void likeInput(const Call& call, Outputs& outputs) { outputs[0].type = call.type(0); }

void inferSimplifiedNorm(const Call& call, Outputs& outputs) {
  outputs[0].type = {call.type(1).element, call.type(0).shape};
}

void inferSkipNorm(const Call& call, Outputs& outputs) {
  shapeOfRank(call, 0, {3, 2});
  shapeOfRank(call, 1, {3, 2});
  for (const size_t index : {0, 3}) setOutput(outputs, index, call.type(0));
  for (const size_t index : {1, 2}) setOutput(outputs, index, {DataType::Float});
}

void inferEmbedding(const Call& call, Outputs& outputs) {
  const Shape ids = shapeOfRank(call, 0, {2});
  const Type sum{call.type(2).element, Shape{ids[0], ids[1], shapeOfRank(call, 2, {2})[1]}};
  for (const size_t index : {0, 2}) setOutput(outputs, index, sum);
  setOutput(outputs, 1, {DataType::Int32, Shape{ids[0]}});
}

void inferFusedMatMul(const Call& call, Outputs& outputs) {
  const auto operand = [&](size_t slot, const std::string& letter) -> std::optional<Shape> {
    std::optional<Shape> shape = call.type(slot).shape;
    const auto moves = call.integer("transBatch" + letter);
    const auto swaps = call.integer("trans" + letter);
    if (!shape || !moves || !swaps) return std::nullopt;
    if (shape->size() < 2) return shape;
    if (*moves != 0) std::rotate(shape->begin(), shape->begin() + 1, shape->end() - 1);
    if (*swaps != 0) std::swap(shape->end()[-2], shape->back());
    return shape;
  };
  outputs[0].type = {call.type(0).element, shapeFrom("MatMul", {operand(0, "A"), operand(1, "B")}, call)};
}

/// For an operator whose shapes are those of a standard one on its first input and another.
auto shapedLike(std::string_view type, size_t other, size_t slotOfElement = 0) {
  return [=](const Call& call, Outputs& outputs) {
    outputs[0].type = {call.input(slotOfElement) ? call.type(slotOfElement).element : DataType::Float,
                       shapeFrom(type, {call.type(0).shape, call.type(other).shape}, call)};
  };
}

void inferGlobalPool(const Call& call, Outputs& outputs) {
  outputs[0].type = call.type(0);
  std::optional<Shape>& shape = outputs[0].type.shape;
  const auto last = call.integer("channels_last");
  if (!shape || shape->size() < 3 || !last) {
    shape.reset();
    return;
  }
  std::fill_n(shape->begin() + (*last == 0 ? 2 : 1), shape->size() - 2, 1);
}

void inferBlockProduct(const Call& call, Outputs& outputs) {
  outputs[0].type = call.type(0);
  if (auto& shape = outputs[0].type.shape; shape && !shape->empty())
    shape->back() = attributeSize(call, call.integer("transB") == 0 ? "K" : "N");
}

void inferQuantize(const Call& call, Outputs& outputs) {
  outputs[0].type = {call.input(2) ? call.type(2).element : DataType::UInt8, call.type(0).shape};
}

void inferDequantize(const Call& call, Outputs& outputs) {
  outputs[0].type = {call.type(1).element, call.type(0).shape};
}

void inferQuantisedWhere(const Call& call, Outputs& outputs) {
  outputs[0].type = {call.type(1).element,
                     shapeFrom("Sum", {call.type(0).shape, call.type(1).shape, call.type(4).shape}, call)};
}

void inferQuantisedConcat(const Call& call, Outputs& outputs) {
  std::vector<std::optional<Shape>> shapes;
  for (size_t slot = 2; slot < call.inputs.size(); slot += 3) shapes.push_back(call.type(slot).shape);
  outputs[0].type = {call.type(1).element, shapeFrom("Concat", shapes, call)};
}

void inferQuantisedMean(const Call& call, Outputs& outputs) {
  std::vector attributes(call.attributes.begin(), call.attributes.end());
  // Its axes are an attribute, as they were at this opset.
  const Inferred inferred = infer({Op("ReduceMean"), 13, {call.input(0)}, std::move(attributes), 1});
  if (!inferred.error.empty()) throw Error(inferred.error);
  outputs[0].type = inferred.outputs[0].type;
}

/// For a Conv or a pool that may have its channels last.
auto windowLike(std::string_view type, size_t slotOfElement) {
  return [=](const Call& call, Outputs& outputs) {
    outputs[0].type.element = call.type(slotOfElement).element;
    const auto last = call.integer("channels_last");
    std::vector shapes{call.type(0).shape};
    if (!last || shapes[0].value_or(Shape()).size() < 3) return;
    if (*last != 0) std::rotate(shapes[0]->begin() + 1, shapes[0]->end() - 1, shapes[0]->end());
    if (type == "Conv") shapes.push_back(call.type(3).shape);
    std::optional<Shape>& shape = outputs[0].type.shape = shapeFrom(type, shapes, call);
    if (*last != 0 && shape && shape->size() > 2) std::rotate(shape->begin() + 1, shape->begin() + 2, shape->end());
  };
}

void inferBlockGather(const Call& call, Outputs& outputs) {
  outputs[0].type.element = call.type(2).element;
  const auto axis = call.integer("gather_axis");
  std::optional<Shape> table = call.type(0).shape;
  if (!axis || !table || table->empty() || call.type(0).element == DataType::Unknown) return;
  if (call.type(0).element == DataType::UInt8)
    table->back() = table->back() * Dim(8).exactlyDividedBy(attributeSize(call, "bits"));
  outputs[0].type.shape = shapeFrom("Gather", {table, call.type(1).shape}, call, {Attribute::of("axis", *axis)});
}

void inferQuantisedEmbedding(const Call& call, Outputs& outputs) {
  inferEmbedding(call, outputs);
  outputs[0].type.element = DataType::Float;
}

void inferQuantisedLstm(const Call& call, Outputs& outputs) {
  const Shape input = shapeOfRank(call, 0, {3});
  const Dim directions = shapeOfRank(call, 1, {3})[0];
  const Dim hidden = attributeSize(call, "hidden_size");
  setOutput(outputs, 0, {DataType::Float, Shape{input[0], directions, input[1], hidden}});
  for (const size_t index : {1, 2}) setOutput(outputs, index, {DataType::Float, Shape{directions, input[1], hidden}});
}

void inferQuantisedAttention(const Call& call, Outputs& outputs) {
  const DataType element = call.type(2).element;
  const Shape input = shapeOfRank(call, 0, {3});
  const Dim width = shapeOfRank(call, 1, {2})[1].exactlyDividedBy(3);
  outputs[0].type = {element, Shape{input[0], input[1], width}};
  const Dim heads = attributeSize(call, "num_heads");
  const Dim past = call.input(8) ? shapeOfRank(call, 8, {5})[3] : 0;
  const Dim keys = call.integer("past_present_share_buffer").value_or(0) == 0 ? past + input[1] : Dim();
  setOutput(outputs, 1, {element, Shape{2, input[0], heads, keys, width.exactlyDividedBy(heads)}});
}

void inferMultiHead(const Call& call, Outputs& outputs) {
  const DataType element = call.type(0).element;
  const Shape query = shapeOfRank(call, 0, {3, 5});
  const Dim heads = attributeSize(call, "num_heads");
  // Keys and values that are packed into another input are as wide as the queries.
  const Dim width = query.size() == 5 ? query[2] * query[4] : query[2];
  const Shape value = call.input(2) ? call.type(2).shape.value_or(Shape(3)) : Shape{query[0], {}, width};
  if (value.size() != 3 && value.size() != 4) fail("MultiHeadAttention's value cannot have {} axes", value.size());
  const Dim valueWidth = value.size() == 4 ? value[1] * value[3] : value[2];
  outputs[0].type = {element, Shape{query[0], query[1], valueWidth}};
  const bool sharesBuffer = static_cast<bool>(call.input(8));
  const Dim past = call.input(6) ? shapeOfRank(call, 6, {4})[2] : 0;
  const Dim keys = sharesBuffer ? past : past + value.end()[-2];
  setOutput(outputs, 1, {element, Shape{query[0], heads, keys, width.exactlyDividedBy(heads)}});
  setOutput(outputs, 2, {element, Shape{query[0], heads, keys, valueWidth.exactlyDividedBy(heads)}});
  setOutput(outputs, 3, {DataType::Unknown, Shape{query[0], heads, query[1], sharesBuffer ? Dim() : keys}});
}

void inferPackedAttention(const Call& call, Outputs& outputs) {
  const DataType element = call.type(0).element;
  const Shape input = shapeOfRank(call, 0, {3});
  const Sizes widths = call.integers("qkv_hidden_sizes").value_or(Sizes());
  const Dim width = widths.size() == 3                 ? Dim(widths[2])
                    : call.isGiven("qkv_hidden_sizes") ? Dim()
                                                       : shapeOfRank(call, 1, {2})[1].exactlyDividedBy(3);
  outputs[0].type = {element, Shape{input[0], input[1], width}};
  const Dim heads = attributeSize(call, "num_heads");
  const Dim past = call.input(4) ? shapeOfRank(call, 4, {5})[3] : 0;
  const Dim keys = call.integer("past_present_share_buffer") == 0 ? past + input[1] : past;
  setOutput(outputs, 1, {element, Shape{2, input[0], heads, keys, width.exactlyDividedBy(heads)}});
}

void inferGroupedAttention(const Call& call, Outputs& outputs) {
  const DataType element = call.type(0).element;
  const Shape query = shapeOfRank(call, 0, {3});
  const Dim heads = attributeSize(call, "num_heads");
  const Dim shared = attributeSize(call, "kv_num_heads");
  const Dim size = query[2].exactlyDividedBy(call.input(1) ? heads : heads + shared * 2);
  outputs[0].type = {element, Shape{query[0], query[1], size * heads}};
  // A past that is longer than all keys together is a buffer with room to spare, and keeps its length.
  const Dim past = call.input(3) ? shapeOfRank(call, 3, {4})[2] : 0;
  const std::vector<Dim> given = call.dims("total_sequence_length").value_or(std::vector<Dim>());
  const Dim total = given.size() == 1 ? given[0] : Dim();
  const Type cache{element, Shape{query[0], shared, Dim::max(total, past), size}};
  for (const size_t index : {1, 2}) setOutput(outputs, index, cache);
  setOutput(outputs, 3, {element, Shape{query[0], heads, query[1], total}});
}

}  // namespace

void inferRuntimeOperator(const Call& call, std::vector<Facts>& outputs) {
  static const std::unordered_map<std::string_view, std::function<void(const Call&, Outputs&)>> rules{
      {"Gelu", likeInput},
      {"FastGelu", likeInput},
      {"BiasGelu", likeInput},
      {"QuickGelu", likeInput},
      {"GroupNorm", likeInput},
      {"RotaryEmbedding", likeInput},
      {"QLinearSigmoid", likeInput},
      {"QLinearLeakyRelu", likeInput},
      {"QLinearSoftmax", likeInput},
      {"MoE", likeInput},
      {"QMoE", likeInput},
      {"QuantizeLinear", inferQuantize},
      {"DequantizeLinear", inferDequantize},
      {"QLinearWhere", inferQuantisedWhere},
      {"QLinearConcat", inferQuantisedConcat},
      {"QLinearReduceMean", inferQuantisedMean},
      {"QLinearAveragePool", windowLike("AveragePool", 0)},
      {"QLinearConv", windowLike("Conv", 7)},
      {"GatherBlockQuantized", inferBlockGather},
      {"QEmbedLayerNormalization", inferQuantisedEmbedding},
      {"DynamicQuantizeLSTM", inferQuantisedLstm},
      {"QAttention", inferQuantisedAttention},
      {"MatMulBnb4", inferBlockProduct},
      {"SimplifiedLayerNormalization", inferSimplifiedNorm},
      {"SkipLayerNormalization", inferSkipNorm},
      {"SkipSimplifiedLayerNormalization", inferSkipNorm},
      {"EmbedLayerNormalization", inferEmbedding},
      {"FusedMatMul", inferFusedMatMul},
      {"FusedGemm", shapedLike("Gemm", 1)},
      {"FusedConv", shapedLike("Conv", 1)},
      {"QLinearAdd", shapedLike("Add", 3)},
      {"QLinearMul", shapedLike("Mul", 3)},
      {"QGemm", shapedLike("Gemm", 3, 8)},
      {"MatMulIntegerToFloat", shapedLike("MatMul", 1, 2)},
      {"DynamicQuantizeMatMul", shapedLike("MatMul", 1)},
      {"QLinearGlobalAveragePool", inferGlobalPool},
      {"MatMulNBits", inferBlockProduct},
      {"MultiHeadAttention", inferMultiHead},
      {"Attention", inferPackedAttention},
      {"GroupQueryAttention", inferGroupedAttention},
  };
  rules.at(call.op.type())(call, outputs);
}

}  // namespace graft
