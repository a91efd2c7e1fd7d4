// Memory on models whose weights are far larger than the program may grow. They are made in the temporary folder, which
// needs room for three times their size.
#include <random>

#include "core/base/error.h"
#include "core/io/model_file.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

constexpr int64_t width = 4096;
constexpr uint64_t weightBytes = width * width * sizeof(float);

/// Each layer has a transposed matrix and a scale, so that every weight is read and made anew.
void saveHeavyModel(const Path& path, uint64_t gigabytes) {
  const uint64_t layers = (gigabytes << 30U) / weightBytes;
  std::string constants = "float scale = {0.5}";
  std::string nodes;
  for (uint64_t i = 0; i < layers; ++i) {
    constants += fmt::format(", float w{} = {{0}}", i);
    nodes += fmt::format(
        "t{0} = Transpose(w{0})  p{0} = MatMul(v{0}, t{0})  s{0} = Mul(p{0}, scale)  v{1} = Tanh(s{0})\n", i, i + 1);
  }
  Model model = parseModel(fmt::format(
      "<ir_version: 8, opset_import: [\"\" : 18]> g (float[n, {0}] v0) => (float[n, {0}] v{1}) <{2}> {{{3}}}", width,
      layers, constants, nodes));
  // The weights are overlapping stretches of one block of noise.
  std::vector<float> noise(width * width + layers);
  std::minstd_rand random(gigabytes);
  for (float& number : noise) number = std::uniform_real_distribution(-0.03F, 0.03F)(random);
  ScratchFile scratch;
  uint64_t offset = scratch.append({reinterpret_cast<const char*>(noise.data()), noise.size() * sizeof(float)});
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    if (!model[ValueId{i}].name.starts_with('w')) continue;
    const Tensor::Storage storage{.file = scratch.reader(), .offset = offset += sizeof(float), .length = weightBytes};
    model.set(change::Initializer{
        {i}, std::make_shared<Tensor>(DataType::Float, Sizes{width, width}, storage, Tensor::Origin{})});
  }
  saveModel(model, path);
}

void weights(benchmark::State& state) {
  const TemporaryFolder folder;
  const Path model = folder.path() / "heavy.onnx";
  saveHeavyModel(model, state.range());
  state.SetLabel(std::filesystem::exists(Path(model) += ".data") ? "external" : "inline");
  while (state.KeepRunning()) {
    const ProcessRun match = runGraft({"match", model});
    const ProcessRun apply = applyUnchecked(model, folder);
    state.SetIterationTime(apply.seconds);
    state.counters["match_ms"] = match.seconds * 1000;
    state.counters["match_MB"] = match.peakMegabytes;
    state.counters["apply_MB"] = apply.peakMegabytes;
  }
}
BENCHMARK(weights)->ArgName("GB")->Arg(1)->Arg(5)->UseManualTime()->Iterations(1);

}  // namespace
}  // namespace graft::bench
