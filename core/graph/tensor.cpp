#include "core/graph/tensor.h"

#include <fmt/format.h>

#include <array>
#include <cstring>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/graph/lazy_constants.h"
#include "core/graph/read_set.h"

namespace graft {

Tensor::Tensor(DataType type, Sizes sizes, Storage storage, Origin origin)
    : element_(type),
      sizes_(std::move(sizes)),
      count_(elementCount(sizes_).value_or(0)),
      storage_(std::move(storage)),
      origin_(std::move(origin)) {
  if (storage_.buffer) storage_.length = storage_.buffer->size();
  facts_.type = {element_, Shape(sizes_.begin(), sizes_.end())};
  if (storage_.buffer && sizes_.size() <= 1 && count_ <= mostTrackedElements && tracksElements(element_)) {
    auto elements = std::make_shared<std::vector<Dim>>(count_);
    for (int64_t i = 0; i < count_; ++i) (*elements)[i] = loadInteger(element_, storage_.buffer->data(), i);
    facts_.elements = std::move(elements);
  }
}

TensorPtr Tensor::ofBytes(DataType type, Sizes sizes, std::string bytes) {
  return std::make_shared<Tensor>(type, std::move(sizes),
                                  Storage{.buffer = std::make_shared<std::string>(std::move(bytes))}, Origin{});
}

TensorPtr Tensor::ofNumbers(DataType type, Sizes sizes, std::span<const double> numbers) {
  std::string bytes(numbers.size() * bitsOf(type) / 8, '\0');
  for (size_t i = 0; i < numbers.size(); ++i) storeNumber(type, bytes.data(), i, numbers[i]);
  return ofBytes(type, std::move(sizes), std::move(bytes));
}

TensorPtr Tensor::ofIntegers(DataType type, Sizes sizes, std::span<const int64_t> integers) {
  std::string bytes(integers.size() * bitsOf(type) / 8, '\0');
  for (size_t i = 0; i < integers.size(); ++i) storeInteger(type, bytes.data(), i, integers[i]);
  constexpr size_t longestShared = 8;
  if (integers.size() > longestShared) return ofBytes(type, std::move(sizes), std::move(bytes));
  // An export spells a few axes and sizes thousands of times. Sharing them keeps the model in the processor's cache.
  thread_local std::array<TensorPtr, 128> recent;
  TensorPtr& last = recent[(std::hash<std::string>{}(bytes) + sizes.size()) % recent.size()];
  if (!last || last->element_ != type || last->sizes_ != sizes || *last->storage_.buffer != bytes)
    last = ofBytes(type, std::move(sizes), std::move(bytes));
  return last;
}

TensorPtr Tensor::ofIntegers(std::span<const int64_t> integers) {
  return ofIntegers(DataType::Int64, {std::ssize(integers)}, integers);
}

TensorPtr Tensor::ofStrings(Sizes sizes, std::vector<std::string> strings) {
  return std::make_shared<Tensor>(DataType::String, std::move(sizes), Storage{.strings = std::move(strings)}, Origin{});
}

Bytes Tensor::bytes() const {
  if (isWeight(*this)) ReadSet::noteWeights();
  if (storage_.buffer) return storage_.buffer;
  auto buffer = std::make_shared<std::string>(byteSize(), '\0');
  read(0, buffer->data(), buffer->size());
  return buffer;
}

void Tensor::read(uint64_t offset, void* target, size_t length) const {
  if (length == 0) return;
  if (storage_.fault) throw Error(*storage_.fault);
  if (isWeight(*this)) ReadSet::noteWeights();
  if (storage_.buffer) {
    std::memcpy(target, storage_.buffer->data() + offset, length);
  } else if (storage_.lazy) {
    storage_.lazy->get().read(offset, target, length);
  } else {
    storage_.file->read(storage_.offset + offset, target, length);
  }
}

double Tensor::number(int64_t index) const {
  if (!isPlain(element_)) return 0;  // As loadNumber gives; a complex128 would not fit the cell.
  const size_t size = bitsOf(element_) / 8;
  double cell = 0;
  read(index * size, &cell, size);
  return loadNumber(element_, &cell, 0);
}

std::vector<double> Tensor::numbers() const {
  const Bytes data = bytes();
  std::vector<double> result(count_);
  for (size_t i = 0; i < result.size(); ++i) result[i] = loadNumber(element_, data->data(), i);
  return result;
}

std::vector<int64_t> Tensor::integers() const {
  const Bytes data = bytes();
  std::vector<int64_t> result(count_);
  for (size_t i = 0; i < result.size(); ++i) result[i] = loadInteger(element_, data->data(), i);
  return result;
}

TensorPtr Tensor::reshaped(Sizes sizes) const {
  return std::make_shared<Tensor>(element_, std::move(sizes), storage_, Origin{});
}

size_t Tensor::fingerprint() const {
  if (const size_t cached = fingerprint_.load(std::memory_order_relaxed)) return cached;
  constexpr uint64_t mostRead = 1024;
  std::string start(hasData() && !isLazy() ? std::min(byteSize(), mostRead) : 0, '\0');
  read(0, start.data(), start.size());
  start.append(reinterpret_cast<const char*>(sizes_.data()), sizes_.size() * sizeof(int64_t));
  start.push_back(static_cast<char>(element_));
  // Abseil's hash differs from run to run, and a diff must not.
  const size_t hash = std::hash<std::string>{}(start);
  fingerprint_.store(hash, std::memory_order_relaxed);
  return hash;
}

bool Tensor::sameAs(const Tensor& other) const {
  if (element_ != other.element_ || sizes_ != other.sizes_ || byteSize() != other.byteSize()) return false;
  if (isWeight(*this)) ReadSet::noteWeights();
  if (this == &other) return true;
  if (!hasData() || !other.hasData()) return false;
  if (isLazy() || other.isLazy()) return storage_.lazy == other.storage_.lazy;
  if (element_ == DataType::String) return strings() == other.strings();
  if (storage_.buffer && other.storage_.buffer) return *storage_.buffer == *other.storage_.buffer;
  if (fingerprint() != other.fingerprint()) return false;
  constexpr uint64_t chunk = 1U << 20U;
  std::string ours;
  std::string theirs;
  for (uint64_t offset = 0; offset < byteSize(); offset += chunk) {
    ours.resize(std::min(chunk, byteSize() - offset));
    theirs.resize(ours.size());
    read(offset, ours.data(), ours.size());
    other.read(offset, theirs.data(), theirs.size());
    if (ours != theirs) return false;
  }
  return true;
}

std::string Tensor::text(int64_t mostElements) const {
  if (count_ > mostElements || !hasData() || !(isPlain(element_) || element_ == DataType::String))
    return shapeText(type().shape);
  std::vector<std::string> items;
  if (element_ == DataType::String) {
    items = mapped(strings(), [](const std::string& item) { return '"' + item + '"'; });
  } else if (isFloat(element_)) {
    items = mapped(numbers(), [&](double item) { return numberText(item, element_); });
  } else {
    items = mapped(integers(), [&](int64_t item) {
      return element_ == DataType::Bool ? fmt::to_string(item != 0) : std::to_string(item);
    });
  }
  return sizes_.empty() ? items[0] : "[" + join(items) + "]";
}

std::optional<int64_t> elementCount(const Sizes& sizes) {
  int64_t count = 1;
  for (const int64_t size : sizes) {
    if (size < 0 || __builtin_mul_overflow(count, size, &count)) return std::nullopt;
  }
  return count;
}

std::string numberText(double value, DataType type) {
  if (type == DataType::Double) return fmt::to_string(value);
  return type == DataType::Float ? fmt::to_string(static_cast<float>(value)) : fmt::format("{:.5g}", value);
}

TensorPtr movedOutOfMemory(const TensorPtr& tensor) {
  constexpr uint64_t largestInMemory = 256U << 10U;
  // A scratch file's space is freed with its last tensor, so none is allowed to grow without end.
  constexpr uint64_t fullScratchFile = 256U << 20U;
  if (tensor->byteSize() <= largestInMemory || LazyConstants::areWanted()) return tensor;

  thread_local std::unique_ptr<ScratchFile> scratch;
  if (!scratch || scratch->size() > fullScratchFile) scratch = std::make_unique<ScratchFile>();
  const uint64_t offset = scratch->append(*tensor->bytes());
  return std::make_shared<Tensor>(
      tensor->element(), tensor->sizes(),
      Tensor::Storage{.file = scratch->reader(), .offset = offset, .length = tensor->byteSize()}, Tensor::Origin{});
}

}  // namespace graft
