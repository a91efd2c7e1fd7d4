#include "core/verify/magnitudes.h"

#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace graft {
namespace {

constexpr int exponentBias = 1023;
/// How many numbers have each exponent of a double, as that is stored. Zeros come first.
using Histogram = std::array<int64_t, 2048>;

int binOf(double x) { return static_cast<int>(std::bit_cast<uint64_t>(std::abs(x)) >> 52U); }
double startOf(int bin) { return std::ldexp(1, bin - exponentBias); }

/// Masks start at -10,000, and stand far apart from the numbers that they hide. Those at the end of a type always
/// count.
double startOfMasks(const Histogram& counts, int lastBin, DataType type) {
  constexpr int gap = 8;
  const double endOfType = type == DataType::Float16 ? 6e4 : 1e30;
  const auto holdsAny = [&](int from, int to) { return std::reduce(&counts[from], &counts[to]) > 0; };
  for (int bin = binOf(1e4); bin <= std::min(lastBin, binOf(endOfType)); ++bin) {
    if (counts[bin] > 0 && !holdsAny(bin - gap, bin) && holdsAny(0, bin - gap))
      return std::min(startOf(bin), endOfType);
  }
  return endOfType;
}

}  // namespace

Magnitudes magnitudesOf(DataType type, const std::string& bytes, int64_t count) {
  Histogram counts{};
  int firstBin = counts.size();
  int lastBin = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int bin = binOf(loadNumber(type, bytes.data(), i));
    ++counts[bin];
    if (bin > 0) firstBin = std::min(firstBin, bin);
    lastBin = std::max(lastBin, bin);
  }
  Magnitudes result{.masked = startOfMasks(counts, lastBin, type)};
  int64_t notZero = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double x = loadNumber(type, bytes.data(), i);
    if (!(std::abs(x) < result.masked)) continue;
    result.low = std::min(result.low, x);
    result.high = std::max(result.high, x);
    notZero += binOf(x) > 0 ? 1 : 0;
  }
  for (int64_t bin = firstBin, below = 0; notZero > 0 && below <= notZero / 20; below += counts[bin++])
    result.small = std::min(1.5 * startOf(static_cast<int>(bin)), result.largest());
  return result;
}

}  // namespace graft
