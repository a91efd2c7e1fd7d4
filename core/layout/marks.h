// What is drawn over a picture, by the window and in SVG alike.
#pragma once

#include "core/layout/layout.h"

namespace graft {

enum class Tint : uint8_t { None, Accent, Good, Near, Bad };

struct Mark {
  Tint tint = Tint::None;
  /// On a node, a badge of a few characters; on a value, a name beside its line.
  std::string label;
};

struct Marks {
  std::unordered_map<NodeId, Mark> nodes;
  std::unordered_map<ValueId, Mark> values;

  /// The line between two nodes; with no reader, the one to an output.
  struct Line {
    NodeId maker, reader;
    Tint tint = Tint::None;
  };
  std::vector<Line> lines;

  /// Near is dashed.
  struct Frame {
    std::vector<NodeId> nodes;
    Tint tint = Tint::Accent;
    std::string label;
  };
  std::vector<Frame> frames;

  /// Those of `other` win.
  void add(const Marks& other);
  Tint tintOf(const Picture& picture, const Link& link) const;
};

/// The frame around boxes that fill `boxes`. It leaves room for shapes below them, and for its own label above.
inline Rect frameAround(const Rect& boxes) {
  return {boxes.left - 18, boxes.top - 13, boxes.right + 18, boxes.bottom + 16};
}

}  // namespace graft
