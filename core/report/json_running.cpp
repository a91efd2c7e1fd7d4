// docs/running.md gives the layouts. A field, once released, keeps its name and meaning.
#include "core/report/json_running.h"

#include "core/base/algorithm.h"
#include "core/report/json_parts.h"

namespace graft {
namespace {

constexpr double millisecondsPerSecond = 1e3;

Json toJson(const ComputedValue& value) {
  Json json{{"name", value.name},
            {"type", nameOf(value.tensor->element())},
            {"shape", value.tensor->sizes()},
            {"file", value.file.empty() ? Json() : Json(value.file)}};
  const WeightStatistics numbers = value.statistics.value_or(WeightStatistics());
  const auto ifAny = [&](double number) { return numbers.histogram.empty() ? Json() : Json(number); };
  json.update({{"min", ifAny(numbers.lowest)},
               {"max", ifAny(numbers.highest)},
               {"mean", ifAny(numbers.mean)},
               {"not_finite", numbers.notFinite},
               {"histogram", numbers.histogram}});
  return json;
}

Json toJson(const NotFinite& found) {
  Json json{{"value", found.value}};
  if (!found.node.empty()) json.update({{"node", found.node}, {"op", found.op.name()}});
  json.update({{"nans", found.nans}, {"infinities", found.infinities}, {"message", found.summary()}});
  return json;
}

Json toJson(const Profile& profile) {
  const double milliseconds = profile.seconds * millisecondsPerSecond;
  const auto nodeJson = [&](const NodeProfile& node) {
    Json json{{"node", node.name},
              {"op", node.op.name()},
              {"share", node.share},
              {"milliseconds", node.share * milliseconds},
              {"flops", node.flops ? Json(static_cast<uint64_t>(*node.flops)) : Json()},
              {"output_bytes", node.outputBytes ? Json(*node.outputBytes) : Json()},
              {"weight_bytes", node.weightBytes},
              {"kernels", node.kernels}};
    if (!node.scope.empty()) json["scope"] = node.scope;
    if (!node.fusedInto.empty()) json["fused_into"] = node.fusedInto;
    return json;
  };
  const auto kernelJson = [](const KernelProfile& kernel) {
    return Json{{"op", kernel.op}, {"count", kernel.count}, {"share", kernel.share}};
  };
  return {{"milliseconds", milliseconds},
          {"nodes", mapped(profile.nodes, nodeJson)},
          {"kernels", mapped(profile.kernels, kernelJson)},
          {"untraced", profile.untraced}};
}

}  // namespace

Json json::of(const TimingSetup& setup) {
  return {{"runtime_version", setup.runtime},
          {"threads", setup.threads},
          {"inputs", setup.inputs},
          {"guessed_sizes", setup.guessedSizes},
          {"prepacked", setup.packsWeights}};
}

Json json::of(const Latency& latency) {
  Json json{{"result", nameOf(latency.result())},
            {"ratio", latency.ratio},
            {"noise", latency.noise},
            {"milliseconds_before", latency.secondsBefore * millisecondsPerSecond},
            {"milliseconds_after", latency.secondsAfter * millisecondsPerSecond}};
  json.update(of(latency.setup));
  return json;
}

Json json::of(const Measurements& measured) {
  Json json = Json::object();
  if (measured.bytes) json.update({{"bytes_before", measured.bytes->before}, {"bytes_after", measured.bytes->after}});
  if (measured.latency) json["latency"] = of(*measured.latency);
  if (!measured.slowSteps.empty()) json["latency"]["slow_steps"] = measured.slowSteps;
  if (measured.leftOut) {
    json["left_out"] = mapped(*measured.leftOut,
                              [](const SlowRule& rule) { return Json{{"rule", rule.name}, {"ratio", rule.ratio}}; });
  }
  return json;
}

std::string runJson(const ModelRun& run) {
  Json json = json::document();
  json.update({{"runtime_version", run.runtime}, {"inputs", run.inputs}, {"guessed_sizes", run.guessedSizes}});
  json["values"] = mapped(run.values, [](const ComputedValue& value) { return toJson(value); });
  if (run.firstNotFinite) json["first_not_finite"] = toJson(*run.firstNotFinite);
  if (run.firstNan) json["first_nan"] = toJson(*run.firstNan);
  return json::text(json);
}

std::string profilesJson(const Profiles& profiles) {
  Json json = json::document();
  json.update(json::of(profiles.setup));
  json.update(toJson(profiles.models.at(0)));
  if (profiles.latency) {
    json["other"] = toJson(profiles.models.at(1));
    json.update({{"result", nameOf(profiles.latency->result())},
                 {"ratio", profiles.latency->ratio},
                 {"noise", profiles.latency->noise}});
  }
  return json::text(json);
}

}  // namespace graft
