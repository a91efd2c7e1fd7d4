// Matches and near misses in words: plain data that outlives the model's state and the search.
#pragma once

#include "core/match/attempt.h"

namespace graft {

/// Something that was tried, and removed a difference.
struct Remedy {
  enum class Kind : uint8_t { Opset, Rule, Shared, Set, Steps };
  Kind kind;
  int opset = 0;
  /// For Rule and Set: the one to apply first. For Shared: the operator to mark.
  std::string name;
  /// For Shared: the call to mark.
  Span span;
  /// Whether the site then matches.
  bool completes = false;
  /// For Steps: remedies of the other kinds, in their order.
  std::vector<Remedy> steps;

  /// "converting to opset 14", "`fold_constants`", "marking Clip `shared`".
  std::string text() const;
  bool operator==(const Remedy&) const = default;
};

/// A part of a condition that failed, and what it came to.
struct ConditionPart {
  std::string text, value;
};

struct Difference {
  DifferenceKind kind;
  NodeId node;
  std::string nodeName;
  Span span;
  std::string expected, found;
  /// One plain sentence.
  std::string message;
  /// The same without what is particular to the site.
  std::string cause;
  /// For OtherUse: the other user, if it is a node.
  NodeId other;
  const Pattern* pattern = nullptr;
  int neededOpset = 0;
  /// For a false `require`.
  std::vector<ConditionPart> parts;
  /// For NotConstant: it is a weight, but also a graph input.
  bool isOverridable = false;
  /// Of an exception in a Python rule.
  std::string traceback;
};

struct Binding {
  std::string name;
  /// A value's name, or a number or list as text.
  std::string text;
  /// For a list of values: their names.
  std::optional<std::vector<std::string>> names;
  ValueId value;
  /// The type, and the elements of a small constant.
  std::string detail;
};

struct Site {
  NodeId root;
  std::string name;
  std::string scope;
  /// Producers first.
  std::vector<NodeId> nodes;
  std::vector<std::string> nodeNames;
  std::vector<Binding> bindings;
  /// The operator names in the rule that found their node.
  std::vector<Span> matchedCalls;
  /// None for a match.
  std::vector<Difference> differences;
  std::vector<Remedy> remedies;
  /// The rules with a match that cannot be applied together with this one.
  std::vector<std::string> rivals;
  /// The nodes that the rewrite removes.
  std::vector<NodeId> removed;
  /// For a pass: the earlier nodes that it has to see in order to find this site.
  std::vector<NodeId> witnesses;
  /// What agrees less what differs, to rank the attempts of several rules.
  int resemblance = INT32_MIN + 1;

  // A forecast sets the members below, on near misses.
  /// The rule that does away with the site when all are applied, if one does.
  std::string settledBy;
  /// Even after its remedy, another rewrite would take its nodes. No advice counts it.
  bool isOutranked = false;
  /// It is as Apply all would leave it. Its ids are those of the nodes that it would come from.
  bool isForecast = false;

  bool isSettled() const { return !settledBy.empty(); }
};

/// A site of these nodes, with nothing bound. The last of them is its root.
Site siteOf(const Model& model, std::vector<NodeId> nodes);
Site describe(const Model& model, const Attempt& attempt);
/// `slots` are the rule's bindings when the fault was found.
Difference describe(const Model& model, const Rule& rule, const Fault& fault, const std::vector<Datum>& slots,
                    Plan* plan);
std::vector<Binding> describeBindings(const Model& model, const Rule& rule, const std::vector<Datum>& slots);

}  // namespace graft
