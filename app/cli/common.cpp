
#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/io/model_file.h"
#include "core/rewrite/convert_opset.h"
#include "core/verify/check_options.h"

namespace graft::cli {
Rules chooseRules(Library& library, const RuleChoice& choice) {
  Rules rules = library.choose(choice);
  if (const std::string warnings = library.diagnostics().render(); !warnings.empty()) printMessage("", warnings);
  return rules;
}

Model loadConverted(const Options& options) {
  Model model = inspectModel(options.model);
  if (options.opset && options.opset != model.opset()) convertOpset(model, *options.opset);
  return model;
}

std::future<Model> startLoading(const Options& options, bool convert) {
  return std::async(std::launch::async,
                    [&options, convert] { return convert ? loadConverted(options) : loadModel(options.model); });
}

void warnOfFaults(const Model& model) {
  if (model.faults.empty()) return;
  const std::string more = model.faults.size() == 1 ? "" : "; `graft info` lists further faults";
  warn(fmt::format("{} is broken: {}{}", model.files[0]->path().string(), model.faults[0].message, more));
}

CheckSettings checkSettingsOf(const Options& options, const Model& model) {
  CheckSettings settings{.absolute = options.absolute, .relative = options.relative};
  for (const std::string& text : options.dims) {
    if (!addDimension(settings, model, text))
      warn(fmt::format("no input has the dimension of `{}`; `graft info` lists them", text));
  }
  for (const std::string& text : options.shapes) addShapes(settings, model, text);
  for (const std::string& text : options.inputs) addData(settings, model, parseDataOption(model, text));
  return settings;
}

}  // namespace graft::cli
