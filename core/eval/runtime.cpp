#include "core/eval/runtime.h"

#include <dlfcn.h>

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/error.h"

namespace graft {
namespace {

/// Linking the library would add its loading time to every command, and most never run a model.
void loadRuntime() {
  void* library = ::dlopen("libonnxruntime.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!library) fail("cannot load ONNX Runtime: {}", ::dlerror());
  const auto apiBase = reinterpret_cast<const OrtApiBase* (*)()>(::dlsym(library, "OrtGetApiBase"));
  const OrtApi* api = apiBase ? apiBase()->GetApi(ORT_API_VERSION) : nullptr;
  if (!api) fail("the installed ONNX Runtime is older than the one that Graft was built with");
  Ort::InitApi(api);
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

void collect(const std::string& name, const Ort::Value& value, NamedTensors& outputs) {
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
  if (count > 0) bytes.assign(static_cast<const char*>(value.GetTensorRawData()), (count * bitsOf(type) + 7) / 8);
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
      return {.error = brief(error), .lack = RunResult::Lack::Operator};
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

std::atomic smallModelRunner = &LocalRuntime::runEncoded;

}  // namespace

RunResult runSmallModel(const std::string& model, const NamedTensors& feed) {
  return smallModelRunner.load()(model, feed);
}

void runSmallModelsWith(RunResult (*run)(const std::string& model, const NamedTensors& feed)) {
  smallModelRunner = run;
}

struct LoadedModel::Session {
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
    std::vector<std::string> inputs = runtime.GetInputNames();
    // GetOverridableInitializerNames() leaks each name in ONNX Runtime 1.24.
    for (size_t i = 0; i < runtime.GetOverridableInitializerCount(); ++i)
      inputs.emplace_back(runtime.GetOverridableInitializerNameAllocated(i, Ort::AllocatorWithDefaultOptions()).get());
    std::vector<std::string> outputs = runtime.GetOutputNames();
    session_ = std::make_unique<Session>(std::move(runtime), std::move(model.weights),
                                         std::unordered_set(inputs.begin(), inputs.end()), std::move(outputs));
    return RunResult();
  });
}

LoadedModel::~LoadedModel() = default;

RunResult LoadedModel::run(const NamedTensors& feed) {
  if (!session_) return failure_;
  return resultOf([&] {
    std::vector<Bytes> keepAlive;
    std::unordered_set<std::string_view> given;
    std::vector<const char*> inputNames;
    std::vector<Ort::Value> inputs;
    for (const NamedTensors* tensors : {&feed, &std::as_const(session_->weights)}) {
      for (const auto& [name, tensor] : *tensors) {
        if (!session_->inputs.contains(name) || !given.insert(name).second) continue;
        inputNames.push_back(name.c_str());
        inputs.push_back(toRuntime(*tensor, keepAlive));
      }
    }
    const auto outputNames = mapped(session_->outputs, [](const std::string& name) { return name.c_str(); });
    std::vector<Ort::Value> outputs = session_->runtime.Run(Ort::RunOptions(), inputNames.data(), inputs.data(),
                                                            inputs.size(), outputNames.data(), outputNames.size());
    RunResult result;
    for (size_t i = 0; i < outputs.size(); ++i)
      collect(session_->outputs[i], Ort::Value(std::move(outputs[i])), result.outputs);
    return result;
  });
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
  return LoadedModel({model}).run(feed);
}

}  // namespace graft
