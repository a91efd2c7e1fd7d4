// One or two models as files in a temporary folder, in a worker of their own, with ONNX Runtime's optimiser on.
#pragma once

#include "core/base/output_file.h"
#include "core/graph/model.h"
#include "core/run/latency.h"
#include "core/verify/verification.h"
#include "core/worker/worker.h"

namespace graft {

class Benchmark {
 public:
  /// A quick measurement only tells whether a full one is worth its time.
  enum class Effort : uint8_t { Quick, Full };
  /// A model, and what is written in its place. That has the same inputs under any names, with the same ids.
  struct Subject {
    const Model* model = nullptr;
    const Model* written = model;
  };
  /// ONNX Runtime's profile of some runs, and the graph that they ran, without its weights.
  struct Trace {
    Path profile, graph;
  };

  /// Loads them, and finds a feed on which all run. Throws an Error where there is none.
  Benchmark(std::vector<Subject> subjects, Checker checker);

  const TimingSetup& setup() const { return setup_; }
  /// Under the names of the subject's `model`.
  const NamedTensors& feed(size_t subject) const { return feeds_[subject]; }

  /// The models take turns. There is a result for each.
  std::vector<Samples> time(Effort effort);
  /// Needs two models.
  Latency compare(Effort effort);
  /// The files last as long as this does.
  Trace trace(size_t subject);

 private:
  void writeFiles() const;
  Deployment deploymentOf(size_t subject) const;
  void deploy(size_t subject, const Deployment& deployment);
  void deployAll();
  /// Returns the seconds of the first run.
  double giveFeed(size_t subject);
  void takeTurns(std::vector<Samples>& samples, double seconds);

  std::vector<Subject> subjects_;
  Checker checker_;
  TimingSetup setup_;
  std::vector<NamedTensors> feeds_;
  /// The last feed has ended the worker, and the models are gone with it.
  bool hasCrashed_ = false;
  TemporaryFolder folder_;
  /// It goes before the folder does, and takes all its memory along.
  Worker worker_;
};

}  // namespace graft
