#include "core/inspect/excerpt.h"

#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/queries.h"
#include "core/io/model_writer.h"
#include "core/io/onnx_text.h"

namespace graft {

std::string excerptText(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
  if (nodes.empty()) fail("there is no node to copy");
  Fragment fragment{.graph = model[nodes.back()].graph, .isExcerpt = true};
  std::erase_if(nodes, [&](NodeId id) { return model[id].graph != fragment.graph; });
  sortUnique(nodes);
  model.sortNodes(nodes);
  const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
  std::unordered_set<ValueId> read;
  for (const NodeId id : nodes) {
    for (const ValueId input : readBy(model, id)) {
      constexpr int64_t mostWritten = 64;
      const TensorPtr& constant = model[input].constant;
      const bool isFed = constant ? constant->count() > mostWritten : !inside.contains(model[input].producer);
      if (isFed && read.insert(input).second) fragment.inputs.push_back(input);
    }
    const auto isOutside = [&](const Use& use) { return !inside.contains(model.ancestorIn(fragment.graph, use.node)); };
    for (const ValueId output : model[id].outputs) {
      if (output && (model[output].isOutput() || model[output].uses.empty() ||
                     std::ranges::any_of(model[output].uses, isOutside)))
        fragment.outputs.push_back(output);
    }
  }
  fragment.nodes = std::move(nodes);
  return printOnnxText(encodeFragment(model, fragment).toString());
}

}  // namespace graft
