#include "ui/document/document.h"

#include "core/base/cancel.h"
#include "core/session/session.h"
#include "ui/style/widgets.h"

namespace graft::ui {

Document::Document() {
  engine_ = std::make_unique<EngineThread>([this](uint64_t posted) {
    onWindowThread([this, posted] {
      if (posted != posted_) return;
      setActivity({});
    });
  });
}

Document::~Document() { engine_->quit(); }

void Document::onWindowThread(std::function<void()> action) {
  QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
}

void Document::setActivity(const QString& activity) {
  if (std::exchange(activity_, activity) != activity) Q_EMIT activityChanged();
}

void Document::post(Kind kind, const QString& activity, Work work) {
  ++posted_;
  engine_->post(kind, [this, kind, activity, work = std::move(work)](const std::stop_token& stop) {
    onWindowThread([this, activity] { setActivity(activity); });
    try {
      if (!session_) session_ = std::make_unique<Session>();
      work(*session_, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      if (kind != Kind::Details) onWindowThread([this, message = sentence(error.what())] { Q_EMIT failed(message); });
    }
  });
}

void Document::postRefresh() {
  post(Kind::Refresh, "Matching and drawing", [this](Session& session, const std::stop_token& stop) {
    onWindowThread([this, snapshot = session.snapshot(stop), status = session.status()] {
      status_ = status;
      snapshot_ = snapshot;
      view_ = snapshot->view;
      Q_EMIT viewChanged();
      Q_EMIT snapshotChanged();
      Q_EMIT statusChanged();
    });
    stale_ = false;
    postCheck(false);
  });
}

void Document::postCheck(bool again) {
  post(Kind::Check, "Checking against the original", [this, again](Session& session, const std::stop_token& stop) {
    const Status before = session.status();
    const auto publish = [&] {
      onWindowThread([this, status = session.status()] {
        status_ = status;
        Q_EMIT statusChanged();
      });
    };
    if (before.position == 0) return;
    if (again || !before.verification()) {
      session.verify(stop);
      publish();
    }
    const auto isChecked = [](const StepSummary& step) { return step.verification.has_value(); };
    if (std::ranges::all_of(std::span(before.steps).first(before.position - 1), isChecked)) return;
    session.verifyUnchecked(stop);
    publish();
  });
}

void Document::command(const QString& activity, Work work) {
  setActivity(activity);
  post(Kind::Command, activity, [this, work = std::move(work)](Session& session, const std::stop_token& stop) {
    work(session, stop);
    stale_ = true;
    postRefresh();
    // At once, so that the window never closes on work that it does not know of yet.
    onWindowThread([this, unsaved = session.status().unsaved] { status_.unsaved = unsaved; });
  });
}

void Document::rewrite(const QString& activity, const std::function<bool(Session&, const std::stop_token&)>& work) {
  command(activity, [this, work](Session& session, const std::stop_token& stop) {
    if (work(session, stop)) return;
    const std::vector<std::string>& warnings = session.workspace().warnings();
    onWindowThread([this, message = warnings.empty() ? QString("Nothing to do.") : sentence(warnings[0])] {
      Q_EMIT remarked(message);
    });
  });
}

void Document::start(const Path& path, const RuleChoice& choice, std::optional<int> opset) {
  command("Opening", [=, this](Session& session, auto&) {
    session.open(path);
    // The model is worth showing even if the rest fails.
    postRefresh();
    session.choose(choice);
    if (opset) session.workspace().convertOpset(*opset);
  });
}

void Document::open(const Path& path) {
  command("Opening", [path](Session& session, auto&) { session.open(path); });
}

void Document::save(const Path& path) {
  setActivity("Saving");
  post(Kind::Command, "Saving", [this, path](Session& session, auto&) {
    session.save(path);
    onWindowThread([this, path, unsaved = session.status().unsaved] {
      status_.unsaved = unsaved;
      Q_EMIT statusChanged();
      Q_EMIT saved(QString::fromStdString(path.string()));
    });
  });
}

void Document::changeRules(const std::function<void(RuleChoice&)>& change) {
  command("Reading rules", [change](Session& session, auto&) {
    RuleChoice choice = session.choice();
    change(choice);
    session.choose(std::move(choice));
  });
}

void Document::markShared(Span call) {
  command("Reading rules", [source = call.source->name, offset = call.begin](Session& session, auto&) {
    session.markShared(source, offset);
  });
}

void Document::convertOpset(int opset) {
  rewrite("Converting", [opset](Session& session, auto&) { return session.workspace().convertOpset(opset); });
}

void Document::applyAll() {
  rewrite("Applying all rules",
          [](Session& session, auto& stop) { return session.workspace().applyRules(session.rules(), stop); });
}

void Document::applyRule(const std::string& rule) {
  rewrite("Applying " + qt(rule),
          [rule](Session& session, auto& stop) { return session.workspace().applyRules({&session.rule(rule)}, stop); });
}

void Document::applySite(const std::string& rule, const Site& site) {
  rewrite("Applying " + qt(rule),
          [rule, site](Session& session, auto&) { return session.workspace().applySite(session.rule(rule), site); });
}

void Document::goTo(size_t position) {
  command("Going to another step", [position](Session& session, auto&) { session.workspace().goTo(position); });
}

void Document::undo() {
  command("Undoing", [](Session& session, auto&) {
    session.workspace().goTo(std::max<size_t>(session.workspace().position(), 1) - 1);
  });
}

void Document::redo() {
  command("Redoing", [](Session& session, auto&) { session.workspace().goTo(session.workspace().position() + 1); });
}

void Document::goToEdit(size_t index) {
  command("Going to the rewrite", [index](Session& session, auto&) { session.workspace().goToEdit(index); });
}

void Document::show(GraphId graph) {
  setActivity("Drawing");
  post(Kind::Command, "Drawing", [this, graph](Session& session, auto& stop) {
    session.show(graph);
    if (stale_) return;  // The refresh that is due draws it.
    onWindowThread([this, view = session.view(stop)] {
      view_ = view;
      Q_EMIT viewChanged();
    });
  });
}

void Document::verify() {
  setActivity("Checking against the original");
  postCheck(true);
}

void Document::useInput(const std::string& name, const Path& file) {
  post(Kind::Command, "Reading data", [this, name, file](Session& session, auto&) {
    session.useInput(name, file);
    postCheck(true);
  });
}

void Document::cancel() {
  engine_->cancel();
  // What the window shows has to catch up with a command that did finish.
  post(Kind::Command, "Cancelling", [this](Session&, auto&) {
    if (stale_) postRefresh();
  });
}

template <class Answer>
void Document::ask(Kind kind, const QString& activity,
                   const std::function<Answer(Session&, const std::stop_token&)>& work,
                   const std::function<void(const Answer&)>& answer) {
  if (isIdle()) setActivity(activity);
  post(kind, activity,
       [=, this, serial = ++questions_[kind], asked = snapshot_](Session& session, const std::stop_token& stop) {
         // The ids in the question mean nothing once the model has changed.
         if (stale_ || !session.isCurrent(*asked)) return;
         onWindowThread([=, this, result = work(session, stop)] {
           if (serial == questions_[kind] && asked == snapshot_) answer(result);
         });
       });
}

void Document::askDetails(NodeId node, const std::function<void(const Details&)>& answer) {
  ask<Details>(
      Kind::Details, "Reading the node",
      [node](Session& session, auto&) {
        const Model& model = session.workspace().model();
        return node ? detailsOf(model, node) : detailsOf(model);
      },
      answer);
}

void Document::askPreview(const std::string& rule, const Site& site,
                          const std::function<void(const Preview&)>& answer) {
  ask<Preview>(
      Kind::Question, "Checking the rewrite",
      [rule, site](Session& session, auto& stop) { return session.preview(session.rule(rule), site, stop); }, answer);
}

void Document::askClosest(NodeId node, const std::function<void(const std::vector<Closest>&)>& answer) {
  ask<std::vector<Closest>>(
      Kind::Question, "Trying every rule", [node](Session& session, auto& stop) { return session.explain(node, stop); },
      answer);
}

}  // namespace graft::ui
