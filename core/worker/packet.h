// What a Worker and graft-worker say to each other. Private to core/worker.
#pragma once

#include "core/base/error.h"
#include "core/eval/runtime.h"

namespace graft {

enum class Job : uint8_t { Run, RunEncoded, Layout, Infer };

/// Both ends are the same build on the same machine, so values travel as they lie in memory. One function for each
/// type serves both directions.
class Packet {
 public:
  Packet() = default;
  explicit Packet(std::string bytes) : bytes_(std::move(bytes)), reading_(true) {}
  std::string take() { return std::move(bytes_); }

  template <class... Items>
  Packet& operator()(Items&... items) {
    (pass(items), ...);
    return *this;
  }

 private:
  void passBytes(void* data, size_t size) {
    if (!reading_) {
      bytes_.append(static_cast<const char*>(data), size);
    } else if (size > bytes_.size() - next_) {
      fail("the worker's answer is cut short");
    } else {
      next_ += bytes_.copy(static_cast<char*>(data), size, next_);
    }
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void pass(T& item) {
    passBytes(&item, sizeof item);
  }
  template <class Container>
  void passSize(Container& items) {
    size_t size = items.size();
    pass(size);
    items.resize(size);
  }
  void pass(std::string& text) {
    passSize(text);
    passBytes(text.data(), text.size());
  }
  template <class T>
  void pass(std::vector<T>& items) {
    passSize(items);
    for (T& item : items) pass(item);
  }
  void pass(std::pair<uint32_t, uint32_t>& edge) { (*this)(edge.first, edge.second); }
  void pass(RunResult& result) { (*this)(result.outputs, result.error); }
  void pass(NamedTensor& item) {
    DataType type = reading_ ? DataType::Unknown : item.tensor->element();
    Sizes sizes = reading_ ? Sizes() : item.tensor->sizes();
    std::vector<std::string> strings = reading_ ? std::vector<std::string>() : item.tensor->strings();
    (*this)(item.name, type, sizes, strings);
    if (reading_) {
      std::string data;
      pass(data);
      item.tensor =
          type == DataType::String ? Tensor::ofStrings(sizes, strings) : Tensor::ofBytes(type, sizes, std::move(data));
      return;
    }
    // A weight goes straight from its file into the packet.
    size_t size = item.tensor->byteSize();
    pass(size);
    bytes_.resize(bytes_.size() + size);
    item.tensor->read(0, bytes_.data() + bytes_.size() - size, size);
  }

  std::string bytes_;
  size_t next_ = 0;
  bool reading_ = false;
};

}  // namespace graft
