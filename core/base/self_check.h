// The mode in which every cached or incremental answer is compared with a fresh one. It is slow, and on in the tests.
#pragma once

#include <string_view>

namespace graft {

/// Whether the environment has GRAFT_SELF_CHECK=1.
bool isSelfChecking();

/// Prints what is wrong, which is a bug of Graft's, and aborts.
[[noreturn]] void selfCheckFailed(std::string_view what);

}  // namespace graft
