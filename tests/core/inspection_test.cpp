// What the search box and the inspector are told.
#include <cmath>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/inspect/details.h"
#include "core/inspect/node_search.h"
#include "core/inspect/weight_statistics.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

Model small() {
  return modelOf(
      R"(g (float[1, 1, 3, 3] image, bool c) => (float[] y) <float[1, 1, 3, 3] kernel = {1, 2, 3, 4, 5, 6, 7, 8, 0}> {
    before_relu = Conv(image, kernel)  r = Relu(before_relu)
    y = If(c) <then_branch = t () => (float[] p) { p = LeakyRelu(r) }, else_branch = e () => (float[] q) { q = Neg(r) }> })");
}

std::string hitsOf(const std::string& text) {
  const SearchHits result = searchNodes(small(), text);
  return result.problem +
         join(mapped(result.hits, [](const SearchHits::Hit& hit) { return hit.op + " " + hit.name + " " + hit.note; }),
              "; ");
}

std::string textOf(const Details& details) {
  std::string text;
  for (const Details::Section& section : details.sections) {
    for (const Details::Row& row : section.rows)
      text += join({section.title, row.label, row.text, row.note}, "|") + "\n";
  }
  return text;
}

class InspectionTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theBestHitsComeFirst() {
    QCOMPARE(hitsOf("RELU"), "Relu r ; LeakyRelu p in y/then_branch; Conv before_relu ");
    QCOMPARE(hitsOf("kern"), "Conv kernel weight");
    QCOMPARE(hitsOf("conv imag"), "Conv image input");
    QCOMPARE(hitsOf("nothing"), "");
    QCOMPARE(hitsOf("Relu(Conv(...))"), "Relu r ");
    VERIFY_HAS(hitsOf("Rellu(x)"), "did you mean");
  }

  void aNodeHasLinksDefaultsAndHelp() {
    const Model model = small();
    const Details conv = detailsOf(model, findNode(model, "before_relu"));
    VERIFY_HAS(textOf(conv), "Attributes|group|1  (default)");
    VERIFY_HAS(textOf(conv), "Read by|Relu|r");
    QCOMPARE(conv.docTitle, "Specification, since opset 11");
    QVERIFY(conv.sections[0].rows[1].weight && !conv.sections[0].rows[1].help.empty());
    QVERIFY(detailsOf(model, findNode(model, "r")).sections[0].rows[0].node == conv.node);
  }

  void theModelAndItsPartsAreSummarised() {
    const Model model = small();
    VERIFY_HAS(textOf(detailsOf(model)), "Operators|1|Conv|");
    VERIFY_HAS(textOf(detailsOf(model)), "Weights|float|" + byteSize(36) + " in 1 tensor");
    const std::string part = textOf(detailsOf(model, {findNode(model, "r"), findNode(model, "before_relu")}, "part"));
    VERIFY_HAS(part, "Reads||image|");
    VERIFY_HAS(part, "Hands on||r|");
    QVERIFY(part.find("before_relu") == std::string::npos);
  }

  void statisticsLeaveOutWhatIsNotFinite() {
    const std::vector<double> numbers{-1, 0, 0, 5, NAN, INFINITY};
    const WeightStatistics statistics = statisticsOf(*Tensor::ofNumbers(DataType::Float16, {6}, numbers));
    QCOMPARE(statistics.zeros, 2U);
    QCOMPARE(statistics.notFinite, 2U);
    QCOMPARE(statistics.mean, 1);
    QCOMPARE(statistics.deviation, std::sqrt(5.5));
    QCOMPARE(statistics.histogram.front(), 1U);
    QCOMPARE(statistics.histogram.at(10), 2U);
    QCOMPARE(statistics.histogram.back(), 1U);
    QVERIFY(statisticsOf(*Tensor::ofNumbers(DataType::Float, {1}, std::vector<double>{NAN})).histogram.empty());
  }

  void narrowTypesAreRead_data() {
    QTest::addColumn<QString>("type");
    QTest::addColumn<QByteArray>("bytes");
    QTest::addColumn<QString>("elements");
    QTest::newRow("int4") << "int4" << QByteArray::fromHex("7f08") << "-1 7 -8";
    QTest::newRow("uint2") << "uint2" << QByteArray::fromHex("1b") << "3 2 1";
    QTest::newRow("e4m3") << "float8e4m3fn" << QByteArray::fromHex("7eb801") << "448 -1 0.001953125";
    QTest::newRow("e4m3fnuz") << "float8e4m3fnuz" << QByteArray::fromHex("7f4000") << "240 1 0";
    QTest::newRow("e5m2") << "float8e5m2" << QByteArray::fromHex("7b3cbc") << "57344 1 -1";
    QTest::newRow("e2m1") << "float4e2m1" << QByteArray::fromHex("f701") << "6 -6 0.5";
  }
  void narrowTypesAreRead() {
    QFETCH(const QString, type);
    QFETCH(const QByteArray, bytes);
    QFETCH(const QString, elements);
    const TensorPtr tensor = Tensor::ofBytes(dataTypeNamed(type.toStdString()).value(), {3}, bytes.toStdString());
    QCOMPARE(join({elementText(*tensor, 0), elementText(*tensor, 1), elementText(*tensor, 2)}, " "),
             elements.toStdString());
    uint64_t counted = 0;
    for (const uint64_t bar : statisticsOf(*tensor).histogram) counted += bar;
    QCOMPARE(counted, 3U);
  }
};

GRAFT_TEST(InspectionTest);

}  // namespace
}  // namespace graft::test

#include "inspection_test.moc"
