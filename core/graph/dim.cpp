// The arithmetic of Dims. dim_bounds.cpp has their signs, and dim_text.cpp their texts.
#include "core/graph/dim.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/graph/polynomial.h"

namespace graft {
namespace {

using Bound = Polynomial::Bound;
using Kind = Symbol::Kind;

constexpr size_t mostFactors = 8;

/// The result of an operation that keeps numbers non-negative, with the bound that its operands' bounds give it.
Dim bounded(Dim result, Dim a, Dim b, bool needsBothLengths) {
  if (Polynomial::boundOf(a) == Bound::None && Polynomial::boundOf(b) == Bound::None) return result;
  if (!a.isNonNegative() || !b.isNonNegative()) return result;
  const bool isPositive = needsBothLengths ? isLength(a) && isLength(b) : isLength(a) || isLength(b);
  return asSize(result, isPositive ? SizeKind::Length : SizeKind::Count);
}

int64_t floorQuotient(int64_t a, int64_t b) { return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

/// The greatest number that divides all coefficients of a symbolic Dim.
int64_t commonFactorOf(Dim dim) {
  int64_t factor = 0;
  for (const auto& term : Polynomial::symbolicTerms(dim)) factor = std::gcd(factor, term.second);
  return factor;
}

Dim floorQuotient(Dim dividend, int64_t divisor);

/// The quotient of symbolic terms, and perhaps a constant, whose coefficients are all positive and below the divisor.
Dim quotientOfRemainder(Terms terms, int64_t divisor) {
  int64_t common = divisor;
  std::vector<const Symbol*> inner;
  for (const auto& [factors, coefficient] : terms) {
    if (!factors.empty()) common = std::gcd(common, coefficient);
    if (coefficient == 1 && factors.size() == 1 && factors[0]->kind == Kind::Quotient) inner.push_back(factors[0]);
  }
  if (common > 1) {
    for (auto& term : terms) term.second /= common;
    return floorQuotient(Polynomial::intern(std::move(terms)), divisor / common);
  }
  const Dim dividend = Polynomial::intern(std::move(terms));
  if (inner.size() != 1) return Polynomial::derived(Kind::Quotient, dividend, divisor);
  // (a/b + c)/d is (a + b*c)/(b*d).
  const Dim both = inner[0]->right * divisor;
  if (!both.isKnown()) return {};
  return floorQuotient(inner[0]->left + (dividend - Polynomial::of(inner[0])) * inner[0]->right, both.value());
}

/// Takes all whole multiples out of the quotient, so that equal ones are mostly written alike. Needs a divisor above 0.
Dim floorQuotient(Dim dividend, int64_t divisor) {
  if (!dividend.isSymbolic()) return dividend.isKnown() ? Dim(floorQuotient(dividend.value(), divisor)) : Dim();
  const Terms& terms = Polynomial::symbolicTerms(dividend);
  const auto hasRemainder = [&](int sign) {
    return std::ranges::any_of(terms, [&](const auto& t) { return !t.first.empty() && t.second % divisor * sign > 0; });
  };
  if (hasRemainder(-1) && !hasRemainder(1)) return floorQuotient(Dim(divisor - 1) - dividend, divisor) * -1;
  Terms whole;
  Terms rest;
  for (const auto& [factors, coefficient] : terms) {
    whole[factors] = floorQuotient(coefficient, divisor);
    if (const int64_t left = coefficient % divisor; left != 0) rest[factors] = left < 0 ? left + divisor : left;
  }
  return Polynomial::intern(std::move(whole)) + (hasRemainder(1) ? quotientOfRemainder(std::move(rest), divisor) : 0);
}

/// The sum of the terms that have a positive coefficient.
Dim positivePartOf(Dim dim) {
  Terms terms = Polynomial::termsOf(dim);
  std::erase_if(terms, [](const auto& term) { return term.second < 0; });
  return Polynomial::intern(std::move(terms));
}

bool cannotBeOne(Dim size) { return commonFactorOf(size) > 1 || (size - 2).isNonNegative(); }

}  // namespace

Dim Dim::named(const std::string& name) { return Polynomial::of(Symbol{.name = name}); }

Dim Dim::fresh() { return freshSize(SizeKind::Count); }

Dim freshSize(SizeKind kind, const std::string& place) {
  static std::atomic<uint64_t> serial;
  return Polynomial::of(
      Symbol{.name = fmt::format("?{}", serial++), .anonymous = true, .sizeKind = kind, .place = place});
}

bool Dim::isAnonymous() const {
  if (!polynomial_) return !known_;
  return std::ranges::any_of(polynomial_->terms,
                             [](const auto& term) { return std::ranges::any_of(term.first, &Symbol::anonymous); });
}

void Dim::encode(std::vector<int64_t>& code, const std::function<void(int64_t)>& addFresh) const {
  const auto numberOf = [](const void* address) { return reinterpret_cast<int64_t>(address); };
  if (bound_ != Bound::None) code.push_back(-static_cast<int64_t>(bound_));
  if (!polynomial_ || !isAnonymous()) {
    code.push_back(known_ ? 0 : 1);
    code.push_back(known_ ? value_ : numberOf(polynomial_));
    return;
  }
  code.push_back(1 + std::ssize(polynomial_->terms));
  for (const auto& [factors, coefficient] : polynomial_->terms) {
    code.insert(code.end(), {coefficient, std::ssize(factors)});
    for (const Symbol* symbol : factors) {
      code.insert(code.end(), {symbol->anonymous ? 0 : numberOf(symbol), static_cast<int64_t>(symbol->kind),
                               static_cast<int64_t>(symbol->sizeKind)});
      if (!symbol->anonymous) continue;
      if (symbol->kind == Kind::Size) {
        addFresh(numberOf(symbol));
      } else {
        symbol->left.encode(code, addFresh);
        symbol->right.encode(code, addFresh);
      }
    }
  }
}

Dim Dim::operator+(Dim other) const {
  if (isUnknown() || other.isUnknown()) return {};
  if (int64_t sum = 0; known_ && other.known_) return __builtin_add_overflow(value_, other.value_, &sum) ? Dim() : sum;
  const Dim result = remembered(*this, other, [&]() -> Dim {
    Terms terms = Polynomial::termsOf(*this);
    for (const auto& [factors, coefficient] : Polynomial::termsOf(other)) {
      int64_t& sum = terms[factors];
      if (__builtin_add_overflow(sum, coefficient, &sum)) return {};
    }
    return Polynomial::intern(std::move(terms));
  });
  return bounded(result, *this, other, false);
}

Dim Dim::operator-(Dim other) const { return *this + other * -1; }

Dim Dim::operator*(Dim other) const {
  if (isUnknown() || other.isUnknown()) return {};
  int64_t product = 0;
  if (known_ && other.known_) return __builtin_mul_overflow(value_, other.value_, &product) ? Dim() : product;
  if (other == 1) return *this;
  if (*this == 1) return other;
  const Dim result = remembered(*this, other, [&]() -> Dim {
    Terms terms;
    for (const auto& [left, a] : Polynomial::termsOf(*this)) {
      for (const auto& [right, b] : Polynomial::termsOf(other)) {
        Factors factors;
        std::ranges::merge(left, right, std::back_inserter(factors));
        if (factors.size() > mostFactors) return {};
        int64_t& sum = terms[factors];
        if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(sum, product, &sum)) return {};
      }
    }
    return Polynomial::intern(std::move(terms));
  });
  return bounded(result, *this, other, true);
}

Dim Dim::exactlyDividedBy(Dim divisor) const {
  if (isUnknown() || divisor.isUnknown() || divisor == 0) return {};
  if (divisor == -1) return *this * -1;
  if (*this == divisor) return 1;
  if (known_ && divisor.known_)
    return value_ != INT64_MIN && value_ % divisor.value_ == 0 ? value_ / divisor.value_ : Dim();
  const Dim exact = remembered(*this, divisor, [&]() -> Dim {
    // Dividing by one term of the divisor gives candidates for the quotient's terms; multiplying back is the proof.
    const Terms divisorTerms = Polynomial::termsOf(divisor);
    for (const auto& [divisorFactors, divisorCoefficient] : divisorTerms) {
      Terms quotient;
      for (const auto& [factors, coefficient] : Polynomial::termsOf(*this)) {
        if (coefficient == INT64_MIN || coefficient % divisorCoefficient != 0) continue;
        if (!std::ranges::includes(factors, divisorFactors)) continue;
        Factors rest;
        std::ranges::set_difference(factors, divisorFactors, std::back_inserter(rest));
        quotient[rest] = coefficient / divisorCoefficient;
      }
      if (const Dim result = Polynomial::intern(std::move(quotient)); result * divisor == *this) return result;
    }
    return {};
  });
  return divisor.known_ ? bounded(exact, *this, divisor, true) : exact;
}

Dim Dim::dividedBy(Dim divisor) const {
  if (known_ && divisor.known_ && divisor != 0 && divisor != -1) return value_ / divisor.value_;
  if (const Dim exact = exactlyDividedBy(divisor); !exact.isUnknown()) return exact;
  if (!isNonNegative() || !divisor.isNonNegative()) return {};
  // A length that is cut into blocks is taken to fill one.
  return asSize(floorDividedBy(divisor), isLength(*this) ? SizeKind::Length : SizeKind::Count);
}

Dim Dim::floorDividedBy(Dim divisor) const {
  if (isUnknown() || divisor.isUnknown() || divisor == 0) return {};
  if (divisor.isSymbolic()) {
    const int64_t factor = commonFactorOf(divisor);
    return exactlyDividedBy(divisor.exactlyDividedBy(factor)).floorDividedBy(factor);
  }
  if (divisor.value_ < 0) return (*this * -1).floorDividedBy(divisor * -1);
  if (divisor == 1) return *this;
  if (known_) return floorQuotient(value_, divisor.value_);
  const Dim result = remembered(*this, divisor, [&] {
    return Polynomial::withBound(floorQuotient(Polynomial::withBound(*this, Bound::None), divisor.value_), Bound::None);
  });
  return isNonNegative() ? asSize(result, SizeKind::Count) : result;
}

Dim Dim::min(Dim a, Dim b) {
  if (a.known_ && b.known_) return std::min(a.value_, b.value_);
  const Dim excess = a - b;
  const Dim lack = b - a;
  if (lack.isNonNegative()) return a;
  if (excess.isNonNegative()) return b;
  if (a.isNonNegative() && b.isNonNegative()) return bounded(Polynomial::derived(Kind::Min, a, b), a, b, true);
  if (excess.isUnknown() || lack.isUnknown()) return {};
  // The symbol may not be negative, so both are shifted.
  const Dim own = positivePartOf(excess);
  return a - own + Polynomial::derived(Kind::Min, own, positivePartOf(lack));
}

Dim Dim::max(Dim a, Dim b) {
  if (a.known_ && b.known_) return std::max(a.value_, b.value_);
  const Dim least = min(a, b);
  if (least == a || least == b) return least == a ? b : a;
  const Dim most = a + b - least;
  if (!a.isNonNegative() && !b.isNonNegative()) return most;
  return asSize(most, isLength(a) || isLength(b) ? SizeKind::Length : SizeKind::Count);
}

Dim Dim::broadcast(Dim a, Dim b) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (a.known_ || b.known_) return a.known_ ? a : b;
  if (a.isUnknown() || b.isUnknown()) return {};
  for (const auto& [part, whole] : {std::pair(a, b), std::pair(b, a)}) {
    const Symbol* symbol = Polynomial::soleSymbol(whole);
    if (!symbol || (symbol->left != part && symbol->right != part)) continue;
    if (symbol->kind == Kind::Broadcast) return whole;
    // n against min(n, k): either the two are equal, or k is 1, or the model cannot run.
    const Dim limit = symbol->left == part ? symbol->right : symbol->left;
    if (symbol->kind == Kind::Min && limit.known_ && limit.value_ > 0) return part;
  }
  // A size that is not 1 is not stretched. Where neither is, they are equal, and the order must not decide.
  const bool keepsA = cannotBeOne(a);
  const bool keepsB = cannotBeOne(b);
  if (keepsA && keepsB && a.isAnonymous() != b.isAnonymous()) return a.isAnonymous() ? b : a;
  if (keepsA && keepsB) return Polynomial::spelling(a) < Polynomial::spelling(b) ? a : b;
  if (keepsA || keepsB) return keepsA ? a : b;
  return bounded(Polynomial::derived(Kind::Broadcast, a, b), a, b, true);
}

Dim Dim::windowCount(Dim travel, int64_t stride) {
  if (travel.known_) return travel.dividedBy(stride) + 1;
  if (travel.isNonNegative() || !travel.exactlyDividedBy(stride).isUnknown()) return travel.floorDividedBy(stride) + 1;
  return Polynomial::derived(Kind::Windows, travel, stride);
}

std::optional<int64_t> Dim::evaluate(const std::function<int64_t(const std::string&)>& sizeOf) const {
  const Dim number = Polynomial::substituted(*this, [&](const Symbol& symbol) -> Dim {
    if (symbol.kind == Kind::Size) return sizeOf(symbol.name);
    const auto left = symbol.left.evaluate(sizeOf);
    const auto right = symbol.right.evaluate(sizeOf);
    return left && right ? Polynomial::apply(symbol.kind, *left, *right) : Dim();
  });
  return number.known_ ? std::optional(number.value_) : std::nullopt;
}

int64_t Dim::largestDivisor() const {
  int64_t largest = 1;
  if (!polynomial_) return largest;
  for (const auto& term : polynomial_->terms) {
    for (const Symbol* symbol : term.first) {
      const bool divides = symbol->kind == Kind::Quotient || symbol->kind == Kind::Windows;
      const Dim inner = std::max(symbol->left.largestDivisor(), symbol->right.largestDivisor());
      const Dim all = divides ? inner * symbol->right : inner;
      largest = std::max(largest, all.known_ ? all.value_ : INT64_MAX);
    }
  }
  return largest;
}

std::optional<std::vector<int64_t>> knownSizes(const Shape& shape) {
  if (!std::ranges::all_of(shape, &Dim::isKnown)) return std::nullopt;
  return mapped(shape, &Dim::value);
}

Dim productOf(Shape::const_iterator first, Shape::const_iterator last) {
  Dim product = 1;
  for (; first != last; ++first) product = product * *first;
  return product;
}

}  // namespace graft
