#include "ui/main_window.h"

#include <QActionGroup>
#include <QCloseEvent>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSessionManager>
#include <QStyleHints>
#include <QTimer>

#include "ui/canvas/graph_feature.h"
#include "ui/counterexample_window.h"
#include "ui/debugger/debugger_feature.h"
#include "ui/diff/diff_view.h"
#include "ui/editor/editor_feature.h"
#include "ui/edits/edits_feature.h"
#include "ui/files/files_feature.h"
#include "ui/history/history_feature.h"
#include "ui/inspector/inspector_feature.h"
#include "ui/operators/operators_feature.h"
#include "ui/outline/outline_feature.h"
#include "ui/rules/rules_feature.h"
#include "ui/running/running_feature.h"
#include "ui/search/search_feature.h"
#include "ui/shell/problems_panel.h"
#include "ui/shell/status_bar.h"
#include "ui/style/theme.h"
#include "ui/target/target_feature.h"

namespace graft::ui {

MainWindow::MainWindow(const Path& settingsFolder) : settingsFolder_(settingsFolder), settings_(settingsFolder) {
  followAppearance();
  setWindowIcon(applicationIcon());
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  addFeatures();
  shell_.addPanel(&shell_.problems(), "Problems", Side::Bottom);
  addAppearance();
  shell_.addSeparator(Menu::File);
  shell_.add(Menu::File, {"Close the &window", {QKeySequence("Ctrl+Shift+W")}, [this] { close(); }});
  shell_.add(Menu::File, {"&Quit", {QKeySequence("Ctrl+Q")}, &QApplication::closeAllWindows});
  connect(&shell_, &Shell::windowWanted, this, &MainWindow::openWindow);
  shell_.add(Menu::Help, {"&About Graft", {}, [this] {
                            QMessageBox::about(this, "Graft",
                                               "Graft " GRAFT_VERSION
                                               "\nFinds, explains, applies and checks rewrites of ONNX graphs.");
                          }});
  setStatusBar(new StatusBar(shell_));
  connect(&document_, &Document::statusChanged, this, &MainWindow::showTitle);
  connect(&document_, &Document::failed, this, [this](const QString& message) { showError(*this, message); });
  connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, &MainWindow::followAppearance);
  connect(
      qApp, &QGuiApplication::commitDataRequest, this,
      [this](QSessionManager& manager) {
        if (!mayEndSession(manager.allowsInteraction())) manager.cancel();
      },
      Qt::DirectConnection);
  connect(&document_, &Document::snapshotChanged, this, [this] {
    if (document_.snapshot()->isPending && !document_.status().faults.empty()) Shell::raise(&shell_.problems());
  });
  if (!restoreGeometry(settings_.store().value("window/geometry").toByteArray())) {
    // The window manager adds a title bar, which would push the status bar off a small screen.
    constexpr QSize decoration(0, 40);
    resize(QSize(1600, 960).boundedTo(screen()->availableSize() - decoration));
  }
  showTitle();
  shell_.refresh();
}

// Both refer to members, which would go before they do.
MainWindow::~MainWindow() {
  delete counterexample_;
  delete statusBar();
}

MainWindow& MainWindow::create(const Path& settingsFolder) {
  auto* window = new MainWindow(settingsFolder);
  window->setAttribute(Qt::WA_DeleteOnClose);
  connect(qApp, &QCoreApplication::aboutToQuit, window, &QObject::deleteLater);
  return *window;
}

void MainWindow::openWindow(const Path& model) {
  MainWindow& other = create(settingsFolder_);
  connect(&other.document_, &Document::failed, this, [this, window = QPointer(&other)](const QString& message) {
    if (!window || window->document_.snapshot()) return;
    window->hide();
    window->deleteLater();
    showError(*this, message);
  });
  other.resize(size());
  other.show();
  // Rules that are in no file yet belong to this window's editor.
  RuleChoice choice = document_.snapshot()->choice;
  std::erase_if(choice.rules, [](const std::string& item) {
    return (item.starts_with('<') || extensionOf(item) == ".graft") && !stampOf(item);
  });
  other.document_.start(model, {choice.rules, choice.skip}, {});
}

void MainWindow::togglePanels() {
  if (hiddenDocks_.isEmpty()) {
    hiddenDocks_ = shell_.docks().save();
    shell_.docks().hideSides();
  } else {
    shell_.docks().restore(std::exchange(hiddenDocks_, {}));
  }
}

bool MainWindow::mayEndSession(bool mayAsk) {
  Q_EMIT shell_.sessionEnding();
  return !mayAsk || close();
}

// In the order of their commands in the menus.
void MainWindow::addFeatures() {
  addFiles(shell_);
  const QWidget& why = addRules(shell_, requests_);
  addEdits(shell_);
  const GraphFeature graph = addGraph(shell_);
  canvas_ = &graph.canvas;
  addOutline(shell_, graph.groupActions);
  addInspector(shell_);
  auto* diff = new DiffView(shell_);
  shell_.addCentre(diff);
  addHistory(shell_,
             {.steps = [diff](size_t before, size_t after) { diff->compare({Version{before}, Version{after}}); },
              .withFile = [diff] { diff->compareWithFile(); }});
  addDebugger(shell_, requests_, breakpoints_, graph.canvas);
  addEditor(shell_, requests_, breakpoints_, why);
  addOperators(shell_);
  addSearch(shell_);
  addTarget(shell_, [this](const ModelEdit& edit) { askToComplete(shell_, edit); });
  addRunning(shell_, requests_);
  connect(&requests_, &Requests::counterexampleWanted, this, [this](const Counterexample& found) {
    delete counterexample_;
    counterexample_ = new CounterexampleWindow(shell_, requests_, found);
    counterexample_->show();
  });
}

QImage MainWindow::photograph() {
  // A new size reaches one more enclosing widget with each round, and until then a panel's text is squeezed.
  constexpr int deepestWidget = 12;
  for (int round = 0; round < deepestWidget; ++round)
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
  canvas_->settle();
  return grab().toImage();
}

void MainWindow::addAppearance() {
  shell_.addSeparator(Menu::View);
  QMenu* panels = shell_.menu(Menu::View).addMenu("&Panels");
  for (const QDockWidget* dock : findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly)) {
    panels->addAction(dock->toggleViewAction());
    connect(dock->toggleViewAction(), &QAction::triggered, this, [dock](bool shown) {
      if (shown) Shell::raise(dock->widget());
    });
  }
  panels->addSeparator();
  shell_.add(*panels, {"&Hide or show the side panels",
                       {QKeySequence("Ctrl+\\")},
                       [this] { togglePanels(); },
                       [this] { return shell_.showsGraph(); }});
  shell_.add(*panels, {"&Reset the layout", {}, [this] {
                         hiddenDocks_.clear();
                         shell_.docks().reset();
                       }});

  QMenu* themes = shell_.menu(Menu::View).addMenu("&Theme");
  auto* group = new QActionGroup(this);
  using enum Settings::Appearance;
  for (const auto& [text, appearance] : {std::pair("As the &system", System), {"&Light", Light}, {"&Dark", Dark}}) {
    QAction* action = group->addAction(shell_.add(*themes, {text, {}, [this, chosen = appearance] {
                                                              settings_.setAppearance(chosen);
                                                              followAppearance();
                                                            }}));
    action->setCheckable(true);
    action->setChecked(settings_.appearance() == appearance);
  }
}

void MainWindow::followAppearance() {
  const Settings::Appearance appearance = settings_.appearance();
  applyTheme(appearance == Settings::Appearance::System
                 ? QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark
                 : appearance == Settings::Appearance::Dark);
  Q_EMIT shell_.themeChanged();
}

void MainWindow::showTitle() {
  setWindowTitle(document_.snapshot() ? titleOf(document_.status()) + " — Graft" : QString("Graft"));
}

void MainWindow::showEvent(QShowEvent* /*event*/) {
  // The panels' first widths follow the window's, which is known only now.
  if (std::exchange(arranged_, true)) return;
  shell_.docks().reset();
  shell_.docks().restore(settings_.store().value("window/docks").toByteArray());
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(shell_.mayClose());
  if (!event->isAccepted()) return;
  settings_.store().setValue("window/geometry", saveGeometry());
  settings_.store().setValue("window/docks", hiddenDocks_.isEmpty() ? shell_.docks().save() : hiddenDocks_);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Later, since a question must not hold up the program that the drag came from.
  QTimer::singleShot(0, this, [this, urls = event->mimeData()->urls()] {
    for (const QUrl& url : urls) {
      if (url.isLocalFile()) shell_.open(pathOf(url));
    }
  });
  event->acceptProposedAction();
}

}  // namespace graft::ui
