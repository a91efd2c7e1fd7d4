#include "core/verify/inputs.h"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

std::vector<ValueId> inputsAsDeclared(const Model& model) {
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

/// The shapes of the main graph's inputs in one run. They come before the data, since a length has to agree with them.
struct FeedShapes {
  FeedShapes(const Model& model, const CheckSettings& settings, Sizer::Style style)
      : inputs(inputsAsDeclared(model)),
        sizer(settings, withCache(model, inputs, std::move(style))),
        shapes(settings.shapes),
        hints(inputs.size()) {
    for (const auto& [name, tensor] : settings.inputs) shapes[name] = tensor->sizes();
    for (const ValueId id : inputs) {
      const std::optional<Shape>& shape = model[id].facts.type.shape;
      if (shape && shapes.contains(model[id].name)) sizer.learn(*shape, shapes[model[id].name]);
    }
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Value& input = model[inputs[i]];
      if (input.initializer) continue;
      addHints(hints[i], model, inputs[i]);
      if (!shapes.contains(input.name)) shapes[input.name] = sizer.sizesOf(input, hints[i]);
    }
  }

  static Sizer::Style withCache(const Model& model, const std::vector<ValueId>& inputs, Sizer::Style style) {
    style.hasCache = std::ranges::any_of(inputs, [&](ValueId id) { return mentions(model[id].name, {"past"}); });
    return style;
  }

  std::vector<ValueId> inputs;
  Sizer sizer;
  std::map<std::string, Sizes> shapes;
  std::vector<InputHints> hints;
};

struct Feed {
  NamedTensors tensors;
  int flags = 0;
};

Feed feedOf(const Model& model, const CheckSettings& settings, int variant, Sizer::Style style) {
  auto [inputs, sizer, shapes, hints] = FeedShapes(model, settings, std::move(style));
  Filler filler(variant, {}, sizer);
  NamedTensors feed;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& input = model[inputs[i]];
    TensorPtr data;
    if (settings.inputs.contains(input.name)) {
      data = settings.inputs.at(input.name);
    } else if (input.initializer) {
      data = variant == 1 ? overridden(*input.initializer) : nullptr;
    } else {
      data = filler.fill(input, sizer.withLimit(hints[i]), shapes[input.name]);
    }
    if (data) feed.push_back({input.name, std::move(data)});
  }
  return {std::move(feed), filler.flagCount()};
}

constexpr int mostFlagsCombined = 4;

}  // namespace

bool isFlag(const Value& value, const InputHints& hints) {
  return value.facts.type.element == DataType::Bool || !hints.comparedWith.empty();
}

int flagVariants(int flags) { return flags < 2 ? 0 : 1 << std::min(flags, mostFlagsCombined); }

TensorPtr Filler::fill(const Value& value, const InputHints& hints, const Sizes& sizes) {
  constexpr int64_t mostElements = int64_t{1} << 28U;
  const DataType type = value.facts.type.element;
  const int64_t count = elementCount(sizes).value_or(INT64_MAX);
  if (count > mostElements) fail("the input `{}` would be too large to generate", value.name);
  if (type == DataType::String) {
    std::vector<std::string> words(count);
    for (std::string& word : words) word = fmt::format("word {}", random_.between(0, 9));
    return Tensor::ofStrings(sizes, std::move(words));
  }
  if (!isPlain(type)) fail("Graft generates no {} data for `{}`", nameOf(type), value.name);
  const int64_t row = sizes.empty() ? 1 : std::max<int64_t>(sizes.back(), 1);
  const bool isMask = value.isInput && mentions(value.name, {"mask"}) && (!isFloat(type) || sizes.size() == 2);
  const bool isPosition =
      hints.indexesTokens || (value.isInput && isInteger(type) && mentions(value.name, {"position"}));
  std::string bytes(count * bitsOf(type) / 8, '\0');
  for (int64_t i = 0; i < count; ++i) {
    double number = 0;
    if (hints.length) {
      number = static_cast<double>(sizer_.evaluate(*hints.length, value));
    } else if (isMask) {
      const int64_t padding = variant_ % 2 == 1 && i >= count - row ? row / 3 : 0;
      number = i % row < row - padding ? 1 : 0;
    } else if (isPosition) {
      number = static_cast<double>(position(i, row, hints));
    } else if (count == 1 && isFlag(value, hints)) {
      number = decisive(hints);
    } else {
      number = isFloat(type) ? real() : static_cast<double>(whole(type, hints));
    }
    // A whole number over zero ends the runtime.
    storeNumber(type, bytes.data(), i, number == 0 && hints.divides && isInteger(type) ? 1 : number);
  }
  return Tensor::ofBytes(type, sizes, std::move(bytes));
}

// For a number that chooses a branch: what it is compared with, and both sides of that.
double Filler::decisive(const InputHints& hints) {
  const int flag = flags_++;
  if (combination_ >= 0) {
    // Each flag is the parity of other bits of the combination, so any two of 15 take all four pairs of values.
    constexpr std::array<unsigned, 15> masks{1, 2, 4, 8, 7, 11, 13, 14, 3, 5, 6, 9, 10, 12, 15};
    const int bit = std::popcount(static_cast<unsigned>(combination_) & masks[flag % masks.size()]) % 2;
    if (hints.comparedWith.empty()) return bit;
    return hints.comparedWith[0] + (bit == 0 ? 0 : hints.isOrderedAbove ? 1 : -1);
  }
  if (hints.comparedWith.empty()) return static_cast<double>((variant_ >> (flag % 2)) % 2);
  constexpr std::array<double, usualVariants> offsets{0, 1, -1, 0};
  return hints.comparedWith[variant_ % hints.comparedWith.size()] + offsets[variant_];
}

// They count up, and in every other variant each row starts somewhere else, as after a cache or padding.
int64_t Filler::position(int64_t index, int64_t row, const InputHints& hints) const {
  const int64_t limit = std::max<int64_t>(hints.indexLimit.value_or(INT64_MAX), 1);
  // A rotary kernel may take a single position for the first of many.
  const bool isStart = hints.indexesTokens && row == 1;
  const int64_t start = variant_ % 2 == 0 || isStart ? 0 : 3 + index / row % 4;
  return (start + index % row) % limit;
}

double Filler::real() {
  if (!landmarks_.empty() && variant_ % 2 == 1 && random_.uniform() < 0.5) {
    constexpr std::array factors{1.0, -1.0, 0.5, 2.0, -2.0, 0.0};
    return landmarks_[random_.between(0, std::ssize(landmarks_) - 1)] * factors[random_.between(0, factors.size() - 1)];
  }
  // One variant is positive, for roots and logarithms; for a site, one is small, for the sake of epsilons.
  if (variant_ == 2) return 0.1 + random_.uniform();
  const double spread = variant_ == 0 ? 1 : variant_ == 1 ? 4 : landmarks_.empty() ? 0.5 : 0.02;
  return random_.normal() * spread;
}

int64_t Filler::whole(DataType type, const InputHints& hints) {
  if (type == DataType::Bool) return random_.between(0, 1);
  if (hints.indexLimit) return random_.between(0, std::max<int64_t>(*hints.indexLimit - 1, 0));
  if (bitsOf(type) == 8) return random_.between(0, 255);
  // Its use is unknown: it may be a count, an index, a divisor or plain data.
  constexpr std::array<std::pair<int64_t, int64_t>, usualVariants> ranges{{{1, 4}, {-20, 20}, {0, 1}, {2, 9}}};
  return random_.between(
      nameOf(type).starts_with('u') ? std::max<int64_t>(ranges[variant_].first, 0) : ranges[variant_].first,
      ranges[variant_].second);
}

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
  const std::vector<ValueId> inputs = inputsAsDeclared(model);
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
  const std::vector<ValueId> inputs = inputsAsDeclared(model);
  const auto isGiven = [&](ValueId id) { return settings.inputs.contains(model[id].name); };
  const bool allGiven = std::ranges::all_of(
      inputs, [&](ValueId id) { return isGiven(id) || (model[id].initializer && !settings.inputs.empty()); });
  std::vector<NamedTensors> feeds;
  for (int variant = 0, count = 1; variant < count; ++variant) {
    Feed feed = feedOf(model, settings, variant, {round, variant >= usualVariants - 1 || round > 0 ? 1 : 2});
    if (!allGiven) count = usualVariants + flagVariants(feed.flags);
    feeds.push_back(std::move(feed.tensors));
  }
  return feeds;
}

NamedTensors distinctFeed(const Model& model, const CheckSettings& settings, int round) {
  return feedOf(model, settings, 0, {.round = round, .isDistinct = true}).tensors;
}

SizeEstimate::SizeEstimate(const Model& model, const CheckSettings& settings) {
  const FeedShapes feed(model, settings, {.batch = 2});
  sizes_ = feed.sizer.sizes();
  for (const auto& [name, sizes] : feed.shapes)
    inputBytes_ += sizeof(float) * std::min<int64_t>(elementCount(sizes).value_or(INT64_MAX), INT32_MAX);
}

uint64_t SizeEstimate::bytesOf(const Value& value) const {
  const Type& type = value.facts.type;
  bool isKnown = type.shape.has_value();
  Sizes sizes;
  for (const Dim& size : type.shape.value_or(Shape())) {
    const std::optional<int64_t> number = size.evaluate([&](const std::string& name) {
      isKnown &= sizes_.contains(name);
      return isKnown ? sizes_.at(name) : 1;
    });
    isKnown &= number.has_value();
    sizes.push_back(number.value_or(1));
  }
  // The first layers of a network for images are about this much larger than its input.
  constexpr uint64_t usualGrowth = 8;
  if (!isKnown) return usualGrowth * inputBytes_;
  return std::min<int64_t>(elementCount(sizes).value_or(INT64_MAX), INT32_MAX) * std::max(bitsOf(type.element) / 8, 1);
}

std::string describeFeed(const NamedTensors& feed) {
  return join(
      mapped(feed, [](const NamedTensor& input) { return input.name + ": " + typeText(input.tensor->type()); }));
}

}  // namespace graft
