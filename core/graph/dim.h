#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace graft {

struct Polynomial;

/// An integer that may depend on a model's dynamic sizes: a number, a polynomial over symbols, or unknown.
/// Every symbol stands for a size, so it is not negative. Arithmetic on an unknown, or one that overflows, is unknown.
class Dim {
 public:
  /// Unknown.
  Dim() = default;
  Dim(int64_t value) : value_(value), known_(true) {}  // NOLINT(google-explicit-constructor): a number is a Dim.
  static Dim named(const std::string& name);
  /// A symbol that is equal to nothing but its copies.
  static Dim fresh();

  bool isKnown() const { return known_; }
  bool isSymbolic() const { return polynomial_ != nullptr; }
  bool isUnknown() const { return !known_ && !polynomial_; }
  /// Whether it is unknown, or involves a fresh symbol.
  bool isAnonymous() const;
  bool isNonNegative() const;
  /// Needs isKnown().
  int64_t value() const { return value_; }
  /// "3", "batch", "2*n+1", or "?" where it is anonymous.
  std::string text() const;

  /// Provable equality: an unknown is not even equal to itself.
  bool operator==(const Dim& other) const {
    return !isUnknown() && known_ == other.known_ && value_ == other.value_ && polynomial_ == other.polynomial_;
  }

  template <class State>
  friend State AbslHashValue(State state, Dim dim) {  // NOLINT(readability-identifier-naming): Abseil's name.
    return State::combine(std::move(state), dim.value_, dim.polynomial_);
  }
  /// Appends numbers that tell it from any other. For a fresh symbol it calls `addFresh` with that symbol's number.
  void encode(std::vector<int64_t>& code, const std::function<void(int64_t)>& addFresh) const;

  Dim operator+(Dim other) const;
  Dim operator-(Dim other) const;
  Dim operator*(Dim other) const;
  /// The quotient where it has no remainder, or else unknown.
  Dim exactlyDividedBy(Dim divisor) const;
  /// The quotient, rounded towards zero.
  Dim dividedBy(Dim divisor) const;
  static Dim min(Dim a, Dim b);
  /// The size that broadcasting two axes gives.
  static Dim broadcast(Dim a, Dim b);

  /// The number that this is when `sizeOf` gives each symbol's size. Fresh symbols' names start with "?".
  std::optional<int64_t> evaluate(const std::function<int64_t(const std::string&)>& sizeOf) const;

 private:
  friend struct Polynomial;

  int64_t value_ = 0;
  const Polynomial* polynomial_ = nullptr;
  bool known_ = false;
};

using Shape = std::vector<Dim>;

/// The sizes as numbers, if all are known.
std::optional<std::vector<int64_t>> knownSizes(const Shape& shape);
Dim productOf(Shape::const_iterator first, Shape::const_iterator last);

}  // namespace graft
