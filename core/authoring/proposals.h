// What a rule's text might say instead, for one difference. These are guesses, which fixes.h tries. Private to
// core/authoring.
#pragma once

#include "core/authoring/text_edit.h"
#include "core/match/attempt.h"

namespace graft::authoring {

struct Proposal {
  /// "read `conv` instead of `mean`".
  std::string title;
  /// To the text of the rule's own file.
  std::vector<TextEdit> edits;
};

/// Whether a difference of this kind may have any.
bool isMendable(DifferenceKind kind);

/// The best first. `fault` is one of the attempt's.
std::vector<Proposal> proposalsFor(const Model& model, const Attempt& attempt, const Fault& fault);

}  // namespace graft::authoring
