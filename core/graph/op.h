#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace graft {

struct OperatorDefinition;

/// An operator's domain and type, interned: copying and comparing cost as much as for a pointer.
///
/// One that a rule file declares carries its definition along, into the nodes that are made of it. No table says what a
/// name means, so two files or two models may differ in that. Comparing and hashing see only the name.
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
  /// Null unless a rule file declares it. See ops/definition.h.
  const OperatorDefinition* definition() const { return definition_; }
  Op definedAs(const OperatorDefinition* definition) const { return {entry_, definition}; }

  /// The `_` of a pattern. No node has it.
  static Op any();
  /// Whether a pattern that asks for this operator takes a node of `found`. A Constant is a value, and not any node.
  bool admits(Op found) const { return *this == found || (entry_->isAny && !found.is("Constant")); }

  bool operator==(const Op& other) const { return entry_ == other.entry_; }

 private:
  struct Entry {
    std::string type, domain, name;
    uint32_t index;
    bool isAny = false;
  };
  Op(const Entry* entry, const OperatorDefinition* definition) : entry_(entry), definition_(definition) {}

  const Entry* entry_;
  const OperatorDefinition* definition_ = nullptr;
};

/// Whether one of `wanted` admits `found`.
inline bool admits(std::span<const Op> wanted, Op found) {
  return std::ranges::any_of(wanted, [&](Op op) { return op.admits(found); });
}

}  // namespace graft

template <>
struct std::hash<graft::Op> {
  size_t operator()(graft::Op op) const noexcept { return op.index(); }
};
