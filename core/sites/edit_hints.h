// The edits of a model's interface that would do away with a node.
#pragma once

#include "core/edits/model_edit.h"
#include "core/graph/model.h"

namespace graft {

struct EditOffer {
  ModelEdit edit;
  /// "Fix batch to 1", "Bind an input".
  std::string title;
  /// Otherwise the edit only names what the user has to give a size or a value.
  bool isComplete = true;
};

struct EditHint {
  /// All of them are needed.
  std::vector<EditOffer> offers;
  /// As the command line takes them: "--freeze", "--fix batch=N", "--from stem".
  std::vector<std::string> options;
  /// A sentence that names them.
  std::string text;
};

/// One that folds it, or else one that cuts it off. `isListed` says that only the node's operands stand in the way, so
/// that constant ones may be enough.
std::optional<EditHint> editHintFor(const Model& model, NodeId node, bool isListed);

}  // namespace graft
