#include "core/verify/site_feeds.h"

#include <cmath>
#include <utility>

#include "core/base/algorithm.h"
#include "core/ops/contents.h"
#include "core/verify/inputs.h"

namespace graft {
namespace {

enum class Values : uint8_t {
  Usual,
  Zero,
  Tiny,
  Tied,
  Negative,
  AroundLandmarks,
  Wide,
  Offset,
  Huge,
  Infinite,
  NotANumber
};

struct FeedPlan {
  Values values = Values::Usual;
  int variant = 0;
  Sizer::Style sizes;
  bool hasRealSizes = false;
};

class HardValues {
 public:
  HardValues(Values kind, const SiteTraits& traits, uint64_t seed) : kind_(kind), traits_(traits), random_(seed) {}

  TensorPtr make(const SiteInput& input, const TensorPtr& usual) {
    const DataType type = usual->element();
    if (!isPlain(type) || input.hints.length || input.hints.indexesTokens) return usual;
    if (isFloat(type)) {
      // Nothing shows that the site could ever get such numbers.
      if (input.range.isGuess && (kind_ == Values::Offset || kind_ == Values::Huge || kind_ == Values::Infinite))
        return HardValues(Values::Wide, traits_, 1).make(input, usual);
      std::vector<double> numbers = usual->numbers();
      const auto scale = anyOf<double>({1e-3, 1e-6, 1e-9});
      for (double& number : numbers) number = within(input.range, real(number, scale, type, input.range.isOpen()));
      return Tensor::ofNumbers(type, usual->sizes(), numbers);
    }
    Sizes numbers = usual->integers();
    for (int64_t& number : numbers) number = whole(number, type, input);
    return Tensor::ofIntegers(type, usual->sizes(), numbers);
  }

 private:
  template <class T>
  T anyOf(const std::vector<T>& items) {
    return items[random_.between(0, std::ssize(items) - 1)];
  }
  bool sometimes() { return random_.between(0, 2) == 0; }

  /// A third of what lies outside goes to the end of the range, and the rest into it.
  double within(const ValueRange& range, double x) {
    if (x < range.low || x > range.high) {
      const double end = std::clamp(x, range.low, range.high);
      const double depth =
          std::isfinite(range.high - range.low) ? random_.uniform() * (range.high - range.low) : std::abs(x - end);
      x = sometimes() || std::isinf(depth) ? end : x < end ? end + depth : end - depth;
    }
    return range.isWhole ? std::round(x) : x;
  }

  double real(double usual, double tinyScale, DataType type, bool isOpen) {
    const double largest = type == DataType::Float16 ? 6e4 : 1e12;
    switch (kind_) {
      case Values::Usual: return usual;
      case Values::Zero: return 0;
      case Values::Tiny: return random_.normal() * (type == DataType::Float16 ? 1e-2 : tinyScale);
      case Values::Tied: return anyOf<double>({-1, 0, 1, 1, 1.5, 2.5, 2.5, -0.5});
      case Values::Negative: return -0.1 - 3 * std::abs(random_.normal());
      case Values::AroundLandmarks:
        return std::clamp(anyOf(traits_.landmarks) * anyOf<double>({1, 1, -1, 0.99, 1.01, 0.5, 2, -2, 10}), -largest,
                          largest);
      case Values::Wide: return random_.normal() * 15;
      case Values::Offset: return random_.normal() + (type == DataType::Float16 ? 30 : 3000);
      case Values::Huge: return random_.normal() * anyOf<double>({1e2, 1e3, type == DataType::Float16 ? 1e3 : 1e6});
      case Values::Infinite: return isOpen && sometimes() ? anyOf<double>({INFINITY, -INFINITY}) : usual;
      case Values::NotANumber: return isOpen && sometimes() ? NAN : usual;
    }
    return usual;
  }

  int64_t whole(int64_t usual, DataType type, const SiteInput& input) {
    // The ends of 64 bits have no double, so they stay a little inside.
    constexpr double largest = 0x1p62;
    const ValueRange range{std::max(input.range.low, -largest), std::min(input.range.high, largest), true};
    auto x = static_cast<double>(usual);
    if (const std::optional<int64_t> limit = input.hints.indexLimit) {
      if (kind_ == Values::Negative) x -= static_cast<double>(*limit);
    } else if (type == DataType::Bool) {
      if (kind_ == Values::Zero || kind_ == Values::Wide) x = kind_ == Values::Zero ? 0 : 1;
    } else if (kind_ == Values::Zero || kind_ == Values::Tied || kind_ == Values::Negative) {
      x = kind_ == Values::Zero
              ? 0
              : static_cast<double>(kind_ == Values::Tied ? random_.between(-1, 1) : random_.between(-9, -1));
    } else if (kind_ == Values::AroundLandmarks && !input.isSize) {
      x = anyOf(traits_.landmarks) + static_cast<double>(random_.between(-1, 1));
    } else if (kind_ == Values::Wide && !input.isSize) {
      x = anyOf<double>({127, 128, 255, 256, 1000, -128, -129, 32768, 70000});
    } else if (kind_ == Values::Huge && !input.isSize) {
      // Whole numbers that no double has.
      if (range.high >= largest && random_.between(0, 3) == 0)
        return anyOf<int64_t>({(1LL << 53U) + 1, (1LL << 62U) - 1});
      // The lowest number over -1 ends the runtime.
      x = anyOf<double>({range.low + 1, range.high, 0x1p24 + 1, 0x1p31});
    }
    if (x < range.low || x > range.high)
      x = range.high - range.low < 16 ? within(range, x) : std::clamp(x, range.low, range.high);
    return x == 0 && input.hints.divides ? 1 : static_cast<int64_t>(x);
  }

  Values kind_;
  const SiteTraits& traits_;
  Random random_;
};

/// Repeats the elements of `block` to fill these sizes.
TensorPtr tiled(const Tensor& block, const Sizes& sizes) {
  const Bytes part = block.bytes();
  const size_t length = elementCount(sizes).value() * bitsOf(block.element()) / 8;
  std::string bytes;
  bytes.reserve(length);
  while (bytes.size() < length) bytes.append(*part, 0, length - bytes.size());
  return Tensor::ofBytes(block.element(), sizes, std::move(bytes));
}

/// A rewrite may rest on what inference knows of a small value's elements.
TensorPtr withKnownElements(const TensorPtr& drawn, const Value& value, Sizer& sizer) {
  const std::optional<Contents> known = contentsOf({&value.facts});
  if (!known || std::ssize(*known) != drawn->count()) return drawn;
  const DataType type = drawn->element();
  std::string bytes = *drawn->bytes();
  for (size_t i = 0; i < known->size(); ++i) {
    const Dim element = (*known)[i];
    if (element.isUnknown()) continue;
    if (isFloat(type)) {
      storeNumber(type, bytes.data(), i, numberOf(type, element));
    } else {
      storeInteger(type, bytes.data(), i, sizer.evaluate(element, value));
    }
  }
  return Tensor::ofBytes(type, drawn->sizes(), std::move(bytes));
}

Sizes sizesOf(const SiteInput& input, Sizer& sizer, bool areReal) {
  return areReal ? input.real->sizes() : sizer.sizesOf(*input.value, input.hints);
}

/// Nothing where an input would have more than `mostElements`.
std::optional<NamedTensors> feedOf(const std::vector<SiteInput>& inputs, const SiteTraits& traits, const FeedPlan& plan,
                                   const CheckSettings& settings, uint64_t seed, int64_t mostElements) {
  // Drawing a number costs more than running it. The block's length is a prime, so that no two rows are alike.
  constexpr int64_t block = 65'521;
  Sizer sizer(settings, plan.sizes);
  // Sizes first, since a computed shape has to agree with them.
  const auto sizes = mapped(inputs, [&](const SiteInput& input) { return sizesOf(input, sizer, plan.hasRealSizes); });
  if (std::ranges::any_of(sizes,
                          [&](const Sizes& own) { return elementCount(own).value_or(INT64_MAX) > mostElements; }))
    return std::nullopt;
  std::vector<double> landmarks = traits.landmarks;
  std::erase_if(landmarks, [](double number) { return std::abs(number) > 1e3; });
  Filler filler(plan.variant, std::move(landmarks), sizer);
  HardValues hard(plan.values, traits, seed);
  NamedTensors feed;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& value = *inputs[i].value;
    const DataType type = value.facts.type.element;
    if (plan.hasRealSizes && (!isFloat(type) || value.facts.contents)) {
      feed.push_back({value.name, inputs[i].real});  // It may be a shape or an index, which has to fit those sizes.
    } else if (isFloat(type) && isPlain(type) && elementCount(sizes[i]) > block) {
      feed.push_back({value.name, tiled(*hard.make(inputs[i], filler.fill(value, {}, {block})), sizes[i])});
    } else {
      SiteInput input = inputs[i];
      input.hints = sizer.withLimit(input.hints);
      const TensorPtr drawn = hard.make(input, filler.fill(value, input.hints, sizes[i]));
      feed.push_back({value.name, withKnownElements(drawn, value, sizer)});
    }
  }
  return feed;
}

std::vector<FeedPlan> otherSizes(size_t symbols, const SiteTraits& traits, Hardness hardness) {
  constexpr size_t mostSingledOut = 4;
  std::vector<FeedPlan> plans;
  const auto add = [&](std::function<int64_t(size_t)> sizeOf) {
    plans.push_back({.sizes = {.sizeOf = std::move(sizeOf)}});
  };
  if (symbols == 0) return plans;
  add([](size_t i) { return static_cast<int64_t>(3 + 2 * i); });
  add([symbols](size_t i) { return static_cast<int64_t>(2 + 2 * (symbols - std::min(i, symbols))); });
  add([](size_t) { return 1; });
  if (hardness != Hardness::Full) return plans;
  add([](size_t) { return 7; });
  add([](size_t) { return 8; });
  std::vector<int64_t> singular{1};
  if (!traits.mishandlesEmpty) singular.push_back(0);
  constexpr double longest = 5000;
  double largest = 0;
  for (const double number : traits.landmarks) {
    if (number == std::floor(number) && std::abs(number) <= longest) largest = std::max(largest, std::abs(number));
  }
  singular.push_back(static_cast<int64_t>(largest) + 1);
  for (const int64_t size : singular) {
    for (size_t chosen = 0; chosen < std::min(symbols, mostSingledOut); ++chosen)
      add([=](size_t i) { return i == chosen ? size : 4; });
  }
  add([size = singular.back()](size_t) { return size; });
  return plans;
}

/// Those that show the most faults come first, since a large site gets only a few.
std::vector<Values> hardKinds(const SiteTraits& traits, Hardness hardness) {
  using enum Values;
  if (hardness != Hardness::Full) return {Tiny, Tied, Negative};
  std::vector kinds{AroundLandmarks, traits.hasFusedKernel ? Wide : Huge, Tiny, Tied, Zero, Negative};
  if (traits.testsForNaN) kinds.push_back(NotANumber);
  if (!traits.hasFusedKernel && !traits.clipsInfinity) kinds.push_back(Infinite);
  if (!traits.hasFusedKernel) kinds.insert(kinds.end(), {Offset, Wide});
  return kinds;
}

}  // namespace

NamedTensors realFeed(const std::vector<SiteInput>& inputs, double factor) {
  return mapped(inputs, [&](const SiteInput& input) -> NamedTensor {
    const DataType type = input.real->element();
    if (factor == 1 || input.value->facts.contents || !isFloat(type) || !isPlain(type))
      return {input.value->name, input.real};
    const double largest = type == DataType::Float16 ? 6e4 : 1e30;
    // What is that large already hides a key, and stays as it is.
    const auto larger = [&](double x) {
      return std::abs(x * factor) < largest ? std::clamp(x * factor, input.range.low, input.range.high) : x;
    };
    return {input.value->name, Tensor::ofNumbers(type, input.real->sizes(), mapped(input.real->numbers(), larger))};
  });
}

void forEachSiteFeed(const std::vector<SiteInput>& inputs, const SiteTraits& traits, Hardness hardness, SiteSizes sizes,
                     const CheckSettings& settings, const std::function<bool(std::vector<NamedTensors>)>& use) {
  if (inputs.empty()) {
    use({{}});
    return;
  }
  const bool areReal = sizes == SiteSizes::Real;
  const int round = sizes == SiteSizes::Larger ? 1 : 0;
  const Sizer::Style usual{round, round > 0 ? 1 : 2};
  Sizer sizer(settings, usual);
  int64_t elements = 1;
  int flags = 0;
  for (const SiteInput& input : inputs) {
    const int64_t count = elementCount(sizesOf(input, sizer, areReal)).value_or(0);
    elements += std::min<int64_t>(count, INT32_MAX);
    flags += count == 1 && isFlag(*input.value, input.hints) ? 1 : 0;
  }

  std::vector<FeedPlan> plans{{Values::Usual, 0, usual, areReal}};
  const auto addHardValues = [&] {
    for (const Values kind : hardKinds(traits, hardness)) plans.push_back({kind, 0, usual, areReal});
  };
  if (hardness == Hardness::Full) addHardValues();
  for (int variant = 1; variant < usualVariants; ++variant)
    plans.push_back({Values::Usual, variant, {round, variant + 1 == usualVariants ? 1 : usual.batch}, areReal});
  if (hardness != Hardness::Usual) {
    const std::vector<FeedPlan> resized = otherSizes(sizer.symbolCount(), traits, hardness);
    // The first has odd sizes, and all different.
    if (!resized.empty()) plans.insert(plans.begin() + 1, resized[0]);
    append(plans, std::span(resized).subspan(resized.empty() ? 0 : 1));
    for (int variant = 0; variant < flagVariants(flags); ++variant)
      plans.push_back({Values::Usual, usualVariants + variant, usual, areReal});
    // A few elements may all miss what matters.
    const int64_t repeats = hardness == Hardness::Full ? std::min<int64_t>(200 / elements, 6) - 1 : 1;
    for (int64_t i = 0; i < repeats; ++i) addHardValues();
  }
  const auto [budget, fewest] = hardness == Hardness::Full ? std::pair(1 << 24, 8) : std::pair(1 << 17, 1);
  plans.resize(std::min<size_t>(std::max<int64_t>(budget / elements, fewest), plans.size()));

  constexpr int64_t mostAtOnce = 1 << 22;
  std::vector<NamedTensors> feeds;
  for (size_t i = 0; i < plans.size(); ++i) {
    constexpr int64_t largestInput = int64_t{1} << 28U;
    const int64_t most = plans[i].sizes.sizeOf ? std::clamp<int64_t>(elements, 1 << 20, largestInput) : largestInput;
    if (auto feed = feedOf(inputs, traits, plans[i], settings, i + 1, most)) feeds.push_back(std::move(*feed));
    const bool isFull = i + 1 == plans.size() || std::ssize(feeds) * elements >= mostAtOnce;
    if (isFull && !feeds.empty() && !use(std::exchange(feeds, {}))) return;
  }
}

}  // namespace graft
