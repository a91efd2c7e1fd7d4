#include "core/verify/check_model.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/io/model_file.h"
#include "core/ops/traits.h"
#include "core/verify/check_sites.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"
#include "core/verify/rounding_noise.h"
#include "core/verify/timeline.h"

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

bool hasRandomNodes(const Model& model) {
  return std::ranges::any_of(model.nodes(),
                             [&](NodeId id) { return isRandom(model[id].op) && !isDeterministic(Call(model, id)); });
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

/// What the original model gives, for others to be held against.
class Reference {
 public:
  /// Calls its argument with the model as it was when this was made.
  using WithOriginal = std::function<void(const std::function<void(const Model&)>&)>;

  Reference(const Model& model, std::vector<ValueId> inner, const Checker& checker, Tolerance tolerance)
      : checker_(checker), tolerance_(tolerance), outputs_(outputNames(model)) {
    tolerance_.slack = model.nodeCount() < 100 ? 1 : 10;
    try {
      inner.resize(std::min(inner.size(), mostValuesOfRun(model)));
      innerIds_ = std::move(inner);
      inner_ = mapped(innerIds_, [&](ValueId id) { return model[id].name; });
      const Runner run = runnerFor(model, innerIds_);
      runOriginal(model, run);
      if (hasRandomNodes(model)) dropRandomValues(run);
    } catch (const Error& error) {
      problem_ = error.what();
    }
  }

  /// Without it, rounding excuses no difference.
  void allowNoise(WithOriginal withOriginal) { withOriginal_ = std::move(withOriginal); }

  /// What the original's inputs and those of `values` that it has hold in its first run.
  RealValues realValues(const Model& model, std::vector<ValueId> values) {
    if (feeds_.empty() || values.empty()) return {};
    sortUnique(values);
    std::erase_if(values, [&](ValueId id) {
      return !model[id].isDefined() || model[id].constant || model[id].graph != Model::mainGraph;
    });
    std::vector<ValueId> inner = values;
    std::erase_if(inner, [&](ValueId id) { return !model[id].producer || model[id].isOutput(); });
    inner.resize(std::min(inner.size(), mostValuesOfRun(model) * feeds_.size()));
    NamedTensors known = inner.empty() ? results_[0].outputs : runnerFor(model, inner)({feeds_[0]})[0].outputs;
    append(known, feeds_[0]);
    RealValues real;
    for (const ValueId id : values) {
      if (const NamedTensor* found = findNamed(known, model[id].name)) real[id] = found->tensor;
    }
    return real;
  }

  /// `inner` are values of `model`; those that the reference has under the same name are compared too.
  /// Unless `innerDecide`, they only speak where the outputs say nothing.
  Verification judge(const Model& model, std::vector<ValueId> inner, bool innerDecide) {
    if (feeds_.empty()) return {.reason = problem_};
    if (model.opset() > runtimeOpset)
      return {.reason = fmt::format("ONNX Runtime runs no opset above {}", runtimeOpset)};
    std::erase_if(inner, [&](ValueId id) { return !contains(inner_, model[id].name); });
    const std::vector<std::string> shared = mapped(inner, [&](ValueId id) { return model[id].name; });
    const std::vector<RunResult> found = runnerFor(model, inner)(feeds_);
    Verification verdict{
        .result = Result::Different, .method = ranInPieces_ ? "pieces" : "model", .runs = mapped(feeds_, describeFeed)};
    Comparison outer(checker_.settings, tolerance_);
    Comparison within(checker_.settings, {.slack = tolerance_.slack});
    for (size_t i = 0; i < feeds_.size(); ++i) {
      differsInDegree_ = false;
      if (!found[i].error.empty()) {
        verdict.reason = "the result cannot be run: " + found[i].error;
        verdict.inputs = feeds_[i];
        return verdict;
      }
      const NoisyRuns noisy = [this, i]() -> const std::vector<RunResult>& { return noisyResults(i); };
      for (const std::string& name : outputs_) outer.add(name, results_[i], found[i], noisy);
      for (const std::string& name : shared) within.add(name, results_[i], found[i], innerDecide ? noisy : NoisyRuns());
      if (verdict.inputs.empty() && (!outer.agrees() || (innerDecide && !within.agrees()))) verdict.inputs = feeds_[i];
    }
    const bool innerCount = innerDecide || !outer.isInformative();
    verdict.maxError = outer.isInformative() ? outer.maxError() : std::max(outer.maxError(), within.maxError());
    verdict.innerValues = innerCount ? shared.size() : 0;
    differsInDegree_ = !outer.differsInKind() && !within.differsInKind();
    if (!outer.agrees() || (innerDecide && !within.agrees())) {
      verdict.reason = outer.agrees() ? "the inner value " + within.difference() : outer.difference();
    } else if (outer.isInformative() || (within.isInformative() && within.agrees())) {
      verdict.result = Result::Same;
    } else {
      verdict.result = Result::Inconclusive;
      verdict.reason =
          outputs_.empty() ? "the outputs are random" : "the outputs are constant or not numbers on all inputs tried";
      if (!within.agrees()) verdict.reason += ", and the inner value " + within.difference();
      verdict.reason += "; real data may decide it";
    }
    return verdict;
  }

  /// Whether the last difference left types, shapes and what is finite as they were.
  bool differsInDegree() const { return differsInDegree_; }

 private:
  using Runner = std::function<std::vector<RunResult>(const std::vector<NamedTensors>&)>;

  /// How many inner values a run may give. Each is taken to be several times as large as the inputs.
  size_t mostValuesOfRun(const Model& model) const {
    constexpr uint64_t mostBytes = 8U << 20U;
    uint64_t bytes = 1;
    for (const NamedTensor& input : distinctFeed(model, checker_.settings, 0)) bytes += input.tensor->byteSize();
    return mostBytes / bytes;
  }

  /// It serves until the model changes, or another one is made.
  Runner runnerFor(const Model& model, const std::vector<ValueId>& inner, bool isNoisy = false) {
    EncodeOptions wanted{.extraOutputs = inner};
    if (isNoisy) wanted.instrument = roundingNoise(model);
    return [this, &model, wanted, isSaved = false](const std::vector<NamedTensors>& feeds) mutable {
      if (model.nodeCount() > largestQuickRun && !isSaved) {
        std::vector<RunResult> results = runInPieces(model, wanted, feeds, checker_);
        const bool ran = std::ranges::any_of(results, [](const RunResult& run) { return run.error.empty(); });
        ranInPieces_ |= ran;
        if (ran || model.nodeCount() > largestModelRun) return results;
      }
      const auto file = [&] { return folder_->path() / "model.onnx"; };
      if (!std::exchange(isSaved, true)) {
        folder_.emplace();  // The last copy of the weights goes before the next is written.
        saveForRunning(
            [&](EncodeOptions options) {
              options.extraOutputs = wanted.extraOutputs;
              options.instrument = wanted.instrument;
              return encodeModel(model, options);
            },
            file());
      }
      return checker_.runtime.run(file(), feeds, checker_.stop);
    };
  }

  const std::vector<RunResult>& noisyResults(size_t feed) {
    const auto [entry, isNew] = noisy_.try_emplace(feed);
    if (isNew && withOriginal_) {
      withOriginal_([&, &results = entry->second](const Model& model) {
        results = runnerFor(model, innerIds_, true)(std::vector(noisyRuns, feeds_[feed]));
      });
    }
    return entry->second;
  }

  /// A feed that fails is tried again with other sizes: each branch of an If may need its own.
  void runOriginal(const Model& model, const Runner& run) {
    std::vector<size_t> open;
    std::unordered_set<std::string> tried;
    for (int round = 0; round < feedRounds; ++round) {
      const std::vector<NamedTensors> all = modelFeeds(model, checker_.settings, round);
      for (size_t i = 0; round == 0 && i < all.size(); ++i) open.push_back(i);
      if (open.empty()) break;
      std::vector<size_t> fresh = open;
      std::erase_if(fresh, [&](size_t i) { return !tried.insert(std::to_string(i) + describeFeed(all[i])).second; });
      if (fresh.empty()) continue;
      std::vector<NamedTensors> feeds = mapped(fresh, [&](size_t i) { return all[i]; });
      // It has one chance, in the first round whose sizes suit the model.
      if (NamedTensors distinct = distinctFeed(model, checker_.settings, round);
          feeds_.empty() && describeFeed(distinct) != describeFeed(all.back()))
        feeds.push_back(std::move(distinct));
      std::vector<RunResult> results = run(feeds);
      for (size_t k = 0; k < fresh.size(); ++k) {
        const NamedTensors& feed = all[fresh[k]];
        if (results[k].error.empty()) {
          feeds_.push_back(feed);
          results_.push_back(std::move(results[k]));
          std::erase(open, fresh[k]);
        } else if (problem_.empty()) {
          problem_ = fmt::format("the original does not run{}: {}", feed.empty() ? "" : " on " + describeFeed(feed),
                                 results[k].error);
        }
      }
      if (feeds.size() > fresh.size() && results.back().error.empty()) {
        feeds_.push_back(std::move(feeds.back()));
        results_.push_back(std::move(results.back()));
      }
    }
  }

  /// What differs between runs of the original cannot be compared.
  void dropRandomValues(const Runner& run) {
    constexpr int repeats = 8;
    std::vector<NamedTensors> again;
    for (int i = 0; i < repeats; ++i) append(again, feeds_);
    const std::vector<RunResult> results = run(again);
    const auto varies = [&](const std::string& name) {
      Comparison comparison(checker_.settings, {});
      for (size_t i = 0; i < results.size(); ++i) comparison.add(name, results_[i % results_.size()], results[i]);
      return !comparison.agrees();
    };
    std::erase_if(outputs_, varies);
    std::erase_if(inner_, varies);
  }

  const Checker& checker_;
  Tolerance tolerance_;
  WithOriginal withOriginal_;
  std::optional<TemporaryFolder> folder_;
  std::vector<std::string> outputs_, inner_;
  std::vector<ValueId> innerIds_;
  std::vector<NamedTensors> feeds_;
  std::vector<RunResult> results_;
  std::string problem_;
  /// By feed.
  std::map<size_t, std::vector<RunResult>> noisy_;
  bool ranInPieces_ = false, differsInDegree_ = false;
};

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

/// What the sites of the user's rules read.
std::vector<ValueId> inputsOfUsersSites(const Model& model, std::span<Edit* const> edits) {
  std::vector<ValueId> values;
  for (const Edit* edit : edits) {
    for (const NodeId id : edit->byBuiltInRule ? std::span<const NodeId>() : edit->matched) {
      std::ranges::copy_if(model[id].inputs, std::back_inserter(values),
                           [&](ValueId input) { return input && !contains(edit->matched, model[input].producer); });
    }
  }
  return values;
}

Verification checkWhole(Model& model, std::span<Edit* const> edits, const Checker& checker, RealValues& real) {
  const std::vector<ValueId> inner = witnesses(model, edits);
  Timeline timeline(model, edits);
  timeline.goTo(0);
  Reference reference(model, inner, checker, {});
  real = reference.realValues(model, inputsOfUsersSites(model, edits));
  const bool lossy = std::ranges::any_of(edits, &Edit::lossy);
  if (!lossy) {
    reference.allowNoise([&](const auto& use) {
      timeline.goTo(0);
      use(model);
    });
  }
  const auto judgeAfter = [&](size_t count) {
    timeline.goTo(count);
    return reference.judge(model, inner, true);
  };
  Verification verdict = judgeAfter(edits.size());
  if (verdict.result != Result::Different) return verdict;
  if (lossy && reference.differsInDegree()) {
    // The sites will tell whether it is more than the rules allow.
    verdict.result = Result::Drift;
    return verdict;
  }
  size_t good = 0;
  size_t bad = edits.size();
  while (bad - good > 1) {
    const size_t middle = (good + bad) / 2;
    Verification trial = judgeAfter(middle);
    const bool differs = trial.result == Result::Different && !(lossy && reference.differsInDegree());
    (differs ? bad : good) = middle;
    if (!differs) continue;
    verdict.reason = std::move(trial.reason);
    verdict.inputs = std::move(trial.inputs);
  }
  if (bad > 0) {
    verdict.edit = bad - 1;
    verdict.rule = edits[bad - 1]->rule;
    verdict.node = edits[bad - 1]->site;
  }
  return verdict;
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
  SiteChoice choice{.each = alsoEach};
  Verification whole = checkWhole(model, edits, checker, choice.real);
  if (whole.result == Result::Different && !alsoEach) return whole;
  choice.isModelSame = whole.result == Result::Same || whole.result == Result::Drift;
  Verification sites = checkSites(model, edits, checker, choice);
  if (sites.result == Result::Different) return sites;
  if (whole.result == Result::NotChecked && model.nodeCount() > largestQuickRun && sites.result != Result::NotChecked)
    return sites;
  whole.rewritesSame = sites.rewritesSame;
  whole.rewritesUndecided = sites.rewritesUndecided;
  whole.rewritesUnchecked = sites.rewritesUnchecked;
  whole.firstUnchecked = sites.firstUnchecked;
  if (whole.result == Result::Same && sites.result == Result::Inconclusive) {
    whole.result = Result::Inconclusive;
    whole.reason = "the outputs agree, but " + sites.reason;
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
  Reference reference(original, ours, checker,
                      {.isStrict = true,
                       .hasApproximations = approximates(original) || approximates(other),
                       .infinitiesCount = hasInfiniteConstants(original)});
  reference.allowNoise([&](const auto& use) { use(original); });
  return reference.judge(other, mapped(ours, [&](ValueId id) { return theirs.at(original[id].name); }), byGraft);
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
