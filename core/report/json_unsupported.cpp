#include "core/report/json_unsupported.h"

#include "core/base/algorithm.h"
#include "core/report/json_parts.h"

namespace graft {

std::string withUnsupported(const std::string& json, const std::vector<Unsupported>& nodes) {
  Json object = Json::parse(json);
  object["unsupported"] = mapped(nodes, [](const Unsupported& node) {
    Json item{{"node", node.name}, {"op", node.op.name()}, {"reason", node.reason}};
    if (!node.scope.empty()) item["scope"] = node.scope;
    if (!node.rule.empty()) item["rule"] = node.rule;
    if (!node.remedy.empty()) item["remedy"] = node.remedy;
    if (node.edit) item["edit"] = {{"options", node.edit->options}, {"message", node.edit->text}};
    return item;
  });
  return json::text(object);
}

}  // namespace graft
