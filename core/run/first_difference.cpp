// Two values may differ and do no harm: a scale has moved to a later node, or they were no true pair. So the search
// goes up from the outputs that differ, and stops at each pair that agrees.
#include "core/run/first_difference.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/eval/compute.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"
#include "core/run/feeds.h"
#include "core/run/value_pairs.h"
#include "core/verify/check_by_hand.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"

namespace graft {
namespace {

using Pair = std::pair<ValueId, ValueId>;

/// The values of the main graph that differ from run to run.
std::unordered_set<ValueId> randomValuesOf(const Model& model) {
  const auto draws = [&](NodeId id) { return isRandom(model[id].op) && !isDeterministic(Call(model, id)); };
  std::unordered_set<ValueId> values;
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    if (draws(id) || std::ranges::any_of(nodesInside(model, id), draws) ||
        std::ranges::any_of(readBy(model, id), [&](ValueId value) { return values.contains(value); }))
      values.insert(model[id].outputs.begin(), model[id].outputs.end());
  }
  return values;
}

/// As lenient as it can be and still see what the verdict saw.
Tolerance toleranceFor(const Verification& verdict, const CheckSettings& settings) {
  if (!verdict.mismatch) return {};
  Comparison usual(settings, {});
  usual.add(verdict.mismatch->name, verdict.mismatch->before, verdict.mismatch->after);
  return {.isStrict = usual.agrees(), .hasApproximations = true, .infinitiesCount = true};
}

class PairComparer {
 public:
  PairComparer(const Model& before, const Model& after, const Checker& checker, Tolerance tolerance)
      : before_(before), after_(after), checker_(checker), tolerance_(tolerance) {
    checker.tell("Pairing the values");
    pairs_ = pairValues(before, after, diffModels(before, after, checker.stop));
    const std::unordered_set<ValueId> random = randomValuesOf(before);
    std::erase_if(pairs_, [&](const Pair& pair) { return random.contains(pair.first); });
  }

  /// Throws where the first model fails. Of the second, what comes before its failure counts.
  void compareOn(const NamedTensors& feed) {
    found_.clear();
    failure_.reset();
    const char* activity = "Finding where the models part";
    PiecewiseRun ours(before_, mapped(pairs_, &Pair::first), feed, checker_, activity);
    PiecewiseRun theirs(after_, mapped(pairs_, &Pair::second), feedFor(after_, before_, feed, checker_.settings),
                        checker_, activity);
    for (const Pair& pair : pairs_) {
      const NamedTensors wanted = ours.take(pair.first);
      NamedTensors given;
      failure_ = failureOf([&] { given = theirs.take(pair.second); });
      if (failure_) return;
      compare(pair, wanted, given);
    }
  }

  bool parts() const { return static_cast<bool>(firstToPart()); }

  ValueComparison result() const {
    ValueComparison all;
    const ValueId first = firstToPart();
    if (!first && failure_) fail("the second model fails before any pair of values parts: {}", *failure_);
    size_t differing = 0;
    for (const Pair& pair : pairs_) {
      const auto found = found_.find(pair.first);
      if (found == found_.end()) continue;
      const FirstDifference& outcome = found->second;
      const bool differs = !outcome.message.empty();
      differing += differs ? 1 : 0;
      all.pairs.push_back({{before_[pair.first].producer, after_[pair.second].producer},
                           differs && outcome.error == 0 ? 1 : outcome.error});
      if (pair.first != first) continue;
      all.first = outcome;
      all.firstPair = all.pairs.back();
    }
    if (all.first) {
      all.first->pairs = all.pairs.size();
      all.first->pairsDiffering = differing;
    }
    return all;
  }

 private:
  ValueId firstToPart() const {
    std::vector<ValueId> differing = mapped(pairs_, &Pair::first);
    std::erase_if(differing, [&](ValueId id) { return !found_.contains(id) || found_.at(id).message.empty(); });
    if (differing.empty()) return {};
    std::vector<ValueId> open;
    std::ranges::copy_if(differing, std::back_inserter(open), [&](ValueId id) { return before_[id].isOutput(); });
    if (open.empty()) open = {differing.back()};
    std::unordered_set<ValueId> reached(open.begin(), open.end());
    for (size_t i = 0; i < open.size(); ++i) {
      for (const ValueId input : readBy(before_, before_[open[i]].producer)) {
        const bool agrees = found_.contains(input) && found_.at(input).message.empty();
        if (before_[input].producer && !agrees && reached.insert(input).second) open.push_back(input);
      }
    }
    return *std::ranges::find_if(differing, [&](ValueId id) { return reached.contains(id); });
  }

  void compare(const Pair& pair, const NamedTensors& wanted, const NamedTensors& given) {
    const Value& ours = before_[pair.first];
    const Value& theirs = after_[pair.second];
    Comparison comparison(checker_.settings, tolerance_);
    for (size_t i = 0; i < std::min(wanted.size(), given.size()); ++i) {
      TensorPtr a = wanted[i].tensor;
      TensorPtr b = given[i].tensor;
      const DataType coarser = bitsOf(a->element()) <= bitsOf(b->element()) ? a->element() : b->element();
      if (isPlain(a->element()) && isPlain(b->element()) && isFloat(a->element()) && isFloat(b->element())) {
        a = converted(a, coarser);
        b = converted(b, coarser);
      }
      // Integers that stand for floats, or the same elements in another layout, say nothing.
      const bool isOtherForm = a->element() != b->element() || (a->sizes() != b->sizes() && a->count() == b->count());
      if (isOtherForm && !ours.isOutput()) return;
      comparison.add("it", a, b);
    }
    found_[pair.first] = {
        .value = ours.name,
        .valueAfter = theirs.name,
        .op = before_[ours.producer].op.name(),
        .opAfter = after_[theirs.producer].op.name(),
        .message = wanted.size() == given.size()
                       ? comparison.difference()
                       : fmt::format("it has {} where it had {}", counted(given.size(), "part"), wanted.size()),
        .error = comparison.maxError()};
  }

  const Model &before_, &after_;
  const Checker& checker_;
  Tolerance tolerance_;
  std::vector<Pair> pairs_;
  /// By the first model's value. Those that agree have no message.
  std::unordered_map<ValueId, FirstDifference> found_;
  /// Of the second model.
  std::optional<std::string> failure_;
};

/// Tries the feeds of the checks, in the first round in which any runs.
bool partsOnAny(PairComparer& comparer, const Model& before, const CheckSettings& settings) {
  bool hasRun = false;
  for (int round = 0; round < feedRounds && !hasRun; ++round) {
    for (const NamedTensors& feed : modelFeeds(before, settingsFor(before, settings), round)) {
      if (failureOf([&] { comparer.compareOn(feed); })) continue;
      if (comparer.parts()) return true;
      hasRun = true;
    }
  }
  return false;
}

}  // namespace

ValueComparison compareValues(const Model& before, const Model& after, const Verification& verdict,
                              const Checker& checker) {
  PairComparer comparer(before, after, checker, toleranceFor(verdict, checker.settings));
  const auto compareOn = [&](const NamedTensors& feed) { comparer.compareOn(feed); };
  const CheckSettings settings = withSizesOf(after, before, checker.settings);
  // A drift keeps no inputs, and a guilty site has its own. Yet either may show on only one of the check's feeds.
  const bool isOfSite = verdict.result == Verification::Result::Different && verdict.method.starts_with("rewrite");
  if (isOfSite || verdict.result == Verification::Result::Drift) {
    if (!partsOnAny(comparer, before, settings)) tryFeeds(before, settings, compareOn);
  } else if (verdict.inputs.empty() || failureOf([&] { compareOn(verdict.inputs); })) {
    // The verdict's inputs may be those that the second model refuses.
    tryFeeds(before, settings, compareOn);
  }
  return comparer.result();
}

}  // namespace graft
