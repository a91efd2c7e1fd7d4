#include "core/python/encoding.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/io/codec.h"

namespace graft::python {
namespace {

Json encode(const Tensor& tensor) {
  Json json{{"type", tensor.element()}, {"sizes", tensor.sizes()}};
  if (tensor.element() == DataType::String) {
    json["strings"] = mapped(tensor.strings(), [](const std::string& text) { return absl::Base64Escape(text); });
  } else if (const std::optional<Path> path = tensor.file() ? tensor.file()->pathForChild() : std::nullopt) {
    json.update({{"file", path->string()}, {"offset", tensor.fileOffset()}, {"length", tensor.byteSize()}});
  } else {
    json["data"] = absl::Base64Escape(*tensor.bytes());
  }
  return json;
}

Json encode(const Type& type) {
  const auto sizeOf = [](Dim size) {
    return size.isKnown() ? Json(size.value()) : size.isAnonymous() ? Json() : Json(size.text());
  };
  return Json::array({type.element, type.shape ? Json(mapped(*type.shape, sizeOf)) : Json()});
}

/// JSON has no infinity, and Python is to see the very double that the float is.
std::string floatText(float number) { return fmt::format("{}", static_cast<double>(number)); }

Json encode(const Attribute& attribute) {
  Json json{{"name", attribute.name}, {"type", attribute.type}};
  if (!attribute.reference.empty()) json["reference"] = attribute.reference;
  json["value"] =
      std::visit(Overloaded{[](std::monostate) { return Json(); }, [](float number) { return Json(floatText(number)); },
                            [](const std::vector<float>& numbers) { return Json(mapped(numbers, floatText)); },
                            [](const TensorPtr& tensor) { return tensor->hasData() ? encode(*tensor) : Json(); },
                            [](GraphId graph) { return Json(graph.index); },
                            [](const std::vector<GraphId>& graphs) { return Json(mapped(graphs, &GraphId::index)); },
                            [](const auto& plain) { return Json(plain); }},
                 attribute.content);
  return json;
}

Json idOf(ValueId id) { return id ? Json(id.index) : Json(); }

/// onnxscript knows only the types that a file declares. For what is in no file yet, Graft's stand in.
Json encode(const Model& model, ValueId id) {
  const Value& value = model[id];
  Json json{{"id", id.index}, {"name", value.name}, {"graph", value.graph.index}};
  const TensorPtr& data = value.constant ? value.constant : value.initializer;
  if (data && data->hasData()) json["tensor"] = encode(*data);
  if (value.initializer) json["initializer"] = true;
  const bool isNew = model.files.empty() || (value.producer && !model[value.producer].madeBy.empty());
  if (data) {
    json["type"] = encode(data->type());
  } else if (value.declared && (value.declared->shape || !isNew)) {
    json["type"] = encode(*value.declared);
  } else if (isNew) {
    json["type"] = encode(value.facts.type);
  }
  if (Json known = encode(value.facts.type); known != json.value("type", Json())) json["inferred"] = std::move(known);
  return json;
}

Json encode(const Model& model, NodeId id) {
  const Node& node = model[id];
  Json metadata = Json::object();
  for (const auto& [key, text] : decodeNodeMetadata(node.extra.text())) metadata[key] = text;
  return {{"id", id.index},
          {"graph", node.graph.index},
          {"order", node.order},
          {"domain", node.op.domain()},
          {"op", node.op.type()},
          {"overload", node.overload.text()},
          {"name", node.name},
          {"inputs", mapped(node.inputs, idOf)},
          {"outputs", mapped(node.outputs, idOf)},
          {"attributes", mapped(node.attributes, [](const Attribute& attribute) { return encode(attribute); })},
          {"metadata", std::move(metadata)}};
}

Json encode(const Model& model, GraphId id) {
  const Graph& graph = model[id];
  Json json{{"id", id.index},
            {"name", graph.name},
            {"opsets", Json::object()},
            {"inputs", Json::array()},
            {"outputs", Json::array()}};
  if (!graph.alive) return json;
  for (const OpsetImport& opset : graph.opsets)
    json["opsets"][opset.domain == "ai.onnx" ? "" : opset.domain] = opset.version;
  for (const Declaration& input : graph.inputs) {
    if (!model[input.value].producer) json["inputs"].push_back(input.value.index);
  }
  for (const Declaration& output : graph.outputs)
    json["outputs"].push_back(idOf(model[output.value].graph == id ? output.value : ValueId()));
  if (graph.isFunction)
    json["function"] = Json::array({graph.function.domain(), graph.function.type(), graph.overload});
  return json;
}

std::string bytesOf(const Json& text) {
  std::string bytes;
  if (!absl::Base64Unescape(text.get_ref<const std::string&>(), &bytes)) fail("a tensor is garbled");
  return bytes;
}

TensorPtr decodeTensor(const Json& json) {
  const DataType type = json.at("type");
  Sizes sizes = json.at("sizes");
  const int64_t count = elementCount(sizes).value_or(-1);
  if (type == DataType::String) {
    if (std::cmp_not_equal(json.at("strings").size(), count)) fail("a tensor's strings do not fit its shape");
    return Tensor::ofStrings(std::move(sizes), mapped(json.at("strings"), bytesOf));
  }
  std::string bytes = bytesOf(json.at("data"));
  const std::optional<int64_t> size = Type{type, Shape(sizes.begin(), sizes.end())}.byteSize();
  if (count < 0 || !size || std::cmp_not_equal(bytes.size(), *size)) fail("a tensor's data does not fit its shape");
  return movedOutOfMemory(Tensor::ofBytes(type, std::move(sizes), std::move(bytes)));
}

float floatOf(const Json& text) {
  double number = 0;
  if (!absl::SimpleAtod(text.get_ref<const std::string&>(), &number)) fail("a number is garbled");
  return static_cast<float>(number);
}

Attribute decodeAttribute(const Json& json) {
  const AttributeType type = json.at("type");
  if (json.contains("reference")) return {.name = json.at("name"), .type = type, .reference = json.at("reference")};
  const Json& value = json.at("value");
  const auto of = [&](Attribute::Content content) { return Attribute::of(json.at("name"), std::move(content)); };
  switch (type) {
    case AttributeType::Float: return of(floatOf(value));
    case AttributeType::Int: return of(value.get<int64_t>());
    case AttributeType::String: return of(value.get<std::string>());
    case AttributeType::Tensor: return of(decodeTensor(value));
    case AttributeType::Floats: return of(mapped(value, floatOf));
    case AttributeType::Ints: return of(value.get<std::vector<int64_t>>());
    case AttributeType::Strings: return of(value.get<std::vector<std::string>>());
    default: fail("an attribute has no known type");
  }
}

class VerdictDecoder {
 public:
  explicit VerdictDecoder(const Model& model) : model_(model) {}

  Verdict run(const Json& json) && {
    static const Json none = Json::array();
    const auto itemsOf = [&](const char* key) -> const Json& { return json.contains(key) ? json.at(key) : none; };
    for (const Json& item : itemsOf("nodes")) verdict_.nodes.push_back({node(item.at(0)), item.at(1)});
    for (const auto& entry : itemsOf("bindings").items()) {
      const Json& bound = entry.value();
      Binding& binding = verdict_.bindings.emplace_back(entry.key());
      if (bound.contains("value")) binding.value = value(bound.at("value"));
      if (bound.contains("attribute")) binding.content = decodeAttribute(bound.at("attribute")).content;
    }
    for (const Json& item : itemsOf("differences")) verdict_.differences.push_back(difference(item));
    verdict_.passesCheck = json.value("passes_check", false);
    for (const Json& item : itemsOf("made")) {
      verdict_.made.push_back({Op(item.at("op").get<std::string>(), item.at("domain").get<std::string>()),
                               mapped(item.at("inputs"), [&](const Json& input) { return operand(input); }),
                               mapped(item.at("attributes"), decodeAttribute), item.at("outputs")});
    }
    for (const Json& item : itemsOf("results")) verdict_.results.emplace_back(value(item.at(0)), operand(item.at(1)));
    return std::move(verdict_);
  }

 private:
  NodeId node(uint32_t index) const {
    if (index >= model_.nodeCapacity() || !model_[NodeId{index}].alive)
      fail("it names a node that is not in the model");
    return {index};
  }

  ValueId value(uint32_t index) const {
    if (index >= model_.valueCapacity() || !model_[ValueId{index}].isDefined())
      fail("it uses a value that is not in the model");
    return {index};
  }

  Difference difference(const Json& json) const {
    return {json.at("kind"),
            node(json.at("node")),
            json.contains("value") ? value(json.at("value")) : ValueId(),
            json.contains("other") ? node(json.at("other")) : NodeId(),
            json.contains("place") ? std::optional(decodePlace(json.at("place"))) : std::nullopt,
            json.value("message", ""),
            json.value("expected", ""),
            json.value("found", ""),
            json.value("traceback", "")};
  }

  Operand operand(const Json& json) const {
    if (json.contains("value")) return {.value = value(json.at("value"))};
    if (json.contains("tensor")) return {.tensor = decodeTensor(json.at("tensor"))};
    if (!json.contains("node")) return {};
    const size_t maker = json.at("node");
    if (maker >= verdict_.made.size() || json.at("output") >= verdict_.made[maker].outputs)
      fail("a new node reads what is not made");
    return {.node = static_cast<int>(maker), .output = json.at("output")};
  }

  const Model& model_;
  Verdict verdict_;
};

}  // namespace

Json encodeChanges(const Model& model, ChangeJournal changes) {
  Json json{{"ir_version", model.irVersion},
            {"graphs", Json::array()},
            {"gone", Json::array()},
            {"nodes", Json::array()},
            {"values", Json::array()}};
  sortUnique(changes.nodes);
  model.sortNodes(changes.nodes);
  for (const NodeId id : changes.nodes) {
    model[id].alive ? json["nodes"].push_back(encode(model, id)) : json["gone"].push_back(id.index);
    // What is known of a value also follows from its producer.
    append(changes.values, model[id].outputs);
  }
  sortUnique(changes.values);
  std::erase(changes.values, ValueId());
  for (const ValueId id : changes.values) json["values"].push_back(encode(model, id));
  sortUnique(changes.graphs);
  for (const GraphId id : changes.graphs) json["graphs"].push_back(encode(model, id));
  return json;
}

ChangeJournal everythingIn(const Model& model) {
  ChangeJournal all{.nodes = model.nodes()};
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) all.values.push_back({i});
  for (uint32_t i = 0; i < model.graphCapacity(); ++i) all.graphs.push_back({i});
  return all;
}

Place decodePlace(const Json& json) { return {json.at(0), json.at(1), json.at(2)}; }

Verdict decodeVerdict(const Json& json, const Model& model) { return VerdictDecoder(model).run(json); }

}  // namespace graft::python
