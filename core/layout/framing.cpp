#include "core/layout/framing.h"

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {

std::vector<ModuleId> outwardsFrom(const std::vector<Module>& modules, ModuleId module) {
  std::vector<ModuleId> path;
  for (; module && module.index < modules.size(); module = modules[module.index].parent) path.push_back(module);
  return path;
}

std::vector<ModuleId> partsOf(const std::vector<Module>& modules, ModuleId module) {
  std::vector<ModuleId> parts;
  const size_t end = module ? modules[module.index].end : modules.size();
  for (uint32_t i = module ? module.index + 1 : 0; i < end; i = modules[i].end) {
    if (modules[i].nodes > 0) parts.push_back({i});
  }
  return parts;
}

std::string pathOf(const std::vector<Module>& modules, ModuleId module) {
  std::vector<ModuleId> path = outwardsFrom(modules, module);
  // A member's name says which stack it is of.
  std::erase_if(path, [&](ModuleId id) { return id != module && modules[id.index].kind == Module::Kind::Stack; });
  std::ranges::reverse(path);
  return join(mapped(path, [&](ModuleId id) { return modules[id.index].name; }), " › ");
}

bool isGroup(const std::vector<Module>& modules, ModuleId module) {
  const Module& own = modules[module.index];
  const bool isMember = own.parent && modules[own.parent.index].kind == Module::Kind::Stack;
  return own.nodes > 0 && modules[(isMember ? own.parent : module).index].mainNodes > 1;
}

bool Framing::isOpen(const std::vector<Module>& modules, ModuleId module) const {
  if (modules[module.index].kind != Module::Kind::Stack) return open.contains(module);
  return std::ranges::any_of(partsOf(modules, module), [&](ModuleId member) { return isOpen(modules, member); });
}

void Framing::expand(const std::vector<Module>& modules, ModuleId module) {
  isTerse = false;
  while (modules[module.index].kind == Module::Kind::Stack && modules[module.index].parts > 0 &&
         !isOpen(modules, module))
    module = partsOf(modules, module)[0];
  for (const ModuleId around : outwardsFrom(modules, module)) {
    if (modules[around.index].kind != Module::Kind::Stack) open.insert(around);
  }
}

void Framing::collapse(const std::vector<Module>& modules, ModuleId module) {
  open.erase(open.lower_bound(module), open.lower_bound({modules[module.index].end}));
}

void Framing::closeOnly(const std::vector<Module>& modules, Closed closed) {
  isTerse = isTerse && closed == Closed::All;
  for (const ModuleId outermost : partsOf(modules, {})) {
    collapse(modules, outermost);
    for (std::vector pending{outermost}; closed != Closed::All && !pending.empty();) {
      const ModuleId module = pending.back();
      pending.pop_back();
      std::vector<ModuleId> parts = partsOf(modules, module);
      if (modules[module.index].kind != Module::Kind::Stack) {
        open.insert(module);
      } else if (closed == Closed::Repeats && !parts.empty()) {
        parts.resize(1);
      }
      append(pending, parts);
    }
  }
}

}  // namespace graft
