// Graft's own inference of shapes. It keeps sizes as polynomials, so it can solve a Reshape's -1 and tell that two
// dynamic sizes are equal, which ONNX's cannot. infer_contents.cpp follows them through shape arithmetic.
#include <array>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/infer.h"
#include "core/ops/slices.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Elements = std::vector<Dim>;

const Elements* elementsOf(const Call& call, size_t slot) {
  return call.input(slot) ? call.input(slot).facts->elements.get() : nullptr;
}

/// The elements of a list such as a target shape; unknown ones if only its length is known.
std::optional<Elements> listAt(const Call& call, size_t slot) {
  if (const Elements* elements = elementsOf(call, slot)) return *elements;
  const std::optional<Shape>& shape = call.type(slot).shape;
  if (!shape || shape->size() != 1 || !shape->front().isKnown() || shape->front().value() > mostTrackedElements)
    return {};
  return Elements(shape->front().value());
}

size_t checkedAxis(const Call& call, int64_t axis, size_t rank) {
  if (axis < 0 || std::cmp_greater_equal(axis, rank))
    fail("{} has axis {}, but the rank is {}", call.op.name(), axis, rank);
  return axis;
}

Shape broadcast(Shape a, Shape b) {
  if (a.size() < b.size()) std::swap(a, b);
  for (size_t i = 0; i < b.size(); ++i) {
    Dim& size = a[a.size() - b.size() + i];
    if (size.isKnown() && b[i].isKnown() && size != b[i] && size != 1 && b[i] != 1) {
      fail("the sizes {} and {} do not broadcast", size.value(), b[i].value());
    }
    size = Dim::broadcast(size, b[i]);
  }
  return a;
}

void inferBroadcast(const Call& call, Facts& out) {
  if (call.op.isOneOf({"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"})) {
    out.type.element = DataType::Bool;
  } else if (!call.op.is("Pow")) {
    out.type.element = call.type(call.inputs.size() - 1).element;
    if (out.type.element == DataType::Unknown) out.type.element = call.type(call.op.is("Where") ? 1 : 0).element;
  }
  if (call.attribute("broadcast")) {  // Before opset 7 the second input was stretched to the first.
    out.type.shape = call.type(0).shape;
    return;
  }
  Shape shape;
  for (const Input& input : call.inputs) {
    if (!input.facts->type.shape) return;
    shape = broadcast(std::move(shape), *input.facts->type.shape);
  }
  out.type.shape = std::move(shape);
}

void inferCast(const Call& call, Facts& out) {
  const DataType to =
      call.op.is("CastLike") ? call.type(1).element : static_cast<DataType>(call.integer("to").value_or(0));
  out.type = {to, call.type(0).shape};
}

void inferShape(const Call& call, Facts& out) {
  out.type = {DataType::Int64, Shape(1)};
  const std::optional<Shape>& shape = call.type(0).shape;
  const auto start = call.integer("start");
  const auto end = call.integer("end");
  if (!shape || !start || !end) return;
  out.type.shape = Shape{sliceBounds(std::ssize(*shape), *start, *end, 1).second};
}

void inferGather(const Call& call, Facts& out) {
  const std::optional<Shape>& data = call.type(0).shape;
  const std::optional<Shape>& indices = call.type(1).shape;
  const auto axis = call.integer("axis");
  if (!data || !indices || !axis) return;
  Shape shape = *data;
  shape.insert(shape.erase(shape.begin() + static_cast<ptrdiff_t>(checkedAxis(call, *axis, shape.size()))),
               indices->begin(), indices->end());
  out.type.shape = std::move(shape);
}

void inferSlice(const Call& call, Facts& out) {
  if (!call.type(0).shape) return;
  Shape shape = *call.type(0).shape;
  const auto axes = call.integers("axes");
  if (!axes) {
    out.type.shape = Shape(shape.size());
    return;
  }
  const auto list = [&](std::string_view name) {
    Elements elements = call.dims(name).value_or(Elements(axes->size()));
    if (elements.size() != axes->size()) fail("Slice's {} and axes differ in length", name);
    return elements;
  };
  const Elements starts = list("starts");
  const Elements ends = list("ends");
  const Elements steps = list("steps");
  for (size_t i = 0; i < axes->size(); ++i) {
    Dim& size = shape[checkedAxis(call, (*axes)[i], shape.size())];
    if (std::ranges::count(*axes, (*axes)[i]) > 1) fail("Slice has axis {} twice", (*axes)[i]);
    size = slicedSize(size, starts[i], ends[i], steps[i]);
  }
  out.type.shape = shape;
}

void inferConcat(const Call& call, Facts& out) {
  const auto axis = call.integer("axis");
  std::optional<Shape> shape;
  Dim total = 0;
  // ONNX Runtime skips an empty input whatever its other sizes.
  const auto isEmpty = [](const Input& input) {
    return input.facts->type.shape && contains(*input.facts->type.shape, Dim(0));
  };
  const bool areAllEmpty = std::ranges::all_of(call.inputs, isEmpty);
  for (const Input& input : call.inputs) {
    const Type& type = input.facts->type;
    if (out.type.element == DataType::Unknown) out.type.element = type.element;
    if (!type.shape || !axis) {
      total = {};
      continue;
    }
    total = total + (*type.shape)[checkedAxis(call, *axis, type.shape->size())];
    if (isEmpty(input) && !areAllEmpty) continue;
    if (!shape) shape = type.shape;
    if (shape->size() != type.shape->size()) fail("Concat's inputs differ in rank");
    for (size_t i = 0; i < shape->size(); ++i) {
      const Dim other = (*type.shape)[i];
      if (!(*shape)[i].isKnown() && (other.isKnown() || (*shape)[i].isAnonymous())) (*shape)[i] = other;
    }
  }
  if (!shape || !axis) return;
  (*shape)[*axis] = total;
  out.type.shape = shape;
}

void inferSqueezeOrUnsqueeze(const Call& call, Facts& out) {
  const auto axes = call.integers("axes");
  if (!axes || !call.type(0).shape) return;
  if (axes->empty() && call.isGiven("axes") && call.op.is("Squeeze")) return;  // Runtimes disagree on what this means.
  Shape shape = *call.type(0).shape;
  if (call.op.is("Unsqueeze")) {
    for (const int64_t axis : *axes)
      shape.insert(shape.begin() + static_cast<ptrdiff_t>(checkedAxis(call, axis, shape.size() + 1)), 1);
  } else {
    for (size_t i = axes->size(); i-- > 0;) {
      const auto place = shape.begin() + static_cast<ptrdiff_t>(checkedAxis(call, (*axes)[i], shape.size()));
      if (place->isKnown() && *place != 1) fail("Squeeze cannot remove an axis of size {}", place->value());
      shape.erase(place);
    }
  }
  out.type.shape = std::move(shape);
}

/// Whether a count in a Reshape's target may come out as 0, copy another size of the input, and still fit.
bool mayCopyAnotherSize(const Shape& target, size_t axis, const std::optional<Shape>& source) {
  const Dim size = target[axis];
  if (!size.isSymbolic() || isLength(size) || (source && axis >= source->size())) return false;
  const auto vanishesWith = [&](Dim other) { return isLength(size, std::array{other}); };
  if (vanishesWith(source ? (*source)[axis] : Dim())) return false;
  if (source && isLength(productOf(source->begin(), source->end()))) return true;
  return contains(target, Dim(-1)) || std::ranges::count_if(target, vanishesWith) > 1;
}

void inferReshape(const Call& call, Facts& out) {
  std::optional<Shape> shape = call.input(1) ? listAt(call, 1) : call.dims("shape");
  const auto allowZero = call.integer("allowzero");
  if (!shape || !allowZero) return;
  const std::optional<Shape>& source = call.type(0).shape;
  const Dim total = source ? productOf(source->begin(), source->end()) : Dim();
  Dim* open = nullptr;
  Dim others = 1;
  const Shape target = *shape;
  for (size_t i = 0; i < shape->size(); ++i) {
    Dim& size = (*shape)[i];
    if (size == 0 && *allowZero == 0) {
      size = source && i < source->size() ? (*source)[i] : Dim();
    } else if ((*allowZero == 0 && mayCopyAnotherSize(target, i, source)) ||
               (!size.isNonNegative() && !(source && contains(*source, size)))) {
      size = {};  // It may be a 0 that copies, or a -1: the element count decides.
    }
    if (size.isUnknown() && !open) {
      open = &size;
    } else {
      others = others * size;
    }
  }
  if (open) *open = total.exactlyDividedBy(others);
  // The division has no remainder wherever the model runs.
  if (open && open->isUnknown() && total.isSymbolic()) *open = total.floorDividedBy(others);
  if (!open && total.isKnown() && others.isKnown() && total != others) {
    fail("Reshape cannot make {} elements from {}", others.value(), total.value());
  }
  out.type.shape = std::move(shape);
}

void inferFlatten(const Call& call, Facts& out) {
  out.type.shape = Shape(2);
  const std::optional<Shape>& shape = call.type(0).shape;
  const auto axis = call.integer("axis");
  if (!shape || !axis) return;
  const auto middle = shape->begin() + static_cast<ptrdiff_t>(checkedAxis(call, *axis, shape->size() + 1));
  out.type.shape = Shape{productOf(shape->begin(), middle), productOf(middle, shape->end())};
}

/// A list of sizes, with those that might be negative left unknown.
std::optional<Shape> sizesAt(const Call& call, size_t slot) {
  const auto list = listAt(call, slot);
  if (!list) return std::nullopt;
  return mapped(*list, [](Dim size) { return size.isNonNegative() ? size : Dim(); });
}

void inferExpand(const Call& call, Facts& out) {
  const auto target = sizesAt(call, 1);
  if (target && call.type(0).shape) out.type.shape = broadcast(*call.type(0).shape, *target);
}

void inferTile(const Call& call, Facts& out) {
  const auto repeats = sizesAt(call, 1);
  const std::optional<Shape>& source = call.type(0).shape;
  if (!source) return;
  out.type.shape = Shape(source->size());
  if (!repeats || call.inputs.size() != 2) return;  // Before opset 6 it took a count and an axis.
  if (repeats->size() != source->size()) fail("Tile needs a count for each axis");
  std::ranges::transform(*source, *repeats, out.type.shape->begin(), std::multiplies());
}

void inferConstantOfShape(const Call& call, Facts& out) {
  const Attribute* value = call.attribute("value");
  const TensorPtr* fill = value ? value->get<TensorPtr>() : nullptr;
  out.type = {fill ? (*fill)->element() : value ? DataType::Unknown : DataType::Float, sizesAt(call, 0)};
}

void inferTranspose(const Call& call, Facts& out) {
  const auto perm = call.integers("perm");
  if (!perm) return;
  const Shape source = call.type(0).shape.value_or(Shape(perm->size()));
  Sizes distinct = *perm;
  sortUnique(distinct);
  if (distinct.size() != source.size() || perm->size() != source.size()) fail("Transpose's perm does not fit the rank");
  out.type.shape = mapped(*perm, [&](int64_t axis) { return source[checkedAxis(call, axis, source.size())]; });
}

void inferMatMul(const Call& call, Facts& out) {
  if (out.type.element == DataType::Unknown) out.type.element = call.type(1).element;
  const std::optional<Shape>& a = call.type(0).shape;
  const std::optional<Shape>& b = call.type(1).shape;
  if (!a || !b) return;
  if (a->empty() || b->empty()) fail("MatMul cannot take a scalar");
  const Dim inner = b->size() == 1 ? b->front() : b->end()[-2];
  if (inner.isKnown() && a->back().isKnown() && inner != a->back()) fail("MatMul's inner sizes differ");
  const auto batch = [](const Shape& shape) {
    return Shape(shape.begin(), shape.end() - std::min<ptrdiff_t>(2, std::ssize(shape)));
  };
  Shape shape = broadcast(batch(*a), batch(*b));
  if (a->size() > 1) shape.push_back(a->end()[-2]);
  if (b->size() > 1) shape.push_back(b->back());
  out.type.shape = std::move(shape);
}

void inferReduction(const Call& call, Facts& out) {
  auto axes = call.integers("axes");
  const auto keep = call.integer("keepdims");
  const std::optional<Shape>& source = call.type(0).shape;
  if (source && !axes && keep == 1) out.type.shape = Shape(source->size());
  if (!source || !axes || !keep) return;
  const bool all = axes->empty() && call.integer("noop_with_empty_axes") == 0;
  for (const int64_t axis : *axes) checkedAxis(call, axis, source->size());
  Shape& shape = out.type.shape.emplace();
  for (int64_t axis = 0; axis < std::ssize(*source); ++axis) {
    if (!all && !contains(*axes, axis)) {
      shape.push_back((*source)[axis]);
    } else if (*keep != 0) {
      shape.emplace_back(1);
    }
  }
}

void inferPad(const Call& call, Facts& out) {
  if (!call.type(0).shape) return;
  Shape shape = *call.type(0).shape;
  const auto axes = call.integers("axes");
  const auto pads = call.dims("pads");
  if (axes && pads && pads->size() == 2 * axes->size()) {
    for (size_t i = 0; i < axes->size(); ++i) {
      Dim& size = shape[checkedAxis(call, (*axes)[i], shape.size())];
      size = size + (*pads)[i] + (*pads)[i + axes->size()];
      if (size.isKnown() && size.value() < 0) fail("Pad removes more than there is");
    }
  } else {
    shape = Shape(shape.size());
  }
  out.type.shape = std::move(shape);
}

/// False for floats, and for numbers that a runtime would round when it divides them.
bool inferRange(const Call& call, Facts& out) {
  constexpr int64_t largest = int64_t{1} << 30U;
  std::array<Dim, 3> operands;
  for (size_t slot = 0; slot < operands.size(); ++slot) {
    const Elements* elements = elementsOf(call, slot);
    if (!elements || elements->size() != 1) return false;
    const Dim operand = operands[slot] = elements->front();
    if (operand.isKnown() && (operand.value() >= largest || operand.value() <= -largest)) return false;
  }
  out.type.shape = Shape{stepsWithin(operands[1] - operands[0], operands[2])};
  return true;
}

/// The weight alone tells the rank and the channels.
void inferConv(const Call& call, std::vector<Facts>& outputs) {
  if (!call.hasReference()) inferWithOnnx(call, outputs);
  Type& out = outputs[0].type;
  const std::optional<Shape>& weight = call.type(1).shape;
  if (out.element == DataType::Unknown) out.element = call.type(1).element;
  if (!weight || weight->size() < 3) return;
  if (out.rank() != std::ssize(*weight)) out.shape = Shape(weight->size());
  Shape& shape = *out.shape;
  shape[1] = call.op.is("Conv") ? weight->front() : (*weight)[1] * call.dims("group").value_or(Elements(1)).front();
}

}  // namespace

bool inferSymbolically(const Call& call, std::vector<Facts>& outputs) {
  using Rule = void (*)(const Call&, Facts&);
  static const std::unordered_map<Op, Rule> rules{
      {Op("Identity"), [](const Call& c, Facts& out) { out.type = c.type(0); }},
      {Op("Cast"), inferCast},
      {Op("CastLike"), inferCast},
      {Op("Shape"), inferShape},
      {Op("Size"), [](const Call&, Facts& out) { out.type = {DataType::Int64, Shape()}; }},
      {Op("Gather"), inferGather},
      {Op("Slice"), inferSlice},
      {Op("Concat"), inferConcat},
      {Op("Squeeze"), inferSqueezeOrUnsqueeze},
      {Op("Unsqueeze"), inferSqueezeOrUnsqueeze},
      {Op("Reshape"), inferReshape},
      {Op("Flatten"), inferFlatten},
      {Op("Expand"), inferExpand},
      {Op("Tile"), inferTile},
      {Op("ConstantOfShape"), inferConstantOfShape},
      {Op("Transpose"), inferTranspose},
      {Op("MatMul"), inferMatMul},
      {Op("Pad"), inferPad},
  };
  Facts& out = outputs[0];
  out.type.element = call.type(0).element;
  if (const auto found = rules.find(call.op); found != rules.end()) {
    found->second(call, out);
  } else if (keepsTypeAndShape(call.op)) {
    out.type = call.type(0);
  } else if (isBroadcasting(call.op)) {
    inferBroadcast(call, out);
  } else if (isReduction(call.op)) {
    inferReduction(call, out);
  } else if (call.op.isOneOf({"Conv", "ConvTranspose"})) {
    inferConv(call, outputs);
  } else if (!call.op.is("Range") || !inferRange(call, out)) {
    out = {};
    return false;
  }
  return true;
}

}  // namespace graft
