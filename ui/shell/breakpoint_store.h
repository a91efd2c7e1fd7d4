#pragma once

#include "core/debug/apply_run.h"
#include "ui/document/selection.h"

namespace graft::ui {

class CodeView;

/// The breakpoints of a window. It shows those on nodes in the canvas, and drops them with their model.
class BreakpointStore : public QObject {
  Q_OBJECT

 public:
  explicit BreakpointStore(Selection& selection) : selection_(selection) {}

  const Breakpoints& all() const { return all_; }
  void change(const std::function<void(Breakpoints&)>& edit);
  /// Keeps a view's gutter and the breakpoints of a file the same. `file` says which it shows, as identityOf() does.
  void mirror(CodeView& view, std::function<std::string()> file);
  std::set<int> linesIn(const std::string& file) const;

 Q_SIGNALS:
  void changed();

 private:
  Selection& selection_;
  Breakpoints all_;
};

}  // namespace graft::ui
