#include "core/refute/dice.h"

#include <cmath>
#include <numeric>

#include "core/base/algorithm.h"

namespace graft::refute {
namespace {

void addNumbers(const Expr& expr, std::vector<const Function*>& seen, std::vector<double>& numbers) {
  if (expr.kind == Expr::Kind::Integer || expr.kind == Expr::Kind::Real) addOnce(numbers, expr.number.real);
  if (expr.function && !contains(seen, expr.function)) {
    seen.push_back(expr.function);
    addNumbers(expr.function->body, seen, numbers);
  }
  for (const Expr& item : expr.items) addNumbers(item, seen, numbers);
}

}  // namespace

Dice::Dice(const Rule& rule, uint64_t seed) : random_(seed) {
  std::vector<const Function*> seen;
  for (const Statement& statement : rule.conditions) addNumbers(statement.value, seen, landmarks_);
  // Beyond this, any sum loses the digits of its other terms, and every reordering would count as a fault.
  constexpr double largest = 1e4;
  std::erase_if(landmarks_, [](double number) { return !(std::abs(number) <= largest); });
}

int Dice::opset() {
  // ONNX Runtime has few kernels for the oldest.
  return static_cast<int>(between(chance(0.3) ? 7 : 13, std::min(runtimeOpset, newestOpset())));
}

int64_t Dice::size() { return among<int64_t>({1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 6, 7, 8}); }

Sizes Dice::sizes(int64_t rank) {
  Sizes result(rank, between(2, 4));
  if (chance(0.3)) return result;
  for (int64_t& item : result) item = rank > 4 ? between(1, 4) : size();
  return result;
}

Sizes Dice::permutation(int64_t count) {
  Sizes order(count);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = count - 1; i > 0; --i) std::swap(order[i], order[between(0, i)]);
  return order;
}

Sizes Dice::broadcastable(Sizes sizes) {
  const int64_t way = between(0, 9);
  if (way < 2) return {};
  if (way < 4) return sizes;
  const int64_t kept = between(0, std::ssize(sizes) - 1);
  for (int64_t i = 0; i < std::ssize(sizes); ++i) {
    if (sizes[i] == 1) {
      sizes[i] = chance(0.25) ? size() : 1;
    } else if (way == 4 || (way < 8 ? i != kept : chance(0.5))) {
      sizes[i] = 1;
    }
  }
  if (chance(0.15)) {
    sizes.insert(sizes.begin(), between(1, 2));
  } else if (chance(0.6)) {
    sizes.erase(sizes.begin(), sizes.begin() + (chance(0.5) ? kept : between(0, std::ssize(sizes) - 1)));
  }
  return sizes;
}

DataType Dice::type(const std::vector<DataType>& allowed) {
  using enum DataType;
  std::vector types{Float, Float, Float, Float, Double, Double, Float16, Float16, Int32, Int32,
                    Int64, Int64, Int8,  UInt8, UInt8,  Bool,   Int16,   UInt16,  UInt32};
  std::erase_if(types, [&](DataType item) { return !allowed.empty() && !contains(allowed, item); });
  return among(types.empty() ? allowed : types);
}

double Dice::number(DataType type) {
  if (type == DataType::Bool) return static_cast<double>(between(0, 1));
  double value = among({0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 0.5, 0.25, 1.5, 2.5, 4.0, 6.0, 7.0, 0.1, 0.001, 20.0});
  if (!landmarks_.empty() && chance(0.3)) {
    value = among(landmarks_);
    value += among({0.0, 0.0, 1.0, -1.0, 0.5, -0.5});
  }
  if (chance(0.35) && value != 0) value = -value;
  if (isFloat(type)) return value;
  const double limit = bitsOf(type) == 8 ? 127 : 32767;
  return std::clamp(std::ceil(nameOf(type).starts_with('u') ? std::abs(value) : value), -limit, limit);
}

Sketch::Value Dice::constant(DataType type, const Sizes& sizes) {
  constexpr int64_t longestLiteral = 32;
  Sketch::Value weight = Sketch::Value::of(Sketch::Value::Kind::Weight, type, sizes);
  const int64_t count = elementCount(sizes).value_or(0);
  if (!isPlain(type) || count == 0 || count > longestLiteral || (count > 1 && chance(0.4))) return weight;
  std::vector<double> numbers(count, number(type));
  const int64_t way = between(0, 2);
  for (double& item : numbers) {
    if (way > 0) item = number(type);
    if (way == 2 && count > 1) item = item == 0 ? 1 : std::abs(item);
  }
  return Sketch::Value::of(Tensor::ofNumbers(type, sizes, numbers));
}

}  // namespace graft::refute
