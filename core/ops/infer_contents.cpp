// Follows the elements of small values through the operators that compute sizes, pads and scales. The outputs' shapes
// are known by then, so an operator that only moves elements just says where each one comes from.
#include <numeric>
#include <utility>

#include "core/base/algorithm.h"
#include "core/ops/contents.h"
#include "core/ops/element_arithmetic.h"
#include "core/ops/infer.h"
#include "core/ops/traits.h"

namespace graft {
namespace {

using Result = std::optional<Contents>;

/// A small value's elements, by index.
struct Table {
  Sizes sizes;
  Contents contents;

  /// Unknown outside, where only a model that cannot run reads.
  Dim at(const Sizes& index) const {
    if (index.size() != sizes.size()) return {};
    int64_t offset = 0;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      if (index[axis] < 0 || index[axis] >= sizes[axis]) return {};
      offset = offset * sizes[axis] + index[axis];
    }
    return contents[offset];
  }

  /// Where it is broadcast or tiled to a larger shape.
  Dim repeatedAt(const Sizes& index) const {
    if (index.size() < sizes.size() || contents.empty()) return {};
    Sizes own(index.end() - std::ssize(sizes), index.end());
    std::ranges::transform(own, sizes, own.begin(), std::modulus());
    return at(own);
  }
};

std::optional<Table> tableAt(const Call& call, size_t slot) {
  auto contents = contentsOf(call.input(slot));
  auto sizes = contents && call.type(slot).shape ? knownSizes(*call.type(slot).shape) : std::nullopt;
  if (!sizes || elementCount(*sizes) != std::ssize(*contents)) return std::nullopt;
  return Table{std::move(*sizes), std::move(*contents)};
}

template <class ElementAt>
Contents tabulate(const Sizes& sizes, ElementAt elementAt) {
  Contents contents(*elementCount(sizes));
  Sizes index(sizes.size());
  for (Dim& element : contents) {
    element = elementAt(std::as_const(index));
    for (size_t axis = sizes.size(); axis-- > 0;) {
      if (++index[axis] < sizes[axis]) break;
      index[axis] = 0;
    }
  }
  return contents;
}

std::optional<size_t> axisOf(const Call& call, size_t rank) {
  const auto axis = call.integer("axis");
  return axis && *axis >= 0 && std::cmp_less(*axis, rank) ? std::optional<size_t>(*axis) : std::nullopt;
}

Result ofShape(const Call& call, const Sizes& /*sizes*/) {
  const std::optional<Shape>& shape = call.type(0).shape;
  if (!shape) return std::nullopt;
  if (call.op.is("Size")) return Contents{productOf(shape->begin(), shape->end())};
  const auto [first, count] = sliceBounds(std::ssize(*shape), *call.integer("start"), *call.integer("end"), 1);
  return Contents(shape->begin() + first, shape->begin() + first + count);
}

Result ofReshape(const Call& call, const Sizes& /*sizes*/) { return contentsOf(call.input(0)); }

Result ofRepetition(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  if (!source) return std::nullopt;
  return tabulate(sizes, [&](const Sizes& index) { return source->repeatedAt(index); });
}

Result ofConstantOfShape(const Call& call, const Sizes& sizes) {
  const Attribute* value = call.attribute("value");
  const TensorPtr* fill = value ? value->get<TensorPtr>() : nullptr;
  const Result one = fill ? contentsOf(Input::of(*fill)) : Contents{floatElement(DataType::Float, 0)};
  return one && one->size() == 1 ? Result(Contents(*elementCount(sizes), one->front())) : std::nullopt;
}

Result ofRange(const Call& call, const Sizes& sizes) {
  const Result start = contentsOf(call.input(0));
  const Result delta = contentsOf(call.input(2));
  if (!tracksElements(call.type(0).element) || !start || !delta || start->size() != 1 || delta->size() != 1)
    return std::nullopt;
  return tabulate(sizes, [&](const Sizes& index) { return start->front() + delta->front() * index.at(0); });
}

Result ofTranspose(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  if (!source) return std::nullopt;
  const Sizes perm = *call.integers("perm");
  return tabulate(sizes, [&](const Sizes& index) {
    Sizes from(index.size());
    for (size_t axis = 0; axis < index.size(); ++axis) from[perm[axis]] = index[axis];
    return source->at(from);
  });
}

Result ofGather(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  const auto indices = source && !isFloat(call.type(1).element) ? tableAt(call, 1) : std::nullopt;
  const auto axis = indices ? axisOf(call, source->sizes.size()) : std::nullopt;
  if (!axis) return std::nullopt;
  return tabulate(sizes, [&](Sizes index) -> Dim {
    const auto first = index.begin() + static_cast<ptrdiff_t>(*axis);
    const auto last = first + std::ssize(indices->sizes);
    const Dim chosen = indices->at({first, last});
    if (!chosen.isKnown()) return {};
    index.insert(index.erase(first, last), chosen.value() + (chosen.value() < 0 ? source->sizes[*axis] : 0));
    return source->at(index);
  });
}

Result ofSlice(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  if (!source) return std::nullopt;
  const auto axes = call.integers("axes");
  const auto starts = call.integers("starts");
  const auto steps = call.integers("steps");
  if (!axes || !starts || !steps || contains(*steps, 0)) return std::nullopt;
  return tabulate(sizes, [&](Sizes index) -> Dim {
    for (size_t i = 0; i < axes->size(); ++i) {
      const int64_t axis = (*axes)[i];
      const Dim from =
          Dim(index[axis]) * (*steps)[i] + sliceBounds(source->sizes[axis], (*starts)[i], 0, (*steps)[i]).first;
      if (!from.isKnown()) return {};
      index[axis] = from.value();
    }
    return source->at(index);
  });
}

Result ofConcat(const Call& call, const Sizes& sizes) {
  const auto axis = axisOf(call, sizes.size());
  if (!axis) return std::nullopt;
  // For each index along the axis: the input, and the index there.
  std::vector<std::pair<size_t, int64_t>> origins;
  std::vector<std::optional<Table>> parts;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    const Dim length = call.type(slot).rank() == std::ssize(sizes) ? (*call.type(slot).shape)[*axis] : Dim();
    if (!length.isKnown() || length.value() > sizes[*axis]) return std::nullopt;
    for (int64_t i = 0; i < length.value(); ++i) origins.emplace_back(slot, i);
    parts.push_back(call.type(slot).element == call.type(0).element ? tableAt(call, slot) : std::nullopt);
  }
  return tabulate(sizes, [&](Sizes index) {
    const auto [slot, own] = origins.at(index[*axis]);
    index[*axis] = own;
    return parts[slot] ? parts[slot]->at(index) : Dim();
  });
}

Result ofBroadcast(const Call& call, const Sizes& sizes) {
  if (call.attribute("broadcast")) return std::nullopt;
  const bool chooses = call.op.is("Where");
  std::vector<Table> inputs;
  for (size_t slot = 0; slot < call.inputs.size(); ++slot) {
    auto table = tableAt(call, slot);
    const DataType wanted = chooses && slot == 0 ? DataType::Bool : call.type(chooses ? 1 : 0).element;
    if (!table || call.type(slot).element != wanted) return std::nullopt;
    inputs.push_back(std::move(*table));
  }
  return tabulate(sizes, [&](const Sizes& index) {
    const auto at = [&](size_t slot) { return inputs[slot].repeatedAt(index); };
    if (chooses) return at(0).isKnown() ? at(at(0) == 0 ? 2 : 1) : at(1) == at(2) ? at(1) : Dim();
    Dim result = at(0);
    for (size_t slot = 1; slot < inputs.size(); ++slot) result = combineElements(call, result, at(slot));
    return result;
  });
}

Result ofReduction(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  const auto axes = source ? call.integers("axes") : std::nullopt;
  if (!axes) return std::nullopt;
  if (source->contents.empty())
    return call.op.is("ReduceProd") && !isFloat(call.type(0).element) ? Result(Contents{1}) : Result();
  std::vector<std::optional<Dim>> results(*elementCount(sizes));
  tabulate(source->sizes, [&](const Sizes& index) {
    size_t place = 0;
    for (size_t axis = 0; axis < index.size() && results.size() > 1; ++axis) {
      if (!contains(*axes, static_cast<int64_t>(axis))) place = place * source->sizes[axis] + index[axis];
    }
    if (place < results.size())
      results[place] = results[place] ? combineElements(call, *results[place], source->at(index)) : source->at(index);
    return Dim();
  });
  return mapped(results, [](const std::optional<Dim>& result) { return result.value_or(Dim()); });
}

/// Of a list.
Result ofCumSum(const Call& call, const Sizes& sizes) {
  Result sums = sizes.size() == 1 && call.integer("exclusive") == 0 && call.integer("reverse") == 0
                    ? contentsOf(call.input(0))
                    : std::nullopt;
  if (sums)
    std::partial_sum(sums->begin(), sums->end(), sums->begin(),
                     [&](Dim a, Dim b) { return combineElements(call, a, b); });
  return sums;
}

Result ofGatherElements(const Call& call, const Sizes& sizes) {
  const auto source = tableAt(call, 0);
  const auto indices = source && !isFloat(call.type(1).element) ? tableAt(call, 1) : std::nullopt;
  const auto axis = indices && sizes.size() == source->sizes.size() ? axisOf(call, sizes.size()) : std::nullopt;
  if (!axis) return std::nullopt;
  return tabulate(sizes, [&](Sizes index) -> Dim {
    const Dim chosen = indices->at(index);
    if (!chosen.isKnown()) return {};
    index[*axis] = chosen.value() + (chosen.value() < 0 ? source->sizes[*axis] : 0);
    return source->at(index);
  });
}

/// Into a list, as an assignment to some sizes of a shape is exported.
Result ofScatter(const Call& call, const Sizes& sizes) {
  Result result = sizes.size() == 1 && !call.attribute("reduction") ? contentsOf(call.input(0)) : std::nullopt;
  const Result indices = result && !isFloat(call.type(1).element) ? contentsOf(call.input(1)) : std::nullopt;
  const Result updates = call.type(2).element == call.type(0).element ? contentsOf(call.input(2)) : std::nullopt;
  const auto places = indices && updates && indices->size() == updates->size() ? knownSizes(*indices) : std::nullopt;
  if (!places || std::ssize(*result) != sizes[0]) return std::nullopt;
  Sizes written;
  for (size_t i = 0; i < places->size(); ++i) {
    const int64_t place = (*places)[i] + ((*places)[i] < 0 ? sizes[0] : 0);
    if (place < 0 || place >= sizes[0] || contains(written, place)) return std::nullopt;
    (*result)[written.emplace_back(place)] = (*updates)[i];
  }
  return result;
}

/// Of a list, with a constant.
Result ofPad(const Call& call, const Sizes& sizes) {
  const auto source =
      sizes.size() == 1 && call.input(1) && call.text("mode") == "constant" ? tableAt(call, 0) : std::nullopt;
  const auto pads = source && source->sizes.size() == 1 ? call.integers("pads") : std::nullopt;
  const Result fill = !call.input(2)                                 ? Contents{0}
                      : call.type(2).element == call.type(0).element ? contentsOf(call.input(2))
                                                                     : Result();
  if (!pads || pads->size() != 2 || !fill || fill->size() != 1 || std::abs((*pads)[0] / 2) > mostTrackedElements)
    return std::nullopt;
  return tabulate(sizes, [&](const Sizes& index) {
    const int64_t from = index[0] - (*pads)[0];
    return from >= 0 && from < source->sizes[0] ? source->at({from}) : fill->front();
  });
}

Result ofElementwise(const Call& call, const Sizes& /*sizes*/) {
  const Result source = contentsOf(call.input(0));
  if (!source) return std::nullopt;
  return mapped(*source, [&](Dim element) { return mapElement(call, element); });
}

Result ofClip(const Call& call, const Sizes& /*sizes*/) {
  Result result = tracksElements(call.type(0).element) ? contentsOf(call.input(0)) : std::nullopt;
  for (const size_t slot : {1, 2}) {
    if (!result || !call.input(slot)) continue;
    const auto& limit = call.input(slot).facts->elements;
    if (!limit || limit->size() != 1) return std::nullopt;
    for (Dim& element : *result) element = (slot == 1 ? Dim::max : Dim::min)(element, limit->front());
  }
  return call.attributes.empty() ? result : std::nullopt;
}

Result ofFirstOutput(const Call& call, DataType type, const Sizes& sizes) {
  using Rule = Result (*)(const Call&, const Sizes&);
  static const std::unordered_map<Op, Rule> rules = [] {
    std::unordered_map<Op, Rule> table;
    const auto add = [&](Rule rule, std::initializer_list<std::string_view> types) {
      for (const std::string_view name : types) table[Op(name)] = rule;
    };
    add(ofShape, {"Shape", "Size"});
    add(ofReshape, {"Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze"});
    add(ofRepetition, {"Expand", "Tile"});
    add(ofConstantOfShape, {"ConstantOfShape"});
    add(ofRange, {"Range"});
    add(ofTranspose, {"Transpose"});
    add(ofGather, {"Gather"});
    add(ofSlice, {"Slice"});
    add(ofConcat, {"Concat"});
    add(ofReduction, {"ReduceProd", "ReduceSum", "ReduceMin", "ReduceMax"});
    add(ofElementwise, {"Neg", "Not", "Abs", "Relu", "Floor", "Ceil", "Round", "Reciprocal", "Sqrt"});
    add(ofClip, {"Clip"});
    add(ofCumSum, {"CumSum"});
    add(ofGatherElements, {"GatherElements"});
    add(ofScatter, {"ScatterND", "ScatterElements"});
    add(ofPad, {"Pad"});
    return table;
  }();
  if (const auto found = rules.find(call.op); found != rules.end()) return found->second(call, sizes);
  if (isBroadcasting(call.op)) return ofBroadcast(call, sizes);
  const Result source = call.op.isOneOf({"Cast", "CastLike"}) ? contentsOf(call.input(0)) : std::nullopt;
  if (!source) return std::nullopt;
  return mapped(*source, [&](Dim element) { return castElement(element, call.type(0).element, type); });
}

void followSplit(const Call& call, std::vector<Facts>& outputs) {
  const auto source = tableAt(call, 0);
  const auto axis = source ? axisOf(call, source->sizes.size()) : std::nullopt;
  int64_t first = 0;
  for (Facts& output : outputs) {
    const auto sizes = axis ? trackedSizesOf(output.type) : std::nullopt;
    if (!sizes || sizes->size() != source->sizes.size()) return;
    setContents(output, tabulate(*sizes, [&](Sizes index) {
                  index[*axis] += first;
                  return source->at(index);
                }));
    first += (*sizes)[*axis];
  }
}

}  // namespace

void inferContents(const Call& call, std::vector<Facts>& outputs) {
  const auto sizes = trackedSizesOf(outputs[0].type);
  if (!sizes) return;
  if (call.op.is("Split")) {
    followSplit(call, outputs);
    return;
  }
  // Whoever reads the elements relies on the shape to count them.
  Result contents = ofFirstOutput(call, outputs[0].type.element, *sizes);
  if (contents && std::ssize(*contents) == elementCount(*sizes)) setContents(outputs[0], std::move(*contents));
}

}  // namespace graft
