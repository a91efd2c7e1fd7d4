#include <charconv>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/io/npy.h"
#include "core/rewrite/convert_opset.h"
#include "core/verify/inputs.h"

namespace graft::cli {
namespace {

/// An input's name may hold `=`, and so may a path; the name of one of the model's inputs decides.
std::pair<std::string, std::string> split(const std::string& text, std::string_view usage, const Model& model) {
  size_t equals = text.rfind('=');
  for (const Declaration& input : model[Model::mainGraph].inputs) {
    if (text.starts_with(model[input.value].name + "=")) equals = model[input.value].name.size();
  }
  if (equals == std::string::npos) fail("`{}` is not of the form {}", text, usage);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

int64_t parseSize(std::string_view text, const std::string& whole) {
  int64_t size = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || end != text.data() + text.size() || size < 0)
    fail("`{}` in `{}` is not a size", text, whole);
  return size;
}

bool hasDimension(const Model& model, const std::string& name) {
  return std::ranges::any_of(model[Model::mainGraph].inputs, [&](const Declaration& input) {
    const std::optional<Shape>& shape = model[input.value].facts.type.shape;
    return shape && contains(*shape, Dim::named(name));
  });
}

}  // namespace

Rules chooseRules(Library& library, const RuleChoice& choice) {
  Rules rules = library.choose(choice);
  if (const std::string warnings = library.diagnostics().render(); !warnings.empty()) printMessage("", warnings);
  return rules;
}

Model loadConverted(const Options& options) {
  Model model = loadModel(options.model);
  if (options.opset && options.opset != model.opset()) convertOpset(model, *options.opset);
  return model;
}

std::future<Model> startLoading(const Options& options, bool convert) {
  return std::async(std::launch::async,
                    [&options, convert] { return convert ? loadConverted(options) : loadModel(options.model); });
}

CheckSettings checkSettingsOf(const Options& options, const Model& model) {
  CheckSettings settings{.absolute = options.absolute, .relative = options.relative};
  for (const std::string& text : options.dims) {
    const auto [name, size] = split(text, "NAME=N", model);
    settings.dims[name] = parseSize(size, text);
    if (!hasDimension(model, name)) warn(fmt::format("no input has a dimension `{}`; `graft info` lists them", name));
  }
  for (const std::string& text : options.shapes) {
    const auto [name, list] = split(text, "INPUT=1,3,48,320", model);
    Sizes& sizes = settings.shapes[name] = {};
    for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
      end = std::min(list.find_first_of(",x", start), list.size());
      sizes.push_back(parseSize(std::string_view(list).substr(start, end - start), text));
    }
  }
  for (const std::string& text : options.inputs) {
    const auto [name, path] = split(text, "INPUT=FILE.npy", model);
    settings.inputs[name] = loadNpy(path);
  }
  checkSettings(model, settings);
  return settings;
}

}  // namespace graft::cli
