#include "core/verify/verification.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/base/text.h"

namespace graft {
namespace {

std::string summaryAcrossEdits(Verification verdict) {
  if (verdict.method == "edited") return verdict.reason;
  const std::string baseline = std::exchange(verdict.baseline, {});
  std::vector<std::string> clauses = std::exchange(verdict.acrossEdits, {});
  clauses.insert(clauses.begin(), verdict.summary());
  return (baseline.empty() ? "" : fmt::format("against the model as `{}` left it, ", baseline)) + join(clauses, "; ");
}

}  // namespace

std::string_view nameOf(Verification::Result result) {
  static constexpr auto names =
      std::to_array<std::string_view>({"same", "different", "drift", "inconclusive", "not_checked"});
  return names[static_cast<size_t>(result)];
}

std::string FirstDifference::summary() const {
  const std::string other = value == valueAfter && op == opAfter
                                ? ""
                                : fmt::format(", which is the {} `{}` in the second", opAfter, valueAfter);
  return fmt::format("the models first part at the {} `{}`{}: {}; {} of {} of values differ{}", op, value, other,
                     message, pairsDiffering, counted(pairs, "pair"), pairsDiffering == 1 ? "s" : "");
}

std::string Verification::summary() const {
  if (!baseline.empty() || !acrossEdits.empty()) return summaryAcrossEdits(*this);
  std::vector<std::string> clauses;
  if (rewritesSame + rewritesUndecided > 0)
    clauses.push_back(fmt::format("{} on {} own", counted(rewritesSame, "site agrees", "sites agree"),
                                  rewritesSame == 1 ? "its" : "their"));
  if (rewritesUnchecked > 0)
    clauses.push_back(fmt::format("{} unchecked, first {}", counted(rewritesUnchecked, "rewrite is", "rewrites are"),
                                  firstUnchecked));
  const std::string trusted = rewritesAssumed == 0 ? ""
                                                   : fmt::format("{} taken on trust, {}{}",
                                                                 counted(rewritesAssumed, "rewrite is", "rewrites are"),
                                                                 rewritesAssumed > 1 ? "first " : "", firstAssumed);
  if (!trusted.empty()) clauses.push_back(trusted);
  const std::string each = join(clauses, "; ");
  const std::string branches =
      branchesNotRun.empty()
          ? ""
          : fmt::format("; {} never ran with the model, {}{}", counted(branchesNotRun.size(), "branch", "branches"),
                        branchesNotRun.size() > 1 ? "first " : "", branchesNotRun[0]);
  switch (result) {
    case Result::Same:
      if (method == "unchanged") return "nothing was changed";
      if (method == "rewrites") return fmt::format("{} (largest error {:.2g})", each, maxError);
      if (method == "rewrite_kinds")
        return fmt::format("the model cannot be run, but {} (largest error {:.2g})", each, maxError);
      if (!operatorsNotRun.empty()) {
        return fmt::format("{} did not run, but the values around agree in {} (largest error {:.2g}){}{}",
                           joinWords(operatorsNotRun, "and"), counted(runs.size(), "run"), maxError, branches,
                           each.empty() ? "" : "; " + each);
      }
      return fmt::format("outputs{} agree in {}{} (largest error {:.2g}){}{}",
                         innerValues > 0 ? " and " + counted(innerValues, "inner value") : "",
                         counted(runs.size(), "run"), method == "pieces" ? " of the model in pieces" : "", maxError,
                         branches, each.empty() ? "" : "; " + each);
    case Result::Different:
      return rule.empty() ? "the results differ: " + reason
                          : fmt::format("the results differ, first after `{}`{}: {}", rule,
                                        node.empty() ? "" : " at " + node, reason);
    case Result::Drift:
      // Only inner values differ, or numbers that have no place in a range.
      if (maxError == 0)
        return fmt::format("lossy rules changed a value: {}{}", reason, each.empty() ? "" : "; " + each);
      return fmt::format("lossy rules changed the outputs by up to {:.2g}% of their range{}", maxError * 100,
                         each.empty() ? "" : "; " + each);
    case Result::Inconclusive: return "the check is inconclusive: " + reason + (trusted.empty() ? "" : "; " + trusted);
    case Result::NotChecked: return "not checked: " + reason + (firstAssumed.empty() ? "" : "; " + trusted);
  }
  return {};
}

}  // namespace graft
