#include "ui/shell/settings.h"

#include <QFile>

#include "core/base/algorithm.h"
#include "ui/shell/paths.h"

namespace graft::ui {
namespace {

QStringList appearanceNames() { return {"system", "light", "dark"}; }

}  // namespace

Settings::Settings(const Path& folder)
    : temporary_(folder.empty() ? std::make_unique<TemporaryFolder>() : nullptr),
      folder_(temporary_ ? temporary_->path() : folder),
      store_(QFile::decodeName((folder_ / "settings.ini").c_str()), QSettings::IniFormat) {
  if (!store_.contains("format_version")) store_.setValue("format_version", formatVersion);
}

Settings::Appearance Settings::appearance() const {
  return static_cast<Appearance>(std::max<qsizetype>(appearanceNames().indexOf(store_.value("theme").toString()), 0));
}

void Settings::setAppearance(Appearance appearance) {
  store_.setValue("theme", appearanceNames().at(static_cast<qsizetype>(appearance)));
}

std::vector<Path> Settings::recentFiles() const {
  return mapped(store_.value("recent_files").toStringList(), pathFromStored);
}

void Settings::addRecentFile(const Path& path) {
  constexpr qsizetype mostKept = 10;
  // Another window may have added one meanwhile.
  store_.sync();
  QStringList files = store_.value("recent_files").toStringList();
  files.prepend(storedFormOf(std::filesystem::absolute(path).lexically_normal()));
  files.removeDuplicates();
  store_.setValue("recent_files", files.mid(0, mostKept));
}

void Settings::clearRecentFiles() { store_.remove("recent_files"); }

}  // namespace graft::ui
