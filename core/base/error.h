#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>

namespace graft {

/// Something wrong with what the user gave us. The message names the cause and is fit to show as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file could not be read or written. Unlike other errors of one rewrite, it ends the whole job.
class FileError : public Error {
 public:
  using Error::Error;
};

/// A child process has ended in the middle of a job.
class Crash : public Error {
 public:
  Crash(const std::string& message, bool lacksMemory) : Error(message), lacksMemory_(lacksMemory) {}
  bool lacksMemory() const { return lacksMemory_; }

 private:
  bool lacksMemory_;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// Runs one part of a job that goes on without it. Returns the message of the Error that it threw, if it threw one.
template <class Action>
std::optional<std::string> failureOf(const Action& action) {
  try {
    action();
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace graft
