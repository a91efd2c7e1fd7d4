// Finding one's way in the window: groups, travelling, searching, inspecting, and what it remembers.
#include <QDockWidget>
#include <QListWidget>
#include <QTableView>
#include <latch>

#include "core/io/npy.h"
#include "tests/ui/user.h"
#include "ui/style/theme.h"

namespace graft::test {
namespace {

/// Layers that each hold a doubled Relu, and all read one mask.
std::string layeredText(int layers) {
  std::string body = R"("/net/layer.-1/out" = Mul(x, scale) mask = Sin(x))";
  for (int i = 0; i < layers; ++i) {
    body +=
        fmt::format(R"( "/net/layer.{0}/a" = Relu("/net/layer.{1}/out")  "/net/layer.{0}/b" = Relu("/net/layer.{0}/a")
                            "/net/layer.{0}/out" = Add("/net/layer.{0}/b", mask))",
                    i, i - 1);
  }
  return modelText(
      fmt::format(R"(g (float[2, 5] x) => (float[] y) <float[2, 5] scale = {{1, 2, 3, 4, 5, 6, 7, 8, 9, 0}}> {{
                                    {} y = Tanh("/net/layer.{}/out") }})",
                  body, layers - 1));
}

size_t countOf(const User& user, Box::Kind kind) {
  return std::ranges::count(user.canvas().scene().picture().boxes, kind, &Box::kind);
}

/// The name of the picked node's output.
std::string pickedName(User& user) {
  const auto box = user.canvas().scene().boxOf(user.window.selection().node());
  const std::string names = box ? user.canvas().scene().box(*box).face->names : "";
  return names.substr(0, names.find('\n'));
}

bool sees(const User& user, const std::string& value) {
  return !user.placeOf(value).isNull() && user.canvas().rect().contains(user.placeOf(value));
}

void click(User& user, QPoint place, Qt::KeyboardModifiers modifiers = {}) {
  QTest::mouseClick(&user.canvas(), Qt::LeftButton, modifiers, place);
  user.wait();
}

void findAndGo(User& user, const QString& text) {
  auto* search = user.find<QLineEdit>("search");
  search->setText(text);
  QTest::keyClick(search, Qt::Key_Return);
  user.wait();
}

class NavigationTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path model_ = folder_.path() / "layers.onnxtxt";

 private Q_SLOTS:
  void initTestCase() { writeFile(model_, layeredText(120)); }

  void modulesOpenInPlaceAndCountTheirSites() {
    User user(model_, {{"relu_relu"}});
    ui::Canvas& canvas = user.canvas();
    ui::Shell::raise(user.find<QTreeView>("outline"));
    user.run("Collapse all groups");
    QCOMPARE(user.row("outline", "layer  × 120").siblingAtColumn(2).data().toString(), "120");
    QCOMPARE(countOf(user, Box::Kind::Group), 1U);
    QCOMPARE(canvas.highlights().tallies.begin()->second.matches, 120U);

    const QPoint input = user.placeOf("x");
    QTest::mouseDClick(&canvas, Qt::LeftButton, {}, user.placeOf("layer"));
    user.wait();
    QVERIFY(canvas.highlights().remaining > 0 || canvas.highlights().oldFrames.size() == 1);
    QVERIFY(sees(user, "/net/layer.0/b") && (user.placeOf("x") - input).manhattanLength() <= 2);
    QCOMPARE(canvas.highlights().sites.size(), 1U);
    VERIFY_HAS(user.reads("inspector"), "layer\n360 nodes");
    user.run("Match frames");
    QVERIFY(canvas.highlights().sites.empty());
    user.run("Match frames");

    // Going to a node opens the group that hides it.
    findAndGo(user, "layer.90/b");
    QVERIFY(sees(user, "/net/layer.90/b"));
    QCOMPARE(countOf(user, Box::Kind::Group), 2U);
    user.run("Collapse this group");
    QCOMPARE(countOf(user, Box::Kind::Group), 1U);
    QTest::mouseDClick(&canvas, Qt::LeftButton, {},
                       canvas.toWidget(ui::qt(canvas.scene().drawing().titleRects.at(0)).center()).toPoint());
    user.wait();
    QVERIFY(canvas.scene().picture().frames.empty());

    user.run("Expand everything");
    user.run("Next site");
    user.run("This rule's matches as boxes");
    QCOMPARE(countOf(user, Box::Kind::Match), 120U);
    user.run("Apply here");
    QCOMPARE(countOf(user, Box::Kind::Match), 119U);
  }

  void aStubLeadsToItsSourceAndBackLeadsBack() {
    User user(model_);
    user.run("Expand everything");
    findAndGo(user, "layer.100/out");
    const QPoint before = user.placeOf("/net/layer.100/out");
    const ui::Scene& scene = user.canvas().scene();
    const auto link = std::ranges::find_if(scene.picture().links, [&](const Link& item) {
      return item.to == scene.boxOf(user.window.selection().node()) && scene.box(item.from).kind == Box::Kind::Stub;
    });
    QVERIFY(link != scene.picture().links.end());
    click(user, user.canvas().toWidget(scene.rectOf(link->from).center()).toPoint());
    QCOMPARE(pickedName(user), "mask");
    QVERIFY(sees(user, "mask"));
    user.run("Back");
    QCOMPARE(user.placeOf("/net/layer.100/out"), before);
    user.run("Forward");
    QVERIFY(sees(user, "mask"));
  }

  void backAndForwardCrossIntoBodies() {
    const Path path = folder_.path() / "if.onnxtxt";
    writeFile(path, modelText(R"(g (float[4] x, bool c) => (float[] y) { b = If(c) <
      then_branch = t () => (float[] p) { p = Relu(x) }, else_branch = e () => (float[] q) { q = Neg(x) }>  y = Abs(b) })"));
    User user(path);
    QTest::mouseDClick(&user.canvas(), Qt::LeftButton, {}, user.placeOf("b"));
    user.wait();
    VERIFY_HAS(user.reads("trail"), "main\n›\nIf then_branch");
    user.run("Back");
    QVERIFY(sees(user, "b"));
    user.run("Forward");
    QVERIFY(sees(user, "p"));
    user.run("Leave the body");
    QVERIFY(sees(user, "b"));
  }

  void keysFollowLinesAndNodesAreIsolated() {
    User user(model_);
    user.run("Expand everything");
    findAndGo(user, "layer.50/a");
    QTest::keyClick(&user.canvas(), Qt::Key_Up);
    QCOMPARE(pickedName(user), "/net/layer.49/out");
    QTest::keyClick(&user.canvas(), Qt::Key_Down);
    QTest::keyClick(&user.canvas(), Qt::Key_Down);
    QCOMPARE(pickedName(user), "/net/layer.50/b");
    user.run("Only what is upstream");
    QCOMPARE(countOf(user, Box::Kind::Node), 2 + 50 * 3 + 2U);
    user.run("Only its neighbourhood");
    QCOMPARE(countOf(user, Box::Kind::Node), 8U);
    QVERIFY(sees(user, "/net/layer.50/b"));
    user.press("Only the neighbourhood  ✕");
    QCOMPARE(countOf(user, Box::Kind::Node), user.nodes());
    QVERIFY(sees(user, "/net/layer.50/b"));
    click(user, user.placeOf("/net/layer.50/a"), Qt::ControlModifier);
    VERIFY_HAS(user.reads("inspector"), "Selection\n2 nodes");
  }

  void resultsFollowTheTyping() {
    User user(model_);
    auto* search = user.find<QLineEdit>("search");
    const auto* results = user.find<QListWidget>("searchResults");
    const auto type = [&](const char* text) {
      QTest::keyClicks(search, text);
      user.wait();
    };
    type("layer.11");
    QVERIFY(results->isVisible());
    QCOMPARE(results->count(), 33);
    type("7/");
    QCOMPARE(results->count(), 3);
    QTest::keyClick(search, Qt::Key_Down);
    user.wait();
    QVERIFY(sees(user, "/net/layer.117/a"));
    search->clear();
    type("Tanh(Add(...))");
    QCOMPARE(results->count(), 1);
    QTest::keyClick(search, Qt::Key_Backspace);
    user.wait();
    QCOMPARE(results->count(), 1);
    QVERIFY(results->parentWidget()->findChild<QLabel*>()->text().startsWith("△"));
  }

  void aSearchForSitesIsCancelledAndRunAgain() {
    User user(model_, {{"relu_relu"}});
    ui::Document& document = user.window.document();
    // The engine is held, so that the cancel surely comes before the search has ended.
    std::latch queued(1);
    std::latch held(1);
    document.command("Changing", [&queued](Session&, auto&) { queued.wait(); });
    document.task("Matching", [&held](Session&, const std::stop_token& stop) {
      held.count_down();
      while (!stop.stop_requested()) std::this_thread::yield();
    });
    queued.count_down();
    held.wait();
    QCoreApplication::processEvents();
    QCOMPARE(document.activity(), "Matching");
    document.cancel();
    user.wait();
    QVERIFY(user.canvas().highlights().sites.empty());
    VERIFY_HAS(user.find<QListWidget>("problems")->item(0)->text().toStdString(), "was cancelled");
    findAndGo(user, "tanh");
    VERIFY_HAS(user.reads("inspector"), "Tanh\n");
    user.run("Search again");
    user.run("Expand everything");
    QCOMPARE(user.canvas().highlights().sites.size(), 120U);
  }

  void aWeightIsReadOnDemand() {
    User user(model_);
    click(user, user.placeOf("/net/layer.-1/out"));
    QVERIFY(!user.find<QWidget>("histogram"));
    for (QLabel* label : user.find<QWidget>("inspector")->findChildren<QLabel*>()) {
      if (label->text() == "scale") QTest::mouseClick(label, Qt::LeftButton);
    }
    user.wait();
    QVERIFY(user.find<QWidget>("histogram"));
    VERIFY_HAS(user.reads("inspector"), "mean 4.5 · standard deviation 2.872 · 10% zeros");
    QCOMPARE(user.find<QTableView>("values")->model()->index(1, 2).data().toString(), "8");
    user.willChoose(folder_.path() / "scale.npy");
    user.press("Save as .npy…");
    QCOMPARE(decodeNpy(readFile(folder_.path() / "scale.npy"))->number(7), 8.0);
  }

  void picturesAreExported() {
    User user(model_);
    user.willChoose(folder_.path() / "view.png");
    user.run("Export the view as a picture");
    QCOMPARE(QImage((folder_.path() / "view.png").c_str()).size(), (user.canvas().visibleArea().size() * 2).toSize());
    findAndGo(user, "tanh");
    user.willChoose(folder_.path() / "part.svg");
    user.run("Export the selection as a picture");
    const std::string svg = readFile(folder_.path() / "part.svg");
    VERIFY_HAS(svg, ">Tanh</text>");
    QVERIFY(svg.find(">Mul</text>") == std::string::npos);
  }

  void thePaletteRunsCommandsAndTheWindowRemembers() {
    const Path settings = folder_.path() / "settings";
    {
      User user(model_, {}, settings);
      user.run("Command palette");
      auto* palette = user.find<QLineEdit>("palette");
      QTest::keyClicks(palette, "theme dark");
      QTest::keyClick(palette, Qt::Key_Return);
      QVERIFY(ui::theme().isDark && palette->isHidden());
      user.find<QDockWidget>("dock Outline")->close();
      QVERIFY(user.window.close());
    }
    VERIFY_HAS(readFile(settings / "settings.ini"), "format_version=1");
    ui::applyTheme(false);
    User user({}, {}, settings);
    QVERIFY(ui::theme().isDark);
    QVERIFY(user.find<QDockWidget>("dock Outline")->isHidden());
    auto* recent = user.find<QMenu>("recent");
    Q_EMIT recent->aboutToShow();
    recent->actions().at(0)->trigger();
    user.wait();
    QCOMPARE(user.window.document().status().path, model_);
    user.run("Reset the layout");
    QVERIFY(!user.find<QDockWidget>("dock Outline")->isHidden());
  }
};

GRAFT_TEST(NavigationTest);

}  // namespace
}  // namespace graft::test

#include "navigation_test.moc"
