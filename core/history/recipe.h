// The steps of a history as a file. docs/history.md gives the layout; what a release wrote, later ones must read.
#pragma once

#include "core/edits/model_edit.h"
#include "core/history/workspace.h"
#include "core/io/destination.h"

namespace graft {

/// The newest. A recipe is written in the oldest that has all its steps.
constexpr int recipeFormatVersion = 2;

struct RecipeStep {
  ActionPtr action;
  /// It goes on with the rewrites that the step before stopped short of.
  bool resumes = false;
  std::optional<size_t> stopAfter;
  bool undone = false;
  /// What it came to when it was recorded.
  std::optional<size_t> rewrites, nodesAfter;
};

/// The model that steps were made on.
struct ModelOrigin {
  /// Empty for the sample.
  Path path;
  /// Of the file; empty if it is not known.
  std::string hash;

  static ModelOrigin of(const InputFile& file, const std::stop_token& stop = {});
};

struct Recipe {
  ModelOrigin origin;
  /// The Graft that recorded it.
  std::string version = GRAFT_VERSION;
  std::vector<RecipeStep> steps;

  /// The user's rule files that its steps name, each once, without those that they only import.
  std::vector<StoredFilePtr> ruleFiles() const;
  /// Whether a step is an edit by hand.
  bool hasEdits() const;
};

/// The steps from `first` on, undone ones included. They start from the model as it is before that step.
std::vector<RecipeStep> recordSteps(const Workspace& workspace, size_t first = 0);
/// All steps, and between them the actions that changed nothing here, since they may on the next export.
std::vector<RecipeStep> recordRequests(const Workspace& workspace);

std::string_view sampleText();
/// An empty path gives the sample. The model may have faults.
Model loadModelOrSample(const Path& path);

/// The text of a recipe that is to stand at `path`. Its paths are relative to that, so all can move together.
std::string recipeText(const Recipe& recipe, const Path& path);
inline void saveRecipe(const Recipe& recipe, const Destination& to) { to.write(recipeText(recipe, to.path())); }
/// What one run of `apply` does before its rules.
struct Preparation {
  bool converts = false;
  bool hasTarget = false;
  std::span<const ModelEdit> edits;
};
/// Throws if the file is a recipe that holds more than one run of `apply` could record again: chosen sites, further
/// steps, or a conversion, a target, a kind of edit or a rule file that the run does not have.
void requireNothingIsLost(const Destination& recipe, const RuleList& rules, const Preparation& run);
/// Throws an Error that names the file and what is wrong in it.
Recipe loadRecipe(const Path& path);
/// The same for the text of a recipe that stands at `path`.
Recipe parseRecipe(std::string_view text, const Path& path);

}  // namespace graft
