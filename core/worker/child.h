#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <vector>

#include "core/base/file.h"

namespace graft {

/// A program that answers requests on its standard input, started when first needed and again after a failure.
class Child {
 public:
  /// What becomes of its standard error.
  enum class Errors : uint8_t { Hidden, Shown };

  /// A bare name is looked for on the PATH.
  Child(Path program, std::vector<std::string> arguments, Errors errors = Errors::Hidden)
      : program_(std::move(program)), arguments_(std::move(arguments)), errors_(errors) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  /// Throws Crash if the child ends, Error if it passes `limit`, and Cancelled on a stop. Either way the child is
  /// killed. `what` names the work, for the message.
  std::string ask(const std::string& request, std::string_view what, std::chrono::seconds limit,
                  const std::stop_token& stop);
  uint64_t requestCount() const { return requestCount_; }
  /// If not, the next request starts it anew.
  bool isRunning();
  void kill();

 private:
  void start();
  /// Waits for a child that has hung up.
  [[noreturn]] void reportCrash(std::string_view what);

  Path program_;
  std::vector<std::string> arguments_;
  Errors errors_;
  Descriptor socket_;
  int process_ = -1;
  uint64_t requestCount_ = 0;
};

/// The child's side: answers requests until its parent goes, or it has no memory for one.
void serveRequests(const std::function<std::string(std::string)>& answer);

}  // namespace graft
