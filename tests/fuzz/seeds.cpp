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

/// No built-in file has these.
Seeds ownOperators() {
  return {R"(operator acme.Leaky(x, slope = 0.01) "Leaks." { y = Max(x, Mul(x, slope)) }
rule leaky {
  match { y = LeakyRelu(x, alpha = a) }
  rewrite { y = acme.Leaky(x, slope = a) }
  example (x: float[n, 3]) { y = LeakyRelu(x, alpha = 0.2) }
})",
          R"(def gate(v) = acme.Both(v)
operator acme.Both(x) { s = Sin(x); c = Cos(x) }
operator acme.Total(x, bias?, *more, pads = [0, 0], mode = "edge", to = float) {
  y = Cast(Pad(Sum(gate(x) if bias is none else Add(x, bias), *more), pads, mode = mode), to = to)
}
rule open {
  match { y = acme.Total(x, _?, *more, **rest) }
  rewrite { s, _ = acme.Both(x); y = Sum(s, *more) }
  example (x: float[4]) { y = acme.Total(x, none, x) }
})",
          R"(rule labelled {
  match { y = (op: _)(Mul(x, w: const), **rest) }
  require matches(name(y), "head/*") and metadata(y, "device", "") != "npu" and round(max_abs(w), 1) < 9
  rewrite { y = op(acme.Scale(x, w), **rest); name(y) = replace(name(y), "/", "."); metadata(y, "device") = "npu" }
  example (x: float[4], w: const float[4]) { y = Relu(Mul(x, w)); name(y) = "head/relu" }
})"};
}

Seeds rules(bool wholeFiles) {
  Seeds seeds = ownOperators();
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

Seeds requests() {
  Seeds seeds;
  for (const auto& file : std::filesystem::directory_iterator(GRAFT_SOURCE "/tests/data/requests"))
    seeds.push_back(readFile(file.path()));
  return seeds;
}

Seeds seedsFor(std::string_view target) {
  if (target == "service") return requests();
  if (target == "npy") return arrays();
  if (target == "recipe") return {readFile(GRAFT_SOURCE "/tests/data/recipe-1.json")};
  if (target == "target")
    return {readFile(GRAFT_SOURCE "/docs/example/npu.json"), R"({"format_version": 1, "name": "old", "opset": 7})"};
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
