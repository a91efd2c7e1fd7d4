// Which nodes a check has to go around. See gaps.h.
#pragma once

#include "core/verify/gaps.h"
#include "core/verify/unknown_operators.h"

namespace graft {

/// What the runs of the original have to do about gaps.
struct OriginalGaps {
  Gaps gaps{.areMadeUp = true};
  /// The values that the other model is fed with, or held against.
  std::vector<ValueId> borders;
};

/// For a model against itself before some edits. The results of an edit that has an unknown operator in its site are
/// gaps too, and so are those of each edit that builds on them: they cannot be held against what was made up.
class GapsOfEdits {
 public:
  /// All edits have been made.
  GapsOfEdits(Model& model, std::span<Edit* const> edits, const Checker& checker);

  const OriginalGaps& original() const { return original_; }
  /// The model must have the first `count` edits in effect.
  Gaps after(size_t count);
  /// The edits whose nodes a run goes around.
  const std::unordered_set<const Edit*>& hidden() const { return hidden_; }
  /// The names of those that could not be run, before or after.
  const std::vector<std::string>& operators() const { return operators_; }

 private:
  bool isHidden(NodeId node, size_t count) const;
  bool hasObstacle(const std::vector<NodeId>& nodes, size_t count);
  void hideResultsOf(size_t index);

  const Model& model_;
  std::span<Edit* const> edits_;
  UnknownOperators unknown_;
  bool mayHaveAny_;
  OriginalGaps original_;
  /// For each value whose maker is a gap although it may run: the edit from which on.
  std::unordered_map<ValueId, size_t> hiddenSince_;
  std::unordered_set<const Edit*> hidden_, obstructed_;
  std::vector<std::string> operators_;
};

/// For two files, whose values are paired by their names.
struct GapsOfFiles {
  GapsOfFiles(const Model& first, const Model& second, const Checker& checker);

  OriginalGaps original;
  Gaps other;
  std::vector<std::string> operators;
  /// A clause about the first gap that is not the same node in both.
  std::string unshared;
  /// The first model's values that go into the shared ones, and that only a run can hold against the second's.
  std::vector<std::string> inputs;
  /// Whether the second model has each value that is made up in the first.
  bool canBeFed = true;
};

}  // namespace graft
