#include "ui/history/history_panel.h"

#include <QAbstractButton>
#include <QApplication>
#include <QMenu>
#include <QPainter>
#include <QScrollBar>
#include <QTimer>

#include "core/base/text.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr int lineHeight = 17;

/// "5.1 ms → 3.2 ms · 4.5 MB → 4.4 MB", with the rule that slows it.
QString briefOf(const StepCost& cost) {
  const std::string before = byteSize(cost.bytes.before);
  const std::string after = byteSize(cost.bytes.after);
  const std::string size = " · " + (before == after ? after : before + " → " + after);
  if (!cost.latency) return qt("not timed" + size);
  if (cost.latency->result() == Latency::Result::NoDifference)
    return qt(durationText(cost.latency->secondsAfter) + ", as before" + size);
  const std::string time = durationText(cost.latency->secondsBefore) + " → " + durationText(cost.latency->secondsAfter);
  if (!cost.isSlower()) return qt(time + size);
  const std::vector<std::string>& rules = cost.slowRules;
  if (rules.empty()) return qt("△ " + time + size);
  return qt("△ " + time + " by " + rules[0] + (rules.size() > 1 ? fmt::format(" and {} more", rules.size() - 1) : "") +
            size);
}

QString sentencesOf(const StepCost& cost) {
  std::string text = cost.latency ? cost.latency->summary() : "It was not timed: " + cost.failure;
  if (!cost.slowRules.empty()) text += ", through " + joinWords(cost.slowRules, "and");
  if (cost.latency && !cost.latency->setup.inputs.empty())
    text += (cost.latency->setup.guessedSizes ? ".\nOn guessed sizes: " : ".\nOn ") + cost.latency->setup.inputs;
  return qt(fmt::format("{}.\nIts file: {} → {}.", text, byteSize(cost.bytes.before), byteSize(cost.bytes.after)));
}

bool hasCosts(const Status& status) {
  return std::ranges::any_of(status.steps, [](const StepSummary& step) { return step.cost.has_value(); });
}

class StepCard : public QAbstractButton {
 public:
  StepCard(const StepSummary& step, size_t position, size_t now, bool isTall)
      : current_(position == now),
        undone_(position > now),
        number_(position == 0 ? QString() : QString::number(position)) {
    const auto change = static_cast<int64_t>(step.nodesAfter - step.nodesBefore);
    nodes_ = qt(counted(step.nodesAfter, "node")) +
             (change == 0 ? "" : QString("  %1%2").arg(change < 0 ? "−" : "+").arg(std::abs(change)));
    setText(qt(step.title));
    QString tip = text();
    if (step.verification) {
      verdict_ = ui::briefOf(*step.verification);
      tone_ = toneOf(*step.verification);
      tip += "\n" + sentenceOf(*step.verification);
    }
    if (step.cost) {
      const std::optional<Latency>& latency = step.cost->latency;
      cost_ = briefOf(*step.cost);
      costTone_ = step.cost->isSlower()                                     ? Tone::Near
                  : latency && latency->result() == Latency::Result::Faster ? Tone::Good
                                                                            : Tone::Faint;
      tip += "\n" + sentencesOf(*step.cost);
      setAccessibleDescription(cost_);
    }
    if (!current_) tip += "\nClick to go here; Shift-click to compare it with the current step.";
    if (current_ && position > 0) tip += "\nClick to see its rewrites.";
    setToolTip(tooltip(tip));
    setContextMenuPolicy(Qt::CustomContextMenu);
    const QFontMetrics small(textFont(12));
    const int words = std::max({QFontMetrics(textFont(13, true)).horizontalAdvance(text() + "  " + number_),
                                small.horizontalAdvance(nodes_ + "   " + verdict_), small.horizontalAdvance(cost_)});
    setFixedSize(std::clamp(words + 28, 120, isTall ? 480 : 300), 42 + (isTall ? lineHeight : 0));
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
    const auto line = [&](int number, int left, const QString& words, bool bold, Tone tone) {
      painter.setFont(textFont(bold ? 13 : 12, bold));
      painter.setPen(colourOf(tone));
      painter.drawText(
          left, 18 + lineHeight * number,
          painter.fontMetrics().elidedText(words, Qt::ElideMiddle, width() - left - (number == 0 ? 24 : 8)));
      return left + painter.fontMetrics().horizontalAdvance(words + "   ");
    };
    line(0, 12, text(), true, Tone::Plain);
    line(1, line(1, 12, nodes_, false, Tone::Faint), verdict_, false, tone_);
    line(2, 12, cost_, false, costTone_);
    painter.setPen(t.faint);
    painter.drawText(rect().adjusted(0, 5, -8, 0), Qt::AlignRight | Qt::AlignTop, number_);
  }

 private:
  bool current_, undone_;
  QString number_, nodes_, verdict_, cost_;
  Tone tone_ = Tone::Faint, costTone_ = Tone::Faint;
};

}  // namespace

HistoryPanel::HistoryPanel(Document& document)
    : document_(document), cards_(new QScrollArea), commands_(new QHBoxLayout) {
  setObjectName("history");
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  cards_->setWidgetResizable(true);
  cards_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  cards_->setMinimumHeight(1);
  commands_->setContentsMargins(6, 4, 10, 4);
  commands_->setSpacing(4);
  auto* row = new QHBoxLayout;
  row->addWidget(cards_, 1);
  row->addLayout(commands_);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(0, 0, 0, 0);
  column->setSpacing(0);
  column->addLayout(row, 1);
  connect(&document, &Document::statusChanged, this, &HistoryPanel::showSteps);
}

void HistoryPanel::addCommand(QAction* action, const QString& text) {
  action->setIconText(text);
  QToolButton* button = iconButton(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  button->setSizePolicy(QSizePolicy::Minimum, QSizePolicy::Fixed);
  commands_->addWidget(button);
}

void HistoryPanel::showNotice(const QString& text, const QString& buttonText, const std::function<void()>& action) {
  if (QWidget* old = std::exchange(notice_, nullptr)) {
    old->hide();
    old->deleteLater();
  }
  if (text.isEmpty()) {
    fitHeight();
    return;
  }
  notice_ = new QWidget;
  auto* row = new QHBoxLayout(notice_);
  row->setContentsMargins(14, 0, 14, 6);
  row->addWidget(new ElidedLabel(text, Tone::Near));
  if (action) row->addWidget(button(buttonText, action));
  row->addStretch();
  layout()->addWidget(notice_);
  fitHeight();
}

void HistoryPanel::fitHeight() {
  const bool isEmpty = !notice_ && document_.status().steps.empty();
  for (QWidget* part : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
    if (part == cards_ || qobject_cast<QToolButton*>(part)) part->setVisible(!isEmpty);
  }
  Q_EMIT heightWanted(isEmpty ? 0 : (notice_ ? 96 : 58) + (hasCosts(document_.status()) ? lineHeight : 0));
}

void HistoryPanel::showSteps() {
  const Status& status = document_.status();
  auto* content = new QWidget;
  content->setObjectName("page");
  auto* row = new QHBoxLayout(content);
  row->setContentsMargins(14, 4, 14, 0);
  QWidget* current = nullptr;
  for (size_t position = 0; position <= status.steps.size(); ++position) {
    const StepSummary step =
        position == 0 ? StepSummary{"Opened", status.originalNodes, status.originalNodes} : status.steps[position - 1];
    auto* card = new StepCard(step, position, status.position, hasCosts(status));
    connect(card, &QAbstractButton::clicked, this, [this, position] {
      const size_t now = document_.status().position;
      if (position != now &&
          QGuiApplication::keyboardModifiers().testAnyFlags(Qt::ShiftModifier | Qt::ControlModifier)) {
        Q_EMIT comparisonWanted(std::min(position, now), std::max(position, now));
      } else if (position != now) {
        document_.goTo(position);
      } else if (position > 0) {
        Q_EMIT rewritesWanted(position);
      }
    });
    connect(card, &QWidget::customContextMenuRequested, this,
            [this, card, position](QPoint point) { showMenu(position, card->mapToGlobal(point)); });
    if (position > 0) row->addWidget(new ElidedLabel("→", Tone::Faint));
    row->addWidget(card);
    if (position == status.position) current = card;
  }

  row->addStretch();
  const int scrolled = cards_->horizontalScrollBar()->value();
  const bool hadFocus = cards_->isAncestorOf(QApplication::focusWidget());
  if (QWidget* old = cards_->takeWidget()) old->deleteLater();
  cards_->setWidget(content);
  cards_->horizontalScrollBar()->setValue(scrolled);
  if (hadFocus) current->setFocus();
  fitHeight();
  QTimer::singleShot(0, current, [this, current] { cards_->ensureWidgetVisible(current); });
}

void HistoryPanel::showMenu(size_t position, QPoint place) {
  const size_t now = document_.status().position;
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const auto add = [&](const QString& text, bool isPossible, const std::function<void()>& action) {
    menu->addAction(text, this, action)->setEnabled(isPossible);
  };
  add("&Go to this step", position != now, [=, this] { document_.goTo(position); });
  add("Show its &rewrites", position > 0, [=, this] { Q_EMIT rewritesWanted(position); });
  menu->addSeparator();
  add("Compare with the step &before", position > 0, [=, this] { Q_EMIT comparisonWanted(position - 1, position); });
  add("Compare with the &original", position > 0, [=, this] { Q_EMIT comparisonWanted(0, position); });
  add("Compare with the &current step", position != now,
      [=, this] { Q_EMIT comparisonWanted(std::min(position, now), std::max(position, now)); });
  menu->addSeparator();
  add("&Drop it, and replay the rest", position > 0, [=, this] { Q_EMIT dropWanted(position); });
  menu->popup(place);
}

}  // namespace graft::ui
