#include "core/layout/layout.h"

#include <cmath>

#include "core/base/algorithm.h"
#include "core/io/model_file.h"
#include "core/verify/inputs.h"
#include "core/worker/worker.h"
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

/// The first overlap of two boxes, or link that does not end on its boxes.
std::string flawIn(const Drawing& drawing) {
  const std::vector<Box>& boxes = drawing.picture.boxes;
  for (size_t a = 0; a < boxes.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (drawing.rects[a].intersects(drawing.rects[b]))
        return boxes[a].face->names + " overlaps " + boxes[b].face->names;
    }
  }
  const auto isOnEdge = [&](Point point, size_t box) {
    const Rect dot{point.x, point.y, point.x, point.y};
    return dot.intersects(drawing.rects[box].grown(2, 2)) && !dot.intersects(drawing.rects[box].grown(-2, -2));
  };
  for (size_t i = 0; i < drawing.picture.links.size(); ++i) {
    const Link& link = drawing.picture.links[i];
    const std::span<const Point> route = drawing.routeOf(i);
    if (route.size() % 3 != 1 || !isOnEdge(route.front(), link.from) || !isOnEdge(route.back(), link.to))
      return "a link misses " + boxes[link.to].face->names;
  }
  return {};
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

  void repeatedLayersAreSolvedOnce() {
    int solved = 0;
    const Drawing drawing = Layouter().layOut(pictureOf(layers(500), Model::mainGraph), [&](const DotProblem& problem) {
      ++solved;
      return solveWithDot(problem);
    });
    QCOMPARE(flawIn(drawing), "");
    QVERIFY(solved > 1 && solved < 10);
    QVERIFY(std::ranges::count(drawing.picture.boxes, Box::Kind::Stub, &Box::kind) > 400);
  }

  void thePartInViewComesFirst() {
    std::string body = "v0 = Relu(x)\n";
    Random random(3);
    for (int i = 0; i < 600; ++i) body += fmt::format("v{} = Neg(v{})\n", i + 1, i);
    const Model model = modelOf(fmt::format("g (float[4] x) => (float[] v600) {{\n{}}}", body));
    Picture picture = pictureOf(model, Model::mainGraph);
    // No two segments are alike, so that no solution serves twice.
    for (Box& box : picture.boxes)
      box.face = std::make_shared<const Face>(Face{.width = static_cast<int>(random.between(100, 149)), .height = 32});
    std::vector<int> widthsSolved;
    const auto solver = [&](const DotProblem& problem) {
      append(widthsSolved, mapped(problem.vertices, &DotProblem::Vertex::width));
      return solveWithDot(problem);
    };
    picture.boxes[300].face = std::make_shared<const Face>(Face{.width = 200, .height = 32});
    Layouter layouter;
    const Drawing hasty = layouter.layOut(picture, solver, Layouter::Haste{picture.boxes[300].value, {}});
    QCOMPARE(hasty.provisional, hasty.segments - 3);
    QVERIFY(contains(widthsSolved, 200));
    QCOMPARE(flawIn(hasty), "");
    QCOMPARE(layouter.layOut(picture, solver).provisional, 0U);
  }

  void aRewriteMovesOnlyItsNeighbourhood() {
    Workspace workspace(layers(300));
    Layouter layouter;
    const Drawing before = layouter.layOut(pictureOf(workspace.model(), Model::mainGraph));
    const RuleText rule = RuleText::probe("match { y = Abs(x) }  rewrite { y = x }");
    QVERIFY(workspace.applySite(*rule.rules()[0], rule.findIn(workspace.borrowModel()).matches.at(150)));
    int solved = 0;
    const Drawing after =
        layouter.layOut(pictureOf(workspace.model(), Model::mainGraph), [&](const DotProblem& problem) {
          ++solved;
          return solveWithDot(problem);
        });
    QCOMPARE(solved, 1);
    // All that lies above stays, and all that lies below moves as one.
    std::map<NodeId, Rect> places;
    for (size_t i = 0; i < before.rects.size(); ++i) places.try_emplace(before.picture.boxes[i].node, before.rects[i]);
    std::map<std::pair<long, long>, size_t> ways;
    size_t nodes = 0;
    for (size_t i = 0; i < after.rects.size(); ++i) {
      if (after.picture.boxes[i].kind != Box::Kind::Node) continue;
      const Rect& old = places.at(after.picture.boxes[i].node);
      ++ways[{std::lround(after.rects[i].left - old.left), std::lround((after.rects[i].top - old.top) / 10)}];
      ++nodes;
    }
    auto counts = mapped(ways, [](const auto& entry) { return entry.second; });
    std::ranges::sort(counts, std::greater());
    QVERIFY2(counts.at(0) + counts.at(1) + 60 > nodes, qPrintable(QString::number(counts[0] + counts[1])));
  }

  void aWorkerThatDiesFailsOnlyItsJob() {
    Worker dying("/bin/false", {});
    const Drawing drawing = Layouter().layOut(pictureOf(layers(100), Model::mainGraph),
                                              [&](const DotProblem& problem) { return dying.solve(problem, {}); });
    QCOMPARE(flawIn(drawing), "");
    QCOMPARE(dying.runEncoded({}, {}).error, "ONNX Runtime crashed");
  }

  void exportsAreDrawnWhole() {
    Worker worker;
    for (const Path& path : exports()) {
      const Model model = loadModel(path);
      for (const GraphId graph : model.graphs()) {
        std::string failure;
        const Drawing drawing = Layouter().layOut(pictureOf(model, graph), [&](const DotProblem& problem) {
          failure = "Graphviz failed";
          DotSolution solution = worker.solve(problem, {});
          failure.clear();
          return solution;
        });
        QCOMPARE(path.string() + failure + flawIn(drawing), path.string());
      }
    }
  }
};

GRAFT_TEST(LayoutTest);

}  // namespace
}  // namespace graft::test

#include "layout_test.moc"
