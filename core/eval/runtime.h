#pragma once

#include <functional>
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
  /// The failures that callers treat apart from the others.
  enum class Lack : uint8_t { None, Kernel, Memory, Operator };

  /// The outputs that are plain tensors, or sequences of them as `name[0]`, `name[1]` and so on.
  NamedTensors outputs;
  /// Why it failed, if it did.
  std::string error;
  Lack lack = Lack::None;

  static RunResult outOfMemory() {
    return {.error = "there is not enough memory for ONNX Runtime", .lack = Lack::Memory};
  }
};

/// A ModelProto whose weights are inputs. They are read where they lie, and never copied to be run.
struct RunnableModel {
  std::string encoded;
  NamedTensors weights;
  /// Files of custom operators. Only a Worker sets them: see useOperatorLibraries().
  std::vector<std::string> libraries;
};

/// A model in this process's ONNX Runtime, whose own optimisations are off. If it does not load, each run says why.
class LoadedModel {
 public:
  explicit LoadedModel(RunnableModel model);
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;
  ~LoadedModel();

  /// Inputs that the model lacks are ignored. One with the name of a weight takes its place.
  RunResult run(const NamedTensors& feed);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  RunResult failure_;
};

/// Loads a model once, and runs it on several feeds.
class Runtime {
 public:
  using Receiver = std::function<void(size_t feed, RunResult)>;

  Runtime() = default;
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  virtual ~Runtime() = default;

  /// Hands over one result for each feed, in order and as they come. The receiver may use this runtime.
  virtual void runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
                       const std::stop_token& stop) = 0;
  std::vector<RunResult> run(const RunnableModel& model, std::span<const NamedTensors> feeds,
                             const std::stop_token& stop);
};

/// Runs them in this process.
class LocalRuntime : public Runtime {
 public:
  void runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
               const std::stop_token& stop) override;
  static RunResult runEncoded(const std::string& model, const NamedTensors& feed);
};

/// Runs a small model that is in memory, such as one node of constants. Any thread may call it.
RunResult runSmallModel(const std::string& model, const NamedTensors& feed);
/// Sets what runSmallModel() does from now on, in all threads. At first that is LocalRuntime::runEncoded.
void runSmallModelsWith(RunResult (*run)(const std::string& model, const NamedTensors& feed));

}  // namespace graft
