#include "ui/editor/editor_panel.h"

#include <QFileDialog>
#include <QMessageBox>
#include <QSplitter>
#include <QToolButton>

#include "core/rules/parser.h"
#include "ui/editor/preview_pane.h"
#include "ui/editor/python_rules.h"
#include "ui/shell/tall_panel.h"

namespace graft::ui {
namespace {

constexpr auto fileFilter = "Rules (*.graft);;All files (*)";

std::string emptyFile() { return fmt::format("graft {}\n\n", languageVersion); }

}  // namespace

EditorPanel::EditorPanel(Shell& shell, BreakpointStore& breakpoints, Requests& requests)
    : shell_(shell), breakpoints_(breakpoints) {
  setObjectName("editor");
  tabs_->setObjectName("ruleTabs");
  tabs_->setMovable(true);
  tabs_->setDocumentMode(true);
  tabs_->tabBar()->setDrawBase(false);
  auto* tools = new QWidget;
  auto* row = new QHBoxLayout(tools);
  row->setContentsMargins(0, 0, 8, 4);
  QPushButton* saver = button("Save rules", [this] { save(*currentTab(), false); });
  for (QPushButton* tool : {button("New", [this] { openNew(); }), button("Open…", [this] { chooseFile(); }), saver,
                            button("Find", [this] { currentTab()->find(); })}) {
    tool->setFlat(true);
    row->addWidget(tool);
  }
  tabs_->setCornerWidget(tools);
  pages_->addWidget(makeWelcome());
  pages_->addWidget(tabs_);

  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->addWidget(pages_);
  auto* preview = new PreviewPane(shell.document(), shell.selection(), &requests);
  splitter->addWidget(preview);
  splitter->setSizes({5800, 4200});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->addWidget(splitter);

  shell.addPanel(this, "Editor", Side::Bottom);
  followFront(*this, [preview] { preview->refresh(); });

  connect(tabs_, &QTabWidget::currentChanged, this, [this, saver] {
    pages_->setCurrentIndex(currentTab() ? 1 : 0);
    saver->setEnabled(currentTab() && currentTab()->isWritable());
    if (currentTab()) liveRulesOf(*currentTab()).compile();
    shell_.refresh();
  });
}

// The tabs refer to the compile service, and their going must not reach a panel that is half gone.
EditorPanel::~EditorPanel() {
  compiler_.thread.quit();
  tabs_->disconnect(this);
  delete tabs_;
}

QWidget* EditorPanel::makeWelcome() {
  auto* page = new QWidget;
  page->setObjectName("page");
  auto* column = new QVBoxLayout(page);
  column->setContentsMargins(14, 10, 14, 10);
  column->addWidget(
      paragraph("Write rules here, and their matches follow as you type. To start from the graph, select "
                "nodes and choose Rules › Rule from selection.",
                Tone::Faint));
  auto* row = new QHBoxLayout;
  row->addWidget(button("My rules", [this] { attempt([this] { openMyRules(); }); }));
  row->addWidget(button("New file", [this] { openNew(); }));
  row->addWidget(button("Open a file…", [this] { chooseFile(); }));
  row->addStretch();
  column->addLayout(row);
  column->addStretch();
  return page;
}

void EditorPanel::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    showError(shell_.window(), sentence(error.what()));
  }
}

std::vector<RuleTab*> EditorPanel::allTabs() const {
  std::vector<RuleTab*> all(tabs_->count());
  for (int i = 0; i < tabs_->count(); ++i) all[i] = static_cast<RuleTab*>(tabs_->widget(i));
  return all;
}

RuleTab* EditorPanel::tabOf(const std::string& name) const {
  const std::vector<RuleTab*> all = allTabs();
  const auto found = std::ranges::find(all, name, &RuleTab::name);
  return found == all.end() ? nullptr : *found;
}

std::map<std::string, std::string> EditorPanel::unsavedTexts() const {
  std::map<std::string, std::string> texts;
  for (const RuleTab* tab : allTabs()) {
    if (tab->isModified()) texts[tab->name()] = tab->edit().text();
  }
  return texts;
}

RuleTab& EditorPanel::add(const Source& source, bool isUntitled) {
  auto* tab = new RuleTab(source, isUntitled);
  LiveRules* live = live_[tab] = new LiveRules(shell_, compiler_, *tab, [this] { return unsavedTexts(); });
  if (tab->isPython()) new PythonRules(shell_, *tab);
  fixBars_[tab] = new FixBar(shell_, *tab, *live);
  breakpoints_.mirror(tab->edit(), [tab] { return tab->name(); });
  connect(tab, &RuleTab::renamed, this, [this, tab](const std::string& oldName) {
    breakpoints_.change([&](Breakpoints& all) {
      std::erase_if(all.lines, [&](const Breakpoints::Line& line) { return line.file == oldName; });
      for (const int number : tab->edit().breakpoints()) all.lines.insert({tab->name(), number});
    });
  });
  const auto showTitle = [this, tab] {
    tabs_->setTabText(tabs_->indexOf(tab), tab->title().replace('&', "&&"));
    tabs_->setTabToolTip(tabs_->indexOf(tab), tooltip(tab->isBuiltIn()    ? "Built in"
                                                      : tab->isUntitled() ? "Not saved yet"
                                                                          : qt(tab->name())));
  };
  connect(tab, &RuleTab::titleChanged, this, showTitle);
  connect(tab, &RuleTab::saveWanted, this, [this, tab] { save(*tab, false); });
  connect(tab, &RuleTab::closeWanted, this, [this, tab] { close(*tab); });
  connect(tab, &RuleTab::copyWanted, this, [this, tab] { onCopy(*tab); });
  connect(live, &LiveRules::showWanted, this, [this, tab] { show(*tab); });
  auto* closer = new QToolButton;
  closer->setIcon(iconOf(Icon::Close));
  closer->setIconSize({12, 12});
  closer->setAutoRaise(true);
  closer->setToolTip("Close  (Ctrl+W)");
  connect(closer, &QToolButton::clicked, tab, &RuleTab::closeWanted);
  tabs_->tabBar()->setTabButton(tabs_->addTab(tab, {}), QTabBar::RightSide, closer);
  showTitle();
  return show(*tab);
}

void EditorPanel::bringUp() { raiseTall(shell_, *this); }

RuleTab& EditorPanel::show(RuleTab& tab) {
  bringUp();
  tabs_->setCurrentWidget(&tab);
  tab.setFocus();
  return tab;
}

RuleTab& EditorPanel::open(const Path& path) {
  const std::string name = identityOf({path.string()});
  RuleTab* tab = tabOf(name);
  return tab ? show(*tab) : add({name, readRuleText(path)}, false);
}

RuleTab& EditorPanel::open(const Source& source) {
  if (RuleTab* tab = tabOf(identityOf(source))) return show(*tab);
  if (source.builtIn) return add(source, false);
  if (std::error_code ignored; !std::filesystem::exists(source.name, ignored)) fail("this rule stands in no file");
  return open(Path(source.name));
}

RuleTab& EditorPanel::openNew() {
  for (int number = 1;; ++number) {
    const std::string name = identityOf({fmt::format("untitled{}.graft", number == 1 ? "" : std::to_string(number))});
    if (std::error_code ignored; tabOf(name) || std::filesystem::exists(name, ignored)) continue;
    RuleTab& tab = add({name, emptyFile()}, true);
    tab.edit().moveCursor(QTextCursor::End);
    return tab;
  }
}

RuleTab& EditorPanel::openMyRules() {
  const std::string name = identityOf({(shell_.settings().folder() / "my_rules.graft").string()});
  std::error_code ignored;
  return tabOf(name) || std::filesystem::exists(name, ignored) ? open(Path(name)) : add({name, emptyFile()}, false);
}

RuleTab& EditorPanel::openWritable() {
  return currentTab() && currentTab()->isWritable() ? show(*currentTab()) : openMyRules();
}

void EditorPanel::openWithText(const Path& path, bool isUntitled, const std::string& text) {
  const RuleTab* tab = nullptr;
  try {
    tab = isUntitled ? &openNew() : &open(path);
  } catch (const Error&) {
    tab = &add({path.string(), emptyFile()}, false);
  }
  tab->edit().replaceText(text);
  tab->edit().document()->setModified(true);
}

void EditorPanel::openChosen(const Path& path) {
  attempt([&] {
    if (!open(path).isPython()) return;
    python::trustOrigin(path.string());
    shell_.document().changeRules([file = path.string()](RuleChoice& choice) {
      const auto isIt = [&](const std::string& item) { return identityOf({item}) == identityOf({file}); };
      if (std::ranges::none_of(choice.rules, isIt)) choice.prefer(file);
    });
  });
}

void EditorPanel::chooseFile() {
  for (const QString& name :
       QFileDialog::getOpenFileNames(this, "Open rules", {}, "Rules (*.graft *.py);;All files (*)"))
    openChosen(pathOf(name));
}

bool EditorPanel::save(RuleTab& tab, bool asksForName) {
  if (!tab.isWritable()) return false;
  Path path = tab.name();
  if (asksForName || tab.isUntitled()) {
    QFileDialog dialog(this, "Save rules", dialogPathOf(path), fileFilter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("graft");
    if (dialog.exec() != QDialog::Accepted) return false;
    path = pathOf(dialog.selectedFiles().first());
  }
  bool saved = false;
  attempt([&] {
    if (const RuleTab* other = tabOf(identityOf({path.string()})); other && other != &tab)
      fail("{} is open in another tab; close that first", path.string());
    if (python::isFile(path.string())) fail("{} would be taken for Python; end its name in .graft", path.string());
    tab.saveAs(path, shell_.document().status().filesInUse);
    saved = true;
  });
  return saved;
}

bool EditorPanel::mayClose(RuleTab& tab) {
  if (!tab.isModified()) return true;
  show(tab);
  QMessageBox box(QMessageBox::Question, "Graft",
                  qt(fmt::format("Save the changes to {}?", Path(tab.name()).filename().string())),
                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, this);
  box.setTextFormat(Qt::PlainText);
  const int answer = box.exec();
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(tab, false));
}

bool EditorPanel::mayClose() {
  return std::ranges::all_of(allTabs(), [this](RuleTab* tab) { return mayClose(*tab); });
}

void EditorPanel::close(RuleTab& tab) {
  if (!mayClose(tab)) return;
  // The tab lingers until it is deleted, and files that import it must not get its discarded text.
  tab.edit().document()->setModified(false);
  liveRulesOf(tab).withdraw(tab.name());
  tabs_->removeTab(tabs_->indexOf(&tab));
  delete fixBars_.extract(&tab).mapped();
  delete live_.extract(&tab).mapped();
  tab.deleteLater();
}

}  // namespace graft::ui
