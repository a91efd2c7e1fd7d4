#include "core/authoring/text_edit.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cctype>
#include <ranges>

namespace graft {
namespace {

std::vector<std::string_view> linesOf(std::string_view text) { return absl::StrSplit(text, '\n'); }

bool splitsWord(std::string_view text, size_t offset) {
  const auto isInWord = [](unsigned char c) { return c >= 0x80 || c == '_' || c == '.' || std::isalnum(c) != 0; };
  return offset > 0 && offset < text.size() && isInWord(text[offset - 1]) && isInWord(text[offset]);
}

/// `before` starts at `offset` of its text.
TextEdit editBetween(std::string_view before, std::string_view after, size_t offset) {
  size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
  while (splitsWord(before, head) || splitsWord(after, head)) --head;
  before.remove_prefix(head);
  after.remove_prefix(head);
  size_t tail = std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin();
  while (splitsWord(before, before.size() - tail) || splitsWord(after, after.size() - tail)) --tail;
  return {offset + head, offset + head + before.size() - tail, std::string(after.substr(0, after.size() - tail))};
}

}  // namespace

std::string edited(std::string text, const std::vector<TextEdit>& edits) {
  for (const TextEdit& edit : std::views::reverse(edits)) text.replace(edit.begin, edit.end - edit.begin, edit.text);
  return text;
}

std::vector<TextEdit> editsBetween(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> olds = linesOf(before);
  const std::vector<std::string_view> news = linesOf(after);
  if (olds.size() != news.size()) return {editBetween(before, after, 0)};
  std::vector<TextEdit> edits;
  for (size_t i = 0, offset = 0; i < olds.size(); offset += olds[i++].size() + 1) {
    if (olds[i] != news[i]) edits.push_back(editBetween(olds[i], news[i], offset));
  }
  return edits;
}

ChangedLines linesChangedBy(std::string_view text, const TextEdit& edit) {
  const size_t begin = text.substr(0, edit.begin).rfind('\n') + 1;
  const size_t end = std::min(text.find('\n', edit.end), text.size());
  const std::string before(text.substr(begin, end - begin));
  const std::string after = edited(before, {{edit.begin - begin, edit.end - begin, edit.text}});
  return {static_cast<int>(std::ranges::count(text.substr(0, begin), '\n')) + 1, absl::StrSplit(before, '\n'),
          absl::StrSplit(after, '\n')};
}

}  // namespace graft
