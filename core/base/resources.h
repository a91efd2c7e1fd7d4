// Files of resources/ that are built into the program.
#pragma once

#include <span>
#include <string_view>

namespace graft {

struct Resource {
  /// Relative to resources/, as in "rules/conv.graft".
  std::string_view name;
  std::string_view content;
};

std::span<const Resource> resources();

}  // namespace graft
