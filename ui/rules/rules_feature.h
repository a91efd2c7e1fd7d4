#pragma once

#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The rules, their sites, and applying them. Returns the panel that says why a site matches or does not.
QWidget& addRules(Shell& shell, Requests& requests);

}  // namespace graft::ui
