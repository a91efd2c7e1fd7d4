#pragma once

#include <string>

namespace graft {

struct RenderOptions {
  /// A node, as for findNode(), of which only the surroundings are drawn; and how many links away they end.
  std::string at;
  int reach = 3;
  /// The body or function to draw, as scopeOf() names it.
  std::string scope;
  /// "auto", "none", "repeats" or "all".
  std::string collapse = "auto";
  bool dark = false;
};

}  // namespace graft
