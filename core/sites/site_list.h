#pragma once

#include <iterator>
#include <utility>

#include "core/sites/site_source.h"

namespace graft {

using SitePtr = std::shared_ptr<const ListedSite>;

/// Sorted sites. Copies share them, in blocks, so copying or changing a long list costs next to nothing.
class SiteList {
 public:
  class Iterator;

  size_t size() const { return ends_.empty() ? 0 : ends_.back(); }
  bool empty() const { return ends_.empty(); }
  const ListedSite& operator[](size_t index) const { return *share(index); }
  const ListedSite& front() const { return (*this)[0]; }
  const SitePtr& share(size_t index) const;
  /// How many sites come before this key.
  size_t indexOf(const SiteKey& key) const;
  Iterator begin() const;
  Iterator end() const;

  /// No site with that key may be listed.
  void insert(SitePtr site);
  /// A site with that key must be listed.
  void erase(const SiteKey& key);

 private:
  using Block = std::vector<SitePtr>;

  size_t blockOf(const SiteKey& key) const;
  Block& ownBlock(size_t index);

  /// None is empty.
  std::vector<std::shared_ptr<Block>> blocks_;
  /// How many sites there are up to the end of each block.
  std::vector<size_t> ends_;
};

class SiteList::Iterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = ListedSite;
  using difference_type = ptrdiff_t;
  using pointer = const ListedSite*;
  using reference = const ListedSite&;

  Iterator() = default;
  explicit Iterator(const std::shared_ptr<Block>* block) : block_(block) {}

  reference operator*() const { return *(**block_)[index_]; }
  pointer operator->() const { return &**this; }
  Iterator& operator++() {
    if (++index_ == (*block_)->size()) *this = Iterator(block_ + 1);
    return *this;
  }
  Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
  bool operator==(const Iterator&) const = default;

 private:
  const std::shared_ptr<Block>* block_ = nullptr;
  size_t index_ = 0;
};

inline SiteList::Iterator SiteList::begin() const { return Iterator(blocks_.data()); }
inline SiteList::Iterator SiteList::end() const { return Iterator(blocks_.data() + blocks_.size()); }

}  // namespace graft
