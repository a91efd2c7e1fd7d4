#include "core/base/file_watch.h"

namespace graft {

Path FileWatch::firstChanged() const {
  for (const auto& [path, stamp] : known_) {
    if (const std::optional<FileStamp> now = stampOf(path); now && now != stamp) return path;
  }
  return {};
}

FileWatch FileWatch::renewed() const {
  FileWatch result = *this;
  for (auto& [path, stamp] : result.known_) stamp = stampOf(path);
  return result;
}

void FileWatch::acceptChangesSince(const FileWatch& before) {
  for (auto& [path, stamp] : known_) {
    if (const std::optional<FileStamp> now = stampOf(path); now != before.known_.at(path)) stamp = now;
  }
}

}  // namespace graft
