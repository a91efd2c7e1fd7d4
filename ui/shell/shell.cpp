#include "ui/shell/shell.h"

#include <QMenuBar>
#include <QMessageBox>

#include "ui/shell/problems_panel.h"
#include "ui/shell/tall_panel.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {

Shell::Shell(QMainWindow& window, Document& document, Selection& selection, Settings& settings)
    : window_(window),
      document_(document),
      selection_(selection),
      settings_(settings),
      docks_(window),
      toolBar_(window.addToolBar("Tools")),
      centre_(new QStackedWidget),
      problems_(new ProblemsPanel(document, selection)) {
  docks_.setHeight(problems_, 110);
  constexpr std::array titles{"&File", "&Edit", "&View", "&Go", "&Rules", "R&un", "&Debug", "&Help"};
  for (size_t i = 0; i < titles.size(); ++i) menus_[i] = window.menuBar()->addMenu(titles[i]);
  toolBar_->setObjectName("tools");
  toolBar_->setMovable(false);
  // The icons are square; the rest parts them from the text.
  toolBar_->setIconSize({21, 16});
  toolBar_->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  window.setCentralWidget(new QWidget);
  auto* column = new QVBoxLayout(window.centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(centre_, 1);
  connect(centre_, &QStackedWidget::currentChanged, this, &Shell::centreChanged);
  connect(&document, &Document::statusChanged, this, &Shell::refresh);
  connect(&document, &Document::viewChanged, this, &Shell::refresh, Qt::QueuedConnection);
  connect(&document, &Document::activityChanged, this, &Shell::refresh);
  connect(&selection, &Selection::changed, this, &Shell::refresh);
  connect(&selection, &Selection::nodeChanged, this, &Shell::refresh);
}

Shell::~Shell() {
  // They refer to the document and the selection, which would go before the window's children do.
  conditions_.clear();
  qDeleteAll(panels_);
  delete window_.takeCentralWidget();
}

QAction* Shell::add(QMenu& menu, Command command) {
  // What it needs may have gone since the last refresh().
  QAction* action =
      menu.addAction(command.icon, command.text, this, [run = std::move(command.run), isPossible = command.isPossible] {
        if (!isPossible || isPossible()) run();
      });
  action->setShortcuts(command.keys);
  // Also while a floating panel has the focus.
  window_.addAction(action);
  action->setObjectName(action->iconText().remove("…"));
  action->setIconText(action->objectName());
  const QString keys = action->shortcut().toString(QKeySequence::NativeText);
  action->setToolTip(action->objectName() + (keys.isEmpty() ? "" : "  (" + keys + ")") +
                     (command.help.isEmpty() ? "" : "\n" + command.help));
  if (command.isPossible) conditions_.emplace_back(action, std::move(command.isPossible));
  return action;
}

void Shell::refresh() {
  for (const auto& [action, isPossible] : conditions_) action->setEnabled(isPossible());
}

void Shell::addPanel(QWidget* panel, const QString& title, Side side) {
  panels_.prepend(panel);
  docks_.add(panel, title, side);
}

void Shell::raise(const QWidget* panel) {
  QDockWidget* dock = Docks::dockOf(panel);
  if (!dock) return;
  dock->show();
  dock->raise();
}

void Shell::offer(const QWidget* panel) {
  QDockWidget* dock = Docks::dockOf(panel);
  if (!dock || dock->isHidden()) return;
  const auto* window = qobject_cast<QMainWindow*>(dock->parentWidget());
  const auto keepsFront = [](const QDockWidget* other) {
    return other->widget()->property("keepsFront").toBool() && isInFront(*other);
  };
  if (!window || std::ranges::none_of(window->tabifiedDockWidgets(dock), keepsFront)) dock->raise();
}

void Shell::addBanner(QWidget* banner) const {
  qobject_cast<QVBoxLayout*>(window_.centralWidget()->layout())->insertWidget(0, banner);
}

void Shell::showInCentre(QWidget* widget) const { centre_->setCurrentWidget(widget ? widget : centre_->widget(0)); }

FileKind Shell::kindToOpen(const Path& path) {
  if (kindByExtension(path) == FileKind::Rules) return FileKind::Rules;
  const FileKind kind = typeOfFile(path).kind;
  return kind == FileKind::Recipe || (kind != FileKind::Model && extensionOf(path) == ".json") ? FileKind::Recipe
                                                                                               : FileKind::Model;
}

bool Shell::mayClose() const {
  return std::ranges::all_of(closeGuards_, [](const auto& guard) { return guard(); });
}

void showError(QWidget& window, const QString& message) {
  auto* box = window.findChild<QMessageBox*>("error");
  if (!box) box = new QMessageBox(QMessageBox::Warning, "Graft", {}, QMessageBox::Ok, &window);
  box->setObjectName("error");
  box->setTextFormat(Qt::PlainText);
  box->setText(message);
  // The carets under a rule's errors need letters of one width.
  box->setFont(message.contains('^') ? codeFont(12) : textFont(13));
  box->open();
}

void askToRecover(QWidget& window, const QObject& asker, const QString& text, std::function<void()> recover,
                  std::function<void()> discard) {
  auto* box = new QMessageBox(QMessageBox::Question, "Graft", {},
                              QMessageBox::Open | QMessageBox::Discard | QMessageBox::Cancel, &window);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setTextFormat(Qt::PlainText);
  box->setText(text);
  box->button(QMessageBox::Open)->setText("&Recover");
  box->button(QMessageBox::Discard)->setText("&Discard");
  box->button(QMessageBox::Cancel)->setText("&Later");
  box->setDefaultButton(QMessageBox::Open);
  const auto answered = [recover = std::move(recover), discard = std::move(discard)](int answer) {
    if (answer == QMessageBox::Open) recover();
    if (answer == QMessageBox::Discard) discard();
  };
  QObject::connect(box, &QDialog::finished, &asker, answered, Qt::QueuedConnection);
  box->open();
}

}  // namespace graft::ui
