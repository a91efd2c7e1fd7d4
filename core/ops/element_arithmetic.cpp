#include "core/ops/element_arithmetic.h"

#include <cmath>
#include <utility>

#include "core/ops/contents.h"

namespace graft {
namespace {

/// A double holds every whole number up to this.
constexpr int64_t largestExact = int64_t{1} << 53U;

bool isExactAsDouble(Dim integer) {
  return integer.isKnown() && integer.value() >= -largestExact && integer.value() <= largestExact;
}

/// Runtimes may keep more digits of a narrower float than its type has.
bool roundsAlike(DataType type) { return type == DataType::Float || type == DataType::Double; }

Dim truthOf(bool holds) { return holds ? 1 : 0; }

Dim isLess(Dim a, Dim b) {
  if (a.isKnown() && b.isKnown()) return truthOf(a.value() < b.value());
  if ((b - (a + 1)).isNonNegative()) return 1;
  return (a - b).isNonNegative() ? Dim(0) : Dim();
}

Dim isEqual(Dim a, Dim b) { return a == b ? Dim(1) : isLess(a, b) == 1 || isLess(b, a) == 1 ? Dim(0) : Dim(); }

/// Rounds towards zero.
Dim quotient(Dim a, Dim b) {
  const Dim result = a.dividedBy(b);
  return result.isUnknown() && a.isSymbolic() ? (a * -1).dividedBy(b) * -1 : result;
}

Dim remainder(const Call& call, Dim a, Dim b) {
  const auto truncates = call.integer("fmod");
  if (truncates == 0) return a - a.floorDividedBy(b) * b;
  // ONNX Runtime computes this one in double.
  const bool isRounded = (a.isKnown() && !isExactAsDouble(a)) || (b.isKnown() && !isExactAsDouble(b));
  return !truncates || isRounded ? Dim() : a - quotient(a, b) * b;
}

/// ONNX Runtime computes it in double.
Dim power(Dim base, Dim exponent) {
  constexpr int64_t largestExponent = 62;
  if (!exponent.isKnown() || exponent.value() < 0 || exponent.value() > largestExponent) return {};
  Dim result = 1;
  for (int64_t i = 0; i < exponent.value(); ++i) result = result * base;
  return isExactAsDouble(result) ? result : Dim();
}

Dim combineIntegers(const Call& call, Dim a, Dim b) {
  const Op op = call.op;
  if (op.isOneOf({"Add", "Sum", "ReduceSum", "CumSum"})) return a + b;
  if (op.is("Pow")) return power(a, b);
  if (op.is("Sub")) return a - b;
  if (op.isOneOf({"Mul", "And", "ReduceProd"})) return a == 0 || b == 0 ? Dim(0) : a * b;
  if (op.is("Or")) return a == 1 || b == 1 ? Dim(1) : a + b;
  if (op.is("Xor")) return Dim(1) - isEqual(a, b);
  if (op.is("Div")) return quotient(a, b);
  if (op.is("Mod")) return remainder(call, a, b);
  if (op.isOneOf({"Min", "ReduceMin"})) return Dim::min(a, b);
  if (op.isOneOf({"Max", "ReduceMax"})) return Dim::max(a, b);
  if (op.is("Less")) return isLess(a, b);
  if (op.is("Greater")) return isLess(b, a);
  if (op.is("LessOrEqual")) return Dim(1) - isLess(b, a);
  if (op.is("GreaterOrEqual")) return Dim(1) - isLess(a, b);
  return op.is("Equal") ? isEqual(a, b) : Dim();
}

/// Only a whole root is the same in every library.
Dim squareRoot(DataType type, double number) {
  const double root = std::sqrt(number);
  return root == std::floor(root) && root * root == number ? floatElement(type, root) : Dim();
}

Dim combineFloats(Op op, DataType type, double a, double b) {
  if (op.isOneOf({"Add", "Sum"})) return floatElement(type, a + b);
  if (op.is("Sub")) return floatElement(type, a - b);
  if (op.is("Mul")) return floatElement(type, a * b);
  if (op.is("Div")) return floatElement(type, a / b);
  if (op.is("Pow")) return b == 2 ? floatElement(type, a * a) : b == 0.5 ? squareRoot(type, a) : Dim();
  if (op.isOneOf({"Min", "ReduceMin"})) return floatElement(type, std::min(a, b));
  if (op.isOneOf({"Max", "ReduceMax"})) return floatElement(type, std::max(a, b));
  if (op.is("Less")) return truthOf(a < b);
  if (op.is("Greater")) return truthOf(a > b);
  if (op.is("LessOrEqual")) return truthOf(a <= b);
  if (op.is("GreaterOrEqual")) return truthOf(a >= b);
  return op.is("Equal") ? truthOf(a == b) : Dim();
}

Dim mapFloat(Op op, DataType type, double number) {
  if (op.is("Neg")) return floatElement(type, -number);
  if (op.is("Abs")) return floatElement(type, std::abs(number));
  if (op.is("Floor")) return floatElement(type, std::floor(number));
  if (op.is("Ceil")) return floatElement(type, std::ceil(number));
  if (op.is("Round")) return floatElement(type, std::nearbyint(number));
  if (op.is("Relu")) return floatElement(type, std::max(number, 0.0));
  if (op.is("Reciprocal")) return floatElement(type, 1 / number);
  return op.is("Sqrt") ? squareRoot(type, number) : Dim();
}

Dim withinType(Dim integer, DataType type) {
  if (type != DataType::Int32) return integer;
  if (integer.isKnown()) return std::in_range<int32_t>(integer.value()) ? integer : Dim();
  // A formula that is this large already for sizes of 1 may well wrap around, as a hash does.
  constexpr int64_t largestFactor = 1 << 16;
  const std::optional<int64_t> least = integer.evaluate([](const std::string&) { return 1; });
  return least && *least >= -largestFactor && *least <= largestFactor ? integer : Dim();
}

}  // namespace

Dim castElement(Dim element, DataType from, DataType to) {
  if (from == to) return element;
  if (!isFloat(from) && !isFloat(to)) {
    if (to == DataType::Bool) return Dim(1) - isEqual(element, 0);
    return to == DataType::Int32 && element.isKnown() ? Dim(static_cast<int32_t>(element.value()))
                                                      : withinType(element, to);
  }
  // A symbolic size does not go on as a float, which holds it exactly only up to 2^24.
  if (isFloat(from) ? !element.isKnown() : !isExactAsDouble(element)) return {};
  const double number = numberOf(from, element);
  if (isFloat(to)) return roundsAlike(to) || roundedTo(to, number) == number ? floatElement(to, number) : Dim();
  if (to == DataType::Bool) return truthOf(number != 0);
  return std::abs(number) < 0x1p63 ? withinType(static_cast<int64_t>(number), to) : Dim();
}

Dim mapElement(const Call& call, Dim element) {
  const Op op = call.op;
  const DataType type = call.type(0).element;
  if (isFloat(type))
    return element.isKnown() && roundsAlike(type) ? mapFloat(op, type, numberOf(type, element)) : Dim();
  if (op.is("Not")) return Dim(1) - element;
  if (op.is("Neg")) return withinType(element * -1, type);
  if (op.is("Abs")) return withinType(element.isNonNegative() ? element : Dim::max(element, element * -1), type);
  return op.is("Relu") ? Dim::max(element, 0) : Dim();
}

Dim combineElements(const Call& call, Dim a, Dim b) {
  const DataType type = call.type(0).element;
  if (!isFloat(type)) return withinType(combineIntegers(call, a, b), type);
  if (!a.isKnown() || !b.isKnown() || !roundsAlike(type)) return {};
  return combineFloats(call.op, type, numberOf(type, a), numberOf(type, b));
}

}  // namespace graft
