// fuzz_seeds TARGET FOLDER: writes valid inputs for a fuzzer to start from, mostly made of the built-in rules.
#include "core/base/output_file.h"
#include "core/base/resources.h"
#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/rules/library.h"
#include "core/verify/examples.h"

namespace graft {
namespace {

using Seeds = std::vector<std::string>;

Seeds models() {
  Seeds seeds{encodeModel(loadModelOrSample({})).toString()};
  const Library library;
  for (const Rule* rule : library.builtInRules()) {
    for (const Example& example : rule->examples) {
      for (const int opset : {11, runtimeOpset}) {
        try {
          seeds.push_back(encodeModel(buildExample(example, opset, opset == runtimeOpset)).toString());
        } catch (const Error&) {
          continue;  // That opset cannot express it.
        }
      }
    }
  }
  return seeds;
}

Seeds rules(bool wholeFiles) {
  Seeds seeds;
  for (const Resource& file : resources()) {
    if (wholeFiles && file.name.starts_with("rules/")) seeds.emplace_back(file.content);
  }
  const Library library;
  for (const Rule* rule : library.builtInRules())
    seeds.push_back(fmt::format("import \"{}\"\n{}\n", rule->span.source->name, rule->span.text()));
  return seeds;
}

Seeds arrays() {
  Seeds seeds;
  for (const std::string header : {"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }",
                                   "{'descr': '>i2', 'fortran_order': True, 'shape': (3, 2, 2), }"}) {
    const std::string rest = header + std::string(24, '\1');
    const auto length = static_cast<char>(header.size());
    seeds.push_back("\x93NUMPY" + std::string{1, 0, length, 0} + rest);
    seeds.push_back("\x93NUMPY" + std::string{2, 0, length, 0, 0, 0} + rest);
  }
  return seeds;
}

Seeds seedsFor(std::string_view target) {
  if (target == "npy") return arrays();
  if (target == "recipe") return {readFile(GRAFT_SOURCE "/tests/data/recipe-1.json")};
  return target == "rules" || target == "examples" ? rules(target == "rules") : models();
}

}  // namespace
}  // namespace graft

int main(int argc, char** argv) try {
  if (argc != 3) graft::fail("usage: fuzz_seeds TARGET FOLDER");
  for (size_t number = 0; const std::string& seed : graft::seedsFor(argv[1]))
    graft::writeFile(graft::Path(argv[2]) / fmt::format("seed-{}", number++), seed);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
