// Edits that a user makes by hand, as opposed to a rule's. They hold names and no ids, so a recipe can keep them. A
// name may also be given in its printable() form.
#pragma once

#include <variant>

#include "core/graph/tensor.h"

namespace graft {

struct FixSizes {
  struct NamedSize {
    std::string name;
    int64_t size = 0;
  };
  struct InputShape {
    std::string input;
    /// `open` leaves an axis as it is.
    Sizes sizes;
  };
  static constexpr int64_t open = -1;

  std::vector<NamedSize> sizes;
  std::vector<InputShape> shapes;
};

struct FreeAxes {
  struct Axis {
    std::string input;
    int64_t axis = 0;
    /// Of the size that it gets.
    std::string name;
  };
  std::vector<Axis> axes;
};

struct FreezeWeights {};

struct BindInputs {
  struct Binding {
    std::string input;
    /// Either "16000" or "[1, 2]", or the data.
    std::string text;
    TensorPtr data;
  };
  std::vector<Binding> bindings;
};

/// With no `to`, the outputs stay.
struct CutModel {
  std::vector<std::string> from, to;
};

struct ExposeValues {
  std::vector<std::string> values;
};

struct RenamePorts {
  struct Name {
    std::string before, after;
  };
  std::vector<Name> names;
};

/// As labelOf() and scopeOf() give them.
struct NodeName {
  std::string label, scope;
};

struct SetAttribute {
  NodeName node;
  std::string attribute;
  /// Empty for the operator's default.
  std::string text;
};

/// Other readers of the constant keep the old one.
struct SetConstant {
  NodeName node;
  size_t slot = 0;
  std::string text;
};

/// The input at `slot` takes the place of the node's output.
struct BypassNode {
  NodeName node;
  size_t slot = 0;
};

using ModelEdit = std::variant<FixSizes, FreeAxes, FreezeWeights, BindInputs, CutModel, ExposeValues, RenamePorts,
                               SetAttribute, SetConstant, BypassNode>;

/// What an edit would do.
struct EditPreview {
  /// Why it cannot be made. All else is then empty.
  std::string failure;
  /// Empty where it has nothing to do.
  std::string title;
  std::vector<std::string> changes, warnings;
  size_t nodesBefore = 0, nodesAfter = 0;
  bool changesResults = false;
};

}  // namespace graft
