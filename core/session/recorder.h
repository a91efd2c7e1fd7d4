#pragma once

#include "core/history/journal.h"
#include "core/history/replay.h"

namespace graft {

class Session;

/// Puts a session's history into files, and back: recipes, reports, and the journal that outlives a crash. It serves
/// the session's thread.
class Recorder {
 public:
  explicit Recorder(Path journalFolder) : journal_(std::move(journalFolder)) {}

  /// Takes hold of the model's file. Call it when a model has been opened, before a save can replace that file.
  void follow(const Session& session);
  void noteSaved(Session& session, const Path& path);
  /// Records the steps if they are unsaved, and else removes the record.
  void updateJournal(Session& session, const std::stop_token& stop);

  Recipe recipeOf(Session& session, const std::stop_token& stop);
  /// Opens `model` with the recipe's steps as its history, and adds the recipe's rule files to the chosen ones.
  ReplayOutcome open(Session& session, const Recipe& recipe, const Path& model, const std::stop_token& stop);
  /// Of the steps in effect, which are checked first if they have not been.
  void writeReport(Session& session, const Path& path, const std::stop_token& stop);

 private:
  /// A model's file as it was at one moment, which is hashed only when a recipe needs that.
  class Base {
   public:
    explicit Base(const Path& path = {});
    const ModelOrigin& origin(const std::stop_token& stop);

   private:
    std::unique_ptr<InputFile> file_;
    ModelOrigin origin_;
  };

  Journal journal_;
  uint64_t opening_ = 0;
  Base opened_;
  /// Once the model has been saved over its own file: that file, and the state that it holds.
  std::optional<Base> replaced_;
  uint64_t replacedState_ = 0;
};

}  // namespace graft
