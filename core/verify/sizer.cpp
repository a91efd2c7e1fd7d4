#include "core/verify/sizer.h"

#include <array>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/graph/size_kind.h"

namespace graft {
namespace {

constexpr std::array<int64_t, feedRounds> lengths{5, 16, 512, 256, 1};
constexpr std::array<int64_t, feedRounds> sides{64, 224, 48, 320, 32};

const Shape& shapeOf(const Value& value) {
  if (value.facts.type.composite) fail("the input `{}` is not a plain tensor", value.name);
  if (value.facts.type.element == DataType::Unknown) fail("the type of `{}` is not known", value.name);
  if (!value.facts.type.shape)
    fail("the rank of `{}` is not known{}", value.name, value.isInput ? "; give its shape or its data" : "");
  return *value.facts.type.shape;
}

/// An inner size such as "(h-3)/32" would be 0 for the small numbers that were chosen for `names`. They grow until it
/// is as large as they were.
int64_t grownToFill(Dim size, const std::vector<std::string>& names, std::map<std::string, int64_t>& chosen) {
  constexpr int64_t largestStep = 1 << 16;
  constexpr int mostSteps = 8192;
  const auto current = [&] {
    return size.evaluate([&](const std::string& name) { return chosen.at(name); }).value_or(1);
  };
  const int64_t step = std::min(size.largestDivisor(), largestStep);
  int64_t wanted = names.empty() || !isLength(size) ? 0 : INT64_MAX;
  for (const std::string& name : names) wanted = std::min(wanted, chosen.at(name));
  for (int i = 0; i < mostSteps && wanted > 0 && current() < wanted; ++i) {
    for (const std::string& name : names) chosen.at(name) += step;
  }
  return std::max<int64_t>(current(), 0);
}

}  // namespace

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
  const std::string lower = lowerCase(name);
  return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

void Sizer::learn(const Shape& shape, const Sizes& sizes) {
  for (size_t i = 0; i < shape.size() && shape.size() == sizes.size(); ++i)
    shape[i].evaluate([&](const std::string& name) { return sizes_.try_emplace(name, sizes[i]).first->second; });
}

Sizes Sizer::sizesOf(const Value& value, const InputHints& hints) {
  const Shape& shape = shapeOf(value);
  Sizes sizes;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::string> fresh;
    shape[axis].evaluate([&](const std::string& name) {
      // A kernel reads past the end of a cache that lacks a row for some position.
      if (hints.isRotaryCache && axis == 0) {
        int64_t longest = lengths[style_.round];
        for (const auto& [other, known] : sizes_) longest = std::max(longest, known);
        sizes_.try_emplace(name, 2 * longest + 16);
      }
      const bool isNew = !sizes_.contains(name);
      const int64_t chosen = sizeOf(name, value, shape.size(), axis);
      if (isNew) fresh.push_back(name);
      return chosen;
    });
    sizes.push_back(grownToFill(shape[axis], fresh, sizes_));
  }
  return sizes;
}

int64_t Sizer::evaluate(Dim size, const Value& value) {
  return size.evaluate([&](const std::string& name) { return sizeOf(name, value, 2, 1); }).value_or(1);
}

InputHints Sizer::withLimit(InputHints hints) const {
  bool isChosen = true;
  const std::optional<int64_t> size = hints.indexedSize.evaluate([&](const std::string& name) {
    isChosen &= sizes_.contains(name);
    return isChosen ? sizes_.at(name) : 1;
  });
  if (size && isChosen) hints.indexLimit = std::min(hints.indexLimit.value_or(INT64_MAX), *size);
  return hints;
}

int64_t Sizer::sizeOf(const std::string& name, const Value& value, size_t rank, size_t axis) {
  const auto found = sizes_.find(name);
  return found != sizes_.end() ? found->second : sizes_[name] = choose(name, value, rank, axis);
}

int64_t Sizer::choose(const std::string& name, const Value& value, size_t rank, size_t axis) {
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
  const size_t ordinal = symbols_++;
  if (style_.sizeOf) return style_.sizeOf(ordinal);
  if (mentions(name, {"batch"}) || (axis == 0 && rank > 1 && !style_.isDistinct)) return style_.batch;
  const int64_t length = lengths[style_.round];
  const int64_t past = length + (style_.isDistinct ? 2 : 0);
  if (mentions(name, {"total"}) || (style_.hasCache && mentions(value.name, {"mask"}) && axis + 1 == rank))
    return length + past;
  const bool isImage = rank >= 4 && axis >= 2 && !style_.hasCache && value.isInput && !mentions(name, {"seq", "len"});
  // Most networks halve an image five times.
  if (isImage) return sides[style_.round] + (style_.isDistinct ? 32 * sides_++ : 0);
  // It is most likely a batch, and each further sample costs as much as a run.
  if (axis == 0 && rank > 1) return style_.hasCache ? 1 : ++firstAxes_;
  // The long rounds are for audio, which runs along the last axis.
  if (style_.round >= 2 && axis + 1 < rank) return 1;
  if (style_.hasCache) return mentions(value.name, {"past"}) ? past : length;
  return length + (style_.isDistinct ? 2 * lengths_++ : 0);
}

}  // namespace graft
