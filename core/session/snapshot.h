// What a session publishes: values that stay whole whatever happens to the model afterwards.
#pragma once

#include "core/base/file_watch.h"
#include "core/io/destination.h"
#include "core/project/preview.h"
#include "core/report/measurements.h"
#include "core/rules/library.h"
#include "core/sites/forecast.h"
#include "core/verify/verification.h"

namespace graft {

struct StepSummary {
  std::string title;
  size_t nodesBefore = 0, nodesAfter = 0;
  std::optional<Verification> verification;
  std::optional<StepCost> cost;
};

/// The model and its history at one moment.
struct Status {
  /// Empty for the sample.
  Path path;
  /// Changes when another model is opened.
  uint64_t opening = 0;
  size_t nodes = 0, originalNodes = 0;
  int opset = 0;
  uint64_t weightBytes = 0;
  std::vector<StepSummary> steps;
  size_t position = 0;
  bool unsaved = false;
  std::vector<std::string> inputs;
  /// The model's files, as they were when it was read, or saved over them.
  FileWatch files;
  FilesInUse filesInUse;
  std::vector<ModelFault> faults;
  /// See Workspace::state().
  uint64_t state = 0;

  /// The check of the model as it is now.
  const Verification* verification() const {
    const std::optional<Verification>* latest = position > 0 ? &steps[position - 1].verification : nullptr;
    return latest && latest->has_value() ? &**latest : nullptr;
  }
};

struct Snapshot {
  /// Keeps the rules, and the spans in the findings, alive.
  std::shared_ptr<const Library> library;
  std::vector<FindingsPtr> findings;
  std::map<std::string, size_t> applied;
  /// With the rules and the rewrites.
  std::vector<std::string> problems;
  uint64_t opening = 0;
  /// The search has yet to run, so all findings are empty.
  bool isPending = false;
  /// Rule files that are in force with their last text.
  std::vector<Path> goneFiles;
  RuleChoice choice;
  /// The rules of the choice that it skips, without sites.
  std::vector<FindingsPtr> switchedOff;
  /// It comes later than the sites, in a snapshot of its own. Until then no near miss is settled.
  std::optional<Forecast> forecast;

  const LiveFindings* findingsOf(std::string_view rule) const { return entryOf(findings, rule); }
  const Forecast* forecastIfAny() const { return forecast ? &*forecast : nullptr; }
  /// The rule's near misses that Apply all would leave. Null if there are none, or no forecast.
  const LiveFindings* stayingOf(std::string_view rule) const {
    return forecast ? entryOf(forecast->staying, rule) : nullptr;
  }

 private:
  static const LiveFindings* entryOf(const std::vector<FindingsPtr>& all, std::string_view rule) {
    const auto found = std::ranges::find_if(all, [&](const FindingsPtr& item) { return item->rule->name == rule; });
    return found == all.end() ? nullptr : found->get();
  }
};

}  // namespace graft
