#pragma once

#include <QTimer>
#include <functional>
#include <map>

#include "core/base/file.h"

namespace graft::ui {

/// Tells when a file has changed, gone or come back, once it has stopped changing. It asks by name, several times a
/// second: the system's notices end for good when a file or its folder is removed, and never come on a network drive.
class FileWatcher {
 public:
  explicit FileWatcher(std::function<void()> onChange);

  /// In place of those before. A change that one of them has had since it was first given is still told.
  void watch(const std::vector<Path>& files);

 private:
  using Stamps = std::map<Path, std::optional<FileStamp>>;
  void look();

  std::function<void()> onChange_;
  Stamps told_, seen_;
  QTimer timer_;
};

}  // namespace graft::ui
