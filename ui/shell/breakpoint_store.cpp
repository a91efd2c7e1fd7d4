#include "ui/shell/breakpoint_store.h"

#include "ui/widgets/code_view.h"

namespace graft::ui {

void BreakpointStore::change(const std::function<void(Breakpoints&)>& edit) {
  edit(all_);
  Marks marks;
  for (const NodeId node : all_.nodes) marks.nodes[node] = {Tint::None, "●"};
  selection_.mark("breakpoints", std::move(marks));
  Q_EMIT changed();
}

std::set<int> BreakpointStore::linesIn(const std::string& file) const {
  std::set<int> lines;
  for (const Breakpoints::Line& line : all_.lines) {
    if (line.file == file) lines.insert(line.number);
  }
  return lines;
}

void BreakpointStore::mirror(CodeView& view, std::function<std::string()> file) {
  view.setBreakpoints(linesIn(file()));
  connect(this, &BreakpointStore::changed, &view, [this, &view, file] {
    if (view.breakpoints() != linesIn(file())) view.setBreakpoints(linesIn(file()));
  });
  connect(&view, &CodeView::breakpointsChanged, this, [this, &view, file = std::move(file)] {
    change([&, name = file()](Breakpoints& all) {
      std::erase_if(all.lines, [&](const Breakpoints::Line& line) { return line.file == name; });
      for (const int number : view.breakpoints()) all.lines.insert({name, number});
    });
  });
}

}  // namespace graft::ui
