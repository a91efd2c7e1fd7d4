#include "core/match/trace.h"

#include <array>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/match/statement_trace.h"

namespace graft {
namespace {

bool isWay(TraceEvent::Kind kind) { return kind >= TraceEvent::Kind::Alternative && kind <= TraceEvent::Kind::Length; }

/// A name fits anything, so binding it is no progress.
int progressOf(TraceEvent::Kind kind) {
  constexpr int wholePattern = 1 << 20;
  switch (kind) {
    case TraceEvent::Kind::Laid: return wholePattern;
    case TraceEvent::Kind::Condition:
    case TraceEvent::Kind::Rewrite: return wholePattern / 256;
    case TraceEvent::Kind::Node: return 2;
    case TraceEvent::Kind::Agree: return 1;
    default: return 0;
  }
}

/// Turns the events of one search into steps, and hangs them in the tree of choices.
class Tracer {
 public:
  Tracer(const Model& model, const Rule& rule, NodeId root, const TraceOptions& options)
      : model_(model), rule_(rule), root_(root), options_(options), idle_(model, model[root].graph) {}

  Trace run() && {
    const Observer observer = std::bind_front(&Tracer::observe, this);
    Matcher matcher(model_, rule_);
    matcher.match(root_, {.through = options_.through, .observer = &observer});
    if (steps_.empty()) {
      steps_.push_back(
          {TraceEvent::Kind::Verdict, rule_.nameSpan, root_, "", "a node without an output matches no rule", false});
    } else if (matcher.gaveUp()) {
      steps_.back().message =
          fmt::format("the search stops at its limit of {} steps, without a match", searchStepLimit);
    }
    if (leftOut_ > 0) steps_.back().message += fmt::format(" ({} left out)", counted(leftOut_, "step is", "steps are"));
    return std::move(steps_);
  }

 private:
  void observe(const TraceEvent& event) {
    constexpr size_t mostSteps = 10'000;
    constexpr size_t mostItems = 1'000'000;
    if (event.kind == TraceEvent::Kind::Verdict) {
      conclude(event);
    } else if (steps_.size() >= mostSteps || items_ >= mostItems) {
      ++leftOut_;
    } else if (rule_.python && (event.kind == TraceEvent::Kind::Condition || event.kind == TraceEvent::Kind::Rewrite)) {
      add({.kind = event.kind, .span = event.span, .message = std::string(event.text), .parent = branch_},
          *event.slots);
    } else if (event.kind == TraceEvent::Kind::Condition || event.kind == TraceEvent::Kind::Assign) {
      statement(event);
    } else if (event.kind == TraceEvent::Kind::Backtrack) {
      backtrack(event);
    } else {
      search(event);
    }
  }

  TraceStep stepOf(const TraceEvent& event) {
    const bool failsCondition = replay_ && event.fault && event.fault->statement;
    const auto* id = (event.fault ? event.fault->found : event.value).get<ValueId>();
    return {.kind = event.kind,
            .span = event.span,
            .node = event.node,
            .message = failsCondition ? describe(model_, rule_, *event.fault, replay_->slots(), &*replay_).message
                                      : sentenceFor(model_, rule_, event),
            .holds = event.kind < TraceEvent::Kind::RuledOut || event.kind > TraceEvent::Kind::DeadEnd,
            .value = id ? *id : ValueId(),
            .pattern = event.fault ? event.fault->pattern : event.pattern,
            .level = event.level,
            .parent = branch_};
  }

  void search(const TraceEvent& event) {
    if (!replay_) matched_.assign(event.nodes.begin(), event.nodes.end());
    const bool isRetry = !steps_.empty() && steps_.back().kind == TraceEvent::Kind::Backtrack;
    TraceStep step = stepOf(event);
    if (event.fault && event.fault->statement) step.parts = parts_;
    add(std::move(step), *event.slots);
    if (event.kind == TraceEvent::Kind::Laid) replay_.emplace(model_, model_[root_].graph, rule_, *event.slots);
    // A way that has no rival is no branch.
    const bool leavesChoice = event.depth > open_.size();
    if (!isWay(event.kind) || (!leavesChoice && !isRetry)) return;
    branch_ = static_cast<int>(steps_.size()) - 1;
    if (leavesChoice) open_.push_back(branch_);
  }

  void backtrack(const TraceEvent& event) {
    const int abandoned = open_.back();
    open_.pop_back();
    abandonFrom(abandoned);
    branch_ = steps_[abandoned].parent;
    progress_ = steps_[abandoned].progress;
    replay_.reset();
    matched_.assign(event.nodes.begin(), event.nodes.end());

    TraceStep step = stepOf(event);
    const std::vector<Binding>& kept = steps_[abandoned].bindings;
    for (const Binding& binding : steps_.back().bindings) {
      if (!findNamed(kept, binding.name)) step.undone.push_back(binding);
    }
    const auto names = mapped(step.undone, [](const Binding& binding) { return "`" + binding.name + "`"; });
    if (!names.empty()) step.message += ", and unbind " + joinWords(names, "and");
    add(std::move(step), *event.slots);
  }

  void abandonFrom(int first) {
    for (TraceStep& step : std::span(steps_).subspan(first)) {
      if (step.abandonedAt < 0) step.abandonedAt = static_cast<int>(steps_.size());
    }
  }

  void statement(const TraceEvent& event) {
    const auto isIt = [&](const Statement& item) {
      return (item.isRequire ? item.value : item.target).span == event.span;
    };
    const auto condition = std::ranges::find_if(rule_.conditions, isIt);
    const bool rewrites = condition == rule_.conditions.end();
    const Statement& line = rewrites ? *std::ranges::find_if(rule_.rewrite, isIt) : *condition;

    const int head = static_cast<int>(steps_.size());
    if (rewrites) {
      add({.kind = TraceEvent::Kind::Rewrite,
           .span = line.span,
           .message = "work out the new " + quoted(event.span),
           .parent = branch_},
          replay_->slots());
    }
    StatementTracer::Outcome outcome = replay_->run(line);
    parts_ = outcome.parts;
    // The truth is the matcher's own.
    const TraceStep result{
        .kind = event.kind,
        .span = event.span,
        .message = fmt::format("{} {} {}", quoted(event.span), rewrites ? "becomes" : "is",
                               valueInWords(replay_->context(), line.isRequire ? event.value : outcome.value)),
        .holds = !line.isRequire || isTrue(event.value),
        .parent = branch_,
        .parts = parts_};
    if (!rewrites) add(result, replay_->slots());
    for (StatementTracer::Moment& moment : outcome.moments) {
      add({.kind = moment.kind,
           .span = moment.span,
           .message = std::move(moment.message),
           .value = moment.value,
           .level = moment.level,
           .parent = head,
           .parts = parts_},
          replay_->slots());
      steps_.back().built = std::move(moment.built);
      // The line's own name is not assigned until its last step.
      if (rewrites) steps_.back().bindings = steps_[head].bindings;
    }
    if (rewrites) add(result, replay_->slots());
  }

  void conclude(const TraceEvent& event) {
    if (leftOut_ > 0 || !event.match) replay_.reset();
    if (!event.match) {
      int outermost = branch_;
      while (outermost >= 0 && steps_[outermost].parent >= 0) outermost = steps_[outermost].parent;
      if (outermost >= 0) abandonFrom(outermost);
    }
    matched_.assign(event.nodes.begin(), event.nodes.end());
    TraceStep step = stepOf(event);
    step.holds = event.match != nullptr;
    step.parent = -1;
    add(std::move(step), *event.slots);
  }

  /// Fills in what the step has from the state of the search. Once the pattern is in place, the replay has the slots.
  void add(TraceStep step, const std::vector<Datum>& searchSlots) {
    const std::vector<Datum>& slots = replay_ ? replay_->slots() : searchSlots;
    const Context& context = replay_ ? replay_->context() : idle_.context();
    if (step.node) step.nodeName = labelOf(model_, step.node);
    if (step.holds) progress_ += progressOf(step.kind);
    step.progress = progress_;
    step.depth = step.parent < 0 ? 0 : steps_[step.parent].depth + 1;
    step.matched = matched_;
    if (replay_) step.built = replay_->built();
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      const std::string& name = rule_.slots[slot].name;
      if (name.empty() || !slots[slot].isBound()) continue;
      std::erase_if(step.bindings, [&](const Binding& shadowed) { return shadowed.name == name; });
      const Binding& binding = step.bindings.emplace_back(describeValue(context, name, slots[slot]));
      items_ += 1 + (binding.names ? binding.names->size() : 0);
    }
    items_ += matched_.size();
    steps_.push_back(std::move(step));
    if (options_.onStep) options_.onStep(steps_.size() - 1, context, slots);
  }

  const Model& model_;
  const Rule& rule_;
  NodeId root_;
  const TraceOptions& options_;
  /// Gives a context while the pattern is being matched.
  Plan idle_;
  std::optional<StatementTracer> replay_;

  Trace steps_;
  /// The way that is being followed, and those whose choice is open.
  int branch_ = -1;
  std::vector<int> open_;
  std::vector<MatchedNode> matched_;
  std::shared_ptr<const std::vector<Part>> parts_;
  int progress_ = 0;
  size_t items_ = 0, leftOut_ = 0;
};

}  // namespace

std::string_view nameOf(TraceEvent::Kind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"start",     "node",   "bind",      "agree",     "alternative", "order",    "take",      "skip",
       "candidate", "length", "ruled_out", "ruled_out", "differ",      "dead_end", "backtrack", "laid",
       "condition", "assign", "part",      "rewrite",   "build",       "verdict"});
  static_assert(names.size() == static_cast<size_t>(TraceEvent::Kind::Verdict) + 1);
  return names[static_cast<size_t>(kind)];
}

Trace traceMatch(const Model& model, const Rule& rule, NodeId root, const TraceOptions& options) {
  return Tracer(model, rule, root, options).run();
}

TraceOptions traceOptionsFor(const Model& model, const Rule& rule, const Site& site) {
  // Where a pattern runs towards consumers, other sites may come first at this root. Take the node that fewest have.
  std::vector<std::vector<NodeId>> others;
  for (const Attempt& match : Matcher(model, rule).matches(site.root)) {
    std::vector<NodeId> nodes = match.nodeIds(model);
    if (nodes == site.nodes) break;
    others.push_back(std::move(nodes));
  }
  if (others.empty()) return {};
  return {std::ranges::min(site.nodes, {}, [&](NodeId node) {
    return std::ranges::count_if(others, [&](const std::vector<NodeId>& nodes) { return contains(nodes, node); });
  })};
}

}  // namespace graft
