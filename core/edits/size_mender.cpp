// A Reshape keeps the order of elements, so each axis covers a span of it: from the product of the sizes before it, to
// that times its own. A freed size belongs to the axis of the target whose span holds its own. Where an old size of 1
// leaves a choice, the usual one is taken, and the check at other sizes has the last word.
#include "core/edits/size_mender.h"

#include <array>
#include <ranges>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/edits/named_inputs.h"
#include "core/graph/queries.h"
#include "core/ops/infer.h"

namespace graft {
namespace {

constexpr size_t noAxis = SIZE_MAX;

/// A freed size in an axis of a Reshape's data.
struct Factor {
  Dim size;
  size_t axis;
  /// In old sizes: the product of all before it, and its own.
  int64_t start, old;
  /// Among the freed sizes of the data, from the outermost on. Old sizes of 1 have equal starts.
  size_t position;
};

}  // namespace

/// Which axis of one Reshape's target takes each freed size.
class SizeMender::Regrouping {
 public:
  /// `target` has no 0 that copies.
  Regrouping(SizeMender& mender, const Shape& source, Shape target)
      : mender_(mender), source_(source), target_(std::move(target)), sizes_(target_), held_(target_.size()) {}

  /// False where the two shapes cannot be related. Throws where a size fits no axis.
  bool run(NodeId id) {
    if (!measure()) return false;
    // What the target takes from a Shape follows already.
    Shape unexplained = target_;
    std::vector<Factor> left;
    for (const Factor& factor : factors_) {
      const auto holder = std::ranges::find_if(unexplained, [&](Dim size) {
        return mender_.follows(size) && !size.exactlyDividedBy(factor.size).isUnknown();
      });
      (holder == unexplained.end() ? left : held_[holder - unexplained.begin()]).push_back(factor);
      if (holder != unexplained.end()) *holder = holder->exactlyDividedBy(factor.size);
    }
    if (std::ranges::any_of(unexplained, [&](Dim size) { return mender_.follows(size); })) return false;
    for (const Factor& factor : left) {
      const size_t axis = axisFor(factor);
      if (axis == noAxis && !isSplitAtOpenAxis(factor))
        fail("{} pins the size {} to {}: its target {} does not keep that axis whole", nodeText(mender_.model_, id),
             factor.size.text(), factor.old, shapeText(target_));
      if (axis == noAxis) continue;
      held_[axis].push_back(factor);
      if (axis != open_) sizes_[axis] = sizes_[axis].exactlyDividedBy(factor.old) * factor.size;
    }
    if (open_ != noAxis) {
      sizes_[open_] = 1;
      sizes_[open_] =
          productOf(source_.begin(), source_.end()).exactlyDividedBy(productOf(sizes_.begin(), sizes_.end()));
    }
    for (size_t axis = 0; axis < sizes_.size(); ++axis) noteFactors(axis);
    return true;
  }

  /// What each axis has to come to.
  const Shape& sizes() const { return sizes_; }
  bool needsMending(size_t axis) const { return axis != open_ && sizes_[axis] != target_[axis]; }
  /// That of the -1.
  size_t open() const { return open_; }

 private:
  bool measure() {
    int64_t total = 1;
    for (size_t axis = 0; axis < source_.size(); ++axis) {
      for (const Dim factor : mender_.factorsOf(source_[axis])) {
        const int64_t old = mender_.oldValueOf(factor).value_or(0);
        if (mender_.follows(factor)) factors_.push_back({factor, axis, total, old, factors_.size()});
        if (old <= 0 || __builtin_mul_overflow(total, old, &total)) return false;
      }
    }
    for (size_t axis = 0; axis < target_.size(); ++axis) {
      if (target_[axis] == -1 && open_ == noAxis) open_ = axis;
      old_.push_back(axis == open_ ? 1 : mender_.oldValueOf(target_[axis]).value_or(0));
    }
    const int64_t given = elementCount(old_).value_or(0);
    if (given == 0 || total % given != 0 || (open_ == noAxis && total != given)) return false;
    if (open_ != noAxis) old_[open_] = total / given;
    for (const int64_t size : old_) starts_.push_back(starts_.back() * size);
    return true;
  }

  /// Whether the freed sizes so far keep their order if `axis` takes this one.
  bool keepsOrder(const Factor& factor, size_t axis) const {
    for (size_t other = 0; other < held_.size(); ++other) {
      const auto isCrossed = [&](const Factor& held) { return (held.position < factor.position) != (other < axis); };
      if (other != axis && std::ranges::any_of(held_[other], isCrossed)) return false;
    }
    return true;
  }

  size_t axisFor(const Factor& factor) const {
    // It leaves room for the next size of its own axis.
    const bool goesFirst = factor.position + 1 < factors_.size() && factors_[factor.position + 1].axis == factor.axis;
    size_t best = noAxis;
    int bestRank = -1;
    for (size_t axis = 0; axis < old_.size(); ++axis) {
      if (factor.start % starts_[axis] != 0 || starts_[axis + 1] % (factor.start * factor.old) != 0) continue;
      if (!keepsOrder(factor, axis)) continue;
      const bool isExact = starts_[axis] == factor.start && old_[axis] == factor.old && held_[axis].empty();
      // The last axis mostly meets a weight, so it takes a size only if no other can.
      const bool keepsLast = axis + 1 == old_.size() && source_.back() == old_[axis];
      const int rank = isExact         ? (axis == factor.axis || goesFirst ? 6
                                          : axis == open_                  ? 5
                                                                           : 4)
                       : axis == open_ ? 3
                       : keepsLast     ? 0
                                       : (starts_[axis] == factor.start ? 2 : 1);
      if (rank > bestRank) std::tie(best, bestRank) = std::pair(axis, rank);
    }
    return best;
  }

  bool isSplitAtOpenAxis(const Factor& factor) const {
    return open_ != noAxis && starts_[open_] % factor.start == 0 && factor.start * factor.old % starts_[open_ + 1] == 0;
  }

  void noteFactors(size_t axis) {
    std::vector<Factor>& held = held_[axis];
    if (held.empty() || !sizes_[axis].isSymbolic()) return;
    std::ranges::sort(held, {}, &Factor::position);
    Shape factors;
    int64_t reached = starts_[axis];
    for (const Factor& factor : held) {
      if (factor.start % reached != 0) return;
      factors.insert(factors.end(), {factor.start / reached, factor.size});
      reached = factor.start * factor.old;
    }
    if (starts_[axis + 1] % reached != 0) return;
    factors.emplace_back(starts_[axis + 1] / reached);
    mender_.factors_[sizes_[axis]] = std::move(factors);
  }

  SizeMender& mender_;
  const Shape& source_;
  Shape target_, sizes_;
  size_t open_ = noAxis;
  /// Of the target, in old sizes. There is one more start, for the end.
  Sizes old_, starts_{1};
  std::vector<Factor> factors_;
  /// By axis of the target.
  std::vector<std::vector<Factor>> held_;
};

std::optional<int64_t> SizeMender::evaluate(Dim size, const std::function<int64_t(const FreedSize&)>& sizeOf) {
  static constexpr std::array primes{101, 103, 107, 109, 113, 127, 131, 137, 139, 149, 151, 157};
  return size.evaluate([&](const std::string& name) {
    const FreedSize* freed = findNamed(editing_.effect.freed, name);
    return freed ? sizeOf(*freed) : standIns_.try_emplace(name, primes[standIns_.size() % primes.size()]).first->second;
  });
}

std::optional<int64_t> SizeMender::oldValueOf(Dim size) { return evaluate(size, &FreedSize::oldSize); }

bool SizeMender::follows(Dim size, std::string_view name) {
  // More than the strides of a network come to.
  constexpr int64_t growth = 128;
  return size.isSymbolic() && oldValueOf(size) != evaluate(size, [&](const FreedSize& freed) {
                                return name.empty() || name == freed.name ? growth * (freed.oldSize + 1)
                                                                          : freed.oldSize;
                              });
}

Shape SizeMender::factorsOf(Dim size) {
  if (!follows(size)) return {size};
  if (const auto known = factors_.find(size); known != factors_.end()) return known->second;
  Shape factors;
  for (const FreedSize& freed : editing_.effect.freed) {
    const Dim rest = size.exactlyDividedBy(Dim::named(freed.name));
    if (rest.isUnknown()) continue;
    factors.push_back(Dim::named(freed.name));
    size = rest;
  }
  factors.push_back(size);
  return factors;
}

void SizeMender::mend(NodeId node) {
  const Node& found = model_[node];
  if (!found.op.isOneOf({"Reshape", "Resize", "Slice"}) || !found.input(0)) return;
  const std::optional<Shape>& source = model_[found.input(0)].facts.type.shape;
  if (!source || std::ranges::none_of(*source, [&](Dim size) { return follows(size); })) return;
  if (found.op.is("Reshape")) mendReshape(node);
  if (found.op.is("Resize")) mendResize(node);
  if (found.op.is("Slice")) checkSlice(node);
  seen_.push_back(found.inputs[0]);
}

void SizeMender::checkSlice(NodeId id) {
  const Call call(model_, id);
  if (!call.form || call.hasReference()) return;
  const Shape& source = *call.type(0).shape;
  const Sizes axes = call.integers("axes").value_or(Sizes());
  const Shape starts = call.dims("starts").value_or(Shape());
  const Shape ends = call.dims("ends").value_or(Shape());
  for (size_t i = 0; i < std::min({axes.size(), starts.size(), ends.size()}); ++i) {
    if (axes[i] < 0 || axes[i] >= std::ssize(source) || starts[i] != 0 || !ends[i].isKnown()) continue;
    if (const Dim size = source[axes[i]]; follows(size) && oldValueOf(size) == ends[i].value())
      fail("{} pins the size {} to {}: it ends there", nodeText(model_, id), size.text(), ends[i].value());
  }
}

void SizeMender::mendReshape(NodeId id) {
  const Node& node = model_[id];
  const Call call(model_, id);
  if (!call.form || call.hasReference() || !node.input(1) || !model_[node.input(1)].facts.elements) return;
  const Shape source = *model_[node.input(0)].facts.type.shape;
  const bool copies = call.integer("allowzero") == 0;
  Shape target = *model_[node.input(1)].facts.elements;
  Shape list = mapped(target, [](Dim size) { return size.isKnown() ? size : Dim(); });
  for (size_t axis = 0; copies && axis < std::min(target.size(), source.size()); ++axis) {
    if (target[axis] == 0) target[axis] = source[axis];
  }
  Regrouping regrouping(*this, source, target);
  if (!regrouping.run(id)) return;

  const Shape& sizes = regrouping.sizes();
  bool isMended = false;
  std::vector<size_t> dynamic;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (!regrouping.needsMending(axis)) continue;
    if (sizes[axis].isUnknown()) return;
    isMended = true;
    const bool isCopy = copies && axis < source.size() && sizes[axis] == source[axis];
    list[axis] = isCopy ? Dim(0) : sizes[axis];
    if (!isCopy) dynamic.push_back(axis);
  }
  if (!isMended) return;
  // One size can be left to the -1: best one that the data has not got.
  if (const size_t open = regrouping.open(); !dynamic.empty() && (open == noAxis || sizes[open].isKnown())) {
    if (open != noAxis) list[open] = sizes[open];
    list[*std::ranges::min_element(dynamic, {}, [&](size_t axis) { return contains(source, sizes[axis]); })] = -1;
  }
  replaceList(id, 1, list);
}

void SizeMender::mendResize(NodeId id) {
  constexpr uint32_t slot = 3;
  const Node& node = model_[id];
  const Shape source = *model_[node.input(0)].facts.type.shape;
  const auto sizes = node.input(slot) ? model_[node.input(slot)].facts.elements : nullptr;
  if (!sizes || sizes->size() != source.size() || node.attribute("axes")) return;
  Shape list = mapped(*sizes, [](Dim size) { return size.isKnown() ? size : Dim(); });
  for (size_t axis = 0; axis < source.size(); ++axis) {
    if (list[axis].isKnown() && follows(source[axis]) && oldValueOf(source[axis]) == list[axis].value())
      list[axis] = source[axis];
  }
  if (std::ranges::any_of(list, &Dim::isSymbolic)) replaceList(id, slot, list);
}

void SizeMender::replaceList(NodeId id, uint32_t slot, const Shape& sizes) {
  const ValueId old = model_[id].inputs[slot];
  ValueId list;
  if (const std::optional<Sizes> numbers = knownSizes(sizes)) {
    list = addConstant(id, *numbers);
  } else {
    std::vector<ValueId> parts;
    for (const Dim size : sizes) {
      parts.push_back(size.isKnown()      ? addConstant(id, {size.value()})
                      : size.isSymbolic() ? computed(id, size)
                                          : addNode(id, "Gather", {old, addConstant(id, {std::ssize(parts)})}));
    }
    list = addNode(id, "Concat", std::move(parts), {Attribute::of("axis", int64_t{0})});
  }
  editing_.transaction().setInput(id, slot, list);
  editing_.transaction().edit().matched.push_back(id);
  replaced_.push_back(old);
}

ValueId SizeMender::computed(NodeId id, Dim size) {
  const ValueId data = model_[id].inputs[0];
  const Shape source = *model_[data].facts.type.shape;
  if (const auto own = std::ranges::find(source, size); own != source.end())
    return sizeOfAxis(id, data, own - source.begin());
  std::vector<ValueId> tensors{data};
  if (model_.rootOf(model_[id].graph) == Model::mainGraph) append(tensors, inputsOf(model_));
  std::ranges::copy_if(std::views::reverse(seen_), std::back_inserter(tensors), [&](ValueId tensor) {
    const NodeId producer = model_[tensor].producer;
    const NodeId reader = model_.ancestorIn(model_[tensor].graph, id);
    return reader && (!producer || model_[producer].order < model_[reader].order);
  });
  ValueId product;
  const auto multiply = [&](ValueId factor) { product = product ? addNode(id, "Mul", {product, factor}) : factor; };
  Dim rest = size;
  for (const ValueId tensor : tensors) {
    if (rest.isKnown()) break;
    const Shape shape = model_[tensor].facts.type.shape.value_or(Shape());
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
      if (!shape[axis].isSymbolic() || rest.exactlyDividedBy(shape[axis]).isUnknown()) continue;
      rest = rest.exactlyDividedBy(shape[axis]);
      multiply(sizeOfAxis(id, tensor, axis));
    }
  }
  if (!rest.isKnown())
    fail("{} pins the size {}: no tensor there has it to take it from", nodeText(model_, id), size.text());
  if (rest != 1) multiply(addConstant(id, {rest.value()}));
  return product;
}

ValueId SizeMender::sizeOfAxis(NodeId id, ValueId tensor, int64_t axis) {
  const ValueId shape = addNode(id, "Shape", {tensor});
  return addNode(id, "Gather", {shape, addConstant(id, {axis})});
}

ValueId SizeMender::addConstant(NodeId user, const Sizes& list) {
  Transaction& transaction = editing_.transaction();
  const ValueId value = transaction.addValue(model_[user].graph, labelOf(model_, user) + "_sizes");
  transaction.defineConstant(value, Tensor::ofIntegers(list), model_[user].order - 1);
  return value;
}

ValueId SizeMender::addNode(NodeId user, std::string_view op, std::vector<ValueId> inputs,
                            std::vector<Attribute> attributes) {
  Transaction& transaction = editing_.transaction();
  const GraphId graph = model_[user].graph;
  const ValueId value = transaction.addValue(graph, labelOf(model_, user) + "_" + lowerCase(op));
  const NodeId node = transaction.addNode({.op = Op(op),
                                           .graph = graph,
                                           .order = model_[user].order - 1,
                                           .inputs = std::move(inputs),
                                           .outputs = {value},
                                           .attributes = std::move(attributes),
                                           .madeBy = transaction.edit().rule});
  transaction.setFacts(value, infer(Call(model_, node)).outputs.at(0));
  return value;
}

}  // namespace graft
