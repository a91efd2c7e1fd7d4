#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/graph/type.h"

namespace graft {

class InputFile;
class LazyData;
class Tensor;
using TensorPtr = std::shared_ptr<const Tensor>;
using Sizes = std::vector<int64_t>;
using Bytes = std::shared_ptr<const std::string>;

/// An immutable constant, whose data is a buffer or a range of an open file. Safe to share between threads.
class Tensor {
 public:
  struct Storage {
    Bytes buffer;
    std::shared_ptr<const InputFile> file;
    uint64_t offset = 0;
    uint64_t length = 0;
    std::vector<std::string> strings;
    /// Why the data is not to be had, if it is not.
    Bytes fault;
    std::shared_ptr<LazyData> lazy;
  };
  /// What a file says of a tensor besides its content, kept in order to write it back.
  struct Origin {
    std::string name;
    std::string extra;
  };

  Tensor(DataType type, Sizes sizes, Storage storage, Origin origin);

  static TensorPtr ofBytes(DataType type, Sizes sizes, std::string bytes);
  static TensorPtr ofNumbers(DataType type, Sizes sizes, std::span<const double> numbers);
  static TensorPtr ofIntegers(DataType type, Sizes sizes, std::span<const int64_t> integers);
  static TensorPtr ofStrings(Sizes sizes, std::vector<std::string> strings);
  /// A list of int64.
  static TensorPtr ofIntegers(std::span<const int64_t> integers);

  DataType element() const { return element_; }
  const Sizes& sizes() const { return sizes_; }
  int64_t count() const { return count_; }
  uint64_t byteSize() const { return storage_.length; }
  const Type& type() const { return facts_.type; }
  const Facts& facts() const { return facts_; }
  const Origin& origin() const { return origin_; }
  const std::vector<std::string>& strings() const { return storage_.strings; }

  /// False in a broken model. Reading such a tensor throws an Error, and it is the same as no other.
  bool hasData() const { return !storage_.fault; }
  /// Whether a trial has put off computing it. To keep it so, it is the same only as itself.
  bool isLazy() const { return storage_.lazy != nullptr; }
  /// All the data, read from disk if need be.
  Bytes bytes() const;
  void read(uint64_t offset, void* target, size_t length) const;
  /// The file in which the data lies, if it does, and where it starts there.
  const InputFile* file() const { return storage_.fault ? nullptr : storage_.file.get(); }
  uint64_t fileOffset() const { return storage_.offset; }
  // These three need a plain element type.
  double number(int64_t index) const;
  std::vector<double> numbers() const;
  std::vector<int64_t> integers() const;

  /// The same data under another shape; nothing is copied.
  TensorPtr reshaped(Sizes sizes) const;
  /// Equal for tensors that are the same. Reads at most the first kilobyte.
  size_t fingerprint() const;
  /// Equal type, shape and bits.
  bool sameAs(const Tensor& other) const;
  /// "3", "[0, 2, 1]", or the shape of a tensor with more than `mostElements`.
  std::string text(int64_t mostElements = 8) const;

 private:
  DataType element_;
  Sizes sizes_;
  int64_t count_;
  Storage storage_;
  Origin origin_;
  Facts facts_;
  mutable std::atomic<size_t> fingerprint_ = 0;
};

/// The number of elements, or nothing where a size is negative or the product overflows.
std::optional<int64_t> elementCount(const Sizes& sizes);

/// A number in the fewest digits that tell it from its neighbours of that type.
std::string numberText(double value, DataType type = DataType::Double);

/// `tensor` itself if it is small, or else a copy that lives in a scratch file.
TensorPtr movedOutOfMemory(const TensorPtr& tensor);

}  // namespace graft
