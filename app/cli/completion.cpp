#include "app/cli/completion.h"

#include <CLI/CLI.hpp>

#include "core/base/algorithm.h"
#include "core/rules/library.h"

namespace graft::cli {
namespace {

std::vector<std::string> builtInNames() {
  const Library library;
  std::vector<std::string> names = mapped(library.builtInSets(), &RuleSet::name);
  append(names, mapped(library.builtInRules(), &Rule::name));
  return names;
}

Completions valuesOf(const CLI::Option& option) {
  if (oneOf(option.get_name(), {"--rules", "--skip", "RULES"})) return {builtInNames(), option.get_name() != "--skip"};
  // The help shows a choice of words as "{none,model,each}".
  const std::string type = option.get_type_name();
  if (const size_t open = type.find('{'); open != std::string::npos)
    return {CLI::detail::split(type.substr(open + 1, type.find('}') - open - 1), ',')};
  return {.takesFile = option.get_positional() || oneOf(type.substr(0, 3), {"FIL", "FOL", "OUT", "MOD"}) ||
                       option.get_name() == "--input"};
}

Completions candidates(const CLI::App& program, std::span<const std::string> typed) {
  const std::vector<const CLI::App*> commands =
      program.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
  const auto named = std::ranges::find(commands, typed.front(), &CLI::App::get_name);
  const CLI::App& command = typed.size() > 1 && named != commands.end() ? **named : program;
  if (typed.size() > 2 && typed[typed.size() - 2].starts_with('-')) {
    const CLI::Option* option = command.get_option_no_throw(typed[typed.size() - 2]);
    if (option && option->get_items_expected_min() > 0) return valuesOf(*option);
  }
  Completions result;
  for (const CLI::Option* option : command.get_options()) {
    if (!typed.back().starts_with('-') && option->get_positional()) return valuesOf(*option);
    if (typed.back().starts_with('-')) {
      for (const std::string& name : option->get_lnames()) result.words.push_back("--" + name);
      for (const std::string& name : option->get_snames()) result.words.push_back("-" + name);
    }
  }
  if (typed.size() == 1) append(result.words, mapped(commands, &CLI::App::get_name));
  return result;
}

}  // namespace

Completions complete(const CLI::App& program, std::span<const std::string> typed) {
  if (typed.empty()) return {};
  Completions result = candidates(program, typed);
  std::erase_if(result.words, [&](const std::string& word) { return !word.starts_with(typed.back()); });
  sortUnique(result.words);
  return result;
}

}  // namespace graft::cli
