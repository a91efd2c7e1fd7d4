#include "core/run/benchmark.h"

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/cancel.h"
#include "core/base/error.h"
#include "core/graph/queries.h"
#include "core/io/weight_file.h"
#include "core/run/feeds.h"
#include "core/verify/inputs.h"
#include "core/verify/pieces.h"

namespace graft {
namespace {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

const char* titleOf(size_t subject, size_t count) {
  return count == 1 ? "the model" : subject == 0 ? "the first model" : "the second model";
}

/// Adds the shapes that the second model's feed has from the first's.
CheckSettings withSharedShapes(const Model& first, const Model& second, const std::vector<NamedTensors>& feeds,
                               CheckSettings settings) {
  for (const auto& [ours, theirs] : pairInputs(first, second)) {
    const NamedTensor* source = findNamed(feeds.front(), first[ours].name);
    const NamedTensor* data = findNamed(feeds.back(), second[theirs].name);
    if (source && data && source->tensor->sizes() == data->tensor->sizes())
      settings.shapes[data->name] = data->tensor->sizes();
  }
  return settings;
}

bool hasLoops(const Model& model) {
  return std::ranges::any_of(model.nodes(),
                             [&](NodeId id) { return !model[id].bodies().empty() && !model[id].op.is("If"); });
}

}  // namespace

Benchmark::Benchmark(std::vector<Subject> subjects, Checker checker)
    : subjects_(std::move(subjects)), checker_(std::move(checker)) {
  GRAFT_ASSERT(subjects_.size() == 1 || subjects_.size() == 2);
  // Packed weights are copies, and the others stay in their file.
  constexpr uint64_t mostPacked = 256U << 20U;
  for (const Subject& subject : subjects_) {
    requireWhole(*subject.model);
    if (subject.written->nodeCount() > largestModelRun)
      fail("a model of {} nodes cannot be timed: ONNX Runtime needs minutes to load more than {}",
           subject.written->nodeCount(), largestModelRun);
    setup_.packsWeights &= subject.model->weightBytes() <= mostPacked;
  }
  const Model& first = *subjects_[0].model;
  const Model& last = *subjects_.back().model;
  const CheckSettings settings = withSizesOf(last, first, checker_.settings);
  setup_.runtime = worker_.runtimeVersion();
  setup_.threads = settings.threads;
  checker_.tell("Loading for timing");
  writeFiles();
  deployAll();
  tryFeeds(first, settings, [&](const NamedTensors& feed) {
    if (std::exchange(hasCrashed_, false)) deployAll();
    feeds_ = {feed};
    if (subjects_.size() > 1) feeds_.push_back(feedFor(last, first, feed, settings));
    for (size_t i = 0; i < subjects_.size(); ++i) giveFeed(i);
  });
  setup_.guessedSizes =
      guessesSizes(first, settings) || guessesSizes(last, withSharedShapes(first, last, feeds_, settings));
  setup_.inputs = describeFeed(feeds_[0]);
  if (const std::string others = describeFeed(feeds_.back()); others != setup_.inputs)
    setup_.inputs += "; the second model on " + others;
}

void Benchmark::writeFiles() const {
  const std::string name = "weights";
  WeightFile weights(folder_.path() / name);
  for (size_t i = 0; i < subjects_.size(); ++i) {
    EncodeOptions options = weights.options(name);
    options.placeData = [this, place = options.placeData](const TensorPtr& tensor) {
      throwIfStopped(checker_.stop);
      return place(tensor);
    };
    options.omitNodeNames = subjects_[i].written == subjects_[i].model;
    OutputFile file(deploymentOf(i).file);
    encodeModel(*subjects_[i].written, options).emit([&](std::string_view piece) { file.write(piece); });
    file.commit();
  }
  weights.file().commit();
}

Deployment Benchmark::deploymentOf(size_t subject) const {
  return {(folder_.path() / fmt::format("{}.onnx", subject)).string(), setup_.threads, setup_.packsWeights};
}

void Benchmark::deploy(size_t subject, const Deployment& deployment) {
  if (const auto failure = failureOf([&] { worker_.deploy(static_cast<int>(subject), deployment, checker_.stop); }))
    fail("ONNX Runtime {} does not load {}: {}", setup_.runtime, titleOf(subject, subjects_.size()), *failure);
}

void Benchmark::deployAll() {
  for (size_t i = 0; i < subjects_.size(); ++i) deploy(i, deploymentOf(i));
}

double Benchmark::giveFeed(size_t subject) {
  const auto& [model, written] = subjects_[subject];
  NamedTensors inputs;
  for (const Declaration& input : (*model)[Model::mainGraph].inputs) {
    if (const NamedTensor* data = findNamed(feeds_[subject], (*model)[input.value].name))
      inputs.push_back({(*written)[input.value].name, data->tensor});
  }
  try {
    return worker_.feed(static_cast<int>(subject), inputs, checker_.stop);
  } catch (const FileError&) {
    throw;
  } catch (const Error& error) {
    hasCrashed_ = dynamic_cast<const Crash*>(&error) != nullptr;
    fail("{} fails in ONNX Runtime {}: {}", titleOf(subject, subjects_.size()), setup_.runtime, error.what());
  }
}

void Benchmark::takeTurns(std::vector<Samples>& samples, double seconds) {
  constexpr double shortestTurn = 2e-3;
  constexpr double longestWarmUp = 0.05;
  constexpr size_t fewestRounds = 3;
  const auto time = [&](size_t subject, int runs) {
    return worker_.time(static_cast<int>(subject), runs, checker_.stop);
  };
  // The runtime plans its memory in the second run.
  std::vector<double> guesses;
  for (size_t i = 0; i < subjects_.size(); ++i) {
    guesses.push_back(std::max(time(i, 1), 1e-6));
    samples[i].emplace_back();
  }
  const Stopwatch watch;
  for (size_t round = 0; round < fewestRounds || watch.seconds() < seconds; ++round) {
    checker_.tell(fmt::format("Timing, load {}, round {}", samples[0].size(), round + 1));
    for (size_t turn = 0; turn < subjects_.size(); ++turn) {
      const size_t i = round % 2 == 0 ? turn : subjects_.size() - 1 - turn;
      // The other has had the caches.
      if (subjects_.size() > 1 && guesses[i] < longestWarmUp) time(i, 1);
      guesses[i] = std::max(time(i, 1 + static_cast<int>(shortestTurn / guesses[i])), 1e-7);
      samples[i].back().push_back(guesses[i]);
    }
  }
}

std::vector<Samples> Benchmark::time(Effort effort) {
  constexpr double secondsForEach = 0.2;
  constexpr double patience = 10;
  const size_t loads = effort == Effort::Quick || subjects_.size() == 1 ? 1 : 3;
  std::vector<Samples> samples(subjects_.size());
  const Stopwatch watch;
  takeTurns(samples, effort == Effort::Quick ? secondsForEach : 2 * secondsForEach);
  for (size_t load = 1; load < loads && (load < 2 || watch.seconds() < patience); ++load) {
    for (const size_t i : {load % 2, 1 - load % 2}) {
      deploy(i, deploymentOf(i));
      giveFeed(i);
    }
    takeTurns(samples, 2 * secondsForEach);
  }
  return samples;
}

Latency Benchmark::compare(Effort effort) {
  const std::vector<Samples> samples = time(effort);
  return Latency::of(samples.at(0), samples.at(1), setup_);
}

Benchmark::Trace Benchmark::trace(size_t subject) {
  constexpr double seconds = 0.3;
  constexpr int mostRuns = 30;
  checker_.tell("Profiling");
  Deployment deployment = deploymentOf(subject);
  deployment.graph = (folder_.path() / fmt::format("{}.optimised.onnx", subject)).string();
  // The runtime cannot write the graph without its weights, and nothing reads those.
  deployment.graphWeights = "discarded";
  const Path discarded = folder_.path() / deployment.graphWeights;
  std::filesystem::create_symlink("/dev/null", discarded);
  deploy(subject, deployment);
  std::filesystem::remove(discarded);
  // The profiler holds a kilobyte for each call of a kernel. A long loop has made enough of them in one run.
  const bool isEnough = giveFeed(subject) > seconds && hasLoops(*subjects_[subject].model);
  const Stopwatch watch;
  for (int runs = 0; !isEnough && (runs < 2 || (runs < mostRuns && watch.seconds() < seconds)); ++runs)
    worker_.time(static_cast<int>(subject), 1, checker_.stop);
  return {worker_.endProfile(static_cast<int>(subject), checker_.stop), deployment.graph};
}

}  // namespace graft
