#pragma once

#include "core/history/workspace.h"
#include "core/session/details.h"
#include "core/session/snapshot.h"
#include "core/worker/worker.h"

namespace graft {

/// All that stands behind a window: a model with its history, the rules, and the graph in view. It serves one thread.
/// A call that throws leaves it as it was.
class Session {
 public:
  /// Starts with the sample and the default rules.
  Session();

  /// An empty path opens the sample.
  void open(const Path& path);
  void save(const Path& path);
  Workspace& workspace() { return *workspace_; }

  const RuleChoice& choice() const { return choice_; }
  /// Also reads the files again.
  void choose(RuleChoice choice);
  /// Changes the rules in this session, not their files.
  void markShared(const std::string& source, uint32_t offset);
  const Rules& rules() const { return rules_; }
  /// One of the chosen rules, or else a built-in one.
  const Rule& rule(const std::string& name) const;

  void show(GraphId graph) { shown_ = graph; }
  Status status() const;
  std::shared_ptr<const Snapshot> snapshot(const std::stop_token& stop);
  /// Whether it is the newest snapshot.
  bool isCurrent(const Snapshot& snapshot) const { return newest_.lock().get() == &snapshot; }
  std::shared_ptr<const View> view(const std::stop_token& stop);

  Preview preview(const Rule& rule, const Site& site, const std::stop_token& stop);
  std::vector<Closest> explain(NodeId node, const std::stop_token& stop);
  /// Checks the model against the original.
  void verify(const std::stop_token& stop);
  /// The same for the earlier steps that a quicker user left unchecked.
  void verifyUnchecked(const std::stop_token& stop);
  /// The data that checks use for one input.
  void useInput(const std::string& name, const Path& file);

 private:
  void compile(RuleChoice choice, std::map<std::string, std::string> overrides);
  /// Reads the model at once; the result lays it out, and may run on another thread.
  std::function<std::shared_ptr<const View>()> prepareView(const std::stop_token& stop);

  std::unique_ptr<Workspace> workspace_;
  Path path_;
  uint64_t opening_ = 0, savedState_ = 0;
  GraphId shown_ = Model::mainGraph;
  CheckSettings settings_;

  RuleChoice choice_;
  std::map<std::string, std::string> overrides_;
  std::shared_ptr<Library> library_;
  Rules rules_;

  std::weak_ptr<const Snapshot> newest_;
  Layouter layouter_;
  Worker layoutWorker_, runWorker_;
};

}  // namespace graft
