#include "core/io/proto_text.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/json/json.h>
#include <google/protobuf/text_format.h>
#include <onnx/onnx_pb.h>

#include "core/base/error.h"

namespace graft {
namespace {

struct FirstError : google::protobuf::io::ErrorCollector {
  void RecordError(int line, int column, absl::string_view message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  std::string text;
};

}  // namespace

std::string encodeTextProto(const std::string& text) {
  constexpr int deepest = 400;
  onnx::ModelProto model;
  FirstError error;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&error);
  parser.SetRecursionLimit(deepest);
  if (!parser.ParseFromString(text, &model)) fail("it is not a model in protobuf's text format: {}", error.text);
  return model.SerializeAsString();
}

std::string encodeJsonProto(const std::string& text) {
  onnx::ModelProto model;
  if (const absl::Status status = google::protobuf::json::JsonStringToMessage(text, &model); !status.ok())
    fail("it is not a model in protobuf's JSON format: {}", status.message());
  return model.SerializeAsString();
}

}  // namespace graft
