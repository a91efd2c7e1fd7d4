#include "tests/fuzz/targets.h"

#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/history/actions/choose_target.h"
#include "core/history/actions/convert.h"
#include "core/history/replay.h"
#include "core/history/rule_cache.h"
#include "core/history/target_file.h"
#include "core/io/model_file.h"
#include "core/io/model_reader.h"
#include "core/io/npy.h"
#include "core/layout/picture_builder.h"
#include "core/ops/infer_model.h"
#include "core/report/json.h"
#include "tests/fuzz/service_target.h"

namespace graft::fuzz {
namespace {

/// Rules that never settle would spend all the time on finding that out.
constexpr size_t fewRewrites = 30;

void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

template <class Work>
std::string refusalOf(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

std::string encoded(const Model& model) { return encodeModel(model).toString(); }

Model decoded(std::string_view bytes) {
  wire::Reader reader{std::string(bytes)};
  Model model = decodeModel(reader, "/nonexistent");
  inferModel(model);
  return model;
}

/// Whatever rules do, their result opens again, and undoing them leaves no trace.
void matchAndRewrite(Model& model, const Rules& rules, const Library& library) {
  const std::string before = encoded(model);
  findingsJson(findSites(model, rules, library.foldingPasses()));
  requireWhole(model);
  Rewrites rewrites = applyRules(model, rules, {}, fewRewrites);
  expect(refusalOf([&] { requireWhole(decoded(encoded(model))); }).empty(), "a rewritten model does not open");
  undoAll(model, rewrites.edits);
  expect(encoded(model) == before, "undo left a trace");
}

std::string tryModel(std::string_view bytes) {
  return refusalOf([&] {
    const Model model = decoded(bytes);
    summaryJson(summarise(model));
    requireWhole(model);
    const std::string saved = encoded(model);
    std::string again;
    refusalOf([&] { again = encoded(decoded(saved)); });
    expect(again == saved, "a saved model does not read back as it was");
  });
}

std::string tryEngine(std::string_view bytes) {
  static Library library;
  static const Rules rules = library.choose({{"ort", "quantized", "default"}});
  return refusalOf([&] {
    Model model = decoded(bytes);
    for (const GraphId graph : model.graphs()) PictureBuilder().pictureOf(model, {graph});
    matchAndRewrite(model, rules, library);
  });
}

/// Compiles the bytes, and passes on the rules that they define.
template <class Use>
std::string withRules(std::string_view bytes, Use use) {
  // Compiling the built-in rules takes far longer than one input does, but a library keeps all that it is given.
  constexpr size_t inputsPerLibrary = 500;
  static size_t inputs = 0;
  static std::optional<Library> library;
  if (inputs++ % inputsPerLibrary == 0) library.emplace();
  return refusalOf([&] {
    const size_t errors = library->diagnostics().errorCount();
    const auto [source, rules] = library->addStored({fmt::format("{}.graft", inputs), decodeText(bytes)});
    if (library->diagnostics().errorCount() > errors) {
      std::string message = "it has errors\n";
      for (const Diagnostic& diagnostic : library->diagnostics().sorted())
        message += diagnostic.span.source == source ? diagnostic.render() : "";
      fail("{}", message);
    }
    for (const Rule* rule : rules) {
      if (rule->span.source == source) use(*rule, *library);
    }
  });
}

std::string tryRules(std::string_view bytes) {
  return withRules(bytes, [](const Rule& rule, const Library&) { rulesJson({&rule}, {}); });
}

std::string tryExamples(std::string_view bytes) {
  return withRules(bytes, [](const Rule& rule, const Library& library) {
    for (const Example& example : rule.examples) {
      Model model = buildExample(example, runtimeOpset, true);
      matchAndRewrite(model, {&rule}, library);
    }
  });
}

std::string tryRecipe(std::string_view bytes) {
  return refusalOf([&] {
    const Path path = "/nonexistent/steps.json";
    const std::string text = recipeText(parseRecipe(bytes, path), path);
    std::string again;
    refusalOf([&] { again = recipeText(parseRecipe(text, path), path); });
    expect(again == text, "a saved recipe does not read back as it was");
  });
}

std::string tryTarget(std::string_view bytes) {
  static RuleCache cache;
  return refusalOf([&] {
    const TargetPtr target = parseTarget(bytes, "/nonexistent/device.json");
    const Path path = "/nonexistent/steps.json";
    const std::string text = recipeText({.steps = {{std::make_shared<ChooseTargetAction>(target)}}}, path);
    std::string again;
    refusalOf([&] { again = recipeText(parseRecipe(text, path), path); });
    expect(again == text, "a target does not read back from a recipe as it was");

    Model model = loadModelOrSample({});
    const std::string before = encoded(model);
    Lowering lowering = lower(model, *target, {}, [] { return cache.compile(loweringRules({})); });
    expect(refusalOf([&] { requireWhole(decoded(encoded(model))); }).empty(), "a lowered model does not open");
    undoAll(model, lowering.rewrites.edits);
    expect(encoded(model) == before, "undo left a trace");
  });
}

std::string tryNpy(std::string_view bytes) {
  return refusalOf([&] {
    const TensorPtr tensor = decodeNpy(bytes);
    expect(tensor->byteSize() * 8 == static_cast<uint64_t>(tensor->count()) * bitsOf(tensor->element()),
           "an array's data does not fit its shape");
    tensor->text();
  });
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{
      {"model", tryModel},   {"engine", tryEngine}, {"rules", tryRules}, {"examples", tryExamples},
      {"recipe", tryRecipe}, {"target", tryTarget}, {"npy", tryNpy},     {"service", tryService}};
  return all;
}

}  // namespace graft::fuzz
