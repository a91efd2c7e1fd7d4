#include "core/base/self_check.h"

#include <fmt/format.h>

#include <cstdlib>

namespace graft {

bool isSelfChecking() {
  static const char* const setting = std::getenv("GRAFT_SELF_CHECK");  // NOLINT(concurrency-mt-unsafe): none sets it.
  return setting != nullptr && std::string_view(setting) == "1";
}

void selfCheckFailed(std::string_view what) {
  fmt::print(stderr, "graft: self-check failed: {}\n", what);
  std::abort();
}

}  // namespace graft
