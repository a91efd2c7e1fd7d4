#include "core/session/session.h"

#include <future>

#include "core/base/algorithm.h"
#include "core/base/resources.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/io/npy.h"
#include "core/report/summary.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_rewrite.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

Model sampleModel() {
  const auto files = resources();
  return parseModel(std::string(findNamed(files, "samples/tour.onnxtxt")->content));
}

std::vector<Crumb> trailTo(const Model& model, GraphId graph) {
  std::vector<Crumb> trail;
  for (; graph && graph != Model::mainGraph; graph = model.parentOf(graph)) {
    const Graph& inner = model[graph];
    trail.push_back(
        {graph, inner.isFunction ? inner.function.name() : model[inner.owner].op.type() + " " + inner.ownerAttribute});
  }
  trail.push_back({Model::mainGraph, "main"});
  std::ranges::reverse(trail);
  return trail;
}

}  // namespace

Session::Session() {
  compile({}, {});
  open({});
}

void Session::open(const Path& path) {
  workspace_ = std::make_unique<Workspace>(path.empty() ? sampleModel() : loadModel(path));
  path_ = path;
  ++opening_;
  savedState_ = 0;
  shown_ = Model::mainGraph;
  settings_ = {};
}

void Session::save(const Path& path) {
  saveModel(workspace_->model(), path);
  savedState_ = workspace_->state();
}

void Session::compile(RuleChoice choice, std::map<std::string, std::string> overrides) {
  auto library = std::make_shared<Library>(overrides);
  rules_ = library->choose(choice);
  library_ = std::move(library);
  choice_ = std::move(choice);
  overrides_ = std::move(overrides);
}

void Session::choose(RuleChoice choice) { compile(std::move(choice), {}); }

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
          std::move(inputs)};
}

std::function<std::shared_ptr<const View>()> Session::prepareView(const std::stop_token& stop) {
  const Model& model = workspace_->model();
  if (!contains(model.graphs(), shown_)) shown_ = Model::mainGraph;
  return [this, stop, picture = pictureOf(model, shown_), trail = trailTo(model, shown_)]() mutable {
    const auto solver = [&](const DotProblem& problem) { return layoutWorker_.solve(problem, stop); };
    return std::make_shared<const View>(layouter_.layOut(std::move(picture), solver), std::move(trail));
  };
}

std::shared_ptr<const View> Session::view(const std::stop_token& stop) { return prepareView(stop)(); }

std::shared_ptr<const Snapshot> Session::snapshot(const std::stop_token& stop) {
  auto laidOut = std::async(std::launch::async, prepareView(stop));
  const Model& model = workspace_->model();
  auto result = std::make_shared<Snapshot>(
      library_, survey(workspace_->borrowModel(), rules_, library_->foldingPasses(), stop), workspace_->applied());
  result->problems = mapped(library_->diagnostics().sorted(), &Diagnostic::render);
  append(result->problems, summarise(model).problems);
  for (const Step& step : std::span(workspace_->steps()).first(workspace_->position()))
    append(result->problems, step.warnings);
  for (const Findings& findings : result->findings) {
    if (findings.gaveUp)
      result->problems.push_back(
          fmt::format("the search for `{}` stopped at its step limit, so sites may be missing", findings.rule->name));
  }
  for (uint32_t i = 0; i < model.nodeCapacity(); ++i) result->graphOfNode.push_back(model[NodeId{i}].graph);
  result->view = laidOut.get();
  newest_ = result;
  return result;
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
    result.verification = checkRewrite(model, edit, {runWorker_, settings_, stop});
  }
  result.removed = linesFor(edit.removed);
  return result;
}

std::vector<Closest> Session::explain(NodeId node, const std::stop_token& stop) {
  Model& model = workspace_->borrowModel();
  if (node.index >= model.nodeCapacity() || !model[node].alive) return {};
  return explainAt(model, rules_, library_->foldingPasses(), node, stop);
}

void Session::verify(const std::stop_token& stop) { workspace_->verify({runWorker_, settings_, stop}); }

void Session::verifyUnchecked(const std::stop_token& stop) {
  workspace_->verifyUnchecked({runWorker_, settings_, stop});
}

void Session::useInput(const std::string& name, const Path& file) {
  CheckSettings settings = settings_;
  settings.inputs[name] = loadNpy(file);
  checkSettings(workspace_->model(), settings);
  settings_ = std::move(settings);
}

}  // namespace graft
