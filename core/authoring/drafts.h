// Rule text that is made from a model, or from another rule. Each function throws where it cannot, and says why.
#pragma once

#include "core/match/site.h"

namespace graft {

struct Draft {
  std::string name, text;
};

/// A search that matches these nodes, which must be connected. Small constants become literals, and others names.
/// Its name is not among `takenNames`.
Draft ruleFromNodes(const Model& model, const std::vector<NodeId>& nodes, const std::vector<std::string>& takenNames);

/// The same as a rule that fuses them, after the declaration of an operator with them as its body.
Draft operatorFromNodes(const Model& model, const std::vector<NodeId>& nodes,
                        const std::vector<std::string>& takenNames);

/// An `example` or `counterexample` with the site's nodes, types and small constants, and its other users. It is
/// indented for a place in a rule, and ends with a line break. Its nodes have the names and metadata that the
/// conditions of `rule` read.
std::string exampleFromSite(const Model& model, const Site& site, bool shouldMatch, const Rule* rule = nullptr);

/// Text that is to be put in at one place of a file.
struct Insertion {
  size_t offset = 0;
  std::string text;
};

/// Puts `lines` at the end of the rule of that name in `fileText`.
Insertion insertionIntoRule(const std::string& fileText, const std::string& rule, const std::string& lines);

/// A rule under a name of its own, after the sub-patterns and helpers that it needs and `fileText` does not have.
Draft copyOfRule(const Rule& rule, const Definitions& definitions, const std::string& fileText,
                 const std::vector<std::string>& takenNames);

}  // namespace graft
