#pragma once

#include "core/layout/picture.h"

namespace graft {

/// The module paths that nodes have named so far. An id, once given, stays.
class ModuleTable {
 public:
  /// From the exporter's metadata, or else from the slashes in the name of the node or of its output.
  ModuleId moduleOf(const Model& model, NodeId id);

  /// From `module` outwards.
  std::vector<ModuleId> around(ModuleId module) const { return outwardsFrom(modules_, module); }

  struct Member {
    ModuleId module;
    Op op;
    bool isMinor = false;
  };
  /// All modules, with the sizes and likenesses that these nodes give them.
  std::vector<Module> describe(const std::vector<Member>& members) const;

 private:
  ModuleId child(ModuleId parent, std::string_view name);
  ModuleId fromScopes(std::string_view list);
  ModuleId fromName(std::string_view name);

  std::vector<Module> modules_;
  std::unordered_map<std::string, ModuleId> children_;
  /// Neighbouring nodes mostly have the same path.
  std::string lastPath_;
  ModuleId last_;
};

}  // namespace graft
