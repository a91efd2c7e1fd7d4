#pragma once

#include "core/graph/model.h"

namespace graft {

/// The lowest IR version that can hold the model, and at most its own. Metadata and value_info do not count, since an
/// older reader passes over them. It stays above 3, which would make inputs of the weights.
int64_t leastIrVersion(const Model& model);

}  // namespace graft
