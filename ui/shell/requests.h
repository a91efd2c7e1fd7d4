#pragma once

#include <QObject>

#include "core/authoring/fixes.h"
#include "ui/shell/counterexample.h"

namespace graft::ui {

/// What one panel asks of the editor or the debugger, without knowing them.
class Requests : public QObject {
  Q_OBJECT

 Q_SIGNALS:
  /// Spans need to be valid only during the call.
  void editWanted(graft::Span place);
  void sharedWanted(graft::Span call);
  void fixWanted(const graft::Fix& fix);
  /// `lines` are an example of `rule`, made from another document's site.
  void insertionWanted(const graft::Rule& rule, const std::string& lines);
  // These three are about the picked site.
  void traceWanted();
  void previewWanted();
  void exampleWanted(bool shouldMatch);

  void valuesWanted(const std::string& rule, const graft::Site& site);
  void counterexampleWanted(const graft::ui::Counterexample& counterexample);
};

}  // namespace graft::ui
