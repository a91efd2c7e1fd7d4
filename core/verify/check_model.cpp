#include "core/verify/check_model.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/ops/traits.h"
#include "core/verify/check_rewrite.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using Result = Verification::Result;

std::vector<std::string> outputNames(const Model& model) {
  return mapped(model[Model::mainGraph].outputs, [&](const Declaration& output) { return model[output.value].name; });
}

bool hasAnyOf(const Model& model, std::initializer_list<std::string_view> types) {
  return std::ranges::any_of(types, [&](std::string_view type) { return !model.everWith(Op(type)).empty(); });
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
  Reference(const Model& model, const std::vector<ValueId>& inner, const Checker& checker, bool inPieces)
      : checker_(checker), inPieces_(inPieces), outputs_(outputNames(model)), slack_(model.nodeCount() < 100 ? 1 : 10) {
    inner_ = mapped(inner, [&](ValueId id) { return model[id].name; });
    try {
      const Runner run = runnerFor(model, inner);
      runOriginal(model, run);
      if (hasRandomNodes(model)) dropRandomValues(run);
    } catch (const Error& error) {
      problem_ = error.what();
    }
  }

  /// `inner` are values of `model`; those that the reference has under the same name are compared too.
  /// Unless `innerDecide`, they only speak where the outputs say nothing.
  Verification judge(const Model& model, const std::vector<ValueId>& inner, bool innerDecide) {
    if (feeds_.empty()) return {.reason = problem_};
    if (model.opset() > runtimeOpset)
      return {.reason = fmt::format("ONNX Runtime runs no opset above {}", runtimeOpset)};
    const std::vector<RunResult> found = runnerFor(model, inner)(feeds_);
    Verification verdict{
        .result = Result::Different, .method = inPieces_ ? "pieces" : "model", .runs = mapped(feeds_, describeFeed)};
    Comparison outer(checker_.settings, slack_);
    Comparison within(checker_.settings, slack_);
    std::vector<std::string> shared = mapped(inner, [&](ValueId id) { return model[id].name; });
    std::erase_if(shared, [&](const std::string& name) { return !contains(inner_, name); });
    for (size_t i = 0; i < feeds_.size(); ++i) {
      roundingMayExplain_ = false;
      if (!found[i].error.empty()) {
        verdict.reason = "the result cannot be run: " + found[i].error;
        return verdict;
      }
      for (const std::string& name : outputs_) outer.add(name, results_[i], found[i]);
      for (const std::string& name : shared) within.add(name, results_[i], found[i]);
    }
    const bool innerCount = innerDecide || !outer.isInformative();
    verdict.maxError = outer.isInformative() ? outer.maxError() : std::max(outer.maxError(), within.maxError());
    verdict.innerValues = innerCount ? shared.size() : 0;
    roundingMayExplain_ = !outer.differsInKind() && !within.differsInKind();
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

  /// Whether the last difference was only one of degree.
  bool roundingMayExplain() const { return roundingMayExplain_; }

 private:
  using Runner = std::function<std::vector<RunResult>(const std::vector<NamedTensors>&)>;

  /// It serves until the model changes, or another one is made.
  Runner runnerFor(const Model& model, const std::vector<ValueId>& inner) const {
    if (inPieces_)
      return [&](const std::vector<NamedTensors>& feeds) { return runInPieces(model, inner, feeds, checker_); };
    const Path file = folder_.path() / "model.onnx";
    saveForRunning(
        [&](EncodeOptions options) {
          options.extraOutputs = inner;
          return encodeModel(model, options);
        },
        file);
    return [this, file](const std::vector<NamedTensors>& feeds) {
      return checker_.runtime.run(file, feeds, checker_.stop);
    };
  }

  /// A feed that fails is tried again with other sizes: each branch of an If may need its own.
  void runOriginal(const Model& model, const Runner& run) {
    std::vector<size_t> open;
    std::unordered_set<std::string> tried;
    for (int round = 0; round < feedRounds; ++round) {
      const std::vector<NamedTensors> all = modelFeeds(model, checker_.settings, round);
      for (size_t i = 0; round == 0 && i < all.size(); ++i) open.push_back(i);
      std::vector<size_t> fresh = open;
      std::erase_if(fresh, [&](size_t i) { return !tried.insert(std::to_string(i) + describeFeed(all[i])).second; });
      if (fresh.empty()) continue;
      std::vector<RunResult> results = run(mapped(fresh, [&](size_t i) { return all[i]; }));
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
    }
  }

  /// What differs between runs of the original cannot be compared.
  void dropRandomValues(const Runner& run) {
    constexpr int repeats = 8;
    std::vector<NamedTensors> again;
    for (int i = 0; i < repeats; ++i) append(again, feeds_);
    const std::vector<RunResult> results = run(again);
    const auto varies = [&](const std::string& name) {
      Comparison comparison(checker_.settings, 1);
      for (size_t i = 0; i < results.size(); ++i) comparison.add(name, results_[i % results_.size()], results[i]);
      return !comparison.agrees();
    };
    std::erase_if(outputs_, varies);
    std::erase_if(inner_, varies);
  }

  const Checker& checker_;
  bool inPieces_;
  TemporaryFolder folder_;
  std::vector<std::string> outputs_, inner_;
  double slack_;
  std::vector<NamedTensors> feeds_;
  std::vector<RunResult> results_;
  std::string problem_;
  bool roundingMayExplain_ = false;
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

Verification checkWhole(Model& model, std::span<Edit* const> edits, const Checker& checker, bool inPieces) {
  const std::vector<ValueId> inner = witnesses(model, edits);
  Timeline timeline(model, edits);
  timeline.goTo(0);
  Reference reference(model, inner, checker, inPieces);
  const auto judgeAfter = [&](size_t count) {
    timeline.goTo(count);
    return reference.judge(model, inner, true);
  };
  Verification verdict = judgeAfter(edits.size());
  if (verdict.result != Result::Different) return verdict;

  // A step function turns a rounding error into a whole step. Then, and for lossy rules, only the sites can tell.
  const bool lossy = std::ranges::any_of(edits, &Edit::lossy);
  const bool hasSteps = hasAnyOf(model, {"QuantizeLinear", "DynamicQuantizeLinear", "Round", "Floor", "Ceil", "ArgMax",
                                         "ArgMin", "TopK", "NonMaxSuppression"});
  if (reference.roundingMayExplain() && (lossy || hasSteps)) {
    Verification each = checkEachRewrite(model, edits, checker, inPieces);
    if (each.result == Result::Different) return each;
    if (lossy || each.result == Result::Same) {
      verdict.result = lossy ? Result::Drift : Result::Inconclusive;
      verdict.rewritesSame = each.rewritesSame;
      verdict.rewritesUndecided = each.rewritesUndecided;
      if (!lossy)
        verdict.reason +=
            fmt::format(", but {} agrees on its own, and the model rounds or ranks, which magnifies the last digit",
                        inPieces ? "one rewrite of each kind" : "each rewrite");
      return verdict;
    }
  }
  size_t good = 0;
  size_t bad = edits.size();
  while (bad - good > 1) {
    const size_t middle = (good + bad) / 2;
    Verification trial = judgeAfter(middle);
    const bool differs = trial.result == Result::Different && !(lossy && reference.roundingMayExplain());
    (differs ? bad : good) = middle;
    if (differs) verdict.reason = std::move(trial.reason);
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
  size_t largest = model.nodeCount();
  for (const Edit* edit : edits) {
    const auto isCounted = [&](NodeId id) { return !model[id].isConstant(); };
    largest += std::max<ptrdiff_t>(
        std::ranges::count_if(edit->removed, isCounted) - std::ranges::count_if(edit->added, isCounted), 0);
  }
  const bool inPieces = largest > largestModelRun;
  if (!alsoEach) {
    Verification whole = checkWhole(model, edits, checker, inPieces);
    if (!inPieces || whole.result != Result::NotChecked) return whole;
    Verification kinds = checkEachRewrite(model, edits, checker, true);
    return kinds.result == Result::NotChecked ? whole : kinds;
  }
  Verification each = checkEachRewrite(model, edits, checker);
  if (each.result == Result::Different) return each;
  Verification whole = checkWhole(model, edits, checker, inPieces);
  if (inPieces && whole.result == Result::NotChecked) return each;
  whole.rewritesSame = each.rewritesSame;
  whole.rewritesUndecided = each.rewritesUndecided;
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
  return Reference(original, ours, checker, std::max(original.nodeCount(), other.nodeCount()) > largestModelRun)
      .judge(other, mapped(ours, [&](ValueId id) { return theirs.at(original[id].name); }), byGraft);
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
