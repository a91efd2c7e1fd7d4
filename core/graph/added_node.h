// Nodes that are written besides those of a model, and name their values by text.
#pragma once

#include "core/graph/attribute.h"
#include "core/graph/op.h"

namespace graft {

struct AddedNode {
  Op op;
  std::vector<std::string> inputs, outputs;
  std::vector<Attribute> attributes;
};

/// Appends standard operators to a list. Each function returns the name of the result: `to`, or else a new one.
class NodeBuilder {
 public:
  /// New names start with `prefix`, which no builder for another list may have.
  NodeBuilder(std::vector<AddedNode>& nodes, std::string prefix, int opset)
      : nodes_(nodes), prefix_(std::move(prefix)), opset_(opset) {}

  int opset() const { return opset_; }

  std::string add(std::string_view op, std::vector<std::string> inputs, std::vector<Attribute> attributes = {},
                  std::string to = {});
  /// Gives the last node one more output.
  std::string nextOutput();

  std::string constant(TensorPtr value, std::string to = {});
  std::string number(double value, DataType type = DataType::Float);
  std::string list(const Sizes& items) { return constant(Tensor::ofIntegers(items)); }
  std::string cast(const std::string& value, DataType type, std::string to = {});
  /// For a reduction other than ReduceSum, whose axes became an input earlier.
  std::string reduce(std::string_view op, const std::string& value, const Sizes& axes, bool keepsAxes,
                     std::string to = {});

 private:
  std::vector<AddedNode>& nodes_;
  std::string prefix_;
  int opset_;
};

}  // namespace graft
