#include "core/worker/worker.h"

#include <cstring>

#include "core/base/error.h"

namespace graft {
namespace {

enum class Job : uint8_t { Run, Layout };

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
    std::string data = reading_ ? "" : *item.tensor->bytes();
    std::vector<std::string> strings = reading_ ? std::vector<std::string>() : item.tensor->strings();
    (*this)(item.name, type, sizes, data, strings);
    if (reading_)
      item.tensor =
          type == DataType::String ? Tensor::ofStrings(sizes, strings) : Tensor::ofBytes(type, sizes, std::move(data));
  }

  std::string bytes_;
  size_t next_ = 0;
  bool reading_ = false;
};

}  // namespace

std::vector<RunResult> Worker::run(const Path& model, const std::vector<NamedTensors>& feeds, std::stop_token stop) {
  constexpr std::chrono::seconds limit(600);
  Job job = Job::Run;
  std::string path = model.string();
  std::vector<NamedTensors> inputs = feeds;
  std::vector<RunResult> results;
  try {
    Packet(child_.ask(Packet()(job, path, inputs).take(), "ONNX Runtime", limit, stop))(results);
  } catch (const Error& error) {
    results.assign(feeds.size(), {.error = error.what()});
  }
  return results;
}

DotSolution Worker::solve(const DotProblem& problem, const std::stop_token& stop) {
  constexpr std::chrono::seconds limit(10);
  Job job = Job::Layout;
  DotProblem copy = problem;
  DotSolution solution;
  Packet(child_.ask(Packet()(job, copy.vertices, copy.edges).take(), "Graphviz", limit, stop))(solution.centres,
                                                                                               solution.routes);
  return solution;
}

std::string answerRequest(std::string request) {
  Packet in(std::move(request));
  Job job = Job::Run;
  in(job);
  if (job == Job::Layout) {
    DotProblem problem;
    in(problem.vertices, problem.edges);
    DotSolution solution = solveWithDot(problem);
    return Packet()(solution.centres, solution.routes).take();
  }
  std::string path;
  std::vector<NamedTensors> feeds;
  in(path, feeds);
  std::vector<RunResult> results = LocalRuntime().run(path, feeds, {});
  return Packet()(results).take();
}

}  // namespace graft
