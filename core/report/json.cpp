#include "core/report/json.h"

#include "core/base/algorithm.h"
#include "core/report/json_parts.h"

namespace graft {
namespace {

using json::document;
using json::text;

/// Finding a span's line takes a pass over its file, and thousands of sites share a few spans.
class Positions {
 public:
  void add(Json& json, Span span) {
    const auto [entry, isNew] = known_.try_emplace({span.source, span.begin});
    if (isNew) entry->second = {span.line(), span.column()};
    json["file"] = span.source ? span.source->name : "";
    json["line"] = entry->second.first;
    json["column"] = entry->second.second;
  }

 private:
  std::map<std::pair<const Source*, uint32_t>, std::pair<int, int>> known_;
};

Json toJson(const Remedy& remedy) {
  if (remedy.kind == Remedy::Kind::Opset) return {{"kind", "opset"}, {"opset", remedy.opset}};
  if (remedy.kind == Remedy::Kind::Rule) return {{"kind", "rule"}, {"rule", remedy.name}};
  return {{"kind", "shared"}, {"op", remedy.name}, {"line", remedy.span.line()}, {"column", remedy.span.column()}};
}

Json toJson(const std::vector<Binding>& bindings) {
  Json json = Json::object();
  for (const Binding& binding : bindings)
    json[binding.name] = binding.names ? Json(*binding.names) : Json(binding.text);
  return json;
}

void appendString(std::string& out, const std::string& item) {
  const bool isPlain = std::ranges::all_of(item, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; });
  if (isPlain) {
    ((out += '"') += item) += '"';
  } else {
    out += text(Json(item));
  }
}

void appendStrings(std::string& out, const std::vector<std::string>& items) {
  out += '[';
  for (const std::string& item : items) appendString(out += &item == items.data() ? "" : ",", item);
  out += ']';
}

/// The text of toJson() for a match. A large model has so many that building a tree for each would take longest of all.
void appendMatch(std::string& out, const Site& site) {
  appendStrings(out += R"({"nodes":)", site.nodeNames);
  out += R"(,"bindings":{)";
  for (const Binding& binding : site.bindings) {
    appendString(out += &binding == site.bindings.data() ? "" : ",", binding.name);
    binding.names ? appendStrings(out += ':', *binding.names) : appendString(out += ':', binding.text);
  }
  out += '}';
  if (!site.scope.empty()) appendString(out += R"(,"scope":)", site.scope);
  if (!site.rivals.empty()) appendStrings(out += R"(,"competes_with":)", site.rivals);
  out += '}';
}

Json toJson(const Site& site, Positions& positions) {
  Json json;
  json["nodes"] = site.nodeNames;
  json["bindings"] = toJson(site.bindings);
  if (!site.scope.empty()) json["scope"] = site.scope;
  if (!site.rivals.empty()) json["competes_with"] = site.rivals;
  for (const Difference& difference : site.differences) {
    Json item{{"kind", nameOf(difference.kind)}, {"node", difference.nodeName}};
    positions.add(item, difference.span);
    item["expected"] = difference.expected;
    item["found"] = difference.found;
    item["message"] = difference.message;
    json["differences"].push_back(std::move(item));
  }
  for (const Remedy& remedy : site.remedies) {
    json["remedies"].push_back(toJson(remedy));
    json["remedies"].back()["then_matches"] = remedy.completes;
  }
  return json;
}

/// Where a step stands in the tree of choices, and what it computed.
void addInsights(Json& json, const TraceStep& step) {
  using enum TraceEvent::Kind;
  json["level"] = step.level;
  if (step.parent >= 0) json["parent"] = step.parent;
  if (step.abandonedAt >= 0) json["abandoned_at"] = step.abandonedAt;
  if (!step.undone.empty()) json["undone"] = toJson(step.undone);
  if (step.parts && (step.kind == Condition || step.kind == Assign)) {
    json["parts"] = mapped(*step.parts, [](const auto& part) {
      return Json{{"text", part.span.text()}, {"value", part.value}, {"depth", part.depth}};
    });
  }
  if (step.built && (step.kind == Build || step.kind == Verdict))
    json["replacement"] = mapped(*step.built, &NewNode::line);
}

/// An object's text without its closing brace, so that long lists can follow without standing in memory as a tree.
std::string opened(const Json& object) {
  std::string result = text(object);
  result.pop_back();
  return result;
}

}  // namespace

std::string findingsJson(const std::vector<Findings>& all) {
  Positions positions;
  std::string out = opened(document()) + R"(,"rules":[)";
  const auto sites = [&](std::string_view key, const std::vector<Site>& list) {
    out += fmt::format(R"(,"{}":[)", key);
    for (const Site& site : list) {
      out += &site == list.data() ? "" : ",";
      if (site.differences.empty()) {
        appendMatch(out, site);
      } else {
        out += text(toJson(site, positions));
      }
    }
    out += "]";
  };
  for (const Findings& findings : all) {
    Json head{{"name", findings.rule->name}};
    head["causes"] = mapped(
        findings.causes, [](const Cause& cause) { return Json{{"cause", cause.text}, {"near_misses", cause.sites}}; });
    head["advice"] = mapped(findings.advice, [](const Advice& advice) {
      Json json = toJson(advice.remedy);
      json.update({{"sites", advice.sites}, {"message", advice.text()}});
      return json;
    });
    if (findings.gaveUp) head["gave_up"] = true;
    (out += &findings == all.data() ? "" : ",") += opened(head);
    sites("matches", findings.matches);
    sites("near_misses", findings.nearMisses);
    out += "}";
  }
  return std::move(out) + "]}";
}

std::string explanationsJson(const std::string& node, const std::string& scope,
                             const std::vector<Explanation>& explanations) {
  Positions positions;
  Json json = document();
  json["node"] = node;
  if (!scope.empty()) json["scope"] = scope;
  json["rules"] = mapped(explanations, [&](const Explanation& explanation) {
    const bool matches = explanation.site.differences.empty();
    const Json sites = Json::array({toJson(explanation.site, positions)});
    Json rule{{"name", explanation.rule->name},
              {"matches", matches ? sites : Json::array()},
              {"near_misses", matches ? Json::array() : sites}};
    for (const TraceStep& step : explanation.trace) {
      Json item{{"kind", nameOf(step.kind)},
                {"holds", step.holds},
                {"depth", step.depth},
                {"message", step.message},
                {"bindings", toJson(step.bindings)}};
      if (step.node) item["node"] = step.nodeName;
      positions.add(item, step.span);
      addInsights(item, step);
      rule["trace"].push_back(std::move(item));
    }
    return rule;
  });
  return text(json);
}

std::string applyJson(const Workspace& workspace, const Verification& verification,
                      const std::vector<std::string>& warnings, const FileSizes& bytes, bool saved,
                      const ReplayOutcome* replay) {
  Json json = document();
  json.update({{"nodes_before", workspace.originalNodeCount()},
               {"nodes_after", workspace.model().nodeCount()},
               {"bytes_before", bytes.before},
               {"bytes_after", bytes.after},
               {"applied", workspace.applied()},
               {"opset", workspace.model().opset()},
               {"verification", json::of(verification)},
               {"warnings", warnings},
               {"saved", saved}});
  if (replay) {
    json["same_model"] = replay->sameModel;
    json["gone"] = mapped(replay->gone, [](const GoneSite& gone) {
      Json item{{"step", gone.step}, {"rule", gone.place.rule}, {"node", gone.place.node}, {"reason", gone.reason}};
      if (!gone.place.scope.empty()) item["scope"] = gone.place.scope;
      return item;
    });
  }
  return text(json);
}

std::string diffJson(const ModelDiff& diff, const std::optional<Verification>& verification) {
  Json json = document();
  json.update(json::of(diff, SIZE_MAX));
  if (verification) json["verification"] = json::of(*verification);
  return text(json);
}

std::string verificationJson(const Verification& verification) {
  Json json = document();
  json["verification"] = json::of(verification);
  return text(json);
}

std::string summaryJson(const ModelSummary& summary) {
  Json json = document();
  json.update(json::of(summary));
  return text(json);
}

std::string rulesJson(const Rules& rules, const std::vector<const RuleSet*>& sets) {
  Positions positions;
  Json json = document();
  json["rules"] = mapped(rules, [&](const Rule* rule) {
    Json item{{"name", rule->name},
              {"kind", rule->isPass       ? "pass"
                       : rule->hasRewrite ? "rewrite"
                                          : "search"},
              {"doc", rule->doc},
              {"lossy", rule->lossy}};
    positions.add(item, rule->span);
    item["text"] = rule->span.text();
    return item;
  });
  json["sets"] = mapped(sets, [](const RuleSet* set) {
    return Json{{"name", set->name}, {"doc", set->doc}, {"rules", mapped(set->rules, &Rule::name)}};
  });
  return text(json);
}

std::string testsJson(const std::vector<RuleTest>& tests) {
  Positions positions;
  Json json = document();
  json["rules"] = mapped(tests, [&](const RuleTest& test) {
    return Json{{"name", test.rule->name}, {"tests", mapped(test.results, [&](const ExampleResult& result) {
                                              Json item{
                                                  {"kind", result.example->shouldMatch ? "example" : "counterexample"},
                                                  {"title", result.example->title},
                                                  {"passed", result.failure.empty()},
                                                  {"opsets", result.opsets},
                                                  {"run_at", result.runAt}};
                                              positions.add(item, result.example->span);
                                              if (!result.failure.empty()) item["message"] = result.failure;
                                              return item;
                                            })}};
  });
  return text(json);
}

std::string errorJson(const std::string& message) {
  Json json = document();
  json["error"] = message;
  return text(json);
}

}  // namespace graft
