// A search in depth over edits: a rule is applied, what it makes is lowered in turn, and at a dead end all of that is
// undone. So rules may go through operators that the target lacks, and may undo each other, and a node that cannot be
// helped stays whole. Rewrites are made at the opset that the model has, where each can be checked.
#include "core/rewrite/lowering.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>

#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/transaction.h"
#include "core/io/ir_version.h"
#include "core/match/roots.h"
#include "core/ops/definition.h"
#include "core/rewrite/pass.h"
#include "core/rewrite/static_values.h"

namespace graft {
namespace {

/// Such a pass leaves the nodes of the body to be lowered on their own, since it is progress even if some cannot be.
bool opensBody(const Rule& rule) {
  return rule.isPass && oneOf(rule.name, {"inline_functions", "known_branch", "unroll_loop"});
}

class Lowerer {
 public:
  Lowerer(Model& model, const std::function<Rules()>& rules, std::stop_token stop)
      : model_(model), getRules_(rules), stop_(std::move(stop)) {}
  Lowerer(const Lowerer&) = delete;
  Lowerer& operator=(const Lowerer&) = delete;
  ~Lowerer() { undoTo(0); }  // NOLINT(bugprone-exception-escape): only lack of memory can throw.

  Lowering run(const Target& target, LoweringScope scope) && {
    using enum LoweringScope::Kind;
    const auto lacked = [&] { return lackedBy(model_, target, model_.nodes()); };
    if (scope.kind == Nodes) {
      settle(target, [&] {
        std::vector<Obstacle> found = lacked();
        // By name, as in Target::lists().
        std::erase_if(
            found, [&](const Obstacle& item) { return scope.op && model_[item.node].op.name() != scope.op->name(); });
        return found;
      });
    } else {
      // Rules have most to work with at the newer of the two opsets.
      if (scope.kind == All && model_.opset() > target.opset) settle(target, lacked);
      convert(target);
      if (scope.kind == All) settle(target, lacked);
      if (model_.opset() == target.opset && (scope.kind == All || target.opset <= oldOpset_)) lowerIrVersion();
    }
    return {{std::exchange(edits_, {})}, std::move(deadEnds_)};
  }

 private:
  using Selection = std::function<std::vector<Obstacle>()>;

  /// One rule that has been applied on the way to a node.
  struct Link {
    const Rule* rule;
    /// The node that it took.
    NodeId node;
    const Link* before;
  };

  void convert(const Target& target) {
    if (model_.opset() == target.opset) return;
    settle(target, [&] { return withNewerBodies(target); });
    const Target opsetAlone{.opset = target.opset};
    const auto obstacles = [&] { return lackedBy(model_, opsetAlone, model_.nodes()); };
    bool isClear = settle(target, obstacles);
    if (!isClear && target.operators) isClear = settle(opsetAlone, obstacles);
    if (isClear) edits_.push_back(convertOpset(model_, target.opset));
  }

  /// The unlisted nodes of declared operators whose bodies could not be written any more after the conversion.
  std::vector<Obstacle> withNewerBodies(const Target& target) const {
    std::vector<Obstacle> found;
    for (const NodeId id : model_.nodes()) {
      if (!hasDeclaredBody(model_, model_[id]) || !isUnlisted(model_, target, id)) continue;
      if (const auto why = failureOf([&] { expandBody(model_, id, target.opset); })) found.push_back({id, *why});
    }
    return found;
  }

  /// As a part of the conversion, if that came last.
  void lowerIrVersion() {
    const int64_t version = leastIrVersion(model_);
    if (version == model_.irVersion) return;
    Transaction transaction(model_, "convert_opset");
    transaction.edit().kind = Edit::Kind::Conversion;
    transaction.setIrVersion(version);
    Edit edit = transaction.commit();
    if (edits_.empty() || edits_.back().kind != Edit::Kind::Conversion) {
      edits_.push_back(std::move(edit));
    } else {
      std::ranges::move(edit.changes, std::back_inserter(edits_.back().changes));
    }
  }

  /// Lowers the selected nodes for as long as that gets anywhere. Returns whether none is left.
  bool settle(const Target& target, const Selection& select) {
    constexpr int mostRounds = 100;
    for (int round = 0;; ++round) {
      const std::vector<NodeId> nodes = mapped(select(), &Obstacle::node);
      if (nodes.empty() || round == mostRounds || !model_.faults.empty()) return nodes.empty();
      if (!rules_) rules_ = getRules_();
      const size_t before = edits_.size();
      // Consumers first, so that a rule sees the nodes above its root as they were.
      for (const NodeId id : nodes | std::views::reverse) {
        trialsLeft_ = mostTrials;
        deadEnd_.clear();
        if (!lowerNode(target, id, nullptr) && !deadEnd_.empty()) deadEnds_.try_emplace(id, deadEnd_);
      }
      if (edits_.size() == before) openBodies(nodes);
      if (edits_.size() == before) return false;
    }
  }

  bool lacks(const Target& target, NodeId id) { return model_[id].alive && !lackedBy(model_, target, {id}).empty(); }

  /// Changes nothing unless it succeeds.
  bool lowerNode(const Target& target, NodeId id, const Link* chain) {
    throwIfStopped(stop_);
    if (!lacks(target, id)) return true;
    const size_t start = edits_.size();
    if (foldOperands(id) && !lacks(target, id)) return true;
    for (const Rule* rule : *rules_) {
      if (opensBody(*rule) || !mayFollow(*rule, chain)) continue;
      for (const NodeId root : rootsFor(*rule, id)) {
        const size_t mark = edits_.size();
        if (trialsLeft_ > 0 && apply(*rule, root) && !model_[id].alive && lowerMade(target, {rule, id, chain}))
          return true;
        undoTo(mark);
      }
    }
    undoTo(start);
    if (chain && deadEnd_.empty()) deadEnd_ = describeDeadEnd(target, id, *chain);
    return false;
  }

  /// For the last edit.
  bool lowerMade(const Target& target, const Link& chain) {
    --trialsLeft_;
    std::vector<NodeId> made = mapped(lackedBy(model_, target, edits_.back().added), &Obstacle::node);
    model_.sortNodes(made);
    const bool isExplained = !deadEnd_.empty();
    const bool holds =
        std::ranges::all_of(made | std::views::reverse, [&](NodeId id) { return lowerNode(target, id, &chain); });
    if (holds && !isExplained) deadEnd_.clear();
    return holds;
  }

  /// Names each operator on the way to `id`, since any of them would have ended it. Empty if that was a circle.
  std::string describeDeadEnd(const Target& target, NodeId id, const Link& chain) const {
    const auto missingOf = [&](NodeId node) {
      const std::string missing = missingIn(target, Call(model_, node));
      return missing.empty() ? model_[node].op.name() : missing;
    };
    std::vector way{id};
    const Link* first = &chain;
    for (; first->before; first = first->before) way.push_back(first->node);
    std::vector<std::string> needs;
    for (const NodeId node : way | std::views::reverse) addOnce(needs, missingOf(node));
    std::erase(needs, missingOf(first->node));
    return needs.empty() ? "" : fmt::format("`{}` would need {}", first->rule->name, joinWords(needs, "or"));
  }

  /// A rule that comes up again has gone in a circle, unless it works by taking one part at a time.
  static bool mayFollow(const Rule& rule, const Link* chain) {
    constexpr int mostRepeats = 8;
    int repeats = 0;
    for (; chain && chain->rule == &rule; chain = chain->before) ++repeats;
    for (; chain; chain = chain->before) {
      if (chain->rule == &rule) return false;
    }
    return repeats < mostRepeats;
  }

  /// A user's rule may have the node anywhere in its pattern.
  std::vector<NodeId> rootsFor(const Rule& rule, NodeId id) const {
    if (rule.isPass) return {id};
    if (rule.span.source->builtIn)
      return contains(rule.root().rootOps, model_[id].op) ? std::vector{id} : std::vector<NodeId>();
    std::vector<NodeId> roots = possibleRootsNear(model_, rule, {id});
    addOnce(roots, id);
    return roots;
  }

  bool apply(const Rule& rule, NodeId root) {
    std::vector<Edit> made = applyAt(model_, rule, {root}).edits;
    std::ranges::move(made, std::back_inserter(edits_));
    return !made.empty();
  }

  bool applyPass(std::string_view name, NodeId id) {
    const auto isIt = [&](const Rule* rule) { return rule->isPass && rule->name == name; };
    const auto found = std::ranges::find_if(*rules_, isIt);
    return found != rules_->end() && apply(**found, id);
  }

  /// Returns whether there was anything to fold.
  bool foldOperands(NodeId id) {
    const size_t before = edits_.size();
    // NOLINTNEXTLINE(modernize-loop-convert): folding changes them.
    for (size_t slot = 0; slot < model_[id].inputs.size(); ++slot) {
      for (const NodeId above : nodesToFold(model_, model_[id].inputs[slot])) {
        if (!applyPass("fold_shapes", above)) applyPass("fold_constants", above);
      }
    }
    return edits_.size() > before;
  }

  /// The last resort, for nodes that nothing else removes: their bodies, and the functions that they stand in, are put
  /// in place. That gives a function's nodes the attributes, constants and types of each call.
  void openBodies(const std::vector<NodeId>& left) {
    constexpr size_t mostNodes = 2'000'000;
    absl::flat_hash_set<GraphId> functions;
    for (const NodeId id : left) {
      if (!model_[id].alive) continue;
      if (const GraphId root = model_.rootOf(model_[id].graph); root != Model::mainGraph) functions.insert(root);
      if (const GraphId callee = model_.calleeOf(model_[id])) functions.insert(callee);
      if (model_[id].bodies().empty()) continue;
      const size_t mark = edits_.size();
      foldOperands(id);
      if (!applyPass("known_branch", id) && !applyPass("unroll_loop", id)) undoTo(mark);
    }
    if (functions.empty()) return;
    for (const NodeId call : callsLeadingTo(std::move(functions))) {
      throwIfStopped(stop_);
      if (model_.nodeCount() < mostNodes) applyPass("inline_functions", call);
    }
    Transaction transaction(model_, "dead_code");
    makeDeadCode(model_)->sweep(transaction);
    if (!transaction.edit().changes.empty()) edits_.push_back(transaction.commit());
  }

  /// Those outside any function.
  std::vector<NodeId> callsLeadingTo(absl::flat_hash_set<GraphId> functions) const {
    std::vector<NodeId> calls = model_.nodes();
    std::erase_if(calls, [&](NodeId id) { return !model_.calleeOf(model_[id]); });
    const auto leadsThere = [&](NodeId id) { return functions.contains(model_.calleeOf(model_[id])); };
    for (size_t known = 0; std::exchange(known, functions.size()) != functions.size();) {
      for (const NodeId id : calls) {
        if (leadsThere(id)) functions.insert(model_.rootOf(model_[id].graph));
      }
    }
    std::erase_if(calls,
                  [&](NodeId id) { return !leadsThere(id) || model_.rootOf(model_[id].graph) != Model::mainGraph; });
    return calls;
  }

  void undoTo(size_t count) {
    undoAll(model_, std::span(edits_).subspan(count));
    edits_.resize(count);
  }

  /// For one node of the model.
  static constexpr int mostTrials = 1000;

  Model& model_;
  const std::function<Rules()>& getRules_;
  std::stop_token stop_;
  int oldOpset_ = model_.opset();
  std::optional<Rules> rules_;
  std::vector<Edit> edits_;
  int trialsLeft_ = 0;
  /// The first one for the node in hand.
  std::string deadEnd_;
  std::unordered_map<NodeId, std::string> deadEnds_;
};

}  // namespace

bool isUnlisted(const Model& model, const Target& target, NodeId node) {
  return !target.lists(model[node].op) && model.rootOf(model[node].graph) == Model::mainGraph;
}

std::vector<Obstacle> lackedBy(Model& model, const Target& target, const std::vector<NodeId>& nodes) {
  std::vector<Obstacle> found;
  std::vector<NodeId> listed;
  for (const NodeId id : nodes) {
    if (isUnlisted(model, target, id)) {
      found.push_back({id, "the target lacks " + model[id].op.name()});
    } else {
      listed.push_back(id);
    }
  }
  if (model.opset() == target.opset || listed.empty()) return found;
  std::ranges::move(explainObstacles(model, target.opset, listed), std::back_inserter(found));
  std::ranges::sort(found, [&](NodeId a, NodeId b) { return model.before(a, b); }, &Obstacle::node);
  return found;
}

Lowering lower(Model& model, const Target& target, LoweringScope scope, const std::function<Rules()>& rules,
               const std::stop_token& stop) {
  if (model.opset() != target.opset) checkOpsets(model, target.opset);
  // The way may lead through operators that the model's target would keep rules from making.
  const absl::Cleanup restore = [&, chosen = std::exchange(model.target, nullptr)] { model.target = chosen; };
  return Lowerer(model, rules, stop).run(target, scope);
}

bool isLoweringRule(const Rule& rule) {
  return rule.span.source->builtIn && (rule.topic.starts_with("lower_") || rule.name == "inline_definition");
}

}  // namespace graft
