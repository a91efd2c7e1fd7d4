#include "ui/rules/cards.h"

#include "ui/style/theme.h"

namespace graft::ui {
namespace {

/// From left to right, and on in the next line. It asks for no width, since a page cannot scroll sideways.
class WrappingRow : public QLayout {
 public:
  WrappingRow() { setContentsMargins({}); }

  void addItem(QLayoutItem* item) override { items_.emplace_back(item); }
  int count() const override { return static_cast<int>(items_.size()); }
  QLayoutItem* itemAt(int index) const override {
    return index >= 0 && index < count() ? items_[index].get() : nullptr;
  }
  QLayoutItem* takeAt(int index) override {
    if (!itemAt(index)) return nullptr;
    QLayoutItem* item = items_[index].release();
    items_.erase(items_.begin() + index);
    return item;
  }

  Qt::Orientations expandingDirections() const override { return Qt::Horizontal; }
  QSize sizeHint() const override { return minimumSize(); }
  QSize minimumSize() const override { return {1, heightForWidth(QWIDGETSIZE_MAX)}; }
  bool hasHeightForWidth() const override { return true; }
  int heightForWidth(int width) const override {
    QRect whole;
    for (const QRect& place : placesIn(width)) whole |= place;
    return whole.height();
  }
  void setGeometry(const QRect& rect) override {
    QLayout::setGeometry(rect);
    const std::vector<QRect> places = placesIn(rect.width());
    for (size_t i = 0; i < places.size(); ++i) items_[i]->setGeometry(places[i].translated(rect.topLeft()));
  }

 private:
  std::vector<QRect> placesIn(int width) const {
    constexpr int gap = 6;
    std::vector<QRect> places;
    QPoint at;
    int nextLine = 0;
    for (const auto& item : items_) {
      const QSize size = item->sizeHint().boundedTo({width, QWIDGETSIZE_MAX});
      if (at.x() + size.width() > width) at = {0, nextLine};
      places.emplace_back(at, size);
      nextLine = std::max(nextLine, at.y() + size.height() + gap);
      at.rx() += size.width() + gap;
    }
    return places;
  }

  std::vector<std::unique_ptr<QLayoutItem>> items_;
};

}  // namespace

QLabel* title(const QString& text) {
  QLabel* label = paragraph(text);
  label->setObjectName("title");
  label->setFont(textFont(14, true));
  return label;
}

QVBoxLayout* card() {
  auto* frame = new QFrame;
  frame->setObjectName("card");
  auto* column = new QVBoxLayout(frame);
  column->setContentsMargins(12, 10, 12, 12);
  return column;
}

void addRow(QBoxLayout* column, const std::vector<QWidget*>& widgets) {
  auto* row = new WrappingRow;
  for (QWidget* widget : widgets) row->addWidget(widget);
  column->addLayout(row);
}

void addCode(QVBoxLayout* column, const std::vector<std::string>& lines, const QString& sign, Tone tone) {
  constexpr size_t mostLines = 12;
  const auto labelOf = [sign, tone](const std::string& line) {
    auto* label = new ElidedLabel(sign + qt(line).trimmed(), tone);
    label->setFont(codeFont(12));
    return label;
  };
  const size_t shown = lines.size() > mostLines + 1 ? mostLines : lines.size();
  for (size_t i = 0; i < shown; ++i) column->addWidget(labelOf(lines[i]));
  if (shown == lines.size()) return;
  auto* more = new ElidedLabel(sign + QString("%1 more lines are left out. Show them").arg(lines.size() - shown));
  more->onClick([=] {
    for (size_t i = shown; i < lines.size(); ++i) column->insertWidget(column->indexOf(more), labelOf(lines[i]));
    more->hide();
  });
  column->addWidget(more);
}

QPushButton* link(const QString& text, std::function<void()> action) {
  QPushButton* result = button(text, std::move(action));
  result->setFlat(true);
  return result;
}

void addParts(QBoxLayout* column, const Difference& difference) {
  if (!difference.traceback.empty()) {
    QLabel* traceback = paragraph(qt(difference.traceback), Tone::Faint);
    traceback->setObjectName("code");
    traceback->setFont(codeFont(11));
    traceback->setMargin(6);
    column->addWidget(traceback);
  }
  if (difference.parts.empty()) return;
  auto* frame = new QFrame;
  frame->setObjectName("code");
  auto* grid = new QGridLayout(frame);
  grid->setContentsMargins(8, 6, 8, 6);
  grid->setHorizontalSpacing(12);
  grid->setVerticalSpacing(3);
  grid->setColumnStretch(1, 1);
  int row = 0;
  for (const ConditionPart& part : difference.parts) {
    auto* text = new ElidedLabel(qt(part.text), Tone::Faint);
    text->setFont(codeFont(12));
    text->setMinimumWidth(std::min(text->sizeHint().width(), 110));
    grid->addWidget(text, row, 0);
    grid->addWidget(new ElidedLabel(qt(part.value)), row++, 1);
  }
  column->addWidget(frame);
}

}  // namespace graft::ui
