#include "core/run/site_values.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/rewrite/driver.h"
#include "core/run/value_names.h"
#include "core/verify/compare.h"

namespace graft {
namespace {

std::vector<ValueId> valuesOf(const Model& model, const Site& site) {
  constexpr size_t most = 64;
  std::vector<ValueId> values;
  for (const NodeId id : site.nodes) {
    for (const ValueId input : readBy(model, id)) {
      if (!contains(site.nodes, model[input].producer)) addOnce(values, input);
    }
  }
  for (const NodeId id : site.nodes) append(values, model[id].outputs);
  std::erase_if(values, [&](ValueId id) { return !id || model[id].constant; });
  if (values.size() > most) values.erase(values.begin(), values.end() - most);
  return values;
}

void addResults(SiteValues& found, Model& model, const Rule& rule, const Site& site, const Checker& checker) {
  std::vector<Edit> edits;
  edits.push_back(applySite(model, rule, site));
  const Trial trial(model, edits);
  std::vector<Replaced> results = edits[0].replaced;
  std::erase_if(results, [&](const Replaced& result) { return !model[result.after].isDefined(); });
  if (results.empty()) return;
  const ModelRun run =
      runModel(model, mapped(results, [&](const Replaced& result) { return model[result.after].name; }), checker);
  for (const Replaced& result : results) {
    const auto row = std::ranges::find(found.rows, model[result.before].name,
                                       [](const SiteValues::Row& item) { return item.before.name; });
    const ComputedValue* after = findNamed(run.values, model[result.after].name);
    if (row == found.rows.end() || !after) continue;
    Comparison comparison(checker.settings, {});
    comparison.add(after->name, row->before.tensor, after->tensor);
    row->after = *after;
    row->error = comparison.differsInKind() ? INFINITY : comparison.maxError();
  }
}

}  // namespace

SiteValues valuesAt(Model& model, const Rule& rule, const Site& site, const Checker& checker) {
  const std::vector<ValueId> values = valuesOf(model, site);
  if (values.empty()) fail("this site has only constants");
  SiteValues found{.run = runModel(model, mapped(values, [&](ValueId id) { return nameInRun(model, id); }), checker)};
  for (ComputedValue& value : std::exchange(found.run.values, {})) {
    const auto binding = std::ranges::find_if(
        site.bindings, [&](const Binding& item) { return item.value && model[item.value].name == value.name; });
    std::string label = binding == site.bindings.end() ? value.name : binding->name;
    found.rows.emplace_back(std::move(label), std::move(value));
  }
  if (site.differences.empty() && rule.changesModel()) addResults(found, model, rule, site, checker);
  return found;
}

}  // namespace graft
