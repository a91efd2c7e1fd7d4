#include "core/verify/compare.h"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "core/base/algorithm.h"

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

/// Masks fill tensors with the lowest number of the type, which must not set the scale for the rest.
bool isSentinel(double value, DataType type) { return !(std::abs(value) < (type == DataType::Float16 ? 6e4 : 1e30)); }

/// The magnitude that all but a twentieth of the numbers reach, zeros apart. A sample is enough for that.
double smallMagnitude(const Tensor& tensor, const std::string& bytes) {
  constexpr int64_t sample = 4096;
  std::vector<double> magnitudes;
  // An odd step does not stay in one channel.
  for (int64_t i = 0; i < tensor.count(); i += 2 * (tensor.count() / sample / 2) + 1) {
    const double magnitude = std::abs(loadNumber(tensor.element(), bytes.data(), i));
    if (magnitude > 0 && !isSentinel(magnitude, tensor.element())) magnitudes.push_back(magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto small = magnitudes.begin() + std::ssize(magnitudes) / 20;
  std::ranges::nth_element(magnitudes, small);
  return *small;
}

}  // namespace

void Scatter::add(const RunResult& exact, const RunResult& noisy) {
  for (const auto& [name, tensor] : noisy.outputs) {
    const NamedTensor* found = findNamed(exact.outputs, name);
    const DataType type = tensor->element();
    if (!found || !isPlain(type)) continue;
    OfTensor& own = tensors_[name];
    own.changesSizes |= tensor->sizes() != found->tensor->sizes();
    if (own.changesSizes) continue;
    own.distances.resize(tensor->count());
    const Bytes a = found->tensor->bytes();
    const Bytes b = tensor->bytes();
    for (int64_t i = 0; i < tensor->count(); ++i) {
      const double before = loadNumber(found->tensor->element(), a->data(), i);
      const double after = loadNumber(type, b->data(), i);
      if (before == after) continue;
      const double moved = std::abs(before - after);
      own.distances[i] = std::max(own.distances[i], std::isnan(moved) ? INFINITY : moved);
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

void Comparison::noteRange(const std::string& name, double low, double high, double tolerance) {
  if (low > high) return;
  auto& [least, most] = ranges_.try_emplace(name, low, high).first->second;
  least = std::min(least, low);
  most = std::max(most, high);
  informative_ |= most - least > 10 * tolerance;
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
    if (const auto* moved = found && found->element() == type ? scatter() : nullptr; moved && moved->changesSizes)
      return;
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
  std::vector<Outlier> outliers =
      isFloat(type) ? compareFloats(name, *wanted, *found) : compareIntegers(name, *wanted, *found);
  if (const auto* moved = outliers.empty() ? nullptr : scatter()) excuse(outliers, *moved);
  if (outliers.empty()) return;
  const Outlier worst = std::ranges::max(outliers, {}, &Outlier::error);
  const auto textOf = [&](const Tensor& tensor) {
    return isFloat(type) ? fmt::format("{:.6g}", tensor.number(worst.index))
                         : std::to_string(loadInteger(type, tensor.bytes()->data(), worst.index));
  };
  differ(fmt::format("{} has {} where it had {}", name, textOf(*found), textOf(*wanted)), std::isinf(worst.error),
         Mismatch{name, wanted, found, worst.index});
}

void Comparison::excuse(std::vector<Outlier>& outliers, const Scatter::OfTensor& scatter) {
  constexpr double margin = 4;
  if (scatter.changesSizes) {
    outliers.clear();
    return;
  }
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

std::vector<Comparison::Outlier> Comparison::compareIntegers(const std::string& name, const Tensor& wanted,
                                                             const Tensor& found) {
  if (wanted.count() == 0) return {};
  sawNumber_ = true;
  const Sizes a = wanted.integers();
  const Sizes b = found.integers();
  const auto [low, high] = std::ranges::minmax(a);
  noteRange(name, static_cast<double>(low), static_cast<double>(high), tolerance_.allowance);
  const double scale = std::max({std::abs(static_cast<double>(low)), std::abs(static_cast<double>(high)), 1.0});
  const double tolerance = settings_->absolute.value_or(0) * scale + tolerance_.allowance;
  std::vector<Outlier> outliers;
  for (int64_t i = 0; i < wanted.count(); ++i) {
    if (a[i] == b[i]) continue;
    // Large neighbours are one double.
    const double error = std::max(std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i])), 1.0);
    maxError_ = std::max(maxError_, error / scale);
    if (error > tolerance) outliers.push_back({i, error, tolerance});
  }
  return outliers;
}

std::vector<Comparison::Outlier> Comparison::compareFloats(const std::string& name, const Tensor& wanted,
                                                           const Tensor& found) {
  const DataType type = wanted.element();
  const Bytes a = wanted.bytes();
  const Bytes b = found.bytes();
  double low = INFINITY;
  double high = -INFINITY;
  for (int64_t i = 0; i < wanted.count(); ++i) {
    const double value = loadNumber(type, a->data(), i);
    if (isSentinel(value, type)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  // Below this, a tensor is more likely what is left of a cancellation than a signal.
  constexpr double smallestScale = 0.01;
  const double scale = low > high ? 1 : std::max({-low, high, smallestScale});
  const bool isStrict = tolerance_.isStrict && !settings_->absolute && !settings_->relative;
  const double usual = defaultTolerance(type, tolerance_.slack, isStrict);
  const double relative = settings_->relative.value_or(usual);
  double absolute = settings_->absolute.value_or(usual) * scale;
  if (isStrict) {
    const double smallestNormal = type == DataType::Float16 ? 6.2e-5 : std::numeric_limits<float>::min();
    const double approximation =
        tolerance_.hasApproximations ? std::max(usual / 50, 2e-6) * std::clamp(scale, 1.0, 100.0) : 0;
    absolute = std::min(absolute, std::max({usual * smallMagnitude(wanted, *a), approximation, smallestNormal}));
  }
  absolute += tolerance_.allowance;
  noteRange(name, low, high, absolute + (isStrict ? relative * std::max(-low, high) : 0));

  std::vector<Outlier> outliers;
  for (int64_t i = 0; i < wanted.count(); ++i) {
    const double before = loadNumber(type, a->data(), i);
    const double after = loadNumber(type, b->data(), i);
    // Where the original has no number, any result is as good.
    const bool isNumber = !std::isnan(before) && (!std::isinf(before) || tolerance_.infinitiesCount);
    (isNumber ? sawNumber_ : sawNonNumber_) = true;
    if (before == after || !isNumber) continue;
    const bool inKind = std::isinf(before) || !std::isfinite(after);
    const double error = inKind ? INFINITY : std::abs(before - after);
    if (!inKind && !isSentinel(before, type)) maxError_ = std::max(maxError_, error / scale);
    const double tolerance = inKind ? 0 : absolute + relative * std::abs(before);
    if (error > tolerance) outliers.push_back({i, error, tolerance});
  }
  return outliers;
}

}  // namespace graft
