// A user who clicks, types and runs commands at random, and never waits for a job to end.
// GRAFT_RANDOM_USERS=N tries so many seeds.
#include <QAbstractItemView>
#include <future>

#include "core/base/algorithm.h"
#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/report/json.h"
#include "core/session/session.h"
#include "core/verify/inputs.h"
#include "tests/ui/user.h"

namespace graft::test {
namespace {

class RandomUser : public User {
 public:
  RandomUser(const Path& model, const Path& settings, int seed) : User(model, {}, settings), random_(seed) {
    QObject::connect(&doorman_, &QTimer::timeout, &window, [this] { answerDialogs(); });
    doorman_.start(1);
  }

  void act() {
    const int64_t kind = random_.between(0, 19);
    if (kind < 7) {
      runCommand();
    } else if (kind < 11) {
      clickWidget();
    } else if (kind < 14) {
      clickAnyRow();
    } else if (kind < 17) {
      clickGraph();
    } else {
      pressKeys();
    }
    QTest::qWait(static_cast<int>(random_.between(0, 3) == 0 ? random_.between(1, 40) : 0));
  }

 private:
  template <class Items>
  auto oneOf(const Items& items) {
    return items[random_.between(0, std::ssize(items) - 1)];
  }

  template <class Widget>
  Widget* anyVisible() {
    QList<Widget*> all = window.findChildren<Widget*>();
    all.removeIf([](const Widget* each) {
      return !each->isVisible() || each->visibleRegion().isEmpty() || qobject_cast<QDialog*>(each->window());
    });
    return all.isEmpty() ? nullptr : oneOf(all);
  }

  void clickIn(QWidget& widget, const QRect& area) {
    const QPoint point(static_cast<int>(random_.between(area.left(), area.right())),
                       static_cast<int>(random_.between(area.top(), area.bottom())));
    const auto keys = oneOf(std::array{Qt::NoModifier, Qt::NoModifier, Qt::ShiftModifier, Qt::ControlModifier});
    // Through the window, as a real click goes: the widget may not outlive the press.
    QWindow* target = widget.window()->windowHandle();
    const QPoint place = widget.mapTo(widget.window(), point);
    random_.between(0, 5) == 0 ? QTest::mouseDClick(target, Qt::LeftButton, keys, place)
                               : QTest::mouseClick(target, Qt::LeftButton, keys, place);
  }

  void runCommand() {
    QList<QAction*> commands = window.actions();
    commands.removeIf([](const QAction* each) { return !each->isEnabled() || each->objectName() == "Quit"; });
    oneOf(commands)->trigger();
  }

  void clickWidget() {
    QWidget* widget = random_.between(0, 1) == 0 ? anyVisible<QAbstractButton>() : anyVisible<QWidget>();
    if (widget) clickIn(*widget, widget->rect());
  }

  void clickAnyRow() {
    auto* view = anyVisible<QAbstractItemView>();
    if (view && !view->viewport()->rect().isEmpty())
      clickIn(*view->viewport(), view->viewport()->rect() & QRect(0, 0, 300, 240));
  }

  void clickGraph() {
    auto* graph = anyVisible<ui::Canvas>();
    if (!graph || !window.document().scene() || graph->scene().drawing().rects.empty()) return;
    const size_t box = random_.between(0, std::ssize(graph->scene().drawing().rects) - 1);
    const QPoint centre = graph->toWidget(graph->scene().rectOf(box).center()).toPoint();
    clickIn(*graph, graph->rect().contains(centre) ? QRect(centre, centre) : graph->rect());
  }

  void pressKeys() {
    constexpr std::array keys{Qt::Key_Up,        Qt::Key_Down,      Qt::Key_Left, Qt::Key_Right, Qt::Key_Return,
                              Qt::Key_Escape,    Qt::Key_Backspace, Qt::Key_Tab,  Qt::Key_Space, Qt::Key_Plus,
                              Qt::Key_ParenLeft, Qt::Key_Minus,     Qt::Key_A,    Qt::Key_C,     Qt::Key_1};
    for (int64_t left = random_.between(1, 4); left > 0; --left) QTest::keyClick(window.windowHandle(), oneOf(keys));
  }

  /// No file is ever chosen.
  void answerDialogs() {
    if (auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget())) menu->close();
    auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
    if (auto* box = qobject_cast<QMessageBox*>(dialog)) {
      QTimer::singleShot(0, box, [button = box->buttons().at(answers_++ % box->buttons().size())] { button->click(); });
    } else if (dialog) {
      // That of an edit stays open while it has nothing to do.
      qobject_cast<QFileDialog*>(dialog) || ++answers_ % 32 == 0 ? dialog->reject() : dialog->accept();
    }
  }

  Random random_;
  QTimer doorman_;
  int answers_ = 0;
};

class RandomUserTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void leavesTheWorkWhole_data() {
    QTest::addColumn<int>("seed");
    for (int seed = 1; seed <= std::max(qEnvironmentVariableIntValue("GRAFT_RANDOM_USERS"), 4); ++seed)
      QTest::addRow("%d", seed) << seed;
  }
  void leavesTheWorkWhole() {
    QFETCH(const int, seed);
    constexpr int actions = 300;
    const TemporaryFolder folder;
    const Path path = folder.path() / "m.onnx";
    saveModel(seed % 4 == 0 ? loadModel(exportNamed("branches")) : loadModelOrSample({}), path);
    const std::string bytes = readFile(path);
    RandomUser user(path, folder.path() / "settings", seed);
    for (int i = 0; i < actions; ++i) user.act();
    user.wait();

    std::promise<std::array<std::string, 4>> found;
    user.window.document().command("Looking", [&](Session& session, auto&) {
      const auto copy = [](const FindingsPtr& findings) { return findings->copy(); };
      const std::string shown = findingsJson(mapped(session.snapshot({})->findings, copy));
      const std::string fresh = findingsJson(session.project().match());
      session.project().goTo(0);
      found.set_value({shown, fresh, bytesOf(session.model()), bytesOf(loadModelOrSample(session.project().path()))});
    });
    auto result = found.get_future();
    user.wait();
    QCOMPARE(result.wait_for(std::chrono::seconds(0)), std::future_status::ready);
    const auto [shown, fresh, undone, original] = result.get();
    QCOMPARE(shown, fresh);
    QVERIFY(undone == original);
    QVERIFY(readFile(path) == bytes);
  }
};

GRAFT_TEST(RandomUserTest);

}  // namespace
}  // namespace graft::test

#include "random_user_test.moc"
