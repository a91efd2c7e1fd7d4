// What came with which version is in the comments on `Version` in onnx.proto, and in ONNX's Versioning.md.
#include "core/io/ir_version.h"

#include <onnx/onnx_pb.h>

#include <utility>

#include "core/base/algorithm.h"
#include "core/io/wire.h"
#include "core/ops/schema.h"

namespace graft {
namespace {

constexpr int64_t unknownVersion = INT64_MAX;

int64_t versionOfElement(int64_t type) {
  using Proto = onnx::TensorProto;
  if (type <= Proto::BFLOAT16) return 4;
  if (type <= Proto::FLOAT8E5M2FNUZ) return 9;
  if (type <= Proto::INT4) return 10;
  if (type == Proto::FLOAT4E2M1) return 11;
  return type == Proto::FLOAT8E8M0 ? 12 : type <= Proto::INT2 ? 13 : unknownVersion;
}

/// Of a TypeProto. Each kind of it holds one type: an element's number, or a further TypeProto.
int64_t versionOfType(wire::Reader& reader, wire::Range range, int depth = 0) {
  using Proto = onnx::TypeProto;
  constexpr int deepest = 32;
  if (depth > deepest) return unknownVersion;
  int64_t version = 0;
  reader.forEach(range, [&](const wire::Field& kind) {
    const auto is = [&](int number) { return std::cmp_equal(kind.number, number); };
    if (kind.kind != wire::Kind::Delimited || is(Proto::kDenotationFieldNumber)) return;
    const bool isTensor = is(Proto::kTensorTypeFieldNumber) || is(Proto::kSparseTensorTypeFieldNumber);
    if (is(Proto::kSparseTensorTypeFieldNumber) || is(Proto::kOptionalTypeFieldNumber))
      version = std::max<int64_t>(version, 8);
    reader.forEach(kind.payload, [&](const wire::Field& part) {
      if (part.kind == wire::Kind::Varint) version = std::max(version, versionOfElement(part.integer));
      if (part.kind == wire::Kind::Delimited && !isTensor)
        version = std::max(version, versionOfType(reader, part.payload, depth + 1));
    });
  });
  return version;
}

int64_t versionOf(const Type& type) {
  if (!type.composite) return versionOfElement(static_cast<int64_t>(type.element));
  wire::Reader reader(*type.composite);
  return versionOfType(reader, reader.all());
}

int64_t versionOf(const OpsetImport& import) {
  if (oneOf(import.domain, {"", "ai.onnx"})) return irVersionFor(static_cast<int>(import.version));
  if (import.domain != "ai.onnx.ml" || import.version < 2) return 0;
  return import.version == 2 ? 6 : import.version <= 5 ? import.version + 5 : unknownVersion;
}

int64_t versionOf(const Graph& graph) {
  int64_t version = !graph.overload.empty() ? 10 : !graph.attributeDefaults.empty() ? 9 : graph.isFunction ? 8 : 0;
  for (const OpsetImport& import : graph.opsets) version = std::max(version, versionOf(import));
  return version;
}

int64_t versionOfOtherFields(const Model& model) {
  int64_t version = 0;
  wire::Reader reader(model.extra);
  reader.forEach(reader.all(), [&](const wire::Field& field) {
    if (field.number == onnx::ModelProto::kTrainingInfoFieldNumber) version = std::max<int64_t>(version, 7);
    if (field.number == onnx::ModelProto::kConfigurationFieldNumber) version = 11;
  });
  return version;
}

}  // namespace

int64_t leastIrVersion(const Model& model) {
  int64_t version = 4;
  const auto need = [&](int64_t other) { version = std::max(version, other); };
  need(versionOfOtherFields(model));
  for (const GraphId graph : model.graphs()) need(versionOf(model[graph]));
  for (uint32_t i = 0; i < model.valueCapacity(); ++i) {
    const Value& value = model[ValueId{i}];
    if (!value.isDefined() || !model[value.graph].alive) continue;
    need(versionOf(value.facts.type));
    if (value.declared) need(versionOf(*value.declared));
    if (value.sparse) need(6);
    if (value.producer && !model[value.producer].overload.empty()) need(10);
  }
  return std::min(version, model.irVersion);
}

}  // namespace graft
