// Random patterns on random graphs, against a matcher that is too simple to be wrong.
#include <set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/match/trace.h"
#include "core/verify/inputs.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

struct ToyNode {
  std::string name, op;
  std::vector<std::string> inputs;
};

/// The constant N is the value `kN`.
struct ToyGraph {
  std::vector<ToyNode> nodes;

  Model model() const {
    std::string text = "g (float[4] x, float[4] z) => (float[] " + nodes.back().name + ") <float k0 = {0}";
    for (int i = 1; i < 10; ++i) text += fmt::format(", float k{0} = {{{0}}}", i);
    text += "> {\n";
    for (const ToyNode& node : nodes) text += fmt::format("{} = {}({})\n", node.name, node.op, join(node.inputs));
    return modelOf(text + "}");
  }
};

/// `head` is a name, `_`, a digit, an operator, or `|`.
struct ToyPattern {
  std::string head;
  std::vector<ToyPattern> items;
  bool optional = false;

  std::string text() const {
    if (items.empty()) return head;
    const auto parts = mapped(items, &ToyPattern::text);
    return head == "|" ? "(" + join(parts, " | ") + ")" : head + (optional ? "?(" : "(") + join(parts) + ")";
  }
};

std::string pick(Random& random, const std::vector<std::string>& items) {
  return items[random.between(0, std::ssize(items) - 1)];
}
size_t arityOf(const std::string& op) { return oneOf(op, {"Add", "Mul", "Sub", "Div"}) ? 2 : 1; }
std::string anyOperator(Random& random) { return pick(random, {"Relu", "Neg", "Add", "Add", "Sub"}); }

ToyPattern randomPattern(Random& random, int depth, bool isRoot) {
  if (!isRoot && (depth == 0 || random.uniform() < 0.3)) return {pick(random, {"a", "a", "b", "b", "c", "_", "1"})};
  if (depth > 0 && random.uniform() < 0.3)
    return {"|", {randomPattern(random, depth - 1, isRoot), randomPattern(random, depth - 1, isRoot)}};
  ToyPattern call{anyOperator(random), {}, !isRoot && random.uniform() < 0.25};
  while (call.items.size() < arityOf(call.head))
    call.items.push_back(randomPattern(random, std::max(depth - 1, 0), false));
  return call;
}

struct Solution {
  std::map<std::string, std::string> names;
  std::set<std::string> nodes;
};

std::vector<Solution> allSolutions(const ToyGraph& graph, const ToyPattern& pattern, const std::string& value,
                                   Solution known) {
  if (pattern.items.empty()) {
    const bool fits =
        pattern.head == "_" ||
        (pattern.head == "1" ? value == "k1" : known.names.emplace(pattern.head, value).first->second == value);
    return fits ? std::vector{known} : std::vector<Solution>();
  }
  std::vector<Solution> found;
  if (pattern.head == "|") {
    for (const ToyPattern& item : pattern.items) append(found, allSolutions(graph, item, value, known));
    return found;
  }
  if (pattern.optional) found = allSolutions(graph, pattern.items[0], value, known);
  const ToyNode* node = findNamed(graph.nodes, value);
  if (!node || node->op != pattern.head || !known.nodes.insert(value).second) return found;
  for (size_t turn = 0; turn < (node->op == "Add" ? 2U : 1U); ++turn) {
    std::vector partial{known};
    for (size_t i = 0; i < pattern.items.size(); ++i) {
      for (const Solution& start : std::exchange(partial, {}))
        append(partial, allSolutions(graph, pattern.items[i], node->inputs[i ^ turn], start));
    }
    append(found, partial);
  }
  return found;
}

/// A chain with a literal at most nodes, and its pattern.
std::pair<ToyGraph, std::string> randomChain(Random& random, int length) {
  ToyGraph graph;
  std::string pattern = "v";
  for (int i = 0; i < length; ++i) {
    ToyNode node{fmt::format("n{}", i),
                 pick(random, {"Add", "Mul", "Sub", "Div", "Add", "Mul", "Relu", "Sigmoid"}),
                 {i == 0 ? "x" : graph.nodes.back().name}};
    const int64_t literal = random.between(1, 8);
    if (arityOf(node.op) == 2) node.inputs.push_back(fmt::format("k{}", literal));
    pattern = fmt::format("{}({}{})", node.op, pattern, arityOf(node.op) == 2 ? fmt::format(", {}", literal) : "");
    graph.nodes.push_back(node);
  }
  return {graph, pattern};
}

void damage(ToyGraph& graph, Random& random, const std::string& name) {
  const auto node = std::ranges::find(graph.nodes, name, &ToyNode::name);
  const int64_t kind = random.between(node->inputs.size() == 2 ? 0 : 2, name == "n0" ? 2 : 4);
  if (kind == 0) node->inputs[1] = "k9";
  if (kind == 1) node->inputs[1] = "z";
  if (kind == 2) node->op = node->inputs.size() == 2 ? "Pow" : "Abs";
  if (kind < 3) return;
  const ToyNode added{name + "_new", "Tanh", {node->inputs[0]}};
  if (kind == 3) node->inputs[0] = added.name;
  graph.nodes.insert(node, added);
}

void repair(ToyGraph& graph, const Difference& difference) {
  const auto node = std::ranges::find(graph.nodes, difference.nodeName, &ToyNode::name);
  switch (difference.kind) {
    case DifferenceKind::Op:
      node->op = difference.expected;
      node->inputs.resize(arityOf(node->op), "k" + std::string(difference.pattern->items.back().span.text()));
      break;
    case DifferenceKind::Constant:
    case DifferenceKind::NotConstant: node->inputs.at(1) = "k" + difference.expected; break;
    case DifferenceKind::OtherUse:
      std::erase_if(graph.nodes, [&](const ToyNode& user) { return user.name == difference.found; });
      break;
    case DifferenceKind::ExtraNode:
      for (ToyNode& user : graph.nodes) std::ranges::replace(user.inputs, node->name, std::string(node->inputs[0]));
      graph.nodes.erase(node);
      break;
    default: break;
  }
}

class MatcherPropertyTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void agreesWithExhaustiveSearch() {
    constexpr int patternCount = 300;
    Random random(1);
    std::vector<ToyPattern> patterns;
    std::string text;
    for (int i = 0; i < patternCount; ++i) {
      text += fmt::format("rule r{} {{ match {{ y = {} }} }}\n", i,
                          patterns.emplace_back(randomPattern(random, 3, true)).text());
    }
    const RuleText rules(text);
    int matches = 0;
    for (int round = 0; round < 20; ++round) {
      ToyGraph graph;
      for (std::vector<std::string> values{"x", "k1"}; graph.nodes.size() < 10;
           values.push_back(graph.nodes.back().name)) {
        ToyNode& node = graph.nodes.emplace_back(fmt::format("n{}", values.size()), anyOperator(random));
        while (node.inputs.size() < arityOf(node.op))
          node.inputs.push_back(pick(random, {pick(random, values), values.back()}));
      }
      const Model model = graph.model();
      for (int i = 0; i < patternCount; ++i) {
        Matcher matcher(model, *rules.rules()[i]);
        for (const NodeId root : model.nodes()) {
          const std::vector<Solution> solutions = allSolutions(graph, patterns[i], labelOf(model, root), {});
          const std::optional<Attempt> found = matcher.match(root);
          QVERIFY2(found.has_value() != solutions.empty(), patterns[i].text().c_str());
          QCOMPARE(traceMatch(model, *rules.rules()[i], root).back().holds, found.has_value());
          if (!found) continue;
          const Site site = describe(model, *found);
          Solution ours{{}, {site.nodeNames.begin(), site.nodeNames.end()}};
          for (const Binding& binding : site.bindings) ours.names[binding.name] = binding.text;
          ours.names.erase("y");
          QVERIFY(std::ranges::any_of(solutions, [&](const Solution& other) {
            return other.names == ours.names && other.nodes == ours.nodes;
          }));
          ++matches;
        }
      }
    }
    QVERIFY(matches > 3000);
  }

  void repairingTheDifferencesGivesAMatch() {
    Random random(2);
    for (int round = 0; round < 300; ++round) {
      const int length = static_cast<int>(random.between(5, 10));
      auto [graph, pattern] = randomChain(random, length);
      const RuleText rule = RuleText::probe("match { y = " + pattern + " }\nrewrite { y = Neg(v) }");
      std::set<int64_t> places;
      for (int64_t i = random.between(1, length < 9 ? 2 : 3); i > 0; --i) places.insert(random.between(0, length - 1));
      for (const int64_t place : places) damage(graph, random, fmt::format("n{}", place));
      Model broken = graph.model();
      const Findings found = rule.findIn(broken);
      QVERIFY2(found.matches.empty() && !found.nearMisses.empty(), pattern.c_str());
      QVERIFY2(found.nearMisses[0].differences.size() <= places.size(), blameOf(found.nearMisses[0]).c_str());
      for (const Difference& difference : found.nearMisses[0].differences) repair(graph, difference);
      Model mended = graph.model();
      QVERIFY2(rule.findIn(mended).matches.size() == 1, (pattern + ": " + blameOf(found.nearMisses[0])).c_str());
    }
  }
};

GRAFT_TEST(MatcherPropertyTest);

}  // namespace
}  // namespace graft::test

#include "matcher_property_test.moc"
