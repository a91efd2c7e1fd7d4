#pragma once

#include "core/base/file_watch.h"
#include "core/history/change_tracker.h"
#include "core/inspect/details.h"
#include "core/project/project.h"
#include "core/session/forecasting.h"
#include "core/view/view_state.h"

namespace graft {

/// What a window has besides its project: the rules as they are being edited, the graph in view, and the snapshots that
/// it shows. It serves one thread. A call that throws leaves it as it was.
class Session {
 public:
  /// Starts with the sample and the default rules.
  Session();

  /// An empty path opens the sample.
  void open(const Path& path);
  /// Opens `model` with the recipe's steps as its history, and adds the recipe's rule files to the chosen ones.
  ReplayOutcome open(const Path& model, const Recipe& recipe, const std::stop_token& stop);
  /// As Project::save(), and the new file does not count as changed by another program.
  SaveOutcome save(const Path& path, SaveCheck check, const std::stop_token& stop);
  /// Of the steps in effect, which are checked first if they have not been. Without steps, of the sites.
  void writeReport(const Path& path, const std::stop_token& stop);
  /// Another one after each open().
  Project& project() { return *project_; }
  const Model& model() const { return project_->model(); }

  const RuleChoice& choice() const { return choice_; }
  /// Also reads the files again. One that is gone, as during a change of branch, keeps its last text.
  void choose(RuleChoice choice);
  /// Uses `text` instead of what the file `source` holds, until it is given nothing. With `choice`, chooses too.
  void setRuleText(const std::string& source, std::optional<std::string> text, std::optional<RuleChoice> choice = {});
  /// The same for several files, by source, in place of all that were given before.
  void setRuleTexts(std::map<std::string, std::string> texts, RuleChoice choice);
  /// Leaves one of the chosen rules out, or takes it in again.
  void switchRule(const std::string& name, bool on);
  /// Adds a built-in set or rule to the choice, or takes any item out of it. See set_choice.h.
  void switchItem(const std::string& item, bool on);
  /// Changes the rules in this session until they are next read, and not their files.
  void markShared(const std::string& source, uint32_t offset);
  const Rules& rules() const { return rules_; }
  const std::shared_ptr<Library>& library() const { return library_; }
  /// One of the chosen rules, or else a built-in one.
  const Rule& rule(const std::string& name) const;
  /// That rule, or else those of a built-in set.
  Rules ruleOrSet(const std::string& name) const;

  Status status() const;
  /// Searches for the rules' sites.
  std::shared_ptr<const Snapshot> snapshot(const std::stop_token& stop);
  /// The rules with no sites, to show until the search is done.
  std::shared_ptr<const Snapshot> pendingSnapshot() const;
  /// The same, for good, when the user has stopped the search.
  std::shared_ptr<const Snapshot> cancelledSnapshot();
  /// One that can start before snapshot() has found the sites.
  std::shared_ptr<Forecasting> forecastAhead() const;
  /// The newest snapshot, and `ahead` if there is one, must be of the model as it is.
  std::shared_ptr<Forecasting> forecastOfNewest(std::shared_ptr<Forecasting> ahead) const;
  /// Whether it is the newest snapshot.
  bool isCurrent(const Snapshot& snapshot) const { return newest_.get() == &snapshot; }

  /// It knows of all changes so far.
  ViewState& viewState();
  /// What is in view, to be laid out on any thread. Nothing if it is the same as last time.
  std::optional<View> draft();

  /// With where it came from.
  Details detailsOf(NodeId node);

 private:
  void adopt(std::unique_ptr<Project> project);
  void compile(RuleChoice choice, std::map<std::string, std::string> overrides);
  void chooseRuleFiles(const Recipe& recipe, std::vector<std::string>& warnings);

  std::unique_ptr<Project> project_;
  FileWatch files_;
  uint64_t opening_ = 0;

  RuleChoice choice_;
  /// The editor's texts; and those with the marks of markShared() as well.
  std::map<std::string, std::string> texts_, overrides_;
  std::shared_ptr<Library> library_;
  Rules rules_;
  /// See Snapshot.
  std::vector<FindingsPtr> switchedOff_;
  std::shared_ptr<const Snapshot> newest_;

  ChangeTracker changes_;
  ViewState view_;
  /// The framing of the last draft, while that is up to date.
  std::optional<Framing> drafted_;
};

}  // namespace graft
