#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/recipe.h"
#include "core/history/recipe_json.h"
#include "core/python/origin.h"

namespace graft {
namespace {

using OrderedJson = nlohmann::ordered_json;

class Writer {
 public:
  explicit Writer(Path path) : path_(std::move(path)) {}

  OrderedJson toJson(const RecipeStep& step) {
    OrderedJson json;
    StepWriter fields(json, [this](const StoredFilePtr& file, bool isBuiltIn) { return keyOf(file, isBuiltIn); });
    if (step.resumes) {
      json["do"] = "resume";
    } else {
      step.action->write(fields);
    }
    if (step.stopAfter) json["stop_after"] = *step.stopAfter;
    if (step.undone) json["undone"] = true;
    if (step.rewrites && step.nodesAfter)
      json["recorded"] = {{"rewrites", *step.rewrites}, {"nodes", *step.nodesAfter}};
    return json;
  }

  /// Each comes after those that it imports.
  const OrderedJson& files() const { return files_; }

 private:
  /// A file's name, with a number if it had other text in an earlier step.
  std::string keyOf(const StoredFilePtr& file, bool isBuiltIn = false) {
    for (const auto& [key, known] : keys_) {
      if (known == file || *known == *file) return key;
    }
    OrderedJson imports;
    for (const auto& [written, other] : file->imports) imports[written] = keyOf(other);
    const bool isModule = file->isPython && !python::isFile(file->name);
    const std::string name = isBuiltIn || isModule ? file->name : relativeTo(path_, file->name).generic_string();
    std::string key = name;
    for (int number = 2; keys_.contains(key); ++number) key = fmt::format("{}#{}", name, number);
    keys_[key] = file;
    OrderedJson json{{"id", key}};
    if (key != name) json["name"] = name;
    if (!imports.is_null()) json["imports"] = std::move(imports);
    if (file->isPython) {
      json["python_hash"] = file->text;
    } else {
      json["text"] = OrderedJson::array();
      for (const auto line : std::views::split(file->text, '\n'))
        json["text"].push_back(std::string(line.begin(), line.end()));
    }
    files_.push_back(std::move(json));
    return key;
  }

  Path path_;
  std::map<std::string, StoredFilePtr> keys_;
  OrderedJson files_ = OrderedJson::array();
};

}  // namespace

void StepWriter::addRules(const RuleList& rules) {
  step_["rules"] = mapped(rules.entries, [&](const RuleList::Entry& entry) {
    return entry.file ? addFile_(entry.file, false) + ":" + entry.name : entry.name;
  });
  for (const StoredFilePtr& file : rules.edited) step_["edited_built_ins"].push_back(addFile_(file, true));
}

std::string recipeText(const Recipe& recipe, const Path& path) {
  int version = std::ranges::any_of(recipe.ruleFiles(), &StoredFile::isPython) ? 2 : 1;
  for (const RecipeStep& step : recipe.steps) version = std::max(version, step.action->formatVersion());
  OrderedJson json{{"format", "graft-recipe"}, {"format_version", version}, {"graft_version", recipe.version}};
  if (!recipe.origin.path.empty()) json["model"]["path"] = relativeTo(path, recipe.origin.path).generic_string();
  if (!recipe.origin.hash.empty()) json["model"]["hash"] = recipe.origin.hash;
  Writer writer(path);
  json["steps"] = mapped(recipe.steps, [&](const RecipeStep& step) { return writer.toJson(step); });
  if (!writer.files().empty()) json["rule_files"] = writer.files();
  return withDirectionMarksEscaped(json.dump(2, ' ', false, OrderedJson::error_handler_t::replace)) + "\n";
}

}  // namespace graft
