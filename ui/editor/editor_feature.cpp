// The editor's commands, and those that write rule text for the user.
#include "ui/editor/editor_feature.h"

#include <QTextBlock>

#include "core/authoring/drafts.h"
#include "core/base/algorithm.h"
#include "core/session/session.h"
#include "ui/editor/editor_panel.h"
#include "ui/editor/python_rules.h"
#include "ui/editor/text_keeper.h"

namespace graft::ui {
namespace {

class Author : public QObject {
 public:
  Author(Shell& shell, EditorPanel& editor, const QWidget& why)
      : QObject(&editor), shell_(shell), editor_(editor), why_(why) {}

  void edit(Span place) {
    editor_.attempt([&] {
      RuleTab& tab = editor_.open(*place.source);
      // The offset means nothing in a text that has changed since, but the line is a fair guess.
      const bool isSame = tab.edit().text() == place.source->text;
      const QTextCursor line(tab.edit().document()->findBlockByNumber(place.line() - 1));
      if (isSame || !line.isNull()) tab.edit().goToTop(isSame ? place.begin : tab.edit().offsetOf(line));
    });
  }

  void markShared(Span call) {
    editor_.attempt([&] {
      RuleTab& tab = editor_.open(*call.source);
      if (tab.edit().text() != call.source->text)
        fail("the text has changed since this was found; write `shared` yourself");
      insert(tab, {call.begin, "shared "}, 0);
    });
  }

  void applyFix(const Fix& fix) {
    editor_.attempt([&] { editor_.fixBarOf(editor_.open(Source{fix.file, fix.text})).apply(fix); });
  }

  void ruleFromSelection(decltype(&ruleFromNodes) write) {
    const auto work = [write, nodes = shell_.selection().nodes(), taken = takenNames()](Session& session, auto&) {
      return write(session.model(), nodes, taken);
    };
    shell_.document().query(this, Document::Kind::Question, "Writing a rule", work, [this](const Draft& draft) {
      Shell::offer(&why_);
      editor_.attempt([&] { addRule(editor_.openWritable(), draft); });
    });
  }

  void copyToMyRules(const Rule& rule, const Definitions& definitions) {
    RuleTab& tab = editor_.openMyRules();
    addRule(tab, copyOfRule(rule, definitions, tab.edit().text(), takenNames()));
  }

  void copyRuleAtCursor(RuleTab& tab) {
    editor_.attempt([&] {
      const LiveRules& live = editor_.liveRulesOf(tab);
      const Rule* rule = tab.isPython() ? tab.findChild<PythonRules*>()->ruleAtCursor() : live.ruleAtCursor();
      if (!rule) fail("put the cursor in the rule that is to be copied");
      copyToMyRules(*rule, tab.isPython() ? Definitions() : live.compiled()->definitions());
    });
  }

  void keepSite(bool shouldMatch) {
    writeExample(shell_, this, shouldMatch,
                 [this](const Rule& rule, const std::string& lines) { keepExample(rule, lines); });
  }

  void keepExample(const Rule& rule, const std::string& lines) {
    editor_.attempt([&] { addExample(rule, lines); });
  }

 private:
  std::vector<std::string> takenNames() const {
    const Snapshot& snapshot = *shell_.document().snapshot();
    std::vector<std::string> names =
        mapped(snapshot.findings, [](const FindingsPtr& findings) { return findings->rule->name; });
    append(names, mapped(snapshot.library->builtInRules(), &Rule::name));
    return names;
  }

  /// Leaves the cursor `caret` bytes into the new text.
  void insert(RuleTab& tab, const Insertion& insertion, size_t caret) {
    QTextCursor cursor = tab.edit().cursorAt(insertion.offset, insertion.offset);
    cursor.beginEditBlock();
    cursor.insertText(QString::fromStdString(insertion.text));
    cursor.endEditBlock();
    tab.edit().goToTop(insertion.offset + caret);
    editor_.liveRulesOf(tab).compileNow();
    editor_.liveRulesOf(tab).pickRule();
  }

  void addRule(RuleTab& tab, const Draft& draft) {
    const std::string old = tab.edit().text();
    const std::string text = (old.empty() || old.ends_with("\n\n") ? ""
                              : old.ends_with('\n')                ? "\n"
                                                                   : "\n\n") +
                             draft.text;
    insert(tab, {old.size(), text}, text.find("rule " + draft.name));
  }

  /// The test of a built-in rule, or of one in Python, goes into a copy of it.
  void addExample(const Rule& rule, const std::string& lines) {
    const Source& source = *rule.span.source;
    const bool needsCopy = source.builtIn || rule.python;
    RuleTab& tab = needsCopy ? editor_.openMyRules() : editor_.open(source);
    std::string name = rule.name;
    if (needsCopy) {
      const RuleFile home(rule.python ? Source() : source);
      const Draft copy = copyOfRule(rule, home.definitions(), tab.edit().text(), takenNames());
      addRule(tab, copy);
      name = copy.name;
    }
    const Insertion insertion = insertionIntoRule(tab.edit().text(), name, lines);
    insert(tab, insertion, insertion.text.find_first_not_of(" \n"));
  }

  Shell& shell_;
  EditorPanel& editor_;
  const QWidget& why_;
};

void addFileCommands(Shell& shell, EditorPanel* editor) {
  const auto canSave = [=] { return editor->currentTab() && editor->currentTab()->isWritable(); };
  shell.addSeparator(Menu::File);
  shell.add(Menu::File, {"&New rule file", {QKeySequence("Ctrl+N")}, [=] { editor->openNew(); }});
  shell.add(Menu::File, {"Open &my rules", {}, [=] { editor->attempt([=] { editor->openMyRules(); }); }});
  shell.add(Menu::File, {"Save the r&ules", {}, [=] { editor->save(*editor->currentTab(), false); }, canSave});
  shell.add(Menu::File, {"Save the rules as…", {}, [=] { editor->save(*editor->currentTab(), true); }, canSave});
  shell.setOpener(FileKind::Rules, [=](const Path& path) { editor->openChosen(path); });
  shell.addCloseGuard([=] { return editor->mayClose(); });
}

}  // namespace

void writeExample(Shell& shell, QObject* asker, bool shouldMatch,
                  const std::function<void(const Rule&, const std::string&)>& use) {
  const Rule* rule = shell.selection().findings()->rule;
  // The snapshot owns the rule.
  const auto work = [site = *shell.selection().site(), shouldMatch, rule, owner = shell.document().snapshot()](
                        Session& session, auto&) { return exampleFromSite(session.model(), site, shouldMatch, rule); };
  // An answer comes only while that snapshot is the window's.
  shell.document().query(asker, Document::Kind::Question, "Writing an example", work,
                         [rule, use](const std::string& lines) { use(*rule, lines); });
}

void addEditor(Shell& shell, Requests& requests, BreakpointStore& breakpoints, const QWidget& why) {
  auto* editor = new EditorPanel(shell, breakpoints, requests);
  new TextKeeper(shell, *editor);
  auto* author = new Author(shell, *editor, why);
  Selection* selection = &shell.selection();
  editor->onCopy = [=](RuleTab& tab) { author->copyRuleAtCursor(tab); };
  editor->openCounterexamplesWith(
      [&requests](const Counterexample& found) { Q_EMIT requests.counterexampleWanted(found); });
  addFileCommands(shell, editor);

  const auto hasText = [=] { return selection->findings() && !selection->findings()->rule->isPass; };
  const auto hasSite = [=] { return hasText() && selection->site(); };
  shell.addSeparator(Menu::Rules);
  shell.add(
      Menu::Rules,
      {"&Edit this rule", {QKeySequence("F4")}, [=] { author->edit(selection->findings()->rule->nameSpan); }, hasText});
  const auto offer = [=] { return editor->currentTab() ? editor->fixBarOf(*editor->currentTab()).offer() : nullptr; };
  shell.add(Menu::Rules, {"&Fix this rule",
                          {QKeySequence("Alt+Return")},
                          [=] { author->applyFix(*offer()); },
                          [=] { return offer() != nullptr; },
                          {},
                          "Takes the first fix that the editor offers for the rule at the cursor."});
  shell.addToGraphMenu(shell.add(Menu::Rules, {"Rule from &selection",
                                               {QKeySequence("Ctrl+Shift+N")},
                                               [=] { author->ruleFromSelection(ruleFromNodes); },
                                               [=] { return !selection->nodes().empty(); },
                                               {},
                                               "Writes a pattern that matches the selected nodes."}));
  shell.addToGraphMenu(shell.add(
      Menu::Rules, {"&Operator from selection",
                    {},
                    [=] { author->ruleFromSelection(operatorFromNodes); },
                    [=] { return !selection->nodes().empty(); },
                    {},
                    "Declares an operator with the selected nodes as its body, and writes the rule that fuses them."}));
  shell.addToGraphMenu(shell.add(Menu::Rules, {"Keep as e&xample",
                                               {},
                                               [=] { author->keepSite(true); },
                                               hasSite,
                                               {},
                                               "Adds this site to its rule, as a test that must match."}));
  shell.addToGraphMenu(shell.add(Menu::Rules, {"Keep as &counterexample",
                                               {},
                                               [=] { author->keepSite(false); },
                                               hasSite,
                                               {},
                                               "Adds this site to its rule, as a test that must not match."}));

  QObject::connect(&requests, &Requests::editWanted, author, &Author::edit);
  QObject::connect(&requests, &Requests::sharedWanted, author, &Author::markShared);
  QObject::connect(&requests, &Requests::fixWanted, author, &Author::applyFix);
  QObject::connect(&requests, &Requests::exampleWanted, author, &Author::keepSite);
  QObject::connect(&requests, &Requests::insertionWanted, author, &Author::keepExample);
  QObject::connect(&requests, &Requests::previewWanted, editor, &EditorPanel::bringUp);
}

}  // namespace graft::ui
