// What the fuzzers found, each reduced to its cause.
#include "core/io/fields.h"
#include "core/io/wire.h"
#include "tests/fuzz/targets.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

/// A model with one more node, which has an attribute with these fields that its schema lacks.
std::string withAttribute(const std::function<void(wire::Writer&)>& addFields) {
  wire::Writer attribute;
  attribute.string(field::attribute::name, "odd");
  addFields(attribute);
  wire::Writer node;
  node.string(field::node::input, "x");
  node.string(field::node::output, "z");
  node.string(field::node::opType, "ArgMax");
  node.message(field::node::attribute, attribute);
  wire::Writer graph;
  graph.message(field::graph::node, node);
  const std::string rest = bytesOf(modelOf("g (float[2, 3] x) => (float[2, 3] y) { y = Relu(x) }"));
  wire::Reader reader(rest);
  wire::Writer model;
  reader.forEach({0, rest.size()}, [&](const wire::Field& item) {
    if (item.number == field::model::graph) {
      graph.raw(reader.string(item));
      return;
    }
    std::string kept;
    reader.keep(item, kept);
    model.raw(kept);
  });
  model.message(field::model::graph, graph);
  return model.toString();
}

class FindingsTest : public QObject {
  Q_OBJECT

  /// The target throws or crashes where the fault is back.
  static std::string refusalOf(const std::string& target, const std::string& bytes) {
    return fuzz::targets().at(target)(bytes);
  }

 private Q_SLOTS:
  void anAttributeOfAnUnknownTypeOpens() {
    const std::string bytes =
        withAttribute([](wire::Writer& attribute) { attribute.integer(field::attribute::type, 38); });
    QCOMPARE(refusalOf("model", bytes), "");
    QCOMPARE(refusalOf("engine", bytes), "");
  }

  void anEmptyListInAnIntegerAttributeReadsBackTheSame() {
    const std::string bytes = withAttribute([](wire::Writer& attribute) {
      attribute.string(field::attribute::floats, "");
      attribute.integer(field::attribute::type, static_cast<int64_t>(AttributeType::Int));
    });
    QCOMPARE(refusalOf("model", bytes), "");
  }
};

GRAFT_TEST(FindingsTest);

}  // namespace
}  // namespace graft::test

#include "findings_test.moc"
