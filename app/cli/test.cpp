#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/report/json.h"
#include "core/worker/worker.h"

namespace graft::cli {
namespace {

/// "7-12, 14".
std::string rangesOf(const std::vector<int>& numbers) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return join(ranges);
}

void print(const Rule& rule, const ExampleResult& result) {
  const Example& example = *result.example;
  const std::string what = fmt::format("{}: {}{}", rule.name, example.span.text(),
                                       example.title.empty() ? "" : " \"" + example.title + "\"");
  if (!result.failure.empty()) {
    printLine(fmt::format("{} {}\n    {}: {}", paint(Tone::Bad, "✗"), plain(what), plain(positionOf(example.span)),
                          plain(result.failure)));
    return;
  }
  const bool runs = example.shouldMatch && rule.hasRewrite;
  const std::string run = !runs                  ? ""
                          : result.runAt.empty() ? "; not checked numerically"
                                                 : "; run at " + rangesOf(result.runAt);
  printLine(fmt::format("{} {}  {}", paint(Tone::Good, "✓"), plain(what),
                        paint(Tone::Faint, "opsets " + rangesOf(result.opsets) + run)));
}

}  // namespace

Exit runTest(const Options& options) {
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  const Checker checker{defaultRuntime(), {.absolute = options.absolute, .relative = options.relative}};
  std::vector<RuleTest> tests(rules.size());
  forEachInParallel(rules.size(), [&](size_t i) {
    tests[i] = {rules[i], mapped(rules[i]->examples,
                                 [&](const Example& example) { return runExample(*rules[i], example, checker); })};
  });
  size_t passed = 0;
  size_t failed = 0;
  for (const auto& [rule, results] : tests) {
    if (results.empty() && rule->hasRewrite) warn(fmt::format("`{}` has no example", rule->name));
    for (const ExampleResult& result : results) {
      ++(result.failure.empty() ? passed : failed);
      if (!options.json) print(*rule, result);
    }
  }
  printLine(options.json ? testsJson(tests) : fmt::format("{} passed, {} failed", passed, failed));
  return failed == 0 ? Exit::Done : Exit::CheckFailed;
}

}  // namespace graft::cli
