// What the commands' JSON and the JSON reports share. Only core/report includes it.
#pragma once

#include <nlohmann/json.hpp>

#include "core/diff/diff.h"
#include "core/report/measurements.h"
#include "core/report/summary.h"
#include "core/sites/forecast.h"
#include "core/verify/verification.h"

namespace graft {

using Json = nlohmann::ordered_json;

namespace json {

/// Bytes of a name that are not UTF-8 become U+FFFD.
std::string text(const Json& json, int indent = -1);
/// An object with the format's version.
Json document();

Json of(const Verification& verification);
Json of(const ModelSummary& summary);
Json of(const TimingSetup& setup);
Json of(const Latency& latency);
/// The fields of what there is.
Json of(const Measurements& measured);
/// Without the near misses that stay.
Json of(const Forecast& forecast);
Json of(const std::vector<EditAdvice>& edits);
/// No list has more than `most` items.
Json of(const ModelDiff& diff, size_t most);

/// Adds the first `most` items under `key`, and under `KEY_omitted` how many that leaves out, if any.
template <class Item, class Convert>
void addList(Json& object, const std::string& key, const std::vector<Item>& items, size_t most, Convert convert) {
  Json list = Json::array();
  for (const Item& item : std::span(items).first(std::min(most, items.size()))) list.push_back(convert(item));
  object[key] = std::move(list);
  if (items.size() > most) object[key + "_omitted"] = items.size() - most;
}

}  // namespace json
}  // namespace graft
