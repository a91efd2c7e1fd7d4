#pragma once

#include "core/verify/verification.h"

namespace graft {

/// Compares the tensors of two models, run by run, and remembers whether they said anything.
class Comparison {
 public:
  /// `slack` widens the default tolerances: rounding adds up over a deep model.
  /// Any two numbers may differ by `allowance` more.
  Comparison(const CheckSettings& settings, double slack, double allowance = 0)
      : settings_(settings), slack_(slack), allowance_(allowance) {}

  /// `found` is null where the second model gave no such tensor.
  void add(const std::string& name, const TensorPtr& wanted, const TensorPtr& found);
  void add(const std::string& name, const RunResult& wanted, const RunResult& found);

  bool agrees() const { return difference_.empty(); }
  /// The first difference, in words.
  const std::string& difference() const { return difference_; }
  /// Whether a type, a shape, or what is a finite number differs: rounding explains none of those.
  bool differsInKind() const { return differsInKind_; }
  double maxError() const { return maxError_; }
  /// Whether some tensor varied by much more than its tolerance, so that agreeing means something.
  bool isInformative() const { return informative_; }

 private:
  void differ(std::string difference, bool inKind);
  void compareFloats(const std::string& name, const Tensor& wanted, const Tensor& found);
  void noteRange(const std::string& name, double low, double high, double tolerance);

  const CheckSettings& settings_;
  double slack_, allowance_;
  std::string difference_;
  bool differsInKind_ = false;
  double maxError_ = 0;
  bool informative_ = false;
  std::map<std::string, std::pair<double, double>> ranges_;
};

}  // namespace graft
