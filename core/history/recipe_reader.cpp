
#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/actions/add_functions.h"
#include "core/history/actions/apply_all.h"
#include "core/history/actions/apply_at_sites.h"
#include "core/history/actions/choose_target.h"
#include "core/history/actions/convert.h"
#include "core/history/actions/edit_by_hand.h"
#include "core/history/recipe.h"
#include "core/history/recipe_json.h"
#include "core/python/origin.h"

namespace graft {
namespace {

using Json = nlohmann::json;

/// Without `..`, since users see it. A model that is a link stays one: its data lies beside the link.
Path pathFrom(const Path& folder, const Path& written) {
  return contains(written, "..") ? withFolderResolved(folder / written) : folder / written;
}

const StoredFilePtr& fileOf(const FilesById& files, const std::string& id, const Field& user) {
  const auto found = files.find(id);
  user.require(found != files.end(), fmt::format("in an earlier entry of `rule_files`, but none has the id `{}`", id));
  return found->second;
}

ActionPtr readAction(StepReader& step) {
  const std::string verb = step["do"].text();
  if (ActionPtr edit = EditAction::read(step)) return edit;
  if (verb == "convert") return ConvertAction::read(step);
  if (verb == "target") return ChooseTargetAction::read(step);
  if (verb == "lower") return LowerAction::read(step);
  if (verb == "functions") return std::make_shared<AddFunctionsAction>();
  step["do"].require(verb == "apply",
                     R"("convert", "target", "lower", "functions", "apply", "resume" or the name of an edit)");
  return step.find("sites") ? ApplyAtSitesAction::read(step) : ApplyAllAction::read(step);
}

class Reader {
 public:
  Recipe read(const Field& top, const Path& folder) && {
    const int version = top["format_version"].count();
    if (version < 1 || version > recipeFormatVersion) {
      fail("it has version {} of the format, and Graft {} reads versions 1 to {}", version, GRAFT_VERSION,
           recipeFormatVersion);
    }
    recipe_.version = top.textAt("graft_version");
    if (const std::optional<Field> model = top.find("model")) {
      if (const std::string path = model->textAt("path"); !path.empty()) recipe_.origin.path = pathFrom(folder, path);
      recipe_.origin.hash = model->textAt("hash");
    }
    constexpr size_t mostFiles = 1000;
    const std::vector<Field> files = top.itemsAt("rule_files");
    if (files.size() > mostFiles) fail("it has more than {} rule files", mostFiles);
    for (const Field& file : files) readFile(file, folder);
    for (const Field& step : top["steps"].items()) recipe_.steps.push_back(readStep(step));
    return std::move(recipe_);
  }

 private:
  void readFile(const Field& json, const Path& folder) {
    const std::string id = json["id"].text();
    const std::string name = json.find("name") ? json["name"].text() : id;
    const std::optional<Field> hash = json.find("python_hash");
    StoredFile file{.name = hash && !python::isFile(name) ? name : pathFrom(folder, name).string(),
                    .text = hash ? hash->text() : join(mapped(json["text"].items(), &Field::text), "\n"),
                    .isPython = hash.has_value()};
    if (const std::optional<Field> imports = json.find("imports")) {
      for (const std::string& written : imports->keys()) {
        const Field imported = (*imports)[written];
        imported.require(
            !file.imports.emplace_back(written, fileOf(files_, imported.text(), imported)).second->isPython,
            "a rule file");
      }
    }
    json["id"].require(files_.emplace(id, std::make_shared<StoredFile>(std::move(file))).second, "unique");
  }

  RecipeStep readStep(const Field& json) const {
    const RecipeStep* previous = recipe_.steps.empty() ? nullptr : &recipe_.steps.back();
    StepReader fields(json, files_);
    RecipeStep step{.resumes = fields["do"].text() == "resume"};
    json.require(!step.resumes || (previous && previous->stopAfter),
                 "after a step with `stop_after`, in order to resume it");
    step.action = step.resumes ? previous->action : readAction(fields);
    if (const std::optional<Field> limit = step.action->mayStopEarly() ? fields.find("stop_after") : std::nullopt) {
      step.stopAfter = limit->count();
      limit->require(limit->count() > 0, "at least 1");
    }
    if (const std::optional<Field> undone = fields.find("undone")) step.undone = undone->flag();
    json.require(step.undone || !previous || !previous->undone, "undone, since the step before it is");
    if (const std::optional<Field> recorded = fields.find("recorded")) {
      step.rewrites = (*recorded)["rewrites"].count();
      step.nodesAfter = (*recorded)["nodes"].count();
    }
    fields.requireNoOtherFields();
    return step;
  }

  Recipe recipe_;
  FilesById files_;
};

}  // namespace

RuleList StepReader::rules() {
  RuleList list;
  for (const Field& item : (*this)["rules"].items()) {
    const std::string name = item.text();
    const size_t colon = name.rfind(':');
    const bool builtIn = colon == std::string::npos;
    list.entries.emplace_back(builtIn ? name : name.substr(colon + 1),
                              builtIn ? nullptr : fileOf(files_, name.substr(0, colon), item));
  }
  for (const Field& item : step_.itemsAt(known("edited_built_ins"))) {
    const StoredFile& file = *fileOf(files_, item.text(), item);
    list.edited.push_back(std::make_shared<StoredFile>(Path(file.name).filename().string(), file.text));
  }
  return list;
}

Recipe loadRecipe(const Path& path) {
  constexpr uint64_t largestFile = 64U << 20U;
  if (InputFile(path).size() > largestFile)
    fail("{} is not a recipe: it is larger than {}", path.string(), byteSize(largestFile));
  return parseRecipe(readFile(path), path);
}

Recipe parseRecipe(std::string_view text, const Path& path) {
  Json json;
  try {
    json = Json::parse(decodeText(text));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    constexpr size_t longest = 200;
    fail("{} is not a recipe, since it is not JSON: {}", path.string(), message.substr(message.find(' ') + 1, longest));
  }
  if (!json.is_object() || !json.contains("format") || json["format"] != "graft-recipe")
    fail(R"({} is not a recipe: it lacks "format": "graft-recipe")", path.string());
  try {
    return Reader().read({json, ""}, path.parent_path());
  } catch (const Error& error) {
    fail("cannot read the recipe {}: {}", path.string(), error.what());
  }
}

}  // namespace graft
