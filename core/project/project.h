// The one way into the engine. The command line, the window's session and the installed library all call it.
#pragma once

#include "core/authoring/before_and_after.h"
#include "core/authoring/suggestions.h"
#include "core/debug/apply_run.h"
#include "core/edits/edit_options.h"
#include "core/history/change_tracker.h"
#include "core/history/journal.h"
#include "core/history/replay.h"
#include "core/project/illustration.h"
#include "core/project/preview.h"
#include "core/project/version_pair.h"
#include "core/report/json.h"
#include "core/rewrite/lowering.h"
#include "core/run/site_values.h"
#include "core/run/tuning.h"
#include "core/sites/forecast.h"
#include "core/sites/unsupported.h"
#include "core/verify/check_options.h"
#include "core/view/render.h"
#include "core/worker/worker.h"

namespace graft {

/// Rules in order of precedence, and the library that keeps them alive.
struct RuleSelection {
  std::shared_ptr<const Library> library;
  Rules rules;
};

struct OpenOptions {
  /// A broken model can be looked at, but not changed.
  bool allowsFaults = false;
  /// The model counts as having been read at this opset: the conversion is no step.
  std::optional<int> opset;
  /// The same for these, which come first.
  EditOptions edits;
  /// The same for a target, and what can be lowered for it.
  TargetPtr target;
  /// The user's own rules among these take part in lowering.
  Rules rules;
  /// The user's own operators, which the edits and the lowering may meet.
  std::vector<Op> operators;
};

enum class SaveCheck : uint8_t { None, Model, EachRewrite };

/// What a verdict must be for a save, besides not `different`.
struct SaveDemands {
  /// It is `same`, and no rewrite is unchecked.
  bool same = false;
  /// The largest error that lossy rules may cause.
  std::optional<double> mostDrift;
};

struct SaveOutcome {
  bool saved = false;
  Verification verification;
  FileSizes bytes;
  /// Why the verdict forbids saving, if it does.
  std::string objection;
};

/// A model with its history, its rules and the data for its checks. It serves one thread, and gives out nothing that
/// could change the model behind the history's back. A call that throws leaves it as it was.
class Project {
 public:
  /// An empty path opens the sample.
  explicit Project(const Path& path, const OpenOptions& options = {});
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project();

  const Path& path() const { return path_; }
  const Model& model() const { return workspace_.model(); }
  const Workspace& history() const { return workspace_; }
  /// Of the steps in effect, and of what was asked for in vain.
  std::vector<std::string> warnings() const;

  /// No file is written over these: the model's, the rules', the data's, and those that were noted.
  FilesInUse filesInUse() const;
  void noteInUse(const Path& path, FileKind kind) { otherFiles_.emplace_back(path, kind); }

  // Finding sites. These need rules.

  void setRules(RuleSelection rules);
  const Rules& rules() const { return rules_.rules; }
  std::vector<Findings> match(const std::stop_token& stop = {});
  /// The same for a caller that will ask again after each change. It keeps what makes that quick.
  std::vector<FindingsPtr> matchIncrementally(const std::stop_token& stop = {});
  /// Each rule's closest attempt, the closest first. Empty for a node that is gone.
  std::vector<Closest> explain(NodeId node, const std::stop_token& stop = {});
  /// match() and explain(), with what Apply all would do about it. That is done to a copy of the model.
  Outlook lookAhead(const std::stop_token& stop = {});
  Prospects lookAhead(NodeId node, const std::stop_token& stop = {});
  /// Adds fixes and closest attempts for the user's rules, and closest attempts for the built-in ones in `named`.
  void suggest(Outlook& outlook, const std::vector<std::string>& named, const std::stop_token& stop = {});
  /// The same for any one rule. `forecast` is null while there is none.
  Suggestions suggestionsFor(const LiveFindings& findings, const Forecast* forecast, const std::stop_token& stop = {});
  std::optional<Fix> fixFor(const Rule& rule, const Site& site, const std::stop_token& stop = {});
  // These two make a site's rewrite, check it, and take it back.
  Preview preview(const Rule& rule, const Site& site, const std::stop_token& stop = {});
  BeforeAndAfter beforeAndAfter(const Rule& rule, const Site& site, const std::stop_token& stop = {});

  // Steps. Those that return a bool return false where there was nothing to do.

  /// It lowers the nodes in the way, first with the user's own among rules().
  bool convertOpset(int opset, const std::stop_token& stop = {});
  bool apply(const Rules& rules, const std::stop_token& stop = {}) { return workspace_.applyRules(rules, stop); }
  bool apply(const Rule& rule, const Site& site) { return workspace_.applySite(rule, site); }
  bool edit(const ModelEdit& edit);
  /// A step for each kind of edit, which it returns. If one throws, those before it stay.
  std::vector<ModelEdit> edit(const EditOptions& options);
  /// Makes the edit, and takes it back.
  EditPreview preview(const ModelEdit& edit);
  /// Makes the bodies of declared operators the model's functions.
  bool addFunctions();
  /// Needs a project without steps.
  ReplayOutcome replay(const Recipe& recipe, const std::stop_token& stop = {});
  bool undo();
  bool redo();
  // See Workspace.
  void goTo(size_t position) { workspace_.goTo(position); }
  void goToEdit(size_t count) { workspace_.goToEdit(count); }
  void seekEdit(size_t count) { workspace_.seekEdit(count); }
  ReplayOutcome dropStep(size_t step, const std::stop_token& stop = {});
  ReplayOutcome dropRewrite(size_t step, size_t rewrite, const std::stop_token& stop = {});
  void restoreDropped() { workspace_.restore(); }
  // See ApplyRun.
  ApplyRun startRun(const std::stop_token& stop = {}) { return {workspace_, rules(), stop}; }
  void goTo(const ApplyRun& run, size_t position) { run.goTo(workspace_, position); }
  ApplyRun::Pause resume(const ApplyRun& run, const ApplyRun::Pause& from, bool forwards,
                         const Breakpoints& breakpoints, const std::stop_token& stop = {});

  // The target. The first three are steps, or several.

  /// Null takes it away.
  bool chooseTarget(TargetPtr target);
  bool lower(LoweringScope scope, const std::stop_token& stop = {});
  /// Converts, applies the rules, lowers what they have left, and applies them to that.
  bool fitToTarget(const Rules& rules, const std::stop_token& stop = {});
  std::vector<Unsupported> unsupported(const std::stop_token& stop = {});

  // Checking and saving.

  /// These three discard the verdicts and the times so far. The last keeps only the tolerances.
  void setCheckSettings(CheckSettings settings);
  void useData(const DataOption& data);
  void chooseInputs(InputChoice choice);
  /// What the last two were given.
  const InputChoice& inputChoice() const { return inputChoice_; }
  void setTolerances(std::optional<double> absolute, std::optional<double> relative);
  /// The same for the shapes and data that `add` puts into empty settings. Where it throws on the model as it is, it is
  /// tried on the original, so that inputs may be named as they were before an edit.
  void addCheckSettings(const std::function<void(CheckSettings&, const Model&)>& add);
  /// See useOperatorLibraries() in the worker's layer. They serve all projects, and this one discards its verdicts.
  void useOperatorLibraries(const std::vector<Path>& files, const std::stop_token& stop = {});
  /// See Checker::progress.
  void setCheckProgress(std::function<void(const std::string&)> progress) { progress_ = std::move(progress); }
  /// Checks the model against the original.
  Verification verify(const std::stop_token& stop = {}, bool eachRewrite = false);
  /// The same for the earlier steps that have no verdict.
  void verifyUnchecked(const std::stop_token& stop = {}) { workspace_.verifyUnchecked(checker(stop)); }
  /// That of the model as it is, if it has been checked.
  std::optional<Verification> verdict() const;
  /// Throws where the model could not be saved there. Ask before any long work.
  Destination modelDestination(const Path& path) const;
  void setSaveDemands(const SaveDemands& demands) { demands_ = demands; }
  /// Checks the model unless it has its verdict, and saves it unless that is an objection.
  SaveOutcome save(const Destination& destination, SaveCheck check = SaveCheck::Model,
                   const std::stop_token& stop = {});
  /// What save() would find, but nothing is written.
  SaveOutcome checkForSaving(SaveCheck check, const std::stop_token& stop = {});
  bool hasUnsavedSteps() const { return workspace_.state() != savedState_; }

  // Running, on the sizes and data of the checks. These throw where the model cannot be run. VersionPair times two.

  /// See runModel().
  ModelRun run(const std::vector<std::string>& values, const std::stop_token& stop = {}) const;
  Profiles profile(const std::stop_token& stop = {}) const;
  SiteValues valuesAt(const Rule& rule, const Site& site, const std::stop_token& stop = {});
  /// Holds each step in effect against the one before, unless that has been done. It throws only on a cancel.
  void measureSteps(const std::stop_token& stop = {});
  /// Null for a step, by its index, that has not been measured.
  const StepCost* costOf(size_t step) const;
  /// The model against the original. If it is slower, the steps are measured too.
  Measurements measure(const std::stop_token& stop = {});
  /// Which of the rules to apply(). It makes no step.
  Tuning tune(const std::stop_token& stop = {}) const;

  // Records.

  /// All that was asked for, undone steps included.
  Recipe recipe(const std::stop_token& stop = {});
  /// Writes the steps that no file has yet, or clears the journal if there are none.
  void updateJournal(Journal& journal, const std::stop_token& stop = {});
  /// The project must not be used otherwise while the result lives.
  VersionPair compare(Versions versions) { return {*this, std::move(versions)}; }
  void writeMatchReport(const Outlook& outlook, const ReportOptions& options, const std::stop_token& stop = {});
  /// Of the steps in effect. `savedAs` is empty where there is no such file.
  void writeRewriteReport(const Verification& verification, const Path& savedAs, const ReportOptions& options,
                          const std::stop_token& stop = {});

  // Pictures.

  Rendering render(const RenderOptions& options);
  /// Empty where the rewrite is not in effect.
  Illustration illustrate(const RewriteNote& rewrite);

 private:
  friend class VersionPair;

  /// A model's file as it was at one moment. It is hashed only when a recipe needs that.
  class LazyOrigin {
   public:
    LazyOrigin(Path path, std::shared_ptr<const InputFile> file) : file_(std::move(file)), origin_{std::move(path)} {}
    const ModelOrigin& get(const std::stop_token& stop);

   private:
    std::shared_ptr<const InputFile> file_;
    ModelOrigin origin_;
  };

  Checker checker(const std::stop_token& stop) const { return {defaultRuntime(), settings_, stop, progress_}; }
  /// A site that agrees on its own may still be where the model began to differ.
  void recallDifference(const Rule& rule, const Site& site, Verification& verdict) const;
  Rules helpers() const { return rules_.library->foldingPasses(); }
  /// The model's name in a report.
  std::string name() const;
  ReportRequest reportRequest(const ReportOptions& options, const std::stop_token& stop);

  Path path_;
  Workspace workspace_;
  RuleSelection rules_;
  CheckSettings settings_;
  InputChoice inputChoice_;
  /// By a step's serial and length, which a split changes.
  std::map<std::pair<uint64_t, size_t>, StepCost> costs_;
  std::function<void(const std::string&)> progress_;
  /// The last one that verify() found, while the rules and the settings are the same.
  std::optional<Verification> difference_;
  SaveDemands demands_;
  FilesInUse otherFiles_;
  std::vector<std::string> replayWarnings_;

  LazyOrigin opened_;
  uint64_t savedState_ = 0;
  /// Once the model has been saved over its own file: that file, and the state that it holds.
  std::optional<LazyOrigin> replaced_;
  uint64_t replacedState_ = 0;

  /// Null until matchIncrementally().
  std::unique_ptr<IncrementalMatcher> matcher_;
  ChangeTracker changes_;
};

}  // namespace graft
