// The settings and the outcome of a numeric check.
#pragma once

#include <map>

#include "core/eval/runtime.h"

namespace graft {

struct CheckSettings {
  /// Sizes of named dimensions, shapes of inputs, and data for inputs. What is not given is generated.
  std::map<std::string, int64_t> dims;
  std::map<std::string, Sizes> shapes;
  std::map<std::string, TensorPtr> inputs;
  /// Two numbers agree within `absolute` times the tensor's largest magnitude, plus `relative` times their own.
  /// Both follow the element type unless they are set.
  std::optional<double> absolute, relative;
  /// How many a model is timed on. The checks use one.
  int threads = 1;
};

/// What every check needs.
struct Checker {
  Runtime& runtime;
  CheckSettings settings;
  std::stop_token stop;
  /// If set, it is told what the check is doing: "Running the original, input 2 of 5".
  std::function<void(const std::string&)> progress;

  void tell(const std::string& activity) const {
    if (progress) progress(activity);
  }
};

/// A value on which two runs disagree.
struct Mismatch {
  std::string name;
  /// `after` is null where the second run gave no such value.
  TensorPtr before, after;
  /// The element that is furthest off.
  int64_t index = 0;
  /// What both runs were fed.
  NamedTensors inputs;
};

/// The earliest pair of values of two models that parts, and does not come together again before the outputs.
struct FirstDifference {
  std::string value, valueAfter;
  /// Of the nodes that make them.
  std::string op, opAfter;
  std::string message;
  /// The largest difference, over the largest magnitude.
  double error = 0;
  /// How many pairs were compared, and how many of them differ.
  size_t pairs = 0, pairsDiffering = 0;

  /// One sentence for people.
  std::string summary() const;
};

struct Verification {
  enum class Result : uint8_t { Same, Different, Drift, Inconclusive, NotChecked };
  Result result = Result::NotChecked;
  /// The largest difference in an output, over the largest magnitude in that output.
  double maxError = 0;
  /// For all but Same: what differs, or why nothing can be said.
  std::string reason;

  /// For Different: the first guilty rewrite, and its position among those checked.
  std::string rule, node;
  std::optional<size_t> edit;

  /// For Different: the inputs that show it. They are the site's where `method` is "rewrites", and else the model's.
  NamedTensors inputs;
  /// For Different, where both sides ran: their results, at the guilty site if it shows the difference on its own.
  std::optional<Mismatch> mismatch;
  /// For Different, where two files are compared.
  std::optional<FirstDifference> firstDifference;
  /// The result does not run only because the runtime has no kernel for one of its nodes.
  bool lacksKernel = false;

  /// "unchanged"; "model"; "pieces" where it was run in pieces; "rewrites" or "rewrite_kinds" where only sites were.
  std::string method = "model";
  /// The inputs of each run that counted: "x: float 2×3×64×64".
  std::vector<std::string> runs;
  size_t innerValues = 0;
  /// Of the sites that were run on their own: how many agreed, and how many could not be decided.
  size_t rewritesSame = 0, rewritesUndecided = 0;
  /// How many rewrites no run gave evidence for, and why not for the first.
  size_t rewritesUnchecked = 0;
  std::string firstUnchecked;
  /// How many made an operator that has no body and no kernel, and the first of them.
  size_t rewritesAssumed = 0;
  std::string firstAssumed;
  /// The operators that could not be run, so that the model was run around them.
  std::vector<std::string> operatorsNotRun;
  /// The branches that could run and that no input took: "out/else_branch".
  std::vector<std::string> branchesNotRun;

  /// The last edit that changed the results on purpose. Later steps were held against the model that it left. Where
  /// there are none, the result is NotChecked and `method` is "edited".
  std::string baseline;
  /// What was compared across the edits by hand, in a clause each.
  std::vector<std::string> acrossEdits;

  /// Whether a `same` leaves out a part of the model. It is then shown without a tick.
  bool isPartial() const { return rewritesAssumed > 0 || !operatorsNotRun.empty(); }
  /// One sentence for people.
  std::string summary() const;
};

/// As the JSON output has it: "not_checked".
std::string_view nameOf(Verification::Result result);

}  // namespace graft
