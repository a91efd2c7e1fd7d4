#include "core/io/weight_file.h"

namespace graft {

EncodeOptions WeightFile::options(const std::string& name) {
  return {.placeData = [this, name](const TensorPtr& tensor) -> std::optional<ExternalPlace> {
    constexpr uint64_t smallestExternal = 1024;
    if (tensor->byteSize() < smallestExternal) return std::nullopt;
    return ExternalPlace{name, offsetOf(tensor)};
  }};
}

uint64_t WeightFile::offsetOf(const TensorPtr& tensor) {
  if (const auto found = offsets_.find(tensor); found != offsets_.end()) return found->second;
  // Runtimes map large tensors, which needs them to start on a page.
  const uint64_t alignment = tensor->byteSize() >= (1U << 20U) ? 1U << 16U : 64;
  file_.write(std::string((alignment - file_.size() % alignment) % alignment, '\0'));
  const uint64_t offset = offsets_[tensor] = file_.size();
  wire::streamTensor(*tensor, [&](std::string_view piece) { file_.write(piece); });
  return offset;
}

}  // namespace graft
