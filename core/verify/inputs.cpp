#include "core/verify/inputs.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ops/call.h"

namespace graft {
namespace {

constexpr int variants = 4;

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  const std::string lower = lowerCase(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

/// What the readers of a value say of its sensible contents.
struct Hints {
  /// The size of the smallest table that it indexes.
  std::optional<int64_t> indexLimit;
  /// It indexes a rotary cache, which has at least a row for each token.
  bool indexesTokens = false;
  bool divides = false;
  /// The constants that it is compared with.
  std::vector<double> comparedWith;
};

Hints hintsFor(const Model& model, ValueId start) {
  constexpr size_t mostFollowed = 32;
  Hints hints;
  std::vector<ValueId> aliases{start};
  for (size_t i = 0; i < aliases.size() && i < mostFollowed; ++i) {
    for (const Use& use : model[aliases[i]].uses) {
      const Node& user = model[use.node];
      if (use.slot == 0 &&
          user.op.isOneOf({"Cast", "Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Slice", "Expand"}) &&
          !user.outputs.empty() && user.outputs[0]) {
        addOnce(aliases, user.outputs[0]);
      } else if (use.slot == 1 && user.op.isOneOf({"Div", "Mod"})) {
        hints.divides = true;
      } else if (user.op.type() == "RotaryEmbedding") {
        hints.indexesTokens = isInteger(model[start].facts.type.element);
      } else if (use.slot == 1 && user.op.isOneOf({"Gather", "GatherElements"})) {
        const Call call(model, use.node);
        const auto axis = call.form ? call.integer("axis") : std::nullopt;
        const std::optional<Shape>& table = call.type(0).shape;
        if (!axis || !table || *axis < 0 || *axis >= std::ssize(*table) || !(*table)[*axis].isKnown()) continue;
        hints.indexLimit = std::min(hints.indexLimit.value_or(INT64_MAX), (*table)[*axis].value());
      } else if (user.op.isOneOf({"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"}) &&
                 user.inputs.size() == 2 && user.inputs[1 - use.slot]) {
        const TensorPtr& other = model[user.inputs[1 - use.slot]].constant;
        if (other && other->count() == 1 && isPlain(other->element())) hints.comparedWith.push_back(other->number(0));
      }
    }
  }
  sortUnique(hints.comparedWith);
  return hints;
}

/// Chooses a size for each symbol, the same wherever it appears.
class Sizer {
 public:
  Sizer(const CheckSettings& settings, int round, int variant, bool hasCache = false)
      : sizes_(settings.dims), round_(round), variant_(variant), hasCache_(hasCache) {}

  void learn(const Shape& shape, const Sizes& sizes) {
    for (size_t i = 0; i < shape.size() && shape.size() == sizes.size(); ++i) {
      shape[i].evaluate([&](const std::string& name) { return sizes_.try_emplace(name, sizes[i]).first->second; });
    }
  }

  Sizes sizesOf(const Value& value, const Shape& shape) {
    Sizes sizes;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const auto size =
          shape[axis].evaluate([&](const std::string& name) { return sizeOf(name, value, shape.size(), axis); });
      sizes.push_back(std::max<int64_t>(size.value_or(1), 0));
    }
    return sizes;
  }

  int64_t sizeOf(const std::string& name, const Value& value, size_t rank, size_t axis) {
    const auto found = sizes_.find(name);
    return found != sizes_.end() ? found->second : sizes_[name] = choose(name, value, rank, axis);
  }

 private:
  int64_t choose(const std::string& name, const Value& value, size_t rank, size_t axis) {
    constexpr std::array<int64_t, feedRounds> lengths{5, 16, 512, 256, 1};
    constexpr std::array<int64_t, feedRounds> sides{64, 224, 48, 320, 32};
    // "past + seq", and "total" in a model with a cache, are the sum of two lengths.
    constexpr size_t longestSum = 200;
    if (const size_t plus = name.find('+'); plus != std::string::npos && name.size() <= longestSum) {
      const auto part = [&](const std::string& text) {
        const size_t first = std::min(text.find_first_not_of(' '), text.size());
        const std::string word = text.substr(first, text.find_last_not_of(' ') + 1 - first);
        const bool isNumber =
            !word.empty() && word.size() < 9 && word.find_first_not_of("0123456789") == std::string::npos;
        return isNumber ? std::stoll(word) : sizeOf(word, value, rank, axis);
      };
      return part(name.substr(0, plus)) + part(name.substr(plus + 1));
    }
    if (mentions(name, {"batch"}) || (axis == 0 && rank > 1)) return variant_ == variants - 1 || round_ > 0 ? 1 : 2;
    if (mentions(name, {"total"}) || (hasCache_ && mentions(value.name, {"mask"}) && axis + 1 == rank))
      return 2 * lengths[round_];
    const bool isImage = rank >= 4 && axis >= 2 && !hasCache_ && value.isInput && !mentions(name, {"seq", "len"});
    // The long rounds are for audio, which runs along the last axis.
    return isImage ? sides[round_] : round_ >= 2 && axis + 1 < rank ? 1 : lengths[round_];
  }

  std::map<std::string, int64_t> sizes_;
  int round_, variant_;
  bool hasCache_;
};

class Filler {
 public:
  Filler(const Model& model, int variant, const std::vector<double>& landmarks)
      : model_(model), variant_(variant), landmarks_(landmarks), random_(variant + 1) {}

  TensorPtr fill(ValueId id, const Sizes& sizes) {
    constexpr int64_t mostElements = int64_t{1} << 28U;
    const Value& value = model_[id];
    const DataType type = value.facts.type.element;
    const int64_t count = elementCount(sizes).value_or(INT64_MAX);
    if (count > mostElements) fail("the input `{}` would be too large to generate", value.name);
    if (type == DataType::String) {
      std::vector<std::string> words(count);
      for (std::string& word : words) word = fmt::format("word {}", random_.between(0, 9));
      return Tensor::ofStrings(sizes, std::move(words));
    }
    if (!isPlain(type)) fail("Graft generates no {} data for `{}`", nameOf(type), value.name);
    const Hints hints = hintsFor(model_, id);
    const int64_t row = sizes.empty() ? 1 : std::max<int64_t>(sizes.back(), 1);
    const bool isMask = value.isInput && mentions(value.name, {"mask"}) && (!isFloat(type) || sizes.size() == 2);
    const bool isPosition =
        hints.indexesTokens || (value.isInput && isInteger(type) && mentions(value.name, {"position"}));
    std::string bytes(count * bitsOf(type) / 8, '\0');
    for (int64_t i = 0; i < count; ++i) {
      double number = 0;
      if (isMask) {
        const int64_t padding = variant_ % 2 == 1 && i >= count - row ? row / 3 : 0;
        number = i % row < row - padding ? 1 : 0;
      } else if (isPosition) {
        number = static_cast<double>(i % row % std::max<int64_t>(hints.indexLimit.value_or(row), 1));
      } else if (count == 1 && (type == DataType::Bool || !hints.comparedWith.empty())) {
        number = decisive(hints);
      } else {
        number = isFloat(type) ? real() : static_cast<double>(whole(type, hints));
      }
      // A whole number over zero ends the runtime.
      storeNumber(type, bytes.data(), i, number == 0 && hints.divides && isInteger(type) ? 1 : number);
    }
    return Tensor::ofBytes(type, sizes, std::move(bytes));
  }

 private:
  /// For a number that chooses a branch: what it is compared with, and both sides of that.
  double decisive(const Hints& hints) {
    if (hints.comparedWith.empty()) return static_cast<double>((variant_ >> (flags_++ % 2)) % 2);
    constexpr std::array<double, variants> offsets{0, 1, -1, 0};
    return hints.comparedWith[variant_ % hints.comparedWith.size()] + offsets[variant_];
  }

  double real() {
    if (!landmarks_.empty() && variant_ % 2 == 1 && random_.uniform() < 0.5) {
      constexpr std::array factors{1.0, -1.0, 0.5, 2.0, -2.0, 0.0};
      return landmarks_[random_.between(0, std::ssize(landmarks_) - 1)] *
             factors[random_.between(0, factors.size() - 1)];
    }
    // One variant is positive, for roots and logarithms; for a site, one is small, for the sake of epsilons.
    if (variant_ == 2) return 0.1 + random_.uniform();
    const double spread = variant_ == 0 ? 1 : variant_ == 1 ? 4 : landmarks_.empty() ? 0.5 : 0.02;
    return random_.normal() * spread;
  }

  int64_t whole(DataType type, const Hints& hints) {
    if (type == DataType::Bool) return random_.between(0, 1);
    if (hints.indexLimit) return random_.between(0, std::max<int64_t>(*hints.indexLimit - 1, 0));
    if (bitsOf(type) == 8) return random_.between(0, 255);
    // Its use is unknown: it may be a count, an index, a divisor or plain data.
    constexpr std::array<std::pair<int64_t, int64_t>, variants> ranges{{{1, 4}, {-20, 20}, {0, 1}, {2, 9}}};
    return random_.between(
        nameOf(type).starts_with('u') ? std::max<int64_t>(ranges[variant_].first, 0) : ranges[variant_].first,
        ranges[variant_].second);
  }

  const Model& model_;
  int variant_;
  const std::vector<double>& landmarks_;
  Random random_;
  int flags_ = 0;
};

const Shape& shapeOf(const Value& value) {
  if (value.facts.type.composite) fail("the input `{}` is not a plain tensor", value.name);
  if (value.facts.type.element == DataType::Unknown) fail("the type of `{}` is not known", value.name);
  if (!value.facts.type.shape)
    fail("the rank of `{}` is not known{}", value.name, value.isInput ? "; give its shape or its data" : "");
  return *value.facts.type.shape;
}

std::vector<ValueId> inputsOf(const Model& model) {
  std::vector<ValueId> inputs = mapped(model[Model::mainGraph].inputs, &Declaration::value);
  std::erase_if(inputs, [&](ValueId id) { return !model[id].isInput; });
  return inputs;
}

/// Another value for an initializer that callers may override. Its signs stay, so a variance is still one.
TensorPtr overridden(const Tensor& given) {
  constexpr int64_t largest = 1 << 20;
  if (!isFloat(given.element()) || !isPlain(given.element()) || given.count() > largest) return nullptr;
  return Tensor::ofNumbers(given.element(), given.sizes(),
                           mapped(given.numbers(), [](double x) { return x == 0 ? 0.125 : x * 1.25; }));
}

void checkShape(const Value& input, const Sizes& sizes) {
  const std::optional<Shape>& shape = input.facts.type.shape;
  const auto fits = [](Dim wanted, int64_t size) { return size >= 0 && (!wanted.isKnown() || wanted == size); };
  if (shape && !std::ranges::equal(*shape, sizes, fits)) {
    fail("the input `{}` has the shape {}, which {} does not fit", input.name, shapeText(shape),
         shapeText(Shape(sizes.begin(), sizes.end())));
  }
}

}  // namespace

double Random::uniform() {
  state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
  const uint64_t mixed = (state_ ^ (state_ >> 31U)) * 0x9E3779B97F4A7C15ULL;
  return static_cast<double>(mixed >> 11U) * 0x1p-53;
}

double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

int64_t Random::between(int64_t low, int64_t high) {
  return low + static_cast<int64_t>(uniform() * static_cast<double>(high - low + 1));
}

void checkSettings(const Model& model, const CheckSettings& settings) {
  const std::vector<ValueId> inputs = inputsOf(model);
  const std::vector<std::string> names = mapped(inputs, [&](ValueId id) { return model[id].name; });
  const auto inputNamed = [&](const std::string& name) -> const Value& {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) fail("the model has no input `{}`; it has {}", name, joinWords(names, "and"));
    return model[inputs[found - names.begin()]];
  };
  for (const auto& [name, sizes] : settings.shapes) checkShape(inputNamed(name), sizes);
  for (const auto& [name, tensor] : settings.inputs) {
    const Value& input = inputNamed(name);
    checkShape(input, tensor->sizes());
    if (tensor->element() != input.facts.type.element) {
      fail("the input `{}` is {}, but its data is {}", name, nameOf(input.facts.type.element),
           nameOf(tensor->element()));
    }
  }
}

std::vector<NamedTensors> modelFeeds(const Model& model, const CheckSettings& settings, int round) {
  const std::vector<ValueId> inputs = inputsOf(model);
  const auto isGiven = [&](ValueId id) { return settings.inputs.contains(model[id].name); };
  const bool allGiven = std::ranges::all_of(
      inputs, [&](ValueId id) { return isGiven(id) || (model[id].initializer && !settings.inputs.empty()); });
  std::vector<NamedTensors> feeds(allGiven ? 1 : variants);
  for (int variant = 0; variant < std::ssize(feeds); ++variant) {
    const std::vector<double> noLandmarks;
    Filler filler(model, variant, noLandmarks);
    Sizer sizer(settings, round, variant,
                std::ranges::any_of(inputs, [&](ValueId id) { return mentions(model[id].name, {"past"}); }));
    std::map<std::string, Sizes> shapes = settings.shapes;
    for (const auto& [name, tensor] : settings.inputs) shapes[name] = tensor->sizes();
    for (const ValueId id : inputs) {
      const std::optional<Shape>& shape = model[id].facts.type.shape;
      if (shape && shapes.contains(model[id].name)) sizer.learn(*shape, shapes[model[id].name]);
    }
    for (const ValueId id : inputs) {
      const Value& input = model[id];
      TensorPtr data;
      if (isGiven(id)) {
        data = settings.inputs.at(input.name);
      } else if (input.initializer) {
        data = variant == 1 ? overridden(*input.initializer) : nullptr;
      } else {
        data = filler.fill(id, shapes.contains(input.name) ? shapes[input.name] : sizer.sizesOf(input, shapeOf(input)));
      }
      if (data) feeds[variant].push_back({input.name, std::move(data)});
    }
  }
  return feeds;
}

std::vector<NamedTensors> siteFeeds(const Model& model, const std::vector<ValueId>& values,
                                    const std::vector<double>& landmarks, const CheckSettings& settings, int round) {
  std::vector<NamedTensors> feeds(values.empty() ? 1 : variants);
  for (int variant = 0; variant < std::ssize(feeds); ++variant) {
    Filler filler(model, variant, landmarks);
    Sizer sizer(settings, round, variant);
    // Sizes first, since a computed shape has to agree with them.
    const auto sizes = mapped(values, [&](ValueId id) { return sizer.sizesOf(model[id], shapeOf(model[id])); });
    for (size_t i = 0; i < values.size(); ++i) {
      const Value& value = model[values[i]];
      const auto& elements = value.facts.elements;
      if (!elements || std::ranges::any_of(*elements, &Dim::isUnknown)) {
        feeds[variant].push_back({value.name, filler.fill(values[i], sizes[i])});
        continue;
      }
      const auto sizeOf = [&](const std::string& name) { return sizer.sizeOf(name, value, 2, 1); };
      const Sizes numbers = mapped(*elements, [&](Dim element) { return element.evaluate(sizeOf).value_or(1); });
      feeds[variant].push_back({value.name, Tensor::ofIntegers(value.facts.type.element, sizes[i], numbers)});
    }
  }
  return feeds;
}

std::string describeFeed(const NamedTensors& feed) {
  return join(
      mapped(feed, [](const NamedTensor& input) { return input.name + ": " + typeText(input.tensor->type()); }));
}

}  // namespace graft
