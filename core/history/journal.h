// Keeps unsaved work on disk as a recipe, so that it outlives a crash.
#pragma once

#include "core/history/recipe.h"

namespace graft {

/// One program's file in a folder of journals. It is locked while the object lives, and removed with it.
class Journal {
 public:
  /// Touches no file before the first write.
  explicit Journal(Path folder) : folder_(std::move(folder)) {}
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal() { clear(); }

  void write(const Recipe& recipe);
  /// For other work than steps, in a folder of its own.
  void writeText(std::string_view json);
  /// There is no unsaved work.
  void clear();

  /// The recipes of programs that ended without clearing theirs, the newest first.
  static std::vector<Path> abandoned(const Path& folder);
  static void discard(const Path& recipe);

 private:
  Path folder_, recipe_;
  Descriptor lock_;
};

}  // namespace graft
