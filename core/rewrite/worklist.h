// Which roots each rule has to search again during a run of rules.
#pragma once

#include "core/match/dependents.h"
#include "core/match/impact.h"
#include "core/rewrite/pass.h"
#include "core/rules/rule.h"

namespace graft {

/// The impacts of a run's edits, in order.
class ChangeLog {
 public:
  explicit ChangeLog(const Model& model) : model_(model) {}
  /// `pass` is the one that made them, if any did.
  void add(std::span<const Edit> edits, const Pass* pass = nullptr);

 private:
  friend class Worklist;

  struct Entry {
    std::vector<NodeId> seeds;
    std::vector<ValueId> values;
    /// For each seed, its operator's index.
    std::vector<uint32_t> ops;
    bool onlyExchangesEqualConstants = false;
  };

  const Model& model_;
  std::vector<Entry> entries_;
  /// How often an edit has concerned every node.
  size_t restarts_ = 0;
  /// The sum of all entries' seeds.
  size_t size_ = 0;
};

/// One rule's place in the log. It searches the whole model once, and from then on only where the log says.
class Worklist {
 public:
  /// `pass` is the rule's, or null for a pattern.
  Worklist(const ChangeLog& log, const Rule& rule, const Pass* pass);

  /// In the model's order. `pass` is the rule's present one, or null.
  std::vector<NodeId> roots(const Pass* pass) const;
  /// About how many nodes roots() looks at.
  size_t work() const;
  /// Says that roots() have been taken up.
  void advance();
  /// Makes roots() give all again.
  void restart() { restarts_.reset(); }

  /// For the read sets of the searches.
  Dependents& dependents() { return dependents_; }

 private:
  bool isCurrent() const { return restarts_ == log_.restarts_; }

  const ChangeLog& log_;
  const Rule& rule_;
  /// By operator index.
  std::vector<bool> named_;
  bool takesAnyOperator_;
  /// Built-in patterns cannot, except by the users, which they note, and by whether an output needs its Identity.
  bool tellsEqualConstantsApart_;
  Dependents dependents_;
  /// What the log's members were at the last advance().
  std::optional<size_t> restarts_;
  size_t entries_ = 0, size_ = 0;
};

}  // namespace graft
