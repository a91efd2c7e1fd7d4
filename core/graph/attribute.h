#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/graph/ids.h"
#include "core/graph/tensor.h"

namespace graft {

/// Numbered as in the ONNX format.
enum class AttributeType : uint8_t {
  Undefined = 0,
  Float = 1,
  Int = 2,
  String = 3,
  Tensor = 4,
  Graph = 5,
  Floats = 6,
  Ints = 7,
  Strings = 8,
  Tensors = 9,
  Graphs = 10,
};

struct Attribute {
  /// Empty for a reference, and for kinds that Graft only carries through in `extra`.
  using Content = std::variant<std::monostate, float, int64_t, std::string, TensorPtr, GraphId, std::vector<float>,
                               std::vector<int64_t>, std::vector<std::string>, std::vector<GraphId>>;

  std::string name;
  AttributeType type = AttributeType::Undefined;
  Content content;
  /// In a function body: the caller's attribute that gives the value.
  std::string reference;
  /// Encoded fields that Graft does not interpret.
  std::string extra;

  static Attribute of(std::string name, Content content);

  template <class T>
  const T* get() const {
    return std::get_if<T>(&content);
  }
  /// The subgraphs that it holds.
  std::vector<GraphId> graphs() const;
  /// Equal values, whatever the names.
  bool sameValueAs(const Attribute& other) const;
  std::string text() const;
};

/// The value of a Constant node with this attribute, or null where it is sparse or comes from a function's caller.
TensorPtr constantOf(const Attribute& attribute);

}  // namespace graft
