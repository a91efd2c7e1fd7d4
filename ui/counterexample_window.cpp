#include "ui/counterexample_window.h"

#include <QClipboard>
#include <QScreen>

#include "core/base/algorithm.h"
#include "core/session/session.h"
#include "ui/canvas/graph_feature.h"
#include "ui/debugger/debugger_feature.h"
#include "ui/editor/editor_feature.h"
#include "ui/editor/preview_pane.h"
#include "ui/inspector/inspector_feature.h"
#include "ui/rules/rules_feature.h"
#include "ui/shell/problems_panel.h"
#include "ui/shell/tall_panel.h"

namespace graft::ui {
namespace {

/// Of the user's files that a rule comes from or imports, by name.
std::map<std::string, std::string> textsOf(const Rule& rule) {
  std::vector<const Source*> sources{rule.span.source};
  std::map<std::string, std::string> texts;
  for (size_t i = 0; i < sources.size(); ++i) {
    if (!sources[i]->builtIn) texts[sources[i]->name] = sources[i]->text;
    for (const auto& [written, imported] : sources[i]->imports) addOnce(sources, imported);
  }
  return texts;
}

}  // namespace

CounterexampleWindow::CounterexampleWindow(Shell& owner, Requests& ownersRequests, Counterexample counterexample)
    : QMainWindow(&owner.window()), owner_(owner), counterexample_(std::move(counterexample)) {
  setObjectName("counterexample");
  setAttribute(Qt::WA_DeleteOnClose);
  setContextMenuPolicy(Qt::NoContextMenu);
  setWindowTitle(qt("A counterexample to " + counterexample_.rule + " — Graft"));
  addFeatures(ownersRequests);
  resize(QSize(1360, 860).boundedTo(screen()->availableSize()));
  connect(&document_, &Document::failed, this, [this](const QString& message) { showError(*this, message); });
  connect(&owner, &Shell::themeChanged, &shell_, &Shell::themeChanged);
  connect(&owner.document(), &Document::snapshotChanged, this, &CounterexampleWindow::followRule);
  connect(&selection_, &Selection::changed, this, [this] {
    if (selection_.site() && !std::exchange(traced_, true)) Q_EMIT requests_.traceWanted();
  });

  const Path file = settings_.folder() / "counterexample.onnx";
  document_.command("Opening", [file, bytes = counterexample_.model](Session& session, auto&) {
    writeFile(file, bytes);
    session.open(file);
  });
  followRule();
  if (texts_.empty()) useTexts({{counterexample_.file, counterexample_.text}});
}

void CounterexampleWindow::addFeatures(Requests& ownersRequests) {
  shell_.add(Menu::File, {"&Close", {QKeySequence::Close}, [this] { close(); }});
  preview_ = new QWidget;
  auto* pane = new PreviewPane(document_, selection_);
  auto* column = new QVBoxLayout(preview_);
  column->setContentsMargins({});
  column->addWidget(pane);
  preview_->setProperty("keepsFront", true);
  shell_.addPanel(preview_, "Preview", Side::Right);
  followFront(*preview_, [pane] { pane->refresh(); });
  addRules(shell_, requests_);
  const GraphFeature graph = addGraph(shell_);
  addInspector(shell_);
  addDebugger(shell_, requests_, breakpoints_, graph.canvas);
  shell_.addPanel(&shell_.problems(), "Problems", Side::Bottom);
  shell_.addBanner(makeBanner());
  shell_.menu(Menu::Help).menuAction()->setVisible(false);

  connect(&requests_, &Requests::previewWanted, this, [this] { Shell::raise(preview_); });
  connect(&requests_, &Requests::editWanted, &ownersRequests, &Requests::editWanted);
  connect(&requests_, &Requests::sharedWanted, &ownersRequests, &Requests::sharedWanted);
  connect(&requests_, &Requests::fixWanted, &ownersRequests, &Requests::fixWanted);
  // The site is this window's, and the editor the other's.
  connect(&requests_, &Requests::exampleWanted, this, [this, &ownersRequests](bool shouldMatch) {
    writeExample(shell_, this, shouldMatch, [&ownersRequests](const Rule& rule, const std::string& lines) {
      Q_EMIT ownersRequests.insertionWanted(rule, lines);
    });
  });
}

QWidget* CounterexampleWindow::makeBanner() {
  auto* banner = new QFrame;
  banner->setObjectName("banner");
  auto* row = new QHBoxLayout(banner);
  row->setContentsMargins(14, 6, 10, 6);
  row->addWidget(new ElidedLabel("A counterexample. It follows your edits.", Tone::Near), 1);
  row->addWidget(button("Copy as an example", [this] {
    QGuiApplication::clipboard()->setText(QString::fromStdString(counterexample_.example + "\n"));
  }));
  return banner;
}

void CounterexampleWindow::followRule() {
  const std::shared_ptr<const Snapshot>& snapshot = owner_.document().snapshot();
  const LiveFindings* findings = snapshot ? snapshot->findingsOf(counterexample_.rule) : nullptr;
  if (findings && findings->rule->span.source->name == counterexample_.file) useTexts(textsOf(*findings->rule));
}

void CounterexampleWindow::useTexts(std::map<std::string, std::string> texts) {
  if (texts == texts_) return;
  texts_ = std::move(texts);
  selection_.pickSiteLater(counterexample_.rule, {});
  document_.command("Reading rules", [texts = texts_, file = counterexample_.file](Session& session, auto&) {
    session.setRuleTexts(texts, {.rules = {file}});
  });
}

void CounterexampleWindow::showEvent(QShowEvent* /*event*/) {
  if (std::exchange(arranged_, true)) return;
  shell_.docks().reset();
  // The graph is small, and the rules are listed in the other window.
  for (QDockWidget* dock : findChildren<QDockWidget*>(Qt::FindDirectChildrenOnly)) {
    if (dockWidgetArea(dock) == Qt::LeftDockWidgetArea) dock->hide();
  }
  resizeDocks({Docks::dockOf(preview_)}, {width() * 3 / 5}, Qt::Horizontal);
}

}  // namespace graft::ui
