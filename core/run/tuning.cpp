// Each rule that rewrites something is left out in turn, and stays out if that is faster. That misses rules that cost
// little each, or that stand in for each other. So if the result is still slower than the model was, the rules are put
// in one at a time instead.
#include "core/run/tuning.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/rewrite/driver.h"
#include "core/run/benchmark.h"

namespace graft {
namespace {

using enum Latency::Result;

class Tuner {
 public:
  Tuner(const Model& model, const Timer& timer, const Checker& checker)
      : model_(model), timer_(timer), checker_(checker) {}

  Tuning run(const Rules& rules) && {
    Candidate best = rewritten(rules);
    if (best.applied.empty()) return {rules};
    std::set<const Rule*> tried;
    const auto isUntried = [&](const Rule* rule) { return best.applied.contains(rule->name) && !tried.contains(rule); };
    for (Rules::const_iterator next; (next = std::ranges::find_if(rules, isUntried)) != rules.end();) {
      const Rule* rule = *next;
      tried.insert(rule);
      checker_.tell(fmt::format("Tuning: without `{}`", rule->name));
      Rules others = best.rules;
      std::erase(others, rule);
      // A rule stays if the others need it.
      failureOf([&] {
        Candidate trial = rewritten(others);
        const Latency latency = timer_(*best.model, *trial.model, Faster);
        // Among dozens of rules, one measurement would now and then drop a good one by chance.
        if (latency.result() != Faster || timer_(*best.model, *trial.model, Faster).result() != Faster) return;
        leftOut_.emplace_back(rule->name, 1 / latency.ratio);
        best = std::move(trial);
      });
    }
    checker_.tell("Tuning: against the original");
    if (timer_(model_, *best.model, Slower).result() != Slower) return {best.rules, std::move(leftOut_)};
    Rules kept = harmlessOf(best);
    return {std::move(kept), std::move(leftOut_)};
  }

 private:
  struct Candidate {
    Rules rules;
    std::unique_ptr<Model> model;
    std::set<std::string> applied;
  };

  Candidate rewritten(const Rules& rules) const {
    Candidate result{rules, std::make_unique<Model>(model_.copy())};
    for (const Edit& edit : applyRules(*result.model, rules, checker_.stop).edits) result.applied.insert(edit.rule);
    return result;
  }

  Rules harmlessOf(const Candidate& slow) {
    Rules kept;
    for (const Rule* rule : slow.rules) {
      if (!slow.applied.contains(rule->name)) continue;
      checker_.tell(fmt::format("Tuning: with `{}`", rule->name));
      Rules more = kept;
      more.push_back(rule);
      failureOf([&] {
        const Latency latency = timer_(model_, *rewritten(more).model, Slower);
        if (latency.result() == Slower) {
          leftOut_.emplace_back(rule->name, latency.ratio);
        } else {
          kept = more;
        }
      });
    }
    return kept;
  }

  const Model& model_;
  const Timer& timer_;
  const Checker& checker_;
  std::vector<SlowRule> leftOut_;
};

}  // namespace

Timer timerOf(const Checker& checker) {
  // The caller's own progress says more than that of each measurement.
  return [quiet = Checker{checker.runtime, checker.settings, checker.stop}](const Model& first, const Model& second,
                                                                            Latency::Result sought) {
    constexpr double promising = 1.02;
    Benchmark benchmark({{&first}, {&second}}, quiet);
    const Latency rough = benchmark.compare(Benchmark::Effort::Quick);
    const bool promises = (sought == Slower ? rough.ratio : 1 / rough.ratio) > promising;
    return promises ? benchmark.compare(Benchmark::Effort::Full) : rough;
  };
}

Tuning tune(const Model& model, const Rules& rules, const Timer& timer, const Checker& checker) {
  return Tuner(model, timer, checker).run(rules);
}

}  // namespace graft
