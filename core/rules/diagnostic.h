// Places in rule files, and problems found there, as data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"

namespace graft {

struct Source {
  /// The path as the user wrote it, or the file name of a built-in one.
  std::string name;
  std::string text;
  bool builtIn = false;
  /// What each of its imports, as it is written, stands for.
  std::vector<std::pair<std::string, const Source*>> imports;
};

/// Valid while the Library that read the source lives.
struct Span {
  const Source* source = nullptr;
  uint32_t begin = 0, end = 0;

  static Span allOf(const Source& source) { return {&source, 0, static_cast<uint32_t>(source.text.size())}; }
  std::string_view text() const;
  /// Counted from 1. Columns count characters, not bytes.
  int line() const;
  int column() const;
  /// From the start of this span to the end of `last`.
  Span through(Span last) const { return {source, begin, last.end}; }
  bool contains(Span other) const { return source == other.source && begin <= other.begin && other.end <= end; }
  bool operator==(const Span&) const = default;
};

struct Diagnostic {
  enum class Severity : uint8_t { Error, Warning };
  Severity severity;
  Span span;
  std::string message;

  /// "file:line:column: error: message", the source line, and a caret under the span.
  std::string render() const;
};

class Diagnostics {
 public:
  template <class... Args>
  void error(Span span, fmt::format_string<Args...> format, Args&&... args) {
    add({Diagnostic::Severity::Error, span, fmt::format(format, std::forward<Args>(args)...)});
  }
  template <class... Args>
  void warning(Span span, fmt::format_string<Args...> format, Args&&... args) {
    add({Diagnostic::Severity::Warning, span, fmt::format(format, std::forward<Args>(args)...)});
  }

  size_t errorCount() const { return errors_; }
  /// By file and position.
  std::vector<Diagnostic> sorted() const;
  std::string render() const;

 private:
  void add(Diagnostic diagnostic);

  std::vector<Diagnostic> items_;
  size_t errors_ = 0;
};

}  // namespace graft
