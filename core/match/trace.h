// The matcher's steps at one root, in words: plain data that outlives the model's state and the search.
#pragma once

#include "core/match/site.h"

namespace graft {

/// A part of an expression with its value.
struct Part {
  Span span;
  std::string value;
  /// How many parts stand around it.
  int depth = 0;
  /// Set where the value is true or false.
  std::optional<bool> truth;
};

/// A node that a `let` or the rewrite describes.
struct NewNode {
  struct Input {
    /// A name, or a literal.
    std::string text;
    /// A value of the model, or the output of an earlier new node, or neither.
    ValueId value;
    int node = -1;
  };
  Op op;
  std::vector<Input> inputs;
  /// The names of its outputs, its attributes, and the type of its first output.
  std::string name, attributes, type;
  /// It becomes a constant, and no node.
  bool computed = false;
  /// Why it cannot be made, if so.
  std::string refusal;

  /// "new2 = Conv(x, new1, group = 2)".
  std::string line() const;
};

struct TraceStep {
  TraceEvent::Kind kind;
  Span span;
  NodeId node;
  std::string nodeName;
  std::string message;
  /// False where something did not fit.
  bool holds = true;
  /// How many steps stand above it in the tree of choices.
  size_t depth = 0;
  /// After the step. Those of `let` and `rewrite` come last.
  std::vector<Binding> bindings;

  /// The value that was compared, if it is one of the model's.
  ValueId value;
  const Pattern* pattern = nullptr;
  /// How deep in the pattern or the expression it is. Stepping over a step skips those after it with a higher level.
  int level = 0;
  /// The way of a choice that it follows from, or the statement that it is a part of; -1 for none.
  int parent = -1;
  /// The step that went back over it, or -1 where it stands to the end.
  int abandonedAt = -1;
  /// How much has been found to fit on the way here.
  int progress = 0;
  std::vector<MatchedNode> matched;
  /// For Backtrack: the bindings that it takes back.
  std::vector<Binding> undone;
  /// From a statement's first step to its last: its parts, outer ones first.
  std::shared_ptr<const std::vector<Part>> parts;
  /// The replacement so far. Null before its first node.
  std::shared_ptr<const std::vector<NewNode>> built;
};

using Trace = std::vector<TraceStep>;

struct TraceOptions {
  /// Only a match that has this node counts. It tells apart the matches that share a root.
  NodeId through;
  /// Gets each step's index, with the rule's slots after it and a context in which they mean something.
  std::function<void(size_t, const Context&, const std::vector<Datum>&)> onStep;
};

std::string_view nameOf(TraceEvent::Kind kind);

/// Every step of the search for a match with this root. The last one is the verdict; before it, the list stops at
/// 10,000 steps, or sooner where the steps carry long lists.
Trace traceMatch(const Model& model, const Rule& rule, NodeId root, const TraceOptions& options = {});

/// The trace that leads to a match, or that starts at the root of a near miss.
TraceOptions traceOptionsFor(const Model& model, const Rule& rule, const Site& site);

}  // namespace graft
