#include "ui/search/suggestions.h"

#include <QKeyEvent>
#include <QStyledItemDelegate>

#include "ui/style/theme.h"

namespace graft::ui {
namespace {

constexpr int rowHeight = 27;
constexpr int mostRowsShown = 12;

class RowPainter : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;
  QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& /*index*/) const override {
    return {100, rowHeight};
  }

  void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    const Theme& t = theme();
    const QStringList parts = index.data(Qt::UserRole).toStringList();
    const bool isEnabled = index.flags().testFlag(Qt::ItemIsEnabled);
    if (option.state.testFlag(QStyle::State_Selected)) painter->fillRect(option.rect, t.accentSoft);
    QRect room = option.rect.adjusted(10, 0, -10, 0);
    const auto put = [&](const QString& text, const QFont& font, const QColor& colour, int side, int most) {
      const QString shown = QFontMetrics(font).elidedText(text, Qt::ElideMiddle, most);
      painter->setFont(font);
      painter->setPen(isEnabled ? colour : t.line);
      painter->drawText(room, side | Qt::AlignVCenter, shown);
      return text.isEmpty() ? 0 : QFontMetrics(font).horizontalAdvance(shown) + 12;
    };
    room.adjust(0, 0, -put(parts[2], textFont(11), t.faint, Qt::AlignRight, room.width() / 3), 0);
    room.adjust(put(parts[0], textFont(13, true), t.text, Qt::AlignLeft, room.width() / 2), 0, 0, 0);
    put(parts[1], textFont(13), t.text, Qt::AlignLeft, room.width());
  }
};

}  // namespace

Suggestions::Suggestions(QLineEdit& field, QWidget& window)
    : QFrame(&window), field_(field), list_(new QListWidget), footer_(new ElidedLabel({}, Tone::Faint)) {
  setObjectName("popup");
  hide();
  list_->setObjectName(field.objectName() + "Results");
  list_->setItemDelegate(new RowPainter(list_));
  list_->setFocusPolicy(Qt::NoFocus);
  list_->setUniformItemSizes(true);
  list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  footer_->setFont(textFont(12));
  footer_->setContentsMargins(10, 5, 10, 3);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(1, 4, 1, 4);
  column->setSpacing(0);
  column->addWidget(list_);
  column->addWidget(footer_);
  field.installEventFilter(this);
  connect(list_, &QListWidget::itemClicked, this, [this](const QListWidgetItem* item) {
    if (!item->flags().testFlag(Qt::ItemIsEnabled)) return;
    hide();
    Q_EMIT chosen(list_->row(item));
  });
}

void Suggestions::offer(const std::vector<Row>& rows, const QString& footer, int current) {
  list_->clear();
  for (const Row& row : rows) {
    auto* item = new QListWidgetItem((row.lead + " " + row.text).trimmed(), list_);
    item->setData(Qt::UserRole, QStringList{row.lead, row.text, row.note});
    if (!row.isEnabled) item->setFlags(Qt::NoItemFlags);
  }
  list_->setCurrentRow(current);
  setFooter(footer, Tone::Faint);
}

void Suggestions::setFooter(const QString& footer, Tone tone) {
  footer_->setText(footer);
  footer_->setVisible(!footer.isEmpty());
  setTone(footer_, tone);
  popUp();
}

void Suggestions::popUp() {
  list_->setFixedHeight(std::min(list_->count(), mostRowsShown) * rowHeight);
  const int wide = std::min(std::max(field_.width(), 560), parentWidget()->width() - 16);
  const QPoint corner = field_.mapTo(parentWidget(), QPoint(0, field_.height() + 3));
  layout()->activate();
  setGeometry(std::min(corner.x(), parentWidget()->width() - wide - 8), corner.y(), wide, sizeHint().height());
  show();
  raise();
}

bool Suggestions::takeKey(int key) {
  if (key == Qt::Key_Escape) {
    hide();
    Q_EMIT dismissed();
    return true;
  }
  if (key == Qt::Key_Return || key == Qt::Key_Enter) {
    hide();
    Q_EMIT chosen(current());
    return true;
  }
  const int step = key == Qt::Key_Down       ? 1
                   : key == Qt::Key_Up       ? -1
                   : key == Qt::Key_PageDown ? mostRowsShown
                   : key == Qt::Key_PageUp   ? -mostRowsShown
                                             : 0;
  if (step == 0 || list_->count() == 0) return false;
  const int row = std::clamp(current() + step, 0, list_->count() - 1);
  popUp();
  if (!list_->item(row)->flags().testFlag(Qt::ItemIsEnabled)) return true;
  list_->setCurrentRow(row);
  Q_EMIT visited(row);
  return true;
}

bool Suggestions::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::FocusOut && !underMouse()) {
    hide();
    Q_EMIT dismissed();
  }
  return event->type() == QEvent::KeyPress && takeKey(static_cast<QKeyEvent*>(event)->key());
}

}  // namespace graft::ui
