#pragma once

#include "core/layout/layout.h"

namespace graft {

/// Finds what is where in a drawing, so that painting and clicking cost only as much as what is in view. The drawing
/// must outlive it.
class DrawingIndex {
 public:
  explicit DrawingIndex(const Drawing& drawing);

  const Drawing& drawing() const { return drawing_; }
  const Picture& picture() const { return drawing_.picture; }
  const Box& box(uint32_t index) const { return picture().boxes[index]; }

  /// Those whose heights overlap `area`, and some around them; from the top down.
  std::span<const uint32_t> boxesNear(const Rect& area) const;
  std::span<const uint32_t> linksNear(const Rect& area) const;

  /// Its own box, or the one that hides it.
  std::optional<uint32_t> boxOf(NodeId node) const { return lookUp(byNode_, node.index); }
  /// Whether it has a box of its own.
  bool shows(NodeId node) const;
  /// The box of the node that makes this value first, or of the input.
  std::optional<uint32_t> boxMaking(ValueId value) const { return lookUp(byValue_, value.index); }
  ModuleId moduleOf(NodeId node) const {
    return node.index < moduleOfNode_.size() ? moduleOfNode_[node.index] : ModuleId();
  }
  /// Its nodes, those of inner modules included.
  std::vector<NodeId> nodesIn(ModuleId module) const;

  /// Of its frame, or else of the boxes that have its nodes. Empty where it has none in this picture.
  Rect rectOf(ModuleId module) const {
    return module.index < moduleRects_.size() ? moduleRects_[module.index] : Rect();
  }
  /// Of the last node and those near it. A site may have a node at the other end of the model, such as a shared size.
  /// Empty where none of them is in this picture.
  Rect rectAround(const std::vector<NodeId>& nodes) const;

 private:
  static std::optional<uint32_t> lookUp(const std::vector<uint32_t>& boxes, uint32_t index);
  uint32_t rowOf(float y) const;
  void indexNodes();
  void indexPlaces();

  const Drawing& drawing_;
  size_t rowCount_ = 1;
  Lists boxRows_, linkRows_;
  /// For each row, the first row in which a link starts that reaches it.
  std::vector<uint32_t> firstReaching_;
  std::vector<uint32_t> byNode_, byValue_;
  std::vector<ModuleId> moduleOfNode_;
  std::vector<Rect> moduleRects_;
};

}  // namespace graft
