#include "core/session/session.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/history/provenance.h"
#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_rewrite.h"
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

}  // namespace

Session::Session() {
  compile({}, {});
  open({});
}

void Session::open(const Path& path) { adopt(std::make_unique<Workspace>(loadModelOrSample(path)), path); }

void Session::adopt(std::unique_ptr<Workspace> workspace, const Path& path) {
  matcher_ = std::make_unique<IncrementalMatcher>(workspace->borrowModel());
  matcher_->setRules(rules_, library_->foldingPasses(), library_);
  workspace_ = std::move(workspace);
  path_ = path;
  files_ = {};
  for (const auto& file : model().files) files_.add(*file);
  for (const ModelFault& fault : model().faults) {
    if (!fault.missingFile.empty()) files_.add(Path(fault.missingFile));
  }
  ++opening_;
  savedState_ = 0;
  settings_ = {};
  dataFiles_.clear();
  newest_.reset();
  changes_ = {};
  view_ = {};
  drafted_.reset();
}

void Session::save(const Path& path) {
  const FileWatch before = files_.renewed();
  saveModel(model(), modelDestination(path, filesInUse()));
  files_.acceptChangesSince(before);
  savedState_ = workspace_->state();
}

FilesInUse Session::filesInUse() const {
  FilesInUse files = filesOf(model());
  for (const Path& file : library_->files()) files.emplace_back(file, FileKind::Rules);
  for (const Path& file : dataFiles_) files.emplace_back(file, FileKind::InputData);
  return files;
}

void Session::compile(RuleChoice choice, std::map<std::string, std::string> overrides) {
  auto library = std::make_shared<Library>(overrides);
  rules_ = library->choose(choice);
  library_ = std::move(library);
  choice_ = std::move(choice);
  overrides_ = std::move(overrides);
  if (matcher_) matcher_->setRules(rules_, library_->foldingPasses(), library_);
}

void Session::choose(RuleChoice choice) { compile(std::move(choice), texts_); }

void Session::setRuleText(const std::string& source, std::optional<std::string> text,
                          std::optional<RuleChoice> choice) {
  auto texts = texts_;
  texts.erase(source);
  if (text) texts[source] = std::move(*text);
  compile(std::move(choice).value_or(choice_), texts);
  texts_ = std::move(texts);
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

Status Session::status() const {
  const Model& model = workspace_->model();
  std::vector<std::string> inputs;
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    if (model[input.value].isInput) inputs.push_back(model[input.value].name);
  }
  return {path_,
          opening_,
          model.nodeCount(),
          workspace_->originalNodeCount(),
          model.opset(),
          weightBytes(model),
          mapped(workspace_->steps(),
                 [](const Step& step) {
                   return StepSummary{step.title, step.nodesBefore, step.nodesAfter, step.verification};
                 }),
          workspace_->position(),
          workspace_->state() != savedState_,
          std::move(inputs),
          files_,
          filesInUse(),
          model.faults};
}

void Session::catchUp() {
  const ChangeSet changed = changes_.catchUp(*workspace_);
  if (changed.empty()) return;
  view_.forget(model(), changed);
  matcher_->note(changed);
  drafted_.reset();
}

std::optional<View> Session::draft() {
  catchUp();
  if (drafted_ == view_.framing()) return std::nullopt;
  View view = view_.draft(
      model(), newest_ ? bundlesOf(newest_->findings, view_.framing().collapsedRules) : std::vector<Bundle>());
  view.opening = opening_;
  drafted_ = view.framing;
  return view;
}

std::shared_ptr<const Drawing> Session::draw(Picture picture, const std::stop_token& stop) {
  return std::make_shared<const Drawing>(layouter_.layOut(
      std::move(picture), [&](const DotProblem& problem) { return layoutWorker_.solve(problem, stop); }));
}

std::shared_ptr<const Snapshot> Session::pendingSnapshot() const {
  return std::make_shared<const Snapshot>(
      Snapshot{.library = library_,
               .findings = mapped(rules_, [](const Rule* rule) { return std::make_shared<const LiveFindings>(rule); }),
               .opening = opening_,
               .isPending = true});
}

std::shared_ptr<const Snapshot> Session::cancelledSnapshot() {
  auto result = std::make_shared<Snapshot>(*pendingSnapshot());
  result->applied = workspace_->applied();
  result->problems = {"the search for sites was cancelled; Rules › Search again goes on with it"};
  result->isPending = false;
  return newest_ = result;
}

std::shared_ptr<const Snapshot> Session::snapshot(const std::stop_token& stop) {
  catchUp();
  auto result = std::make_shared<Snapshot>(library_, matcher_->update(stop).findings, workspace_->applied());
  result->opening = opening_;
  result->problems = mapped(library_->diagnostics().sorted(), &Diagnostic::render);
  for (const Step& step : std::span(workspace_->steps()).first(workspace_->position()))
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

Details Session::detailsOf(NodeId node) {
  Details details = graft::detailsOf(model(), node);
  if (Details::Section history = historyOf(provenanceOf(*workspace_, node)); !history.rows.empty())
    details.sections.push_back(std::move(history));
  return details;
}

Preview Session::preview(const Rule& rule, const Site& site, const std::stop_token& stop) {
  Model& model = workspace_->borrowModel();
  std::unordered_map<ValueId, std::string> names;
  for (const Binding& binding : site.bindings) names.emplace(binding.value, binding.name);
  std::vector<Edit> edits;
  try {
    edits.push_back(applySite(model, rule, site));
  } catch (const Error& error) {
    return {.verification = {.reason = fmt::format("the rewrite cannot be made: {}", error.what())}};
  }
  Edit& edit = edits[0];
  const auto linesFor = [&](std::vector<NodeId> nodes) {
    std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant(); });
    model.sortNodes(nodes);
    for (const NodeId id : nodes) {
      for (const ValueId output : model[id].outputs) names.try_emplace(output, fmt::format("t{}", names.size()));
    }
    return mapped(nodes, [&](NodeId id) { return lineFor(model, id, names); });
  };
  Preview result;
  {
    const Trial trial(model, edits);
    result.added = linesFor(edit.added);
    result.verification = checkRewrite(model, edit, checker(stop));
  }
  result.removed = linesFor(edit.removed);
  return result;
}

std::vector<Closest> Session::explain(NodeId node, const std::stop_token& stop) {
  Model& model = workspace_->borrowModel();
  if (node.index >= model.nodeCapacity() || !model[node].alive) return {};
  return explainAt(model, rules_, library_->foldingPasses(), node, stop);
}

void Session::verify(const std::stop_token& stop) { workspace_->verify(checker(stop)); }

void Session::verifyUnchecked(const std::stop_token& stop) { workspace_->verifyUnchecked(checker(stop)); }

void Session::useData(const DataOption& data) {
  CheckSettings settings = settings_;
  addData(settings, model(), data);
  settings_ = std::move(settings);
  dataFiles_.push_back(data.file);
}

}  // namespace graft
