#include "ui/shell/tensor_card.h"

#include <QClipboard>
#include <QFileDialog>
#include <QHeaderView>
#include <QKeyEvent>
#include <QSlider>
#include <QTableView>
#include <cmath>

#include "core/base/error.h"
#include "core/inspect/tensor_image.h"
#include "core/io/arrays.h"
#include "core/io/npy.h"
#include "ui/shell/output_dialogs.h"
#include "ui/shell/paths.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QString brief(double number) { return QString::number(number, 'g', 4); }

class Histogram : public QWidget {
 public:
  explicit Histogram(WeightStatistics statistics) : statistics_(std::move(statistics)) {
    setObjectName("histogram");
    setFixedHeight(76);
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    const std::vector<uint64_t>& bars = statistics_.histogram;
    QPainter painter(this);
    const double floor = height() - 17;
    const double step = static_cast<double>(width()) / static_cast<double>(bars.size());
    const auto tallest = static_cast<double>(std::ranges::max(bars));
    for (size_t i = 0; i < bars.size(); ++i) {
      // One outlier among millions is what people look for, so no bar is less than visible.
      const double tall = bars[i] == 0 ? 0 : std::max(2.0, floor * static_cast<double>(bars[i]) / tallest);
      const double left = std::round(step * static_cast<double>(i));
      painter.fillRect(QRectF(left, floor - tall, std::round(step * static_cast<double>(i + 1)) - left - 1, tall),
                       theme().accent);
    }
    painter.fillRect(QRectF(0, floor, width(), 1), theme().border);
    painter.setFont(textFont(11));
    painter.setPen(theme().faint);
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignLeft, brief(statistics_.lowest));
    painter.drawText(rect(), Qt::AlignBottom | Qt::AlignRight, brief(statistics_.highest));
  }

 private:
  WeightStatistics statistics_;
};

class Image : public QWidget {
 public:
  explicit Image(TensorPtr tensor) : tensor_(std::move(tensor)) {
    setObjectName("image");
    choose(0);
    setFixedHeight(std::clamp(260 * image_.height() / std::max(image_.width(), 1), 24, 200));
  }

  void choose(int64_t index) {
    try {
      const TensorImage found = imageOf(*tensor_, index);
      image_ = QImage(found.pixels.data(), found.width, found.height, 3 * found.width, QImage::Format_RGB888).copy();
    } catch (const Error& error) {
      setToolTip(tooltip(sentence(error.what())));
    }
    update();
  }

 protected:
  void paintEvent(QPaintEvent* /*event*/) override {
    QRect place({}, image_.size().scaled(size(), Qt::KeepAspectRatio).expandedTo({1, 1}));
    place.moveCenter(rect().center());
    QPainter(this).drawImage(place, image_);
  }

 private:
  TensorPtr tensor_;
  QImage image_;
};

void addImages(QVBoxLayout& column, const TensorPtr& tensor) {
  auto* image = new Image(tensor);
  column.addWidget(image);
  const auto count = static_cast<int>(std::min<int64_t>(imageCount(*tensor), INT_MAX));
  if (count == 1) return;
  auto* slider = new QSlider(Qt::Horizontal);
  slider->setAccessibleName("Picture");
  slider->setMaximum(count - 1);
  auto* place = new QLabel;
  setTone(place, Tone::Faint);
  const auto name = [=](int index) { place->setText(QString("%1 of %2").arg(index + 1).arg(count)); };
  name(0);
  QObject::connect(slider, &QSlider::valueChanged, image, [=](int index) {
    image->choose(index);
    name(index);
  });
  auto* row = new QHBoxLayout;
  row->addWidget(slider, 1);
  row->addWidget(place);
  column.addLayout(row);
}

/// The last axis that is longer than 1 runs across, and all before it down. Only cells in view are read.
class ValueModel : public QAbstractTableModel {
 public:
  ValueModel(TensorPtr tensor, QObject* parent)
      : QAbstractTableModel(parent), tensor_(std::move(tensor)), down_(tensor_->sizes()) {
    while (!down_.empty() && down_.back() == 1) down_.pop_back();
    if (down_.size() < 2) return;
    across_ = down_.back();
    down_.pop_back();
  }

  bool isCut() const { return across_ > longest || tensor_->count() / across_ > longest; }
  int rowCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(std::min(tensor_->count() / across_, longest));
  }
  int columnCount(const QModelIndex& parent) const override {
    return parent.isValid() ? 0 : static_cast<int>(std::min(across_, longest));
  }

  QVariant data(const QModelIndex& index, int role) const override {
    if (role == Qt::TextAlignmentRole) return QVariant::fromValue(Qt::AlignVCenter | Qt::AlignRight);
    if (role != Qt::DisplayRole && role != Qt::ToolTipRole) return {};
    try {
      const QString text = qt(elementText(*tensor_, index.row() * across_ + index.column()));
      return role == Qt::DisplayRole ? text : tooltip(text);
    } catch (const Error& error) {
      return role == Qt::DisplayRole ? "?" : tooltip(sentence(error.what()));
    }
  }

  QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
    if (role != Qt::DisplayRole) return {};
    if (orientation == Qt::Horizontal) return section;
    QStringList position;
    int64_t rest = section;
    for (size_t axis = down_.size(); axis-- > 0; rest /= down_[axis])
      position.prepend(QString::number(rest % down_[axis]));
    return position.join(',');
  }

  static constexpr int64_t longest = 1'000'000;

 private:
  TensorPtr tensor_;
  Sizes down_;
  int64_t across_ = 1;
};

/// It copies all the cells that are selected, as a spreadsheet takes them.
class ValueTable : public QTableView {
 protected:
  void keyPressEvent(QKeyEvent* event) override {
    constexpr int mostCopied = 1'000'000;
    if (!event->matches(QKeySequence::Copy) || !selectionModel()->hasSelection()) {
      QTableView::keyPressEvent(event);
      return;
    }
    const QItemSelectionRange range = selectionModel()->selection().last();
    const int end = std::min(range.bottom() + 1, range.top() + mostCopied / range.width());
    QString text;
    for (int row = range.top(); row < end; ++row) {
      for (int column = range.left(); column <= range.right(); ++column)
        text += model()->index(row, column).data().toString() + (column < range.right() ? '\t' : '\n');
    }
    if (end <= range.bottom()) text += QString("and %1 more rows\n").arg(range.bottom() + 1 - end);
    QGuiApplication::clipboard()->setText(text.chopped(1));
  }
};

void save(QWidget& parent, Document& document, const TensorPtr& tensor, const QString& name) {
  const Path proposal = document.status().path.parent_path() / (fileStemFor(name.toStdString()) + ".npy");
  QFileDialog dialog(parent.window(), "Save the values", dialogPathOf(proposal), "NumPy arrays (*.npy)");
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix("npy");
  if (dialog.exec() != QDialog::Accepted) return;
  const auto write = [&document, tensor, path = pathOf(dialog.selectedFiles().value(0)),
                      inUse = document.status().filesInUse](Session&, auto&) {
    Destination(path, FileKind::InputData, inUse).write(encodeNpy(*widened(tensor)));
    remarkWritten(document, path);
  };
  document.task("Saving the values", write);
}

QString wordsFor(const WeightStatistics& statistics, int64_t count) {
  QStringList parts;
  if (!statistics.histogram.empty())
    parts << "mean " + brief(statistics.mean) << "standard deviation " + brief(statistics.deviation);
  parts << QString::number(100.0 * static_cast<double>(statistics.zeros) / static_cast<double>(count), 'g', 3) +
               "% zeros";
  if (statistics.notFinite > 0) parts << QString("△ %1 infinite or NaN").arg(statistics.notFinite);
  return parts.join(" · ");
}

}  // namespace

TensorCard::TensorCard(Document& document, const TensorPtr& tensor, const QString& name,
                       const std::optional<WeightStatistics>& known) {
  setObjectName("card");
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(10, 10, 10, 6);
  if (tensor->count() == 0) {
    column->addWidget(paragraph("It has no elements.", Tone::Faint));
    return;
  }
  if (hasNumbers(*tensor)) {
    QLabel* words = paragraph("Reading…", Tone::Faint);
    column->addWidget(words);
    const auto show = [=](const WeightStatistics& statistics) {
      words->setText(wordsFor(statistics, tensor->count()));
      if (!statistics.histogram.empty()) column->insertWidget(0, new Histogram(statistics));
    };
    if (known) {
      show(*known);
    } else {
      document.query(
          this, Document::Kind::Question, "Reading a weight",
          [tensor](Session&, auto& stop) { return statisticsOf(*tensor, stop); }, show);
    }
  }
  if (imageCount(*tensor) > 0) addImages(*column, tensor);
  auto* table = new ValueTable;
  auto* values = new ValueModel(tensor, table);
  table->setObjectName("values");
  table->setFont(codeFont(11));
  table->setShowGrid(false);
  table->setCornerButtonEnabled(false);
  table->verticalHeader()->setDefaultSectionSize(20);
  table->horizontalHeader()->setDefaultSectionSize(isFloat(tensor->element()) ? 104 : 64);
  table->horizontalHeader()->setDefaultAlignment(Qt::AlignRight);
  table->setModel(values);
  table->horizontalHeader()->setStretchLastSection(values->columnCount({}) == 1);
  table->setFixedHeight(std::min(values->rowCount({}), 7) * 20 + 36);
  column->addWidget(table);
  // The panel may be filled anew while the dialog is up, and this card with it.
  column->addWidget(button(
      "Save as .npy…", [this, &document, tensor, name] { save(*this, document, TensorPtr(tensor), QString(name)); }));
  if (values->isCut()) column->addWidget(paragraph("The table ends after a million rows or columns.", Tone::Faint));
}

}  // namespace graft::ui
