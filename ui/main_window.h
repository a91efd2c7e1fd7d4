#pragma once

#include <QLineEdit>
#include <QMainWindow>
#include <QTabWidget>

#include "ui/document/selection.h"
#include "ui/file_flow.h"

namespace graft::ui {

class ElidedLabel;
class GraphPane;
class WhyPanel;

/// Arranges the panels, and turns menus and buttons into commands.
class MainWindow : public QMainWindow {
 public:
  MainWindow();
  MainWindow(const MainWindow&) = delete;
  MainWindow& operator=(const MainWindow&) = delete;
  ~MainWindow() override;

  Document& document() { return document_; }
  Selection& selection() { return selection_; }

 protected:
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addPanels();
  void addMenus();
  void addTools();
  /// The built-in rules that are not chosen.
  void listOtherRules(QMenu& menu);
  /// `isPossible` is asked again whenever the document or the selection changes.
  QAction* add(QMenu* menu, const QString& text, const QKeySequence& keys, std::function<void()> run,
               std::function<bool()> isPossible = {});
  void refresh();
  void find();
  void chooseOpset();
  void setDark(bool dark);

  Document document_;
  Selection selection_{document_};
  FileFlow files_{document_, *this};
  GraphPane* graph_ = nullptr;
  WhyPanel* why_ = nullptr;
  QLineEdit* search_ = nullptr;
  ElidedLabel* name_ = nullptr;
  QList<QAction*> tools_;
  std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
};

}  // namespace graft::ui
