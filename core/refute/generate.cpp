#include "core/refute/generate.h"

#include "core/base/algorithm.h"
#include "core/ops/traits.h"
#include "core/refute/operands.h"
#include "core/rules/labels.h"

namespace graft::refute {
namespace {

/// What a place in the pattern asks for.
struct Request {
  Wish wish;
  bool constant = false;
  /// The value that the model has there.
  int precedent = absent;
};

bool isConstraint(const Pattern& pattern) {
  return pattern.kind == Pattern::Kind::Const || pattern.kind == Pattern::Kind::Typed ||
         (pattern.kind == Pattern::Kind::Both && std::ranges::all_of(pattern.items, isConstraint));
}

class Generator {
 public:
  Generator(const Rule& rule, const Specimen* model, Dice& dice)
      : rule_(rule), model_(model), dice_(dice), sketch_(model ? model->sketch : Sketch()) {}

  Sketch run() && {
    const size_t inherited = sketch_.nodes.size();
    if (!model_ || dice_.chance(0.3)) sketch_.opset = dice_.opset();
    const DataType type = dice_.chance(0.4) ? DataType::Float : dice_.type();
    whole_.wish = {type, dice_.sizes(dice_.among<int64_t>({0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5}))};
    steps(rule_.steps);
    sketch_.dropUnneededBefore(inherited);
    if (sketch_.nodes.empty()) fail("it has no operator");
    return std::move(sketch_);
  }

 private:
  /// Whether to make a choice as the model has it.
  bool follows() { return model_ && !dice_.chance(0.6 / static_cast<double>(model_->calls.size() + 1)); }
  /// The same for alternatives, which only this generator can change.
  bool followsWay() { return model_ && !dice_.chance(1.0 / static_cast<double>(model_->alternatives.size() + 2)); }

  int literal(TensorPtr tensor) { return sketch_.add(Sketch::Value::of(std::move(tensor))); }

  void steps(const std::vector<SearchStep>& list) {
    for (const SearchStep& step : list) {
      if (!step.isLoop) {
        if (!values_.contains(rule_.equations[step.index].doneSlot)) define(rule_.equations[step.index], whole_);
        continue;
      }
      const Loop& loop = rule_.loops[step.index];
      defineList(loop.listSlot, whole_);
      const std::vector<int> elements = lists_[loop.listSlot];
      repeat(loop.listSlots, elements.size(), [&](size_t i) {
        values_[loop.elementSlot] = elements[i];
        steps(loop.steps);
      });
    }
  }

  /// Runs `body` with each slot standing for one item of its list.
  template <class Body>
  void repeat(const std::vector<int>& slots, size_t count, Body body) {
    for (size_t i = 0; i < count; ++i) {
      for (const int slot : slots) {
        if (lists_.contains(slot) && i < lists_[slot].size()) values_[slot] = lists_[slot][i];
      }
      body(i);
      for (const int slot : slots) {
        const auto item = values_.extract(slot);
        if (item && lists_[slot].size() == i) lists_[slot].push_back(item.mapped());
      }
    }
  }

  void defineList(int slot, const Request& request) {
    for (const int index : rule_.slots[slot].definitions) {
      const Equation& equation = rule_.equations[index];
      const auto isList = [&](const Pattern& target) {
        return target.kind == Pattern::Kind::Star && target.items[0].slot == slot;
      };
      if (!values_.contains(equation.doneSlot) && std::ranges::any_of(equation.targets, isList))
        define(equation, request);
    }
  }

  void define(const Equation& equation, const Request& request) {
    values_[equation.doneSlot] = absent;
    if (!equation.namesSeveralOutputs()) {
      const int made = value(equation.pattern, request);
      if (equation.targets[0].slot >= 0) values_[equation.targets[0].slot] = made;
      return;
    }
    const Pattern* pattern = &equation.pattern;
    while (pattern->kind == Pattern::Kind::Either) pattern = &alternative(*pattern);
    const bool hasStar = contains(mapped(equation.targets, &Pattern::kind), Pattern::Kind::Star);
    const size_t named = equation.targets.size() - (hasStar ? 1 : 0);
    size_t count = named;
    if (const Sketch::Node* precedent = model_ ? model_->nodeOf(*pattern) : nullptr; precedent && follows()) {
      count = std::max(count, precedent->outputs.size());
    } else if (hasStar) {
      count = std::max<size_t>(count + dice_.below(4), 1);
    }
    const std::vector<int> outputs = call(*pattern, request, count);
    auto next = outputs.begin();
    for (const Pattern& target : equation.targets) {
      if (target.kind == Pattern::Kind::Star) {
        const auto end = next + static_cast<ptrdiff_t>(count - named);
        lists_[target.items[0].slot] = {std::exchange(next, end), end};
      } else {
        values_[target.slot] = *next++;
      }
    }
  }

  const Pattern& alternative(const Pattern& choice) {
    if (followsWay()) {
      for (const Pattern& item : choice.items) {
        if (model_->alternatives.contains(&item)) return item;
      }
    }
    return choice.items[dice_.below(choice.items.size())];
  }

  int value(const Pattern& pattern, Request request) {
    switch (pattern.kind) {
      case Pattern::Kind::Absent: return absent;
      case Pattern::Kind::Name: return name(pattern.slot, request, nullptr);
      case Pattern::Kind::Number:
      case Pattern::Kind::String:
      case Pattern::Kind::List: return literal(literalFor(pattern, request));
      case Pattern::Kind::Either: return value(alternative(pattern), request);
      case Pattern::Kind::Optional: {
        const bool isGiven = follows() ? request.precedent != absent : dice_.chance(0.5);
        return isGiven ? value(pattern.items[0], request) : absent;
      }
      case Pattern::Kind::Call: {
        const bool skips = pattern.optionalNode && (followsWay() ? !model_->nodeOf(pattern) : dice_.chance(0.5));
        return skips ? value(pattern.items[0], request) : call(pattern, request, 1)[0];
      }
      case Pattern::Kind::Both: {
        const Pattern& left = pattern.items[0];
        const Pattern& right = pattern.items[1];
        if (left.kind == Pattern::Kind::Name) return name(left.slot, request, &right);
        const bool leftConstrains = isConstraint(left);
        constrain(leftConstrains ? left : right, request);
        return value(leftConstrains ? right : left, request);
      }
      default: constrain(pattern, request); return leaf(request);
    }
  }

  int name(int slot, Request request, const Pattern* also) {
    if (values_.contains(slot)) return values_[slot];
    if (model_ && model_->bound[slot] != absent) request.precedent = model_->bound[slot];
    std::vector<int> open = rule_.slots[slot].definitions;
    std::erase_if(open, [&](int index) { return values_.contains(rule_.equations[index].doneSlot); });
    if (open.empty()) return values_[slot] = also ? value(*also, request) : leaf(request);
    if (also) constrain(*also, request);
    define(rule_.equations[open[0]], request);
    if (!values_.contains(slot)) fail("a list stands where one value should");
    return values_[slot];
  }

  int leaf(const Request& request) {
    if (request.precedent != absent && follows()) return request.precedent;
    // The first value that need not be constant is an input, so that there is something to feed.
    const bool constant = request.constant || (hasInput_ && dice_.chance(0.15));
    hasInput_ |= !constant;
    return sketch_.add(drawLeaf(request.wish, constant, dice_));
  }

  void constrain(const Pattern& pattern, Request& request) {
    Wish& wish = request.wish;
    if (pattern.kind == Pattern::Kind::Const) request.constant = true;
    if (pattern.kind == Pattern::Kind::Both) {
      for (const Pattern& item : pattern.items) constrain(item, request);
    }
    if (pattern.kind != Pattern::Kind::Typed) return;
    if (pattern.type != DataType::Unknown) wish.type = pattern.type;
    if (!pattern.items.empty()) {
      const std::vector<double> hints(wish.sizes.begin(), wish.sizes.end());
      wish.sizes = mapped(numbersFor(pattern.items[0], hints), [](double size) { return static_cast<int64_t>(size); });
    }
    if (wish.literal) wish.literal = remade(Sketch::Value::of(wish.literal), wish.type, wish.sizes).literal;
  }

  /// The items of a list pattern. Where it leaves them open, they are the hints in the same places.
  std::vector<double> numbersFor(const Pattern& list, const std::vector<double>& hints) {
    std::vector<double> numbers;
    const auto addItem = [&](const Pattern& item) {
      const double hint = numbers.size() < hints.size() ? hints[numbers.size()] : static_cast<double>(dice_.size());
      const bool isWhole = hint == static_cast<double>(static_cast<int32_t>(std::clamp(hint, -1e9, 1e9)));
      const int made = value(
          item, {Wish::of(Tensor::ofNumbers(isWhole ? DataType::Int64 : DataType::Double, {}, std::vector{hint}))});
      const TensorPtr number = made == absent ? nullptr : sketch_.values[made].literal;
      if (!number || !isPlain(number->element()) || number->count() != 1) fail("an item of a list is no number");
      numbers.push_back(number->number(0));
    };
    for (const Pattern& item : list.items) {
      if (item.kind != Pattern::Kind::Star) {
        addItem(item);
        continue;
      }
      const size_t spare = std::max(hints.size() + 1, list.items.size()) - list.items.size();
      repeat(item.listSlots, lengthOf(item).value_or(spare), [&](size_t) { addItem(item.items[0]); });
    }
    return numbers;
  }

  /// The length of a starred pattern, where one of its lists is bound already.
  std::optional<size_t> lengthOf(const Pattern& star) {
    for (const int slot : star.listSlots) {
      if (lists_.contains(slot)) return lists_[slot].size();
    }
    return std::nullopt;
  }

  TensorPtr literalFor(const Pattern& pattern, const Request& request) {
    if (pattern.kind == Pattern::Kind::String) return Tensor::ofStrings({}, {pattern.text});
    const Wish& wish = request.wish;
    if (!isPlain(wish.type)) fail("a number cannot stand here");
    if (pattern.kind == Pattern::Kind::List) {
      const TensorPtr precedent = request.precedent == absent ? nullptr : sketch_.values[request.precedent].literal;
      const TensorPtr hints = precedent && isPlain(precedent->element()) && follows() ? precedent : wish.literal;
      const std::vector<double> numbers = numbersFor(pattern, hints ? hints->numbers() : std::vector<double>());
      return Tensor::ofNumbers(wish.type, {std::ssize(numbers)}, numbers);
    }
    // One element may have any rank, and then widens what it is broadcast against.
    const Sizes sizes(wish.literal         ? wish.sizes.size()
                      : dice_.chance(0.15) ? dice_.below(wish.sizes.size() + 2)
                                           : 0,
                      1);
    if (pattern.number.whole && !isFloat(wish.type))
      return Tensor::ofIntegers(wish.type, sizes, Sizes{*pattern.number.whole});
    if (!isFloat(wish.type) && !wish.literal) fail("a fraction cannot stand here");
    return Tensor::ofNumbers(isFloat(wish.type) ? wish.type : DataType::Double, sizes,
                             std::vector{pattern.number.real});
  }

  /// The model's node for this call, or else another of the same operator.
  const Sketch::Node* precedentFor(const Pattern& pattern) const {
    if (!model_) return nullptr;
    if (const Sketch::Node* own = model_->nodeOf(pattern)) return own;
    const auto isAlike = [&](const Sketch::Node& node) { return admits(pattern.ops, node.op); };
    const auto found = std::ranges::find_if(model_->sketch.nodes, isAlike);
    return found == model_->sketch.nodes.end() ? nullptr : &*found;
  }

  Op operatorFor(const Pattern& pattern) {
    const Op op = dice_.among(pattern.ops);
    if (op != Op::any()) return op;
    // Some that work on each element, and some that do not.
    static const std::vector<std::string> unary{"Relu",     "Neg",     "Sigmoid",   "Abs",     "Exp",      "Floor",
                                                "Identity", "Softmax", "Transpose", "Flatten", "ReduceMax"};
    static const std::vector<std::string> binary{"Add", "Sub", "Mul", "Div", "Max", "Pow", "MatMul"};
    const auto inputs =
        std::ranges::count_if(pattern.items, [](const Pattern& item) { return item.kind != Pattern::Kind::Keyword; });
    const bool takesMore = pattern.allowsRest || contains(mapped(pattern.items, &Pattern::kind), Pattern::Kind::Star);
    if (inputs > 2) return Op(dice_.among<std::string>({"Sum", "Max", "Where"}));
    return Op(dice_.among(inputs == 2 || (takesMore && dice_.chance(0.5)) ? binary : unary));
  }

  void label(Sketch::Node& node, const Sketch::Node* precedent) {
    if (precedent) {
      node.name = precedent->name;
      node.metadata = precedent->metadata;
    } else if (!labels_.texts.empty()) {
      if (labels_.names && dice_.chance(0.7)) node.name = dice_.among(labels_.texts);
      for (const std::string& key : labels_.keys) {
        if (dice_.chance(0.7)) node.metadata[key] = dice_.among(labels_.texts);
      }
    }
  }

  std::vector<int> call(const Pattern& pattern, Request request, size_t outputCount) {
    const Sketch::Node* precedent = precedentFor(pattern);
    Sketch::Node node{operators_.contains(pattern.slot) ? operators_.at(pattern.slot)
                      : precedent && followsWay()       ? precedent->op
                                                        : operatorFor(pattern)};
    label(node, precedent);
    if (pattern.slot >= 0) operators_.emplace(pattern.slot, node.op);
    if (request.precedent != absent) {
      const Sketch::Value& former = sketch_.values[request.precedent];
      if (former.type() != DataType::Unknown) request.wish = {former.type(), former.sizes()};
    }
    // Split's sizes need the number of outputs.
    node.outputs.assign(outputCount, absent);
    const Form* form = newestForm(node.op);
    if (form && !form->isVariadic()) {
      for (const Operand* operand : inOrderOfChoice(*form)) addOperand(node, *operand, pattern, request, precedent);
    } else {
      addListed(node, pattern, request, precedent);
    }
    if (isCommutative(node.op) && node.inputs.size() > 1 && dice_.chance(0.2))
      std::swap(node.inputs.front(), node.inputs.back());
    node.outputs.clear();
    return sketch_.add(std::move(node), outputCount).outputs;
  }

  /// For an operator with any number of inputs, or without a schema.
  void addListed(Sketch::Node& node, const Pattern& pattern, const Request& result, const Sketch::Node* precedent) {
    const Form* form = newestForm(node.op);
    size_t position = 0;
    const auto add = [&](const Pattern& item) {
      addInput(node, position, item, result, precedent);
      if (position++ > 0 || !form) return;
      for (const Operand& operand : form->operands) {
        if (!operand.isInput()) addOperand(node, operand, pattern, result, precedent);
      }
    };
    for (const Pattern& item : pattern.items) {
      if (item.kind == Pattern::Kind::Star) {
        for (const int slot : item.listSlots) defineList(slot, result);
        repeat(item.listSlots, lengthOf(item).value_or(dice_.below(4)), [&](size_t) { add(item.items[0]); });
      } else if (item.kind != Pattern::Kind::Keyword) {
        add(item);
      } else if (!form) {
        addAttribute(node, {.name = item.text, .type = AttributeType::Int}, item.items[0], precedent);
      }
    }
    for (size_t more = pattern.allowsRest ? dice_.below(3) : 0; more > 0; --more) add({});
  }

  void addOperand(Sketch::Node& node, const Operand& operand, const Pattern& pattern, const Request& result,
                  const Sketch::Node* precedent) {
    const Pattern* written = nullptr;
    bool isOpen = pattern.allowsRest;
    for (int i = 0; i < std::ssize(pattern.items); ++i) {
      const Pattern& item = pattern.items[i];
      if (item.kind == Pattern::Kind::Keyword) {
        if (item.text == operand.name) written = &item.items[0];
      } else if (item.kind == Pattern::Kind::Star) {
        isOpen |= operand.position >= i;
      } else if (i == operand.position) {
        written = &item;
      }
    }
    const bool isRequired = operand.isInput() ? !operand.parameter->optional : operand.spec->required;
    const bool wasGiven = precedent && (operand.isInput() ? precedent->input(operand.position) != absent
                                                          : precedent->attributes.contains(operand.name));
    const bool mayDefault =
        !written || written->kind == Pattern::Kind::Any ||
        (written->kind == Pattern::Kind::Name && !operand.isInput() && !values_.contains(written->slot));
    if (!isRequired && mayDefault) {
      const double odds = written ? 0.8 : isOpen ? 0.35 : 0;
      // The model may spell out a default, or give `pads` as `auto_pad`.
      if (!(precedent && follows() ? wasGiven : dice_.chance(odds))) return;
    }
    const Pattern any;
    if (operand.isInput()) {
      addInput(node, operand.position, written ? *written : any, result, precedent);
    } else {
      addAttribute(node, *operand.spec, written ? *written : any, precedent);
    }
  }

  void addInput(Sketch::Node& node, size_t position, const Pattern& pattern, const Request& result,
                const Sketch::Node* precedent) {
    Request request{wishForInput(sketch_, node, position, result.wish, dice_)};
    // Which input of a commutative node an item stands for is known only for names.
    if (precedent && !isCommutative(node.op)) request.precedent = precedent->input(position);
    if (!precedent && position == 0) request.precedent = result.precedent;
    node.setInput(position, value(pattern, request));
  }

  void addAttribute(Sketch::Node& node, const AttributeSpec& spec, const Pattern& pattern,
                    const Sketch::Node* precedent) {
    const TensorPtr former = precedent ? model_->sketch.literalOf(*precedent, spec.name) : nullptr;
    const TensorPtr drawn = former && follows() ? former : drawAttribute(sketch_, node, spec, dice_);
    const bool isOpen = pattern.kind == Pattern::Kind::Any || pattern.kind == Pattern::Kind::Optional ||
                        (pattern.kind == Pattern::Kind::Name && !values_.contains(pattern.slot));
    if (!drawn && isOpen) return;
    // In `to = float`, the type is the value.
    const bool isType =
        pattern.kind == Pattern::Kind::Typed && pattern.items.empty() && spec.type == AttributeType::Int;
    const Request request{drawn ? Wish::of(drawn) : Wish{DataType::Int64}, true,
                          former && drawn ? literal(drawn) : absent};
    const int made = isType
                         ? literal(Tensor::ofIntegers(DataType::Int64, {}, Sizes{static_cast<int64_t>(pattern.type)}))
                         : value(pattern, request);
    if (made == absent) return;
    if (!sketch_.values[made].literal) fail("the attribute {} is no literal", spec.name);
    node.attributes[spec.name] = sketch_.values[made].literal;
  }

  const Rule& rule_;
  const LabelsRead labels_{rule_};
  const Specimen* model_;
  Dice& dice_;
  Sketch sketch_;
  /// For the equations that nothing reads.
  Request whole_;
  bool hasInput_ = false;
  // What the slots are bound to.
  std::map<int, int> values_;
  std::map<int, std::vector<int>> lists_;
  std::map<int, Op> operators_;
};

}  // namespace

Sketch generate(const Rule& rule, const Specimen* model, Dice& dice) { return Generator(rule, model, dice).run(); }

}  // namespace graft::refute
