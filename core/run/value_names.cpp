#include "core/run/value_names.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/queries.h"

namespace graft {
namespace {

[[noreturn]] void failForInner(const Model& model, const Value& value) {
  fail("`{}` lies in {}, and only values of the main graph can be shown{}", value.name, scopeOf(model, value.graph),
       model[model.rootOf(value.graph)].isFunction ? "; `apply -r inline_functions` brings it there" : "");
}

}  // namespace

ValueId findValue(const Model& model, const std::string& name) {
  std::vector<std::string> names;
  ValueId inner;
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (!value.isDefined()) continue;
    if (value.name == name && value.graph == Model::mainGraph) return {i};
    if (value.name == name) inner = {i};
    if (value.graph == Model::mainGraph) names.push_back(value.name);
  }
  if (inner) failForInner(model, model[inner]);
  for (const NodeId id : model.nodesOf(Model::mainGraph)) {
    if (!name.empty() && model[id].name == name) fail("`{}` is a node; its value is `{}`", name, labelOf(model, id));
  }
  fail("the model has no value `{}`{}", name, suggestion(name, names));
}

const std::string& nameInRun(const Model& model, ValueId id) {
  if (id.index >= model.valueCapacity() || !model[id].isDefined()) fail("it is no longer in the model");
  if (model[id].graph != Model::mainGraph) failForInner(model, model[id]);
  return model[id].name;
}

}  // namespace graft
