#pragma once

#include <stop_token>

#include "core/base/file.h"
#include "core/graph/tensor.h"

namespace graft {

/// The newest opset that ONNX Runtime runs.
constexpr int runtimeOpset = 25;

struct NamedTensor {
  std::string name;
  TensorPtr tensor;
};
using NamedTensors = std::vector<NamedTensor>;

/// One run of a model.
struct RunResult {
  /// The outputs that are plain tensors, or sequences of them as `name[0]`, `name[1]` and so on.
  NamedTensors outputs;
  /// Why it failed, if it did.
  std::string error;
};

/// Runs models with ONNX Runtime, its own optimisations off.
class Runtime {
 public:
  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  /// One result for each feed. Inputs that the model lacks are ignored.
  virtual std::vector<RunResult> run(const Path& model, const std::vector<NamedTensors>& feeds,
                                     std::stop_token stop) = 0;
};

/// Runs them in this process.
class LocalRuntime : public Runtime {
 public:
  std::vector<RunResult> run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) override;
  static RunResult runEncoded(const std::string& model, const NamedTensors& feed);
};

/// Runs a small model that is in memory, such as one node of constants. Any thread may call it.
RunResult runSmallModel(const std::string& model, const NamedTensors& feed);
/// Sets what runSmallModel() does from now on, in all threads. At first that is LocalRuntime::runEncoded.
void runSmallModelsWith(RunResult (*run)(const std::string& model, const NamedTensors& feed));

}  // namespace graft
