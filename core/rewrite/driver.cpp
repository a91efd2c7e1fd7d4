// Rules take turns in their order, and after a turn that changed anything the first rule is next. Each has a worklist
// that the edits feed, so the work is proportional to the changes.
#include "core/rewrite/driver.h"

#include <ranges>
#include <set>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/cancel.h"
#include "core/base/parallel.h"
#include "core/base/self_check.h"
#include "core/base/text.h"
#include "core/graph/prefetch.h"
#include "core/graph/queries.h"
#include "core/match/matcher.h"
#include "core/ops/infer_model.h"
#include "core/ops/target.h"
#include "core/rewrite/commit.h"
#include "core/rewrite/pass.h"
#include "core/rewrite/size_budget.h"
#include "core/rewrite/worklist.h"

namespace graft {
namespace {

/// For patterns the matcher sees to this. Inlining only brings to light what the model had.
void requireWithinTarget(const Model& model, const Edit& edit) {
  if (!model.target || edit.rule == "inline_functions") return;
  for (const NodeId id : edit.added) {
    const std::string missing = newlyMissingIn(*model.target, Call(model, id), model, edit.removed);
    if (!missing.empty()) fail("the target lacks {}", missing);
  }
}

Edit commitPass(Model& model, const Rule& rule, Pass& pass, const PassSite& site) {
  Transaction transaction(model, rule.name);
  transaction.edit().site = labelOf(model, site.nodes.back());
  transaction.edit().byBuiltInRule = true;
  transaction.edit().root = site.nodes.back();
  transaction.edit().matched = site.nodes;
  pass.apply(transaction, site);
  transaction.removeUnusedInputs();
  refreshFacts(transaction);
  requireWithinTarget(model, transaction.edit());
  return transaction.commit();
}

/// Rules that make more rewrites than this are taken never to settle.
size_t rewriteBudget(const Model& model) {
  constexpr size_t spareRewrites = 1000;
  constexpr size_t rewritesPerValue = 20;
  size_t values = 0;
  for (uint32_t i = 0; i < model.nodeCapacity(); ++i)
    values += model[NodeId{i}].alive ? model[NodeId{i}].outputs.size() : 0;
  return spareRewrites + rewritesPerValue * values;
}

class Driver {
 public:
  Driver(Model& model, const Rules& rules, std::stop_token stop) : model_(model), stop_(std::move(stop)) {
    for (const Rule* rule : rules) {
      if (rule->changesModel())
        runners_.emplace_back(rule, rule->isPass ? makePass(rule->name, model) : nullptr, Matcher(model, *rule));
    }
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() {  // NOLINT(bugprone-exception-escape): only lack of memory can throw.
    if (renaming_) model_.undo(*renaming_);
    undoAll(model_, result_.edits);
  }

  Rewrites settle(size_t mostRewrites) {
    budget_ = rewriteBudget(model_);
    mostRewrites_ = mostRewrites;
    // Room that stays unused is never touched, whereas growing would move every edit.
    result_.edits.reserve(std::min(model_.nodeCount(), mostRewrites));
    sizeBudget_.emplace(model_);
    log_.emplace(model_);
    for (Runner& runner : runners_) runner.worklist.emplace(*log_, *runner.rule, runner.pass.get());
    do {
      takeTurns();
    } while (retryPostponed() || findsMoreAfresh() || findsMoreWithRenamedSizes());
    for (Runner& runner : runners_) {
      if (runner.metSearchLimit || runner.steps > stepLimit_) {
        result_.warnings.push_back(
            fmt::format("the search for `{}` stopped at its limit of {} steps, so sites may be left", runner.rule->name,
                        runner.metSearchLimit ? searchStepLimit : stepLimit_));
      }
      warnOfPostponed(runner);
      if (!runner.failure.empty()) result_.warnings.push_back(runner.failure);
      if (!runner.pass || hasEnough()) continue;
      Transaction transaction(model_, runner.rule->name);
      runner.pass->sweep(transaction);
      if (!transaction.edit().changes.empty()) result_.edits.push_back(transaction.commit());
    }
    return std::exchange(result_, {});
  }

  Rewrites once(std::vector<NodeId> roots) {
    sortUnique(roots);
    model_.sortNodes(roots);
    for (Runner& runner : runners_) run(runner, roots);
    return std::exchange(result_, {});
  }

 private:
  struct Runner {
    const Rule* rule;
    std::unique_ptr<Pass> pass;
    Matcher matcher;
    /// Only in a run that settles.
    std::optional<Worklist> worklist;
    std::set<NodeId> givenUp;
    /// The roots of the sites for which the size budget had no room.
    std::set<NodeId> postponed;
    int64_t steps = 0;
    bool metSearchLimit = false;
    /// The first SearchReport::failure, with its place.
    std::string failure;
  };

  /// The start of a turn, tried ahead of its time: the roots before the first at which there may be something to do.
  struct TriedTurn {
    int64_t steps = 0;
    Dependents dependents;
    /// The others, in the model's order.
    std::vector<NodeId> left;
  };

  bool hasEnough() const { return result_.edits.size() >= mostRewrites_; }

  void takeTurns() {
    for (size_t next = 0; !hasEnough() && next < runners_.size();) {
      const size_t before = result_.edits.size();
      auto [busy, roots] = skipIdleTurns(next);
      run(runners_[busy], std::move(roots));
      next = result_.edits.size() > before ? 0 : busy + 1;
    }
  }

  /// Later rewrites may have made room, or left a weight with one reader. Returns whether any site now fitted.
  bool retryPostponed() {
    const size_t before = result_.edits.size();
    for (Runner& runner : runners_) {
      std::vector<NodeId> roots(runner.postponed.begin(), runner.postponed.end());
      runner.postponed.clear();
      model_.sortNodes(roots);
      run(runner, std::move(roots));
    }
    return result_.edits.size() > before;
  }

  /// Searches the whole model again for the users' rules, so that no gap in a read set leaves one of their matches. The
  /// self-check does so for every rule, which is how the tests hold the built-in ones to it.
  bool findsMoreAfresh() {
    const size_t before = result_.edits.size();
    if (before == 0) return false;
    for (Runner& runner : runners_) {
      if (runner.rule->span.source->builtIn && !isSelfChecking()) continue;
      runner.worklist->restart();
      if (runner.pass) runner.pass = makePass(runner.rule->name, model_);
    }
    takeTurns();
    if (result_.edits.size() == before) return false;
    if (const Edit& missed = result_.edits[before]; isSelfChecking())
      selfCheckFailed(fmt::format("the worklist of `{}` missed {}", missed.rule, missed.site));
    return true;
  }

  /// A value keeps its facts through a rewrite, and so may keep a name for a size that nothing now gives it. Its
  /// neighbours then differ from it, though they would not once the model was saved and read again.
  bool findsMoreWithRenamedSizes() {
    const size_t before = result_.edits.size();
    if (before == renamedUpTo_ || hasEnough()) return false;
    Transaction transaction(model_, "");
    renameSizes(transaction, std::span(result_.edits).subspan(std::exchange(renamedUpTo_, before)));
    if (transaction.edit().changes.empty()) return false;
    log_->add({&transaction.edit(), 1});
    // The new names hold only as a part of the first rewrite that they allow, so that each edit stays one rewrite.
    renaming_ = transaction.commit();
    takeTurns();
    if (result_.edits.size() > before) return true;
    model_.undo(*renaming_);
    renaming_.reset();
    return false;
  }

  void warnOfPostponed(const Runner& runner) {
    if (runner.postponed.empty()) return;
    const size_t others = runner.postponed.size() - 1;
    result_.warnings.push_back(fmt::format("`{}` left {}{}: the model would grow", runner.rule->name,
                                           labelOf(model_, *runner.postponed.begin()),
                                           others == 0 ? " as it is" : " and " + counted(others, "other site")));
  }

  bool fitsSizeBudget(const Rule& rule, NodeId root, const std::optional<Attempt>& match) const {
    if (!sizeBudget_) return true;
    return match ? sizeBudget_->allows(*match) : rule.name != "fold_constants" || sizeBudget_->allowsFolding(root);
  }

  /// Most turns find nothing, so those from `first` on are tried on all cores. Returns the last runner whose turn it
  /// has begun, and the roots that are left of that. What was tried past it is dropped, so the number of cores changes
  /// no result.
  std::pair<size_t, std::vector<NodeId>> skipIdleTurns(size_t first) {
    constexpr size_t workForThreads = 20'000;
    size_t end = first;
    size_t work = 0;
    const auto mayGoAhead = [](const Runner& runner) { return !runner.pass || !runner.pass->hasMemory(); };
    for (; end < runners_.size() && mayGoAhead(runners_[end]); ++end) work += runners_[end].worklist->work();
    if (work < workForThreads || end - first < 2 || coreCount() == 1) {
      std::vector<NodeId> roots = runners_[first].worklist->roots(runners_[first].pass.get());
      runners_[first].worklist->advance();
      return {first, std::move(roots)};
    }
    std::atomic<size_t> last = end - 1;
    std::vector<TriedTurn> turns(end - first);
    forEachInParallel(turns.size(), [&](size_t offset) {
      const size_t index = first + offset;
      if (index > last) return;
      turns[offset] = tryTurn(runners_[index], [&] { return index <= last; });
      if (turns[offset].left.empty()) return;
      for (size_t known = last; index < known && !last.compare_exchange_weak(known, index);) {
      }
    });
    for (size_t index = first; index <= last; ++index) {
      Runner& runner = runners_[index];
      runner.worklist->advance();
      runner.worklist->dependents().add(std::move(turns[index - first].dependents));
      runner.steps += turns[index - first].steps;
    }
    return {last, std::move(turns[last - first].left)};
  }

  /// Stops at a match, an error or a limit, and once `matters` says no.
  template <class Test>
  TriedTurn tryTurn(Runner& runner, Test matters) const {
    TriedTurn turn{.left = runner.worklist->roots(runner.pass.get())};
    if (runner.rule->python) return turn;
    ReadSet reads;
    const auto isIdleAt = [&](NodeId root) {
      throwIfStopped(stop_);
      if (!matters() || runner.steps + turn.steps > stepLimit_) return false;
      if (runner.givenUp.contains(root)) return true;
      reads.clear();
      try {
        if (runner.pass ? runner.pass->find(root).has_value() : runner.matcher.match(root).has_value()) return false;
      } catch (const Error&) {
        return false;  // It may not fail once the earlier rules have had their turns.
      }
      if (runner.matcher.last().gaveUp) return false;
      turn.dependents.add(root, reads);
      turn.steps += runner.matcher.last().steps;
      return true;
    };
    std::vector<NodeId>& left = turn.left;
    if (runner.steps > stepLimit_) left.clear();
    if (!runner.pass) std::ranges::reverse(left);
    size_t idle = 0;
    for (; idle < left.size() && isIdleAt(left[idle]); ++idle) prefetchAhead(model_, left, left[idle]);
    left.erase(left.begin(), left.begin() + static_cast<ptrdiff_t>(idle));
    if (!runner.pass) std::ranges::reverse(left);
    return turn;
  }

  void run(Runner& runner, std::vector<NodeId> roots) {
    const size_t before = result_.edits.size();
    // Patterns go from consumers to producers, so that a match comes before the smaller ones inside it.
    if (!runner.pass) std::ranges::reverse(roots);
    // A trial's reads are its caller's to note.
    std::optional<ReadSet> reads;
    if (log_) reads.emplace();
    for (const NodeId& root : roots) {
      prefetchAhead(model_, roots, root);
      throwIfStopped(stop_);
      if (hasEnough() || runner.steps > stepLimit_) break;
      if (!model_[root].alive || runner.givenUp.contains(root)) continue;
      if (reads) reads->clear();
      std::optional<PassSite> site = runner.pass ? runner.pass->find(root) : std::nullopt;
      std::optional<Attempt> match = runner.pass ? std::nullopt : runner.matcher.match(root);
      if (reads) runner.worklist->dependents().add(root, *reads);
      runner.steps += runner.matcher.last().steps;
      runner.metSearchLimit |= runner.matcher.last().gaveUp;
      if (const std::string& failure = runner.matcher.last().failure; runner.failure.empty() && !failure.empty())
        runner.failure =
            fmt::format("`{}` could not be tried at {}: {}", runner.rule->name, labelOf(model_, root), failure);
      if (site || match) rewrite(runner, root, site, match);
    }
    if (log_) log_->add(std::span(result_.edits).subspan(before), runner.pass.get());
  }

  void rewrite(Runner& runner, NodeId root, const std::optional<PassSite>& site, std::optional<Attempt>& match) {
    GRAFT_ASSERT(site.has_value() != match.has_value());
    if (!fitsSizeBudget(*runner.rule, root, match)) {
      runner.postponed.insert(root);
      return;
    }
    const auto failure = failureOf([&] {
      result_.edits.push_back(site ? commitPass(model_, *runner.rule, *runner.pass, *site) : commit(model_, *match));
    });
    if (failure) {
      runner.givenUp.insert(root);
      result_.warnings.push_back(
          fmt::format("`{}` left {} as it is: {}", runner.rule->name, labelOf(model_, root), *failure));
      return;
    }
    if (renaming_) {
      std::vector<Change>& changes = result_.edits.back().changes;
      std::ranges::move(changes, std::back_inserter(renaming_->changes));
      changes = std::move(renaming_->changes);
      renaming_.reset();
    }
    if (sizeBudget_) sizeBudget_->record(result_.edits.back());
    // A rule that rebuilds a very wide node once for each of its inputs would take quadratic time and memory.
    constexpr int64_t stepsPerInput = 20;
    for (const NodeId added : result_.edits.back().added)
      runner.steps += stepsPerInput * std::ssize(model_[added].inputs);
    if (result_.edits.size() > budget_) giveUp();
  }

  [[noreturn]] void giveUp() const {
    constexpr size_t recent = 200;
    std::vector<std::string> names;
    for (const Edit& edit : std::span(result_.edits).last(recent)) addOnce(names, "`" + edit.rule + "`");
    throw NeverSettles(fmt::format("the rules never settle: after {} rewrites, {} {}", budget_, joinWords(names, "and"),
                                   names.size() == 1 ? "still matches what it makes" : "still undo each other"));
  }

  Model& model_;
  std::stop_token stop_;
  std::vector<Runner> runners_;
  std::optional<ChangeLog> log_;
  int64_t stepLimit_ = ruleStepLimit(model_);
  size_t budget_ = SIZE_MAX, mostRewrites_ = SIZE_MAX;
  /// Sites that the user picks are made whatever they cost.
  std::optional<SizeBudget> sizeBudget_;
  /// How many edits have had their sizes renamed, and the renaming that is in effect but belongs to no edit yet.
  size_t renamedUpTo_ = 0;
  std::optional<Edit> renaming_;
  Rewrites result_;
};

}  // namespace

Rewrites applyRules(Model& model, const Rules& rules, const std::stop_token& stop, size_t mostRewrites) {
  return Driver(model, rules, stop).settle(mostRewrites);
}

Rewrites applyAt(Model& model, const Rule& rule, std::vector<NodeId> roots) {
  return Driver(model, {&rule}, {}).once(std::move(roots));
}

Edit applySite(Model& model, const Rule& rule, const Site& site) {
  if (!rule.changesModel()) fail("`{}` is a search: it has no rewrite", rule.name);
  if (rule.isPass) {
    std::vector<NodeId> shown = site.witnesses;
    shown.push_back(site.root);
    // A site that was not found in this very state may lack its witnesses, and some passes name none.
    for (const bool showsAll : {false, true}) {
      const std::unique_ptr<Pass> pass = makePass(rule.name, model);
      if (!showsAll && pass->onlyExchangesEqualConstants()) continue;
      for (const NodeId id : showsAll ? model.nodes() : shown) {
        const std::optional<PassSite> found = model[id].alive ? pass->find(id) : std::nullopt;
        if (found && found->nodes.back() == site.root) return commitPass(model, rule, *pass, *found);
      }
    }
  } else if (model[site.root].alive) {
    for (Attempt& match : Matcher(model, rule).matches(site.root)) {
      if (match.nodeIds(model) == site.nodes) return commit(model, match);
    }
  }
  fail("`{}` no longer matches at {}", rule.name, site.name);
}

void undoAll(Model& model, std::span<Edit> edits) {
  for (Edit& edit : std::views::reverse(edits)) model.undo(edit);
}

void redoAll(Model& model, std::span<Edit> edits) {
  for (Edit& edit : edits) model.redo(edit);
}

}  // namespace graft
