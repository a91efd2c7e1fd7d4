#include "core/graph/op.h"

#include <map>
#include <mutex>

#include "core/base/algorithm.h"

namespace graft {

Op::Op() {
  static const Op empty("");
  entry_ = empty.entry_;
}

Op::Op(std::string_view type, std::string_view domain) {
  using ByType = std::map<std::string, Entry, std::less<>>;
  static std::mutex mutex;
  static auto& byDomain = *new std::map<std::string, ByType, std::less<>>;  // Outlives every static Op.
  static uint32_t count = 1;                                                // 0 is that of any().

  const std::string domainKey(domain == "ai.onnx" ? "" : domain);
  const std::scoped_lock lock(mutex);
  ByType& byType = byDomain[domainKey];
  auto found = byType.find(type);
  if (found == byType.end()) {
    const std::string key(type);
    found = byType.emplace(key, Entry{key, domainKey, domainKey.empty() ? key : domainKey + "." + key, count++}).first;
  }
  entry_ = &found->second;
}

Op Op::any() {
  static const auto& entry = *new Entry{"_", "", "_", 0, true};
  return {&entry, nullptr};
}

bool Op::isOneOf(std::initializer_list<std::string_view> standardTypes) const {
  return domain().empty() && oneOf(type(), standardTypes);
}

}  // namespace graft
