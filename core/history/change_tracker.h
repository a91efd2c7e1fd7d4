#pragma once

#include "core/graph/change_set.h"
#include "core/history/workspace.h"

namespace graft {

/// Tells what has changed in a workspace, whatever was done to it, even by steps that are discarded by now.
class ChangeTracker {
 public:
  /// Since the last call.
  ChangeSet catchUp(const Workspace& workspace);

 private:
  struct Seen {
    uint64_t serial = 0;
    size_t edits = 0;
    ChangeSet changeSet;
  };
  std::vector<Seen> steps_;
  uint64_t declarations_ = 0;
};

}  // namespace graft
