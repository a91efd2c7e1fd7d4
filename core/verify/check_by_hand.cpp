#include "core/verify/check_by_hand.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/edits/named_inputs.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"
#include "core/verify/check_freed.h"
#include "core/verify/compare.h"
#include "core/verify/gap_finding.h"
#include "core/verify/inputs.h"
#include "core/verify/plain_run.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

using Result = Verification::Result;

class HandChecker {
 public:
  HandChecker(Model& model, Edit& edit, const Checker& checker)
      : model_(model),
        edit_(&edit),
        effect_(*edit.effect),
        checker_(checker),
        inputs_(inputsOf(model)),
        outputs_(mapped(model[Model::mainGraph].outputs, &Declaration::value)),
        timeline_(model, {&edit_, 1}) {}

  HandCheck run() && {
    HandCheck check;
    if (const auto failure = failureOf([&] { check.verdict = judge(); })) check.verdict = {.reason = *failure};
    if (!feeds_.empty()) check.feed = feeds_[0];
    if (check.verdict.result == Result::Different) {
      check.verdict.rule = edit_->rule;
    } else if (effect_.changesResults) {
      check.verdict = {
          .reason = fmt::format("`{}` changes the results on purpose; {}", edit_->rule, check.verdict.reason),
          .method = "edited",
          .baseline = edit_->rule};
    }
    return check;
  }

 private:
  /// What a port of the edited model was before. Only a new name makes it another value.
  ValueId originOf(ValueId port) const {
    const auto found = std::ranges::find(edit_->replaced, port, &Replaced::after);
    return found == edit_->replaced.end() || effect_.changesResults ? port : found->before;
  }

  /// What a gap of the edited model makes is fed like an input, and what it reads is compared like an output.
  void findGaps() {
    timeline_.goTo(0);
    gapsBefore_ = GapsOfEdits(model_, {}, checker_).original().gaps;
    timeline_.goTo(1);
    const GapsOfEdits found(model_, {}, checker_);
    gaps_.nodes = found.original().gaps.nodes;
    operatorsNotRun_ = found.operators();
    for (const NodeId id : model_.nodesOf(Model::mainGraph)) {
      if (!gaps_.nodes.contains(id)) continue;
      std::ranges::copy_if(model_[id].outputs, std::back_inserter(inputs_),
                           [&](ValueId output) { return output && !model_[output].uses.empty(); });
      for (const ValueId input : readBy(model_, id)) {
        const Value& value = model_[input];
        if (value.producer && !value.constant && !gaps_.makes(value) && !value.isOutput()) addOnce(borders_, input);
      }
    }
    append(outputs_, borders_);
    std::erase_if(outputs_, [&](ValueId id) { return gaps_.makes(model_[id]); });
  }

  /// For the model before, and such that the edited model takes their like.
  std::vector<NamedTensors> feedsBefore(int round, bool isNarrowed) {
    timeline_.goTo(0);
    const std::vector<ValueId> old = inputsOf(model_);
    const auto defaults = mapped(old, [&](ValueId id) { return model_[id].initializer; });
    timeline_.goTo(isNarrowed ? 1 : 0);
    CheckSettings settings = settingsFor(model_, checker_.settings);
    for (const FreedSize& freed : effect_.freed) settings.dims[freed.name] = freed.oldSize;
    std::vector<NamedTensors> feeds = modelFeeds(model_, settings, round);
    // More are for the sake of branches.
    constexpr size_t enough = 3;
    if (model_.graphs().size() == 1 && feeds.size() > enough) feeds.resize(enough);
    for (size_t i = 0; i < old.size(); ++i) {
      const Value& input = model_[old[i]];
      if (!input.constant || input.constant == defaults[i]) continue;
      for (NamedTensors& feed : feeds) feed.push_back({input.name, input.constant});
    }
    return feeds;
  }

  /// Valid sizes are a guess, so it tries one round of them after another. Returns the first failure, if all fail.
  std::optional<RunResult> runBefore(bool isNarrowed) {
    std::optional<RunResult> failure;
    std::vector<std::string> tried;
    for (int round = 0; round < feedRounds && wanted_.empty(); ++round) {
      const std::vector<NamedTensors> feeds = feedsBefore(round, isNarrowed);
      if (contains(tried, describeFeed(feeds.at(0)))) continue;
      tried.push_back(describeFeed(feeds[0]));
      timeline_.goTo(0);
      std::vector<ValueId> inner;
      for (const auto* ports : {&inputs_, &outputs_}) {
        for (const ValueId port : *ports) {
          const Value& value = model_[originOf(port)];
          if (value.producer && !value.constant && !value.isOutput()) addOnce(inner, originOf(port));
        }
      }
      std::vector<RunResult> results =
          runPlainly(model_, feeds, checker_, "Running the model before an edit", {.extraOutputs = inner}, gapsBefore_);
      for (size_t i = 0; i < results.size(); ++i) {
        if (results[i].error.empty()) {
          keep(feeds[i], results[i]);
        } else if (!failure) {
          failure = {.error = fmt::format("on {}: {}", describeFeed(feeds[i]), results[i].error),
                     .lack = results[i].lack};
        }
      }
    }
    return wanted_.empty() ? failure : std::nullopt;
  }

  /// Translates a run of the model before, which is how the model stands.
  void keep(const NamedTensors& feed, const RunResult& result) {
    const auto tensorOf = [&](ValueId port) {
      const Value& value = model_[originOf(port)];
      const NamedTensor* found = findNamed(feed, value.name);
      if (!found) found = findNamed(result.outputs, value.name);
      return found ? found->tensor : value.constant ? value.constant : value.initializer;
    };
    NamedTensors translated;
    for (const ValueId port : inputs_) {
      const Value& origin = model_[originOf(port)];
      // A weight that is also an input is named only where the run overrides it.
      if (origin.isInput && (origin.initializer || origin.sparse) && !findNamed(feed, origin.name) &&
          !required_.contains(port))
        continue;
      if (!tensorOf(port)) fail("`{}` is not a plain tensor, so it cannot be fed", model_[port].name);
      translated.push_back({model_[port].name, tensorOf(port)});
    }
    RunResult wanted;
    for (const ValueId port : outputs_) {
      const std::string& name = model_[originOf(port)].name;
      if (const TensorPtr tensor = tensorOf(port)) {
        wanted.outputs.push_back({model_[port].name, tensor});
        continue;
      }
      for (const NamedTensor& part : result.outputs) {
        if (part.name.starts_with(name + "["))
          wanted.outputs.push_back({model_[port].name + part.name.substr(name.size()), part.tensor});
      }
    }
    feeds_.push_back(std::move(translated));
    wanted_.push_back(std::move(wanted));
  }

  /// With all sizes fixed nothing is a guess, so a model that ran and now does not is at fault.
  Verification explain(const RunResult& failure) {
    timeline_.goTo(1);
    const bool isStatic = std::ranges::all_of(
        inputs_, [&](ValueId id) { return model_[id].facts.type.shape && knownSizes(*model_[id].facts.type.shape); });
    const bool isCertain = isStatic && gapsBefore_.nodes.empty() && failure.lack == RunResult::Lack::None;
    if (!effect_.narrowsInputs || !isCertain || runBefore(false))
      return {.reason = "the model before the edit does not run " + failure.error};
    feeds_.clear();
    return {.result = Result::Different, .reason = "the model does not run " + failure.error};
  }

  Verification judge() {
    findGaps();
    const std::string notRun = joinWords(operatorsNotRun_, "and") + " cannot be run";
    // What the gaps made before the edit is then no longer what they would make.
    if (effect_.changesResults && !gaps_.nodes.empty()) return {.reason = notRun};
    for (const ValueId port : inputs_) {
      if (!model_[port].initializer && !model_[port].sparse) required_.insert(port);
    }
    if (const std::optional<RunResult> failure = runBefore(effect_.narrowsInputs)) return explain(*failure);
    timeline_.goTo(1);
    const std::vector<RunResult> found =
        runPlainly(model_, feeds_, checker_, "Running the edited model", {.extraOutputs = borders_}, gaps_);
    const auto describeInputs = [&](NamedTensors feed) {
      std::erase_if(feed, [&](const NamedTensor& item) { return !inputNamed(model_, item.name); });
      return describeFeed(feed);
    };
    Verification verdict{
        .result = Result::Different, .runs = mapped(feeds_, describeInputs), .operatorsNotRun = operatorsNotRun_};
    Comparison comparison(checker_.settings, {.slack = model_.nodeCount() < 100 ? 1.0 : 10.0});
    for (size_t i = 0; i < found.size(); ++i) {
      if (found[i].lack == RunResult::Lack::Memory) return {.reason = found[i].error};
      if (comparison.agrees()) verdict.inputs = feeds_[i];
      if (!found[i].error.empty()) {
        verdict.reason = "the result cannot be run: " + found[i].error;
        verdict.inputs = feeds_[i];
        return verdict;
      }
      for (const ValueId port : outputs_) comparison.add(model_[port].name, wanted_[i], found[i]);
    }
    verdict.maxError = comparison.maxError();
    if (effect_.changesResults) {
      if (!gapsBefore_.nodes.empty()) return {.reason = "the model runs"};
      if (comparison.agrees()) return {.reason = "the model still runs, and its outputs agree on the inputs tried"};
      if (comparison.differsInKind()) return {.reason = "the model still runs, and " + comparison.difference()};
      const double percent = verdict.maxError * 100;
      return {.reason = fmt::format("the model still runs, and its outputs move by up to {}% of their range",
                                    percent < 100 ? fmt::format("{:.3g}", percent) : fmt::format("{:.0f}", percent))};
    }
    const bool isRandomised = std::ranges::any_of(
        model_.nodes(), [&](NodeId id) { return isRandom(model_[id].op) && !isDeterministic(Call(model_, id)); });
    if (!comparison.agrees() && !isRandomised) {
      verdict.reason = comparison.difference();
      verdict.mismatch = comparison.mismatch();
      if (verdict.mismatch) verdict.mismatch->inputs = verdict.inputs;
      return verdict;
    }
    verdict.inputs.clear();
    verdict.result = comparison.agrees() && comparison.isInformative() ? Result::Same : Result::Inconclusive;
    if (verdict.result == Result::Inconclusive)
      verdict.reason = outputs_.empty()      ? notRun + ", and nothing else is left to compare"
                       : comparison.agrees() ? "the outputs are constant or not numbers on all inputs tried"
                                             : "the outputs are random";
    if (!effect_.freed.empty() && !gaps_.nodes.empty()) {
      verdict.result = Result::Inconclusive;
      verdict.reason = notRun + ", so no other size was tried";
      return verdict;
    }
    for (const FreedSize& freed : effect_.freed) {
      checkFreedSize(verdict, {model_, timeline_, *edit_, freed, feeds_, isRandomised}, checker_);
      if (verdict.result == Result::Different) break;
    }
    return verdict;
  }

  Model& model_;
  Edit* edit_;
  const EditEffect& effect_;
  const Checker& checker_;
  /// What the edited model is fed, and what is compared. `borders_` are those of the latter that are no outputs.
  std::vector<ValueId> inputs_, outputs_, borders_;
  Gaps gapsBefore_, gaps_;
  std::vector<std::string> operatorsNotRun_;
  /// Those of its inputs that must be fed.
  std::set<ValueId> required_;
  Timeline timeline_;
  /// For the edited model, under its names.
  std::vector<NamedTensors> feeds_;
  std::vector<RunResult> wanted_;
};

}  // namespace

HandCheck checkEditByHand(Model& model, Edit& edit, const Checker& checker) {
  return HandChecker(model, edit, checker).run();
}

CheckSettings settingsFor(const Model& model, CheckSettings settings) {
  const auto fits = [&](const CheckSettings& one) { return !failureOf([&] { checkSettings(model, one); }); };
  std::erase_if(settings.shapes, [&](const auto& entry) { return !fits({.shapes = {entry}}); });
  std::erase_if(settings.inputs, [&](const auto& entry) { return !fits({.inputs = {entry}}); });
  return settings;
}

}  // namespace graft
