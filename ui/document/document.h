#pragma once

#include <QObject>

#include "core/session/details.h"
#include "core/session/snapshot.h"
#include "ui/document/engine_thread.h"

namespace graft {
class Session;
}

namespace graft::ui {

/// The open model, as the window sees it. Commands return at once and run on the engine thread, which alone touches
/// the session; results come back as signals.
class Document : public QObject {
  Q_OBJECT

 public:
  Document();
  ~Document() override;

  /// Null until the first model is drawn.
  const std::shared_ptr<const Snapshot>& snapshot() const { return snapshot_; }
  const std::shared_ptr<const View>& view() const { return view_; }
  const Status& status() const { return status_; }
  /// What it is working on; empty when it is idle.
  const QString& activity() const { return activity_; }
  bool isIdle() const { return activity_.isEmpty(); }

  /// Opens the first model. Nothing is shown before all of it is done.
  void start(const Path& path, const RuleChoice& choice, std::optional<int> opset);
  /// An empty path opens the sample.
  void open(const Path& path);
  void save(const Path& path);
  void changeRules(const std::function<void(RuleChoice&)>& change);
  void markShared(Span call);
  void convertOpset(int opset);
  void applyAll();
  void applyRule(const std::string& rule);
  void applySite(const std::string& rule, const Site& site);
  void goTo(size_t position);
  void undo();
  void redo();
  void goToEdit(size_t index);
  void show(GraphId graph);
  void verify();
  void useInput(const std::string& name, const Path& file);
  void cancel();

  // An answer is dropped if a newer question of its kind, or another snapshot, has come first.
  /// For no node: of the model.
  void askDetails(NodeId node, const std::function<void(const Details&)>& answer);
  void askPreview(const std::string& rule, const Site& site, const std::function<void(const Preview&)>& answer);
  void askClosest(NodeId node, const std::function<void(const std::vector<Closest>&)>& answer);

 Q_SIGNALS:
  /// The findings and the view are new.
  void snapshotChanged();
  void viewChanged();
  void statusChanged();
  void activityChanged();
  void saved(const QString& path);
  void failed(const QString& message);
  /// A command found nothing to do.
  void remarked(const QString& message);

 private:
  using Kind = EngineThread::Kind;
  using Work = std::function<void(Session&, const std::stop_token&)>;

  /// Any thread may call these four.
  void post(Kind kind, const QString& activity, Work work);
  void onWindowThread(std::function<void()> action);
  void postRefresh();
  void postCheck(bool again);

  void command(const QString& activity, Work work);
  void rewrite(const QString& activity, const std::function<bool(Session&, const std::stop_token&)>& work);
  template <class Answer>
  void ask(Kind kind, const QString& activity, const std::function<Answer(Session&, const std::stop_token&)>& work,
           const std::function<void(const Answer&)>& answer);
  void setActivity(const QString& activity);

  std::shared_ptr<const Snapshot> snapshot_;
  std::shared_ptr<const View> view_;
  Status status_;
  QString activity_;
  std::map<Kind, uint64_t> questions_;
  std::atomic<uint64_t> posted_ = 0;

  /// Made and used on the engine thread, which ends first.
  std::unique_ptr<Session> session_;
  bool stale_ = false;
  std::unique_ptr<EngineThread> engine_;
};

}  // namespace graft::ui
