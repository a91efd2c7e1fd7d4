// From a command's options to its project.
#pragma once

#include <list>

#include "app/cli/commands.h"
#include "core/project/project.h"

namespace graft::cli {

/// A command that only looks takes a broken model too, and takes `--opset` and `--target` as part of opening.
enum class Purpose : uint8_t { Looking, Running };

// These live until the program ends, since the system frees a large model much faster than its destructor does.
Project& openProject(const Path& path, const Options& options, Purpose purpose, const RuleSelection& rules = {});
/// With the chosen rules, which are compiled while the model loads.
Project& openWithRules(const Options& options, Purpose purpose);
/// `model`, and `other` as a version to compare it with. They load side by side.
std::pair<Project&, Version> openBoth(const Options& options, Purpose purpose);

/// For a command that applies no rules of its own: gives the model the operators that `-r` declares, and returns them.
std::vector<Op> useDeclarations(Project& project, const Options& options);
/// Gives the project the sizes, data and tolerances of the options.
void setUpChecks(Project& project, const Options& options);

/// Hands any object to the system in the same way.
template <class T, class... Arguments>
T* untilExit(Arguments&&... arguments) {
  static auto& kept = *new std::list<T>;
  return &kept.emplace_back(std::forward<Arguments>(arguments)...);
}
/// After a difference: writes the inputs that show it, or says how to get them.
void keepInputs(const Verification& verdict, const Options& options);

}  // namespace graft::cli
