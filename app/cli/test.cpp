#include <absl/strings/str_split.h>

#include "app/cli/commands.h"
#include "app/cli/progress.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/report/json_tests.h"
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

/// `detail` is the failure, or else a note.
void printTest(TestStatus status, const std::string& what, Span span, const std::string& detail) {
  if (status == TestStatus::Failed) {
    printLine(
        fmt::format("{} {}\n    {}: {}", paint(Tone::Bad, "✗"), plain(what), plain(positionOf(span)), plain(detail)));
    return;
  }
  const std::string mark = status == TestStatus::Passed ? paint(Tone::Good, "✓") : paint(Tone::Faint, "?");
  printLine(fmt::format("{} {}  {}", mark, plain(what), paint(Tone::Faint, detail)));
}

void print(const Rule& rule, const ExampleResult& result) {
  const Example& example = *result.example;
  const std::string what = fmt::format("{}: {}{}", rule.name, example.span.text(),
                                       example.title.empty() ? "" : " \"" + example.title + "\"");
  const TestStatus status = statusOf(rule, result);
  const std::string run = status == TestStatus::Undecided ? "; not run, or its results show nothing"
                          : result.runAt.empty()          ? ""
                                                          : "; run at " + rangesOf(result.runAt);
  printTest(status, what, example.span,
            status == TestStatus::Failed ? result.failure : "opsets " + rangesOf(result.opsets) + run);
}

void print(const Rule& rule, const SearchResult& result) {
  const TestStatus status = statusOf(result);
  const std::string counts =
      fmt::format("{} built, {} matched, {} run", counted(result.built, "graph"), result.matched, result.ran);
  if (status == TestStatus::Failed) {
    printTest(status, fmt::format("{}: search  {}", rule.name, counts), rule.nameSpan, result.failure);
    for (const std::string_view line : absl::StrSplit(result.counterexample, '\n'))
      printLine("    " + plain(std::string(line)));
    return;
  }
  printTest(status, rule.name + ": search", rule.nameSpan,
            counts + (result.opsets.empty() ? "" : " at " + rangesOf(result.opsets)));
  for (const RulePart& part : result.unreached)
    printLine(fmt::format("    {}: not reached: {}", plain(positionOf(part.span)), plain(part.text)));
}

}  // namespace

Exit runTest(const Options& options) {
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  const Checker checker{defaultRuntime(), {.absolute = options.absolute, .relative = options.relative}};
  SearchEffort effort;
  effort.graphs = options.graphs.value_or(effort.graphs);
  effort.seed = options.seed.value_or(effort.seed);

  std::vector<TestedRule> tests(rules.size());
  std::map<TestStatus, size_t> counts;
  const auto report = [&](const TestedRule& test) {
    const Rule& rule = *test.rule;
    if (test.examples.empty() && rule.hasRewrite && !rule.python) warn(fmt::format("`{}` has no example", rule.name));
    for (const ExampleResult& result : test.examples) {
      ++counts[statusOf(rule, result)];
      if (!options.json) print(rule, result);
    }
    if (!test.search) return;
    ++counts[statusOf(*test.search)];
    if (!options.json) print(rule, *test.search);
  };
  std::mutex mutex;
  size_t reported = 0;
  forEachInParallel(rules.size(), [&](size_t i) {
    const Rule& rule = *rules[i];
    showProgress(fmt::format("Testing {}, rule {} of {}", rule.name, i + 1, rules.size()));
    TestedRule test{&rule,
                    mapped(rule.examples, [&](const Example& example) { return runExample(rule, example, checker); })};
    if (rule.hasRewrite && !options.noSearch) test.search = searchForCounterexample(rule, checker, effort);
    // A rule is reported as soon as all before it are.
    const std::scoped_lock lock(mutex);
    tests[i] = std::move(test);
    while (reported < tests.size() && tests[reported].rule) report(tests[reported++]);
    std::fflush(stdout);
  });
  const size_t undecided = counts[TestStatus::Undecided];
  printLine(options.json ? testsJson(tests)
                         : fmt::format("{} passed, {} failed{}", counts[TestStatus::Passed], counts[TestStatus::Failed],
                                       undecided == 0 ? "" : fmt::format(", {} undecided", undecided)));
  return counts[TestStatus::Failed] == 0 ? Exit::Done : Exit::CheckFailed;
}

}  // namespace graft::cli
