#pragma once

#include "core/verify/input_hints.h"
#include "core/verify/verification.h"

namespace graft {

/// Valid sizes are a guess, so there are several rounds of feeds, to be tried until the model runs.
constexpr int feedRounds = 5;

/// Chooses a size for each symbol, the same wherever it appears. The user's own sizes come first.
class Sizer {
 public:
  struct Style {
    int round = 0;
    int64_t batch = 1;
    /// Whether the model has past keys and values.
    bool hasCache = false;
    /// Each length and each side of an image gets another size.
    bool isDistinct = false;
    /// If set, it chooses instead: for the first symbol that is met, the second, and so on.
    std::function<int64_t(size_t ordinal)> sizeOf;
  };

  Sizer(const CheckSettings& settings, Style style) : sizes_(settings.dims), style_(std::move(style)) {}

  void learn(const Shape& shape, const Sizes& sizes);
  /// Throws where the value's type or rank is unknown.
  Sizes sizesOf(const Value& value, const InputHints& hints);
  /// For a size that is part of a value's contents.
  int64_t evaluate(Dim size, const Value& value);
  /// The same hints, with the symbolic size of a table as their limit, if that size has been chosen.
  InputHints withLimit(InputHints hints) const;
  size_t symbolCount() const { return symbols_; }
  /// Of the symbols that were met so far.
  const std::map<std::string, int64_t>& sizes() const { return sizes_; }

 private:
  int64_t sizeOf(const std::string& name, const Value& value, size_t rank, size_t axis);
  int64_t choose(const std::string& name, const Value& value, size_t rank, size_t axis);

  std::map<std::string, int64_t> sizes_;
  Style style_;
  size_t symbols_ = 0;
  int64_t lengths_ = 0, sides_ = 0, firstAxes_ = 0;
};

/// Whether a name has one of these words in it, in any case.
bool mentions(const std::string& name, std::initializer_list<std::string_view> words);

}  // namespace graft
