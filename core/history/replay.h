// Doing recorded steps again: from a recipe, or after one step was taken out of a history.
#pragma once

#include "core/history/recipe.h"

namespace graft {

struct ReplayOutcome {
  std::vector<GoneSite> gone;
  /// With one for each site that is gone.
  std::vector<std::string> warnings;
  /// Whether the model's file is the one that the recipe was made on.
  bool sameModel = false;
  /// Whether a step came to something else than it did when it was recorded, although the model is the same.
  bool strayed = false;
};

/// Does the recipe's steps in a workspace that has none yet, and whose model is from `origin`. Steps that find nothing
/// to do leave no trace. If it throws, the steps before the failing one stay.
ReplayOutcome replay(Workspace& workspace, const Recipe& recipe, const ModelOrigin& origin,
                     const std::stop_token& stop = {});

/// Takes a step out of the history, and does the later ones again without it. Workspace::restore() takes that back.
ReplayOutcome dropStep(Workspace& workspace, size_t step, const std::stop_token& stop = {});
/// The same for one rewrite of a step. The step's later rewrites are done again at their own sites.
ReplayOutcome dropRewrite(Workspace& workspace, size_t step, size_t rewrite, const std::stop_token& stop = {});

}  // namespace graft
