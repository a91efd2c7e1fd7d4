// Symbols and polynomials are interned for the life of the process, so equal ones have equal addresses.
#include "core/graph/dim.h"

#include <absl/hash/hash.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/size_kind.h"

namespace graft {
namespace {

/// A variable of a polynomial: a size, or a function of two Dims that no polynomial can express.
struct Symbol {
  enum class Kind : uint8_t { Size, Quotient, Min, Broadcast };
  std::string name;
  Kind kind = Kind::Size;
  bool anonymous = false;
  Dim left, right;
  SizeKind sizeKind = SizeKind::Length;
};

using Factors = std::vector<const Symbol*>;  // Sorted by address.
using Terms = std::map<Factors, int64_t>;

constexpr size_t mostTerms = 16;
constexpr size_t mostFactors = 8;
constexpr size_t longestName = 400;

std::mutex tablesMutex;

/// Every layer of a model does the same arithmetic on the same few polynomials, so recent results are kept.
template <class Compute>
Dim remembered(Dim a, Dim b, Compute compute) {
  struct Entry {
    Dim a, b, result;
  };
  thread_local std::array<Entry, 64> recent;
  Entry& entry = recent[absl::HashOf(a, b) % recent.size()];
  if (entry.a != a || entry.b != b) entry = {a, b, compute()};
  return entry.result;
}

}  // namespace

struct Polynomial {
  Terms terms;

  bool operator<(const Polynomial& other) const { return terms < other.terms; }

  static Terms termsOf(Dim dim) {
    if (dim.polynomial_) return dim.polynomial_->terms;
    return dim.value_ == 0 ? Terms{} : Terms{{{}, dim.value_}};
  }

  static void encode(Dim dim, std::vector<int64_t>& code, const std::function<void(int64_t)>& addFresh) {
    const auto numberOf = [](const void* address) { return reinterpret_cast<int64_t>(address); };
    if (!dim.polynomial_ || !dim.isAnonymous()) {
      code.push_back(dim.known_ ? 0 : 1);
      code.push_back(dim.known_ ? dim.value_ : numberOf(dim.polynomial_));
      return;
    }
    code.push_back(1 + std::ssize(dim.polynomial_->terms));
    for (const auto& [factors, coefficient] : dim.polynomial_->terms) {
      code.insert(code.end(), {coefficient, std::ssize(factors)});
      for (const Symbol* symbol : factors) {
        code.insert(code.end(), {symbol->anonymous ? 0 : numberOf(symbol), static_cast<int64_t>(symbol->kind),
                                 static_cast<int64_t>(symbol->sizeKind)});
        if (!symbol->anonymous) continue;
        if (symbol->kind == Symbol::Kind::Size) {
          addFresh(numberOf(symbol));
        } else {
          encode(symbol->left, code, addFresh);
          encode(symbol->right, code, addFresh);
        }
      }
    }
  }

  static Dim intern(Terms terms) {
    std::erase_if(terms, [](const auto& term) { return term.second == 0; });
    if (terms.empty()) return 0;
    if (terms.size() == 1 && terms.begin()->first.empty()) return terms.begin()->second;
    if (terms.size() > mostTerms) return {};
    static auto& table = *new std::set<Polynomial>;
    const std::scoped_lock lock(tablesMutex);
    Dim dim;
    dim.polynomial_ = &*table.insert({std::move(terms)}).first;
    return dim;
  }

  static Dim of(const Symbol& symbol) {
    static auto& table = *new std::map<std::pair<Symbol::Kind, std::string>, Symbol>;
    const Symbol* interned = nullptr;
    {
      const std::scoped_lock lock(tablesMutex);
      auto key = std::pair(symbol.kind, symbol.name);
      interned = &table.try_emplace(std::move(key), symbol).first->second;
    }
    return intern({{{interned}, 1}});
  }

  static Dim derived(Symbol::Kind kind, Dim left, Dim right) {
    std::string a = spelling(left);
    std::string b = spelling(right);
    if (a.size() + b.size() > longestName) return {};
    if (kind != Symbol::Kind::Quotient && b < a) std::swap(a, b);
    std::string name = kind == Symbol::Kind::Quotient
                           ? fmt::format("({})/{}", a, b)
                           : fmt::format("{}({},{})", kind == Symbol::Kind::Min ? "min" : "max", a, b);
    return of({std::move(name), kind, left.isAnonymous() || right.isAnonymous(), left, right});
  }

  /// The symbol that `dim` is, if it is nothing more.
  static const Symbol* soleSymbol(Dim dim) {
    if (!dim.polynomial_ || dim.polynomial_->terms.size() != 1) return nullptr;
    const auto& [factors, coefficient] = *dim.polynomial_->terms.begin();
    return coefficient == 1 && factors.size() == 1 ? factors[0] : nullptr;
  }

  /// See graft::isPositive() and isLength().
  static bool isPositive(Dim dim, std::span<const Dim> given, bool lengthsAre) {
    if (!dim.polynomial_) return dim.known_ && dim.value_ > 0;
    const auto dividesGiven = [&](Dim factor) {
      return std::ranges::any_of(given, [&](Dim whole) { return !whole.exactlyDividedBy(factor).isUnknown(); });
    };
    const auto holds = [&](const Symbol* symbol) {
      if (!given.empty() && dividesGiven(intern({{{symbol}, 1}}))) return true;
      if (symbol->kind == Symbol::Kind::Size) return lengthsAre && symbol->sizeKind == SizeKind::Length;
      // A length that is cut into blocks is taken to fill one.
      if (symbol->kind == Symbol::Kind::Quotient && !lengthsAre) return false;
      return isPositive(symbol->left, given, lengthsAre) && isPositive(symbol->right, given, lengthsAre);
    };
    const auto termHolds = [&](const auto& term) { return std::ranges::all_of(term.first, holds); };
    return (dim.isNonNegative() && std::ranges::any_of(dim.polynomial_->terms, termHolds)) || dividesGiven(dim);
  }

  static std::string spelling(Dim dim) {
    if (!dim.polynomial_) return std::to_string(dim.value_);
    std::vector<std::string> parts;
    int64_t constant = 0;
    for (const auto& [factors, coefficient] : dim.polynomial_->terms) {
      std::vector<std::string> names = mapped(factors, &Symbol::name);
      std::ranges::sort(names);
      if (factors.empty()) {
        constant = coefficient;
      } else {
        parts.push_back((coefficient == 1    ? "+"
                         : coefficient == -1 ? "-"
                                             : fmt::format("{:+}*", coefficient)) +
                        join(names, "*"));
      }
    }
    std::ranges::sort(parts);
    const std::string text = join(parts, "") + (constant == 0 ? "" : fmt::format("{:+}", constant));
    return text.substr(text[0] == '+' ? 1 : 0);
  }
};

Dim Dim::named(const std::string& name) { return Polynomial::of({.name = name}); }

Dim Dim::fresh() { return freshSize(SizeKind::Count); }

Dim freshSize(SizeKind kind) {
  static std::atomic<uint64_t> serial;
  return Polynomial::of({.name = fmt::format("?{}", serial++), .anonymous = true, .sizeKind = kind});
}

bool isPositive(Dim size, std::span<const Dim> given) { return Polynomial::isPositive(size, given, false); }

bool isLength(Dim size, std::span<const Dim> given) { return Polynomial::isPositive(size, given, true); }

bool Dim::isAnonymous() const {
  if (!polynomial_) return !known_;
  return std::ranges::any_of(polynomial_->terms,
                             [](const auto& term) { return std::ranges::any_of(term.first, &Symbol::anonymous); });
}

bool Dim::isNonNegative() const {
  if (!polynomial_) return known_ && value_ >= 0;
  return std::ranges::all_of(polynomial_->terms, [](const auto& term) { return term.second > 0; });
}

std::string Dim::text() const { return isAnonymous() ? "?" : Polynomial::spelling(*this); }

void Dim::encode(std::vector<int64_t>& code, const std::function<void(int64_t)>& addFresh) const {
  Polynomial::encode(*this, code, addFresh);
}

Dim Dim::operator+(Dim other) const {
  if (isUnknown() || other.isUnknown()) return {};
  if (int64_t sum = 0; known_ && other.known_) return __builtin_add_overflow(value_, other.value_, &sum) ? Dim() : sum;
  return remembered(*this, other, [&]() -> Dim {
    Terms terms = Polynomial::termsOf(*this);
    for (const auto& [factors, coefficient] : Polynomial::termsOf(other)) {
      int64_t& sum = terms[factors];
      if (__builtin_add_overflow(sum, coefficient, &sum)) return {};
    }
    return Polynomial::intern(std::move(terms));
  });
}

Dim Dim::operator-(Dim other) const { return *this + other * -1; }

Dim Dim::operator*(Dim other) const {
  if (isUnknown() || other.isUnknown()) return {};
  int64_t product = 0;
  if (known_ && other.known_) return __builtin_mul_overflow(value_, other.value_, &product) ? Dim() : product;
  if (other == 1) return *this;
  if (*this == 1) return other;
  return remembered(*this, other, [&]() -> Dim {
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
}

Dim Dim::exactlyDividedBy(Dim divisor) const {
  if (isUnknown() || divisor.isUnknown() || divisor == 0) return {};
  if (divisor == -1) return *this * -1;
  if (*this == divisor) return 1;
  if (known_ && divisor.known_)
    return value_ != INT64_MIN && value_ % divisor.value_ == 0 ? value_ / divisor.value_ : Dim();
  return remembered(*this, divisor, [&]() -> Dim {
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
}

Dim Dim::dividedBy(Dim divisor) const {
  if (!divisor.known_ || divisor.value_ <= 0) return exactlyDividedBy(divisor);
  if (known_) return value_ / divisor.value_;
  if (const Dim exact = exactlyDividedBy(divisor); !exact.isUnknown()) return exact;
  return isNonNegative() ? Polynomial::derived(Symbol::Kind::Quotient, *this, divisor) : Dim();
}

Dim Dim::min(Dim a, Dim b) {
  if (a.known_ && b.known_) return std::min(a.value_, b.value_);
  if ((b - a).isNonNegative()) return a;
  if ((a - b).isNonNegative()) return b;
  return a.isNonNegative() && b.isNonNegative() ? Polynomial::derived(Symbol::Kind::Min, a, b) : Dim();
}

Dim Dim::broadcast(Dim a, Dim b) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  if (a.known_ || b.known_) return a.known_ ? a : b;
  if (a.isUnknown() || b.isUnknown()) return {};
  for (const auto& [part, whole] : {std::pair(a, b), std::pair(b, a)}) {
    const Symbol* symbol = Polynomial::soleSymbol(whole);
    if (!symbol || (symbol->left != part && symbol->right != part)) continue;
    if (symbol->kind == Symbol::Kind::Broadcast) return whole;
    // n against min(n, k): either the two are equal, or k is 1, or the model cannot run.
    const Dim limit = symbol->left == part ? symbol->right : symbol->left;
    if (symbol->kind == Symbol::Kind::Min && limit.known_ && limit.value_ > 0) return part;
  }
  return Polynomial::derived(Symbol::Kind::Broadcast, a, b);
}

std::optional<int64_t> Dim::evaluate(const std::function<int64_t(const std::string&)>& sizeOf) const {
  if (!polynomial_) return known_ ? std::optional(value_) : std::nullopt;
  const auto valueOf = [&](const Symbol& symbol) -> Dim {
    if (symbol.kind == Symbol::Kind::Size) return sizeOf(symbol.name);
    const auto left = symbol.left.evaluate(sizeOf);
    const auto right = symbol.right.evaluate(sizeOf);
    if (!left || !right) return {};
    if (symbol.kind == Symbol::Kind::Quotient) return Dim(*left).dividedBy(*right);
    return symbol.kind == Symbol::Kind::Min ? min(*left, *right) : broadcast(*left, *right);
  };
  Dim sum = 0;
  for (const auto& [factors, coefficient] : polynomial_->terms) {
    Dim product = coefficient;
    for (const Symbol* symbol : factors) product = product * valueOf(*symbol);
    sum = sum + product;
  }
  return sum.evaluate(sizeOf);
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
