#include "core/verify/reference.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/compute.h"
#include "core/eval/runnable.h"
#include "core/ops/traits.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"
#include "core/verify/rounding_noise.h"

namespace graft {
namespace {

using Result = Verification::Result;

bool hasRandomNodes(const Model& model) {
  return std::ranges::any_of(model.nodes(),
                             [&](NodeId id) { return isRandom(model[id].op) && !isDeterministic(Call(model, id)); });
}

/// The first of `values` that fit `budget` bytes together, passing over any that would take much of it.
std::vector<ValueId> fitting(const Model& model, const std::vector<ValueId>& values, const SizeEstimate& estimate,
                             uint64_t budget) {
  // Each further output costs the runtime time, however small it is.
  constexpr uint64_t leastBytes = 16U << 10U;
  const uint64_t largest = budget / 4;
  std::unordered_set<ValueId> seen;
  std::vector<ValueId> taken;
  for (const ValueId id : values) {
    if (!seen.insert(id).second) continue;
    const uint64_t bytes = std::max(estimate.bytesOf(model[id]), leastBytes);
    if (bytes > std::min(budget, largest)) continue;
    budget -= bytes;
    taken.push_back(id);
  }
  return taken;
}

}  // namespace

Reference::Reference(const Model& model, Wanted wanted, const Checker& checker, Tolerance tolerance)
    : checker_(checker), tolerance_(tolerance), coverage_(model), gaps_(std::move(wanted.around.gaps)) {
  constexpr uint64_t witnessBytes = 24U << 20U;
  constexpr uint64_t siteInputBytes = 48U << 20U;
  tolerance_.slack = model.nodeCount() < 100 ? 1 : 10;
  for (const Declaration& output : model[Model::mainGraph].outputs) {
    if (!gaps_.makes(model[output.value])) outputs_.push_back(model[output.value].name);
  }
  append(wanted.siteInputs, wanted.around.borders);
  std::erase_if(wanted.witnesses, [&](ValueId id) { return gaps_.makes(model[id]); });
  std::erase_if(wanted.siteInputs, [&](ValueId id) {
    const Value& value = model[id];
    return !value.isDefined() || value.constant || value.graph != Model::mainGraph ||
           (value.facts.type.element == DataType::Unknown && (gaps_.nodes.empty() || value.facts.type.composite));
  });
  const auto failure = failureOf([&] {
    const SizeEstimate estimate(model, checker.settings);
    keptIds_ = fitting(model, wanted.witnesses, estimate, witnessBytes);
    inner_ = mapped(keptIds_, [&](ValueId id) { return model[id].name; });
    for (const ValueId id : wanted.around.borders) {
      borders_.insert(model[id].name);
      if (model[id].producer && !model[id].isOutput()) addOnce(keptIds_, id);
    }
    runOriginal(model, fitting(model, wanted.siteInputs, estimate, siteInputBytes));
    if (hasRandomNodes(model)) dropRandomValues(model);
  });
  if (failure) problem_ = *failure;
}

void Reference::run(const Model& model, const Gaps& gaps, EncodeOptions options, std::span<const NamedTensors> feeds,
                    const Runtime::Receiver& receive, const std::string& activity) {
  if (model.nodeCount() > largestQuickRun || !gaps.nodes.empty()) {
    std::vector<RunResult> results = runInPieces(model, options, feeds, checker_, activity, gaps);
    const bool ran = std::ranges::any_of(results, [](const RunResult& run) { return run.error.empty(); });
    ranInPieces_ |= ran && model.nodeCount() > largestQuickRun;
    if (ran || model.nodeCount() > largestModelRun || !gaps.nodes.empty()) {
      for (size_t i = 0; i < results.size(); ++i) receive(i, std::move(results[i]));
      return;
    }
  }
  const auto announce = [&](size_t i) {
    if (i < feeds.size()) checker_.tell(fmt::format("{}, input {} of {}", activity, i + 1, feeds.size()));
  };
  announce(0);
  const auto pass = [&](size_t i, RunResult result) {
    receive(i, std::move(result));
    announce(i + 1);
  };
  checker_.runtime.runEach(runnableOf(model, std::move(options)), feeds, pass, checker_.stop);
}

// A feed that fails is tried again with other sizes: each branch of an If may need its own.
void Reference::runOriginal(const Model& model, const std::vector<ValueId>& siteInputs) {
  EncodeOptions options{.extraOutputs = keptIds_};
  for (const ValueId id : siteInputs) {
    if (model[id].producer && !model[id].isOutput()) addOnce(options.extraOutputs, id);
  }
  coverage_.instrument(model, options);
  std::vector<size_t> open;
  std::unordered_set<std::string> tried;
  for (int round = 0; round < feedRounds && (round == 0 || !open.empty()); ++round) {
    const std::vector<NamedTensors> all = modelFeeds(model, checker_.settings, round);
    for (size_t i = 0; round == 0 && i < all.size(); ++i) open.push_back(i);
    std::vector<size_t> fresh = open;
    std::erase_if(fresh, [&](size_t i) {
      return i >= all.size() || !tried.insert(std::to_string(i) + describeFeed(all[i])).second;
    });
    if (fresh.empty()) continue;
    std::vector<NamedTensors> feeds = mapped(fresh, [&](size_t i) { return all[i]; });
    // It has one chance, in the first round whose sizes suit the model.
    if (NamedTensors distinct = feeds_.empty() ? distinctFeed(model, checker_.settings, round) : all.back();
        describeFeed(distinct) != describeFeed(all.back()))
      feeds.push_back(std::move(distinct));
    const auto receive = [&](size_t k, RunResult result) {
      if (result.error.empty()) {
        keep(model, feeds[k], std::move(result), siteInputs);
        if (k < fresh.size()) std::erase(open, fresh[k]);
      } else if (problem_.empty() || result.lack == RunResult::Lack::Memory) {
        problem_ = fmt::format("the original does not run{}: {}",
                               feeds[k].empty() ? "" : " on " + describeFeed(feeds[k]), result.error);
      }
    };
    run(model, gaps_, options, feeds, receive, "Running the original");
  }
}

void Reference::keep(const Model& model, NamedTensors feed, RunResult result, const std::vector<ValueId>& siteInputs) {
  coverage_.take(result);
  std::unordered_map<std::string_view, ValueId> ids;
  for (const ValueId id : siteInputs) ids[model[id].name] = id;
  for (const NamedTensors* tensors : {&feed, &result.outputs}) {
    for (const auto& [name, tensor] : *tensors) {
      if (const auto found = ids.find(name); feeds_.empty() && found != ids.end()) real_[found->second] = tensor;
    }
  }
  std::erase_if(result.outputs, [&](const NamedTensor& value) {
    return ids.contains(value.name) && !contains(outputs_, value.name) && !contains(inner_, value.name) &&
           !borders_.contains(value.name);
  });
  std::ranges::copy_if(feed, std::back_inserter(result.outputs),
                       [&](const NamedTensor& input) { return borders_.contains(input.name); });
  feeds_.push_back(std::move(feed));
  results_.push_back(std::move(result));
}

// What differs between runs of the original cannot be compared.
void Reference::dropRandomValues(const Model& model) {
  constexpr int repeats = 8;
  std::vector<NamedTensors> again;
  for (int i = 0; i < repeats; ++i) append(again, feeds_);
  const auto receive = [&](size_t i, const RunResult& result) {
    const auto varies = [&](const std::string& name) {
      Comparison comparison(checker_.settings, {});
      comparison.add(name, results_[i % results_.size()], result);
      return !comparison.agrees();
    };
    std::erase_if(outputs_, varies);
    std::erase_if(inner_, varies);
    for (const std::string& name : borders_) {
      if (findNamed(result.outputs, name) && varies(name)) random_.insert(name);
    }
  };
  run(model, gaps_, {.extraOutputs = keptIds_}, again, receive, "Finding what is random");
}

bool Reference::canCompare(const std::string& border) const {
  return !results_.empty() && findNamed(results_[0].outputs, border) && !random_.contains(border);
}

std::vector<NamedTensors> Reference::feedsWith(const std::vector<std::string>& names) const {
  const std::unordered_set<std::string_view> wanted(names.begin(), names.end());
  std::vector<NamedTensors> feeds = feeds_;
  for (size_t i = 0; i < feeds.size(); ++i) {
    std::ranges::copy_if(results_[i].outputs, std::back_inserter(feeds[i]),
                         [&](const NamedTensor& value) { return wanted.contains(value.name); });
  }
  return feeds;
}

const Scatter& Reference::scatterOn(size_t feed) {
  const auto [entry, isNew] = scatters_.try_emplace(feed);
  Scatter& scatter = entry->second;
  if (!isNew || !withOriginal_) return scatter;
  withOriginal_([&](const Model& model) {
    run(
        model, gaps_, {.extraOutputs = keptIds_, .instrument = roundingNoise(model)},
        std::vector(noisyRuns, feeds_[feed]),
        [&](size_t, const RunResult& noisy) { scatter.add(results_[feed], noisy); }, "Telling rounding from faults");
  });
  return scatter;
}

Verification Reference::judge(Candidate candidate) {
  const Model& model = candidate.model;
  const bool innerDecide = candidate.innerDecide;
  if (feeds_.empty()) return {.reason = problem_};
  if (model.opset() > runtimeOpset) return {.reason = fmt::format("ONNX Runtime runs no opset above {}", runtimeOpset)};
  std::unordered_set<std::string_view> kept;
  for (const NamedTensor& value : results_[0].outputs) kept.insert(value.name);
  Borders borders(model, std::move(candidate.gaps), [&](const std::string& name) { return kept.contains(name); });
  std::erase_if(borders.compared, [&](const auto& pair) { return random_.contains(pair.second); });
  std::vector<std::string> outputs = outputs_;
  for (const Declaration& output : model[Model::mainGraph].outputs) {
    if (borders.gaps.makes(model[output.value])) std::erase(outputs, model[output.value].name);
  }
  std::erase_if(candidate.inner,
                [&](ValueId id) { return !contains(inner_, model[id].name) || borders.gaps.makes(model[id]); });
  const std::vector<std::string> shared = mapped(candidate.inner, [&](ValueId id) { return model[id].name; });
  Verification verdict{.result = Result::Different, .runs = mapped(feeds_, describeFeed)};
  Comparison outer(checker_.settings, tolerance_);
  Comparison within(checker_.settings, {.slack = tolerance_.slack});
  const auto differs = [&] { return !outer.agrees() || (innerDecide && !within.agrees()); };
  RunResult failed;
  const auto receive = [&](size_t i, RunResult found) {
    if (!failed.error.empty()) return;
    if (!found.error.empty()) {
      // A difference that has been seen stands, whatever memory there is for the rest.
      if (found.lack == RunResult::Lack::Memory && differs()) return;
      failed = std::move(found);
      verdict.inputs = feeds_[i];
      return;
    }
    if (candidate.coverage) candidate.coverage->take(found);
    const bool agreed = !differs();
    const NoisyRuns noisy = [this, i]() -> const Scatter& { return scatterOn(i); };
    for (const std::string& name : outputs) outer.add(name, results_[i], found, noisy);
    for (const auto& [id, name] : borders.compared) {
      const NamedTensor* ours = findNamed(results_[i].outputs, name);
      const NamedTensor* theirs = findNamed(found.outputs, model[id].name);
      if (ours) outer.add(name, ours->tensor, theirs ? theirs->tensor : nullptr, noisy);
    }
    for (const std::string& name : shared) within.add(name, results_[i], found, innerDecide ? noisy : NoisyRuns());
    if (!agreed || !differs()) return;
    verdict.inputs = feeds_[i];
    verdict.reason = outer.agrees() ? "the inner value " + within.difference() : outer.difference();
    verdict.mismatch = (outer.agrees() ? within : outer).mismatch();
    if (verdict.mismatch) verdict.mismatch->inputs = feeds_[i];
  };
  EncodeOptions options{.extraOutputs = std::move(candidate.inner)};
  if (candidate.coverage) candidate.coverage->instrument(model, options);
  for (const auto& [id, name] : borders.compared) options.extraOutputs.push_back(id);
  run(model, borders.gaps, std::move(options), feedsWith(borders.fed), receive, candidate.activity);

  verdict.method = ranInPieces_ ? "pieces" : "model";
  differsInDegree_ = failed.error.empty() && !outer.differsInKind() && !within.differsInKind();
  if (!failed.error.empty()) {
    verdict.reason = "the result cannot be run: " + failed.error;
    verdict.mismatch.reset();
    verdict.lacksKernel = failed.lack == RunResult::Lack::Kernel;
    return failed.lack == RunResult::Lack::Memory ? Verification{.reason = verdict.reason} : verdict;
  }
  verdict.maxError = outer.isInformative() ? outer.maxError() : std::max(outer.maxError(), within.maxError());
  verdict.innerValues = innerDecide || !outer.isInformative() ? shared.size() : 0;
  if (differs()) return verdict;
  if (outer.isInformative() || (within.isInformative() && within.agrees())) {
    verdict.result = Result::Same;
    return verdict;
  }
  verdict.result = Result::Inconclusive;
  if (outputs.empty() && (!borders.gaps.nodes.empty() || !gaps_.nodes.empty())) {
    verdict.reason = "all outputs come from operators that cannot be run, and nothing before them shows anything";
    return verdict;
  }
  verdict.reason =
      outputs_.empty() ? "the outputs are random" : "the outputs are constant or not numbers on all inputs tried";
  if (!within.agrees()) verdict.reason += ", and the inner value " + within.difference();
  verdict.reason += "; real data may decide it";
  return verdict;
}

}  // namespace graft
