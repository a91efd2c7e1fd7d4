// Graft's own inference. It keeps sizes as polynomials and follows them through shape arithmetic, so it can solve a
// Reshape's -1 and tell that two dynamic sizes are equal, which ONNX's cannot.
#include <array>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/ops/infer.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Elements = std::vector<Dim>;

const Elements* elementsOf(const Call& call, size_t slot) {
  return call.input(slot) ? call.input(slot).facts->elements.get() : nullptr;
}

void setElements(Facts& out, Elements elements) {
  if (tracksElements(out.type.element) && out.type.rank().value_or(2) <= 1 &&
      std::ssize(elements) <= mostTrackedElements) {
    out.elements = std::make_shared<Elements>(std::move(elements));
  }
}

void keepElements(const Call& call, Facts& out) {
  const auto& elements = call.input(0).facts->elements;
  if (!elements || !out.type.shape || out.type.shape->size() > 1) return;
  // Whoever reads the elements relies on the shape to count them.
  if (productOf(out.type.shape->begin(), out.type.shape->end()) == std::ssize(*elements)) out.elements = elements;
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

Dim isLess(Dim a, Dim b) {
  if ((b - a - 1).isNonNegative()) return 1;
  return (a - b).isNonNegative() ? Dim(0) : Dim();
}

Dim combine(Op op, Dim a, Dim b) {
  if (op.is("Add")) return a + b;
  if (op.is("Sub")) return a - b;
  if (op.isOneOf({"Mul", "And"})) return a * b;
  if (op.is("Div")) return a.dividedBy(b);
  if (op.is("Min")) return Dim::min(a, b);
  if (op.is("Max")) return a + b - Dim::min(a, b);
  if (op.is("Less")) return isLess(a, b);
  if (op.is("Greater")) return isLess(b, a);
  if (op.is("LessOrEqual")) return Dim(1) - isLess(b, a);
  if (op.is("GreaterOrEqual")) return Dim(1) - isLess(a, b);
  if (op.is("Equal")) return a == b ? Dim(1) : isLess(a, b) == 1 || isLess(b, a) == 1 ? Dim(0) : Dim();
  return {};
}

void broadcastElements(const Call& call, Facts& out) {
  const Shape& shape = *out.type.shape;
  if (shape.size() > 1 || (shape.size() == 1 && !shape[0].isKnown())) return;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    if (!elementsOf(call, slot)) return;
  }
  Elements result(shape.empty() ? 1 : shape[0].value());
  for (size_t i = 0; i < result.size(); ++i) {
    const auto at = [&](size_t slot) { return (*elementsOf(call, slot))[i % elementsOf(call, slot)->size()]; };
    if (call.op.is("Where")) {
      result[i] = at(0).isKnown() ? at(at(0) == 0 ? 2 : 1) : at(1) == at(2) ? at(1) : Dim();
      continue;
    }
    result[i] = at(0);
    for (size_t slot = 1; slot < call.inputs.size(); ++slot) result[i] = combine(call.op, result[i], at(slot));
    if (out.type.element == DataType::Int32 && result[i].isKnown() && !std::in_range<int32_t>(result[i].value()))
      return;
  }
  setElements(out, std::move(result));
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
  if (tracksElements(out.type.element)) broadcastElements(call, out);
}

void inferCast(const Call& call, Facts& out) {
  const DataType to =
      call.op.is("CastLike") ? call.type(1).element : static_cast<DataType>(call.integer("to").value_or(0));
  out.type = {to, call.type(0).shape};
  const Elements* elements = elementsOf(call, 0);
  if (!elements) return;
  setElements(out, mapped(*elements, [&](Dim value) -> Dim {
                if (to == DataType::Bool) return Dim(1) - combine(Op("Equal"), value, 0);
                return to == DataType::Int32 && value.isKnown() ? Dim(static_cast<int32_t>(value.value())) : value;
              }));
}

void inferShape(const Call& call, Facts& out) {
  out.type = {DataType::Int64, Shape(1)};
  const std::optional<Shape>& shape = call.type(0).shape;
  const auto start = call.integer("start");
  const auto end = call.integer("end");
  if (!shape || !start || !end) return;
  const auto [first, count] = sliceBounds(std::ssize(*shape), *start, *end, 1);
  out.type.shape = Shape{count};
  setElements(out, {shape->begin() + first, shape->begin() + first + count});
}

void inferSize(const Call& call, Facts& out) {
  out.type = {DataType::Int64, Shape()};
  if (const auto& shape = call.type(0).shape) setElements(out, {productOf(shape->begin(), shape->end())});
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
  const Elements* source = elementsOf(call, 0);
  if (!source || !elementsOf(call, 1)) return;
  setElements(out, mapped(*elementsOf(call, 1), [&](Dim index) {
                const int64_t size = std::ssize(*source);
                const bool inside = index.isKnown() && index.value() >= -size && index.value() < size;
                return inside ? (*source)[(index.value() + size) % size] : Dim();
              }));
}

/// Going backwards, ONNX Runtime takes the largest integer for the front, and the specification for the back.
bool isDisputedEnd(Dim end, Dim step) { return !step.isNonNegative() && (end == INT64_MAX || end == INT32_MAX); }

Dim slicedSize(Dim size, Dim start, Dim end, Dim step) {
  if (!step.isKnown() || step == 0 || isDisputedEnd(end, step)) return {};
  if (size.isKnown() && start.isKnown() && end.isKnown()) {
    return sliceBounds(size.value(), start.value(), end.value(), step.value()).second;
  }
  if (step != 1) return {};
  const auto clamped = [&](Dim index) {
    if (index.isKnown() && index.value() >= INT32_MAX) return size;
    if (index.isKnown() && index.value() <= -INT32_MAX) return Dim(0);
    if (index.isNonNegative()) return Dim::min(size, index);
    return index.isKnown() ? size - Dim::min(size, index * -1) : Dim();
  };
  const Dim first = clamped(start);
  const Dim last = clamped(end);
  return first == 0 || last == size || (last - first).isNonNegative() ? last - first : Dim();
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
    size = slicedSize(size, starts[i], ends[i], steps[i]);
  }
  out.type.shape = shape;
  const Elements* source = elementsOf(call, 0);
  if (!source || axes->size() != 1 || !knownSizes({starts[0], ends[0], steps[0]}) || steps[0] == 0) return;
  if (isDisputedEnd(ends[0], steps[0])) return;
  const auto [first, count] = sliceBounds(std::ssize(*source), starts[0].value(), ends[0].value(), steps[0].value());
  Elements result;
  for (int64_t i = 0; i < count; ++i) result.push_back((*source)[first + i * steps[0].value()]);
  setElements(out, std::move(result));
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
  if (shape->size() != 1 || !tracksElements(out.type.element) || !total.isKnown() ||
      total.value() > mostTrackedElements)
    return;
  Elements result;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) append(result, listAt(call, slot).value_or(Elements()));
  setElements(out, std::move(result));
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
  keepElements(call, out);
}

/// Whether a count in a Reshape's target may come out as 0, copy another size of the input, and still fit.
bool mayCopyAnotherSize(const Shape& target, size_t axis, const std::optional<Shape>& source) {
  const Dim size = target[axis];
  if (!size.isSymbolic() || isLength(size) || (source && axis >= source->size())) return false;
  const auto vanishesWith = [&](Dim other) { return isLength(size, std::array{other}); };
  if (vanishesWith(source ? (*source)[axis] : Dim())) return false;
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
  if (!open && total.isKnown() && others.isKnown() && total != others) {
    fail("Reshape cannot make {} elements from {}", others.value(), total.value());
  }
  out.type.shape = std::move(shape);
  keepElements(call, out);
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

void repeatElement(Dim value, Facts& out) {
  const auto sizes = out.type.shape ? knownSizes(*out.type.shape) : std::nullopt;
  const int64_t count = sizes ? elementCount(*sizes).value_or(INT64_MAX) : INT64_MAX;
  if (count <= mostTrackedElements) setElements(out, Elements(count, value));
}

void inferExpand(const Call& call, Facts& out) {
  const auto target = sizesAt(call, 1);
  if (target && call.type(0).shape) out.type.shape = broadcast(*call.type(0).shape, *target);
  if (const Elements* source = elementsOf(call, 0); source && source->size() == 1) repeatElement(source->front(), out);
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
  if (fill && (*fill)->count() == 1 && tracksElements(out.type.element)) repeatElement((*fill)->integers()[0], out);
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
  if (const Elements* elements = elementsOf(call, 0); elements && call.op.is("ReduceProd") && (all || !axes->empty())) {
    setElements(out, {productOf(elements->begin(), elements->end())});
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

/// False where ONNX's inference knows as much.
bool inferRange(const Call& call, Facts& out) {
  if (!elementsOf(call, 0) || !elementsOf(call, 1) || !elementsOf(call, 2)) return false;
  if (*elementsOf(call, 2) != Elements{1} || elementsOf(call, 0)->size() != 1 || elementsOf(call, 1)->size() != 1)
    return false;
  const Dim count = elementsOf(call, 1)->front() - elementsOf(call, 0)->front();
  out.type.shape = Shape{count.isNonNegative() ? count : Dim()};
  return count.isNonNegative();
}

/// The weight alone tells the rank and the channels, and a window that pads enough keeps a symbolic size.
void inferConv(const Call& call, std::vector<Facts>& outputs) {
  if (!call.hasReference()) inferWithOnnx(call, outputs);
  Type& out = outputs[0].type;
  const std::optional<Shape>& weight = call.type(1).shape;
  if (out.element == DataType::Unknown) out.element = call.type(1).element;
  if (!weight || weight->size() < 3) return;
  if (out.rank() != std::ssize(*weight)) out.shape = Shape(weight->size());
  Shape& shape = *out.shape;
  shape[1] = call.op.is("Conv") ? weight->front() : (*weight)[1] * call.dims("group").value_or(Elements(1)).front();
  const std::optional<Shape>& source = call.type(0).shape;
  const auto pads = call.integers("pads");
  const auto dilations = call.integers("dilations");
  const size_t rank = shape.size() - 2;
  if (!call.op.is("Conv") || !source || source->size() != shape.size() || call.integers("strides") != Sizes(rank, 1))
    return;
  if (!pads || pads->size() != 2 * rank || !dilations || dilations->size() != rank) return;
  for (size_t i = 0; i < rank; ++i) {
    if (Dim((*pads)[i]) + (*pads)[i + rank] == ((*weight)[i + 2] - 1) * (*dilations)[i])
      shape[i + 2] = (*source)[i + 2];
  }
}

}  // namespace

std::pair<int64_t, int64_t> sliceBounds(int64_t size, int64_t start, int64_t end, int64_t step) {
  if (size == 0) return {0, 0};
  const int64_t highest = step > 0 ? size : size - 1;
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, highest);
  end = std::clamp<int64_t>(end < 0 ? end + size : end, step > 0 ? 0 : -1, highest);
  const int64_t span = step > 0 ? end - start : start - end;
  return {start, span <= 0 ? 0 : 1 + std::abs((span - 1) / step)};
}

bool inferSymbolically(const Call& call, std::vector<Facts>& outputs) {
  using Rule = void (*)(const Call&, Facts&);
  static const std::unordered_map<Op, Rule> rules{
      {Op("Identity"), [](const Call& c, Facts& out) { out = *c.input(0).facts; }},
      {Op("Cast"), inferCast},
      {Op("CastLike"), inferCast},
      {Op("Shape"), inferShape},
      {Op("Size"), inferSize},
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
    if (elementsOf(call, 0) && call.op.isOneOf({"Neg", "Not"})) {
      setElements(out, mapped(*elementsOf(call, 0), [&](Dim value) { return Dim(call.op.is("Not") ? 1 : 0) - value; }));
    }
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
