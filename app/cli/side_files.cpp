#include "app/cli/side_files.h"

#include "core/base/algorithm.h"
#include "core/worker/worker.h"

namespace graft::cli {
namespace {

void checkSideFile(std::string_view flag, const std::string& path, std::vector<std::string> others) {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  std::error_code ignored;
  if (!fs::is_directory(fs::absolute(path).parent_path(), ignored))
    fail("cannot write {}: its folder does not exist", path);
  if (fs::is_directory(path, ignored)) fail("cannot write {}: it is a folder", path);
  std::erase(others, "");
  const auto identityOf = [&](const std::string& name) { return fs::weakly_canonical(fs::absolute(name), ignored); };
  if (contains(mapped(others, identityOf), identityOf(path)))
    fail("{} {} names a file that the command already uses", flag, path);
}

}  // namespace

void checkSideFiles(const Options& options) {
  if (!options.report.empty()) reportFormatOf(options.report);
  checkSideFile("--report", options.report, {options.model, options.other, options.output, options.recipe});
  if (oneOf(extensionOf(options.recipe), {".onnx", ".onnxtxt", ".data", ".graft", ".npy"}))
    fail("{} cannot be a recipe; name a .json file", options.recipe);
  checkSideFile("--recipe", options.recipe, {options.model, options.output});
}

ReportRequest reportRequestOf(const Options& options, const Path& before, const Path& after) {
  return {.path = options.report,
          .nameBefore = before.empty() ? "the sample" : before.filename().string(),
          .nameAfter = after.filename().string(),
          .command = options.commandLine,
          .listsAll = options.all,
          .draw = [layouter = std::make_shared<Layouter>(), worker = std::make_shared<Worker>()](Picture picture) {
            return layouter->layOut(std::move(picture),
                                    [&](const DotProblem& problem) { return worker->solve(problem, {}); });
          }};
}

}  // namespace graft::cli
