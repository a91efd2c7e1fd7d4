// Fixes and closest attempts in the JSON of `graft match`. Only core/report includes it.
#pragma once

#include "core/report/json_parts.h"
#include "core/sites/findings.h"

namespace graft::json {

/// `rule` is the JSON of the findings, with its near misses. Each that a fix concerns gets it as a remedy.
void addSuggestions(Json& rule, const Findings& findings, const std::function<Json(const Site&)>& siteJson);

}  // namespace graft::json
