#pragma once

#include <QMainWindow>
#include <QMenu>
#include <QStackedWidget>
#include <QToolBar>
#include <array>

#include "ui/document/selection.h"
#include "ui/shell/docks.h"
#include "ui/shell/paths.h"
#include "ui/shell/settings.h"
#include "ui/style/icons.h"

namespace graft::ui {

class ProblemsPanel;

enum class Menu : uint8_t { File, Edit, View, Go, Rules, Run, Debug, Help };

/// Something that the user can do, from a menu, by its keys, and from the command palette.
struct Command {
  /// With `&` before its letter. Without that and `…`, it is the action's object name.
  QString text;
  QList<QKeySequence> keys;
  std::function<void()> run;
  /// Asked again whenever the document or the selection changes, and on Shell::refresh().
  std::function<bool()> isPossible;
  QIcon icon;
  /// One sentence, for its tooltip.
  QString help;
};

/// What each feature of the window plugs into, so that none knows another. Objects that use the document should have
/// the shell as their parent, or be panels: both go before the document does.
class Shell : public QObject {
  Q_OBJECT

 public:
  Shell(QMainWindow& window, Document& document, Selection& selection, Settings& settings);
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;
  ~Shell() override;

  QMainWindow& window() const { return window_; }
  Document& document() const { return document_; }
  Selection& selection() const { return selection_; }
  Settings& settings() const { return settings_; }
  Docks& docks() { return docks_; }
  ProblemsPanel& problems() const { return *problems_; }

  QMenu& menu(Menu which) const { return *menus_[static_cast<size_t>(which)]; }
  QAction* add(Menu which, Command command) { return add(menu(which), std::move(command)); }
  QAction* add(QMenu& menu, Command command);
  void addSeparator(Menu which) const { menu(which).addSeparator(); }
  QToolBar& toolBar() const { return *toolBar_; }
  /// The canvas's context menu shows it while it is possible.
  void addToGraphMenu(QAction* action) { graphActions_ << action; }
  const QList<QAction*>& graphActions() const { return graphActions_; }
  /// Asks each command whether it is possible.
  void refresh();

  void addPanel(QWidget* panel, const QString& title, Side side);
  /// Opens its dock if that is closed, and brings its tab to the front.
  static void raise(const QWidget* panel);
  /// The same, unless the user has closed it, or it would hide a panel that has the property `keepsFront`.
  static void offer(const QWidget* panel);
  /// Above the centre. It shows and hides itself.
  void addBanner(QWidget* banner) const;
  /// The first one is the graph.
  void addCentre(QWidget* widget) const { centre_->addWidget(widget); }
  /// One that was added, in place of the graph; with null, the graph again.
  void showInCentre(QWidget* widget) const;
  QWidget* centre() const { return centre_->currentWidget(); }
  bool showsGraph() const { return centre_->currentIndex() == 0; }

  /// For models, rules or recipes that are dropped or chosen.
  void setOpener(FileKind kind, std::function<void(const Path&)> open) { openers_[kind] = std::move(open); }
  /// What is neither of the others is taken for a model.
  static FileKind kindToOpen(const Path& path);
  void open(const Path& path) { openers_.at(kindToOpen(path))(path); }
  /// True if replacing the model would lose nothing, or the user discards it. Else `then` runs once they have saved.
  bool mayLeave(std::function<void()> then) const { return mayLeave_(std::move(then)); }
  void setLeaveGuard(std::function<bool(std::function<void()>)> guard) { mayLeave_ = std::move(guard); }
  /// Each is asked before the window closes, and keeps it open by returning false.
  void addCloseGuard(std::function<bool()> mayClose) { closeGuards_.push_back(std::move(mayClose)); }
  bool mayClose() const;

 Q_SIGNALS:
  void themeChanged();
  void centreChanged();
  /// For a second model. An empty path is the sample.
  void windowWanted(const graft::Path& model);
  /// The program may be ended without another word, so unsaved work has to be on disk.
  void sessionEnding();

 private:
  QMainWindow& window_;
  Document& document_;
  Selection& selection_;
  Settings& settings_;
  Docks docks_;
  std::array<QMenu*, 8> menus_{};
  QToolBar* toolBar_;
  QStackedWidget* centre_;
  ProblemsPanel* problems_;
  QList<QWidget*> panels_;
  QList<QAction*> graphActions_;
  std::vector<std::pair<QAction*, std::function<bool()>>> conditions_;
  std::map<FileKind, std::function<void(const Path&)>> openers_;
  std::vector<std::function<bool()>> closeGuards_;
  std::function<bool(std::function<void()>)> mayLeave_;
};

/// A dialog that shows its text as text. It returns at once.
void showError(QWidget& window, const QString& message);
/// Asks what to do with work that a crash left behind, and returns at once. The answer is dropped if `asker` is gone.
void askToRecover(QWidget& window, const QObject& asker, const QString& text, std::function<void()> recover,
                  std::function<void()> discard);
/// For a dialog's filter.
constexpr const char* modelPatterns = "*.onnx *.onnxtxt *.textproto *.pbtxt *.json";

}  // namespace graft::ui
