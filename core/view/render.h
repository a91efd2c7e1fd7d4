#pragma once

#include "core/rules/rule.h"
#include "core/view/render_options.h"

namespace graft {

class Model;

struct Rendering {
  std::string svg;
  size_t boxes = 0, sites = 0;
};

/// A graph as the window draws it, with the matches of the rules; and for a single rule its near misses too.
Rendering render(Model& model, const Rules& rules, const Rules& helpers, const RenderOptions& options);

}  // namespace graft
