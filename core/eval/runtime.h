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

/// A model's file, to be loaded as users load it: with the runtime's own optimiser on.
struct Deployment {
  std::string file;
  int threads = 1;
  /// Whether kernels may keep a copy of their weights, in the order that suits them.
  bool packsWeights = true;
  /// If set, runs are profiled, and the optimised graph is written to this file. Its weights go to `graphWeights`,
  /// which is a name in the same folder.
  std::string graph, graphWeights;
  /// Of custom operators.
  std::vector<std::string> libraries;
};

/// Makes this process load that library as ONNX Runtime. It has to come before any use of the runtime.
void loadRuntimeFrom(const Path& library);
/// Of this process's runtime: "1.24.2". Throws where it cannot be loaded.
std::string localRuntimeVersion();

/// A model in this process's ONNX Runtime. If it does not load, each run says why.
class LoadedModel {
 public:
  /// The runtime's own optimisations are off.
  explicit LoadedModel(RunnableModel model);
  explicit LoadedModel(const Deployment& deployment);
  LoadedModel(const LoadedModel&) = delete;
  LoadedModel& operator=(const LoadedModel&) = delete;
  ~LoadedModel();

  /// Inputs that the model lacks are ignored. One with the name of a weight takes its place.
  RunResult run(const NamedTensors& feed);

  // These throw an Error where the model fails.
  void requireLoaded() const;
  /// The seconds that one of so many runs takes. On one thread, only that thread's own time counts.
  double time(const NamedTensors& feed, int runs);
  /// Writes the profile of the runs so far, and returns its file.
  std::string endProfile();

 private:
  struct Session;
  std::unique_ptr<Session> session_;
  RunResult failure_;
  bool hasOneThread_ = true;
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
