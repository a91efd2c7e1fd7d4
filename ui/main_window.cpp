#include "ui/main_window.h"

#include <QCloseEvent>
#include <QInputDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QStyleHints>
#include <QToolBar>
#include <QToolButton>

#include "core/ops/schema.h"
#include "ui/canvas/graph_pane.h"
#include "ui/panels/history_panel.h"
#include "ui/panels/node_panel.h"
#include "ui/panels/rule_panel.h"
#include "ui/panels/status_bar.h"
#include "ui/panels/why_panel.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

bool systemIsDark() { return QGuiApplication::styleHints()->colorScheme() == Qt::ColorScheme::Dark; }

QSplitter* split(Qt::Orientation orientation, std::initializer_list<QWidget*> parts, const QList<int>& sizes,
                 int stretching) {
  auto* splitter = new QSplitter(orientation);
  splitter->setHandleWidth(1);
  for (QWidget* part : parts) splitter->addWidget(part);
  splitter->setStretchFactor(stretching, 1);
  splitter->setCollapsible(stretching, false);
  splitter->setSizes(sizes);
  return splitter;
}

}  // namespace

MainWindow::MainWindow() {
  applyTheme(systemIsDark());
  setWindowIcon(applicationIcon());
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);
  addPanels();
  addMenus();
  addTools();
  setStatusBar(new StatusBar(document_, selection_));
  connect(&document_, &Document::statusChanged, this, &MainWindow::refresh);
  connect(&document_, &Document::activityChanged, this, &MainWindow::refresh);
  connect(&selection_, &Selection::changed, this, &MainWindow::refresh);
  connect(&selection_, &Selection::nodeChanged, this, &MainWindow::refresh);
  connect(&document_, &Document::failed, this, [this](const QString& message) { showError(*this, message); });
  connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, [this] { setDark(systemIsDark()); });
  refresh();
}

MainWindow::~MainWindow() {
  // The panels refer to members, which would go before they do.
  delete takeCentralWidget();
  delete statusBar();
}

void MainWindow::addPanels() {
  graph_ = new GraphPane(document_, selection_);
  why_ = new WhyPanel(document_, selection_);
  auto* inspector = new NodePanel(document_, selection_);
  auto* side = new QTabWidget;
  side->addTab(why_, "Why");
  side->addTab(inspector, "Node");
  side->setMinimumWidth(320);
  connect(&selection_, &Selection::changed, side, [this, side] {
    if (selection_.site()) side->setCurrentWidget(why_);
  });
  connect(&selection_, &Selection::whyNotWanted, side, [this, side] { side->setCurrentWidget(why_); });
  connect(&selection_, &Selection::nodeChanged, side, [this, side, inspector] {
    if (selection_.node()) side->setCurrentWidget(inspector);
  });
  QSplitter* upper = split(Qt::Horizontal, {new RulePanel(document_, selection_), graph_, side}, {330, 500, 430}, 1);
  setCentralWidget(split(Qt::Vertical, {upper, new HistoryPanel(document_)}, {400, 122}, 0));
  graph_->canvas().setFocus();
}

QAction* MainWindow::add(QMenu* menu, const QString& text, const QKeySequence& keys, std::function<void()> run,
                         std::function<bool()> isPossible) {
  QAction* action = menu->addAction(text, keys, this, std::move(run));
  action->setObjectName(action->iconText().remove("…"));
  action->setIconText(action->objectName());
  action->setToolTip(action->objectName() +
                     (keys.isEmpty() ? "" : "  (" + keys.toString(QKeySequence::NativeText) + ")"));
  if (isPossible) conditions_.emplace_back(action, std::move(isPossible));
  return action;
}

void MainWindow::addMenus() {
  const auto hasModel = [this] { return document_.snapshot() != nullptr; };
  const auto hasSteps = [this] { return document_.status().position > 0; };
  const auto hasRule = [this] { return selection_.findings() != nullptr; };
  const auto canApply = [](const Findings& findings) {
    return findings.rule->changesModel() && !findings.matches.empty();
  };
  Canvas* canvas = &graph_->canvas();

  QMenu* file = menuBar()->addMenu("&File");
  tools_ << add(file, "&Open…", QKeySequence::Open, [this] { files_.chooseModel(); });
  add(file, "Open the sa&mple", {}, [this] { files_.openSample(); });
  tools_ << add(file, "&Save", QKeySequence::Save, [this] { files_.save(false); }, hasModel);
  add(file, "Save &as…", QKeySequence("Ctrl+Shift+S"), [this] { files_.save(true); }, hasModel);
  file->addSeparator();
  add(file, "&Quit", QKeySequence("Ctrl+Q"), [this] { close(); });

  QMenu* edit = menuBar()->addMenu("&Edit");
  tools_ << add(edit, "&Undo", QKeySequence::Undo, [this] { document_.undo(); }, hasSteps);
  tools_ << add(
      edit, "&Redo", QKeySequence("Ctrl+Shift+Z"), [this] { document_.redo(); },
      [this] { return document_.status().position < document_.status().steps.size(); });
  edit->addSeparator();
  add(edit, "&Convert the opset…", {}, [this] { chooseOpset(); }, hasModel);

  QMenu* view = menuBar()->addMenu("&View");
  add(view, "&Find", QKeySequence::Find, [this] {
    search_->setFocus();
    search_->selectAll();
  });
  add(view, "Zoom &in", QKeySequence::ZoomIn, [canvas] {
    canvas->zoomBy(1.25);
  })->setShortcuts({QKeySequence::ZoomIn, QKeySequence("Ctrl+=")});
  add(view, "Zoom &out", QKeySequence::ZoomOut, [canvas] { canvas->zoomBy(0.8); });
  add(view, "&Actual size", QKeySequence("Ctrl+0"), [canvas] { canvas->zoomBy(1 / canvas->zoom()); });
  add(view, "&Whole graph", QKeySequence("Ctrl+9"), [canvas] { canvas->fit(); });
  view->addSeparator();
  add(view, "&Light", {}, [this] { setDark(false); });
  add(view, "&Dark", {}, [this] { setDark(true); });

  QMenu* rules = menuBar()->addMenu("&Rules");
  add(
      rules, "Apply &here", QKeySequence("Ctrl+Return"),
      [this] { document_.applySite(selection_.findings()->rule->name, *selection_.site()); },
      [this] {
        return selection_.site() && selection_.site()->differences.empty() &&
               selection_.findings()->rule->changesModel();
      });
  add(
      rules, "Apply this &rule", QKeySequence("Ctrl+R"),
      [this] { document_.applyRule(selection_.findings()->rule->name); },
      [=, this] { return hasRule() && canApply(*selection_.findings()); });
  tools_ << add(
      rules, "Apply &all", QKeySequence("Ctrl+Shift+R"), [this] { document_.applyAll(); },
      [=, this] { return hasModel() && std::ranges::any_of(document_.snapshot()->findings, canApply); });
  rules->addSeparator();
  add(rules, "&Next site", QKeySequence("F8"), [this] { selection_.stepThroughSites(true); }, hasRule);
  add(rules, "&Previous site", QKeySequence("Shift+F8"), [this] { selection_.stepThroughSites(false); }, hasRule);
  add(
      rules, "&Why not here?", QKeySequence("F1"), [this] { Q_EMIT selection_.whyNotWanted(selection_.node()); },
      [this] { return static_cast<bool>(selection_.node()); });
  rules->addSeparator();
  tools_ << add(rules, "&Verify", QKeySequence("F5"), [this] { document_.verify(); }, hasSteps);
  add(rules, "Verify with &my data…", {}, [this] { files_.chooseInputData(); }, hasModel);
  rules->addSeparator();
  add(rules, "Add a rule &file…", QKeySequence("Ctrl+Shift+O"), [this] { files_.chooseRules(); });
  QMenu* more = rules->addMenu("Add a &built-in rule");
  connect(more, &QMenu::aboutToShow, this, [this, more] { listOtherRules(*more); });
  add(rules, "Only the &default rules", {}, [this] { document_.changeRules([](RuleChoice& choice) { choice = {}; }); });

  add(menuBar()->addMenu("&Help"), "&About Graft", {}, [this] {
    QMessageBox::about(this, "Graft",
                       "Graft " GRAFT_VERSION "\nFinds, explains, applies and checks rewrites of ONNX graphs.");
  });
}

void MainWindow::listOtherRules(QMenu& menu) {
  menu.clear();
  const std::shared_ptr<const Snapshot>& snapshot = document_.snapshot();
  for (const Rule* rule : snapshot ? snapshot->library->builtInRules() : Rules()) {
    if (snapshot->findingsOf(rule->name)) continue;
    menu.addAction(qt(rule->name), this, [this, name = rule->name] {
      selection_.pickSiteLater(name, {});
      document_.changeRules([name](RuleChoice& choice) { choice.prefer(name); });
    });
  }
}

void MainWindow::addTools() {
  QToolBar* bar = addToolBar("Tools");
  bar->setMovable(false);
  bar->addActions(tools_);
  bar->widgetForAction(findChild<QAction*>("Apply all"))->setProperty("primary", true);
  search_ = new QLineEdit;
  search_->setObjectName("search");
  search_->setPlaceholderText("Find a name, an operator, or a pattern such as Relu(Conv(...))");
  search_->setMaximumWidth(520);
  connect(search_, &QLineEdit::returnPressed, this, &MainWindow::find);
  name_ = new ElidedLabel;
  name_->setFont(textFont(13, true));
  name_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  auto* rest = new QWidget;
  rest->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  auto* row = new QHBoxLayout(rest);
  row->setContentsMargins(40, 0, 6, 0);
  row->addWidget(search_, 3);
  row->addWidget(name_, 2);
  bar->addWidget(rest);
}

void MainWindow::refresh() {
  const Status& status = document_.status();
  const QString name = !document_.snapshot() ? ""
                       : status.path.empty() ? "Sample"
                                             : qt(status.path.filename().string());
  name_->setText(name + (status.unsaved ? " •" : ""));
  setWindowTitle(name.isEmpty() ? "Graft" : name_->text() + " — Graft");
  for (const auto& [action, isPossible] : conditions_) action->setEnabled(isPossible());
}

void MainWindow::find() {
  const QString text = search_->text().trimmed();
  if (!text.isEmpty() && !text.contains('(')) {
    if (!graph_->canvas().findNext(text))
      statusBar()->showMessage("No node in this graph has that in its name or operator.", 4000);
    return;
  }
  if (!text.isEmpty()) selection_.pickSiteLater("query", {});
  document_.changeRules([query = text.toStdString()](RuleChoice& choice) {
    if (choice.rules.empty()) choice.rules = {"default"};
    choice.queries.assign(query.empty() ? 0 : 1, query);
  });
}

void MainWindow::chooseOpset() {
  bool chosen = false;
  const int opset = QInputDialog::getInt(this, "Graft", "Convert the model to opset", document_.status().opset, 7,
                                         newestOpset(), 1, &chosen);
  if (chosen) document_.convertOpset(opset);
}

void MainWindow::setDark(bool dark) {
  applyTheme(dark);
  why_->refresh();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  event->setAccepted(files_.mayLeave([this] { close(); }));
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
  // Later, since a question must not hold up the program that the drag came from.
  QTimer::singleShot(0, this, [this, urls = event->mimeData()->urls()] {
    for (const QUrl& url : urls) {
      if (url.isLocalFile()) files_.open(url.toLocalFile());
    }
  });
  event->acceptProposedAction();
}

}  // namespace graft::ui
