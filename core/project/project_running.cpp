// What a project asks of core/run.
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/edits/named_inputs.h"
#include "core/history/actions/apply_all.h"
#include "core/history/actions/convert.h"
#include "core/history/last_cut.h"
#include "core/history/rule_cache.h"
#include "core/io/model_writer.h"
#include "core/project/project.h"
#include "core/rewrite/add_functions.h"
#include "core/run/benchmark.h"
#include "core/run/feeds.h"
#include "core/verify/across_edits.h"
#include "core/worker/operator_libraries.h"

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
    names =
        mapped(tune(before, cache.compile(step.action->rules()), timerOf(checker), checker).leftOut, &SlowRule::name);
  });
  return names;
}

/// Its sizes and data hold for an input under each name that it has had.
Checker withAliases(Checker checker, const Workspace& workspace) {
  std::vector<const Edit*> edits;
  for (const Step& step : std::span(workspace.steps()).first(workspace.position())) {
    if (step.edits[0].effect) edits.push_back(step.edits.data());
  }
  addAliases(checker.settings, workspace.model(), edits);
  return checker;
}

/// For two versions: with the sizes and data that the edits between them have fixed, so that both do the same work.
Checker checkerFor(const Versions& versions, Checker checker, Workspace& workspace) {
  const auto& [one, other] = versions;
  if (one.model || other.model) return withAliases(std::move(checker), workspace);
  const auto [first, last] = std::minmax(one.position, other.position);
  Excursion excursion(workspace);
  for (size_t position = first; position < last; ++position) {
    const std::shared_ptr<const EditEffect> effect = workspace.steps().at(position).edits[0].effect;
    if (!effect || !effect->narrowsInputs) continue;
    const Model before = excursion.at(position).copy();
    const Model& after = excursion.at(position + 1);
    checker.settings = withSizesOf(after, before, std::move(checker.settings));
    for (const ValueId input : inputsOf(before)) {
      if (const TensorPtr& bound = after[input].constant; bound && bound != before[input].initializer)
        checker.settings.inputs[before[input].name] = bound;
    }
  }
  excursion.at(last);
  return withAliases(std::move(checker), workspace);
}

/// Times rewritten models as they will be in the end: lowered to their target, and with a body for each operator that
/// has no kernel.
class FinishingTimer {
 public:
  FinishingTimer(const Rules& rules, const Checker& checker)
      : timer_(timerOf(checker)), lowering_({}, loweringRules(rules)) {
    context_.stop = checker.stop;
  }

  Latency operator()(const Model& first, const Model& second, Latency::Result sought) {
    Model before = first.copy();
    Model after = second.copy();
    // One that the target cannot run is no alternative, however fast.
    if (fit(before) != fit(after)) return {};
    if (operatorLibraries().empty()) {
      for (Model* model : {&before, &after}) addFunctions(*model);
    }
    return timer_(before, after, sought);
  }

 private:
  /// Whether the target then has every node.
  bool fit(Model& model) {
    if (!model.target) return true;
    lowering_.perform(model, context_);
    return lackedBy(model, *model.target, model.nodes()).empty();
  }

  Timer timer_;
  LowerAction lowering_;
  RuleCache cache_;
  ActionContext context_{[this](const RuleList& list) { return cache_.compile(list); }};
};

}  // namespace

ModelRun Project::run(const std::vector<std::string>& values, const std::stop_token& stop) const {
  return runModel(model(), values, withAliases(checker(stop), workspace_));
}

Profiles Project::profile(const std::stop_token& stop) const {
  return profileModels({&model()}, withAliases(checker(stop), workspace_));
}

SiteValues Project::valuesAt(const Rule& rule, const Site& site, const std::stop_token& stop) {
  return graft::valuesAt(workspace_.borrowModel(), rule, site, withAliases(checker(stop), workspace_));
}

void Project::measureSteps(const std::stop_token& stop) {
  for (size_t index = 0; index < workspace_.position(); ++index) {
    if (costOf(index)) continue;
    const Step& step = workspace_.steps()[index];
    StepCost cost;
    cost.failure =
        failureOf([&] { cost.latency = compare({Version{index}, Version{index + 1}}).latency(stop); }).value_or("");
    Excursion excursion(workspace_);
    cost.bytes.after = encodeModel(excursion.at(index + 1)).size();
    cost.bytes.before = encodeModel(excursion.at(index)).size();
    if (cost.isSlower()) cost.slowRules = slowRulesOf(step, model(), withAliases(checker(stop), workspace_));
    costs_[keyOf(step)] = std::move(cost);
  }
}

const StepCost* Project::costOf(size_t step) const {
  const auto found = costs_.find(keyOf(workspace_.steps().at(step)));
  return found == costs_.end() ? nullptr : &found->second;
}

Measurements Project::measure(const std::stop_token& stop) {
  const size_t position = workspace_.position();
  const size_t first = positionAfterLastCut(workspace_);
  Measurements measured;
  if (first == 0 && position == 1) {
    measureSteps(stop);
    if (!costOf(0)->latency) throw Error(costOf(0)->failure);
    measured.latency = costOf(0)->latency;
  } else {
    measured.latency = compare({Version{first}, Version{position}}).latency(stop);
    if (measured.latency->result() == Latency::Result::Slower) measureSteps(stop);
  }
  measured.bytes.emplace().after = encodeModel(model()).size();
  for (const auto& file : model().files) measured.bytes->before += file->size();
  for (size_t index = first; index < position; ++index) {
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
  const Checker own = withAliases(checker(stop), workspace_);
  FinishingTimer timer(rules(), own);
  return graft::tune(model(), rules(), std::ref(timer), own);
}

// Two steps are one model at two moments, so the first is copied.

Latency VersionPair::latency(const std::stop_token& stop) {
  const Checker checker = checkerFor(versions_, project_.checker(stop), project_.workspace_);
  const Model before = at(DiffSide::Before).copy();
  return Benchmark({{&before}, {&at(DiffSide::After)}}, checker).compare(Benchmark::Effort::Full);
}

ValueComparison VersionPair::compareValues(const Verification& verdict, const std::stop_token& stop) {
  const Checker checker = checkerFor(versions_, project_.checker(stop), project_.workspace_);
  const Model before = at(DiffSide::Before).copy();
  return graft::compareValues(before, at(DiffSide::After), verdict, checker);
}

Profiles VersionPair::profile(const std::stop_token& stop) {
  const Checker checker = checkerFor(versions_, project_.checker(stop), project_.workspace_);
  const Model before = at(DiffSide::Before).copy();
  return profileModels({&before, &at(DiffSide::After)}, checker);
}

}  // namespace graft
