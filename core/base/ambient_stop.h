// For waits on foreign code that lie so deep in a job that its stop token is not handed down to them.
#pragma once

#include <stop_token>
#include <utility>

namespace graft {

/// While it lives, its token is that of the job on this thread.
class AmbientStop {
 public:
  explicit AmbientStop(std::stop_token stop) : outer_(std::exchange(current(), std::move(stop))) {}
  AmbientStop(const AmbientStop&) = delete;
  AmbientStop& operator=(const AmbientStop&) = delete;
  ~AmbientStop() { current() = std::move(outer_); }

  static std::stop_token token() { return current(); }

 private:
  static std::stop_token& current() {
    thread_local std::stop_token stop;
    return stop;
  }

  std::stop_token outer_;
};

}  // namespace graft
