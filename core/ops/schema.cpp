#include "core/ops/schema.h"

#include <onnx/common/constants.h>
#include <onnx/defs/schema.h>

#include <mutex>

#include "core/base/algorithm.h"
#include "core/ops/definition.h"
#include "core/ops/onnx_schemas.h"
#include "core/ops/runtime_schemas.h"

namespace graft {
namespace {

Parameter convert(const onnx::OpSchema::FormalParameter& source) {
  Parameter parameter{.name = source.GetName(),
                      .optional = source.GetOption() == onnx::OpSchema::Optional,
                      .variadic = source.GetOption() == onnx::OpSchema::Variadic,
                      .typeVariable = source.GetTypeStr(),
                      .homogeneous = source.GetIsHomogeneous(),
                      .doc = source.GetDescription()};
  constexpr std::string_view prefix = "tensor(";
  for (const std::string* name : source.GetTypes()) {
    if (!name->starts_with(prefix)) continue;
    if (const auto type = dataTypeNamed(name->substr(prefix.size(), name->size() - prefix.size() - 1))) {
      parameter.types.push_back(*type);
    }
  }
  std::ranges::sort(parameter.types);
  return parameter;
}

Attribute::Content convert(const onnx::AttributeProto& source) {
  switch (source.type()) {
    case onnx::AttributeProto::FLOAT: return source.f();
    case onnx::AttributeProto::INT: return source.i();
    case onnx::AttributeProto::STRING: return source.s();
    case onnx::AttributeProto::FLOATS: return std::vector<float>(source.floats().begin(), source.floats().end());
    case onnx::AttributeProto::INTS: return std::vector<int64_t>(source.ints().begin(), source.ints().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(source.strings().begin(), source.strings().end());
    default: return {};
  }
}

Schema convert(Op op, const onnx::OpSchema& source) {
  Schema schema{.op = op, .since = source.since_version(), .deprecated = source.deprecated()};
  for (const auto& input : source.inputs()) schema.inputs.push_back(convert(input));
  for (const auto& output : source.outputs()) schema.outputs.push_back(convert(output));
  for (const auto& [name, attribute] : source.attributes()) {
    schema.attributes.push_back({name, static_cast<AttributeType>(attribute.type), attribute.required,
                                 convert(attribute.default_value), attribute.description});
  }
  std::ranges::sort(schema.attributes, {}, &AttributeSpec::name);
  if (source.doc()) schema.doc = source.doc();
  return schema;
}

}  // namespace

int newestOpset(std::string_view domain) {
  if (domain == runtimeDomain) return 1;
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto found = ranges.find(std::string(domain));
  return found == ranges.end() ? 0 : found->second.second;
}

const Schema* schemaAt(Op op, int opset) {
  if (op.definition()) return &op.definition()->schema;
  if (const Schema* own = runtimeSchema(op)) return opset >= own->since ? own : nullptr;
  // ONNX Runtime's optimiser writes it into older opsets. As a deprecated operator it is read there, but never made.
  if (constexpr int standardSince = 17; op.is("LayerNormalization") && opset > 0 && opset < standardSince) {
    static const Schema early = [&] {
      Schema schema = *schemaAt(op, standardSince);
      schema.deprecated = true;
      return schema;
    }();
    return &early;
  }
  static std::mutex mutex;
  static auto& converted = *new std::unordered_map<const onnx::OpSchema*, Schema>;
  const std::scoped_lock lock(mutex);
  const onnx::OpSchema* source = onnxSchema(op.type(), opset, op.domain());
  if (!source) return nullptr;
  auto found = converted.find(source);
  if (found == converted.end()) found = converted.emplace(source, convert(op, *source)).first;
  return &found->second;
}

std::vector<std::string> operatorNames(std::string_view domain) {
  std::vector<std::string> names;
  for (const std::string_view type : onnxOperatorTypes()) {
    if (onnxSchema(type, INT32_MAX, domain)) names.emplace_back(type);
  }
  for (const Schema& schema : runtimeSchemas()) {
    if (schema.op.domain() == domain) names.push_back(schema.op.type());
  }
  sortUnique(names);
  return names;
}

int64_t irVersionFor(int opset) {
  // The first opset of each IR version from 4 on, from the table in ONNX's Versioning.md.
  constexpr std::array firstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25};
  return 3 + std::ranges::count_if(firstOpsets, [&](int first) { return opset >= first; });
}

}  // namespace graft
