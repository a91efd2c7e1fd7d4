#include "ui/debugger/tracing.h"

#include "core/graph/queries.h"
#include "core/session/session.h"
#include "core/sites/scan.h"

namespace graft::ui {
namespace {

Tracing::Attempt attemptAt(Session& session, const Tracing::Target& target, const std::stop_token& stop) {
  const Model& model = session.model();
  // The canvas shows the model before until this one is drawn, and its nodes can be picked meanwhile.
  if (target.node.index >= model.nodeCapacity()) return {.remark = "the node that was picked is not in this model"};
  if (!model[target.node].alive)
    return {.remark = fmt::format("the {} that was traced is no longer in the model", model[target.node].op.name())};
  Tracing::Attempt attempt{session.library()};
  if (target.rule.empty()) {
    const std::vector<Closest> all = session.project().explain(target.node, stop);
    const auto closest = std::ranges::find_if(all, [](const Closest& item) { return !item.rule->isPass; });
    if (closest == all.end()) return {.remark = "no chosen rule has a pattern"};
    attempt.rule = closest->rule;
    attempt.site = closest->site;
  } else {
    const Rule& rule = *(attempt.rule = &session.rule(target.rule));
    if (rule.isPass) {
      return {
          .remark =
              fmt::format("`{}` is a built-in pass, so it has no pattern to step through. {}", rule.name, rule.doc),
          .change = target.site ? std::optional(session.project().preview(rule, *target.site, stop)) : std::nullopt};
    }
    attempt.site = target.site ? *target.site : explain(model, rule, target.node);
  }
  attempt.through = traceOptionsFor(model, *attempt.rule, attempt.site).through;
  attempt.steps = traceMatch(model, *attempt.rule, attempt.site.root, {attempt.through});
  attempt.pattern = pictureOfPattern(*attempt.rule);
  attempt.drawing = std::make_shared<const Drawing>(layOut(attempt.pattern.picture));
  return attempt;
}

}  // namespace

Tracing::Tracing(Document& document) : document_(document) {
  connect(&document, &Document::snapshotChanged, this, [this] {
    if ((target_ || hasSteps()) && document_.snapshot()->opening != opening_) stop();
    retrace();
  });
}

void Tracing::start(Target target) {
  target_ = std::move(target);
  opening_ = document_.snapshot()->opening;
  isNewTarget_ = true;
  retrace();
}

void Tracing::changeRule(const std::string& rule) {
  if (target_) start({rule, target_->node});
}

void Tracing::stop(const std::string& remark) {
  target_.reset();
  take(std::make_shared<const Attempt>(Attempt{.remark = remark}));
}

void Tracing::retrace() {
  if (!target_) return;
  const auto work = [target = *target_](Session& session, const std::stop_token& stop) {
    try {
      return std::make_shared<const Attempt>(attemptAt(session, target, stop));
    } catch (const Error& error) {
      return std::make_shared<const Attempt>(Attempt{.remark = error.what()});
    }
  };
  document_.query(this, Document::Kind::Details, "Tracing", work,
                  [this](const std::shared_ptr<const Attempt>& attempt) {
                    if (target_) take(attempt);
                  });
}

void Tracing::take(const std::shared_ptr<const Attempt>& attempt) {
  const bool wasAtVerdict = hasSteps() && position_ + 1 == attempt_->steps.size();
  const bool isNew = std::exchange(isNewTarget_, false);
  attempt_ = attempt;
  const Trace& steps = attempt->steps;
  if (isNew || steps.empty()) {
    position_ = 0;
  } else if (wasAtVerdict || position_ >= steps.size()) {
    position_ = steps.size() - 1;
  }
  if (target_ && attempt->rule) target_->rule = attempt->rule->name;
  if (isNew && target_ && target_->line) position_ = firstStepOn(steps, *target_->line).value_or(0);
  Q_EMIT attemptChanged(isNew);
  Q_EMIT moved();
}

void Tracing::goTo(size_t position) {
  if (position >= attempt_->steps.size() || position == position_) return;
  position_ = position;
  Q_EMIT moved();
}

void Tracing::move(Stride stride, bool forwards) {
  if (hasSteps()) goTo((forwards ? stepForwards : stepBackwards)(attempt_->steps, position_, stride));
}

}  // namespace graft::ui
