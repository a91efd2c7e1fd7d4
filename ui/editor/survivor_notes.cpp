#include "ui/editor/survivor_notes.h"

#include "core/base/text.h"

namespace graft::ui {

CodeView::Note noteFor(const Survivors& line) {
  const bool isRewrite = line.after == Survivors::After::Rewrite;
  const std::string tip =
      isRewrite ? counted(line.sites, "site") +
                      " can be rewritten: no removed node has another user, and types, shapes and the opset allow it."
      : line.after == Survivors::After::Condition
          ? counted(line.sites, "site of the pattern passes", "sites of the pattern pass") +
                " this condition and those before it."
          : "This line, with those that it reads, matches at " + counted(line.sites, "place") + ".";
  return {line.span.begin, shortCount(line.sites), qt(tip),
          line.sites == 0 ? Tone::Bad
          : isRewrite     ? Tone::Good
                          : Tone::Accent};
}

}  // namespace graft::ui
