#pragma once

#include <QSettings>

#include "core/base/file.h"
#include "core/base/output_file.h"

namespace graft::ui {

/// What the window remembers between runs, in `settings.ini`. Keys that it does not know are kept.
class Settings {
 public:
  enum class Appearance : uint8_t { System, Light, Dark };
  static constexpr int formatVersion = 1;

  /// With no folder, nothing outlasts this object.
  explicit Settings(const Path& folder = {});

  /// For other files that the window keeps. It may not exist yet.
  const Path& folder() const { return folder_; }
  QSettings& store() { return store_; }

  Appearance appearance() const;
  void setAppearance(Appearance appearance);
  /// The newest first.
  std::vector<Path> recentFiles() const;
  void addRecentFile(const Path& path);
  void clearRecentFiles();

 private:
  std::unique_ptr<TemporaryFolder> temporary_;
  Path folder_;
  QSettings store_;
};

}  // namespace graft::ui
