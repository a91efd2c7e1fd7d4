#pragma once

#include "core/match/hub_reads.h"
#include "core/rules/rule.h"

namespace graft {

/// A quick look at the operators and constants above a root. False means that the rule cannot match there; most roots
/// fail this way, many times faster than in a search. The names in `constantSlots` take only constants.
bool mayMatchAt(const Model& model, const Rule& rule, NodeId root, std::span<const int> constantSlots);

/// The same for a part of the rule's pattern, at a value.
bool mayMatchAt(const Model& model, const Rule& rule, const Pattern& pattern, ValueId value, HubReads& hubReads);

}  // namespace graft
