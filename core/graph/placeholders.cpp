#include "core/graph/placeholders.h"

#include <utility>

#include "core/base/file.h"

namespace graft {
namespace {

thread_local bool wanted = false;

}  // namespace

Placeholders::Placeholders() : outer_(std::exchange(wanted, true)) {}
Placeholders::~Placeholders() { wanted = outer_; }

bool Placeholders::areWanted() { return wanted; }

TensorPtr Placeholders::forType(const Type& type) {
  constexpr int64_t largestComputed = 64 << 10;
  const int64_t size = wanted ? type.byteSize().value_or(0) : 0;
  if (size <= largestComputed) return nullptr;
  static const auto unreadable = std::make_shared<const InputFile>(Descriptor(), "a stand-in");
  return std::make_shared<Tensor>(type.element, *knownSizes(*type.shape),
                                  Tensor::Storage{.file = unreadable, .length = static_cast<uint64_t>(size)},
                                  Tensor::Origin{});
}

}  // namespace graft
