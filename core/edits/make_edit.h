#pragma once

#include "core/edits/model_edit.h"
#include "core/graph/model.h"

namespace graft {

/// A size that was a number before an edit.
struct FreedSize {
  std::string name;
  int64_t oldSize = 0;
  /// "the Slice `a`": the first node whose inputs have that size and whose results do not. May be empty.
  std::string lostAt;
};

/// What an edit by hand did, for people and for its check. The Edit's `rule` is its title.
struct EditEffect {
  std::vector<std::string> changes, warnings;
  /// The model takes only some of the inputs that it took.
  bool narrowsInputs = false;
  bool changesResults = false;
  std::vector<FreedSize> freed;
};

/// Nothing if it has nothing to do. Throws, and changes nothing, where it does not fit the model or would break a node.
std::optional<Edit> makeEdit(Model& model, const ModelEdit& edit);
/// The same without looking for broken nodes. That serves for a trial, and must be undone.
std::optional<Edit> tryEdit(Model& model, const ModelEdit& edit);
/// The model is as it was afterwards.
EditPreview previewOf(Model& model, const ModelEdit& edit);

/// The first few of an edit's changes, and then "and 3 more".
std::vector<std::string> briefly(std::vector<std::string> changes);

}  // namespace graft
