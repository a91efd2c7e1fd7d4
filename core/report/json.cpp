#include "core/report/json.h"

#include "core/base/algorithm.h"
#include "core/base/parallel.h"
#include "core/edits/make_edit.h"
#include "core/report/json_parts.h"
#include "core/report/json_suggestions.h"
#include "core/report/json_tests.h"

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
  if (remedy.kind == Remedy::Kind::Steps)
    return {{"kind", "steps"}, {"steps", mapped(remedy.steps, [](const Remedy& step) { return toJson(step); })}};
  if (remedy.kind == Remedy::Kind::Set) return {{"kind", "set"}, {"set", remedy.name}};
  if (remedy.kind == Remedy::Kind::Opset) return {{"kind", "opset"}, {"opset", remedy.opset}};
  if (remedy.kind == Remedy::Kind::Rule) return {{"kind", "rule"}, {"rule", remedy.name}};
  return {{"kind", "shared"}, {"op", remedy.name}, {"line", remedy.span.line()}, {"column", remedy.span.column()}};
}

/// An object that grows past its room copies all its members.
Json objectFor(size_t members) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(members);
  return json;
}

Json toJson(const std::vector<Binding>& bindings) {
  Json json = objectFor(bindings.size());
  for (const Binding& binding : bindings)
    json[binding.name] = binding.names ? Json(*binding.names) : Json(binding.text);
  return json;
}

Json toJson(const Site& site, Positions& positions) {
  Json json = objectFor(site.differences.empty() ? 4 : 8);
  json["nodes"] = site.nodeNames;
  json["bindings"] = toJson(site.bindings);
  if (!site.scope.empty()) json["scope"] = site.scope;
  if (!site.rivals.empty()) json["competes_with"] = site.rivals;
  for (const Difference& difference : site.differences) {
    Json item = objectFor(9);
    item["kind"] = nameOf(difference.kind);
    item["node"] = difference.nodeName;
    positions.add(item, difference.span);
    item["expected"] = difference.expected;
    item["found"] = difference.found;
    item["message"] = difference.message;
    if (!difference.traceback.empty()) item["traceback"] = difference.traceback;
    for (const ConditionPart& part : difference.parts)
      item["parts"].push_back({{"text", part.text}, {"value", part.value}});
    json["differences"].push_back(std::move(item));
  }
  if (!site.differences.empty()) json["settled"] = site.isSettled();
  if (site.isSettled()) json["settled_by"] = site.settledBy;
  for (const Remedy& remedy : site.remedies) {
    json["remedies"].push_back(toJson(remedy));
    json["remedies"].back()["then_matches"] = remedy.completes;
  }
  return json;
}

/// A remedy that would get no site rewritten is listed all the same, so that a program sees why it is not advised.
void addIdleAdvice(Json& advice, const Findings& findings) {
  std::vector<Remedy> listed = mapped(findings.advice, &Advice::remedy);
  for (const Site& site : findings.nearMisses) {
    for (const Remedy& remedy : site.remedies) {
      if (!remedy.completes || contains(listed, remedy)) continue;
      listed.push_back(remedy);
      Json item = toJson(remedy);
      item.update({{"sites", 0}, {"message", "other rewrites take the sites that would match after " + remedy.text()}});
      advice.push_back(std::move(item));
    }
  }
}

Json withoutMatches(const Findings& findings) {
  Positions positions;
  const auto siteJson = [&](const Site& site) { return toJson(site, positions); };
  Json json = objectFor(6);
  json["name"] = findings.rule->name;
  json["causes"] = mapped(findings.causes, [](const Cause& cause) {
    Json item{{"cause", cause.text}, {"near_misses", cause.sites}};
    if (!cause.settledBy.empty()) item["settled_by"] = cause.settledBy;
    return item;
  });
  json["advice"] = mapped(findings.advice, [](const Advice& advice) {
    Json item = toJson(advice.remedy);
    item.update({{"sites", advice.sites}, {"message", advice.text()}});
    return item;
  });
  addIdleAdvice(json["advice"], findings);
  if (findings.gaveUp) json["gave_up"] = true;
  json["near_misses"] = mapped(findings.nearMisses, siteJson);
  json::addSuggestions(json, findings, siteJson);
  return json;
}

/// The text of `object`, which is not empty, with one more member: a list, of which each piece holds some items.
std::string textWithList(const Json& object, std::string_view key, const std::vector<std::string>& pieces) {
  std::string result = text(object);
  result.pop_back();
  result += fmt::format(R"(,"{}":[)", key);
  size_t size = result.size() + pieces.size() + 2;
  for (const std::string& piece : pieces) size += piece.size();
  result.reserve(size);
  for (const std::string& piece : pieces) result.append(&piece == pieces.data() ? "" : ",").append(piece);
  result += "]}";
  return result;
}

/// A tree takes ten times the room of its text, so that of a rule's many matches is made a block at a time.
std::string textOf(const Findings& findings) {
  constexpr size_t block = 128;
  Positions positions;
  std::vector<std::string> pieces;
  for (std::span<const Site> rest = findings.matches; !rest.empty();) {
    const std::span<const Site> sites = rest.first(std::min(block, rest.size()));
    rest = rest.subspan(sites.size());
    const std::string list = text(mapped(sites, [&](const Site& site) { return toJson(site, positions); }));
    pieces.push_back(list.substr(1, list.size() - 2));
  }
  return textWithList(withoutMatches(findings), "matches", pieces);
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

}  // namespace

std::string findingsJson(const std::vector<Findings>& all, const std::vector<std::string>& faults,
                         const Forecast* forecast) {
  std::vector<std::string> rules(all.size());
  forEachInParallel(all.size(), [&](size_t i) { rules[i] = textOf(all[i]); });
  Json json = document();
  if (!faults.empty()) json["faults"] = faults;
  if (forecast) {
    json["forecast"] = json::of(*forecast);
    json["forecast"]["staying"] = mapped(forecast->staying, [](const FindingsPtr& left) {
      Json item = withoutMatches(left->copy());
      item["matches"] = Json::array();  // Only near misses stay.
      return item;
    });
  }
  return textWithList(json, "rules", rules);
}

std::string renderingJson(size_t boxes, size_t sites) {
  Json json = document();
  json.update({{"boxes", boxes}, {"sites", sites}});
  return text(json);
}

std::vector<Explanation> explanationsOf(const Model& model, Prospects& prospects, bool withTraces) {
  std::vector<Explanation> explanations;
  for (auto& [rule, site] : prospects.attempts) {
    Trace trace = withTraces && !rule->isPass ? traceMatch(model, *rule, site.root, traceOptionsFor(model, *rule, site))
                                              : Trace();
    explanations.push_back({rule, std::move(site), std::move(trace)});
  }
  return explanations;
}

std::string explanationsJson(const std::string& node, const std::string& scope,
                             const std::vector<Explanation>& explanations, const Prospects* prospects) {
  Positions positions;
  Json json = document();
  json["node"] = node;
  if (!scope.empty()) json["scope"] = scope;
  if (prospects) {
    const auto entryOf = [&](const Closest& left) {
      return Json{{"name", left.rule->name}, {"near_misses", Json::array({toJson(left.site, positions)})}};
    };
    json["forecast"] = {{"taken_by", prospects->takenBy}, {"staying", mapped(prospects->staying, entryOf)}};
    json["forecast"]["edits"] = json::of(prospects->edits);
  }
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
                      const std::vector<std::string>& warnings, const Measurements& measured, bool saved,
                      const ReplayOutcome* replay) {
  Json json = document();
  json.update({{"nodes_before", workspace.originalNodeCount()},
               {"nodes_after", workspace.model().nodeCount()},
               {"applied", workspace.applied()},
               {"opset", workspace.model().opset()},
               {"verification", json::of(verification)},
               {"warnings", warnings},
               {"saved", saved}});
  json["edits"] = Json::array();
  for (const Step& step : std::span(workspace.steps()).first(workspace.position())) {
    if (const auto& effect = step.edits[0].effect)
      json["edits"].push_back({{"title", step.title}, {"changes", effect->changes}});
  }
  json.update(json::of(measured));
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

std::string diffJson(const ModelDiff& diff, const std::optional<Verification>& verification,
                     const std::vector<std::string>& faults) {
  Json json = document();
  if (!faults.empty()) json["faults"] = faults;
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

TestStatus statusOf(const Rule& rule, const ExampleResult& result) {
  if (!result.failure.empty()) return TestStatus::Failed;
  const bool compares = result.example->shouldMatch && rule.hasRewrite;
  return compares && result.runAt.empty() ? TestStatus::Undecided : TestStatus::Passed;
}

TestStatus statusOf(const SearchResult& result) {
  return !result.failure.empty() ? TestStatus::Failed : result.ran == 0 ? TestStatus::Undecided : TestStatus::Passed;
}

std::string testsJson(const std::vector<TestedRule>& tests) {
  Positions positions;
  const auto entry = [&](std::string_view kind, const std::string& title, TestStatus status, const std::string& failure,
                         Span span) {
    Json item{{"kind", kind}, {"title", title}, {"passed", status == TestStatus::Passed}};
    if (status == TestStatus::Undecided) item["undecided"] = true;
    if (status != TestStatus::Passed)
      item["message"] = failure.empty() ? "it was not run, or its results show nothing" : failure;
    positions.add(item, span);
    return item;
  };
  Json json = document();
  json["rules"] = mapped(tests, [&](const TestedRule& test) {
    Json items = mapped(test.examples, [&](const ExampleResult& result) {
      const Example& example = *result.example;
      Json item = entry(example.shouldMatch ? "example" : "counterexample", example.title, statusOf(*test.rule, result),
                        result.failure, example.span);
      item["opsets"] = result.opsets;
      item["run_at"] = result.runAt;
      return item;
    });
    if (const std::optional<SearchResult>& search = test.search) {
      Json item = entry("search", "", statusOf(*search), search->failure, test.rule->nameSpan);
      item["opsets"] = item["run_at"] = search->opsets;
      item["graphs"] = {{"built", search->built}, {"matched", search->matched}, {"run", search->ran}};
      item["unreached"] = mapped(search->unreached, [&](const RulePart& part) {
        Json place{{"part", part.text}};
        positions.add(place, part.span);
        return place;
      });
      if (!search->counterexample.empty()) item["counterexample"] = search->counterexample;
      items.push_back(std::move(item));
    }
    return Json{{"name", test.rule->name}, {"tests", std::move(items)}};
  });
  return text(json);
}

std::string errorJson(const std::string& message) {
  Json json = document();
  json["error"] = message;
  return text(json);
}

}  // namespace graft
