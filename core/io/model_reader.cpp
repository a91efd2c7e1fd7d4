// A graph is read in stages, because a file may list its parts in any order: find the parts, define the values, read
// the nodes with their bodies, and sort the nodes.
#include "core/io/model_reader.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"
#include "core/io/fields.h"
#include "core/io/tensor_reader.h"

namespace graft {
namespace {

using wire::Field;
using wire::Range;

constexpr int deepestNesting = 100;

/// Where the parts of a graph or function stand in the file.
struct Parts {
  std::vector<Range> nodes, initializers, sparseInitializers, inputs, outputs, valueInfo;
};

struct Scope {
  GraphId graph;
  const Scope* outer = nullptr;
  int depth = 0;
  absl::flat_hash_map<std::string_view, ValueId> values;

  ValueId find(std::string_view name) const {
    for (const Scope* scope = this; scope; scope = scope->outer) {
      if (const auto found = scope->values.find(name); found != scope->values.end()) return found->second;
    }
    return {};
  }
};

struct NamedDeclaration {
  std::string name, extra;
  std::shared_ptr<const Type> type;
};

class ModelReader {
 public:
  ModelReader(wire::Reader& reader, const Path& folder) : reader_(reader), tensors_(reader, folder) {}

  Model read() && {
    std::optional<Range> main;
    std::vector<Range> functions;
    Graph graph;
    reader_.forEach(reader_.all(), [&](const Field& f) {
      switch (f.number) {
        case field::model::irVersion: model_.irVersion = f.integer; break;
        case field::model::graph: main = f.payload; break;
        case field::model::opsetImport: graph.opsets.push_back(readOpset(f.payload)); break;
        case field::model::functions: functions.push_back(f.payload); break;
        default: reader_.keep(f, model_.extra);
      }
    });
    if (!main) throw wire::Malformed("it holds no graph");
    if (graph.opsets.empty() && model_.irVersion >= 3)
      fail("it names no opset, so it may be truncated; download or export it again");
    readGraph(*main, std::move(graph), nullptr);
    for (const Range function : functions) readFunction(function);
    // One tight loop lets the processor wait for many cells of the table at once.
    model_.reserveNames(names_.size());
    for (const size_t hash : names_) model_.set(change::NameTaken{hash, true});
    model_.files = tensors_.dataFiles();
    model_.hadExternalData = !model_.files.empty();
    return std::move(model_);
  }

 private:
  OpsetImport readOpset(Range range) {
    OpsetImport import;
    reader_.forEach(range, [&](const Field& f) {
      if (f.number == field::opset::domain) import.domain = reader_.string(f);
      if (f.number == field::opset::version) import.version = f.integer;
    });
    return import;
  }

  GraphId readGraph(Range range, Graph graph, const Scope* outer) {
    Parts parts;
    reader_.forEach(range, [&](const Field& f) {
      using namespace field::graph;
      switch (f.number) {
        case node: parts.nodes.push_back(f.payload); break;
        case name: graph.name = reader_.string(f); break;
        case initializer: parts.initializers.push_back(f.payload); break;
        case input: parts.inputs.push_back(f.payload); break;
        case output: parts.outputs.push_back(f.payload); break;
        case valueInfo: parts.valueInfo.push_back(f.payload); break;
        case sparseInitializer: parts.sparseInitializers.push_back(f.payload); [[fallthrough]];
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
        case attributeProto: graph.attributeDefaults.push_back(readAttribute(f.payload, {}, nullptr)); [[fallthrough]];
        default: reader_.keep(f, graph.extra);
      }
    });
    graph.function = Op(graph.name, functionDomain);
    build(std::move(graph), parts, nullptr);
  }

  GraphId build(Graph graph, const Parts& parts, const Scope* outer) {
    const bool bareNames = graph.isFunction;
    Scope scope{model_.create(std::move(graph)), outer, outer ? outer->depth + 1 : 0};
    if (scope.depth > deepestNesting) fail("its graphs are nested more than {} deep", deepestNesting);
    scope.values.reserve(parts.nodes.size() + parts.initializers.size());
    Graph& target = model_.mutate(scope.graph);

    for (const Range range : parts.initializers) {
      TensorPtr tensor = tensors_.read(range);
      const ValueId value = define(scope, tensor->origin().name);
      model_.set(change::Initializer{value, std::move(tensor)});
    }
    for (const Range range : parts.sparseInitializers) {
      reader_.forEach(range, [&](const Field& f) {
        if (f.number != field::sparse::values) return;
        model_.mutate(define(scope, tensors_.read(f.payload)->origin().name)).isOpaque = true;
      });
    }
    for (const Range range : parts.inputs) target.inputs.push_back(defineInput(scope, declaration(range, bareNames)));
    auto outputs = mapped(parts.nodes, [&](Range range) { return defineOutputs(scope, range); });
    for (size_t i = 0; i < outputs.size(); ++i) readNode(parts.nodes[i], std::move(outputs[i]), scope);

    for (const Range range : parts.outputs) {
      NamedDeclaration output = declaration(range, bareNames);
      const ValueId value = scope.find(output.name);
      if (!value) failBroken("the graph output `{}` is not defined by any node", output.name);
      target.outputs.push_back(attach(value, std::move(output)));
    }
    for (const Range range : parts.valueInfo) {
      NamedDeclaration info = declaration(range, false);
      ValueId value = scope.find(info.name);
      if (!value) value = model_.create(Value{.name = info.name, .graph = scope.graph, .isOpaque = true});
      target.valueInfo.push_back(attach(value, std::move(info)));
    }
    sortNodes(scope.graph);
    model_.set(change::GraphAlive{scope.graph, true});
    return scope.graph;
  }

  NamedDeclaration declaration(Range range, bool bareName) {
    if (bareName) return {std::string(reader_.view(range))};
    NamedDeclaration result;
    reader_.forEach(range, [&](const Field& f) {
      if (f.number == field::info::name) {
        result.name = reader_.string(f);
        return;
      }
      if (f.number == field::info::type) result.type = typeAt(f.payload);
      reader_.keep(f, result.extra);
    });
    return result;
  }

  std::shared_ptr<const Type> typeAt(Range range) {
    const auto [entry, isNew] = types_.try_emplace(reader_.view(range));
    if (isNew) entry->second = std::make_shared<Type>(decodeType(reader_, range));
    return entry->second;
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
    const ValueId id = model_.create(Value{.name = std::move(name), .graph = scope.graph});
    const std::string& stored = model_[id].name;
    if (!scope.values.emplace(stored, id).second) failBroken("the value `{}` is defined twice", stored);
    names_.push_back(Model::nameHash(stored));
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

  std::vector<ValueId> defineOutputs(Scope& scope, Range node) {
    std::vector<ValueId> outputs;
    reader_.forEach(node, [&](const Field& f) {
      if (f.number != field::node::output) return;
      outputs.push_back(f.payload.size() == 0 ? ValueId() : define(scope, reader_.string(f)));
    });
    return outputs;
  }

  void readNode(Range range, std::vector<ValueId> outputs, const Scope& scope) {
    Node node{.graph = scope.graph, .outputs = std::move(outputs)};
    constexpr size_t usualInputs = 4;
    node.inputs.reserve(usualInputs);
    std::string type;
    std::string nodeDomain;
    std::optional<std::string> undefined;
    std::vector<Range> attributes;
    reader_.forEach(range, [&](const Field& f) {
      using namespace field::node;
      switch (f.number) {
        case input:
          node.inputs.push_back(f.payload.size() == 0 ? ValueId() : scope.find(reader_.view(f.payload)));
          if (f.payload.size() > 0 && !node.inputs.back()) undefined = reader_.string(f);
          break;
        case output: break;
        case name: node.name = reader_.string(f); break;
        case opType: type = reader_.string(f); break;
        case attribute: attributes.push_back(f.payload); break;
        case overload: node.overload = reader_.string(f); break;
        case domain:
          nodeDomain = reader_.string(f);
          if (nodeDomain == "ai.onnx") reader_.keep(f, node.extra);
          break;
        case metadata:
          if (auto [key, value] = decodeEntry(reader_, f.payload); key == field::madeByKey) {
            node.madeBy = std::move(value);
            break;
          }
          [[fallthrough]];
        default: reader_.keep(f, node.extra);
      }
    });
    node.op = opNamed(type, nodeDomain);
    if (!node.name.empty()) names_.push_back(Model::nameHash(node.name, Model::Names::OfNodes));
    const NodeId id = model_.create(std::move(node));
    if (undefined)
      failBroken("the {} node `{}` reads `{}`, which nothing defines", type, labelOf(model_, id), *undefined);
    model_.mutate(id).attributes = mapped(attributes, [&](Range item) { return readAttribute(item, id, &scope); });
    model_.set(change::NodeAlive{id, true});
  }

  /// Without a scope, graphs are only carried through.
  Attribute readAttribute(Range range, NodeId owner, const Scope* scope) {
    Attribute result;
    std::vector<Field> bodies;
    const auto list = [&]<class T>(std::type_identity<T>) -> std::vector<T>& {
      if (!result.get<std::vector<T>>()) result.content = std::vector<T>();
      return std::get<std::vector<T>>(result.content);
    };
    reader_.forEach(range, [&](const Field& item) {
      using namespace field::attribute;
      switch (item.number) {
        case name: result.name = reader_.string(item); break;
        case type: result.type = static_cast<AttributeType>(item.integer); break;
        case reference: result.reference = reader_.string(item); break;
        case i: result.content = item.integer; break;
        case s: result.content = reader_.string(item); break;
        case t: result.content = tensors_.read(item.payload); break;
        case floats: reader_.appendFloats(item, list(std::type_identity<float>())); break;
        case ints: reader_.appendIntegers(item, list(std::type_identity<int64_t>())); break;
        case strings: list(std::type_identity<std::string>()).push_back(reader_.string(item)); break;
        case f: {
          std::vector<float> one;
          reader_.appendFloats(item, one);
          result.content = one.empty() ? 0.0F : one[0];
          break;
        }
        case g:
        case graphs:
          if (scope) {
            bodies.push_back(item);
            break;
          }
          [[fallthrough]];
        default: reader_.keep(item, result.extra);
      }
    });
    std::vector<GraphId> graphs;
    for (const Field& body : bodies) {
      graphs.push_back(readGraph(body.payload, {.owner = owner, .ownerAttribute = result.name}, scope));
      result.content = body.number == field::attribute::g ? Attribute::Content(graphs.back()) : graphs;
    }
    if (graphs.size() > 1) result.content = graphs;
    if (isEmpty(result.content))
      result.content = result.reference.empty() ? omittedContent(result.type) : std::monostate();
    return result;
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

  /// Numbers the nodes depth first, which leaves a graph that is already sorted as it is.
  void sortNodes(GraphId graph) {
    constexpr int64_t unvisited = 0;
    constexpr int64_t open = -1;
    int64_t order = 0;
    std::vector<std::pair<NodeId, std::vector<ValueId>>> path;
    const auto enter = [&](NodeId id) {
      if (model_[id].order == open) failBroken("the graph has a cycle through `{}`", labelOf(model_, id));
      if (model_[id].order != unvisited) return;
      model_.mutate(id).order = open;
      path.emplace_back(id, readBy(model_, id));
    };
    const auto isNumbered = [&](ValueId input) {
      const NodeId producer = input ? model_[input].producer : NodeId();
      return !producer || model_[producer].order > unvisited;
    };
    for (const NodeId start : model_[graph].everyNode) {
      if (Node& node = model_.mutate(start);
          node.order == unvisited && std::ranges::all_of(node.inputs, isNumbered) && node.bodies().empty())
        node.order = order += Model::orderStep;
      for (enter(start); !path.empty();) {
        auto& [id, pending] = path.back();
        if (pending.empty()) {
          model_.mutate(id).order = order += Model::orderStep;
          path.pop_back();
          continue;
        }
        const NodeId producer = model_[pending.back()].producer;
        pending.pop_back();
        if (producer && model_[producer].graph == graph) enter(producer);
      }
    }
  }

  wire::Reader& reader_;
  TensorReader tensors_;
  Model model_;
  std::vector<size_t> names_;
  /// A large model declares a few types over and over. By their encoding.
  absl::flat_hash_map<std::string, std::shared_ptr<const Type>> types_;
  /// Of the standard domain.
  absl::flat_hash_map<std::string, Op> ops_;
};

}  // namespace

Model decodeModel(wire::Reader& reader, const Path& folder) { return ModelReader(reader, folder).read(); }

}  // namespace graft
