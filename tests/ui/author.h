// A user of the editor and the debugger.
#pragma once

#include <QSlider>
#include <QTextBlock>
#include <QTreeWidget>

#include "core/base/text.h"
#include "tests/ui/user.h"
#include "ui/editor/editor_panel.h"

namespace graft::test {

class Author : public User {
 public:
  using User::User;

  ui::EditorPanel& editor() const { return *static_cast<ui::EditorPanel*>(find<QWidget>("editor")); }
  ui::RuleTab& tab() const { return *editor().currentTab(); }
  ui::RuleEdit& edit() const { return tab().edit(); }
  std::string label(const char* name) const { return find<QLabel>(name)->text().toStdString(); }
  std::string status() const { return tab().findChild<QLabel*>("ruleStatus")->text().toStdString(); }

  int matches(const QString& rule) const { return counts(rule).section('/', 0, 0).toInt(); }

  /// Until the window has followed the text.
  void settle() {
    QVERIFY(QTest::qWaitFor([&] { return editor().liveRulesOf(tab()).compiled() != nullptr; }, 600'000));
    wait();
  }
  void open(const Path& rules) {
    drop(rules);
    settle();
  }

  /// Key by key, to whatever has the keyboard.
  void type(const QString& text) const {
    for (const QChar key : text) {
      QWidget* target = QApplication::activePopupWidget() ? QApplication::activePopupWidget() : &edit();
      key == '\n' ? QTest::keyClick(target, Qt::Key_Return) : QTest::keyClick(target, key.toLatin1());
    }
  }
  /// Selects the first `old`, and types over it.
  void retype(const std::string& old, const QString& text) {
    const size_t offset = edit().text().find(old);
    QVERIFY2(offset != std::string::npos, old.c_str());
    edit().setTextCursor(edit().cursorAt(offset, offset + old.size()));
    type(text);
    settle();
  }

  /// The gutter's notes, as "line:note", without those of the search for counterexamples, which come when they will.
  std::string notes() const {
    std::vector<std::string> all;
    for (int line = 1; line <= edit().blockCount(); ++line) {
      const bool isHeading = edit().document()->findBlockByNumber(line - 1).text().startsWith("rule ");
      if (const auto* note = edit().noteAt(line); note && !isHeading)
        all.push_back(fmt::format("{}:{}", line, note->text.toStdString()));
    }
    return join(all, " ");
  }
  static void clickGutter(const ui::CodeView& view, int line) {
    const QRect row = view.cursorRect(QTextCursor(view.document()->findBlockByNumber(line - 1)));
    QTest::mouseClick(view.findChild<QWidget*>("gutter"), Qt::LeftButton, {}, {8, row.center().y()});
  }

  /// Clicks a node of the canvas, after bringing it into view.
  void clickNode(const std::string& value, Qt::KeyboardModifiers modifiers = {}) {
    if (placeOf(value).isNull()) run("Expand everything");
    canvas().centreOn(canvas().toScene(placeOf(value)));
    QTest::mouseClick(&canvas(), Qt::LeftButton, modifiers, placeOf(value));
    wait();
  }

  /// The rows under a heading of the debugger's state, as "a=p b=q".
  std::string state(const QString& heading) const {
    std::vector<std::string> rows;
    for (const QTreeWidgetItem* section : find<QTreeWidget>("state")->findItems(heading, Qt::MatchExactly)) {
      for (int i = 0; i < section->childCount(); ++i) {
        const QTreeWidgetItem* item = section->child(i);
        rows.push_back((item->text(0) + (item->text(1).isEmpty() ? "" : "=" + item->text(1))).toStdString());
      }
    }
    return join(rows, " ");
  }
  /// The token that the debugger lights up.
  std::string token() const {
    const auto* view = find<ui::CodeView>("tracedText");
    const ui::CodeView::Emphasis last = view->emphases("step").back();
    return view->text().substr(last.begin, last.end - last.begin);
  }
  /// The titles of the boxes that a view marks so.
  static std::string marked(const ui::GraphView& view, Tint tint) {
    std::vector<std::string> titles;
    for (const Box& box : view.scene().picture().boxes) {
      const auto mark = view.highlights().marks.nodes.find(box.node);
      if (box.kind != Box::Kind::Output && mark != view.highlights().marks.nodes.end() && mark->second.tint == tint)
        titles.push_back(box.face->title);
    }
    return join(titles, " ");
  }
};

}  // namespace graft::test
