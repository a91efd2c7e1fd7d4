#include "core/inspect/details.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <ranges>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/base/file.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/graph/shown_value.h"
#include "core/io/codec.h"
#include "core/ops/call.h"
#include "core/ops/definition.h"
#include "core/ops/documentation.h"

namespace graft {
namespace {

constexpr size_t mostRows = 60;
constexpr size_t mostPorts = 12;
constexpr int64_t mostWrittenOut = 8;

std::string withRoomToWrap(std::string type) {
  constexpr size_t longestWord = 32;
  constexpr std::string_view times = "×";
  if (type.size() <= longestWord) return type;
  for (size_t at = type.find(times); at != std::string::npos; at = type.find(times, at + 2))
    type.replace(at, times.size(), " × ");
  return type;
}

Details::Row rowFor(const Model& model, std::string label, ValueId id) {
  const Value& value = model[id];
  const ShownValue shown(value);
  Details::Row row{std::move(label), value.name, withRoomToWrap(shown.typeText())};
  if (shown.declared) row.note += fmt::format(" · {} is declared by the file, and not confirmed", declaredMark);
  if (const TensorPtr& data = value.constant ? value.constant : value.initializer) {
    if (!data->hasData()) {
      row.note += " · its data is missing";
      return row;
    }
    const bool isShort = data->count() == 0 || (data->count() <= mostWrittenOut && isPlain(data->element()));
    row.note += isShort ? " = " + data->text() : " · " + byteSize(data->byteSize());
    if (!value.constant)
      row.note += value.isInput ? " · a default that callers may override" : " · training may change it";
    if (!isShort) row.weight = data;
  } else if (value.sparse) {
    row.note += " · sparse, " + byteSize(value.sparse->size());
  } else if (value.facts.elements) {
    const std::string elements = join(mapped(*value.facts.elements, &Dim::shownText));
    row.note += value.facts.type.rank() == 0 ? " = " + elements : " = [" + elements + "]";
  }
  return row;
}

Details::Row inputRowFor(const Model& model, std::string label, ValueId id) {
  Details::Row row = rowFor(model, std::move(label), id);
  if (model[id].constant || !model[id].producer) return row;
  row.node = model[id].producer;
  row.note += " · from " + model[row.node].op.type();
  return row;
}

void addHelp(Details::Section& section, const std::vector<OperatorDoc::Item>& items) {
  for (Details::Row& row : section.rows) {
    if (const OperatorDoc::Item* item = findNamed(items, row.label)) row.help = item->text + "\n" + item->type;
  }
}

Details::Section operatorsOf(const Model& model, const std::vector<NodeId>& nodes) {
  std::unordered_map<Op, std::pair<size_t, NodeId>> counts;
  for (const NodeId id : nodes) {
    if (!model[id].isConstant()) ++counts.try_emplace(model[id].op, 0, id).first->second.first;
  }
  auto sorted = mapped(counts, [](const auto& entry) { return entry.second; });
  std::ranges::sort(
      sorted, [](const auto& a, const auto& b) { return std::tie(b.first, a.second) < std::tie(a.first, b.second); });
  return {"Operators", mapped(sorted, [&](const auto& entry) {
            return Details::Row{std::to_string(entry.first), model[entry.second].op.name(), {}, entry.second};
          })};
}

/// The bytes of each element type, and the largest single weights.
std::array<Details::Section, 2> weightsOf(const Model& model, const std::vector<NodeId>& nodes) {
  std::vector<bool> seen(model.valueCapacity());
  std::vector<std::pair<uint64_t, ValueId>> sizes;
  std::map<DataType, std::pair<uint64_t, size_t>> byType;
  for (const NodeId id : nodes) {
    for (const ValueId input : model[id].inputs) {
      if (!input || seen[input.index]) continue;
      seen[input.index] = true;
      const Tensor* data = model[input].constant ? model[input].constant.get() : model[input].initializer.get();
      if (!data) continue;
      if (data->count() > mostWrittenOut) sizes.emplace_back(data->byteSize(), input);
      byType[data->element()].first += data->byteSize();
      ++byType[data->element()].second;
    }
  }
  Details::Section types{"Weights"};
  for (const auto& [type, total] : byType)
    types.rows.push_back(
        {nameOf(type), fmt::format("{} in {}", byteSize(total.first), counted(total.second, "tensor"))});
  constexpr size_t mostListed = 5;
  const std::span largest = std::span(sizes).first(std::min(sizes.size(), mostListed));
  std::ranges::partial_sort(sizes, sizes.begin() + std::ssize(largest), std::greater());
  return {types,
          {"Largest weights", mapped(largest, [&](const auto& entry) { return rowFor(model, {}, entry.second); })}};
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

/// The specification multiplies with asterisks outside code, where Markdown would take them for emphasis. Only one
/// that starts an item of a list, or a pair around bold words, is markup there.
std::string withAsterisksKept(std::string_view markdown) {
  std::string text;
  bool inBlock = false;
  bool inCode = false;
  for (const std::string_view line : absl::StrSplit(markdown, '\n')) {
    const size_t start = line.find_first_not_of(' ');
    const std::string_view words = line.substr(std::min(start, line.size()));
    const bool isFence = words.starts_with("```");
    inBlock = inBlock != isFence;
    inCode = inCode && !words.empty();
    const bool hasBold = words.starts_with("**") && words.find("**", 2) != std::string_view::npos;
    for (size_t at = 0; at < line.size(); ++at) {
      inCode = inCode != (line[at] == '`' && !isFence && !inBlock);
      const bool isMarkup = (at == start && words.starts_with("* ")) || hasBold;
      if (line[at] == '*' && !inBlock && !inCode && !isMarkup) text += '\\';
      text += line[at];
    }
    text += '\n';
  }
  return text;
}

void shorten(Details::Section& section, size_t most) {
  const size_t count = section.rows.size();
  if (count <= most + 1) return;
  section.rows.resize(most);
  section.rows.push_back({"", fmt::format("and {} more", count - most)});
}

void tidy(Details& details) {
  std::erase_if(details.sections, [](const Details::Section& section) { return section.rows.empty(); });
  for (Details::Section& section : details.sections) {
    SharedEnds ends;
    auto named = std::span(section.rows).first(std::min(section.rows.size(), mostRows)) |
                 std::views::filter([](const Details::Row& row) { return row.node || row.weight; });
    for (const Details::Row& row : named) ends.add(row.text);
    for (Details::Row& row : named) row.brief = ends.shortened(row.text);
    shorten(section, mostRows);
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
    inputs.rows.push_back(slot <= mostRows ? inputRowFor(model, nameAt(&Schema::inputs, slot), node.inputs[slot])
                                           : Details::Row());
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
  if (!node.madeBy.empty()) origin.rows.push_back({"made by", node.madeBy.text()});
  for (auto& [key, value] : decodeNodeMetadata(node.extra.text()))
    origin.rows.push_back({std::move(key), std::move(value)});
  details.sections = {std::move(inputs), attributesOf(node, call), std::move(outputs), std::move(users),
                      std::move(origin)};
  if (const auto doc = documentationOf(node.op, model.opset(node.graph, node.op.domain()))) {
    details.docTitle = fmt::format("Specification, since opset {}", doc->sinceVersion);
    details.doc = withAsterisksKept(doc->text);
    if (const OperatorDefinition* own = node.op.definition()) {
      details.docTitle = "Declared in " + printable(Path(own->file).filename().string());
      // Indented, Markdown shows it as it is.
      details.doc += "\n\n    " + absl::StrReplaceAll(own->text, {{"\n", "\n    "}});
    }
    addHelp(details.sections[0], doc->inputs);
    addHelp(details.sections[1], doc->attributes);
    addHelp(details.sections[2], doc->outputs);
  }
  tidy(details);
  return details;
}

Details detailsOf(const Model& model, std::vector<NodeId> nodes, std::string title) {
  std::erase_if(nodes, [&](NodeId id) { return id.index >= model.nodeCapacity() || !model[id].alive; });
  model.sortNodes(nodes);
  const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
  std::unordered_set<ValueId> listed;
  Details::Section inputs{"Reads"};
  Details::Section outputs{"Hands on"};
  for (const NodeId id : nodes) {
    for (const ValueId input : readBy(model, id)) {
      if (!model[input].constant && !inside.contains(model[input].producer) && listed.insert(input).second)
        inputs.rows.push_back(inputRowFor(model, {}, input));
    }
    for (const ValueId output : model[id].outputs) {
      const auto isOutside = [&](const Use& use) { return !inside.contains(use.node); };
      if (output && (model[output].isOutput() || std::ranges::any_of(model[output].uses, isOutside)))
        outputs.rows.push_back(inputRowFor(model, {}, output));
    }
  }
  Details details{.title = std::move(title), .subtitle = counted(nodes.size(), "node")};
  details.sections = {std::move(inputs), std::move(outputs), operatorsOf(model, nodes)};
  append(details.sections, weightsOf(model, nodes));
  tidy(details);
  return details;
}

Details detailsOf(const Model& model) {
  const Graph& main = model[Model::mainGraph];
  Details::Section inputs{"Inputs"};
  for (const Declaration& input : main.inputs) {
    const Value& value = model[input.value];
    if (!value.isInput) continue;
    inputs.rows.push_back(rowFor(model, {}, input.value));
    if (!value.uses.empty() && !value.initializer) inputs.rows.back().node = usersOf(model, input.value)[0];
  }
  Details::Section functions{"Functions"};
  for (const GraphId graph : model.graphs()) {
    if (model[graph].isFunction) functions.rows.push_back({.text = model[graph].function.name(), .graph = graph});
  }
  const auto opsetRow = [](const OpsetImport& import) {
    return Details::Row{std::to_string(import.version), import.domain.empty() ? "ai.onnx" : import.domain};
  };
  const std::vector<NodeId> nodes = model.nodes();
  Details details{.title = "Model",
                  .subtitle = fmt::format("{}, {} of weights, IR {}", counted(model.nodeCount(), "node"),
                                          byteSize(weightBytes(model)), model.irVersion)};
  details.sections = {
      std::move(inputs),
      {"Outputs",
       mapped(main.outputs, [&](const Declaration& output) { return inputRowFor(model, {}, output.value); })},
      {"Opsets", mapped(main.opsets, opsetRow)},
      operatorsOf(model, nodes)};
  append(details.sections, weightsOf(model, nodes));
  details.sections.push_back(std::move(functions));
  for (Details::Section& section : std::span(details.sections).first(2)) shorten(section, mostPorts);
  tidy(details);
  return details;
}

std::string lineFor(const Model& model, NodeId id, const std::unordered_map<ValueId, std::string>& shortNames) {
  const auto name = [&](ValueId value) -> std::string {
    if (!value) return "none";
    if (const TensorPtr& constant = model[value].constant)
      return constant->count() <= 4 && constant->sizes().size() <= 1 ? constant->text()
                                                                     : "⟨" + shapeText(constant->type().shape) + "⟩";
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
