#include "core/project/illustration.h"

#include "core/session/session.h"

namespace graft {

Illustration illustrate(Session& session, const RewriteNote& rewrite, const std::stop_token& stop) {
  Workspace& workspace = session.workspace();
  const std::vector<Edit*> edits = workspace.edits();
  const size_t count = workspace.editsUpTo(rewrite.step) + rewrite.index + 1;
  if (count > edits.size()) return {};
  Timeline timeline(workspace.borrowModel(), edits);
  const Draw draw = [&](Picture picture) { return *session.draw(std::move(picture), stop); };
  Illustration result{figuresOf(session.model(), *edits[count - 1], timeline, count, draw),
                      nodesLeftBy(session.model(), *edits[count - 1])};
  timeline.goTo(edits.size());
  result.nodes = successorsOf(std::span(edits).subspan(count), session.model(), result.nodes);
  return result;
}

}  // namespace graft
