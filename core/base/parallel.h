#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

#include "core/base/ambient_stop.h"

namespace graft {

/// How many cores this thread may run on.
size_t coreCount();

/// Calls `work(i)` for each i below `count`, on all cores. Rethrows what a call throws.
template <class Work>
void forEachInParallel(size_t count, Work work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&, stop = AmbientStop::token()] {
    const AmbientStop ambient(stop);
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> others;
  const size_t threads = count > 1 ? std::min(coreCount(), count) : count;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(std::launch::async, drain));
  drain();
  for (std::future<void>& other : others) other.get();
}

/// The same for very many calls that are each quick.
template <class Work>
void forEachBlockInParallel(size_t count, Work work) {
  constexpr size_t block = 4096;
  forEachInParallel((count + block - 1) / block, [&](size_t index) {
    for (size_t i = index * block; i < std::min(count, (index + 1) * block); ++i) work(i);
  });
}

}  // namespace graft
