#pragma once

#include <QListWidget>

#include "ui/document/selection.h"

namespace graft::ui {

/// What is wrong with the rules, the rewrites and the model.
class ProblemsPanel : public QListWidget {
 public:
  struct Problem {
    QString text;
    bool isError = false;
    /// What a click does, if anything.
    std::function<void()> show;
  };

  ProblemsPanel(Document& document, Selection& selection);

  static std::vector<Problem> warnings(const std::vector<std::string>& texts);

  /// Replaces those of one origin. Origins are listed in alphabetical order; "model" and "rules" are the panel's own.
  /// A text that leads nowhere is listed only once.
  void report(const QString& origin, std::vector<Problem> problems);

 protected:
  void paintEvent(QPaintEvent* event) override;

 private:
  std::map<QString, std::vector<Problem>> problems_;
  /// By row.
  std::vector<const Problem*> listed_;
};

}  // namespace graft::ui
