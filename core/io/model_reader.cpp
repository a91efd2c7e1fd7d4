// A graph is read in stages, because a file may list its parts in any order: find the parts, read the nodes
// with their values and bodies, and sort the nodes. What breaks the rules of the format is noted as a fault, and mended
// so far that the rest of Graft can show it.
#include "core/io/model_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <utility>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/io/fields.h"
#include "core/io/node_order.h"
#include "core/io/proto_walk.h"
#include "core/io/sparse.h"
#include "core/io/tensor_reader.h"

namespace graft {
namespace {

using wire::Field;
using wire::Range;

constexpr int deepestNesting = 100;

/// Where the parts of a graph or function stand in the file.
struct Parts {
  std::vector<Range> nodes, initializers, inputs, outputs, valueInfo;
  /// Encoded fields, with their data.
  std::vector<std::string> sparseInitializers;
  /// What annotations, and what training information, may refer to.
  std::vector<std::string> annotated, trained;
};

struct Scope {
  GraphId graph;
  Scope* outer = nullptr;
  int depth = 0;
  absl::flat_hash_map<std::string_view, ValueId> values;
  std::span<const Range> nodes;
  /// A list for each node whose outputs are defined so far; reading the node takes it. They are defined as late as may
  /// be, so that their readers find them in the processor's cache.
  std::vector<std::vector<ValueId>> outputs;
};

struct NamedDeclaration {
  std::string name, extra;
  std::shared_ptr<const Type> type;
};

class ModelReader {
 public:
  ModelReader(wire::Reader& reader, const Path& folder) : reader_(reader), tensors_(reader, folder) {}

  Model read() && {
    std::vector<Range> main;
    Parts parts;
    std::vector<Range> functions;
    Graph graph;
    reader_.forEach(reader_.all(), [&](const Field& f) {
      switch (f.number) {
        case field::model::irVersion: model_.irVersion = f.integer; break;
        case field::model::graph: main.push_back(f.payload); break;
        case field::model::opsetImport: graph.opsets.push_back(readOpset(f.payload)); break;
        case field::model::functions: functions.push_back(f.payload); break;
        case field::model::trainingInfo:
          append(parts.trained, textsIn(reader_, f, *onnx::ModelProto::descriptor()));
          model_.extra += withData<onnx::ModelProto>(f);
          break;
        default: reader_.keep(f, model_.extra);
      }
    });
    if (main.empty()) throw wire::Malformed("it holds no graph");
    if (graph.opsets.empty() && model_.irVersion >= 3)
      fail("it names no opset, so it may be truncated; download or export it again");
    readGraph(main, std::move(graph), nullptr, std::move(parts));
    for (const Range function : functions) readFunction(function);
    // One tight loop lets the processor wait for many cells of the table at once.
    model_.reserveNames(names_.size());
    for (const size_t hash : names_) model_.set(change::NameTaken{hash, true});
    model_.files = tensors_.dataFiles();
    addFaultsOfTensors();
    const auto lacksFile = [](const ModelFault& fault) { return !fault.missingFile.empty(); };
    model_.hadExternalData = !model_.files.empty() || std::ranges::any_of(model_.faults, lacksFile);
    return std::move(model_);
  }

 private:
  /// A field of a `Parent` that is only carried through, and so must not depend on the files beside the model.
  template <class Parent>
  std::string withData(const Field& field) {
    return withTensorsReplaced(reader_, field, *Parent::descriptor(),
                               [&](Range tensor) { return tensors_.selfContained(tensor); });
  }

  void addFault(std::string_view message, NodeId node = {}) {
    model_.faults.push_back({withAdviceToMend(message), node});
  }

  void addFaultsOfTensors() {
    if (tensors_.faults().empty()) return;
    absl::flat_hash_map<const Tensor*, NodeId> readers;
    for (uint32_t i = 0; i < model_.valueCapacity(); ++i) {
      const Value& value = model_[ValueId{i}];
      if (!value.uses.empty())
        readers.emplace((value.constant ? value.constant : value.initializer).get(), value.uses[0].node);
    }
    for (const auto& [fault, tensor] : tensors_.faults())
      model_.faults.emplace_back(fault).node = readers[tensor.get()];
  }

  OpsetImport readOpset(Range range) {
    OpsetImport import;
    reader_.forEach(range, [&](const Field& f) {
      if (f.number == field::opset::domain) import.domain = reader_.string(f);
      if (f.number == field::opset::version) import.version = f.integer;
    });
    return import;
  }

  GraphId readGraph(std::span<const Range> range, Graph graph, Scope* outer, Parts parts = {}) {
    reader_.forEach(range, [&](const Field& f) {
      using namespace field::graph;
      switch (f.number) {
        case node: parts.nodes.push_back(f.payload); break;
        case name: graph.name = reader_.string(f); break;
        case initializer: parts.initializers.push_back(f.payload); break;
        case input: parts.inputs.push_back(f.payload); break;
        case output: parts.outputs.push_back(f.payload); break;
        case valueInfo: parts.valueInfo.push_back(f.payload); break;
        case sparseInitializer:
          graph.extra += parts.sparseInitializers.emplace_back(withData<onnx::GraphProto>(f));
          break;
        case annotation: append(parts.annotated, textsIn(reader_, f, *onnx::GraphProto::descriptor())); [[fallthrough]];
        default: reader_.keep(f, graph.extra);
      }
    });
    return build(std::move(graph), parts, outer);
  }

  void readFunction(Range range) {
    Graph graph{.isFunction = true};
    Parts parts;
    std::string functionDomain;
    reader_.forEach(range, [&](const Field& f) {
      using namespace field::function;
      switch (f.number) {
        case name: graph.name = reader_.string(f); break;
        case domain: functionDomain = reader_.string(f); break;
        case overload: graph.overload = reader_.string(f); break;
        case input: parts.inputs.push_back(f.payload); break;
        case output: parts.outputs.push_back(f.payload); break;
        case node: parts.nodes.push_back(f.payload); break;
        case valueInfo: parts.valueInfo.push_back(f.payload); break;
        case opsetImport: graph.opsets.push_back(readOpset(f.payload)); break;
        case attributeProto:
          graph.attributeDefaults.push_back(readAttribute(f.payload, {}, nullptr));
          graph.extra += withData<onnx::FunctionProto>(f);
          break;
        default: reader_.keep(f, graph.extra);
      }
    });
    graph.function = Op(graph.name, functionDomain);
    build(std::move(graph), parts, nullptr);
  }

  GraphId build(Graph graph, const Parts& parts, Scope* outer) {
    const bool bareNames = graph.isFunction;
    Scope scope{model_.create(std::move(graph)), outer, outer ? outer->depth + 1 : 0};
    if (scope.depth > deepestNesting) fail("its graphs are nested more than {} deep", deepestNesting);
    scope.values.reserve(parts.nodes.size() + parts.initializers.size());
    Graph& target = model_.mutate(scope.graph);

    for (const Range range : parts.initializers) {
      TensorPtr tensor = tensors_.read(range);
      const ValueId value = define(scope, tensor->origin().name);
      model_.mutate(value).facts.type = tensor->type();
      model_.set(change::Initializer{value, std::move(tensor)});
    }
    for (const std::string& field : parts.sparseInitializers) defineSparse(scope, field);
    for (const Range range : parts.inputs) target.inputs.push_back(defineInput(scope, declaration(range, bareNames)));
    scope.nodes = parts.nodes;
    scope.outputs.reserve(parts.nodes.size());
    for (size_t i = 0; i < parts.nodes.size(); ++i) {
      defineOutputs(scope, i + 1);
      readNode(parts.nodes[i], std::move(scope.outputs[i]), scope);
    }

    for (const Range range : parts.outputs) {
      NamedDeclaration output = declaration(range, bareNames);
      ValueId value = find(scope, output.name);
      if (!value) {
        value = defineMissing(scope, output.name);
        addFault(fmt::format("the graph output `{}` is not defined by any node", output.name));
      }
      target.outputs.push_back(attach(value, std::move(output)));
    }
    for (const Range range : parts.valueInfo) {
      NamedDeclaration info = declaration(range, false);
      ValueId value = find(scope, info.name);
      if (!value) value = model_.create(Value{.graph = scope.graph, .name = info.name, .isOpaque = true});
      target.valueInfo.push_back(attach(value, std::move(info)));
    }
    for (const std::string& name : parts.annotated) pin(find(scope, name));
    for (const std::string& name : parts.trained) pinForTraining(scope, name);
    model_.set(change::GraphAlive{scope.graph, true});
    for (const NodeId closing : orderNodes(model_, scope.graph))
      addFault(fmt::format("the graph has a cycle through `{}`", labelOf(model_, closing)), closing);
    return scope.graph;
  }

  void pin(ValueId id) {
    if (id && !std::exchange(model_.mutate(id).isPinned, true)) ++model_.mutate(id).outputCount;
  }

  /// Training may change any initializer that it names, and its graphs share their names with the main one.
  void pinForTraining(Scope& scope, const std::string& name) {
    const ValueId id = find(scope, name);
    pin(id);
    if (!id) {
      names_.push_back(Model::nameHash(name));
    } else if (Value& value = model_.mutate(id); value.initializer) {
      value.constant = nullptr;
    }
  }

  void defineSparse(Scope& scope, const std::string& field) {
    wire::Reader reader(field);
    reader.forEach(reader.all(), [&](const Field& f) {
      const auto encoded = std::make_shared<const std::string>(reader.view(f.payload));
      const SparseTensor sparse = SparseTensor::decode(*encoded);
      Value& value = model_.mutate(define(scope, sparse.values->origin().name));
      value.isOpaque = true;
      value.sparse = encoded;
      value.facts.type = sparse.type();
    });
  }

  NamedDeclaration declaration(Range range, bool bareName) {
    if (bareName) return {std::string(reader_.view(range))};
    NamedDeclaration result;
    encodedType_.clear();
    reader_.forEach(range, [&](const Field& f) {
      if (f.number == field::info::name) {
        result.name = reader_.string(f);
        return;
      }
      if (f.number == field::info::type) encodedType_ += reader_.view(f.payload);
      reader_.keep(f, result.extra);
    });
    if (!encodedType_.empty()) result.type = typeOf(encodedType_);
    return result;
  }

  std::shared_ptr<const Type> typeOf(const std::string& encoded) {
    const auto [entry, isNew] = types_.try_emplace(encoded);
    if (!isNew) return entry->second;
    wire::Reader reader(encoded);
    return entry->second = std::make_shared<Type>(decodeType(reader, reader.all()));
  }

  Op opNamed(const std::string& type, const std::string& domain) {
    if (!domain.empty()) return Op(type, domain);
    const auto [entry, isNew] = ops_.try_emplace(type);
    if (isNew) entry->second = Op(type);
    return entry->second;
  }

  Declaration attach(ValueId value, NamedDeclaration declaration) {
    if (!model_[value].declared) model_.mutate(value).declared = declaration.type;
    return {value, std::move(declaration.extra)};
  }

  ValueId define(Scope& scope, std::string name) {
    const ValueId id = model_.create(Value{.graph = scope.graph, .name = std::move(name)});
    const std::string& stored = model_[id].name;
    if (const auto [first, isNew] = scope.values.emplace(stored, id); !isNew) {
      model_.mutate(id).defect = Defect::DefinedTwice;
      if (std::exchange(model_.mutate(first->second).defect, Defect::DefinedTwice) == Defect::None) {
        faultOfValue_[id] = model_.faults.size();
        addFault(fmt::format("the value `{}` is defined twice", stored));
      }
    }
    names_.push_back(Model::nameHash(stored));
    return id;
  }

  ValueId defineMissing(Scope& scope, std::string name) {
    const ValueId id = define(scope, std::move(name));
    model_.mutate(id).isOpaque = true;
    model_.mutate(id).defect = Defect::Undefined;
    return id;
  }

  Declaration defineInput(Scope& scope, NamedDeclaration input) {
    const auto found = scope.values.find(input.name);
    const bool hasDefault = found != scope.values.end() && !model_[found->second].isInput;
    const ValueId id = hasDefault ? found->second : define(scope, input.name);
    // Before IR 4 every initializer had to be listed as an input, so the listing does not make it one.
    if (!hasDefault || model_.irVersion >= 4) {
      model_.mutate(id).isInput = true;
      model_.mutate(id).constant = nullptr;
    }
    return attach(id, std::move(input));
  }

  /// Sees to it that the outputs of the scope's first `count` nodes are defined.
  void defineOutputs(Scope& scope, size_t count) {
    while (scope.outputs.size() < count) {
      const Range node = scope.nodes[scope.outputs.size()];
      std::vector<ValueId>& outputs = scope.outputs.emplace_back();
      reader_.forEach(node, [&](const Field& f) {
        if (f.number != field::node::output) return;
        outputs.push_back(f.payload.size() == 0 ? ValueId() : define(scope, reader_.string(f)));
      });
    }
  }

  /// In the scope or one around it, where a node that the file lists later may define it too.
  ValueId find(Scope& scope, std::string_view name) {
    if (const auto found = scope.values.find(name); found != scope.values.end()) return found->second;
    if (scope.outputs.size() == scope.nodes.size()) return scope.outer ? find(*scope.outer, name) : ValueId();
    const std::string kept(name);  // It may lie in the reader's window.
    defineOutputs(scope, scope.nodes.size());
    return find(scope, kept);
  }

  /// Exporters leave long stack traces in a node's metadata, so this copies nothing.
  bool hasKey(Range entry, std::string_view key) {
    bool has = false;
    reader_.forEach(entry, [&](const Field& f) {
      if (f.number == field::entry::key) has = reader_.view(f.payload) == key;
    });
    return has;
  }

  void readNode(Range range, std::vector<ValueId> outputs, Scope& scope) {
    Node node{.graph = scope.graph, .outputs = std::move(outputs)};
    absl::InlinedVector<ValueId, 8> inputs;
    uninterpreted_.clear();
    std::string type;
    std::string nodeDomain;
    std::vector<ValueId> undefined;
    absl::InlinedVector<Range, 8> attributes;
    reader_.forEach(range, [&](const Field& f) {
      using namespace field::node;
      switch (f.number) {
        case input:
          inputs.push_back(f.payload.size() == 0 ? ValueId() : find(scope, reader_.view(f.payload)));
          if (f.payload.size() > 0 && !inputs.back())
            inputs.back() = undefined.emplace_back(defineMissing(scope, reader_.string(f)));
          break;
        case output: break;
        case name: node.name = reader_.string(f); break;
        case opType: type = reader_.string(f); break;
        case attribute: attributes.push_back(f.payload); break;
        case overload: node.overload = reader_.string(f); break;
        case domain:
          nodeDomain = reader_.string(f);
          if (nodeDomain == "ai.onnx") reader_.keep(f, uninterpreted_);
          break;
        case metadata:
          if (hasKey(f.payload, madeByKey)) {
            node.madeBy = decodeEntry(reader_, f.payload).second;
            break;
          }
          [[fallthrough]];
        default: reader_.keep(f, uninterpreted_);
      }
    });
    node.op = opNamed(type, nodeDomain);
    node.inputs.assign(inputs.begin(), inputs.end());
    if (uninterpreted_ != lastExtra_.text()) lastExtra_ = uninterpreted_;
    node.extra = lastExtra_;
    if (!node.name.empty()) names_.push_back(Model::nameHash(node.name, Model::Names::OfNodes));
    const NodeId id = model_.create(std::move(node));
    for (const ValueId input : undefined) {
      addFault(fmt::format("the {} node `{}` reads `{}`, which nothing defines", type, labelOf(model_, id),
                           model_[input].name),
               id);
    }
    for (const ValueId output : model_[id].outputs) {
      if (const auto found = faultOfValue_.find(output); found != faultOfValue_.end())
        model_.faults[found->second].node = id;
    }
    model_.mutate(id).attributes = mapped(attributes, [&](Range item) { return readAttribute(item, id, &scope); });
    model_.set(change::NodeAlive{id, true});
    if (nodeDomain != "ai.onnx.preview.training" || type != "Gradient") return;
    // It names the values that it is about in its attributes.
    for (const Attribute& item : model_[id].attributes) {
      if (const auto* name = item.get<std::string>()) pinForTraining(scope, *name);
      if (const auto* names = item.get<std::vector<std::string>>()) {
        for (const std::string& name : *names) pinForTraining(scope, name);
      }
    }
  }

  /// The kind of attribute whose value Graft reads from that field, if any.
  static AttributeType typeIn(const Field& item) {
    using namespace field::attribute;
    switch (item.number) {
      case f: return AttributeType::Float;
      case i: return AttributeType::Int;
      case s: return AttributeType::String;
      case t: return AttributeType::Tensor;
      case g: return AttributeType::Graph;
      case floats: return AttributeType::Floats;
      case ints: return AttributeType::Ints;
      case strings: return AttributeType::Strings;
      case graphs: return AttributeType::Graphs;
      default: return AttributeType::Undefined;
    }
  }

  /// Without a scope, graphs are only carried through.
  Attribute readAttribute(Range range, NodeId owner, Scope* scope) {
    Attribute result;
    absl::InlinedVector<Field, 8> rest;
    reader_.forEach(range, [&](const Field& item) {
      using namespace field::attribute;
      switch (item.number) {
        case name: result.name = reader_.string(item); break;
        case type:
          if (!std::in_range<uint8_t>(item.integer)) fail("{}", withAdviceToMend("an attribute has no valid type"));
          result.type = static_cast<AttributeType>(item.integer);
          break;
        case reference: result.reference = reader_.string(item); break;
        default: rest.push_back(item);
      }
    });
    // Some writers fill the fields of other kinds with zeros. The type says which counts, if it names one that is
    // there.
    AttributeType kind = AttributeType::Undefined;
    for (const Field& item : rest) {
      if (typeIn(item) != AttributeType::Undefined && (kind == AttributeType::Undefined || kind != result.type))
        kind = typeIn(item);
    }
    if (!scope && (kind == AttributeType::Graph || kind == AttributeType::Graphs)) kind = AttributeType::Undefined;
    absl::InlinedVector<Field, 8> own;
    for (const Field& item : rest) {
      if (kind != AttributeType::Undefined && typeIn(item) == kind) {
        own.push_back(item);
      } else {
        result.extra += withData<onnx::AttributeProto>(item);
      }
    }
    result.content = contentOf(kind, own, {.owner = owner, .ownerAttribute = result.name}, scope);
    if (isEmpty(result.content))
      result.content = result.reference.empty() ? omittedContent(result.type) : std::monostate();
    return result;
  }

  Attribute::Content contentOf(AttributeType kind, std::span<const Field> items, const Graph& body, Scope* scope) {
    std::vector<float> floats;
    std::vector<int64_t> integers;
    switch (kind) {
      case AttributeType::Float: reader_.appendFloats(items.back(), floats); return floats.empty() ? 0.0F : floats[0];
      case AttributeType::Int: return items.back().integer;
      case AttributeType::String: return reader_.string(items.back());
      case AttributeType::Tensor: return tensors_.read(mapped(items, &Field::payload));
      case AttributeType::Graph: return readGraph(mapped(items, &Field::payload), body, scope);
      case AttributeType::Floats:
        for (const Field& item : items) reader_.appendFloats(item, floats);
        return floats;
      case AttributeType::Ints:
        for (const Field& item : items) reader_.appendIntegers(item, integers);
        return integers;
      case AttributeType::Strings: return mapped(items, [&](const Field& item) { return reader_.string(item); });
      case AttributeType::Graphs:
        return mapped(items, [&](const Field& item) { return readGraph({&item.payload, 1}, body, scope); });
      default: return {};
    }
  }

  /// An empty list leaves no trace in a saved file.
  static bool isEmpty(const Attribute::Content& content) {
    return std::visit(Overloaded{[](std::monostate) { return true; },
                                 []<class T>(const std::vector<T>& items) { return items.empty(); },
                                 [](const auto&) { return false; }},
                      content);
  }

  /// Writers may leave out a value that is zero or empty.
  static Attribute::Content omittedContent(AttributeType type) {
    switch (type) {
      case AttributeType::Float: return 0.0F;
      case AttributeType::Int: return int64_t{0};
      case AttributeType::String: return std::string();
      case AttributeType::Floats: return std::vector<float>();
      case AttributeType::Ints: return std::vector<int64_t>();
      case AttributeType::Strings: return std::vector<std::string>();
      default: return {};
    }
  }

  wire::Reader& reader_;
  TensorReader tensors_;
  Model model_;
  std::vector<size_t> names_;
  /// For a second definition: its place among the faults.
  absl::flat_hash_map<ValueId, size_t> faultOfValue_;
  /// Buffers that each declaration and each node use in turn.
  std::string encodedType_, uninterpreted_;
  SharedString lastExtra_;
  /// A large model declares a few types over and over. By their encoding.
  absl::flat_hash_map<std::string, std::shared_ptr<const Type>> types_;
  /// Of the standard domain.
  absl::flat_hash_map<std::string, Op> ops_;
};

}  // namespace

Model decodeModel(wire::Reader& reader, const Path& folder) { return ModelReader(reader, folder).read(); }

}  // namespace graft
