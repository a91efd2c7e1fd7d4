#include "core/base/text.h"
#include "core/graph/queries.h"
#include "core/io/model_file.h"
#include "core/io/model_reader.h"
#include "core/io/onnx_text.h"
#include "core/io/proto_text.h"
#include "core/ops/infer_model.h"

namespace graft {
namespace {

Model decodeAndInfer(wire::Reader reader, const Path& folder) {
  Model model = decodeModel(reader, folder);
  inferModel(model);
  return model;
}

Model loadFile(const std::shared_ptr<const InputFile>& file) {
  const FileType type = typeOf(file);
  if (type.kind != FileKind::Model && type.kind != FileKind::Unknown)
    fail("it is {}{}{}", type.text(), type.advice.empty() ? ", not a model" : "; ", type.advice);
  try {
    return decodeAndInfer(encodedModelOf(file, type), file->path().parent_path());
  } catch (const wire::Malformed& error) {
    if (type.kind == FileKind::Model)
      fail("the file is truncated, damaged or not a whole model: {}; download or export it again", error.what());
    fail("it is not an ONNX model: {}; Graft reads .onnx, ONNX text, and protobuf's text and JSON", error.what());
  }
}

Model open(const Path& path, bool mayBeBroken) {
  const auto file = std::make_shared<const InputFile>(path);
  try {
    Model model = loadFile(file);
    if (!mayBeBroken) requireWhole(model);
    model.files.insert(model.files.begin(), file);
    return model;
  } catch (const Error& error) {
    fail("cannot open {}: {}", path.string(), error.what());
  }
}

}  // namespace

wire::Reader encodedModelOf(const std::shared_ptr<const InputFile>& file, const FileType& type) {
  const auto text = [&] { return decodeText(readFile(file->path())); };
  switch (type.encoding) {
    case FileType::Encoding::OnnxText: return wire::Reader(encodeOnnxText(text()));
    case FileType::Encoding::TextProto: return wire::Reader(encodeTextProto(text()));
    case FileType::Encoding::Json: return wire::Reader(encodeJsonProto(text()));
    case FileType::Encoding::Binary: break;
  }
  return wire::Reader(file);
}

Model inspectModel(const Path& path) { return open(path, true); }

Model loadModel(const Path& path) { return open(path, false); }

Model parseModel(const std::string& text) {
  Model model = decodeAndInfer(wire::Reader(encodeOnnxText(text)), {});
  requireWhole(model);
  return model;
}

}  // namespace graft
