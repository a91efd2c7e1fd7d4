// Finds a graph's modules in stages. The exporter's scopes give the first tree, less the scopes that only wrap the
// whole. Each level of it that is too long to take in is then gathered: what only feeds the main path, loose nodes into
// regions, repeats into stacks, and what is still too much into stages.
#include "core/layout/module_tree.h"

#include <ranges>

#include "core/base/algorithm.h"
#include "core/layout/block.h"
#include "core/layout/scopes.h"

namespace graft {
namespace {

using namespace structure;

/// So many boxes in a row, with the input and the output, fit a small window.
constexpr size_t mostOutermost = 8;

class Finder {
 public:
  Finder(const Model& model, std::span<const Item> items, const Flow& flow) : subject_(model, items, flow) {
    for (uint32_t i = 0; i < items.size(); ++i) {
      const bool preparesWeight = flow.isFixed[i] && flow.firstReaders[i] != noIndex;
      if (!flow.isFolded(i) && !preparesWeight) principal_.push_back(i);
    }
    readScopes();
  }

  Subject& subject() { return subject_; }

  Blocks run() {
    constexpr size_t fewestWithoutNames = 32;
    const bool hasNames = std::ranges::any_of(principal_, [&](uint32_t item) { return scopeOf_[item] != 0; });
    if (!hasNames && principal_.size() < fewestWithoutNames && !isBroad()) return {};
    Blocks blocks = partsOf(0, principal_);
    if (blocks.size() <= 3) return withStacks(subject_, std::move(blocks), Repeats::Exact, false);
    blocks = withFeeders(subject_, std::move(blocks), [this](Blocks parts) { return organised(std::move(parts)); });
    return shortened(std::move(blocks), mostOutermost);
  }

 private:
  /// Whether more nodes stand side by side than a small window has room for.
  bool isBroad() {
    constexpr ptrdiff_t broadest = 6;
    const Dag dag = subject_.quotients.of(principal_);
    std::vector<uint32_t> depths(dag.size());
    for (uint32_t v = 0; v < dag.size(); ++v) {
      for (const uint32_t source : dag[v]) depths[v] = std::max(depths[v], depths[source] + 1);
    }
    return std::ranges::any_of(depths, [&](uint32_t depth) { return std::ranges::count(depths, depth) > broadest; });
  }

  void readScopes() {
    const Flow& flow = subject_.flow;
    scopeOf_.resize(subject_.items.size());
    for (const uint32_t item : principal_) scopeOf_[item] = scopes_.of(subject_.model, subject_.items[item].node);
    // A node that a later tool put in has no scope. It belongs where the nodes on both sides of it do.
    std::vector<uint32_t> below = scopeOf_;
    for (const uint32_t item : std::views::reverse(principal_)) {
      if (below[item] == 0 && flow.firstReaders[item] != noIndex) below[item] = below[flow.firstReaders[item]];
    }
    for (const uint32_t item : principal_) {
      const auto source = std::ranges::find_if(flow.data[item], [&](uint32_t other) { return !flow.isFixed[other]; });
      if (scopeOf_[item] == 0 && source != flow.data[item].end())
        scopeOf_[item] = scopes_.around(scopeOf_[*source], below[item]);
    }

    std::vector<size_t> nodes(scopes_.size());
    for (const uint32_t item : principal_) ++nodes[scopeOf_[item]];
    for (size_t i = scopes_.size(); i-- > 1;) nodes[scopes_[i].parent] += nodes[i];
    parents_.resize(scopes_.size());
    std::vector<bool> isWrapper(scopes_.size());
    for (uint32_t i = 1; i < scopes_.size(); ++i) {
      parents_[i] = isWrapper[scopes_[i].parent] ? 0 : scopes_[i].parent;
      isWrapper[i] = parents_[i] == 0 && 10 * nodes[i] > 7 * principal_.size();
    }
    for (uint32_t& scope : scopeOf_) scope = isWrapper[scope] ? 0 : scope;
  }

  Blocks partsOf(uint32_t scope, std::vector<uint32_t> items) {
    const auto keys = mapped(items, [&](uint32_t item) {
      uint32_t inner = scopeOf_[item];
      if (inner == scope) return noIndex;
      while (parents_[inner] != scope) inner = parents_[inner];
      return inner;
    });
    const Lists groups = grouped(subject_.quotients.of(items), keys);
    Blocks parts;
    parts.reserve(groups.size());
    for (size_t i = 0; i < groups.size(); ++i) {
      auto members = mapped(groups[i], [&](uint32_t member) { return items[member]; });
      const uint32_t key = keys[groups[i][0]];
      parts.push_back(key == noIndex ? Block{.items = std::move(members)} : named(key, std::move(members)));
    }
    return parts;
  }

  Block named(uint32_t scope, std::vector<uint32_t> items) {
    Blocks parts = organised(partsOf(scope, std::move(items)));
    Block block = asModule(gathered(parts));
    if (block.kind != Module::Kind::Stack) block.kind = Module::Kind::Named;
    block.name = scopes_[scope].name;
    return block;
  }

  /// Inside a module, people want to see nodes, so only a level of many modules or of very many nodes is gathered.
  Blocks organised(Blocks blocks) {
    constexpr size_t mostGroups = 12;
    constexpr size_t mostNodes = 80;
    const auto groups = std::ranges::count_if(blocks, [](const Block& block) { return block.items.size() > 2; });
    if (blocks.size() > mostNodes || std::cmp_greater(groups, mostGroups))
      return shortened(std::move(blocks), mostGroups);
    return withStacks(subject_, std::move(blocks), Repeats::OfOperators, false);
  }

  Blocks shortened(Blocks blocks, size_t most) {
    if (blocks.size() > most) blocks = withRegions(subject_, std::move(blocks));
    // Layers that differ in width are a stack only where that saves them from being cut into stages.
    Blocks exact = withStacks(subject_, blocks, Repeats::Exact, blocks.size() > most);
    if (exact.size() > most) {
      Blocks loose = withStacks(subject_, std::move(blocks), Repeats::OfOperators, true);
      if (loose.size() < exact.size()) exact = std::move(loose);
    }
    return withStages(subject_, std::move(exact), most);
  }

  Subject subject_;
  /// The items that blocks are made of.
  std::vector<uint32_t> principal_;
  Scopes scopes_;
  /// By item, and by scope. Both skip the wrappers.
  std::vector<uint32_t> scopeOf_, parents_;
};

/// Writes blocks down as modules.
class Recorder {
 public:
  Recorder(Subject& subject, std::vector<Module>& modules, std::vector<std::optional<ModuleId>>& byValue)
      : subject_(subject), modules_(modules), byValue_(byValue) {}

  void addOutermost(const Blocks& blocks) {
    for (const Block& block : blocks) {
      const size_t id = modules_.size();
      add(block, {});
      const bool isUnnamed = id < modules_.size() && block.name.empty() && block.kind == Module::Kind::Found;
      if (isUnnamed && &block == &blocks.back() && blocks.size() > 2 && modules_[id].role.empty())
        modules_[id].role = std::exchange(modules_[id].name, "head");
    }
  }

 private:
  Role add(const Block& block, ModuleId parent) {
    if (block.isNode()) {
      if (const ValueId value = subject_.items[block.items[0]].firstValue()) byValue_[value.index] = parent;
      return {};
    }
    const ModuleId id{static_cast<uint32_t>(modules_.size())};
    modules_.push_back({block.name, parent, block.kind});
    const auto ofParts = mapped(block.parts, [&](const Block& part) { return add(part, id); });
    const bool isCaption = block.items.size() == 1 && !block.name.empty();
    Role role = roleOf(subject_, block, ofParts);
    Module& module = modules_[id.index];
    module.end = static_cast<uint32_t>(modules_.size());
    module.family = isCaption ? subject_.items[block.items[0]].family : role.family;
    module.role = role.name;
    if (module.name.empty()) module.name = nameFromParts(block);
    if (module.name.empty()) module.name = std::exchange(module.role, {});
    if (block.kind == Module::Kind::Stack && block.parts[0].name.empty()) number(id);
    return role;
  }

  /// "features.4–9" for a stage of such modules, or the name of the one that has its layers.
  std::string nameFromParts(const Block& block) const {
    std::vector<std::string_view> names;
    for (const Block& part : block.parts) {
      if (!subject_.hasLayer(part)) continue;
      const bool isRange = part.kind == Module::Kind::Stack && part.name.find("–") != std::string::npos;
      names.emplace_back(isRange ? part.parts.front().name : part.name);
      if (isRange) names.emplace_back(part.parts.back().name);
    }
    if (names.empty() || names[0].empty()) return {};
    const std::string_view stem = stemOf(names[0]);
    if (!std::ranges::all_of(names, [&](std::string_view name) { return stemOf(name) == stem; })) return {};
    if (names.front() == names.back()) return std::string(names[0]);
    return fmt::format("{}–{}", names.front(), names.back().substr(stem.size()));
  }

  void number(ModuleId stack) {
    int count = 0;
    for (uint32_t i = stack.index + 1; i < modules_[stack.index].end; i = modules_[i].end)
      modules_[i].name += fmt::format(" {}", ++count);
  }

  Subject& subject_;
  std::vector<Module>& modules_;
  std::vector<std::optional<ModuleId>>& byValue_;
};

}  // namespace

std::vector<ModuleId> ModuleTree::assign(const Model& model, GraphId graph, std::span<const Item> items,
                                         const Flow& flow) {
  byValue_.resize(std::max(byValue_.size(), model.valueCapacity()));
  if (Found& found = graphs_[graph]; found.revision == 0 || items.size() > 2 * found.items + 16) {
    found = {items.size(), found.revision + 1};
    for (const Item& item : items) {
      if (item.firstValue()) byValue_[item.firstValue().index].reset();
    }
    Finder finder(model, items, flow);
    Recorder(finder.subject(), modules_, byValue_).addOutermost(finder.run());
  }
  const auto known = [&](uint32_t item) {
    const ValueId value = items[item].firstValue();
    return value ? byValue_[value.index] : std::nullopt;
  };
  std::vector<ModuleId> modules(items.size());
  for (auto i = static_cast<uint32_t>(items.size()); i-- > 0;) {
    if (flow.isFolded(i)) {
      modules[i] = modules[flow.hosts[i]];
    } else if (const std::optional<ModuleId> module = known(i)) {
      modules[i] = *module;
    } else if (flow.firstReaders[i] != noIndex) {
      modules[i] = modules[flow.firstReaders[i]];
    } else if (!flow.data[i].empty()) {
      modules[i] = known(flow.data[i][0]).value_or(ModuleId());
    }
  }
  return modules;
}

}  // namespace graft
