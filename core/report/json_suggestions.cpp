#include "core/report/json_suggestions.h"

#include "core/authoring/suggestions.h"
#include "core/base/algorithm.h"

namespace graft::json {
namespace {

Json fixToJson(const Fix& fix) {
  const Source source{fix.file, fix.text};
  const auto editJson = [&](const TextEdit& edit) {
    const Span span{&source, static_cast<uint32_t>(edit.begin), static_cast<uint32_t>(edit.end)};
    return Json{{"line", span.line()}, {"column", span.column()}, {"old", span.text()}, {"new", edit.text}};
  };
  Json json{{"message", fix.title},       {"file", fix.file},       {"edits", mapped(fix.edits, editJson)},
            {"sites", fix.gained.size()}, {"sites_lost", fix.lost}, {"remaining", fix.remaining}};
  if (fix.check) json["verification"] = of(*fix.check);
  if (!fix.warning().empty()) json["warning"] = fix.warning();
  return json;
}

void addRemedies(Json& json, const Site& site, const std::vector<Fix>& fixes) {
  for (size_t i = 0; i < fixes.size(); ++i) {
    if (fixes[i].concerns(site))
      json["remedies"].push_back({{"kind", "fix"}, {"fix", i}, {"then_matches", fixes[i].completes(site)}});
  }
}

}  // namespace

void addSuggestions(Json& rule, const Findings& findings, const std::function<Json(const Site&)>& siteJson) {
  if (!findings.suggestions) return;
  const auto& [closest, fixes] = *findings.suggestions;
  if (closest) {
    Json json = siteJson(closest->site);
    addRemedies(json, closest->site, fixes);
    if (closest->isPartial) json["partial"] = true;
    if (!closest->absent.empty()) json["absent_operators"] = closest->absent;
    rule["closest"] = std::move(json);
  }
  if (fixes.empty()) return;
  for (size_t i = 0; i < findings.nearMisses.size(); ++i)
    addRemedies(rule["near_misses"][i], findings.nearMisses[i], fixes);
  rule["fixes"] = mapped(fixes, fixToJson);
}

}  // namespace graft::json
