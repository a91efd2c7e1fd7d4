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
  Fragment fragment{model[nodes.back()].graph};
  std::erase_if(nodes, [&](NodeId id) { return model[id].graph != fragment.graph; });
  sortUnique(nodes);
  model.sortNodes(nodes);
  const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
  std::unordered_set<ValueId> read;
  for (const NodeId id : nodes) {
    for (const ValueId input : readBy(model, id)) {
      if (!model[input].constant && !inside.contains(model[input].producer) && read.insert(input).second)
        fragment.inputs.push_back(input);
    }
    const auto isOutside = [&](const Use& use) { return !inside.contains(model.ancestorIn(fragment.graph, use.node)); };
    for (const ValueId output : model[id].outputs) {
      if (output && (model[output].isOutput() || model[output].uses.empty() ||
                     std::ranges::any_of(model[output].uses, isOutside)))
        fragment.outputs.push_back(output);
    }
  }
  fragment.nodes = std::move(nodes);
  const EncodeOptions options{.feedWeight = [](const std::string&, const TensorPtr&) {}};
  return printOnnxText(encodeFragment(model, fragment, options).toString());
}

}  // namespace graft
