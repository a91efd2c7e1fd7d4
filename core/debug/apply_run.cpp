#include "core/debug/apply_run.h"

#include "core/authoring/rule_file.h"
#include "core/base/algorithm.h"
#include "core/base/cancel.h"
#include "core/graph/queries.h"
#include "core/rewrite/driver.h"
#include "core/verify/check_rewrite.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

/// A line inside one rule can stop no other. One outside all rules is a sub-pattern's or a helper's.
bool mayReach(const Rules& rules, const Rule& rule, const Breakpoints::Line& line) {
  const auto holds = [&](const Rule* item) {
    const Span end{item->span.source, item->span.end, item->span.end};
    return item->span.line() <= line.number && line.number <= end.line() && identityOf(*item->span.source) == line.file;
  };
  return holds(&rule) || std::ranges::none_of(rules, holds);
}

bool standsOn(Span span, const Breakpoints::Line& line) {
  return span.line() == line.number && identityOf(*span.source) == line.file;
}

}  // namespace

std::string Breakpoints::Line::text() const {
  return fmt::format("line {} of {}", number, Path(file).filename().string());
}

std::optional<size_t> firstStepOn(const Trace& trace, const Breakpoints::Line& line) {
  const auto found = std::ranges::find_if(trace, [&](const TraceStep& step) {
    return step.holds && step.abandonedAt < 0 && step.kind != TraceEvent::Kind::Verdict && standsOn(step.span, line);
  });
  return found == trace.end() ? std::nullopt : std::optional<size_t>(found - trace.begin());
}

ApplyRun::ApplyRun(Workspace& workspace, const Rules& rules, const std::stop_token& stop)
    : first_(workspace.editsUpTo(workspace.position())) {
  try {
    if (!workspace.applyRules(rules, stop)) return;
  } catch (const NeverSettles& error) {
    // Enough to see the cycle: as many rewrites as would use up the model, and some more.
    constexpr size_t spare = 50;
    warning_ = error.what();
    workspace.applyRules(rules, stop, workspace.model().nodeCount() + spare);
  }
  for (const Edit& edit : workspace.steps().back().edits)
    rewrites_.push_back({edit.rule, edit.site, edit.root, edit.matched});
  workspace.seekEdit(first_);
}

std::optional<size_t> ApplyRun::positionIn(const Workspace& workspace) const {
  const size_t done = workspace.editsUpTo(workspace.position());
  if (rewrites_.empty() || done < first_ || workspace.editsUpTo(workspace.steps().size()) != first_ + rewrites_.size())
    return std::nullopt;
  const Edit& last = workspace.steps().back().edits.back();
  const bool same = last.rule == rewrites_.back().rule && last.matched == rewrites_.back().matched;
  return same ? std::optional(done - first_) : std::nullopt;
}

void ApplyRun::goTo(Workspace& workspace, size_t position) const {
  if (!positionIn(workspace)) fail("the model has changed since the stepping began");
  workspace.seekEdit(first_ + std::min(position, rewrites_.size()));
}

Site ApplyRun::siteAt(const Model& model, size_t position) const {
  if (position == rewrites_.size() || rewrites_[position].matched.empty()) return {};
  const Rewrite& rewrite = rewrites_[position];
  Site site = siteOf(model, rewrite.matched);
  if (rewrite.root) site.root = rewrite.root;
  site.name = rewrite.site;
  return site;
}

std::optional<ApplyRun::Pause> ApplyRun::breakAt(const Model& model, const Rules& rules, size_t position,
                                                 const Breakpoints& breakpoints, const RulesByLine& reaching,
                                                 const Edit& edit) const {
  const auto rule = std::ranges::find(rules, edit.rule, &Rule::name);
  std::optional<Trace> trace;
  for (const Breakpoints::Line& line : breakpoints.lines) {
    if (rule == rules.end() || !contains(reaching.at(line), *rule)) continue;
    Pause pause{position, line.text(), line};
    if (standsOn((*rule)->nameSpan, line)) return pause;
    if ((*rule)->isPass) continue;
    if (!trace) trace = traceMatch(model, **rule, siteAt(model, position).root);
    if (firstStepOn(*trace, line)) return pause;
  }
  if (breakpoints.rules.contains(edit.rule)) return Pause{position, fmt::format("the rule `{}`", edit.rule)};
  for (const NodeId node : breakpoints.nodes) {
    if (contains(edit.matched, node) || contains(edit.removed, node))
      return Pause{position, fmt::format("the node `{}`", labelOf(model, node))};
  }
  return std::nullopt;
}

ApplyRun::Pause ApplyRun::resume(Workspace& workspace, const Rules& rules, const Pause& from, bool forwards,
                                 const Breakpoints& breakpoints, const Checker& checker) const {
  RulesByLine reaching;
  for (const Breakpoints::Line& line : breakpoints.lines)
    std::ranges::copy_if(rules, std::back_inserter(reaching[line]),
                         [&](const Rule* rule) { return mayReach(rules, *rule, line); });
  const auto search = [&]() -> Pause {
    Model& model = workspace.borrowModel();
    const std::vector<Edit*> all = workspace.edits();
    const std::span edits = std::span(all).subspan(first_);
    Timeline timeline(model, edits);
    const size_t count = forwards ? edits.size() - from.position : from.position;
    for (size_t i = 0; i < count; ++i) {
      throwIfStopped(checker.stop);
      const size_t position = forwards ? from.position + i : from.position - 1 - i;
      Edit& edit = *edits[position];
      const bool isCurrent = position == from.position;
      if (breakpoints.onFailedCheck && !(isCurrent && from.failedCheck) && (!edit.lossy || edit.tolerance) &&
          !edit.matched.empty()) {
        timeline.goTo(position + 1);
        const Verification verdict = checkRewrite(model, edit, checker);
        if (verdict.result == Verification::Result::Different)
          return {position, "a failed check: " + verdict.reason, {}, true};
      }
      if (isCurrent) continue;
      timeline.goTo(position);
      if (std::optional<Pause> pause = breakAt(model, rules, position, breakpoints, reaching, edit))
        return std::move(*pause);
    }
    return {forwards ? edits.size() : 0};
  };
  goTo(workspace, rewrites_.size());
  Pause pause;
  try {
    pause = search();
  } catch (...) {
    goTo(workspace, from.position);
    throw;
  }
  goTo(workspace, pause.position);
  return pause;
}

}  // namespace graft
