#include "app/cli/progress.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>
#include <utility>

#include "core/base/text.h"

namespace graft::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

struct ProgressLine {
  std::mutex mutex;
  std::string activity;
  Clock::time_point start = Clock::now(), lastOutput = start;
  bool isShown = false, isTicking = false;

  void wipe() {
    if (std::exchange(isShown, false)) std::fputs("\r\x1b[K", stderr);
  }

  void draw() {
    // A job in the background must not write over the shell's prompt.
    if (activity.empty() || Clock::now() - lastOutput < 1s || ::tcgetpgrp(STDERR_FILENO) != ::getpgrp()) return;
    const std::string text = fmt::format("{} s  {}", (Clock::now() - start) / 1s, printable(activity));
    winsize window{};
    ::ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    // A line that wraps could not be wiped.
    const size_t width = window.ws_col > 0 ? window.ws_col - 1 : text.size();
    std::fputs(fmt::format("\r{:.{}}\x1b[K", text, width).c_str(), stderr);
    isShown = true;
  }
};

ProgressLine& line() {
  // Never destroyed, as its thread runs until the process ends.
  static auto& only = *new ProgressLine;
  return only;
}

}  // namespace

void showProgress(const std::string& activity) {
  static const bool isTerminal = ::isatty(STDERR_FILENO) != 0;
  if (!isTerminal) return;
  const std::scoped_lock lock(line().mutex);
  line().activity = activity;
  if (std::exchange(line().isTicking, true)) return;
  std::thread([] {
    for (;; std::this_thread::sleep_for(200ms)) {
      const std::scoped_lock drawing(line().mutex);
      line().draw();
    }
  }).detach();
}

std::unique_lock<std::mutex> hideProgress() {
  std::unique_lock lock(line().mutex);
  line().wipe();
  line().lastOutput = Clock::now();
  return lock;
}

void endProgress() {
  const auto hidden = hideProgress();
  line().activity.clear();
}

}  // namespace graft::cli
