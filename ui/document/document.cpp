#include "ui/document/document.h"

#include <QScopeGuard>

#include "core/base/cancel.h"
#include "core/session/session.h"
#include "ui/document/layout_thread.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

constexpr auto matching = "Matching";
constexpr auto forecasting = "Forecasting";

}  // namespace

Document::Document() {
  const auto deliver = [this](std::shared_ptr<const View> view, std::shared_ptr<const Scene> scene) {
    onWindowThread([this, view = std::move(view), scene = std::move(scene)]() mutable {
      view_ = std::move(view);
      std::shared_ptr<const Scene> old = std::exchange(scene_, std::move(scene));
      Q_EMIT viewChanged();
      Q_EMIT activityChanged();
      layout_->dispose(std::move(old));
    });
  };
  const auto complain = [this](const std::string& why) {
    onWindowThread([this, message = "The graph could not be drawn: " + qt(why)] { Q_EMIT failed(message); });
  };
  layout_ = std::make_unique<LayoutThread>(deliver, complain, [this](uint64_t posted) {
    onWindowThread([this, posted] {
      if (posted == layout_->thread().posted()) setDrawing(false);
    });
  });
  forecasts_ = std::make_unique<EngineThread>([this](uint64_t posted) {
    onWindowThread([this, posted] {
      if (std::exchange(forecastsDone_, posted) != posted) Q_EMIT activityChanged();
    });
  });
  engine_ = std::make_unique<EngineThread>([this](uint64_t posted) {
    onWindowThread([this, posted] {
      if (posted == engine_->posted()) setActivity({});
    });
  });
  // The rules compile while the window is being made.
  engine_->post(Kind::Command, [this](auto&) {
    try {
      session_ = std::make_unique<Session>();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first command tries again, and says why.
    }
  });
}

Document::~Document() {
  engine_->quit();
  forecasts_->quit();
  layout_->thread().quit();
}

QString Document::activity() const {
  if (!activity_.isEmpty()) return activity_;
  return drawing_ ? "Drawing" : forecastsDone_ != forecasts_->posted() ? forecasting : "";
}

void Document::setActivity(const QString& activity) {
  if (std::exchange(activity_, activity) != activity) Q_EMIT activityChanged();
}

void Document::setDrawing(bool drawing) {
  if (std::exchange(drawing_, drawing) != drawing) Q_EMIT activityChanged();
}

void Document::post(Kind kind, const QString& activity, Work work, const std::string& topic) {
  const auto job = [this, kind, activity, work = std::move(work)](const std::stop_token& stop) {
    onWindowThread([this, activity] { setActivity(activity); });
    try {
      if (!session_) session_ = std::make_unique<Session>();
      session_->project().setCheckProgress([this, activity](const std::string& part) {
        onWindowThread([this, text = qt(part), activity] {
          setActivity(text.startsWith(activity) ? text : activity + ": " + text);
        });
      });
      work(*session_, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      if (kind != Kind::Details) onWindowThread([this, message = sentence(error.what())] { Q_EMIT failed(message); });
    }
  };
  engine_->post(kind, job, topic);
}

void Document::publish(std::shared_ptr<const Snapshot> snapshot) {
  published_ = snapshot;
  onWindowThread([this, snapshot = std::move(snapshot)]() mutable {
    std::shared_ptr<const Snapshot> searched = std::exchange(searched_, snapshot);
    std::shared_ptr<const Snapshot> old = std::exchange(snapshot_, std::move(snapshot));
    questions_.clear();
    Q_EMIT snapshotChanged();
    layout_->dispose(std::move(searched));
    layout_->dispose(std::move(old));
  });
}

void Document::publishStatus() {
  const Status status = session_->status();
  // The sites of the model before would be drawn over this one.
  const bool isNewModel = std::exchange(publishedOpening_, status.opening) != status.opening;
  onWindowThread([this, status] { status_ = status; });
  if (isNewModel) publish(session_->pendingSnapshot());
  onWindowThread([this] { Q_EMIT statusChanged(); });
}

void Document::postDraw() {
  post(Kind::Draw, "Drawing", [this](Session& session, auto&) {
    // Later searches follow edits, and take less time than a copy of the model does.
    if (std::exchange(drawnOpening_, publishedOpening_) != publishedOpening_) startForecastAhead();
    session.viewState().setRoom(room_);
    // A session whose first model failed to open holds the sample, which nobody has asked for.
    std::optional<View> draft = publishedOpening_ == 0 ? std::nullopt : session.draft();
    if (!draft) return;
    onWindowThread([this] { setDrawing(true); });
    layout_->layOut(std::move(*draft));
  });
}

void Document::postRefresh() {
  post(Kind::Refresh, matching, [this](Session& session, const std::stop_token& stop) {
    publish(session.snapshot(stop));
    stale_ = false;
    postDraw();
    postForecast();
    postCheck(false);
    postTiming();
  });
}

void Document::startForecastAhead() {
  ahead_ = session_->forecastAhead();
  // As a command, it does not give way to the job that settles it.
  postToForecasts(Kind::Command, ahead_,
                  [](Forecasting& forecast, const std::stop_token& stop) { forecast.run(stop); });
}

void Document::dropForecasts() {
  forecasts_->cancel();
  if (ahead_) layout_->dispose(std::exchange(ahead_, nullptr));
}

void Document::postToForecasts(Kind kind, std::shared_ptr<Forecasting> forecast,
                               std::function<void(Forecasting&, const std::stop_token&)> work) {
  forecasts_->post(kind, [this, forecast = std::move(forecast), work = std::move(work)](auto& stop) mutable {
    try {
      // The copy is freed here, and not under the thread's lock.
      if (const std::shared_ptr<Forecasting> own = std::move(forecast)) work(*own, stop);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      onWindowThread([this, message = "There is no forecast: " + qt(error.what())] { Q_EMIT remarked(message); });
    }
  });
}

// The engine thread only copies the model, so that no command waits for this forecast, or makes it start again.
void Document::postForecast() {
  const auto start = [this](Session& session, auto&) {
    if (stale_) return;
    const auto settle = [this, searched = published_](Forecasting& forecast, const std::stop_token& stop) {
      onWindowThread([this, searched, settled = forecast.settle(*searched, stop)] {
        if (!settled || searched != searched_) return;
        snapshot_ = settled;
        Q_EMIT forecastChanged();
      });
    };
    postToForecasts(Kind::Refresh, session.forecastOfNewest(std::exchange(ahead_, nullptr)), settle);
  };
  post(Kind::Check, forecasting, start, forecasting);
}

void Document::postCheck(bool again) {
  post(Kind::Check, "Checking against the original", [this, again](Session& session, const std::stop_token& stop) {
    const Status before = session.status();
    if (before.position == 0) return;
    if (again || !before.verification()) {
      session.project().verify(stop);
      publishStatus();
    }
    const auto isChecked = [](const StepSummary& step) { return step.verification.has_value(); };
    if (std::ranges::all_of(std::span(before.steps).first(before.position - 1), isChecked)) return;
    session.project().verifyUnchecked(stop);
    publishStatus();
  });
}

void Document::postTiming() {
  constexpr auto timing = "Timing the steps";
  if (timedOpening_ != publishedOpening_) return;
  const auto work = [this](Session& session, const std::stop_token& stop) {
    if (timedOpening_ != publishedOpening_) return;
    session.project().measureSteps(stop);
    publishStatus();
  };
  post(Kind::Check, timing, work, timing);
}

void Document::followInputs() {
  publishStatus();
  onWindowThread([this] { Q_EMIT inputsChanged(); });
  postCheck(true);
  postTiming();
}

void Document::followChange() {
  stale_ = true;
  dropForecasts();
  publishStatus();
  postDraw();
  postRefresh();
}

Document::Work Document::forThisModel(Work work) const {
  return [this, opening = status_.opening, work = std::move(work)](Session& session, const std::stop_token& stop) {
    if (opening == publishedOpening_) work(session, stop);
  };
}

void Document::task(const QString& activity, Work work) {
  setActivity(activity);
  post(Kind::Command, activity, std::move(work));
}

void Document::command(const QString& activity, Work work) {
  task(activity, [this, work = std::move(work)](Session& session, const std::stop_token& stop) {
    work(session, stop);
    followChange();
  });
}

void Document::rewrite(const QString& activity, const std::function<bool(Session&, const std::stop_token&)>& work) {
  command(activity, [this, work](Session& session, const std::stop_token& stop) {
    if (work(session, stop)) return;
    const std::vector<std::string>& warnings = session.project().history().warnings();
    onWindowThread([this, message = warnings.empty() ? QString("Nothing to do.") : sentence(warnings[0])] {
      Q_EMIT remarked(message);
    });
  });
}

void Document::start(const Path& path, const RuleChoice& choice, std::optional<int> opset, const EditOptions& edits) {
  command("Opening", [=, this](Session& session, auto&) {
    session.open(path);
    // The model is worth showing even if the rest fails.
    followChange();
    if (!choice.rules.empty() || !choice.skip.empty() || !choice.queries.empty()) session.choose(choice);
    // If one edit fails, those before it stay, and have to be shown.
    forEachEdit(session.model(), edits, [&](const ModelEdit& next) {
      session.project().edit(next);
      followChange();
    });
    if (opset) session.project().convertOpset(*opset);
  });
}

void Document::open(const Path& path) {
  command("Opening", [path](Session& session, auto&) { session.open(path); });
}

void Document::save(const Path& path, Saving saving) {
  task("Saving", [this, path, saving](Session& session, const std::stop_token& stop) {
    const Project& project = session.project();
    project.modelDestination(path);
    const bool waits = saving == Saving::Checked && project.history().position() > 0 && !project.verdict();
    if (waits) onWindowThread([this] { Q_EMIT saveWaits(true); });
    QScopeGuard done([this, waits] {
      if (waits) onWindowThread([this] { Q_EMIT saveWaits(false); });
    });
    const SaveOutcome outcome =
        session.save(path, saving == Saving::Checked ? SaveCheck::Model : SaveCheck::None, stop);
    done.commit();
    publishStatus();
    onWindowThread([this, path, objection = outcome.saved ? std::nullopt : std::optional(outcome.verification)] {
      objection ? Q_EMIT objected(*objection) : Q_EMIT saved(path);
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

void Document::switchRule(const std::string& name, bool on) {
  command("Reading rules", [=](Session& session, auto&) { session.switchRule(name, on); });
}

void Document::switchItem(const std::string& item, bool on) {
  command("Reading rules", [=](Session& session, auto&) { session.switchItem(item, on); });
}

void Document::markShared(Span call) {
  command("Reading rules", [source = call.source->name, offset = call.begin](Session& session, auto&) {
    session.markShared(source, offset);
  });
}

void Document::convertOpset(int opset) {
  rewrite("Converting", [opset](Session& session, auto& stop) { return session.project().convertOpset(opset, stop); });
}

void Document::edit(const ModelEdit& edit) {
  rewrite("Editing", [edit](Session& session, auto&) { return session.project().edit(edit); });
}

void Document::applyAll() {
  rewrite("Applying all rules",
          [](Session& session, auto& stop) { return session.project().apply(session.rules(), stop); });
}

void Document::applyRule(const std::string& rule) {
  rewrite("Applying " + qt(rule),
          [rule](Session& session, auto& stop) { return session.project().apply(session.ruleOrSet(rule), stop); });
}

void Document::applySite(const std::string& rule, const Site& site) {
  command("Applying " + qt(rule),
          forThisModel([rule, site](Session& session, auto&) { session.project().apply(session.rule(rule), site); }));
}

void Document::goTo(size_t position) {
  command("Going to another step", [position](Session& session, auto&) { session.project().goTo(position); });
}

void Document::undo() {
  command("Undoing", [](Session& session, auto&) { session.project().undo(); });
}

void Document::redo() {
  command("Redoing", [](Session& session, auto&) { session.project().redo(); });
}

void Document::goToEdit(size_t index) {
  command("Going to the rewrite", [index](Session& session, auto&) { session.project().goToEdit(index); });
}

void Document::show(GraphId graph) {
  reframe([graph](Framing& framing) {
    framing.graph = graph;
    framing.isolation.reset();
  });
}

void Document::reframe(const std::function<void(Framing&)>& change) {
  task("Drawing", forThisModel([this, change](Session& session, auto&) {
         Framing framing = session.viewState().framing();
         change(framing);
         session.viewState().frame(std::move(framing));
         postDraw();
       }));
}

void Document::uncover(const std::vector<NodeId>& nodes) {
  task("Drawing", forThisModel([this, nodes](Session& session, auto&) {
         session.viewState().uncover(session.model(), nodes);
         postDraw();
       }));
}

void Document::isolate(Isolation::Kind kind, const std::vector<NodeId>& nodes) {
  task("Drawing", forThisModel([this, kind, nodes](Session& session, auto&) {
         session.viewState().isolate(session.model(), kind, nodes);
         postDraw();
       }));
}

void Document::showOverview() {
  task("Drawing", forThisModel([this](Session& session, auto&) {
         session.viewState().showOverview();
         postDraw();
       }));
}

void Document::verify() {
  setActivity("Checking against the original");
  postCheck(true);
}

void Document::useData(const DataOption& data) {
  task("Reading data", [this, data](Session& session, auto&) {
    session.project().useData(data);
    followInputs();
  });
}

void Document::chooseInputs(const InputChoice& choice, std::function<void(const QString&)> answer) {
  task("Reading data", [this, choice, answer = std::move(answer)](Session& session, auto&) {
    QString refusal;
    try {
      session.project().chooseInputs(choice);
      followInputs();
    } catch (const Error& error) {
      refusal = sentence(error.what());
    }
    onWindowThread([answer, refusal] { answer(refusal); });
  });
}

void Document::timeSteps() {
  task("Timing the steps", [this](Session&, auto&) {
    timedOpening_ = publishedOpening_;
    postTiming();
  });
}

void Document::cancel() {
  engine_->cancel();
  forecasts_->cancel();

  // What the window shows has to catch up with a command that did finish, unless that is what was stopped.
  post(Kind::Command, "Cancelling", [this, wasMatching = activity_ == matching](Session& session, auto&) {
    dropForecasts();
    postDraw();
    if (!stale_) return;
    if (wasMatching) {
      stale_ = false;
      publish(session.cancelledSnapshot());
    } else {
      postRefresh();
    }
  });
}

void Document::ask(QObject* asker, Kind kind, const QString& activity, Question question) {
  if (!snapshot_) return;
  if (activity_.isEmpty()) setActivity(activity);
  const std::string topic = fmt::format("{} {}", fmt::ptr(asker), activity.toStdString());
  const auto work = [this, topic, question = std::move(question), alive = QPointer(asker),
                     serial = questions_[topic] = ++questionCount_,
                     asked = searched_](Session& session, const std::stop_token& stop) {
    // The ids in the question mean nothing once the model has changed.
    if (stale_ || !session.isCurrent(*asked)) return;
    onWindowThread([=, this, answer = question(session, stop)] {
      if (alive && asked == searched_ && serial == questions_[topic]) answer();
    });
  };
  post(kind, activity, work, topic);
}

void Document::askPreview(const std::string& rule, const Site& site,
                          const std::function<void(const Preview&)>& answer) {
  query(
      this, Kind::Question, "Trying rules",
      [rule, site](Session& session, auto& stop) { return session.project().preview(session.rule(rule), site, stop); },
      answer);
}

void Document::askClosest(NodeId node, const std::function<void(const Prospects&)>& answer) {
  query(
      this, Kind::Question, "Trying rules",
      [node](Session& session, auto& stop) { return session.project().lookAhead(node, stop); }, answer);
}

QString titleOf(const Status& status) {
  return (status.path.empty() ? QString("Sample") : qt(status.path.filename().string())) + (status.unsaved ? " •" : "");
}

}  // namespace graft::ui
