#include "core/session/forecasting.h"

#include "core/base/algorithm.h"

namespace graft {

Forecasting::Forecasting(const Model& model, Rules rules, std::shared_ptr<const Library> library)
    : library_(std::move(library)), rules_(std::move(rules)), forecaster_(model, rules_, *library_) {}

bool Forecasting::suits(const Snapshot& searched) const {
  return searched.library == library_ && rulesOf(searched) == rules_;
}

void Forecasting::run(const std::stop_token& stop) {
  if (std::exchange(hasStarted_, true)) return;
  forecaster_.run(stop);
  hasRun_ = true;
}

std::shared_ptr<const Snapshot> Forecasting::settle(const Snapshot& searched, const std::stop_token& stop) {
  run(stop);
  if (!std::exchange(hasRun_, false)) return nullptr;
  auto result = std::make_shared<Snapshot>(searched);
  result->forecast = forecaster_.settle(result->findings, stop);
  return result;
}

Rules rulesOf(const Snapshot& searched) {
  return mapped(searched.findings, [](const FindingsPtr& findings) { return findings->rule; });
}

}  // namespace graft
