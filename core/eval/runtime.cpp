#include "core/eval/runtime.h"

#include <dlfcn.h>

#include <ctime>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/graph/op.h"

namespace graft {
namespace {

/// Empty for the one that is installed with Graft.
Path& chosenLibrary() {
  static auto& path = *new Path;
  return path;
}

/// Linking the library would add its loading time to every command, and most never run a model.
const OrtApiBase& loadRuntime() {
  const std::string name = chosenLibrary().empty() ? "libonnxruntime.so.1" : chosenLibrary().string();
  void* library = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (!library) fail("cannot load ONNX Runtime: {}", ::dlerror());
  const auto apiBase = reinterpret_cast<const OrtApiBase* (*)()>(::dlsym(library, "OrtGetApiBase"));
  if (!apiBase) fail("{} is not ONNX Runtime's library: it has no OrtGetApiBase", name);
  // Each version adds to the end of the table of functions. This file calls none that came after this one.
  constexpr uint32_t oldestApi = 16;
  const OrtApi* api = apiBase()->GetApi(oldestApi);
  if (!api)
    fail("{} is ONNX Runtime {}, and Graft needs 1.{} or later", name, apiBase()->GetVersionString(), oldestApi);
  Ort::InitApi(api);
  return *apiBase();
}

/// It has to come before any other use of the runtime.
Ort::Env& environment() {
  // Never destroyed: at exit the runtime's own statics may already be gone.
  static Ort::Env& env = []() -> Ort::Env& {
    loadRuntime();
    auto* made = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "graft");
    made->DisableTelemetryEvents();
    return *made;
  }();
  return env;
}

Ort::SessionOptions sessionOptions() {
  environment();
  Ort::SessionOptions options;
  options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
  options.SetIntraOpNumThreads(1);
  options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
  options.DisableCpuMemArena();
  options.DisableMemPattern();
  options.AddConfigEntry("session.disable_prepacking", "1");
  // With integer weights, the default kernels saturate on common processors.
  options.AddConfigEntry("session.x64quantprecision", "1");
  return options;
}

Ort::SessionOptions sessionOptions(const Deployment& deployment) {
  // Models take turns, so one arena serves all, and two need no more memory for their values than the larger does.
  static std::once_flag shared;
  std::call_once(shared, [] {
    Ort::Env& env = environment();
    env.CreateAndRegisterAllocator(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault), nullptr);
  });
  Ort::SessionOptions options;
  options.AddConfigEntry("session.use_env_allocators", "1");
  options.SetIntraOpNumThreads(deployment.threads);
  options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
  // The threads of one model must not spin while another has its turn.
  options.AddConfigEntry("session.force_spinning_stop", "1");
  if (!deployment.packsWeights) options.AddConfigEntry("session.disable_prepacking", "1");
  if (deployment.graph.empty()) return options;
  options.EnableProfiling(deployment.graph.c_str());
  options.SetOptimizedModelFilePath(deployment.graph.c_str());
  options.AddConfigEntry("session.optimized_model_external_initializers_file_name", deployment.graphWeights.c_str());
  return options;
}

double secondsOn(clockid_t clock) {
  timespec now{};
  ::clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

Ort::Value toRuntime(const Tensor& tensor, std::vector<Bytes>& keepAlive) {
  const Sizes& sizes = tensor.sizes();
  const auto type = static_cast<ONNXTensorElementDataType>(tensor.element());
  if (tensor.element() == DataType::String) {
    auto value = Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), sizes.data(), sizes.size(), type);
    // FillStringTensor would stop at a zero byte.
    for (size_t i = 0; i < tensor.strings().size(); ++i) {
      const std::string& item = tensor.strings()[i];
      std::ranges::copy(item, value.GetResizedStringTensorElementBuffer(i, item.size()));
    }
    return value;
  }
  const char* data = tensor.file() && tensor.file()->mapped() ? tensor.file()->mapped() + tensor.fileOffset()
                                                              : keepAlive.emplace_back(tensor.bytes())->data();
  static const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  // The runtime does not write to inputs.
  return Ort::Value::CreateTensor(memory, const_cast<char*>(data), tensor.byteSize(), sizes.data(), sizes.size(), type);
}

void collect(const std::string& name, Ort::Value value, NamedTensors& outputs) {
  if (!static_cast<const OrtValue*>(value) || !value.HasValue()) return;
  if (!value.IsTensor()) {
    const ONNXType kind = value.GetTypeInfo().GetONNXType();
    for (size_t i = 0; (kind == ONNX_TYPE_SEQUENCE || kind == ONNX_TYPE_MAP) && i < value.GetCount(); ++i) {
      collect(fmt::format("{}[{}]", name, i), value.GetValue(static_cast<int>(i), Ort::AllocatorWithDefaultOptions()),
              outputs);
    }
    return;
  }
  const auto info = value.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<DataType>(info.GetElementType());
  const size_t count = info.GetElementCount();
  if (type == DataType::String) {
    std::vector<std::string> strings(count);
    for (size_t i = 0; i < count; ++i) strings[i] = value.GetStringTensorElement(i);
    outputs.push_back({name, Tensor::ofStrings(info.GetShape(), std::move(strings))});
    return;
  }
  std::string bytes;
  if (count > 0) bytes.assign(value.GetTensorMutableData<char>(), (count * bitsOf(type) + 7) / 8);
  outputs.push_back({name, Tensor::ofBytes(type, info.GetShape(), std::move(bytes))});
}

/// The runtime's messages start with its source file and function signature.
std::string brief(const std::exception& error) {
  std::string message = error.what();
  for (const std::string_view lead : {"Status Message: ", " was false. ", " failed:"}) {
    const size_t found = message.rfind(lead);
    if (found != std::string::npos && found + lead.size() + 10 < message.size()) message.erase(0, found + lead.size());
  }
  if (const size_t end = message.find(") "); message.starts_with('/') && end != std::string::npos)
    message.erase(0, end + 2);
  constexpr size_t longest = 300;
  return message.substr(0, std::min(message.find('\n'), longest));
}

/// For "Fatal error: acme:Silu(-1) is not a registered function/op". Other messages stay as they are.
std::string lackOfOperator(const std::string& message) {
  constexpr std::string_view lead = "Fatal error: ";
  const size_t start = message.find(lead);
  const size_t end = message.find("(-1) is not a registered");
  const size_t colon = start == std::string::npos ? start : message.find(':', start + lead.size());
  if (end == std::string::npos || colon >= end) return message;
  const Op op(message.substr(colon + 1, end - colon - 1),
              message.substr(start + lead.size(), colon - start - lead.size()));
  return fmt::format("the runtime lacks {}, which needs a library with its kernel, or its body as a function",
                     op.name());
}

/// The result of `work`, or of its failure.
template <class Work>
RunResult resultOf(const Work& work) {
  try {
    return work();
  } catch (const Ort::Exception& error) {
    // The runtime has no code for either lack, so its words have to tell.
    const auto says = [text = std::string_view(error.what())](const char* words) {
      return text.find(words) != std::string_view::npos;
    };
    if (says("bad_alloc") || says("Failed to allocate memory")) return RunResult::outOfMemory();
    if (says("is not a registered function/op") || says("No Op registered for"))
      return {.error = lackOfOperator(brief(error)), .lack = RunResult::Lack::Operator};
    const bool lacksKernel = says("Could not find an implementation") || says("Failed to find kernel");
    return {.error = brief(error), .lack = lacksKernel ? RunResult::Lack::Kernel : RunResult::Lack::None};
  } catch (const std::bad_alloc&) {
    return RunResult::outOfMemory();
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    return {.error = error.what()};
  }
}

void throwIfFailed(const RunResult& result) {
  if (!result.error.empty()) throw Error(result.error);
}

std::atomic smallModelRunner = &LocalRuntime::runEncoded;

}  // namespace

void loadRuntimeFrom(const Path& library) { chosenLibrary() = library; }

std::string localRuntimeVersion() { return loadRuntime().GetVersionString(); }

RunResult runSmallModel(const std::string& model, const NamedTensors& feed) {
  return smallModelRunner.load()(model, feed);
}

void runSmallModelsWith(RunResult (*run)(const std::string& model, const NamedTensors& feed)) {
  smallModelRunner = run;
}

struct LoadedModel::Session {
  Session(Ort::Session loaded, NamedTensors fed)
      : runtime(std::move(loaded)), weights(std::move(fed)), outputs(runtime.GetOutputNames()) {
    for (std::string& name : runtime.GetInputNames()) inputs.insert(std::move(name));
    // GetOverridableInitializerNames() leaks each name in ONNX Runtime 1.24.
    for (size_t i = 0; i < runtime.GetOverridableInitializerCount(); ++i)
      inputs.emplace(runtime.GetOverridableInitializerNameAllocated(i, Ort::AllocatorWithDefaultOptions()).get());
  }

  /// Hands `use` a function that makes one run on the feed, and returns its outputs.
  template <class Use>
  RunResult withFeed(const NamedTensors& feed, const Use& use) {
    return resultOf([&] {
      std::vector<Bytes> keepAlive;
      std::unordered_set<std::string_view> given;
      std::vector<const char*> inputNames;
      std::vector<Ort::Value> values;
      for (const NamedTensors* tensors : {&feed, &std::as_const(weights)}) {
        for (const auto& [name, tensor] : *tensors) {
          if (!inputs.contains(name) || !given.insert(name).second) continue;
          inputNames.push_back(name.c_str());
          values.push_back(toRuntime(*tensor, keepAlive));
        }
      }
      const auto outputNames = mapped(outputs, [](const std::string& name) { return name.c_str(); });
      const Ort::RunOptions options;
      return use([&] {
        return runtime.Run(options, inputNames.data(), values.data(), values.size(), outputNames.data(),
                           outputNames.size());
      });
    });
  }

  Ort::Session runtime;
  NamedTensors weights;
  std::unordered_set<std::string> inputs;
  std::vector<std::string> outputs;
};

LoadedModel::LoadedModel(RunnableModel model) {
  failure_ = resultOf([&] {
    Ort::SessionOptions options = sessionOptions();
    for (const std::string& library : model.libraries) options.RegisterCustomOpsLibrary(library.c_str());
    Ort::Session runtime(environment(), model.encoded.data(), model.encoded.size(), options);
    session_ = std::make_unique<Session>(std::move(runtime), std::move(model.weights));
    return RunResult();
  });
}

LoadedModel::LoadedModel(const Deployment& deployment) : hasOneThread_(deployment.threads == 1) {
  failure_ = resultOf([&] {
    Ort::SessionOptions options = sessionOptions(deployment);
    for (const std::string& library : deployment.libraries) options.RegisterCustomOpsLibrary(library.c_str());
    session_ = std::make_unique<Session>(Ort::Session(environment(), deployment.file.c_str(), options), NamedTensors());
    return RunResult();
  });
}

LoadedModel::~LoadedModel() = default;

RunResult LoadedModel::run(const NamedTensors& feed) {
  if (!session_) return failure_;
  return session_->withFeed(feed, [&](const auto& runOnce) {
    std::vector<Ort::Value> outputs = runOnce();
    RunResult result;
    for (size_t i = 0; i < outputs.size(); ++i) collect(session_->outputs[i], std::move(outputs[i]), result.outputs);
    return result;
  });
}

void LoadedModel::requireLoaded() const { throwIfFailed(failure_); }

double LoadedModel::time(const NamedTensors& feed, int runs) {
  requireLoaded();
  const clockid_t clock = hasOneThread_ ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
  double seconds = 0;
  throwIfFailed(session_->withFeed(feed, [&](const auto& runOnce) {
    const double start = secondsOn(clock);
    for (int i = 0; i < runs; ++i) runOnce();
    seconds = secondsOn(clock) - start;
    return RunResult();
  }));
  return seconds / runs;
}

std::string LoadedModel::endProfile() {
  requireLoaded();
  std::string file;
  throwIfFailed(resultOf([&] {
    file = session_->runtime.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get();
    return RunResult();
  }));
  return file;
}

std::vector<RunResult> Runtime::run(const RunnableModel& model, std::span<const NamedTensors> feeds,
                                    const std::stop_token& stop) {
  std::vector<RunResult> results;
  runEach(model, feeds, [&](size_t, RunResult result) { results.push_back(std::move(result)); }, stop);
  return results;
}

void LocalRuntime::runEach(const RunnableModel& model, std::span<const NamedTensors> feeds, const Receiver& receive,
                           const std::stop_token& stop) {
  LoadedModel loaded(model);
  for (size_t i = 0; i < feeds.size(); ++i) {
    throwIfStopped(stop);
    receive(i, loaded.run(feeds[i]));
  }
}

RunResult LocalRuntime::runEncoded(const std::string& model, const NamedTensors& feed) {
  return LoadedModel(RunnableModel{model}).run(feed);
}

}  // namespace graft
