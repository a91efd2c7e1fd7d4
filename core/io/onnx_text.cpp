#include "core/io/onnx_text.h"

#include <onnx/defs/parser.h>
#include <onnx/defs/printer.h>

#include <cstring>
#include <limits>
#include <sstream>

#include "core/base/error.h"
#include "core/graph/data_type.h"

namespace graft {
namespace {

/// The parser recurses once for each bracket.
void refuseDeepNesting(const std::string& text) {
  constexpr int deepest = 400;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted) {
      if (c == '\\') ++i;
    } else if (c == '#') {
      i = std::min(text.find('\n', i), text.size());
    } else if (c == '(' || c == '{') {
      if (++depth > deepest) fail("its brackets are nested more than {} deep", deepest);
    } else if (c == ')' || c == '}') {
      depth = std::max(depth - 1, 0);
    }
  }
}

/// The printer leaves out the raw data of most types, so it goes into the typed fields.
void unpack(onnx::TensorProto& tensor) {
  const auto type = static_cast<DataType>(tensor.data_type());
  if (!tensor.has_raw_data() || bitsOf(type) == 0) return;
  const std::string raw = tensor.raw_data();
  tensor.clear_raw_data();
  const auto each = [&](DataType cell, auto add) {
    for (size_t i = 0; i < raw.size() * 8 / bitsOf(cell); ++i) add(cell, i);
  };
  if (type == DataType::Float || type == DataType::Complex64) {
    each(DataType::Float,
         [&](DataType cell, size_t i) { tensor.add_float_data(static_cast<float>(loadNumber(cell, raw.data(), i))); });
  } else if (type == DataType::Double || type == DataType::Complex128) {
    each(DataType::Double, [&](DataType cell, size_t i) { tensor.add_double_data(loadNumber(cell, raw.data(), i)); });
  } else if (type == DataType::Int64) {
    each(type, [&](DataType cell, size_t i) { tensor.add_int64_data(loadInteger(cell, raw.data(), i)); });
  } else if (type == DataType::UInt32 || type == DataType::UInt64) {
    each(type, [&](DataType cell, size_t i) { tensor.add_uint64_data(loadInteger(cell, raw.data(), i)); });
  } else {
    const DataType bits = bitsOf(type) == 16 ? DataType::UInt16 : DataType::UInt8;
    each(isInteger(type) && isPlain(type) ? type : bits,
         [&](DataType cell, size_t i) { tensor.add_int32_data(static_cast<int32_t>(loadInteger(cell, raw.data(), i))); });
  }
}

template <class Body>
void unpackAll(Body& body) {
  if constexpr (std::is_same_v<Body, onnx::GraphProto>) {
    for (onnx::TensorProto& tensor : *body.mutable_initializer()) unpack(tensor);
  }
  for (onnx::NodeProto& node : *body.mutable_node()) {
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_t()) unpack(*attribute.mutable_t());
      if (attribute.has_g()) unpackAll(*attribute.mutable_g());
      for (onnx::GraphProto& graph : *attribute.mutable_graphs()) unpackAll(graph);
    }
  }
}

}  // namespace

std::string encodeOnnxText(const std::string& text) {
  refuseDeepNesting(text);
  onnx::ModelProto model;
  std::string problem;
  try {
    onnx::OnnxParser parser(text.c_str());
    const auto status = parser.Parse(model);
    if (!status.IsOK()) problem = status.ErrorMessage();
    if (status.IsOK() && !parser.EndOfInput()) problem = "there is more text after the model";
  } catch (const std::exception& error) {
    problem = fmt::format("a number cannot be read ({})", error.what());
  }
  constexpr size_t longestShown = 400;
  if (!problem.empty()) fail("it is not valid ONNX text: {}", problem.substr(0, longestShown));
  return model.SerializeAsString();
}

std::string printOnnxText(const std::string& encoded) {
  onnx::ModelProto model;
  if (!model.ParseFromString(encoded)) fail("the model is too large for ONNX text; save it as .onnx");
  unpackAll(*model.mutable_graph());
  for (onnx::FunctionProto& function : *model.mutable_functions()) unpackAll(function);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(std::numeric_limits<double>::max_digits10);
  out << model << '\n';
  try {
    encodeOnnxText(out.str());
  } catch (const Error& error) {
    fail("ONNX text cannot express this model, so save it as .onnx. Read back, {}", error.what());
  }
  return out.str();
}

}  // namespace graft
