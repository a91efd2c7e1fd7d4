// The Why panel's cards for fixes and closest attempts. Each is empty until the engine has answered.
#pragma once

#include <QWidget>

#include "ui/document/selection.h"
#include "ui/shell/requests.h"

namespace graft::ui {

/// For the picked site if there is one, and else for the picked rule.
QWidget* suggestionCards(Document& document, Selection& selection, Requests& requests);

}  // namespace graft::ui
