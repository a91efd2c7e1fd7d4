#pragma once

#include <string>

namespace graft::ui {

/// A graph on which a rule's rewrite changes the results.
struct Counterexample {
  std::string rule;
  /// The name and the text of the rule's file.
  std::string file, text;
  /// How it fails, the graph as an `example`, and as a ModelProto.
  std::string failure, example, model;
};

}  // namespace graft::ui
