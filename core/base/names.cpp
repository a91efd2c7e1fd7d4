#include "core/base/names.h"

#include <algorithm>

namespace graft {
namespace {

constexpr std::string_view separators = "/._:;";
constexpr std::string_view firstOutput = "_output_0";
constexpr size_t npos = std::string_view::npos;

std::string_view lastBytes(std::string_view text, size_t count) {
  text.remove_prefix(text.size() - std::min(text.size(), count));
  while (!text.empty() && (static_cast<unsigned char>(text[0]) & 0xC0U) == 0x80) text.remove_prefix(1);
  return text;
}

}  // namespace

void SharedEnds::add(std::string_view name) {
  if (count_++ == 0) {
    first_ = name;
    prefix_ = suffix_ = shortest_ = name.size();
  }
  shortest_ = std::min(shortest_, name.size());
  prefix_ = std::min<size_t>(prefix_, std::ranges::mismatch(first_, name).in2 - name.begin());
  suffix_ = std::min<size_t>(
      suffix_, std::mismatch(first_.rbegin(), first_.rend(), name.rbegin(), name.rend()).second - name.rbegin());
}

std::string_view SharedEnds::start() const {
  const std::string_view shared = std::string_view(first_).substr(0, prefix_);
  return shared.substr(0, shared.find_last_of(separators) + 1);
}

std::string SharedEnds::shortened(std::string_view name) const {
  constexpr size_t longestWhole = 28;
  constexpr size_t longestPart = 38;
  constexpr size_t leastSaved = 4;
  if (name.size() <= longestWhole) return std::string(name);
  if (prefix_ == first_.size() && prefix_ == name.size()) return briefName(name, longestWhole + leastSaved);
  // Whole parts of a path are kept, since "layers.3" says more than "3".
  const std::string_view marks = name.find('/') == npos ? separators : "/";
  size_t begin = name.substr(0, prefix_).find_last_of(marks);
  if (begin == npos || begin < leastSaved) begin = 0;
  size_t end = name.find_first_of(marks, name.size() - std::min(suffix_, shortest_ - prefix_));
  if (end == npos || end <= begin || name.size() - end <= leastSaved) end = name.size() - 1;
  if (end + 1 == name.size() && name.ends_with(firstOutput) && suffix_ >= firstOutput.size() &&
      end > begin + firstOutput.size())
    end -= firstOutput.size();
  // One name unlike the others leaves them nothing in common.
  if (end > begin + longestPart) return briefName(name, longestPart - leastSaved);
  return (begin > 0 ? "…" : "") + std::string(name.substr(begin, end + 1 - begin)) + (end + 1 < name.size() ? "…" : "");
}

std::string briefName(std::string_view name, size_t most) {
  if (name.size() <= most) return std::string(name);
  if (name.ends_with(firstOutput)) name.remove_suffix(firstOutput.size());
  if (name.size() <= most) return std::string(name);

  const size_t last = name.rfind('/');
  const size_t digit = last == npos ? npos : name.substr(0, last).find_first_of("0123456789");
  std::string_view layer;
  if (digit != npos) {
    const size_t begin = name.rfind('/', digit) + 1;
    layer = name.substr(begin, name.find('/', digit) + 1 - begin);
    if (name.size() - begin <= most) return "…/" + std::string(name.substr(begin));
    if (layer.size() > most / 2) layer = {};
  }
  std::string_view tail = lastBytes(name, most - layer.size());
  if (const size_t slash = tail.find('/'); slash != npos) tail.remove_prefix(slash);
  return std::string(layer) + "…" + std::string(tail);
}

}  // namespace graft
