#include "core/view/render.h"
#include "app/cli/commands.h"
#include "app/cli/side_files.h"
#include "app/cli/terminal.h"
#include "core/base/text.h"
#include "core/report/json.h"

namespace graft::cli {

Exit runRender(const Options& options) {
  if (extensionOf(options.output) != ".svg")
    fail("`render` writes SVG, so {} must end in .svg; `graft view --screenshot` writes PNG", options.output);
  std::future<Model> loading = startLoading(options, true);
  Library library;
  const Rules rules = chooseRules(library, options.choice);
  Model& model = untilExit(loading.get());
  warnOfFaults(model);
  const Destination output(options.output, FileKind::Svg, filesInUse(options, model, &library));
  const Rendering rendering = render(model, rules, library.foldingPasses(), options.picture);
  output.write(rendering.svg);
  printLine(options.json
                ? renderingJson(rendering.boxes, rendering.sites)
                : fmt::format("Wrote {}: {}, {}.", plain(options.output), counted(rendering.boxes, "box", "boxes"),
                              counted(rendering.sites, "site")));
  return Exit::Done;
}

}  // namespace graft::cli
