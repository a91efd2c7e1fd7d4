// The one guard before every path that a user names for Graft to write.
#pragma once

#include <vector>

#include "core/io/file_type.h"

namespace graft {

class Model;

struct UsedFile {
  Path path;
  FileKind kind;
};
/// What a command or a window reads, and what else it writes.
using FilesInUse = std::vector<UsedFile>;

/// Its own file and those of its external data.
FilesInUse filesOf(const Model& model);

/// A path at which a file of one kind may be written. What stands there is nothing, a placeholder, or of that kind.
class Destination {
 public:
  /// Throws an Error that says what would be lost, or why nothing can be written there.
  Destination(Path path, FileKind kind, const FilesInUse& inUse);

  const Path& path() const { return path_; }
  /// Looks again, since the work may have taken long.
  void check() const;
  void write(std::string_view bytes) const;

 private:
  Path path_;
  FileKind kind_;
  /// Then it is known to be of that kind, whatever it looks like.
  bool isInUse_ = false;
};

}  // namespace graft
