// What the search box finds.
#pragma once

#include <stop_token>

#include "core/graph/model.h"

namespace graft {

struct SearchHits {
  struct Hit {
    /// One node, or those of a pattern with its root last.
    std::vector<NodeId> nodes;
    /// The operator; the name that was found; and what kind of name that is, or where.
    std::string op, name, note;
  };
  /// The best first, and only so many.
  std::vector<Hit> hits;
  size_t total = 0;
  /// For a pattern that is not valid yet.
  std::string problem;
};

inline bool isPattern(std::string_view text) { return text.find('(') != std::string_view::npos; }

/// A pattern's matches. Or else the nodes of all graphs that have each word, in any case, in their operator, their
/// name, or the name of an output, a weight or a model's input that they read.
SearchHits searchNodes(const Model& model, const std::string& text, const std::stop_token& stop = {});

}  // namespace graft
