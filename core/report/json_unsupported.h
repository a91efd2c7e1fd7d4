#pragma once

#include "core/sites/unsupported.h"

namespace graft {

/// A command's JSON object, with these as its `unsupported`.
std::string withUnsupported(const std::string& json, const std::vector<Unsupported>& nodes);

}  // namespace graft
