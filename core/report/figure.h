// Small drawings of a few nodes, for reports and for the window.
#pragma once

#include "core/diff/diff.h"
#include "core/layout/marks.h"
#include "core/sites/findings.h"
#include "core/verify/timeline.h"

namespace graft {

struct Figure {
  std::string caption;
  /// Empty where there is no node to show.
  Drawing drawing;
  Marks marks;
};

/// Draws the live nodes that stand in the outermost of their graphs; of very many, the last.
Figure figureOf(std::string caption, const Model& model, std::vector<NodeId> nodes, Marks marks);

/// The site of an edit before it and after it. It is the last of `count` edits, where the timeline is left.
std::vector<Figure> figuresOf(const Model& model, const Edit& edit, Timeline& timeline, size_t count);

/// The main graph at a glance, with the sites that are open in each part of it.
Figure overviewOf(std::string caption, const Model& model, const std::vector<Findings>& findings);

Marks tinted(const std::vector<NodeId>& nodes, Tint tint, const std::string& sign = {});
/// Tells removed, added and changed nodes apart by sign as well as by colour.
void addMarks(Marks& marks, const ModelDiff::Hunk& hunk, DiffSide side);

}  // namespace graft
