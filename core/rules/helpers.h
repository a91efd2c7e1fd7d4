// The functions that expressions can call.
#pragma once

#include <span>

#include "core/rules/context.h"

namespace graft {

struct Helper {
  std::string_view name;
  std::vector<std::string> parameters;
  size_t required = 0;
  std::string_view doc;
  /// Gets one argument for each parameter, None for those left out; a variadic one gets what was given.
  Datum (*run)(const Context&, std::span<const Datum>);
  bool variadic = false;
  /// Otherwise an unproven argument makes the result unproven.
  bool takesUnproven = false;
};

const std::vector<Helper>& helpers();
// The parts of that list which have files of their own.
std::vector<Helper> textHelpers();
std::vector<Helper> weightHelpers();
const Helper* helperNamed(std::string_view name);

}  // namespace graft
