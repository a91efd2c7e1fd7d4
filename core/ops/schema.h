// What the specification says of each operator, without libonnx's headers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/graph/attribute.h"
#include "core/graph/op.h"

namespace graft {

/// An input or output.
struct Parameter {
  std::string name;
  bool optional = false;
  bool variadic = false;
  /// Parameters with the same variable have the same element type.
  std::string typeVariable;
  /// The element types of the plain tensors that it takes.
  std::vector<DataType> types;
  bool homogeneous = true;
  std::string doc;
};

struct AttributeSpec {
  std::string name;
  AttributeType type = AttributeType::Undefined;
  bool required = false;
  /// Empty where the schema gives no default.
  Attribute::Content fallback;
  std::string doc;
};

struct Schema {
  Op op;
  int since = 0;
  bool deprecated = false;
  std::vector<Parameter> inputs, outputs;
  /// By name.
  std::vector<AttributeSpec> attributes;
  std::string doc;
};

/// The newest version of a domain that Graft knows, or 0.
int newestOpset(std::string_view domain = {});

/// Null where the operator is unknown, or does not exist in that opset. Schemas live as long as the process.
const Schema* schemaAt(Op op, int opset);

std::vector<std::string> operatorNames(std::string_view domain = {});

/// The lowest IR version that a model of this opset may have.
int64_t irVersionFor(int opset);

}  // namespace graft
