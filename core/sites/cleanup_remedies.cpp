#include "core/sites/cleanup_remedies.h"

#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/ops/opset_cost.h"
#include "core/rewrite/convert_opset.h"
#include "core/sites/lineage.h"

namespace graft {
namespace {

int neededOpsetOf(const Site& site) { return std::ranges::max(mapped(site.differences, &Difference::neededOpset)); }

/// It takes the place of one that names the set's rules one by one.
void cure(Site& site, Remedy remedy) {
  std::erase_if(site.remedies, [](const Remedy& old) { return old.kind == Remedy::Kind::Steps; });
  remedy.completes = true;
  site.remedies.insert(site.remedies.begin(), std::move(remedy));
}

}  // namespace

bool startsWithSet(const Remedy& remedy) {
  return (remedy.steps.empty() ? remedy : remedy.steps[0]).kind == Remedy::Kind::Set;
}

bool mayNeedSet(const Site& site) {
  const auto isShort = [](const Remedy& remedy) { return remedy.completes && remedy.steps.empty(); };
  const auto mayGo = [](const Difference& d) { return d.kind != DifferenceKind::Opset && !d.isOverridable; };
  return std::ranges::none_of(site.remedies, isShort) && std::ranges::any_of(site.differences, mayGo);
}

void addSetRemedies(Model& model, const RuleSet& set, std::span<const Edit> edits, size_t oldNodes,
                    std::span<const NearMissRef> misses, const std::stop_token& stop) {
  if (edits.empty()) return;
  // Values outlive a conversion, and nodes do not.
  struct Place {
    NearMissRef miss;
    ValueId root, through;
  };
  std::vector<Place> places;
  {
    const Lineage lineage(model, edits, oldNodes);
    const auto valueOf = [&](NodeId node) {
      const NodeId survivor = lineage.survivorOf(node);
      return survivor ? firstOutput(model[survivor]) : ValueId();
    };
    places = mapped(
        misses, [&](const NearMissRef& miss) { return Place{miss, valueOf(miss.site->root), valueOf(miss.through)}; });
  }
  std::map<const Rule*, Matcher> matchers;
  const auto matches = [&](const Place& place) {
    throwIfStopped(stop);
    const NodeId root = place.root ? model[place.root].producer : NodeId();
    Matcher& matcher = matchers.try_emplace(place.miss.rule, model, *place.miss.rule).first->second;
    const std::optional<Attempt> match = root ? matcher.match(root) : std::nullopt;
    return match && (!place.through || contains(match->nodeIds(model), model[place.through].producer));
  };

  const Remedy first{.kind = Remedy::Kind::Set, .name = set.name};
  std::map<int, std::vector<Place>> byOpset;
  for (const Place& place : places) {
    if (matches(place)) {
      cure(*place.miss.site, first);
    } else if (const int opset = neededOpsetOf(*place.miss.site); opset > model.opset()) {
      byOpset[opset].push_back(place);
    }
  }
  for (const auto& [opset, waiting] : byOpset) {
    if (std::ranges::any_of(model.nodes(),
                            [&model, target = opset](NodeId id) { return slowsDownAt(model, id, target); }))
      break;
    if (failureOf([&model, target = opset] { convertOpset(model, target); })) continue;
    for (const Place& place : waiting) {
      if (matches(place))
        cure(*place.miss.site, {.kind = Remedy::Kind::Steps, .steps = {first, {Remedy::Kind::Opset, opset}}});
    }
  }
}

}  // namespace graft
