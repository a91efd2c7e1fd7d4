#include "core/sites/remedies.h"

#include <absl/cleanup/cleanup.h>
#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/graph/lazy_constants.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/match/closeness.h"
#include "core/match/matcher.h"
#include "core/ops/opset_cost.h"
#include "core/rewrite/convert_opset.h"
#include "core/rewrite/driver.h"

namespace graft {
namespace {

/// Whether something that is no constant and no shape flows into `node` from outside the cone.
bool readsData(const Model& model, const std::vector<NodeId>& cone, NodeId node) {
  std::vector<NodeId> above{node};
  for (size_t i = 0; i < above.size(); ++i) {
    for (const ValueId input : model[above[i]].inputs) {
      if (!input || model[input].constant || model[input].facts.elements) continue;
      if (!contains(cone, model[input].producer)) return true;
      addOnce(above, model[input].producer);
    }
  }
  return false;
}

/// The nodes that compute the inputs of `node`, as far as a constant's arithmetic usually reaches.
std::vector<NodeId> computingInputsOf(const Model& model, NodeId node) {
  constexpr size_t mostNodes = 32;
  std::vector<NodeId> cone{node};
  for (size_t i = 0; i < cone.size() && cone.size() < mostNodes; ++i) {
    if (model[cone[i]].op.is("Shape")) continue;
    for (const ValueId input : model[cone[i]].inputs) {
      if (input && model[input].producer && !model[input].constant && cone.size() < 2 * mostNodes)
        addOnce(cone, model[input].producer);
    }
  }
  // Weights are worth computing only where that gives the node itself a constant.
  std::vector<NodeId> feeding{node};
  for (size_t i = 0; i < feeding.size(); ++i) {
    for (const ValueId input : model[feeding[i]].inputs) {
      const NodeId producer = input ? model[input].producer : NodeId();
      if (producer && contains(cone, producer) && !readsData(model, cone, producer)) addOnce(feeding, producer);
    }
  }
  const auto isWeightValue = [&](ValueId input) {
    return input && model[input].constant && isWeight(*model[input].constant);
  };
  std::erase_if(cone, [&](NodeId id) {
    return id == node || (std::ranges::any_of(model[id].inputs, isWeightValue) && !contains(feeding, id));
  });
  return cone;
}

/// `nodes` and those in the margin above them, in the model's order.
std::vector<NodeId> withMargin(const Model& model, std::vector<NodeId> nodes) {
  absl::flat_hash_set<NodeId> seen(nodes.begin(), nodes.end());
  for (size_t level = 0, next = 0; level < RemedyFinder::margin; ++level) {
    for (const size_t end = nodes.size(); next < end; ++next) {
      for (const ValueId input : model[nodes[next]].inputs) {
        if (input && !model[input].constant && model[input].producer && seen.insert(model[input].producer).second)
          nodes.push_back(model[input].producer);
      }
    }
  }
  model.sortNodes(nodes);
  return nodes;
}

/// Those of `nodes` that cannot be converted, or that it would slow down.
std::vector<NodeId> obstaclesToAdvice(Model& model, int opset, const std::vector<NodeId>& nodes) {
  std::vector<NodeId> found = obstaclesToOpset(model, opset, nodes);
  std::ranges::copy_if(nodes, std::back_inserter(found), [&](NodeId id) { return slowsDownAt(model, id, opset); });
  return found;
}

/// The trials for one near miss.
class RemedyTrials {
 public:
  RemedyTrials(Model& model, const Rule& rule, const Site& site)
      : model_(model), rule_(rule), site_(site), result_(firstOutput(model[site.root])), matcher_(model, rule) {}

  void tryShared(const Difference& otherUse) {
    const Remedy remedy{
        .kind = Remedy::Kind::Shared, .name = model_[otherUse.node].op.name(), .span = otherUse.pattern->span};
    if (retry(remedy, otherUse.pattern) && !helpfulShared_) helpfulShared_ = otherUse.pattern;
  }

  void tryOpset(int opset) {
    std::vector<Edit> edits;
    if (failureOf([&] { edits.push_back(convertPart(model_, opset, withMargin(model_, site_.nodes))); })) return;
    const Trial trial(model_, edits);
    retry({Remedy::Kind::Opset, opset});
  }

  void tryRule(const Rule& rule, const std::vector<NodeId>& roots) {
    std::vector<Edit> edits = applyAt(model_, rule, roots).edits;
    const Trial trial(model_, edits);
    if (!edits.empty() && retry({.kind = Remedy::Kind::Rule, .name = rule.name}))
      helpfulRules_.emplace_back(&rule, &roots);
  }

  /// Where several remedies have each helped and none was enough, tries them one after the other.
  void tryTogether() {
    if (remedies_.size() < 2 || std::ranges::any_of(remedies_, &Remedy::completes)) return;
    std::vector<Remedy> steps;
    std::vector<Edit> edits;
    const absl::Cleanup undo = [&] { undoAll(model_, edits); };
    bool matches = false;
    failureOf([&] {
      std::vector<NodeId> nodes = site_.nodes;
      for (const auto& [rule, roots] : helpfulRules_) {
        std::vector<Edit> made = applyAt(model_, *rule, *roots).edits;
        if (!made.empty()) steps.push_back({.kind = Remedy::Kind::Rule, .name = rule->name});
        for (const Edit& edit : made) append(nodes, edit.added);
        std::ranges::move(made, std::back_inserter(edits));
      }
      std::erase_if(nodes, [&](NodeId id) { return !model_[id].alive; });
      for (const Remedy& remedy : remedies_) {
        const bool isOpset = remedy.kind == Remedy::Kind::Opset;
        if (isOpset) edits.push_back(convertPart(model_, remedy.opset, withMargin(model_, nodes)));
        if (isOpset || (helpfulShared_ && remedy.span == helpfulShared_->span)) steps.push_back(remedy);
      }
      const NodeId root = model_[result_].producer;
      matches = root && steps.size() > 1 && matcher_.match(root, {.asIfShared = helpfulShared_});
    });
    if (matches) remedies_.push_back({.kind = Remedy::Kind::Steps, .completes = true, .steps = std::move(steps)});
  }

  std::vector<Remedy> remedies() && { return std::move(remedies_); }

 private:
  /// Returns whether the site is closer.
  bool retry(Remedy remedy, const Pattern* asIfShared = nullptr) {
    const NodeId root = result_ ? model_[result_].producer : NodeId();
    if (!root) return false;
    const size_t before = site_.differences.size();
    std::optional<Attempt> after;
    // A lazy constant that the search reads may turn out not to be computable, and then this is no remedy.
    failureOf([&] {
      after = matcher_.match(root, {.asIfShared = asIfShared});
      if (!after && before > 1)
        after = matcher_.nearest(root, {.budget = differenceBudget(rule_), .asIfShared = asIfShared});
    });
    if (!after || after->faults.size() >= before) return false;
    remedy.completes = after->faults.empty();
    addOnce(remedies_, remedy);
    return true;
  }

  Model& model_;
  const Rule& rule_;
  const Site& site_;
  /// The root's output, which outlives the root.
  ValueId result_;
  Matcher matcher_;
  std::vector<Remedy> remedies_;
  std::vector<std::pair<const Rule*, const std::vector<NodeId>*>> helpfulRules_;
  const Pattern* helpfulShared_ = nullptr;
};

}  // namespace

bool Obstacles::allows(int opset, const ContextClasses* classes) {
  if (const auto known = byOpset_.find(opset); known != byOpset_.end()) return known->second.empty();
  const std::vector<NodeId> nodes = model_.nodes();
  // One node speaks for all that are like it.
  const auto likeness = [&](NodeId id) { return classes ? classes->of(id, 0) : id.index; };
  absl::flat_hash_set<uint32_t> alike;
  std::vector<NodeId> samples;
  std::ranges::copy_if(nodes, std::back_inserter(samples),
                       [&](NodeId id) { return alike.insert(likeness(id)).second; });
  alike.clear();
  for (const NodeId id : obstaclesToAdvice(model_, opset, samples)) alike.insert(likeness(id));
  std::set<NodeId>& found = byOpset_[opset];
  std::ranges::copy_if(nodes, std::inserter(found, found.end()),
                       [&](NodeId id) { return alike.contains(likeness(id)); });
  return found.empty();
}

bool Obstacles::follow(const Impact& impact) {
  const std::vector<NodeId>& touched = impact.seeds();
  std::vector<NodeId> alive = touched;
  std::erase_if(alive, [&](NodeId id) { return !model_[id].alive; });
  bool changed = false;
  for (auto& [opset, found] : byOpset_) {
    const bool allowed = found.empty();
    for (const NodeId id : touched) found.erase(id);
    for (const NodeId id : obstaclesToAdvice(model_, opset, alive)) found.insert(id);
    changed |= found.empty() != allowed;
  }
  return changed;
}

RemedyFinder::Prerequisites RemedyFinder::prerequisitesFor(const Site& site, std::vector<NodeId>& concerned) const {
  using enum DifferenceKind;
  Prerequisites prerequisites;
  const auto plan = [&](const Rule* rule, const std::vector<NodeId>& roots) {
    Prerequisite& prerequisite = prerequisites[rule->name];
    prerequisite.rule = rule;
    append(prerequisite.roots, roots);
  };
  for (const Difference& difference : site.differences) {
    if (difference.kind == Opset) continue;
    if (difference.kind == NotConstant || difference.kind == Unproven) {
      const std::vector<NodeId> cone = computingInputsOf(model_, difference.node);
      append(concerned, cone);
      for (const Rule* helper : helpers_) plan(helper, cone);
    }
    // Another rule may take away the node to blame, the other user, or a node that makes two equal values look
    // different.
    std::vector<NodeId> culprits{difference.kind == OtherUse ? difference.other : difference.node};
    if (difference.kind == Binding || difference.kind == Operand || difference.kind == NotConstant ||
        difference.kind == MissingNode) {
      for (const ValueId input : model_[difference.node].inputs)
        culprits.push_back(input ? model_[input].producer : NodeId());
    }
    std::erase(culprits, NodeId());
    append(concerned, culprits);
    for (const NodeId culprit : culprits) {
      for (const Match& match : removers_(culprit)) {
        plan(match.rule, match.site->witnesses);
        plan(match.rule, {match.site->root});
      }
    }
  }
  return prerequisites;
}

std::vector<int64_t> RemedyFinder::likenessOf(const Rule& rule, const Site& site,
                                              const Prerequisites& prerequisites) const {
  const auto numberOf = [](const void* address) { return reinterpret_cast<int64_t>(address); };
  std::vector<int64_t> code{numberOf(&rule), classes_->of(site.root), std::ssize(site.differences)};
  for (const Difference& difference : site.differences)
    code.insert(code.end(),
                {static_cast<int64_t>(difference.kind), numberOf(difference.pattern), difference.neededOpset});
  for (const auto& [name, prerequisite] : prerequisites) {
    std::vector<NodeId> roots = prerequisite.roots;
    sortUnique(roots);
    code.insert(code.end(), {numberOf(prerequisite.rule), std::ssize(roots)});
    for (const NodeId root : roots) {
      code.push_back(classes_->of(root));
      classes_->addPlace(root, site.root, code);
    }
  }
  return code;
}

std::vector<Remedy> RemedyFinder::tryAll(const Rule& rule, const Site& site, const Prerequisites& prerequisites) {
  RemedyTrials miss(model_, rule, site);
  for (const Difference& difference : site.differences) {
    if (difference.kind == DifferenceKind::OtherUse) miss.tryShared(difference);
  }
  for (const Difference& difference : site.differences) {
    if (difference.neededOpset > 0 && obstacles_.allows(difference.neededOpset, classes_))
      miss.tryOpset(difference.neededOpset);
  }
  for (const auto& [name, prerequisite] : prerequisites) miss.tryRule(*prerequisite.rule, prerequisite.roots);
  miss.tryTogether();
  return std::move(miss).remedies();
}

RemedyFinder::Result RemedyFinder::find(const Rule& rule, const Site& site) {
  Result result{.concerned = site.nodes};
  result.concerned.push_back(site.root);
  const Prerequisites prerequisites = prerequisitesFor(site, result.concerned);
  const bool mayShare = classes_ && rule.steps.size() == 1 && rule.depth <= ContextClasses::reaches.back();
  const std::vector<int64_t> likeness = mayShare ? likenessOf(rule, site, prerequisites) : std::vector<int64_t>();
  if (const auto known = known_.find(likeness); mayShare && known != known_.end()) {
    result.remedies = known->second;
    return result;
  }
  const ReadSet reads;
  // Opening a model should read no weights, and most rules ask only for their shapes.
  const LazyConstants lazy;
  result.remedies = tryAll(rule, site, prerequisites);
  if (mayShare && reads.sawOnlyNearby()) known_.emplace(likeness, result.remedies);
  return result;
}

}  // namespace graft
