#pragma once

#include "ui/document/selection.h"
#include "ui/style/widgets.h"

namespace graft::ui {

/// The inspector: the picked node, or else the model.
class NodePanel : public Page {
 public:
  NodePanel(Document& document, Selection& selection);

 private:
  void show(const Details& details);

  Document& document_;
  Selection& selection_;
};

}  // namespace graft::ui
