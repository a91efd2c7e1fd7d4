#pragma once

#include "core/project/project.h"

namespace graft {

/// Brings a model that has just been read to the options' opset or target, outside any history.
void lowerOnOpening(Model& model, const OpenOptions& options);

}  // namespace graft
