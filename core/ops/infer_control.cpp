#include "core/ops/infer_control.h"

#include "core/base/algorithm.h"
#include "core/graph/queries.h"
#include "core/graph/size_kind.h"
#include "core/ops/call.h"

namespace graft {
namespace {

/// One of the axes that a Scan's attribute lists, in its positive form.
std::optional<int64_t> scanAxis(const Node& scan, std::string_view attribute, size_t index, int64_t rank) {
  const Attribute* given = scan.attribute(attribute);
  const Sizes axes = given ? integersOf(given->content).value_or(Sizes()) : Sizes(index + 1);
  if (index >= axes.size() || axes[index] < -rank || axes[index] >= rank) return std::nullopt;
  return (axes[index] + rank) % rank;
}

Dim soleElementOf(const Facts& facts) {
  return facts.elements && facts.elements->size() == 1 ? facts.elements->front() : Dim();
}

/// Whether a Loop's body gives true for its condition, or hands on the one that it got.
bool neverBreaks(const Model& model, const Graph& body) {
  ValueId condition = body.outputs[0].value;
  while (model[condition].producer && model[model[condition].producer].op.is("Identity") &&
         model[model[condition].producer].input(0))
    condition = model[model[condition].producer].input(0);
  return soleElementOf(model[condition].facts) == 1 || (body.inputs.size() > 1 && condition == body.inputs[1].value);
}

Dim turnsOf(const Model& model, const Node& node, const Carried& carried) {
  if (node.op.is("Scan")) {
    const ValueId scanned = node.input(carried.count);
    const Shape shape = scanned ? model[scanned].facts.type.shape.value_or(Shape()) : Shape();
    const auto axis = scanAxis(node, "scan_input_axes", 0, std::ssize(shape));
    return axis ? shape[*axis] : Dim();
  }
  const bool starts = !node.input(1) || soleElementOf(model[node.input(1)].facts) == 1;
  if (!node.input(0) || !starts || !neverBreaks(model, model[node.bodies()[0]])) return {};
  return soleElementOf(model[node.input(0)].facts);
}

/// The shape of what a Loop or Scan stacks from each turn's `item`.
std::optional<Shape> stackOf(const Model& model, const Node& node, const Carried& carried, size_t index,
                             const Value& item) {
  const std::optional<Shape>& own = item.facts.type.shape;
  if (!own) return std::nullopt;
  const int64_t rank = std::ssize(*own) + 1;
  const Dim turns = turnsOf(model, node, carried);
  const auto axis = scanAxis(node, "scan_output_axes", index, rank);
  if (!isPositive(turns) || !axis) {
    // After no turn, runtimes make a stack's shape up from the declaration.
    return item.declared && item.declared->rank() == rank - 1 ? std::optional(Shape(rank)) : std::nullopt;
  }
  // A fresh symbol may be the body's own.
  Shape shape = mapped(*own, [](Dim size) { return size.isAnonymous() ? Dim() : size; });
  shape.insert(shape.begin() + *axis, turns);
  return shape;
}

}  // namespace

Facts common(const Facts& a, const Facts& b) {
  Facts result;
  if (a.type.element == b.type.element) result.type.element = a.type.element;
  if (a.type.composite && b.type.composite && *a.type.composite == *b.type.composite) result.type = a.type;
  if (!a.type.shape || !b.type.shape || a.type.rank() != b.type.rank()) return result;
  Shape& shape = result.type.shape.emplace(*a.type.shape);
  for (size_t i = 0; i < shape.size(); ++i) {
    const Dim other = (*b.type.shape)[i];
    if (shape[i] == other) {
      shape[i] = weakerOf(shape[i], other);
    } else {
      shape[i] = isLength(shape[i]) && isLength(other) ? freshSize(SizeKind::Length) : Dim();
    }
  }
  if (a.type.element != b.type.element) return result;
  for (const auto list : {&Facts::elements, &Facts::contents}) {
    if (!(a.*list) || !(b.*list) || *(a.*list) != *(b.*list) || a.type.shape != b.type.shape) continue;
    std::vector<Dim> elements = *(a.*list);
    std::ranges::transform(elements, *(b.*list), elements.begin(), weakerOf);
    result.*list = std::make_shared<std::vector<Dim>>(std::move(elements));
  }
  return result;
}

GraphId takenBranch(const Node& node, const Facts& condition) {
  const Dim holds = soleElementOf(condition);
  return holds.isKnown() ? branchNamed(node, holds == 0 ? "else_branch" : "then_branch") : GraphId();
}

Facts outputsOfIf(const Model& model, const Node& node, size_t index) {
  const GraphId taken = node.input(0) ? takenBranch(node, model[node.input(0)].facts) : GraphId();
  std::optional<Facts> result;
  for (const GraphId body : taken ? std::vector{taken} : node.bodies()) {
    if (index >= model[body].outputs.size()) return {};
    const Facts& facts = model[model[body].outputs[index].value].facts;
    result = result ? common(*result, facts) : facts;
  }
  return result.value_or(Facts());
}

std::optional<Carried> carriedBy(const Model& model, const Node& node) {
  if (node.op.is("Loop")) return Carried{std::max<size_t>(node.inputs.size(), 2) - 2, 2, 1};
  const Attribute* given = node.op.is("Scan") ? node.attribute("num_scan_inputs") : nullptr;
  const int64_t* scanned = given ? given->get<int64_t>() : nullptr;
  if (!scanned || *scanned < 0 || *scanned > std::ssize(node.inputs) || model.opset(node.graph) < 9)
    return std::nullopt;
  return Carried{node.inputs.size() - *scanned};
}

std::optional<Shape> scannedItem(const Node& scan, size_t index, std::optional<Shape> shape) {
  const auto axis = scanAxis(scan, "scan_input_axes", index, shape ? std::ssize(*shape) : 0);
  if (!axis) return std::nullopt;
  shape->erase(shape->begin() + *axis);
  return shape;
}

Facts outputsOfLoop(const Model& model, const Node& node, size_t index) {
  const std::vector<GraphId> bodies = node.bodies();
  const size_t position = index + (node.op.is("Loop") ? 1 : 0);
  if (bodies.empty() || position >= model[bodies[0]].outputs.size()) return {};
  const Value& last = model[model[bodies[0]].outputs[position].value];
  Type type{last.facts.type.element};
  const std::optional<Carried> carried = carriedBy(model, node);
  if (!carried) return {type};
  if (index < carried->count) {
    // After no turn it is the initial value.
    const ValueId initial = node.input(carried->firstInput + index);
    if (initial) type.shape = common(model[initial].facts, last.facts).type.shape;
  } else {
    type.shape = stackOf(model, node, *carried, index - carried->count, last);
  }
  return {type};
}

}  // namespace graft
