#pragma once

#include <fmt/format.h>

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

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace graft
