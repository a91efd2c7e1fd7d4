// What is drawn, as opposed to where: modules, groups, isolation, SVG, and following edits.
#include <QXmlStreamReader>

#include "core/base/algorithm.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/inspect/excerpt.h"
#include "core/io/model_file.h"
#include "core/io/onnx_text.h"
#include "core/layout/svg.h"
#include "core/report/figure.h"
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
  void modulesComeFromNamesAndRepeatsAreAStack() {
    const Model model = layered();
    PictureBuilder pictures;
    const std::vector<Module> modules = pictures.modulesOf(model, Model::mainGraph);
    std::string text;
    for (uint32_t i = 0; i < modules.size(); ++i)
      text += fmt::format("{}:{}; ", pathOf(modules, {i}), modules[i].nodes);
    VERIFY_HAS(text, "stem:2; layer:9; layer.0:3; layer.0 › mlp:2; layer.1:3;");
    Framing framing;
    QCOMPARE(titlesOf(pictures.pictureOf(model, framing)), "x stem layer Tanh y");
    QCOMPARE(pictures.pictureOf(model, framing).boxes[2].face->repeats, 3U);
    framing.expand(modules, {1});
    QCOMPARE(titlesOf(pictures.pictureOf(model, framing)), "x stem mlp Add 2 more Tanh y");
    framing.closeOnly(modules, Framing::Closed::Repeats);
    QCOMPARE(titlesOf(pictures.pictureOf(model, framing)), "x Relu Abs Neg Exp Add 2 more Tanh y");
    framing.collapse(modules, {1});
    pictures.uncover(model, framing, std::array{findNode(model, "/net/layer.1/sum")});
    const Picture picture = pictures.pictureOf(model, framing);
    QCOMPARE(titlesOf(picture), "x Relu Abs 1 more mlp Add 1 more Tanh y");
    QCOMPARE(picture.frames.back().face->caption, "layer.1");
  }

  void aGraphWithoutNamesGetsItsBlocksFromItsStructure() {
    std::string body = "s = Conv(x, w)  v0 = Relu(s)\n";
    for (int i = 0; i < 9; ++i) {
      body += fmt::format("a{0} = Conv(v{0}, w)  b{0} = Relu(a{0})  c{0} = Conv(b{0}, w)  v{1} = Add(c{0}, v{0})\n", i,
                          i + 1);
    }
    Workspace workspace(modelOf(fmt::format(
        "g (float[1, 1, 8, 8] x, float[64, 2] m) => (float[] y) <float[1, 1, 1, 1] w = {{2}}> {{ {} f = Flatten(v9)  "
        "p = MatMul(f, m)  y = Softmax(p) }}",
        body)));
    PictureBuilder pictures;
    const Picture picture = pictures.pictureOf(workspace.model(), {});
    QCOMPARE(titlesOf(picture), "x conv residual block m head y");
    QCOMPARE(picture.boxes[2].face->repeats, 9U);

    // A rewrite leaves the blocks as they were.
    const RuleText rule = RuleText::probe("match { y = Relu(x) }  rewrite { y = Max(Neg(Neg(x)), 0) }");
    QVERIFY(workspace.applyRules(rule.rules()));
    pictures.forgetAll();
    QCOMPARE(titlesOf(pictures.pictureOf(workspace.model(), {})), titlesOf(picture));
  }

  void branchesAreAStackOnlyIfTheirBodiesAreAlike() {
    const auto repeatsWith = [](const std::string& second) {
      const Model model = modelOf(fmt::format(R"(g (float[4] x, bool c) => (float[] y) {{
        "m/a" = Neg(x)  "m/b" = Abs("m/a")
        p = If(c) <then_branch = t () => (float[] p1) {{ p1 = Sin("m/b") }}, else_branch = e () => (float[] p2) {{ p2 = Cos("m/b") }}>
        y = If(c) <then_branch = t () => (float[] y1) {{ {} }}, else_branch = e () => (float[] y2) {{ y2 = Cos(p) }}> }})",
                                              second));
      return std::ranges::count(PictureBuilder().pictureOf(model, {}).modules, Module::Kind::Stack, &Module::kind);
    };
    QCOMPARE(repeatsWith("y1 = Sin(p)"), 1);
    QCOMPARE(repeatsWith("q = Exp(p)  y1 = Sin(q)"), 0);
  }

  void aReportsOverviewIsTheWindows() {
    std::string chain = "v0 = Neg(x)\n";
    for (int i = 0; i < 40; ++i) chain += fmt::format("v{} = Sin(v{})\n", i + 1, i);
    const Model chooses = modelOf(fmt::format(R"(g (float[4] x, bool c) => (float[] y) {{
      y = If(c) <then_branch = t () => (float[] v40) {{ {} }}, else_branch = e () => (float[] n) {{ n = Cos(x) }}> }})",
                                              chain));
    QCOMPARE(overviewOf("", chooses, {}).drawing.picture.graph, chooses[findNode(chooses, "v40")].graph);

    Model small = modelOf("g (float[4] x) => (float[] y) { a = Relu(x)  y = Relu(a) }");
    const RuleText rule = RuleText::probe("match { y = Relu(Relu(x)) }");
    const Figure figure = overviewOf("", small, {rule.findIn(small)});
    VERIFY_HAS(wordsIn(svgOf(figure.drawing, figure.marks)).toStdString(), "✓");
  }

  void aBoxSaysWhatMatters() {
    const Model model =
        modelOf(R"(g (float[1, 1, 8, 8] x) => (float[] y) <float[2, 1, 1, 1] w = {1, 2}, float[2] b = {1, 2}> {
      c = Conv <kernel_shape = [1, 1], pads = [1, 1, 1, 1], dilations = [2, 2], strides = [2, 2]> (x, w, b)
      y = com.microsoft.Gelu(c) })");
    const Picture picture = pictureOf(model, Model::mainGraph);
    for (const char* part : {"B ⟨2⟩", "strides = [2, 2]", "pads = [1, 1, 1, 1]"})
      VERIFY_HAS(picture.boxes[1].face->detail, part);
    QCOMPARE(picture.boxes[2].face->caption, "com.microsoft");
  }

  void shortenedNamesKeepWhatTellsThemApart() {
    const auto shortened = [](const std::vector<std::string>& names) {
      SharedEnds ends;
      for (const std::string& name : names) ends.add(name);
      return join(mapped(names, [&](const std::string& name) { return ends.shortened(name); }));
    };
    QCOMPARE(shortened({"/model/layers.0/attn/q_proj/MatMul_output_0", "/model/layers.0/attn/k_proj/MatMul_output_0"}),
             "…/q_proj/…, …/k_proj/…");
    QCOMPARE(shortened({"/model/layers.1/attn/q_proj/MatMul_output_0", "/model/layers.11/attn/q_proj/MatMul_output_0"}),
             "…/layers.1/…, …/layers.11/…");
    QCOMPARE(shortened({"short", "/model/layers.0/attn/q_proj/MatMul"}), "short, /model/layers.0/attn/q_proj/MatMul");
    QCOMPARE(shortened({"/model/layer.0/mlp/act_fn/Mul_1_output_0", "/model/layer.0/mlp/dense/Add_output_0"}),
             "…/act_fn/Mul_1…, …/dense/Add…");
    QCOMPARE(shortened({"x", "/model/encoder/layer.7/attention/self/Reshape_1_output_0"}),
             "x, …/layer.7/attention/self/Reshape_1");
    QCOMPARE(briefName("/model/model/layers.12/self_attn/q_proj/MatMul_output_0", 28), "layers.12/…/q_proj/MatMul");
  }

  void aSelectionIsCopiedAsAModelOfItsOwn() {
    const Model model = withWeight(2000, "1");
    const std::string text = excerptText(model, model.nodes());
    QVERIFY2(text.size() < 600 && !encodeOnnxText(text).empty(), text.c_str());
    VERIFY_HAS(text, "= Neg (w)");
    VERIFY_HAS(text, "float[2000] w");

    const TemporaryFolder folder;
    writeFile(folder.path() / "m.textproto", R"(ir_version: 8 opset_import { version: 18 } graph {
      initializer { name: "w" data_type: 1 dims: 1 float_data: 1e-40 } output { name: "y" }
      initializer { name: "v" data_type: 11 dims: 1 double_data: 1e-310 } output { name: "z" }
      node { op_type: "Neg" input: "w" output: "y" } node { op_type: "Neg" input: "v" output: "z" } })");
    const Model subnormal = loadModel(folder.path() / "m.textproto");
    VERIFY_HAS(excerptText(subnormal, subnormal.nodes()), "(float[1] w, double[1] v)");

    const std::string numbers = join(std::vector<std::string>(2000, "1"));
    const Model branches = modelOf(fmt::format(R"(g (bool c) => (float[] y) <float[2000] outer = {{{0}}}> {{
      y = If(c) <then_branch = t () => (float[] a) <float[2000] inner = {{{0}}}> {{ a = Neg(inner) }},
                 else_branch = e () => (float[] b) {{ b = Neg(outer) }}> }})",
                                               numbers));
    const std::string withBodies = excerptText(branches, {findNode(branches, "y")});
    writeFile(folder.path() / "copy.onnxtxt", withBodies);
    const Model copy = loadModel(folder.path() / "copy.onnxtxt");
    QVERIFY2(withBodies.size() < 800 && copy.faults.empty(), withBodies.substr(0, 800).c_str());
    QCOMPARE(copy[Model::mainGraph].inputs.size(), 3U);
  }

  void anySelectionOfExportsIsCopiedAsAWholeModel() {
    const TemporaryFolder folder;
    Random random(3);
    for (const Path& path : exports()) {
      const Model model = loadModel(path);
      for (const GraphId graph : model.graphs()) {
        std::vector<NodeId> nodes = model.nodesOf(graph);
        std::erase_if(nodes, [&](NodeId) { return random.between(0, 3) == 0; });
        if (nodes.empty()) continue;
        writeFile(folder.path() / "copy.onnxtxt", excerptText(model, nodes));
        const Model copy = loadModel(folder.path() / "copy.onnxtxt");
        QCOMPARE(path.string() + (copy.faults.empty() ? "" : copy.faults[0].message), path.string());
      }
    }
  }

  void aKnownScalarDoesNotLookLikeAVector() {
    const Model model = modelOf("g (float[n] x) => (int64 y) <int64 i = {0}> { s = Shape(x)  y = Gather(s, i) }");
    const Details details = detailsOf(model, findNode(model, "y"));
    VERIFY_HAS(details.sections[0].rows.at(0).note, "= [n]");
    QCOMPARE(details.sections.back().rows.at(0).note.find('['), std::string::npos);
  }

  void operatorHelpKeepsItsAsterisks() {
    const Model model =
        modelOf("g (float[1, 1, 1] x, float[1, 4, 1] w) => (float[] y) { y = LSTM <hidden_size = 1> (x, w, w) }");
    VERIFY_HAS(detailsOf(model, findNode(model, "y")).doc, R"(* it = f(Xt\*(Wi^T) + Ht-1\*(Ri^T))");
  }

  void modulesComeFromTheExportersMetadata() {
    const TemporaryFolder folder;
    writeFile(folder.path() / "m.textproto", R"(ir_version: 10 opset_import { version: 18 } graph {
      input { name: "x" type { tensor_type { elem_type: 1 } } } output { name: "y" } node { op_type: "Relu" input: "x" output: "r" metadata_props { key: "pkg.torch.onnx.name_scopes" value: "['', 'model', "
        "'model.encoder', 'model.encoder.layer.0', 'model.encoder.layer.0.norm', 'relu']" } }
      node { op_type: "Softmax" input: "r" output: "y" metadata_props { key: "pkg.torch.onnx.name_scopes" value: "['', 'model', "
        "'model.encoder', 'model.encoder.layer.0', 'model.encoder.layer.0.attention', "
        "'model.encoder.layer.0.attention.self', 'softmax']" } } })");
    const Model model = loadModel(folder.path() / "m.textproto");
    const Picture picture = PictureBuilder().pictureOf(model, {});
    const auto softmax = std::ranges::find(picture.boxes, "Softmax", [](const Box& box) { return box.face->title; });
    QCOMPARE(pathOf(picture.modules, softmax->module), "attention");
  }

  void aModuleThatIsLeftAndEnteredAgainIsTwoBoxes() {
    const Model model = modelOf(R"(g (float[4] x) => (float[] y) {
      "m/a" = Neg(x)  "m/b" = Abs("m/a")  "o/between" = Exp("m/b")  "m/c" = Relu("m/b")  "m/d" = Add("o/between", "m/c")
      "n/e" = Tanh("m/d")  y = Tanh("n/e") })");
    QCOMPARE(titlesOf(PictureBuilder().pictureOf(model, {})), "x m Exp Add Tanh Tanh y");
  }

  void anyGroupsOfExportsKeepEveryNodeAndTheOrder() {
    Random random(5);
    for (const Path& path : exports()) {
      const Model model = loadModel(path);
      PictureBuilder pictures;
      const Picture whole = pictureOf(model, Model::mainGraph);
      const std::vector<Module> modules = pictures.modulesOf(model, Model::mainGraph);
      for (int round = 0; round < 5 && !modules.empty(); ++round) {
        Framing framing;
        for (int i = 0; i < 6; ++i)
          framing.expand(modules, {static_cast<uint32_t>(random.between(0, std::ssize(modules) - 1))});
        const Picture picture = pictures.pictureOf(model, framing);
        QVERIFY2(nodesOf(picture) == nodesOf(whole), path.c_str());
        QVERIFY(std::ranges::all_of(picture.links, [](const Link& link) { return link.from < link.to; }));
        // A value that was read before its box was placed would turn up as an input.
        for (const Box& box : picture.boxes) QVERIFY(box.kind != Box::Kind::Input || model[box.value].isInput);
      }
    }
  }

  void shapeArithmeticIsAChipOnItsReader() {
    const Model model = modelOf(R"(g (float[n, 4] x) => (float[] y) <int64[1] rest = {-1}> {
      s = Shape <end = 1> (x)  target = Concat <axis = 0> (s, rest)  a = Relu(x)  b = Neg(a)  y = Reshape(b, target) })");
    PictureBuilder pictures;
    Framing framing;
    QCOMPARE(titlesOf(pictures.pictureOf(model, framing)), "x Relu Neg Reshape y");
    QCOMPARE(pictures.pictureOf(model, framing).boxes[3].face->chip, "[n, -1]");
    pictures.uncover(model, framing, std::array{findNode(model, "s")});
    const Picture picture = pictures.pictureOf(model, framing);
    QCOMPARE(titlesOf(picture), "x Shape Concat Relu Neg Reshape y");
    QVERIFY(picture.boxes[2].face->isMinor && !picture.boxes[5].face->isMinor);
    QCOMPARE(picture.boxes[2].face->detail, "→ [n, -1]");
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
      // Drafting holds each node's box against a fresh one, and aborts where they differ.
      QVERIFY(nodesOf(draft->drawing.picture) == nodesOf(pictureOf(session.model(), draft->framing.graph)));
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
