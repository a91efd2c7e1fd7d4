#include "core/refute/refute.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/cancel.h"
#include "core/io/model_writer.h"
#include "core/refute/coverage.h"
#include "core/refute/example_text.h"
#include "core/refute/generate.h"
#include "core/refute/mutate.h"
#include "core/refute/shrink.h"
#include "core/refute/validity.h"
#include "core/rules/compile.h"
#include "core/rules/parser.h"
#include "core/verify/examples.h"
#include "core/verify/rule_run.h"

namespace graft {
namespace {

using namespace refute;
using Outcome = RuleRun::Outcome;

struct Candidate {
  std::string text;
  Model model;
  Specimen specimen;
};

/// Whether a node's results are small, whatever the graph is fed.
bool staysSmall(const Model& model, const Node& node) {
  constexpr double mostElements = 1 << 18;
  const auto isSettled = [&](ValueId id) { return !id || model[id].constant || model[id].facts.elements; };
  if (node.op.is("Range") && !std::ranges::all_of(node.inputs, isSettled)) return false;
  return std::ranges::all_of(node.outputs, [&](ValueId id) {
    double count = 1;
    for (const Dim& size : id ? model[id].facts.type.shape.value_or(Shape()) : Shape())
      count *= static_cast<double>(size.evaluate([](const std::string&) { return 4; }).value_or(4));
    return count <= mostElements;
  });
}

bool isWorthRunning(const Model& model) {
  return std::ranges::all_of(model.nodes(),
                             [&](NodeId id) { return !breaksContract(model, id) && staysSmall(model, model[id]); });
}

class Refuter {
 public:
  Refuter(const Rule& rule, const Checker& checker, const SearchEffort& effort)
      : rule_(rule), checker_(checker), effort_(effort), dice_(rule, effort.seed), coverage_(rule) {
    std::ranges::copy_if(rule.ops, std::back_inserter(definitions_.operators), &Op::definition);
    append(definitions_.operators, rule.declared);
  }

  SearchResult run() && {
    for (const Example& example : rule_.examples) adopt(example);
    explore(effort_.graphs, [&](const Specimen& specimen) { return coverage_.isNovel(specimen) || dice_.chance(0.2); });
    if (result_.ran > 0 && !coverage_.unreached().empty())
      explore(effort_.graphs / 4, [&](const Specimen& specimen) { return coverage_.reachesMore(specimen); });
    std::ranges::sort(result_.opsets);
    // onnxscript's matcher does not say which parts of a pattern it took.
    if (result_.ran > 0 && result_.failure.empty() && !rule_.python) result_.unreached = coverage_.unreached();
    return std::move(result_);
  }

 private:
  /// Checks up to `count` graphs that match and are wanted, or until one fails.
  template <class Wanted>
  void explore(size_t count, Wanted isWanted) {
    // Building and matching a graph costs far less than running it.
    constexpr size_t drawsPerGraph = 30;
    for (size_t draws = count * drawsPerGraph; draws > 0 && count > 0 && result_.failure.empty(); --draws) {
      throwIfStopped(checker_.stop);
      std::optional<Candidate> candidate;
      failureOf([&] { candidate = build(draw()); });
      if (!candidate) continue;
      ++result_.matched;
      if (!isWanted(candidate->specimen)) continue;
      --count;
      check(std::move(*candidate));
    }
  }

  void check(Candidate candidate) {
    const RuleRun run = runRule(candidate.model, rule_, checker_);
    const bool ran = run.outcome == Outcome::Agrees || (run.outcome == Outcome::Fails && failsAgain(candidate));
    coverage_.add(candidate.specimen, ran);
    if (!ran) return;
    ++result_.ran;
    addOnce(result_.opsets, candidate.specimen.sketch.opset);
    if (run.outcome == Outcome::Fails) {
      shrink(std::move(candidate), run.reason);
    } else {
      pool_.push_back(std::move(candidate.specimen));
    }
  }

  /// Starts from a written test. A counterexample lies just outside the rule, so its neighbours probe the conditions.
  void adopt(const Example& example) {
    for (int opset = std::min(runtimeOpset, newestOpset()); opset >= oldestTestedOpset; --opset) {
      for (const bool computeConstants : {true, false}) {
        bool adopted = false;
        failureOf([&] {
          const Model model = buildExample(example, opset, computeConstants);
          if (!example.shouldMatch) {
            Sketch sketch = traceModel(model, example).sketch;
            adopted = !sketch.nodes.empty();
            if (adopted) nearMisses_.push_back(std::move(sketch));
          } else if (std::optional<Specimen> specimen = findSpecimen(model, example, rule_)) {
            pool_.push_back(std::move(*specimen));
            written_ = pool_.size();
            adopted = true;
          }
        });
        if (adopted) return;
      }
    }
  }

  Sketch draw() {
    const Specimen* model =
        pool_.empty() ? nullptr : &pool_[dice_.below(written_ > 0 && dice_.chance(0.3) ? written_ : pool_.size())];
    const int64_t way = model ? dice_.between(0, 9) : 0;
    if (way < 5) {
      Sketch sketch = generate(rule_, way < 3 ? nullptr : model, dice_);
      if (dice_.chance(0.25)) mutate(sketch, dice_);
      return sketch;
    }
    Sketch sketch = way == 5 && !nearMisses_.empty() ? dice_.among(nearMisses_) : model->sketch;
    if (dice_.chance(0.3)) sketch.opset = dice_.opset();
    for (auto changes = dice_.among<int64_t>({1, 1, 2, 2, 3}); changes > 0; --changes) mutate(sketch, dice_);
    return sketch;
  }

  /// Goes by way of the text, so that what is printed is exactly what was run. Nothing for a graph that does not match.
  /// Throws for one that is invalid.
  std::optional<Candidate> buildText(std::string text, int opset) const {
    const Source source{"search", fmt::format("rule search {{\nmatch {{ y = Neg(x) }}\n{}\n}}\n", text)};
    Diagnostics diagnostics;
    FileSyntax file = parseFile(source, diagnostics);
    if (diagnostics.errorCount() > 0) fail("{}", diagnostics.render());
    const Rule holder = compileRule(file.rules.at(0), definitions_, diagnostics);
    if (diagnostics.errorCount() > 0) fail("{}", diagnostics.render());
    const Example& example = holder.examples.at(0);
    Model model = buildExample(example, opset, true);
    std::optional<Specimen> specimen = isWorthRunning(model) ? findSpecimen(model, example, rule_) : std::nullopt;
    if (!specimen) return std::nullopt;
    return Candidate{std::move(text), std::move(model), std::move(*specimen)};
  }

  /// The same, but also nothing for a graph that was built before.
  std::optional<Candidate> build(const Sketch& sketch) {
    std::string text = exampleText(sketch);
    if (!seen_.insert(std::to_string(sketch.opset) + text).second) return std::nullopt;
    std::optional<Candidate> candidate = buildText(std::move(text), sketch.opset);
    if (result_.failure.empty()) ++result_.built;
    return candidate;
  }

  /// A kernel that reads out of bounds gives other numbers each time, which is no fault of the rule's.
  bool failsAgain(const Candidate& candidate) const {
    std::optional<Candidate> again = buildText(candidate.text, candidate.specimen.sketch.opset);
    return again && runRule(again->model, rule_, checker_).outcome == Outcome::Fails;
  }

  void shrink(Candidate smallest, const std::string& reason) {
    constexpr size_t mostRuns = 100;
    result_.failure = reason;
    size_t runs = 0;
    for (bool shrunk = true; shrunk;) {
      shrunk = false;
      for (const Sketch& sketch : simplerThan(smallest.specimen.sketch)) {
        throwIfStopped(checker_.stop);
        std::optional<Candidate> candidate;
        if (runs < mostRuns) failureOf([&] { candidate = build(sketch); });
        if (!candidate) continue;
        ++runs;
        const RuleRun run = runRule(candidate->model, rule_, checker_);
        if (run.outcome != Outcome::Fails) continue;
        smallest = std::move(*candidate);
        result_.failure = run.reason;
        shrunk = true;
        break;
      }
    }
    result_.failure = fmt::format("at opset {}, {}", smallest.specimen.sketch.opset, result_.failure);
    // The run has rewritten the candidate's own model.
    if (const auto again = buildText(smallest.text, smallest.specimen.sketch.opset))
      result_.model = encodeModel(again->model).toString();
    result_.counterexample = std::move(smallest.text);
  }

  const Rule& rule_;
  const Checker& checker_;
  SearchEffort effort_;
  Dice dice_;
  Coverage coverage_;
  /// The declared operators that its graphs may have.
  Definitions definitions_;
  /// The graphs to vary: first the `written_` examples, then all that ran.
  std::vector<Specimen> pool_;
  size_t written_ = 0;
  std::vector<Sketch> nearMisses_;
  std::unordered_set<std::string> seen_;
  SearchResult result_;
};

}  // namespace

SearchResult searchForCounterexample(const Rule& rule, const Checker& checker, const SearchEffort& effort) {
  GRAFT_ASSERT(rule.hasRewrite && !rule.isPass);
  return Refuter(rule, checker, effort).run();
}

}  // namespace graft
