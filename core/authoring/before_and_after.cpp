#include "core/authoring/before_and_after.h"

#include "core/authoring/rule_printer.h"
#include "core/base/algorithm.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_rewrite.h"

namespace graft {
namespace {

/// Those of the site's nodes that are alive now, with `changed` among them.
BeforeAndAfter::Side sideOf(const Model& model, const Site& site, const std::vector<NodeId>& changed, Tint tint) {
  std::vector<NodeId> nodes = site.nodes;
  append(nodes, changed);
  nodes = authoring::operatorsAmong(model, std::move(nodes));
  std::erase_if(nodes, [&](NodeId node) { return model[node].graph != model[site.root].graph; });
  BeforeAndAfter::Side side{nodes.empty() ? Picture() : pictureOf(model, nodes)};
  for (const NodeId node : nodes) {
    if (!contains(changed, node)) continue;
    side.marks.nodes[node] = {tint};
    ++side.changed;
  }
  for (const Binding& binding : site.bindings) {
    if (binding.value) side.marks.values[binding.value].label = binding.name;
  }
  return side;
}

}  // namespace

BeforeAndAfter beforeAndAfter(Model& model, const Rule& rule, const Site& site, const Checker& checker) {
  std::vector<Edit> edits;
  Edit& edit = edits.emplace_back(applySite(model, rule, site));
  BeforeAndAfter result;
  {
    const Trial trial(model, edits);
    result.after = sideOf(model, site, edit.added, Tint::Good);
    result.verification = checkRewrite(model, edit, checker);
  }
  result.before = sideOf(model, site, edit.removed, Tint::Bad);
  return result;
}

}  // namespace graft
