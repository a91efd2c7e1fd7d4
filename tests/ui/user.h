// Drives the real widgets with clicks and keys.
#pragma once

#include <QAbstractItemModelTester>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QTimer>
#include <QTreeView>

#include "tests/support/fixtures.h"
#include "ui/canvas/canvas.h"
#include "ui/main_window.h"
#include "ui/style/controls.h"

namespace graft::test {

/// A user at a window.
class User {
 public:
  explicit User(const Path& model, const RuleChoice& choice = {}, const Path& settings = {}) : window(settings) {
    for (const char* list : {"rules", "sites", "outline"})
      new QAbstractItemModelTester(find<QTreeView>(list)->model(), &window);
    window.resize(1600, 960);
    window.show();
    window.document().start(model, choice, {});
    wait();
  }

  void wait() {
    do {
      QVERIFY(QTest::qWaitFor([&] { return window.document().isIdle(); }, 600'000));
      QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
      QCoreApplication::processEvents();
    } while (!window.document().isIdle());
  }

  /// A command of the menus, by its text.
  void run(const char* command) {
    auto* action = find<QAction>(command);
    QVERIFY2(action && action->isEnabled(), command);
    action->trigger();
    wait();
  }

  template <class Widget>
  Widget* find(const char* name = nullptr) const {
    return window.findChild<Widget*>(name);
  }
  ui::Canvas& canvas() const { return *find<ui::Canvas>(); }
  size_t nodes() { return window.document().status().nodes; }

  /// The text of all labels in a panel.
  std::string reads(const char* panel) const {
    std::string text;
    for (const QLabel* label : find<QWidget>(panel)->findChildren<QLabel*>())
      text += label->text().toStdString() + "\n";
    return text;
  }

  QModelIndex row(const char* list, const QString& text) const {
    const QAbstractItemModel* model = find<QTreeView>(list)->model();
    return model->match(model->index(0, 0), Qt::DisplayRole, text, 1, Qt::MatchRecursive | Qt::MatchFixedString)
        .value(0);
  }
  /// "matches/near misses/done".
  QString counts(const QString& rule) const {
    const auto cell = [&](int column) { return row("rules", rule).siblingAtColumn(column).data().toString(); };
    return cell(1) + "/" + cell(2) + "/" + cell(3);
  }

  void clickRow(const char* list, const QString& text) {
    auto* view = find<QTreeView>(list);
    QVERIFY2(row(list, text).isValid(), qPrintable(text));
    view->scrollTo(row(list, text));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {}, view->visualRect(row(list, text)).center());
    wait();
  }

  void press(const QString& text) {
    const auto buttons = window.findChildren<QAbstractButton*>();
    const auto found = std::ranges::find_if(buttons, [&](const auto* button) {
      return button->text() == text && button->isVisible() && button->isEnabled();
    });
    QVERIFY2(found != buttons.end(), qPrintable("no button " + text));
    QTest::mouseClick(*found, Qt::LeftButton);
    wait();
  }

  QPoint placeOf(const std::string& value) const {
    const std::vector<Box>& boxes = canvas().scene().drawing().picture.boxes;
    const auto found =
        std::ranges::find_if(boxes, [&](const Box& box) { return box.face->names.starts_with(value + "\n"); });
    return found == boxes.end() ? QPoint()
                                : canvas().toWidget(canvas().scene().rectOf(found - boxes.begin()).center()).toPoint();
  }

  /// Answers the next dialog of this type, once it is up.
  template <class Dialog>
  void onDialog(const std::function<void(Dialog&)>& answer) {
    auto* timer = new QTimer(&window);
    QObject::connect(timer, &QTimer::timeout, &window, [timer, answer] {
      auto* dialog = qobject_cast<Dialog*>(QApplication::activeModalWidget());
      if (!dialog) return;
      timer->stop();
      answer(*dialog);
    });
    timer->start(5);
  }
  void willAnswer(QMessageBox::StandardButton button) {
    onDialog<QMessageBox>([button](QMessageBox& box) { box.button(button)->click(); });
  }
  void willChoose(const Path& path) {
    onDialog<QFileDialog>([path](QFileDialog& dialog) {
      dialog.findChild<QLineEdit*>()->setText(path.c_str());
      static_cast<QDialog&>(dialog).accept();
    });
  }

  void drop(const Path& path) {
    QMimeData data;
    data.setUrls({QUrl::fromEncoded("file://" + QByteArray(path.c_str()).toPercentEncoding("/"))});
    QDragEnterEvent enter(QPointF(700, 400), Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QDropEvent event({700, 400}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &event);
    QTest::qWait(1);
    wait();
  }

  ui::MainWindow window;
};

}  // namespace graft::test
