// The sites of built-in passes.
#pragma once

#include "core/sites/site_source.h"

namespace graft {

std::unique_ptr<SiteSource> makePassSource(const Model& model, bool followsEdits);

/// The first site that has this node in it.
std::optional<Site> siteOfPassAt(const Model& model, const Rule& pass, NodeId node);

}  // namespace graft
