#include "core/refute/shrink.h"

#include <cmath>

#include "core/base/algorithm.h"

namespace graft::refute {
namespace {

using Kind = Sketch::Value::Kind;

class Shrinker {
 public:
  explicit Shrinker(const Sketch& sketch) : sketch_(sketch) {}

  std::vector<Sketch> run() && {
    for (size_t i = sketch_.nodes.size(); i-- > 0;) dropNode(i);
    for (size_t i = 0; i < sketch_.nodes.size(); ++i) dropOperands(i);
    std::vector<DataType> types;
    Sizes sizes;
    for (const int leaf : sketch_.leaves()) {
      addOnce(types, sketch_.values[leaf].type());
      append(sizes, sketch_.values[leaf].sizes());
    }
    for (const DataType type : types) {
      if (type != DataType::Float) offer([&](Sketch& copy) { copy.retype(type, DataType::Float); });
    }
    sortUnique(sizes);
    std::ranges::reverse(sizes);
    for (const int64_t size : sizes) lessen(size);
    for (const int leaf : sketch_.leaves()) simplify(leaf);
    return std::move(offers_);
  }

 private:
  template <class Change>
  void offer(Change change) {
    Sketch copy = sketch_;
    if (!failureOf([&] { change(copy); }) && !copy.nodes.empty()) offers_.push_back(std::move(copy));
  }

  /// Its readers get a new input instead.
  void dropNode(size_t index) {
    offer([&](Sketch& copy) {
      for (const int output : copy.nodes[index].outputs) {
        if (output == absent || copy.readerCount(output) == 0) continue;
        Sketch::Value& value = copy.values[output];
        value = Sketch::Value::of(Kind::Input, value.type(), value.sizes());
      }
      copy.nodes.erase(copy.nodes.begin() + static_cast<ptrdiff_t>(index));
    });
  }

  void dropOperands(size_t index) {
    const Sketch::Node& node = sketch_.nodes[index];
    for (const auto& attribute : node.attributes)
      offer([&](Sketch& copy) { copy.nodes[index].attributes.erase(attribute.first); });
    for (size_t i = 1; i < node.inputs.size(); ++i) {
      const Parameter* parameter = parameterAt(node.op, i);
      if (node.inputs[i] == absent || !parameter) continue;
      if (parameter->optional || (parameter->variadic && i + 1 == node.inputs.size()))
        offer([&](Sketch& copy) { copy.nodes[index].setInput(i, absent); });
    }
  }

  void lessen(int64_t size) {
    for (int64_t less = 1; less < std::min<int64_t>(size, 5); ++less) {
      for (const bool inLists : {false, true})
        offer([&](Sketch& copy) { copy.resize([&](int64_t other) { return other == size ? less : other; }, inLists); });
    }
  }

  bool isOnlyReadAsData(int value) const {
    return std::cmp_equal(
        std::ranges::count(sketch_.nodes, value, [](const Sketch::Node& node) { return node.input(0); }),
        sketch_.readerCount(value));
  }

  void simplify(int index) {
    const Sketch::Value& leaf = sketch_.values[index];
    const auto reshape = [&](const Sizes& sizes) {
      offer([&](Sketch& copy) { copy.values[index] = remade(leaf, leaf.type(), sizes); });
    };
    const Sizes sizes = leaf.sizes();
    if (!knownSizes(leaf.facts.type.shape.value_or(Shape{Dim()}))) reshape(sizes);
    if (leaf.kind == Kind::Weight || (leaf.literal && isOnlyReadAsData(index)))
      offer([&](Sketch& copy) { copy.values[index] = Sketch::Value::of(Kind::Input, leaf.type(), sizes); });
    if (sizes.size() > 1) reshape({});
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
      Sizes fewer = sizes;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(axis));
      reshape(fewer);
      for (int64_t less = 1; less < std::min<int64_t>(sizes[axis], 3); ++less) {
        Sizes smaller = sizes;
        smaller[axis] = less;
        reshape(smaller);
      }
    }
    constexpr int64_t longestReadable = 8;
    if (!leaf.literal || !isFloat(leaf.type())) return;
    if (leaf.literal->count() > longestReadable)
      offer([&](Sketch& copy) { copy.values[index] = Sketch::Value::of(Kind::Weight, leaf.type(), sizes); });
    const std::vector<double> numbers = leaf.literal->numbers();
    const std::vector<double> round = mapped(
        numbers, [](double number) { return std::copysign(std::min(std::ceil(std::abs(number)), 2.0), number); });
    if (round != numbers)
      offer(
          [&](Sketch& copy) { copy.values[index] = Sketch::Value::of(Tensor::ofNumbers(leaf.type(), sizes, round)); });
  }

  const Sketch& sketch_;
  std::vector<Sketch> offers_;
};

}  // namespace

std::vector<Sketch> simplerThan(const Sketch& sketch) { return Shrinker(sketch).run(); }

}  // namespace graft::refute
