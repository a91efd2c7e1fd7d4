#include "core/session/recorder.h"

#include "core/base/algorithm.h"
#include "core/report/report.h"
#include "core/session/session.h"

namespace graft {
namespace {

/// A file that is still there is the user's latest word. Of one that is gone, the recipe's text stands in.
void chooseRuleFiles(Session& session, const Recipe& recipe, std::vector<std::string>& warnings) {
  std::map<std::string, StoredFilePtr> newest;
  for (const StoredFilePtr& file : recipe.ruleFiles()) newest[file->name] = file;
  for (const auto& [path, file] : newest) {
    std::error_code ignored;
    const std::vector<Path> known = session.library()->files();
    if (contains(known, std::filesystem::weakly_canonical(path, ignored)) || session.ruleTexts().contains(path))
      continue;
    RuleChoice choice = session.choice();
    choice.prefer(path);
    try {
      const bool exists = std::filesystem::is_regular_file(path, ignored);
      session.setRuleText(path, exists ? std::nullopt : std::optional(file->text), choice);
    } catch (const Error& error) {
      warnings.push_back(fmt::format("the steps were made, but {} cannot be among the rules: {}", path, error.what()));
    }
  }
}

}  // namespace

Recorder::Base::Base(const Path& path) : origin_{path} {
  if (std::error_code ignored; std::filesystem::is_regular_file(path, ignored))
    file_ = std::make_unique<InputFile>(path);
}

const ModelOrigin& Recorder::Base::origin(const std::stop_token& stop) {
  try {
    if (file_) origin_ = ModelOrigin::of(*file_, stop);
  } catch (const FileError&) {
    // Another program has written to it. The steps are still worth keeping, with no claim about their model.
    origin_.hash.clear();
  }
  file_.reset();
  return origin_;
}

void Recorder::follow(const Session& session) {
  const uint64_t opening = session.status().opening;
  if (std::exchange(opening_, opening) == opening) return;
  opened_ = Base(session.path());
  replaced_.reset();
}

void Recorder::noteSaved(Session& session, const Path& path) {
  if (std::error_code ignored; !std::filesystem::equivalent(path, session.path(), ignored)) return;
  replaced_ = Base(path);
  replacedState_ = session.workspace().state();
}

Recipe Recorder::recipeOf(Session& session, const std::stop_token& stop) {
  follow(session);
  return {.origin = opened_.origin(stop), .steps = recordSteps(session.workspace())};
}

void Recorder::updateJournal(Session& session, const std::stop_token& stop) {
  follow(session);
  if (!session.status().unsaved) {
    journal_.clear();
    return;
  }
  const Workspace& workspace = session.workspace();
  const std::span done = std::span(workspace.steps()).first(workspace.position());
  const auto saved = std::ranges::find(done, replacedState_, &Step::serial);
  if (replaced_ && saved != done.end()) {
    journal_.write({.origin = replaced_->origin(stop), .steps = recordSteps(workspace, saved - done.begin() + 1)});
  } else {
    journal_.write(recipeOf(session, stop));
  }
}

ReplayOutcome Recorder::open(Session& session, const Recipe& recipe, const Path& model, const std::stop_token& stop) {
  auto workspace = std::make_unique<Workspace>(loadModelOrSample(model));
  Base base(model);
  ReplayOutcome outcome = replay(*workspace, recipe, base.origin(stop), stop);
  session.adopt(std::move(workspace), model);
  follow(session);
  opened_ = std::move(base);
  chooseRuleFiles(session, recipe, outcome.warnings);
  return outcome;
}

void Recorder::writeReport(Session& session, const Path& path, const std::stop_token& stop) {
  Workspace& workspace = session.workspace();
  const std::span done = std::span(workspace.steps()).first(workspace.position());
  ReportRequest request{.destination = reportDestination(path, session.filesInUse()),
                        .nameBefore = session.path().empty() ? "the sample" : session.path().filename().string(),
                        .draw = [&](Picture picture) { return *session.draw(std::move(picture), stop); },
                        .stop = stop};
  if (done.empty()) {
    std::vector<std::string> arguments{"match", relativeTo(path, session.path()), "--report", path.filename()};
    const RuleChoice& choice = session.choice();
    for (const auto& [flag, items] : {std::pair("-r", &choice.rules), {"--skip", &choice.skip}}) {
      for (const std::string& item : *items) arguments.insert(arguments.end(), {flag, relativeRuleChoice(path, item)});
    }
    for (const std::string& query : choice.queries) arguments.insert(arguments.end(), {"-e", query});
    if (!session.path().empty()) request.command = graftCommand(arguments);
    writeMatchReport(session.model(),
                     findSites(workspace.borrowModel(), session.rules(), session.library()->foldingPasses(), stop),
                     request);
    return;
  }
  if (!done.back().verification) session.verify(stop);
  request.verification = done.back().verification;
  for (const Step& step : done) append(request.warnings, step.warnings);
  Recipe recipe = recipeOf(session, stop);
  recipe.steps.resize(done.size());
  request.recipe = recipeText(recipe, session.path().parent_path() / "steps.json");
  request.command = graftCommand({"replay", "steps.json", "-o", "result.onnx", "--report", path.filename()});
  writeRewriteReport(workspace, session.rules(), request);
}

}  // namespace graft
