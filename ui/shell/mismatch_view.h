#pragma once

#include <QWidget>

#include "core/verify/verification.h"

namespace graft::ui {

/// Both results of a check that found a difference, and a way to save the inputs that show it. It needs a mismatch.
QWidget* mismatchView(const Verification& verdict);

}  // namespace graft::ui
