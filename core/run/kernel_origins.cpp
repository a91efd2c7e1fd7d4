// A kernel starts from the nodes that its name and its outputs point to. It takes in those above them that no other
// kernel points to, and if its output has lost its name, the activations below too. A kernel that the runtime has only
// put in, such as a change of layout, counts for a neighbour.
#include "core/run/kernel_origins.h"

#include <charconv>
#include <map>
#include <ranges>
#include <unordered_set>

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

constexpr std::string_view nodeMark = "~n";
constexpr std::string_view valueMark = "~v";

/// The numbers below `limit` that follow `mark`.
std::vector<uint32_t> numbersIn(std::string_view name, std::string_view mark, size_t limit) {
  std::vector<uint32_t> numbers;
  for (size_t at = 0; (at = name.find(mark, at)) != std::string_view::npos;) {
    at += mark.size();
    uint32_t number = UINT32_MAX;
    std::from_chars(name.data() + at, name.data() + name.size(), number);
    if (number < limit) numbers.push_back(number);
  }
  return numbers;
}

class Tracer {
 public:
  Tracer(const Model& model, const Model& optimised, const std::function<double(NodeId)>& work)
      : model_(model), optimised_(optimised), work_(work) {}

  KernelOrigins run() && {
    std::vector<NodeId> kernels = optimised_.nodes();
    std::erase_if(kernels, [&](NodeId id) { return optimised_[id].isConstant(); });
    findPrecomputed();
    for (const NodeId kernel : kernels) {
      for (const NodeId id : isInserted(kernel) ? std::vector<NodeId>() : startsOf(kernel)) reserved_.insert(id);
    }
    findRepeats();
    for (const NodeId kernel : kernels) trace(kernel);
    for (const NodeId kernel : kernels | std::views::reverse) {
      if (const ValueId output = firstOutput(optimised_[kernel])) followNeighbour(kernel, usersOf(optimised_, output));
    }
    for (const NodeId kernel : kernels)
      followNeighbour(kernel, mapped(readBy(optimised_, kernel), [&](ValueId id) { return optimised_[id].producer; }));
    return std::move(result_);
  }

 private:
  std::vector<NodeId> nodesNamedIn(std::string_view name) const {
    return mapped(numbersIn(name, nodeMark, model_.nodeCapacity()), [](uint32_t index) { return NodeId{index}; });
  }

  std::vector<NodeId> makersNamedIn(std::string_view name) const {
    return mapped(numbersIn(name, valueMark, model_.valueCapacity()),
                  [&](uint32_t index) { return model_[ValueId{index}].producer; });
  }

  std::vector<NodeId> makersOfOutputs(NodeId kernel) const {
    std::vector<NodeId> makers;
    for (const ValueId output : optimised_[kernel].outputs) {
      if (output) append(makers, makersNamedIn(optimised_[output].name));
    }
    return makers;
  }

  std::vector<NodeId> startsOf(NodeId kernel) const {
    std::vector<NodeId> nodes = nodesNamedIn(optimised_[kernel].name);
    append(nodes, makersNamedIn(optimised_[kernel].name));
    append(nodes, makersOfOutputs(kernel));
    std::erase_if(nodes, [&](NodeId id) { return !id || !model_[id].alive || model_[id].isConstant(); });
    return nodes;
  }

  bool isInserted(NodeId kernel) const {
    const Node& node = optimised_[kernel];
    return oneOf(node.op.type(), {"Cast", "Reshape", "Transpose", "ReorderInput", "ReorderOutput"}) &&
           nodesNamedIn(node.name).empty();
  }

  /// What the runtime computes once, as it loads the model.
  void findPrecomputed() {
    for (const NodeId id : model_.nodes()) {
      const Node& node = model_[id];
      const auto isFixed = [&](ValueId value) {
        const Value& input = model_[value];
        return input.constant || precomputed_.contains(input.producer) ||
               (node.op.is("Shape") && input.facts.type.shape && knownSizes(*input.facts.type.shape));
      };
      if (std::ranges::all_of(readBy(model_, id), isFixed)) precomputed_.insert(id);
    }
  }

  /// Of nodes that compute the same, the runtime keeps one. The others are part of no kernel.
  void findRepeats() {
    std::unordered_map<ValueId, ValueId> firstEqual;
    const auto standIn = [&](ValueId id) { return firstEqual.contains(id) ? firstEqual.at(id) : id; };
    const auto isSame = [](const Attribute& a, const Attribute& b) { return a.name == b.name && a.sameValueAs(b); };
    // By graph, operator and inputs, the sets of equal nodes.
    std::map<std::tuple<GraphId, uint32_t, std::vector<ValueId>>, std::vector<std::vector<NodeId>>> alike;
    for (const NodeId id : model_.nodes()) {
      const Node& node = model_[id];
      if (node.inputs.empty() || !node.bodies().empty()) continue;
      auto& sets = alike[{node.graph, node.op.index(), mapped(node.inputs, standIn)}];
      auto set = std::ranges::find_if(sets, [&](const std::vector<NodeId>& equals) {
        return std::ranges::equal(node.attributes, model_[equals[0]].attributes, isSame);
      });
      if (set == sets.end()) set = sets.emplace(set);
      set->push_back(id);
      if (const ValueId output = firstOutput(node)) firstEqual[output] = firstOutput(model_[set->front()]);
    }
    for (const auto& sets : alike | std::views::values) {
      for (const std::vector<NodeId>& equals : sets) {
        if (std::ranges::any_of(equals, [&](NodeId id) { return reserved_.contains(id); }))
          reserved_.insert(equals.begin(), equals.end());
      }
    }
  }

  bool isFree(NodeId id) const {
    return id && !reserved_.contains(id) && !result_.mainNode.contains(id) && !precomputed_.contains(id);
  }

  /// The only reader of a node, if it can be the end of that node's kernel.
  NodeId tailOf(NodeId id, const std::vector<NodeId>& members) const {
    const ValueId output = firstOutput(model_[id]);
    const std::vector<NodeId> users = output ? usersOf(model_, output) : std::vector<NodeId>();
    if (users.size() != 1 || !isFree(users[0]) || contains(members, users[0])) return {};
    const Node& user = model_[users[0]];
    const bool isElementwise = keepsTypeAndShape(user.op) || isBroadcasting(user.op) ||
                               user.op.isOneOf({"QuantizeLinear", "BatchNormalization"});
    // Of two convolutions before an Add, the later one takes it.
    const auto isReady = [&](ValueId input) {
      const NodeId maker = model_[input].producer;
      return !maker || maker == id || precomputed_.contains(maker) || result_.mainNode.contains(maker);
    };
    return isElementwise && std::ranges::all_of(readBy(model_, users[0]), isReady) ? users[0] : NodeId();
  }

  void trace(NodeId kernel) {
    const std::vector<NodeId> starts = startsOf(kernel);
    std::vector<NodeId> members;
    for (const NodeId id : starts) {
      if (!result_.mainNode.contains(id)) addOnce(members, id);
    }
    if (members.empty()) {
      if (!starts.empty()) result_.ofKernel[kernel] = result_.mainNode.at(starts[0]);
      return;
    }
    if (makersOfOutputs(kernel).empty()) {
      while (const NodeId tail = tailOf(members.back(), members)) members.push_back(tail);
    }
    for (size_t i = 0; i < members.size(); ++i) {
      for (const ValueId input : model_[members[i]].inputs) {
        const NodeId maker = input ? model_[input].producer : NodeId();
        if (isFree(maker) && model_[maker].graph == model_[members[i]].graph) addOnce(members, maker);
      }
    }
    const std::string& type = optimised_[kernel].op.type();
    const NodeId main = std::ranges::max(members, {}, [&](NodeId id) {
      const Op op = model_[id].op;
      const bool isNamesake = type.ends_with(op.type()) && !(op.is("Mul") && type.ends_with("MatMul"));
      return std::tuple(isNamesake, !op.isOneOf({"QuantizeLinear", "DequantizeLinear"}), work_(id));
    });
    result_.ofKernel[kernel] = main;
    for (const NodeId id : members) result_.mainNode[id] = main;
  }

  void followNeighbour(NodeId kernel, const std::vector<NodeId>& neighbours) {
    for (const NodeId other : neighbours) {
      if (const auto found = result_.ofKernel.find(other); found != result_.ofKernel.end())
        result_.ofKernel.try_emplace(kernel, found->second);
    }
  }

  const Model &model_, &optimised_;
  const std::function<double(NodeId)>& work_;
  std::unordered_set<NodeId> reserved_, precomputed_;
  KernelOrigins result_;
};

}  // namespace

Model withTraceableNames(const Model& model) {
  Model copy = model.copy();
  for (uint32_t i = 0; i < copy.nodeCapacity(); ++i) copy.mutate(NodeId{i}).name = fmt::format("{}{}~", nodeMark, i);
  for (uint32_t i = 0; i < copy.valueCapacity(); ++i) {
    // What Graft only carries through knows these by their names.
    Value& value = copy.mutate(ValueId{i});
    if (!value.isOpaque && !value.isPinned && !value.sparse) value.name = fmt::format("{}{}~", valueMark, i);
  }
  return copy;
}

KernelOrigins traceKernels(const Model& model, const Model& optimised, const std::function<double(NodeId)>& work) {
  return Tracer(model, optimised, work).run();
}

}  // namespace graft
