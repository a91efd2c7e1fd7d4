#include "app/cli/opening.h"

#include <future>

#include "app/cli/progress.h"
#include "app/cli/target_flag.h"
#include "app/cli/terminal.h"
#include "core/io/model_file.h"
#include "core/ops/definition.h"

namespace graft::cli {
namespace {

void warnOfFaults(const Model& model) {
  if (model.faults.empty()) return;
  const std::string more = model.faults.size() == 1 ? "" : "; `graft info` lists further faults";
  warn(fmt::format("{} is broken: {}{}", model.files[0]->path().string(), model.faults[0].message, more));
}

void requireModelPath(const Options& options) {
  if (options.model.empty()) fail("the model's path is empty");
}

}  // namespace

Rules chooseRules(Library& library, const RuleChoice& choice) {
  Rules rules = library.choose(choice);
  if (const std::string warnings = library.diagnostics().render(); !warnings.empty()) printMessage("", warnings);
  return rules;
}

Project& openProject(const Path& path, const Options& options, Purpose purpose, const RuleSelection& rules) {
  if (purpose != Purpose::Looking) return *untilExit<Project>(path, OpenOptions());
  return *untilExit<Project>(path, OpenOptions{true, options.opset, options.edits, targetOf(options), rules.rules,
                                               rules.library ? rules.library->operators() : std::vector<Op>()});
}

Project& openWithRules(const Options& options, Purpose purpose) {
  // Lowering needs the rules, and edits the operators that they declare.
  const bool lowers = options.opset || options.target;
  requireModelPath(options);
  // The model is the larger part, so it is read on the core that goes on to work with it.
  const std::shared_future<RuleSelection> choosing = std::async(std::launch::async, [&] {
    const auto library = std::make_shared<Library>();
    Rules rules = chooseRules(*library, options.choice);
    // It takes the built-in ones to the nodes that need them. Elsewhere they would only undo the fusions.
    if (lowers) std::erase_if(rules, [](const Rule* rule) { return isLoweringRule(*rule); });
    return RuleSelection{library, std::move(rules)};
  });
  const bool needsRules = (lowers || !options.edits.empty()) && purpose != Purpose::Running;
  Project& project = [&]() -> Project& {
    try {
      return openProject(options.model, options, purpose, needsRules ? choosing.get() : RuleSelection());
    } catch (const Error&) {
      choosing.get();  // An error in the rules comes first, whichever is found sooner.
      throw;
    }
  }();
  const RuleSelection& rules = choosing.get();
  warnOfFaults(project.model());
  project.setRules(rules);
  showProgress("Matching");
  return project;
}

std::vector<Op> useDeclarations(Project& project, const Options& options) {
  if (options.choice.rules.empty()) return {};
  const auto library = std::make_shared<Library>();
  project.setRules({library, chooseRules(*library, options.choice)});
  return library->operators();
}

std::pair<Project&, Version> openBoth(const Options& options, Purpose purpose) {
  if (options.other.empty()) fail("the second model's path is empty");
  requireModelPath(options);
  std::future<Project&> opening =
      std::async(std::launch::async, [&]() -> Project& { return openProject(options.model, options, purpose); });
  Model second = purpose == Purpose::Looking ? inspectModel(options.other) : loadModel(options.other);
  Project& project = opening.get();
  const std::vector<Op> declared = useDeclarations(project, options);
  declareOperators(second, second.nodes(), declared);
  const auto& other = *untilExit<std::shared_ptr<const Model>>(std::make_shared<const Model>(std::move(second)));
  warnOfFaults(project.model());
  warnOfFaults(*other);
  showProgress("Comparing");
  return {project, {.file = options.other, .model = other}};
}

void setUpChecks(Project& project, const Options& options) {
  const Model& model = project.model();
  CheckSettings settings{.absolute = options.absolute, .relative = options.relative, .threads = options.threads};
  for (const std::string& text : options.dims) {
    if (!addDimension(settings, model, text))
      warn(fmt::format("no input has the dimension of `{}`; `graft info` lists them", text));
  }
  project.setCheckSettings(std::move(settings));
  for (const std::string& text : options.shapes)
    project.addCheckSettings([&](CheckSettings& added, const Model& named) { addShapes(added, named, text); });
  project.setCheckProgress(showProgress);
  for (const std::string& text : options.inputs) {
    const DataOption data = parseDataOption(model, text);
    std::error_code ignored;
    for (const Path& place : {data.file, folderOf(data.file), folderOf(resolved(data.file))}) {
      if (std::filesystem::equivalent(place, options.keepInputs, ignored))
        fail("--keep-inputs could write over {}; choose another folder", data.file.string());
    }
    project.useData(data);
  }
}

void keepInputs(const Verification& verdict, const Options& options) {
  if (verdict.result != Verification::Result::Different || verdict.inputs.empty()) return;
  if (!options.keepInputs.empty()) saveInputs(verdict.inputs, options.keepInputs);
  if (options.json) return;
  printLine(paint(Tone::Faint, options.keepInputs.empty()
                                   ? "--keep-inputs FOLDER writes the inputs that show the difference."
                                   : "The inputs that show the difference are in " + options.keepInputs));
}

}  // namespace graft::cli
