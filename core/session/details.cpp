#include "core/session/details.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/io/wire.h"
#include "core/ops/call.h"
#include "core/report/summary.h"

namespace graft {
namespace {

constexpr size_t mostRows = 60;
constexpr int64_t mostWrittenOut = 8;

std::string rangeOf(const Tensor& tensor) {
  constexpr uint64_t largestRead = 64U << 20U;
  if (!isPlain(tensor.element()) || tensor.byteSize() > largestRead) return byteSize(tensor.byteSize());
  double low = INFINITY;
  double high = -INFINITY;
  double sum = 0;
  wire::streamTensor(tensor, [&](std::string_view piece) {
    for (size_t i = 0; i < piece.size() * 8 / bitsOf(tensor.element()); ++i) {
      const double number = loadNumber(tensor.element(), piece.data(), i);
      low = std::min(low, number);
      high = std::max(high, number);
      sum += number;
    }
  });
  return fmt::format("{:.4g} to {:.4g}, mean {:.4g}", low, high, sum / static_cast<double>(tensor.count()));
}

Details::Row rowFor(const Model& model, std::string label, ValueId id) {
  const Value& value = model[id];
  std::string note = typeText(value.facts.type);
  if (value.constant) {
    note +=
        value.constant->count() <= mostWrittenOut ? " = " + value.constant->text() : ", " + rangeOf(*value.constant);
  } else if (value.facts.elements) {
    note += " = [" + join(mapped(*value.facts.elements, &Dim::text)) + "]";
  }
  return {std::move(label), value.name, std::move(note)};
}

Details::Section attributesOf(const Node& node, const Call& call) {
  Details::Section section{"Attributes"};
  for (const Attribute& attribute : node.attributes) {
    const auto* type = attribute.name == "to" ? attribute.get<int64_t>() : nullptr;
    if (attribute.graphs().empty())
      section.rows.push_back({attribute.name, type ? nameOf(static_cast<DataType>(*type)) : attribute.text()});
    for (const GraphId body : attribute.graphs())
      section.rows.push_back({.label = attribute.name, .text = "Open", .graph = body});
  }
  for (const Operand& operand : call.form ? std::span(call.form->operands) : std::span<const Operand>()) {
    if (!operand.attribute || call.isGiven(operand)) continue;
    const Reading reading = call.read(operand);
    if (reading.source == Reading::Source::Default)
      section.rows.push_back({operand.attribute->name, Attribute::of({}, reading.content).text() + "  (default)"});
  }
  return section;
}

void tidy(Details& details) {
  std::erase_if(details.sections, [](const Details::Section& section) { return section.rows.empty(); });
  for (Details::Section& section : details.sections) {
    const size_t count = section.rows.size();
    if (count <= mostRows) continue;
    section.rows.resize(mostRows);
    section.rows.push_back({"", fmt::format("and {} more", count - mostRows)});
  }
}

}  // namespace

Details detailsOf(const Model& model, NodeId id) {
  const Node& node = model[id];
  const Call call(model, id);
  Details details{id, node.op.name(), node.name.empty() ? labelOf(model, id) : node.name};
  const auto nameAt = [&](const std::vector<Parameter> Schema::* list, size_t slot) {
    const std::vector<Parameter>* parameters = call.form ? &(call.form->own->*list) : nullptr;
    return parameters && slot < parameters->size() && !(*parameters)[slot].variadic ? (*parameters)[slot].name
                                                                                    : std::to_string(slot);
  };
  Details::Section inputs{"Inputs"};
  for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
    if (!node.inputs[slot]) continue;
    inputs.rows.push_back(slot < mostRows ? rowFor(model, nameAt(&Schema::inputs, slot), node.inputs[slot])
                                          : Details::Row());
    if (!model[node.inputs[slot]].constant) inputs.rows.back().node = model[node.inputs[slot]].producer;
  }
  Details::Section outputs{"Outputs"};
  Details::Section users{"Read by"};
  for (size_t slot = 0; slot < node.outputs.size(); ++slot) {
    if (!node.outputs[slot]) continue;
    outputs.rows.push_back(rowFor(model, nameAt(&Schema::outputs, slot), node.outputs[slot]));
    for (const NodeId user : usersOf(model, node.outputs[slot]))
      users.rows.push_back({model[user].op.type(), labelOf(model, user), {}, user});
  }
  Details::Section origin{"Origin"};
  if (const GraphId callee = model.calleeOf(node))
    origin.rows.push_back({.label = "function", .text = "Open", .graph = callee});
  if (!node.madeBy.empty()) origin.rows.push_back({"made by", node.madeBy});
  for (auto& [key, value] : decodeNodeMetadata(node.extra)) origin.rows.push_back({std::move(key), std::move(value)});
  details.sections = {std::move(inputs), attributesOf(node, call), std::move(outputs), std::move(users),
                      std::move(origin)};
  if (call.form) details.doc = call.form->own->doc;
  tidy(details);
  return details;
}

Details detailsOf(const Model& model) {
  const ModelSummary summary = summarise(model);
  const auto ports = [](const std::vector<ModelSummary::Port>& list) {
    return mapped(list,
                  [](const ModelSummary::Port& port) { return Details::Row{"", port.name, typeText(port.type)}; });
  };
  Details details{.title = "Model",
                  .subtitle = fmt::format("{}, {} of weights, IR {}", counted(summary.nodes, "node"),
                                          byteSize(summary.weightBytes), summary.irVersion)};
  details.sections = {{"Inputs", ports(summary.inputs)},
                      {"Outputs", ports(summary.outputs)},
                      {"Opsets", mapped(summary.opsets,
                                        [](const OpsetImport& import) {
                                          return Details::Row{std::to_string(import.version),
                                                              import.domain.empty() ? "ai.onnx" : import.domain};
                                        })},
                      {"Operators", mapped(summary.operators, [](const auto& entry) {
                         return Details::Row{std::to_string(entry.second), entry.first};
                       })}};
  tidy(details);
  return details;
}

std::string lineFor(const Model& model, NodeId id, const std::unordered_map<ValueId, std::string>& shortNames) {
  const auto name = [&](ValueId value) -> std::string {
    if (!value) return "none";
    if (const TensorPtr& constant = model[value].constant)
      return constant->count() <= 4 && constant->sizes().size() <= 1 ? constant->text()
                                                                     : "‹" + shapeText(constant->type().shape) + "›";
    const auto found = shortNames.find(value);
    return found == shortNames.end() ? model[value].name : found->second;
  };
  const Node& node = model[id];
  const Call call(model, id);
  std::vector<std::string> arguments = mapped(node.inputs, name);
  for (const Attribute& attribute : node.attributes) {
    const Operand* operand = call.form ? call.form->forAttribute(attribute.name) : nullptr;
    if (!operand || !call.isDefault(*operand)) arguments.push_back(attribute.name + " = " + attribute.text());
  }
  return fmt::format("{} = {}({})", join(mapped(node.outputs, name)), node.op.name(), join(arguments));
}

}  // namespace graft
