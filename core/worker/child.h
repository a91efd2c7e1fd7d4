#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "core/base/file.h"

namespace graft {

/// A program that answers requests on its standard input, started when first needed and again after a failure.
class Child {
 public:
  explicit Child(Path program) : program_(std::move(program)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() { kill(); }

  /// Throws Error if the child crashes or passes `limit`, and Cancelled on a stop. Either way the child is killed.
  /// `what` names the work, for the message.
  std::string ask(const std::string& request, std::string_view what, std::chrono::seconds limit,
                  const std::stop_token& stop);

 private:
  void start();
  void kill();

  Path program_;
  Descriptor socket_;
  int process_ = -1;
};

/// The child's side: answers requests until its parent goes.
void serveRequests(const std::function<std::string(std::string)>& answer);

}  // namespace graft
