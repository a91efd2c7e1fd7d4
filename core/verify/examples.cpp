#include "core/verify/examples.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/codec.h"
#include "core/ops/infer_model.h"
#include "core/rewrite/commit.h"
#include "core/rules/evaluator.h"
#include "core/sites/scan.h"
#include "core/verify/inputs.h"
#include "core/verify/rule_run.h"

namespace graft {
namespace {

TensorPtr seeded(const ExampleInput& input, const Sizes& sizes, Random& random) {
  const int64_t count = elementCount(sizes).value_or(INT64_MAX);
  if (count > 16 * longestList || !isPlain(input.type)) fail("Graft cannot make up the constant `{}`", input.name);
  std::vector<double> numbers(count);
  for (double& number : numbers) {
    // Floats keep away from zero, so that they can divide.
    const double sign = random.uniform() < 0.5 ? -1 : 1;
    number = isFloat(input.type) ? sign * (0.25 + random.uniform())
                                 : static_cast<double>(random.between(input.type == DataType::Bool ? 0 : 1,
                                                                      input.type == DataType::Bool ? 1 : 9));
  }
  return Tensor::ofNumbers(input.type, sizes, numbers);
}

ValueId addInput(Transaction& transaction, Model& model, const ExampleInput& input, Random& random) {
  Type type{input.type};
  if (input.shape) {
    type.shape = mapped(*input.shape, [](const Pattern& size) {
      return size.number.whole ? Dim(*size.number.whole) : size.text == "_" ? Dim::fresh() : Dim::named(size.text);
    });
  }
  const ValueId id = transaction.addValue(Model::mainGraph, input.name, {type});
  if (input.constant) {
    transaction.defineConstant(id, seeded(input, knownSizes(type.shape.value_or(Shape())).value_or(Sizes()), random),
                               0);
  } else {
    model.mutate(id).declared = std::make_shared<Type>(type);
    transaction.addGraphInput(Model::mainGraph, {id, encodeDeclaration(type)});
  }
  return id;
}

bool mentionsOpset(const Difference& difference) {
  return difference.kind == DifferenceKind::Opset ||
         (difference.kind == DifferenceKind::Condition && difference.expected.find("opset") != std::string::npos);
}

bool isStandard(const Model& model) {
  return std::ranges::all_of(model.nodes(), [&](NodeId id) { return model[id].op.domain().empty(); });
}

class ExampleRun {
 public:
  ExampleRun(const Rule& rule, const Example& example, const Checker& checker)
      : rule_(rule), example_(example), checker_(checker), result_{&example} {}

  ExampleResult run() && {
    for (int opset = oldestTestedOpset; opset <= newestOpset() && result_.failure.empty(); ++opset) {
      const std::string failure = tryAt(opset);
      if (!failure.empty()) result_.failure = fmt::format("at opset {}, {}", opset, failure);
    }
    if (result_.failure.empty() && result_.opsets.empty()) result_.failure = "no opset can express it: " + obstacle_;
    if (result_.failure.empty() && !ran_ && !whyNotRun_.empty()) result_.failure = "it never ran: " + whyNotRun_;
    return std::move(result_);
  }

 private:
  /// `Transpose(w)` may be the node that the rule is about, and `Abs(v)` only a way to make a variance. So both
  /// readings are built: an example has to match in one, and a counterexample in neither.
  std::string tryAt(int opset) {
    std::string failure;
    bool built = false;
    for (const bool computeConstants : {true, false}) {
      Model model;
      try {
        model = buildExample(example_, opset, computeConstants);
      } catch (const Error& error) {
        obstacle_ = error.what();
        continue;
      }
      const Scan found = scan(model, rule_);
      if (!found.matches.empty()) {
        result_.opsets.push_back(opset);
        return example_.shouldMatch ? checkRewrite(model, opset) : "it matches at " + found.matches[0].name;
      }
      const std::vector<NodeId> nodes = model.nodesOf(Model::mainGraph);
      const Site closest = !found.nearMisses.empty() ? found.nearMisses[0]
                           : nodes.empty()           ? Site()
                                                     : explain(model, rule_, nodes.back());
      if (example_.shouldMatch && std::ranges::any_of(closest.differences, mentionsOpset)) {
        obstacle_ = std::ranges::find_if(closest.differences, mentionsOpset)->message;
        return {};
      }
      built = true;
      if (example_.shouldMatch && failure.empty())
        failure = "it does not match: " + join(mapped(closest.differences, &Difference::message), "; ");
    }
    if (built) result_.opsets.push_back(opset);
    return failure;
  }

  std::string checkRewrite(Model& model, int opset) {
    if (!rule_.hasRewrite) return {};
    const bool wasStandard = isStandard(model);
    const RuleRun run = runRule(model, rule_, checker_);
    using enum RuleRun::Outcome;
    if (run.outcome == Agrees) result_.runAt.push_back(opset);
    ran_ |= run.outcome != NotRun;
    // Another example may have a kernel, except for an operator that is meant for other hardware or a newer runtime.
    if (run.outcome == NotRun && wasStandard && isStandard(model) && opset <= runtimeOpset) whyNotRun_ = run.reason;
    return run.outcome == Fails || run.outcome == Left ? run.reason : "";
  }

  const Rule& rule_;
  const Example& example_;
  const Checker& checker_;
  ExampleResult result_;
  std::string obstacle_, whyNotRun_;
  bool ran_ = false;
};

}  // namespace

Model buildExample(const Example& example, int opset, bool computeConstants) {
  Model model;
  model.irVersion = std::max<int64_t>(irVersionFor(opset), 4);
  const GraphId graph = model.create(Graph{.name = "example", .opsets = {{"", opset}}});
  {
    Transaction transaction(model, "");
    Random random(1);
    std::vector<Datum> slots(example.slots.size());
    for (size_t i = 0; i < example.inputs.size(); ++i)
      slots[i] = addInput(transaction, model, example.inputs[i], random);
    Plan plan(model, graph, computeConstants);
    Evaluator evaluator(plan.context(), slots);
    for (const Statement& statement : example.body) {
      if (const Datum value = evaluator.assign(statement); value.is<Unproven>())
        fail("{}", *value.get<Unproven>()->why);
    }

    // Each named value keeps its name, and those that nothing reads are the outputs.
    std::vector<Substitution> results;
    for (size_t slot = example.inputs.size(); slot < slots.size(); ++slot) {
      for (const Datum& item : slots[slot].is<List>() ? *slots[slot].get<List>()->items : std::vector{slots[slot]}) {
        const auto* planned = item.get<Planned>();
        if (!planned || contains(mapped(results, &Substitution::value), static_cast<int>(planned->index))) continue;
        results.push_back({transaction.addValue(graph, example.slots[slot]), static_cast<int>(planned->index)});
      }
    }
    if (results.empty()) fail("it has no operator");
    for (const int index : plan.nodesFor(mapped(results, &Substitution::value))) {
      if (const auto& refusal = plan.node(index).refusal) fail("{}", refusal->message);
    }
    graft::computeConstants(plan, results);
    build(transaction, plan, results, Node{.graph = graph, .order = Model::orderStep});
    std::vector<Declaration> outputs;
    for (const Substitution& result : results) {
      if (model[result.replaced].isUsed() || !model[result.replaced].producer) continue;
      outputs.push_back({result.replaced, encodeDeclaration({plan.value(result.value).facts.type.element})});
    }
    transaction.finishGraph(graph, std::move(outputs));
    transaction.commit();
  }
  inferModel(model);
  return model;
}

ExampleResult runExample(const Rule& rule, const Example& example, const Checker& checker) {
  return ExampleRun(rule, example, checker).run();
}

}  // namespace graft
