#include "tests/bench/support.h"

namespace graft::bench {

Path scaleModel(benchmark::State& state, const std::string& name) {
  Path path = Path(GRAFT_SOURCE).parent_path() / "shared" / "scale" / (name + ".onnx");
  if (std::filesystem::exists(path)) return path;
  state.SkipWithMessage(path.string() + " is not here");
  return {};
}

}  // namespace graft::bench
