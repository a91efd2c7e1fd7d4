#pragma once

#include "core/verify/verification.h"

namespace graft {

struct Tolerance {
  /// Widens the defaults: rounding adds up over a deep model.
  double slack = 1;
  /// Any two numbers may differ by this much more.
  double allowance = 0;
  /// The scale of a tensor is then that of its small numbers, and not of its largest, which would hide them. Without
  /// noisy runs to excuse what cancels, that gives false alarms. The user's own tolerances switch it off.
  bool isStrict = false;
  /// See isApproximated().
  bool hasApproximations = false;
  /// Whether an infinity of the original is meant, as in a mask, and is no overflow.
  bool infinitiesCount = false;
};

/// How far roundingNoise() moves the original's tensors on one feed.
class Scatter {
 public:
  struct OfTensor {
    /// By how many elements it grows or shrinks.
    int64_t countChange = 0;
    /// By element, from the runs in which it kept its sizes. Infinite where the noise makes a NaN or takes one away.
    std::vector<double> distances;
  };

  /// With `isUnbounded`, an element that has moved at all may be anything.
  void add(const RunResult& exact, const RunResult& noisy, bool isUnbounded = false);
  /// Null where no noisy run gave it.
  const OfTensor* find(const std::string& name) const;

 private:
  std::map<std::string, OfTensor> tensors_;
};

/// It is asked only where a number is out of tolerance.
using NoisyRuns = std::function<const Scatter&()>;

/// Compares the tensors of two models, run by run, and remembers whether they said anything.
class Comparison {
 public:
  Comparison(const CheckSettings& settings, Tolerance tolerance) : settings_(&settings), tolerance_(tolerance) {}

  /// `found` is null where the second model gave no such tensor.
  void add(const std::string& name, const TensorPtr& wanted, const TensorPtr& found, const NoisyRuns& noisy = {});
  void add(const std::string& name, const RunResult& wanted, const RunResult& found, const NoisyRuns& noisy = {});

  bool agrees() const { return difference_.empty(); }
  /// The first difference, in words.
  const std::string& difference() const { return difference_; }
  /// Its tensors, without the inputs.
  const std::optional<Mismatch>& mismatch() const { return mismatch_; }
  /// Whether a type, a shape, or what is a finite number differs.
  bool differsInKind() const { return differsInKind_; }
  double maxError() const { return maxError_; }
  /// Whether some tensor varied by much more than its tolerance, so that agreeing means something.
  bool isInformative() const { return informative_; }
  /// Whether some element of the original was no evidence, and no other was.
  bool sawNoNumber() const { return sawNonNumber_ && !sawNumber_; }

 private:
  /// An element that is out of tolerance.
  struct Outlier {
    int64_t index;
    double error, tolerance;
    /// The error over the tensor's scale; 0 where that says nothing.
    double share;
  };
  /// What the elements of one tensor have shown.
  struct Reading {
    std::vector<Outlier> outliers;
    /// Its range, and the tolerance that has to be small beside that.
    double low = 1, high = 0, tolerance = 0;
  };

  void differ(std::string difference, bool inKind, std::optional<Mismatch> mismatch = {});
  Reading compareFloats(const Tensor& wanted, const Tensor& found);
  Reading compareIntegers(const Tensor& wanted, const Tensor& found);
  static void excuse(std::vector<Outlier>& outliers, const Scatter::OfTensor& scatter);
  void noteRange(const std::string& name, const Reading& reading);

  const CheckSettings* settings_;
  Tolerance tolerance_;
  std::string difference_;
  std::optional<Mismatch> mismatch_;
  bool differsInKind_ = false;
  double maxError_ = 0;
  bool informative_ = false, sawNumber_ = false, sawNonNumber_ = false;
  std::map<std::string, std::pair<double, double>> ranges_;
};

/// Whether a tensor of floats has an infinity. Of a large one on disk, it says no without reading it.
bool hasInfinity(const Tensor& tensor);

}  // namespace graft
