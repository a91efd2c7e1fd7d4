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
  std::string doc;
};

/// Reads the node's weights, for their range.
Details detailsOf(const Model& model, NodeId id);
Details detailsOf(const Model& model);

/// "y = HardSwish(x)", with small constants written out.
std::string lineFor(const Model& model, NodeId id, const std::unordered_map<ValueId, std::string>& shortNames);

}  // namespace graft
