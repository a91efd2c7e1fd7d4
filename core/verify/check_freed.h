#pragma once

#include "core/edits/make_edit.h"
#include "core/verify/timeline.h"
#include "core/verify/verification.h"

namespace graft {

struct FreedModel {
  const Model& model;
  /// Over `edit` alone.
  Timeline& timeline;
  const Edit& edit;
  const FreedSize& size;
  /// At the old sizes. Both models run on them.
  const std::vector<NamedTensors>& feeds;
  bool isRandom = false;
};

/// Runs the edited model at another size, and lowers `verdict` to what that shows. The model before cannot run there,
/// but along a batch the results must be those of its runs on each part. Leaves the timeline at its end.
void checkFreedSize(Verification& verdict, const FreedModel& freed, const Checker& checker);

}  // namespace graft
