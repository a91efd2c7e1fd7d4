#pragma once

#include <QIcon>

namespace graft::ui {

enum class Icon : uint8_t {
  Open,
  Save,
  Undo,
  Redo,
  Apply,
  Verify,
  Report,
  Search,
  Back,
  Forward,
  Up,
  Down,
  ZoomIn,
  ZoomOut,
  Fit,
  Collapse,
  Expand,
  Close,
  Picture
};

/// A line drawing that is sharp at any size, in the colours of whichever theme is in force.
QIcon iconOf(Icon icon, bool onAccent = false);
/// The same from the data of an SVG path, on a grid of 16 by 16.
QIcon iconOf(const char* path, bool onAccent = false);

}  // namespace graft::ui
