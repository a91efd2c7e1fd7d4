// What a symbolic Dim is made of. Only the files that define dim.h and size_kind.h include this.
#pragma once

#include <absl/hash/hash.h>

#include <array>
#include <map>

#include "core/graph/size_kind.h"

namespace graft {

/// A variable of a polynomial: a size, or a function of two Dims that no polynomial can express.
struct Symbol {
  enum class Kind : uint8_t {
    Size,
    /// `left` over the number `right`, rounded down. The coefficients of `left` are positive and below `right`.
    Quotient,
    Min,
    Broadcast,
    /// Dim::windowCount(left, right).
    Windows,
  };
  /// Tells it from the other symbols of a polynomial, and orders them alike in every run.
  std::string name;
  Kind kind = Kind::Size;
  bool anonymous = false;
  Dim left, right;
  SizeKind sizeKind = SizeKind::Length;
  /// See freshSize().
  std::string place;
};

using Factors = std::vector<const Symbol*>;  // Sorted by address.
using Terms = std::map<Factors, int64_t>;

/// Symbols and polynomials are interned for the life of the process, so equal ones have equal addresses.
struct Polynomial {
  using Bound = Dim::Bound;

  Terms terms;

  bool operator<(const Polynomial& other) const { return terms < other.terms; }

  static Dim intern(Terms terms);
  static Dim of(const Symbol& symbol);
  static Dim of(const Symbol* interned) { return intern({{{interned}, 1}}); }
  static Dim derived(Symbol::Kind kind, Dim left, Dim right);

  static Terms termsOf(Dim dim);
  /// Needs a symbolic Dim.
  static const Terms& symbolicTerms(Dim dim) { return dim.polynomial_->terms; }
  /// The symbol that `dim` is, if it is nothing more.
  static const Symbol* soleSymbol(Dim dim);
  /// `dim` with each symbol replaced.
  static Dim substituted(Dim dim, const std::function<Dim(const Symbol&)>& valueOf);
  /// The function that a symbol of this kind stands for.
  static Dim apply(Symbol::Kind kind, Dim left, Dim right);

  static Bound boundOf(Dim dim) { return dim.bound_; }
  static Dim withBound(Dim dim, Bound bound) {
    dim.bound_ = dim.polynomial_ ? bound : Bound::None;
    return dim;
  }

  /// The text, with fresh symbols under their own names.
  static std::string spelling(Dim dim);
};

/// Every layer of a model does the same arithmetic on the same few polynomials, so recent results are kept. They must
/// not depend on the operands' bounds.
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

}  // namespace graft
