#include "core/project/side_by_side.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/report/report.h"
#include "core/session/session.h"
#include "core/verify/check_model.h"

namespace graft {
namespace {

/// Loads the files among two versions, and moves the session's model to the others on demand.
class OpenVersions {
 public:
  OpenVersions(Session& session, const Versions& versions) : versions_(versions), excursion_(session.workspace()) {
    for (size_t side = 0; side < versions.size(); ++side) {
      if (!versions[side].file.empty()) files_[side] = inspectModel(versions[side].file);
    }
  }

  const Model& at(DiffSide side) {
    const auto index = static_cast<size_t>(side);
    return files_[index] ? *files_[index] : excursion_.at(versions_[index].position);
  }
  void addFilesTo(FilesInUse& files) const {
    for (const std::optional<Model>& model : files_) {
      if (model) append(files, filesOf(*model));
    }
  }
  ModelPair pair() {
    return [this](DiffSide side) -> const Model& { return at(side); };
  }

 private:
  const Versions& versions_;
  Excursion excursion_;
  std::array<std::optional<Model>, 2> files_;
};

SideBySide::Spot spotOf(const Model& model, const ModelDiff::Hunk& hunk, DiffSide side) {
  std::vector<NodeId> nodes = hunk.nodes(side);
  if (nodes.empty()) nodes = hunk.contextOn(side);
  if (nodes.empty()) return {};
  model.sortNodes(nodes);
  const GraphId graph = model[nodes[0]].graph;
  std::erase_if(nodes, [&](NodeId id) { return model[id].graph != graph; });
  return {graph, std::move(nodes)};
}

void listChanges(SideBySide& result) {
  const std::vector<ModelDiff::Group>& groups = result.diff.groups;
  for (size_t group = 0; group < groups.size(); ++group) {
    result.changesOfGroups.emplace_back();
    for (size_t hunk = 0; hunk < groups[group].hunks.size(); ++hunk) result.changes.emplace_back(group, hunk);
  }
  std::ranges::sort(result.changes, {}, [&](const SideBySide::Change& change) { return result.hunkOf(change).rank; });
  for (size_t i = 0; i < result.changes.size(); ++i) result.changesOfGroups[result.changes[i].group].push_back(i);
}

void fillHalf(SideBySide& result, DiffSide side, const Model& model, Session& session, const std::stop_token& stop) {
  const auto index = static_cast<size_t>(side);
  SideBySide::Half& half = result.halves[index];
  half.drawings[Model::mainGraph] = nullptr;
  for (size_t i = 0; i < result.changes.size(); ++i) {
    SideBySide::Change& change = result.changes[i];
    const ModelDiff::Hunk& hunk = result.hunkOf(change);
    change.spots[index] = spotOf(model, hunk, side);
    half.drawings[change.spots[index].graph] = nullptr;
    addMarks(half.marks, hunk, side);
    for (const NodeId node : hunk.nodes(side)) half.changes[node] = i;
  }
  for (const auto& [before, after] : result.diff.pairs)
    side == DiffSide::Before ? half.partners.emplace(before, after) : half.partners.emplace(after, before);
  for (auto& [graph, drawing] : half.drawings) {
    drawing = session.draw(pictureOf(model, graph), stop);
    half.scopes[graph] = scopeOf(model, graph);
  }
}

std::string nameOf(const Session& session, const Version& version) {
  if (!version.file.empty()) return version.file.filename().string();
  const std::string name = session.path().empty() ? "the sample" : session.path().filename().string();
  return version.position == 0 ? name : fmt::format("{} after step {}", name, version.position);
}

}  // namespace

SideBySide compareVersions(Session& session, const Versions& versions, const std::stop_token& stop) {
  OpenVersions models(session, versions);
  SideBySide result{diffModels(models.pair(), stop)};
  listChanges(result);
  for (const DiffSide side : {DiffSide::After, DiffSide::Before})
    fillHalf(result, side, models.at(side), session, stop);
  return result;
}

std::optional<Verification> checkVersions(Session& session, const Versions& versions, const std::stop_token& stop) {
  // The history may have become shorter since they were chosen.
  if (versions[0] == versions[1] ||
      std::max(versions[0].position, versions[1].position) > session.workspace().steps().size())
    return std::nullopt;
  if (versions[0].file.empty() && versions[1].file.empty()) {
    const auto [first, last] = std::minmax(versions[0].position, versions[1].position);
    return session.workspace().verifyBetween(first, last, session.checker(stop));
  }
  OpenVersions models(session, versions);
  return checkModels(models.at(DiffSide::Before), models.at(DiffSide::After), session.checker(stop));
}

void writeDiffReport(Session& session, const Versions& versions, const Path& path, const std::stop_token& stop) {
  OpenVersions models(session, versions);
  FilesInUse inUse = session.filesInUse();
  models.addFilesTo(inUse);
  ReportRequest request{.destination = reportDestination(path, inUse),
                        .nameBefore = nameOf(session, versions[0]),
                        .nameAfter = nameOf(session, versions[1]),
                        .draw = [&](Picture picture) { return *session.draw(std::move(picture), stop); },
                        .stop = stop};
  // A step that was never saved has no file for a command to name.
  const auto files = mapped(versions, [&](const Version& version) {
    const Path file = !version.file.empty() ? version.file : version.position == 0 ? session.path() : Path();
    return file.empty() ? "" : relativeTo(path, file).string();
  });
  if (!contains(files, "")) request.command = graftCommand({"diff", files[0], files[1], "--report", path.filename()});
  writeDiffReport(models.pair(), diffModels(models.pair(), stop), request);
}

}  // namespace graft
