#pragma once

#include "core/graph/model.h"

namespace graft {

/// An empty model for one node of that domain. It asks nothing else of the runtime, so the oldest that a user may
/// choose loads it too.
inline Model bareModelFor(const std::string& domain, int version) {
  constexpr int64_t commonIrVersion = 9;
  constexpr int commonOpset = 19;
  Model model;
  model.irVersion = commonIrVersion;
  const GraphId graph = model.create(Graph{.name = "question", .opsets = {{domain, version}}});
  if (!domain.empty()) model.mutate(graph).opsets.push_back({"", commonOpset});
  return model;
}

}  // namespace graft
