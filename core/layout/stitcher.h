#pragma once

#include "core/layout/layout.h"

namespace graft {

/// Splits a picture into one problem for each segment, and joins their solutions. A value that crosses a cut gets a
/// point on either side of it; the segments are stacked so that those points meet.
class Stitcher {
 public:
  /// `cuts` holds the first box of each segment, and then the number of boxes. Both must outlive it.
  Stitcher(const Picture& picture, const std::vector<uint32_t>& cuts);

  const DotProblem& problemOf(size_t segment) const { return segments_[segment].problem; }
  /// Sets the rectangles and the routes.
  void stitch(std::span<const DotSolution* const> solutions, Drawing& drawing) const;

  struct Segment {
    /// Its vertices are the points on top, the boxes, and the points at the bottom. Its edges are one into each point
    /// at the bottom, and then one for each link that ends here.
    DotProblem problem;
    /// The boxes whose output crosses each cut, in ascending order.
    std::vector<uint32_t> top, bottom;
    uint32_t firstLink = 0;
  };

 private:
  /// Of a box in the segment, or of the point where its output enters.
  uint32_t vertexOf(size_t segment, uint32_t box) const;

  const Picture& picture_;
  const std::vector<uint32_t>& cuts_;
  std::vector<Segment> segments_;
};

}  // namespace graft
