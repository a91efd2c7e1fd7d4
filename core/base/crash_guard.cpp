#include "core/base/crash_guard.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <mutex>

namespace graft {
namespace {

thread_local sigjmp_buf* wayOut = nullptr;
std::array<struct sigaction, NSIG> earlierActions;

void onCrash(int signal) {
  if (wayOut) siglongjmp(*wayOut, 1);
  // The crash is Graft's own, and takes its usual course.
  ::sigaction(signal, &earlierActions[signal], nullptr);
  ::raise(signal);
}

struct Armed {
  explicit Armed(sigjmp_buf* place) : outer(wayOut) { wayOut = place; }
  Armed(const Armed&) = delete;
  Armed& operator=(const Armed&) = delete;
  ~Armed() { wayOut = outer; }

  sigjmp_buf* outer;
};

}  // namespace

void installCrashGuard() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_handler = onCrash;
    // The handler does not return, so nothing would unblock the signal.
    action.sa_flags = SA_NODEFER;
    for (const int signal : {SIGFPE, SIGSEGV, SIGBUS}) ::sigaction(signal, &action, &earlierActions[signal]);
  });
}

bool survives(const std::function<void()>& work) {
  sigjmp_buf place;
  const Armed armed(&place);
  if (sigsetjmp(place, 0) != 0) return false;
  work();
  return true;
}

}  // namespace graft
