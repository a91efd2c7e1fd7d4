#pragma once

#include "core/sites/incremental_matcher.h"
#include "core/view/render_options.h"

namespace graft {

struct Rendering {
  std::string svg;
  size_t boxes = 0, sites = 0;
};

/// A graph as the window draws it, with the matches of the rules; and for a single rule its near misses too. `sites`
/// counts those that are framed, and those that would be if nothing hid them.
Rendering render(const Model& model, const std::function<std::vector<FindingsPtr>()>& match,
                 const RenderOptions& options);

}  // namespace graft
