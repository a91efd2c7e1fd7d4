// What a Worker and graft-worker say to each other. Private to core/worker.
#pragma once

#include <map>

#include "core/base/error.h"
#include "core/eval/runtime.h"

namespace graft {

/// Load brings a model and runs it, and Run runs the last one again. Each brings some feeds, and says whether they are
/// the last. It is answered with the results of the first few, and the others have to be sent again.
/// From Version on, each is a method of Worker, and its answer starts with an error's message, or an empty one.
enum class Job : uint8_t { Load, Run, Infer, Version, Deploy, Feed, Time, EndProfile };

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

  void pass(RunResult& result) { (*this)(result.outputs, result.error, result.lack); }
  void pass(RunnableModel& model) { (*this)(model.encoded, model.weights, model.libraries); }
  void pass(Deployment& how) {
    (*this)(how.file, how.threads, how.packsWeights, how.graph, how.graphWeights, how.libraries);
  }
  void pass(NamedTensor& item) {
    pass(item.name);
    if (reading_) {
      item.tensor = readTensor();
    } else {
      writeTensor(*item.tensor);
    }
  }
  /// Data that lies in a file travels as its place there, and the reader maps it.
  void writeTensor(const Tensor& tensor);
  TensorPtr readTensor();

  std::string bytes_;
  size_t next_ = 0;
  bool reading_ = false;
  /// Those that were mapped, by path.
  std::map<std::string, std::shared_ptr<const InputFile>> files_;
};

}  // namespace graft
