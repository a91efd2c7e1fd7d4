#include "ui/canvas/graph_feature.h"

#include <QFileDialog>

#include "core/base/algorithm.h"
#include "ui/canvas/copying.h"
#include "ui/canvas/graph_pane.h"
#include "ui/canvas/picture_export.h"
#include "ui/style/controls.h"

namespace graft::ui {
namespace {

/// The commands that concern the graph in view.
class GraphCommands : public QObject {
 public:
  GraphCommands(Shell& shell, GraphPane& pane)
      : QObject(&shell),
        shell_(shell),
        document_(shell.document()),
        selection_(shell.selection()),
        canvas_(pane.canvas()) {
    zoomActions_ = addZooming();
    addGroups();
    addIsolation();
    const QList<QAction*> navigation = addNavigation();
    shell_.addSeparator(Menu::View);
    addSwitch("Match &frames", "canvas/frames", true, [this](bool on) { canvas_.setShowsSites(on); });
    QAction* key = addSwitch("&Key", "canvas/key", false, [&pane](bool on) { pane.setShowsKey(on); });
    key->setToolTip("What the colours and signs mean");
    pane.addButtons(navigation, addSiteSteps() + QList{groupActions_[0]} + zoomActions_ + QList{key});
    addCopying(shell, canvas_);
    addExports();
    connect(&canvas_, &Canvas::placeChanged, &shell, &Shell::refresh);
    connect(&canvas_, &Canvas::menuWanted, this, &GraphCommands::showMenu);
  }

  const QList<QAction*>& groupActions() const { return groupActions_; }

 private:
  const std::vector<Module>& modules() const { return canvas_.scene().picture().modules; }
  std::function<bool()> hasGraph() const {
    return [this] { return !canvas_.scene().isEmpty(); };
  }

  QList<QAction*> addZooming() {
    QAction* in = shell_.add(Menu::View, {"Zoom &in",
                                          {QKeySequence::ZoomIn, QKeySequence("Ctrl+=")},
                                          [this] { canvas_.zoomBy(1.25); },
                                          hasGraph(),
                                          iconOf(Icon::ZoomIn)});
    QAction* out = shell_.add(
        Menu::View,
        {"Zoom &out", {QKeySequence::ZoomOut}, [this] { canvas_.zoomBy(0.8); }, hasGraph(), iconOf(Icon::ZoomOut)});
    shell_.add(Menu::View,
               {"&Actual size", {QKeySequence("Ctrl+0")}, [this] { canvas_.zoomBy(1 / canvas_.zoom()); }, hasGraph()});
    const auto fit = [this] {
      canvas_.notePlace();
      canvas_.fit();
    };
    return {out, in,
            shell_.add(Menu::View, {"&Whole graph", {QKeySequence("Ctrl+9")}, fit, hasGraph(), iconOf(Icon::Fit)})};
  }

  void closeOnly(Framing::Closed closed) {
    document_.reframe([scene = document_.scene(), closed](Framing& framing) {
      framing.closeOnly(scene->picture().modules, closed);
      if (closed == Framing::Closed::None) framing.collapsedRules.clear();
    });
  }

  /// One that is closed already gives way to the one around it.
  ModuleId moduleToClose() const {
    for (const ModuleId module : outwardsFrom(modules(), canvas_.currentModule())) {
      if (canvas_.isOpen(module) && isGroup(modules(), module)) return module;
    }
    return {};
  }

  /// A switch that is remembered.
  QAction* addSwitch(const QString& text, const QString& key, bool isOn, const std::function<void(bool)>& set) {
    QSettings& store = shell_.settings().store();
    QAction* action = shell_.add(Menu::View, {text, {}, [] {}});
    action->setCheckable(true);
    action->setChecked(store.value(key, isOn).toBool());
    set(action->isChecked());
    connect(action, &QAction::toggled, this, [&store, key, set](bool on) {
      store.setValue(key, on);
      set(on);
    });
    return action;
  }

  void toggleMatchBoxes() {
    document_.reframe([rule = selection_.findings()->rule->name](Framing& framing) {
      if (framing.collapsedRules.erase(rule) == 0) framing.collapsedRules.insert(rule);
    });
  }

  void addGroups() {
    shell_.addSeparator(Menu::View);
    shell_.addToGraphMenu(shell_.add(Menu::View, {"&Collapse this group",
                                                  {QKeySequence("Ctrl+[")},
                                                  [this] { canvas_.setOpen(moduleToClose(), false); },
                                                  [this] { return static_cast<bool>(moduleToClose()); }}));
    shell_.addToGraphMenu(shell_.add(
        Menu::View,
        {"&Expand this group",
         {QKeySequence("Ctrl+]")},
         [this] { canvas_.setOpen(selection_.module(), true); },
         [this] { return selection_.module().index < modules().size() && !canvas_.isOpen(selection_.module()); }}));
    const auto hasModules = [this] { return !partsOf(modules(), {}).empty(); };
    const auto hasRepeats = [this] {
      return std::ranges::any_of(modules(),
                                 [](const Module& item) { return item.kind == Module::Kind::Stack && item.parts > 1; });
    };
    const auto overview = [this] {
      canvas_.notePlace();
      document_.showOverview();
    };
    using enum Framing::Closed;
    groupActions_ = {
        shell_.add(Menu::View, {"&Overview",
                                {QKeySequence("Ctrl+8")},
                                overview,
                                hasGraph(),
                                iconOf("M3 2h10v3.5H3zM3 10.5h10V14H3zM8 5.5v5"),
                                "Shows the architecture at a glance, as when the model was opened."}),
        shell_.add(Menu::View, {"Collapse a&ll groups",
                                {QKeySequence("Ctrl+{")},
                                [this] { closeOnly(All); },
                                hasModules,
                                iconOf(Icon::Collapse)}),
        shell_.add(Menu::View, {"Collapse &repeated layers",
                                {},
                                [this] { closeOnly(Repeats); },
                                hasRepeats,
                                iconOf("M3 2.5h10v5H3zM3 10.5h10M3 13.5h10"),
                                "Opens all else, and the first of each stack."}),
        shell_.add(Menu::View, {"E&xpand everything",
                                {QKeySequence("Ctrl+}")},
                                [this] { closeOnly(None); },
                                [=, this] { return hasModules() || !canvas_.framing().collapsedRules.empty(); },
                                iconOf(Icon::Expand)})};
    QAction* boxes =
        shell_.add(Menu::View, {"This rule's &matches as boxes",
                                {QKeySequence("Ctrl+M")},
                                [this] { toggleMatchBoxes(); },
                                [this] { return selection_.findings() && !selection_.findings()->matches.empty(); }});
    boxes->setCheckable(true);
    shell_.addToGraphMenu(boxes);
    const auto check = [this, boxes] {
      boxes->setChecked(selection_.findings() &&
                        canvas_.framing().collapsedRules.contains(selection_.findings()->rule->name));
    };
    connect(&canvas_, &Canvas::placeChanged, this, check);
    connect(&selection_, &Selection::changed, this, check);
  }

  void isolate(Isolation::Kind kind) {
    const Scene& scene = canvas_.scene();
    document_.isolate(kind, selection_.module() ? scene.nodesIn(selection_.module()) : selection_.nodes());
  }

  void addIsolation() {
    shell_.addSeparator(Menu::View);
    const auto hasSubject = [this] { return selection_.node() || selection_.module(); };
    using enum Isolation::Kind;
    for (const auto& [text, keys, kind] : {std::tuple("Only its &neighbourhood", "Ctrl+I", Around),
                                           {"Only what is &upstream", "Ctrl+U", Upstream},
                                           {"Only what is &downstream", "Ctrl+D", Downstream}}) {
      shell_.addToGraphMenu(
          shell_.add(Menu::View, {text, {QKeySequence(keys)}, [this, chosen = kind] { isolate(chosen); }, hasSubject}));
    }
    shell_.addToGraphMenu(shell_.add(Menu::View, {"&Show every node",
                                                  {QKeySequence("Ctrl+Shift+I")},
                                                  [this] { document_.show(canvas_.framing().graph); },
                                                  [this] { return canvas_.framing().isolation.has_value(); }}));
  }

  GraphId innerGraph() const {
    const auto box = canvas_.scene().boxOf(selection_.node());
    return canvas_.scene().shows(selection_.node()) ? canvas_.scene().box(*box).face->inner : GraphId();
  }

  QList<QAction*> addNavigation() {
    QAction* back = shell_.add(Menu::Go, {"&Back",
                                          {QKeySequence("Alt+Left"), Qt::Key_Back},
                                          [this] { canvas_.go(false); },
                                          [this] { return canvas_.canGo(false); },
                                          iconOf(Icon::Back)});
    QAction* forward = shell_.add(Menu::Go, {"&Forward",
                                             {QKeySequence("Alt+Right"), Qt::Key_Forward},
                                             [this] { canvas_.go(true); },
                                             [this] { return canvas_.canGo(true); },
                                             iconOf(Icon::Forward)});
    shell_.addToGraphMenu(shell_.add(Menu::Go, {"&Enter the body",
                                                {QKeySequence("Alt+Down")},
                                                [this] { document_.show(innerGraph()); },
                                                [this] { return static_cast<bool>(innerGraph()); }}));
    shell_.add(Menu::Go, {"&Leave the body",
                          {QKeySequence("Alt+Up")},
                          [this] { document_.show(document_.view()->trail.rbegin()[1].graph); },
                          [this] { return document_.view() && document_.view()->trail.size() > 1; }});
    shell_.addSeparator(Menu::Go);
    return {back, forward};
  }

  QList<QAction*> addSiteSteps() {
    QAction* next = shell_.add(Menu::Go, {"&Next site",
                                          {QKeySequence("F8")},
                                          [this] { selection_.stepThroughSites(true); },
                                          hasGraph(),
                                          iconOf(Icon::Down)});
    return {shell_.add(Menu::Go, {"&Previous site",
                                  {QKeySequence("Shift+F8")},
                                  [this] { selection_.stepThroughSites(false); },
                                  hasGraph(),
                                  iconOf(Icon::Up)}),
            next};
  }

  void exportArea(const QRectF& area) {
    QFileDialog dialog(&shell_.window(), "Export a picture", "graph", "SVG pictures (*.svg);;PNG pictures (*.png)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("svg");
    connect(&dialog, &QFileDialog::filterSelected, this,
            [&](const QString& filter) { dialog.setDefaultSuffix(filter.left(3).toLower()); });
    if (dialog.exec() != QDialog::Accepted) return;
    const QString path = dialog.selectedFiles().value(0);
    try {
      exportPicture(canvas_, area, pathOf(path), document_.status().filesInUse);
      Q_EMIT document_.remarked("Wrote " + path);
    } catch (const std::exception& error) {
      showError(shell_.window(), sentence(error.what()));
    }
  }

  void addExports() {
    shell_.addSeparator(Menu::File);
    shell_.add(Menu::File, {"Export the &view as a picture…",
                            {},
                            [this] { exportArea(canvas_.visibleArea()); },
                            hasGraph(),
                            iconOf(Icon::Picture)});
    shell_.addToGraphMenu(shell_.add(Menu::File, {"Export the se&lection as a picture…",
                                                  {},
                                                  [this] { exportArea(selectedArea(canvas_, selection_)); },
                                                  [this] { return !selectedArea(canvas_, selection_).isEmpty(); }}));
  }

  void showMenu(QPoint onScreen) {
    auto* menu = new QMenu(&canvas_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const QList<QAction*>& group : {shell_.graphActions(), groupActions_, zoomActions_}) {
      for (QAction* action : group) {
        if (action->isEnabled()) menu->addAction(action);
      }
      menu->addSeparator();
    }
    menu->popup(onScreen);
  }

  Shell& shell_;
  Document& document_;
  Selection& selection_;
  Canvas& canvas_;
  QList<QAction*> groupActions_, zoomActions_;
};

}  // namespace

GraphFeature addGraph(Shell& shell) {
  auto* pane = new GraphPane(shell.document(), shell.selection());
  shell.addCentre(pane);
  const auto* commands = new GraphCommands(shell, *pane);
  pane->canvas().setFocus();
  return {pane->canvas(), commands->groupActions()};
}

}  // namespace graft::ui
