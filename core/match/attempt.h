// One way of laying a pattern over a graph, with what does not fit. It holds no words; site.h makes those.
#pragma once

#include <span>

#include "core/replacement/soundness.h"
#include "core/rules/rule.h"

namespace graft {

enum class DifferenceKind : uint8_t {
  Op,
  ExtraNode,
  MissingNode,
  Constant,
  NotConstant,
  Attribute,
  Arity,
  Binding,
  Operand,
  Order,
  Type,
  Shape,
  OtherUse,
  Condition,
  Unproven,
  Opset,
};

/// As the JSON output has it: "extra_node".
std::string_view nameOf(DifferenceKind kind);

/// Two inputs of a call that change places. By default none do.
struct Swap {
  size_t first = 0, second = 0;

  size_t operator()(size_t position) const {
    return position == first ? second : position == second ? first : position;
  }
};

struct Fault {
  DifferenceKind kind;
  /// The node to blame.
  NodeId node;
  Span span;
  const Pattern* pattern = nullptr;
  /// The operand of `node` that is concerned, if any.
  std::string_view operand;
  Datum found;
  /// For Binding: what the name stood for already.
  Datum earlier;
  /// For OtherUse: the other user, or nothing for a graph output.
  NodeId other;
  const Statement* statement = nullptr;
  /// Words that were made where the fault was found, if any.
  std::string expectedText, foundText, message;
  int neededOpset = 0;
  /// For Operand: the slot of the name that stands for what the model reads, if the rule has one.
  int meantSlot = -1;
  /// For Order.
  Swap swap;
  /// Of an exception in a Python rule.
  std::string traceback;
};

struct MatchedNode {
  enum class Role : uint8_t { Exact, OtherOp, InTheWay };
  NodeId node;
  const Pattern* call = nullptr;
  Role role = Role::Exact;
};

struct Attempt {
  const Rule* rule = nullptr;
  NodeId root;
  std::vector<MatchedNode> nodes;
  /// The rule's names as the match and its `let`s bind them.
  std::vector<Datum> slots;
  std::vector<Fault> faults;
  /// How many literals and repeated names agree: evidence that the resemblance is not chance.
  int agreements = 0;

  /// Valid until the model changes.
  std::shared_ptr<Plan> plan;
  std::vector<Substitution> results;
  /// The matched nodes that the rewrite removes.
  std::vector<NodeId> removed;

  /// Each once, producers first.
  std::vector<NodeId> nodeIds(const Model& model) const;
};

/// One thing that the matcher did. What it points to is valid only while the observer runs.
struct TraceEvent {
  enum class Kind : uint8_t {
    Start,
    Node,
    Bind,
    Agree,
    // The ways of a choice: an alternative, an operand order, with and without an optional node, a place for a further
    // root, the length of a starred list.
    Alternative,
    Order,
    Take,
    Skip,
    Candidate,
    Length,
    // An alternative, and an input's place in an order, that a look at one operator shows to be hopeless.
    RuledOut,
    InputRuledOut,
    Differ,
    /// A failure that is no difference.
    DeadEnd,
    Backtrack,
    /// The whole pattern is in place. Conditions and the rewrite follow.
    Laid,
    Condition,
    Assign,
    // Only a trace has these three: a part of an expression, the start of a line of the rewrite, a new node.
    Part,
    Rewrite,
    Build,
    Verdict,
  };
  Kind kind;
  Span span;
  NodeId node;
  Datum value;
  /// For Bind.
  int slot = -1;
  /// For Differ.
  const Fault* fault = nullptr;
  /// How many choices are open.
  size_t depth = 0;
  const std::vector<Datum>* slots = nullptr;

  const Pattern* pattern = nullptr;
  /// How deep in the pattern it is.
  int level = 0;
  /// The nodes that are matched so far.
  std::span<const MatchedNode> nodes;
  /// For the way of a choice: which one, from 0, and of how many.
  int way = 0, ways = 0;
  /// For DeadEnd: why. For the others: the operand of `node` that `value` is, if it has a name.
  std::string_view text;
  /// For Verdict: the first match.
  const Attempt* match = nullptr;
};

using Observer = std::function<void(const TraceEvent&)>;

}  // namespace graft
