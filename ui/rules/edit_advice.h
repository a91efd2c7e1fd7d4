#pragma once

#include "ui/document/document.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// For each edit that `concerns` holds for: what it gains, and a button that makes it.
void addEditAdvice(QVBoxLayout* column, Document& document, const std::vector<EditAdvice>& edits,
                   const std::function<bool(const EditAdvice&)>& concerns);

}  // namespace graft::ui
