// Whole runs of `graft` on large models. What is compared is run in turns, so that a busy machine slows both.
#include <dlfcn.h>
#include <onnxruntime_c_api.h>

#include "core/base/error.h"
#include "core/io/model_file.h"
#include "tests/bench/models.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

/// ONNX Runtime's offline optimiser, the fastest peer, at the level that uses only standard operators.
class Peer {
 public:
  Peer() {
    void* library = ::dlopen("libonnxruntime.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library) fail("cannot load ONNX Runtime: {}", ::dlerror());
    api_ = reinterpret_cast<decltype(&OrtGetApiBase)>(::dlsym(library, "OrtGetApiBase"))()->GetApi(ORT_API_VERSION);
    check(api_->CreateEnv(ORT_LOGGING_LEVEL_FATAL, "peer", &environment_));
  }
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
  ~Peer() { api_->ReleaseEnv(environment_); }

  double secondsToOptimise(const Path& model, const Path& result) const {
    OrtSessionOptions* options = nullptr;
    OrtSession* session = nullptr;
    check(api_->CreateSessionOptions(&options));
    check(api_->SetSessionGraphOptimizationLevel(options, ORT_ENABLE_BASIC));
    check(api_->SetOptimizedModelFilePath(options, result.c_str()));
    // Only Python can turn off the planning of memory reuse, which is slow and no part of optimising. In this mode
    // the runtime does not plan it either.
    check(api_->SetSessionExecutionMode(options, ORT_PARALLEL));
    const double seconds =
        secondsFor([&] { check(api_->CreateSession(environment_, model.c_str(), options, &session)); });
    api_->ReleaseSession(session);
    api_->ReleaseSessionOptions(options);
    return seconds;
  }

 private:
  void check(const OrtStatus* status) const {
    if (status) fail("ONNX Runtime: {}", api_->GetErrorMessage(status));
  }

  const OrtApi* api_ = nullptr;
  OrtEnv* environment_ = nullptr;
};

double nodesIn(const Path& model) { return static_cast<double>(loadModel(model).nodeCount()); }

void applyAgainstRuntime(benchmark::State& state) {
  const Path model = modelNamed("llama_10k");
  const TemporaryFolder folder;
  const Peer peer;
  std::vector<double> leads;
  while (state.KeepRunning()) {
    const double seconds = applyUnchecked(model, folder).seconds;
    state.SetIterationTime(seconds);
    leads.push_back(peer.secondsToOptimise(model, folder.path() / "peer.onnx") / seconds);
  }
  state.counters["times_as_fast"] = medianOf(leads);
  state.counters["nodes"] = nodesIn(folder.path() / "out.onnx");
  state.counters["its_nodes"] = nodesIn(folder.path() / "peer.onnx");
}
BENCHMARK(applyAgainstRuntime)->Name("command/apply/llama_10k")->UseManualTime()->Iterations(7);

void applyAtScale(benchmark::State& state) {
  const Path small = modelNamed("llama_10k");
  const Path large = modelNamed("llama_100k");
  const TemporaryFolder folder;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const ProcessRun run = applyUnchecked(large, folder);
    state.SetIterationTime(run.seconds);
    state.counters["peak_MB"] = run.peakMegabytes;
    ratios.push_back(run.seconds / applyUnchecked(small, folder).seconds);
  }
  state.counters["per_node_over_10k"] = medianOf(ratios) * nodesIn(small) / nodesIn(large);
}
BENCHMARK(applyAtScale)->Name("command/apply/llama_100k")->UseManualTime()->Iterations(5);

/// `arguments` come before the model.
void againstApply(benchmark::State& state, std::vector<std::string> arguments) {
  const Path model = modelNamed("llama_100k");
  const TemporaryFolder folder;
  arguments.push_back(model);
  if (arguments[0] == "apply") arguments.insert(arguments.end(), {"-o", folder.path() / "checked.onnx"});
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const ProcessRun run = runGraft(arguments);
    state.SetIterationTime(run.seconds);
    state.counters["peak_MB"] = run.peakMegabytes;
    ratios.push_back(run.seconds / applyUnchecked(model, folder).seconds);
    if (const size_t verdict = run.output.find("✓ outputs"); verdict != std::string::npos)
      state.SetLabel(run.output.substr(verdict, run.output.find('\n', verdict) - verdict));
  }
  state.counters["over_apply"] = medianOf(ratios);
}
BENCHMARK_CAPTURE(againstApply, match, {"match", "--json"})
    ->Name("command/match/llama_100k")
    ->UseManualTime()
    ->Iterations(5);
BENCHMARK_CAPTURE(againstApply, checked, {"apply"})->Name("command/checked/llama_100k")->UseManualTime()->Iterations(1);

/// Its time is that of `apply --verify none`. The user's rules, if there are any, come before the default ones.
void applyAndMatch(benchmark::State& state, const std::string& name, int ruleCount) {
  const Path model = modelNamed(name);
  const TemporaryFolder folder;
  std::vector<std::string> rules;
  if (ruleCount > 0) {
    writeFile(folder.path() / "mine.graft", userRules(ruleCount));
    rules = {"-r", folder.path() / "mine.graft", "-r", "default"};
  }
  std::vector<std::string> match{"match", "--json", model};
  match.insert(match.end(), rules.begin(), rules.end());
  std::vector<double> matching;
  std::vector<double> ratios;
  while (state.KeepRunning()) {
    const double applying = applyUnchecked(model, folder, rules).seconds;
    state.SetIterationTime(applying);
    ratios.push_back(matching.emplace_back(runGraft(match).seconds) / applying);
  }
  state.counters["match_ms"] = medianOf(matching) * 1000;
  state.counters["match_over_apply"] = medianOf(ratios);
  state.counters["nodes"] = nodesIn(model);
  state.counters["nodes_left"] = nodesIn(folder.path() / "out.onnx");
}
BENCHMARK_CAPTURE(applyAndMatch, unlike_30k, "unlike_30k", 0)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(applyAndMatch, experts, "experts", 0)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(applyAndMatch, lstm, "lstm", 0)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(applyAndMatch, functions, "functions", 0)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(applyAndMatch, llama_10k_500_rules, "llama_10k", 500)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(applyAndMatch, unlike_30k_500_rules, "unlike_30k", 500)->UseManualTime()->Iterations(1);

}  // namespace
}  // namespace graft::bench
