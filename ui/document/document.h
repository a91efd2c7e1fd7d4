#pragma once

#include <QObject>
#include <QPointer>
#include <atomic>

#include "core/edits/edit_options.h"
#include "core/session/forecasting.h"
#include "core/verify/check_options.h"
#include "core/view/view_state.h"
#include "ui/document/engine_thread.h"
#include "ui/document/mailbox.h"

namespace graft {
class Session;
}

namespace graft::ui {

class LayoutThread;
class Scene;

/// The open model, as the window sees it. Commands return at once and run on the engine thread, which alone touches
/// the session; results come back as signals. After a change the view and the findings arrive apart, in either order.
class Document : public QObject {
  Q_OBJECT

 public:
  using Kind = EngineThread::Kind;
  using Work = std::function<void(Session&, const std::stop_token&)>;

  Document();
  ~Document() override;

  /// Null until the first model is open. After forecastChanged() it is another one, with the same sites.
  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  /// These two are null until it is drawn.
  const std::shared_ptr<const View>& view() const { return view_; }
  const std::shared_ptr<const Scene>& scene() const { return scene_; }
  const Status& status() const { return status_; }
  /// What it is working on; empty when it is idle.
  QString activity() const;
  bool isIdle() const { return activity().isEmpty(); }
  /// Whether the model can be rewritten.
  bool isWhole() const { return snapshot_ && status_.faults.empty(); }

  /// Opens the first model.
  void start(const Path& path, const RuleChoice& choice, std::optional<int> opset, const EditOptions& edits = {});
  /// An empty path opens the sample.
  void open(const Path& path);
  enum class Saving : uint8_t { Checked, Unchecked };
  /// Checked, it first checks a model that has no verdict yet, and gives objected() instead if the results differ.
  void save(const Path& path, Saving saving = Saving::Checked);
  void changeRules(const std::function<void(RuleChoice&)>& change);
  // See Session.
  void switchRule(const std::string& name, bool on);
  void switchItem(const std::string& item, bool on);
  void markShared(Span call);
  void convertOpset(int opset);
  void edit(const ModelEdit& edit);
  void applyAll();
  /// Or a built-in set.
  void applyRule(const std::string& rule);
  void applySite(const std::string& rule, const Site& site);
  void goTo(size_t position);
  void undo();
  void redo();
  void goToEdit(size_t index);
  void verify();
  void useData(const DataOption& data);
  /// If that fails, `answer` gets the reason, and else an empty text.
  void chooseInputs(const InputChoice& choice, std::function<void(const QString&)> answer);
  /// From now on, each step of this model is timed against the one before.
  void timeSteps();
  void cancel();

  void show(GraphId graph);
  void reframe(const std::function<void(Framing&)>& change);
  /// Enters their graph, and opens what hides them.
  void uncover(const std::vector<NodeId>& nodes);
  void isolate(Isolation::Kind kind, const std::vector<NodeId>& nodes);
  /// Closes what was opened, and shows the graph at a glance.
  void showOverview();
  /// The size of the canvas, which the next overview is to fit.
  void setRoom(Size room) { room_ = room; }

  /// Work that may change the model or the rules. The view, the findings and the check then follow. What it throws
  /// becomes failed().
  void command(const QString& activity, Work work);
  /// The same for work that leaves both as they were, such as writing a file.
  void task(const QString& activity, Work work);
  /// For the work to report back. Any thread may call it.
  void onWindowThread(std::function<void()> action) { mailbox_.post(std::move(action)); }

  /// Runs `work(session, stop)`, which must leave the session as it was, and passes its result to `answer`. The work
  /// may be interrupted and run again. The answer is dropped if `asker` is gone, or has asked again under the same
  /// `activity`, or if the snapshot has been outdated: ask again on snapshotChanged(). Details come before questions
  /// and fail quietly.
  template <class Compute, class Answer>
  void query(QObject* asker, Kind kind, const QString& activity, const Compute& work, const Answer& answer) {
    ask(asker, kind, activity, [work, answer](Session& session, const std::stop_token& stop) -> std::function<void()> {
      using Result = decltype(work(session, stop));
      return [answer, result = std::make_shared<const Result>(work(session, stop))] { answer(*result); };
    });
  }
  void askPreview(const std::string& rule, const Site& site, const std::function<void(const Preview&)>& answer);
  void askClosest(NodeId node, const std::function<void(const Prospects&)>& answer);

 Q_SIGNALS:
  void snapshotChanged();
  void forecastChanged();
  void viewChanged();
  void statusChanged();
  void activityChanged();
  /// The sizes or the data for checks and runs are others.
  void inputsChanged();
  /// A save has begun to wait for its check, or has stopped waiting.
  void saveWaits(bool waits);
  void objected(const graft::Verification& verdict);
  void saved(const graft::Path& path);
  void failed(const QString& message);
  /// A command found nothing to do.
  void remarked(const QString& message);

 private:
  using Question = std::function<std::function<void()>(Session&, const std::stop_token&)>;

  /// Any thread may call these five.
  void post(Kind kind, const QString& activity, Work work, const std::string& topic = {});
  void postDraw();
  void postRefresh();
  void postForecast();
  void postCheck(bool again);
  /// On the engine thread.
  void startForecastAhead();
  void dropForecasts();
  void postToForecasts(Kind kind, std::shared_ptr<Forecasting> forecast,
                       std::function<void(Forecasting&, const std::stop_token&)> work);
  void publish(std::shared_ptr<const Snapshot> snapshot);
  void publishStatus();
  void followChange();
  void followInputs();
  void postTiming();

  void ask(QObject* asker, Kind kind, const QString& activity, Question question);
  void rewrite(const QString& activity, const std::function<bool(Session&, const std::stop_token&)>& work);
  /// For work that holds ids: it is dropped if another model is open by its turn.
  Work forThisModel(Work work) const;
  void setActivity(const QString& activity);
  void setDrawing(bool drawing);

  Mailbox mailbox_;
  /// The second is the first as it was before its forecast came.
  std::shared_ptr<const Snapshot> snapshot_, searched_;
  std::shared_ptr<const View> view_;
  std::shared_ptr<const Scene> scene_;
  Status status_;
  QString activity_;
  bool drawing_ = false;
  std::atomic<Size> room_ = pageRoom;
  /// How many jobs the forecasts' thread had been given when it last ran out of them.
  uint64_t forecastsDone_ = 0;
  /// By topic, the number of the newest question about this snapshot.
  std::map<std::string, uint64_t> questions_;
  uint64_t questionCount_ = 0;

  /// Made and used on the engine thread, which ends first.
  std::unique_ptr<Session> session_;
  bool stale_ = false;
  uint64_t publishedOpening_ = 0;
  /// That of the model whose steps are timed.
  uint64_t timedOpening_ = 0;
  /// That of the last model that has been drawn.
  uint64_t drawnOpening_ = 0;
  /// The forecast that runs beside the first search of a model.
  std::shared_ptr<Forecasting> ahead_;
  std::shared_ptr<const Snapshot> published_;
  std::unique_ptr<LayoutThread> layout_;
  std::unique_ptr<EngineThread> forecasts_, engine_;
};

/// The model's file name, with a dot while it has unsaved steps.
QString titleOf(const Status& status);

}  // namespace graft::ui
