#include "core/verify/rule_run.h"

#include "core/rewrite/driver.h"
#include "core/verify/check_model.h"

namespace graft {

RuleRun runRule(Model& model, const Rule& rule, const Checker& checker) {
  using enum RuleRun::Outcome;
  Rewrites rewrites;
  try {
    rewrites = applyRules(model, {&rule}, checker.stop);
  } catch (const NeverSettles& error) {
    return {Fails, error.what()};
  }
  if (!rewrites.warnings.empty()) return {Left, rewrites.warnings[0]};
  if (model.opset() > runtimeOpset) return {NotRun, fmt::format("ONNX Runtime runs no opset above {}", runtimeOpset)};
  const Verification verdict = checkEdits(model, addressesOf(rewrites.edits), checker, true);
  // The runtime lacks kernels for some versions and types of some operators, which shows nothing either way.
  if (verdict.lacksKernel) return {NotRun, verdict.reason};
  if (verdict.isPartial() && verdict.result != Verification::Result::Different &&
      verdict.rewritesSame < rewrites.edits.size())
    return {Inconclusive, verdict.summary()};
  // A body that needs a newer opset runs at its site alone.
  if (verdict.isPartial() && verdict.result != Verification::Result::Different) return {Agrees};
  switch (verdict.result) {
    case Verification::Result::Same:
    case Verification::Result::Drift: return {Agrees};
    case Verification::Result::Different: return {Fails, "the results differ: " + verdict.reason};
    case Verification::Result::Inconclusive: return {Inconclusive, verdict.reason};
    case Verification::Result::NotChecked: break;
  }
  return {NotRun, verdict.reason};
}

}  // namespace graft
