#include "core/history/action.h"

namespace graft {

std::string ChosenSite::text() const {
  return fmt::format("`{}` at {}{}{}", rule, node, scope.empty() ? "" : " in ", scope);
}

}  // namespace graft
