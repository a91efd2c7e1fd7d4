#include "core/project/project.h"

#include <future>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/edits/make_edit.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/ops/definition.h"
#include "core/project/lower_on_opening.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

Model open(const Path& path, const OpenOptions& options) {
  Model model = path.empty() || options.allowsFaults ? loadModelOrSample(path) : loadModel(path);
  if (!options.operators.empty()) declareOperators(model, model.nodes(), options.operators);
  forEachEdit(model, options.edits, [&](const ModelEdit& edit) { makeEdit(model, edit); });
  lowerOnOpening(model, options);
  return model;
}

/// Of the step that leads to a position, and of what was asked for in vain there.
std::vector<std::string> warningsAt(const Workspace& workspace, size_t position) {
  std::vector<std::string> warnings;
  if (position > 0) warnings = workspace.steps()[position - 1].warnings;
  for (const IdleAction& idle : workspace.idleActionsAt(position)) append(warnings, idle.warnings);
  return warnings;
}

std::string objectionTo(const Verification& verdict, const SaveDemands& demands) {
  using enum Verification::Result;
  if (verdict.result == Different) return verdict.summary();
  if (demands.same && (verdict.result != Same || verdict.rewritesUnchecked > 0 || verdict.rewritesAssumed > 0))
    return "the same results were required, but " + verdict.summary();
  if (demands.mostDrift && verdict.result == Drift && verdict.maxError > *demands.mostDrift)
    return fmt::format("{}, and {:.2g}% is allowed", verdict.summary(), *demands.mostDrift * 100);
  return {};
}

}  // namespace

const ModelOrigin& Project::LazyOrigin::get(const std::stop_token& stop) {
  try {
    if (file_) origin_.hash = ModelOrigin::of(*file_, stop).hash;
  } catch (const FileError&) {
    // Another program has written to it. The steps are still worth keeping, with no claim about their model.
    origin_.hash.clear();
  }
  file_.reset();
  return origin_;
}

Project::Project(const Path& path, const OpenOptions& options)
    : path_(path), workspace_(open(path, options)), opened_(path, path.empty() ? nullptr : model().files.at(0)) {}

Project::~Project() = default;

std::vector<std::string> Project::warnings() const {
  std::vector<std::string> all = replayWarnings_;
  for (size_t position = 0; position <= workspace_.position(); ++position)
    append(all, warningsAt(workspace_, position));
  return all;
}

FilesInUse Project::filesInUse() const {
  FilesInUse files = filesOf(model());
  for (const Path& file : rules_.library ? rules_.library->files() : std::vector<Path>())
    files.emplace_back(file, FileKind::Rules);
  append(files, otherFiles_);
  return files;
}

void Project::setRules(RuleSelection rules) {
  GRAFT_ASSERT(rules.library);
  rules_ = std::move(rules);
  workspace_.declareOperators(rules_.library->operators());
  difference_.reset();
  if (matcher_) matcher_->setRules(rules_.rules, helpers(), rules_.library);
}

std::vector<Findings> Project::match(const std::stop_token& stop) {
  return findSites(workspace_.borrowModel(), rules(), helpers(), stop);
}

std::vector<FindingsPtr> Project::matchIncrementally(const std::stop_token& stop) {
  if (!matcher_) {
    matcher_ = std::make_unique<IncrementalMatcher>(workspace_.borrowModel());
    matcher_->setRules(rules(), helpers(), rules_.library);
  }
  matcher_->note(changes_.catchUp(workspace_));
  return matcher_->update(stop).findings;
}

std::vector<Closest> Project::explain(NodeId node, const std::stop_token& stop) {
  if (node.index >= model().nodeCapacity() || !model()[node].alive) return {};
  if (!matcher_) return IncrementalMatcher::explainOnce(workspace_.borrowModel(), rules(), helpers(), node, stop);
  matcher_->note(changes_.catchUp(workspace_));
  return matcher_->explainAt(rules(), node, stop);
}

Outlook Project::lookAhead(const std::stop_token& stop) {
  return outlookOf(workspace_.borrowModel(), rules(), *rules_.library, stop);
}

Prospects Project::lookAhead(NodeId node, const std::stop_token& stop) {
  Forecaster forecaster(model(), rules(), *rules_.library);
  std::future<void> running = std::async(std::launch::async, [&] { forecaster.run(stop); });
  std::vector<Closest> attempts = explain(node, stop);
  running.get();
  return forecaster.settle(node, std::move(attempts), stop);
}

Preview Project::preview(const Rule& rule, const Site& site, const std::stop_token& stop) {
  Preview result = previewOf(workspace_.borrowModel(), rule, site, checker(stop));
  recallDifference(rule, site, result.verification);
  return result;
}

BeforeAndAfter Project::beforeAndAfter(const Rule& rule, const Site& site, const std::stop_token& stop) {
  BeforeAndAfter result = graft::beforeAndAfter(workspace_.borrowModel(), rule, site, checker(stop));
  recallDifference(rule, site, result.verification);
  return result;
}

void Project::recallDifference(const Rule& rule, const Site& site, Verification& verdict) const {
  if (difference_ && difference_->rule == rule.name && difference_->node == site.name &&
      difference_->edit == workspace_.editsUpTo(workspace_.position()) &&
      verdict.result != Verification::Result::Different)
    verdict = *difference_;
}

ReplayOutcome Project::replay(const Recipe& recipe, const std::stop_token& stop) {
  GRAFT_ASSERT(workspace_.steps().empty());
  ReplayOutcome outcome = graft::replay(workspace_, recipe, opened_.get(stop), stop);
  replayWarnings_ = outcome.warnings;
  // Those of a step come and go with it.
  for (size_t position = 0; position <= workspace_.steps().size(); ++position) {
    for (const std::string& warning : warningsAt(workspace_, position)) std::erase(replayWarnings_, warning);
  }
  return outcome;
}

bool Project::undo() {
  const size_t position = workspace_.position();
  if (position > 0) goTo(position - 1);
  return position > 0;
}

bool Project::redo() {
  const size_t position = workspace_.position();
  goTo(position + 1);
  return workspace_.position() > position;
}

ReplayOutcome Project::dropStep(size_t step, const std::stop_token& stop) {
  return graft::dropStep(workspace_, step, stop);
}

ReplayOutcome Project::dropRewrite(size_t step, size_t rewrite, const std::stop_token& stop) {
  return graft::dropRewrite(workspace_, step, rewrite, stop);
}

ApplyRun::Pause Project::resume(const ApplyRun& run, const ApplyRun::Pause& from, bool forwards,
                                const Breakpoints& breakpoints, const std::stop_token& stop) {
  return run.resume(workspace_, rules(), from, forwards, breakpoints, checker(stop));
}

void Project::setCheckSettings(CheckSettings settings) {
  settings_ = std::move(settings);
  difference_.reset();
  costs_.clear();
  workspace_.forgetVerdicts();
}

void Project::useData(const DataOption& data) {
  addCheckSettings([&](CheckSettings& settings, const Model& named) { addData(settings, named, data); });
  noteInUse(data.file, FileKind::InputData);
  std::erase_if(inputChoice_.data,
                [&](const DataOption& old) { return !data.input.empty() && old.input == data.input; });
  inputChoice_.data.push_back(data);
}

void Project::setTolerances(std::optional<double> absolute, std::optional<double> relative) {
  CheckSettings settings = settings_;
  settings.absolute = absolute;
  settings.relative = relative;
  setCheckSettings(std::move(settings));
}

void Project::chooseInputs(InputChoice choice) {
  CheckSettings settings{.absolute = settings_.absolute, .relative = settings_.relative, .threads = choice.threads};
  for (const std::string& text : choice.dims) {
    if (!addDimension(settings, model(), text)) fail("no input has the dimension of `{}`", text);
  }
  for (const std::string& text : choice.shapes) addShapes(settings, model(), text);
  for (const DataOption& data : choice.data) addData(settings, model(), data);
  checkSettings(model(), settings);
  for (const DataOption& data : choice.data) noteInUse(data.file, FileKind::InputData);
  inputChoice_ = std::move(choice);
  setCheckSettings(std::move(settings));
}

Verification Project::verify(const std::stop_token& stop, bool eachRewrite) {
  Verification result = workspace_.verify(checker(stop), eachRewrite);
  if (result.result == Verification::Result::Different) difference_ = result;
  return result;
}

std::optional<Verification> Project::verdict() const {
  return workspace_.position() == 0 ? std::nullopt : workspace_.steps()[workspace_.position() - 1].verification;
}

Destination Project::modelDestination(const Path& path) const { return graft::modelDestination(path, filesInUse()); }

SaveOutcome Project::checkForSaving(SaveCheck check, const std::stop_token& stop) {
  SaveOutcome outcome{.verification = {.reason = "--verify none"}};
  if (const std::optional<Verification> known = verdict(); known && check == SaveCheck::Model) {
    outcome.verification = *known;
  } else if (check != SaveCheck::None) {
    outcome.verification = verify(stop, check == SaveCheck::EachRewrite);
  }
  outcome.objection = objectionTo(outcome.verification, demands_);
  if (path_.empty()) outcome.bytes.before = sampleText().size();
  for (const auto& file : model().files) outcome.bytes.before += file->size();
  return outcome;
}

SaveOutcome Project::save(const Destination& destination, SaveCheck check, const std::stop_token& stop) {
  SaveOutcome outcome = checkForSaving(check, stop);
  if (!outcome.objection.empty()) return outcome;
  checker(stop).tell("Saving");
  outcome.bytes.after = saveModel(model(), destination);
  outcome.saved = true;
  savedState_ = workspace_.state();
  if (std::error_code ignored; std::filesystem::equivalent(destination.path(), path_, ignored)) {
    replaced_.emplace(destination.path(), std::make_shared<InputFile>(destination.path()));
    replacedState_ = savedState_;
  }
  return outcome;
}

Recipe Project::recipe(const std::stop_token& stop) {
  return {.origin = opened_.get(stop), .steps = recordRequests(workspace_)};
}

void Project::updateJournal(Journal& journal, const std::stop_token& stop) {
  if (!hasUnsavedSteps()) {
    journal.clear();
    return;
  }
  const std::span done = std::span(workspace_.steps()).first(workspace_.position());
  const auto saved = std::ranges::find(done, replacedState_, &Step::serial);
  if (replaced_ && saved != done.end()) {
    journal.write({.origin = replaced_->get(stop), .steps = recordSteps(workspace_, saved - done.begin() + 1)});
  } else {
    journal.write({.origin = opened_.get(stop), .steps = recordSteps(workspace_)});
  }
}

Rendering Project::render(const RenderOptions& options) {
  return graft::render(model(), [&] { return matchIncrementally(); }, options);
}

Illustration Project::illustrate(const RewriteNote& rewrite) { return graft::illustrate(workspace_, rewrite); }

}  // namespace graft
