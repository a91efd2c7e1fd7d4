#include "core/ops/onnx_schemas.h"

#include <fmt/format.h>
#include <onnx/defs/schema.h>

#include <set>

#include "tests/support/registry.h"

namespace graft::test {
namespace {

std::string outlineOf(const onnx::OpSchema* schema) {
  if (!schema) return "none";
  return fmt::format("{}.{} {}: {} to {} inputs, function {}", schema->domain(), schema->Name(),
                     schema->since_version(), schema->min_input(), schema->max_input(), schema->HasFunction());
}

class OnnxSchemasTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void theyAreThoseOfTheRegistry() {
    std::set<std::string> types;
    for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) types.insert(schema.Name());
    const std::vector<std::string_view> ours = onnxOperatorTypes();
    QCOMPARE(std::set<std::string>(ours.begin(), ours.end()), types);
    for (const auto& [domain, versions] : onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map()) {
      for (const std::string& type : types) {
        for (int opset = 0; opset <= versions.second + 1; ++opset)
          QCOMPARE(outlineOf(onnxSchema(type, opset, domain)),
                   outlineOf(onnx::OpSchemaRegistry::Schema(type, opset, domain)));
      }
    }
    QVERIFY(!onnxSchema("Relu", 18, "com.microsoft"));
    QVERIFY(!onnxSchema("Unheard", 18, ""));
  }
};

GRAFT_TEST(OnnxSchemasTest);

}  // namespace
}  // namespace graft::test

#include "onnx_schemas_test.moc"
