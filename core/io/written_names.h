#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "core/graph/model.h"

namespace graft {

/// The names under which values are saved. A file links values by name, and a body's own names hide the outer ones. A
/// rewrite links by id, so it may have a body read an outer value whose name is hidden there, or put an outer name in
/// sight of a body that defines it too. Such a value of a body is saved under another name.
class WrittenNames {
 public:
  explicit WrittenNames(const Model& model) : model_(model) {}

  /// Settles the names of a body's own values. Call it before any of them is written, and for outer graphs first.
  void enter(GraphId body, std::span<const ValueId> initializers);
  const std::string& operator[](ValueId id) const;

 private:
  bool clashes(ValueId inner, ValueId outer) const;

  const Model& model_;
  /// The values whose names are repeated. Made when first needed.
  std::multimap<std::pair<GraphId, std::string_view>, ValueId> namesakes_;
  std::unordered_map<ValueId, std::string> changed_;
};

}  // namespace graft
