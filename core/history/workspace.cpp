#include "core/history/workspace.h"

#include <set>

#include "core/base/algorithm.h"
#include "core/base/assert.h"
#include "core/base/self_check.h"
#include "core/base/text.h"
#include "core/graph/invariants.h"
#include "core/graph/queries.h"
#include "core/history/actions/apply_all.h"
#include "core/history/actions/apply_at_sites.h"
#include "core/history/actions/convert.h"
#include "core/history/rule_cache.h"
#include "core/ops/definition.h"
#include "core/ops/opset_cost.h"
#include "core/verify/check_model.h"
#include "core/verify/timeline.h"

namespace graft {
namespace {

std::string titleOf(const std::vector<Edit>& edits) {
  std::set<std::string_view> rules;
  for (const Edit& edit : edits) rules.insert(edit.rule);
  return rules.size() == 1 ? fmt::format("{} × {}", *rules.begin(), edits.size())
                           : fmt::format("{} rewrites, {} rules", edits.size(), rules.size());
}

/// Moves out the items from `first` on.
template <class T>
std::vector<T> takeFrom(std::vector<T>& items, size_t first) {
  const auto cut = items.begin() + static_cast<ptrdiff_t>(first);
  std::vector<T> taken(std::make_move_iterator(cut), std::make_move_iterator(items.end()));
  items.erase(cut, items.end());
  return taken;
}

}  // namespace

void Workspace::declareOperators(std::span<const Op> operators) {
  if (operators.empty() && declarations_ == 0) return;
  std::vector<NodeId> changed;
  for (uint32_t i = 0; i < originalIds_; ++i) {
    const Op op = model_[NodeId{i}].op;
    if (declaredAmong(operators, op).definition() != op.definition()) changed.push_back({i});
  }
  if (changed.empty()) return;
  Excursion excursion(*this);
  excursion.at(0);
  if (!graft::declareOperators(model_, changed, operators)) return;
  forgetVerdicts();
  ++declarations_;
}

bool Workspace::convertOpset(int opset) {
  RuleCache cache;
  ActionContext context{[&](const RuleList& list) { return cache.compile(list); }};
  return perform(std::make_shared<ConvertAction>(opset), context);
}

bool Workspace::applyRules(const Rules& rules, const std::stop_token& stop, size_t mostRewrites) {
  ActionContext context{[&](const RuleList&) { return Rules(rules); }, stop, mostRewrites};
  return perform(std::make_shared<ApplyAllAction>(RuleList::of(rules)), context);
}

bool Workspace::applySite(const Rule& rule, const Site& site) {
  const ChosenSite place{rule.name, printable(site.name), printable(site.scope), mapped(site.nodeNames, printable)};
  // The site's ids are at hand, and need not be looked up by name.
  return addStep(std::make_shared<ApplyAtSitesAction>(RuleList::of({&rule}), std::vector{place}), [&] {
    ActionResult result;
    result.rewrites.edits.push_back(graft::applySite(model_, rule, site));
    return result;
  });
}

bool Workspace::perform(const ActionPtr& action, ActionContext& context) {
  const bool made = addStep(action, [&] { return action->perform(model_, context); });
  if (made && action->mayStopEarly()) steps_.back().cutShort = steps_.back().edits.size() >= context.mostRewrites;
  return made;
}

void Workspace::noteIdle(const ActionPtr& action) {
  std::vector<IdleAction>& idle = position_ == 0 ? idleAtStart_ : steps_[position_ - 1].idleAfter;
  const Action* last = !idle.empty()   ? idle.back().action.get()
                       : position_ > 0 ? steps_[position_ - 1].action.get()
                                       : nullptr;
  // Rules that have just settled have nothing more to do on any model.
  const auto settles = [](const Action* item) { return dynamic_cast<const ApplyAllAction*>(item) != nullptr; };
  if (settles(last) && settles(action.get()) && last->rules() == action->rules()) return;
  idle.emplace_back(action, warnings_);
}

bool Workspace::addStep(const ActionPtr& action, const std::function<ActionResult()>& work) {
  requireWhole(model_);
  const size_t nodesBefore = model_.nodeCount();
  const int opsetBefore = model_.opset();
  warnings_.clear();
  auto [rewrites, title] = work();
  warnings_ = std::move(rewrites.warnings);
  if (isSelfChecking()) checkInvariants(model_);
  if (rewrites.edits.empty()) {
    noteIdle(action);
    return false;
  }
  for (const std::string& input : inputsLeftUnused(model_, addressesOf(rewrites.edits)))
    warnings_.push_back(fmt::format("the input `{}` is no longer used", input));
  if (const std::optional<std::string> cost = costOfConversion(model_, opsetBefore)) warnings_.push_back(*cost);
  aside_.reset();
  steps_.resize(position_++);
  steps_.push_back({.title = title.empty() ? titleOf(rewrites.edits) : title,
                    .edits = std::move(rewrites.edits),
                    .nodesBefore = nodesBefore,
                    .nodesAfter = model_.nodeCount(),
                    .warnings = warnings_,
                    .serial = ++serials_,
                    .action = action});
  return true;
}

void Workspace::goTo(size_t position) {
  position = std::min(position, steps_.size());
  while (position_ > position) undoAll(model_, steps_[--position_].edits);
  while (position_ < position) redoAll(model_, steps_[position_++].edits);
  if (isSelfChecking()) checkInvariants(model_);
}

size_t Workspace::editsUpTo(size_t position) const {
  size_t count = 0;
  for (const Step& step : std::span(steps_).first(std::min(position, steps_.size()))) count += step.edits.size();
  return count;
}

std::vector<Edit*> Workspace::editsOf(size_t steps) {
  std::vector<Edit*> result;
  for (Step& step : std::span(steps_).first(steps)) append(result, addressesOf(step.edits));
  return result;
}

void Workspace::moveModelTo(size_t count) {
  const std::vector<Edit*> all = editsOf(steps_.size());
  size_t done = editsUpTo(position_);
  while (done > count) model_.undo(*all[--done]);
  while (done < std::min(count, all.size())) model_.redo(*all[done++]);
}

bool Workspace::splitAt(size_t count) {
  for (position_ = 0; position_ < steps_.size() && count >= steps_[position_].edits.size(); ++position_)
    count -= steps_[position_].edits.size();
  if (count == 0 || position_ == steps_.size()) return false;
  aside_.reset();
  Step& later = steps_[position_];
  const bool countsEdits = later.title == titleOf(later.edits);
  Step first{.title = later.title,
             .edits = std::move(later.edits),
             .nodesBefore = std::exchange(later.nodesBefore, model_.nodeCount()),
             .nodesAfter = model_.nodeCount(),
             .serial = ++serials_,
             .action = later.action,
             .cutShort = true};
  later.edits = takeFrom(first.edits, count);
  if (countsEdits) {
    first.title = titleOf(first.edits);
    later.title = titleOf(later.edits);
  }
  steps_.insert(steps_.begin() + static_cast<ptrdiff_t>(position_++), std::move(first));
  return true;
}

void Workspace::rejoin() {
  const auto first = std::ranges::find(steps_, std::exchange(seekSerial_, 0), &Step::serial);
  if (steps_.end() - first < 2 || first[1].action != first->action) return;
  aside_.reset();
  Step& later = first[1];
  const bool countsEdits = later.title == titleOf(later.edits);
  std::ranges::move(later.edits, std::back_inserter(first->edits));
  later.edits = std::move(first->edits);
  later.nodesBefore = first->nodesBefore;
  if (countsEdits) later.title = titleOf(later.edits);
  steps_.erase(first);
}

void Workspace::goToEdit(size_t count) {
  moveModelTo(count);
  splitAt(count);
  if (state() == seekSerial_) seekSerial_ = 0;
}

void Workspace::seekEdit(size_t count) {
  moveModelTo(count);
  rejoin();
  if (splitAt(count)) seekSerial_ = state();
}

void Workspace::replaceSteps(size_t first, const std::function<void()>& makeSteps) {
  const size_t position = position_;
  goTo(first);
  Aside aside{position_, position, takeFrom(steps_, position_)};
  // Only the user asks in vain: a step that finds nothing to do on being made again just goes.
  const auto forgetIdle = [this, start = position_, kept = idleActionsAt(position_)] {
    (start == 0 ? idleAtStart_ : steps_[start - 1].idleAfter) = kept;
    for (Step& step : std::span(steps_).subspan(start)) step.idleAfter.clear();
  };
  try {
    makeSteps();
    forgetIdle();
  } catch (...) {
    forgetIdle();
    aside_ = std::move(aside);
    restore();
    throw;
  }
  aside_ = std::move(aside);
}

void Workspace::restore() {
  if (!aside_) return;
  goTo(aside_->first);
  steps_.resize(position_);
  std::ranges::move(aside_->steps, std::back_inserter(steps_));
  goTo(aside_->position);
  aside_.reset();
}

std::map<std::string, size_t> Workspace::applied() const {
  std::map<std::string, size_t> counts;
  for (const Step& step : std::span(steps_).first(position_)) {
    for (const Edit& edit : step.edits) {
      if (edit.kind == Edit::Kind::Rewrite) ++counts[edit.rule];
    }
  }
  return counts;
}

void Workspace::forgetVerdicts() {
  for (Step& step : steps_) step.verification.reset();
  for (Step& step : aside_ ? std::span(aside_->steps) : std::span<Step>()) step.verification.reset();
}

void Workspace::verifyUnchecked(const Checker& checker) {
  const std::vector<Edit*> all = edits();
  Timeline timeline(model_, all);
  size_t count = 0;
  for (Step& step : std::span(steps_).first(position_)) {
    count += step.edits.size();
    if (step.verification) continue;
    timeline.goTo(count);
    step.verification = checkEdits(model_, std::span(all).first(count), checker);
  }
}

Verification Workspace::verifyBetween(size_t first, size_t last, const Checker& checker) {
  GRAFT_ASSERT(first < last && last <= steps_.size());
  if (first == 0 && steps_[last - 1].verification) return *steps_[last - 1].verification;
  Excursion excursion(*this);
  excursion.at(last);
  const std::vector<Edit*> all = edits();
  return checkEdits(model_, std::span(all).subspan(editsUpTo(first)), checker);
}

Verification Workspace::verify(const Checker& checker, bool alsoEach) {
  Verification verdict = checkEdits(model_, edits(), checker, alsoEach);
  if (position_ > 0) steps_[position_ - 1].verification = verdict;
  return verdict;
}

}  // namespace graft
