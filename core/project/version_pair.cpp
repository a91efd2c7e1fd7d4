#include "core/project/version_pair.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/history/rule_groups.h"
#include "core/io/model_file.h"
#include "core/project/project.h"
#include "core/run/first_difference.h"
#include "core/verify/check_model.h"

namespace graft {

VersionPair::VersionPair(Project& project, Versions versions)
    : project_(project), versions_(std::move(versions)), excursion_(project.workspace_) {
  for (Version& version : versions_) {
    if (!version.file.empty() && !version.model)
      version.model = std::make_shared<const Model>(inspectModel(version.file));
  }
}

const Model& VersionPair::at(DiffSide side) {
  const Version& version = versions_[static_cast<size_t>(side)];
  return version.model ? *version.model : excursion_.at(version.position);
}

ModelPair VersionPair::pair() {
  return [this](DiffSide side) -> const Model& { return at(side); };
}

ModelDiff VersionPair::diff(const std::stop_token& stop) {
  ModelDiff result = diffModels(pair(), stop);
  const auto& [before, after] = versions_;
  const auto [first, last] = std::minmax(before.position, after.position);
  const std::vector<Step>& steps = project_.history().steps();
  if (!before.model && !after.model && last <= steps.size()) {
    groupByRule(result, std::span(steps).subspan(first, last - first),
                before.position <= after.position ? DiffSide::Before : DiffSide::After);
  }
  return result;
}

SideBySide VersionPair::sideBySide(const std::stop_token& stop) { return sideBySideOf(pair(), diff(stop)); }

std::optional<Verification> VersionPair::check(const std::stop_token& stop) {
  const auto& [before, after] = versions_;
  const auto [first, last] = std::minmax(before.position, after.position);
  if ((first == last && before.file == after.file) || last > project_.history().steps().size()) return std::nullopt;
  if (!before.model && !after.model) return project_.workspace_.verifyBetween(first, last, project_.checker(stop));
  const Checker checker = project_.checker(stop);
  Verification verdict = checkModels(at(DiffSide::Before), at(DiffSide::After), checker);
  if (verdict.result != Verification::Result::Different) return verdict;
  // The verdict stands without a first difference.
  failureOf([&] {
    verdict.firstDifference = graft::compareValues(at(DiffSide::Before), at(DiffSide::After), verdict, checker).first;
  });
  return verdict;
}

std::vector<std::string> VersionPair::faults() const {
  std::vector<std::string> all;
  for (const Version& version : versions_) {
    for (const std::string& fault : faultsOf(version.model ? *version.model : project_.model())) addOnce(all, fault);
  }
  return all;
}

FilesInUse VersionPair::filesInUse() const {
  FilesInUse files = project_.filesInUse();
  for (const Version& version : versions_) {
    if (version.model) append(files, filesOf(*version.model));
  }
  return files;
}

Path VersionPair::fileOf(const Version& version) const {
  return !version.file.empty() ? version.file : version.position == 0 ? project_.path() : Path();
}

std::string VersionPair::nameOf(const Version& version) const {
  if (!version.file.empty()) return version.file.filename().string();
  return version.position == 0 ? project_.name() : fmt::format("{} after step {}", project_.name(), version.position);
}

void VersionPair::writeReport(const ModelDiff& diff, const std::optional<Verification>& verification,
                              const ReportOptions& options, const std::stop_token& stop) {
  const Path& path = options.destination.path();
  const auto files = mapped(versions_, [&](const Version& version) {
    return fileOf(version).empty() ? "" : relativeTo(path, fileOf(version)).string();
  });
  const bool areFiles = !contains(files, "");
  const bool needPaths = areFiles && nameOf(versions_[0]) == nameOf(versions_[1]);
  ReportRequest request = project_.reportRequest(options, stop);
  request.nameBefore = needPaths ? files[0] : nameOf(versions_[0]);
  request.nameAfter = needPaths ? files[1] : nameOf(versions_[1]);
  request.verification = verification;
  request.warnings = faults();
  if (!options.command && areFiles)
    request.command = graftCommand({"diff", files[0], files[1], "--report", path.filename()});
  writeDiffReport(pair(), diff, request);
}

}  // namespace graft
