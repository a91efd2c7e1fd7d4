#pragma once

#include "core/graph/model.h"

namespace graft {

/// What the inspector shows of a node or of the model, in words.
struct Details {
  struct Row {
    std::string label, text, note;
    /// Where a click leads, if anywhere.
    NodeId node;
    GraphId graph;
    /// A constant that is too large to be written out.
    TensorPtr weight;
    /// What the specification says of the label.
    std::string help;
    /// What tells `text` from that of the other rows, for where all of it has no room.
    std::string brief;
  };
  struct Section {
    std::string title;
    std::vector<Row> rows;
  };

  /// Nothing for the model.
  NodeId node;
  std::string title, subtitle;
  std::vector<Section> sections;
  /// The operator's own documentation at this opset.
  std::string docTitle, doc;
};

/// None of them reads a weight.
Details detailsOf(const Model& model, NodeId id);
/// Of a module or a selection: its operators, its weights, and what it reads and hands on.
Details detailsOf(const Model& model, std::vector<NodeId> nodes, std::string title);
Details detailsOf(const Model& model);

/// "y = HardSwish(x)", with small constants written out.
std::string lineFor(const Model& model, NodeId id, const std::unordered_map<ValueId, std::string>& shortNames);

}  // namespace graft
