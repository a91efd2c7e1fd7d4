#include "tests/support/fixtures.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/model_file.h"
#include "tests/support/generated_models.h"

namespace graft::test {
namespace {

Library& sharedLibrary() {
  static Library library;
  return library;
}

}  // namespace

std::string modelText(const std::string& graph, int opset) {
  return fmt::format("<ir_version: 8, opset_import: [\"\" : {}, \"local\" : 1]>\n{}", opset, graph);
}

Model modelOf(const std::string& graph, int opset) { return parseModel(modelText(graph, opset)); }

std::string bytesOf(const Model& model) { return encodeModel(model).toString(); }

Model withWeight(int count, const std::string& number, bool external) {
  Model model =
      modelOf(fmt::format("g (float[{0}] x) => (float[{0}] y) <float[{0}] w = {{{1}}}> {{ n = Neg(w)  y = Add(x, n) }}",
                          count, join(std::vector<std::string>(count, number))));
  model.hadExternalData = external;
  return model;
}

std::string filesIn(const Path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return join(names, " ");
}

std::string operatorsOf(const Model& model) {
  std::vector<std::string> names = mapped(model.nodes(), [&](NodeId id) { return model[id].op.type(); });
  std::erase(names, "Constant");
  return join(names, " ");
}

size_t countOf(const Model& model, std::string_view op) {
  return std::ranges::count_if(model.nodes(), [&](NodeId id) { return model[id].op.is(op); });
}

const Value& valueNamed(const Model& model, std::string_view name) {
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    if (const Value& value = model[ValueId{i}]; value.name == name && value.isDefined()) return value;
  }
  fail("no value {}", name);
}

RuleText::RuleText(const std::string& text) : rules_(library_.addText("test.graft", text)) {
  if (library_.diagnostics().errorCount() > 0) fail("{}", library_.diagnostics().render());
}

Findings RuleText::findIn(Model& model) const { return findSites(model, rules_, library_.foldingPasses())[0]; }

Rules builtIn(const std::vector<std::string>& names) { return sharedLibrary().choose({names}); }

std::string blameOf(const Site& site) {
  auto parts =
      mapped(site.differences, [](const Difference& d) { return fmt::format("{}@{}", nameOf(d.kind), d.nodeName); });
  std::ranges::sort(parts);
  return join(parts, " ");
}

Verification verified(Workspace& workspace, bool alsoEach) {
  LocalRuntime runtime;
  return workspace.verify({runtime}, alsoEach);
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Path sourceFile(const std::string& name) { return Path(GRAFT_SOURCE) / name; }

Path sharedFile(const std::string& name) { return Path(GRAFT_SOURCE).parent_path() / "shared" / name; }

std::vector<Path> exports() {
  if (!usesRealModels())
    return mapped(generatedModels(), [](const GeneratedModel& model) { return exportNamed(model.name); });
  std::vector<Path> models;
  for (const auto& entry : std::filesystem::directory_iterator(sharedFile("corpus"))) {
    if (entry.path().extension() == ".onnx") models.push_back(entry.path());
  }
  std::ranges::sort(models);
  return models;
}

Path exportNamed(const std::string& name) {
  if (usesRealModels()) return sharedFile("corpus") / (name + ".onnx");
  static const TemporaryFolder folder;
  const Path path = folder.path() / (name + ".onnx");
  if (!stampOf(path)) saveModel(parseModel(findNamed(generatedModels(), name)->text), path);
  return path;
}

std::vector<Path> exportsOf(const std::vector<std::string>& generated, const std::vector<std::string>& real) {
  return mapped(usesRealModels() ? real : generated, exportNamed);
}

}  // namespace graft::test
