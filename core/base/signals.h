// Ctrl-C, SIGTERM and a closed terminal end the program without running destructors. This is what must happen anyway.
#pragma once

#include <filesystem>
#include <list>

namespace graft {

/// For a program's start, not for a library. From then on those signals remove each TransientPath, and then end the
/// program as they would have.
void cleanUpOnSignals();

/// While one lives, such a signal waits. After a signal, making one never returns.
class SignalDelay {
 public:
  SignalDelay();
  SignalDelay(const SignalDelay&) = delete;
  SignalDelay& operator=(const SignalDelay&) = delete;
  ~SignalDelay();
};

/// Removes a file, or a folder with all that it holds, when it goes or a signal comes. Make both under one SignalDelay.
class TransientPath {
 public:
  explicit TransientPath(const std::filesystem::path& path);
  TransientPath(const TransientPath&) = delete;
  TransientPath& operator=(const TransientPath&) = delete;
  ~TransientPath();

  const std::filesystem::path& path() const { return *entry_; }

 private:
  std::list<std::filesystem::path>::iterator entry_;
};

}  // namespace graft
