#pragma once

#include "core/graph/transaction.h"
#include "core/match/attempt.h"

namespace graft {

/// Makes the rewrite of a match. Throws, and changes nothing, where a new weight cannot be computed.
Edit commit(Model& model, Attempt& match);

/// Computes the constants that `results` need. It has to come before the model changes.
void computeConstants(Plan& plan, const std::vector<Substitution>& results);

/// Defines each result's value, which must be undefined, as the plan says. New nodes take their place, name and
/// metadata from `like`; `moved` says where the old definitions of replaced values now are.
void build(Transaction& transaction, Plan& plan, const std::vector<Substitution>& results, const Node& like,
           const std::unordered_map<ValueId, ValueId>& moved = {});

}  // namespace graft
