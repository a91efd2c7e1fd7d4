#pragma once

#include "core/graph/transaction.h"

namespace graft {

/// Sets the facts of every value of a model that has just been built.
///
/// Declared types of inner values are often stale. They give an element type where inference finds none, and the rank
/// of what an unknown operator makes, but never a size.
/// A function's values get what all its calls agree on.
///
/// `prepare` is called before each node is inferred, and may give it other inputs, with their facts.
void inferModel(Model& model, const std::function<void(NodeId)>& prepare = {});

/// Brings facts up to date after the changes made so far in `transaction`.
///
/// Rewrites keep the meaning of values, so what was known stays true: facts are only ever sharpened, and the update
/// stops where nothing more is learnt.
void refreshFacts(Transaction& transaction);

/// Where a node that these edits made or rewired now gives a size by another formula than its output has, the output
/// takes that formula, and so on downstream. Both are true, but reading the model again would find only the new one.
void renameSizes(Transaction& transaction, std::span<const Edit> edits);

/// Whether the model provably fails further on whenever the If `node` takes `branch`.
bool branchLeadsToError(const Model& model, NodeId node, GraphId branch);

}  // namespace graft
