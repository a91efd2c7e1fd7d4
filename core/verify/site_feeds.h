// Inputs for one site: ordinary ones, and the hard values and sizes at which a plausible rule turns out wrong.
#pragma once

#include "core/verify/input_hints.h"
#include "core/verify/value_range.h"
#include "core/verify/verification.h"

namespace graft {

struct SiteInput {
  const Value* value;
  InputHints hints;
  ValueRange range;
  /// See SiteTraits::sizeInputs.
  bool isSize = false;
  /// What it held in a run of the model, if that is known.
  TensorPtr real;
};

/// What the nodes of a site, before and after, say of where to look.
struct SiteTraits {
  /// Its constants and attributes that are single numbers or short lists.
  std::vector<double> landmarks;
  /// It may tell a NaN from a number.
  bool testsForNaN = false;
  /// The values whose whole numbers may be taken for sizes, so that a huge one would exhaust the memory.
  std::vector<ValueId> sizeInputs;
  /// A Clip that lacks a bound, and so turns an infinity into the largest number.
  bool clipsInfinity = false;
  /// A fused kernel that may lose digits on huge values, and that centring() does not mend.
  bool hasFusedKernel = false;
  /// A kernel that fails on an empty tensor, or gives another shape than the specification.
  bool mishandlesEmpty = false;
};

enum class Hardness : uint8_t {
  Usual,
  /// Also tiny, tied and negative values, and other sizes.
  Moderate,
  /// Also huge values, the ends of types, what is not finite, and sizes of 0 and past the site's constants.
  Full,
};

/// The values of a real run, which all inputs must have, with the floats made `factor` times larger within their
/// ranges.
NamedTensors realFeed(const std::vector<SiteInput>& inputs, double factor = 1);

/// Where a site's symbolic sizes come from: a round of the Sizer, or the real run.
enum class SiteSizes : uint8_t { Small, Real, Larger };

/// Passes feeds to `use`, a few at a time, until it returns false. Each stays within its input's range. Large inputs
/// get fewer. Throws where a type or a rank is unknown.
void forEachSiteFeed(const std::vector<SiteInput>& inputs, const SiteTraits& traits, Hardness hardness, SiteSizes sizes,
                     const CheckSettings& settings, const std::function<bool(std::vector<NamedTensors>)>& use);

}  // namespace graft
