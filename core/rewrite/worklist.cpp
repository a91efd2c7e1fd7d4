#include "core/rewrite/worklist.h"

#include "core/base/algorithm.h"
#include "core/match/roots.h"

namespace graft {

void ChangeLog::add(std::span<const Edit> edits, const Pass* pass) {
  if (edits.empty()) return;
  ChangeSet changes;
  for (const Edit& edit : edits) changes.add(model_, edit);
  if (changes.everything) {
    ++restarts_;
    return;
  }
  const Impact impact(model_, changes, Hubs(), 0);
  Entry& entry = entries_.emplace_back(impact.seeds(), impact.values());
  entry.ops = mapped(entry.seeds, [&](NodeId id) { return model_[id].op.index(); });
  const auto sharpensFacts = [](const Edit& edit) {
    return std::ranges::any_of(edit.changes,
                               [](const Change& item) { return std::holds_alternative<change::ValueFacts>(item); });
  };
  entry.onlyExchangesEqualConstants =
      pass && pass->onlyExchangesEqualConstants() && std::ranges::none_of(edits, sharpensFacts);
  size_ += entry.seeds.size();
}

Worklist::Worklist(const ChangeLog& log, const Rule& rule, const Pass* pass)
    : log_(log),
      rule_(rule),
      takesAnyOperator_(pass ? !pass->onlyOperator() : contains(rule.ops, Op::any())),
      tellsEqualConstantsApart_(pass || !rule.span.source->builtIn || admits(rule.ops, Op("Identity"))) {
  const std::optional<Op> only = pass ? pass->onlyOperator() : std::nullopt;
  for (const Op op : only ? std::vector{*only} : rule.ops) {
    named_.resize(std::max<size_t>(named_.size(), op.index() + 1));
    named_[op.index()] = true;
  }
}

std::vector<NodeId> Worklist::roots(const Pass* pass) const {
  const Model& model = log_.model_;
  if (!mayHaveMatches(model, rule_)) return {};
  if (!isCurrent()) return pass ? pass->roots() : possibleRoots(model, rule_);
  const auto isGone = [&](NodeId id) { return !model[id].alive; };
  std::vector<NodeId> roots;
  std::vector<NodeId> touched;
  for (const ChangeLog::Entry& entry : std::span(log_.entries_).subspan(entries_)) {
    dependents_.collect(entry.seeds, entry.values, roots);
    if (entry.onlyExchangesEqualConstants && !tellsEqualConstantsApart_) continue;
    for (size_t i = 0; i < entry.ops.size(); ++i) {
      if ((takesAnyOperator_ || (entry.ops[i] < named_.size() && named_[entry.ops[i]])) && !isGone(entry.seeds[i]))
        (rule_.isPass ? roots : touched).push_back(entry.seeds[i]);
    }
  }
  if (!touched.empty()) touched = possibleRootsNear(model, rule_, std::move(touched));
  if (roots.empty()) return touched;
  append(roots, touched);
  sortUnique(roots);
  std::erase_if(roots, isGone);
  model.sortNodes(roots);
  return roots;
}

size_t Worklist::work() const { return isCurrent() ? log_.size_ - size_ : log_.model_.nodeCount(); }

void Worklist::advance() {
  if (!isCurrent()) dependents_ = {};
  for (; entries_ < log_.entries_.size(); ++entries_)
    dependents_.forget(log_.entries_[entries_].seeds, log_.entries_[entries_].values);
  restarts_ = log_.restarts_;
  size_ = log_.size_;
}

}  // namespace graft
