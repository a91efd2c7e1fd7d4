// The search for counterexamples in the editor, and the window that shows one.
#include "tests/ui/author.h"
#include "ui/counterexample_window.h"

namespace graft::test {
namespace {

constexpr auto wrongRule = R"(graft 1
rule root_of_square {
  match { y = Sqrt(Mul(x, x)) }
  rewrite { y = x }
}
)";

class CounterexampleTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void itIsFoundOpenedAndGoesWithTheFault() {
    constexpr int patience = 300'000;
    const TemporaryFolder folder;
    writeFile(folder.path() / "mine.graft", wrongRule);
    Author user{Path(), {.rules = {"none"}}};
    user.open(folder.path() / "mine.graft");
    const auto mark = [&] { return user.edit().noteAt(2) ? user.edit().noteAt(2)->text : QString(); };
    QTRY_COMPARE_WITH_TIMEOUT(mark(), "✗", patience);
    const size_t nodes = user.window.document().status().nodes;

    auto* gutter = user.edit().findChild<QWidget*>("gutter");
    const QRect row = user.edit().cursorRect(QTextCursor(user.edit().document()->findBlockByNumber(1)));
    QTest::mouseClick(gutter, Qt::LeftButton, {}, {gutter->width() - 8, row.center().y()});
    auto* window = static_cast<ui::CounterexampleWindow*>(user.window.findChild<QMainWindow*>("counterexample"));
    QVERIFY(window);
    const auto verdict = [&] { return window->findChild<QLabel*>("previewVerdict")->text(); };
    QTRY_VERIFY_WITH_TIMEOUT(verdict().startsWith("✗"), patience);
    QCOMPARE(window->document().status().nodes, 2U);
    QCOMPARE(user.window.document().status().nodes, nodes);
    QVERIFY(window->findChild<QTreeWidget*>("mismatch")->topLevelItemCount() > 0);
    QTRY_VERIFY_WITH_TIMEOUT(
        window->findChild<ui::CodeView*>("tracedText")->text().find("root_of_square") != std::string::npos, patience);

    user.retype("y = x }", "y = Abs(x) }");
    QTRY_VERIFY_WITH_TIMEOUT(verdict().startsWith("✓"), patience);
    QTRY_COMPARE_WITH_TIMEOUT(mark(), "✓", patience);

    // What its Why panel offers reaches the editor of the first window.
    const auto click = [&](const QString& text) {
      const auto buttons = window->findChildren<QAbstractButton*>();
      const auto found = std::ranges::find(buttons, text, &QAbstractButton::text);
      if (found != buttons.end()) (*found)->click();
      return found != buttons.end();
    };
    const auto hasText = [&](const char* part) { return user.edit().text().find(part) != std::string::npos; };
    QVERIFY(QTest::qWaitFor([&] { return window->document().isIdle() && click("Keep as example"); }, patience));
    QTRY_VERIFY_WITH_TIMEOUT(hasText("example \""), patience);
    user.retype("Sqrt(Mul(x, x))", "Sqrt(Neg(Mul(x, x)))");
    QVERIFY(QTest::qWaitFor([&] { return window->document().isIdle() && click("Fix the rule"); }, patience));
    QTRY_VERIFY_WITH_TIMEOUT(!hasText("Neg("), patience);
  }
};

GRAFT_TEST(CounterexampleTest);

}  // namespace
}  // namespace graft::test

#include "counterexample_test.moc"
