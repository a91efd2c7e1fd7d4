#pragma once

#include "core/eval/runtime.h"
#include "core/io/model_writer.h"

namespace graft {

// Both throw where more than 2 GB are left without the weights.
RunnableModel runnableOf(const Model& model, EncodeOptions options = {});
RunnableModel runnableOf(const Model& model, const Fragment& fragment, Instrument instrument = {});

/// Both, with the nodes of `inner` nearest to the model's. Either may be empty.
Instrument nested(Instrument outer, Instrument inner);

}  // namespace graft
