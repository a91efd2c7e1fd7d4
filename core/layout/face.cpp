#include "core/layout/face.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/shown_value.h"
#include "core/layout/font.h"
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

/// Brackets tell the shape of a vector, "⟨8⟩", from a number.
std::string bracketed(const std::optional<Shape>& shape) { return "⟨" + shapeText(shape) + "⟩"; }

std::string constantText(const Tensor& tensor) {
  if (tensor.count() != 1 || !isFloat(tensor.element()) || !isPlain(tensor.element()) || !tensor.hasData()) {
    return tensor.count() <= 5 && !isFloat(tensor.element()) && tensor.hasData() ? withLimitsNamed(tensor.text())
                                                                                 : bracketed(tensor.type().shape);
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
  face.detail = "✗ " + printable(fault);
  face.names += "\n" + face.detail;
}

/// Of more, a box names only how many it leaves out.
constexpr size_t mostParts = 12;

void addWeights(std::vector<std::string>& parts, const Model& model, const Node& node, const Call& call) {
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    const TensorPtr& constant = call.inputs[slot].constant;
    const Value* value = node.input(slot) ? &model[node.input(slot)] : nullptr;
    if (!value || !isWeight(*value) || (constant && constant->count() == 0)) continue;
    std::string& part = parts.emplace_back();
    if (parts.size() > mostParts) continue;
    part = constant ? constantText(*constant) : bracketed(value->facts.type.shape) + (value->sparse ? " sparse" : "");
    const Operand* operand = call.form && !call.form->isVariadic() ? call.form->atSlot(slot) : nullptr;
    if (operand) part.insert(0, operand->name + (part.starts_with("⟨") ? " " : " = "));
  }
}

void addAttributes(std::vector<std::string>& parts, const Call& call) {
  auto attributes = mapped(call.attributes, [](const Attribute& attribute) { return &attribute; });
  // Padding says least about what a node does.
  std::ranges::stable_sort(attributes, {},
                           [](const Attribute* item) { return oneOf(item->name, {"pads", "auto_pad"}); });
  for (const Attribute* attribute : attributes) {
    const Operand* operand = call.form ? call.form->forAttribute(attribute->name) : nullptr;
    const bool isShownByWeight = attribute->name == "kernel_shape" && !parts.empty();
    if (!attribute->graphs().empty() || (operand && call.isDefault(*operand)) || isShownByWeight) continue;
    const auto* whole = attribute->get<int64_t>();
    const auto* real = attribute->get<float>();
    parts.push_back(attribute->name + " = " +
                    (whole && attribute->name == "to" ? nameOf(static_cast<DataType>(*whole))
                     : real                           ? fmt::format("{:.4g}", *real)
                                                      : attribute->text()));
  }
}

std::string detailOf(const Model& model, NodeId id) {
  constexpr size_t mostLines = 3;
  constexpr float widestLine = 230;
  const Call call(model, id);
  std::vector<std::string> parts;
  addWeights(parts, model, model[id], call);
  addAttributes(parts, call);
  for (const Attribute& attribute : model[id].attributes) {
    for (const GraphId body : attribute.graphs())
      parts.push_back(attribute.name + ": " + counted(model.nodesOf(body).size(), "node"));
  }
  std::vector<std::string> lines;
  size_t shown = 0;
  for (; shown < std::min(parts.size(), mostParts); ++shown) {
    const std::string part = fitted(printable(parts[shown]), detailFont, widestLine);
    if (!lines.empty() && widthOf(lines.back() + "   " + part, detailFont) <= widestLine) {
      lines.back() += "   " + part;
    } else if (lines.size() < mostLines) {
      lines.push_back(part);
    } else {
      break;
    }
  }
  if (shown < parts.size()) lines.back() += fmt::format("  +{}", parts.size() - shown);
  return join(lines, "\n");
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

/// Empty unless some element is known, at least by name.
std::string elementsOf(const Facts& facts) {
  if (!facts.elements) return {};
  const auto texts =
      mapped(*facts.elements, [](const Dim& element) { return withLimitsNamed(briefSizeText(element.shownText())); });
  if (!texts.empty() && std::ranges::count(texts, "?") == std::ssize(texts)) return {};
  return facts.type.rank() == 0 ? join(texts) : "[" + join(texts) + "]";
}

float widthAfterGap(const std::string& text, Font font) {
  return text.empty() ? 0 : metrics::wordGap + widthOf(text, font);
}

Family familyByName(Op op) {
  const std::string& type = op.type();
  const auto has = [&](std::string_view part) { return type.find(part) != std::string::npos; };
  if (has("Attention")) return Family::Attention;
  if (has("Conv") || has("MatMul") || has("Gemm") || oneOf(type, {"Einsum", "LSTM", "GRU", "RNN"}))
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

}  // namespace

Family familyOf(Op op) {
  thread_local std::vector<std::optional<Family>> known;
  if (op.index() >= known.size()) known.resize(op.index() + 1);
  if (!known[op.index()]) known[op.index()] = familyByName(op);
  return *known[op.index()];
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

std::string repeatsOf(const Face& face) { return face.repeats > 1 ? fmt::format("× {}", face.repeats) : ""; }

FacePtr measured(Face face, Box::Kind kind) {
  using namespace metrics;
  constexpr float widest = 300;
  constexpr float widestShape = 210;
  for (std::string* text : {&face.title, &face.shape, &face.caption, &face.chip}) *text = printable(*text);
  std::vector<std::string> lines = absl::StrSplit(face.detail, '\n', absl::SkipEmpty());
  float width = 0;
  for (std::string& line : lines) {
    line = printable(line);
    width = std::max(
        width,
        widthOf(line, detailFont) +
            (&line == &lines.back() ? widthAfterGap(face.aside, detailFont) + (face.aside.empty() ? 0 : wordGap) : 0));
  }
  face.detail = join(lines, "\n");
  face.shapeWidth = std::min(widthOf(face.shape, detailFont), widestShape);
  const float tally = kind == Box::Kind::Group ? tallyWidth : 0;
  if (kind == Box::Kind::Stub || face.isMinor || face.isSlim) {
    width = 2 * endInset + widthOf(face.title, detailFont) + widthAfterGap(face.detail, detailFont) + tally;
    face.height = lowHeight;
  } else {
    const float sign = face.inner || face.madeByRule ? signWidth : 0;
    const float title = widthOf(face.title, titleFont) + widthAfterGap(repeatsOf(face), titleFont) +
                        widthAfterGap(face.caption, captionFont) + tally + sign;
    const float chip = face.chip.empty() ? 0 : widthOf("▸ " + face.chip, detailFont) + 2 * wordGap + signWidth;
    width = std::max(inset + std::max({width, title, chip}) + (kind == Box::Kind::Node ? endInset : inset), 84.0F);
    face.height =
        titleHeight + lineHeight * static_cast<float>(lines.size()) + (chip > 0 ? chipHeight : 0) + footHeight;
  }
  // In steps, so that like boxes line up.
  face.width = std::min(std::ceil(width / 12) * 12, widest);
  return std::make_shared<const Face>(std::move(face));
}

FacePtr measuredTitle(Face face) {
  constexpr float widest = 260;
  face.width = std::min(widthOf(face.title, titleFont) + widthAfterGap(repeatsOf(face), titleFont) +
                            widthAfterGap(face.caption, captionFont) + metrics::signWidth,
                        widest);
  face.height = metrics::frameTitleHeight;
  return std::make_shared<const Face>(std::move(face));
}

FacePtr faceOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  const std::vector<GraphId> bodies = node.bodies();
  Face face{.title = node.op.type(),
            .names = printable(labelOf(model, id)) + "\n" + printable(node.name),
            .caption = node.op.domain(),
            .inner = bodies.empty() ? model.calleeOf(node) : bodies[0],
            .madeByRule = !node.madeBy.empty()};
  face.isMinor = !face.inner && isShapeArithmetic(model, node);
  face.family = face.inner ? Family::Control : face.isMinor ? Family::Shape : familyOf(node.op);
  if (!face.isMinor) face.shape = shapesOf(model, node);
  if (face.isMinor && firstOutput(node)) face.detail = elementsOf(model[firstOutput(node)].facts);
  face.detail = face.detail.empty() ? detailOf(model, id) : "→ " + face.detail;
  if (face.isMinor) std::ranges::replace(face.detail, '\n', ' ');
  if (!model.faults.empty()) mark(face, faultOf(model, node));
  return measured(std::move(face));
}

FacePtr faceOf(const Model& model, ValueId id, Box::Kind kind) {
  constexpr size_t longestName = 28;
  const Value& value = model[id];
  const ShownValue shown(value);
  Face face{.title = (kind == Box::Kind::Stub ? "↑ " : "") + briefName(value.name, longestName),
            .names = printable(value.name) + "\n" + printable(shown.typeText())};
  if (kind != Box::Kind::Stub) face.detail = printable(shown.briefTypeText());
  if (!value.producer) mark(face, faultOf(value));
  return measured(std::move(face), kind);
}

FacePtr faceOf(const Model& model, std::span<const ValueId> values, Box::Kind kind) {
  constexpr size_t longestName = 20;
  SharedEnds ends;
  std::vector<std::string> names;
  for (const ValueId id : values) {
    ends.add(model[id].name);
    if (names.size() < mostParts) names.push_back(printable(model[id].name));
  }
  if (values.size() > names.size()) names.push_back(fmt::format("and {} more", values.size() - names.size()));
  Face face{.names = join(names, "\n")};
  if (kind == Box::Kind::Stub) {
    face.title = "↑ " + counted(values.size(), "value");
  } else {
    face.title = ends.start().size() > 2 ? briefName(ends.start(), longestName) + "*"
                                         : briefName(model[values[0]].name, longestName) + ", …";
    face.detail = counted(values.size(), kind == Box::Kind::Input ? "input" : "output");
  }
  return measured(std::move(face), kind);
}

std::string resultOf(const Model& model, ValueId id) {
  const std::string elements = elementsOf(model[id].facts);
  return elements.empty() ? model[model[id].producer].op.type() : elements;
}

}  // namespace graft
