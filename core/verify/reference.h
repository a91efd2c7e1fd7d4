#pragma once

#include "core/verify/branch_coverage.h"
#include "core/verify/check_rewrite.h"
#include "core/verify/compare.h"
#include "core/verify/gap_finding.h"

namespace graft {

/// What the original model gives, for others to be held against. Their results are compared run by run, and not kept.
class Reference {
 public:
  /// Values of the original to get from its runs, besides the outputs. Only as many are taken as fit a few megabytes.
  struct Wanted {
    /// To compare, in every run.
    std::vector<ValueId> witnesses;
    /// For realValues(), the most needed first.
    std::vector<ValueId> siteInputs;
    /// Its borders are taken whatever their size.
    OriginalGaps around;
  };
  /// Calls its argument with the model as it was when this was made.
  using WithOriginal = std::function<void(const std::function<void(const Model&)>&)>;

  Reference(const Model& model, Wanted wanted, const Checker& checker, Tolerance tolerance);

  /// Without it, rounding excuses no difference.
  void allowNoise(WithOriginal withOriginal) { withOriginal_ = std::move(withOriginal); }
  /// What the sites' inputs held in the first run.
  const RealValues& realValues() const { return real_; }
  const BranchCoverage& coverage() const { return coverage_; }
  /// Whether its runs gave this border as a plain tensor that is not random.
  bool canCompare(const std::string& border) const;

  struct Candidate {
    const Model& model;
    /// Those that the reference has under the same name are compared too.
    std::vector<ValueId> inner;
    /// Otherwise they only speak where the outputs say nothing.
    bool innerDecide = true;
    std::string activity = "Running the result";
    /// If set, it learns of the runs.
    BranchCoverage* coverage = nullptr;
    Gaps gaps;
  };
  Verification judge(Candidate candidate);
  /// Whether the last difference left types, shapes and what is finite as they were.
  bool differsInDegree() const { return differsInDegree_; }

 private:
  void run(const Model& model, const Gaps& gaps, EncodeOptions options, std::span<const NamedTensors> feeds,
           const Runtime::Receiver& receive, const std::string& activity);
  void runOriginal(const Model& model, const std::vector<ValueId>& siteInputs);
  void keep(const Model& model, NamedTensors feed, RunResult result, const std::vector<ValueId>& siteInputs);
  void dropRandomValues(const Model& model);
  /// The feeds, with the original's values of these names.
  std::vector<NamedTensors> feedsWith(const std::vector<std::string>& names) const;
  const Scatter& scatterOn(size_t feed);

  const Checker& checker_;
  Tolerance tolerance_;
  WithOriginal withOriginal_;
  BranchCoverage coverage_;
  std::vector<std::string> outputs_, inner_;
  Gaps gaps_;
  /// The values besides the outputs that each run gives, and those of them that are random.
  std::vector<ValueId> keptIds_;
  std::unordered_set<std::string> borders_, random_;
  std::vector<NamedTensors> feeds_;
  std::vector<RunResult> results_;
  RealValues real_;
  /// Why a feed did not run.
  std::string problem_;
  /// By feed.
  std::map<size_t, Scatter> scatters_;
  bool ranInPieces_ = false, differsInDegree_ = false;
};

}  // namespace graft
