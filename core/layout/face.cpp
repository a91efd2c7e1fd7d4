#include "core/layout/face.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/shown_value.h"
#include "core/ops/call.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

/// Exporters write "to the end" as the largest number.
std::string withLimitsNamed(std::string text) {
  const std::string largest = std::to_string(INT64_MAX);
  for (size_t at = text.find(largest); at != std::string::npos; at = text.find(largest))
    text.replace(at, largest.size(), "max");
  return text;
}

std::string constantText(const Tensor& tensor) {
  if (tensor.count() != 1 || !isFloat(tensor.element()) || !isPlain(tensor.element()) || !tensor.hasData()) {
    return tensor.count() <= 5 && !isFloat(tensor.element()) ? withLimitsNamed(tensor.text())
                                                             : shapeText(tensor.type().shape);
  }
  return fmt::format("{:.4g}", tensor.number(0));
}

std::string faultOf(const Value& value) {
  const TensorPtr& data = value.constant ? value.constant : value.initializer;
  switch (value.defect) {
    case Defect::Undefined: return "nothing defines it";
    case Defect::DefinedTwice: return value.name + " is defined twice";
    case Defect::InCycle: return "closes a cycle";
    case Defect::None: break;
  }
  return data && !data->hasData() ? "no data for " + value.name : "";
}

std::string faultOf(const Model& model, const Node& node) {
  std::vector<ValueId> own = node.outputs;
  std::ranges::copy_if(node.inputs, std::back_inserter(own), [&](ValueId id) { return id && model[id].isStored(); });
  for (const ValueId id : own) {
    if (std::string fault = id ? faultOf(model[id]) : ""; !fault.empty()) return fault;
  }
  const auto lacksData = [](const Attribute& item) {
    return item.get<TensorPtr>() && !(*item.get<TensorPtr>())->hasData();
  };
  return std::ranges::any_of(node.attributes, lacksData) ? "no data" : "";
}

void mark(Face& face, const std::string& fault) {
  if (fault.empty()) return;
  face.isFaulty = true;
  face.isMinor = false;
  face.detail = "✗ " + fault;
  face.names += "\n" + printable(face.detail);
}

std::string detailOf(const Model& model, NodeId id) {
  constexpr size_t enough = 30;
  const Call call(model, id);
  std::string detail;
  const auto add = [&](const std::string& part) { detail += (detail.empty() ? "" : "  ") + part; };
  for (size_t slot = 0; slot < call.inputs.size() && detail.size() < enough; ++slot) {
    const TensorPtr& constant = call.inputs[slot].constant;
    const Value* value = model[id].input(slot) ? &model[model[id].input(slot)] : nullptr;
    if (!value || !value->isStored() || (constant && constant->count() == 0)) continue;
    const Operand* operand = call.form && !call.form->isVariadic() ? call.form->atSlot(slot) : nullptr;
    const std::string text =
        constant ? constantText(*constant) : shapeText(value->facts.type.shape) + (value->sparse ? " sparse" : "");
    add(!operand
            ? text
            : operand->name + ((constant && constant->count() == 1) || text.starts_with('[') ? " = " : " ") + text);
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

bool isShapeArithmetic(const Model& model, const Node& node) {
  if (node.op.isOneOf({"Shape", "Size"})) return true;
  const ValueId output = firstOutput(node);
  if (!output) return false;
  const Facts& facts = model[output].facts;
  constexpr int64_t mostBytes = 64;
  return tracksElements(facts.type.element) && facts.type.rank().value_or(2) <= 1 &&
         (facts.elements || facts.type.byteSize().value_or(INT64_MAX) <= mostBytes);
}

std::string shapesOf(const Model& model, const Node& node) {
  constexpr size_t most = 3;
  std::vector<std::string> shapes;
  for (const ValueId output : node.outputs) {
    if (output && !model[output].isOutput() && shapes.size() < most)
      addOnce(shapes, ShownValue(model[output]).briefShapeText());
  }
  std::erase(shapes, "");
  return join(shapes);
}

/// Empty unless every element is known, at least by name.
std::string elementsOf(const Facts& facts) {
  if (!facts.elements) return {};
  const std::string list = join(
      mapped(*facts.elements, [](const Dim& element) { return withLimitsNamed(briefSizeText(element.shownText())); }));
  if (contains(list, '?')) return {};
  return facts.type.rank() == 0 ? "→ " + list : "→ [" + list + "]";
}

}  // namespace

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

// Sizes follow the number of characters, in steps, so that equal layers give equal layouts.
FacePtr measured(Face face, Box::Kind kind) {
  for (std::string* text : {&face.title, &face.detail, &face.shape}) *text = printable(*text);
  const auto widthOf = [](const std::string& text, size_t tenths) {
    constexpr size_t longest = 100;
    return static_cast<int>(std::min(characterCount(text), longest) * tenths / 10);
  };
  const auto setSize = [&](int wanted, int least, int most, int height) {
    face.width = std::clamp((wanted + 15) / 16 * 16, least, most);
    face.height = height;
  };
  if (kind == Box::Kind::Stub) {
    setSize(26 + widthOf(face.title, 60), 64, 128, 20);
  } else if (face.isMinor) {
    setSize(24 + widthOf(face.title, 70) + widthOf(face.detail, 58), 64, 176, 22);
  } else if (kind == Box::Kind::Group) {
    setSize(120 + std::max(widthOf(face.title, 90), widthOf(face.detail, 40)), 224, 304, 48);
  } else {
    setSize(32 + std::max(widthOf(face.title, 90), widthOf(face.detail, 65)), 112, 256, face.detail.empty() ? 32 : 44);
  }
  return std::make_shared<const Face>(std::move(face));
}

FacePtr faceOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  const std::vector<GraphId> bodies = node.bodies();
  Face face{.title = node.op.type(),
            .names = printable(labelOf(model, id)) + "\n" + printable(node.name),
            .inner = bodies.empty() ? model.calleeOf(node) : bodies[0],
            .madeByRule = !node.madeBy.empty()};
  face.isMinor = !face.inner && isShapeArithmetic(model, node);
  face.family = face.inner ? Family::Control : face.isMinor ? Family::Shape : familyOf(node.op);
  if (!face.isMinor) face.shape = shapesOf(model, node);
  if (face.isMinor && firstOutput(node)) face.detail = elementsOf(model[firstOutput(node)].facts);
  if (face.detail.empty()) face.detail = detailOf(model, id);
  if (!model.faults.empty()) mark(face, faultOf(model, node));
  return measured(std::move(face));
}

FacePtr faceOf(const Model& model, ValueId id, Box::Kind kind) {
  const Value& value = model[id];
  const ShownValue shown(value);
  Face face{.title = value.name, .names = printable(value.name) + "\n" + printable(shown.typeText())};
  if (kind != Box::Kind::Stub) face.detail = shown.briefTypeText();
  if (!value.producer) mark(face, faultOf(value));
  return measured(std::move(face), kind);
}

}  // namespace graft
