#include "ui/history/reload_banner.h"

#include <QTimer>

namespace graft::ui {

ReloadBanner::ReloadBanner(Document& document, QAction* withSteps, QAction* alone)
    : document_(document),
      text_(new ElidedLabel({}, Tone::Near)),
      withSteps_(button(
          "Reload and repeat my steps", [withSteps] { withSteps->trigger(); }, true)),
      alone_(button("Reload", [alone] { alone->trigger(); })) {
  setObjectName("banner");
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(14, 6, 10, 6);
  row->addWidget(text_, 1);
  row->addWidget(withSteps_);
  row->addWidget(alone_);
  row->addWidget(button("Ignore", [this] {
    ignored_ = seen_;
    hide();
  }));
  hide();

  // Asking works where notices do not: on network drives, and for a file that is replaced by another.
  constexpr std::chrono::milliseconds pause(400);
  auto* timer = new QTimer(this);
  connect(timer, &QTimer::timeout, this, &ReloadBanner::look);
  timer->start(pause);
  connect(&document, &Document::statusChanged, this, [this] {
    if (isVisible()) look();
  });
}

void ReloadBanner::look() {
  const Status& status = document_.status();
  const Path changed = status.files.firstChanged();
  const FileWatch now = status.files.renewed();
  const bool hasSettled = std::exchange(seen_, now) == now;
  if (changed.empty() || now == ignored_) {
    hide();
    return;
  }
  text_->setText(QString("△ Another program has changed %1.").arg(qt(changed.filename().string())));
  withSteps_->setVisible(!status.steps.empty());
  // A file that is still being written is not worth reading, and a job that runs may be Graft's own save.
  if (hasSettled && document_.isIdle()) show();
}

}  // namespace graft::ui
