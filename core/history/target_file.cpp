#include "core/history/target_file.h"

#include <set>

#include "core/history/recipe_json.h"
#include "core/rewrite/convert_opset.h"

namespace graft {
namespace {

using Json = nlohmann::json;

constexpr std::string_view standardPrefix = "ai.onnx.";

/// A JSON reader keeps only the last of two fields of one name, which here would lose operators without a word.
Json parseWithoutRepeats(const std::string& text) {
  std::set<std::string> keys;
  return Json::parse(text, [&](int depth, Json::parse_event_t event, const Json& item) {
    if (depth == 1 && event == Json::parse_event_t::key && !keys.insert(item.get<std::string>()).second)
      fail("`{}` is there twice", item.get<std::string>());
    return true;
  });
}

Op readOperator(const Field& name) {
  const std::string text = name.text();
  const size_t dot = text.rfind('.');
  name.require(!text.empty() && dot != 0 && !text.ends_with('.') && text.find_first_of(" \t\n,;:") == std::string::npos,
               fmt::format(R"(one operator, such as "Conv" or "acme.Silu", and not "{}")", printable(text)));
  if (dot != std::string::npos || newestForm(Op(text))) return operatorStoredAs(text);
  const std::string hint = suggestion(text, operatorNames());
  fail("ONNX has no operator `{}`{}", text,
       hint.empty() ? fmt::format("; write its domain before it, or `{}` if it has none", standardPrefix) : hint);
}

}  // namespace

std::string storedNameOf(Op op) {
  return op.domain().empty() && !newestForm(op) ? std::string(standardPrefix) + op.type() : op.name();
}

Op operatorStoredAs(std::string_view name) {
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? Op(name) : Op(name.substr(dot + 1), name.substr(0, dot));
}

Target readTarget(const Field& json) {
  // First, since another version may have other fields.
  if (const int version = json["format_version"].count(); version != targetFormatVersion)
    fail("it has version {} of the format, and Graft {} reads version {}", version, GRAFT_VERSION, targetFormatVersion);
  const std::vector<std::string> known{"format_version", "name", "description", "opset", "operators"};
  for (const std::string& key : json.keys()) {
    if (!contains(known, key)) fail("`{}` is not a field of a target{}", printable(key), suggestion(key, known));
  }
  Target target{printable(json.textAt("name")), json["opset"].count()};
  json["opset"].require(target.opset >= oldestOpset && target.opset <= newestOpset(),
                        fmt::format("from {} to {}", oldestOpset, newestOpset()));
  if (const std::optional<Field> operators = json.find("operators"))
    target.operators = mapped(operators->items(), readOperator);
  return target;
}

TargetPtr loadTarget(const Path& path) {
  constexpr uint64_t largestFile = 1U << 20U;
  if (InputFile(path).size() > largestFile)
    fail("{} is not a target: it is larger than {}", path.string(), byteSize(largestFile));
  return parseTarget(readFile(path), path);
}

TargetPtr parseTarget(std::string_view text, const Path& path) {
  try {
    const Json json = parseWithoutRepeats(decodeText(text));
    if (!json.is_object())
      fail(R"(it must be an object, as in {{"format_version": 1, "opset": 13, "operators": [...]}})");
    if (json.contains("steps")) fail("it is a recipe");
    Target target = readTarget({json, ""});
    if (target.name.empty()) target.name = printable(path.stem().string());
    return std::make_shared<const Target>(std::move(target));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    constexpr size_t longest = 200;
    fail("{} is not a target, since it is not JSON: {}", path.string(), message.substr(message.find(' ') + 1, longest));
  } catch (const Error& error) {
    fail("cannot read the target {}: {}", path.string(), error.what());
  }
}

}  // namespace graft
