#pragma once

#include "core/eval/runtime.h"
#include "core/io/model_writer.h"

namespace graft {

// Both throw where more than 2 GB are left without the weights.
RunnableModel runnableOf(const Model& model, EncodeOptions options = {});
RunnableModel runnableOf(const Model& model, const Fragment& fragment, Instrument instrument = {},
                         std::function<GraphAppendix(GraphId)> appendix = {});

/// For asking the runtime what it knows. The node has no inputs; `version` is that of its domain.
RunnableModel modelOfOneNode(const AddedNode& node, int version);

/// Both, with the nodes of `inner` nearest to the model's. Either may be empty.
Instrument nested(Instrument outer, Instrument inner);

}  // namespace graft
