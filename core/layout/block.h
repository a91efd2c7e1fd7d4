// The parts of a graph while they are being found. Private to core/layout.
#pragma once

#include "core/layout/items.h"

namespace graft::structure {

/// A module to be, or with no parts one node.
struct Block {
  Module::Kind kind = Module::Kind::Found;
  /// Empty until it is named after its role.
  std::string name;
  /// Each follows all that it reads.
  std::vector<Block> parts;
  /// Those of all its parts, in their order.
  std::vector<uint32_t> items;

  bool isNode() const { return parts.empty(); }
};
using Blocks = std::vector<Block>;

/// The graph that blocks are made of.
class Subject {
 public:
  Subject(const Model& whole, std::span<const Item> all, const Flow& roles)
      : model(whole), items(all), flow(roles), quotients(roles.data) {}

  Dag dagOf(std::span<const Block> blocks);
  /// Whether it has a convolution, a product of matrices or the like.
  bool hasLayer(const Block& block) const;
  bool isDepthwise(uint32_t item) const;

  const Model& model;
  std::span<const Item> items;
  const Flow& flow;
  Quotients quotients;
};

/// One block around these. A single part is that block.
Block gathered(std::span<Block> parts, Module::Kind kind = Module::Kind::Found);
/// A node in a block of its own; any other block as it is.
Block asModule(Block block);
/// "layers." of "layers.12".
std::string_view stemOf(std::string_view name);

/// Gathers nodes that lie in a row between modules into layers and regions with one way in and out.
Blocks withRegions(Subject& subject, Blocks blocks);
/// Gathers what only feeds the main path, such as the making of a mask, and puts it first.
Blocks withFeeders(Subject& subject, Blocks blocks, const std::function<Blocks(Blocks)>& organise);

/// Exact repeats also have weights of the same size. Both have a period of several blocks only where `inRuns`.
enum class Repeats : uint8_t { Exact, OfOperators };
Blocks withStacks(Subject& subject, Blocks blocks, Repeats repeats, bool inRuns);

/// Gathers them into a few stages, of which few lie side by side; and those again, if they have many parts.
Blocks withStages(Subject& subject, Blocks blocks, size_t most);

/// Says what a block's operators suggest that it does. Its parts' roles come in their order.
struct Role {
  std::string name;
  Family family = Family::Other;
};
Role roleOf(Subject& subject, const Block& block, std::span<const Role> ofParts);

}  // namespace graft::structure
