#include "core/verify/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/base/algorithm.h"
#include "core/verify/magnitudes.h"

namespace graft {
namespace {

double defaultTolerance(DataType type, double slack, bool isStrict) {
  switch (type) {
    case DataType::Float16: return slack > 1 ? 2e-2 : isStrict ? 4e-3 : 1e-2;
    case DataType::BFloat16: return isStrict && slack == 1 ? 3e-2 : 8e-2;
    // Attributes such as epsilon are floats, so a double model is seldom more exact than that.
    case DataType::Double: return 1e-6 * slack;
    default: return 1e-4 * slack;
  }
}

/// How many times as far as the noise has moved a result, it may lie off.
constexpr int margin = 4;

}  // namespace

void Scatter::add(const RunResult& exact, const RunResult& noisy, bool isUnbounded) {
  for (const auto& [name, tensor] : noisy.outputs) {
    const NamedTensor* found = findNamed(exact.outputs, name);
    const DataType type = tensor->element();
    if (!found || !isPlain(type)) continue;
    OfTensor& own = tensors_[name];
    own.distances.resize(found->tensor->count());
    if (tensor->sizes() != found->tensor->sizes()) {
      own.countChange = std::max(own.countChange, std::abs(tensor->count() - found->tensor->count()));
      continue;
    }
    const Bytes a = found->tensor->bytes();
    const Bytes b = tensor->bytes();
    for (int64_t i = 0; i < tensor->count(); ++i) {
      const double before = loadNumber(found->tensor->element(), a->data(), i);
      const double after = loadNumber(type, b->data(), i);
      if (before == after) continue;
      const double moved = std::abs(before - after);
      own.distances[i] = std::max(own.distances[i], isUnbounded || std::isnan(moved) ? INFINITY : moved);
    }
  }
}

const Scatter::OfTensor* Scatter::find(const std::string& name) const {
  const auto found = tensors_.find(name);
  return found == tensors_.end() ? nullptr : &found->second;
}

bool hasInfinity(const Tensor& tensor) {
  constexpr int64_t mostRead = 1 << 20;
  if (!isFloat(tensor.element()) || !isPlain(tensor.element()) || (tensor.file() && tensor.count() > mostRead))
    return false;
  const Bytes data = tensor.bytes();
  for (int64_t i = 0; i < tensor.count(); ++i) {
    if (std::isinf(loadNumber(tensor.element(), data->data(), i))) return true;
  }
  return false;
}

void Comparison::differ(std::string difference, bool inKind, std::optional<Mismatch> mismatch) {
  differsInKind_ |= inKind;
  if (!agrees()) return;
  difference_ = std::move(difference);
  mismatch_ = std::move(mismatch);
}

void Comparison::noteRange(const std::string& name, const Reading& reading) {
  if (reading.low > reading.high) return;
  auto& [least, most] = ranges_.try_emplace(name, reading.low, reading.high).first->second;
  least = std::min(least, reading.low);
  most = std::max(most, reading.high);
  informative_ |= most - least > 10 * reading.tolerance;
}

void Comparison::add(const std::string& name, const RunResult& wanted, const RunResult& found, const NoisyRuns& noisy) {
  const auto belongs = [&](const NamedTensor& item) {
    return item.name == name || (item.name.ends_with(']') && item.name.starts_with(name + "["));
  };
  for (const NamedTensor& item : wanted.outputs) {
    if (!belongs(item)) continue;
    const NamedTensor* other = findNamed(found.outputs, item.name);
    add(item.name, item.tensor, other ? other->tensor : nullptr, noisy);
  }
  if (std::ranges::count_if(found.outputs, belongs) > std::ranges::count_if(wanted.outputs, belongs))
    differ(name + " has more elements", true);
}

void Comparison::add(const std::string& name, const TensorPtr& wanted, const TensorPtr& found, const NoisyRuns& noisy) {
  const DataType type = wanted->element();
  const auto scatter = [&] { return noisy && agrees() ? noisy().find(name) : nullptr; };
  if (!found || found->element() != type || found->sizes() != wanted->sizes()) {
    // A count of detections may hang on the last digit of a score.
    const auto* moved = found && found->element() == type && found->count() != wanted->count() ? scatter() : nullptr;
    if (moved && std::abs(found->count() - wanted->count()) <= margin * moved->countChange) return;
    differ(fmt::format("{} was {} and is now {}", name, typeText(wanted->type()),
                       found ? typeText(found->type()) : "missing"),
           true, Mismatch{name, wanted, found});
    return;
  }
  if (!isPlain(type)) {
    informative_ |= wanted->count() > 0;
    sawNumber_ |= wanted->count() > 0;
    if (!wanted->sameAs(*found)) differ(name + " has other values", false, Mismatch{name, wanted, found});
    return;
  }
  Reading reading = isFloat(type) ? compareFloats(*wanted, *found) : compareIntegers(*wanted, *found);
  std::vector<Outlier>& outliers = reading.outliers;
  const int64_t seen = std::ssize(outliers);
  if (const auto* moved = outliers.empty() ? nullptr : scatter()) excuse(outliers, *moved);
  // A tensor that was mostly excused has shown nothing.
  if (2 * (seen - std::ssize(outliers)) <= wanted->count()) noteRange(name, reading);
  if (outliers.empty()) return;
  maxError_ = std::max(maxError_, std::ranges::max(outliers, {}, &Outlier::share).share);
  const Outlier worst = std::ranges::max(outliers, {}, &Outlier::error);
  const auto textOf = [&](const Tensor& tensor) {
    return isFloat(type) ? fmt::format("{:.6g}", tensor.number(worst.index))
                         : std::to_string(loadInteger(type, tensor.bytes()->data(), worst.index));
  };
  differ(fmt::format("{} has {} where it had {}", name, textOf(*found), textOf(*wanted)), std::isinf(worst.error),
         Mismatch{name, wanted, found, worst.index});
}

void Comparison::excuse(std::vector<Outlier>& outliers, const Scatter::OfTensor& scatter) {
  const size_t before = outliers.size();
  double largestNoise = 0;
  std::erase_if(outliers, [&](const Outlier& outlier) {
    const double noise = scatter.distances[outlier.index];
    if (noise == 0 || outlier.error > outlier.tolerance + margin * noise) return false;
    if (std::isfinite(noise)) largestNoise = std::max(largestNoise, noise);
    return true;
  });
  // Among many numbers that lie on a step, the noise leaves a few on one side by chance.
  constexpr size_t excusedForEach = 10;
  const auto isWithinNoise = [&](const Outlier& outlier) { return outlier.error <= outlier.tolerance + largestNoise; };
  if (outliers.size() * excusedForEach <= before - outliers.size() && std::ranges::all_of(outliers, isWithinNoise))
    outliers.clear();
}

Comparison::Reading Comparison::compareIntegers(const Tensor& wanted, const Tensor& found) {
  if (wanted.count() == 0) return {};
  sawNumber_ = true;
  const Sizes a = wanted.integers();
  const Sizes b = found.integers();
  const auto [low, high] = std::ranges::minmax(a);
  Reading reading{
      .low = static_cast<double>(low), .high = static_cast<double>(high), .tolerance = tolerance_.allowance};
  const double scale = std::max({-reading.low, reading.high, 1.0});
  const double tolerance = settings_->absolute.value_or(0) * scale + tolerance_.allowance;
  for (int64_t i = 0; i < wanted.count(); ++i) {
    if (a[i] == b[i]) continue;
    // Large neighbours are one double.
    const double error = std::max(std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i])), 1.0);
    if (error > tolerance) {
      reading.outliers.push_back({i, error, tolerance, error / scale});
    } else {
      maxError_ = std::max(maxError_, error / scale);
    }
  }
  return reading;
}

Comparison::Reading Comparison::compareFloats(const Tensor& wanted, const Tensor& found) {
  const DataType type = wanted.element();
  const Bytes a = wanted.bytes();
  const Bytes b = found.bytes();
  const Magnitudes magnitudes = magnitudesOf(type, *a, wanted.count());
  // Below this, a tensor is more likely what is left of a cancellation than a signal.
  constexpr double smallestScale = 0.01;
  const double scale = std::max(magnitudes.largest(), smallestScale);
  const bool isStrict = tolerance_.isStrict && !settings_->absolute && !settings_->relative;
  const double usual = defaultTolerance(type, tolerance_.slack, isStrict);
  const double relative = settings_->relative.value_or(usual);
  double absolute = settings_->absolute.value_or(usual) * scale;
  if (isStrict) {
    const double smallestNormal = type == DataType::Float16 ? 6.2e-5 : std::numeric_limits<float>::min();
    const double approximation =
        tolerance_.hasApproximations ? std::max(usual / 50, 2e-6) * std::min(magnitudes.largest(), 100.0) : 0;
    absolute = std::min(absolute, std::max({usual * magnitudes.small, approximation, smallestNormal}));
  }
  absolute += tolerance_.allowance;
  Reading reading{.low = magnitudes.low,
                  .high = magnitudes.high,
                  .tolerance = absolute + (isStrict ? relative * magnitudes.largest() : 0)};
  for (int64_t i = 0; i < wanted.count(); ++i) {
    const double before = loadNumber(type, a->data(), i);
    const double after = loadNumber(type, b->data(), i);
    // Where the original has no number, any result is as good.
    const bool isNumber = !std::isnan(before) && (!std::isinf(before) || tolerance_.infinitiesCount);
    (isNumber ? sawNumber_ : sawNonNumber_) = true;
    if (before == after || !isNumber) continue;
    const bool inKind = std::isinf(before) || !std::isfinite(after);
    const double error = inKind ? INFINITY : std::abs(before - after);
    const double share = inKind ? 0 : error / (std::abs(before) < magnitudes.masked ? scale : std::abs(before));
    const double tolerance = inKind ? 0 : absolute + relative * std::abs(before);
    if (error > tolerance) {
      reading.outliers.push_back({i, error, tolerance, share});
    } else {
      maxError_ = std::max(maxError_, share);
    }
  }
  return reading;
}

}  // namespace graft
