// The nodes that a model's target lacks, and what would remove each. That is found by doing it to a copy.
#pragma once

#include <stop_token>

#include "core/rules/rule.h"
#include "core/sites/edit_hints.h"

namespace graft {

struct Unsupported {
  enum class Step : uint8_t { None, ApplyAll, Lower };

  NodeId node;
  std::string name, scope;
  Op op;
  /// "the target lacks Erf".
  std::string reason;
  /// The step that removes it, and the rule that does so.
  Step step = Step::None;
  std::string rule;
  /// "lowering removes it with `lower_gelu`", or why a rule that fits does not help. May be empty.
  std::string remedy;
  /// Only where no step removes it.
  std::optional<EditHint> edit;
};

/// In the model's order. Empty without a target. `lowering` is called if those rules are needed.
std::vector<Unsupported> findUnsupported(Model& model, const Rules& rules, const std::function<Rules()>& lowering,
                                         const std::stop_token& stop = {});

/// The indices of the nodes that have the same operator, reason and remedy. Those that no step removes come first.
std::vector<std::vector<size_t>> groupUnsupported(const std::vector<Unsupported>& nodes);

/// A line for each of those groups.
std::vector<std::string> describeUnsupported(const std::vector<Unsupported>& nodes);

}  // namespace graft
