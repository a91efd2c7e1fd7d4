#include "core/verify/check_model.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/verify/across_edits.h"
#include "core/verify/check_sites.h"
#include "core/verify/pieces.h"
#include "core/verify/reference.h"
#include "core/verify/rounding_noise.h"
#include "core/verify/timeline.h"
#include "core/verify/twins.h"

namespace graft {
namespace {

using Result = Verification::Result;

std::vector<std::string> outputNames(const Model& model) {
  return mapped(model[Model::mainGraph].outputs, [&](const Declaration& output) { return model[output.value].name; });
}

bool hasInfiniteConstants(const Model& model) {
  return std::ranges::any_of(model.nodes(), [&](NodeId id) {
    return std::ranges::any_of(model[id].inputs, [&](ValueId input) {
      return input && model[input].constant && !isWeight(*model[input].constant) && hasInfinity(*model[input].constant);
    });
  });
}

bool isInner(const Model& model, ValueId id) {
  const Value& value = model[id];
  return value.graph == Model::mainGraph && value.producer && !value.constant && value.outputCount == 0 &&
         isFloat(value.facts.type.element) && isPlain(value.facts.type.element);
}

std::vector<ValueId> evenlySpaced(const std::vector<ValueId>& values) {
  constexpr size_t most = 24;
  if (values.size() <= most) return values;
  std::vector<ValueId> sample;
  for (size_t i = 1; i <= most; ++i) sample.push_back(values[i * values.size() / most - 1]);
  return sample;
}

std::vector<ValueId> innerValues(const Model& model) {
  std::vector<ValueId> values;
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    if (const ValueId output = firstOutput(model[id]); output && isInner(model, output)) values.push_back(output);
  }
  return values;
}

/// Inner values that exist both before and after, and mean the same: mostly those that a rewrite replaced.
std::vector<ValueId> witnesses(Model& model, std::span<Edit* const> edits) {
  std::vector<ValueId> values = innerValues(model);
  Timeline timeline(model, edits);
  timeline.goTo(0);
  std::erase_if(values, [&](ValueId id) { return !isInner(model, id); });
  std::unordered_set<ValueId> changed;
  for (const Edit* edit : edits) {
    for (const Replaced& pair : edit->replaced) changed.insert(pair.after);
  }
  std::vector<ValueId> replaced = values;
  std::erase_if(replaced, [&](ValueId id) { return !changed.contains(id); });
  std::vector<ValueId> sample = evenlySpaced(replaced);
  for (const ValueId id : replaced.size() > sample.size() ? std::vector<ValueId>() : evenlySpaced(values))
    addOnce(sample, id);
  return sample;
}

/// Bisects the edits, which together make `verdict`, for the first that makes a difference.
void findGuilty(Verification& verdict, std::span<Edit* const> edits,
                const std::function<std::optional<Verification>(size_t count)>& differenceAfter) {
  size_t good = 0;
  size_t bad = edits.size();
  while (bad - good > 1) {
    const size_t middle = (good + bad) / 2;
    std::optional<Verification> trial = differenceAfter(middle);
    (trial ? bad : good) = middle;
    if (!trial) continue;
    verdict.reason = std::move(trial->reason);
    verdict.inputs = std::move(trial->inputs);
    verdict.mismatch = std::move(trial->mismatch);
    verdict.lacksKernel = trial->lacksKernel;
  }
  verdict.edit = bad - 1;
  verdict.rule = edits[bad - 1]->rule;
  verdict.node = edits[bad - 1]->site;
}

/// Tells `choice` what the runs of the original have shown.
Verification checkWhole(Model& model, std::span<Edit* const> edits, const Checker& checker, SiteChoice& choice) {
  const std::vector<ValueId> inner = witnesses(model, edits);
  GapsOfEdits gaps(model, edits, checker);
  choice.notRun = gaps.hidden();
  Timeline timeline(model, edits);
  timeline.goTo(0);
  Reference reference(model, {inner, inputsOfSites(model, edits), gaps.original()}, checker, {});
  choice.real = reference.realValues();
  choice.branchesRun = model.graphs();
  std::erase_if(choice.branchesRun, [&](GraphId id) { return !reference.coverage().ran(id); });
  const auto missed = mapped(reference.coverage().missed(model), [&](GraphId id) { return scopeOf(model, id); });
  const bool lossy = std::ranges::any_of(edits, &Edit::lossy);
  if (!lossy) {
    reference.allowNoise([&](const auto& use) {
      timeline.goTo(0);
      use(model);
    });
  }
  timeline.goTo(edits.size());
  const Gaps last = gaps.after(edits.size());
  // A branch that ran in the original may lie in a node that the result is run around.
  std::erase_if(choice.branchesRun, [&](GraphId id) {
    return model[id].owner && last.nodes.contains(model.ancestorIn(Model::mainGraph, model[id].owner));
  });
  Verification verdict = reference.judge({.model = model, .inner = inner, .gaps = last});
  verdict.operatorsNotRun = gaps.operators();
  verdict.branchesNotRun = missed;
  if (verdict.result != Result::Different) return verdict;
  if (lossy && reference.differsInDegree()) {
    // The sites will tell whether it is more than the rules allow.
    verdict.result = Result::Drift;
    verdict.inputs.clear();
    verdict.mismatch.reset();
    return verdict;
  }
  findGuilty(verdict, edits, [&](size_t count) -> std::optional<Verification> {
    timeline.goTo(count);
    Verification trial = reference.judge(
        {.model = model, .inner = inner, .activity = "Finding the guilty rewrite", .gaps = gaps.after(count)});
    if (trial.result != Result::Different || (lossy && reference.differsInDegree())) return std::nullopt;
    return trial;
  });
  if (Edit& guilty = *edits[*verdict.edit]; verdict.mismatch && !guilty.matched.empty()) {
    timeline.goTo(*verdict.edit + 1);
    if (Verification site = checkRewrite(model, guilty, checker, choice.real); site.mismatch)
      verdict.mismatch = std::move(site.mismatch);
  }
  return verdict;
}

/// Whether `other` has no node in the place of the one that owns `body`.
bool lacksOwner(const Model& other, const Model& model, GraphId body) {
  const std::string& label = labelOf(model, model[body].owner);
  return std::ranges::none_of(other.graphs(),
                              [&](GraphId id) { return other[id].owner && labelOf(other, other[id].owner) == label; });
}

/// Two files that agree may still differ where no run went.
void noteBranches(Verification& verdict, const Model& model, const BranchCoverage& coverage,
                  const std::function<bool(GraphId)>& isAccountedFor) {
  for (const GraphId branch : coverage.missed(model)) {
    addOnce(verdict.branchesNotRun, scopeOf(model, branch));
    if (verdict.result != Result::Same || isAccountedFor(branch)) continue;
    verdict.result = Result::Inconclusive;
    verdict.reason = fmt::format("the outputs agree, but no input took the branch {}, which the models do not share",
                                 scopeOf(model, branch));
  }
}

std::string interfaceDifference(const Model& a, const Model& b) {
  const auto required = [](const Model& model) {
    std::vector<std::string> names;
    for (const Declaration& input : model[Model::mainGraph].inputs) {
      if (!model[input.value].initializer) names.push_back(model[input.value].name);
    }
    return names;
  };
  for (const std::string& name : required(b)) {
    if (!contains(required(a), name)) return fmt::format("only the second model needs the input `{}`", name);
  }
  for (const std::string& name : outputNames(a)) {
    if (!contains(outputNames(b), name)) return fmt::format("the second model has no output `{}`", name);
  }
  return {};
}

}  // namespace

Verification checkEdits(Model& model, std::span<Edit* const> edits, const Checker& checker, bool alsoEach) {
  if (edits.empty()) return {.result = Result::Same, .method = "unchanged"};
  if (std::ranges::any_of(edits, [](const Edit* edit) { return edit->kind == Edit::Kind::ByHand; }))
    return checkAcrossEdits(model, edits, checker, alsoEach);
  SiteChoice choice{.each = alsoEach};
  Verification whole = checkWhole(model, edits, checker, choice);
  if (whole.result == Result::Different && !alsoEach) return whole;
  choice.isModelSame = whole.result == Result::Same || whole.result == Result::Drift;
  Verification sites = checkSites(model, edits, checker, choice);
  if (sites.result == Result::Different) return sites;
  sites.operatorsNotRun = whole.operatorsNotRun;
  if (whole.result == Result::NotChecked && sites.result != Result::NotChecked &&
      (model.nodeCount() > largestQuickRun || !whole.operatorsNotRun.empty())) {
    for (const Edit* edit : edits) {
      if (edit->kind == Edit::Kind::Conversion && !edit->added.empty() && sites.rewritesUnchecked++ == 0)
        sites.firstUnchecked = fmt::format("`{}`: only the whole model can show that it is right", edit->rule);
    }
    return sites;
  }
  whole.rewritesAssumed = sites.rewritesAssumed;
  whole.firstAssumed = sites.firstAssumed;
  whole.rewritesSame = sites.rewritesSame;
  whole.rewritesUndecided = sites.rewritesUndecided;
  whole.rewritesUnchecked = sites.rewritesUnchecked;
  whole.firstUnchecked = sites.firstUnchecked;
  if (whole.result == Result::Same && sites.result == Result::Inconclusive) {
    whole.result = Result::Inconclusive;
    whole.reason = (whole.isPartial() ? "the values that ran agree, but " : "the outputs agree, but ") + sites.reason;
  }
  return whole;
}

Verification checkModels(const Model& original, const Model& other, const Checker& checker) {
  for (const Model* model : {&original, &other}) {
    if (!model->faults.empty()) return {.reason = model->faults[0].message};
  }
  if (std::string difference = interfaceDifference(original, other); !difference.empty()) {
    return {.result = Result::Different, .reason = std::move(difference)};
  }
  // Graft keeps the meaning of a name. Another tool may not, and then equal names are only a hint.
  const bool byGraft = std::ranges::any_of(other.nodes(), [&](NodeId id) { return !other[id].madeBy.empty(); });
  std::unordered_map<std::string_view, ValueId> theirs;
  for (const ValueId id : innerValues(other)) theirs.emplace(other[id].name, id);
  std::vector<ValueId> ours = innerValues(original);
  std::erase_if(ours, [&](ValueId id) { return !theirs.contains(original[id].name); });
  ours = evenlySpaced(ours);
  // No site is known here, so the outputs alone must show a small fault beside a large number.
  const auto approximates = [](const Model& model) {
    return std::ranges::any_of(model.nodes(), [&](NodeId id) { return isApproximated(model[id].op); });
  };
  const GapsOfFiles gaps(original, other, checker);
  if (!gaps.unshared.empty() && (!byGraft || !gaps.canBeFed))
    return {.reason = gaps.unshared, .operatorsNotRun = gaps.operators};
  Reference reference(original, {.witnesses = ours, .around = gaps.original}, checker,
                      {.isStrict = true,
                       .hasApproximations = approximates(original) || approximates(other),
                       .infinitiesCount = hasInfiniteConstants(original)});
  reference.allowNoise([&](const auto& use) { use(original); });
  BranchCoverage coverage(other);
  Verification verdict =
      reference.judge({.model = other,
                       .inner = mapped(ours, [&](ValueId id) { return theirs.at(original[id].name); }),
                       .innerDecide = byGraft,
                       .activity = "Running the second model",
                       .coverage = &coverage,
                       .gaps = gaps.other});
  verdict.operatorsNotRun = gaps.operators;
  const auto unseen =
      std::ranges::find_if(gaps.inputs, [&](const std::string& name) { return !reference.canCompare(name); });
  if (verdict.result == Result::Same && (!gaps.unshared.empty() || unseen != gaps.inputs.end())) {
    verdict.result = Result::Inconclusive;
    verdict.reason =
        !gaps.unshared.empty()
            ? "the values around it agree, but " + gaps.unshared
            : fmt::format("`{}` goes into an operator that cannot be run, and is random or no plain tensor", *unseen);
  }
  // Graft takes an If away only where it has proven its condition.
  noteBranches(verdict, original, reference.coverage(), [&](GraphId branch) {
    return (byGraft && lacksOwner(other, original, branch)) || hasTwinIn(other, original, branch, byGraft);
  });
  noteBranches(verdict, other, coverage, [&](GraphId branch) { return hasTwinIn(original, other, branch, byGraft); });
  return verdict;
}

std::vector<std::string> inputsLeftUnused(Model& model, std::span<Edit* const> edits) {
  std::vector<ValueId> unused = mapped(model[Model::mainGraph].inputs, &Declaration::value);
  std::erase_if(unused, [&](ValueId id) { return !model[id].isInput || model[id].isUsed(); });
  if (unused.empty()) return {};
  Timeline timeline(model, edits);
  timeline.goTo(0);
  std::erase_if(unused, [&](ValueId id) { return !model[id].isUsed(); });
  return mapped(unused, [&](ValueId id) { return model[id].name; });
}

}  // namespace graft
