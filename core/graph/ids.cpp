#include "core/graph/ids.h"

#include <bit>

#include "core/base/algorithm.h"

namespace graft {
namespace {

template <class Tag>
void sortUniqueByBits(std::vector<Id<Tag>>& ids) {
  constexpr uint32_t wordBits = 64;
  constexpr size_t fewIds = 32;
  const size_t words = ids.size() <= fewIds ? SIZE_MAX : std::ranges::max(ids).index / wordBits + 1;
  // Going through this many words costs about what an id's comparisons do.
  constexpr size_t wordsPerId = 16;
  if (words > ids.size() * wordsPerId) {
    sortUnique<Id<Tag>>(ids);
    return;
  }
  std::vector<uint64_t> bits(words);
  for (const Id<Tag> id : ids) bits[id.index / wordBits] |= uint64_t{1} << id.index % wordBits;
  ids.clear();
  for (uint32_t word = 0; word < words; ++word) {
    for (uint64_t left = bits[word]; left != 0; left &= left - 1)
      ids.push_back({word * wordBits + static_cast<uint32_t>(std::countr_zero(left))});
  }
}

}  // namespace

void sortUnique(std::vector<NodeId>& ids) { sortUniqueByBits(ids); }
void sortUnique(std::vector<ValueId>& ids) { sortUniqueByBits(ids); }

}  // namespace graft
