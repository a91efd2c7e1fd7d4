// What is drawn over a picture, by the window and in SVG alike.
#pragma once

#include <functional>

#include "core/layout/layout.h"

namespace graft {

enum class Tint : uint8_t { None, Accent, Good, Near, Bad };

struct Mark {
  Tint tint = Tint::None;
  /// On a node, a badge of a few characters; on a value, a name beside its line.
  std::string label;
};

/// Sites that are still open.
struct Tally {
  uint32_t matches = 0, nearMisses = 0;

  void add(Tally other) {
    matches += other.matches;
    nearMisses += other.nearMisses;
  }
};

/// A number for each node, which shades its box.
struct Gauge {
  /// A box of several nodes has the sum of their costs, and the largest of their errors.
  enum class Kind : uint8_t { Cost, Error };
  Kind kind = Kind::Cost;
  std::unordered_map<NodeId, double> amounts;
  /// A few characters for a badge.
  std::function<std::string(double)> text;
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

  /// By the sites' roots. They show on the groups and chips that hide those.
  std::vector<std::pair<NodeId, Tally>> tallies;

  std::shared_ptr<const Gauge> gauge;

  /// Those of `other` win.
  void add(const Marks& other);
  Tint tintOf(const Picture& picture, const Link& link) const;
};

}  // namespace graft
