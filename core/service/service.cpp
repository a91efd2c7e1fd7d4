#include "core/service/service.h"

#include "core/base/algorithm.h"
#include "core/base/ambient_stop.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/edits/make_edit.h"
#include "core/graph/queries.h"
#include "core/history/target_file.h"
#include "core/project/project.h"
#include "core/python/origin.h"
#include "core/report/json_parts.h"
#include "core/report/json_running.h"
#include "core/report/json_unsupported.h"
#include "core/rewrite/driver.h"
#include "core/worker/operator_libraries.h"

namespace graft {
namespace {

using Projects = std::map<int64_t, std::unique_ptr<Project>>;

/// One request about one model. Each public method that gives JSON is a call of that name.
class Request {
 public:
  Request(const Json& fields, Projects& projects, std::stop_token stop)
      : fields_(fields), projects_(projects), project_(projectAt("model")), stop_(std::move(stop)) {}

  /// Of the rule files that it has read.
  const std::vector<std::string>& ruleWarnings() const { return ruleWarnings_; }

  Json info() {
    Json json = json::of(summarise(project_.model()));
    const Workspace& history = project_.history();
    json["steps"] = mapped(std::span(history.steps()).first(history.position()), &Step::title);
    return json;
  }

  Json match() {
    const RuleChoice choice = chooseRules();
    Outlook outlook = project_.lookAhead(stop_);
    project_.suggest(outlook, choice.rules, stop_);
    return Json::parse(findingsJson(outlook.findings, faultsOf(project_.model()), &outlook.forecast));
  }

  Json explain() {
    chooseRules();
    const Model& model = project_.model();
    const NodeId node = findNode(model, text("at"), text("scope"));
    Prospects prospects = project_.lookAhead(node, stop_);
    return Json::parse(explanationsJson(labelOf(model, node), scopeOf(model, model[node].graph),
                                        explanationsOf(model, prospects, flag("trace")), &prospects));
  }

  Json edit() {
    EditOptions options{.freeze = flag("freeze")};
    for (const EditFlag& kind : editFlags) options.*kind.texts = texts(kind.name);
    return step([&] { project_.edit(options); });
  }

  Json convert() {
    chooseRules();
    return step([&] { project_.convertOpset(fields_.at("opset"), stop_); });
  }

  Json apply() {
    chooseRules();
    Tuning tuning{project_.rules()};
    Json json = step([&] {
      if (!text("target").empty()) project_.chooseTarget(loadTarget(text("target")));
      if (project_.model().target) project_.lower({LoweringScope::Kind::Opset}, stop_);
      if (flag("tune")) tuning = project_.tune(stop_);
      project_.model().target ? project_.fitToTarget(tuning.kept, stop_) : project_.apply(tuning.kept, stop_);
      if (flag("functions")) project_.addFunctions();
    });
    json["left_out"] = mapped(tuning.leftOut, &SlowRule::name);
    return Json::parse(withUnsupported(json::text(json), project_.unsupported(stop_)));
  }

  Json replay() {
    std::ranges::for_each(texts("rules"), python::trust);
    Recipe recipe = loadRecipe(text("path"));
    std::erase_if(recipe.steps, [](const RecipeStep& step) { return step.undone; });
    if (!project_.history().steps().empty()) fail("a recipe needs a model without steps, undone ones included");
    return step([&] { project_.replay(recipe, stop_); });
  }

  Json undo() { return project_.undo(); }
  Json redo() { return project_.redo(); }

  Json inputs() {
    CheckSettings tolerances;
    if (fields_.contains("atol")) tolerances.absolute = fields_.at("atol");
    if (fields_.contains("rtol")) tolerances.relative = fields_.at("rtol");
    InputChoice choice{texts("dims"), texts("shapes"), {}, fields_.value("threads", 1)};
    for (const auto& entry : fields_.at("data").items())
      choice.data.push_back({entry.key(), entry.value().get<std::string>()});
    if (choice.threads < 1 || choice.threads > 256) fail("a model is timed on 1 to 256 threads");
    if (tolerances.absolute.value_or(0) < 0 || tolerances.relative.value_or(0) < 0)
      fail("a tolerance cannot be negative");
    project_.chooseInputs(std::move(choice));
    project_.setTolerances(tolerances.absolute, tolerances.relative);
    return nullptr;
  }

  Json verify() {
    if (!fields_.contains("other")) return json::of(project_.verify(stop_, flag("each")));
    return json::of(project_.compare(versions()).check(stop_).value());
  }

  Json run() {
    ModelRun run = project_.run(texts("values"), stop_);
    saveValues(run, text("folder"), project_.filesInUse());
    return Json::parse(runJson(run));
  }

  Json profile() { return Json::parse(profilesJson(project_.profile(stop_))); }

  Json measure() {
    return fields_.contains("other") ? json::of(project_.compare(versions()).latency(stop_))
                                     : json::of(project_.measure(stop_)).at("latency");
  }

  Json diff() {
    VersionPair pair = project_.compare(versions());
    const ModelDiff found = pair.diff(stop_);
    pair.writeReport(found, std::nullopt, {reportDestination(text("report"), pair.filesInUse())}, stop_);
    Json json = Json::parse(diffJson(found, std::nullopt, pair.faults()));
    json["summary"] = found.summary();
    return json;
  }

  Json render() {
    chooseRules();
    RenderOptions options;
    options.at = text("at");
    options.scope = text("scope");
    options.reach = std::clamp(fields_.value("reach", options.reach), 1, 1000);
    return project_.render(options).svg;
  }

  Json report() {
    const ReportOptions options{reportDestination(text("path"), project_.filesInUse())};
    if (project_.history().position() > 0) {
      project_.writeRewriteReport(project_.checkForSaving(SaveCheck::Model, stop_).verification, {}, options, stop_);
    } else {
      chooseRules();
      project_.writeMatchReport(project_.lookAhead(stop_), options, stop_);
    }
    return nullptr;
  }

  Json recipe() {
    saveRecipe(project_.recipe(stop_), {text("path"), FileKind::Recipe, project_.filesInUse()});
    return nullptr;
  }

  Json save() {
    const Destination destination = project_.modelDestination(text("path"));
    requireWhole(project_.model());
    project_.setSaveDemands({.same = flag("require_same")});
    const SaveCheck check = flag("check") ? SaveCheck::Model : SaveCheck::None;
    const std::vector<std::string> lacking =
        flag("check") ? describeUnsupported(project_.unsupported(stop_)) : std::vector<std::string>();
    SaveOutcome outcome =
        lacking.empty() ? project_.save(destination, check, stop_) : project_.checkForSaving(check, stop_);
    if (outcome.objection.empty() && !lacking.empty())
      outcome.objection = "the target cannot run it: " + join(lacking, "; ");
    return {{"objection", outcome.objection}, {"verification", json::of(outcome.verification)}};
  }

 private:
  Project& projectAt(const char* key) const {
    const auto found = projects_.find(fields_.at(key));
    if (found == projects_.end()) fail("the model has been closed");
    return *found->second;
  }

  bool flag(const char* key) const { return fields_.value(key, false); }
  std::string text(const char* key) const { return fields_.value(key, ""); }
  std::vector<std::string> texts(const char* key) const { return fields_.value(key, std::vector<std::string>()); }

  RuleChoice chooseRules() {
    RuleChoice choice{texts("rules"), texts("skip"), texts("queries")};
    std::ranges::for_each(choice.rules, python::trust);
    const auto library = std::make_shared<Library>();
    Rules rules = library->choose(choice);
    ruleWarnings_ = mapped(library->diagnostics().sorted(), &Diagnostic::render);
    project_.setRules({library, std::move(rules)});
    return choice;
  }

  /// This model and the other; or without one, this as it was opened and as it is.
  Versions versions() const {
    const Version now{project_.history().position()};
    if (!fields_.contains("other")) return {Version(), now};
    const Project& other = projectAt("other");
    return {now, Version{.file = other.path(), .model = std::make_shared<const Model>(other.model().copy())}};
  }

  /// What `work` has done, with its check. If either throws, the steps are undone.
  Json step(const std::function<void()>& work) {
    const Workspace& history = project_.history();
    const size_t start = history.position();
    Json json{{"nodes_before", project_.model().nodeCount()}, {"changes", Json::array()}};
    std::vector<std::string> earlier = project_.warnings();
    try {
      work();
      json["verification"] =
          json::of(project_.checkForSaving(flag("verify") ? SaveCheck::Model : SaveCheck::None, stop_).verification);
    } catch (...) {
      project_.goTo(start);
      throw;
    }
    std::map<std::string, size_t> applied;
    for (const Step& made : std::span(history.steps()).first(history.position()).subspan(start)) {
      for (const Edit& edit : made.edits) {
        if (edit.kind == Edit::Kind::Rewrite) ++applied[edit.rule];
        for (const std::string& change : edit.effect ? edit.effect->changes : std::vector<std::string>())
          json["changes"].push_back(change);
      }
    }
    std::vector<std::string> warnings = project_.warnings();
    std::erase_if(warnings, [&](const std::string& warning) { return contains(earlier, warning); });
    json.update({{"nodes_after", project_.model().nodeCount()}, {"applied", applied}, {"warnings", warnings}});
    return json;
  }

  const Json& fields_;
  Projects& projects_;
  Project& project_;
  std::stop_token stop_;
  std::vector<std::string> ruleWarnings_;
};

Json (Request::* methodNamed(const std::string& name))() {
  static const std::map<std::string, Json (Request::*)()> methods{
      {"info", &Request::info},       {"match", &Request::match},     {"explain", &Request::explain},
      {"edit", &Request::edit},       {"convert", &Request::convert}, {"apply", &Request::apply},
      {"replay", &Request::replay},   {"undo", &Request::undo},       {"redo", &Request::redo},
      {"inputs", &Request::inputs},   {"verify", &Request::verify},   {"run", &Request::run},
      {"profile", &Request::profile}, {"measure", &Request::measure}, {"diff", &Request::diff},
      {"render", &Request::render},   {"report", &Request::report},   {"recipe", &Request::recipe},
      {"save", &Request::save}};
  const auto found = methods.find(name);
  if (found == methods.end()) fail("there is no call `{}`", name);
  return found->second;
}

}  // namespace

Service::Service() = default;
Service::~Service() = default;

std::string Service::answer(const std::string& request, const std::stop_token& stop) {
  const auto refusal = [](std::string_view kind, std::string_view message) {
    return json::text({{"error", message}, {"kind", kind}});
  };
  try {
    const AmbientStop ambient(stop);
    const Json fields = Json::parse(request);
    const std::string call = fields.at("call");
    for (const int64_t closed : fields.value("closed", std::vector<int64_t>())) projects_.erase(closed);
    Json result;
    std::vector<std::string> warnings;
    if (call == "version") {
      result = GRAFT_VERSION;
    } else if (call == "open") {
      const std::string path = fields.at("path");
      if (path.empty()) fail("the model's path is empty");
      auto project = std::make_unique<Project>(path, OpenOptions{.allowsFaults = fields.value("allow_faults", false)});
      projects_[++opened_] = std::move(project);
      result = opened_;
    } else if (call == "runtime") {
      if (fields.contains("runtime")) useRuntimeLibrary(fields.at("runtime").get<std::string>());
      const auto files = fields.value("libraries", std::vector<std::string>());
      useOperatorLibraries({files.begin(), files.end()}, stop);
    } else if (call != "close") {
      Request work(fields, projects_, stop);
      result = std::invoke(methodNamed(call), work);
      warnings = work.ruleWarnings();
    }
    return json::text({{"result", std::move(result)}, {"warnings", warnings}});
  } catch (const Cancelled&) {
    return refusal("cancelled", "it was cancelled");
  } catch (const NeverSettles& error) {
    return refusal("check", error.what());
  } catch (const std::bad_alloc&) {
    return refusal("input", "there is not enough memory");
  } catch (const std::exception& error) {
    return refusal("input", error.what());
  }
}

}  // namespace graft
