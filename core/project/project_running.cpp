// What a project asks of core/run.
#include "core/project/project.h"
#include "core/run/benchmark.h"

namespace graft {

ModelRun Project::run(const std::vector<std::string>& values, const std::stop_token& stop) const {
  return runModel(model(), values, checker(stop));
}

Profiles Project::profile(const std::stop_token& stop) const { return profileModels({&model()}, checker(stop)); }

Tuning Project::tune(const std::stop_token& stop) const {
  return graft::tune(model(), rules(), timerOf(checker(stop)), checker(stop));
}

// Two steps are one model at two moments, so the first is copied.

Latency VersionPair::latency(const std::stop_token& stop) {
  const Model before = at(DiffSide::Before).copy();
  return Benchmark({{&before}, {&at(DiffSide::After)}}, project_.checker(stop)).compare(Benchmark::Effort::Full);
}

Profiles VersionPair::profile(const std::stop_token& stop) {
  const Model before = at(DiffSide::Before).copy();
  return profileModels({&before, &at(DiffSide::After)}, project_.checker(stop));
}

}  // namespace graft
