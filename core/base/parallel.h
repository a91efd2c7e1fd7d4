#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace graft {

/// Calls `work(i)` for each i below `count`, on all cores. Rethrows what a call throws.
template <class Work>
void forEachInParallel(size_t count, Work work) {
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < std::min<size_t>(std::thread::hardware_concurrency(), count); ++i) {
    others.push_back(std::async(std::launch::async, drain));
  }
  drain();
  for (std::future<void>& other : others) other.get();
}

}  // namespace graft
