#include "core/verify/check_rewrite.h"

#include <cmath>
#include <deque>
#include <limits>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/runnable.h"
#include "core/graph/queries.h"
#include "core/ops/definition.h"
#include "core/verify/centring.h"
#include "core/verify/compare.h"
#include "core/verify/half_precision.h"
#include "core/verify/inputs.h"
#include "core/verify/random_nodes.h"
#include "core/verify/rounding_noise.h"
#include "core/verify/site_fragment.h"
#include "core/verify/timeline.h"
#include "core/verify/unknown_operators.h"

namespace graft {
namespace {

using Result = Verification::Result;

bool hasSubnormal(const Tensor& tensor) {
  if (!isFloat(tensor.element()) || !isPlain(tensor.element())) return false;
  const double smallest = tensor.element() == DataType::Float16  ? 6.1e-5
                          : tensor.element() == DataType::Double ? std::numeric_limits<double>::min()
                                                                 : std::numeric_limits<float>::min();
  // In 16 bits, any large tensor has a few.
  const auto count =
      std::ranges::count_if(tensor.numbers(), [&](double x) { return x != 0 && std::abs(x) < smallest; });
  return count > (tensor.element() == DataType::Float16 ? tensor.count() / 2 : 0);
}

bool hasNaN(const Tensor& tensor) {
  return isPlain(tensor.element()) && std::ranges::any_of(tensor.numbers(), [](double x) { return std::isnan(x); });
}

/// Whether its results hang on the sizes of its inputs alone.
bool ignoresData(const Model& model, const SiteFragment& side) {
  const Fragment& fragment = side.fragment;
  const auto readsData = [&](NodeId id) {
    return !model[id].op.isOneOf({"Shape", "Size"}) && std::ranges::any_of(readBy(model, id), [&](ValueId input) {
      return contains(fragment.inputs, input) && !model[input].facts.elements;
    });
  };
  const auto isPassedOn = [&](ValueId id) {
    return findNamed(side.results, model[id].name) && !model[id].facts.elements;
  };
  return std::ranges::none_of(fragment.nodes, readsData) && std::ranges::none_of(fragment.inputs, isPassedOn);
}

/// On the values of a real run, what counts is what the kernels give. On made-up ones, it is what the operators mean.
enum class Judged : uint8_t { AsRun, AsDefined };

/// How a site is run, where that is not the usual way.
struct Variation {
  /// Declared operators that run as their kernels, and not as their bodies.
  std::vector<Op> byKernel;
  /// For the inputs whose rank is lost at an operator that cannot be run, in place of the guess.
  std::optional<size_t> rank;
};

/// It keeps the model before the edit while it lives. Results that rest on an operator without body and kernel, which
/// the edit makes or removes, are left out.
class SiteCheck {
 public:
  SiteCheck(Model& model, Edit& edit, const Checker& checker, UnknownOperators& unknown, Variation variation = {})
      : model_(model),
        edit_(edit),
        edits_{&edit},
        timeline_(model, edits_),
        checker_(checker),
        unknown_(unknown),
        variation_(std::move(variation)) {}

  /// After run(): the first input whose rank was a guess, with that guess.
  const Value* guessed() const { return guessed_; }

  Verification run(const RealValues& real) {
    if (!cutOutBoth(real)) return {.reason = "nothing reads its results"};
    if (!randomness_.isPossible)
      return {.result = Result::Inconclusive, .reason = "the two sides draw other random numbers"};
    if (endsAtUnknown_ && inputIds_.size() > before_.fragment.inputs.size())
      return {.reason = "the replacement goes around an operator that cannot be run"};
    Comparison comparison(checker_.settings, tolerance_);
    const Hardness hardness = !edit_.byBuiltInRule && (!edit_.lossy || edit_.tolerance) ? Hardness::Full
                              : edit_.lossy                                             ? Hardness::Usual
                                                                                        : Hardness::Moderate;
    for (size_t i = 0; i < inputs_.size() && !variation_.rank; ++i)
      inputs_[i].real = real.contains(inputIds_[i]) ? real.at(inputIds_[i]) : nullptr;
    const bool hasRealRun =
        !inputs_.empty() && std::ranges::all_of(inputs_, [](auto& input) { return input.real != nullptr; });
    if (hasRealRun) compare({realFeed(inputs_)}, Judged::AsRun, comparison);
    // Behind learned weights, this is all that tells how large a value may get.
    constexpr double headroom = 16;
    if (hasRealRun && hardness == Hardness::Full) compare({realFeed(inputs_, headroom)}, Judged::AsDefined, comparison);
    const size_t realRuns = verdict_.runs.size();
    const auto use = [&](std::vector<NamedTensors> feeds) {
      compare(std::move(feeds), Judged::AsDefined, comparison);
      return !differs(comparison);
    };
    for (const SiteSizes sizes : {SiteSizes::Small, SiteSizes::Real, SiteSizes::Larger}) {
      if (verdict_.runs.size() > realRuns || differs(comparison)) break;
      if (sizes == SiteSizes::Real && !hasRealRun) continue;
      const auto failure =
          failureOf([&] { forEachSiteFeed(inputs_, traits_, hardness, sizes, checker_.settings, use); });
      if (failure && verdict_.runs.empty()) verdict_.reason = *failure;
    }
    return conclude(comparison);
  }

 private:
  bool differs(const Comparison& comparison) const {
    return verdict_.result == Result::Different || !comparison.agrees();
  }

  /// Of the model as it is now. Empty where there is nothing to run.
  RunnableModel runnable(const Fragment& fragment, Judged judged, Instrument more = {}) const {
    if (fragment.outputs.empty()) return {};
    const Instrument inner = nested(std::move(more), judged == Judged::AsDefined ? centring(model_) : Instrument());
    const Instrument kernels = [this](NodeId id, Instrumented& written) {
      written.usesKernel = contains(variation_.byKernel, model_[id].op);
    };
    const Instrument innermost = nested(kernels, keepingAll(model_));
    return runnableOf(model_, fragment, nested(isInFloat_ ? inFloat(model_) : Instrument(), nested(inner, innermost)));
  }

  std::vector<RunResult> run(const RunnableModel& side, const std::vector<NamedTensors>& feeds) const {
    return side.encoded.empty() ? std::vector<RunResult>(feeds.size())
                                : checker_.runtime.run(side, feeds, checker_.stop);
  }

  bool approximates(const SiteFragment& side) const {
    return std::ranges::any_of(side.fragment.nodes, [&](NodeId id) { return isApproximated(model_[id].op); });
  }

  /// Behind an unknown operator, a value gets the type and shape that it had in a run, or else common ones.
  const Value& withSomeType(ValueId id, const RealValues& real) {
    const Type& known = model_[id].facts.type;
    const bool isKnown = known.composite || (known.element != DataType::Unknown && known.shape);
    const NodeId source = isKnown ? NodeId() : unknownSourceOf(id);
    if (isKnown || !(source || (real.contains(id) && known.element == DataType::Unknown))) return model_[id];
    Value& value = typedInputs_.emplace_back(model_[id]);
    Type& type = value.facts.type;
    if (real.contains(id)) type = real.at(id)->type();
    if (type.element == DataType::Unknown) type.element = DataType::Float;
    const bool isGuess = source && !known.shape && (!real.contains(id) || unknown_.isObstructed(model_, source));
    if (!type.shape || (isGuess && variation_.rank)) {
      type.shape = Shape(variation_.rank.value_or(4));
      std::ranges::generate(*type.shape, [] { return Dim::fresh(); });
    }
    if (isGuess && !guessed_) guessed_ = &value;
    return value;
  }

  /// The node without a schema or a kernel at which what inference lacks of the value is lost, if there is one.
  NodeId unknownSourceOf(ValueId id) const {
    const auto lacksType = [&](ValueId other) {
      return other && (model_[other].facts.type.element == DataType::Unknown || !model_[other].facts.type.shape);
    };
    while (const NodeId maker = model_[id].producer) {
      const Node& node = model_[maker];
      if ((!newestForm(node.op) && !model_.calleeOf(node)) || unknown_.isObstructed(model_, maker)) return maker;
      const auto earlier = std::ranges::find_if(node.inputs, lacksType);
      if (earlier == node.inputs.end()) break;
      id = *earlier;
    }
    return {};
  }

  /// Whether one of `nodes` that lacks its operator goes into the value, by way of others of them.
  bool restsOnUnknown(ValueId value, const std::vector<NodeId>& nodes) const {
    std::vector<NodeId> reached;
    const auto reach = [&](ValueId id) {
      if (contains(nodes, model_[id].producer)) addOnce(reached, model_[id].producer);
    };
    reach(value);
    for (size_t i = 0; i < reached.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      if (unknown_.lackedBy(model_, reached[i])) return true;
      std::ranges::for_each(readBy(model_, reached[i]), reach);
    }
    return false;
  }

  SiteFragment sideOf(std::unordered_set<NodeId>& region, const std::vector<ValueId>& results, const RealValues& real) {
    SiteFragment side = cutOut(model_, region, results);
    for (const ValueId id : side.fragment.inputs) {
      if (model_[id].facts.type.element == DataType::Unknown && !model_[id].facts.type.composite)
        side.fragment.elementTypes[id] =
            real.contains(id) ? real.at(id)->element() : withSomeType(id, real).facts.type.element;
    }
    return side;
  }

  bool cutOutBoth(const RealValues& real) {
    std::vector<Replaced> pairs = edit_.replaced;
    timeline_.goTo(0);
    const auto cannotBeRun = [&](ValueId id, const std::vector<NodeId>& nodes) {
      return !model_[id].isDefined() || (!edit_.byBuiltInRule && restsOnUnknown(id, nodes));
    };
    std::vector<NodeId> gone = edit_.matched;
    std::erase_if(gone, [&](NodeId id) { return !contains(edit_.removed, id); });
    std::erase_if(pairs, [&](const Replaced& pair) { return cannotBeRun(pair.before, gone); });
    timeline_.goTo(1);
    std::erase_if(pairs, [&](const Replaced& pair) { return cannotBeRun(pair.after, edit_.added); });
    if (pairs.empty()) return false;
    std::unordered_set<NodeId> region;
    for (const auto* nodes : {&edit_.matched, &edit_.removed, &edit_.added})
      region.insert(nodes->begin(), nodes->end());
    const auto staysUnknown = [&](NodeId id) {
      return model_[id].alive && !contains(edit_.added, id) && unknown_.lackedBy(model_, id);
    };
    endsAtUnknown_ = std::erase_if(region, staysUnknown) > 0;
    choosePrecision(pairs, region);

    // What one side computes from sizes, the other must not be fed.
    timeline_.goTo(0);
    includeCounting(model_, region);
    timeline_.goTo(1);
    const std::unordered_set<NodeId> site = region;
    const RandomNodes randomAfter(model_, site, region);
    after_ = sideOf(region, mapped(pairs, &Replaced::after), real);
    // A constant or a shape has only one right answer, so it need not vary.
    const auto isKnown = [&](const Replaced& pair) {
      return model_[pair.after].constant || model_[pair.after].facts.elements;
    };
    isFixed_ = ignoresData(model_, after_) || std::ranges::all_of(edit_.replaced, isKnown);
    for (const Judged judged : {Judged::AsRun, Judged::AsDefined})
      replacement_[judged] = runnable(after_.fragment, judged);
    if (tolerance_.isStrict && approximates(after_))
      approximatedReplacement_ = runnable(after_.fragment, Judged::AsDefined, approximationNoise(model_, isInFloat_));
    std::unordered_map<ValueId, InputHints> hints;
    for (const ValueId id : after_.fragment.inputs) addHints(hints[id], model_, id);
    addTraits(traits_, model_, after_);

    timeline_.goTo(0);
    const RandomNodes randomBefore(model_, site, region);
    randomness_ = randomBefore.pairWith(randomAfter);
    isRandom_ = !randomBefore.empty() || !randomAfter.empty();
    before_ = sideOf(region, mapped(pairs, &Replaced::before), real);
    addTraits(traits_, model_, before_);
    listInputs();
    for (const ValueId id : inputIds_) {
      addHints(hints[id], model_, id);
      const ValueRange range = randomBefore.rangeOf(id).value_or(randomAfter.rangeOf(id).value_or(rangeOf(model_, id)));
      inputs_.push_back({&withSomeType(id, real), hints[id], range, contains(traits_.sizeInputs, id)});
    }
    tolerance_.hasApproximations = approximates(before_) || approximates(after_);
    tolerance_.infinitiesCount = std::ranges::any_of(before_.constants, [](auto& data) { return hasInfinity(*data); });
    return true;
  }

  void choosePrecision(const std::vector<Replaced>& pairs, const std::unordered_set<NodeId>& region) {
    tolerance_ = {.allowance = edit_.tolerance.value_or(0), .isStrict = !edit_.byBuiltInRule && !edit_.lossy};
    const DataType type = model_[pairs[0].after].facts.type.element;
    isInFloat_ = tolerance_.isStrict && isHalf(type) && variation_.byKernel.empty() &&
                 std::ranges::all_of(region, [&](NodeId id) { return runsInFloat(model_, id); });
    // One unit in the last place of the type.
    if (isInFloat_) tolerance_.slack = type == DataType::Float16 ? 10 : 80;
    // Below 6e-5 its numbers lie 6e-8 apart, and a weight may magnify that.
    if (isInFloat_ && type == DataType::Float16) tolerance_.allowance += 4e-6;
  }

  void listInputs() {
    inputIds_ = before_.fragment.inputs;
    std::vector<Replaced> same = randomness_.draws;
    append(same, edit_.replaced);
    // To keep an output's name, a node outside the site may have been given another output.
    for (const ValueId input : after_.fragment.inputs) {
      const auto isRename = [&](const Replaced& pair) {
        return pair.after == input && pair.before != input && contains(before_.fragment.inputs, pair.before);
      };
      const auto found = std::ranges::find_if(same, isRename);
      if (found != same.end() && !contains(inputIds_, input)) {
        renamed_.push_back(*found);
      } else {
        addOnce(inputIds_, input);
      }
    }
  }

  void compare(std::vector<NamedTensors> feeds, Judged judged, Comparison& comparison) {
    if (differs(comparison)) return;
    std::vector<RunResult> wanted = run(runnable(before_.fragment, judged), feeds);
    // What the original refuses, a kernel of the replacement may take on trust.
    for (size_t i = feeds.size(); i-- > 0;) {
      if (wanted[i].error.empty()) continue;
      verdict_.reason = "the site cannot be run: " + wanted[i].error;
      feeds.erase(feeds.begin() + static_cast<ptrdiff_t>(i));
      wanted.erase(wanted.begin() + static_cast<ptrdiff_t>(i));
    }
    for (NamedTensors& feed : feeds) {
      for (const Replaced& pair : renamed_)
        feed.push_back({model_[pair.after].name, findNamed(feed, model_[pair.before].name)->tensor});
    }
    const std::vector<RunResult> found = run(replacement_[judged], feeds);
    for (size_t i = 0; i < feeds.size() && !differs(comparison); ++i) {
      if (!found[i].error.empty()) {
        // A later rewrite may replace what has no kernel. If none does, the run of the whole model shows it.
        if (found[i].lack == RunResult::Lack::None) verdict_.result = Result::Different;
        verdict_.reason = "the replacement cannot be run: " + found[i].error;
      } else if (std::optional<Comparison> next = compared(comparison, feeds[i], judged, wanted[i], found[i])) {
        comparison = std::move(*next);
        verdict_.runs.push_back(describeFeed(feeds[i]));
      }
      if (differs(comparison)) verdict_.inputs = feeds[i];
    }
  }

  /// Nothing where the original is so inexact on this feed that the run means nothing.
  std::optional<Comparison> compared(Comparison comparison, const NamedTensors& feed, Judged judged,
                                     const RunResult& wanted, const RunResult& found) const {
    std::optional<Scatter> scatter;
    bool isTraced = false;
    const NoisyRuns noisy = [&]() -> const Scatter& {
      if (scatter) return *scatter;
      scatter.emplace();
      const auto addRunsOf = [&](const RunnableModel& side, const RunResult& exact) {
        const auto add = [&](size_t, const RunResult& run) { scatter->add(exact, run); };
        if (!side.encoded.empty()) checker_.runtime.runEach(side, std::vector(noisyRuns, feed), add, checker_.stop);
      };
      addRunsOf(runnable(before_.fragment, judged, roundingNoise(model_, isInFloat_)), wanted);
      if (judged == Judged::AsDefined) addRunsOf(approximatedReplacement_, found);
      isTraced = traceInexact(*scatter, feed, judged, wanted);
      return *scatter;
    };
    const auto widened = [&](const TensorPtr& tensor) { return isInFloat_ ? inFloat(tensor) : tensor; };
    for (size_t k = 0; k < before_.results.size(); ++k) {
      if (const TensorPtr tensor = before_.result(k, wanted, feed))
        comparison.add(before_.results[k].name, widened(tensor), widened(after_.result(k, found, feed)), noisy);
    }
    // An index does not show that it was made from a NaN, as a float does.
    const bool isIndex = comparison.mismatch() && !isFloat(comparison.mismatch()->before->element());
    if (comparison.agrees() || (isTraced && !isIndex) || isExactInside(feed, isIndex && !traits_.testsForNaN))
      return comparison;
    return std::nullopt;
  }

  /// The floats that the original computes on its way.
  std::vector<ValueId> innerFloats() const {
    std::vector<ValueId> values;
    for (const NodeId id : before_.fragment.nodes) {
      std::ranges::copy_if(model_[id].outputs, std::back_inserter(values), [&](ValueId output) {
        return output && isFloat(model_[output].facts.type.element) && !contains(before_.fragment.outputs, output);
      });
    }
    return values;
  }

  /// Otherwise an infinity inside may be one that the site was given.
  bool infinityIsOverflow(const NamedTensors& feed) const {
    return !tolerance_.infinitiesCount &&
           std::ranges::none_of(feed, [](auto& input) { return hasInfinity(*input.tensor); });
  }

  /// Excuses the elements that rest on a NaN, an overflow or an underflow inside the original. False where it cannot
  /// tell.
  bool traceInexact(Scatter& scatter, const NamedTensors& feed, Judged judged, const RunResult& wanted) const {
    const std::vector<ValueId> values = innerFloats();
    if (values.empty()) return true;
    if (!isInFloat_ && std::ranges::any_of(values, [&](ValueId id) { return isHalf(model_[id].facts.type.element); }))
      return false;
    // A NaN reaches through arithmetic, and a number through comparisons and maxima.
    return std::ranges::all_of(std::array{static_cast<double>(NAN), 1.0}, [&](double substitute) {
      const Instrument instrument =
          replacingInexact(model_, values, substitute, {infinityIsOverflow(feed), !traits_.testsForNaN}, isInFloat_);
      const RunResult replaced = run(runnable(before_.fragment, judged, instrument), {feed})[0];
      scatter.add(wanted, replaced, true);
      return replaced.error.empty();
    });
  }

  /// False where the original overflows or underflows anywhere on its way, or with `alsoNaN` makes a NaN.
  bool isExactInside(const NamedTensors& feed, bool alsoNaN) const {
    Fragment inside = before_.fragment;
    inside.outputs = innerFloats();
    const bool alsoInfinite = infinityIsOverflow(feed);
    return std::ranges::none_of(run(runnable(inside, Judged::AsRun), {feed})[0].outputs, [&](const NamedTensor& value) {
      return (alsoInfinite && hasInfinity(*value.tensor)) || hasSubnormal(*value.tensor) ||
             (alsoNaN && hasNaN(*value.tensor));
    });
  }

  Verification conclude(const Comparison& comparison) {
    if (verdict_.result == Result::Different || verdict_.runs.empty()) return std::move(verdict_);
    verdict_.maxError = comparison.maxError();
    if (!comparison.agrees()) {
      verdict_.result = edit_.lossy && !edit_.tolerance ? Result::Drift : Result::Different;
      verdict_.reason = comparison.difference() +
                        (edit_.tolerance ? fmt::format(", and the rule allows {:.6g}", *edit_.tolerance) : "") +
                        (isRandom_ ? ", on the same random numbers" : "");
      verdict_.mismatch = comparison.mismatch();
      if (verdict_.mismatch) verdict_.mismatch->inputs = verdict_.inputs;
    } else if (randomness_.lacksDropout) {
      verdict_.result = Result::Inconclusive;
      verdict_.reason = "only one side drops elements at random";
    } else if (comparison.isInformative() || (isFixed_ && (inputIds_.empty() || !comparison.sawNoNumber()))) {
      verdict_.result = Result::Same;
      verdict_.reason.clear();
    } else {
      verdict_.result = Result::Inconclusive;
      verdict_.reason = comparison.sawNoNumber() ? "the site gave no number on any input tried"
                                                 : "the site's results are constant on all inputs tried";
    }
    return std::move(verdict_);
  }

  const Model& model_;
  const Edit& edit_;
  std::array<Edit*, 1> edits_;
  Timeline timeline_;
  const Checker& checker_;

  UnknownOperators& unknown_;
  Variation variation_;
  RandomNodes::Pairing randomness_;
  std::deque<Value> typedInputs_;
  const Value* guessed_ = nullptr;
  SiteFragment before_, after_;
  std::map<Judged, RunnableModel> replacement_;
  RunnableModel approximatedReplacement_;
  SiteTraits traits_;
  std::vector<ValueId> inputIds_;
  std::vector<SiteInput> inputs_;
  std::vector<Replaced> renamed_;
  Tolerance tolerance_;
  bool isFixed_ = false, isInFloat_ = false, isRandom_ = false, endsAtUnknown_ = false;
  Verification verdict_;
};

/// ", where x is [100, 0, -70]". Of a longer tensor, its type.
std::string wordsFor(const NamedTensors& feed) {
  constexpr int64_t mostShown = 8;
  std::string words;
  for (const auto& [name, tensor] : std::span(feed).first(std::min<size_t>(feed.size(), 3))) {
    const std::string type = typeText(tensor->type());
    words += fmt::format("{} {} is {}", words.empty() ? ", where" : " and", name,
                         tensor->count() <= mostShown && tensor->count() > 0 ? tensor->text(mostShown) : type);
  }
  return words;
}

/// Where the rank of an input is a guess, a user's rule has to be right for other ranks too.
Verification checkAtEachRank(Model& model, Edit& edit, const Checker& checker, UnknownOperators& unknown,
                             const RealValues& real) {
  Verification verdict;
  Value guessed;
  {
    SiteCheck check(model, edit, checker, unknown);
    verdict = check.run(real);
    if (verdict.result != Result::Same || edit.byBuiltInRule || !check.guessed()) return verdict;
    guessed = *check.guessed();
  }
  for (const size_t rank : {2, 3, 4}) {
    if (rank == guessed.facts.type.shape->size()) continue;
    Verification other;
    failureOf([&] { other = SiteCheck(model, edit, checker, unknown, {.rank = rank}).run(real); });
    if (other.result != Result::Different) continue;
    return {
        .result = Result::Inconclusive,
        .reason = fmt::format("it is right if `{}` has rank {}, but not with rank {}; declare the operator before it",
                              guessed.name, guessed.facts.type.shape->size(), rank)};
  }
  return verdict;
}

/// A declared operator that has a kernel too is held to both.
Verification checkBodiesAndKernels(Model& model, Edit& edit, const Checker& checker, UnknownOperators& unknown,
                                   const RealValues& real) {
  Verification verdict = checkAtEachRank(model, edit, checker, unknown, real);
  std::vector<Op> byKernel;
  for (const auto* nodes : {&edit.matched, &edit.added}) {
    for (const NodeId id : *nodes) {
      if (!hasDeclaredBody(model, model[id])) continue;
      if (unknown.hasKernel(model, id, model[id].op)) {
        addOnce(byKernel, model[id].op);
      } else if (verdict.result == Result::NotChecked && model[id].alive) {
        // The runtime can only say that it lacks the operator.
        verdict.reason =
            failureOf([&] { expandBody(model, id, model.opset(model[id].graph)); }).value_or(verdict.reason);
      }
    }
  }
  if (byKernel.empty() || verdict.result == Result::Different) return verdict;
  Verification second = SiteCheck(model, edit, checker, unknown, {byKernel}).run(real);
  second.reason = fmt::format("with the kernel of {}, {}", byKernel[0].name(), second.reason);
  // A kernel that does not run has not been held to anything.
  return second.result == Result::Different || (verdict.result == Result::Same && second.result != Result::Same)
             ? second
             : verdict;
}

/// The verdict on a user's rewrite that makes or removes an operator with no body and no kernel.
std::optional<Verification> verdictOnTrust(const Model& model, const Edit& edit, UnknownOperators& unknown) {
  if (edit.byBuiltInRule) return std::nullopt;
  for (const NodeId id : edit.added) {
    if (const std::optional<Op> op = unknown.lackedBy(model, id))
      return Verification{.reason = op->name() + " has no body and no kernel, so this is taken on trust",
                          .rewritesAssumed = 1};
  }
  for (const NodeId id : edit.removed) {
    if (const std::optional<Op> op = contains(edit.matched, id) ? unknown.lackedBy(model, id) : std::nullopt)
      return Verification{.reason = fmt::format("it removes {}, which has no body and no kernel", op->name())};
  }
  return std::nullopt;
}

}  // namespace

Verification checkRewrite(Model& model, Edit& edit, const Checker& checker, const RealValues& real) {
  if (!model.faults.empty()) return {.reason = model.faults[0].message};
  if (edit.replaced.empty())
    return {.result = Result::Same, .method = "rewrites", .rewritesSame = 1};  // It only removed what nothing reads.
  if (edit.reliesOnContext) return {.reason = "only the whole model can show that this is right", .method = "rewrites"};
  UnknownOperators unknown(checker);
  Verification verdict;
  if (auto failure = failureOf([&] { verdict = checkBodiesAndKernels(model, edit, checker, unknown, real); }))
    verdict.reason = *failure;
  if (verdict.result != Result::Different) verdict = verdictOnTrust(model, edit, unknown).value_or(verdict);
  verdict.method = "rewrites";
  if (verdict.result == Result::Same) verdict.rewritesSame = 1;
  if (verdict.result == Result::Different) {
    verdict.rule = edit.rule;
    verdict.node = edit.site;
    verdict.reason += wordsFor(verdict.inputs);
  }
  return verdict;
}

}  // namespace graft
