#pragma once

#include <exception>
#include <stop_token>

namespace graft {

/// Thrown by long work that was asked to stop. The model is then as it was before the work began.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throwIfStopped(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace graft
