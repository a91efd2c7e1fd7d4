// Short names for the fields of onnx.proto that Graft interprets. Private to core/io, since ONNX's header is heavy.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstdint>
#include <string_view>

namespace graft::field {

namespace model {
constexpr uint32_t irVersion = onnx::ModelProto::kIrVersionFieldNumber;
constexpr uint32_t graph = onnx::ModelProto::kGraphFieldNumber;
constexpr uint32_t opsetImport = onnx::ModelProto::kOpsetImportFieldNumber;
constexpr uint32_t trainingInfo = onnx::ModelProto::kTrainingInfoFieldNumber;
constexpr uint32_t functions = onnx::ModelProto::kFunctionsFieldNumber;
}  // namespace model

namespace opset {
constexpr uint32_t domain = onnx::OperatorSetIdProto::kDomainFieldNumber;
constexpr uint32_t version = onnx::OperatorSetIdProto::kVersionFieldNumber;
}  // namespace opset

namespace graph {
constexpr uint32_t node = onnx::GraphProto::kNodeFieldNumber;
constexpr uint32_t name = onnx::GraphProto::kNameFieldNumber;
constexpr uint32_t initializer = onnx::GraphProto::kInitializerFieldNumber;
constexpr uint32_t input = onnx::GraphProto::kInputFieldNumber;
constexpr uint32_t output = onnx::GraphProto::kOutputFieldNumber;
constexpr uint32_t valueInfo = onnx::GraphProto::kValueInfoFieldNumber;
constexpr uint32_t annotation = onnx::GraphProto::kQuantizationAnnotationFieldNumber;
constexpr uint32_t sparseInitializer = onnx::GraphProto::kSparseInitializerFieldNumber;
}  // namespace graph

namespace function {
constexpr uint32_t name = onnx::FunctionProto::kNameFieldNumber;
constexpr uint32_t input = onnx::FunctionProto::kInputFieldNumber;
constexpr uint32_t output = onnx::FunctionProto::kOutputFieldNumber;
constexpr uint32_t node = onnx::FunctionProto::kNodeFieldNumber;
constexpr uint32_t opsetImport = onnx::FunctionProto::kOpsetImportFieldNumber;
constexpr uint32_t domain = onnx::FunctionProto::kDomainFieldNumber;
constexpr uint32_t attributeProto = onnx::FunctionProto::kAttributeProtoFieldNumber;
constexpr uint32_t valueInfo = onnx::FunctionProto::kValueInfoFieldNumber;
constexpr uint32_t overload = onnx::FunctionProto::kOverloadFieldNumber;
}  // namespace function

namespace node {
constexpr uint32_t input = onnx::NodeProto::kInputFieldNumber;
constexpr uint32_t output = onnx::NodeProto::kOutputFieldNumber;
constexpr uint32_t name = onnx::NodeProto::kNameFieldNumber;
constexpr uint32_t opType = onnx::NodeProto::kOpTypeFieldNumber;
constexpr uint32_t attribute = onnx::NodeProto::kAttributeFieldNumber;
constexpr uint32_t domain = onnx::NodeProto::kDomainFieldNumber;
constexpr uint32_t overload = onnx::NodeProto::kOverloadFieldNumber;
constexpr uint32_t metadata = onnx::NodeProto::kMetadataPropsFieldNumber;
}  // namespace node

namespace attribute {
constexpr uint32_t name = onnx::AttributeProto::kNameFieldNumber;
constexpr uint32_t f = onnx::AttributeProto::kFFieldNumber;
constexpr uint32_t i = onnx::AttributeProto::kIFieldNumber;
constexpr uint32_t s = onnx::AttributeProto::kSFieldNumber;
constexpr uint32_t t = onnx::AttributeProto::kTFieldNumber;
constexpr uint32_t g = onnx::AttributeProto::kGFieldNumber;
constexpr uint32_t floats = onnx::AttributeProto::kFloatsFieldNumber;
constexpr uint32_t ints = onnx::AttributeProto::kIntsFieldNumber;
constexpr uint32_t strings = onnx::AttributeProto::kStringsFieldNumber;
constexpr uint32_t graphs = onnx::AttributeProto::kGraphsFieldNumber;
constexpr uint32_t type = onnx::AttributeProto::kTypeFieldNumber;
constexpr uint32_t reference = onnx::AttributeProto::kRefAttrNameFieldNumber;
}  // namespace attribute

namespace tensor {
constexpr uint32_t dims = onnx::TensorProto::kDimsFieldNumber;
constexpr uint32_t dataType = onnx::TensorProto::kDataTypeFieldNumber;
constexpr uint32_t floatData = onnx::TensorProto::kFloatDataFieldNumber;
constexpr uint32_t int32Data = onnx::TensorProto::kInt32DataFieldNumber;
constexpr uint32_t stringData = onnx::TensorProto::kStringDataFieldNumber;
constexpr uint32_t int64Data = onnx::TensorProto::kInt64DataFieldNumber;
constexpr uint32_t name = onnx::TensorProto::kNameFieldNumber;
constexpr uint32_t rawData = onnx::TensorProto::kRawDataFieldNumber;
constexpr uint32_t doubleData = onnx::TensorProto::kDoubleDataFieldNumber;
constexpr uint32_t uint64Data = onnx::TensorProto::kUint64DataFieldNumber;
constexpr uint32_t externalData = onnx::TensorProto::kExternalDataFieldNumber;
constexpr uint32_t dataLocation = onnx::TensorProto::kDataLocationFieldNumber;
}  // namespace tensor

namespace sparse {
constexpr uint32_t values = onnx::SparseTensorProto::kValuesFieldNumber;
constexpr uint32_t indices = onnx::SparseTensorProto::kIndicesFieldNumber;
constexpr uint32_t dims = onnx::SparseTensorProto::kDimsFieldNumber;
}  // namespace sparse

namespace info {
constexpr uint32_t name = onnx::ValueInfoProto::kNameFieldNumber;
constexpr uint32_t type = onnx::ValueInfoProto::kTypeFieldNumber;
}  // namespace info

namespace type {
constexpr uint32_t tensor = onnx::TypeProto::kTensorTypeFieldNumber;
constexpr uint32_t denotation = onnx::TypeProto::kDenotationFieldNumber;
constexpr uint32_t element = onnx::TypeProto_Tensor::kElemTypeFieldNumber;
constexpr uint32_t shape = onnx::TypeProto_Tensor::kShapeFieldNumber;
constexpr uint32_t dimValue = onnx::TensorShapeProto_Dimension::kDimValueFieldNumber;
constexpr uint32_t dimParam = onnx::TensorShapeProto_Dimension::kDimParamFieldNumber;
}  // namespace type

namespace entry {
constexpr uint32_t key = onnx::StringStringEntryProto::kKeyFieldNumber;
constexpr uint32_t value = onnx::StringStringEntryProto::kValueFieldNumber;
}  // namespace entry

}  // namespace graft::field
