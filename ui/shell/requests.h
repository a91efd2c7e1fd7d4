#pragma once

#include "ui/document/selection.h"

namespace graft::ui {

/// What one panel asks of the editor or the debugger, without knowing them.
class Requests : public QObject {
  Q_OBJECT

 public:
  /// A window has one, as it has one selection.
  static Requests& of(Selection& selection) {
    auto* found = selection.findChild<Requests*>();
    return found ? *found : *new Requests(selection);
  }

 Q_SIGNALS:
  /// Spans need to be valid only during the call.
  void editWanted(graft::Span place);
  void sharedWanted(graft::Span call);
  // These three are about the picked site.
  void traceWanted();
  void previewWanted();
  void exampleWanted(bool shouldMatch);

 private:
  explicit Requests(Selection& selection) : QObject(&selection) {}
};

}  // namespace graft::ui
