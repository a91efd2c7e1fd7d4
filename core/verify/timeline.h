#pragma once

#include <span>

#include "core/graph/model.h"

namespace graft {

/// Moves a model back and forth along edits that have all been made, and leaves it at the end again.
class Timeline {
 public:
  Timeline(Model& model, std::span<Edit* const> edits) : model_(model), edits_(edits), done_(edits.size()) {}
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline() { goTo(edits_.size()); }  // NOLINT(bugprone-exception-escape): only lack of memory can throw.

  /// Afterwards the first `count` edits are in effect.
  void goTo(size_t count) {
    while (done_ > count) model_.undo(*edits_[--done_]);
    while (done_ < count) model_.redo(*edits_[done_++]);
  }

 private:
  Model& model_;
  std::span<Edit* const> edits_;
  size_t done_;
};

}  // namespace graft
