#include "ui/document/file_watcher.h"

namespace graft::ui {

FileWatcher::FileWatcher(std::function<void()> onChange) : onChange_(std::move(onChange)) {
  QObject::connect(&timer_, &QTimer::timeout, &timer_, [this] { look(); });
  timer_.setInterval(std::chrono::milliseconds(120));
}

void FileWatcher::watch(const std::vector<Path>& files) {
  Stamps known;
  for (const Path& file : files) known[file] = told_.contains(file) ? told_[file] : stampOf(file);
  told_ = std::move(known);
  if (files.empty()) {
    timer_.stop();
  } else if (!timer_.isActive()) {
    timer_.start();
  }
}

void FileWatcher::look() {
  Stamps now = told_;
  for (auto& [file, stamp] : now) stamp = stampOf(file);
  if (std::exchange(seen_, now) != now || now == told_) return;
  told_ = std::move(now);
  onChange_();
}

}  // namespace graft::ui
