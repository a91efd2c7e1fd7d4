#include "core/inspect/excerpt.h"

#include <cmath>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/queries.h"
#include "core/io/model_writer.h"
#include "core/io/onnx_text.h"

namespace graft {
namespace {

/// A large constant; and one with a subnormal number, which ONNX's parser cannot read.
bool becomesInput(const Value& value) {
  constexpr int64_t mostWritten = 64;
  if (!value.constant) return false;
  const Tensor& tensor = *value.constant;
  if (tensor.count() > mostWritten || !tensor.hasData()) return true;
  const bool isSingle = tensor.element() == DataType::Float;
  for (int64_t i = 0; i < tensor.count() && (isSingle || tensor.element() == DataType::Double); ++i) {
    const double number = tensor.number(i);
    if ((isSingle ? std::fpclassify(static_cast<float>(number)) : std::fpclassify(number)) == FP_SUBNORMAL) return true;
  }
  return false;
}

/// The writer can make inputs of the weights inside bodies. It then declares the other large ones too.
wire::Writer withBodiesEmptied(const Model& model, Fragment fragment) {
  std::unordered_set<TensorPtr> fed;
  const EncodeOptions options{.feedWeight = [&](const std::string&, const TensorPtr& data) { fed.insert(data); }};
  encodeFragment(model, fragment, options);
  std::erase_if(fragment.inputs, [&](ValueId id) { return !model[id].isInput && fed.contains(model[id].constant); });
  return encodeFragment(model, fragment, options);
}

}  // namespace

std::string excerptText(const Model& model, std::vector<NodeId> nodes) {
  std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
  std::erase_if(nodes, [&](NodeId id) {
    return model[id].isConstant() && firstOutput(model[id]) && becomesInput(model[firstOutput(model[id])]);
  });
  if (nodes.empty()) fail("there is no node to copy");
  Fragment fragment{.graph = model[nodes.back()].graph, .isExcerpt = true};
  std::erase_if(nodes, [&](NodeId id) { return model[id].graph != fragment.graph; });
  sortUnique(nodes);
  model.sortNodes(nodes);
  const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
  std::unordered_set<ValueId> read;
  for (const NodeId id : nodes) {
    for (const ValueId input : readBy(model, id)) {
      const bool isFed = model[input].constant ? becomesInput(model[input]) : !inside.contains(model[input].producer);
      if (isFed && read.insert(input).second) fragment.inputs.push_back(input);
    }
    const auto isOutside = [&](const Use& use) { return !inside.contains(model.ancestorIn(fragment.graph, use.node)); };
    for (const ValueId output : model[id].outputs) {
      if (output && (model[output].isOutput() || model[output].uses.empty() ||
                     std::ranges::any_of(model[output].uses, isOutside)))
        fragment.outputs.push_back(output);
    }
  }
  const bool hasBodies = std::ranges::any_of(nodes, [&](NodeId id) { return !model[id].bodies().empty(); });
  fragment.nodes = std::move(nodes);
  return printOnnxText((hasBodies ? withBodiesEmptied(model, fragment) : encodeFragment(model, fragment)).toString());
}

}  // namespace graft
