#include "core/diff/weight_comparison.h"

#include <cmath>

#include "core/base/cancel.h"

namespace graft::diff {
namespace {

/// Reads a tensor piece by piece.
class Pieces {
 public:
  explicit Pieces(const Tensor& tensor) : tensor_(tensor), width_(bitsOf(tensor.element()) / 8) {}

  void load(int64_t first, int64_t count) {
    bytes_.resize(count * width_);
    tensor_.read(first * width_, bytes_.data(), bytes_.size());
  }
  double number(int64_t index) const { return loadNumber(tensor_.element(), bytes_.data(), index); }
  std::string_view bits(int64_t index) const { return std::string_view(bytes_).substr(index * width_, width_); }

 private:
  const Tensor& tensor_;
  size_t width_;
  std::string bytes_;
};

ModelDiff::Weight::Distance distanceOf(const Tensor& before, const Tensor& after, const std::stop_token& stop) {
  constexpr int64_t piece = 1 << 18;
  const bool sameType = before.element() == after.element();
  ModelDiff::Weight::Distance distance{.elements = before.count()};
  Pieces ours(before);
  Pieces theirs(after);
  double magnitude = 0;
  for (int64_t first = 0; first < before.count(); first += piece) {
    throwIfStopped(stop);
    const int64_t count = std::min(piece, before.count() - first);
    ours.load(first, count);
    theirs.load(first, count);
    for (int64_t i = 0; i < count; ++i) {
      const double a = ours.number(i);
      if (std::isfinite(a)) magnitude = std::max(magnitude, std::abs(a));
      if (sameType && ours.bits(i) == theirs.bits(i)) continue;
      const double b = theirs.number(i);
      const bool equal = a == b || (std::isnan(a) && std::isnan(b));
      if (sameType || !equal) ++distance.differing;
      if (!equal) distance.largest = std::max(distance.largest, std::isnan(a - b) ? HUGE_VAL : std::abs(a - b));
    }
  }
  distance.relative = distance.largest == 0 ? 0 : magnitude == 0 ? HUGE_VAL : distance.largest / magnitude;
  return distance;
}

}  // namespace

std::string constantText(const Tensor& tensor) {
  const bool isShown = tensor.hasData() && tensor.count() <= mostElementsShown &&
                       (isPlain(tensor.element()) || !tensor.strings().empty());
  return isShown ? tensor.text(mostElementsShown) : typeText(tensor.type());
}

bool Weights::areSame(const Port& before, const Port& after) {
  constexpr uint64_t largestComparedAgain = 256;
  const Tensor& ours = *before.constant;
  const Tensor& theirs = *after.constant;
  if (&ours == &theirs || ours.byteSize() <= largestComparedAgain) return ours.sameAs(theirs);
  throwIfStopped(stop_);
  const auto [entry, isNew] = same_.try_emplace({&ours, &theirs});
  if (isNew) entry->second = ours.sameAs(theirs);
  return entry->second;
}

size_t Weights::note(const Port& before, const Port& after) {
  if (before.value && after.value) {
    const auto [entry, isNew] = noted_.try_emplace({before.value, after.value}, list_.size());
    if (!isNew) return entry->second;
  }
  const Tensor& ours = *before.constant;
  const Tensor& theirs = *after.constant;
  ModelDiff::Weight& weight =
      list_.emplace_back(std::string(before.name), std::string(after.name), constantText(ours), constantText(theirs));
  if (weight.before == weight.after && (ours.element() != theirs.element() || ours.sizes() != theirs.sizes())) {
    weight.before += " as " + typeText(ours.type());
    weight.after += " as " + typeText(theirs.type());
  }
  if (ours.sizes() == theirs.sizes() && isPlain(ours.element()) && isPlain(theirs.element()) && ours.hasData() &&
      theirs.hasData())
    weight.distance = distanceOf(ours, theirs, stop_);
  weight.isUndecided =
      !(ours.hasData() && theirs.hasData()) && ours.element() == theirs.element() && ours.sizes() == theirs.sizes();
  return list_.size() - 1;
}

}  // namespace graft::diff
