#include "core/refute/operands.h"

#include <limits>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/ops/traits.h"

namespace graft::refute {
namespace {

TensorPtr scalar(int64_t number) { return Tensor::ofIntegers(DataType::Int64, {}, Sizes{number}); }

/// The words in quotes in an attribute's description, which is where the specification lists its choices.
std::vector<std::string> quotedWords(std::string_view doc) {
  std::vector<std::string> words;
  for (size_t open = doc.find_first_of("\"'`"); open != std::string_view::npos;
       open = doc.find_first_of("\"'`", open + 1)) {
    const size_t close = doc.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", open + 1);
    if (close != std::string_view::npos && close > open + 1 && doc[close] == doc[open])
      addOnce(words, std::string(doc.substr(open + 1, close - open - 1)));
  }
  return words;
}

std::vector<std::string> choicesOf(Op op, const AttributeSpec& spec) {
  if (spec.name == "auto_pad") return {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"};
  if (spec.name == "reduction" && op.type().starts_with("Scatter")) return {"none", "add", "mul", "max", "min"};
  if (spec.name == "mode" && op.is("Pad")) return {"constant", "reflect", "edge", "wrap"};
  if (spec.name == "mode" && op.isOneOf({"DepthToSpace", "SpaceToDepth"})) return {"DCR", "CRD"};
  if (spec.name == "coordinate_transformation_mode")
    return {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"};
  if (spec.name == "direction" && !op.is("BitShift")) return {"forward", "reverse", "bidirectional"};
  std::vector<std::string> words = quotedWords(spec.doc);
  if (const auto* fallback = std::get_if<std::string>(&spec.fallback)) addOnce(words, *fallback);
  return words;
}

/// The least and the greatest rank of a first input.
std::pair<int64_t, int64_t> ranksOf(Op op) {
  if (op.is("Gemm")) return {2, 2};
  if (op.isOneOf({"DepthToSpace", "SpaceToDepth", "LRN", "GridSample"})) return {4, 4};
  if (slidesWindow(op) || op.type().starts_with("Global") ||
      op.isOneOf({"InstanceNormalization", "GroupNormalization"}))
    return {3, 5};
  if (op.isOneOf({"BatchNormalization", "Trilu", "Resize"})) return {2, 5};
  if (op.isOneOf({"Range", "OneHot"})) return {0, op.is("Range") ? 0 : 2};
  const Form* form = newestForm(op);
  const bool hasAxis = form && (form->find("axis") || form->find("perm"));
  return {hasAxis || op.type().starts_with("MatMul") || op.isOneOf({"Slice", "Pad"}) ? 1 : 0, 6};
}

/// Chooses for one node, whose first input is in place.
class Chooser {
 public:
  Chooser(const Sketch& sketch, const Sketch::Node& node, Dice& dice)
      : sketch_(sketch),
        node_(node),
        op_(node.op),
        dice_(dice),
        data_(sizesAt(0)),
        rank_(std::ssize(data_)),
        spatialRank_(std::max<int64_t>(rank_ - 2, 0)) {}

  TensorPtr attribute(const AttributeSpec& spec) {
    switch (spec.type) {
      case AttributeType::Int: return integerAttribute(spec);
      case AttributeType::Ints: return listAttribute(spec.name);
      case AttributeType::Float: {
        const double number =
            spec.name == "epsilon" ? dice_.among({1e-5, 1e-3, 0.25, 1.0}) : dice_.number(DataType::Float);
        return Tensor::ofNumbers(DataType::Float, {}, std::vector{number});
      }
      case AttributeType::String: {
        const std::vector<std::string> choices = choicesOf(op_, spec);
        if (choices.empty() || (spec.name == "auto_pad" && node_.attributes.contains("pads"))) return nullptr;
        return Tensor::ofStrings({}, {dice_.among(choices)});
      }
      case AttributeType::Tensor: {
        const DataType type = dice_.type();
        return Tensor::ofNumbers(type, {1}, std::vector{dice_.number(type)});
      }
      default: return nullptr;
    }
  }

  Wish input(const std::string& name, size_t position, DataType type) {
    if (const std::optional<Sizes> list = integerList(name))
      return Wish::of(Tensor::ofIntegers(isInteger(type) ? type : DataType::Int64, {std::ssize(*list)}, *list));
    if (name == "indices" && isInteger(type)) {
      const bool isSingle = op_.is("Gather") && dice_.chance(0.4);
      const Sizes sizes = isSingle ? Sizes() : op_.is("Gather") ? dice_.sizes(dice_.between(1, 2)) : data_;
      const int64_t length = sizeAt(integer("axis", 0));
      return Wish::of(Tensor::ofIntegers(type, sizes, drawn(elementCount(sizes).value_or(0), -length, length - 1)));
    }
    if (name == "scales") {
      std::vector<double> scales;
      for (const int64_t axis : axesOr(rank_)) scales.push_back(axis < 2 ? 1 : dice_.among({0.5, 1.0, 1.5, 2.0, 3.0}));
      return Wish::of(Tensor::ofNumbers(DataType::Float, {std::ssize(scales)}, scales));
    }
    if (op_.is("Clip") && isFloat(type) && dice_.chance(0.1)) {
      const double bound = std::numeric_limits<double>::infinity();
      return Wish::of(Tensor::ofNumbers(type, {}, std::vector{name == "min" ? -bound : bound}));
    }
    const Sizes sizes = sizesFor(name, position);
    if (isFloat(type) && (name == "input_var" || name == "ratio" || name.ends_with("_scale"))) {
      std::vector<double> numbers(elementCount(sizes).value_or(0));
      for (double& number : numbers) number = dice_.among({0.05, 0.1, 0.25, 0.5, 0.75});
      return Wish::of(Tensor::ofNumbers(type, sizes, numbers));
    }
    return {type, sizes};
  }

 private:
  Sizes sizesAt(size_t position) const {
    return node_.input(position) == absent ? Sizes() : sketch_.values[node_.input(position)].sizes();
  }
  int64_t positive(int64_t axis) const { return axis < 0 ? axis + rank_ : axis; }
  bool hasAxis(int64_t axis) const { return axis >= -rank_ && axis < rank_; }
  int64_t sizeAt(int64_t axis) const { return hasAxis(axis) ? data_[positive(axis)] : 1; }

  std::optional<Sizes> integers(std::string_view operand) const {
    const TensorPtr literal = sketch_.literalOf(node_, operand);
    return literal && isInteger(literal->element()) ? std::optional(literal->integers()) : std::nullopt;
  }
  int64_t integer(std::string_view operand, int64_t fallback) const {
    const Sizes found = integers(operand).value_or(Sizes());
    return found.empty() ? fallback : found[0];
  }
  /// The node's axes, or else the first `count`.
  Sizes axesOr(int64_t count) const {
    Sizes axes;
    for (int64_t axis = 0; axis < count; ++axis) axes.push_back(axis);
    return mapped(integers("axes").value_or(axes), [&](int64_t axis) { return positive(axis); });
  }

  Sizes drawn(int64_t count, int64_t low, int64_t high) {
    Sizes numbers(count);
    for (int64_t& number : numbers) number = dice_.between(low, high);
    return numbers;
  }
  int64_t divisorOf(int64_t number) {
    Sizes divisors{1};
    for (int64_t i = 2; i <= std::min<int64_t>(number, 1024); ++i) {
      if (number % i == 0) divisors.push_back(i);
    }
    return dice_.among(divisors);
  }

  TensorPtr integerAttribute(const AttributeSpec& spec) {
    const std::string& name = spec.name;
    if (oneOf(name, {"to", "dtype"})) return scalar(static_cast<int64_t>(dice_.type()));
    // These follow from other operands, or only set the precision inside a kernel.
    if (oneOf(name, {"num_outputs", "stash_type", "output_dtype", "block_size"}) || name.ends_with("precision"))
      return nullptr;
    if (name == "axis") return scalar(dice_.between(-rank_, op_.is("Flatten") ? rank_ : rank_ - 1));
    if (op_.is("Shape")) return scalar(dice_.between(-rank_ - 1, rank_ + 1));
    if (oneOf(name, {"group", "num_groups"})) return scalar(divisorOf(sizeAt(1)));
    if (name.ends_with("num_heads")) return scalar(divisorOf(sizeAt(-1)));
    const auto* fallback = std::get_if<int64_t>(&spec.fallback);
    if (spec.required || (fallback && *fallback > 1)) return scalar(dice_.between(1, 3));
    return scalar(dice_.between(0, 1));
  }

  TensorPtr listAttribute(const std::string& name) {
    if (name == "perm") return Tensor::ofIntegers(dice_.permutation(rank_));
    if (name == "axes") return Tensor::ofIntegers(axes());
    if (oneOf(name, {"strides", "dilations"})) return Tensor::ofIntegers(drawn(spatialRank_, 1, 2));
    if (name == "output_padding") return Tensor::ofIntegers(drawn(spatialRank_, 0, 1));
    if (name == "kernel_shape") return Tensor::ofIntegers(kernel());
    if (name == "pads" && !node_.attributes.contains("auto_pad"))
      return Tensor::ofIntegers(drawn(2 * spatialRank_, 0, dice_.chance(0.8) ? 1 : 2));
    return nullptr;
  }

  Sizes kernel() {
    Sizes sizes;
    for (int64_t i = 0; i < spatialRank_; ++i)
      sizes.push_back(std::min(dice_.among<int64_t>({1, 2, 2, 3, 3}), data_[i + 2]));
    return sizes;
  }

  Sizes axes() {
    const int64_t added = op_.is("Unsqueeze") ? dice_.between(1, 2) : 0;
    Sizes chosen = dice_.permutation(rank_ + added);
    if (op_.is("Squeeze")) std::erase_if(chosen, [&](int64_t axis) { return data_[axis] != 1; });
    const int64_t count = added > 0                                ? added
                          : isReduction(op_) && dice_.chance(0.08) ? 0
                          : dice_.chance(0.5)                      ? 1
                                                                   : dice_.between(1, rank_);
    chosen.resize(std::min(count, std::ssize(chosen)));
    if (dice_.chance(0.7)) std::ranges::sort(chosen);
    for (int64_t& axis : chosen) axis -= dice_.chance(0.3) ? rank_ + added : 0;
    return chosen;
  }

  Sizes reshapeTarget() {
    Sizes target = data_;
    for (int64_t changes = dice_.between(0, 2); changes > 0; --changes) {
      const int64_t way = dice_.between(0, 3);
      const int64_t at = dice_.between(0, std::ssize(target) - (way < 2 ? 2 : 1));
      if (target.size() >= 2 && way == 0) {
        std::swap(target[at], target[at + 1]);
      } else if (target.size() >= 2 && way == 1) {
        target[at + 1] *= target[at];
        target.erase(target.begin() + at);
      } else {
        const int64_t factor = target.empty() ? 1 : divisorOf(target[at]);
        if (!target.empty()) target[at] /= factor;
        target.insert(target.begin() + at, factor);
      }
    }
    for (int64_t i = 0; i < std::min(rank_, std::ssize(target)); ++i) {
      if (target[i] == data_[i] && dice_.chance(0.3)) target[i] = 0;
    }
    if (!target.empty() && dice_.chance(0.4)) target[dice_.below(target.size())] = -1;
    return target;
  }

  Sizes sliceOperand(const std::string& name) {
    const std::optional<Sizes> starts = integers("starts");
    return mapped(axesOr(starts ? std::ssize(*starts) : dice_.between(1, rank_)), [&](int64_t axis) -> int64_t {
      if (name == "steps") return dice_.among<int64_t>({1, 1, 2, 2, 3, -1, -2});
      const int64_t length = sizeAt(axis);
      if (dice_.chance(0.35)) return dice_.between(-length - 1, length + 1);
      if (name == "starts") return dice_.between(0, length / 2);
      return dice_.chance(0.4) ? INT64_MAX : dice_.between(length / 2 + 1, length);
    });
  }

  Sizes padding() {
    const Sizes axes = axesOr(rank_);
    const int64_t least = dice_.chance(0.2) ? -1 : 0;
    const int64_t firstPadded = dice_.chance(0.5) && rank_ > 2 ? 2 : 0;
    Sizes pads = drawn(2 * std::ssize(axes), least, 2);
    for (size_t i = 0; i < pads.size(); ++i) {
      if (axes[i % axes.size()] < firstPadded) pads[i] = 0;
    }
    return pads;
  }

  std::optional<Sizes> integerList(const std::string& name) {
    if (name == "axes") return axes();
    if (op_.is("Slice")) return sliceOperand(name);
    if (name == "pads") return padding();
    if (name == "shape") return op_.is("Reshape") ? reshapeTarget() : dice_.broadcastable(data_);
    if (name == "repeats") return drawn(rank_, 1, 2);
    if (name == "sizes")
      return mapped(axesOr(rank_), [&](int64_t axis) { return axis < 2 ? sizeAt(axis) : dice_.size(); });
    if (op_.is("TopK")) return drawn(1, 1, sizeAt(integer("axis", -1)));
    if (name != "split") return std::nullopt;
    Sizes parts(std::max<size_t>(node_.outputs.size(), 1));
    for (int64_t i = 0; i < sizeAt(integer("axis", 0)); ++i)
      ++parts[i < std::ssize(parts) ? i : dice_.below(parts.size())];
    return parts;
  }

  Sizes convolutionOperand(size_t position) {
    const int64_t group = std::max<int64_t>(integer("group", 1), 1);
    const bool transposed = op_.is("ConvTranspose");
    if (position > 1) {
      const Sizes weight = sizesAt(1);
      return weight.size() < 2 || op_.is("ConvInteger") ? Sizes() : Sizes{transposed ? weight[1] * group : weight[0]};
    }
    const int64_t outputs = dice_.chance(0.3) ? sizeAt(1) / group : dice_.between(1, 3);
    Sizes weight = transposed ? Sizes{sizeAt(1), outputs} : Sizes{outputs * group, sizeAt(1) / group};
    append(weight, integers("kernel_shape").value_or(kernel()));
    return weight;
  }

  Sizes productOperand(size_t position) {
    const int64_t columns = dice_.chance(0.4) ? sizeAt(-1) : dice_.size();
    if (op_.is("Gemm")) {
      const bool transA = integer("transA", 0) != 0;
      const bool transB = integer("transB", 0) != 0;
      const int64_t inner = sizeAt(transA ? 0 : 1);
      if (position == 1) return transB ? Sizes{columns, inner} : Sizes{inner, columns};
      const Sizes second = sizesAt(1);
      return dice_.broadcastable({sizeAt(transA ? 1 : 0), second.size() == 2 ? second[transB ? 0 : 1] : 1});
    }
    if (position > 1) return {};
    if (dice_.chance(0.1)) return {sizeAt(-1)};
    Sizes sizes = dice_.chance(0.6) ? Sizes() : dice_.broadcastable({data_.begin(), data_.begin() + spatialRank_});
    append(sizes, Sizes{sizeAt(-1), columns});
    return sizes;
  }

  Sizes sizesFor(const std::string& name, size_t position) {
    if (isBroadcasting(op_) || op_.isOneOf({"PRelu", "Where", "Pow"})) return dice_.broadcastable(data_);
    if (op_.isOneOf({"Conv", "ConvTranspose", "ConvInteger"})) return convolutionOperand(position);
    if (op_.is("Gemm") || op_.type().find("MatMul") != std::string::npos) return productOperand(position);
    if (op_.isOneOf({"BatchNormalization", "InstanceNormalization", "GroupNormalization"})) return {sizeAt(1)};
    if (op_.type().ends_with("Normalization")) {
      const int64_t axis = integer("axis", -1);
      return {data_.begin() + (hasAxis(axis) ? positive(axis) : 0), data_.end()};
    }
    if (op_.isOneOf({"QuantizeLinear", "DequantizeLinear"})) {
      if (position > 1) return sizesAt(1);
      return dice_.chance(0.6) ? Sizes() : Sizes{sizeAt(integer("axis", 1))};
    }
    Sizes sizes = data_;
    if (const int64_t axis = integer("axis", 0); op_.is("Concat") && hasAxis(axis) && dice_.chance(0.6))
      sizes[positive(axis)] = dice_.size();
    if (op_.is("Concat") || name == "updates" || name == "skip") return sizes;
    return name == "bias" ? Sizes{sizeAt(-1)} : Sizes();
  }

  const Sketch& sketch_;
  const Sketch::Node& node_;
  Op op_;
  Dice& dice_;
  /// The shape of the first input.
  Sizes data_;
  int64_t rank_, spatialRank_;
};

DataType typeFor(const Sketch& sketch, const Sketch::Node& node, size_t position, const Wish& result, Dice& dice) {
  const Parameter* own = parameterAt(node.op, position);
  if (!own || own->types.empty()) return result.type;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (i == position || node.inputs[i] == absent) continue;
    const DataType other = sketch.values[node.inputs[i]].type();
    if (other == DataType::Unknown || !contains(own->types, other)) continue;
    // Operands of different types are rare even where the schema has two variables for them.
    if (parameterAt(node.op, i)->typeVariable == own->typeVariable || (isFloat(other) && dice.chance(0.9)))
      return other;
  }
  if (position > 0 && own->types.size() == 2 && contains(own->types, DataType::Int64)) return DataType::Int64;
  const std::vector<Parameter>& outputs = newestForm(node.op)->newest->outputs;
  const bool passesOn = !outputs.empty() && outputs[0].typeVariable == own->typeVariable;
  return contains(own->types, result.type) && (passesOn || dice.chance(0.5)) ? result.type : dice.type(own->types);
}

}  // namespace

Wish Wish::of(TensorPtr literal) {
  const Tensor& tensor = *literal;
  return {tensor.element(), tensor.sizes(), std::move(literal)};
}

std::vector<const Operand*> inOrderOfChoice(const Form& form) {
  std::vector<const Operand*> operands = mapped(form.operands, [](const Operand& operand) { return &operand; });
  const auto turn = [](const Operand* operand) {
    return operand->position == 0 ? 0 : !operand->isInput() ? 1 : operand->isAxis ? 2 : 3;
  };
  std::ranges::stable_sort(operands, {}, turn);
  return operands;
}

Wish wishForInput(const Sketch& sketch, const Sketch::Node& node, size_t position, const Wish& result, Dice& dice) {
  const DataType type = typeFor(sketch, node, position, result, dice);
  const Parameter* parameter = parameterAt(node.op, position);
  if (position > 0 && parameter) return Chooser(sketch, node, dice).input(parameter->name, position, type);
  if (node.op.is("ConstantOfShape")) return Wish::of(Tensor::ofIntegers(result.sizes));
  Sizes sizes = result.sizes;
  const auto [least, most] = ranksOf(node.op);
  if (std::ssize(sizes) < least || std::ssize(sizes) > most)
    sizes = dice.sizes(dice.between(least, std::min(most, least + 1)));
  if (node.op.is("Squeeze")) sizes.insert(sizes.begin() + dice.between(0, std::ssize(sizes)), 1);
  if (node.op.is("DepthToSpace")) sizes[1] *= 4;
  // A window needs room to slide.
  for (size_t i = 2; slidesWindow(node.op) && i < sizes.size(); ++i) sizes[i] += sizes[i] < 4 ? dice.between(0, 3) : 0;
  return {type, std::move(sizes)};
}

TensorPtr drawAttribute(const Sketch& sketch, const Sketch::Node& node, const AttributeSpec& spec, Dice& dice) {
  return Chooser(sketch, node, dice).attribute(spec);
}

Sketch::Value drawLeaf(const Wish& wish, bool constant, Dice& dice) {
  if (wish.literal) return Sketch::Value::of(wish.literal);
  return constant ? dice.constant(wish.type, wish.sizes)
                  : Sketch::Value::of(Sketch::Value::Kind::Input, wish.type, wish.sizes);
}

}  // namespace graft::refute
