#include "core/graph/lazy_constants.h"

#include <utility>

#include "core/base/assert.h"

namespace graft {
namespace {

thread_local bool wanted = false;

}  // namespace

const Tensor& LazyData::get() {
  const std::scoped_lock lock(mutex_);
  if (!result_) result_ = compute_();
  return *result_;
}

LazyConstants::LazyConstants() : outer_(std::exchange(wanted, true)) {}
LazyConstants::~LazyConstants() { wanted = outer_; }

bool LazyConstants::areWanted() { return wanted; }

bool LazyConstants::takes(const Type& type) {
  constexpr int64_t largestComputed = 64 << 10;
  return wanted && type.byteSize().value_or(0) > largestComputed;
}

TensorPtr LazyConstants::make(const Type& type, std::function<TensorPtr()> compute) {
  GRAFT_ASSERT(takes(type));
  return std::make_shared<Tensor>(type.element, *knownSizes(*type.shape),
                                  Tensor::Storage{.length = static_cast<uint64_t>(*type.byteSize()),
                                                  .lazy = std::make_shared<LazyData>(std::move(compute))},
                                  Tensor::Origin{});
}

}  // namespace graft
