// The engine's stages on deep transformers, one at a time, and what it takes to follow one edit.
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "core/rules/library.h"
#include "core/sites/incremental_matcher.h"
#include "tests/bench/models.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

void stages(benchmark::State& state, const std::string& name) {
  const Path path = modelNamed(name);
  Library library;
  const Rules rules = library.choose({});
  const TemporaryFolder folder;
  std::map<std::string, std::vector<double>> times;
  while (state.KeepRunning()) {
    Model model;
    std::vector<Findings> findings;
    Rewrites rewrites;
    double total = 0;
    const auto stage = [&](const std::string& title, const auto& work) {
      total += times[title].emplace_back(secondsFor(work));
    };
    stage("load_ms", [&] { model = loadModel(path); });
    stage("match_ms", [&] { findings = findSites(model, rules, library.foldingPasses()); });
    stage("apply_ms", [&] { rewrites = applyRules(model, rules); });
    stage("save_ms", [&] { saveModel(model, folder.path() / "out.onnx"); });
    state.SetIterationTime(total);
  }
  for (const auto& [title, seconds] : times) state.counters[title] = medianOf(seconds) * 1000;
}
BENCHMARK_CAPTURE(stages, llama_10k, "llama_10k")->UseManualTime()->Iterations(5);
BENCHMARK_CAPTURE(stages, llama_100k, "llama_100k")->UseManualTime()->Iterations(3);

/// Applies one match and finds all sites again, then undoes it and finds them again. It takes each rule in turn, and
/// five of its sites from the first to the last.
void oneRewrite(benchmark::State& state, const std::string& name) {
  const Path path = modelNamed(name);
  Model model = loadModel(path);
  const auto library = std::make_shared<Library>();
  IncrementalMatcher live(model);
  live.setRules(library->choose({}), library->foldingPasses(), library);
  std::vector<FindingsPtr> found;
  state.counters["first_search_ms"] = secondsFor([&] { found = live.update().findings; }) * 1000;
  std::erase_if(found, [](const FindingsPtr& findings) { return findings->matches.empty(); });
  const auto follow = [&](const Edit& edit) {
    ChangeSet changeSet;
    changeSet.add(model, edit);
    live.note(changeSet);
    benchmark::DoNotOptimize(live.update());
  };
  std::vector<double> doing;
  std::vector<double> undoing;
  // Sites inside the repeated layers, and not in the few nodes that feed them all.
  std::vector<double> inLayers;
  for (size_t turn = 0; state.KeepRunning(); ++turn) {
    constexpr size_t places = 5;
    const LiveFindings& findings = *found[turn / places % found.size()];
    const Site& site = findings.matches[(findings.matches.size() - 1) * (turn % places) / (places - 1)];
    Edit edit;
    doing.push_back(secondsFor([&] { follow(edit = applySite(model, *findings.rule, site)); }));
    undoing.push_back(secondsFor([&] {
      model.undo(edit);
      follow(edit);
    }));
    if (turn % places > 0 && turn % places + 1 < places && findings.matches.size() > model.nodeCount() / 200)
      inLayers.push_back(doing.back());
    state.SetIterationTime(doing.back());
  }
  state.counters["median_ms"] = medianOf(doing) * 1000;
  state.counters["in_layers_median_ms"] = medianOf(inLayers) * 1000;
  state.counters["undo_median_ms"] = medianOf(undoing) * 1000;
  state.counters["worst_ms"] = std::ranges::max(doing) * 1000;
}
BENCHMARK_CAPTURE(oneRewrite, llama_10k, "llama_10k")->UseManualTime()->Iterations(75);
BENCHMARK_CAPTURE(oneRewrite, llama_100k, "llama_100k")->UseManualTime()->Iterations(75);

/// Compiles all rules again with one of them changed, and finds all sites again, as typing in the editor does.
void oneRuleChanged(benchmark::State& state, const std::string& name) {
  const Path path = modelNamed(name);
  Model model = loadModel(path);
  IncrementalMatcher live(model);
  int exponent = 2;
  const auto change = [&] {
    const auto library = std::make_shared<Library>();
    Rules rules = library->choose({});
    rules.push_back(library
                        ->addText("mine.graft", fmt::format(R"(graft 1
      rule mine {{
        match {{ y = Mul(scale, Mul(x, Reciprocal(Sqrt(Add(ReduceMean(Pow(x, {}), axes: const), epsilon: const))))) }}
        rewrite {{ y = RMSNormalization(x, scale, epsilon = item(epsilon)) }}
      }})",
                                                            exponent++))
                        .at(0));
    live.setRules(rules, library->foldingPasses(), library);
    benchmark::DoNotOptimize(live.update());
  };
  change();
  while (state.KeepRunning()) change();
}
BENCHMARK_CAPTURE(oneRuleChanged, llama_10k, "llama_10k")->UseRealTime()->Iterations(10);
BENCHMARK_CAPTURE(oneRuleChanged, llama_100k, "llama_100k")->UseRealTime()->Iterations(5);

}  // namespace
}  // namespace graft::bench
