// A compiled rule: sub-patterns expanded, names turned into slots, and the order of the search decided.
#pragma once

#include <map>
#include <memory>

#include "core/rules/syntax.h"

namespace graft {

/// A name that an equation reads, from which its root can be reached by walking to consumers.
struct Anchor {
  int slot = -1;
  /// The most nodes from the value to the root, the root included.
  int depth = 0;
  /// Whether every alternative reads it.
  bool certain = false;
};

/// An operator call that every match has, with the most nodes between it and the root.
struct Landmark {
  std::vector<Op> ops;
  int depth = 0;
};

struct Equation {
  Span span;
  std::vector<Pattern> targets;
  Pattern pattern;
  /// Set once the equation has been taken up, so that each of its targets can trigger it.
  int doneSlot = -1;
  /// The operators that its root may have.
  std::vector<Op> rootOps;
  std::vector<Anchor> anchors;

  bool namesSeveralOutputs() const { return targets.size() > 1 || targets[0].kind == Pattern::Kind::Star; }
};

/// An equation that no other one reads, or a loop. The others are matched when their name is first bound.
struct SearchStep {
  bool isLoop = false;
  int index = 0;
  bool operator==(const SearchStep&) const = default;
};

struct Loop {
  Span span;
  int elementSlot = -1, listSlot = -1;
  std::vector<SearchStep> steps;
  std::vector<int> listSlots;
};

struct Slot {
  /// Empty for one that the compiler made.
  std::string name;
  /// The equations that have it as a target.
  std::vector<int> definitions;
  /// How many places of the pattern read it.
  int reads = 0;
};

struct PythonRule;

struct Rule {
  std::string name, doc;
  /// The stem of its file.
  std::string topic;
  Span span, nameSpan, rewriteSpan;
  bool lossy = false;
  /// Its near misses are not listed: nearly every node with its operator would be one.
  bool quiet = false;
  /// A built-in pass, which has a name and a place in sets but no pattern.
  bool isPass = false;
  bool hasRewrite = false;
  /// Set for a rule of onnxscript's. It has a pattern to explain misses with, and no conditions or rewrite of its own.
  std::shared_ptr<const PythonRule> python;

  /// Those of the match come first.
  std::vector<Slot> slots;
  size_t matchSlotCount = 0;
  std::vector<Equation> equations;
  std::vector<Loop> loops;
  /// The first is the root equation.
  std::vector<SearchStep> steps;
  std::vector<Statement> conditions, rewrite;
  std::vector<Example> examples;

  std::vector<Landmark> landmarks;
  /// Every operator that its pattern names.
  std::vector<Op> ops;
  /// Those that its file declares or imports.
  std::span<const Op> declared;
  /// The most nodes on a path, and in a match with lists of one element.
  int depth = 0, size = 0;

  const Equation& root() const { return equations[steps[0].index]; }
  bool changesModel() const { return isPass || hasRewrite; }
};

/// In order of precedence.
using Rules = std::vector<const Rule*>;

/// What the rules of a file can refer to.
struct Definitions {
  std::map<std::string, const NamedPattern*, std::less<>> patterns;
  std::map<std::string, const Function*, std::less<>> functions;
  /// A sub-pattern's own names resolve in the file that holds it.
  std::map<const NamedPattern*, const Definitions*> homes;
  /// Each with its definition.
  std::vector<Op> operators;

  /// `op` with the definition that it has here, if it has one.
  Op declared(Op op) const {
    const auto found = std::ranges::find(operators, op);
    return found == operators.end() ? op : *found;
  }
};

}  // namespace graft
