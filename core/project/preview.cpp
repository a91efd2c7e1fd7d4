#include "core/project/preview.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/inspect/details.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_rewrite.h"

namespace graft {

Preview previewOf(Model& model, const Rule& rule, const Site& site, const Checker& checker) {
  std::unordered_map<ValueId, std::string> names;
  for (const Binding& binding : site.bindings) names.emplace(binding.value, binding.name);
  std::vector<Edit> edits;
  try {
    edits.push_back(applySite(model, rule, site));
  } catch (const Error& error) {
    return {.verification = {.reason = fmt::format("the rewrite cannot be made: {}", error.what())}};
  }
  Edit& edit = edits[0];
  const auto linesFor = [&](std::vector<NodeId> nodes) {
    std::erase_if(nodes, [&](NodeId id) { return model[id].isConstant(); });
    model.sortNodes(nodes);
    for (const NodeId id : nodes) {
      for (const ValueId output : model[id].outputs) names.try_emplace(output, fmt::format("t{}", names.size()));
    }
    return mapped(nodes, [&](NodeId id) { return lineFor(model, id, names); });
  };
  Preview result;
  {
    const Trial trial(model, edits);
    result.added = linesFor(edit.added);
    result.verification = checkRewrite(model, edit, checker);
  }
  result.removed = linesFor(edit.removed);
  std::vector<std::string> omitted;
  const auto constants = edit.removed.size() + edit.added.size() - result.removed.size() - result.added.size();
  const auto staying = std::ranges::count_if(
      site.nodes, [&](NodeId id) { return !model[id].isConstant() && !contains(edit.removed, id); });
  if (constants > 0) omitted.push_back(counted(constants, "constant that comes or goes", "constants that come or go"));
  if (staying > 0) omitted.push_back(counted(staying, "matched node that stays", "matched nodes that stay"));
  if (!omitted.empty()) result.omitted = "Not listed: " + joinWords(omitted, "and") + ".";
  return result;
}

}  // namespace graft
