#include "core/layout/modules.h"

#include <absl/container/flat_hash_map.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/codec.h"

namespace graft {
namespace {

/// Deeper paths are cut short.
constexpr int deepest = 32;

std::string_view before(std::string_view text, size_t end) {
  return text.substr(0, end == std::string_view::npos ? 0 : end);
}

}  // namespace

std::vector<ModuleId> outwardsFrom(const std::vector<Module>& modules, ModuleId module) {
  std::vector<ModuleId> path;
  for (; module && module.index < modules.size(); module = modules[module.index].parent) path.push_back(module);
  return path;
}

std::string pathOf(const std::vector<Module>& modules, ModuleId module) {
  std::vector<ModuleId> path = outwardsFrom(modules, module);
  std::ranges::reverse(path);
  return join(mapped(path, [&](ModuleId id) { return modules[id.index].name; }), " › ");
}

ModuleId ModuleTable::child(ModuleId parent, std::string_view name) {
  if (name.empty()) return parent;
  const auto [entry, isNew] = children_.try_emplace(std::to_string(parent.index).append(" ").append(name),
                                                    ModuleId{static_cast<uint32_t>(modules_.size())});
  if (isNew) modules_.push_back({printable(name), parent});
  return entry->second;
}

/// PyTorch writes "['', 'model', 'model.layers.0', 'mul_3']": each module in full, and then the operation.
ModuleId ModuleTable::fromScopes(std::string_view list) {
  ModuleId module;
  std::string_view outer;
  size_t open = list.find('\'');
  for (int depth = 0; open != std::string_view::npos && depth < deepest; ++depth) {
    const size_t close = list.find('\'', open + 1);
    if (close == std::string_view::npos) break;
    const std::string_view scope = list.substr(open + 1, close - open - 1);
    const bool isInside = !outer.empty() && scope.starts_with(outer) && scope.substr(outer.size()).starts_with('.');
    module = child(module, isInside ? scope.substr(outer.size() + 1) : scope);
    outer = scope;
    open = list.find('\'', close + 1);
  }
  return module;
}

ModuleId ModuleTable::fromName(std::string_view name) {
  ModuleId module;
  for (int depth = 0; !name.empty() && depth < deepest; ++depth) {
    const size_t end = std::min(name.find('/'), name.size());
    module = child(module, name.substr(0, end));
    name.remove_prefix(std::min(end + 1, name.size()));
  }
  return module;
}

ModuleId ModuleTable::moduleOf(const Model& model, NodeId id) {
  const auto lookUp = [&](std::string_view path, ModuleId (ModuleTable::*parse)(std::string_view)) {
    if (path != lastPath_) {
      lastPath_ = path;
      last_ = (this->*parse)(path);
    }
    return last_;
  };
  const Node& node = model[id];
  for (const auto& [key, value] : decodeNodeMetadata(node.extra)) {
    if (key == "pkg.torch.onnx.name_scopes") return lookUp(before(value, value.rfind(", '")), &ModuleTable::fromScopes);
  }
  std::string_view name = contains(node.name, '/') ? node.name : labelOf(model, id);
  // TensorFlow Lite joins the names of fused operations with semicolons.
  name = name.substr(0, name.find(';'));
  return lookUp(before(name, name.rfind('/')), &ModuleTable::fromName);
}

std::vector<Module> ModuleTable::describe(const std::vector<Member>& members) const {
  std::vector<Module> modules = modules_;
  // Shape arithmetic is left out of the likeness: exporters put it in whichever layer needs it first.
  std::vector<std::vector<int64_t>> parts(modules.size());
  for (const Member& member : members) {
    if (!member.module) continue;
    ++modules[member.module.index].nodes;
    if (!member.isMinor) parts[member.module.index].push_back(member.op.index());
  }
  // Modules with the same parts share a number. Those are negative, which tells them from operators.
  absl::flat_hash_map<std::vector<int64_t>, int64_t> numbers;
  std::vector<int64_t> likeness(modules.size());
  for (size_t i = modules.size(); i-- > 0;) {
    std::ranges::sort(parts[i]);
    if (!parts[i].empty())
      likeness[i] = numbers.try_emplace(std::move(parts[i]), -1 - std::ssize(numbers)).first->second;
    const ModuleId parent = modules[i].parent;
    if (!parent) continue;
    modules[parent.index].nodes += modules[i].nodes;
    if (likeness[i] != 0) parts[parent.index].push_back(likeness[i]);
  }
  absl::flat_hash_map<std::tuple<int64_t, ModuleId, std::string_view>, std::pair<ModuleId, uint32_t>> kinds;
  for (uint32_t i = 0; i < modules.size(); ++i) {
    if (likeness[i] == 0) continue;
    // `layers.0` is like `layers.1`, but `q_proj` is not a repeat of `k_proj`.
    const std::string_view name = modules[i].name;
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    auto& [first, count] = kinds.try_emplace({likeness[i], modules[i].parent, stem}, ModuleId{i}, 0).first->second;
    modules[i].firstAlike = first;
    modules[first.index].alike = ++count;
  }
  for (Module& module : modules) {
    if (module.firstAlike) module.alike = modules[module.firstAlike.index].alike;
  }
  return modules;
}

}  // namespace graft
