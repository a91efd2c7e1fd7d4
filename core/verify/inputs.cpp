#include "core/verify/inputs.h"

#include <array>
#include <cmath>
#include <numbers>

#include "core/base/algorithm.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace graft {
namespace {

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

NamedTensors feedOf(const Model& model, const CheckSettings& settings, int variant, Sizer::Style style) {
  const std::vector<ValueId> inputs = inputsOf(model);
  style.hasCache = std::ranges::any_of(inputs, [&](ValueId id) { return mentions(model[id].name, {"past"}); });
  Sizer sizer(settings, std::move(style));
  std::map<std::string, Sizes> shapes = settings.shapes;
  for (const auto& [name, tensor] : settings.inputs) shapes[name] = tensor->sizes();
  for (const ValueId id : inputs) {
    const std::optional<Shape>& shape = model[id].facts.type.shape;
    if (shape && shapes.contains(model[id].name)) sizer.learn(*shape, shapes[model[id].name]);
  }
  // Sizes first, since a length has to agree with them.
  std::vector<InputHints> hints(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& input = model[inputs[i]];
    if (input.initializer) continue;
    addHints(hints[i], model, inputs[i]);
    if (!shapes.contains(input.name)) shapes[input.name] = sizer.sizesOf(input, hints[i]);
  }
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
      data = filler.fill(input, hints[i], shapes[input.name]);
    }
    if (data) feed.push_back({input.name, std::move(data)});
  }
  return feed;
}

}  // namespace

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

// For a number that chooses a branch: what it is compared with, and both sides of that.
double Filler::decisive(const InputHints& hints) {
  if (hints.comparedWith.empty()) return static_cast<double>((variant_ >> (flags_++ % 2)) % 2);
  constexpr std::array<double, usualVariants> offsets{0, 1, -1, 0};
  return hints.comparedWith[variant_ % hints.comparedWith.size()] + offsets[variant_];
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
  std::vector<NamedTensors> feeds(allGiven ? 1 : usualVariants);
  for (int variant = 0; variant < std::ssize(feeds); ++variant)
    feeds[variant] = feedOf(model, settings, variant, {round, variant == usualVariants - 1 || round > 0 ? 1 : 2});
  return feeds;
}

NamedTensors distinctFeed(const Model& model, const CheckSettings& settings, int round) {
  return feedOf(model, settings, 0, {.round = round, .isDistinct = true});
}

std::string describeFeed(const NamedTensors& feed) {
  return join(
      mapped(feed, [](const NamedTensor& input) { return input.name + ": " + typeText(input.tensor->type()); }));
}

}  // namespace graft
