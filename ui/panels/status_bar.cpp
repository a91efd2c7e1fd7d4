#include "ui/panels/status_bar.h"

#include <QTimer>

#include "core/base/text.h"

namespace graft::ui {

StatusBar::StatusBar(Document& document, Selection& selection)
    : document_(document),
      facts_(new ElidedLabel({}, Tone::Faint)),
      verdict_(new ElidedLabel),
      progress_(new QProgressBar),
      cancel_(button("Cancel", [&document] { document.cancel(); })),
      toGuilty_(button("Go to that rewrite", [&document, &selection] {
        const Verification* check = document.status().verification();
        if (!check || !check->edit) return;
        selection.pickSiteLater(check->rule, check->node);
        document.goToEdit(*check->edit);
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
  connect(&document, &Document::activityChanged, this, [this, patience] {
    if (document_.isIdle()) {
      patience->stop();
      busyForLong_ = false;
    } else if (!patience->isActive()) {
      patience->start();
    }
    refresh();
  });
  connect(&document, &Document::statusChanged, this, &StatusBar::refresh);
  connect(&document, &Document::remarked, this, [this](const QString& message) { showMessage(message, 6000); });
  connect(&document, &Document::saved, this, [this](const QString& path) { showMessage("Saved " + path, 6000); });
  refresh();
}

void StatusBar::refresh() {
  const Status& status = document_.status();
  if (document_.snapshot()) {
    facts_->setText(qt(fmt::format("{} · opset {} · {} of weights", counted(status.nodes, "node"), status.opset,
                                   byteSize(status.weightBytes))));
  }
  const Verification* check = busyForLong_ ? nullptr : status.verification();
  verdict_->setText(busyForLong_ ? document_.activity() + "…" : check ? sentenceOf(*check) : "");
  verdict_->setToolTip(
      check ? tooltip(verdict_->text() + qt(check->runs.empty() ? "" : "\nRun on\n" + join(check->runs, "\n"))) : "");
  setTone(verdict_, check ? toneOf(*check) : Tone::Faint);
  const std::optional<double> done = document_.progress();
  progress_->setMaximum(done ? 100 : 0);
  progress_->setValue(static_cast<int>(100 * done.value_or(0)));
  progress_->setVisible(busyForLong_);
  cancel_->setVisible(busyForLong_);
  toGuilty_->setVisible(check && check->edit);
}

}  // namespace graft::ui
