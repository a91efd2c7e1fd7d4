// What is drawn, as opposed to where: modules, groups, isolation, SVG, and following edits.
#include <QXmlStreamReader>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/layout/svg.h"
#include "core/session/session.h"
#include "core/verify/inputs.h"
#include "core/view/render.h"
#include "core/view/site_marks.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// Three layers alike, after a stem and before a head.
Model layered() {
  std::string body = R"("/net/stem/v" = Relu(x) "/net/stem/Abs" = Abs("/net/stem/v"))";
  std::string last = "/net/stem/Abs";
  for (int i = 0; i < 3; ++i) {
    body += fmt::format(R"( "/net/layer.{0}/mlp/a" = Neg("{1}")  "/net/layer.{0}/mlp/b" = Exp("/net/layer.{0}/mlp/a")
                            "/net/layer.{0}/sum" = Add("/net/layer.{0}/mlp/b", "{1}"))",
                        i, last);
    last = fmt::format("/net/layer.{}/sum", i);
  }
  return modelOf(fmt::format(R"(g (float[4] x) => (float[] y) {{ {} y = Tanh("{}") }})", body, last));
}

std::string titlesOf(const Picture& picture) {
  return join(mapped(picture.boxes, [](const Box& box) { return box.face->title; }), " ");
}

/// All that it shows.
std::string textOf(const Picture& picture) {
  std::string text;
  for (const Box& box : picture.boxes) {
    text += fmt::format("{} {} {} {}|{}|{}|{} {}\n", static_cast<int>(box.kind), box.node.index, box.value.index,
                        box.face->title, box.face->detail, box.face->shape, box.face->names, box.face->isMinor);
  }
  for (const Link& link : picture.links) text += fmt::format("{}>{} ", link.from, link.to);
  return text;
}

std::vector<NodeId> nodesOf(const Picture& picture) {
  std::vector<NodeId> nodes = mapped(picture.hidden, &Picture::Hidden::node);
  for (const Box& box : picture.boxes) {
    if (box.kind == Box::Kind::Node) nodes.push_back(box.node);
  }
  std::ranges::sort(nodes);
  return nodes;
}

/// The text of a well-formed document, or else its fault.
QString wordsIn(const std::string& svg) {
  QXmlStreamReader reader(QByteArray::fromStdString(svg));
  QString words;
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
      words += reader.readElementText() + "\n";
  }
  return reader.hasError() ? reader.errorString() : words;
}

class PictureTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void modulesComeFromNamesAndRepeatsAreRecognised() {
    const Model model = layered();
    PictureBuilder pictures;
    const std::vector<Module> modules = pictures.pictureOf(model, {}).modules;
    std::string text;
    for (uint32_t i = 0; i < modules.size(); ++i)
      text += fmt::format("{}:{}×{}; ", pathOf(modules, {i}), modules[i].nodes, modules[i].alike);
    VERIFY_HAS(text, "net:11×1; net › stem:2×1; net › layer.0:3×3; net › layer.0 › mlp:2×1; net › layer.1:3×3;");
    QCOMPARE(titlesOf(pictures.pictureOf(model, {.closed = outermostParts(modules)})),
             "x stem layer.0 layer.1 layer.2 Tanh y");
    QCOMPARE(titlesOf(pictures.pictureOf(model, {.closed = repeatedParts(modules)})),
             "x Relu Abs Neg Exp Add layer.1 layer.2 Tanh y");
  }

  void modulesComeFromTheExportersMetadata() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "m.textproto", R"(ir_version: 10 opset_import { version: 18 } graph {
      input { name: "x" type { tensor_type { elem_type: 1 } } } output { name: "y" }
      node { op_type: "Softmax" input: "x" output: "y" metadata_props { key: "pkg.torch.onnx.name_scopes" value: "['', 'model', "
        "'model.encoder', 'model.encoder.layer.0', 'model.encoder.layer.0.attention', "
        "'model.encoder.layer.0.attention.self', 'softmax']" } } })");
    const Model model = loadModel(folder.path() / "m.textproto");
    const Picture picture = pictureOf(model, Model::mainGraph);
    const auto softmax = std::ranges::find(picture.boxes, "Softmax", [](const Box& box) { return box.face->title; });
    QCOMPARE(pathOf(picture.modules, softmax->module), "model › encoder › layer.0 › attention › self");
  }

  void aModuleThatIsLeftAndEnteredAgainIsTwoBoxes() {
    const Model model = modelOf(R"(g (float[4] x) => (float[] y) {
      "m/a" = Neg(x)  "m/b" = Abs("m/a")  between = Exp("m/b")  "m/c" = Relu("m/b")  "m/d" = Add(between, "m/c")
      y = Tanh("m/d") })");
    const Picture picture = PictureBuilder().pictureOf(model, {.closed = {ModuleId{0}}});
    QCOMPARE(titlesOf(picture), "x m Exp m Tanh y");
    QCOMPARE(picture.boxes[1].face->detail, "3 of 4 nodes");
  }

  void anyGroupsOfExportsKeepEveryNodeAndTheOrder() {
    Random random(5);
    for (const Path& path : exports()) {
      const Model model = loadModel(path);
      PictureBuilder pictures;
      const Picture whole = pictures.pictureOf(model, {});
      for (int round = 0; round < 5 && !whole.modules.empty(); ++round) {
        Framing framing;
        for (int i = 0; i < 6; ++i)
          framing.closed.insert({static_cast<uint32_t>(random.between(0, std::ssize(whole.modules) - 1))});
        const Picture picture = pictures.pictureOf(model, framing);
        QVERIFY2(nodesOf(picture) == nodesOf(whole), path.c_str());
        QVERIFY(std::ranges::all_of(picture.links, [](const Link& link) { return link.from < link.to; }));
        // A value that was read before its box was placed would turn up as an input.
        QCOMPARE(std::ranges::count(picture.boxes, Box::Kind::Input, &Box::kind),
                 std::ranges::count(whole.boxes, Box::Kind::Input, &Box::kind));
      }
    }
  }

  void shapeArithmeticStandsBesideItsReader() {
    const Model model = modelOf(R"(g (float[n, 4] x) => (float[] y) <int64[1] rest = {-1}> {
      s = Shape <end = 1> (x)  target = Concat <axis = 0> (s, rest)  a = Relu(x)  b = Neg(a)  y = Reshape(b, target) })");
    const Picture picture = pictureOf(model, Model::mainGraph);
    QCOMPARE(titlesOf(picture), "x Relu Neg Shape Concat Reshape y");
    QVERIFY(picture.boxes[4].face->isMinor && !picture.boxes[5].face->isMinor);
    QCOMPARE(picture.boxes[4].face->detail, "→ [n, -1]");
  }

  void aNodeIsIsolated_data() {
    QTest::addColumn<int>("kind");
    QTest::addColumn<QString>("titles");
    QTest::newRow("around") << 0 << "a Neg Abs Exp d";
    QTest::newRow("upstream") << 1 << "x Relu a Neg Abs c";
    QTest::newRow("downstream") << 2 << "b Abs Exp side Add y";
  }
  void aNodeIsIsolated() {
    QFETCH(const int, kind);
    QFETCH(const QString, titles);
    const Model model = modelOf(
        "g (float[4] x) => (float[] y) { a = Relu(x) b = Neg(a) c = Abs(b) d = Exp(c) side = Sin(a) y = Add(d, side) "
        "}");
    const Isolation isolation{static_cast<Isolation::Kind>(kind), {firstOutput(model[findNode(model, "c")])}, 1};
    QCOMPARE(titlesOf(PictureBuilder().pictureOf(model, {.isolation = isolation})), titles.toStdString());
  }

  void anExcerptShowsWhatItReadsAndHandsOn() {
    const Model model = layered();
    const Picture picture =
        pictureOf(model, {findNode(model, "/net/layer.1/sum"), findNode(model, "/net/layer.1/mlp/b")});
    QCOMPARE(titlesOf(picture), "/net/layer.1/mlp/a Exp /net/layer.0/sum Add /net/layer.1/sum");
  }

  void aPatchedPictureOfExportsEqualsAFreshOne_data() {
    QTest::addColumn<QString>("model");
    QTest::newRow("sample") << "";
    for (const Path& path :
         exportsOf({"llama", "bert", "branches"},
                   {"llama_gqa_kv_dynamo", "bert_opset14", "loop_if_scripted", "vit_functions", "silero_vad_v5"}))
      QTest::newRow(path.stem().c_str()) << path.c_str();
  }
  void aPatchedPictureOfExportsEqualsAFreshOne() {
    QFETCH(const QString, model);
    Session session;
    session.open(model.toStdString());
    Project& project = session.project();
    Random random(11);
    int compared = 0;
    for (int round = 0; round < 25; ++round) {
      if (random.between(0, 3) == 0) project.goTo(random.between(0, std::ssize(project.history().steps())));
      std::vector<FindingsPtr> all = session.snapshot({})->findings;
      std::erase_if(all, [](const FindingsPtr& item) { return item->matches.empty() || !item->rule->changesModel(); });
      const LiveFindings* findings = all.empty() ? nullptr : all[random.between(0, std::ssize(all) - 1)].get();
      if (findings && random.between(0, 4) == 0) {
        project.apply(Rules{findings->rule});
      } else if (findings) {
        project.apply(*findings->rule, findings->matches[random.between(0, std::ssize(findings->matches) - 1)]);
      }
      const std::optional<View> draft = session.draft();
      if (!draft) continue;
      QCOMPARE(textOf(draft->drawing.picture), textOf(pictureOf(session.model(), Model::mainGraph)));
      ++compared;
    }
    QVERIFY(compared > 2);
  }

  void aRulesMatchesBecomeBoxes() {
    Session session;
    session.project().convertOpset(14);
    const size_t nodes = session.snapshot({})->findingsOf("hardswish")->matches.front().nodes.size();
    session.viewState().frame({.collapsedRules = {"hardswish"}});
    const Picture picture = session.draft()->drawing.picture;
    QCOMPARE(std::ranges::count(picture.boxes, Box::Kind::Match, &Box::kind), 1);
    QCOMPARE(picture.hidden.size(), nodes);
  }

  void namesStayTextInSvg() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "m.onnxtxt",
              modelText(R"(g (float[4] "<script>&") => (float[] y) { a = Relu("<script>&")  y = Relu(a) })"));
    Project project(folder.path() / "m.onnxtxt");
    const auto library = std::make_shared<Library>();
    project.setRules({library, library->choose({{"relu_relu"}})});
    const Rendering rendering = project.render({});
    QCOMPARE(rendering.sites, 1U);
    VERIFY_HAS(wordsIn(rendering.svg).toStdString(), "<script>&\nfloat 4\n");
    VERIFY_HAS(wordsIn(rendering.svg).toStdString(), "✓ relu_relu");
    QCOMPARE(wordsIn("<svg><text>" + xmlText("\x01\xFF\xEF\xBF\xBF]]>") + "</text></svg>"), "\\x01\\xff\uFFFD]]>\n");
    QCOMPARE(project.render({}).svg, rendering.svg);
    VERIFY_HAS(errorOf([&] { project.render({.scope = "nowhere"}); }), "no body or function `nowhere`");
  }
};

GRAFT_TEST(PictureTest);

}  // namespace
}  // namespace graft::test

#include "picture_test.moc"
