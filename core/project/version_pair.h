#pragma once

#include "core/project/report_options.h"
#include "core/project/side_by_side.h"
#include "core/report/report.h"
#include "core/run/first_difference.h"
#include "core/run/profile.h"

namespace graft {

class Project;

/// One side of a comparison: a file, or else the project's model after so many steps.
struct Version {
  size_t position = 0;
  Path file;
  /// What the file holds, if the caller has read it already.
  std::shared_ptr<const Model> model;
  bool operator==(const Version&) const = default;
};
/// By DiffSide.
using Versions = std::array<Version, 2>;

/// Two versions of a model. It moves the project through its history as needed, and back when it goes.
class VersionPair {
 public:
  /// Reads the files.
  VersionPair(Project& project, Versions versions);

  ModelDiff diff(const std::stop_token& stop = {});
  SideBySide sideBySide(const std::stop_token& stop = {});
  /// Runs both. Nothing where they are one and the same, or a step is gone.
  std::optional<Verification> check(const std::stop_token& stop = {});
  /// `verdict` is that of check(), if there is one.
  ValueComparison compareValues(const Verification& verdict, const std::stop_token& stop = {});
  // These two time them in turns, and throw where one cannot be run.
  Latency latency(const std::stop_token& stop = {});
  Profiles profile(const std::stop_token& stop = {});

  /// Of both, as faultsOf() words them.
  std::vector<std::string> faults() const;
  FilesInUse filesInUse() const;
  void writeReport(const ModelDiff& diff, const std::optional<Verification>& verification, const ReportOptions& options,
                   const std::stop_token& stop = {});

 private:
  const Model& at(DiffSide side);
  ModelPair pair();
  /// Empty for a step that was never saved.
  Path fileOf(const Version& version) const;
  std::string nameOf(const Version& version) const;

  Project& project_;
  Versions versions_;
  Excursion excursion_;
};

}  // namespace graft
