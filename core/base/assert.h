#pragma once

namespace graft {

[[noreturn]] void assertionFailed(const char* condition, const char* file, int line);

}  // namespace graft

/// Unlike assert(), it stays under NDEBUG. That turns off the checks in the libraries' headers, which cost much more.
#define GRAFT_ASSERT(...) ((__VA_ARGS__) ? void() : ::graft::assertionFailed(#__VA_ARGS__, __FILE__, __LINE__))
