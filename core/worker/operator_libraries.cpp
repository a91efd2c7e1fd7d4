#include "core/worker/operator_libraries.h"

#include <mutex>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/eval/runnable.h"
#include "core/worker/worker.h"

namespace graft {
namespace {

std::mutex mutex;

std::vector<std::string>& inUse() {
  static auto& paths = *new std::vector<std::string>;
  return paths;
}

}  // namespace

void useOperatorLibraries(const std::vector<Path>& files, const std::stop_token& stop) {
  std::vector<std::string> paths;
  for (const Path& file : files) {
    if (&defaultRuntime() != &WorkerPool::shared()) fail("only graft-worker loads libraries of operators");
    const InputFile readable(file);
    // The loader would search the system's folders for a bare name.
    const std::string path = std::filesystem::absolute(resolved(file)).string();
    if (contains(paths, path)) continue;
    paths.push_back(path);
    constexpr int anyOpset = 13;
    RunnableModel trial = modelOfOneNode({Op("Constant"), {}, {"y"}, {Attribute::of("value_float", 1.0F)}}, anyOpset);
    trial.libraries = paths;
    // A worker of its own takes what a bad one has done along when it ends.
    const RunResult result = Worker().run(trial, std::vector<NamedTensors>(1), stop)[0];
    if (!result.error.empty())
      fail("{} cannot be used as a library of ONNX Runtime operators: {}", file.string(), result.error);
  }
  const std::scoped_lock lock(mutex);
  inUse() = std::move(paths);
}

std::vector<std::string> operatorLibraries() {
  const std::scoped_lock lock(mutex);
  return inUse();
}

std::string fingerprintOfLibraries() {
  std::string text;
  for (const std::string& path : operatorLibraries()) text += path + '\0';
  return text;
}

}  // namespace graft
