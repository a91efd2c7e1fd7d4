#pragma once

#include "core/debug/apply_run.h"
#include "core/debug/pictures.h"
#include "core/debug/stepping.h"
#include "core/rules/library.h"
#include "ui/document/document.h"

namespace graft::ui {

/// The attempt that the debugger is in, and the step that it stands at. When the rule or the model changes, the attempt
/// is traced again.
class Tracing : public QObject {
  Q_OBJECT

 public:
  struct Target {
    /// Empty for the rule that comes closest.
    std::string rule;
    /// The attempt is the rule's closest that has this node, unless a site says which.
    NodeId node;
    std::optional<Site> site;
    /// It opens at its first step on this line, and else at its start.
    std::optional<Breakpoints::Line> line;
  };
  struct Attempt {
    /// Keeps the rule and its spans alive.
    std::shared_ptr<const Library> library;
    const Rule* rule = nullptr;
    Site site;
    NodeId through;
    Trace steps;
    PatternPicture pattern;
    std::shared_ptr<const Drawing> drawing;
    /// Why there are no steps, if so.
    std::string remark;
    /// For a pass, which has no steps: what it does at the site.
    std::optional<Preview> change;
  };

  explicit Tracing(Document& document);

  void start(Target target);
  /// Keeps the place, and tries another rule there.
  void changeRule(const std::string& rule);
  /// Keeps what is shown, but does not trace it again: another start() is to follow.
  void release() { target_.reset(); }
  /// `remark` stands in the attempt's place.
  void stop(const std::string& remark = {});

  const Attempt& attempt() const { return *attempt_; }
  bool hasSteps() const { return !attempt_->steps.empty(); }
  size_t position() const { return position_; }
  /// Null where there are none.
  const TraceStep* step() const { return hasSteps() ? &attempt_->steps[position_] : nullptr; }
  void goTo(size_t position);
  void move(Stride stride, bool forwards);

 Q_SIGNALS:
  /// moved() follows it.
  void attemptChanged(bool isAnotherPlace);
  void moved();

 private:
  void retrace();
  void take(const std::shared_ptr<const Attempt>& attempt);

  Document& document_;
  std::optional<Target> target_;
  bool isNewTarget_ = false;
  uint64_t opening_ = 0;
  std::shared_ptr<const Attempt> attempt_ = std::make_shared<const Attempt>();
  size_t position_ = 0;
};

}  // namespace graft::ui
