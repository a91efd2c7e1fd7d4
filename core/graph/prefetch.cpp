#include "core/graph/prefetch.h"

#include <algorithm>

#include "core/base/assert.h"

namespace graft {

void prefetchAhead(const Model& model, std::span<const NodeId> nodes, const NodeId& current, Visit visit) {
  const auto position = static_cast<size_t>(&current - nodes.data());
  GRAFT_ASSERT(position < nodes.size());
  constexpr size_t lead = 4;
  if (position + 3 * lead >= nodes.size()) return;
  const Node& far = model[nodes[position + 3 * lead]];
  __builtin_prefetch(&far);
  __builtin_prefetch(&far.outputs);
  if (visit == Visit::Whole) __builtin_prefetch(&far.attributes);
  const Node& middle = model[nodes[position + 2 * lead]];
  __builtin_prefetch(middle.inputs.data());
  __builtin_prefetch(middle.outputs.data());
  if (visit == Visit::Whole) __builtin_prefetch(middle.attributes.data());
  const Node& near = model[nodes[position + lead]];
  for (const auto* values : {&near.inputs, &near.outputs}) {
    for (const ValueId value : std::span(*values).first(std::min(values->size(), lead))) {
      if (!value) continue;
      __builtin_prefetch(&model[value]);
      if (visit == Visit::Whole) __builtin_prefetch(&model[value].facts);
    }
  }
}

}  // namespace graft
