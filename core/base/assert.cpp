#include "core/base/assert.h"

#include <cstdio>
#include <cstdlib>

namespace graft {

void assertionFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "graft: %s:%d: the assertion `%s` failed\n", file, line, condition);
  std::abort();
}

}  // namespace graft
