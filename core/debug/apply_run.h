// Goes through "apply all" rewrite by rewrite, in both directions.
#pragma once

#include <set>

#include "core/history/workspace.h"
#include "core/match/trace.h"

namespace graft {

struct Breakpoints {
  struct Line {
    /// As identityOf() names it, and a line counted from 1.
    std::string file;
    int number = 0;

    /// "line 3 of mine.graft".
    std::string text() const;
    auto operator<=>(const Line&) const = default;
  };
  std::set<std::string> rules;
  /// A rewrite stops at a line that its match, its conditions or its rewrite run through.
  std::set<Line> lines;
  /// A rewrite stops at a node that it matches or removes.
  std::set<NodeId> nodes;
  /// Runs each rewrite's site before and after, and stops where they differ.
  bool onFailedCheck = false;
};

/// The rules are applied at once, as one step of the history. Stepping then only moves through its edits, so that it
/// ends exactly where "apply all" does. A position counts the rewrites that are in effect.
class ApplyRun {
 public:
  struct Rewrite {
    std::string rule, site;
    NodeId root;
    std::vector<NodeId> matched;
  };
  struct Pause {
    size_t position = 0;
    /// Empty at the ends.
    std::string reason;
    std::optional<Breakpoints::Line> line;
    bool failedCheck = false;
  };

  /// Leaves the workspace before the first rewrite. Of rules that never settle it takes the first rewrites.
  ApplyRun(Workspace& workspace, const Rules& rules, const std::stop_token& stop = {});

  const std::vector<Rewrite>& rewrites() const { return rewrites_; }
  /// What says that the rules never settle, or nothing.
  const std::string& warning() const { return warning_; }

  /// Nothing once the history has been undone past the run, or has taken another turn.
  std::optional<size_t> positionIn(const Workspace& workspace) const;
  // These two throw where there is no position.
  void goTo(Workspace& workspace, size_t position) const;
  /// Goes to just before the nearest rewrite that has a breakpoint. That which `from` stands before is passed,
  /// unless it fails its check and `from` does not say so yet. The rules must be those of the run.
  Pause resume(Workspace& workspace, const Rules& rules, const Pause& from, bool forwards,
               const Breakpoints& breakpoints, const Checker& checker) const;

  /// Where the rewrite at `position` applies. The model must be at that position. It has no root at the end, and for a
  /// rewrite that concerns no node.
  Site siteAt(const Model& model, size_t position) const;

 private:
  using RulesByLine = std::map<Breakpoints::Line, Rules>;

  /// `reaching` has the rules that may run through each line.
  std::optional<Pause> breakAt(const Model& model, const Rules& rules, size_t position, const Breakpoints& breakpoints,
                               const RulesByLine& reaching, const Edit& edit) const;

  /// How many edits came before the run.
  size_t first_;
  std::vector<Rewrite> rewrites_;
  std::string warning_;
};

/// The first step on this line that leads to the match.
std::optional<size_t> firstStepOn(const Trace& trace, const Breakpoints::Line& line);

}  // namespace graft
