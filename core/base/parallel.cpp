#include "core/base/parallel.h"

#include <sched.h>

#include <thread>

namespace graft {

size_t coreCount() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(std::thread::hardware_concurrency(), 1U);
}

}  // namespace graft
