// What the fuzzers found, each reduced to its cause, and that their targets work.
#include "core/io/fields.h"
#include "core/io/model_file.h"
#include "core/io/wire.h"
#include "core/python/origin.h"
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

  void theServiceAnswersItsSeeds() {
    size_t seeds = 0;
    for (const auto& file : std::filesystem::directory_iterator(sourceFile("tests/data/requests"))) {
      QCOMPARE(refusalOf("service", readFile(file.path())), "");
      ++seeds;
    }
    QVERIFY(seeds > 0);
    VERIFY_HAS(refusalOf("service", R"({"call": "edit", "model": 1, "fix": ["batch=1"], "free": ["no:0=n"]})"), "`no`");
    VERIFY_HAS(refusalOf("service", "{"), "parse error");
  }

  void fuzzedRequestsStayInTheirFolder() {
    const TemporaryFolder outside;
    saveModel(modelOf("g (float[2] x) => (float[2] y) { y = Relu(x) }"), outside.path() / "m.onnx");
    writeFile(outside.path() / "r.graft", "rule r { match { y = Relu(x) } }");
    const auto refusal = [&](const std::string& fields) {
      const std::string line = R"({"model": 1, )" + fields + "}";
      return refusalOf("service", QString(line.c_str()).replace("@", outside.path().c_str()).toStdString());
    };
    for (const char* writing : {R"("call": "save", "path": "@/out.onnx")", R"("call": "run", "folder": "@")",
                                R"("call": "diff", "report": "@/d.html")"})
      QCOMPARE(refusal(writing), "");
    QCOMPARE(filesIn(outside.path()), "m.onnx r.graft");
    for (const char* reading :
         {R"("call": "open", "path": "@/m.onnx")", R"("call": "match", "rules": ["@/r.graft"])",
          R"("call": "match", "skip": ["@/r.graft"])", R"("call": "inputs", "data": ["@/m.onnx"])",
          R"("call": "apply", "target": "@/t.json")", R"("call": "match", "rules": ["@/r.py"])"}) {
      const std::string message = refusal(reading);
      QVERIFY2(!message.empty() && message.find(outside.path().string()) == std::string::npos, reading);
    }
    QVERIFY(!python::isTrusted(outside.path() / "r.py"));
    // These would be refused, since the files are not there.
    QCOMPARE(refusal(R"("call": "edit", "bind": ["image=@/x.npy"])"), "");
    QCOMPARE(refusal(R"("call": "runtime", "runtime": "@/a.so", "libraries": ["@/b.so"])"), "");
  }
};

GRAFT_TEST(FindingsTest);

}  // namespace
}  // namespace graft::test

#include "findings_test.moc"
