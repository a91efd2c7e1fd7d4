#include "core/project/illustration.h"

namespace graft {

Illustration illustrate(Workspace& workspace, const RewriteNote& rewrite) {
  const std::vector<Edit*> edits = workspace.edits();
  const size_t count = workspace.editsUpTo(rewrite.step) + rewrite.index + 1;
  if (count > edits.size()) return {};
  Timeline timeline(workspace.borrowModel(), edits);
  Illustration result{figuresOf(workspace.model(), *edits[count - 1], timeline, count),
                      nodesLeftBy(workspace.model(), *edits[count - 1])};
  timeline.goTo(edits.size());
  result.nodes = successorsOf(std::span(edits).subspan(count), workspace.model(), result.nodes);
  return result;
}

}  // namespace graft
