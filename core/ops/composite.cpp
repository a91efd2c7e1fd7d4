#include "core/ops/composite.h"

#include <onnx/defs/schema.h>

#include "core/base/algorithm.h"
#include "core/ops/onnx_schemas.h"

namespace graft {
namespace {

/// The type inside all sequences, optionals and maps.
onnx::TypeProto& innermost(onnx::TypeProto& proto) {
  if (proto.has_sequence_type()) return innermost(*proto.mutable_sequence_type()->mutable_elem_type());
  if (proto.has_optional_type()) return innermost(*proto.mutable_optional_type()->mutable_elem_type());
  return proto.has_map_type() ? innermost(*proto.mutable_map_type()->mutable_value_type()) : proto;
}

/// As schemas spell it. Empty for a map, and where a part is not known.
std::string nameOf(const onnx::TypeProto& proto) {
  const auto around = [](const std::string& word, const std::string& inner) {
    return inner.empty() ? "" : word + "(" + inner + ")";
  };
  if (proto.has_sequence_type()) return around("seq", nameOf(proto.sequence_type().elem_type()));
  if (proto.has_optional_type()) return around("optional", nameOf(proto.optional_type().elem_type()));
  const auto element = static_cast<DataType>(proto.tensor_type().elem_type());
  return element == DataType::Unknown ? "" : around("tensor", graft::nameOf(element));
}

}  // namespace

std::shared_ptr<const std::string> withoutShapes(const std::shared_ptr<const std::string>& composite) {
  onnx::TypeProto proto;
  if (!composite || !proto.ParseFromString(*composite)) return composite;
  if (onnx::TypeProto& inner = innermost(proto); inner.has_tensor_type()) inner.mutable_tensor_type()->clear_shape();
  return std::make_shared<std::string>(proto.SerializeAsString());
}

std::string refusedComposite(const Schema& schema, const Parameter& parameter, const std::string& composite) {
  const onnx::OpSchema* source = onnxSchema(schema.op.type(), schema.since, schema.op.domain());
  onnx::TypeProto proto;
  if (!source || !proto.ParseFromString(composite)) return {};
  const std::string name = nameOf(proto);
  for (const auto& constraint : source->typeConstraintParams()) {
    if (constraint.type_param_str == parameter.typeVariable && contains(constraint.allowed_type_strs, name)) return {};
  }
  return name == parameter.typeVariable ? "" : name;
}

}  // namespace graft
