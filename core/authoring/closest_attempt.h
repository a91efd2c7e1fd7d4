#pragma once

#include <stop_token>

#include "core/match/site.h"

namespace graft {

struct ClosestAttempt {
  Site site;
  /// The pattern is too far off to be laid whole. The site is then what fitted up to its first difference.
  bool isPartial = false;
  /// The operators that every match needs, and that the model does not have at all: "Erf", "Relu or Tanh".
  std::vector<std::string> absent;

  /// "the model has no Erf", or nothing.
  std::string note() const;
};

/// The closest that a rule with a pattern comes anywhere in the model, however far off that is. The search is bounded,
/// and takes the likeliest places first. Nothing for a model without nodes.
std::optional<ClosestAttempt> closestAttempt(const Model& model, const Rule& rule, const std::stop_token& stop = {});

}  // namespace graft
