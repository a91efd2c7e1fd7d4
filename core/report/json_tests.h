// The JSON of `graft test`.
#pragma once

#include "core/refute/refute.h"
#include "core/verify/examples.h"

namespace graft {

struct TestedRule {
  const Rule* rule = nullptr;
  std::vector<ExampleResult> examples;
  std::optional<SearchResult> search;
};

/// A test that was meant to compare results, and never did, has neither passed nor failed.
enum class TestStatus : uint8_t { Passed, Failed, Undecided };

TestStatus statusOf(const Rule& rule, const ExampleResult& result);
TestStatus statusOf(const SearchResult& result);

std::string testsJson(const std::vector<TestedRule>& tests);

}  // namespace graft
