#pragma once

#include <vector>

#include "core/base/file.h"
#include "core/base/signals.h"

namespace graft {

/// The right to replace a model and its data files in one folder, which one process has at a time. Signals wait for it.
///
/// It is the file `.graft-save`, which also lists the data files that the save may leave without a model. They are
/// removed at its end, if no model names them; after a kill, the next save does that.
class SaveLock {
 public:
  struct DataFile {
    /// Without its folder.
    Path name;
    FileStamp stamp;
  };

  /// Waits for any other save beside `model`.
  explicit SaveLock(const Path& model);
  SaveLock(const SaveLock&) = delete;
  SaveLock& operator=(const SaveLock&) = delete;
  ~SaveLock();

  /// Call it before any of them is made or given up.
  void mayOrphan(const std::vector<DataFile>& files);

 private:
  bool tryToLock();
  void removeOrphans() const;

  Path model_, path_;
  std::optional<SignalDelay> delay_;
  Descriptor descriptor_;
};

}  // namespace graft
