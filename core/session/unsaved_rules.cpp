#include "core/session/unsaved_rules.h"

#include <nlohmann/json.hpp>

#include "core/base/algorithm.h"

namespace graft {
namespace {

using Json = nlohmann::json;

constexpr int formatVersion = 1;

}  // namespace

std::string unsavedRulesText(const std::vector<UnsavedRules>& files) {
  const auto toJson = [](const UnsavedRules& file) {
    return Json{{"path", file.path}, {"untitled", file.isUntitled}, {"text", file.text}};
  };
  const Json json{{"format_version", formatVersion}, {"files", mapped(files, toJson)}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

std::vector<UnsavedRules> loadUnsavedRules(const Path& journal) {
  try {
    const Json json = Json::parse(readFile(journal));
    if (json.at("format_version") != formatVersion) return {};
    return mapped(json.at("files"), [](const Json& file) {
      return UnsavedRules{file.at("path"), file.value("untitled", false), file.at("text")};
    });
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace graft
