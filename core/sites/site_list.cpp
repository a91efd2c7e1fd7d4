#include "core/sites/site_list.h"

#include <atomic>

namespace graft {
namespace {

constexpr size_t largestBlock = 128;

const SiteKey& keyOfListed(const SitePtr& site) { return site->key; }

}  // namespace

const SitePtr& SiteList::share(size_t index) const {
  const size_t block = std::ranges::upper_bound(ends_, index) - ends_.begin();
  return (*blocks_[block])[index - (block > 0 ? ends_[block - 1] : 0)];
}

size_t SiteList::blockOf(const SiteKey& key) const {
  const auto lastKey = [](const std::shared_ptr<Block>& block) -> const SiteKey& { return block->back()->key; };
  return std::ranges::lower_bound(blocks_.begin(), blocks_.end() - 1, key, {}, lastKey) - blocks_.begin();
}

size_t SiteList::indexOf(const SiteKey& key) const {
  if (empty()) return 0;
  const size_t index = blockOf(key);
  const Block& block = *blocks_[index];
  return ends_[index] - (block.end() - std::ranges::lower_bound(block, key, {}, keyOfListed));
}

SiteList::Block& SiteList::ownBlock(size_t index) {
  if (blocks_[index].use_count() > 1) blocks_[index] = std::make_shared<Block>(*blocks_[index]);
  // Another thread may just have let go of the block, and its reads must come before the writes that follow.
  std::atomic_thread_fence(std::memory_order_acquire);
  return *blocks_[index];
}

void SiteList::insert(SitePtr site) {
  const bool isLast = empty() || blocks_.back()->back()->key < site->key;
  if (isLast && (empty() || blocks_.back()->size() == largestBlock)) {
    ends_.push_back(size());
    blocks_.push_back(std::make_shared<Block>());
  }
  const size_t index = isLast ? blocks_.size() - 1 : blockOf(site->key);
  Block& block = ownBlock(index);
  const auto place = isLast ? block.end() : std::ranges::lower_bound(block, site->key, {}, keyOfListed);
  block.insert(place, std::move(site));
  for (size_t& end : std::span(ends_).subspan(index)) ++end;
  if (block.size() <= largestBlock) return;

  const auto middle = block.begin() + largestBlock / 2;
  auto rest = std::make_shared<Block>(std::make_move_iterator(middle), std::make_move_iterator(block.end()));
  block.erase(middle, block.end());
  ends_.insert(ends_.begin() + static_cast<ptrdiff_t>(index), ends_[index] - rest->size());
  blocks_.insert(blocks_.begin() + static_cast<ptrdiff_t>(index) + 1, std::move(rest));
}

void SiteList::erase(const SiteKey& key) {
  const size_t index = blockOf(key);
  Block& block = ownBlock(index);
  block.erase(std::ranges::lower_bound(block, key, {}, keyOfListed));
  for (size_t& end : std::span(ends_).subspan(index)) --end;
  if (!block.empty()) return;
  ends_.erase(ends_.begin() + static_cast<ptrdiff_t>(index));
  blocks_.erase(blocks_.begin() + static_cast<ptrdiff_t>(index));
}

}  // namespace graft
