#include "core/report/report.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTextDocument>
#include <QXmlStreamReader>
#include <set>

#include "core/base/text.h"
#include "core/history/recipe.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr const char* markup = "<img src=x></script></details> *a* [b](c) `d` ``e`` | &amp; @f\n# g";

class ReportTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;

  ReportRequest requestFor(const std::string& name) const {
    return {.destination = reportDestination(folder_.path() / name),
            .nameBefore = "in.onnx",
            .command = graftCommand({"apply", "it's here.onnx"}),
            .verification = Verification{.result = Verification::Result::Same, .runs = {"image: float 2×8×8×2"}}};
  }

  static Workspace rewrittenSample(const std::string& suffix = {}) {
    Model model = loadModelOrSample({});
    for (uint32_t i = 0; i < model.valueCapacity(); ++i) model.mutate(ValueId{i}).name += suffix;
    Workspace workspace(std::move(model));
    workspace.convertOpset(14);
    workspace.applyRules(builtIn({"default"}));
    return workspace;
  }

  std::string rewriteReport(Workspace& workspace, const std::string& name) const {
    writeRewriteReport(workspace, builtIn({"default"}), requestFor(name));
    return readFile(folder_.path() / name);
  }

  std::string diffReport(Workspace& workspace, const std::string& name) const {
    Excursion excursion(workspace);
    const ModelPair models = [&](DiffSide side) -> const Model& {
      return excursion.at(side == DiffSide::Before ? 0 : 2);
    };
    writeDiffReport(models, diffModels(models), requestFor(name));
    return readFile(folder_.path() / name);
  }

 private Q_SLOTS:
  void aRewriteReportHasEachPart() {
    Workspace workspace = rewrittenSample();
    const std::string before = bytesOf(workspace.model());
    const std::string page = rewriteReport(workspace, "r.html");
    for (const char* part :
         {"✓ Same results", "image: float 2×8×8×2", "Opset 13 → 14", "Add, Clip, Mul, Div → HardSwish",
          "<figcaption>After</figcaption><svg", ">hardswish</code>", "max is 5", "prefers-color-scheme: dark"})
      VERIFY_HAS(page, part);
    QVERIFY2(page.find("example") == std::string::npos && page.find("]) {") == std::string::npos,
             "a rule shows its tests");
    VERIFY_HAS(rewriteReport(workspace, "r.md"), "graft apply 'it'\\''s here.onnx'");
    QCOMPARE(rewriteReport(workspace, "again.html"), page);
    QCOMPARE(bytesOf(workspace.model()), before);
    VERIFY_HAS(errorOf([&] { rewriteReport(workspace, "r.txt"); }), ".html, .md or .json");
  }

  void theJsonAddsUp() {
    Workspace workspace = rewrittenSample();
    const QJsonDocument json = QJsonDocument::fromJson(QByteArray::fromStdString(rewriteReport(workspace, "r.json")));
    QCOMPARE(json["format_version"].toInt(), 1);
    int nodes = json["steps"][0]["nodes_after"].toInt();
    int rewrites = 0;
    for (const auto& rule : json["applied"].toArray()) {
      nodes += rule.toObject()["node_change"].toInt();
      rewrites += static_cast<int>(rule.toObject()["sites"].toArray().size());
    }
    QCOMPARE(nodes, json["after"]["nodes"].toInt());
    QCOMPARE(rewrites, json["steps"][1]["rewrites"].toInt());
    QVERIFY(rewrites > 3);
  }

  void longListsAreCutShort() {
    std::string body = "v0 = Sin(x)\n";
    for (int i = 1; i <= 250; ++i) body += fmt::format("w{0} = Identity(v{1})  v{0} = Sin(w{0})\n", i, i - 1);
    Workspace workspace(modelOf("g (float[4] x) => (float[] v250) {" + body + "}"));
    workspace.applyRules(builtIn({"identity"}));
    VERIFY_HAS(rewriteReport(workspace, "r.html"), "and 50 more");
    VERIFY_HAS(rewriteReport(workspace, "r.md"), "and 240 more");
    VERIFY_HAS(rewriteReport(workspace, "r.json"), "\"sites_omitted\":50");
  }

  /// The page has the same elements, however its names are spelled.
  void namesStayTextInHtml() {
    const auto elementsOf = [](const std::string& page) {
      QXmlStreamReader reader(QByteArray::fromStdString(page.substr(page.find("<body>"))).replace("</html>", ""));
      std::set<QString> names;
      while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement) names.insert(reader.name().toString());
      }
      return reader.hasError() ? std::set<QString>{reader.errorString()} : names;
    };
    Workspace plain = rewrittenSample();
    Workspace marked = rewrittenSample(markup);
    QVERIFY(elementsOf(rewriteReport(plain, "r.html")).contains("svg"));
    QCOMPARE(elementsOf(rewriteReport(marked, "r.html")), elementsOf(rewriteReport(plain, "r.html")));
    QCOMPARE(elementsOf(diffReport(marked, "d.html")), elementsOf(diffReport(plain, "d.html")));
  }

  void namesStayTextInMarkdown() {
    Workspace marked = rewrittenSample(markup);
    for (const std::string& report : {rewriteReport(marked, "r.md"), diffReport(marked, "d.md")}) {
      // Qt's reader gives up on the text after an HTML block, so the folds are taken out.
      QStringList lines = QString::fromStdString(report).split('\n');
      lines.removeIf([](const QString& line) { return line.startsWith("<details><summary>") || line == "</details>"; });
      QTextDocument document;
      document.setMarkdown(lines.join('\n'));
      VERIFY_HAS(document.toPlainText().remove(QChar(0x2060)).toStdString(), "first" + printable(markup));
      QVERIFY(!document.toHtml().contains("<img") && !document.toHtml().contains("<a "));
    }
  }
};

GRAFT_TEST(ReportTest);

}  // namespace
}  // namespace graft::test

#include "report_test.moc"
