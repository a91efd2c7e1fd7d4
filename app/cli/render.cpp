#include "app/cli/opening.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::cli {

Exit runRender(const Options& options) {
  if (extensionOf(options.output) != ".svg")
    fail("`render` writes SVG, so {} must end in .svg; `graft view --screenshot` writes PNG", options.output);
  Project& project = openWithRules(options, Purpose::Looking);
  const Destination output(options.output, FileKind::Svg, project.filesInUse());
  const Rendering rendering = project.render(options.picture);
  output.write(rendering.svg);
  printLine(options.json ? renderingJson(rendering.boxes, rendering.sites)
                         : fmt::format("Wrote {}: {}, {}.", plain(options.output),
                                       counted(rendering.boxes, "box", "boxes"), counted(rendering.sites, "site")));
  return Exit::Done;
}

}  // namespace graft::cli
