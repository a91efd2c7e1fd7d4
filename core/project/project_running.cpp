// What a project asks of core/run.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/actions/apply_all.h"
#include "core/history/rule_cache.h"
#include "core/io/model_writer.h"
#include "core/project/project.h"
#include "core/run/benchmark.h"

namespace graft {
namespace {

std::pair<uint64_t, size_t> keyOf(const Step& step) { return {step.serial, step.edits.size()}; }

/// `before` is the model that the step started from.
std::vector<std::string> slowRulesOf(const Step& step, const Model& before, const Checker& checker) {
  std::vector<std::string> names;
  for (const Edit& edit : step.edits) {
    if (edit.kind == Edit::Kind::Rewrite) addOnce(names, edit.rule);
  }
  if (names.size() < 2) return names;
  names.clear();
  if (!dynamic_cast<const ApplyAllAction*>(step.action.get())) return names;
  RuleCache cache;
  failureOf([&] {
    names = mapped(tune(before, cache.compile(step.action->rules()), timerOf(checker), checker).leftOut, &SlowRule::name);
  });
  return names;
}

}  // namespace

ModelRun Project::run(const std::vector<std::string>& values, const std::stop_token& stop) const {
  return runModel(model(), values, checker(stop));
}

Profiles Project::profile(const std::stop_token& stop) const { return profileModels({&model()}, checker(stop)); }

SiteValues Project::valuesAt(const Rule& rule, const Site& site, const std::stop_token& stop) {
  return graft::valuesAt(workspace_.borrowModel(), rule, site, checker(stop));
}

void Project::measureSteps(const std::stop_token& stop) {
  for (size_t index = 0; index < workspace_.position(); ++index) {
    if (costOf(index)) continue;
    const Step& step = workspace_.steps()[index];
    StepCost cost;
    cost.failure = failureOf([&] { cost.latency = compare({Version{index}, Version{index + 1}}).latency(stop); }).value_or("");
    Excursion excursion(workspace_);
    cost.bytes.after = encodeModel(excursion.at(index + 1)).size();
    cost.bytes.before = encodeModel(excursion.at(index)).size();
    if (cost.isSlower()) cost.slowRules = slowRulesOf(step, model(), checker(stop));
    costs_[keyOf(step)] = std::move(cost);
  }
}

const StepCost* Project::costOf(size_t step) const {
  const auto found = costs_.find(keyOf(workspace_.steps().at(step)));
  return found == costs_.end() ? nullptr : &found->second;
}

Measurements Project::measure(const std::stop_token& stop) {
  const size_t position = workspace_.position();
  Measurements measured;
  if (position == 1) {
    measureSteps(stop);
    if (!costOf(0)->latency) throw Error(costOf(0)->failure);
    measured.latency = costOf(0)->latency;
  } else {
    measured.latency = compare({Version(), Version{position}}).latency(stop);
    if (measured.latency->result() == Latency::Result::Slower) measureSteps(stop);
  }
  measured.bytes.emplace().after = encodeModel(model()).size();
  for (const auto& file : model().files) measured.bytes->before += file->size();
  for (size_t index = 0; index < position; ++index) {
    const StepCost* cost = costOf(index);
    if (!cost || !cost->isSlower()) continue;
    const auto quoted = mapped(cost->slowRules, [](const std::string& rule) { return "`" + rule + "`"; });
    measured.slowSteps.push_back(fmt::format("step {} ({}) makes it {}{}", index + 1, workspace_.steps()[index].title,
                                             cost->latency->change(),
                                             quoted.empty() ? "" : ", through " + joinWords(quoted, "and")));
  }
  return measured;
}

Tuning Project::tune(const std::stop_token& stop) const {
  return graft::tune(model(), rules(), timerOf(checker(stop)), checker(stop));
}

// Two steps are one model at two moments, so the first is copied.

Latency VersionPair::latency(const std::stop_token& stop) {
  const Model before = at(DiffSide::Before).copy();
  return Benchmark({{&before}, {&at(DiffSide::After)}}, project_.checker(stop)).compare(Benchmark::Effort::Full);
}

ValueComparison VersionPair::compareValues(const Verification& verdict, const std::stop_token& stop) {
  const Model before = at(DiffSide::Before).copy();
  return graft::compareValues(before, at(DiffSide::After), verdict, project_.checker(stop));
}

Profiles VersionPair::profile(const std::stop_token& stop) {
  const Model before = at(DiffSide::Before).copy();
  return profileModels({&before, &at(DiffSide::After)}, project_.checker(stop));
}

}  // namespace graft
