// Kernels on floats: acme.Silu; acme.Swish, which is meant to be the same and is off by a tenth; and acme.Crash.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace {

using Function = float (*)(float);

// NOLINTBEGIN(readability-identifier-naming): the names are ONNX Runtime's.
struct Kernel {
  Function function;

  void Compute(OrtKernelContext* raw) const {
    const Ort::KernelContext context(raw);
    const Ort::ConstValue input = context.GetInput(0);
    const auto info = input.GetTensorTypeAndShapeInfo();
    const auto* data = input.GetTensorData<float>();
    auto* result = context.GetOutput(0, info.GetShape()).GetTensorMutableData<float>();
    std::transform(data, data + info.GetElementCount(), result, function);
  }
};

struct Unary : Ort::CustomOpBase<Unary, Kernel> {
  Unary(const char* name, Function function) : name(name), function(function) {}

  void* CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* /*info*/) const { return new Kernel{function}; }
  const char* GetName() const { return name; }
  static size_t GetInputTypeCount() { return 1; }
  static size_t GetOutputTypeCount() { return 1; }
  static ONNXTensorElementDataType GetInputType(size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
  static ONNXTensorElementDataType GetOutputType(size_t /*index*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }

  const char* name;
  Function function;
};

}  // namespace

extern "C" [[gnu::visibility("default")]] OrtStatus* RegisterCustomOps(OrtSessionOptions* options,
                                                                       const OrtApiBase* base) {
  Ort::InitApi(base->GetApi(ORT_API_VERSION));
  static const Unary silu("Silu", [](float x) { return x / (1 + std::exp(-x)); });
  static const Unary swish("Swish", [](float x) { return 1.1F * x / (1 + std::exp(-x)); });
  static const Unary crash("Crash", [](float) -> float { std::abort(); });
  static const Ort::CustomOpDomain domain = [] {
    Ort::CustomOpDomain made("acme");
    for (const Unary* op : {&silu, &swish, &crash}) made.Add(op);
    return made;
  }();
  return Ort::GetApi().AddCustomOpDomain(options, domain);
}
// NOLINTEND(readability-identifier-naming)
