// Decides which items share a box, which frame each box lies in, and their order. Private to core/layout.
#pragma once

#include "core/layout/items.h"

namespace graft {

/// What a picture is made from.
struct PictureSource {
  const Model& model;
  std::span<const Item> items;
  const Flow& flow;
  /// For each item.
  std::span<const ModuleId> modules;
  const Framing& framing;
  std::span<const Bundle> bundles;
  /// Then the inputs and outputs that no item touches are drawn as well.
  bool isWholeGraph = true;
  /// Then no module is a box or a frame.
  bool isFlat = false;
};

/// The boxes that stand for nodes, producers first.
struct Units {
  struct Unit {
    Box::Kind kind = Box::Kind::Node;
    /// For a Group, its module; for a Match, its bundle.
    uint32_t key = noIndex;
    uint32_t frame = noIndex;
  };
  std::vector<Unit> all;
  /// For each unit, its items.
  Lists members;
  /// For each item, its unit. Shape arithmetic that is not drawn has none.
  std::vector<uint32_t> ofItem;
  /// For each item, whether lines lead to it from the shape arithmetic that it reads.
  std::vector<bool> isUnfolded;
  /// For each module: the last of the closed members of a stack that share its box, and how many they are.
  std::vector<std::pair<ModuleId, uint32_t>> rests;
};

/// Also adds the frames to the picture, which has its modules.
Units unitsOf(Picture& picture, const PictureSource& subject);

}  // namespace graft
