#pragma once

#include "core/history/journal.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// The dialogs around recipes and reports, and the offer to bring back work that a crash left behind.
class RecordFlow : public QObject {
 public:
  explicit RecordFlow(Shell& shell);

  /// Asks for a recipe, and replays it on the file of the open model.
  void chooseRecipe();
  /// On its own model, or on `model`.
  void openRecipe(const Path& path, const std::optional<Path>& model = {});
  /// Reads the model's files again, and makes the steps on what they hold now.
  void reloadWithSteps();
  void saveRecipe();
  void writeReport();
  /// Returns false if there is nothing to offer.
  bool offerRecovery();

 private:
  /// `journal` is removed once its steps are back.
  void open(const Recipe& recipe, Path model, const Path& journal);
  /// The work of opening `model` with the steps that `recipe` gives. `journal` is as above.
  Document::Work replaying(std::function<Recipe(Session&, const std::stop_token&)> recipe, const Path& model,
                           const Path& journal);
  void follow();
  void updateJournal();

  Shell& shell_;
  Document& document_;
  Path journals_;
  /// Used on the engine thread only.
  std::shared_ptr<Journal> journal_;
  uint64_t opening_ = 0;
};

/// Lists them among the problems, in place of the last replay's.
void showReplayWarnings(Shell& shell, const std::vector<std::string>& warnings);

}  // namespace graft::ui
