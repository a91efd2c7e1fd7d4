// The part of Project that is about the user's own operators.
#include "core/history/actions/add_functions.h"
#include "core/project/project.h"
#include "core/worker/operator_libraries.h"

namespace graft {

bool Project::addFunctions() {
  ActionContext context;
  return workspace_.perform(std::make_shared<AddFunctionsAction>(), context);
}

void Project::useOperatorLibraries(const std::vector<Path>& files, const std::stop_token& stop) {
  graft::useOperatorLibraries(files, stop);
  setCheckSettings(settings_);
}

}  // namespace graft
