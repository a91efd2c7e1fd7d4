// A handler may do next to nothing, so it wakes a thread that does the rest.
#include "core/base/signals.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

namespace graft {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::list<std::filesystem::path> paths;
};

/// Never destroyed, since a signal may come during exit.
Registry& registry() {
  static auto& made = *new Registry;
  return made;
}

std::atomic<int> received = 0;
sem_t wakeUp;
thread_local int delays = 0;

void onSignal(int signal) {
  received = signal;
  ::sem_post(&wakeUp);
}

void cleanUpAndEnd() {
  while (::sem_wait(&wakeUp) != 0) {
  }
  registry().mutex.lock();
  std::error_code ignored;
  for (const std::filesystem::path& path : registry().paths) std::filesystem::remove_all(path, ignored);
  std::signal(received, SIG_DFL);
  ::raise(received);
}

}  // namespace

void cleanUpOnSignals() {
  ::sem_init(&wakeUp, 0, 0);
  std::thread(cleanUpAndEnd).detach();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // As under nohup.
    if (std::signal(signal, onSignal) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

SignalDelay::SignalDelay() {
  while (received != 0 && delays == 0) ::pause();
  registry().mutex.lock();
  ++delays;
}

SignalDelay::~SignalDelay() {
  --delays;
  registry().mutex.unlock();
}

TransientPath::TransientPath(const std::filesystem::path& path) {
  const SignalDelay delay;
  entry_ = registry().paths.insert(registry().paths.end(), path);
}

TransientPath::~TransientPath() {
  const SignalDelay delay;
  std::error_code ignored;
  std::filesystem::remove_all(*entry_, ignored);
  registry().paths.erase(entry_);
}

}  // namespace graft
