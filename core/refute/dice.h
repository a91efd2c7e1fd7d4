// The search's seeded choices of sizes, types and numbers.
#pragma once

#include "core/base/assert.h"
#include "core/refute/sketch.h"
#include "core/rules/rule.h"
#include "core/verify/inputs.h"

namespace graft::refute {

class Dice {
 public:
  /// Its numbers favour those at and around the ones in the rule's conditions.
  Dice(const Rule& rule, uint64_t seed);

  bool chance(double probability) { return random_.uniform() < probability; }
  /// Both ends included.
  int64_t between(int64_t low, int64_t high) { return random_.between(low, std::max(low, high)); }
  size_t below(size_t count) {
    GRAFT_ASSERT(count > 0);
    return static_cast<size_t>(between(0, static_cast<int64_t>(count) - 1));
  }
  template <class T>
  T among(const std::vector<T>& items) {
    return items[below(items.size())];
  }
  template <class T>
  T among(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }

  int opset();
  int64_t size();
  /// Often all equal, since only then does a rule that confuses two axes get past shape inference.
  Sizes sizes(int64_t rank);
  /// The numbers below `count`, shuffled.
  Sizes permutation(int64_t count);
  /// A shape that broadcasts against this one, and sometimes widens it.
  Sizes broadcastable(Sizes sizes);
  /// One that runtimes commonly have kernels for. With nothing `allowed`, any.
  DataType type(const std::vector<DataType>& allowed = {});
  /// One that the type holds.
  double number(DataType type);
  Sketch::Value constant(DataType type, const Sizes& sizes);

 private:
  Random random_;
  std::vector<double> landmarks_;
};

}  // namespace graft::refute
