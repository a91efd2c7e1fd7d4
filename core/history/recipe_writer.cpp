#include <nlohmann/json.hpp>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/recipe.h"

namespace graft {
namespace {

using Json = nlohmann::ordered_json;

std::string scalarText(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// Lays JSON out for reading and for version control: lists of names fill their lines, and text keeps its own.
std::string layOut(const Json& json, size_t depth, bool itemPerLine = false) {
  constexpr size_t width = 116;
  if (!json.is_structured() || json.empty()) return scalarText(json);
  std::vector<std::string> items;
  for (const auto& item : json.items()) {
    items.push_back((json.is_object() ? scalarText(item.key()) + ": " : "") +
                    layOut(item.value(), depth + 1, json.is_object() && oneOf(item.key(), {"text", "steps"})));
  }
  const std::string indent(2 * depth + 2, ' ');
  const bool fills = !itemPerLine && json.is_array() && json[0].is_string();
  std::string flat;
  std::string lines;
  size_t column = width;
  for (const std::string& item : items) {
    const bool isFirst = flat.empty();
    (flat += isFirst ? "" : ", ") += item;
    const bool breaks = !fills || column + item.size() + 2 > width;
    ((lines += isFirst ? "" : ",") += breaks ? "\n" + indent : " ") += item;
    column = (breaks ? indent.size() : column + 2) + item.size();
  }
  const bool fits = depth > 0 && !itemPerLine && indent.size() + flat.size() + 16 < width && !contains(flat, '\n');
  const std::string_view brackets = json.is_object() ? "{}" : "[]";
  return brackets[0] + (fits ? flat : lines + "\n" + indent.substr(2)) + brackets[1];
}

class Writer {
 public:
  explicit Writer(Path path) : path_(std::move(path)) {}

  Json toJson(const RecipeStep& step) {
    const Action& action = *step.action;
    Json json;
    if (step.resumes) {
      json["do"] = "resume";
    } else if (action.kind == Action::Kind::Convert) {
      json = {{"do", "convert"}, {"opset", action.opset}};
    } else {
      json["do"] = "apply";
      json["rules"] = mapped(action.rules.entries, [&](const RuleList::Entry& entry) {
        return entry.file ? keyOf(entry.file) + ":" + entry.name : entry.name;
      });
      for (const StoredFilePtr& file : action.rules.edited) json["edited_built_ins"].push_back(keyOf(file, true));
      if (action.kind == Action::Kind::AtSites) json["sites"] = mapped(action.places, siteJson);
    }
    if (step.stopAfter) json["stop_after"] = *step.stopAfter;
    if (step.undone) json["undone"] = true;
    if (step.rewrites && step.nodesAfter)
      json["recorded"] = {{"rewrites", *step.rewrites}, {"nodes", *step.nodesAfter}};
    return json;
  }

  /// Each comes after those that it imports.
  const Json& files() const { return files_; }

 private:
  static Json siteJson(const ChosenSite& place) {
    Json json{{"rule", place.rule}, {"node", place.node}};
    if (!place.scope.empty()) json["scope"] = place.scope;
    if (!place.nodes.empty()) json["nodes"] = place.nodes;
    return json;
  }

  /// A file's name, with a number if it had other text in an earlier step.
  std::string keyOf(const StoredFilePtr& file, bool isBuiltIn = false) {
    for (const auto& [key, known] : keys_) {
      if (known == file || *known == *file) return key;
    }
    Json imports;
    for (const auto& [written, other] : file->imports) imports[written] = keyOf(other);
    const std::string name = isBuiltIn ? file->name : relativeTo(path_, file->name).generic_string();
    std::string key = name;
    for (int number = 2; keys_.contains(key); ++number) key = fmt::format("{}#{}", name, number);
    keys_[key] = file;
    Json json{{"id", key}};
    if (key != name) json["name"] = name;
    if (!imports.is_null()) json["imports"] = std::move(imports);
    json["text"] = Json::array();
    for (const auto line : std::views::split(file->text, '\n'))
      json["text"].push_back(std::string(line.begin(), line.end()));
    files_.push_back(std::move(json));
    return key;
  }

  Path path_;
  std::map<std::string, StoredFilePtr> keys_;
  Json files_ = Json::array();
};

}  // namespace

std::string recipeText(const Recipe& recipe, const Path& path) {
  Json json{{"format", "graft-recipe"}, {"format_version", recipeFormatVersion}, {"graft_version", recipe.version}};
  if (!recipe.origin.path.empty()) json["model"]["path"] = relativeTo(path, recipe.origin.path).generic_string();
  if (!recipe.origin.hash.empty()) json["model"]["hash"] = recipe.origin.hash;
  Writer writer(path);
  json["steps"] = mapped(recipe.steps, [&](const RecipeStep& step) { return writer.toJson(step); });
  if (!writer.files().empty()) json["rule_files"] = writer.files();
  return withDirectionMarksEscaped(layOut(json, 0)) + "\n";
}

}  // namespace graft
