#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace graft {

struct Polynomial;

/// An integer that may depend on a model's dynamic sizes: a number, a polynomial over symbols, or unknown.
/// No symbol is negative: it is a size, or a function of Dims such as a quotient. Arithmetic on an unknown, or one that
/// overflows, is unknown.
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
  /// "3", "batch", "2*n+1", "(h+1)/2", or "?" where it is anonymous. A "/" rounds down.
  std::string text() const;
  /// The same, but an input's size that has no name is written as its place, "x[0]".
  std::string shownText() const;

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
  /// The quotient, rounded down.
  Dim floorDividedBy(Dim divisor) const;
  static Dim min(Dim a, Dim b);
  static Dim max(Dim a, Dim b);
  /// The size that broadcasting two axes gives.
  static Dim broadcast(Dim a, Dim b);
  /// How many windows ONNX Runtime's pools make: `travel / stride + 1`, rounded towards zero. Where the window does not
  /// fit, that may be one more than by the specification. It is written as the latter, but does not equal it.
  static Dim windowCount(Dim travel, int64_t stride);

  /// The number that this is when `sizeOf` gives each symbol's size. Fresh symbols' names start with "?".
  std::optional<int64_t> evaluate(const std::function<int64_t(const std::string&)>& sizeOf) const;
  /// The largest number that a symbol in it is divided by: 32 for "(h+31)/32". It is 1 without a quotient.
  int64_t largestDivisor() const;

 private:
  friend struct Polynomial;

  /// What its origin proves and its terms do not: "h-2" is not negative where a tensor has that size. It has no part in
  /// equality. See size_kind.h.
  enum class Bound : uint8_t { None, NonNegative, Length };

  int64_t value_ = 0;
  const Polynomial* polynomial_ = nullptr;
  bool known_ = false;
  Bound bound_ = Bound::None;
};

using Shape = std::vector<Dim>;

/// The sizes as numbers, if all are known.
std::optional<std::vector<int64_t>> knownSizes(const Shape& shape);
Dim productOf(Shape::const_iterator first, Shape::const_iterator last);

}  // namespace graft
