#include "ui/shell/problems_panel.h"

#include <QPainter>
#include <QSet>

#include "core/base/algorithm.h"
#include "core/ops/problems.h"
#include "core/session/session.h"
#include "ui/shell/docks.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {

std::vector<ProblemsPanel::Problem> ProblemsPanel::warnings(const std::vector<std::string>& texts) {
  return mapped(texts, [](const std::string& text) { return Problem{qt(text).trimmed()}; });
}

ProblemsPanel::ProblemsPanel(Document& document, Selection& selection) {
  setObjectName("problems");
  setFont(codeFont(12));
  setSpacing(1);

  connect(this, &QListWidget::itemClicked, this, [this](const QListWidgetItem* item) {
    if (const std::function<void()> show = listed_[row(item)]->show) show();
  });
  // Looking takes as long as the model is large, and a rewrite of a sound model leaves it sound.
  const auto soundAt = std::make_shared<std::optional<int>>();
  connect(&document, &Document::snapshotChanged, this, [this, &document, &selection, soundAt] {
    report("rules", warnings(document.snapshot()->problems));
    if (document.snapshot()->isPending) {
      report("model", {});
      soundAt->reset();
      return;
    }
    const int opset = document.status().opset;
    if (*soundAt == opset) return;
    document.query(
        this, Document::Kind::Check, "Looking for faults",
        [](Session& session, auto&) { return problemsOf(session.model()); },
        [this, &document, &selection, soundAt, opset](const std::vector<std::string>& texts) {
          if (texts.empty() && document.status().position == 0) *soundAt = opset;
          std::vector<Problem> problems = warnings(texts);
          // The faults come first.
          const std::vector<ModelFault>& faults = document.status().faults;
          for (size_t i = 0; i < std::min(faults.size(), problems.size()); ++i) {
            problems[i].isError = true;
            if (!faults[i].node) continue;
            problems[i].show = [&selection, node = faults[i].node] {
              selection.pickNode(node);
              selection.reveal({node});
            };
          }
          report("model", std::move(problems));
        });
  });
}

void ProblemsPanel::report(const QString& origin, std::vector<Problem> problems) {
  constexpr size_t mostListed = 500;
  problems_[origin] = std::move(problems);
  listed_.clear();
  clear();
  size_t total = 0;
  // A replay's warning is also that of the step that it made, if it made one.
  QSet<QString> seen;
  for (const auto& [name, list] : problems_) {
    size_t count = 0;
    for (const Problem& problem : list) {
      if (!problem.show && seen.contains(problem.text)) continue;
      seen.insert(problem.text);
      ++total;
      if (++count > mostListed) continue;
      auto* item =
          new QListWidgetItem((problem.isError ? "✗ " : "△ ") + QString(problem.text).replace("\n", "\n  "), this);
      if (problem.isError) item->setForeground(theme().bad);
      listed_.push_back(&problem);
    }
  }
  if (QDockWidget* dock = Docks::dockOf(this))
    dock->setWindowTitle(total == 0 ? QString("Problems") : QString("Problems (%1)").arg(total));
}

void ProblemsPanel::paintEvent(QPaintEvent* event) {
  QListWidget::paintEvent(event);
  if (count() > 0) return;
  QPainter painter(viewport());
  painter.setFont(textFont(13));
  painter.setPen(theme().faint);
  painter.drawText(viewport()->rect().adjusted(14, 10, -14, 0), "Nothing is wrong with the model or the rules.");
}

}  // namespace graft::ui
