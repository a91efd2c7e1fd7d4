// The child's side.
#include "core/ops/isolated_inference.h"
#include "core/worker/packet.h"
#include "core/worker/worker.h"

namespace graft {
namespace {

/// Runs feeds until the parent has waited long enough to show progress, or enough results are held.
std::vector<RunResult> runSome(LoadedModel& model, const std::vector<NamedTensors>& feeds) {
  constexpr std::chrono::milliseconds longest(200);
  constexpr uint64_t mostBytes = 1U << 20U;
  const auto deadline = std::chrono::steady_clock::now() + longest;
  std::vector<RunResult> results;
  uint64_t bytes = 0;
  for (const NamedTensors& feed : feeds) {
    for (const NamedTensor& output : results.emplace_back(model.run(feed)).outputs) bytes += output.tensor->byteSize();
    if (bytes > mostBytes || std::chrono::steady_clock::now() > deadline) break;
  }
  return results;
}

std::string answerRun(Job job, Packet in) {
  static std::optional<LoadedModel> loaded;
  RunnableModel model;
  std::vector<NamedTensors> feeds;
  bool areLast = false;
  if (job == Job::Load) in(model);
  in(feeds, areLast);
  in.take();
  if (job == Job::Load) loaded.emplace(std::move(model));
  std::vector<RunResult> results = runSome(loaded.value(), feeds);
  if (areLast && results.size() == feeds.size()) loaded.reset();
  return Packet()(results).take();
}

template <class Work>
std::string answerOf(const Work& work) {
  decltype(work()) answer{};
  std::string error;
  try {
    answer = work();
  } catch (const Error& failure) {
    error = failure.what();
  }
  return Packet()(error, answer).take();
}

std::string answerTiming(Job job, Packet in) {
  struct Slot {
    std::optional<LoadedModel> model;
    NamedTensors feed;
  };
  static auto& slots = *new std::map<int, Slot>;
  int number = 0;
  in(number);
  Slot& slot = slots[number];
  const auto model = [&]() -> LoadedModel& {
    if (!slot.model) fail("ONNX Runtime's process has ended");
    return *slot.model;
  };
  if (job == Job::Deploy) {
    Deployment deployment;
    in(deployment);
    return answerOf([&] {
      slot.model.emplace(deployment).requireLoaded();
      return true;
    });
  }
  if (job == Job::EndProfile) return answerOf([&] { return model().endProfile(); });
  int runs = 1;
  job == Job::Feed ? in(slot.feed) : in(runs);
  return answerOf([&] { return model().time(slot.feed, runs); });
}

}  // namespace

std::string answerRequest(std::string request) {
  Packet in(std::move(request));
  Job job = Job::Run;
  in(job);
  if (job == Job::Infer) {
    std::string question;
    in(question);
    return answerInference(question);
  }
  if (job == Job::Version) return answerOf(localRuntimeVersion);
  return job == Job::Load || job == Job::Run ? answerRun(job, std::move(in)) : answerTiming(job, std::move(in));
}

}  // namespace graft
