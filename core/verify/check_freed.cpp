#include "core/verify/check_freed.h"

#include "core/base/algorithm.h"
#include "core/edits/named_inputs.h"
#include "core/graph/queries.h"
#include "core/verify/branch_coverage.h"
#include "core/verify/compare.h"
#include "core/verify/inputs.h"
#include "core/verify/plain_run.h"

namespace graft {
namespace {

using Result = Verification::Result;

/// Null unless the parts are plain and have one shape.
TensorPtr joined(const std::vector<TensorPtr>& parts, size_t axis) {
  const auto isLikeFirst = [&](const TensorPtr& part) {
    return part && isPlain(part->element()) && part->sizes() == parts[0]->sizes();
  };
  if (!std::ranges::all_of(parts, isLikeFirst)) return nullptr;
  Sizes sizes = parts[0]->sizes();
  const auto rows = static_cast<size_t>(*elementCount({sizes.begin(), sizes.begin() + static_cast<ptrdiff_t>(axis)}));
  const std::vector<Bytes> data = mapped(parts, &Tensor::bytes);
  std::string bytes;
  for (size_t row = 0; row < rows; ++row) {
    for (const Bytes& part : data) bytes.append(*part, row * (part->size() / rows), part->size() / rows);
  }
  sizes[axis] *= std::ssize(parts);
  return Tensor::ofBytes(parts[0]->element(), sizes, std::move(bytes));
}

TensorPtr tensorNamed(const NamedTensors& all, const std::string& name) {
  const NamedTensor* found = findNamed(all, name);
  return found ? found->tensor : nullptr;
}

int64_t doubled(const FreedSize& size) { return std::max<int64_t>(2 * size.oldSize, 2); }

class FreedCheck {
 public:
  FreedCheck(Verification& verdict, const FreedModel& freed, const Checker& checker)
      : verdict_(verdict),
        freed_(freed),
        model_(freed.model),
        name_(freed.size.name),
        checker_(checker),
        coverage_(model_) {
    for (const ValueId id : inputsOf(model_)) {
      const Shape shape = model_[id].facts.type.shape.value_or(Shape());
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == Dim::named(name_)) isJoinable_ &= axes_.emplace(model_[id].name, axis).second;
      }
    }
    const bool isFirst = std::ranges::all_of(axes_, [](const auto& entry) { return entry.second == 0; });
    // A mended target is a guess, and a lost axis a sign of a pin, unless the name says that the parts belong together.
    const bool isInDoubt = !freed.edit.matched.empty() || !freed.size.lostAt.empty();
    isBatch_ = mentions(name_, {"batch"}) ||
               (isFirst && isInDoubt && !mentions(name_, {"seq", "len", "time", "frame", "step", "token"}));
    // With 2, a constant of that size could still broadcast.
    count_ = isFirst || isBatch_ ? 3 : 2;
  }

  void run() {
    // Each feed may take other branches.
    const size_t runs = model_.graphs().size() > 1 ? freed_.feeds.size() : 1;
    bool agrees = isJoinable_ && freed_.size.oldSize > 0;
    for (size_t i = 0; agrees && i < runs; ++i) agrees = agreesWithParts(freed_.feeds[i]);
    if (agrees && freed_.edit.effect->freed.size() > 1) {
      compareBesideOthers();
      agrees = !isSettled_;
    }
    if (agrees) {
      noteMissedBranches();
      verdict_.acrossEdits.push_back(fmt::format("at {} = {} they are those of {} runs at {}", name_,
                                                 count_ * freed_.size.oldSize, count_, freed_.size.oldSize));
    } else if (!isSettled_) {
      runAtOtherSizes();
    }
  }

 private:
  void leaveOpen(std::string reason) {
    isSettled_ = true;
    if (std::exchange(verdict_.result, Result::Inconclusive) == Result::Same)
      verdict_.reason = "the outputs agree at the old sizes, but " + std::move(reason);
  }

  void object(const std::string& reason, NamedTensors feed) {
    isSettled_ = true;
    verdict_.result = Result::Different;
    verdict_.reason =
        reason + (freed_.size.lostAt.empty() ? "" : fmt::format("; `{}` is lost at {}", name_, freed_.size.lostAt));
    verdict_.inputs = std::move(feed);
  }

  void noteMissedBranches() {
    for (const GraphId branch : coverage_.missed(model_)) {
      addOnce(verdict_.branchesNotRun, scopeOf(model_, branch));
      if (std::ranges::any_of(freed_.edit.matched,
                              [&](NodeId id) { return static_cast<bool>(model_.ancestorIn(branch, id)); }))
        leaveOpen(fmt::format("no input took the branch {}, in which a node was mended", scopeOf(model_, branch)));
    }
  }

  /// Like `feed`, but with other data in the inputs that have the size.
  std::vector<NamedTensors> partsLike(const NamedTensors& feed) const {
    CheckSettings settings;
    for (const auto& [name, tensor] : feed) settings.shapes[name] = tensor->sizes();
    const std::vector<NamedTensors> others = modelFeeds(model_, settings, 0);
    std::vector<NamedTensors> parts(count_, feed);
    for (size_t i = 1; i < parts.size(); ++i) {
      for (auto& [name, tensor] : parts[i]) {
        // The last ones are the least like the first feeds.
        const TensorPtr other = tensorNamed(others[std::min<size_t>(usualVariants - i, others.size() - 1)], name);
        if (axes_.contains(name) && other) tensor = other;
      }
    }
    return parts;
  }

  /// For the edited model. Sizes that were dynamic all along keep values at which it is known to run.
  NamedTensors feedAt(const CheckSettings& freedSizes) const {
    Sizer sizer(freedSizes, {});
    for (const auto& [name, tensor] : freed_.feeds[0])
      sizer.learn(model_[inputNamed(model_, name)].facts.type.shape.value_or(Shape()), tensor->sizes());
    return modelFeeds(model_, {.dims = sizer.sizes()}, 0).at(0);
  }

  /// Two sizes that were 1 may have changed places, which shows only where both are larger. The model before cannot
  /// run there, so the edited one gives the parts.
  void compareBesideOthers() {
    CheckSettings grown;
    for (const FreedSize& size : freed_.edit.effect->freed) grown.dims[size.name] = doubled(size);
    grown.dims[name_] = freed_.size.oldSize;
    isBesideOthers_ = true;
    agreesWithParts(feedAt(grown));
  }

  bool agreesWithParts(const NamedTensors& feed) {
    const std::vector<NamedTensors> parts = partsLike(feed);
    NamedTensors whole = feed;
    for (auto& [name, tensor] : whole) {
      if (axes_.contains(name))
        tensor = joined(mapped(parts, [&own = name](const NamedTensors& part) { return tensorNamed(part, own); }),
                        axes_.at(name));
      if (!tensor) return false;
    }
    freed_.timeline.goTo(isBesideOthers_ ? 1 : 0);
    const std::vector<RunResult> wanted = runPlainly(model_, parts, checker_, "Running the model on each part");
    freed_.timeline.goTo(1);
    if (std::ranges::any_of(wanted, [](const RunResult& run) { return !run.error.empty(); })) return false;
    EncodeOptions options;
    coverage_.instrument(model_, options);
    RunResult found = runPlainly(model_, {&whole, 1}, checker_, "Running the model at another size", options).at(0);
    coverage_.take(found);
    const std::string where = fmt::format("at {} = {}{}", name_, count_ * freed_.size.oldSize,
                                          isBesideOthers_ ? ", with the other sizes doubled," : "");
    if (!found.error.empty()) {
      const std::string failure = fmt::format("{} the model does not run: {}", where, found.error);
      if (isBatch_ && found.lack != RunResult::Lack::Memory) {
        object(failure, whole);
      } else if (isBesideOthers_) {
        leaveOpen(failure);
      }
      return false;
    }
    verdict_.runs.push_back(describeFeed(whole));
    const Comparison comparison = compare(wanted, found);
    if (comparison.agrees()) {
      verdict_.maxError = std::max(verdict_.maxError, comparison.maxError());
      return true;
    }
    // Another size takes other kernels, whose rounding may move a quantised number by a step.
    constexpr double mostRounding = 0.02;
    const bool isSlight = !comparison.differsInKind() && comparison.maxError() < mostRounding;
    const std::string difference =
        fmt::format("{} the outputs are not those of {} runs {}: {}", where, count_,
                    isBesideOthers_ ? "on its parts" : "of the original", comparison.difference());
    if (!isBatch_ || freed_.isRandom) {
      leaveUncompared(where);
    } else if (isSlight) {
      leaveOpen(difference);
    } else {
      object(difference + (mentions(name_, {"batch"}) ? "" : "; if the axis is no batch, name it `length` or `time`"),
             whole);
    }
    return false;
  }

  Comparison compare(const std::vector<RunResult>& wanted, const RunResult& found) {
    Comparison comparison(checker_.settings, {.slack = 10});
    for (const auto& [name, first] : wanted[0].outputs) {
      const auto parts = mapped(wanted, [&own = name](const RunResult& run) { return tensorNamed(run.outputs, own); });
      const TensorPtr whole = tensorNamed(found.outputs, name);
      const Sizes& sizes = first->sizes();
      const size_t axis = whole ? std::ranges::mismatch(sizes, whole->sizes()).in1 - sizes.begin() : sizes.size();
      // Where an axis holds other freed sizes too, the order of the parts in it is not known.
      const Sizes& old = oldSizes_.try_emplace(name, sizes).first->second;
      if (isBesideOthers_ && axis < std::min(sizes.size(), old.size()) && sizes[axis] != old[axis]) continue;
      if (const TensorPtr all = axis < sizes.size() ? joined(parts, axis) : nullptr) {
        comparison.add(name, all, whole);
        continue;
      }
      // An output without that size must not depend on what is in it.
      for (const TensorPtr& part : parts) comparison.add(name, part ? part : first, whole);
    }
    return comparison;
  }

  void leaveUncompared(const std::string& where) {
    leaveOpen(fmt::format("{} the model only runs: the original gives nothing to compare with there", where));
  }

  void runAtOtherSizes() {
    CheckSettings alone;
    CheckSettings together;
    for (const FreedSize& size : freed_.edit.effect->freed) {
      alone.dims[size.name] = size.oldSize;
      together.dims[size.name] = doubled(size);
    }
    std::vector<CheckSettings> attempts{alone, together};
    attempts[0].dims[name_] = together.dims[name_];
    if (freed_.size.oldSize >= 4) attempts.emplace_back(alone).dims[name_] /= 2;
    const auto feeds = mapped(attempts, [&](const CheckSettings& attempt) { return feedAt(attempt); });
    const std::vector<RunResult> results = runPlainly(model_, feeds, checker_, "Running the model at other sizes");
    const auto ran = std::ranges::find_if(results, [](const RunResult& run) { return run.error.empty(); });
    const size_t index = ran == results.end() ? 0 : ran - results.begin();
    const std::string where = fmt::format("at {} = {}", name_, attempts[index].dims[name_]);
    const std::string failure = fmt::format("{} the model does not run: {}", where, results[index].error);
    if (ran != results.end()) {
      verdict_.runs.push_back(describeFeed(feeds[index]));
      leaveUncompared(where);
    } else if (results[0].lack == RunResult::Lack::Memory) {
      leaveOpen(failure);
    } else {
      object(failure, feeds[0]);
    }
  }

  Verification& verdict_;
  const FreedModel& freed_;
  const Model& model_;
  const std::string& name_;
  const Checker& checker_;
  BranchCoverage coverage_;
  /// Where the inputs have the size, by their names.
  std::map<std::string, size_t> axes_;
  /// No input has it twice.
  bool isJoinable_ = true;
  bool isBatch_ = false, isSettled_ = false, isBesideOthers_ = false;
  /// Of the outputs of the model before.
  std::map<std::string, Sizes> oldSizes_;
  int64_t count_ = 0;
};

}  // namespace

void checkFreedSize(Verification& verdict, const FreedModel& freed, const Checker& checker) {
  FreedCheck(verdict, freed, checker).run();
}

}  // namespace graft
