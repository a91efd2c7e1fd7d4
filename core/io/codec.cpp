#include "core/io/codec.h"

#include "core/base/algorithm.h"
#include "core/io/fields.h"

namespace graft {
namespace {

using wire::Field;

Dim decodeDim(wire::Reader& reader, wire::Range range) {
  Dim dim;
  reader.forEach(range, [&](const Field& f) {
    if (f.number == field::type::dimValue && f.integer >= 0) dim = f.integer;
    if (f.number != field::type::dimParam) return;
    // Exporters write these for any size that they do not know, so two of them need not be equal.
    const std::string name = reader.string(f);
    if (oneOf(name, {"", "None", "none", "-1", "*", "unk", "unknown", "dynamic"})) return;
    // A name such as "?7" would also be that of one of Graft's fresh symbols.
    if (!name.starts_with('?')) dim = Dim::named(name);
  });
  return dim;
}

}  // namespace

Type decodeType(wire::Reader& reader, wire::Range range) {
  Type type;
  reader.forEach(range, [&](const Field& kind) {
    if (kind.number == field::type::denotation) return;
    if (kind.number != field::type::tensor) {
      type = {.composite = std::make_shared<std::string>(reader.view(range))};
      return;
    }
    reader.forEach(kind.payload, [&](const Field& f) {
      if (f.number == field::type::element) type.element = static_cast<DataType>(f.integer);
      if (f.number != field::type::shape) return;
      Shape& shape = type.shape ? *type.shape : type.shape.emplace();
      reader.forEach(f.payload, [&](const Field& dim) { shape.push_back(decodeDim(reader, dim.payload)); });
    });
  });
  return type;
}

std::string encodeDeclaration(const Type& type) {
  wire::Writer info;
  if (type.composite) {
    info.string(field::info::type, *type.composite);
  } else if (type.element != DataType::Unknown) {
    wire::Writer tensor;
    tensor.integer(field::type::element, static_cast<int64_t>(type.element));
    if (type.shape) {
      wire::Writer shape;
      for (const Dim size : *type.shape) {
        wire::Writer dim;
        if (size.isKnown()) dim.integer(field::type::dimValue, size.value());
        shape.message(onnx::TensorShapeProto::kDimFieldNumber, dim);
      }
      tensor.message(field::type::shape, shape);
    }
    wire::Writer whole;
    whole.message(field::type::tensor, tensor);
    info.message(field::info::type, whole);
  }
  return info.toString();
}

std::string redeclared(const std::string& declaration, const Type& type) {
  if (type.composite) return encodeDeclaration(type);
  onnx::ValueInfoProto info;
  if (!info.ParseFromString(declaration)) info.Clear();
  onnx::TypeProto_Tensor& tensor = *info.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int32_t>(type.element));
  if (type.rank() != tensor.shape().dim_size()) tensor.clear_shape();
  if (!type.shape) return info.SerializeAsString();
  onnx::TensorShapeProto& shape = *tensor.mutable_shape();
  for (int axis = 0; axis < type.rank(); ++axis) {
    onnx::TensorShapeProto_Dimension& dim = axis < shape.dim_size() ? *shape.mutable_dim(axis) : *shape.add_dim();
    const Dim size = (*type.shape)[axis];
    dim.clear_value();
    if (size.isKnown()) {
      dim.set_dim_value(size.value());
    } else if (!size.isAnonymous()) {
      dim.set_dim_param(size.text());
    }
  }
  return info.SerializeAsString();
}

std::pair<std::string, std::string> decodeEntry(wire::Reader& reader, wire::Range range) {
  std::pair<std::string, std::string> entry;
  reader.forEach(range, [&](const Field& f) {
    if (f.number == field::entry::key) entry.first = reader.string(f);
    if (f.number == field::entry::value) entry.second = reader.string(f);
  });
  return entry;
}

wire::Writer encodeEntry(std::string_view key, std::string_view value) {
  wire::Writer entry;
  entry.string(field::entry::key, key);
  entry.string(field::entry::value, value);
  return entry;
}

std::vector<std::pair<std::string, std::string>> decodeNodeMetadata(const std::string& extra) {
  std::vector<std::pair<std::string, std::string>> entries;
  wire::Reader reader(extra);
  reader.forEach(reader.all(), [&](const Field& f) {
    if (f.number == field::node::metadata) entries.push_back(decodeEntry(reader, f.payload));
  });
  return entries;
}

std::string withNodeMetadata(const std::string& extra, std::string_view key, std::string_view value) {
  wire::Reader reader(extra);
  wire::Writer out;
  reader.forEach(reader.all(), [&](const Field& f) {
    if (f.number != field::node::metadata || decodeEntry(reader, f.payload).first != key) out.raw(reader.view(f.whole));
  });
  out.message(field::node::metadata, encodeEntry(key, value));
  return out.toString();
}

std::string encodeFunctionSignature(const std::vector<std::string>& attributes, std::string_view doc) {
  wire::Writer out;
  for (const std::string& name : attributes) out.string(onnx::FunctionProto::kAttributeFieldNumber, name);
  out.stringIfAny(onnx::FunctionProto::kDocStringFieldNumber, doc);
  return out.toString();
}

}  // namespace graft
