#include "core/ops/protos.h"

#include "core/base/algorithm.h"

namespace graft {

void convert(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int>(tensor.element()));
  for (const int64_t size : tensor.sizes()) proto.add_dims(size);
  proto.set_raw_data(*tensor.bytes());
}

onnx::AttributeProto convert(const Attribute& attribute) {
  onnx::AttributeProto proto;
  if (!proto.ParseFromString(attribute.extra)) proto.Clear();
  proto.set_name(attribute.name);
  if (onnx::AttributeProto::AttributeType_IsValid(static_cast<int>(attribute.type)))
    proto.set_type(static_cast<onnx::AttributeProto::AttributeType>(attribute.type));
  std::visit(
      Overloaded{
          [&](float value) { proto.set_f(value); },
          [&](int64_t value) { proto.set_i(value); },
          [&](const std::string& value) { proto.set_s(value); },
          [&](const TensorPtr& value) { convert(*value, *proto.mutable_t()); },
          [&](const std::vector<float>& items) { proto.mutable_floats()->Add(items.begin(), items.end()); },
          [&](const std::vector<int64_t>& items) { proto.mutable_ints()->Add(items.begin(), items.end()); },
          [&](const std::vector<std::string>& items) { proto.mutable_strings()->Add(items.begin(), items.end()); },
          [](const auto&) {},
      },
      attribute.content);
  return proto;
}

}  // namespace graft
