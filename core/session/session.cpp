#include "core/session/session.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/history/provenance.h"
#include "core/python/origin.h"
#include "core/session/set_choice.h"
#include "core/view/site_marks.h"

namespace graft {
namespace {

Details::Section historyOf(const Provenance& provenance) {
  constexpr size_t mostListed = 12;
  Details::Section section{"History"};
  for (const RewriteNote& note : std::span(provenance.rewrites).last(std::min(provenance.rewrites.size(), mostListed)))
    section.rows.push_back({fmt::format("step {}", note.step + 1), note.rule, note.change});
  for (const Provenance::Original& original : provenance.originals | std::views::take(mostListed))
    section.rows.push_back({"was " + original.op, original.name});
  if (const size_t rest = provenance.rewrites.size() + provenance.originals.size() - section.rows.size(); rest > 0)
    section.rows.push_back({"", fmt::format("and {} more", rest)});
  return section;
}

/// Of the users' files that these rules come from or import, those that are not on disk.
std::vector<const Source*> goneSources(const Rules& rules) {
  std::vector<const Source*> sources;
  for (const Rule* rule : rules) addOnce(sources, rule->span.source);
  for (size_t i = 0; i < sources.size(); ++i) {
    for (const auto& [written, imported] : sources[i]->imports) addOnce(sources, imported);
  }
  std::erase_if(sources, [](const Source* source) {
    return source->builtIn || source->name.starts_with('<') || stampOf(source->name);
  });
  return sources;
}

}  // namespace

Session::Session() {
  compile({}, {});
  open({});
}

void Session::open(const Path& path) { adopt(std::make_unique<Project>(path, OpenOptions{.allowsFaults = true})); }

ReplayOutcome Session::open(const Path& model, const Recipe& recipe, const std::stop_token& stop) {
  auto project = std::make_unique<Project>(model, OpenOptions{.allowsFaults = true});
  ReplayOutcome outcome = project->replay(recipe, stop);
  adopt(std::move(project));
  chooseRuleFiles(recipe, outcome.warnings);
  return outcome;
}

// A file that is still there is the user's latest word. Of one that is gone, the recipe's text stands in.
void Session::chooseRuleFiles(const Recipe& recipe, std::vector<std::string>& warnings) {
  std::map<std::string, StoredFilePtr> newest;
  for (const StoredFilePtr& file : recipe.ruleFiles()) newest[file->name] = file;
  for (const auto& [path, file] : newest) {
    std::error_code ignored;
    const std::vector<Path> known = library_->files();
    // A module is chosen by one of its names, which the recipe does not have.
    if (file->isPython && !(python::isFile(path) && stampOf(path))) continue;
    if (contains(known, std::filesystem::weakly_canonical(path, ignored)) || texts_.contains(path)) continue;
    RuleChoice choice = choice_;
    choice.prefer(path);
    try {
      const bool exists = std::filesystem::is_regular_file(path, ignored);
      setRuleText(path, exists ? std::nullopt : std::optional(file->text), choice);
    } catch (const Error& error) {
      warnings.push_back(fmt::format("the steps were made, but {} cannot be among the rules: {}", path, error.what()));
    }
  }
}

void Session::adopt(std::unique_ptr<Project> project) {
  project->setRules({library_, rules_});
  project_ = std::move(project);
  files_ = {};
  for (const auto& file : model().files) files_.add(*file);
  for (const ModelFault& fault : model().faults) {
    if (!fault.missingFile.empty()) files_.add(Path(fault.missingFile));
  }
  ++opening_;
  newest_.reset();
  changes_ = {};
  view_ = {};
  drafted_.reset();
}

SaveOutcome Session::save(const Path& path, SaveCheck check, const std::stop_token& stop) {
  const Destination destination = project_->modelDestination(path);
  // The check may take long, and what others change meanwhile is still to be noticed.
  project_->checkForSaving(check, stop);
  const FileWatch before = files_.renewed();
  SaveOutcome outcome = project_->save(destination, check, stop);
  files_.acceptChangesSince(before);
  return outcome;
}

void Session::writeReport(const Path& path, const std::stop_token& stop) {
  ReportOptions options{reportDestination(path, project_->filesInUse())};
  if (project_->history().position() > 0) {
    // Timing takes seconds, so a report has it only once the user has asked for it.
    if (project_->costOf(0)) failureOf([&] { options.measured = project_->measure(stop); });
    project_->writeRewriteReport(project_->checkForSaving(SaveCheck::Model, stop).verification, {}, options, stop);
    return;
  }
  std::vector<std::string> arguments{"match", relativeTo(path, project_->path()), "--report", path.filename()};
  for (const auto& [flag, items] : {std::pair("-r", &choice_.rules), {"--skip", &choice_.skip}}) {
    for (const std::string& item : *items) arguments.insert(arguments.end(), {flag, relativeRuleChoice(path, item)});
  }
  for (const std::string& query : choice_.queries) arguments.insert(arguments.end(), {"-e", query});
  if (!project_->path().empty()) options.command = graftCommand(arguments);
  project_->writeMatchReport(project_->lookAhead(stop), options, stop);
}

void Session::compile(RuleChoice choice, std::map<std::string, std::string> overrides) {
  std::vector<FindingsPtr> skipped;
  if (!choice.skip.empty()) {
    const auto whole = std::make_shared<Library>(overrides);
    for (const Rule* rule : whole->choose({choice.rules, {}, choice.queries}))
      skipped.push_back(std::make_shared<const LiveFindings>(LiveFindings{.rule = rule, .owner = whole}));
    // A rule that was switched off may since have been renamed, or left with its file.
    const auto names = [](const std::vector<FindingsPtr>& all) {
      return mapped(all, [](const FindingsPtr& findings) { return findings->rule->name; });
    };
    std::erase_if(choice.skip, [&, before = names(switchedOff_), now = names(skipped)](const std::string& item) {
      return contains(before, item) && !contains(now, item);
    });
  }
  auto library = std::make_shared<Library>(overrides);
  rules_ = library->choose(choice);
  std::erase_if(skipped, [&, on = mapped(rules_, &Rule::name)](const FindingsPtr& findings) {
    return contains(on, findings->rule->name);
  });
  switchedOff_ = std::move(skipped);
  library_ = std::move(library);
  choice_ = std::move(choice);
  overrides_ = std::move(overrides);
  if (project_) project_->setRules({library_, rules_});
}

void Session::choose(RuleChoice choice) {
  auto overrides = texts_;
  for (const Source* source : goneSources(rules_)) overrides.emplace(source->name, source->text);
  compile(std::move(choice), std::move(overrides));
}

void Session::setRuleText(const std::string& source, std::optional<std::string> text,
                          std::optional<RuleChoice> choice) {
  auto texts = texts_;
  texts.erase(source);
  if (text) texts[source] = std::move(*text);
  setRuleTexts(std::move(texts), std::move(choice).value_or(choice_));
}

void Session::setRuleTexts(std::map<std::string, std::string> texts, RuleChoice choice) {
  compile(std::move(choice), texts);
  texts_ = std::move(texts);
}

void Session::switchRule(const std::string& name, bool on) {
  RuleChoice choice = choice_;
  if (!on) {
    addOnce(choice.skip, name);
  } else {
    // It may have been skipped with a whole set.
    choice.skip = mapped(switchedOff_, [](const FindingsPtr& findings) { return findings->rule->name; });
    std::erase(choice.skip, name);
  }
  choose(std::move(choice));
}

void Session::switchItem(const std::string& item, bool on) {
  RuleChoice choice = choice_;
  (on ? addItem : removeItem)(choice, *library_, item);
  choose(std::move(choice));
}

void Session::markShared(const std::string& source, uint32_t offset) {
  const auto found = std::ranges::find_if(rules_, [&](const Rule* item) { return item->span.source->name == source; });
  if (found == rules_.end() || offset > (*found)->span.source->text.size())
    fail("{} is not among the chosen rule files; edit it yourself", source);
  auto overrides = overrides_;
  (overrides[source] = (*found)->span.source->text).insert(offset, "shared ");
  compile(choice_, std::move(overrides));
}

const Rule& Session::rule(const std::string& name) const {
  for (const Rules& rules : {rules_, library_->builtInRules()}) {
    const auto found = std::ranges::find(rules, name, &Rule::name);
    if (found != rules.end()) return **found;
  }
  fail("there is no rule `{}`", name);
}

Rules Session::ruleOrSet(const std::string& name) const {
  const RuleSet* set = builtInSet(*library_, name);
  const bool isRule = std::ranges::find(rules_, name, &Rule::name) != rules_.end();
  return isRule || !set ? Rules{&rule(name)} : set->rules;
}

Status Session::status() const {
  const Model& model = project_->model();
  std::vector<std::string> inputs;
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    if (model[input.value].isInput) inputs.push_back(model[input.value].name);
  }
  std::vector<StepSummary> steps;
  for (const Step& step : project_->history().steps()) {
    const StepCost* cost = project_->costOf(steps.size());
    steps.push_back(
        {step.title, step.nodesBefore, step.nodesAfter, step.verification, cost ? std::optional(*cost) : std::nullopt});
  }
  return {project_->path(),
          opening_,
          model.nodeCount(),
          project_->history().originalNodeCount(),
          model.opset(),
          weightBytes(model),
          std::move(steps),
          project_->history().position(),
          project_->hasUnsavedSteps(),
          std::move(inputs),
          files_,
          project_->filesInUse(),
          model.faults,
          project_->history().state()};
}

ViewState& Session::viewState() {
  if (const ChangeSet changed = changes_.catchUp(project_->history()); !changed.empty()) {
    view_.forget(model(), changed);
    drafted_.reset();
  }
  return view_;
}

std::optional<View> Session::draft() {
  if (const Framing& framing = viewState().framing(); drafted_ == framing) return std::nullopt;
  View view = view_.draft(
      model(), newest_ ? bundlesOf(newest_->findings, view_.framing().collapsedRules) : std::vector<Bundle>());
  view.opening = opening_;
  drafted_ = view.framing;
  return view;
}

std::shared_ptr<const Snapshot> Session::pendingSnapshot() const {
  return std::make_shared<const Snapshot>(
      Snapshot{.library = library_,
               .findings = mapped(rules_, [](const Rule* rule) { return std::make_shared<const LiveFindings>(rule); }),
               .opening = opening_,
               .isPending = true,
               .choice = choice_,
               .switchedOff = switchedOff_});
}

std::shared_ptr<const Snapshot> Session::cancelledSnapshot() {
  auto result = std::make_shared<Snapshot>(*pendingSnapshot());
  result->applied = project_->history().applied();
  result->problems = {"the search for sites was cancelled; Rules › Search again goes on with it"};
  result->isPending = false;
  return newest_ = result;
}

std::shared_ptr<const Snapshot> Session::snapshot(const std::stop_token& stop) {
  auto result = std::make_shared<Snapshot>(library_, project_->matchIncrementally(stop), project_->history().applied());
  result->opening = opening_;
  result->choice = choice_;
  result->switchedOff = switchedOff_;
  for (const Source* source : goneSources(rules_)) {
    if (!texts_.contains(source->name)) result->goneFiles.push_back(resolved(source->name));
  }
  result->problems = mapped(library_->diagnostics().sorted(), &Diagnostic::render);
  for (const Step& step : std::span(project_->history().steps()).first(project_->history().position()))
    append(result->problems, step.warnings);
  for (const FindingsPtr& shared : result->findings) {
    const LiveFindings& findings = *shared;
    if (findings.gaveUp)
      result->problems.push_back(
          fmt::format("the search for `{}` stopped at its step limit, so sites may be missing", findings.rule->name));
  }
  if (!view_.framing().collapsedRules.empty()) drafted_.reset();
  return newest_ = result;
}

std::shared_ptr<Forecasting> Session::forecastAhead() const {
  return std::make_shared<Forecasting>(model(), project_->rules(), library_);
}

std::shared_ptr<Forecasting> Session::forecastOfNewest(std::shared_ptr<Forecasting> ahead) const {
  if (ahead && ahead->suits(*newest_)) return ahead;
  return std::make_shared<Forecasting>(model(), rulesOf(*newest_), newest_->library);
}

Details Session::detailsOf(NodeId node) {
  Details details = graft::detailsOf(model(), node);
  if (Details::Section history = historyOf(provenanceOf(project_->history(), node)); !history.rows.empty())
    details.sections.push_back(std::move(history));
  return details;
}

}  // namespace graft
