#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace graft {

/// An operator's domain and type, interned: copying and comparing cost as much as for a pointer.
class Op {
 public:
  Op();
  /// The domain "ai.onnx" is the same as "".
  explicit Op(std::string_view type, std::string_view domain = {});

  const std::string& type() const { return entry_->type; }
  const std::string& domain() const { return entry_->domain; }
  /// "Conv", "com.microsoft.Gelu".
  const std::string& name() const { return entry_->name; }
  /// Small and dense, for tables. It depends on the order of interning, so nothing may be sorted by it.
  uint32_t index() const { return entry_->index; }

  bool is(std::string_view standardType) const { return entry_->type == standardType && entry_->domain.empty(); }
  bool isOneOf(std::initializer_list<std::string_view> standardTypes) const;
  bool operator==(const Op&) const = default;

 private:
  struct Entry {
    std::string type, domain, name;
    uint32_t index;
  };
  const Entry* entry_;
};

}  // namespace graft

template <>
struct std::hash<graft::Op> {
  size_t operator()(graft::Op op) const noexcept { return op.index(); }
};
