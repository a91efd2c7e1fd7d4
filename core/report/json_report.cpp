// docs/reports.md gives the layout. A field, once released, keeps its name and meaning.
#include <array>

#include "core/base/algorithm.h"
#include "core/report/content.h"
#include "core/report/json_parts.h"

namespace graft::report {
namespace {

void addSites(Json& json, const SiteSample& sites) {
  json["count"] = sites.count;
  json["sites"] = mapped(sites.first, [](const SiteLine& site) {
    Json item{{"node", site.node}};
    if (!site.scope.empty()) item["scope"] = site.scope;
    item["note"] = site.note;
    return item;
  });
  if (sites.count > sites.first.size()) json["sites_omitted"] = sites.count - sites.first.size();
}

Json headOf(const RuleEntry& rule) {
  Json json{{"name", rule.name}, {"doc", rule.doc}, {"lossy", rule.lossy}};
  if (!rule.file.empty()) json["file"] = rule.file;
  if (!rule.text.empty()) json["text"] = rule.text;
  return json;
}

Json appliedJson(const RuleEntry& rule) {
  Json json = headOf(rule);
  json["node_change"] = rule.nodeChange;
  addSites(json, rule.sites);
  return json;
}

Json foundJson(const RuleEntry& rule, size_t most) {
  Json json = headOf(rule);
  addSites(json, rule.sites);
  json["near_misses"] = rule.nearMisses;
  json["settled"] = rule.settled;
  json["advice"] = rule.advice;
  json::addList(json, "causes", rule.causes, most, [](const CauseEntry& cause) {
    Json item{{"cause", cause.text}};
    if (!cause.settledBy.empty()) item["settled_by"] = cause.settledBy;
    addSites(item, cause.sites);
    return item;
  });
  return json;
}

Json stepJson(const StepEntry& step) {
  Json json{{"title", step.title},
            {"rewrites", step.rewrites},
            {"nodes_before", step.nodesBefore},
            {"nodes_after", step.nodesAfter}};
  if (!step.changes.empty()) json["changes"] = step.changes;
  if (step.verification) json["verification"] = json::of(*step.verification);
  return json;
}

Json modelJson(const std::string& name, const ModelSummary& summary) {
  Json json{{"name", name}};
  json.update(json::of(summary));
  return json;
}

}  // namespace

std::string jsonOf(const Content& content) {
  static constexpr std::array kinds{"rewrite", "diff", "match"};
  const ReportRequest& request = content.request;
  Json json = json::document();
  json.update({{"report", kinds[static_cast<size_t>(content.kind)]},
               {"graft_version", GRAFT_VERSION},
               {"command", request.command}});
  if (!request.recipe.empty()) json["recipe"] = Json::parse(request.recipe);
  json["before"] = modelJson(request.nameBefore, content.before);
  if (content.after) json["after"] = modelJson(request.nameAfter, *content.after);
  if (request.verification) json["verification"] = json::of(*request.verification);
  json.update(json::of(request.measured));
  json::addList(json, "warnings", request.warnings, content.most, std::identity());
  if (content.kind == Content::Kind::Rewrite) {
    json["steps"] = mapped(content.steps, stepJson);
    json["applied"] = mapped(content.applied, appliedJson);
  }
  if (content.diff) {
    json["diff"] = json::of(*content.diff, content.most);
  } else {
    const auto found = [&](const RuleEntry& rule) { return foundJson(rule, content.most); };
    json["forecast"] = json::of(*content.forecast);
    json["forecast"]["staying"] = mapped(content.staying, found);
    json["found"] = mapped(content.found, found);
  }
  return json::text(json) + "\n";
}

}  // namespace graft::report
