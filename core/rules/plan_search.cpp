// Decides how a pattern is searched. The matcher works from a root towards producers, so each further root must be
// reachable, through consumers, from a name that is already bound.
#include <set>

#include "core/base/algorithm.h"
#include "core/rules/compile.h"

namespace graft {
namespace {

/// A call that two lines read is one node, and so one landmark.
struct CallLandmark : Landmark {
  const Pattern* call = nullptr;
};

/// What lies at and above a pattern, through the equations that it refers to.
struct Summary {
  std::vector<Op> firstOps;
  std::vector<CallLandmark> landmarks;
  std::map<int, Anchor> names;
  int depth = 0, size = 0;

  void addLandmarks(const Summary& other, int distance) {
    constexpr size_t mostLandmarks = 64;
    for (CallLandmark landmark : other.landmarks) {
      landmark.depth += distance;
      if (const auto same = std::ranges::find(landmarks, landmark.call, &CallLandmark::call); same != landmarks.end()) {
        same->depth = std::min(same->depth, landmark.depth);
      } else if (landmarks.size() < mostLandmarks) {
        landmarks.push_back(std::move(landmark));
      }
    }
  }

  void addNames(const Summary& other, int distance, bool certain) {
    for (const auto& [slot, anchor] : other.names) {
      Anchor& own = names[slot];
      own = {slot, std::max(own.depth, anchor.depth + distance), own.certain || (certain && anchor.certain)};
    }
  }
};

/// Keeps the landmarks that `others` has too, each as often as both have it.
void keepCommon(std::vector<CallLandmark>& landmarks, std::vector<CallLandmark> others) {
  std::vector<CallLandmark> common;
  for (const CallLandmark& landmark : landmarks) {
    const auto twin = std::ranges::find(others, landmark.ops, &Landmark::ops);
    if (twin == others.end()) continue;
    // Alternatives may put the calls in any order, so the deepest one of this operator bounds it.
    int depth = 0;
    for (const auto* list : {&landmarks, &others}) {
      for (const Landmark& item : *list) depth = std::max(depth, item.ops == landmark.ops ? item.depth : 0);
    }
    common.push_back({{landmark.ops, depth}, landmark.call});
    others.erase(twin);
  }
  landmarks = std::move(common);
}

class SearchPlanner {
 public:
  SearchPlanner(Rule& rule, Diagnostics& diagnostics)
      : rule_(rule), diagnostics_(diagnostics), summaries_(rule.equations.size()), open_(rule.equations.size()) {}

  void run() {
    for (int i = 0; i < std::ssize(rule_.equations); ++i) {
      const Summary& summary = equation(i);
      rule_.equations[i].rootOps = summary.firstOps;
      for (const auto& [slot, anchor] : summary.names) {
        if (anchor.depth > 0) rule_.equations[i].anchors.push_back(anchor);
      }
    }
    if (cyclic_) return;
    dropReferenced(rule_.steps);
    const auto weight = [&](SearchStep step) { return step.isLoop ? -1 : equation(step.index).size; };
    std::vector<SearchStep> roots = rule_.steps;
    std::erase_if(roots, [&](SearchStep step) { return weight(step) <= 0; });
    if (roots.empty()) {
      diagnostics_.error(rule_.nameSpan, "the rule `{}` matches no operator", rule_.name);
      return;
    }
    // The largest equation makes the best root, but one that reads a loop's list cannot come before the loop.
    std::ranges::stable_sort(roots, std::greater(), weight);
    std::optional<Span> firstGap;
    for (const SearchStep root : roots) {
      if (startFrom(root)) return;
      if (!firstGap) firstGap = gap_;
    }
    diagnostics_.error(firstGap.value_or(rule_.nameSpan),
                       "this is not connected to the rest of the pattern: it must share a value with it");
  }

 private:
  bool startFrom(SearchStep root) {
    const auto place = std::ranges::find(rule_.steps, root);
    std::rotate(rule_.steps.begin(), place, place + 1);
    const std::vector<CallLandmark>& landmarks = equation(root.index).landmarks;
    rule_.landmarks.assign(landmarks.begin(), landmarks.end());
    rule_.depth = rule_.size = 0;
    gap_.reset();
    std::set<int> bound;
    order(rule_.steps, bound, 1);
    return !gap_;
  }

  const Summary& equation(int index) {
    static const Summary nothing;
    constexpr int longestChain = 500;
    if (summaries_[index]) return *summaries_[index];
    if (open_[index] || chain_ > longestChain) {
      cyclic_ = true;
      diagnostics_.error(rule_.equations[index].span,
                         "this equation depends on itself, or on too deep a chain, so it can never match");
      return nothing;
    }
    open_[index] = true;
    ++chain_;
    Summary summary = of(rule_.equations[index].pattern);
    --chain_;
    return summaries_[index].emplace(std::move(summary));
  }

  Summary of(const Pattern& pattern) {
    Summary result;
    const auto include = [&](const Summary& part, int distance, bool certain) {
      result.addNames(part, distance, certain);
      result.depth = std::max(result.depth, part.depth + distance);
      for (const Op op : distance == 0 ? part.firstOps : std::vector<Op>()) addOnce(result.firstOps, op);
      if (certain) result.addLandmarks(part, distance);
      constexpr int largestCounted = 1 << 20;
      result.size =
          std::min(pattern.kind == Pattern::Kind::Either ? std::max(result.size, part.size) : result.size + part.size,
                   largestCounted);
    };
    if (pattern.kind == Pattern::Kind::Name) {
      result.names[pattern.slot] = {pattern.slot, 0, true};
      for (const int definition : rule_.slots[pattern.slot].definitions) include(equation(definition), 0, true);
    } else if (pattern.kind == Pattern::Kind::Call) {
      result = {.firstOps = pattern.ops, .depth = 1, .size = 1};
      for (const Op op : pattern.ops) addOnce(rule_.ops, op);
      if (!pattern.optionalNode && !contains(pattern.ops, Op::any()))
        result.landmarks.push_back({{pattern.ops, 0}, &pattern});
      for (const Pattern& item : pattern.items) {
        const Summary part = of(item);
        const bool standsIn = pattern.optionalNode && &item == pattern.items.data();
        include(part, 1, standsIn || !pattern.optionalNode);
        for (const Op op : standsIn ? part.firstOps : std::vector<Op>()) addOnce(result.firstOps, op);
      }
    } else if (pattern.kind == Pattern::Kind::Either) {
      const std::vector<Summary> options = mapped(pattern.items, [&](const Pattern& item) { return of(item); });
      for (const Summary& option : options) include(option, 0, false);
      result.landmarks = options[0].landmarks;
      for (const Summary& option : options) keepCommon(result.landmarks, option.landmarks);
    } else {
      const bool certain = pattern.kind == Pattern::Kind::Both || pattern.kind == Pattern::Kind::Keyword;
      for (const Pattern& item : pattern.items) include(of(item), 0, certain);
    }
    return result;
  }

  std::vector<int> targetsOf(int index) const {
    std::vector<int> slots;
    for (const Pattern& target : rule_.equations[index].targets) {
      slots.push_back(target.kind == Pattern::Kind::Star ? target.items[0].slot : target.slot);
    }
    return slots;
  }

  void dropReferenced(std::vector<SearchStep>& steps) {
    std::set<int> read;
    for (const SearchStep step : steps) {
      if (step.isLoop) continue;
      for (const auto& [slot, anchor] : equation(step.index).names) read.insert(slot);
    }
    std::erase_if(steps, [&](SearchStep step) {
      return !step.isLoop && std::ranges::any_of(targetsOf(step.index), [&](int slot) { return read.contains(slot); });
    });
  }

  bool isReachable(SearchStep step, const std::set<int>& bound) {
    const auto isBound = [&](int slot) { return bound.contains(slot); };
    if (step.isLoop) return isBound(rule_.loops[step.index].listSlot);
    return std::ranges::any_of(targetsOf(step.index), isBound) ||
           std::ranges::any_of(rule_.equations[step.index].anchors, isBound, &Anchor::slot);
  }

  void bind(SearchStep step, std::set<int>& bound) {
    if (step.isLoop) {
      Loop& loop = rule_.loops[step.index];
      bound.insert(loop.elementSlot);
      dropReferenced(loop.steps);
      order(loop.steps, bound, 0);
      return;
    }
    const Summary& summary = equation(step.index);
    rule_.depth += summary.depth;
    rule_.size += summary.size;
    for (const int slot : targetsOf(step.index)) bound.insert(slot);
    for (const auto& [slot, anchor] : summary.names) {
      bound.insert(slot);
      for (const int definition : rule_.slots[slot].definitions) {
        for (const int sibling : targetsOf(definition)) bound.insert(sibling);
      }
    }
    bound.erase(-1);
  }

  /// The first `fixed` steps stay where they are.
  void order(std::vector<SearchStep>& steps, std::set<int>& bound, ptrdiff_t fixed) {
    for (auto next = steps.begin(); next != steps.end(); ++next) {
      const auto found =
          next - steps.begin() < fixed
              ? next
              : std::find_if(next, steps.end(), [&](SearchStep step) { return isReachable(step, bound); });
      if (found == steps.end()) {
        gap_ = next->isLoop ? rule_.loops[next->index].span : rule_.equations[next->index].span;
        return;
      }
      std::rotate(next, found, found + 1);
      bind(*next, bound);
    }
  }

  Rule& rule_;
  Diagnostics& diagnostics_;
  std::vector<std::optional<Summary>> summaries_;
  std::vector<bool> open_;
  int chain_ = 0;
  bool cyclic_ = false;
  /// A step that the last root did not lead to.
  std::optional<Span> gap_;
};

}  // namespace

void planSearch(Rule& rule, Diagnostics& diagnostics) { SearchPlanner(rule, diagnostics).run(); }

}  // namespace graft
