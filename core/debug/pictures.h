// Small pictures for the debugger: a rule's pattern, and its replacement as far as it is built.
#pragma once

#include "core/layout/marks.h"
#include "core/match/trace.h"

namespace graft {

/// Its node and value ids are its own: both are the index of a box.
struct PatternPicture {
  Picture picture;
  /// A call's box, or the box that a name comes from, or that of the call which has the pattern as a parameter.
  std::unordered_map<const Pattern*, uint32_t> boxes;
  /// The rule's names for what calls make.
  std::unordered_map<uint32_t, std::string> names;

  /// The calls that have their node, and what the step is about.
  Marks marksFor(const TraceStep& step) const;
};

PatternPicture pictureOfPattern(const Rule& rule);

/// The last box is the newest node, and ids are indices of boxes.
Picture pictureOfReplacement(const Model& model, const std::vector<NewNode>& nodes);

/// What a step lights up in the model: the nodes so far, the names on their lines, and what is being compared.
/// It blanks what else `site` has, which other marks may show as the search left it.
Marks marksInModel(const TraceStep& step, const Site& site);

/// Red for a failure, amber for a backtrack, and so on.
Tint tintOf(const TraceStep& step);

}  // namespace graft
