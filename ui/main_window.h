#pragma once

#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

class Canvas;

/// Makes the features, hands each what it needs of the others, and remembers how the user has arranged them.
class MainWindow : public QMainWindow {
 public:
  /// With no folder for its settings, it remembers nothing.
  explicit MainWindow(const Path& settingsFolder = {});
  MainWindow(const MainWindow&) = delete;
  MainWindow& operator=(const MainWindow&) = delete;
  ~MainWindow() override;

  /// One that goes when it is closed, or else when the program ends.
  static MainWindow& create(const Path& settingsFolder);

  Document& document() { return document_; }
  Selection& selection() { return selection_; }
  Shell& shell() { return shell_; }
  /// With every layout and animation at its end.
  QImage photograph();
  /// At logout. Unsaved work goes into the journals, and if it may, the window asks about it and closes.
  bool mayEndSession(bool mayAsk);

 protected:
  void showEvent(QShowEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void addFeatures();
  void addAppearance();
  void openWindow(const Path& model);
  void togglePanels();
  void followAppearance();
  void showTitle();

  Path settingsFolder_;
  Settings settings_;
  Document document_;
  Selection selection_{document_};
  Requests requests_;
  BreakpointStore breakpoints_{selection_};
  Shell shell_{*this, document_, selection_, settings_};
  Canvas* canvas_ = nullptr;
  QPointer<QMainWindow> counterexample_;
  bool arranged_ = false;
  /// How the panels were, while they are hidden.
  QByteArray hiddenDocks_;
};

}  // namespace graft::ui
