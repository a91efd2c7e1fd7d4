#include "core/io/model_writer.h"

#include <set>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/prefetch.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/io/fields.h"
#include "core/io/written_names.h"
#include "core/ops/definition.h"

namespace graft {
namespace {

using wire::Writer;
using Names = std::vector<std::string>;

class ModelWriter {
 public:
  ModelWriter(const Model& model, const EncodeOptions& options) : model_(model), options_(options), names_(model) {}

  Writer whole() {
    for (uint32_t i = 0; i < model_.valueCapacity(); ++i) {
      if (const Value& value = model_[ValueId{i}]; value.initializer) initializers_[value.graph].push_back({i});
    }
    Writer result = around(graph(Model::mainGraph), model_.irVersion, Model::mainGraph);
    result.raw(model_.extra);
    return result;
  }

  Writer part(const Fragment& fragment) {
    fragment_ = &fragment;
    Writer out;
    std::vector<ValueId> read = fragment.outputs;
    for (const NodeId id : inWrittenOrder(fragment.nodes)) {
      if (!model_[id].isConstant()) addNode(out, id);
      append(read, readBy(model_, id));
      for (const NodeId inner : nodesInside(model_, id)) collectInitializers(inner);
    }
    out.string(field::graph::name, "fragment");
    sortUnique(read);
    for (const ValueId id : read) {
      if (model_[id].constant && !(fragment.isExcerpt && contains(fragment.inputs, id)))
        addInitializer(out, id, model_[id].constant);
      if (model_[id].sparse && !contains(fragment.inputs, id))
        out.string(field::graph::sparseInitializer, *model_[id].sparse);
    }
    for (const ValueId id : fragment.inputs)
      out.message(field::graph::input, inferredDeclaration(id, fragment.isExcerpt));
    weightInputs(out);
    for (const ValueId id : fragment.outputs)
      out.message(field::graph::output, fragment.isExcerpt ? inferredDeclaration(id, true) : declaration({id}));
    for (const std::string& name : options_.appendix ? options_.appendix(fragment.graph).outputs : Names()) {
      if (instrumented_.contains(name)) out.message(field::graph::output, declaration(name, {}));
    }
    constexpr int64_t firstIrWithFreeInitializers = 4;
    return around(out, std::max(model_.irVersion, firstIrWithFreeInitializers), model_.rootOf(fragment.graph));
  }

 private:
  void collectInitializers(NodeId id) {
    for (const ValueId input : model_[id].inputs) {
      if (input && model_[input].initializer) addOnce(initializers_[model_[input].graph], input);
    }
  }

  /// Whether a value's tensor is left to EncodeOptions::feedWeight. Small ones stay, since they may be read as shapes.
  bool isFed(ValueId id) const {
    constexpr uint64_t smallestFed = 4096;
    if (!options_.feedWeight) return false;
    const Value& value = model_[id];
    const TensorPtr& data = value.constant ? value.constant : value.initializer;
    return data && data->byteSize() >= smallestFed && data->element() != DataType::String && value.outputCount == 0 &&
           (value.isInput ? value.graph : model_.rootOf(value.graph)) == Model::mainGraph;
  }

  /// Of a node's producers, ONNX Runtime runs the one that was written first last. So what is computed from weights
  /// alone goes first here, to be computed just before its use. Otherwise all of it would be held at once.
  std::vector<NodeId> inWrittenOrder(std::vector<NodeId> nodes) const {
    if (!options_.feedWeight) return nodes;
    std::unordered_set<NodeId> onWeights;
    const auto isFixed = [&](ValueId id) {
      return !id || model_[id].constant || model_[id].initializer || onWeights.contains(model_[id].producer);
    };
    for (const NodeId id : nodes) {
      if (model_[id].bodies().empty() && std::ranges::all_of(model_[id].inputs, isFixed)) onWeights.insert(id);
    }
    std::ranges::stable_partition(nodes, [&](NodeId id) { return onWeights.contains(id); });
    return nodes;
  }

  /// A weight of a body moves to the main graph, where its own name may be taken.
  const std::string& nameOf(ValueId id) {
    static const std::string omitted;
    if (!id) return omitted;
    if (!isFed(id)) return names_[id];
    const Value& value = model_[id];
    const auto [entry, isNew] =
        fed_.try_emplace(id, value.isInput ? value.name : fmt::format("graft-weight/{}", id.index));
    if (isNew) options_.feedWeight(entry->second, value.constant ? value.constant : value.initializer);
    return entry->second;
  }

  void addInitializer(Writer& out, ValueId id, const TensorPtr& data) {
    if (!isFed(id)) {
      out.message(field::graph::initializer, tensor(data, names_[id]));
    } else if (model_[id].isInput) {
      nameOf(id);  // It has to be fed even if nothing reads it.
    }
  }

  /// It comes after all nodes.
  void weightInputs(Writer& out) const {
    for (const auto& [id, name] : fed_) {
      const Value& value = model_[id];
      if (value.isInput) continue;
      const Type& type = (value.constant ? value.constant : value.initializer)->type();
      out.message(field::graph::input, declaration(name, encodeDeclaration(type)));
    }
  }

  Writer around(const Writer& mainGraph, int64_t irVersion, GraphId opsetsOf) {
    Writer out;
    if (irVersion != 0) out.integer(field::model::irVersion, irVersion);
    out.message(field::model::graph, mainGraph);
    std::vector<Writer> functions;
    for (const GraphId id : model_.graphs()) {
      if (model_[id].isFunction) functions.push_back(function(id));
    }
    opsets(out, field::model::opsetImport, opsetsOf);
    for (const Writer& item : functions) out.message(field::model::functions, item);
    return out;
  }

  int opsetIn(GraphId graph) const {
    const bool isRaised = fragment_ && fragment_->opset > 0 && model_.rootOf(graph) == model_.rootOf(fragment_->graph);
    return isRaised ? fragment_->opset : model_.opset(graph);
  }

  /// It comes after the graph's nodes, whose bodies may bring further domains.
  void opsets(Writer& out, uint32_t number, GraphId graph) const {
    std::vector<OpsetImport> imports = model_[graph].opsets;
    const auto isStandard = [](const OpsetImport& import) { return oneOf(import.domain, {"", "ai.onnx"}); };
    const auto standard = std::ranges::find_if(imports, isStandard);
    if (standard != imports.end() && opsetIn(graph) != model_.opset(graph)) standard->version = opsetIn(graph);
    for (const std::string& domain : bodyDomains_) {
      if (domain.empty() ? std::ranges::any_of(imports, isStandard)
                         : contains(mapped(imports, &OpsetImport::domain), domain))
        continue;
      imports.push_back({domain, domain.empty() ? opsetIn(graph) : std::max(model_.opset(graph, domain), 1)});
    }
    for (const OpsetImport& import : imports) {
      Writer item;
      item.string(field::opset::domain, import.domain);
      item.integer(field::opset::version, import.version);
      out.message(number, item);
    }
  }

  Writer graph(GraphId id) {
    const Graph& source = model_[id];
    if (source.owner) names_.enter(id, initializers_[id]);
    Writer out;
    for (const std::vector<NodeId> nodes = inWrittenOrder(model_.nodesOf(id)); const NodeId& item : nodes) {
      prefetchAhead(model_, nodes, item);
      addNode(out, item);
    }
    const GraphAppendix appendix = options_.appendix ? options_.appendix(id) : GraphAppendix();
    for (const AddedNode& added : appendix.nodes) out.message(field::graph::node, node(added));
    out.stringIfAny(field::graph::name, source.name);
    for (const ValueId value : initializers_[id]) addInitializer(out, value, model_[value].initializer);
    inputs(out, id);
    if (id == Model::mainGraph) weightInputs(out);
    for (const Declaration& output : source.outputs) out.message(field::graph::output, declaration(output));
    if (id == Model::mainGraph) {
      for (const ValueId value : options_.extraOutputs) out.message(field::graph::output, declaration({value}));
    }
    for (const std::string& name : appendix.outputs) out.message(field::graph::output, declaration(name, {}));
    valueInfo(out, field::graph::valueInfo, source);
    out.raw(source.extra);
    return out;
  }

  void inputs(Writer& out, GraphId id) {
    const bool listsInitializers = model_.irVersion < 4;
    std::unordered_set<ValueId> listed;
    for (const Declaration& input : model_[id].inputs) {
      const Value& value = model_[input.value];
      if (!value.isInput && !(listsInitializers && value.isDefined() && !isFed(input.value))) continue;
      out.message(field::graph::input, declaration(input));
      listed.insert(input.value);
    }
    if (!listsInitializers || id != Model::mainGraph) return;
    for (const ValueId value : initializers_[id]) {
      if (!listed.contains(value) && !isFed(value)) out.message(field::graph::input, inferredDeclaration(value, true));
    }
  }

  void valueInfo(Writer& out, uint32_t number, const Graph& graph) {
    for (const Declaration& info : graph.valueInfo) {
      if (model_[info.value].isDefined() && !isFed(info.value)) out.message(number, declaration(info));
    }
  }

  Writer function(GraphId id) {
    const Graph& source = model_[id];
    Writer out;
    out.string(field::function::name, source.function.type());
    for (const Declaration& input : source.inputs) out.string(field::function::input, model_[input.value].name);
    for (const Declaration& output : source.outputs) out.string(field::function::output, model_[output.value].name);
    for (const NodeId item : model_.nodesOf(id)) addNodeOrBody(out, field::function::node, item);
    opsets(out, field::function::opsetImport, id);
    out.string(field::function::domain, source.function.domain());
    valueInfo(out, field::function::valueInfo, source);
    out.stringIfAny(field::function::overload, source.overload);
    out.raw(source.extra);
    return out;
  }

  static Writer declaration(std::string_view name, const std::string& rest) {
    Writer out;
    out.string(field::info::name, name);
    out.raw(rest);
    return out;
  }

  Writer declaration(const Declaration& source) const { return declaration(names_[source.value], source.extra); }

  Writer inferredDeclaration(ValueId id, bool withShape) const {
    Type type = model_[id].initializer ? model_[id].initializer->type() : model_[id].facts.type;
    if (!withShape) type.shape.reset();
    if (fragment_ && fragment_->elementTypes.contains(id)) type.element = fragment_->elementTypes.at(id);
    return declaration({id, encodeDeclaration(type)});
  }

  void addNode(Writer& graph, NodeId id) {
    if (const ValueId output = firstOutput(model_[id]); options_.feedWeight && output && isFed(output)) return;
    if (!options_.instrument) {
      addNodeOrBody(graph, field::graph::node, id);
      return;
    }
    Instrumented written = namesOf(id);
    options_.instrument(id, written);
    for (const AddedNode& added : written.before) graph.message(field::graph::node, node(added));
    if (!written.isReplaced) addNodeOrBody(graph, field::graph::node, id, &written);
    for (const AddedNode& added : written.after) graph.message(field::graph::node, node(added));
    if (!fragment_ || !options_.appendix) return;
    instrumented_.insert(written.outputs.begin(), written.outputs.end());
    for (const AddedNode& added : written.after) instrumented_.insert(added.outputs.begin(), added.outputs.end());
  }

  Instrumented namesOf(NodeId id) {
    const auto named = [&](ValueId value) { return nameOf(value); };
    return {mapped(model_[id].inputs, named), mapped(model_[id].outputs, named)};
  }

  void addNodeOrBody(Writer& graph, uint32_t number, NodeId id, const Instrumented* written = nullptr) {
    std::vector<AddedNode> body;
    if (options_.expandsBodies && hasDeclaredBody(model_, model_[id]) && !(written && written->usesKernel)) {
      const Instrumented names = written ? *written : namesOf(id);
      const BodyPlace place{opsetIn(model_[id].graph), names.inputs, names.outputs,
                            fmt::format("graft-body/{}", id.index), names.isInFloat};
      // Without a body, the runtime may have a kernel, or else says that it has none.
      failureOf([&] { body = expandBody(Call(model_, id), place); });
    }
    for (const AddedNode& added : body) {
      bodyDomains_.insert(added.op.domain());
      graph.message(number, node(added));
    }
    if (body.empty()) graph.message(number, node(id, written));
  }

  Writer node(const AddedNode& source) {
    Writer out;
    for (const std::string& name : source.inputs) out.string(field::node::input, name);
    for (const std::string& name : source.outputs) out.string(field::node::output, name);
    out.string(field::node::opType, source.op.type());
    for (const Attribute& item : source.attributes) out.message(field::node::attribute, attribute(item));
    out.stringIfAny(field::node::domain, source.op.domain());
    return out;
  }

  Writer node(NodeId id, const Instrumented* written = nullptr) {
    const Node& source = model_[id];
    Writer out;
    for (size_t i = 0; i < source.inputs.size(); ++i)
      out.string(field::node::input, written ? written->inputs[i] : nameOf(source.inputs[i]));
    for (size_t i = 0; i < (written ? written->outputs.size() : source.outputs.size()); ++i)
      out.string(field::node::output, written ? written->outputs[i] : nameOf(source.outputs[i]));
    if (!options_.omitNodeNames) out.stringIfAny(field::node::name, source.name);
    out.string(field::node::opType, source.op.type());
    for (const Attribute& item : source.attributes) out.message(field::node::attribute, attribute(item));
    out.stringIfAny(field::node::domain, source.op.domain());
    out.stringIfAny(field::node::overload, source.overload.text());
    out.raw(source.extra.text());
    if (!source.madeBy.empty()) out.message(field::node::metadata, encodeEntry(madeByKey, source.madeBy.text()));
    return out;
  }

  Writer attribute(const Attribute& source) {
    namespace number = field::attribute;
    Writer out;
    const auto one = Overloaded{
        [&](uint32_t n, float value) { out.real(n, value); },
        [&](uint32_t n, int64_t value) { out.integer(n, value); },
        [&](uint32_t n, const std::string& value) { out.string(n, value); },
        [&](uint32_t n, GraphId value) { out.message(n, graph(value)); },
    };
    const auto each = [&](uint32_t n, const auto& items) {
      for (const auto& item : items) one(n, item);
    };
    out.string(number::name, source.name);
    std::visit(Overloaded{
                   [](std::monostate) {},
                   [&](float value) { one(number::f, value); },
                   [&](int64_t value) { one(number::i, value); },
                   [&](const std::string& value) { one(number::s, value); },
                   [&](const TensorPtr& value) { out.message(number::t, tensor(value, value->origin().name)); },
                   [&](GraphId value) { one(number::g, value); },
                   [&](const std::vector<float>& items) { each(number::floats, items); },
                   [&](const std::vector<int64_t>& items) { each(number::ints, items); },
                   [&](const std::vector<std::string>& items) { each(number::strings, items); },
                   [&](const std::vector<GraphId>& items) { each(number::graphs, items); },
               },
               source.content);
    if (source.type != AttributeType::Undefined) out.integer(number::type, static_cast<int64_t>(source.type));
    out.stringIfAny(number::reference, source.reference);
    out.raw(source.extra);
    return out;
  }

  Writer tensor(const TensorPtr& source, std::string_view name) const {
    Writer out;
    for (const int64_t size : source->sizes()) out.integer(field::tensor::dims, size);
    out.integer(field::tensor::dataType, static_cast<int64_t>(source->element()));
    out.stringIfAny(field::tensor::name, name);
    if (source->element() == DataType::String) {
      for (const std::string& item : source->strings()) out.string(field::tensor::stringData, item);
    } else if (const auto place = options_.placeData ? options_.placeData(source) : std::nullopt) {
      out.message(field::tensor::externalData, encodeEntry("location", place->file));
      out.message(field::tensor::externalData, encodeEntry("offset", std::to_string(place->offset)));
      out.message(field::tensor::externalData, encodeEntry("length", std::to_string(source->byteSize())));
      out.integer(field::tensor::dataLocation, 1);
    } else {
      out.tensorData(field::tensor::rawData, source);
    }
    out.raw(source->origin().extra);
    return out;
  }

  const Model& model_;
  const EncodeOptions& options_;
  WrittenNames names_;
  std::unordered_map<GraphId, std::vector<ValueId>> initializers_;
  std::map<ValueId, std::string> fed_;
  const Fragment* fragment_ = nullptr;
  std::set<std::string> bodyDomains_;
  /// What a fragment's nodes make. Of the outputs in the appendix of its graph, it gets only these.
  std::unordered_set<std::string> instrumented_;
};

}  // namespace

Writer encodeModel(const Model& model, const EncodeOptions& options) { return ModelWriter(model, options).whole(); }

Writer encodeFragment(const Model& model, const Fragment& fragment, const EncodeOptions& options) {
  return ModelWriter(model, options).part(fragment);
}

}  // namespace graft
