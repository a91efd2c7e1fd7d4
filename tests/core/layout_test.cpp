#include "core/layout/layout.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/layout/picture_builder.h"
#include "core/project/project.h"
#include "core/verify/inputs.h"
#include "core/view/site_marks.h"
#include "tests/support/drawing_flaws.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// Residual layers that all read one mask.
Model layers(int count) {
  std::string body = "v0 = Relu(x)\n";
  for (int i = 0; i < count; ++i)
    body +=
        fmt::format("a{0} = Neg(v{0})  b{0} = Mul(a{0}, mask)  c{0} = Abs(b{0})  v{1} = Add(c{0}, v{0})\n", i, i + 1);
  return modelOf(fmt::format("g (float[4] x, float[4] mask) => (float[] v{}) {{\n{}}}", count, body));
}

/// Nodes that read any earlier ones, near or far, under names that may or may not follow the way of the data.
Model tangle(Random& random) {
  const auto count = static_cast<int>(random.between(1, 120));
  const int64_t reach = random.between(1, 30);
  const int64_t naming = random.between(0, 2);
  std::vector<std::string> names{"x", "z"};
  const auto earlier = [&] {
    return names[names.size() - 1 - random.between(0, std::min(reach, std::ssize(names) - 1))];
  };
  std::string body;
  for (int i = 0; i < count; ++i) {
    const std::string a = earlier();
    const std::string b = earlier();
    const std::string name = naming == 0 ? fmt::format("v{}", i)
                             : naming == 1
                                 ? fmt::format("\"/layer.{}/part{}/v{}\"", i / 12, i / 4 % 3, i)
                                 : fmt::format("\"/m{}/n{}/v{}\"", random.between(0, 3), random.between(0, 2), i);
    const std::array calls{fmt::format("Relu({})", a), fmt::format("MatMul({}, {})", a, b),
                           fmt::format("Sum({}, {}, {})", a, b, earlier()), fmt::format("Reshape({}, s{})", a, i)};
    const int64_t call = random.between(0, 3);
    if (call == 3) body += fmt::format("s{} = Shape({})\n", i, b);
    body += fmt::format("{} = {}\n", names.emplace_back(name), calls[call]);
  }
  const std::string middle = count > 2 ? ", float[] " + names[names.size() / 2] : "";
  return modelOf(
      fmt::format("g (float[n, n] x, float[n, n] z) => (float[] {}{}) {{\n{}}}", names.back(), middle, body));
}

Drawing overviewOf(const Model& model, Size room) {
  PictureBuilder pictures;
  Framing framing;
  openOverview(pictures, model, framing, room);
  return layOut(pictures.pictureOf(model, framing));
}

class LayoutTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void constantsAreDrawnInsideTheirReaders() {
    const Model model =
        modelOf("g (float[n, 4] x) => (float[] y) <float c = {3}> { a = Add(x, c)  y = Softmax <axis = 0> (a) }");
    const Picture picture = pictureOf(model, Model::mainGraph);
    std::string text;
    for (const Box& box : picture.boxes) text += box.face->title + "(" + box.face->detail + ") ";
    QCOMPARE(text, "x(float n×4) Add(B = 3) Softmax(axis = 0) y(float n×4) ");
    QCOMPARE(picture.boxes.at(1).face->shape, "n×4");
  }

  void theMainPathIsStraightAndAFarValueComesByStubs() {
    const Drawing drawing = layOut(pictureOf(layers(500), Model::mainGraph));
    QCOMPARE(flawIn(drawing), "");
    QVERIFY(std::ranges::count(drawing.picture.boxes, Box::Kind::Stub, &Box::kind) > 400);
    for (size_t i = 0; i < drawing.rects.size(); ++i)
      QVERIFY(drawing.picture.boxes[i].kind != Box::Kind::Node || std::abs(drawing.rects[i].centre().x) < 0.5);
    QVERIFY(drawing.bounds.width() < 500);
  }

  void aRewriteMovesOnlyItsNeighbourhood() {
    Workspace workspace(layers(300));
    const Drawing before = layOut(pictureOf(workspace.model(), Model::mainGraph));
    const RuleText rule = RuleText::probe("match { y = Abs(x) }  rewrite { y = x }");
    QVERIFY(workspace.applySite(*rule.rules()[0], rule.findIn(workspace.borrowModel()).matches.at(150)));
    const Drawing after = layOut(pictureOf(workspace.model(), Model::mainGraph));
    // All that lies above stays, and all that lies below moves as one.
    const DrawingIndex index(before);
    std::set<std::pair<long, long>> ways;
    for (size_t i = 0; i < after.rects.size(); ++i) {
      if (after.picture.boxes[i].kind != Box::Kind::Node) continue;
      const Rect& old = before.rects[*index.boxOf(after.picture.boxes[i].node)];
      ways.emplace(std::lround(after.rects[i].left - old.left), std::lround(after.rects[i].top - old.top));
    }
    QVERIFY2(ways.size() <= 3, qPrintable(QString::number(ways.size())));
  }

  void overlappingSkipsDoNotWidenItWithoutEnd() {
    std::string body = "v0 = Relu(x) v1 = Relu(v0) v2 = Relu(v1) v3 = Relu(v2)\n";
    for (int i = 4; i < 1000; ++i) body += fmt::format("v{} = Add(v{}, v{})\n", i, i - 1, i - 4);
    const Drawing drawing =
        layOut(pictureOf(modelOf(fmt::format("g (float[4] x) => (float[] v999) {{\n{}}}", body)), Model::mainGraph));
    QVERIFY(drawing.bounds.width() < 800);
    QCOMPARE(flawIn(drawing), "");
  }

  void aWideNodeIsDrawnSmall() {
    std::string body;
    std::vector<std::string> inputs;
    for (int i = 0; i < 3000; ++i) body += fmt::format("{} = Neg(x)\n", inputs.emplace_back(fmt::format("v{}", i)));
    const Model model =
        modelOf(fmt::format("g (float[4] x) => (float[] y) {{ {} y = Concat <axis = 0> ({}) }}", body, join(inputs)));
    QCOMPARE(pictureOf(model, {findNode(model, "y")}).boxes.size(), 3U);
    const Drawing overview = overviewOf(model, pageRoom);
    QVERIFY(overview.rects.size() <= 32 && overview.bounds.width() * legibleZoom < pageRoom.width);
  }

  void aSmallGraphOfManyInputsFitsASmallWindow() {
    for (const bool areRead : {true, false}) {
      std::vector<std::string> inputs;
      std::vector<std::string> columns{"x"};
      std::string body;
      for (int i = 0; i < 20; ++i) {
        inputs.push_back(fmt::format("float[4] feature_{}", i));
        if (areRead) body += fmt::format("{} = Neg(feature_{})\n", columns.emplace_back(fmt::format("v{}", i)), i);
      }
      const Model model = modelOf(fmt::format("g (float[4] x, {}) => (float[] y) {{ {} y = Concat <axis = 0> ({}) }}",
                                              join(inputs), body, join(columns)));
      const Drawing overview = overviewOf(model, {700, 550});
      QCOMPARE(flawIn(overview), "");
      QVERIFY(overview.bounds.width() * legibleZoom < 700);
    }
  }

  void anyTangleIsDrawnWithoutAFlaw() {
    Random random(7);
    for (int round = 0; round < 150; ++round) {
      const Model model = tangle(random);
      PictureBuilder pictures;
      const std::vector<Module> modules = pictures.modulesOf(model, Model::mainGraph);
      const std::vector<NodeId> nodes = model.nodes();
      const auto anyNode = [&] { return nodes[random.between(0, std::ssize(nodes) - 1)]; };
      Framing framing;
      for (int64_t i = random.between(0, 6); i > 0; --i) pictures.uncover(model, framing, std::array{anyNode()});
      if (round % 5 == 0) framing.closeOnly(modules, Framing::Closed::None);
      const std::vector site{anyNode(), anyNode(), anyNode()};
      pictures.uncover(model, framing, site);
      const Drawing drawing = layOut(pictures.pictureOf(model, framing));
      const DrawingIndex index(drawing);
      QVERIFY(index.shows(site.back()));
      QVERIFY(std::ranges::all_of(nodes, [&](NodeId node) { return index.boxOf(node).has_value(); }));
      Overlay overlay(index, {.frames = {{site, Tint::Good, "✓ a rule"}}});
      overlay.sites = std::exchange(overlay.frames, {});
      overlay.sites.at(0).isPicked = false;
      QCOMPARE(flawIn(index, overlay, {drawing.bounds.grown(300, 30)}) + std::to_string(round), std::to_string(round));
      QCOMPARE(flawIn(layOut(pictureOf(model, Model::mainGraph))), "");
    }
  }

  void exportsAreDrawnWithoutAFlaw() {
    const auto library = std::make_shared<Library>();
    for (const Path& path : exportsToDraw()) {
      Project project(path);
      project.setRules({library, library->choose({})});
      const std::vector<FindingsPtr> findings = project.matchIncrementally();
      const Model& model = project.model();
      PictureBuilder pictures;
      for (const GraphId graph : model.graphs()) {
        Framing framing{graph};
        for (const Framing::Closed closed : {Framing::Closed::All, Framing::Closed::Repeats, Framing::Closed::None}) {
          framing.closeOnly(pictures.modulesOf(model, graph), closed);
          const Drawing drawing = layOut(pictures.pictureOf(model, framing));
          const DrawingIndex index(drawing);
          Overlay overlay;
          addSites(overlay, index, findings, nullptr);
          for (const float zoom : {1.0F, 0.5F})
            QCOMPARE(path.string() + flawIn(index, overlay, {drawing.bounds.grown(300, 30), zoom}), path.string());
        }
        QCOMPARE(path.string() + flawIn(layOut(pictureOf(model, graph))), path.string());
      }
    }
  }

  void somethingIsLegibleAtEveryZoom() {
    const Model model = layers(2000);
    PictureBuilder pictures;
    Framing framing;
    framing.closeOnly(pictures.modulesOf(model, Model::mainGraph), Framing::Closed::None);
    for (const Drawing& drawing :
         {layOut(pictures.pictureOf(model, framing)), layOut(pictureOf(model, Model::mainGraph))}) {
      const DrawingIndex index(drawing);
      for (int step = 0; step < 32; ++step) {
        const float zoom = std::pow(0.8F, static_cast<float>(step));
        const Point middle = drawing.bounds.centre();
        const Rect area = Rect::at(middle, {}).grown(400 / zoom, 300 / zoom);
        const std::vector<float> sizes = textSizesIn(index, {}, {area, zoom});
        QVERIFY2(sizes.size() >= 4 && sizes[sizes.size() - 4] >= 8.5, qPrintable(QString::number(zoom)));
      }
    }
  }
};

GRAFT_TEST(LayoutTest);

}  // namespace
}  // namespace graft::test

#include "layout_test.moc"
