// The paths that exporters give their nodes, such as `model/layers.0/mlp`.
#pragma once

#include <unordered_map>

#include "core/layout/picture.h"

namespace graft {

class Scopes {
 public:
  struct Scope {
    /// Printable, and without the names of the scopes around it.
    std::string name;
    /// It has a lower index. The outermost is 0, which is its own parent.
    uint32_t parent = 0;
  };

  /// From the exporter's metadata, or else from the slashes in the name of the node or of its output.
  uint32_t of(const Model& model, NodeId id);
  /// The innermost that holds both.
  uint32_t around(uint32_t a, uint32_t b) const;

  const Scope& operator[](uint32_t scope) const { return scopes_[scope]; }
  size_t size() const { return scopes_.size(); }

 private:
  uint32_t child(uint32_t parent, std::string_view name);
  uint32_t fromMetadata(std::string_view list);
  uint32_t fromName(std::string_view name);

  std::vector<Scope> scopes_{1};
  std::unordered_map<std::string, uint32_t> children_;
  /// Neighbouring nodes mostly have the same path.
  std::string lastPath_;
  uint32_t last_ = 0;
};

}  // namespace graft
