// Changes to a text, as data.
#pragma once

#include <string>
#include <vector>

namespace graft {

/// Puts `text` in the place of the bytes from `begin` up to `end`.
struct TextEdit {
  size_t begin = 0, end = 0;
  std::string text;

  bool operator==(const TextEdit&) const = default;
};

/// The edits must be in order, and must not overlap.
std::string edited(std::string text, const std::vector<TextEdit>& edits);

/// Edits that turn one text into the other, in order: one for each line that differs, or one in all where the number of
/// lines does. They do not cut a word or a number in two.
std::vector<TextEdit> editsBetween(std::string_view before, std::string_view after);

/// The whole lines that an edit touches, before and after it.
struct ChangedLines {
  /// Of the first, from 1.
  int number = 0;
  std::vector<std::string> before, after;
};
ChangedLines linesChangedBy(std::string_view text, const TextEdit& edit);

}  // namespace graft
