#include "tests/fuzz/service_target.h"

#include <absl/strings/ascii.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "core/base/algorithm.h"
#include "core/base/output_file.h"
#include "core/history/recipe.h"
#include "core/io/arrays.h"
#include "core/io/model_file.h"
#include "core/rules/library.h"
#include "core/service/service.h"

namespace graft::fuzz {
namespace {

using Fields = nlohmann::ordered_json;

bool isBuiltIn(const std::string& name) {
  static const std::set<std::string> names = [] {
    const Library library;
    std::set<std::string> all;
    for (const Rule* rule : library.builtInRules()) all.insert(rule->name);
    for (const RuleSet* set : library.builtInSets()) all.insert(set->name);
    return all;
  }();
  return names.contains(name);
}

/// Whether it may end a file's name in an extension. The point in a number does not.
bool mayNameFile(std::string_view text) {
  const auto startsExtension = [](char first, char second) { return first == '.' && !absl::ascii_isdigit(second); };
  return std::ranges::adjacent_find(text, startsExtension) != text.end();
}

/// Calls `change` for each text, at any depth.
void changeTexts(Fields& value, const std::function<std::string(const std::string&)>& change) {
  if (value.is_string()) value = change(value.get<std::string>());
  if (!value.is_structured()) return;
  for (Fields& item : value) changeTexts(item, change);
}

/// A folder with one file of each kind that a request can name.
class Enclosure {
 public:
  Enclosure() {
    saveModel(loadModelOrSample({}), folder_.path() / "model.onnx");
    saveArrays({{"image", Tensor::ofNumbers(DataType::Float, {1, 8, 8, 2}, std::vector(128, 0.5))}}, folder_.path());
    writeFile(folder_.path() / "mine.graft", "rule mine { match { y = Clip(x, 0, 6) } rewrite { y = Relu(x) } }");
    writeFile(folder_.path() / "device.json", R"({"format_version": 1, "opset": 11})");
  }

  /// The request with all its paths in the folder. A field that is not known to be harmless is dropped.
  Fields confined(const Fields& request) const {
    static const std::set<std::string> harmless{
        "allow_faults", "at",     "atol",  "call",      "check",   "closed", "dims",  "each",    "expose", "fix",
        "free",         "freeze", "from",  "functions", "model",   "opset",  "other", "queries", "reach",  "rename",
        "require_same", "rtol",   "scope", "shapes",    "threads", "to",     "trace", "tune",    "values", "verify"};
    // A path that is left out would be the working folder.
    Fields kept{{"path", inside("")}, {"report", inside("")}, {"folder", inside("")}};
    for (const auto& field : request.items()) {
      const std::string& key = field.key();
      if (oneOf(key, {"path", "report", "folder", "target", "data"})) {
        changeTexts(kept[key] = field.value(), [&](const std::string& text) { return inside(text); });
      } else if (oneOf(key, {"rules", "skip"})) {
        changeTexts(kept[key] = field.value(), [&](const std::string& text) {
          return isBuiltIn(text) ? text : inside(text) + (text.ends_with(".graft") ? "" : ".graft");
        });
      } else if (key == "bind") {
        if (!mayNameFile(field.value().dump())) kept[key] = field.value();
      } else if (harmless.contains(key)) {
        kept[key] = field.value();
      }
    }
    return kept;
  }

 private:
  std::string inside(std::string name) const {
    std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c) && c != '.'; }, '_');
    return folder_.path() / (name.empty() || name[0] == '.' ? "_" + name : name);
  }

  TemporaryFolder folder_;
};

/// It has either a result, or an error with its kind.
Fields answerTo(Service& service, const std::string& request) {
  const std::string line = service.answer(request, {});
  Fields answer = Fields::parse(line);
  if (contains(line, '\n') || answer.contains("result") == (answer.contains("error") && answer.contains("kind")))
    throw std::logic_error("an answer is not one line with a result or an error");
  return answer;
}

}  // namespace

std::string tryService(std::string_view bytes) {
  // Each request that takes rules compiles the built-in ones.
  constexpr int mostRequests = 12;
  const Enclosure enclosure;
  Service service;
  answerTo(service, enclosure.confined({{"call", "open"}, {"path", "model.onnx"}}).dump());
  const auto firstModel = [&] { return answerTo(service, R"({"call": "info", "model": 1})"); };

  std::string refusal;
  std::istringstream lines{std::string(bytes)};
  std::string line;
  for (int count = 0; count < mostRequests && std::getline(lines, line); ++count) {
    // What is no JSON object has no fields, and goes as it is.
    const Fields request = Fields::parse(line, nullptr, false);
    const Fields before = firstModel();
    const Fields answer = answerTo(service, request.is_object() ? enclosure.confined(request).dump() : line);
    if (!answer.contains("error")) continue;
    if (!request.contains("closed") && firstModel() != before)
      throw std::logic_error("a refused request has changed the model");
    if (refusal.empty()) refusal = answer.at("error").get<std::string>();
  }
  return refusal;
}

}  // namespace graft::fuzz
