#include "core/layout/picture.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/ops/call.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

Family familyOf(Op op) {
  const std::string& type = op.type();
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  if (has("Conv") || has("MatMul") || has("Attention") || oneOf(type, {"Gemm", "Einsum", "LSTM", "GRU", "RNN"}))
    return Family::Layer;
  if (has("Norm") || type == "LRN") return Family::Normalisation;
  if (has("Pool") || isReduction(op)) return Family::Pooling;
  if (has("uantize")) return Family::Quantisation;
  if (has("elu") || has("Sigmoid") || has("Swish") || has("Soft") ||
      oneOf(type, {"Clip", "Tanh", "Erf", "Elu", "Mish"}))
    return Family::Activation;
  if (oneOf(type, {"If", "Loop", "Scan"})) return Family::Control;
  const bool moves = oneOf(type, {"Reshape", "Transpose", "Flatten", "Squeeze", "Unsqueeze", "Concat", "Split", "Slice",
                                  "Gather", "Expand", "Shape", "Pad", "Tile", "Resize"});
  return moves ? Family::Shape : Family::Other;
}

std::string constantText(const Tensor& tensor) {
  if (tensor.count() != 1 || !isFloat(tensor.element()) || !isPlain(tensor.element())) {
    return tensor.count() <= 5 && !isFloat(tensor.element()) ? tensor.text() : shapeText(tensor.type().shape);
  }
  return fmt::format("{:.4g}", tensor.number(0));
}

std::string detailOf(const Model& model, NodeId id) {
  constexpr size_t enough = 30;
  const Call call(model, id);
  std::string detail;
  const auto add = [&](const std::string& part) { detail += (detail.empty() ? "" : "  ") + part; };
  for (size_t slot = 0; slot < call.inputs.size() && detail.size() < enough; ++slot) {
    const TensorPtr& constant = call.inputs[slot].constant;
    if (!constant || constant->count() == 0) continue;
    const Operand* operand = call.form && !call.form->isVariadic() ? call.form->atSlot(slot) : nullptr;
    const std::string text = constantText(*constant);
    add(!operand ? text : operand->name + (constant->count() == 1 || text.starts_with('[') ? " = " : " ") + text);
  }
  for (const Attribute& attribute : call.attributes) {
    const Operand* operand = call.form ? call.form->forAttribute(attribute.name) : nullptr;
    if (detail.size() >= enough / 2 || !attribute.graphs().empty() || (operand && call.isDefault(*operand))) continue;
    const auto* whole = attribute.get<int64_t>();
    const auto* real = attribute.get<float>();
    add(attribute.name + " = " +
        (whole && attribute.name == "to" ? nameOf(static_cast<DataType>(*whole))
         : real                          ? fmt::format("{:.4g}", *real)
                                         : attribute.text()));
  }
  return detail;
}

/// Sizes follow the number of characters, in steps, so that equal layers give equal layouts.
void measure(Box& box) {
  const auto characters = [](const std::string& text) {
    return static_cast<int>(
        std::ranges::count_if(text, [](char c) { return (static_cast<uint8_t>(c) & 0xC0U) != 0x80; }));
  };
  box.title = printable(box.title);
  box.detail = printable(box.detail);
  const bool isStub = box.kind == Box::Kind::Stub;
  const int wanted = isStub ? 30 + characters(box.title) * 7
                            : 32 + std::max(characters(box.title) * 9, characters(box.detail) * 13 / 2);
  box.width = std::clamp((wanted + 15) / 16 * 16, isStub ? 64 : 112, isStub ? 128 : 240);
  box.height = isStub ? 20 : box.detail.empty() ? 32 : 44;
}

class Painter {
 public:
  Painter(const Model& model, GraphId graph) : model_(model), picture_{graph} {}

  Picture run() && {
    const Graph& graph = model_[picture_.graph];
    std::vector<NodeId> nodes = model_.nodesOf(picture_.graph);
    std::erase_if(nodes, [&](NodeId id) {
      return model_[id].isConstant() && firstOutput(model_[id]) && model_[firstOutput(model_[id])].constant;
    });
    for (size_t i = 0; i < nodes.size(); ++i) positions_[nodes[i]] = i;
    for (const Declaration& input : graph.inputs) {
      if (model_[input.value].isInput && !model_[input.value].isUsed()) sourceOf(input.value);
    }
    for (const NodeId id : nodes) addNode(id);
    for (const Declaration& output : graph.outputs) {
      if (!positions_.contains(model_[output.value].producer)) addOutput(output.value);
    }
    return std::move(picture_);
  }

 private:
  struct Source {
    uint32_t box = 0;
    /// How many nodes came before it.
    size_t position = 0;
    bool labelled = false;
  };

  uint32_t add(Box box) {
    measure(box);
    picture_.boxes.push_back(std::move(box));
    return static_cast<uint32_t>(picture_.boxes.size() - 1);
  }

  /// An input, or a value of an enclosing graph, appears just before its first reader.
  Source& sourceOf(ValueId id) {
    if (const auto found = sources_.find(id); found != sources_.end()) return found->second;
    const Value& value = model_[id];
    return sources_[id] = {add({Box::Kind::Input, value.constant ? NodeId() : value.producer, id, value.name,
                                briefTypeText(value.facts.type)}),
                           done_, true};
  }

  /// Long lines in bundles hide the structure, so a value's far readers get a stub instead.
  bool isFar(ValueId id, const Source& source) const {
    constexpr size_t longestLine = 150;
    constexpr size_t longestOfMany = 40;
    constexpr size_t many = 4;
    const Value& value = model_[id];
    return done_ - source.position > (value.uses.size() >= many || value.facts.elements ? longestOfMany : longestLine);
  }

  Link linkFrom(ValueId id) {
    Source& source = sourceOf(id);
    const Value& value = model_[id];
    if (isFar(id, source)) return {add({Box::Kind::Stub, value.producer, id, value.name}), 0, id};
    return {source.box, 0, id,
            std::exchange(source.labelled, true) ? "" : printable(briefShapeText(value.facts.type.shape))};
  }

  void addNode(NodeId id) {
    const Node& node = model_[id];
    std::vector<Link> links;
    for (const ValueId input : readBy(model_, id)) {
      constexpr size_t mostCompared = 16;
      const auto recent = std::span(links).last(std::min(links.size(), mostCompared));
      if (!model_[input].constant && std::ranges::find(recent, input, &Link::value) == recent.end())
        links.push_back(linkFrom(input));
    }
    const std::vector<GraphId> bodies = node.bodies();
    const GraphId inner = bodies.empty() ? model_.calleeOf(node) : bodies[0];
    const uint32_t box = add({Box::Kind::Node, id, firstOutput(node), node.op.type(), detailOf(model_, id),
                              inner ? Family::Control : familyOf(node.op), inner, !node.madeBy.empty()});
    picture_.boxes[box].names = printable(labelOf(model_, id)) + "\n" + printable(node.name);
    for (Link& link : links) link.to = box;
    append(picture_.links, links);
    ++done_;
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      sources_[output] = {box, done_, model_[output].outputCount > 0};
      if (model_[output].outputCount > 0) addOutput(output);
    }
  }

  void addOutput(ValueId id) {
    Link link = linkFrom(id);
    link.to = add({Box::Kind::Output, model_[id].producer, id, model_[id].name, briefTypeText(model_[id].facts.type)});
    picture_.links.push_back(std::move(link));
  }

  const Model& model_;
  Picture picture_;
  std::unordered_map<NodeId, size_t> positions_;
  std::unordered_map<ValueId, Source> sources_;
  size_t done_ = 0;
};

}  // namespace

Picture pictureOf(const Model& model, GraphId graph) { return Painter(model, graph).run(); }

}  // namespace graft
