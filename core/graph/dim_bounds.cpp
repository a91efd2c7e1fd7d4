// Proofs that a Dim is not negative, or is above 0.
#include <algorithm>

#include "core/graph/polynomial.h"

namespace graft {
namespace {

using Bound = Polynomial::Bound;
using Kind = Symbol::Kind;

bool addsOnly(const Terms& terms) {
  return std::ranges::all_of(terms, [](const auto& term) { return term.second > 0; });
}

/// Replaces quotients and minima, one at a time, by what bounds them, until no term is negative.
bool followsFromTerms(Dim dim, int stepsLeft) {
  if (!dim.isSymbolic()) return dim.isKnown() && dim.value() >= 0;
  const Terms& terms = Polynomial::symbolicTerms(dim);
  if (addsOnly(terms)) return true;
  const Symbol* chosen = nullptr;
  int64_t times = 0;
  for (const auto& [factors, coefficient] : terms) {
    const Symbol* symbol = factors.size() == 1 ? factors[0] : nullptr;
    if (!symbol || (symbol->kind != Kind::Quotient && (symbol->kind != Kind::Min || coefficient > 0))) continue;
    // A symbol's name is longer than those of the symbols inside it.
    const auto rank = [](const Symbol* item) { return std::pair(item->name.size(), std::string_view(item->name)); };
    if (chosen && rank(symbol) < rank(chosen)) continue;
    chosen = symbol;
    times = coefficient;
  }
  if (!chosen || stepsLeft == 0) return false;
  const Dim rest = dim - Polynomial::of(chosen) * times;
  if (chosen->kind == Kind::Min) {
    return followsFromTerms(rest + chosen->left * times, stepsLeft - 1) ||
           followsFromTerms(rest + chosen->right * times, stepsLeft - 1);
  }
  // d * (a/d) lies between a - (d-1) and a. A whole number is not negative if d times it is above -d.
  const Dim slack = chosen->right - 1;
  return followsFromTerms(rest * chosen->right + (times < 0 ? chosen->left : chosen->left - slack) * times + slack,
                          stepsLeft - 1);
}

/// Lower bounds, where the sizes of `given` are above 0, and perhaps all lengths.
class LowerBound {
 public:
  LowerBound(std::span<const Dim> given, bool lengthsArePositive) : given_(given), lengths_(lengthsArePositive) {}

  /// Unknown where none is found.
  Dim of(Dim dim) const {
    if (!dim.isSymbolic()) return dim;
    const auto subtracts = [](const auto& term) { return term.second < 0 && !term.first.empty(); };
    const Dim byTerms = std::ranges::any_of(Polynomial::symbolicTerms(dim), subtracts)
                            ? Dim()
                            : Polynomial::substituted(dim, [&](const Symbol& symbol) { return ofSymbol(symbol); });
    if (byTerms.isKnown() && byTerms.value() > 0) return byTerms;
    return (lengths_ && Polynomial::boundOf(dim) == Bound::Length) || dividesGiven(dim) ? Dim(1) : byTerms;
  }

 private:
  bool dividesGiven(Dim factor) const {
    return std::ranges::any_of(given_, [&](Dim whole) {
      return whole == factor || (factor.isNonNegative() && !whole.exactlyDividedBy(factor).isUnknown());
    });
  }

  int64_t ofSymbol(const Symbol& symbol) const {
    const int64_t least = !given_.empty() && dividesGiven(Polynomial::of(&symbol)) ? 1 : 0;
    if (symbol.kind == Kind::Size) return lengths_ && symbol.sizeKind == SizeKind::Length ? 1 : least;
    const Dim left = of(symbol.left);
    const Dim right = of(symbol.right);
    if (!left.isKnown() || !right.isKnown()) return least;
    const Kind kind = symbol.kind == Kind::Broadcast ? Kind::Min : symbol.kind;
    return std::max(least, Polynomial::apply(kind, left, right).value());
  }

  std::span<const Dim> given_;
  bool lengths_;
};

bool isAboveZero(Dim size, std::span<const Dim> given, bool lengthsArePositive) {
  const Dim least = LowerBound(given, lengthsArePositive).of(size);
  return least.isKnown() && least.value() > 0;
}

}  // namespace

bool Dim::isNonNegative() const {
  constexpr int mostSteps = 4;
  if (!polynomial_) return known_ && value_ >= 0;
  if (bound_ != Bound::None || addsOnly(polynomial_->terms)) return true;
  return remembered(*this, 0, [&] { return Dim(followsFromTerms(*this, mostSteps) ? 1 : 0); }) == 1;
}

bool isPositive(Dim size, std::span<const Dim> given) { return isAboveZero(size, given, false); }

bool isLength(Dim size, std::span<const Dim> given) {
  const Symbol* symbol = Polynomial::soleSymbol(size);
  return (symbol && symbol->kind == Kind::Size && symbol->sizeKind == SizeKind::Length) ||
         isAboveZero(size, given, true);
}

Dim asSize(Dim size, SizeKind kind) {
  if (!size.isSymbolic()) return size;
  if (kind == SizeKind::Length && !(isLength(size) && size.isNonNegative()))
    return Polynomial::withBound(size, Bound::Length);
  if (size.isNonNegative()) return size;
  return Polynomial::withBound(size, Bound::NonNegative);
}

Dim weakerOf(Dim a, Dim b) { return Polynomial::boundOf(a) <= Polynomial::boundOf(b) ? a : b; }

}  // namespace graft
