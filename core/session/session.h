#pragma once

#include "core/base/file_watch.h"
#include "core/history/workspace.h"
#include "core/inspect/details.h"
#include "core/io/destination.h"
#include "core/history/change_tracker.h"
#include "core/session/snapshot.h"
#include "core/verify/check_options.h"
#include "core/view/view_state.h"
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
  /// Takes the place of the open model. Its steps count as unsaved.
  void adopt(std::unique_ptr<Workspace> workspace, const Path& path);
  /// It checks no numbers.
  void save(const Path& path);
  /// The files of the model, the rules and the data for checks.
  FilesInUse filesInUse() const;
  /// Empty for the sample.
  const Path& path() const { return path_; }
  Workspace& workspace() { return *workspace_; }
  const Model& model() const { return workspace_->model(); }

  const RuleChoice& choice() const { return choice_; }
  /// Also reads the files again.
  void choose(RuleChoice choice);
  /// Uses `text` instead of what the file `source` holds, until it is given nothing. With `choice`, chooses too.
  void setRuleText(const std::string& source, std::optional<std::string> text, std::optional<RuleChoice> choice = {});
  /// By source.
  const std::map<std::string, std::string>& ruleTexts() const { return texts_; }
  /// Changes the rules in this session until they are next read, and not their files.
  void markShared(const std::string& source, uint32_t offset);
  const Rules& rules() const { return rules_; }
  const std::shared_ptr<Library>& library() const { return library_; }
  /// One of the chosen rules, or else a built-in one.
  const Rule& rule(const std::string& name) const;

  Status status() const;
  /// Searches for the rules' sites.
  std::shared_ptr<const Snapshot> snapshot(const std::stop_token& stop);
  /// The rules with no sites, to show until the search is done.
  std::shared_ptr<const Snapshot> pendingSnapshot() const;
  /// The same, for good, when the user has stopped the search.
  std::shared_ptr<const Snapshot> cancelledSnapshot();
  /// Whether it is the newest snapshot.
  bool isCurrent(const Snapshot& snapshot) const { return newest_.get() == &snapshot; }

  ViewState& viewState() { return view_; }
  /// What is in view, to be laid out on any thread. Nothing if it is the same as last time.
  std::optional<View> draft();
  /// Lays out some other picture.
  std::shared_ptr<const Drawing> draw(Picture picture, const std::stop_token& stop = {});

  /// With where it came from.
  Details detailsOf(NodeId node);
  Preview preview(const Rule& rule, const Site& site, const std::stop_token& stop);
  std::vector<Closest> explain(NodeId node, const std::stop_token& stop);

  /// With the user's data, and ONNX Runtime in a process of its own.
  Checker checker(const std::stop_token& stop) { return {runWorker_, settings_, stop}; }
  /// Checks the model against the original.
  void verify(const std::stop_token& stop);
  /// The same for the earlier steps that a quicker user left unchecked.
  void verifyUnchecked(const std::stop_token& stop);
  /// Data for the checks to use.
  void useData(const DataOption& data);

 private:
  void compile(RuleChoice choice, std::map<std::string, std::string> overrides);
  /// Tells the stage and the survey what has changed in the model.
  void catchUp();

  std::unique_ptr<Workspace> workspace_;
  Path path_;
  FileWatch files_;
  uint64_t opening_ = 0, savedState_ = 0;
  CheckSettings settings_;
  std::vector<Path> dataFiles_;

  RuleChoice choice_;
  /// The editor's texts; and those with the marks of markShared() as well.
  std::map<std::string, std::string> texts_, overrides_;
  std::shared_ptr<Library> library_;
  Rules rules_;
  std::shared_ptr<const Snapshot> newest_;

  ChangeTracker changes_;
  /// Of the workspace's model.
  std::unique_ptr<IncrementalMatcher> matcher_;
  ViewState view_;
  /// The framing of the last draft, while that is up to date.
  std::optional<Framing> drafted_;
  Layouter layouter_;
  Worker layoutWorker_, runWorker_;
};

}  // namespace graft
