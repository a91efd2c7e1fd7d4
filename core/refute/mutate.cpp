#include "core/refute/mutate.h"

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/refute/operands.h"

namespace graft::refute {
namespace {

using Kind = Sketch::Value::Kind;

template <class Test>
Sketch::Value& leafWhere(Sketch& sketch, Dice& dice, Test test) {
  std::vector<int> leaves = sketch.leaves();
  std::erase_if(leaves, [&](int leaf) { return !test(sketch.values[leaf]); });
  if (leaves.empty()) fail("no input or constant suits the change");
  return sketch.values[dice.among(leaves)];
}

/// Not a shape, an axis or the like.
bool isData(const Sketch::Value& value) {
  return !value.literal || value.type() != DataType::Int64 || value.sizes().size() > 1;
}
bool hasAxes(const Sketch::Value& value) { return isData(value) && value.facts.type.rank().value_or(0) > 0; }
bool isInputWithAxes(const Sketch::Value& value) { return value.kind == Kind::Input && hasAxes(value); }

Sketch::Node& anyNode(Sketch& sketch, Dice& dice) { return sketch.nodes[dice.below(sketch.nodes.size())]; }

/// Sizes that are equal, or multiples of each other, mostly have to stay so.
void resizeAll(Sketch& sketch, Dice& dice) {
  const int64_t from = dice.among(leafWhere(sketch, dice, hasAxes).sizes());
  const int64_t to = dice.size();
  const bool multiples = from > 1 && dice.chance(0.5);
  const auto change = [&](int64_t size) {
    constexpr int64_t largest = 4096;
    return size == from ? to : multiples && size > 0 && size < largest && size % from == 0 ? size / from * to : size;
  };
  sketch.resize(change, dice.chance(0.6));
}

void reshapeOne(Sketch& sketch, Dice& dice) {
  const Sizes other = leafWhere(sketch, dice, isData).sizes();
  Sketch::Value& leaf = leafWhere(sketch, dice, isData);
  Sizes sizes = leaf.sizes();
  const int64_t way = dice.between(sizes.empty() ? 3 : 0, 5);
  const int64_t at = dice.between(0, std::ssize(sizes) - 1);
  switch (way) {
    case 0: sizes[at] = dice.size(); break;
    case 1: sizes[at] = 1; break;
    case 2: sizes.erase(sizes.begin() + at); break;
    case 3: sizes.insert(dice.chance(0.6) ? sizes.begin() : sizes.end(), dice.chance(0.6) ? 1 : dice.size()); break;
    default: sizes = dice.broadcastable(other);
  }
  leaf = remade(leaf, leaf.type(), sizes);
}

/// Changes one axis of all inputs alike, as another batch size or rank would.
void reshapeInputs(Sketch& sketch, Dice& dice) {
  const size_t axis = dice.below(leafWhere(sketch, dice, isInputWithAxes).sizes().size());
  const int64_t way = dice.between(0, 3);
  const Dim size = way == 3 ? Dim::named(dice.among({"n", "m"})) : Dim(dice.size());
  for (const int leaf : sketch.leaves()) {
    if (!isInputWithAxes(sketch.values[leaf])) continue;
    Shape& shape = *sketch.values[leaf].facts.type.shape;
    if (axis >= shape.size()) continue;
    const auto place = shape.begin() + static_cast<ptrdiff_t>(axis);
    if (way == 0) {
      shape.insert(place, size);
    } else if (way == 1) {
      shape.erase(place);
    } else {
      *place = size;
    }
  }
}

void makeSymbolic(Sketch& sketch, Dice& dice) {
  Shape& shape = *leafWhere(sketch, dice, isInputWithAxes).facts.type.shape;
  Dim& chosen = shape[dice.below(shape.size())];
  const Dim symbol = Dim::named(dice.among({"n", "m", "k"}));
  const Dim former = std::exchange(chosen, symbol);
  if (dice.chance(0.4)) return;
  for (const int leaf : sketch.leaves()) {
    if (isInputWithAxes(sketch.values[leaf]))
      std::ranges::replace(*sketch.values[leaf].facts.type.shape, former, symbol);
  }
}

void retype(Sketch& sketch, Dice& dice) {
  const DataType from = leafWhere(sketch, dice, isData).type();
  sketch.retype(from, dice.type());
}

void changeNumbers(Sketch& sketch, Dice& dice) {
  Sketch::Value& leaf = leafWhere(sketch, dice, [](const Sketch::Value& value) { return value.kind != Kind::Input; });
  if (!leaf.literal || !isPlain(leaf.type()) || leaf.literal->count() == 0 || (isData(leaf) && dice.chance(0.4))) {
    leaf = dice.constant(leaf.type(), leaf.sizes());
    return;
  }
  const size_t at = dice.below(leaf.literal->count());
  if (isData(leaf)) {
    std::vector<double> numbers = leaf.literal->numbers();
    numbers[at] = dice.number(leaf.type());
    leaf = Sketch::Value::of(Tensor::ofNumbers(leaf.type(), leaf.sizes(), numbers));
    return;
  }
  Sizes integers = leaf.literal->integers();
  if (integers.size() > 1 && dice.chance(0.25)) {
    std::swap(integers[at], integers[dice.below(integers.size())]);
  } else {
    const bool isSmall = integers[at] > -1000 && integers[at] < 1000;
    integers[at] = isSmall && dice.chance(0.5) ? integers[at] + dice.among({-1, 1}) : dice.between(-3, 4);
  }
  leaf = Sketch::Value::of(Tensor::ofIntegers(leaf.type(), leaf.sizes(), integers));
}

void toggleConstant(Sketch& sketch, Dice& dice) {
  // A literal stays: as an input, a shape or a variance would be fed numbers that make no sense.
  Sketch::Value& leaf = leafWhere(sketch, dice, [](const Sketch::Value& value) { return !value.literal; });
  const auto isInput = [&](int index) { return sketch.values[index].kind == Kind::Input; };
  if (leaf.kind == Kind::Input && std::ranges::count_if(sketch.leaves(), isInput) == 1)
    fail("nothing would be left to feed");
  leaf = leaf.kind == Kind::Input ? dice.constant(leaf.type(), leaf.sizes())
                                  : Sketch::Value::of(Kind::Input, leaf.type(), leaf.sizes());
}

void redrawInput(Sketch& sketch, Sketch::Node& node, size_t position, Dice& dice) {
  const int former = node.input(position);
  const Sketch::Value& first = sketch.values[node.input(0)];
  const Wish wish = wishForInput(sketch, node, position, {first.type(), first.sizes()}, dice);
  const bool constant = former == absent || sketch.values[former].kind != Kind::Input;
  node.setInput(position, sketch.add(drawLeaf(wish, constant, dice)));
}

/// Gives, changes or drops an attribute, or an input other than the first.
void redrawOperand(Sketch& sketch, Dice& dice) {
  std::vector<std::pair<Sketch::Node*, const Operand*>> places;
  for (Sketch::Node& node : sketch.nodes) {
    const Form* form = newestForm(node.op);
    if (!form || node.input(0) == absent) continue;
    for (const Operand& operand : form->operands) {
      const int input = operand.isInput() ? node.input(operand.position) : absent;
      if (operand.position != 0 && (input == absent || sketch.values[input].kind != Kind::Result))
        places.emplace_back(&node, &operand);
    }
  }
  if (places.empty()) fail("no node has an operand to change");
  const auto [node, operand] = dice.among(places);
  if (operand->isInput()) {
    if (operand->parameter->optional && node->input(operand->position) != absent && dice.chance(0.3)) {
      node->setInput(operand->position, absent);
    } else {
      redrawInput(sketch, *node, operand->position, dice);
    }
    return;
  }
  const bool drops = node->attributes.erase(operand->name) > 0 && !operand->spec->required && dice.chance(0.2);
  if (TensorPtr drawn = drops ? nullptr : drawAttribute(sketch, *node, *operand->spec, dice))
    node->attributes[operand->name] = std::move(drawn);
  // The shapes of weights follow from attributes such as `group`.
  if (dice.chance(0.7)) return;
  for (size_t i = 1; i < node->inputs.size(); ++i) {
    if (node->inputs[i] != absent && sketch.values[node->inputs[i]].kind == Kind::Weight)
      redrawInput(sketch, *node, i, dice);
  }
}

/// Swaps two inputs of a node, or has one value stand in two places.
void rewire(Sketch& sketch, Dice& dice) {
  Sketch::Node& node = anyNode(sketch, dice);
  if (node.inputs.size() < 2) fail("the node has too few inputs");
  const size_t at = dice.below(node.inputs.size() - 1);
  if (dice.chance(0.6)) {
    std::swap(node.inputs[at], node.inputs[at + 1]);
  } else {
    node.inputs[at] = node.inputs[at + 1] = node.inputs[at + dice.below(2)];
  }
}

void addReader(Sketch& sketch, Dice& dice) {
  const int value = dice.among((dice.chance(0.5) ? sketch.nodes.back() : anyNode(sketch, dice)).outputs);
  if (value != absent) sketch.add({Op("Identity"), {value}}, 1);
}

void changeOpset(Sketch& sketch, Dice& dice) { sketch.opset = dice.opset(); }

/// The most symbolic axes that an input has.
ptrdiff_t symbolicRank(const Sketch& sketch) {
  ptrdiff_t most = 0;
  for (const int leaf : sketch.leaves())
    most =
        std::max(most, std::ranges::count_if(sketch.values[leaf].facts.type.shape.value_or(Shape()), &Dim::isSymbolic));
  return most;
}

}  // namespace

void mutate(Sketch& sketch, Dice& dice) {
  GRAFT_ASSERT(!sketch.nodes.empty());
  const ptrdiff_t allowed = std::max<ptrdiff_t>(symbolicRank(sketch), 2);
  using Mutation = void (*)(Sketch&, Dice&);
  dice.among<Mutation>({resizeAll,     resizeAll,      reshapeOne,    reshapeOne,    reshapeOne,    reshapeInputs,
                        reshapeInputs, makeSymbolic,   retype,        retype,        changeNumbers, changeNumbers,
                        changeNumbers, toggleConstant, redrawOperand, redrawOperand, redrawOperand, redrawOperand,
                        redrawOperand, redrawOperand,  rewire,        addReader,     changeOpset})(sketch, dice);
  // The check gives each of them sizes of its own choice, and their product soon fills the memory.
  if (symbolicRank(sketch) > allowed) fail("an input has too many symbolic axes");
}

}  // namespace graft::refute
