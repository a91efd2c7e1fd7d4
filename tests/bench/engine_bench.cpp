// The engine's stages on deep transformers, one at a time.
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "core/rewrite/survey.h"
#include "core/rules/library.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

void load(benchmark::State& state, const std::string& name) {
  const Path path = scaleModel(state, name);
  std::optional<Model> model;
  while (state.KeepRunning()) {
    model = loadModel(path);
    state.PauseTiming();
    model.reset();
    state.ResumeTiming();
  }
}
BENCHMARK_CAPTURE(load, llama_10k, "llama_10k")->UseRealTime();
BENCHMARK_CAPTURE(load, llama_100k, "llama_100k")->UseRealTime();

}  // namespace
}  // namespace graft::bench
