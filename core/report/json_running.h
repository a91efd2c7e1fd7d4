// The JSON of `graft run` and `graft profile`.
#pragma once

#include "core/run/profile.h"
#include "core/run/values.h"

namespace graft {

std::string runJson(const ModelRun& run);
std::string profilesJson(const Profiles& profiles);

}  // namespace graft
