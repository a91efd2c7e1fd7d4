#include "core/report/json.h"

#include <nlohmann/json.hpp>

#include "core/base/algorithm.h"

namespace graft {
namespace {

using Json = nlohmann::ordered_json;

/// Bytes of a name that are not UTF-8 become U+FFFD.
std::string text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json document() { return Json{{"format_version", jsonFormatVersion}}; }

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

Json toJson(const Verification& verification) {
  using enum Verification::Result;
  Json json{{"result", nameOf(verification.result)}};
  if (verification.result != NotChecked) json["max_error"] = verification.maxError;
  if (!verification.reason.empty()) json["reason"] = verification.reason;
  if (!verification.rule.empty()) json.update({{"rule", verification.rule}, {"node", verification.node}});
  if (verification.result == NotChecked) return json;
  json.update(
      {{"method", verification.method}, {"runs", verification.runs}, {"inner_values", verification.innerValues}});
  if (verification.rewritesSame + verification.rewritesUndecided > 0) {
    json.update({{"rewrites_same", verification.rewritesSame}, {"rewrites_undecided", verification.rewritesUndecided}});
  }
  return json;
}

Json toJson(const std::vector<ModelSummary::Port>& ports) {
  return mapped(ports, [](const ModelSummary::Port& port) {
    Json json{{"name", port.name},
              {"type", port.type.element == DataType::Unknown ? Json() : Json(nameOf(port.type.element))},
              {"shape", nullptr}};
    if (port.type.shape)
      json["shape"] = mapped(*port.type.shape, [](Dim size) {
        return size.isKnown() ? Json(size.value()) : size.isAnonymous() ? Json() : Json(size.text());
      });
    if (port.hasDefault) json["has_default"] = true;
    return json;
  });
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
    for (const Site& site : list) (out += &site == list.data() ? "" : ",") += text(toJson(site, positions));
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
  return out + "]}";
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
      rule["trace"].push_back(std::move(item));
    }
    return rule;
  });
  return text(json);
}

std::string applyJson(const Workspace& workspace, const Verification& verification,
                      const std::vector<std::string>& warnings, bool saved) {
  Json json = document();
  json.update({{"nodes_before", workspace.originalNodeCount()},
               {"nodes_after", workspace.model().nodeCount()},
               {"applied", workspace.applied()},
               {"opset", workspace.model().opset()},
               {"verification", toJson(verification)},
               {"warnings", warnings},
               {"saved", saved}});
  return text(json);
}

std::string verificationJson(const Verification& verification) {
  Json json = document();
  json["verification"] = toJson(verification);
  return text(json);
}

std::string summaryJson(const ModelSummary& summary) {
  Json json = document();
  json.update({{"ir_version", summary.irVersion},
               {"opsets", Json::object()},
               {"nodes", summary.nodes},
               {"subgraphs", summary.subgraphs},
               {"functions", summary.functions},
               {"weight_bytes", summary.weightBytes},
               {"external_data", summary.externalData},
               {"inputs", toJson(summary.inputs)},
               {"outputs", toJson(summary.outputs)},
               {"operators", Json::object()},
               {"problems", summary.problems}});
  for (const OpsetImport& import : summary.opsets)
    json["opsets"][import.domain.empty() ? "ai.onnx" : import.domain] = import.version;
  for (const auto& [name, count] : summary.operators) json["operators"][name] = count;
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
