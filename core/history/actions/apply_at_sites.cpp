#include "core/history/actions/apply_at_sites.h"

#include "core/base/cancel.h"
#include "core/graph/queries.h"
#include "core/history/recipe_json.h"
#include "core/match/matcher.h"

namespace graft {
namespace {

/// Finds nodes by name in a model that goes on changing.
class NodeIndex {
 public:
  NodeId find(const Model& model, const ChosenSite& place) {
    for (; indexed_ < model.valueCapacity(); ++indexed_)
      values_.emplace(printable(model[ValueId{indexed_}].name), ValueId{indexed_});
    for (auto [next, end] = values_.equal_range(place.node); next != end; ++next) {
      const NodeId node = model[next->second].producer;
      if (node && printable(scopeOf(model, model[node].graph)) == place.scope) return node;
    }
    return {};
  }

 private:
  std::unordered_multimap<std::string, ValueId> values_;
  uint32_t indexed_ = 0;
};

/// The match at `root` that has the place's nodes, or else the first.
Site siteAt(const Model& model, const Rule& rule, NodeId root, const ChosenSite& place) {
  Site site{.root = root, .name = place.node};
  if (rule.isPass) return site;
  for (const Attempt& match : Matcher(model, rule).matches(root)) {
    std::vector<NodeId> nodes = match.nodeIds(model);
    if (site.nodes.empty() || mapped(nodes, [&](NodeId id) { return printable(labelOf(model, id)); }) == place.nodes)
      site.nodes = std::move(nodes);
  }
  return site;
}

/// Returns why it could not.
std::optional<std::string> applyAt(Model& model, const Rule& rule, NodeId root, const ChosenSite& place,
                                   Rewrites& rewrites) {
  if (!root) return "the model has no such node";
  const Site site = siteAt(model, rule, root, place);
  if (!rule.isPass && site.nodes.empty()) return "the rule does not match there";
  return failureOf([&] { rewrites.edits.push_back(applySite(model, rule, site)); });
}

}  // namespace

ActionPtr ApplyAtSitesAction::read(StepReader& step) {
  RuleList rules = step.rules();
  return std::make_shared<ApplyAtSitesAction>(
      std::move(rules), mapped(step["sites"].items(), [](const Field& site) {
        return ChosenSite{site["rule"].text(), printable(site["node"].text()), printable(site.textAt("scope")),
                          mapped(mapped(site.itemsAt("nodes"), &Field::text), printable)};
      }));
}

void ApplyAtSitesAction::write(StepWriter& step) const {
  step["do"] = "apply";
  step.addRules(rules_);
  step["sites"] = mapped(places_, [](const ChosenSite& place) {
    StepWriter::Json json{{"rule", place.rule}, {"node", place.node}};
    if (!place.scope.empty()) json["scope"] = place.scope;
    if (!place.nodes.empty()) json["nodes"] = place.nodes;
    return json;
  });
}

ActionResult ApplyAtSitesAction::perform(Model& model, ActionContext& context) const {
  const Rules rules = context.compile(rules_);
  NodeIndex nodes;
  Rewrites rewrites;
  try {
    for (const ChosenSite& place : places_) {
      throwIfStopped(context.stop);
      const auto rule = std::ranges::find(rules, place.rule, &Rule::name);
      if (rule == rules.end())
        fail("step {} has a site of `{}`, which is not among its rules", context.number, place.rule);
      const std::optional<std::string> reason = applyAt(model, **rule, nodes.find(model, place), place, rewrites);
      if (!reason) continue;
      rewrites.warnings.push_back(fmt::format("step {}: {} is left out: {}", context.number, place.text(), *reason));
      context.gone.emplace_back(context.number, place, *reason);
    }
  } catch (...) {
    undoAll(model, rewrites.edits);
    throw;
  }
  return {std::move(rewrites)};
}

}  // namespace graft
