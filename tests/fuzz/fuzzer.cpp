// libFuzzer's entry, for the target that GRAFT_FUZZ_TARGET names.
#include <cstdlib>

#include "core/eval/runtime.h"
#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const graft::fuzz::Target target = [] {
    // Graft's programs run ONNX Runtime in a child process, so its crashes are not Graft's.
    graft::runSmallModelsWith([](auto&, auto&) { return graft::RunResult{.error = "there is no runtime"}; });
    graft::loadRuntimeFrom("/nonexistent/libonnxruntime.so");
    const char* name = std::getenv("GRAFT_FUZZ_TARGET");
    return graft::fuzz::targets().at(name ? name : "");
  }();
  target({reinterpret_cast<const char*>(data), size});
  return 0;
}
