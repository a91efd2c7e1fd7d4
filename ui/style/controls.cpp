#include "ui/style/controls.h"

#include <fmt/format.h>

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QHelpEvent>
#include <QMenu>
#include <QPainter>
#include <QStyle>
#include <QStyledItemDelegate>
#include <QTextDocument>
#include <QToolTip>
#include <array>

#include "core/base/text.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

/// Roomy rows that keep their colour when they are selected.
class RowDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;
  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
    return {40, 25};
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    option->palette.setBrush(QPalette::HighlightedText, option->palette.text());
    option->state.setFlag(QStyle::State_HasFocus, false);
  }
};

}  // namespace

QString qt(std::string_view text) {
  QString result;
  for (size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    result += (start == 0 ? "" : "\n") + QString::fromStdString(printable(text.substr(start, end - start)));
  }
  return result;
}

QString sentence(std::string_view text) {
  QString result = qt(text);
  const QString first = result.section(' ', 0, 0);
  if (!first.isEmpty() && std::ranges::all_of(first, [](QChar c) { return c.isLower(); }))
    result[0] = result[0].toUpper();
  return result;
}

QString tooltip(const QString& text) { return Qt::convertFromPlainText(text, Qt::WhiteSpaceNormal); }

QColor colourOf(Tone tone) {
  const Theme& t = theme();
  return std::array{t.text, t.faint, t.accent, t.good, t.near, t.bad}[static_cast<size_t>(tone)];
}

void setTone(QLabel* label, Tone tone) {
  static constexpr std::array names{"plain", "faint", "accent", "good", "near", "bad"};
  label->setProperty("tone", names[static_cast<size_t>(tone)]);
  if (!label->testAttribute(Qt::WA_WState_Polished)) return;
  label->style()->unpolish(label);
  label->style()->polish(label);
}

Tone toneOf(const Verification& verification) {
  using enum Verification::Result;
  if (verification.result == Same && verification.isPartial()) return Tone::Near;
  return verification.result == Same ? Tone::Good : verification.result == Different ? Tone::Bad : Tone::Near;
}

QString briefOf(const Verification& verification) {
  if (verification.method == "edited") return "△ changed on purpose";
  switch (verification.result) {
    case Verification::Result::Same:
      if (verification.isPartial()) return verification.rewritesAssumed > 0 ? "? partly on trust" : "? same in part";
      if (!verification.baseline.empty()) return "✓ same as edited";
      return verification.maxError == 0 ? "✓ same outputs"
                                        : QString("✓ error %1").arg(verification.maxError, 0, 'e', 0);
    case Verification::Result::Different: return "✗ results differ";
    case Verification::Result::Drift:
      return verification.maxError == 0 ? "△ drifts inside"
                                        : QString("△ drifts by %1%").arg(verification.maxError * 100, 0, 'g', 2);
    case Verification::Result::Inconclusive: return "? inconclusive";
    default: return "? not checked";
  }
}

QString sentenceOf(const Verification& verification) {
  return briefOf(verification).left(2) + sentence(verification.summary());
}

QString rewriteVerdictOf(const Verification& verification) {
  if (verification.result != Verification::Result::Same) return sentenceOf(verification);
  return qt(fmt::format("✓ Before and after agree (largest error {:.2g})", verification.maxError));
}

QString shortCount(size_t count) { return count < 10'000 ? QString::number(count) : QString("%1k").arg(count / 1000); }

QLabel* paragraph(const QString& text, Tone tone, bool bold) {
  auto* label = new QLabel;
  label->setTextFormat(Qt::PlainText);
  label->setText(text);
  label->setWordWrap(true);
  label->setMinimumWidth(1);
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  if (bold) label->setFont(textFont(13, true));
  setTone(label, tone);
  return label;
}

ElidedLabel::ElidedLabel(const QString& text, Tone tone) {
  setTextFormat(Qt::PlainText);
  setText(QString(text).replace('\n', ' '));
  setTone(this, tone);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
}

QSize ElidedLabel::minimumSizeHint() const { return {std::min(sizeHint().width(), 30), sizeHint().height()}; }

void ElidedLabel::onClick(std::function<void()> action) {
  action_ = std::move(action);
  setCursor(Qt::PointingHandCursor);
  setTone(this, Tone::Accent);
}

void ElidedLabel::paintEvent(QPaintEvent* event) {
  if (!isCut()) {
    QLabel::paintEvent(event);
    return;
  }
  QPainter painter(this);
  if (hasSelectedText()) painter.fillRect(contentsRect(), palette().highlight());
  const QString& words = brief_.isEmpty() ? text() : brief_;
  painter.drawText(contentsRect(), static_cast<int>(alignment()),
                   fontMetrics().elidedText(words, Qt::ElideMiddle, contentsRect().width() + 1));
}

// The letters of a shortened text are not where the label takes them to be, so it is selected as a whole.
void ElidedLabel::mousePressEvent(QMouseEvent* event) {
  if (!isCut()) {
    QLabel::mousePressEvent(event);
  } else if (!action_) {
    setSelection(0, static_cast<int>(text().size()));
  }
}

void ElidedLabel::mouseMoveEvent(QMouseEvent* event) {
  if (!isCut()) QLabel::mouseMoveEvent(event);
}

void ElidedLabel::mouseReleaseEvent(QMouseEvent* event) {
  if (!isCut()) QLabel::mouseReleaseEvent(event);
  if (action_ && event->button() == Qt::LeftButton && (isCut() || !hasSelectedText())) action_();
}

void ElidedLabel::contextMenuEvent(QContextMenuEvent* event) {
  auto* menu = new QMenu(this);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const QString words = hasSelectedText() ? selectedText() : text();
  menu->addAction("&Copy", [words] { QGuiApplication::clipboard()->setText(words); });
  menu->popup(event->globalPos());
}

bool ElidedLabel::event(QEvent* event) {
  if (event->type() != QEvent::ToolTip || !isCut() || !toolTip().isEmpty()) return QLabel::event(event);
  QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), tooltip(text()), this);
  return true;
}

QPushButton* button(const QString& text, std::function<void()> action, bool primary) {
  auto* result = new QPushButton(QString(text).replace('&', "&&"));
  result->setProperty("primary", primary);
  result->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
  QObject::connect(result, &QPushButton::clicked, result, std::move(action));
  return result;
}

QToolButton* iconButton(QAction* action) {
  auto* result = new QToolButton;
  result->setObjectName("icon");
  result->setDefaultAction(action);
  result->setIconSize({16, 16});
  result->setFocusPolicy(Qt::TabFocus);
  return result;
}

QToolButton* toolButton(QAction* action) {
  auto* result = new QToolButton;
  result->setDefaultAction(action);
  result->setAutoRaise(true);
  result->setIconSize({16, 16});
  result->setToolButtonStyle(action->icon().isNull() ? Qt::ToolButtonTextOnly : Qt::ToolButtonIconOnly);
  return result;
}

QTreeView* listOf(QAbstractItemModel& model, const char* name) {
  auto* view = new QTreeView;
  view->setObjectName(name);
  view->setModel(&model);
  view->setItemDelegate(new RowDelegate(view));
  view->setUniformRowHeights(true);
  view->setIndentation(14);
  view->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  view->header()->setStretchLastSection(false);
  view->header()->setMinimumSectionSize(20);
  view->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  for (int column = 1; column < model.columnCount(); ++column)
    view->header()->resizeSection(column, column == 3 ? 40 : 45);
  return view;
}

Page::Page() {
  setWidgetResizable(true);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
}

QVBoxLayout* Page::startAnew() {
  if (QWidget* old = takeWidget()) old->deleteLater();
  auto* content = new QWidget;
  content->setObjectName("page");
  auto* column = new QVBoxLayout(content);
  column->setContentsMargins(14, 14, 14, 14);
  column->setSpacing(8);
  setWidget(content);
  return column;
}

}  // namespace graft::ui
