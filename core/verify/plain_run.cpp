#include "core/verify/plain_run.h"

#include "core/eval/runnable.h"
#include "core/verify/pieces.h"

namespace graft {

std::vector<RunResult> runPlainly(const Model& model, std::span<const NamedTensors> feeds, const Checker& checker,
                                  const std::string& activity, EncodeOptions options, const Gaps& gaps) {
  if (!gaps.nodes.empty()) return runInPieces(model, options, feeds, checker, activity, gaps);
  if (model.nodeCount() > largestQuickRun) {
    std::vector<RunResult> results =
        runInPieces(model, {.extraOutputs = options.extraOutputs}, feeds, checker, activity);
    const bool ran = std::ranges::any_of(results, [](const RunResult& run) { return run.error.empty(); });
    if (ran || model.nodeCount() > largestModelRun) return results;
  }
  checker.tell(activity);
  return checker.runtime.run(runnableOf(model, std::move(options)), feeds, checker.stop);
}

}  // namespace graft
