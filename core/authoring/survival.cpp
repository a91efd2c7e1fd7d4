#include "core/authoring/survival.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/match/matcher.h"
#include "core/rules/python_rule.h"
#include "core/sites/scan.h"

namespace graft {
namespace {

/// The nodes of each site, sorted by id.
using Sites = std::vector<std::vector<NodeId>>;

std::vector<NodeId> nodesOf(std::span<const MatchedNode> matched) {
  std::vector<NodeId> nodes = mapped(matched, &MatchedNode::node);
  sortUnique(nodes);
  return nodes;
}

size_t countUnhidden(Sites sites) {
  std::ranges::stable_sort(sites, std::greater(), &std::vector<NodeId>::size);
  std::unordered_map<NodeId, std::vector<const std::vector<NodeId>*>> keptWith;
  size_t count = 0;
  for (const std::vector<NodeId>& site : sites) {
    const NodeId rarest = std::ranges::min(site, {}, [&](NodeId node) { return keptWith[node].size(); });
    if (std::ranges::any_of(keptWith[rarest], [&](const auto* kept) { return std::ranges::includes(*kept, site); }))
      continue;
    for (const NodeId node : site) keptWith[node].push_back(&site);
    ++count;
  }
  return count;
}

class Funnel {
 public:
  Funnel(const Model& model, const Rule& rule, std::stop_token stop)
      : model_(model), rule_(rule), search_(rule), stop_(std::move(stop)) {
    search_.conditions.clear();
    search_.hasRewrite = false;
    search_.python.reset();
    search_.landmarks.clear();
  }

  std::vector<Survivors> run() && {
    for (int index = 0; index < std::ssize(rule_.equations); ++index) {
      if (isInnerLine(index)) count(rule_.equations[index].span, {{false, index}});
    }
    for (auto step = rule_.steps.begin(); step != rule_.steps.end(); ++step)
      count(step->isLoop ? rule_.loops[step->index].span : rule_.equations[step->index].span,
            {rule_.steps.begin(), step + 1});
    if (!rule_.conditions.empty() || rule_.hasRewrite || rule_.python) countConditions();
    std::ranges::stable_sort(lines_, {}, [](const Survivors& line) { return line.span.begin; });
    return std::move(lines_);
  }

 private:
  /// One that the rule's author wrote, that another one reads, and that means something outside a loop.
  bool isInnerLine(int index) const {
    const Equation& equation = rule_.equations[index];
    return equation.span != equation.targets[0].span && !equation.rootOps.empty() &&
           !contains(rule_.steps, SearchStep{false, index}) &&
           std::ranges::none_of(rule_.loops, [&](const Loop& loop) { return loop.span.contains(equation.span); });
  }

  /// Counts the matches of a part of the pattern, and remembers their roots.
  void count(Span span, std::vector<SearchStep> steps) {
    search_.steps = std::move(steps);
    Matcher matcher(model_, search_);
    Sites sites;
    roots_.clear();
    for (const NodeId root : possibleRoots(model_, search_)) {
      throwIfStopped(stop_);
      const std::vector<Attempt> matches = matcher.matches(root);
      for (const Attempt& match : matches) sites.push_back(nodesOf(match.nodes));
      if (!matches.empty()) roots_.push_back(root);
    }
    lines_.push_back({span, countUnhidden(std::move(sites))});
  }

  void countConditions() {
    std::vector<Sites> passed(rule_.python && rule_.python->check ? 1 : rule_.conditions.size());
    Sites accepted;
    std::vector<NodeId> laid;
    size_t next = 0;
    // With one root equation, a root is one site however many ways the pattern lies on it.
    const bool oneAtEachRoot = rule_.steps.size() == 1;
    size_t furthest = 0;
    const Observer observer = [&](const TraceEvent& event) {
      if (event.kind == TraceEvent::Kind::Laid) {
        laid = nodesOf(event.nodes);
        next = 0;
      }
      const bool passes =
          event.kind == TraceEvent::Kind::Assign || (event.kind == TraceEvent::Kind::Condition && isTrue(event.value));
      if (!passes || next == passed.size()) return;
      if (!oneAtEachRoot || next >= furthest) passed[next].push_back(laid);
      furthest = std::max(furthest, ++next);
    };
    Matcher matcher(model_, rule_);
    for (const NodeId root : roots_) {
      throwIfStopped(stop_);
      furthest = 0;
      for (const Attempt& match : matcher.matches(root, {.observer = &observer}))
        accepted.push_back(nodesOf(match.nodes));
    }
    for (size_t i = 0; i < passed.size(); ++i) {
      if (!rule_.python && !rule_.conditions[i].isRequire) continue;
      lines_.push_back({rule_.python ? *rule_.python->check : rule_.conditions[i].span,
                        countUnhidden(std::move(passed[i])), Survivors::After::Condition});
    }
    if (rule_.hasRewrite)
      lines_.push_back({rule_.rewriteSpan, countUnhidden(std::move(accepted)), Survivors::After::Rewrite});
  }

  const Model& model_;
  const Rule& rule_;
  /// The rule as a search, cut down to some of its equations.
  Rule search_;
  std::stop_token stop_;
  std::vector<NodeId> roots_;
  std::vector<Survivors> lines_;
};

}  // namespace

std::vector<Survivors> survivorsOf(const Model& model, const Rule& rule, const std::stop_token& stop) {
  return rule.isPass ? std::vector<Survivors>() : Funnel(model, rule, stop).run();
}

}  // namespace graft
