#include "core/io/file_type.h"

#include <google/protobuf/descriptor.h>

#include <array>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/io/fields.h"
#include "core/io/wire.h"

namespace graft {
namespace {

using Encoding = FileType::Encoding;
using namespace std::string_view_literals;

struct Signature {
  size_t offset;
  std::string_view bytes;
  FileType type;
};

/// Besides Graft's own kinds, the files that people most often take for an ONNX model.
constexpr auto signatures = std::to_array<Signature>({
    {0, "version https://git-lfs", {FileKind::Placeholder, "a Git LFS pointer", "fetch the model with `git lfs pull`"}},
    {0,
     "PK\x03\x04",
     {FileKind::Foreign, "a zip archive, such as a PyTorch checkpoint",
      "unpack it, or export it with torch.onnx.export"}},
    {0, "\x80\x02", {FileKind::Foreign, "a pickle, such as a PyTorch checkpoint", "export it with torch.onnx.export"}},
    {0, "\x1f\x8b", {FileKind::Foreign, "a gzip archive", "unpack it first"}},
    {0, "GGUF", {FileKind::Foreign, "a GGUF file, not an ONNX model", "export the original model to ONNX"}},
    {0, "\x89HDF", {FileKind::Foreign, "an HDF5 file, such as a Keras model", "convert it to ONNX first"}},
    {0, "\x93NUMPY", {FileKind::InputData, "a NumPy array, not an ONNX model", "give it as data with --input"}},
    {0, "\x89PNG", {FileKind::Png}},
    {4, "TFL3", {FileKind::Foreign, "a TensorFlow Lite model", "convert it to ONNX first"}},
    {4,
     "ORTM",
     {FileKind::Foreign, "in the ORT format (.ort), which is ONNX Runtime's own",
      "open the .onnx file that it was made from"}},
    {5,
     "\0\0\0{"sv,
     {FileKind::Foreign, "a safetensors file, which holds weights but no graph", "export the model to ONNX"}},
});

bool isReportTitle(std::string_view text) {
  return std::ranges::any_of(std::array{"Rewrite report: "sv, "Model diff: "sv, "Matches and near misses: "sv},
                             [&](std::string_view title) { return text.starts_with(title); });
}

/// As UTF-8, from the first word that is no comment.
std::string startOfText(std::string_view bytes) {
  std::string text;
  try {
    text = decodeText(bytes);
  } catch (const Error&) {
    return {};
  }
  size_t start = 0;
  while ((start = text.find_first_not_of(" \t\n", start)) != std::string::npos && text[start] == '#' &&
         !(text.starts_with("## ") && isReportTitle(text.substr(3))))
    start = text.find('\n', start);
  return text.substr(std::min(start, text.size()));
}

bool startsWithFieldOfModel(std::string_view text) {
  const std::string name(text.substr(0, text.find_first_of("\": \t\n{<")));
  const auto* model = onnx::ModelProto::descriptor();
  return model->FindFieldByName(name) || model->FindFieldByCamelcaseName(name);
}

FileType typeOfText(std::string_view text, const Path& path) {
  const auto after = [&](std::string_view mark) {
    const size_t found = text.find(mark);
    return found == std::string_view::npos ? "" : text.substr(found + mark.size());
  };
  if (text.starts_with('{')) {
    if (!after(R"("graft-recipe")").empty()) return {FileKind::Recipe};
    if (!after(R"("report")").empty() && !after(R"("graft_version")").empty()) return {FileKind::Report};
    return startsWithFieldOfModel(after("\"")) ? FileType{.kind = FileKind::Model, .encoding = Encoding::Json}
                                               : FileType();
  }
  const std::string lower = lowerCase(text.substr(0, 16));
  if (lower.starts_with("<!doctype html") || lower.starts_with("<html"))
    return isReportTitle(after("<title>"))
               ? FileType{FileKind::Report}
               : FileType{FileKind::Foreign, "a web page (HTML), not a model", "download the raw file"};
  if (text.starts_with('<') && !after("<svg").empty()) return {FileKind::Svg};
  if (text.starts_with("## ") && isReportTitle(text.substr(3))) return {FileKind::Report};
  if (kindByExtension(path) == FileKind::Rules) return {FileKind::Rules};
  if (startsWithFieldOfModel(text) && !contains(text.substr(0, text.find_first_of(":{")), '('))
    return {.kind = FileKind::Model, .encoding = Encoding::TextProto};
  if ((text.starts_with('<') && !text.starts_with("<?xml")) || oneOf(extensionOf(path), {".onnxtxt", ".onnxtext"}))
    return {.kind = FileKind::Model, .encoding = Encoding::OnnxText};
  return {};
}

bool holdsGraph(const std::shared_ptr<const InputFile>& file) {
  bool found = false;
  try {
    wire::Reader reader(file);
    // A model has few fields at its top, and weights may read as millions.
    constexpr size_t mostBeforeGraph = 1000;
    size_t count = 0;
    reader.forEach(reader.all(), [&](const wire::Field& f) {
      found = found || (f.number == field::model::graph && f.kind == wire::Kind::Delimited);
      if (!found && ++count > mostBeforeGraph) throw wire::Malformed("it holds no graph");
    });
  } catch (const wire::Malformed&) {
    return false;
  }
  return found;
}

}  // namespace

std::string_view nameOf(FileKind kind) {
  switch (kind) {
    case FileKind::Placeholder: return "an empty file";
    case FileKind::Model: return "a model";
    case FileKind::ModelData: return "a model's weights";
    case FileKind::Recipe: return "a recipe";
    case FileKind::Report: return "a report of Graft's";
    case FileKind::Rules: return "a rule file";
    case FileKind::Png: return "a PNG picture";
    case FileKind::Svg: return "an SVG picture";
    case FileKind::InputData: return "data for an input";
    case FileKind::Unknown:
    case FileKind::Foreign: break;
  }
  return "a file of another kind";
}

FileKind kindByExtension(const Path& path) {
  const std::string extension = extensionOf(path);
  if (oneOf(extension, {".onnx", ".onnxtxt", ".onnxtext", ".textproto", ".pbtxt", ".ort"})) return FileKind::Model;
  if (oneOf(extension, {".data", ".onnx_data"})) return FileKind::ModelData;
  if (oneOf(extension, {".npy", ".npz"})) return FileKind::InputData;
  return extension == ".graft" || extension == ".py" ? FileKind::Rules
         : extension == ".png"                       ? FileKind::Png
         : extension == ".svg"                       ? FileKind::Svg
                                                     : FileKind::Unknown;
}

FileType typeOf(const std::shared_ptr<const InputFile>& file) {
  constexpr uint64_t enough = 64U << 10U;
  std::string start(std::min(file->size(), enough), '\0');
  file->read(0, start.data(), start.size());
  if (start.empty()) return {FileKind::Placeholder, "empty", "download or export it again"};
  const bool startsAsModel = start[0] == '\x08';  // Nearly every writer puts ir_version first.
  if (startsAsModel && holdsGraph(file)) return {FileKind::Model};
  for (const auto& [offset, bytes, type] : signatures) {
    if (start.size() >= offset && start.compare(offset, bytes.size(), bytes) == 0) return type;
  }
  if (startsAsModel) return {.kind = FileKind::Model, .isDamaged = true};
  const FileType type = typeOfText(startOfText(start), file->path());
  return type.kind == FileKind::Unknown && holdsGraph(file) ? FileType{FileKind::Model} : type;
}

FileType typeOfFile(const Path& path) {
  try {
    return typeOf(std::make_shared<const InputFile>(path));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace graft
