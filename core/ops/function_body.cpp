#include "core/ops/function_body.h"

#include <onnx/defs/function.h>
#include <onnx/defs/schema.h>

#include <utility>

#include "core/ops/onnx_schemas.h"
#include "core/ops/protos.h"

namespace graft {
namespace {

const onnx::OpSchema* newestSchema(Op op) {
  return op.domain().empty() ? onnxSchema(op.type(), newestOpset(), "") : nullptr;
}

onnx::NodeProto nodeOf(const Call& call, const std::vector<bool>& wanted) {
  onnx::NodeProto node;
  node.set_op_type(call.op.type());
  for (const Input& input : call.inputs) node.add_input(input ? "input" : "");
  for (const bool isWanted : wanted) node.add_output(isWanted ? "output" : "");
  for (const Attribute& attribute : call.attributes) *node.add_attribute() = convert(attribute);
  return node;
}

std::vector<onnx::TypeProto> typesOf(const Call& call) {
  std::vector<onnx::TypeProto> types(call.inputs.size());
  for (size_t i = 0; i < types.size(); ++i) {
    if (!call.inputs[i]) continue;
    onnx::TypeProto::Tensor& tensor = *types[i].mutable_tensor_type();
    tensor.set_elem_type(static_cast<int>(call.type(i).element));
    if (call.type(i).shape) tensor.mutable_shape();
    for (const Dim size : call.type(i).shape.value_or(Shape())) {
      onnx::TensorShapeProto::Dimension& dim = *tensor.mutable_shape()->add_dim();
      if (size.isKnown()) dim.set_dim_value(size.value());
    }
  }
  return types;
}

std::optional<onnx::FunctionProto> bodyOf(const onnx::OpSchema& schema, const onnx::FunctionBodyBuildContext& context) {
  try {
    if (!schema.HasContextDependentFunction()) {
      const onnx::FunctionProto* body = schema.GetFunction(schema.function_opset_versions().back());
      return body ? std::optional(*body) : std::nullopt;
    }
    onnx::FunctionProto body;
    if (schema.BuildContextDependentFunction(context, body, schema.context_dependent_function_opset_versions().back()))
      return body;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): that is how some builders decline.
  }
  return std::nullopt;
}

/// Gives the attributes that refer to the call's their values, and drops those that have none.
void resolveReferences(onnx::NodeProto& node, const onnx::OpSchema& schema,
                       const onnx::FunctionBodyBuildContext& context) {
  google::protobuf::RepeatedPtrField<onnx::AttributeProto> attributes;
  for (const onnx::AttributeProto& own : node.attribute()) {
    const onnx::AttributeProto* source = own.ref_attr_name().empty() ? &own : context.getAttribute(own.ref_attr_name());
    if (const auto spec = schema.attributes().find(own.ref_attr_name()); !source && spec != schema.attributes().end())
      source = &spec->second.default_value;
    if (source && source->has_type()) (*attributes.Add() = *source).set_name(own.name());
  }
  node.mutable_attribute()->Swap(&attributes);
}

}  // namespace

bool hasFunctionBody(Op op) {
  const onnx::OpSchema* schema = newestSchema(op);
  return schema && (schema->HasFunction() || schema->HasContextDependentFunction());
}

std::string encodedFunctionBody(const Call& newest, const std::vector<bool>& wanted) {
  if (!hasFunctionBody(newest.op)) return {};
  const onnx::OpSchema& schema = *newestSchema(newest.op);
  const onnx::NodeProto node = nodeOf(newest, wanted);
  const onnx::FunctionBodyBuildContextImpl context(node, typesOf(newest));
  const std::optional<onnx::FunctionProto> body = bodyOf(schema, context);
  if (!body || std::cmp_greater(wanted.size(), body->output_size())) return {};

  onnx::ModelProto model;
  model.set_ir_version(irVersionFor(newestOpset()));
  *model.mutable_opset_import() = body->opset_import();
  onnx::GraphProto& graph = *model.mutable_graph();
  for (const std::string& name : body->input()) graph.add_input()->set_name(name);
  for (int i = 0; std::cmp_less(i, wanted.size()); ++i) {
    if (wanted[i]) graph.add_output()->set_name(body->output(i));
  }
  for (const onnx::NodeProto& item : body->node()) resolveReferences(*graph.add_node() = item, schema, context);
  return model.SerializeAsString();
}

}  // namespace graft
