#include "core/verify/compare.h"

#include <fmt/format.h>

#include <cmath>

#include "core/base/algorithm.h"

namespace graft {
namespace {

double defaultTolerance(DataType type, double slack) {
  switch (type) {
    case DataType::Float16: return slack > 1 ? 2e-2 : 1e-2;
    case DataType::BFloat16: return 8e-2;
    // Attributes such as epsilon are floats, so a double model is seldom more exact than that.
    case DataType::Double: return 1e-6 * slack;
    default: return 1e-4 * slack;
  }
}

/// Masks fill tensors with the lowest number of the type, which must not set the scale for the rest.
bool isSentinel(double value, DataType type) { return !(std::abs(value) < (type == DataType::Float16 ? 6e4 : 1e30)); }

}  // namespace

void Comparison::differ(std::string difference, bool inKind) {
  if (difference_.empty()) difference_ = std::move(difference);
  differsInKind_ |= inKind;
}

void Comparison::noteRange(const std::string& name, double low, double high, double tolerance) {
  if (low > high) return;
  auto& [least, most] = ranges_.try_emplace(name, low, high).first->second;
  least = std::min(least, low);
  most = std::max(most, high);
  informative_ |= most - least > 10 * tolerance;
}

void Comparison::add(const std::string& name, const RunResult& wanted, const RunResult& found) {
  const auto belongs = [&](const NamedTensor& item) {
    return item.name == name || (item.name.ends_with(']') && item.name.starts_with(name + "["));
  };
  for (const NamedTensor& item : wanted.outputs) {
    if (!belongs(item)) continue;
    const NamedTensor* other = findNamed(found.outputs, item.name);
    add(item.name, item.tensor, other ? other->tensor : nullptr);
  }
  if (std::ranges::count_if(found.outputs, belongs) > std::ranges::count_if(wanted.outputs, belongs))
    differ(name + " has more elements", true);
}

void Comparison::add(const std::string& name, const TensorPtr& wanted, const TensorPtr& found) {
  const DataType type = wanted->element();
  if (!found || found->element() != type || found->sizes() != wanted->sizes()) {
    differ(fmt::format("{} was {} and is now {}", name, typeText(wanted->type()),
                       found ? typeText(found->type()) : "missing"),
           true);
  } else if (isFloat(type) && isPlain(type)) {
    compareFloats(name, *wanted, *found);
  } else if (!isPlain(type)) {
    informative_ |= wanted->count() > 0;
    if (!wanted->sameAs(*found)) differ(name + " has other values", false);
  } else if (wanted->count() > 0) {
    const Sizes a = wanted->integers();
    const Sizes b = found->integers();
    const auto [low, high] = std::ranges::minmax(a);
    noteRange(name, static_cast<double>(low), static_cast<double>(high), allowance_);
    const double scale = std::max({std::abs(static_cast<double>(low)), std::abs(static_cast<double>(high)), 1.0});
    for (size_t i = 0; i < a.size(); ++i) {
      if (a[i] == b[i]) continue;
      // Large neighbours are one double.
      const double error = std::max(std::abs(static_cast<double>(a[i]) - static_cast<double>(b[i])), 1.0);
      maxError_ = std::max(maxError_, error / scale);
      if (agrees() && error > settings_.absolute.value_or(0) * scale + allowance_)
        differ(fmt::format("{} has {} where it had {}", name, b[i], a[i]), false);
    }
  }
}

void Comparison::compareFloats(const std::string& name, const Tensor& wanted, const Tensor& found) {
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
  const double absolute = settings_.absolute.value_or(defaultTolerance(type, slack_)) * scale + allowance_;
  const double relative = settings_.relative.value_or(defaultTolerance(type, slack_));
  noteRange(name, low, high, absolute);

  double worst = 0;
  std::string description;
  for (int64_t i = 0; i < wanted.count(); ++i) {
    const double before = loadNumber(type, a->data(), i);
    const double after = loadNumber(type, b->data(), i);
    if (before == after || (std::isnan(before) && std::isnan(after))) continue;
    const bool inKind = !std::isfinite(before) || !std::isfinite(after);
    const double error = inKind ? INFINITY : std::abs(before - after);
    if (!inKind && !isSentinel(before, type)) maxError_ = std::max(maxError_, error / scale);
    if ((!inKind && error <= absolute + relative * std::abs(before)) || error <= worst) continue;
    worst = error;
    description = fmt::format("{} has {:.6g} where it had {:.6g}", name, after, before);
  }
  if (worst > 0) differ(description, std::isinf(worst));
}

}  // namespace graft
