// Shared libraries of custom operators for ONNX Runtime. They are code, so only the user's own word brings one in: no
// model, recipe or setting holds their paths. And only graft-worker loads them.
#pragma once

#include <stop_token>
#include <vector>

#include "core/base/file.h"

namespace graft {

/// From now on, workers load these with each model, in place of those before. Throws, and changes nothing, where one
/// cannot be loaded.
void useOperatorLibraries(const std::vector<Path>& files, const std::stop_token& stop = {});

/// Their absolute paths.
std::vector<std::string> operatorLibraries();
/// For the key of a verdict that is remembered.
std::string fingerprintOfLibraries();

}  // namespace graft
