// The commands, one file each, and what they share. They print results, and throw Error for bad input.
#pragma once

#include <optional>

#include "core/edits/edit_options.h"
#include "core/match/site.h"
#include "core/rules/library.h"
#include "core/verify/verification.h"
#include "core/view/render_options.h"

namespace graft::cli {

enum class Exit : uint8_t { Done = 0, CheckFailed = 1, BadInput = 2, Undecided = 3 };

/// All options of all commands, as they were typed.
struct Options {
  std::string model, other, output;
  RuleChoice choice;
  std::optional<int> opset;
  EditOptions edits;
  std::optional<std::string> target;
  std::optional<std::string> verify;
  std::vector<std::string> dims, shapes, inputs;
  std::optional<double> absolute, relative, mostDrift;
  std::string at, scope, screenshot;
  std::string recipe, report, keepInputs;
  bool json = false, trace = false, all = false, strict = false, requireSame = false;
  bool noSearch = false;
  bool functions = false;
  std::vector<std::string> operatorLibraries;
  bool listValues = false;
  std::vector<std::string> values;
  std::string runtime;
  int threads = 1;
  bool measure = false, tune = false;
  std::optional<size_t> graphs;
  std::optional<uint64_t> seed;
  RenderOptions picture;
  /// The whole command, after the program's name.
  std::vector<std::string> arguments;
  /// Those that are Qt's own, for `view`.
  std::vector<std::string> qtOptions;
};

Exit runApply(const Options& options);
Exit runDiff(const Options& options);
Exit runExplain(const Options& options);
Exit runInfo(const Options& options);
Exit runMatch(const Options& options);
Exit runProfile(const Options& options);
Exit runRender(const Options& options);
Exit runReplay(const Options& options);
Exit runRules(const Options& options);
Exit runRun(const Options& options);
Exit runServe(const Options& options);
Exit runTest(const Options& options);
Exit runVerify(const Options& options);
Exit runView(const Options& options);

/// Takes out the options that every Qt program has, which start with one dash and would be misread.
std::vector<std::string> takeQtOptions(std::vector<std::string>& arguments);

/// Prints the warnings of the rule files.
Rules chooseRules(Library& library, const RuleChoice& choice);

}  // namespace graft::cli
