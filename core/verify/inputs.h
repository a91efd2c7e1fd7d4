// Seeded inputs for numeric checks. The same model and settings give the same inputs on every machine.
#pragma once

#include "core/graph/model.h"
#include "core/verify/sizer.h"
#include "core/verify/verification.h"

namespace graft {

/// Numbers that do not depend on the standard library's distributions, which differ between its makers.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}
  /// From 0 up to, but not including, 1.
  double uniform();
  double normal();
  /// Both ends included.
  int64_t between(int64_t low, int64_t high);

 private:
  uint64_t state_;
};

/// Throws where the settings name an input that the model lacks, or give data that does not fit.
void checkSettings(const Model& model, const CheckSettings& settings);

/// Feeds for the main graph, in one of `feedRounds`. Throws where an input's type or rank is unknown.
std::vector<NamedTensors> modelFeeds(const Model& model, const CheckSettings& settings, int round);
/// One more, in which no two lengths are equal. Many a model refuses it.
NamedTensors distinctFeed(const Model& model, const CheckSettings& settings, int round);

/// About how large a model's values are in a run on its first feeds.
class SizeEstimate {
 public:
  /// Throws as modelFeeds() does.
  SizeEstimate(const Model& model, const CheckSettings& settings);
  uint64_t bytesOf(const Value& value) const;

 private:
  std::map<std::string, int64_t> sizes_;
  uint64_t inputBytes_ = 0;
};

constexpr int usualVariants = 4;
/// Whether a value of one element may choose a branch.
bool isFlag(const Value& value, const InputHints& hints);
/// How many variants follow the usual ones, to give each of so many flags its values independently of the others.
int flagVariants(int flags);

/// Fills values with ordinary numbers. Each variant has another spread.
class Filler {
 public:
  /// Some floats lie on and around `landmarks`.
  Filler(int variant, std::vector<double> landmarks, Sizer& sizer)
      : variant_(variant % usualVariants),
        combination_(variant - usualVariants),
        landmarks_(std::move(landmarks)),
        sizer_(sizer),
        random_(variant + 1) {}

  TensorPtr fill(const Value& value, const InputHints& hints, const Sizes& sizes);
  /// How many of the values so far were single numbers that may choose a branch.
  int flagCount() const { return flags_; }

 private:
  double decisive(const InputHints& hints);
  int64_t position(int64_t index, int64_t row, const InputHints& hints) const;
  double real();
  int64_t whole(DataType type, const InputHints& hints);

  int variant_;
  /// Of the flags. Negative in the usual variants.
  int combination_;
  std::vector<double> landmarks_;
  Sizer& sizer_;
  Random random_;
  int flags_ = 0;
};

/// "x: float 2×3, mask: int64 2×7".
std::string describeFeed(const NamedTensors& feed);

}  // namespace graft
