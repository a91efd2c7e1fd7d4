// Shapes of graphs and patterns that make a careless engine quadratic or worse, each at two sizes. `growth` is the time
// at the full size over that at a tenth, so 10 is linear.
#include "core/base/error.h"
#include "core/io/model_file.h"
#include "core/rewrite/driver.h"
#include "core/rules/library.h"
#include "core/sites/findings.h"
#include "tests/bench/support.h"

namespace graft::bench {
namespace {

/// Its nodes read `x` and make `y`.
struct Job {
  std::string nodes;
  /// Without it, the default rules.
  std::string rule;
};

template <class Make>
std::string listOf(int count, std::string_view separator, Make make) {
  std::string text;
  for (int i = 0; i < count; ++i) (text += i > 0 ? separator : "") += make(i);
  return text;
}

std::string valuesNamed(char letter, int count) {
  return listOf(count, ", ", [&](int i) { return fmt::format("{}{}", letter, i); });
}

/// Most of its nodes go, in rewrites that each wait for a neighbour's.
Job chain(int depth) {
  const auto link = [](int i) {
    constexpr std::array ops{"Relu", "Relu", "Identity", "Relu", "Neg", "Neg", "Relu", "Tanh"};
    return fmt::format("v{} = {}(v{})", i + 1, ops[i % ops.size()], i);
  };
  return {fmt::format("v0 = Abs(x)\n{}\ny = Abs(v{})", listOf(depth, "\n", link), depth)};
}

/// A third of the users are equal, a third differ only in an attribute, and a third do nothing.
Job hubUsers(int users) {
  const auto user = [](int i) {
    return i % 3 == 0   ? fmt::format("u{} = Relu(h)", i)
           : i % 3 == 1 ? fmt::format("u{} = LeakyRelu<alpha = {}.5>(h)", i, i)
                        : fmt::format("u{} = Identity(h)", i);
  };
  return {fmt::format("h = Relu(x)\n{}\ny = Sum({})", listOf(users, "\n", user), valuesNamed('u', users))};
}

/// Every input comes through a node that goes.
Job concat(int inputs) {
  const auto part = [](int i) { return fmt::format("a{0} = LeakyRelu<alpha = {0}.5>(x)  u{0} = Identity(a{0})", i); };
  return {fmt::format("{}\ny = Concat<axis = 0>({})", listOf(inputs, "\n", part), valuesNamed('u', inputs))};
}

/// Every input is a Concat itself.
Job nestedConcat(int inputs) {
  const auto part = [](int i) {
    return fmt::format("a{0} = LeakyRelu<alpha = {0}.5>(x)  u{0} = Concat<axis = 0>(a{0}, x)", i);
  };
  return {fmt::format("{}\ny = Concat<axis = 0>({})", listOf(inputs, "\n", part), valuesNamed('u', inputs))};
}

/// A tree of Adds fits a tree of Adds in every order of their operands, and only the condition says no.
Job commutative(int operators) {
  const auto node = [&](int i) {
    const int id = 2 * operators - i;
    const std::string name = id == 0 ? "y" : fmt::format("t{}", id);
    return id >= operators ? fmt::format("{} = LeakyRelu<alpha = {}.5>(x)", name, id)
                           : fmt::format("{} = Add(t{}, t{})", name, 2 * id + 1, 2 * id + 2);
  };
  const std::function<std::string(int)> pattern = [&](int id) {
    return id >= operators ? fmt::format("leaf{}", id)
                           : fmt::format("Add({}, {})", pattern(2 * id + 1), pattern(2 * id + 2));
  };
  return {listOf(2 * operators + 1, "\n", node),
          fmt::format(
              "graft 1\nrule sum {{\nmatch {{ y = {0} }}\nrequire rank(leaf{1}) == 7\nrewrite {{ y = leaf{1} }}\n}}",
              pattern(0), operators)};
}

struct Outcome {
  double seconds = 0;
  bool gaveUp = false;
};

/// Loads it, finds all sites, applies the rules, and saves.
Outcome run(const Job& job) {
  const TemporaryFolder folder;
  const Path path = folder.path() / "model.onnx";
  saveModel(parseModel(fmt::format("<ir_version: 8, opset_import: [\"\" : 18]> g (float[1, 4] x) => (float[] y) {{{}}}",
                                   job.nodes)),
            path);
  Library library;
  const Rules rules = job.rule.empty() ? library.choose({}) : library.addText("awkward.graft", job.rule);
  if (library.diagnostics().errorCount() > 0) fail("{}", library.diagnostics().render());
  Outcome outcome;
  outcome.seconds = secondsFor([&] {
    Model model = loadModel(path);
    outcome.gaveUp = std::ranges::any_of(findSites(model, rules, library.foldingPasses()), &Findings::gaveUp);
    outcome.gaveUp |= !applyRules(model, rules).warnings.empty();
    saveModel(model, path);
  });
  return outcome;
}

void awkward(benchmark::State& state, Job (*make)(int)) {
  const auto size = static_cast<int>(state.range());
  std::vector<double> growths;
  while (state.KeepRunning()) {
    const Outcome full = run(make(size));
    state.SetIterationTime(full.seconds);
    growths.push_back(full.seconds / run(make(size / 10)).seconds);
    if (full.gaveUp) state.SetLabel("stopped at the step limit");
  }
  state.counters["growth"] = medianOf(growths);
}
BENCHMARK_CAPTURE(awkward, chain, chain)->Arg(200'000)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(awkward, hubUsers, hubUsers)->Arg(50'000)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(awkward, concat, concat)->Arg(10'000)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(awkward, nested_concat, nestedConcat)->Arg(10'000)->UseManualTime()->Iterations(3);
BENCHMARK_CAPTURE(awkward, commutative, commutative)->Arg(20)->Arg(200)->UseManualTime()->Iterations(1);

}  // namespace
}  // namespace graft::bench
