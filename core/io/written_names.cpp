#include "core/io/written_names.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"

namespace graft {

const std::string& WrittenNames::operator[](ValueId id) const {
  const auto found = changed_.empty() ? changed_.end() : changed_.find(id);
  return found == changed_.end() ? model_[id].name : found->second;
}

void WrittenNames::enter(GraphId body, std::span<const ValueId> initializers) {
  std::vector<ValueId> own(initializers.begin(), initializers.end());
  append(own, mapped(model_[body].inputs, &Declaration::value));
  for (const NodeId id : model_.nodesOf(body)) append(own, model_[id].outputs);
  std::erase_if(own, [&](ValueId id) { return !id || !model_.isNameRepeated(model_[id].name); });
  for (uint32_t i = 0, count = namesakes_.empty() && !own.empty() ? model_.valueCapacity() : 0; i < count; ++i) {
    if (const Value& value = model_[ValueId{i}]; value.isDefined() && model_.isNameRepeated(value.name))
      namesakes_.emplace(std::pair(value.graph, std::string_view(value.name)), ValueId{i});
  }
  for (const ValueId inner : own) {
    const std::string& name = model_[inner].name;
    for (GraphId outer = model_.parentOf(body); outer; outer = model_.parentOf(outer)) {
      const auto [first, end] = namesakes_.equal_range({outer, name});
      const auto clashing = [&](const auto& entry) { return clashes(inner, entry.second); };
      // Counting them keeps two new names apart.
      if (!changed_.contains(inner) && std::any_of(first, end, clashing))
        changed_.emplace(inner, model_.unusedName(fmt::format("{}_inner{}", name, changed_.size() + 1)));
    }
  }
}

bool WrittenNames::clashes(ValueId inner, ValueId outer) const {
  const Value& value = model_[outer];
  const bool isOnlyDeclared = value.isOpaque && !value.sparse;
  if (changed_.contains(outer) || isOnlyDeclared) return false;
  const GraphId body = model_[inner].graph;
  const NodeId owner = model_[body].owner;
  if (model_[inner].producer) {
    // A node may not make a name that is in sight. Runtimes choose their own order, so all is that could come earlier.
    std::vector<ValueId> results = model_[model_.ancestorIn(value.graph, owner)].outputs;
    std::erase(results, ValueId());
    return !dependsOn(model_, outer, results);
  }
  return contains(capturedBy(model_, owner), outer);
}

}  // namespace graft
