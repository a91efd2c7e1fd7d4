// A large model against its rewritten form, next to the time that rewriting it takes.
#include <ctime>

#include "core/io/model_file.h"
#include "core/report/report.h"
#include "core/rules/library.h"
#include "tests/bench/models.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

/// Rewrites a model with the default rules, and notes how long that took.
Workspace rewritten(benchmark::State& state, const Path& path, const Rules& rules) {
  Workspace workspace(loadModel(path));
  const std::clock_t start = std::clock();
  workspace.applyRules(rules);
  state.counters["apply_cpu_ms"] = 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return workspace;
}

ReportRequest requestFor(const Path& path) { return {.destination = reportDestination(path)}; }

void diffWithRewritten(benchmark::State& state, const std::string& name, bool renamed) {
  const Path path = modelNamed(name);
  Library library;
  const TemporaryFolder folder;
  saveModel(rewritten(state, path, library.choose({})).model(), folder.path() / "after.onnx");
  const Model before = loadModel(path);
  Model after = loadModel(folder.path() / "after.onnx");
  for (const NodeId id : renamed ? after.nodes() : std::vector<NodeId>()) {
    after.mutate(id).name.clear();
    for (const ValueId output : after[id].outputs) {
      if (output && after[output].outputCount == 0) after.mutate(output).name = std::to_string(output.index);
    }
  }
  ModelDiff diff;
  while (state.KeepRunning()) diff = diffModels(before, after);

  const auto models = [&](DiffSide side) -> const Model& { return side == DiffSide::Before ? before : after; };
  writeDiffReport(models, diff, requestFor(folder.path() / "diff.html"));
  state.counters["report_bytes"] = static_cast<double>(std::filesystem::file_size(folder.path() / "diff.html"));
  state.counters["paired"] = static_cast<double>(diff.pairs.size());
}
BENCHMARK_CAPTURE(diffWithRewritten, llama_100k, "llama_100k", false)->MeasureProcessCPUTime();
BENCHMARK_CAPTURE(diffWithRewritten, llama_100k_renamed, "llama_100k", true)->MeasureProcessCPUTime();

void rewriteReport(benchmark::State& state, const std::string& name) {
  const Path path = modelNamed(name);
  Library library;
  const Rules rules = library.choose({});
  Workspace workspace = rewritten(state, path, rules);
  const TemporaryFolder folder;
  while (state.KeepRunning()) writeRewriteReport(workspace, rules, requestFor(folder.path() / "report.html"));
  state.counters["report_bytes"] = static_cast<double>(std::filesystem::file_size(folder.path() / "report.html"));
}
BENCHMARK_CAPTURE(rewriteReport, llama_100k, "llama_100k")->MeasureProcessCPUTime();

}  // namespace
}  // namespace graft::bench
