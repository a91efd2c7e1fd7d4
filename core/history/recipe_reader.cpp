#include <nlohmann/json.hpp>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/recipe.h"

namespace graft {
namespace {

using Json = nlohmann::json;

/// A part of the file with its place in it, so that an error can say "`steps[2].opset` must be a number".
class Field {
 public:
  Field(const Json& json, std::string place) : json_(&json), place_(std::move(place)) {}

  std::optional<Field> find(const std::string& key) const {
    require(json_->is_object(), "an object");
    const auto found = json_->find(key);
    return found == json_->end() ? std::nullopt : std::optional(Field(*found, placeOf(key)));
  }
  Field operator[](const std::string& key) const {
    std::optional<Field> field = find(key);
    if (!field) fail("`{}` is missing", placeOf(key));
    return std::move(*field);
  }
  /// A misspelt field would silently change what a step does.
  void allowOnly(const std::vector<std::string>& known) const {
    for (const std::string& key : keys()) {
      if (!contains(known, key)) fail("`{}` is not a field of this step{}", placeOf(key), suggestion(key, known));
    }
  }

  std::vector<std::string> keys() const {
    require(json_->is_object(), "an object");
    std::vector<std::string> result;
    for (const auto& item : json_->items()) result.push_back(item.key());
    return result;
  }
  std::vector<Field> items() const {
    require(json_->is_array(), "a list");
    std::vector<Field> result;
    result.reserve(json_->size());
    for (const Json& item : *json_) result.emplace_back(item, fmt::format("{}[{}]", place_, result.size()));
    return result;
  }
  std::string text() const {
    require(json_->is_string(), "a string");
    return json_->get<std::string>();
  }
  int count() const {
    require(json_->is_number_unsigned() && json_->get<uint64_t>() <= INT32_MAX, "a whole number that is not negative");
    return json_->get<int>();
  }
  bool flag() const {
    require(json_->is_boolean(), "true or false");
    return json_->get<bool>();
  }

  // What is missing is empty.
  std::string textAt(const std::string& key) const { return find(key) ? (*this)[key].text() : ""; }
  std::vector<Field> itemsAt(const std::string& key) const {
    return find(key) ? (*this)[key].items() : std::vector<Field>();
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) fail("`{}` must be {}", place_, what);
  }

 private:
  std::string placeOf(const std::string& key) const { return place_.empty() ? key : place_ + "." + key; }

  const Json* json_;
  std::string place_;
};

/// Without `..`, since users see it. A model that is a link stays one: its data lies beside the link.
Path pathFrom(const Path& folder, const Path& written) {
  return contains(written, "..") ? withFolderResolved(folder / written) : folder / written;
}

class Reader {
 public:
  Recipe read(const Field& top, const Path& folder) && {
    const int version = top["format_version"].count();
    if (version != recipeFormatVersion) {
      fail("it has version {} of the format, and Graft {} reads version {}", version, GRAFT_VERSION,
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
  const StoredFilePtr& fileOf(const std::string& id, const Field& user) const {
    const auto found = files_.find(id);
    user.require(found != files_.end(),
                 fmt::format("in an earlier entry of `rule_files`, but none has the id `{}`", id));
    return found->second;
  }

  void readFile(const Field& json, const Path& folder) {
    const std::string id = json["id"].text();
    StoredFile file{pathFrom(folder, json.find("name") ? json["name"].text() : id).string(),
                    join(mapped(json["text"].items(), &Field::text), "\n")};
    if (const std::optional<Field> imports = json.find("imports")) {
      for (const std::string& written : imports->keys())
        file.imports.emplace_back(written, fileOf((*imports)[written].text(), (*imports)[written]));
    }
    json["id"].require(files_.emplace(id, std::make_shared<StoredFile>(std::move(file))).second, "unique");
  }

  Action readApply(const Field& json) const {
    Action action{json.find("sites") ? Action::Kind::AtSites : Action::Kind::Everywhere};
    for (const Field& item : json["rules"].items()) {
      const std::string name = item.text();
      const size_t colon = name.rfind(':');
      const bool builtIn = colon == std::string::npos;
      action.rules.entries.emplace_back(builtIn ? name : name.substr(colon + 1),
                                        builtIn ? nullptr : fileOf(name.substr(0, colon), item));
    }
    for (const Field& item : json.itemsAt("edited_built_ins")) {
      const StoredFile& file = *fileOf(item.text(), item);
      action.rules.edited.push_back(std::make_shared<StoredFile>(Path(file.name).filename().string(), file.text));
    }
    for (const Field& site : json.itemsAt("sites")) {
      action.places.emplace_back(site["rule"].text(), printable(site["node"].text()), printable(site.textAt("scope")),
                                 mapped(mapped(site.itemsAt("nodes"), &Field::text), printable));
    }
    return action;
  }

  RecipeStep readStep(const Field& json) const {
    const RecipeStep* previous = recipe_.steps.empty() ? nullptr : &recipe_.steps.back();
    const std::string verb = json["do"].text();
    std::vector<std::string> fields{"do", "undone", "recorded"};
    RecipeStep step;
    if (verb == "convert") {
      fields.emplace_back("opset");
      step.action = std::make_shared<Action>(Action::Kind::Convert, json["opset"].count());
    } else if (verb == "apply") {
      fields.insert(fields.end(), {"rules", "edited_built_ins", "sites"});
      step.action = std::make_shared<Action>(readApply(json));
    } else {
      json["do"].require(verb == "resume", R"("convert", "apply" or "resume")");
      json.require(previous && previous->stopAfter, "after a step with `stop_after`, in order to resume it");
      step.action = previous->action;
      step.resumes = true;
    }
    if (step.action->kind == Action::Kind::Everywhere) fields.emplace_back("stop_after");
    json.allowOnly(fields);
    if (const std::optional<Field> limit = json.find("stop_after")) {
      step.stopAfter = limit->count();
      limit->require(limit->count() > 0, "at least 1");
    }
    step.undone = json.find("undone") && json["undone"].flag();
    json.require(step.undone || !previous || !previous->undone, "undone, since the step before it is");
    if (const std::optional<Field> recorded = json.find("recorded")) {
      step.rewrites = (*recorded)["rewrites"].count();
      step.nodesAfter = (*recorded)["nodes"].count();
    }
    return step;
  }

  Recipe recipe_;
  std::map<std::string, StoredFilePtr> files_;
};

}  // namespace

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
