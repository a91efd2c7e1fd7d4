#include "core/io/proto_walk.h"

#include <google/protobuf/descriptor.h>

#include "core/io/fields.h"

namespace graft {
namespace {

using wire::Field;

/// Null unless the field is a message that may hold a tensor, or a name that a graph reads.
const MessageType* innerType(const Field& field, const MessageType& parent, int depth) {
  constexpr int deepest = 400;
  if (depth > deepest) fail("its messages are nested more than {} deep", deepest);
  const auto* known = field.kind == wire::Kind::Delimited ? parent.FindFieldByNumber(field.number) : nullptr;
  const MessageType* type = known ? known->message_type() : nullptr;
  return type == onnx::TypeProto::descriptor() ? nullptr : type;
}

/// Visits each tensor, and each field that is no message.
template <class Visit>
void walk(wire::Reader& reader, const Field& field, const MessageType& parent, int depth, const Visit& visit) {
  const MessageType* type = innerType(field, parent, depth);
  if (!type || type == onnx::TensorProto::descriptor()) {
    visit(field, parent, type != nullptr);
    return;
  }
  reader.forEach(field.payload, [&](const Field& inner) { walk(reader, inner, *type, depth + 1, visit); });
}

void copy(wire::Reader& reader, const Field& field, const MessageType& parent, int depth,
          const std::function<std::string(wire::Range)>& replace, wire::Writer& out) {
  const MessageType* type = innerType(field, parent, depth);
  if (!type) {
    out.raw(reader.view(field.whole));
  } else if (type == onnx::TensorProto::descriptor()) {
    out.string(field.number, replace(field.payload));
  } else {
    wire::Writer message;
    reader.forEach(field.payload, [&](const Field& inner) { copy(reader, inner, *type, depth + 1, replace, message); });
    out.message(field.number, message);
  }
}

}  // namespace

void forEachTensor(wire::Reader& reader, const std::function<void(wire::Range)>& visit) {
  reader.forEach(reader.all(), [&](const Field& field) {
    walk(reader, field, *onnx::ModelProto::descriptor(), 0, [&](const Field& found, const MessageType&, bool isTensor) {
      if (isTensor) visit(found.payload);
    });
  });
}

std::vector<std::string> textsIn(wire::Reader& reader, const Field& field, const MessageType& parent) {
  using google::protobuf::FieldDescriptor;
  std::vector<std::string> texts;
  walk(reader, field, parent, 0, [&](const Field& found, const MessageType& holder, bool isTensor) {
    const FieldDescriptor* known = holder.FindFieldByNumber(found.number);
    if (known && known->cpp_type() == FieldDescriptor::CPPTYPE_STRING) texts.push_back(reader.string(found));
    if (!isTensor) return;
    reader.forEach(found.payload, [&](const Field& part) {
      if (part.number == field::tensor::name) texts.push_back(reader.string(part));
    });
  });
  return texts;
}

std::string withTensorsReplaced(wire::Reader& reader, const Field& field, const MessageType& parent,
                                const std::function<std::string(wire::Range)>& replace) {
  wire::Writer out;
  copy(reader, field, parent, 0, replace, out);
  return out.toString();
}

}  // namespace graft
