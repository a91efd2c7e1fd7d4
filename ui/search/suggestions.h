#pragma once

#include <QFrame>
#include <QLineEdit>
#include <QListWidget>

#include "ui/style/controls.h"

namespace graft::ui {

/// A list that hangs below a text field, which keeps the focus. The arrow keys move through it, and Enter chooses.
class Suggestions : public QFrame {
  Q_OBJECT

 public:
  struct Row {
    /// Side by side: in bold, plain, and faint on the right.
    QString lead, text, note;
    bool isEnabled = true;
  };

  Suggestions(QLineEdit& field, QWidget& window);

  /// With no row to begin at, the first arrow key goes to the first.
  void offer(const std::vector<Row>& rows, const QString& footer, int current = -1);
  /// Keeps the rows.
  void setFooter(const QString& footer, Tone tone);
  int current() const { return list_->currentRow(); }

 Q_SIGNALS:
  void visited(int row);
  /// -1 where Enter was pressed with no row to choose.
  void chosen(int row);
  void dismissed();

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void popUp();
  bool takeKey(int key);

  QLineEdit& field_;
  QListWidget* list_;
  ElidedLabel* footer_;
};

}  // namespace graft::ui
