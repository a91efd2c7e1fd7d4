#pragma once

#include <map>

#include "core/base/file.h"

namespace graft {

/// Remembers the state of some files, to tell when another program has changed one.
class FileWatch {
 public:
  void add(const InputFile& file) { known_[file.path()] = file.stamp(); }
  /// As it is now. It need not exist.
  void add(const Path& path) { known_.try_emplace(path, stampOf(path)); }
  /// The first that has been rewritten, replaced or cut short; else empty. A file that is gone has nothing new to
  /// offer.
  Path firstChanged() const;
  /// The same files, as they are now.
  FileWatch renewed() const;
  /// Takes on what has changed since `before`, which renewed() gave: that was this program's own doing.
  void acceptChangesSince(const FileWatch& before);

  bool operator==(const FileWatch&) const = default;

 private:
  std::map<Path, std::optional<FileStamp>> known_;
};

}  // namespace graft
