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
};

/// What every check needs.
struct Checker {
  Runtime& runtime;
  CheckSettings settings;
  std::stop_token stop;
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

  /// One sentence for people.
  std::string summary() const;
};

/// As the JSON output has it: "not_checked".
std::string_view nameOf(Verification::Result result);

}  // namespace graft
