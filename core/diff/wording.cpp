#include "core/diff/wording.h"

#include <fmt/format.h>

#include <map>

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::string listText(const std::vector<Op>& ops) {
  constexpr size_t longestList = 9;
  constexpr size_t mostKinds = 6;
  if (ops.size() <= longestList) return join(mapped(ops, &Op::type));
  std::map<std::string_view, size_t> byType;
  for (const Op op : ops) ++byType[op.type()];
  std::vector<std::pair<std::string_view, size_t>> counts(byType.begin(), byType.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> parts;
  size_t others = ops.size();
  for (const auto& [type, count] : std::span(counts).first(std::min(mostKinds, counts.size()))) {
    parts.push_back(count == 1 ? std::string(type) : fmt::format("{} {}", count, type));
    others -= count;
  }
  return join(parts) + (others == 0 ? "" : fmt::format(" and {} more", others));
}

}  // namespace

std::string replacementText(const std::vector<Op>& before, const std::vector<Op>& after) {
  if (after.empty()) return listText(before) + " removed";
  if (before.empty()) return listText(after) + " added";
  return listText(before) + " → " + listText(after);
}

}  // namespace graft
