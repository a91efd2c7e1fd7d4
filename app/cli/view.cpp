#include <unistd.h>

#include <system_error>

#include "app/cli/commands.h"
#include "app/cli/target_flag.h"
#include "core/base/algorithm.h"

namespace graft::cli {

std::vector<std::string> takeQtOptions(std::vector<std::string>& arguments) {
  std::vector<std::string> taken;
  std::vector<std::string> left;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::string_view name = arguments[i];
    const bool isOption = name.starts_with('-') && !contains(left, "--");
    name.remove_prefix(isOption ? (name.starts_with("--") ? 2 : 1) : name.size());
    const bool hasValue = oneOf(name.substr(0, name.find('=')),
                                {"session", "display", "geometry", "style", "stylesheet", "platform", "platformtheme",
                                 "platformpluginpath", "plugin", "qwindowgeometry", "qwindowicon", "qwindowtitle",
                                 "title", "name", "icon", "visual", "qmljsdebugger"});
    (hasValue || oneOf(name, {"reverse", "widgetcount", "nograb", "dograb"}) ? taken : left).push_back(arguments[i]);
    if (hasValue && !contains(name, '=') && i + 1 < arguments.size()) taken.push_back(arguments[++i]);
  }
  arguments = std::move(left);
  return taken;
}

/// Hands over to graft-gui, so that this program needs no Qt.
Exit runView(const Options& options) {
  std::vector<std::string> arguments{siblingProgram("graft-gui").string()};
  append(arguments, options.qtOptions);
  const auto pass = [&](const std::string& flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) arguments.push_back(fmt::format("{}={}", flag, value));
  };
  pass("--rules", options.choice.rules);
  pass("--skip", options.choice.skip);
  pass("--query", options.choice.queries);
  for (const EditFlag& flag : editFlags) pass(fmt::format("--{}", flag.name), options.edits.*flag.texts);
  if (options.edits.freeze) arguments.emplace_back("--freeze");
  if (!options.runtime.empty()) pass("--runtime", {options.runtime});
  pass("--ops-library", options.operatorLibraries);
  if (options.opset) pass("--opset", {std::to_string(*options.opset)});
  if (targetOf(options)) pass("--target", {*options.target});
  if (!options.screenshot.empty()) pass("--screenshot", {options.screenshot});
  if (!options.model.empty()) append(arguments, std::vector<std::string>{"--", options.model});

  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  ::execv(pointers[0], pointers.data());
  fail("cannot start {}: {}", arguments[0], std::generic_category().message(errno));
}

}  // namespace graft::cli
