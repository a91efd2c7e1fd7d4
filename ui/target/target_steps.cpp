#include "ui/target/target_steps.h"

#include "core/history/target_file.h"
#include "core/session/session.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

/// `idle` is said if the work finds nothing to do.
void step(Document& document, const QString& activity, const QString& idle,
          const std::function<bool(Project&, const std::stop_token&)>& work) {
  document.command(activity, [&document, idle, work](Session& session, const std::stop_token& stop) {
    if (!work(session.project(), stop)) document.onWindowThread([&document, idle] { Q_EMIT document.remarked(idle); });
  });
}

}  // namespace

void chooseTarget(Document& document, const Path& file) {
  step(document, "Reading the target", "The model has that target already.",
       [file](Project& project, auto&) { return project.chooseTarget(loadTarget(file)); });
}

void forgetTarget(Document& document) {
  step(document, "Forgetting the target", "The model has no target.",
       [](Project& project, auto&) { return project.chooseTarget(nullptr); });
}

void lowerOperator(Document& document, Op op) {
  step(document, "Lowering " + qt(op.name()), "Nothing could be lowered.",
       [op](Project& project, auto& stop) { return project.lower({LoweringScope::Kind::Nodes, op}, stop); });
}

void fitToTarget(Document& document) {
  step(document, "Fitting the model to the target", "No rule takes the model any closer to the target.",
       [](Project& project, auto& stop) { return project.fitToTarget(project.rules(), stop); });
}

}  // namespace graft::ui
