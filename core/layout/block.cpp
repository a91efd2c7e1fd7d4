#include "core/layout/block.h"

#include "core/base/algorithm.h"

namespace graft::structure {

Dag Subject::dagOf(std::span<const Block> blocks) {
  Lists groups;
  for (const Block& block : blocks) {
    groups.add(block.items);
    groups.close();
  }
  return quotients.of(groups);
}

bool Subject::hasLayer(const Block& block) const {
  return std::ranges::any_of(block.items, [&](uint32_t item) {
    return items[item].family == Family::Layer || items[item].family == Family::Attention;
  });
}

bool Subject::isDepthwise(uint32_t item) const {
  const Attribute* group = items[item].family == Family::Layer ? model[items[item].node].attribute("group") : nullptr;
  return group && group->get<int64_t>() && *group->get<int64_t>() > 2;
}

Block gathered(std::span<Block> parts, Module::Kind kind) {
  if (parts.size() == 1) return std::move(parts[0]);
  Block block{kind};
  for (Block& part : parts) {
    append(block.items, part.items);
    block.parts.push_back(std::move(part));
  }
  return block;
}

Block asModule(Block block) {
  if (!block.isNode()) return block;
  Block module{.items = block.items};
  module.parts.push_back(std::move(block));
  return module;
}

std::string_view stemOf(std::string_view name) { return name.substr(0, name.find_last_not_of("0123456789") + 1); }

}  // namespace graft::structure
