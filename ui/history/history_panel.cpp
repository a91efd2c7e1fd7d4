#include "ui/history/history_panel.h"

#include <QAbstractButton>
#include <QPainter>
#include <QScrollBar>
#include <QTimer>

#include "core/base/text.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace graft::ui {
namespace {

class StepCard : public QAbstractButton {
 public:
  StepCard(const StepSummary& step, bool current, bool undone) : current_(current), undone_(undone) {
    const auto change = static_cast<int64_t>(step.nodesAfter - step.nodesBefore);
    nodes_ = qt(counted(step.nodesAfter, "node")) +
             (change == 0 ? "" : QString("  %1%2").arg(change < 0 ? "−" : "+").arg(std::abs(change)));
    setText(qt(step.title));
    QString tip = text();
    if (step.verification) {
      verdict_ = briefOf(*step.verification);
      tone_ = toneOf(*step.verification);
      tip += "\n" + sentenceOf(*step.verification);
    }
    setToolTip(tooltip(tip));
    setFixedSize(std::clamp(QFontMetrics(textFont(13, true)).horizontalAdvance(text()) + 28, 150, 260), 66);
    setCursor(Qt::PointingHandCursor);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const Theme& t = theme();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setOpacity(undone_ ? 0.6 : 1);
    painter.setPen(QPen(current_ || hasFocus() ? t.accent
                        : undone_              ? t.line
                                               : t.border,
                        1, undone_ ? Qt::DashLine : Qt::SolidLine));
    painter.setBrush(current_ ? t.accentSoft : t.window);
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7);
    const auto line = [&](int number, const QString& words, bool bold, Tone tone) {
      painter.setFont(textFont(bold ? 13 : 12, bold));
      painter.setPen(colourOf(tone));
      painter.drawText(12, 21 + 18 * number, painter.fontMetrics().elidedText(words, Qt::ElideMiddle, width() - 22));
    };
    line(0, text(), true, Tone::Plain);
    line(1, nodes_, false, Tone::Faint);
    line(2, verdict_, false, tone_);
  }

 private:
  bool current_, undone_;
  QString nodes_, verdict_;
  Tone tone_ = Tone::Faint;
};

}  // namespace

HistoryPanel::HistoryPanel(Document& document) : document_(document) {
  setObjectName("history");
  setWidgetResizable(true);
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumHeight(88);
  connect(&document, &Document::statusChanged, this, &HistoryPanel::showSteps);
}

void HistoryPanel::showSteps() {
  const Status& status = document_.status();
  auto* content = new QWidget;
  content->setObjectName("page");
  auto* row = new QHBoxLayout(content);
  row->setContentsMargins(14, 6, 14, 4);
  QWidget* current = nullptr;
  for (size_t position = 0; position <= status.steps.size(); ++position) {
    const StepSummary step =
        position == 0 ? StepSummary{"Opened", status.originalNodes, status.originalNodes} : status.steps[position - 1];
    auto* card = new StepCard(step, position == status.position, position > status.position);
    connect(card, &QAbstractButton::clicked, this, [this, position] { document_.goTo(position); });
    if (position > 0) row->addWidget(new ElidedLabel("→", Tone::Faint));
    row->addWidget(card);
    if (position == status.position) current = card;
  }
  row->addStretch();
  if (QWidget* old = takeWidget()) old->deleteLater();
  setWidget(content);
  QTimer::singleShot(0, current, [this, current] { ensureWidgetVisible(current); });
}

}  // namespace graft::ui
