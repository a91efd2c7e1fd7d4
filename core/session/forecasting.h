#pragma once

#include "core/session/snapshot.h"

namespace graft {

/// A forecast on its own copy of a model. It is made on the model's thread, and then serves any one other.
class Forecasting {
 public:
  Forecasting(const Model& model, Rules rules, std::shared_ptr<const Library> library);

  /// Whether it has the very rules that the sites of `searched` belong to.
  bool suits(const Snapshot& searched) const;
  /// The part that needs no sites, and so may run beside the search for them. Only the first call does anything.
  void run(const std::stop_token& stop);
  /// Gives `searched` again, with its forecast. Null if an earlier run() did not reach its end.
  std::shared_ptr<const Snapshot> settle(const Snapshot& searched, const std::stop_token& stop);

 private:
  std::shared_ptr<const Library> library_;
  Rules rules_;
  Forecaster forecaster_;
  bool hasStarted_ = false, hasRun_ = false;
};

/// The rules that the sites' spans belong to, which may be twins of the chosen ones.
Rules rulesOf(const Snapshot& searched);

}  // namespace graft
