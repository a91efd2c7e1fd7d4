// Parses the command line, runs the command, and turns errors into messages and exit statuses.
#include <CLI/CLI.hpp>
#include <cmath>

#include "app/cli/commands.h"
#include "app/cli/completion.h"
#include "app/cli/progress.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/python/origin.h"
#include "core/report/json.h"
#include "core/rewrite/driver.h"
#include "core/worker/operator_libraries.h"
#include "core/worker/worker.h"

namespace graft::cli {
namespace {

constexpr const char* noMemory = "there is not enough memory";
bool printsJson = false;

/// Memory may also run out where no exception can pass: while an edit is taken back, or a thread winds up.
void reportLackOfMemoryAtTermination() {
  static const std::string json = errorJson(noMemory) + "\n";
  static const std::terminate_handler usual = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::bad_alloc&) {
      std::fprintf(stderr, "graft: %s\n", noMemory);
      if (printsJson) std::fputs(json.c_str(), stdout);
      std::fflush(stdout);
      std::_Exit(static_cast<int>(Exit::BadInput));
    } catch (...) {  // NOLINT(bugprone-empty-catch): the usual handler names it.
    }
    usual();
  });
}

// CLI11's own reading of numbers drops commas, and takes 014 for octal.

CLI::Option* addWholeNumber(CLI::App* target, const std::string& name, int least, int most,
                            std::function<void(int)> set, const std::string& help) {
  const auto read = [=, set = std::move(set)](const std::string& text) {
    const int64_t number = parseInteger(text).value_or(INT64_MIN);
    if (number < least || number > most)
      throw CLI::ValidationError(name, fmt::format("`{}` is not a whole number from {} to {}", text, least, most));
    set(static_cast<int>(number));
  };
  return target->add_option_function<std::string>(name, read, help)->type_name("N");
}

void addTolerance(CLI::App* target, const std::string& name, std::optional<double>& tolerance,
                  const std::string& help) {
  const auto read = [name, &tolerance](const std::string& text) {
    tolerance = parseReal(text);
    if (!tolerance || !std::isfinite(*tolerance) || *tolerance < 0)
      throw CLI::ValidationError(name, fmt::format("`{}` is not a number of 0 or more, such as 0.001 or 1e-3", text));
  };
  target->add_option_function<std::string>(name, read, help)->type_name("X");
}

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "graft " GRAFT_VERSION);
    app_.require_subcommand(0, 1);
    app_.footer("Exit status: 0 done, 1 a check failed, 2 bad usage or input, 3 `verify` could not decide.");

    CLI::App* view = command("view", "Open the window.", runView, "graft view model.onnx -r mine.graft");
    view->add_option("MODEL", options_.model, "An .onnx or .onnxtxt file, or a recipe. Default: a sample.");
    view->add_option("--screenshot", options_.screenshot, "Write the first complete frame, and exit.")
        ->type_name("FILE.png");
    ruleOptions(view);
    runtimeOptions(view);
    opsetOption(view);

    CLI::App* match =
        modelCommand("match", "List matches and near misses.", runMatch, "graft match model.onnx -e 'Relu(Conv(...))'");
    ruleOptions(match);
    reportOptions(match);

    CLI::App* explain = modelCommand("explain", "Show each rule's closest attempt at one node.", runExplain,
                                     "graft explain model.onnx -r hardswish --at block4/Div --trace");
    ruleOptions(explain);
    explain->add_option("--at", options_.at, "A value's or node's name, or SCOPE/NAME.")->required()->type_name("NAME");
    explain->add_option("--scope", options_.scope, "The subgraph or function that the name is in.");
    explain->add_flag("--trace", options_.trace, "Print every step of the matcher.");
    explain->add_flag("--all", options_.all, "Show every rule, not the closest few.");

    CLI::App* apply = modelCommand("apply", "Rewrite until nothing matches, check the result, and save it.", runApply,
                                   "graft apply model.onnx --opset 14 -o smaller.onnx");
    ruleOptions(apply);
    apply->add_option("--recipe", options_.recipe, "Also save the steps, for `graft replay` and the window.")
        ->type_name("FILE.json");
    apply->add_flag("--tune", options_.tune, "Leave out the rules that make this model slower on this machine.");
    resultOptions(apply);

    CLI::App* replay = command("replay", "Repeat the steps of a recipe, check the result, and save it.", runReplay,
                               "graft replay steps.json --model next.onnx -o smaller.onnx");
    replay->add_option("RECIPE", options_.recipe, "From the window, or from `graft apply --recipe`.")->required();
    replay->add_option("--model", options_.model, "Another model than the recipe's own.")->type_name("MODEL");
    replay->add_flag("--strict", options_.strict, "Fail if a site is gone, or a step turns out otherwise.");
    repeatable(replay, "-r,--rules", options_.choice.rules, "FILE",
               "Python rules that the recipe names, or a .graft file that declares operators.");
    resultOptions(replay);

    CLI::App* diff = command("diff", "List what differs between two models, whatever their names.", runDiff,
                             "graft diff before.onnx after.onnx --report diff.html");
    diff->add_option("A", options_.model, "The model before.")->required();
    diff->add_option("B", options_.other, "The model after.")->required();
    diff->add_option("--verify", options_.verify, "No numeric check (default); run both models too.")
        ->check(CLI::IsMember({"none", "model"}));
    checkOptions(diff);
    declarationsOption(diff);
    reportOptions(diff);

    CLI::App* verify = command("verify", "Run two models on the same inputs and compare them.", runVerify,
                               "graft verify a.onnx b.onnx --input x=photo.npy");
    verify->add_option("A", options_.model, "The original.")->required();
    verify->add_option("B", options_.other, "The model to hold against it.")->required();
    checkOptions(verify);
    keepInputsOption(verify);
    declarationsOption(verify);

    CLI::App* values = modelCommand("run", "Run a model, show its values, and find the first NaN.", runRun,
                                    "graft run model.onnx --input x=photo.npy --value block4/Relu -o values");
    repeatable(values, "--value", options_.values, "NAME", "A value of the main graph. Default: the outputs.");
    values->add_option("-o,--output", options_.output, "Write each there, as a .npy file.")->type_name("FOLDER");
    inputOptions(values);
    declarationsOption(values);

    CLI::App* profile = modelCommand("profile", "Show where a model's time goes, or time two in turns.", runProfile,
                                     "graft profile model.onnx fused.onnx --shape x=1,3,640,640");
    profile->add_option("OTHER", options_.other, "A second model, to time against it.");
    profile->add_flag("--all", options_.all, "List every node, not the slowest few.");
    inputOptions(profile);
    threadsOption(profile);

    CLI::App* test =
        command("test", "Run the tests of rules, and search for counterexamples.", runTest, "graft test mine.graft");
    test->add_option("RULES", named_, "Files, rules or sets. Default: `default`.");
    ruleOptions(test);
    toleranceOptions(test);
    runtimeOptions(test);
    CLI::Option* noSearch = test->add_flag("--no-search", options_.noSearch, "Run only the written tests.");
    addWholeNumber(
        test, "--graphs", 1, 1'000'000, [this](int graphs) { options_.graphs = graphs; },
        "How many graphs the search checks for each rule. Default: 200.")
        ->excludes(noSearch);
    addWholeNumber(
        test, "--seed", 0, INT_MAX, [this](int seed) { options_.seed = seed; },
        "Another seed gives other graphs. Default: 1.")
        ->excludes(noSearch);

    CLI::App* rules = command("rules", "List the built-in rules, or print one.", runRules, "graft rules hardswish");
    rules->add_option("RULES", named_, "Files, rules or sets. Default: all built-in ones.");
    ruleOptions(rules);

    CLI::App* render = modelCommand("render", "Draw a model, with its sites, as SVG.", runRender,
                                    "graft render model.onnx -r hardswish -o model.svg");
    ruleOptions(render);
    pictureOptions(render);

    modelCommand("info", "Summarise a model.", runInfo, "graft info model.onnx")
        ->add_flag("--values", options_.listValues, "Also list each value of the main graph, with its type and shape.");

    // It is for the Python package of the same version, so the help does not list it.
    app_.add_subcommand("serve")->group("")->callback([this] { chosen_ = runServe; });
  }

  Exit run(int count, char** arguments) {
    if (count > 1 && std::string_view(arguments[1]) == "--complete") {
      const Completions found = complete(app_, std::vector<std::string>(arguments + 2, arguments + count));
      for (const std::string& word : found.words) printLine(word);
      return found.takesFile ? Exit::Done : Exit::CheckFailed;
    }
    options_.arguments = {arguments + 1, arguments + count};
    if (count > 1 && options_.arguments[0] == "view") options_.qtOptions = takeQtOptions(options_.arguments);
    try {
      app_.parse(std::vector(options_.arguments.rbegin(), options_.arguments.rend()));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? Exit::Done : Exit::BadInput;
    }
    if (!chosen_) {
      std::fputs(app_.help().c_str(), stderr);
      return Exit::BadInput;
    }
    printsJson = options_.json;
    options_.choice.rules.insert(options_.choice.rules.begin(), named_.begin(), named_.end());
    std::ranges::for_each(options_.choice.rules, python::trust);
    try {
      if (chosen_ != runView) {
        if (chosen_ != runServe) showProgress("Reading");
        if (!options_.runtime.empty()) useRuntimeLibrary(options_.runtime);
        useOperatorLibraries({options_.operatorLibraries.begin(), options_.operatorLibraries.end()});
      }
      const Exit exit = chosen_(options_);
      endProgress();
      if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
      return exit;
    } catch (const NeverSettles& error) {
      return report(error.what(), Exit::CheckFailed);
    } catch (const std::bad_alloc&) {
      return report(noMemory, Exit::BadInput);
    } catch (const std::exception& error) {
      return report(error.what(), Exit::BadInput);
    }
  }

 private:
  using Run = Exit (*)(const Options&);

  Exit report(const std::string& message, Exit exit) const {
    endProgress();
    printMessage("graft: ", message);
    if (options_.json) printLine(errorJson(message));
    return exit;
  }

  CLI::App* command(const std::string& name, const std::string& description, Run run, const std::string& example) {
    CLI::App* result =
        app_.add_subcommand(name, description)->footer("Example: " + example)->callback([this, run] { chosen_ = run; });
    if (run != runView) result->add_flag("--json", options_.json, "Print the result as one JSON object.");
    return result;
  }

  CLI::App* modelCommand(const std::string& name, const std::string& description, Run run, const std::string& example) {
    CLI::App* result = command(name, description, run, example);
    result->add_option("MODEL", options_.model, "An .onnx, .onnxtxt, .textproto or .json file.")->required();
    opsetOption(result);
    return result;
  }

  /// Each use takes one value, so that a positional argument can follow.
  static void repeatable(CLI::App* target, const std::string& name, std::vector<std::string>& values,
                         const std::string& type, const std::string& help) {
    // As a list, CLI11 would split `[2,32]` into two values.
    const auto add = [&values](const std::string& value) { values.push_back(value); };
    target->add_option_function<std::string>(name, add, help)->type_name(type)->trigger_on_parse();
  }

  void editOptions(CLI::App* target) {
    const std::string group = "Edits, made before the conversion and the rules";
    for (const EditFlag& flag : editFlags) {
      const std::string name = fmt::format("--{}", flag.name);
      repeatable(target, name, options_.edits.*flag.texts, flag.form, flag.help);
      target->get_option(name)->group(group);
    }
    target->add_flag("--freeze", options_.edits.freeze, freezeHelp)->group(group);
  }

  void opsetOption(CLI::App* target) {
    editOptions(target);
    addWholeNumber(
        target, "--opset", 1, 1000, [this](int opset) { options_.opset = opset; },
        "Convert the model to this opset first, and lower what that opset lacks.");
    target->add_option("--target", options_.target, "A device's opset and operators: lower to them, and keep to them.")
        ->type_name("FILE.json");
  }

  void ruleOptions(CLI::App* target) {
    repeatable(target, "-r,--rules", options_.choice.rules, "X",
               target->get_name() == "rules" ? "A .graft or .py file, or a built-in rule or set."
                                             : "A .graft or .py file, or a built-in rule or set. Default: `default`.");
    repeatable(target, "--skip", options_.choice.skip, "X", "Leave out a rule or set.");
    repeatable(target, "-e", options_.choice.queries, "PATTERN", "Search for a pattern.");
  }

  void declarationsOption(CLI::App* target) {
    repeatable(target, "-r,--rules", options_.choice.rules, "FILE.graft",
               "A file that declares operators. Its rules are not applied.");
  }

  void toleranceOptions(CLI::App* target) {
    addTolerance(target, "--atol", options_.absolute, "Allowed error, as a share of a tensor's largest magnitude.");
    addTolerance(target, "--rtol", options_.relative, "Allowed error, as a share of each number.");
  }

  void runtimeOptions(CLI::App* target) {
    target->add_option("--runtime", options_.runtime, "Your own ONNX Runtime library, to run models with.")
        ->type_name("FILE.so");
    repeatable(target, "--ops-library", options_.operatorLibraries, "FILE.so",
               "Custom operators for ONNX Runtime. Its code is run.");
  }

  void threadsOption(CLI::App* target) {
    addWholeNumber(
        target, "--threads", 1, 256, [this](int threads) { options_.threads = threads; },
        "How many threads a model is timed on. Default: 1.");
  }

  void inputOptions(CLI::App* target) {
    repeatable(target, "--dim", options_.dims, "NAME=N", "The size of a named dimension.");
    repeatable(target, "--shape", options_.shapes, "INPUT=1,3,48,320", "The shape of an input.");
    repeatable(target, "--input", options_.inputs, "INPUT=FILE", "The data of an input: .npy, .npz or .pb.");
    runtimeOptions(target);
  }

  void checkOptions(CLI::App* target) {
    inputOptions(target);
    toleranceOptions(target);
  }

  void keepInputsOption(CLI::App* target) {
    target
        ->add_option("--keep-inputs", options_.keepInputs,
                     "Write the inputs that show a difference there, as .npy files.")
        ->type_name("FOLDER");
  }

  void pictureOptions(CLI::App* target) {
    RenderOptions& picture = options_.picture;
    target->add_option("-o,--output", options_.output, "The picture to write.")->required()->type_name("FILE.svg");
    target->add_option("--at", picture.at, "Only the surroundings of this node.")->type_name("NAME");
    addWholeNumber(
        target, "--reach", 1, 1000, [&picture](int reach) { picture.reach = reach; },
        "How many links from that node. Default: 3.");
    target->add_option("--scope", picture.scope, "The body or function to draw.");
    target->add_option("--collapse", picture.collapse, "Which modules to draw as one box. Default: auto.")
        ->check(CLI::IsMember({"auto", "none", "repeats", "all"}));
    target->add_flag("--dark", picture.dark, "Light on dark.");
  }

  void reportOptions(CLI::App* target) {
    target->add_option("--report", options_.report, "Also write a report: .html, .md or .json.")->type_name("FILE");
    target->add_flag("--all", options_.all, "List every site, not the first few.");
  }

  void resultOptions(CLI::App* target) {
    target->add_option("-o,--output", options_.output, "The .onnx or .onnxtxt file to write.")
        ->required()
        ->type_name("OUT");
    target
        ->add_option("--verify", options_.verify,
                     "No check; the model and its kinds of site (default); also every site.")
        ->check(CLI::IsMember({"none", "model", "each"}));
    target->add_flag("--require-same", options_.requireSame,
                     "Save only if the verdict is `same`, with no rewrite unchecked or taken on trust.");
    target->add_flag("--functions", options_.functions, "Also save the bodies of declared operators, as functions.");
    addTolerance(target, "--max-drift", options_.mostDrift,
                 "The largest error that lossy rules may cause, as a share of an output's range.");
    target->add_flag("--measure", options_.measure, "Also time the result against the original.");
    threadsOption(target);
    keepInputsOption(target);
    checkOptions(target);
    reportOptions(target);
  }

  CLI::App app_{"Graft finds, explains, applies and checks rewrites of ONNX graphs.", "graft"};
  Options options_;
  std::vector<std::string> named_;
  Run chosen_ = nullptr;
};

}  // namespace
}  // namespace graft::cli

int main(int argc, char** argv) try {
  graft::containFaults();
  graft::cli::reportLackOfMemoryAtTermination();
  return static_cast<int>(graft::cli::CommandLine().run(argc, argv));
} catch (const std::exception& error) {
  std::fprintf(stderr, "graft: %s\n", error.what());
  return static_cast<int>(graft::cli::Exit::BadInput);
}
