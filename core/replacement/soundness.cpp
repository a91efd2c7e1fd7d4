#include "core/replacement/soundness.h"

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/graph/queries.h"
#include "core/graph/read_set.h"
#include "core/graph/transaction.h"
#include "core/ops/empty_tensors.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

bool provablyDiffer(const Shape& a, const Shape& b) {
  if (a.size() != b.size()) return true;
  for (size_t i = 0; i < a.size(); ++i) {
    if ((a[i] - b[i] - 1).isNonNegative() || (b[i] - a[i] - 1).isNonNegative()) return true;
  }
  return false;
}

/// The highest rank of a constant or known operand that the plan still broadcasts.
int64_t rankStillBroadcast(const Plan& plan, const Substitution& result) {
  int64_t rank = 0;
  for (const int index : plan.nodesFor({result.value})) {
    const Call& call = plan.node(index).call;
    if (plan.node(index).computed || !isBroadcasting(call.op)) continue;
    for (size_t slot = 0; slot < call.inputs.size(); ++slot) rank = std::max(rank, call.type(slot).rank().value_or(0));
  }
  return rank;
}

/// An operand of `node` that the node may have stretched, and that the result would leave as it is.
ValueId droppedBroadcast(const Plan& plan, const Substitution& result, const Node& node,
                         std::span<const NodeId> removed) {
  const Model& model = plan.context().model;
  const std::optional<Shape>& before = model[result.replaced].facts.type.shape;
  const std::optional<Shape>& after = plan.value(result.value).facts.type.shape;
  const std::optional<Shape>& stretched = model[firstOutput(node)].facts.type.shape;
  for (const ValueId operand : node.inputs) {
    const std::optional<Shape>& own = model[operand].facts.type.shape;
    if (!own && !(before && after)) {
      const int64_t kept = rankStillBroadcast(plan, result);
      const std::vector<ValueId> leaves = plan.leavesOf({result.value});
      const auto mayStretch = [&](ValueId other) {
        const Value& value = model[other];
        if (other == operand) return false;
        if (value.facts.type.shape) return value.facts.type.rank() > kept;
        return !contains(leaves, other) && !contains(removed, value.producer);
      };
      if (std::ranges::any_of(node.inputs, mayStretch)) return operand;
    }
    if (!own || !stretched || !before || !after || own->size() > stretched->size()) continue;
    for (size_t i = 0; i < own->size(); ++i) {
      const Dim from = (*own)[i];
      const Dim to = (*stretched)[stretched->size() - own->size() + i];
      for (size_t axis = 0; from != to && axis < before->size(); ++axis) {
        if ((*before)[axis] == to && (*after)[axis] == from) return operand;
      }
    }
  }
  return {};
}

/// The sizes that are above 0 wherever these nodes run.
Shape positiveSizes(const Model& model, std::span<const NodeId> nodes) {
  Shape sizes;
  for (const NodeId id : nodes) {
    if (const ValueId output = firstOutput(model[id]))
      append(sizes, sizesProvenPositive(Call(model, id), model[output].facts.type.shape));
  }
  return sizes;
}

/// Whether one of the nodes is the same Reshape of the same shape as `call`, or the same kernel on an unknown rank.
bool failsAlike(const Model& model, std::span<const NodeId> nodes, const Call& call) {
  return std::ranges::any_of(nodes, [&](NodeId id) {
    if (model[id].op != call.op) return false;
    const Call old(model, id);
    if (!old.form || old.type(0).shape != call.type(0).shape) return false;
    return call.op.is("Reshape") ? old.dims("shape") == call.dims("shape") : !call.type(0).shape;
  });
}

/// Puts a number, or a 0 that copies the size, in place of the -1 of a constant target, if one will do.
bool solveOpenSize(Plan& plan, int index, const Shape& result) {
  const Call& call = plan.node(index).call;
  std::optional<Sizes> target = call.integers("shape");
  const size_t open = *openAxisOf(call);
  const Dim size = result[open];
  const std::optional<Shape>& source = call.type(0).shape;
  const bool stays = call.integer("allowzero") == 0 && source && open < source->size() && (*source)[open] == size;
  if (!target || !call.input(1) || !(stays || (size.isKnown() && size != 0))) return false;
  (*target)[open] = stays ? 0 : size.value();
  plan.setInput(index, 1, Tensor::ofIntegers(*target));
  return true;
}

/// Whether running the function `from` may run `to`.
bool reaches(const Model& model, GraphId from, GraphId to) {
  std::vector<GraphId> graphs{from};
  for (size_t i = 0; i < graphs.size(); ++i) {
    if (graphs[i] == to) return true;
    for (const NodeId id : model.nodesOf(graphs[i])) {
      append(graphs, model[id].bodies());
      if (const GraphId callee = model.calleeOf(model[id])) addOnce(graphs, callee);
    }
  }
  return false;
}

}  // namespace

std::optional<Objection> checkEmptyTensors(Plan& plan, const Substitution& result, std::span<const NodeId> matched) {
  const Model& model = plan.context().model;
  for (const int index : plan.nodesFor({result.value})) {
    const PlannedNode& node = plan.node(index);
    if (node.computed || node.outputs[0] < 0) continue;
    const std::optional<Shape>& shape = plan.value(node.outputs[0]).facts.type.shape;
    const bool isReshape = node.call.op.is("Reshape");
    Shape open = sizesThatMustBePositive(node.call, shape);
    Shape given;
    const auto isSafe = [&](Dim size) { return isReshape ? isPositive(size, given) : isLength(size, given); };
    std::erase_if(open, isSafe);
    if (open.empty()) continue;
    given = positiveSizes(model, matched);
    std::erase_if(open, isSafe);
    if (open.empty() || failsAlike(model, matched, node.call) || (isReshape && solveOpenSize(plan, index, *shape)))
      continue;
    const std::string size = open[0].isAnonymous() ? "a size" : "the size " + open[0].text();
    return Objection{
        Objection::Kind::Unproven, "a size above 0", open[0].text(),
        isReshape
            ? fmt::format("the new Reshape would have a -1 beside {} that may be 0", size)
            : fmt::format("the new {} fails on an empty tensor, and would get {} that may be 0 where no input is empty",
                          node.call.op.name(), size)};
  }
  return std::nullopt;
}

std::optional<Objection> checkRecursion(const Plan& plan, const Substitution& result) {
  const Model& model = plan.context().model;
  const GraphId function = model.rootOf(plan.context().graph);
  if (!model[function].isFunction) return std::nullopt;
  const Node& old = model[model[result.replaced].producer];
  for (const int index : plan.nodesFor({result.value})) {
    const Op op = plan.node(index).call.op;
    const GraphId callee = model.calleeOf({.op = op, .overload = op == old.op ? old.overload : SharedString()});
    if (!callee) continue;
    ReadSet::noteAnything();
    if (!reaches(model, callee, function)) continue;
    return Objection{Objection::Kind::Condition, "no recursion", op.name(),
                     fmt::format("the rewrite would make the function {} call itself{}", scopeOf(model, function),
                                 callee == function ? "" : " through " + op.name())};
  }
  return std::nullopt;
}

std::optional<Objection> checkResult(const Plan& plan, const Substitution& result, std::span<const NodeId> removed) {
  const Model& model = plan.context().model;
  const Type& before = model[result.replaced].facts.type;
  const Type& after = plan.value(result.value).facts.type;
  const auto changed = [&](Objection::Kind kind, std::string_view what, const std::string& from,
                           const std::string& to) {
    return Objection{kind, from, to,
                     fmt::format("the rewrite would change the {} of {} from {} to {}", what,
                                 model[result.replaced].name, from, to)};
  };
  if (before.element != after.element && before.element != DataType::Unknown && after.element != DataType::Unknown) {
    return changed(Objection::Kind::Type, "type", nameOf(before.element), nameOf(after.element));
  }
  if (before.shape && after.shape) {
    if (*before.shape == *after.shape) return std::nullopt;
    if (provablyDiffer(*before.shape, *after.shape)) {
      return changed(Objection::Kind::Shape, "shape", shapeText(before.shape), shapeText(after.shape));
    }
  }
  for (const NodeId id : removed) {
    const Node& node = model[id];
    if (!isBroadcasting(node.op) || !firstOutput(node) || contains(node.inputs, ValueId())) continue;
    const ValueId operand = droppedBroadcast(plan, result, node, removed);
    if (!operand) continue;
    const Datum gap = plan.context().shape(operand);
    const std::string why =
        gap.is<Unproven>() ? *gap.get<Unproven>()->why : fmt::format("a size of {} may be 1", model[operand].name);
    return Objection{Objection::Kind::Unproven, "no broadcast", typeText(model[operand].facts.type),
                     fmt::format("the rewrite drops a broadcast that the {} may make: {}", node.op.name(), why)};
  }
  return std::nullopt;
}

const Substitution* findCycle(const Plan& plan, const std::vector<Substitution>& results) {
  const Model& model = plan.context().model;
  const std::vector<ValueId> replaced = mapped(results, &Substitution::replaced);
  // A replaced value that the plan reads keeps its old producer, so what counts is what that reads.
  const auto needs = [&](const std::vector<int>& values, std::span<const ValueId> sources) {
    return std::ranges::any_of(plan.leavesOf(values), [&](ValueId leaf) {
      const std::vector<ValueId> read =
          contains(replaced, leaf) ? readBy(model, model[leaf].producer) : std::vector{leaf};
      return std::ranges::any_of(read, [&](ValueId value) { return dependsOn(model, value, sources); });
    });
  };
  if (!needs(mapped(results, &Substitution::value), replaced)) return nullptr;

  // Take away the results that need none of the others; any that remain lie on a cycle, or after one.
  std::vector<const Substitution*> open = mapped(results, [](const Substitution& result) { return &result; });
  for (size_t count = 0; count != open.size() && !open.empty();) {
    count = open.size();
    const auto sources = mapped(open, &Substitution::replaced);
    std::erase_if(open, [&](const Substitution* result) { return !needs({result->value}, sources); });
  }
  return open.empty() ? nullptr : open.front();
}

bool changesNothing(const Plan& plan, const Substitution& result) {
  const Model& model = plan.context().model;
  const ValueId source = plan.value(result.value).existing;
  const Node& producer = model[model[result.replaced].producer];
  return source == result.replaced || (source && producer.op.is("Identity") && producer.input(0) == source &&
                                       needsIdentity(model, result.replaced, source));
}

}  // namespace graft
