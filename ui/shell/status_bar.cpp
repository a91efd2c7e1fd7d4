#include "ui/shell/status_bar.h"

#include <QTimer>

#include "core/base/text.h"

namespace graft::ui {

StatusBar::StatusBar(Shell& shell)
    : shell_(shell),
      document_(shell.document()),
      facts_(new ElidedLabel({}, Tone::Faint)),
      verdict_(new ElidedLabel),
      progress_(new QProgressBar),
      cancel_(button("Cancel", [this] { document_.cancel(); })),
      toGuilty_(button("Go to that rewrite", [this] {
        const Verification* check = document_.status().verification();
        if (!check || !check->edit) return;
        shell_.selection().pickSiteLater(check->rule, check->node);
        document_.goToEdit(*check->edit);
      })) {
  setSizeGripEnabled(false);
  setContentsMargins(12, 0, 12, 0);
  setFixedHeight(30);
  verdict_->setObjectName("modelVerdict");
  verdict_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  addWidget(facts_);
  addPermanentWidget(verdict_);
  progress_->setFixedSize(90, 4);
  progress_->setTextVisible(false);
  progress_->setMaximum(0);
  addPermanentWidget(progress_);
  for (QPushButton* link : {toGuilty_, cancel_}) {
    link->setFlat(true);
    addPermanentWidget(link);
  }
  auto* patience = new QTimer(this);
  patience->setSingleShot(true);
  patience->setInterval(300);
  connect(patience, &QTimer::timeout, this, [this] {
    busyForLong_ = true;
    refresh();
  });
  connect(&document_, &Document::activityChanged, this, [this, patience] {
    if (document_.isIdle()) {
      patience->stop();
      busyForLong_ = false;
    } else if (!patience->isActive()) {
      patience->start();
    }
    refresh();
  });
  connect(&document_, &Document::statusChanged, this, &StatusBar::refresh);
  connect(&document_, &Document::remarked, this, [this](const QString& message) { showMessage(message, 6000); });
  connect(&document_, &Document::saved, this,
          [this](const Path& path) { showMessage("Saved " + qt(path.string()), 6000); });
  connect(&shell, &Shell::centreChanged, this, &StatusBar::refresh);
  refresh();
}

void StatusBar::refresh() {
  const Status& status = document_.status();
  if (document_.snapshot()) {
    facts_->setText(qt(fmt::format("{} · opset {} · {} of weights", counted(status.nodes, "node"), status.opset,
                                   byteSize(status.weightBytes))));
  }
  const Verification* check = busyForLong_ || !shell_.showsGraph() ? nullptr : status.verification();
  verdict_->setText(busyForLong_ ? document_.activity() + "…" : check ? sentenceOf(*check) : "");
  verdict_->setToolTip(
      check ? tooltip(verdict_->text() + qt(check->runs.empty() ? "" : "\nRun on\n" + join(check->runs, "\n"))) : "");
  setTone(verdict_, check ? toneOf(*check) : Tone::Faint);
  if (!busyForLong_ && shell_.showsGraph() && !status.faults.empty()) {
    verdict_->setText(qt("✗ The model is broken: " + status.faults[0].message));
    setTone(verdict_, Tone::Bad);
  }
  progress_->setVisible(busyForLong_);
  cancel_->setVisible(busyForLong_);
  toGuilty_->setVisible(check && check->edit);
}

}  // namespace graft::ui
