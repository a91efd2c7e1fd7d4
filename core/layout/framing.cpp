#include "core/layout/framing.h"

namespace graft {

std::set<ModuleId> outermostParts(const std::vector<Module>& modules) {
  uint32_t total = 0;
  std::vector<bool> isWrapper(modules.size());
  for (const Module& module : modules) total += module.parent ? 0 : module.nodes;
  for (const Module& module : modules) {
    if (module.parent && module.nodes > 0)
      isWrapper[module.parent.index] = modules[module.parent.index].nodes > total / 4 * 3;
  }
  std::set<ModuleId> parts;
  for (uint32_t i = 0; i < modules.size(); ++i) {
    if (modules[i].nodes > 1 && !isWrapper[i] && (!modules[i].parent || isWrapper[modules[i].parent.index]))
      parts.insert({i});
  }
  return parts;
}

std::set<ModuleId> repeatedParts(const std::vector<Module>& modules) {
  std::set<ModuleId> parts;
  for (uint32_t i = 0; i < modules.size(); ++i) {
    if (modules[i].nodes > 1 && modules[i].alike > 1 && modules[i].firstAlike.index != i) parts.insert({i});
  }
  return parts;
}

}  // namespace graft
