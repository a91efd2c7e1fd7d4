#include "core/report/json_parts.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::json {
namespace {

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

Json toJson(const ShownValue& value) {
  const auto sizeJson = [](Dim size) {
    const std::string text = size.shownText();
    return size.isKnown() ? Json(size.value()) : text == "?" ? Json() : Json(text);
  };
  Json json{{"name", value.name},
            {"type", value.type.element == DataType::Unknown ? Json() : Json(nameOf(value.type.element))},
            {"shape", value.type.shape ? Json(mapped(*value.type.shape, sizeJson)) : Json()}};
  if (value.declared) json["declared_shape"] = mapped(*value.declared, sizeJson);
  return json;
}

Json toJson(const ModelDiff::NodeRef& node) {
  Json json{{"node", node.name}, {"op", node.op.name()}};
  if (!node.scope.empty()) json["scope"] = node.scope;
  return json;
}

Json toJson(const ModelDiff::Changed& node) {
  Json json = toJson(node.before);
  json["node_after"] = node.after.name;
  json["details"] = mapped(node.details, [](const ModelDiff::Detail& detail) {
    Json item{{"kind", nameOf(detail.kind)}, {"name", detail.name}};
    item.update(detail.kind == ModelDiff::Detail::Kind::Weight
                    ? Json{{"weight", detail.weight}}
                    : Json{{"before", detail.before}, {"after", detail.after}});
    return item;
  });
  return json;
}

Json toJson(const ModelDiff::Weight& weight) {
  Json json{{"name", weight.nameBefore},
            {"name_after", weight.nameAfter},
            {"before", weight.before},
            {"after", weight.after}};
  if (weight.isUndecided) json["compared"] = false;
  if (weight.distance) {
    json.update({{"elements", weight.distance->elements},
                 {"differing", weight.distance->differing},
                 {"max_difference", weight.distance->largest},
                 {"relative_difference", weight.distance->relative}});
  }
  return json;
}

Json toJson(const ModelDiff::InterfaceChange& change) {
  Json json{{"kind", change.kind}, {"change", change.change}};
  for (const auto& [key, value] : {std::pair("name", &change.name),
                                   {"scope", &change.scope},
                                   {"before", &change.before},
                                   {"after", &change.after}}) {
    if (!value->empty()) json[key] = *value;
  }
  return json;
}

}  // namespace

std::string text(const Json& json, int indent) {
  return withDirectionMarksEscaped(json.dump(indent, ' ', false, Json::error_handler_t::replace));
}

Json document() { return Json{{"format_version", jsonFormatVersion}}; }

Json of(const Verification& verification) {
  using enum Verification::Result;
  Json json{{"result", nameOf(verification.result)}};
  if (verification.result != NotChecked) json["max_error"] = verification.maxError;
  if (!verification.reason.empty()) json["reason"] = verification.reason;
  if (!verification.rule.empty()) json.update({{"rule", verification.rule}, {"node", verification.node}});
  if (const std::optional<FirstDifference>& first = verification.firstDifference) {
    json["first_difference"] = {{"value", first->value}, {"value_after", first->valueAfter},
                                {"op", first->op},       {"op_after", first->opAfter},
                                {"error", first->error}, {"message", first->summary()},
                                {"pairs", first->pairs}, {"pairs_differing", first->pairsDiffering}};
  }
  json["rewrites_unchecked"] = verification.rewritesUnchecked;
  if (!verification.baseline.empty()) json["baseline"] = verification.baseline;
  json["rewrites_assumed"] = verification.rewritesAssumed;
  if (!verification.operatorsNotRun.empty()) json["operators_not_run"] = verification.operatorsNotRun;
  if (verification.result == NotChecked) return json;
  json.update(
      {{"method", verification.method}, {"runs", verification.runs}, {"inner_values", verification.innerValues}});
  if (!verification.branchesNotRun.empty()) json["branches_not_run"] = verification.branchesNotRun;
  if (verification.rewritesSame + verification.rewritesUndecided > 0) {
    json.update({{"rewrites_same", verification.rewritesSame}, {"rewrites_undecided", verification.rewritesUndecided}});
  }
  return json;
}

Json of(const std::vector<EditAdvice>& edits) {
  return mapped(edits, [](const EditAdvice& advice) {
    return Json{{"title", advice.title},
                {"option", advice.option},
                {"sites", advice.sites},
                {"nodes_after", advice.nodesAfter},
                {"message", advice.text()}};
  });
}

Json of(const Forecast& forecast) {
  Json json{{"message", forecast.headline()}, {"overridable_weights", forecast.overridableWeights}};
  if (forecast.overridableWeights > 0) json["notice"] = forecast.notice();
  json["edits"] = of(forecast.edits);
  json.update(!forecast.failure.empty() ? Json{{"failure", forecast.failure}}
                                        : Json{{"nodes_before", forecast.nodesBefore},
                                               {"nodes_after", forecast.nodesAfter},
                                               {"applied", forecast.applied},
                                               {"warnings", forecast.warnings}});
  return json;
}

Json of(const ModelSummary& summary) {
  Json json({{"ir_version", summary.irVersion},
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
  if (summary.values) json["values"] = mapped(*summary.values, [](const ShownValue& value) { return toJson(value); });
  return json;
}

Json of(const ModelDiff& diff, size_t most) {
  const auto one = [](const auto& item) { return toJson(item); };
  Json json{{"identical", diff.isEmpty()},
            {"nodes_before", diff.nodesBefore},
            {"nodes_after", diff.nodesAfter},
            {"removed", diff.removed},
            {"added", diff.added},
            {"changed", diff.changed},
            {"respelled", diff.respelled},
            {"reshaped", diff.reshaped},
            {"unused_removed", diff.unusedRemoved},
            {"unused_added", diff.unusedAdded}};
  addList(json, "interface", diff.interface, most, one);
  addList(json, "weights", diff.weights, most, one);
  addList(json, "groups", diff.groups, most, [&](const ModelDiff::Group& group) {
    Json item{{"title", group.title}, {"count", group.hunks.size()}};
    addList(item, "changes", group.hunks, most, [&](const ModelDiff::Hunk& hunk) {
      Json change;
      addList(change, "removed", hunk.removed, most, one);
      addList(change, "added", hunk.added, most, one);
      addList(change, "changed", hunk.changed, most, one);
      return change;
    });
    return item;
  });
  return json;
}

}  // namespace graft::json
